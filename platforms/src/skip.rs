//! Why something cannot run here, and whether that is acceptable.

use std::fmt::Display;
use std::io::{self, Write};

use serde::{Deserialize, Serialize};
use wildmatch::WildMatch;

/// Why a volume or a sandbox cannot run on this machine, and what would let it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[error("{reason}; {remedy}")]
pub struct Skip {
    /// What is missing.
    pub reason: String,
    /// What to do about it.
    pub remedy: String,
}

impl Skip {
    /// A reason and its remedy, each a clause with no full stop.
    pub fn new(reason: impl Into<String>, remedy: impl Into<String>) -> Self {
        Self { reason: reason.into(), remedy: remedy.into() }
    }
}

/// Whether the comma-separated globs of `RESPELL_EXPECT` say that this platform must run here.
pub fn expected(id: impl Display) -> bool {
    let globs = std::env::var("RESPELL_EXPECT").unwrap_or_default();
    globs.split(',').any(|glob| WildMatch::new(glob.trim()).matches(&id.to_string()))
}

/// For live tests: the platform if it is there, or `None` after printing the skip.
///
/// ```
/// use respell_platforms::{live, volume};
///
/// let Some(ntfs) = live("ntfs-3g", volume::named("ntfs-3g").unwrap().native()) else { return };
/// assert_eq!(ntfs.id().as_str(), "ntfs-3g");
/// ```
///
/// # Panics
///
/// If the platform is missing and [`expected`].
#[track_caller]
pub fn live<T>(id: impl Display, platform: Result<T, Skip>) -> Option<T> {
    if let Err(skip) = &platform {
        assert!(!expected(&id), "RESPELL_EXPECT names {id}, but {skip}");
        // Unlike `eprintln!`, this is not captured by the test runner.
        let _ = io::stderr().write_all(format!("skipped {id}: {skip}\n").as_bytes());
    }
    platform.ok()
}
