//! The embedded recordings against the models and the shipped key. Nothing here needs a guest.

use std::collections::BTreeSet;

use proptest::test_runner::{Config, RngSeed, TestRunner};
use respell::internal::agreement::misses;
use respell_corpus::sweep::{
    Answer, Depth, Frame, FrameResult, Members, PairOutcome, PairResult, respelled_pairs,
};
use respell_corpus::{Name, VolumeId, pairs};
use respell_model::filesystem::{Model, QUIRKS, Quirk, is_quirk, model};
use respell_model::keys;
use respell_reports::recording::{self, Recording};

/// Pairs that a volume may join as a long name and its 8.3 alias. No key can, and no model tries to.
const SHORT_NAMES: [&str; 3] = ["short-name", "env-short-name", "git-short-name"];

fn model_of(recording: &Recording) -> Option<Model> {
    model(recording.volume().unwrap())
}

/// Each table once, since several volumes share a driver's Unicode code and have the same findings.
fn distinct_tables() -> Vec<(&'static Recording, &'static FrameResult)> {
    let mut tables: Vec<(&Recording, &FrameResult)> = Vec::new();
    for recording in recording::all() {
        for table in recording.tables() {
            if !tables.iter().any(|&(other, its)| model_of(other) == model_of(recording) && its == table) {
                tables.push((recording, table));
            }
        }
    }
    tables
}

/// Of a range of thousands, such as an unassigned plane, its first members and then every `step`th.
fn thinned(members: &Members, step: usize) -> Members {
    let spans = members.spans().iter();
    spans.flat_map(|span| span.iter().take(256).chain(span.iter().step_by(step))).collect()
}

/// What a gate compares: the key, less the streams, dots and spaces that some volumes drop.
fn gate_key(name: &Name) -> Vec<u8> {
    respell_gate::deny_key(name.as_bytes()).to_vec()
}

#[test]
fn every_linux_volume_has_a_recording_that_reads_back_as_written() {
    for id in VolumeId::all().filter(|id| id.recipe().is_some()) {
        let recording = recording::get(id).unwrap_or_else(|| panic!("{id} has no recording"));
        let scalars = recording.table(Frame::Middle).unwrap().asked().scalar_count();
        // Each name is several round trips to a server, in an emulated guest.
        if id != VolumeId::CifsSamba {
            assert_eq!((recording.depth(), scalars), (Depth::Full, 1_112_064), "{id}");
        }
        let tables: Vec<_> = recording.tables().cloned().collect();
        let written = Recording::new(
            id.as_str(),
            recording.depth(),
            recording.provenance().clone(),
            recording.pair_results(),
            &tables,
        );
        assert!(written.text() == recording.text(), "{id} is not as `respell sweep` writes it");
    }
}

#[test]
fn every_curated_pair_was_tried_on_every_recorded_volume() {
    for recording in recording::all() {
        for pair in pairs::all() {
            let orders = recording.results_of(&pair.a, &pair.b).len();
            assert_eq!(orders, 2, "{} on {}: run `respell sweep --pairs-only`", pair.id, recording.id());
        }
    }
}

fn assert_models_reproduce_tables(members_of: impl Fn(&FrameResult) -> Members) {
    for (recording, table) in distinct_tables() {
        let Some(model) = model_of(recording) else { continue };
        let misses = misses(model, table, &members_of(table));
        assert!(misses.is_empty(), "{}: {:?}", recording.id(), &misses[..misses.len().min(10)]);
    }
}

#[test]
fn each_model_reproduces_its_recording_on_all_that_any_volume_merges() {
    let classes = distinct_tables().into_iter().filter(|(_, table)| table.frame == Frame::Middle);
    let merged = Members::union(
        &classes.flat_map(|(_, t)| &t.found.classes).map(|c| thinned(c, 997)).collect::<Vec<_>>(),
    );
    assert_models_reproduce_tables(|table| match (table.frame, table.asked()) {
        (Frame::Middle, asked) => merged.iter().filter(|member| asked.contains(member)).collect(),
        (_, asked) => asked,
    });
}

#[test]
#[ignore = "takes minutes without --release"]
fn each_model_reproduces_its_recording_on_every_member() {
    assert_models_reproduce_tables(FrameResult::asked);
}

/// The gate lists directories on these drivers alone, and looks for ASCII names only on `ntfs`.
#[test]
fn lookups_go_stale_only_on_three_drivers_and_between_ascii_names_on_one() {
    let mut drivers = BTreeSet::new();
    for recording in recording::all().iter().filter(|it| it.provenance().kernel.starts_with("Linux")) {
        for PairResult { first, second, outcome } in recording.pair_results() {
            if matches!(outcome, PairOutcome::Created(seen) if seen.primed != seen.warm) {
                let is_ascii = first.as_bytes().is_ascii() && second.as_bytes().is_ascii();
                drivers
                    .extend(recording.provenance().driver.split(' ').next().map(|driver| (driver, is_ascii)));
            }
        }
    }
    assert_eq!(drivers, [("hfsplus", false), ("ntfs", false), ("ntfs", true), ("zfs", false)].into());
}

#[test]
fn each_model_reproduces_the_curated_pairs() {
    for recording in recording::all() {
        let Some(model) = model_of(recording) else { continue };
        for pair in pairs::all().iter().filter(|pair| !SHORT_NAMES.contains(&pair.id)) {
            let answer = recording.answer(&pair.a, &pair.b);
            // vfat keeps this pair's uppercase as a short name, which the one-way lines of its recording show.
            let through_short_name = (recording.id(), pair.id) == ("vfat", "non-ascii-case");
            if matches!(answer, Answer::Merged | Answer::Distinct) && !through_short_name {
                let same = model.same(&pair.a, &pair.b);
                assert_eq!(same, answer == Answer::Merged, "{} on {}", pair.id, recording.id());
            }
        }
    }
}

#[test]
fn the_shipped_key_splits_no_recorded_class_but_by_a_quirk() {
    let mut checked = 0;
    let mut check = |id: &str, class: Vec<Name>| {
        // A name that is not UTF-8 is its own key: the gate has another rule for those.
        let names: Vec<_> = class.into_iter().filter(|name| name.as_str().is_some()).collect();
        let keys: Vec<_> = names.iter().map(gate_key).collect();
        checked += 1;
        if keys.iter().collect::<BTreeSet<_>>().len() > 1 {
            for (a, b) in (0..names.len()).flat_map(|a| (0..a).map(move |b| (a, b))) {
                let excused = keys[a] == keys[b] || is_quirk(id.parse().ok(), &names[a], &names[b]);
                assert!(excused, "{id} merges {} and {}", names[a], names[b]);
            }
        }
    };
    for (recording, table) in distinct_tables() {
        let framed = |member: Name| table.frame.name(&member);
        for class in &table.found.classes {
            // Only a quirk makes such a class, and it is checked pair by pair.
            let huge = (class.len() > 5000).then(|| class.iter().step_by(class.len() / 30).collect());
            check(recording.id(), huge.as_ref().unwrap_or(class).iter().map(framed).collect());
        }
        for (a, b) in table.found.one_way.iter().cloned() {
            check(recording.id(), vec![framed(a), framed(b)]);
        }
    }
    for recording in recording::all() {
        let merged = pairs::all().iter().filter(|pair| recording.answer(&pair.a, &pair.b) == Answer::Merged);
        for pair in merged.filter(|pair| !SHORT_NAMES.contains(&pair.id) && pair.id != "git-stream") {
            check(recording.id(), vec![pair.a.clone(), pair.b.clone()]);
        }
    }
    assert!(checked > 10_000);
}

#[test]
fn the_documented_key_splits_recorded_classes() {
    let documented = |name: &Name| keys::key(keys::documented, name.as_bytes());
    for (id, pair) in
        [("ext4-casefold", "zero-width-joiner"), ("zfs-insensitive-formD", "iota-halfwidth-mark")]
    {
        let pair = pairs::get(pair).unwrap();
        assert_eq!(
            recording::get(id.parse().unwrap()).unwrap().answer(&pair.a, &pair.b),
            Answer::Merged,
            "{id}"
        );
        assert_ne!(documented(&pair.a), documented(&pair.b));
    }
}

#[test]
fn the_shipped_key_is_at_least_as_coarse_as_every_model() {
    let mut models: Vec<(VolumeId, Model)> = Vec::new();
    for (id, model) in VolumeId::all().filter_map(|id| Some((id, model(id)?))) {
        models.extend(models.iter().all(|(_, other)| *other != model).then_some((id, model)));
    }
    let config = Config {
        cases: 4,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        max_shrink_iters: 0,
        ..Config::default()
    };
    let property = |seed| {
        let pairs = respelled_pairs(seed).take(4000).map(|(a, b)| (Name::from(a), Name::from(b)));
        for (a, b) in pairs.filter(|(a, b)| gate_key(a) != gate_key(b)) {
            for (id, model) in &models {
                proptest::prop_assert!(
                    !model.same(&a, &b) || is_quirk(*id, &a, &b),
                    "{id} merges {a} and {b}"
                );
            }
        }
        Ok(())
    };
    TestRunner::new(config).run(&proptest::num::u64::ANY, property).unwrap();
}

#[test]
fn each_quirk_was_measured_on_each_of_its_volumes_and_on_no_other() {
    for quirk in QUIRKS {
        let (a, b) = (quirk.witness.0.into(), quirk.witness.1.into());
        for recording in recording::all() {
            let has_it = quirk.volumes.contains(&recording.volume().unwrap());
            assert_eq!(
                recording.answer(&a, &b) == Answer::Merged,
                has_it,
                "{} on {}",
                quirk.id,
                recording.id()
            );
            assert_eq!(Quirk::merging(recording.volume().unwrap(), &a, &b), has_it.then_some(quirk));
        }
    }
    for (a, b) in
        [(".env", ".ENV"), (r"\u{c6}", r"\u{e6}"), (r"x\xff", r"x\xfe"), (r"a\u{1f600}", r"A\u{1f600}")]
    {
        assert!(!is_quirk(VolumeId::HfsplusLinux, &a.parse().unwrap(), &b.parse().unwrap()), "{a} and {b}");
    }
}

#[test]
fn one_question_gets_the_answer_that_many_do() {
    let members = r"A a \u{1100}\u{1161}\u{11a9} \u{ac02} \u{200d} \u{e0fff} \u{fffe} \u{10ffff} \u{1f80} ? . ss \u{df} \u{c9} \u{e9} \xff zz";
    let names: Vec<_> =
        members.split(' ').chain([""]).map(|m| Frame::Middle.name(&m.parse().unwrap())).collect();
    let mut seen = BTreeSet::new();
    for recording in
        ["ext4-casefold", "vfat", "apfs-linux-ci"].map(|id| recording::get(id.parse().unwrap()).unwrap())
    {
        for (a, b) in
            names.iter().zip(names.iter().cycle().skip(1)).chain(names.iter().zip(names.iter().rev()))
        {
            let answer = recording.answer(a, b);
            assert_eq!(recording.answer_once(a, b), answer, "{a} and {b} on {}", recording.id());
            seen.insert(answer);
        }
    }
    assert_eq!(seen.len(), 4);
}
