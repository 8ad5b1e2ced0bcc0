//! Fetching and building what volumes need, from Debian's archive into the user's cache.
//!
//! Nothing needs root or is installed. Each step is skipped once it is done, so a setup that was
//! interrupted goes on where it stopped.

mod apt;
mod archive;
mod kernel;
mod module;
mod toolbox;

use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};

use respell_corpus::volume::{Recipe, Suite, VolumeId};
use xshell::{Shell, cmd};

use crate::Skip;
use crate::cache::Cache;
use crate::guest::{self, kernel::Kernel};
use crate::tool::{self, Tool, ToolError};
use crate::volume::mountable;

/// Why a setup stopped.
#[derive(Debug, thiserror::Error)]
pub enum SetupError {
    /// It cannot be done on this machine as it is.
    #[error(transparent)]
    Unavailable(#[from] Skip),
    /// apt, dpkg or the compiler failed.
    #[error(transparent)]
    Tool(#[from] ToolError),
    /// A package does not hold what is named.
    #[error("the fetched packages hold no {0}")]
    NotInPackage(String),
    /// The cache could not be read or written.
    #[error("cannot fill the cache")]
    Io(#[from] io::Error),
    /// The same, at a file that the error names.
    #[error("cannot fill the cache")]
    Shell(#[from] xshell::Error),
}

/// One run of `respell setup`.
struct Setup<'a> {
    sh: &'a Shell,
    cache: Cache,
    mirror: Option<&'a str>,
    /// The releases whose package lists this run has brought up to date.
    updated: Vec<Suite>,
    report: &'a mut dyn FnMut(&str),
}

/// Gets all that these volumes and the sandboxes lack, and tells `report` of each step as it starts.
///
/// `mirror` is the address of a Debian archive; without it, that of the machine's apt sources is used.
pub fn run(
    volumes: &[VolumeId],
    mirror: Option<&str>,
    report: &mut dyn FnMut(&str),
) -> Result<(), SetupError> {
    if !cfg!(all(target_os = "linux", target_arch = "x86_64")) {
        return Err(Skip::new("setup fetches for x86-64 Linux only", "see `respell doctor`").into());
    }
    let cache =
        Cache::locate().ok_or_else(|| Skip::new("there is no home directory", "set RESPELL_CACHE"))?;
    let _lock = lock(cache.root(), report)?;
    let mut setup = Setup { sh: &Shell::new()?, cache, mirror, updated: Vec::new(), report };

    if Tool::find("bwrap").is_err() {
        setup.fetch_programs(&["bwrap"], &["bubblewrap"])?;
    }
    // A program may be all that keeps a volume from running natively.
    let not_native = |volume: &VolumeId| volume.recipe().is_some_and(|recipe| mountable(recipe).is_err());
    let volumes: Vec<_> = volumes.iter().copied().filter(not_native).collect();
    let recipes = || volumes.iter().filter_map(|volume| volume.recipe());
    let programs: Vec<_> = recipes().flat_map(Recipe::programs).collect();
    let packages: Vec<_> = recipes().flat_map(|recipe| recipe.packages).copied().collect();
    setup.fetch_programs(&programs, &packages)?;

    for volume in volumes.iter().copied().filter(not_native) {
        let (programs, packages): (Vec<_>, Vec<_>) = guest::PROGRAMS.into_iter().unzip();
        setup.fetch_programs(&programs, &packages)?;
        if let (Some(recipe), None) = (volume.recipe(), Kernel::own()) {
            setup.fetch_kernel(recipe.suite, recipe.modules)?;
            setup.build_module(recipe.suite, recipe.filesystem())?;
            setup.decompress_kernel(recipe.suite)?;
        }
        // Finding out whether KVM works takes a boot, which is better spent now than in a run.
        guest::accelerator(volume)?;
    }
    Ok(())
}

fn lock(cache: &Path, report: &mut dyn FnMut(&str)) -> Result<File, SetupError> {
    let lock = fs::create_dir_all(cache).and_then(|()| File::create(cache.join("lock")));
    let reason = |error| format!("cannot write in {}: {error}", cache.display());
    let lock = lock.map_err(|error| Skip::new(reason(error), "set RESPELL_CACHE to another place"))?;
    if let Err(TryLockError::WouldBlock) = lock.try_lock() {
        report("waiting for another setup");
        lock.lock()?;
    }
    Ok(lock)
}

/// The name of an entry of `directory` that starts with `prefix`.
fn entry_starting(directory: &Path, prefix: &str) -> Result<String, SetupError> {
    let mut names =
        fs::read_dir(directory)?.flatten().filter_map(|entry| entry.file_name().into_string().ok());
    names.find(|name| name.starts_with(prefix)).ok_or_else(|| SetupError::NotInPackage(format!("{prefix}*")))
}

/// Makes an empty directory, in place of what an interrupted setup may have left.
fn start_afresh(sh: &Shell, directory: &Path) -> xshell::Result<PathBuf> {
    sh.remove_path(directory).and_then(|()| sh.create_dir(directory))
}

/// Takes the files out of a package, and runs none of its scripts.
fn unpack(sh: &Shell, deb: &Path, into: &Path) -> Result<(), ToolError> {
    tool::run(cmd!(sh, "dpkg-deb --extract {deb} {into}")).map(drop)
}
