//! Paths on the wire, which need not be UTF-8.

use std::path::{Path, PathBuf};

use respell_corpus::Name;
use serde::{Deserialize, Serialize};

/// A path, or the key of a rule on commands: text where it is UTF-8, and else `{"hex":"…"}`.
#[derive(Clone, Serialize, Deserialize)]
#[serde(try_from = "Spelling", into = "Spelling")]
pub struct WirePath(pub(super) Name);

#[derive(Serialize, Deserialize)]
#[serde(untagged, expecting = r#"a path is a string or {"hex":"…"}"#)]
enum Spelling {
    Text(String),
    Bytes { hex: String },
}

impl From<WirePath> for Spelling {
    fn from(WirePath(name): WirePath) -> Self {
        name.as_str().map_or_else(|| Self::Bytes { hex: name.to_hex() }, |text| Self::Text(text.into()))
    }
}

impl TryFrom<Spelling> for WirePath {
    type Error = &'static str;

    fn try_from(spelling: Spelling) -> Result<Self, Self::Error> {
        match spelling {
            Spelling::Text(text) => Ok(Self(text.into())),
            Spelling::Bytes { hex } => {
                hex::decode(hex).map(|bytes| Self(bytes.into())).or(Err("hex needs two digits for each byte"))
            }
        }
    }
}

impl From<&Path> for WirePath {
    fn from(path: &Path) -> Self {
        Self(path.into())
    }
}

impl From<WirePath> for PathBuf {
    fn from(WirePath(name): WirePath) -> Self {
        // A name that the system has no form for becomes one that no gate accepts.
        name.to_os_string().unwrap_or_else(|| "\0".into()).into()
    }
}

pub fn wire_paths(paths: &[PathBuf]) -> Vec<WirePath> {
    paths.iter().map(|path| path.as_path().into()).collect()
}
