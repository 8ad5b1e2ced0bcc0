//! apt with a state of its own in the cache, on a system where nothing is installed.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use respell_corpus::volume::Suite;

use super::{Setup, SetupError, archive};
use crate::Skip;
use crate::tool::{Tool, ToolError};

/// The machine's proxy settings are kept; its hooks, pins and sources are not.
const CONFIGURATION: &str = r#"
#clear APT::Update;
#clear APT::Default-Release;
#clear APT::Architectures;
#clear DPkg;
#clear Acquire::IndexTargets::deb::DEP-11;
#clear Acquire::IndexTargets::deb::CNF;
APT { Architecture "amd64"; Install-Recommends "false"; Update::Error-Mode "any"; };
Acquire { Languages "none"; GzipIndexes "false"; Retries "3"; };
Dir::State "HERE";
Dir::State { lists "HERE/lists"; status "HERE/status"; extended_states "HERE/extended_states"; };
Dir::Cache "HERE";
Dir::Cache { archives "HERE/archives"; pkgcache "pkgcache.bin"; srcpkgcache ""; };
Dir::Log "HERE";
Dir::Etc { SourceList "HERE/sources.list"; SourceParts "HERE/none"; TrustedParts "HERE/keys"; };
Dir::Etc { Preferences "HERE/none/preferences"; PreferencesParts "HERE/none"; };
"#;

pub struct Apt {
    apt_get: Tool,
    suite: Suite,
    state: PathBuf,
}

impl Setup<'_> {
    /// apt for one suite, with fresh package lists.
    pub(super) fn apt(&mut self, suite: Suite) -> Result<Apt, SetupError> {
        let apt_get = Tool::installed("apt-get").map_err(|_| {
            Skip::new("setup needs apt, as on Debian and Ubuntu", "`respell doctor` names what to install")
        })?;
        let name = suite.to_string();
        let release = name.trim_end_matches("-backports");
        let apt = Apt { apt_get, suite, state: self.cache.root().join("apt").join(&name) };
        if self.updated.contains(&suite) {
            return Ok(apt);
        }
        let mirror = match self.mirror {
            Some(mirror) => mirror.into(),
            None => archive::configured_mirror(&apt.apt_get)?,
        };
        (self.report)(&format!("reading the package lists of Debian {suite}"));
        for directory in ["lists/partial", "archives/partial", "none"] {
            fs::create_dir_all(apt.state.join(directory))?;
        }
        archive::copy_keyring(&apt.apt_get, &apt.state.join("keys"))?;
        // ZFS is in contrib, and the HFS+ formatter in non-free.
        let mut sources = format!("deb {mirror} {release} main contrib non-free\n");
        if release != name {
            sources += &format!("deb {mirror} {suite} main\n");
        }
        fs::write(apt.state.join("sources.list"), sources)?;
        fs::write(apt.state.join("status"), "")?;
        fs::write(apt.state.join("apt.conf"), CONFIGURATION.replace("HERE", &apt.state.to_string_lossy()))?;
        apt.run(&apt.state, &["update"], &[])?;
        self.updated.push(suite);
        Ok(apt)
    }
}

impl Apt {
    /// Downloads packages with all that they depend on, and returns every file downloaded so far.
    pub fn download_with_dependencies(&self, packages: &[&str]) -> Result<Vec<PathBuf>, SetupError> {
        self.run(&self.state, &["install", "--download-only", "--yes"], packages)?;
        Ok(debs_in(&self.state.join("archives"))?)
    }

    /// The `linux-*` packages that a metapackage stands for today, itself included.
    pub fn kernel_packages(&self, metapackage: &str) -> Result<Vec<String>, SetupError> {
        let plan =
            self.run(&self.state, &["install", "--simulate", "-t", &self.suite.to_string()], &[metapackage])?;
        let names = plan.lines().filter_map(|line| line.strip_prefix("Inst ")?.split(' ').next());
        Ok(names.filter(|name| name.starts_with("linux-")).map(String::from).collect())
    }

    /// Downloads just these packages, and unpacks them in `into`.
    pub fn extract(&self, packages: &[String], into: &Path) -> Result<(), SetupError> {
        let packages: Vec<_> = packages.iter().map(String::as_str).collect();
        self.run(into, &["download", "-t", &self.suite.to_string()], &packages)?;
        for deb in debs_in(into)? {
            unpack(&deb, into)?;
            fs::remove_file(deb)?;
        }
        Ok(())
    }

    fn run(&self, directory: &Path, action: &[&str], packages: &[&str]) -> Result<String, ToolError> {
        self.apt_get.run(|apt| {
            apt.arg("-q").arg("-c").arg(self.state.join("apt.conf")).args(action).args(packages);
            apt.current_dir(directory)
        })
    }
}

/// Takes the files out of a package, and runs none of its scripts.
pub fn unpack(deb: &Path, into: &Path) -> Result<(), ToolError> {
    Tool::installed("dpkg-deb")?.run(|dpkg| dpkg.arg("--extract").arg(deb).arg(into)).map(drop)
}

fn debs_in(directory: &Path) -> io::Result<Vec<PathBuf>> {
    let paths = fs::read_dir(directory)?.flatten().map(|entry| entry.path());
    Ok(paths.filter(|path| path.extension().is_some_and(|extension| extension == "deb")).collect())
}
