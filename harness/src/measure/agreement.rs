//! Holds a model to what a sweep found.

use std::collections::HashMap;

use respell_corpus::Name;
use respell_corpus::sweep::{FrameResult, Members};
use respell_model::filesystem::Model;
use serde::Serialize;

/// Two names of which a model says the opposite of the volume.
#[derive(Debug, PartialEq, Eq, Serialize)]
pub struct Miss {
    /// One name.
    pub a: Name,
    /// The other.
    pub b: Name,
    /// Whether the volume took them for one.
    pub merged: bool,
}

/// Where a model splits a class, or joins two of `members` that shared a directory and stayed apart.
pub fn misses(model: Model, table: &FrameResult, members: &Members) -> Vec<Miss> {
    let key = |member: &Name| model.key(&table.frame.name(member));
    let miss = |a: &Name, b: &Name, merged| Miss { a: table.frame.name(a), b: table.frame.name(b), merged };
    let mut misses = Vec::new();
    let mut classed = HashMap::new();
    for (index, class) in table.found.classes.iter().enumerate() {
        let Some(first) = class.iter().next() else { continue };
        let expected = key(&first);
        for member in class.iter().filter(|member| *member == first || members.contains(member)) {
            if key(&member) != expected {
                misses.push(miss(&first, &member, true));
            }
            classed.insert(member, index);
        }
    }
    // One member of each class that the model makes, for each class that the volume cut it into.
    let mut predicted: HashMap<_, Vec<(Name, Option<usize>)>> = HashMap::new();
    for member in members.iter().filter(|member| table.found.placed(member)) {
        let class = classed.get(&member).copied();
        let earlier = predicted.entry(key(&member)).or_default();
        if class.is_none() || earlier.iter().all(|(_, other)| *other != class) {
            let met = earlier.iter().find(|(other, _)| table.met(other, &member));
            misses.extend(met.map(|(other, _)| miss(other, &member, false)));
            earlier.push((member, class));
        }
    }
    misses
}
