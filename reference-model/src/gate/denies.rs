//! What a deny says, once its pattern is read, and which places it holds.

use respell_corpus::{Disk, Name};

use super::ReferenceGate;
use super::Spelling;
use super::faults::Flaw;
use crate::dialect;
use crate::pattern::{self, Component, spans};
use crate::walk::Place;

/// One reading of a deny: a path, and what a pattern asks of the names below it.
pub struct Deny {
    pub start: Name,
    pub rest: Vec<Component>,
}

impl ReferenceGate<'_> {
    /// Every reading of a deny. A pattern with no `*` or `?` is also the path that it spells.
    pub(super) fn readings(&self, deny: &Name) -> Vec<Deny> {
        let path = |components: &[Component]| Name::from_components(components.iter().map(Component::text));
        let read = |components: Vec<Component>| {
            let literal = components.iter().take_while(|it| matches!(it, Component::Literal(_))).count();
            let (start, rest) = components.split_at(literal);
            let is_spelled =
                !rest.is_empty() && !path(rest).as_bytes().iter().any(|byte| b"*?".contains(byte));
            let spelled = is_spelled.then(|| Deny { start: path(&components), rest: vec![] });
            spelled.into_iter().chain([Deny { start: path(start), rest: rest.into() }])
        };
        match self.reads_patterns && pattern::is_pattern(deny) {
            true => pattern::alternatives(deny).into_iter().flat_map(read).collect(),
            false => vec![Deny { start: deny.clone(), rest: vec![] }],
        }
    }

    /// Every reading of a veto.
    pub(super) fn veto_readings(&self, veto: &Name) -> Vec<Component> {
        match self.reads_patterns {
            true => pattern::alternatives(veto).into_iter().filter_map(|mut it| it.pop()).collect(),
            false => vec![Component::Literal(veto.clone())],
        }
    }

    /// The deepest place at or above `place` that a deny names. `starts` are the places of its start.
    pub(super) fn held<'p>(
        &self,
        disk: &dyn Disk,
        place: &'p Place,
        (starts, rest): (&[Place], &[Component]),
        spelling: Spelling,
    ) -> Option<&'p Place> {
        place.upwards().find(|above| self.names(disk, above, (starts, rest), spelling))
    }

    /// Whether some ancestor of `place` is a start, and `rest` matches just the names from there on.
    pub(super) fn names(
        &self,
        disk: &dyn Disk,
        place: &Place,
        (starts, rest): (&[Place], &[Component]),
        spelling: Spelling,
    ) -> bool {
        let mut chain = Vec::from_iter(place.upwards());
        chain.reverse();
        let is_match =
            |component: &Component, place: &&Place| self.is_match(disk, component, place, spelling);
        (1..=chain.len()).any(|len| {
            spans(rest, &chain[len..], &is_match)
                && starts.iter().any(|start| self.matcher.same_place(chain[len - 1], start, spelling))
        })
    }

    /// Whether a component matches the last name of a place, or the long name that it is an alias of.
    pub(super) fn is_match(
        &self,
        disk: &dyn Disk,
        component: &Component,
        place: &Place,
        spelling: Spelling,
    ) -> bool {
        let is_exact = spelling == Spelling::Stored || self.mutation.has(Flaw::PatternsAsSpelled);
        let mut names = [place.name().clone()].into_iter().chain(self.long_name(disk, place));
        names.any(|name| if is_exact { component.matches(&name) } else { component.holds(&name) })
    }

    /// The same for a command, whose suffix may be left out.
    pub(super) fn is_command_match(
        &self,
        disk: &dyn Disk,
        veto: &Component,
        entry: &Place,
        spelling: Spelling,
    ) -> bool {
        let stem =
            Place::root(disk).child(dialect::stem(disk.dialect(), entry.name().as_bytes()).into(), None);
        [entry, &stem].iter().any(|place| self.is_match(disk, veto, place, spelling))
    }

    pub(super) fn long_name(&self, disk: &dyn Disk, place: &Place) -> Option<Name> {
        let is_alias = place.exists() && self.looks_short(place.name());
        let dir = place.parent().filter(|_| is_alias && !self.mutation.has(Flaw::PatternsMissShortNames))?;
        let listing = Some(disk.listing(dir.path())).filter(|listing| !listing.contains(place.name()))?;
        listing.into_iter().find(|name| Place::physical(disk, &dir.path().join(name)).is_same_object(place))
    }

    /// Whether a name has `~` and a number, or is as short as an 8.3 alias and has `~` and a letter or 0.
    pub(super) fn looks_short(&self, name: &Name) -> bool {
        let key = self.matcher.key(name);
        let mut tails = key.split('~').skip(1).filter_map(|tail| tail.chars().next());
        tails.any(|next| ('1'..='9').contains(&next) || next.is_ascii_alphanumeric() && key.len() <= 12)
    }
}
