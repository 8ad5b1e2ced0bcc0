//! New names that could become an absent deny, though they do not share its key.

use std::ffi::OsStr;

use super::deny::{DenyRule, Walked};
use crate::Reason;
use crate::path::Disk;

/// Judges the first name that creating `path` would make, if `place` lacks one in the same directory.
pub fn judge(path: &Walked, place: &Walked, deny: &DenyRule, disk: &Disk) -> Result<(), Reason> {
    let ((here, created), (there, absent)) = (path.split_existing(), place.split_existing());
    let (Some(name), Some(denied)) = (created.first(), absent.first()) else { return Ok(()) };
    let (name, is_beside) = (name.stored(), || disk.is_directory(place.existing.last) && here.is(there));
    if name.to_str().is_none() && is_beside() {
        Err(Reason::UndecodableName { name: name.into(), deny: deny.path.clone() })
    } else if could_be_shortened_to(name, denied.stored()) && is_beside() {
        Err(Reason::ShortName { name: name.into(), deny: deny.path.clone() })
    } else {
        Ok(())
    }
}

/// An 8.3 alias has `~` and a number, and may be a hash of all but the name's first letter or digit.
/// Linux, `vfat_create_shortname` in `fs/fat/namei_vfat.c`; Samba, `source3/smbd/mangle_hash2.c`.
fn could_be_shortened_to(name: &OsStr, alias: &OsStr) -> bool {
    let alias = alias.as_encoded_bytes();
    let first = name.as_encoded_bytes().iter().find(|byte| !matches!(byte, b'.' | b' '));
    alias.windows(2).any(|pair| matches!(pair, [b'~', b'1'..=b'9']))
        && first.is_none_or(|first| !first.is_ascii_alphanumeric() || first.eq_ignore_ascii_case(&alias[0]))
}
