//! A scenario being written, with the dice and the small moves that all scenarios use.

use fastrand::Rng;

use super::Choices;
use super::respell::Word;
use crate::{Name, Node, Op, Scenario, Setting};

/// Leaves room in a name for what respells it.
const LONGEST_STEM: usize = 230;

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

    /// One of the stems: as it is, with an odd fragment in it, or drawn out.
    pub fn name(&mut self, stems: &[&str]) -> Name {
        let stem = self.pick(stems);
        match self.rng.u8(..100) {
            ..20 => self.choices.odd_names.like(stem, &mut self.rng),
            20..23 => format!("{stem:n<0$}", self.rng.usize(..LONGEST_STEM)).into(),
            _ => stem.into(),
        }
    }

    pub fn word(&mut self, stems: &[&str]) -> Word {
        let stem = self.pick(stems);
        self.choices.respellings.invent(stem, &mut self.rng)
    }

    /// A word made of a [name](Self::name), which may be odd or long.
    pub fn any_word(&mut self, stems: &[&str]) -> Word {
        let stem = self.name(stems);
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
        let target = if self.chance(50) { target.seen_from(&path) } else { target.clone() };
        self.add(path, Node::Link(target))
    }
}
