//! `respell key --emit`: the key and a deny list as a module in another language, with the gate's own table in it.

use respell_gate::{KeyBuffer, mark_class};

const LINE_WIDTH: usize = 100;

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Language {
    /// Python 3.9 or later
    Python,
    /// An ES module
    Javascript,
}

impl Language {
    pub fn module(self) -> String {
        let template = match self {
            Self::Python => include_str!("collision_key.py"),
            Self::Javascript => include_str!("collision_key.mjs"),
        };
        let (keys, classes) = tables();
        template
            .replace("@VERSION@", env!("CARGO_PKG_VERSION"))
            .replace("@KEYS@", &spans(&keys))
            .replace("@CLASSES@", &spans(&classes))
    }
}

/// Code points in order, each with some numbers.
type Mapping = Vec<(u32, Vec<u32>)>;

/// The key of each character that is not its own, and the class of each mark that is.
fn tables() -> (Mapping, Mapping) {
    let (mut keys, mut classes) = (Mapping::new(), Mapping::new());
    let mut buffer = KeyBuffer::new();
    // The templates decompose Hangul syllables by arithmetic.
    for c in ('\0'..'\u{ac00}').chain('\u{d7a4}'..=char::MAX) {
        let mut bytes = [0; 4];
        let name = c.encode_utf8(&mut bytes).as_bytes();
        let key = buffer.key(name);
        if key != name {
            keys.push((c.into(), String::from_utf8_lossy(key).chars().map(u32::from).collect()));
        } else if mark_class(c) != 0 {
            classes.push((c.into(), vec![mark_class(c).into()]));
        }
    }
    (keys, classes)
}

/// Words such as `df=73+73` and `200b-200f=`, in hex, wrapped into lines.
fn spans(table: &Mapping) -> String {
    let mut lines: Vec<String> = Vec::new();
    for span in table.chunk_by(|a, b| a.0 + 1 == b.0 && a.1 == b.1) {
        let (first, numbers) = &span[0];
        let last = span[1..].last().map_or_else(String::new, |(last, _)| format!("-{last:x}"));
        let numbers: Vec<_> = numbers.iter().map(|number| format!("{number:x}")).collect();
        let word = format!("{first:x}{last}={}", numbers.join("+"));
        match lines.last_mut().filter(|line| line.len() + word.len() < LINE_WIDTH) {
            Some(line) => line.extend([" ", &word]),
            None => lines.push(word),
        }
    }
    lines.join("\n")
}
