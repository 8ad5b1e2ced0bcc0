//! The blind spots of planted faults that other projects have had. [`FAULTS`](super::FAULTS) describes each.

use respell_corpus::{CWD, Name};

use super::blind_spot::BlindSpot::{self, Misses, Refuses, Rewrites};
use crate::walk::Place;

fn holds(name: &Name, text: &str) -> bool {
    String::from_utf8_lossy(name.as_bytes()).contains(text)
}

/// As in docker/docker-agent#3605.
pub const ONE_LEVEL_BELOW: BlindSpot = Misses(|seen| seen.below.len() > 1);

/// As in isaacs/node-glob#104.
pub const DOT_FILES_BELOW: BlindSpot =
    Misses(|seen| seen.below.iter().any(|name| name.as_bytes().starts_with(b".")));

/// As in duplicati/duplicati#4512.
pub const DOTS_LEAD_OUT: BlindSpot =
    Misses(|seen| seen.below.first().is_some_and(|name| name.as_bytes().starts_with(b"..")));

/// In a regular expression, `.` matches no line break.
pub const LINE_BREAK_BELOW: BlindSpot = Misses(|seen| seen.below.iter().any(|name| holds(name, "\n")));

/// As in anthropic-experimental/sandbox-runtime#432.
pub const DENIES_IN_CWD_ONLY: BlindSpot = Misses(|seen| !seen.deny.is_within(&CWD.into()));

/// As in anthropic-experimental/sandbox-runtime#576.
pub const RULES_AS_PATTERNS: BlindSpot = Misses(|seen| holds(seen.deny, "[") && holds(seen.deny, "]"));

/// As in unjs/pathe#236.
pub const SPLITS_ON_BACKSLASH: BlindSpot = Rewrites(|path| path.replace('\\', "/"));

/// As in caddyserver/caddy#7941.
pub const PERCENT_DECODES: BlindSpot = Rewrites(|path| path.replace("%2f", "/").replace("%2e", "."));

/// As in CVE-2024-32002.
pub const LINKS_AS_STORED: BlindSpot = Misses(|seen| {
    let is_listed = |link: &Place| {
        link.parent().is_some_and(|dir| seen.disk.listing(dir.path()).contains(link.spelling()))
    };
    seen.links.iter().any(|link| !is_listed(link))
});

/// As in git before its commit e7cb0b44.
pub const FIRST_SHORT_NAME_ONLY: BlindSpot =
    Misses(|seen| (2..=9).any(|number| holds(seen.asked, &format!("~{number}"))));

/// A comparison of the path's text, with no step that tidies it.
pub const SEPARATORS_KEPT: BlindSpot = Misses(|seen| holds(seen.asked, "//") || holds(seen.asked, "/./"));

/// As in DataDog/datadog-agent#47449.
pub const REFUSES_TWO_DOTS: BlindSpot = Refuses(|path, _| holds(path, ".."));

/// As in golang/go#47493.
pub const REFUSES_TILDE_DIGIT: BlindSpot = Refuses(|path, _| holds(path, "~1"));

/// As in 11ty/eleventy-utils#10.
pub const DENIES_AS_PREFIXES: BlindSpot = Refuses(|path, deny| path.as_bytes().starts_with(deny.as_bytes()));

/// A deny matched as a line of `.gitignore` with no slash is.
pub const DENIES_AS_NAMES: BlindSpot = Refuses(|path, deny| path.last() == deny.last());
