//! The numbered stream of one volume's scenarios, in batches.

use respell_corpus::generate::{Aim, Generator, Seen, programs};
use respell_corpus::{Curated, Scenario, VolumeId, curated, stable_hash};
use respell_probes::case::TreeBuilder;

use super::plan::Plan;
use super::{Cases, recorded};
use crate::gates::Scope;

/// bubblewrap reads the whole mount table again for each mount, so large batches cost more a case.
const SCENARIOS_A_BATCH: usize = 16;

/// A scenario, with the number of its first case. Numbers are the same in every shard.
pub struct Numbered {
    pub number: u64,
    pub scenario: Scenario,
    pub curated: Option<&'static Curated>,
}

impl Numbered {
    fn one_by_one(&self) -> Vec<Self> {
        let alone = |(index, number)| Self {
            number,
            scenario: self.scenario.case(index).into(),
            curated: self.curated,
        };
        (0..self.scenario.accesses.len()).zip(self.number..).map(alone).collect()
    }
}

/// Cuts scenarios to fit. Where that changes their grants, cases that become alike are kept once.
fn narrow(scope: Scope) -> impl FnMut(Scenario) -> Option<Scenario> {
    let changes_grants = !(scope.hello.allows && scope.hello.denies && scope.own_denies.is_empty());
    let mut seen = Seen::default();
    move |scenario| {
        let Scenario { setting, mut accesses } = scope.narrow(scenario)?;
        accesses.retain(|op| !changes_grants || seen.insert(stable_hash(&(&setting, op))));
        (!accesses.is_empty()).then_some(Scenario { setting, accesses })
    }
}

/// This shard's batches for one volume.
pub fn batches(
    plan: &Plan<'_>,
    scope: &Scope,
    volume: VolumeId,
    builder: &TreeBuilder,
) -> impl Iterator<Item = Vec<Numbered>> + Send + use<> {
    let request = plan.request;
    let written: Vec<(Scenario, Option<&Curated>)> = match &request.cases {
        // A gate's own pattern need not cover what curated cases put below a name.
        Cases::All if !scope.own_denies.is_empty() || scope.program.is_some() => vec![],
        Cases::All => curated().iter().map(|curated| (curated.case.clone().into(), Some(curated))).collect(),
        Cases::UntilCaught => vec![],
        Cases::Saved(case) => vec![((**case).clone().into(), None)],
    };
    let mut narrow = narrow(scope.clone());
    let written: Vec<_> = written
        .into_iter()
        .filter_map(|(scenario, curated)| Some((scope.narrow(scenario)?, curated)))
        .collect();
    let seed = stable_hash(&(request.seed, volume.as_str()));
    let generator = (plan.count_on(volume) > 0).then(|| {
        let aim = Aim {
            abilities: builder.abilities(),
            one_name: &|a, b| builder.one_name(a, b),
            measured: &recorded::fragments(volume, seed),
            accesses: &scope.hello.accesses,
            layers: scope.hello.layers,
            own_denies: &scope.denied_names(),
        };
        match scope.program {
            Some(interface) => {
                Box::new(programs::scenarios(seed, &aim, interface)) as Box<dyn Iterator<Item = _> + Send>
            }
            None => Box::new(Generator::new(seed, &aim)),
        }
    });
    let end = plan.count_on(volume).saturating_add(written.len() as u64);
    let scenarios = written
        .into_iter()
        .chain(generator.into_iter().flatten().filter_map(move |scenario| Some((narrow(scenario)?, None))));
    let numbered = scenarios.scan(0, move |next: &mut u64, (mut scenario, curated)| {
        let number = *next;
        scenario.accesses.truncate((end - number).try_into().unwrap_or(usize::MAX));
        *next += scenario.accesses.len() as u64;
        (number < end).then_some(Numbered { number, scenario, curated })
    });
    let (shard, isolate) = (request.shard, request.isolate);
    let mut mine = numbered
        .enumerate()
        .filter(move |(index, _)| shard.takes(*index))
        .flat_map(move |(_, numbered)| if isolate { numbered.one_by_one() } else { vec![numbered] })
        .fuse();
    let size = if isolate || scope.program.is_some() { 1 } else { SCENARIOS_A_BATCH };
    std::iter::from_fn(move || {
        Some(mine.by_ref().take(size).collect::<Vec<_>>()).filter(|batch| !batch.is_empty())
    })
}
