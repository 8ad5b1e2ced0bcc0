//! Sandboxes, each with the projection of a grant into it.

#[cfg(target_os = "linux")]
mod bwrap;
#[cfg(target_os = "linux")]
pub mod landlock;
pub mod seatbelt;
#[cfg(windows)]
pub mod windows_acl;

use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{LazyLock, OnceLock};

use respell_corpus::{Confinement, SandboxId};
use wildmatch::WildMatch;

use crate::{Scratch, Skip};

/// A way to confine a child.
pub struct Sandbox {
    id: SandboxId,
    description: &'static str,
    /// The system that has it.
    system: &'static str,
    mechanism: Option<Mechanism>,
    support: OnceLock<Result<Support, Skip>>,
}

struct Mechanism {
    check: fn() -> Result<Support, Skip>,
    command: fn(&Launch<'_>) -> io::Result<Command>,
}

/// What a sandbox can do on this machine.
#[derive(Clone, Copy, Debug)]
pub struct Support {
    /// Whether it can hold a child to rules on commands.
    pub commands: bool,
    /// Whether one child can be given the grants of many cases.
    pub unites_grants: bool,
}

/// A child to confine.
pub struct Launch<'a> {
    /// The grants, with real paths and disjoint roots.
    pub grants: &'a [Confinement],
    /// The `respell` executable.
    pub respell: &'a Path,
    /// The arguments to run it with.
    pub args: &'a [OsString],
    /// Other programs that the child must be able to run.
    pub helpers: &'a [&'a Path],
    /// Where files that the launch needs may be kept.
    pub scratch: &'a Scratch,
}

impl Launch<'_> {
    /// What any child must be able to read and run.
    pub fn runtime_paths(&self) -> Vec<PathBuf> {
        let libraries = ["/lib", "/lib64", "/usr/lib", "/usr/lib64", "/nix/store"].map(Path::new);
        let paths = libraries.into_iter().chain([self.respell]).chain(self.helpers.iter().copied());
        paths.filter(|path| path.exists()).map(PathBuf::from).collect()
    }
}

/// An id or a glob that matches no sandbox.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("unknown sandbox '{0}'; `respell doctor` lists the ids")]
pub struct UnknownSandbox(pub String);

/// The mechanism in `module`, on the system that has it.
macro_rules! on {
    ($os:literal, $module:ident) => {
        cfg_select! {
            target_os = $os => Some(Mechanism { check: $module::check, command: $module::command }),
            _ => None,
        }
    };
}

/// Every sandbox, whether or not it can run here.
pub fn all() -> &'static [Sandbox] {
    static ALL: LazyLock<Vec<Sandbox>> =
        LazyLock::new(|| SandboxId::ALL.iter().copied().map(Sandbox::new).collect());
    &ALL
}

/// The sandbox with this id.
pub fn get(id: SandboxId) -> &'static Sandbox {
    &all()[id as usize]
}

/// The sandboxes whose ids match a glob of `*` and `?`: at least one.
pub fn matching(glob: &str) -> Result<Vec<&'static Sandbox>, UnknownSandbox> {
    let found: Vec<_> =
        all().iter().filter(|sandbox| WildMatch::new(glob).matches(sandbox.id.as_str())).collect();
    if found.is_empty() { Err(UnknownSandbox(glob.into())) } else { Ok(found) }
}

impl Sandbox {
    fn new(id: SandboxId) -> Self {
        let (description, system, mechanism) = match id {
            SandboxId::Bwrap => {
                ("bubblewrap's mounts, with Landlock inside for commands", "Linux", on!("linux", bwrap))
            }
            SandboxId::Landlock => ("Landlock alone", "Linux", on!("linux", landlock)),
            SandboxId::Seatbelt => {
                ("a Seatbelt profile, through sandbox-exec", "macOS", on!("macos", seatbelt))
            }
            SandboxId::WindowsAcl => {
                ("deny entries in access control lists", "Windows", on!("windows", windows_acl))
            }
        };
        Self { id, description, system, mechanism, support: OnceLock::new() }
    }

    /// Which sandbox it is.
    pub fn id(&self) -> SandboxId {
        self.id
    }

    /// What it is, in a few words.
    pub fn description(&self) -> &'static str {
        self.description
    }

    /// What it can do here, which is tried once.
    pub fn support(&self) -> Result<Support, Skip> {
        self.support.get_or_init(|| (self.mechanism()?.check)()).clone()
    }

    /// The command that starts the confined child.
    pub fn command(&self, launch: &Launch<'_>) -> io::Result<Command> {
        (self.mechanism().map_err(io::Error::other)?.command)(launch)
    }

    fn mechanism(&self) -> Result<&Mechanism, Skip> {
        let system = self.system;
        self.mechanism
            .as_ref()
            .ok_or_else(|| Skip::new(format!("it is a {system} sandbox"), format!("run respell on {system}")))
    }
}

/// The real paths of the rules that exist. Neither a mount nor a rule can be tied to an absence.
#[cfg(target_os = "linux")]
fn existing<'a>(
    rules: impl IntoIterator<Item = &'a respell_corpus::RulePath>,
) -> impl Iterator<Item = OsString> {
    rules.into_iter().filter(|rule| rule.exists()).filter_map(|rule| rule.path.to_os_string())
}
