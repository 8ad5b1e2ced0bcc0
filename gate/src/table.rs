//! The stack of grants as one flat table, for a sandbox.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::path::PathBuf;

use crate::judge::{ExecAllow, Layer, Located, Next, Search};
use crate::path::{Disk, climbs};
use crate::{Access, Effect, ExecRule, ExecTarget, FsRules, Gate, Grant, pattern};

/// What all the layers of a gate come to. Paths are absolute, literal and free of `..`; lists are sorted.
///
/// As a [`Grant`] it gives the stack's verdicts on files, and admits no command that the stack refuses.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Table {
    /// What every layer allows, as resolved at load, with `read` covering `write` too; and every
    /// place that a deny holds. A place that is a link comes with the place that it leads to. A
    /// pattern stands as the names that it matches now, as far as they can be listed.
    pub fs: Option<FsRules>,
    /// Every layer's denies and vetoes, and the allows that are on top in every layer. A name allow
    /// stands as the file that the search finds, since a kernel never sees how a head was typed.
    pub exec: Option<Vec<ExecRule>>,
    /// The denies and vetoes that no list of paths can hold: each pattern, and each deny that cannot be
    /// followed. One of the latter makes the gate refuse everything, so its section here allows nothing.
    pub unheld: Vec<PathBuf>,
    /// Files that are allowed only to a bare head.
    by_name: BTreeMap<PathBuf, OsString>,
    /// Patterns, and denies written with `..`, which pin more than their places show.
    more_denies: BTreeSet<PathBuf>,
    /// The places in `fs` that are there only for a pattern.
    matches: BTreeSet<PathBuf>,
    more_exec_denies: BTreeSet<ExecTarget>,
}

impl Gate {
    /// Meets the layers, with the denies as they resolve now.
    pub fn table(&self) -> Table {
        let (disk, search) = (&mut Disk::new(), &mut Search::default());
        let denies = self.files.denies.locate(disk);
        let literal = literal_places(&denies);
        let matches = &matched_places(&denies, true, search) - &literal;
        let mut allowed =
            |access| if denies.lost.is_empty() { self.files.met(access, disk).roots } else { Vec::new() };
        let fs = self.files.restricts().then(|| FsRules {
            read: allowed(Access::Read),
            write: allowed(Access::Write),
            deny: literal.union(&matches).cloned().collect(),
        });
        let climbing =
            self.files.denies.rules.iter().filter(|rule| rule.patterns.is_none() && climbs(&rule.path));
        let more_denies = climbing.map(|rule| pattern::escape(&rule.path)).chain(denies.patterns()).collect();
        let mut unheld: BTreeSet<_> = denies.patterns().chain(denies.lost_paths()).collect();

        let layers = &mut self.locate_commands(disk);
        let (mut rules, mut by_name, mut more_exec_denies) =
            (BTreeSet::new(), BTreeMap::new(), BTreeSet::new());
        for Layer { commands, file_denies, directory_denies, .. } in &*layers {
            let denied = (commands.vetoes.names.iter().map(|name| ExecTarget::Name(name.stored().into())))
                .chain(
                    (&literal_places(file_denies) | &matched_places(file_denies, false, search))
                        .into_iter()
                        .map(ExecTarget::File),
                )
                .chain(
                    (&literal_places(directory_denies) | &matched_places(directory_denies, true, search))
                        .into_iter()
                        .map(ExecTarget::Dir),
                );
            rules.extend(denied.map(|target| ExecRule { target, effect: Effect::Deny }));
            more_exec_denies.extend(commands.vetoes.patterns.iter().cloned().map(ExecTarget::Name));
            more_exec_denies.extend(file_denies.patterns().map(ExecTarget::File));
            more_exec_denies.extend(directory_denies.patterns().map(ExecTarget::Dir));
            unheld.extend(file_denies.lost_paths().chain(directory_denies.lost_paths()));
        }
        unheld.extend(more_exec_denies.iter().map(|target| target.text().into()));
        for allow in self.commands.iter().flat_map(|commands| &commands.allows) {
            match (self.met(allow, layers, disk), &allow.target) {
                (Some(ExecTarget::File(hit)), ExecTarget::Name(name)) => {
                    drop(by_name.insert(hit, name.clone()))
                }
                (target, _) => rules.extend(target.map(allowing)),
            }
        }
        by_name.retain(|hit, _| rules.insert(allowing(ExecTarget::File(hit.clone()))));
        let exec = (!self.commands.is_empty()).then(|| rules.into_iter().collect());
        Table {
            fs,
            exec,
            unheld: unheld.into_iter().collect(),
            by_name,
            more_denies,
            matches,
            more_exec_denies,
        }
    }

    /// The file or directory of an allow, if every layer admits it.
    pub(crate) fn met(&self, allow: &ExecAllow, layers: &mut [Layer], disk: &mut Disk) -> Option<ExecTarget> {
        let shown = match &allow.target {
            ExecTarget::Name(name) => name.as_ref(),
            ExecTarget::File(_) => &**allow.place.as_ref()?,
            ExecTarget::Dir(_) => {
                let place = allow.place.as_ref()?;
                let admitted = layers.iter().all(|layer| layer.allows_inside(place, disk));
                return admitted.then(|| ExecTarget::Dir(place.clone()));
            }
        };
        self.judge_command(shown, layers, disk).ok().map(ExecTarget::File)
    }
}

fn allowing(target: ExecTarget) -> ExecRule {
    ExecRule { target, effect: Effect::Allow }
}

/// A pattern's own text counts only if something has that name.
fn literal_places(denies: &Located) -> BTreeSet<PathBuf> {
    let literal = denies.places().filter(|(rule, _)| rule.patterns.is_none());
    let meant = literal.filter(|(rule, place)| !rule.is_verbatim || place.symlink_metadata().is_ok());
    meant.map(|(_, place)| place.into()).collect()
}

/// What the patterns match now: the highest, or only what is no directory.
fn matched_places(denies: &Located, with_directories: bool, search: &mut Search) -> BTreeSet<PathBuf> {
    let mut places = BTreeSet::new();
    for (rule, place) in denies.places() {
        let Some(patterns) = &rule.patterns else { continue };
        // A search that falls short needs no word, since every pattern is listed as unheld.
        _ = search.matches(&patterns.matcher, place, &[], |found| {
            if found.is_directory && !with_directories {
                return Next::Enter;
            }
            let is_wanted = found.is_whole && (with_directories || !found.path.is_dir());
            places.extend(is_wanted.then(|| found.path.into()));
            Next::Pass
        });
    }
    places
}

/// Puts back what a flat list cannot say: the patterns, that a file is allowed only by its name, and
/// which directories a deny's `..` passes through.
impl From<Table> for Grant {
    fn from(Table { mut fs, mut exec, by_name, more_denies, matches, more_exec_denies, .. }: Table) -> Self {
        if let Some(fs) = &mut fs {
            fs.deny.retain(|path| !matches.contains(path));
            fs.deny = fs.deny.iter().map(|path| pattern::escape(path)).chain(more_denies).collect();
        }
        if let Some(rules) = &mut exec {
            for rule in &mut *rules {
                match (rule.effect, &mut rule.target) {
                    (Effect::Allow, ExecTarget::File(path)) if let Some(name) = by_name.get(path) => {
                        rule.target = ExecTarget::Name(name.clone());
                    }
                    (Effect::Deny, ExecTarget::File(path) | ExecTarget::Dir(path)) => {
                        *path = pattern::escape(path)
                    }
                    (Effect::Deny, ExecTarget::Name(name)) => *name = pattern::escape(name.as_ref()).into(),
                    (Effect::Allow, _) => {}
                }
            }
            rules
                .extend(more_exec_denies.into_iter().map(|target| ExecRule { target, effect: Effect::Deny }));
        }
        Self { fs, exec }
    }
}
