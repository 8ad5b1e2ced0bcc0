//! Where Debian's archive is, and the keys that sign it.

use std::path::Path;

use xshell::{Shell, cmd};

use super::{SetupError, entry_starting, start_afresh, unpack};
use crate::{Skip, tool};

const KEYRING: &str = "usr/share/keyrings/debian-archive-keyring.gpg";

/// The address from which this machine gets Debian itself.
pub fn configured_mirror(sh: &Shell) -> Result<String, SetupError> {
    let format = "$(RELEASE) $(COMPONENT) $(REPO_URI)";
    let sources = tool::run(cmd!(sh, "apt-get indextargets --no-release-info --format {format}"))?;
    let os_release = sh.read_file("/etc/os-release").unwrap_or_default();
    let mirror = debian_source(&os_release, &sources).ok_or_else(|| {
        let remedy = "give the address of one with --mirror or RESPELL_MIRROR";
        Skip::new("this machine's apt sources name no Debian mirror", remedy)
    })?;
    Ok(mirror.into())
}

fn debian_source<'a>(os_release: &str, sources: &'a str) -> Option<&'a str> {
    os_release.lines().find(|&line| line == "ID=debian")?;
    let codename = os_release.lines().find_map(|line| line.strip_prefix("VERSION_CODENAME="));
    // Other vendors' repositories use the same suite names, but seldom under this directory.
    let is_debian = |address: &&str| address.trim_end_matches('/').ends_with("/debian");
    let addresses: Vec<_> = codename
        .into_iter()
        .chain(["stable", "testing", "unstable", "sid"])
        .flat_map(|suite| {
            sources.lines().filter_map(move |line| line.strip_prefix(suite)?.strip_prefix(" main "))
        })
        .collect();
    addresses.iter().copied().find(is_debian).or(addresses.first().copied())
}

/// Puts Debian's keyring in `keys`. Where it is not installed, as on Ubuntu, the machine's own
/// archive has it as a package, which the machine's own keys vouch for.
pub fn copy_keyring(sh: &Shell, keys: &Path) -> Result<(), SetupError> {
    start_afresh(sh, keys)?;
    let mut keyring = Path::new("/").join(KEYRING);
    if !keyring.exists() {
        let package = start_afresh(sh, &keys.with_extension("package"))?;
        let _inside = sh.push_dir(&package);
        tool::run(cmd!(sh, "apt-get download debian-archive-keyring"))?;
        unpack(sh, &package.join(entry_starting(&package, "debian-archive-keyring")?), &package)?;
        keyring = package.join(KEYRING);
    }
    Ok(sh.copy_file(keyring, keys.join("debian.gpg"))?)
}

#[test]
fn the_mirror_is_debians_own_source() {
    let sources = "bookworm main https://vendor.example/apt/\n\
                   bookworm-security main http://mirror.example/debian-security/\n\
                   bookworm main http://mirror.example/debian/\n\
                   noble main http://mirror.example/ubuntu/\n";
    let debian = debian_source("ID=debian\nVERSION_CODENAME=bookworm\n", sources);
    assert_eq!(debian, Some("http://mirror.example/debian/"));
    assert_eq!(debian_source("ID=ubuntu\nVERSION_CODENAME=noble\n", sources), None);
}
