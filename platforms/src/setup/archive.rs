//! Where Debian's archive is, and the keys that sign it.

use std::path::{Path, PathBuf};

use xshell::{Shell, cmd};

use super::{SetupError, entry_starting, start_afresh, unpack};
use crate::{Skip, tool};

/// Files, each with its package. Ubuntu has both packages too.
pub const KEYRING: (&str, &str) = ("usr/share/keyrings/debian-archive-keyring.gpg", "debian-archive-keyring");
const DEFAULT_SOURCES: (&str, &str) = ("usr/share/python-apt/templates/Debian.info", "python-apt-common");

/// The addresses of the archive and of its security updates.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mirror {
    pub main: String,
    pub security: String,
}

impl Mirror {
    /// Most mirrors that have the security updates keep them beside the rest.
    pub fn at(address: &str) -> Self {
        Self { main: address.into(), security: format!("{}-security", address.trim_end_matches('/')) }
    }

    /// The one from which this machine gets Debian, or else the one that apt's own defaults name.
    pub fn find(sh: &Shell, work: &Path) -> Result<Self, SetupError> {
        let format = "$(RELEASE) $(COMPONENT) $(REPO_URI)";
        let sources = tool::run(cmd!(sh, "apt-get indextargets --no-release-info --format {format}"))?;
        if let Some(mirror) = configured(&sh.read_file("/etc/os-release").unwrap_or_default(), &sources) {
            return Ok(mirror);
        }
        let skip = |why: String| {
            let reason = format!("this machine's apt sources name no Debian mirror, and {why}");
            Skip::new(reason, "give the address of one with --mirror or RESPELL_MIRROR")
        };
        let defaults =
            from_own_archive(sh, DEFAULT_SOURCES, work).map_err(|error| skip(error.to_string()))?;
        let defaults = sh.read_file(defaults)?;
        let address = defaults.lines().find_map(|line| line.strip_prefix("BaseURI: "));
        Ok(Self::at(address.ok_or_else(|| skip("nor do apt's defaults".into()))?))
    }
}

fn configured(os_release: &str, sources: &str) -> Option<Mirror> {
    os_release.lines().find(|&line| line == "ID=debian")?;
    let codename = os_release.lines().find_map(|line| line.strip_prefix("VERSION_CODENAME="));
    let addresses = |component: &'static str| {
        let suites = codename.into_iter().chain(["stable", "testing", "unstable", "sid"]);
        suites.flat_map(move |suite| {
            sources.lines().filter_map(move |it| it.strip_prefix(suite)?.strip_prefix(component))
        })
    };
    // Other vendors' repositories use the same suite names, but seldom under this directory.
    let is_debian = |address: &&str| address.trim_end_matches('/').ends_with("/debian");
    let mirror = Mirror::at(addresses(" main ").find(is_debian).or(addresses(" main ").next())?);
    Some(Mirror {
        security: addresses("-security main ").next().map_or(mirror.security, String::from),
        ..mirror
    })
}

/// A file as it is installed, or else out of the machine's own archive, which its own keys vouch for.
pub fn from_own_archive(
    sh: &Shell,
    (file, package): (&str, &str),
    work: &Path,
) -> Result<PathBuf, SetupError> {
    let installed = Path::new("/").join(file);
    if installed.exists() {
        return Ok(installed);
    }
    let work = start_afresh(sh, &work.join(package))?;
    let _inside = sh.push_dir(&work);
    tool::run(cmd!(sh, "apt-get download {package}"))?;
    unpack(sh, &work.join(entry_starting(&work, package)?), &work)?;
    Ok(work.join(file))
}

#[test]
fn the_mirror_is_debians_own_source() {
    let sources = "bookworm main https://vendor.example/apt/\n\
                   bookworm-security main http://security.example/\n\
                   bookworm main http://mirror.example/debian/\n\
                   noble main http://mirror.example/ubuntu/\n";
    let debian = "ID=debian\nVERSION_CODENAME=bookworm\n";
    let mirror = configured(debian, sources).unwrap();
    assert_eq!([mirror.main, mirror.security], ["http://mirror.example/debian/", "http://security.example/"]);
    let mirror = configured(debian, &sources.replace("-security", "-updates")).unwrap();
    assert_eq!(mirror.security, "http://mirror.example/debian-security");
    assert_eq!(configured("ID=ubuntu\nVERSION_CODENAME=noble\n", sources), None);
}
