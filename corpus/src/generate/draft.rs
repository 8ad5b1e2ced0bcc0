//! A scenario being written, with the dice and the small moves that all scenarios use.

use fastrand::Rng;

use super::Choices;
use super::respell::Word;
use crate::{Name, Node, Op, Scenario, Setting};

pub struct Draft<'a> {
    pub choices: &'a Choices,
    pub rng: Rng,
    pub setting: Setting,
    pub accesses: Vec<Op>,
}

impl<'a> Draft<'a> {
    pub fn new(choices: &'a Choices, rng: Rng) -> Self {
        Self { choices, rng, setting: Setting::default(), accesses: Vec::new() }
    }

    pub fn finish(self) -> Scenario {
        Scenario { setting: self.setting, accesses: self.accesses }
    }

    pub fn chance(&mut self, percent: u8) -> bool {
        self.rng.u8(..100) < percent
    }

    pub fn pick<T: Clone>(&mut self, from: &[T]) -> T {
        from[self.rng.usize(..from.len())].clone()
    }

    pub fn word(&mut self, stems: &[&str]) -> Word {
        let stem = self.pick(stems);
        self.choices.respellings.invent(stem, &mut self.rng)
    }

    /// The word in its other spelling, `percent` times in a hundred.
    pub fn spell(&mut self, word: &Word, percent: u8) -> Name {
        if self.chance(percent) { word.respelled(&mut self.rng) } else { word.stored.clone() }
    }

    /// Adds a node unless the path is taken, and returns the path.
    pub fn add(&mut self, path: impl Into<Name>, node: Node) -> Name {
        let path = path.into();
        self.setting.tree.0.entry(path.clone()).or_insert(node);
        path
    }

    /// Adds a link at `path` to the absolute `target`, written as it is or relatively.
    pub fn link(&mut self, path: impl Into<Name>, target: &Name) -> Name {
        let path = path.into();
        let target = if self.chance(50) { relative(target, &path) } else { target.clone() };
        self.add(path, Node::Link(target))
    }
}

/// `target` as seen from the directory that holds `link`.
fn relative(target: &Name, link: &Name) -> Name {
    let dir = link.parent().unwrap_or_default();
    let shared = dir.components().zip(target.components()).take_while(|(a, b)| a == b).count();
    let up = dir.components().skip(shared).map(|_| Name::from(".."));
    up.chain(target.components().skip(shared))
        .reduce(|path, name| path.join(name))
        .unwrap_or_else(|| ".".into())
}
