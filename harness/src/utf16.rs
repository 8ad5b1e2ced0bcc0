//! Lists of names as Windows PowerShell's `>` and Notepad save them.

use std::io::{self, BufRead, Cursor, Read};

/// Such a list is held whole.
const MOST_BYTES: u64 = 1 << 30;

/// The input as UTF-8, if it begins as lines of UTF-16 do, and otherwise as it is.
pub fn decoded<'a>(mut input: impl BufRead + 'a) -> io::Result<Box<dyn Read + 'a>> {
    let unit = match input.fill_buf()? {
        [0xff, 0xfe, ..] | [1..=0xff, 0, 1..=0xff, 0, ..] => u16::from_le_bytes,
        [0xfe, 0xff, ..] | [0, 1..=0xff, 0, 1..=0xff, ..] => u16::from_be_bytes,
        _ => return Ok(Box::new(input)),
    };
    let mut bytes = Vec::new();
    if input.take(MOST_BYTES + 1).read_to_end(&mut bytes)? as u64 > MOST_BYTES {
        return Err(io::Error::other("the input is UTF-16, and larger than the limit of 1 GiB"));
    }
    let (units, rest) = bytes.as_chunks();
    let text: Result<String, _> = char::decode_utf16(units.iter().copied().map(unit)).collect();
    let text = text.ok().filter(|text| rest.is_empty() && !text.contains('\0'));
    let text = text
        .ok_or_else(|| io::Error::other("the input begins as UTF-16 does, but is not; save it as UTF-8"))?;
    Ok(Box::new(Cursor::new(text)))
}
