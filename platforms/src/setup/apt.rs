//! apt with a state of its own in the cache, on a system where nothing is installed.

use std::path::{Path, PathBuf};

use respell_corpus::volume::Suite;
use xshell::{Shell, cmd};

use super::archive::{self, KEYRING, Mirror};
use super::{Setup, SetupError, start_afresh, unpack};
use crate::Skip;
use crate::tool::{self, Tool, ToolError};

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
Dir::Etc { Trusted "HERE/none/trusted.gpg"; Preferences "HERE/none/preferences"; PreferencesParts "HERE/none"; };
"#;

pub struct Apt<'a> {
    sh: &'a Shell,
    suite: String,
    state: PathBuf,
}

impl<'a> Setup<'a> {
    /// apt for one suite, with fresh package lists.
    pub(super) fn apt(&mut self, suite: Suite) -> Result<Apt<'a>, SetupError> {
        Tool::installed("apt-get").map_err(|_| {
            Skip::new("setup needs apt, as on Debian and Ubuntu", "`respell doctor` names what to install")
        })?;
        let (sh, state) = (self.sh, self.cache.root().join("apt").join(suite.to_string()));
        let apt = Apt { sh, suite: suite.to_string(), state: state.clone() };
        if self.updated.contains(&suite) {
            return Ok(apt);
        }
        let work = self.cache.root().join("build");
        let mirror =
            self.mirror.map_or_else(|| Mirror::find(sh, &work), |address| Ok(Mirror::at(address)))?;
        let keyring = self.keyring(suite, &work)?;
        (self.report)(&format!("reading the package lists of Debian {suite}"));
        for directory in ["lists/partial", "archives/partial", "none"] {
            sh.create_dir(state.join(directory))?;
        }
        sh.copy_file(keyring, start_afresh(sh, &state.join("keys"))?.join("debian.gpg"))?;
        sh.write_file(state.join("status"), "")?;
        sh.write_file(state.join("apt.conf"), CONFIGURATION.replace("HERE", &state.to_string_lossy()))?;
        let release = apt.suite.trim_end_matches("-backports");
        // ZFS is in contrib, and the HFS+ formatter in non-free.
        let source = |address, suite: &str| format!("deb {address} {suite} main contrib non-free\n");
        let mut sources = source(&mirror.main, release);
        if release != apt.suite {
            sources += &source(&mirror.main, &apt.suite);
        }
        let update = |sources: &str| {
            sh.write_file(state.join("sources.list"), sources)?;
            apt.run(&state, &["update"], &[])
        };
        if update(&(source(&mirror.security, &format!("{release}-security")) + &sources)).is_err() {
            update(&sources)?;
            (self.report)(&format!("going on without security updates, which {} lacks", mirror.security));
        }
        self.updated.push(suite);
        Ok(apt)
    }

    /// The machine's keyring need only know the oldest suite, whose own has the keys of the later ones.
    fn keyring(&mut self, suite: Suite, work: &Path) -> Result<PathBuf, SetupError> {
        if suite == Suite::Bookworm {
            return archive::from_own_archive(self.sh, KEYRING, work);
        }
        let ((file, package), unpacked) = (KEYRING, start_afresh(self.sh, &work.join("keyring"))?);
        self.apt(Suite::Bookworm)?.extract(&[package.into()], &unpacked)?;
        Ok(unpacked.join(file))
    }
}

impl Apt<'_> {
    /// Downloads packages with all that they depend on, and returns every file downloaded so far.
    pub fn download_with_dependencies(&self, packages: &[&str]) -> Result<Vec<PathBuf>, SetupError> {
        self.run(&self.state, &["install", "--download-only", "--yes"], packages)?;
        self.debs_in(&self.state.join("archives"))
    }

    /// The `linux-*` packages that a metapackage stands for today, itself included.
    ///
    /// They are the suite's own, without security updates: its drivers' sources are released to build
    /// against that kernel, and a guest's kernel guards nothing.
    pub fn kernel_packages(&self, metapackage: &str) -> Result<Vec<String>, SetupError> {
        let plan = self.run(&self.state, &["install", "--simulate", "-t", &self.suite], &[metapackage])?;
        let names = plan.lines().filter_map(|line| line.strip_prefix("Inst ")?.split(' ').next());
        Ok(names.filter(|name| name.starts_with("linux-")).map(String::from).collect())
    }

    /// Downloads just these packages, and unpacks them in `into`.
    pub fn extract(&self, packages: &[String], into: &Path) -> Result<(), SetupError> {
        let packages: Vec<_> = packages.iter().map(String::as_str).collect();
        self.run(into, &["download", "-t", &self.suite], &packages)?;
        for deb in self.debs_in(into)? {
            unpack(self.sh, &deb, into)?;
            self.sh.remove_path(deb)?;
        }
        Ok(())
    }

    fn run(&self, directory: &Path, action: &[&str], packages: &[&str]) -> Result<String, ToolError> {
        let (_inside, state) = (self.sh.push_dir(directory), &self.state);
        tool::run(cmd!(self.sh, "apt-get -q -c {state}/apt.conf {action...} {packages...}"))
    }

    fn debs_in(&self, directory: &Path) -> Result<Vec<PathBuf>, SetupError> {
        let paths = self.sh.read_dir(directory)?.into_iter();
        Ok(paths.filter(|path| path.extension().is_some_and(|extension| extension == "deb")).collect())
    }
}
