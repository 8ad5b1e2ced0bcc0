//! Names on which a fast key is likely to go wrong.

#![allow(dead_code, reason = "each test file uses some")]

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};

/// Marks of several classes, and characters that are or become marks, vanish, or expand.
const AWKWARD: &str = "\u{301}\u{300}\u{323}\u{334}\u{5b0}\u{35d}\u{3099}\u{1d165}\u{344}\u{f73}\u{ff9e}\
    \u{345}\u{3b9}\u{399}\u{1fbe}\u{37a}\u{390}\u{1f80}\u{1fb7}\u{1d6ca}\
    \u{34f}\u{200d}\u{ad}\u{fe0f}\u{3164}\u{115f}\u{e0100}\u{e0fff}\
    \u{ac00}\u{ac01}\u{d7a3}\u{d7a4}\u{1100}\u{1161}\u{11a8}\u{321d}\
    \u{fdfa}\u{3300}\u{1d160}\u{1e9e}\u{130}\u{131}\u{149}\u{1e69}\u{3a3}\u{3c2}\u{10a0}\u{2d25}\u{2d27}\u{ab70}\
    aZ. \u{ff0f}\u{2025}\u{5b57}\u{1f980}";

pub fn name() -> impl Strategy<Value = String> {
    let awkward = select(AWKWARD.chars().collect::<Vec<_>>());
    let piece = prop_oneof![
        8 => awkward.prop_map(String::from),
        1 => any::<char>().prop_map(String::from),
        1 => "[ -~]{0,20}",
    ];
    prop::collection::vec(piece, 0..16).prop_map(|pieces| pieces.concat())
}

pub fn every_scalar() -> impl Iterator<Item = char> {
    '\0'..=char::MAX
}

pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

/// Pieces of a pattern, and of a name that has a fair chance to match it.
pub fn pattern_and_path() -> impl Strategy<Value = (String, String)> {
    const SYNTAX: &str =
        r"* * * ? ? ** / / [ ] [a-s] [!a] [.é] [ßι] [[:digit:]x] [*] { } , {a,s/} {,é} \ \* - !";
    const LETTERS: &str =
        "a a s S ß . : \" é e \u{301} \u{323} ι \u{200d} 한 \u{1112} 1 ⒈ \u{f022} \u{ffff} %ef / [a-s] *";
    let piece = |words: &'static str| select(Vec::from_iter(words.split(' ')));
    let pair = prop_oneof![
        3 => piece(LETTERS).prop_map(|same| (same, same)),
        3 => (piece(SYNTAX), piece(LETTERS)),
        1 => (piece(SYNTAX), Just("")),
        1 => (piece(LETTERS), piece(LETTERS)),
    ];
    let pairs = prop::collection::vec(pair, 1..6).prop_map(|pairs| pairs.into_iter().unzip());
    pairs.prop_filter("`..` is no name", |(pattern, path): &(String, String)| {
        !pattern.contains("..") && !path.contains("..")
    })
}
