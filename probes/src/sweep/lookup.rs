//! Whether a name finds the one file of a pair's directory.

use std::io::{self, ErrorKind};

use respell_corpus::Name;
use respell_corpus::sweep::Reply;

use super::directory::Directory;
use super::refusal::refusal;

/// That file's tag.
pub const TAG: usize = 1;

pub fn look_up(directory: &Directory, name: &Name) -> io::Result<Reply> {
    Ok(match directory.tag(name) {
        Ok(Some(TAG)) => Reply::Same,
        Ok(_) => Reply::Distinct,
        Err(error) if error.kind() == ErrorKind::NotFound => Reply::Distinct,
        Err(error) => Reply::Error(refusal(error, name)?),
    })
}
