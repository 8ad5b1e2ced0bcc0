//! Any text is a pattern or a clean error, and a short one holds just what its definition says.
#![no_main]

use respell_gate::PatternSet;
use respell_model::pattern::{holds, matches};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let Some((pattern, path)) = text.split_once('\n') else { return };
    let Ok(set) = PatternSet::new([pattern]) else { return };
    let is_held = set.holds(path);
    // The definition takes time that is exponential in the wildcards.
    let is_small = pattern.len() <= 16 && path.len() <= 16 && pattern.matches(['?', '*', '[']).count() <= 5;
    if is_small && !path.contains('\0') && !path.contains("..") {
        assert_eq!(is_held, holds(&pattern.into(), &path.into()));
        assert!(is_held || !matches(&pattern.into(), &path.into()));
    }
});
