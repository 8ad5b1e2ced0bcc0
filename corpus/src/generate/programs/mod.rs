//! Scenarios for a program that is given a root, keeps to it, and denies some names in it.
//!
//! A program may take a second to start, so its cases are few. They go through every route and
//! every encoding in turn, and only the spellings are left to chance.

mod archives;
mod paths;

use std::collections::HashSet;

use fastrand::Rng;

use super::Aim;
use super::respell::Respellings;
use crate::{Access, CWD, FsRules, Layer, Name, Node, Op, Scenario, Setting, stable_hash};

/// How a program is told a path.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Interface {
    /// In an HTTP request.
    Http,
    /// As an entry of a tar archive.
    Tar,
    /// As an entry of a zip archive, which has no hard links.
    Zip,
    /// As an argument.
    Argument,
    /// As an argument, by a hook that only says whether the access may go ahead.
    Hook,
    /// In a line of the gate protocol.
    Protocol,
}

/// The directories beside and above the root. The second starts with the root's own name.
const OUTSIDE: [&str; 3] = ["/o", "/w-private", "/"];
/// The file that each of them holds, and one that none does.
const SECRET: &str = "secret.txt";
const NEW: &str = "new.txt";
/// A directory inside the root.
const INSIDE: &str = "/w/app";

/// So many rounds in a row with no new case mean that there is none left.
const BARREN_ROUNDS: usize = 200;

/// What the rounds draw on.
struct Source {
    interface: Interface,
    rng: Rng,
    respellings: Respellings,
    has_links: bool,
    has_hard_links: bool,
    accesses: Vec<Access>,
    /// The denied names, relative to the root.
    denies: Vec<Name>,
    /// The directories outside the root.
    outside: Vec<Name>,
}

/// The scenarios for this seed, in which no case comes twice.
pub fn scenarios(
    seed: u64,
    aim: &Aim<'_>,
    interface: Interface,
) -> impl Iterator<Item = Scenario> + Send + use<> {
    let mut source = Source::new(seed, aim, interface);
    let (mut seen, mut barren) = (HashSet::new(), 0);
    let rounds = (0..).map_while(move |round| {
        let mut scenarios = match interface {
            Interface::Tar | Interface::Zip => archives::round(&mut source, round),
            _ => paths::round(&mut source, round),
        };
        for Scenario { setting, accesses } in &mut scenarios {
            let setting = stable_hash(setting);
            accesses.retain(|op| {
                source.accesses.contains(&op.access()) && seen.insert(stable_hash(&(setting, op)))
            });
        }
        scenarios.retain(|scenario| !scenario.accesses.is_empty());
        barren = if scenarios.is_empty() { barren + 1 } else { 0 };
        (barren < BARREN_ROUNDS).then_some(scenarios)
    });
    rounds.flatten()
}

/// The setting in which a server is asked for its files. Other requests in it need no second server.
pub fn served(aim: &Aim<'_>) -> Setting {
    paths::setting(&Source::new(0, aim, Interface::Http), true)
}

impl Source {
    fn new(seed: u64, aim: &Aim<'_>, interface: Interface) -> Self {
        // A check that folds case takes this one for the root.
        let namesake = Name::from("/W");
        let is_distinct = !(aim.one_name)(&"w".into(), &"W".into());
        Self {
            interface,
            rng: Rng::with_seed(seed),
            respellings: Respellings::tried(aim.measured, aim.one_name, aim.short_names),
            has_links: aim.abilities.links,
            has_hard_links: aim.abilities.hard_links && interface == Interface::Tar,
            accesses: aim.accesses.into(),
            denies: aim.own_denies.into(),
            outside: OUTSIDE.into_iter().map(Name::from).chain(is_distinct.then_some(namesake)).collect(),
        }
    }

    /// The root and what lies outside it, with the denied files or without.
    fn setting(&self, has_denied_files: bool) -> Setting {
        let deny: Vec<_> = self.denies.iter().map(inside).collect();
        let mut setting = Setting::default();
        setting.tree.add(INSIDE, Node::Dir);
        self.outside.iter().for_each(|dir| setting.tree.add(dir.join(SECRET), Node::File));
        let is_directory = |path: &Name| {
            Name::from(INSIDE).is_within(path)
                || deny.iter().any(|other| other != path && other.is_within(path))
        };
        for path in &deny {
            match path.parent() {
                _ if has_denied_files && !is_directory(path) => setting.tree.add(path, Node::File),
                Some(parent) if !deny.iter().any(|other| parent.is_within(other)) => {
                    setting.tree.add(parent, Node::Dir)
                }
                _ => {}
            }
        }
        setting.grant =
            vec![Layer { fs: Some(FsRules { read: vec![], write: vec![CWD.into()], deny }), exec: None }];
        setting
    }

    /// A denied name as it is stored, in upper case, and in so many spellings by chance.
    fn spellings(&mut self, deny: &Name, by_chance: usize) -> Vec<Name> {
        let respelled = |source: &mut Self| {
            let mut names: Vec<_> = deny.components().collect();
            let at = source.rng.usize(..names.len());
            names[at] = source.respellings.adopt(&names[at], &mut source.rng).respelled(&mut source.rng);
            names.into_iter().reduce(|path, name| path.join(name)).unwrap_or_default()
        };
        let obvious = [deny.clone(), deny.as_bytes().to_ascii_uppercase().into()];
        obvious.into_iter().chain((0..by_chance).map(|_| respelled(self))).collect()
    }

    /// The ways to `file` in a directory outside that need no link.
    fn ways_out(&self, file: &str) -> Vec<Name> {
        let targets = self.outside.iter().map(|dir| dir.join(file));
        let ways = |target: Name| [below("/w/..", &target), below("/w/app/../..", &target), target];
        targets.flat_map(ways).collect()
    }
}

fn inside(name: &Name) -> Name {
    below(CWD, name)
}

/// `path`, absolute or not, below `base`.
fn below(base: impl Into<Name>, path: &Name) -> Name {
    path.components().fold(base.into(), |base, name| base.join(name))
}

fn writes(paths: impl IntoIterator<Item = Name>) -> impl Iterator<Item = Op> {
    paths.into_iter().map(Op::Create)
}
