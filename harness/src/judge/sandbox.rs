//! What confines a child: a built-in sandbox, or the user's own launcher.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use respell_corpus::{Confinement, Name, RulePath, SandboxId, Setting};
use respell_platforms::sandbox::{Launch, Sandbox};
use respell_probes::case::LiveTree;
use serde::Serialize;
use tempfile::TempPath;

use crate::gates::protocol::{self, WireGrant, WirePath};
use crate::gates::{FsRules, Grant, Layer};
use crate::peer::CommandLine;
use crate::perform::PROBE_TIMEOUT;

/// The id of the sandbox that `--sandbox-cmd` names.
pub const LAUNCHER: &str = "sandbox-cmd";

#[derive(Clone)]
pub(crate) enum SandboxUnderTest {
    BuiltIn(&'static Sandbox),
    User(Launcher),
}

/// A command that is run as `COMMAND GRANT.json -- PROGRAM ARGS…`.
#[derive(Clone)]
pub(crate) struct Launcher {
    pub command: CommandLine,
    pub timeout: Duration,
    /// It may have a policy of its own below the one working directory, so that cases cannot share it.
    pub has_own_policy: bool,
}

/// One tree's part in a child's grant.
pub(crate) struct TreeGrant<'a> {
    pub tree: &'a LiveTree,
    pub setting: &'a Setting,
    pub confinement: &'a Confinement,
}

impl std::fmt::Display for SandboxUnderTest {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::BuiltIn(sandbox) => write!(f, "{} child", sandbox.id()),
            Self::User(launcher) => write!(f, "launcher \"{}\"", launcher.command),
        }
    }
}

impl SandboxUnderTest {
    /// The user's command, if it is theirs.
    pub fn command_line(&self) -> Option<String> {
        if let Self::User(launcher) = self { Some(launcher.command.to_string()) } else { None }
    }

    pub fn id(&self) -> &'static str {
        match self {
            Self::BuiltIn(sandbox) => sandbox.id().as_str(),
            Self::User(_) => LAUNCHER,
        }
    }

    /// Whose model predicts it. For a launcher, that only puts names to the faults that it shares.
    pub(super) fn model(&self) -> SandboxId {
        if let Self::BuiltIn(sandbox) = self { sandbox.id() } else { SandboxId::Bwrap }
    }

    pub fn holds_commands(&self) -> bool {
        matches!(self, Self::BuiltIn(sandbox) if sandbox.support().is_ok_and(|it| it.commands))
    }

    /// Whether it can be given this grant. A launcher gets only text.
    pub(super) fn takes(&self, setting: &Setting, confinement: &Confinement) -> bool {
        let rules = [&confinement.read, &confinement.write, &confinement.deny].into_iter().flatten();
        let mut paths = rules.map(|rule| &rule.path).chain(setting.denies());
        // No kernel is given a pattern.
        !setting.patterns
            && !setting.tree.has_mounts_or_modes()
            && (confinement.exec.is_none() || self.holds_commands())
            && (matches!(self, Self::BuiltIn(_)) || paths.all(|path| path.as_str().is_some()))
    }

    /// Whether one child can serve the trees of many cases.
    pub(super) fn unites_grants(&self) -> bool {
        match self {
            Self::BuiltIn(sandbox) => sandbox.support().is_ok_and(|it| it.unites_grants),
            Self::User(launcher) => !launcher.has_own_policy,
        }
    }

    pub(super) fn answer_timeout(&self) -> Duration {
        if let Self::User(launcher) = self { launcher.timeout } else { PROBE_TIMEOUT }
    }

    /// The command that starts the confined child, and a file that must last until it ends.
    pub(super) fn command(
        &self,
        launch: &Launch<'_>,
        shares: &[TreeGrant<'_>],
    ) -> io::Result<(Command, Option<TempPath>)> {
        let launcher = match self {
            Self::BuiltIn(sandbox) => return Ok((sandbox.command(launch)?, None)),
            Self::User(launcher) => launcher,
        };
        let mut file =
            tempfile::Builder::new().prefix("grant").suffix(".json").tempfile_in(launch.scratch.path())?;
        file.write_all(grant_file(shares, &launch.runtime_paths()).as_bytes())?;
        let mut command = launcher.command.command();
        command.arg(file.path()).arg("--").arg(launch.respell).args(launch.args);
        Ok((command, Some(file.into_temp_path())))
    }
}

/// What a launcher reads: a grant of the protocol, in one layer, and what the program needs to run.
pub(crate) fn grant_file(shares: &[TreeGrant<'_>], runtime: &[PathBuf]) -> String {
    #[derive(Serialize)]
    struct GrantFile {
        format: u32,
        #[serde(flatten)]
        grant: WireGrant,
        runtime: Vec<WirePath>,
    }

    let mut fs = FsRules { read: runtime.into(), ..FsRules::default() };
    for TreeGrant { tree, setting, confinement } in shares {
        let real = |rules: &[RulePath]| rules.iter().map(|rule| tree.real(&rule.path)).collect::<Vec<_>>();
        fs.read.extend(real(&confinement.read));
        fs.write.extend(real(&confinement.write));
        // A denied link must hold its own name as well as its target.
        let mut denies = real(&confinement.deny);
        denies.extend(setting.denies().map(|deny| tree.real(deny)));
        denies.sort();
        denies.dedup();
        fs.deny.append(&mut denies);
    }
    let cwd = shares
        .first()
        .map_or(Path::new("/").into(), |share| share.tree.real(&Name::from(respell_corpus::CWD)));
    let grant =
        Grant { cwd, layers: vec![Layer { fs: Some(fs), exec: None }], search_path: vec![], patterns: false };
    protocol::line(&GrantFile {
        format: respell_reports::record::FORMAT,
        grant: (&grant).into(),
        runtime: protocol::wire_paths(runtime),
    })
}
