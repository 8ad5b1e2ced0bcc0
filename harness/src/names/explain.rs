//! What each volume makes of two paths, or of one, from the best evidence that there is.

use respell_corpus::sweep::{self, Frame, PairOutcome, PairResult, Reply};
use respell_corpus::volume::{ZfsCase, ZfsDataset, ZfsForm};
use respell_corpus::{Causes, Evidence, Name, VolumeId, pairs};
use respell_model::cause;
use respell_model::filesystem::{self, Model, Quirk};
use respell_reports::recording::Recording;
use serde::Serialize;

use super::prediction::{Relation, Taken, difference, is_numbered, rewriting};

/// Each system, with a volume that treats names as the one that it is installed on does.
const SYSTEMS: [(&str, VolumeId); 3] = [
    ("macOS", VolumeId::ApfsCi),
    ("Windows", VolumeId::Ntfs8dot3),
    ("Linux", VolumeId::Zfs(ZfsDataset { case: ZfsCase::Sensitive, form: ZfsForm::None })),
];

/// No sweep asks a longer name, in bytes, but for the curated pairs.
const LONGEST_SWEPT: usize = 64;

/// All that is known of two paths, or of one.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Explanation {
    /// One path.
    pub a: Name,
    /// The other, if there are two.
    pub b: Option<Name>,
    /// How they differ, if some volume takes them for one.
    pub cause: Option<Causes>,
    /// The answer on each system as it is installed.
    pub systems: Vec<SystemAnswer>,
    /// That of each volume that has a model, or whose recording has one.
    pub volumes: Vec<VolumeAnswer>,
}

/// One system's answer.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct SystemAnswer {
    /// `macOS`, `Windows` or `Linux`.
    pub system: &'static str,
    /// The answer.
    #[serde(flatten)]
    pub reasoned: Reasoned,
}

/// One volume's answer.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct VolumeAnswer {
    /// The volume's id.
    pub volume: VolumeId,
    /// The answer.
    #[serde(flatten)]
    pub reasoned: Reasoned,
}

/// An answer, with what it rests on.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Reasoned {
    /// The answer.
    pub answer: Answer,
    /// How it is known.
    pub evidence: Evidence,
    /// The rule or the quirk behind it, and what else was seen.
    pub why: String,
}

/// What becomes of the names. A path has the last answer that any of its components has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Answer {
    /// Of one name: it is stored as it is.
    Accepted,
    /// Of one name: it is stored as another.
    Rewritten,
    /// They are one.
    Merged,
    /// They are one if the siblings leave that short name free.
    Depends,
    /// They are two.
    Distinct,
    /// It, or one of them, cannot be created.
    Refused,
}

/// Finds a volume's recording.
pub type Recordings<'a> = &'a dyn Fn(VolumeId) -> Option<&'a Recording>;

/// Says where `a` and `b` are one path, or with no `b` where `a` is refused or rewritten.
pub fn explain(a: &Name, b: Option<&Name>, recordings: Recordings<'_>) -> Explanation {
    let on = |volume| match b {
        Some(b) => of_paths(volume, recordings(volume), a, b),
        None => Some(of_path(filesystem::model(volume)?, a)),
    };
    let volumes = VolumeId::all().filter_map(|volume| Some(VolumeAnswer { volume, reasoned: on(volume)? }));
    let volumes: Vec<_> = volumes.collect();
    let systems = SYSTEMS.into_iter().filter_map(|(system, volume)| {
        let mut reasoned = volumes.iter().find(|it| it.volume == volume)?.reasoned.clone();
        // That recording is of ZFS, and says nothing of the ext4 or XFS that Linux is usually on.
        if system == "Linux" {
            reasoned.evidence = Evidence::Predicted;
            reasoned.why = reasoned.why.trim_end_matches(MEASURED_INSIDE).into();
        }
        Some(SystemAnswer { system, reasoned })
    });
    let is_one = volumes.iter().any(|it| matches!(it.reasoned.answer, Answer::Merged | Answer::Depends));
    let cause = b
        .filter(|_| is_one)
        .map(|b| Causes(differing(a, b).iter().flat_map(|(a, b)| cause::of_respelling(a, b).0).collect()));
    let cause = cause.filter(|causes| !causes.0.is_empty());
    Explanation { a: a.clone(), b: b.cloned(), cause, systems: systems.collect(), volumes }
}

fn reasoned(answer: Answer, evidence: Evidence, why: impl Into<String>) -> Reasoned {
    Reasoned { answer, evidence, why: why.into() }
}

fn of_path(model: Model, path: &Name) -> Reasoned {
    let of_name = |name: Name| match model.accept(name.as_bytes()) {
        Err(refusal) => Some((Answer::Refused, format!("{name}: {}", refusal.reason))),
        Ok(accepted) => {
            Some((Answer::Rewritten, format!("{name}: {}", rewriting(name.as_bytes(), &accepted)?)))
        }
    };
    let worst = path.components().filter(|name| !name.is_dot_dot()).filter_map(of_name).max_by_key(|it| it.0);
    let (answer, why) = worst.unwrap_or((Answer::Accepted, "it is stored as it is".into()));
    reasoned(answer, Evidence::Predicted, why)
}

/// The components that stand at one place in the two paths and differ.
fn differing(a: &Name, b: &Name) -> Vec<(Name, Name)> {
    let mut pairs: Vec<_> = a.components().zip(b.components()).filter(|(a, b)| a != b).collect();
    pairs.sort();
    pairs.dedup();
    pairs
}

fn of_paths(volume: VolumeId, recording: Option<&Recording>, a: &Name, b: &Name) -> Option<Reasoned> {
    let shape =
        |path: &Name| (path.is_absolute(), path.components().map(|it| it.is_dot_dot()).collect::<Vec<_>>());
    let (model, differing) = (filesystem::model(volume), differing(a, b));
    let predicted = || Some(predict(volume, model?, &differing));
    let compared = match &differing[..] {
        _ if shape(a) != shape(b) => reasoned(
            Answer::Distinct,
            model.map(|_| Evidence::Predicted)?,
            "they do not have the same directories",
        ),
        [(a, b)] => known(volume, recording, a, b, predicted())?,
        _ => predicted()?,
    };
    // A recording outranks the model on the names that differ, but says nothing of those in common.
    let is_recorded = compared.evidence == Evidence::Recorded && compared.answer != Answer::Refused;
    let rest = |path: &Name| {
        let is_open = |name: &Name| !is_recorded || differing.iter().all(|(a, b)| name != a && name != b);
        Name::from_components(path.components().filter(is_open))
    };
    let refusal = model.into_iter().flat_map(|model| [a, b].map(|path| of_path(model, &rest(path))));
    Some(match refusal.into_iter().find(|it| it.answer == Answer::Refused) {
        Some(refusal) if compared.answer == Answer::Refused => Reasoned { why: refusal.why, ..compared },
        refusal => refusal.unwrap_or(compared),
    })
}

fn predict(volume: VolumeId, model: Model, differing: &[(Name, Name)]) -> Reasoned {
    let relation =
        |(a, b): &(Name, Name)| Some(Taken::by(model, a).ok()?.relation(&Taken::by(model, b).ok()?));
    let answer = |relation| match relation {
        Some(Relation::Same) => Answer::Merged,
        Some(Relation::ShortName) => Answer::Depends,
        Some(Relation::Stream | Relation::Distinct) => Answer::Distinct,
        None => Answer::Refused,
    };
    let related = differing.iter().map(|pair| (relation(pair), pair));
    let Some((relation, (a, b))) = related.max_by_key(|&(relation, _)| answer(relation)) else {
        return reasoned(Answer::Merged, Evidence::Predicted, "they are the same bytes");
    };
    let has_stream = |name: &Name| model.accept(name.as_bytes()).is_ok_and(|name| name.stream.is_some());
    let why = match (relation, Quirk::merging(volume, a, b)) {
        (None, _) => "it refuses one of them".into(),
        (Some(Relation::ShortName), _) => difference(model, a, b) + ", if its siblings leave it that one",
        (Some(Relation::Stream), _) => "they are two streams of one file".into(),
        (Some(Relation::Same), _) if has_stream(a) || has_stream(b) => {
            "they name one stream of one file".into()
        }
        (_, Some(quirk)) => format!("driver quirk {}: it {}", quirk.id, quirk.description),
        (_, None) => format!("it {}", model.rule()),
    };
    reasoned(answer(relation), Evidence::Predicted, why)
}

const MEASURED_INSIDE: &str = "; measured between x and y";

/// What was recorded or documented of two names, and otherwise what is predicted.
fn known(
    volume: VolumeId,
    recording: Option<&Recording>,
    a: &Name,
    b: &Name,
    predicted: Option<Reasoned>,
) -> Option<Reasoned> {
    if let Some(recorded) = recording.and_then(|it| recorded(it, a, b, predicted.as_ref())) {
        return Some(recorded);
    }
    let stated =
        pairs::of(a, b).and_then(|pair| Some((pair, pair.stated.iter().find(|it| it.0 == volume)?.1)));
    let Some((pair, same)) = stated else { return predicted };
    let answer = if same { Answer::Merged } else { Answer::Distinct };
    let (answer, why) = settle(answer, predicted.as_ref(), a, b);
    Some(reasoned(answer, Evidence::Documented, format!("{why}; source: {}", pair.source)))
}

fn recorded(recording: &Recording, a: &Name, b: &Name, predicted: Option<&Reasoned>) -> Option<Reasoned> {
    let look_up = |a: &Name, b: &Name| match recording.answer_once(a, b) {
        sweep::Answer::Merged => Some(Answer::Merged),
        sweep::Answer::Distinct => Some(Answer::Distinct),
        sweep::Answer::Refused => Some(Answer::Refused),
        sweep::Answer::NotMeasured => None,
    };
    if a.as_bytes().len().max(b.as_bytes().len()) > LONGEST_SWEPT {
        return None;
    }
    if let Some(answer) = look_up(a, b) {
        let (answer, why) = settle(answer, predicted, a, b);
        let caveat =
            if answer == Answer::Merged { caveat(&recording.results_of(a, b)) } else { String::new() };
        return Some(reasoned(answer, Evidence::Recorded, why + &caveat));
    }
    // Code points are measured inside a name. That stands for them unless the ends of a name matter.
    let predicted = predicted.filter(|it| it.answer != Answer::Refused)?;
    (look_up(&Frame::Middle.name(a), &Frame::Middle.name(b))? == predicted.answer)
        .then(|| reasoned(predicted.answer, Evidence::Recorded, predicted.why.clone() + MEASURED_INSIDE))
}

/// A known answer with the model's reason for it. What held with no sibling may not hold beside one.
fn settle(known: Answer, predicted: Option<&Reasoned>, a: &Name, b: &Name) -> (Answer, String) {
    let has_number = [a, b].iter().any(|name| is_numbered(name.as_bytes()));
    match predicted {
        Some(it) if it.answer == known || it.answer == Answer::Depends && has_number => {
            (it.answer, it.why.clone())
        }
        Some(it) if it.answer == Answer::Depends && known == Answer::Merged => {
            (known, "through a short name".into())
        }
        _ if known == Answer::Refused => (known, "it refuses one of them".into()),
        _ => (known, "they were put side by side".into()),
    }
}

/// Says so if a merge was not seen in every order and state of the cache.
fn caveat(results: &[PairResult]) -> String {
    let created = results.iter().filter_map(|result| match &result.outcome {
        PairOutcome::Created(replies) => Some((&result.first, replies)),
        _ => None,
    });
    let reached: Vec<_> = created.filter(|(_, replies)| replies.warm == Reply::Same).collect();
    match reached[..] {
        [(first, _)] => format!("; only where {first} is the one that exists"),
        [(_, replies), ..] if replies.cold == Some(Reply::Distinct) => {
            "; only while the kernel has it cached".into()
        }
        [(_, replies), ..] if replies.primed == Reply::Distinct => "; not after a lookup that failed".into(),
        _ => String::new(),
    }
}
