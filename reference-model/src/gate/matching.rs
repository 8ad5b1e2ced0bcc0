//! When a deny holds a place, and when an allow covers one.

use std::cell::RefCell;
use std::collections::HashMap;

use respell_corpus::{Dialect, Name};

use super::Spelling;
use super::faults::{Flaw, Mutation};
use crate::walk::Place;
use crate::{dialect, keys};

pub struct Matcher {
    mutation: Mutation,
    dialect: Dialect,
    /// The literal key takes seven passes, and a case compares the same few names many times.
    keys: RefCell<HashMap<Name, String>>,
}

impl Matcher {
    pub fn new(mutation: Mutation, dialect: Dialect) -> Self {
        Self { mutation, dialect, keys: RefCell::default() }
    }

    /// The key of one component, less the trailing dots and spaces that some volumes drop.
    pub fn key(&self, name: &Name) -> String {
        let has = |flaw| self.mutation.has(flaw);
        let compute = |name: &Name| {
            let key = match name.as_str() {
                None if has(Flaw::BytesAreTheirOwnKey) => format!("/{name}"),
                Some(text) if has(Flaw::StandInsKept) => (self.mutation.key)(text),
                _ => keys::of_deny(self.mutation.key, name.as_bytes()),
            };
            if has(Flaw::TrailingDotsKept) { key } else { keys::trimmed(&key).into() }
        };
        self.keys.borrow_mut().entry(name.clone()).or_insert_with_key(compute).clone()
    }

    pub fn same_name(&self, a: &Name, b: &Name, spelling: Spelling) -> bool {
        a == b || spelling == Spelling::Folded && self.same_key(&self.key(a), &self.key(b))
    }

    fn same_key(&self, a: &str, b: &str) -> bool {
        if self.mutation.has(Flaw::StreamsKept) { a == b } else { keys::are_one(a, b) }
    }

    /// Whether the two are one command's name, whatever suffix each has.
    pub fn same_command(&self, a: &Name, b: &Name, spelling: Spelling) -> bool {
        let stem = |name: &[u8]| Name::from(dialect::stem(self.dialect, name));
        let folded = |name| stem(self.key(name).as_bytes()).as_str().unwrap_or_default().to_owned();
        stem(a.as_bytes()) == stem(b.as_bytes())
            || spelling == Spelling::Folded && self.same_key(&folded(a), &folded(b))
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
