//! A name on the command line.

use std::ffi::OsStr;

use anyhow::{Context, Result, ensure};
use respell_corpus::Name;

/// Four times what any volume here takes in UTF-16 units, so that nothing real is refused.
const MOST_BYTES: usize = 1024;

/// Reads the escapes in one file name.
pub fn parse(argument: &OsStr) -> Result<Name> {
    let name = parse_path(argument)?;
    ensure!(!name.as_bytes().contains(&b'/'), "'{name}' is a path; give one name");
    Ok(name)
}

/// Reads the escapes in a `/`-separated path. Bytes that are not UTF-8 are taken as they are.
pub fn parse_path(argument: &OsStr) -> Result<Name> {
    ensure!(argument.len() <= 10 * MOST_BYTES, "a name may have at most {MOST_BYTES} bytes");
    let typed = Name::from(argument);
    let name: Name = match argument.to_str() {
        Some(text) => text.parse().with_context(|| format!("in '{typed}'"))?,
        None => typed,
    };
    let bytes = name.as_bytes();
    ensure!(bytes.len() <= MOST_BYTES, "a name may have at most {MOST_BYTES} bytes");
    let has_a_name = name.components().any(|component| !component.is_dot_dot());
    ensure!(has_a_name && !bytes.contains(&0), "no file can be named '{name}'");
    Ok(name)
}
