//! Systems on which respell makes no volume.

use std::io;
use std::path::Path;

use respell_corpus::Provenance;

pub fn describe(_: &Path) -> io::Result<Provenance> {
    Ok(Provenance { kernel: std::env::consts::OS.into(), ..Provenance::default() })
}
