//! The numbered stream of one volume's scenarios, in batches.

use respell_corpus::generate::programs::Interface;
use respell_corpus::generate::{Abilities, Aim, Generator, Pack, Seen, programs};
use respell_corpus::{Curated, Name, Scenario, VolumeId, curated, stable_hash};
use respell_model::filesystem::model;
use respell_platforms::guest;
use respell_probes::case::TreeBuilder;

use super::plan::Plan;
use super::{Cases, Shard, classes, recorded};
use crate::gates::{GateUnderTest, Origin, Scope};

/// bubblewrap reads the whole mount table again for each mount, so large batches cost more a case.
const SCENARIOS_A_BATCH: usize = 16;
/// To a server, some hundreds of requests, so that workers share those of a large class.
const PACKS_A_BATCH: usize = 8;

/// A run of fewer generated cases than this is meant to be quick, and gets a sample of the rest too.
const FEWEST_FOR_ALL: u64 = 1000;
/// A sample has one systematic scenario for so many generated cases, and one class for the next.
const CASES_A_SYSTEMATIC: u64 = 50;
const CASES_A_CLASS: u64 = 4;

/// What one worker takes at a time.
pub enum Batch {
    /// Curated, obvious and generated cases, which are all performed.
    Cases(Vec<Numbered>),
    /// Cases of which the writes are performed only if the gate's verdict is in doubt.
    Systematic(Vec<Numbered>),
    /// Members of the volume's classes. Each pack has one case's number.
    Classes(Vec<(u64, Pack)>),
    /// The same as cases to perform, for a server or a launcher, and how many classes they complete.
    Members(Vec<Numbered>, u64),
}

/// A scenario, with the number of its first case. Numbers are the same in every shard.
pub struct Numbered {
    pub number: u64,
    pub scenario: Scenario,
    pub curated: Option<&'static Curated>,
    /// Whether it counts towards `--cases`.
    pub is_generated: bool,
}

impl Numbered {
    fn one_by_one(&self) -> Vec<Self> {
        let alone = |(index, number)| Self {
            number,
            scenario: self.scenario.case(index).into(),
            curated: self.curated,
            is_generated: self.is_generated,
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

/// How many classes the volume is known to have, and this shard's batches for it.
pub fn batches(
    plan: &Plan<'_>,
    tested: &GateUnderTest,
    volume: VolumeId,
    builder: &TreeBuilder,
) -> (u64, impl Iterator<Item = Batch> + Send + use<>) {
    let (request, scope, count) = (plan.request, &tested.scope, plan.count_on(volume));
    let seed = stable_hash(&(request.seed, volume.as_str()));
    let aim = Aim {
        abilities: if count > 0 { builder.abilities() } else { Abilities::default() },
        one_name: &|a, b| builder.one_name(a, b),
        measured: &if count > 0 { recorded::fragments(volume, seed) } else { vec![] },
        short_names,
        accesses: &scope.hello.accesses,
        layers: scope.hello.layers,
        own_denies: &scope.denied_names(),
    };
    let generator = (count > 0 && scope.program.is_none()).then(|| Generator::new(seed, &aim));
    // A program's cases go through its routes and encodings in turn, with a sample of the respellings.
    let for_program = scope.program.filter(|_| count > 0).map(|it| programs::scenarios(seed, &aim, it));

    let written: Vec<(Scenario, Option<&Curated>)> = match &request.cases {
        // A gate's own pattern need not cover what curated cases put below a name.
        Cases::All if !scope.own_denies.is_empty() || scope.program.is_some() => vec![],
        Cases::All => curated().iter().map(|curated| (curated.case.clone().into(), Some(curated))).collect(),
        Cases::UntilCaught => vec![],
        Cases::Saved(case) => vec![((**case).clone().into(), None)],
    };
    let mut next = 0;
    let mut number = |(scenario, curated)| {
        let scenario = scope.narrow(scenario).filter(|scenario| !recorded::would_hang(volume, scenario))?;
        let number = next;
        next += scenario.accesses.len() as u64;
        Some(Numbered { number, scenario, curated, is_generated: false })
    };
    let obvious = generator.iter().flat_map(Generator::obvious).map(|scenario| (scenario, None));
    let first: Vec<_> = written.into_iter().chain(obvious).filter_map(&mut number).collect();

    let rng = &mut fastrand::Rng::with_seed(seed);
    let is_sample =
        guest::inside() || tested.is_slow() || request.count.is_some_and(|count| count < FEWEST_FOR_ALL);
    let sample = |cases_each| count.min(FEWEST_FOR_ALL).div_ceil(cases_each) as usize;
    let mut systematic = generator.as_ref().map(Generator::systematic).unwrap_or_default();
    // They depend little on the volume, and `host` is the fastest.
    if is_sample || volume != VolumeId::Host && plan.live.iter().any(|live| live.id() == VolumeId::Host) {
        systematic = rng.choose_multiple(systematic, sample(CASES_A_SYSTEMATIC));
        // A slow gate pays for each question.
        for scenario in systematic.iter_mut().filter(|_| is_sample) {
            scenario.accesses = rng.choose_multiple(scenario.accesses.drain(..), sample(CASES_A_SYSTEMATIC));
        }
    }
    let systematic: Vec<_> = systematic.into_iter().filter_map(|scenario| number((scenario, None))).collect();

    // Beside a user's launcher, the production gate only supplies the grants, so its answers cover nothing.
    let tests_launcher = request.sandbox_cmd.is_some() && matches!(tested.origin, Origin::Production);
    let classes_sampled = (is_sample || tests_launcher).then(|| sample(CASES_A_CLASS));
    let (known, mut packs) = match count {
        0 => (0, vec![]),
        _ => classes::packs(volume, builder, scope, classes_sampled, rng),
    };
    // Any other program than a server would be started for each member.
    let served = (scope.program == Some(Interface::Http) && !is_sample).then(|| programs::served(&aim));
    let mut performed = |packs: &[Pack]| {
        let scenarios = classes::as_scenarios(scope, served.as_ref(), packs)?;
        let batch: Vec<_> = scenarios.into_iter().map(|it| number((it, None))).collect::<Option<_>>()?;
        let batch =
            if request.isolate { batch.iter().flat_map(Numbered::one_by_one).collect() } else { batch };
        Some(Batch::Members(batch, packs.iter().map(|pack| pack.classes).sum()))
    };
    let is_performed = served.is_some() || tests_launcher;
    let members: Vec<_> =
        packs.chunks(PACKS_A_BATCH).filter(|_| is_performed).filter_map(&mut performed).collect();
    packs.retain(|_| generator.is_some() && !is_performed);
    let packs = Vec::from_iter((next..).zip(packs));
    let start = next + packs.len() as u64;

    let end = count.saturating_add(start);
    let generated = generator
        .into_iter()
        .flatten()
        .chain(for_program.into_iter().flatten())
        .filter(move |scenario| !recorded::would_hang(volume, scenario))
        .filter_map(narrow(scope.clone()));
    let generated = generated.scan(start, move |next, mut scenario| {
        let number = *next;
        scenario.accesses.truncate((end - number).try_into().unwrap_or(usize::MAX));
        *next += scenario.accesses.len() as u64;
        (number < end).then_some(Numbered { number, scenario, curated: None, is_generated: true })
    });

    let (shard, isolate) = (request.shard, request.isolate);
    let size = if isolate || scope.program.is_some() { 1 } else { SCENARIOS_A_BATCH };
    // What is found in one pack spares the rest of its batch a search, so a shard takes whole batches.
    let classes = mine(in_batches(packs.into_iter(), SCENARIOS_A_BATCH), shard).map(Batch::Classes);
    let covering = cut(systematic.into_iter(), shard, isolate, size)
        .map(Batch::Systematic)
        .chain(classes)
        .chain(mine(members.into_iter(), shard));
    // Most faults fall to the first few generated cases.
    let (before, after) = match request.cases {
        Cases::UntilCaught => (None, Some(covering)),
        _ => (Some(covering), None),
    };
    let batches = (cut(first.into_iter(), shard, isolate, size).map(Batch::Cases))
        .chain(before.into_iter().flatten())
        .chain(cut(generated, shard, isolate, size).map(Batch::Cases))
        .chain(after.into_iter().flatten());
    (known, batches)
}

/// A shard's scenarios, in batches.
fn cut(
    all: impl Iterator<Item = Numbered>,
    shard: Shard,
    isolate: bool,
    size: usize,
) -> impl Iterator<Item = Vec<Numbered>> {
    let mine = mine(all, shard)
        .flat_map(move |numbered| if isolate { numbered.one_by_one() } else { vec![numbered] });
    in_batches(mine, size)
}

fn mine<T>(all: impl Iterator<Item = T>, shard: Shard) -> impl Iterator<Item = T> {
    all.enumerate().filter(move |(index, _)| shard.takes(*index)).map(|(_, item)| item)
}

fn in_batches<T>(items: impl Iterator<Item = T>, size: usize) -> impl Iterator<Item = Vec<T>> {
    let mut items = items.fuse();
    std::iter::from_fn(move || {
        Some(Vec::from_iter(items.by_ref().take(size))).filter(|batch| !batch.is_empty())
    })
}

/// NTFS's first five, of which the last is hashed, and then those that only FAT goes on to.
fn short_names(name: &Name) -> Vec<Name> {
    let of =
        |volume| model(volume).and_then(|model| model.short_names(name.as_bytes())).into_iter().flatten();
    of(VolumeId::Ntfs8dot3).take(5).chain(of(VolumeId::Vfat).take(9).skip(4)).map(Name::from).collect()
}
