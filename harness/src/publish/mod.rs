//! Works out what a report says: the facts of each volume, the scorecard, the nesting and the claims.

mod claims;
mod classes;
mod nesting;
mod volumes;

use std::hash::Hasher;

use respell_corpus::Evidence;
use respell_corpus::sweep::Depth;
use respell_reports::publication::Publication;
use respell_reports::record::Record;
use respell_reports::recording::{self, Recording};
use respell_reports::scenarios::Scenarios;
use respell_reports::survey::Survey;

use classes::Classes;

/// A recording, and whether it comes from the run that is being reported.
pub type Source<'a> = (&'a Recording, Evidence);

/// The report of a run that swept nothing. Only the claims that rest on cases are decided anew.
pub fn of_run(record: &Record) -> Publication<'_> {
    let scenarios = Scenarios::committed().overlaid(record);
    let mut survey = Survey::committed();
    survey.claims.iter_mut().for_each(|decided| claims::decide_again(decided, &scenarios));
    Publication {
        record,
        recordings: recording::all().iter().collect(),
        scenarios,
        survey,
        out: ".".into(),
        replay_flags: None,
    }
}

/// The report of a record and of fresh recordings, which come before the embedded ones.
pub fn of_outputs<'a>(record: &'a Record, fresh: &'a [Recording]) -> Publication<'a> {
    let quick = of_run(record);
    if fresh.is_empty() && quick.survey.fingerprint == fingerprint(recording::all()) {
        return quick;
    }
    surveyed(record, &over_embedded(fresh), quick.scenarios)
}

/// The report of a record, with everything worked out from these recordings and cases.
pub fn surveyed<'a>(record: &'a Record, sources: &[Source<'a>], scenarios: Scenarios) -> Publication<'a> {
    let classes = Classes::of(sources);
    let survey = Survey {
        fingerprint: fingerprint(sources.iter().map(|source| source.0)),
        volumes: volumes::describe(&classes),
        identities: nesting::identities(&classes),
        claims: claims::decide_all(&classes, &scenarios),
    };
    Publication {
        record,
        recordings: sources.iter().map(|source| source.0).collect(),
        scenarios,
        survey,
        out: ".".into(),
        replay_flags: None,
    }
}

/// FNV-1a, which unlike the standard library's hashes is the same in every build.
fn fingerprint<'a>(recordings: impl IntoIterator<Item = &'a Recording>) -> String {
    let of_one = |recording: &Recording| {
        let mut hasher = fnv::FnvHasher::default();
        hasher.write(recording.text().as_bytes());
        hasher.finish()
    };
    format!("{:016x}", recordings.into_iter().map(of_one).fold(0, u64::wrapping_add))
}

/// Fresh recordings, and the embedded ones of other volumes. A quick sweep that only agrees with a
/// full recording does not displace it.
pub fn over_embedded(fresh: &[Recording]) -> Vec<Source<'_>> {
    let adds_nothing = |new: &Recording| {
        new.depth() == Depth::Quick
            && new
                .volume()
                .and_then(recording::get)
                .is_some_and(|old| old.depth() == Depth::Full && old.drift(new).is_empty())
    };
    let fresh = fresh.iter().filter(|new| !adds_nothing(new)).map(|new| (new, Evidence::Live));
    let mut sources: Vec<_> =
        fresh.chain(recording::all().iter().map(|old| (old, Evidence::Recorded))).collect();
    sources.sort_by_key(|(recording, evidence)| (recording.id(), *evidence));
    sources.dedup_by_key(|(recording, _)| recording.id());
    sources
}
