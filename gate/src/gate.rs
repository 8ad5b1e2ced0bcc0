//! The questions that a gate answers.

use std::path::{Path, PathBuf};

use crate::judge::{Commands, Files, Head};
use crate::path::{Disk, Place};
use crate::{Access, Context, Reason, Refusal, Unresolvable, limits, sys};

/// A stack of grants, ready to judge. It is immutable, so threads can share one.
#[derive(Debug)]
pub struct Gate {
    pub(crate) context: Context,
    /// `None` if no layer has an `fs` section.
    pub(crate) files: Option<Files>,
    /// One for each layer with an `exec` section.
    pub(crate) commands: Vec<Commands>,
}

impl Gate {
    /// Judges an access where the kernel would take it now. A relative path starts at the context's
    /// working directory.
    ///
    /// Every deny is resolved afresh, at about one `lstat` for each distinct name in the denies.
    ///
    /// # Errors
    /// If some layer does not admit the access, or the gate cannot tell where it leads.
    pub fn check(&self, access: Access, path: &Path) -> Result<(), Refusal> {
        let verdict = match (access, &self.files) {
            (Access::Exec, _) => self.judge_command(path, &mut Disk::new()),
            (_, Some(files)) => self.absolute(path).and_then(|path| files.judge(access, &path)),
            (_, None) => Ok(()),
        };
        verdict.map_err(|reason| Refusal { access, path: path.into(), reason })
    }

    /// Judges a new hard link `link` to `source`. Both are moves, and `source` must also pass as a
    /// write, since some systems link to what a symbolic link leads to.
    ///
    /// # Errors
    /// The first of those checks to fail.
    pub fn check_hard_link(&self, source: &Path, link: &Path) -> Result<(), Refusal> {
        self.check(Access::Move, source)?;
        self.check(Access::Write, source)?;
        self.check(Access::Move, link)
    }

    /// Matches a path against the `fs` rules as a write, by its names alone: with no I/O, and in a
    /// time that does not grow with the rules.
    ///
    /// This is the first step of [`check`](Self::check), for sifting many names, such as an
    /// archive's. It knows nothing of links or aliases, so `check` each path before using it.
    ///
    /// # Errors
    /// If the path holds `..`, spells a deny in any way, or is outside the write allows.
    pub fn screen_write(&self, path: &Path) -> Result<(), Refusal> {
        let Some(files) = &self.files else { return Ok(()) };
        let written =
            |path: PathBuf| Place::written(&path).ok_or(Reason::Unresolvable(Unresolvable::NoParent));
        (self.absolute(path).and_then(written))
            .and_then(|place| files.judge_names(Access::Write, &place))
            .map_err(|reason| Refusal { access: Access::Write, path: path.into(), reason })
    }

    pub(crate) fn judge_command(&self, shown: &Path, disk: &mut Disk) -> Result<(), Reason> {
        if self.commands.is_empty() {
            return Ok(());
        }
        limits::vet(shown).map_err(Reason::BadPath)?;
        let head = Head::new(shown, &self.context, disk)?;
        self.commands.iter().try_for_each(|layer| layer.judge(&head, disk))?;
        disk.found_all().map_err(Reason::Unresolvable)
    }

    fn absolute(&self, path: &Path) -> Result<PathBuf, Reason> {
        limits::vet(path).map_err(Reason::BadPath)?;
        Ok(sys::absolute(self.context.cwd(), path))
    }
}
