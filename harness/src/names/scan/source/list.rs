//! Paths as `find`, `git ls-files` or a text editor give them.

use std::io::{BufRead, BufReader, Read};

use super::{Fault, Origin};
use crate::names::scan::tree::{Builder, EntryType, LONGEST_PATH};
use crate::utf16;

/// Git may write each byte of a path as four.
const LONGEST_RECORD: u64 = 4 * LONGEST_PATH as u64 + 8;

pub fn read(input: impl BufRead, nul: bool, tree: &mut Builder) -> Result<Origin, Fault> {
    if nul {
        for_each_record(input, 0, |path| Ok(tree.add(path, EntryType::Other)?))?;
        return Ok(Origin::List);
    }
    let mut number = 0;
    for_each_record(utf16::decoded(input)?, b'\n', |line| {
        number += 1;
        let line = line.strip_suffix(b"\r").unwrap_or(line);
        let line = line.strip_prefix("\u{feff}".as_bytes()).filter(|_| number == 1).unwrap_or(line);
        match tree.add(unquoted(line).as_deref().unwrap_or(line), EntryType::Other) {
            Err(_) if line.contains(&0) => Err(Fault::NulInLine(number)),
            added => Ok(added?),
        }
    })?;
    Ok(Origin::List)
}

/// Gives `take` each record that is not empty. One that is too long for a path comes cut short.
pub fn for_each_record(
    input: impl Read,
    end: u8,
    mut take: impl FnMut(&[u8]) -> Result<(), Fault>,
) -> Result<(), Fault> {
    let (mut input, mut record) = (BufReader::with_capacity(1 << 16, input), Vec::new());
    while (&mut input).take(LONGEST_RECORD).read_until(end, &mut record)? > 0 {
        match record.strip_suffix(&[end]).unwrap_or(&record) {
            b"" => {}
            record => take(record)?,
        }
        record.clear();
    }
    Ok(())
}

/// A path that git has quoted, as it does any with an odd byte (`core.quotePath` in `git-config(1)`).
fn unquoted(line: &[u8]) -> Option<Vec<u8>> {
    let mut rest = line.strip_prefix(b"\"")?.strip_suffix(b"\"").filter(|inner| inner.contains(&b'\\'))?;
    let mut path = Vec::new();
    loop {
        let (byte, length) = match *rest {
            [] => return Some(path),
            [b'\\', a @ b'0'..=b'3', b @ b'0'..=b'7', c @ b'0'..=b'7', ..] => {
                ((a & 7) << 6 | (b & 7) << 3 | c & 7, 4)
            }
            [b'\\', byte @ (b'\\' | b'"'), ..] => (byte, 2),
            [b'\\', letter, ..] => (7 + b"abtnvfr".iter().position(|&it| it == letter)? as u8, 2),
            [byte, ..] => (byte, 1),
        };
        path.push(byte);
        rest = &rest[length..];
    }
}
