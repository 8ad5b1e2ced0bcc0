//! The key as a function, and as a line filter.

use std::fs::File;
use std::hint::black_box;
use std::io::{self, BufRead, BufReader, BufWriter, Write};
use std::mem::replace;
use std::ops::{Index, Range};
use std::process::{Command, Stdio};
use std::rc::Rc;

use caseless::Caseless;
use respell_gate::{KeyBuffer, collision_key};
use respell_model::keys;
use tempfile::NamedTempFile;
use unicode_normalization::UnicodeNormalization;

use crate::icu4c::Icu4c;
use crate::names::{SETS, generate};
use crate::{Contest, Entrant, Lap, entrant};

const NAMES: usize = 10_000;
const NAMES_A_LAP: usize = 250;
const LINES: usize = 1_000_000;

pub fn contests() -> Vec<Contest> {
    if Icu4c::load().is_none() {
        eprintln!("skipped ICU4C: no libicuuc.so.N on the library path; install libicu");
    }
    SETS.iter().map(|(title, words)| contest(title, generate(words, NAMES))).collect()
}

fn contest(title: &str, names: Vec<String>) -> Contest {
    let (mut buffer, mut text) = (KeyBuffer::new(), String::new());
    let lengths = || names.iter().map(String::len);
    let mut entrants = vec![
        over("collision_key", names.concat(), lengths(), |name| {
            _ = black_box(&*collision_key(name.as_bytes()))
        }),
        over("KeyBuffer", names.concat(), lengths(), move |name| _ = black_box(buffer.key(name.as_bytes()))),
        over("literal formula", names.concat(), lengths(), |name| _ = black_box(keys::shipped(name))),
        // The chain that `caseless::compatibility_caseless_match` compares by.
        over("caseless", names.concat(), lengths(), move |name| {
            text.clear();
            text.extend(name.nfd().default_case_fold().nfkd().default_case_fold().nfkd());
            black_box(&text);
        }),
    ];
    if let Some(mut icu) = Icu4c::load() {
        // ICU4C is handed its own encoding for nothing, and reuses its output buffer.
        let wide: Vec<Vec<u16>> = names.iter().map(|name| name.encode_utf16().collect()).collect();
        entrants.push(over(
            &format!("ICU4C {}", icu.version),
            wide.concat(),
            wide.iter().map(Vec::len),
            move |name| _ = black_box(icu.nfkc_casefold(name)),
        ));
    }
    Contest { title: format!("key, {title}"), items: NAMES, entrants }
}

/// Each entrant reads its own copy of the names, packed, so that none finds them better placed in memory.
fn over<T: Index<Range<usize>> + 'static>(
    name: &str,
    packed: T,
    lengths: impl Iterator<Item = usize>,
    mut key: impl FnMut(&T::Output) + 'static,
) -> Entrant {
    let names: Vec<_> = lengths.scan(0, |end, len| Some(replace(end, *end + len)..*end)).collect();
    entrant(name, move |lap| {
        for part in names.chunks(NAMES_A_LAP) {
            part.iter().for_each(|name| key(&packed[name.clone()]));
            lap();
        }
    })
}

/// `respell key` pays for starting a process; its peer runs in this one.
pub fn filter() -> Contest {
    let mut names: Vec<String> =
        SETS.iter().flat_map(|(_, words)| generate(words, LINES.div_ceil(SETS.len()))).collect();
    fastrand::Rng::with_seed(1).shuffle(&mut names);
    let mut file = NamedTempFile::new().unwrap();
    file.write_all(names[..LINES].join("\n").as_bytes()).unwrap();
    let ours = Rc::new(file);
    let theirs = Rc::clone(&ours);
    let respell = move |lap: Lap| {
        let mut command = Command::new(env!("CARGO_BIN_EXE_respell"));
        command.arg("key").stdin(File::open(ours.path()).unwrap()).stdout(Stdio::null());
        assert!(command.status().unwrap().success());
        lap();
    };
    let plain = move |lap: Lap| {
        let mut out = BufWriter::new(io::sink());
        for line in BufReader::new(File::open(theirs.path()).unwrap()).lines() {
            writeln!(out, "{}", black_box(keys::shipped(&line.unwrap()))).unwrap();
        }
        lap();
    };
    let entrants = vec![entrant("respell key", respell), entrant("literal line filter", plain)];
    Contest { title: "a million mixed lines".into(), items: LINES, entrants }
}
