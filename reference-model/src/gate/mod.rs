//! The reference gate: the rules as the manual states them, with no thought for speed.
//!
//! It shares no logic with the production gate, so that a difference between them means something.

mod blind_spot;
mod commands;
mod denies;
mod faults;
mod files;
mod matching;
mod places;
mod reported;

use std::collections::HashMap;

use respell_corpus::{Access, Disk, Layer, Name, Op, Setting, Tree};

pub use blind_spot::{BlindSpot, Role, Seen};
pub use faults::{FAULTS, Fault, Mutation};

use crate::dialect::as_judged;
use crate::walk::resolve;
use faults::Flaw;
use matching::Matcher;

/// Why the reference gate refuses.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Refusal {
    /// A deny or a veto holds it, as stored or by file identity.
    Denied,
    /// A deny or a veto holds it, but only under the key.
    Respelled,
    /// Moving it would change what a deny names.
    Pinned,
    /// Some layer allows nothing that covers it.
    NoAllow,
    /// It cannot be resolved.
    Unresolvable,
    /// A volume might take the new name for any other.
    UnsafeName,
}

/// Whether names are compared under the key or byte for byte.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Spelling {
    Stored,
    Folded,
}

/// A loaded grant.
pub struct ReferenceGate<'a> {
    mutation: Mutation,
    matcher: Matcher,
    layers: &'a [Layer],
    search_path: &'a [Name],
    /// It stands for the mount table.
    tree: &'a Tree,
    /// Where each rule's path led when the grant was loaded.
    at_load: HashMap<Name, Name>,
    reads_patterns: bool,
}

impl<'a> ReferenceGate<'a> {
    /// Loads the setting's grant on `disk` as it now stands.
    pub fn load(mutation: Mutation, setting: &'a Setting, disk: &dyn Disk) -> Self {
        let layers = &setting.grant
            [if mutation.has(Flaw::LastLayerOnly) { setting.grant.len().saturating_sub(1) } else { 0 }..];
        let mut gate = Self {
            mutation,
            matcher: Matcher::new(mutation, disk.dialect()),
            layers,
            search_path: &setting.search_path,
            tree: &setting.tree,
            at_load: HashMap::new(),
            reads_patterns: setting.patterns && !mutation.has(Flaw::PatternsUnread),
        };
        let starts = setting.rule_paths().flat_map(|path| gate.readings(path)).map(|deny| deny.start);
        let resolved = |path: Name| {
            Some((path.clone(), resolve(disk, &as_judged(disk.dialect(), &path)?)?.path().clone()))
        };
        gate.at_load = setting.rule_paths().cloned().chain(starts).filter_map(resolved).collect();
        gate
    }

    /// The verdict on one path. For [`Access::Exec`] it is the head as typed.
    pub fn check(&self, disk: &dyn Disk, access: Access, path: &Name) -> Result<(), Refusal> {
        match (access, self.mutation.blind_spot) {
            (Access::Exec, _) => self.check_command(disk, path),
            (_, Some(spot)) => self.despite(spot, disk, path, |path| self.check_file(disk, access, path)),
            _ => self.check_file(disk, access, path),
        }
    }

    /// The verdict on all that `op` asks.
    pub fn admits(&self, disk: &dyn Disk, op: &Op) -> Result<(), Refusal> {
        op.checks().into_iter().try_for_each(|(access, path)| self.check(disk, access, path))
    }
}
