//! The lines of the gate protocol, for both its ends. `docs/protocol.md` describes them.

mod grant;
mod path;

use std::path::PathBuf;

use respell_corpus as case;
use serde::{Deserialize, Serialize};

pub use grant::WireGrant;
pub use path::{WirePath, wire_paths};

use super::{Access, Verdict};

/// The version that `hello` names.
pub const VERSION: u32 = 1;

/// A line from the harness.
#[derive(Serialize, Deserialize)]
#[serde(tag = "op", rename_all = "kebab-case", expecting = "an object with an op")]
pub enum Question {
    Hello { protocol: u32 },
    Grant(WireGrant),
    Check { access: Access, path: WirePath },
}

impl Question {
    pub const HELLO: Self = Self::Hello { protocol: VERSION };

    pub fn check((access, path): &(Access, PathBuf)) -> Self {
        Self::Check { access: *access, path: path.as_path().into() }
    }
}

/// A message as one line, less its end.
pub fn line(message: &impl Serialize) -> String {
    serde_json::to_string(message).expect("every key of a message is text")
}

/// The answer to a grant.
#[derive(Serialize, Deserialize)]
#[serde(untagged, expecting = r#"expected {"ok":true} or {"unsupported":"why"}"#)]
pub enum Taken {
    No { unsupported: String },
    Yes { ok: True },
}

/// JSON's `true`. An `"ok":false` says neither what went wrong nor that the grant is unsupported.
#[derive(Clone, Serialize, Deserialize)]
#[serde(try_from = "bool", into = "bool")]
pub struct True;

impl TryFrom<bool> for True {
    type Error = &'static str;

    fn try_from(value: bool) -> Result<Self, Self::Error> {
        value.then_some(Self).ok_or("expected true")
    }
}

impl From<True> for bool {
    fn from(True: True) -> Self {
        true
    }
}

/// The answer to a check.
#[derive(Serialize, Deserialize)]
#[serde(expecting = "an object with a verdict")]
pub struct Answer {
    verdict: case::Effect,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<String>,
}

impl From<Verdict> for Answer {
    fn from(verdict: Verdict) -> Self {
        match verdict {
            Verdict::Allow => Self { verdict: case::Effect::Allow, reason: None },
            Verdict::Deny(reason) => Self { verdict: case::Effect::Deny, reason: Some(reason) },
        }
    }
}

impl From<Answer> for Verdict {
    fn from(answer: Answer) -> Self {
        match answer.verdict {
            case::Effect::Allow => Self::Allow,
            case::Effect::Deny => Self::Deny(answer.reason.unwrap_or_default()),
        }
    }
}
