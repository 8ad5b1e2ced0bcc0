//! The files that `init.sh` works from: the archive that a guest boots from, and each job's directory.

use std::collections::BTreeSet;
use std::ffi::{OsStr, OsString};
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use super::GuestError;
use crate::Scratch;
use crate::cache::Cache;
use crate::tool::Tool;

pub fn build(
    busybox: &Tool,
    modules: &[PathBuf],
    scratch: &Scratch,
    exchange: &Path,
) -> Result<PathBuf, GuestError> {
    let tree = scratch.subdirectory("initramfs")?;
    fs::copy(busybox.path(), tree.join("busybox"))?;
    fs::write(tree.join("init"), include_str!("init.sh"))?;
    fs::set_permissions(tree.join("init"), fs::metadata(tree.join("busybox"))?.permissions())?;
    fs::write(tree.join("job"), boot_script(exchange)?)?;
    fs::create_dir(tree.join("modules"))?;
    let mut members = String::from("busybox\ninit\njob\nmodules\n");
    for module in unpack_modules(busybox, modules, &tree.join("modules"))? {
        members += &format!("modules/{module}\n");
    }

    let (list, archive) = (scratch.path().join("members"), scratch.path().join("initramfs.cpio"));
    fs::write(&list, members)?;
    let (list, output) = (File::open(list)?, File::create(&archive)?);
    busybox
        .run(|cpio| cpio.args(["cpio", "-o", "-H", "newc"]).current_dir(&tree).stdin(list).stdout(output))?;
    Ok(archive)
}

/// Makes a job's directory, all at once, with the modules to load first and the script to run.
pub fn post_job(
    busybox: &Tool,
    modules: &[PathBuf],
    command: &[OsString],
    at: &Path,
) -> Result<(), GuestError> {
    let draft = at.with_extension("draft");
    fs::create_dir(&draft)?;
    unpack_modules(busybox, modules, &draft)?;
    fs::write(draft.join("job"), job_script(command)?)?;
    Ok(fs::rename(draft, at)?)
}

/// Returns their new names, which sort in their order.
fn unpack_modules(busybox: &Tool, modules: &[PathBuf], into: &Path) -> Result<Vec<String>, GuestError> {
    let unpack = |(index, module): (usize, &PathBuf)| {
        let (tool, arguments): (_, &[_]) = match module.extension().and_then(OsStr::to_str) {
            Some("xz") => (busybox, &["xzcat"]),
            Some("gz") => (busybox, &["zcat"]),
            Some("zst") => (&Tool::find("zstd")?, &["-dc"]),
            _ => (busybox, &["cat"]),
        };
        let name = format!("{index:02}.ko");
        let output = File::create(into.join(&name))?;
        tool.run(|command| command.args(arguments).arg(module).stdout(output))?;
        Ok(name)
    };
    modules.iter().enumerate().map(unpack).collect()
}

fn cache() -> Option<PathBuf> {
    Cache::locate()?.root().canonicalize().ok()
}

/// A variable and a function.
fn boot_script(exchange: &Path) -> io::Result<Vec<u8>> {
    let (directory, executable, cache) = (std::env::current_dir()?, std::env::current_exe()?, cache());
    let used = [executable.parent(), Some(&directory), exchange.parent(), cache.as_deref()];
    let ancestors: BTreeSet<_> = used.into_iter().flatten().flat_map(Path::ancestors).collect();
    let below_new_root =
        ancestors.into_iter().map(|path| [OsStr::new("/root"), path.as_ref()].join(OsStr::new("")));
    let opening = quoted(below_new_root);
    Ok([&b"exchange="[..], &quoted([exchange]), b"\nopen_directories() { chmod o+rx ", &opening, b"; }\n"]
        .concat())
}

fn job_script(command: &[OsString]) -> io::Result<Vec<u8>> {
    let mut environment: Vec<(OsString, OsString)> = std::env::vars_os().collect();
    environment.push(("TMPDIR".into(), "/respell-tmp".into()));
    environment.extend(cache().map(|cache| ("RESPELL_CACHE".into(), cache.into())));
    let assignments = environment.into_iter().map(|(name, value)| [name, value].join(OsStr::new("=")));
    let (directory, words) =
        (quoted([std::env::current_dir()?]), quoted(assignments.chain(command.iter().cloned())));
    Ok([&b"cd "[..], &directory, b" && exec /.respell/busybox env -i -- ", &words, b"\n"].concat())
}

/// Words for the shell. None holds a NUL, since each came from the system or is about to go to it.
fn quoted(words: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Vec<u8> {
    let words: Vec<_> = words.into_iter().collect();
    shlex::bytes::try_join(words.iter().map(|word| word.as_ref().as_encoded_bytes())).unwrap_or_default()
}
