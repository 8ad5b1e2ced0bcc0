//! Checks on which names a volume or a key takes for one.

use respell_corpus::claims::{KeyId, Scope, Test};
use respell_corpus::pairs::{self, Pair};
use respell_corpus::sweep::{Answer, Depth, Frame, PairOutcome, Replies, Reply};
use respell_corpus::{Evidence, Name};
use respell_reports::recording::Recording;
use respell_reports::survey::{Reading, Verdict};
use respell_reports::text::grouped;

use super::{as_claimed, macos, reading, refuted, unmeasured};
use crate::publish::classes::{Classes, Volume, apply};

/// A check on a key alone. No kernel takes part, so its evidence is that of a model.
pub fn computed(test: &Test) -> Reading {
    let of_key = |key: KeyId, ids, joined: bool, detail: &str| {
        each(ids, |pair| {
            let holds = (apply(key, &pair.a) == apply(key, &pair.b)) == joined;
            if holds { as_claimed() } else { refuted(&pair.a, &pair.b, format!("{detail} by the {key} key")) }
        })
    };
    let seen = match test {
        Test::Splits(key, ids) => of_key(*key, ids, false, "are joined"),
        Test::Joins(key, ids) => of_key(*key, ids, true, "are split"),
        Test::LowercasesAscii(key) => {
            let ascii = Name::from((0..0x80).collect::<Vec<u8>>());
            let keyed = Name::from(apply(*key, &ascii));
            let holds = keyed.as_bytes() == ascii.as_bytes().to_ascii_lowercase();
            if holds { as_claimed() } else { refuted(&ascii, &keyed, "are a name and its key") }
        }
        _ => return reading(Verdict::NotMeasured, None, "names no volume"),
    };
    let detail = if seen.verdict == Verdict::Confirmed {
        "as claimed, by computing the key".into()
    } else {
        seen.detail
    };
    Reading { evidence: Evidence::Predicted, detail, ..seen }
}

/// A check on one volume's recording.
pub fn measured(test: &Test, id: &str, classes: &Classes<'_>) -> Reading {
    let seen = classes.volume(id).and_then(|volume| {
        let recording = volume.recording;
        let seen = match test {
            Test::Same(ids) => each(ids, |pair| answered(recording, pair, Answer::Merged)),
            Test::Distinct(ids) => each(ids, |pair| answered(recording, pair, Answer::Distinct)),
            Test::RealpathAsStored(ids) => in_trials(recording, ids, |seen, _| realpath(seen)),
            Test::GetpathAsStored(ids) => in_trials(recording, ids, |seen, _| macos::getpath(seen)),
            Test::Pathconf(answer, ids) => {
                in_trials(recording, ids, |seen, pair| macos::pathconf(seen, pair, answer))
            }
            Test::SeatbeltJoins(ids) => {
                in_trials(recording, ids, |seen, pair| macos::seatbelt(seen, pair, &Reply::Same))
            }
            Test::SeatbeltSplits(ids) => {
                in_trials(recording, ids, |seen, pair| macos::seatbelt(seen, pair, &Reply::Distinct))
            }
            Test::Ignores(count) => ignores(recording, *count)?,
            Test::Covers(key, scope) => covers(classes, volume, *key, *scope)?,
            _ => return None,
        };
        Some(Reading { evidence: volume.evidence, ..seen })
    });
    Reading { volumes: vec![id.into()], ..seen.unwrap_or_else(|| unmeasured(id, "sweep")) }
}

/// The first of the least readings of some pairs.
fn each(ids: &[String], read: impl Fn(&Pair) -> Reading) -> Reading {
    let readings = ids.iter().filter_map(|id| pairs::get(id)).map(read);
    let least = readings.min_by_key(|reading| reading.verdict);
    least.unwrap_or_else(|| reading(Verdict::NotMeasured, None, "names no pair"))
}

fn unanswered(Pair { a, b, .. }: &Pair) -> Reading {
    Reading { verdict: Verdict::NotMeasured, ..refuted(a, b, "got no answer") }
}

fn answered(recording: &Recording, pair: &Pair, expected: Answer) -> Reading {
    match recording.answer(&pair.a, &pair.b) {
        answer if answer == expected => as_claimed(),
        Answer::Merged => refuted(&pair.a, &pair.b, "are one name"),
        Answer::Distinct => refuted(&pair.a, &pair.b, "are two names"),
        Answer::Refused | Answer::NotMeasured => unanswered(pair),
    }
}

/// The least reading of both orders of each pair.
fn in_trials(
    recording: &Recording,
    ids: &[String],
    read: impl Fn(&Replies, &Pair) -> Option<Reading>,
) -> Reading {
    each(ids, |pair| {
        let trials = recording.results_of(&pair.a, &pair.b);
        let readings = trials.iter().filter_map(|trial| match &trial.outcome {
            PairOutcome::Created(seen) => read(seen, pair),
            _ => None,
        });
        readings.min_by_key(|reading| reading.verdict).unwrap_or_else(|| unanswered(pair))
    })
}

fn realpath(seen: &Replies) -> Option<Reading> {
    Some(match seen.realpath.as_ref()? {
        given if *given == seen.stored => as_claimed(),
        given => refuted(&seen.stored, given, "are the stored name and what realpath gave"),
    })
}

/// A quick sweep leaves out the code points that Unicode relates to no other.
fn as_far_as_swept(recording: &Recording) -> Reading {
    match recording.depth() {
        Depth::Full => as_claimed(),
        Depth::Quick => reading(Verdict::Confirmed, None, "as claimed, in a quick sweep"),
    }
}

fn ignores(recording: &Recording, expected: usize) -> Option<Reading> {
    let ignored = recording.table(Frame::Middle)?.ignored().cloned().unwrap_or_default();
    let count = ignored.scalar_count();
    let detail = format!("{} code points are ignored", grouped(count as u64));
    let mut names = ignored.iter().map(|member| Frame::Middle.name(&member));
    Some(match names.next().zip(names.next()) {
        _ if count == expected => as_far_as_swept(recording),
        Some((plain, longer)) => refuted(&plain, &longer, format!("are one name, and {detail}")),
        None => reading(Verdict::Refuted, None, detail),
    })
}

fn covers(classes: &Classes<'_>, volume: &Volume<'_>, key: KeyId, scope: Scope) -> Option<Reading> {
    volume.recording.table(if scope == Scope::Bytes { Frame::Bytes } else { Frame::Middle })?;
    let split = classes.split(volume, key, scope);
    let Some((a, b)) = &split.witness else { return Some(as_far_as_swept(volume.recording)) };
    let how = if split.classes == 0 { " by a quirk of the driver," } else { "" };
    Some(refuted(a, b, format!("are one name{how} and the {key} key splits them")))
}
