//! When a deny holds a place, and when an allow covers one.

use std::cell::RefCell;
use std::collections::HashMap;

use respell_corpus::{Dialect, Name};

use super::faults::{Flaw, Mutation};
use crate::walk::Place;
use crate::{dialect, keys};

/// Whether names are compared under the key or byte for byte.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Spelling {
    Stored,
    Folded,
}

pub struct Matcher {
    mutation: Mutation,
    dialect: Dialect,
    /// The literal key takes seven passes, and a case compares the same few names many times.
    keys: RefCell<HashMap<Name, Vec<u8>>>,
}

impl Matcher {
    pub fn new(mutation: Mutation, dialect: Dialect) -> Self {
        Self { mutation, dialect, keys: RefCell::default() }
    }

    /// The key of one component, less the trailing dots and spaces that some volumes drop.
    pub fn key(&self, name: &Name) -> Vec<u8> {
        let compute = |name: &Name| {
            let mut key = keys::key(self.mutation.key, name.as_bytes());
            while !self.mutation.has(Flaw::TrailingDotsKept) && matches!(key.last(), Some(b'.' | b' ')) {
                key.pop();
            }
            key
        };
        self.keys.borrow_mut().entry(name.clone()).or_insert_with_key(compute).clone()
    }

    pub fn same_name(&self, a: &Name, b: &Name, spelling: Spelling) -> bool {
        a == b || spelling == Spelling::Folded && self.key(a) == self.key(b)
    }

    /// Whether the two are one command's name, whatever suffix each has.
    pub fn same_command(&self, a: &Name, b: &Name, spelling: Spelling) -> bool {
        let same_stem = |a: &[u8], b: &[u8]| dialect::stem(self.dialect, a) == dialect::stem(self.dialect, b);
        same_stem(a.as_bytes(), b.as_bytes())
            || spelling == Spelling::Folded && same_stem(&self.key(a), &self.key(b))
    }

    pub fn same_file(&self, a: &Place, b: &Place) -> bool {
        !self.mutation.has(Flaw::NoFileIdentity) && a.is_same_object(b)
    }

    /// Whether the two are one file, or one name in directories that are in turn the same.
    pub fn same_place(&self, a: &Place, b: &Place, spelling: Spelling) -> bool {
        self.same_file(a, b)
            || match (a.parent(), b.parent()) {
                (Some(above_a), Some(above_b)) => {
                    self.same_name(a.name(), b.name(), spelling)
                        && self.same_place(above_a, above_b, spelling)
                }
                (above_a, above_b) => above_a.is_none() && above_b.is_none(),
            }
    }

    /// The deepest place at or above `place` that is `deny`.
    pub fn held<'p>(&self, place: &'p Place, deny: &Place, spelling: Spelling) -> Option<&'p Place> {
        place.upwards().find(|above| self.same_place(above, deny, spelling))
    }

    /// Whether `path` is `allow` or lies below it.
    pub fn covered(&self, path: &Name, allow: &Name) -> bool {
        if self.mutation.has(Flaw::StringPrefixes) {
            return path.as_bytes().starts_with(allow.as_bytes());
        }
        let spelling =
            if self.mutation.has(Flaw::FoldedAllows) { Spelling::Folded } else { Spelling::Stored };
        let (path, allow) =
            (dialect::as_allowed(self.dialect, path), dialect::as_allowed(self.dialect, allow));
        let mut names = path.components();
        allow
            .components()
            .all(|allowed| names.next().is_some_and(|name| self.same_name(&name, &allowed, spelling)))
    }
}
