//! Which denies hold a path.

use std::path::Path;

use super::{Located, Rule, Spelling};
use crate::Reason;
use crate::path::{Allow, Deny, Place, Polarity, keys};

/// How a deny holds a path, from the plainest way to the least plain.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Match {
    Stored,
    Respelled,
    Aliased,
}

/// A deny that holds a path.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Hold<'a> {
    pub how: Match,
    /// As a message shows it.
    pub deny: &'a Path,
    /// How many of the path's names lie below what it matches.
    pub below: usize,
    pub is_pattern: bool,
}

impl Hold<'_> {
    pub fn reason(self, path: &Place) -> Reason {
        let (reached, deny) = (path.to_path(), self.deny.into());
        match self.how {
            Match::Stored => Reason::Denied { reached, deny },
            Match::Respelled => Reason::Respelled { reached, deny },
            Match::Aliased => Reason::Aliased { reached, deny },
        }
    }
}

impl<'a> Located<'a> {
    /// The denies that hold some spelling. The first spelling is the path's own.
    pub fn holds(&self, spellings: &[Spelling]) -> Vec<Hold<'a>> {
        let mut holds = Vec::new();
        for (number, spelling) in spellings.iter().enumerate() {
            for (rule, depth, how) in self.above(spelling) {
                let how = if number == 0 { how } else { Match::Aliased };
                let rest = &spelling.place[depth..];
                let Some(patterns) = &rule.patterns else {
                    holds.push(Hold { how, deny: &rule.path, below: rest.len(), is_pattern: false });
                    continue;
                };
                holds.extend(patterns.matcher.matches(&keys(rest)).map(|(index, depth)| Hold {
                    how,
                    deny: &patterns.texts[index],
                    below: rest.len() - depth,
                    is_pattern: true,
                }));
            }
        }
        holds
    }

    /// The rules with a place at or above a spelling, each with that place's depth.
    pub(super) fn above(&self, spelling: &Spelling) -> impl Iterator<Item = (&'a Rule, usize, Match)> {
        let path = &*spelling.place;
        let fixed = self.denies.index.along(path).filter_map(|&(rule, number)| {
            let rule = &self.denies.rules[rule];
            Some((rule, rule.fixed().nth(number)?))
        });
        let moved = self.moved_index.along(path).map(|&at| (self.moved[at].0, &*self.moved[at].1));
        let relevant =
            fixed.chain(moved).filter(|(rule, _)| rule.patterns.is_some() || !spelling.is_for_patterns);
        relevant.filter_map(move |(rule, place)| match Allow::depth_in(path, place) {
            Some(depth) => (depth >= spelling.anchor).then_some((rule, depth, Match::Stored)),
            None => {
                let place = Place::of(place);
                let holds = Deny::starts_with(path, &place) && spelling.speaks_for(&place);
                holds.then_some((rule, place.len(), Match::Respelled))
            }
        })
    }
}
