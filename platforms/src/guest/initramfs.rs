//! The archive that a guest boots from: busybox, the modules, `init.sh` and the job.

use std::collections::BTreeSet;
use std::ffi::{OsStr, OsString};
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use super::GuestError;
use super::machine::Machine;
use crate::Scratch;
use crate::cache::Cache;
use crate::tool::Tool;

pub fn build(
    machine: &Machine,
    scratch: &Scratch,
    exchange: &Path,
    command: &[OsString],
) -> Result<PathBuf, GuestError> {
    let tree = scratch.subdirectory("initramfs")?;
    fs::copy(machine.busybox.path(), tree.join("busybox"))?;
    fs::write(tree.join("init"), include_str!("init.sh"))?;
    fs::set_permissions(tree.join("init"), fs::metadata(tree.join("busybox"))?.permissions())?;
    fs::write(tree.join("job"), job_script(exchange, command)?)?;
    fs::create_dir(tree.join("modules"))?;
    let mut members = String::from("busybox\ninit\njob\nmodules\n");
    for (index, module) in machine.kernel.load_order(&machine.modules).iter().enumerate() {
        let member = format!("modules/{index:02}.ko");
        decompress(&machine.busybox, module, &tree.join(&member))?;
        members += &(member + "\n");
    }

    let (list, archive) = (scratch.path().join("members"), scratch.path().join("initramfs.cpio"));
    fs::write(&list, members)?;
    let (list, output) = (File::open(list)?, File::create(&archive)?);
    machine
        .busybox
        .run(|cpio| cpio.args(["cpio", "-o", "-H", "newc"]).current_dir(&tree).stdin(list).stdout(output))?;
    Ok(archive)
}

fn decompress(busybox: &Tool, module: &Path, to: &Path) -> Result<(), GuestError> {
    let (tool, arguments): (_, &[_]) = match module.extension().and_then(OsStr::to_str) {
        Some("xz") => (busybox, &["xzcat"]),
        Some("gz") => (busybox, &["zcat"]),
        Some("zst") => (&Tool::find("zstd")?, &["-dc"]),
        _ => (busybox, &["cat"]),
    };
    let output = File::create(to)?;
    tool.run(|command| command.args(arguments).arg(module).stdout(output))?;
    Ok(())
}

/// What `init.sh` reads: two variables and two functions.
fn job_script(exchange: &Path, command: &[OsString]) -> io::Result<Vec<u8>> {
    let (directory, executable) = (std::env::current_dir()?, std::env::current_exe()?);
    let cache = Cache::locate().and_then(|cache| cache.root().canonicalize().ok());

    let mut environment: Vec<(OsString, OsString)> = std::env::vars_os().collect();
    environment.push(("TMPDIR".into(), "/respell-tmp".into()));
    environment.extend(cache.iter().map(|cache| ("RESPELL_CACHE".into(), cache.into())));
    let assignments = environment.into_iter().map(|(name, value)| [name, value].join(OsStr::new("=")));

    let used = [executable.parent(), Some(&directory), exchange.parent(), cache.as_deref()];
    let ancestors: BTreeSet<_> = used.into_iter().flatten().flat_map(Path::ancestors).collect();
    let below_new_root =
        ancestors.into_iter().map(|path| [OsStr::new("/root"), path.as_ref()].join(OsStr::new("")));

    Ok([
        &b"exchange="[..],
        &quoted([exchange]),
        b"\ndirectory=",
        &quoted([&directory]),
        b"\nopen_directories() { chmod o+rx ",
        &quoted(below_new_root),
        b"; }\njob() { exec /.respell/busybox env -i -- ",
        &quoted(assignments.chain(command.iter().cloned())),
        b"; }\n",
    ]
    .concat())
}

/// Words for the shell. None holds a NUL, since each came from the system or is about to go to it.
fn quoted(words: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Vec<u8> {
    let words: Vec<_> = words.into_iter().collect();
    shlex::bytes::try_join(words.iter().map(|word| word.as_ref().as_encoded_bytes())).unwrap_or_default()
}
