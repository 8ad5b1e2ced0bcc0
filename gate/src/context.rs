//! The surroundings in which a grant is read.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::{env, io};

use crate::grant::Sigil;
use crate::{LoadError, limits, sys};

/// The working directory, the search path, and what the sigils `cwd:`, `tempdir:` and `~` stand for.
///
/// ```
/// let context = respell_gate::Context::new("/work").home("/home/ada").search_path(vec!["/usr/bin".into()]);
/// ```
#[derive(Clone, Debug)]
pub struct Context {
    cwd: PathBuf,
    search_path: Vec<PathBuf>,
    home: Option<PathBuf>,
    tempdir: Option<PathBuf>,
    pub(crate) is_literal: bool,
    pub(crate) is_for_another_process: bool,
}

impl Context {
    /// A context with an absolute working directory and nothing else. It reads no environment.
    pub fn new(cwd: impl Into<PathBuf>) -> Self {
        let (search_path, home, tempdir, is_literal, is_for_another_process) = Default::default();
        Self { cwd: cwd.into(), search_path, home, tempdir, is_literal, is_for_another_process }
    }

    /// This process's working directory, `PATH`, home and temporary directory.
    ///
    /// # Errors
    /// If the working directory is gone.
    pub fn from_env() -> io::Result<Self> {
        Ok(Self::from_env_in(env::current_dir()?))
    }

    /// As [`from_env`](Self::from_env), but in another absolute working directory.
    pub fn from_env_in(cwd: impl Into<PathBuf>) -> Self {
        let search_path = env::var_os("PATH").map_or_else(Vec::new, |path| env::split_paths(&path).collect());
        Self { search_path, home: env::home_dir(), tempdir: Some(env::temp_dir()), ..Self::new(cwd) }
    }

    /// Sets the directories searched for a bare command. Relative ones start at the working directory.
    #[must_use]
    pub fn search_path(self, search_path: Vec<PathBuf>) -> Self {
        Self { search_path, ..self }
    }

    /// Sets what `~` stands for.
    #[must_use]
    pub fn home(self, home: impl Into<PathBuf>) -> Self {
        Self { home: Some(home.into()), ..self }
    }

    /// Sets what `tempdir:` stands for.
    #[must_use]
    pub fn tempdir(self, tempdir: impl Into<PathBuf>) -> Self {
        Self { tempdir: Some(tempdir.into()), ..self }
    }

    /// Takes every rule for the very path or name that it is: none is a pattern, and none a
    /// [`Mistake`](crate::Mistake). This is for rules that a program made from real paths.
    #[must_use]
    pub fn literal(self) -> Self {
        Self { is_literal: true, ..self }
    }

    /// Says that another process will use the verdicts. A path through `/proc/self` or `/dev/fd` leads
    /// elsewhere for it than for the gate, and is then refused.
    #[must_use]
    pub fn for_another_process(self) -> Self {
        Self { is_for_another_process: true, ..self }
    }

    /// The directory at which relative paths start.
    pub fn cwd(&self) -> &Path {
        &self.cwd
    }

    /// The program that the gate judges for a bare head. Spawn this path, so that no second search
    /// can find another.
    pub fn find_program(&self, name: &OsStr) -> Option<PathBuf> {
        self.search_path.iter().find_map(|entry| sys::find_program(&sys::absolute(&self.cwd, entry), name))
    }

    /// The directory that a rule's sigil or root stands for, and the relative path after it.
    pub(crate) fn split(&self, path: &Path) -> Result<(PathBuf, PathBuf), LoadError> {
        limits::vet(path).map_err(|cause| LoadError::BadPath { path: path.into(), cause })?;
        let Some((sigil, rest)) = Sigil::split(path) else {
            let root = path.ancestors().last().filter(|_| path.is_absolute());
            let parts = root.and_then(|root| Some((root.into(), path.strip_prefix(root).ok()?.into())));
            return parts.ok_or_else(|| LoadError::Relative(path.into()));
        };
        let base = match sigil {
            Sigil::Cwd => Some(&self.cwd),
            Sigil::Tempdir => self.tempdir.as_ref(),
            Sigil::Home => self.home.as_ref(),
        };
        Ok((self.cwd.join(base.ok_or_else(|| LoadError::UnknownSigil(path.into()))?), rest))
    }
}
