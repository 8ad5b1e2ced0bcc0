//! The user's cache, which `respell setup` fills and everything else only reads.

use std::path::{Path, PathBuf};

use respell_corpus::volume::Suite;

#[derive(Clone, Debug)]
pub struct Cache(PathBuf);

impl Cache {
    /// `RESPELL_CACHE`, or `respell` in the user's XDG cache directory.
    pub fn locate() -> Option<Self> {
        let variable = |name| std::env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
        let xdg = || variable("XDG_CACHE_HOME").or_else(|| Some(std::env::home_dir()?.join(".cache")));
        let root = variable("RESPELL_CACHE").or_else(|| Some(xdg()?.join("respell")))?;
        std::path::absolute(root).ok().map(Self)
    }

    pub fn root(&self) -> &Path {
        &self.0
    }

    /// Debian packages, unpacked over one another.
    pub fn toolbox(&self) -> PathBuf {
        self.0.join("toolbox")
    }

    /// A link to each program of the toolbox, made once all that it needs is unpacked.
    pub fn programs(&self) -> PathBuf {
        self.0.join("programs")
    }

    /// A suite's kernel: `vmlinuz` and `lib/modules/RELEASE`. It appears whole or not at all.
    pub fn kernel(&self, suite: Suite) -> PathBuf {
        self.0.join("kernels").join(suite.to_string())
    }

    /// Holds the name and version of the source from which a filesystem's module was built.
    pub fn module_source(&self, suite: Suite, filesystem: &str) -> PathBuf {
        self.kernel(suite).join(format!("{filesystem}.source"))
    }
}
