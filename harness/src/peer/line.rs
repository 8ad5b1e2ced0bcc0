//! Reading lines of JSON, for either end of a conversation.

use std::io::{self, BufRead, Read};

use serde::de::DeserializeOwned;

/// The most bytes in one line, its end included.
pub const LONGEST_LINE: usize = 1 << 20;

/// The next line, or `None` at the end. One past the limit is an error, and is not read to its end.
pub fn read_line(input: &mut impl BufRead) -> io::Result<Option<Vec<u8>>> {
    let mut line = Vec::new();
    match input.take(LONGEST_LINE as u64 + 1).read_until(b'\n', &mut line)? {
        0 => Ok(None),
        1..=LONGEST_LINE => Ok(Some(line)),
        _ => Err(io::Error::other(format!("it is longer than the limit of {} MiB", LONGEST_LINE >> 20))),
    }
}

/// Reads a line as JSON. PowerShell and .NET start their output with a byte order mark.
pub fn parse_line<T: DeserializeOwned>(line: &[u8]) -> serde_json::Result<T> {
    serde_json::from_slice(line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line))
}
