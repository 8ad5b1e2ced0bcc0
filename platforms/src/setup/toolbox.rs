//! Programs and their libraries, unpacked into one tree.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use respell_corpus::volume::Suite;

use super::{Setup, SetupError, unpack};
use crate::tool::Tool;

impl Setup<'_> {
    /// Makes sure that the toolbox has these programs, which those packages hold.
    pub(super) fn fetch_programs(&mut self, programs: &[&str], packages: &[&str]) -> Result<(), SetupError> {
        let mut missing = programs.to_vec();
        missing.retain(|program| Tool::fetched(program).is_err());
        missing.sort_unstable();
        missing.dedup();
        if missing.is_empty() {
            return Ok(());
        }
        // The ZFS tools must be of the release that the module is built from.
        let apt = self.apt(Suite::Bookworm)?;
        (self.report)(&format!("fetching {}", missing.join(", ")));
        let toolbox = self.cache.toolbox();
        let unpacked = self.sh.create_dir(toolbox.join("unpacked"))?;
        // Static programs are started through the loader too.
        for deb in apt.download_with_dependencies(&[packages, &["libc6"]].concat())? {
            let note = unpacked.join(deb.file_name().unwrap_or_default());
            if !note.exists() {
                unpack(self.sh, &deb, &toolbox)?;
                self.sh.write_file(note, "")?;
            }
        }
        self.sh.create_dir(self.cache.programs())?;
        for program in missing {
            let file = locate(&toolbox, program).ok_or_else(|| SetupError::NotInPackage(program.into()))?;
            link(&Path::new("../toolbox").join(file), &self.cache.programs().join(program))?;
        }
        Ok(())
    }
}

/// Where a program is, relative to the toolbox. An absolute link means a file of the toolbox.
fn locate(toolbox: &Path, program: &str) -> Option<PathBuf> {
    let candidates =
        ["usr/sbin", "usr/bin", "sbin", "bin"].map(|directory| Path::new(directory).join(program));
    let rebased = |file: PathBuf| {
        let target = fs::read_link(toolbox.join(&file)).unwrap_or_default();
        target.strip_prefix("/").map_or(file, PathBuf::from)
    };
    candidates.into_iter().map(rebased).find(|file| toolbox.join(file).is_file())
}

/// Replaces a link that a deleted toolbox left dangling.
fn link(target: &Path, at: &Path) -> io::Result<()> {
    let _ = fs::remove_file(at);
    #[cfg(unix)]
    return std::os::unix::fs::symlink(target, at);
    #[cfg(windows)]
    return std::os::windows::fs::symlink_file(target, at);
}
