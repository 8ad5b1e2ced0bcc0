//! The questions that a gate answers.

use std::path::{Path, PathBuf};

use crate::judge::{Commands, Files, Head, Layer, Target, Verdicts};
use crate::limits::BadPath;
use crate::path::{Disk, Place};
use crate::{Access, Context, Reason, Refusal, Unresolvable, limits, sys};

/// A stack of grants, ready to judge. Threads can share one.
#[derive(Debug)]
pub struct Gate {
    pub(crate) context: Context,
    pub(crate) files: Files,
    /// One for each layer with an `exec` section.
    pub(crate) commands: Vec<Commands>,
}

impl Gate {
    /// Judges an access where the kernel would take it now. A relative path starts at the context's
    /// working directory.
    ///
    /// The tree may change before you use the answer. [`open`](Self::open) and its kin leave no such gap.
    ///
    /// Every deny is resolved afresh, at about one `lstat` for each distinct name in the denies.
    ///
    /// # Errors
    /// If some layer does not admit the access, or the gate cannot tell where it leads.
    pub fn check(&self, access: Access, path: &Path) -> Result<(), Refusal> {
        match access {
            Access::Exec if !self.commands.is_empty() => {
                let disk = &mut Disk::new();
                let verdict = self.judge_command(path, &mut self.locate_commands(disk), disk);
                verdict.map(drop).map_err(|reason| Refusal::new(access, path, reason))
            }
            Access::Exec => Ok(()),
            _ if self.files.restricts() => self.judge_file(&mut self.verdicts(), access, path).map(drop),
            _ => Ok(()),
        }
    }

    /// Judges a rename. Both ends are moves, and nothing in a directory may come to match a pattern.
    ///
    /// # Errors
    /// The first of those checks to fail.
    pub fn check_rename(&self, from: &Path, to: &Path) -> Result<(), Refusal> {
        if self.files.restricts() {
            self.judge_rename(&mut self.verdicts(), from, to).map(drop)
        } else {
            Ok(())
        }
    }

    /// Judges a new hard link `link` to `source`. Both are moves, and `source` must also pass as a
    /// write, since some systems link to what a symbolic link leads to.
    ///
    /// # Errors
    /// The first of those checks to fail.
    pub fn check_hard_link(&self, source: &Path, link: &Path) -> Result<(), Refusal> {
        if self.files.restricts() {
            self.judge_hard_link(&mut self.verdicts(), source, link).map(drop)
        } else {
            Ok(())
        }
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
        if !self.files.restricts() {
            return Ok(());
        }
        let written =
            |path: PathBuf| Place::written(&path).ok_or(Reason::Unresolvable(Unresolvable::NoParent));
        (self.absolute(path).and_then(written))
            .and_then(|place| self.files.judge_names(Access::Write, &place))
            .map_err(|reason| Refusal::new(Access::Write, path, reason))
    }

    pub(crate) fn verdicts(&self) -> Verdicts<'_> {
        self.files.verdicts(&self.context)
    }

    pub(crate) fn judge_file(
        &self,
        verdicts: &mut Verdicts,
        access: Access,
        path: &Path,
    ) -> Result<Target, Refusal> {
        let verdict = self.absolute(path).and_then(|path| verdicts.judge(access, &path));
        let verdict = verdict.and_then(|target| verdicts.as_allowed(access, target));
        verdict.map_err(|reason| Refusal::new(access, path, reason))
    }

    pub(crate) fn judge_rename(
        &self,
        verdicts: &mut Verdicts,
        from: &Path,
        to: &Path,
    ) -> Result<[Target; 2], Refusal> {
        let ends =
            [self.judge_file(verdicts, Access::Move, from)?, self.judge_file(verdicts, Access::Move, to)?];
        verdicts
            .judge_arrival(&ends[0], &ends[1])
            .map_err(|reason| Refusal::new(Access::Move, to, reason))?;
        Ok(ends)
    }

    pub(crate) fn judge_hard_link(
        &self,
        verdicts: &mut Verdicts,
        source: &Path,
        link: &Path,
    ) -> Result<[Target; 2], Refusal> {
        let itself = self.judge_file(verdicts, Access::Move, source)?;
        self.judge_file(verdicts, Access::Write, source)?;
        Ok([itself, self.judge_file(verdicts, Access::Move, link)?])
    }

    pub(crate) fn locate_commands(&self, disk: &mut Disk) -> Vec<Layer<'_>> {
        self.commands.iter().map(|commands| commands.locate(disk)).collect()
    }

    /// Gives the path at which the head was found.
    pub(crate) fn judge_command(
        &self,
        shown: &Path,
        layers: &mut [Layer],
        disk: &mut Disk,
    ) -> Result<PathBuf, Reason> {
        vet(shown)?;
        let heads = Head::all(shown, &self.context, disk)?;
        for head in &heads {
            layers.iter_mut().try_for_each(|layer| layer.judge(head, disk))?;
        }
        Ok(heads[0].resolved.path.place.to_path())
    }

    fn absolute(&self, path: &Path) -> Result<PathBuf, Reason> {
        vet(path).map(|()| sys::absolute(self.context.cwd(), path))
    }
}

fn vet(path: &Path) -> Result<(), Reason> {
    let vetted =
        if path == "" { Err(BadPath::Empty) } else { limits::vet(path).and_then(|()| sys::vet(path)) };
    vetted.map_err(Reason::BadPath)
}
