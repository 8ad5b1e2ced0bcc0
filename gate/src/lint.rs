//! What a grant's author would want to be told. None of it changes a verdict.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use crate::escape::escaped;
use crate::judge::{Files, Layer, Located, Region, Rule};
use crate::path::{Allow, Disk, Last, Place, Polarity};
use crate::{Access, ExecTarget, Gate, Reason};

/// One remark on a stack of grants. It displays as one line of printable ASCII.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, thiserror::Error)]
#[non_exhaustive]
pub enum Lint {
    /// A place that is both writable and admitted for exec, so that a copy of any program runs there.
    #[error("{} is both writable and admitted for exec: a copy of any program can run from there", escaped(.0))]
    Deputy(PathBuf),
    /// A `read` or `write` entry that gives that access nowhere.
    #[error("the allow {} has no effect: it cannot be resolved, is denied, or is outside another layer", escaped(.0))]
    DeadAllow(PathBuf),
    /// An `exec` allow that admits nothing.
    #[error("the exec allow {0} has no effect: it is not found, is denied, or is outside another layer")]
    DeadExecAllow(ExecTarget),
    /// A deny in a writable place that does not exist, so that no mask or ACL can be put on it.
    #[error("the deny {} does not exist, so a Linux or Windows child can create it", escaped(.0))]
    AbsentDeny(PathBuf),
    /// A deny with a link or an ancestor that a child can move.
    #[error("a Linux or Windows child can move a link or directory on the way to the deny {}, and create it anew", escaped(.0))]
    ReplaceableDeny(PathBuf),
    /// An `exec` deny inside an allowed directory, which Landlock cannot express.
    #[error("the exec deny {} is inside an allowed directory, so a Linux child can run it", escaped(.0))]
    DenyBelowAllow(PathBuf),
    /// A veto beside an allowed directory. Only Seatbelt has rules on names.
    #[error("a Linux or Windows child can run a program named {} from an allowed directory", escaped(.0))]
    UnheldVeto(OsString),
    /// A deny or a veto with a wildcard. A kernel is given only the names that it matches at launch.
    #[error("a kernel holds the pattern {} only for the names that it matches at launch", escaped(.0))]
    PatternDeny(PathBuf),
    /// A deny that the gate cannot follow, so that it refuses everything.
    #[error("the deny {} cannot be followed, so everything is refused", escaped(.0))]
    UnresolvableDeny(PathBuf),
}

impl Lint {
    /// A stable name for the kind of remark. Those on a child are the ids of the residuals.
    pub fn id(&self) -> &'static str {
        match self {
            Self::Deputy(_) => "deputy",
            Self::DeadAllow(_) | Self::DeadExecAllow(_) => "dead-allow",
            Self::AbsentDeny(_) => "absent-deny",
            Self::ReplaceableDeny(_) => "name-replaced",
            Self::DenyBelowAllow(_) | Self::UnheldVeto(_) => "deny-below-allow",
            Self::PatternDeny(_) => "pattern-deny",
            Self::UnresolvableDeny(_) => "unresolvable-deny",
        }
    }

    /// The path or the name that the remark is about.
    pub fn subject(&self) -> &Path {
        match self {
            Self::Deputy(path)
            | Self::DeadAllow(path)
            | Self::AbsentDeny(path)
            | Self::ReplaceableDeny(path)
            | Self::DenyBelowAllow(path)
            | Self::PatternDeny(path)
            | Self::UnresolvableDeny(path) => path,
            Self::DeadExecAllow(target) => target.text(),
            Self::UnheldVeto(name) => name.as_ref(),
        }
    }
}

impl Gate {
    /// The deputy report, the dead allows, and the denies that a Linux or Windows child would not be
    /// held to, as the disk is now. The deputy report is empty unless both sections are restricted.
    pub fn lint(&self) -> Vec<Lint> {
        let disk = &mut Disk::new();
        let layers = &mut self.locate_commands(disk);
        let allows = self.commands.iter().flat_map(|commands| &commands.allows);
        let met: Vec<_> = allows.map(|allow| (allow, self.met(allow, layers, disk))).collect();
        let admitted = || met.iter().filter_map(|(_, target)| target.as_ref());

        let mut lints = on_files(&self.files, &physical(admitted(), disk), disk);
        let as_written: Region = admitted().filter_map(|target| Some(target.path()?.into())).collect();
        for (allow, _) in met.iter().filter(|(_, target)| target.is_none()) {
            // A directory that another layer narrows still admits what is left of it.
            let is_narrowed = matches!(allow.target, ExecTarget::Dir(_))
                && allow
                    .place
                    .as_ref()
                    .is_some_and(|place| as_written.touches(place) && !as_written.covers(&Place::of(place)));
            lints.extend((!is_narrowed).then(|| Lint::DeadExecAllow(allow.target.clone())));
        }
        let directories = physical(admitted().filter(|target| matches!(target, ExecTarget::Dir(_))), disk);
        for Layer { commands, file_denies, directory_denies, .. } in &*layers {
            for denies in [file_denies, directory_denies] {
                let below = denies
                    .places()
                    .filter(|(rule, place)| !rule.is_verbatim && directories.covers(&Place::of(place)));
                lints.extend(
                    below.map(|(rule, _)| Lint::DenyBelowAllow(rule.text().into())).chain(unheld(denies)),
                );
            }
            lints.extend(commands.vetoes.patterns.iter().map(|text| Lint::PatternDeny(text.into())));
            if !directories.roots.is_empty() {
                lints.extend(commands.vetoes.names.iter().map(|name| Lint::UnheldVeto(name.stored().into())));
            }
        }
        lints.sort();
        lints.dedup();
        lints
    }
}

fn on_files(files: &Files, runnable: &Region, disk: &mut Disk) -> Vec<Lint> {
    let (read, write) = (files.met(Access::Read, disk), files.met(Access::Write, disk));
    let deputies = runnable.meet(&write).roots.into_iter().filter(|path| !is_denied(files, path));
    let dead = files.allows.iter().flatten().filter(|allow| {
        let region = if allow.writes { &write } else { &read };
        allow.resolved.as_ref().is_none_or(|path| !region.touches(path) || is_denied(files, path))
    });
    let mut lints: Vec<_> = unheld(&files.denies.locate(disk)).collect();
    lints.extend(deputies.map(Lint::Deputy).chain(dead.map(|allow| Lint::DeadAllow(allow.path.clone()))));
    let literal = files.denies.rules.iter().filter(|rule| rule.patterns.is_none());
    lints.extend(literal.filter_map(|rule| escapable(&write, rule, disk)));
    lints
}

/// Where the targets lead, which is what a write allow and a kernel see.
fn physical<'a>(targets: impl Iterator<Item = &'a ExecTarget>, disk: &mut Disk) -> Region {
    let resolved =
        |target: &ExecTarget| Some(disk.resolve(target.path()?, Last::Followed).end(disk).ok()?.to_path());
    targets.filter_map(resolved).collect()
}

fn is_denied(files: &Files, path: &Path) -> bool {
    let verdict = files.judge_names(Access::Read, &Place::of(path));
    matches!(verdict, Err(Reason::Denied { .. } | Reason::Respelled { .. }))
}

fn unheld(denies: &Located) -> impl Iterator<Item = Lint> {
    denies.patterns().map(Lint::PatternDeny).chain(denies.lost_paths().map(Lint::UnresolvableDeny))
}

fn escapable(write: &Region, deny: &Rule, disk: &mut Disk) -> Option<Lint> {
    let route = disk.resolve(&deny.path, Last::Followed);
    let place = route.lenient_end(disk).ok()?;
    if route.existing(disk).is_none() {
        return (write.covers(&place) && !deny.is_verbatim).then(|| Lint::AbsentDeny(deny.path.clone()));
    }
    // A child can move what lies in a writable directory, but not what the mask covers.
    let movable = |&node: &_| {
        !Allow::starts_with(&disk.place(node), &place) && write.covers(&disk.place(disk.parent(node)))
    };
    route.visited.iter().any(movable).then(|| Lint::ReplaceableDeny(deny.path.clone()))
}
