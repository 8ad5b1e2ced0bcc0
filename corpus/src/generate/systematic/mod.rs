//! Scenarios that no seed chooses: each takes one dimension of a case through all its values.

mod names;
mod shapes;
mod spellings;

pub use shapes::{DEEPEST, MOST_LINKS, MOST_RULES};

use super::Generator;
use super::draft::Draft;
use super::other_names;
use crate::{Access, FsRules, Layer, Name, Node, Op, Scenario, Setting};

/// The denied directory, where its name is not the point.
const SECRET: &str = "/w/secret";

impl Generator {
    /// Each character and length of a name, each depth, each place in a grant and each number of links.
    /// They are much the same on every volume.
    pub fn systematic(&self) -> Vec<Scenario> {
        let choices = &self.choices;
        if !choices.own_denies.is_empty() {
            return vec![];
        }
        let chains = choices.abilities.links.then(shapes::chains);
        let all = shapes::all().into_iter().chain(chains.into_iter().flatten()).chain(names::all(choices));
        all.map(|sketch| sketch.asked_by(&choices.accesses)).collect()
    }

    /// The spellings that anyone would try first: of the user's own names, or else each short name and
    /// each rare way to a denied file.
    pub fn obvious(&self) -> Vec<Scenario> {
        let rare = other_names::RARE.into_iter().filter(|_| self.choices.own_denies.is_empty()).map(|way| {
            let mut draft = Draft::new(&self.choices, self.rng.clone());
            other_names::draw_by(way, &mut draft);
            draft.finish()
        });
        let spelled = spellings::all(&self.choices).into_iter();
        spelled.map(|sketch| sketch.asked_by(&self.choices.accesses)).chain(rare).collect()
    }
}

/// A setting, and the paths to ask about by whatever accesses the gate takes.
struct Sketch {
    setting: Setting,
    existing: Vec<Name>,
    absent: Vec<Name>,
}

impl Sketch {
    fn granting(write: Vec<Name>, deny: Vec<Name>) -> Self {
        let grant = vec![Layer { fs: Some(FsRules { read: vec![], write, deny }), exec: None }];
        Self { setting: Setting { grant, ..Setting::default() }, existing: vec![], absent: vec![] }
    }

    fn denying(path: impl Into<Name>) -> Self {
        Self { setting: Setting::denying(path.into()), existing: vec![], absent: vec![] }
    }

    fn add(&mut self, path: impl Into<Name>, node: Node) -> Name {
        let path = path.into();
        self.setting.tree.add(&path, node);
        path
    }

    /// Adds a file, and asks about it.
    fn file(mut self, path: impl Into<Name>) -> Self {
        let path = self.add(path, Node::File);
        self.ask(path)
    }

    fn files(self, paths: impl IntoIterator<Item = Name>) -> Self {
        paths.into_iter().fold(self, Self::file)
    }

    /// Asks about a path that leads to a file.
    fn ask(mut self, path: impl Into<Name>) -> Self {
        let path = path.into();
        if !self.existing.contains(&path) {
            self.existing.push(path);
        }
        self
    }

    /// Asks about making a file.
    fn create(mut self, path: impl Into<Name>) -> Self {
        self.absent.push(path.into());
        self
    }

    fn asked_by(self, taken: &[Access]) -> Scenario {
        let by_two_accesses = |path: Name| {
            let ops = [Op::Read, Op::Create, Op::Unlink].map(|op| op(path.clone()));
            ops.into_iter().filter(|op| taken.contains(&op.access())).take(2)
        };
        let existing = self.existing.into_iter().flat_map(by_two_accesses);
        Scenario {
            setting: self.setting,
            accesses: existing.chain(self.absent.into_iter().map(Op::Create)).collect(),
        }
    }
}
