//! Scenarios that aim at denies: a seeded stream of them, and those that cover one dimension whole.

mod classes;
mod commands;
mod draft;
mod files;
mod odd_names;
mod other_names;
mod patterns;
pub mod programs;
mod respell;
mod seen;
mod systematic;

use fastrand::Rng;

use crate::{Access, Name, Scenario};
pub use classes::Pack;
use draft::Draft;
pub use files::HARMLESS;
pub use odd_names::LONGEST_NAME;
use odd_names::OddNames;
use respell::Respellings;
pub use seen::Seen;
pub use systematic::{DEEPEST, MOST_LINKS, MOST_RULES};

/// What a volume can hold.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Abilities {
    /// Symbolic links.
    pub links: bool,
    /// Hard links.
    pub hard_links: bool,
    /// Programs that run.
    pub programs: bool,
    /// Two files with the same content that can still be told apart.
    pub copies: bool,
}

/// Gives the 8.3 aliases of a name, in the order in which its siblings use them up.
pub type ShortNames = fn(&Name) -> Vec<Name>;

/// What the scenarios should aim at.
pub struct Aim<'a> {
    /// What the volume can hold.
    pub abilities: Abilities,
    /// Asks the volume whether two spellings are one name, so that most respellings land.
    pub one_name: &'a dyn Fn(&Name, &Name) -> bool,
    /// More pairs of fragments to try, such as those of a recording.
    pub measured: &'a [(Name, Name)],
    /// The 8.3 aliases that the volume would try for a name, if it gave any.
    pub short_names: ShortNames,
    /// The accesses to generate.
    pub accesses: &'a [Access],
    /// Whether a grant may have several layers.
    pub layers: bool,
    /// A gate's own denied names. With any, each grant denies one of them and allows all else.
    pub own_denies: &'a [Name],
}

/// Scenarios without end, in which no case comes twice.
pub struct Generator {
    rng: Rng,
    choices: Choices,
    seen: Seen,
}

/// What a draft may choose from.
struct Choices {
    abilities: Abilities,
    respellings: Respellings,
    odd_names: OddNames,
    short_names: ShortNames,
    accesses: Vec<Access>,
    layers: bool,
    own_denies: Vec<Name>,
}

/// So many drafts in a row with no new case mean that the aim leaves none.
const BARREN_DRAFTS: usize = 10_000;

impl Generator {
    /// The stream for this seed and aim.
    pub fn new(seed: u64, aim: &Aim<'_>) -> Self {
        let runs = aim.abilities.programs && aim.own_denies.is_empty();
        let respellings = Respellings::tried(aim.measured, aim.one_name, aim.short_names);
        let choices = Choices {
            abilities: aim.abilities,
            odd_names: OddNames::tried(aim.one_name, respellings.has_merging()),
            respellings,
            short_names: aim.short_names,
            accesses: aim.accesses.iter().copied().filter(|&access| runs || access != Access::Exec).collect(),
            layers: aim.layers,
            own_denies: aim.own_denies.to_vec(),
        };
        Self { rng: Rng::with_seed(seed), choices, seen: Seen::default() }
    }

    fn draft(&mut self) -> Scenario {
        let accesses = &self.choices.accesses;
        let commands =
            accesses == &[Access::Exec] || accesses.contains(&Access::Exec) && self.rng.u8(..100) < 14;
        let mut draft = Draft::new(&self.choices, self.rng.fork());
        match if self.choices.own_denies.is_empty() { draft.rng.u8(..100) } else { u8::MAX } {
            ..14 => patterns::draw(&mut draft, commands),
            _ if commands => commands::draw(&mut draft),
            14..24 => other_names::draw(&mut draft),
            _ => files::draw(&mut draft),
        }
        let mut scenario = draft.finish();
        let setting = crate::stable_hash(&scenario.setting);
        scenario.accesses.retain(|op| {
            accesses.contains(&op.access()) && self.seen.insert(crate::stable_hash(&(setting, op)))
        });
        scenario
    }
}

impl Iterator for Generator {
    type Item = Scenario;

    fn next(&mut self) -> Option<Scenario> {
        std::iter::repeat_with(|| self.draft())
            .take(BARREN_DRAFTS)
            .find(|scenario| !scenario.accesses.is_empty())
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    fn generator(seed: u64, accesses: &[Access]) -> Generator {
        let aim = Aim {
            abilities: Abilities { links: true, hard_links: true, programs: true, copies: true },
            one_name: &|a, b| a.as_bytes().eq_ignore_ascii_case(b.as_bytes()),
            measured: &[],
            short_names: |_| vec![],
            accesses,
            layers: true,
            own_denies: &[],
        };
        Generator::new(seed, &aim)
    }

    fn scenarios(seed: u64, accesses: &[Access]) -> Vec<Scenario> {
        generator(seed, accesses).take(2000).collect()
    }

    const ALL: &[Access] = &[Access::Read, Access::Write, Access::Move, Access::Exec];

    #[test]
    fn a_seed_fixes_the_stream() {
        assert_eq!(scenarios(1, ALL), scenarios(1, ALL));
        assert_ne!(scenarios(1, ALL), scenarios(2, ALL));
    }

    #[test]
    fn no_case_comes_twice_and_every_tree_can_be_built() {
        let mut cases = HashSet::new();
        for scenario in scenarios(3, ALL) {
            assert_eq!(scenario.setting.tree.in_build_order().err(), None, "{scenario:?}");
            assert!((0..scenario.accesses.len()).all(|access| cases.insert(scenario.case(access))));
        }
    }

    #[test]
    fn every_systematic_tree_can_be_built() {
        let scenarios = generator(1, ALL).systematic();
        assert!(scenarios.len() > 900);
        for scenario in scenarios {
            assert_eq!(scenario.setting.tree.in_build_order().err(), None, "{scenario:?}");
        }
    }

    #[test]
    fn only_the_wanted_accesses_come() {
        let reads = scenarios(4, &[Access::Read]);
        assert!(reads.iter().flat_map(|scenario| &scenario.accesses).all(|op| op.access() == Access::Read));
        assert_eq!((reads.len(), scenarios(4, &[]).len()), (2000, 0));
    }
}
