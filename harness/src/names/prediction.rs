//! What a model says of one name or of two, and how to put it.

use respell_corpus::{Cause, Name};
use respell_model::cause;
use respell_model::filesystem::{Accepted, Key, Model, Reason, Stream};

/// So many of a name's short names are looked among. Only a thousand like siblings lead to a later one.
const MOST_SHORT_NAMES: usize = 1000;

/// A name that a volume takes.
pub struct Taken<'a> {
    model: Model,
    accepted: Accepted<'a>,
}

/// What two such names are to one another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Relation {
    /// One file, whatever else the directory holds.
    Same,
    /// One is a short name that the other may get.
    ShortName,
    /// They are different streams of one file.
    Stream,
    /// Two files.
    Distinct,
}

impl<'a> Taken<'a> {
    pub fn by(model: Model, name: &'a Name) -> Result<Self, Reason> {
        let accepted = model.accept(name.as_bytes()).map_err(|refusal| refusal.reason)?;
        Ok(Self { model, accepted })
    }

    pub fn relation(&self, other: &Taken<'_>) -> Relation {
        let (a, b) = (&self.accepted, &other.accepted);
        let file = if a.key == b.key {
            Relation::Same
        } else if may_be_short_name(self.model, a, b) || may_be_short_name(self.model, b, a) {
            Relation::ShortName
        } else {
            return Relation::Distinct;
        };
        if named_stream(a) == named_stream(b) { file } else { Relation::Stream }
    }
}

fn named_stream(name: &Accepted<'_>) -> Option<Key> {
    if let Some(Stream::Named(stream)) = name.stream { Some(Stream::key(stream)) } else { None }
}

/// Whether a name has the form of a short name with a number, which is the kind that siblings decide.
pub fn is_numbered(stored: &[u8]) -> bool {
    stored.contains(&b'~') && stored.iter().filter(|&&byte| byte & 0xc0 != 0x80).count() <= 12
}

fn may_be_short_name(model: Model, long: &Accepted<'_>, short: &Accepted<'_>) -> bool {
    let count = if is_numbered(&short.stored) { MOST_SHORT_NAMES } else { 1 };
    model
        .short_names(&long.stored)
        .into_iter()
        .flatten()
        .take(count)
        .any(|it| model.key(&it.into()) == short.key)
}

/// How a name that the volume takes fails to come back from a listing, case aside.
pub fn rewriting(name: &[u8], accepted: &Accepted<'_>) -> Option<String> {
    if accepted.stored.eq_ignore_ascii_case(name) {
        return None;
    }
    let stored = Name::from(&*accepted.stored);
    match accepted.stream {
        Some(Stream::Named(_)) if accepted.stored.is_empty() => {
            Some("it becomes a hidden stream of its directory".into())
        }
        Some(Stream::Named(_)) => Some(format!("it becomes a hidden stream of {stored}")),
        _ if stored.as_str().map(str::to_uppercase) == str::from_utf8(name).ok().map(str::to_uppercase)
            && stored.as_str().is_some() =>
        {
            None
        }
        _ => Some(format!("it is stored as {stored}")),
    }
}

/// Why a volume takes two different names for one.
pub fn difference(model: Model, a: &Name, b: &Name) -> String {
    let file = |name: &Name| model.accept(name.as_bytes()).ok().map(|accepted| accepted.key);
    if file(a) != file(b) {
        return "one is the short name of the other".into();
    }
    let words = cause::of_respelling(a, b).0.into_iter().map(|cause| match cause {
        Cause::Case => "case",
        Cause::UnicodeForm | Cause::MarkOrder => "Unicode form",
        Cause::Ignorable => "invisible characters",
        Cause::Bytes => "how bytes that are not UTF-8 are read",
        _ => "what the volume drops or replaces",
    });
    format!("they differ only in {}", words.collect::<Vec<_>>().join(" and "))
}
