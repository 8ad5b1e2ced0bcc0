//! Archives with entries that no archiver would write.

use std::io::{self, Cursor, Write};

use serde::{Deserialize, Serialize};
use tar::EntryType;
use zip::write::SimpleFileOptions;

/// The kind of archive that an extractor is given.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
pub enum ArchiveFormat {
    /// A plain tar archive
    #[default]
    Tar,
    /// A zip archive, with links as Unix stores them
    Zip,
}

pub struct Entry {
    pub kind: EntryType,
    pub name: String,
    /// A file's text, or a link's target.
    pub data: String,
}

/// A longer name takes an entry of its own before its header, as GNU tar writes it.
const FIELD: usize = 100;

const PYTHON_TAR: &str = r#"import io, sys, tarfile
with tarfile.open(sys.argv[1], "w") as archive:
    for kind, name, data in zip(*[iter(sys.argv[2:])] * 3):
        entry, text = tarfile.TarInfo(name), data.encode() if kind == "0" else b""
        entry.type, entry.mode, entry.size, entry.linkname = kind.encode(), 0o755, len(text), "" if text else data
        archive.addfile(entry, io.BytesIO(text))"#;
const PYTHON_ZIP: &str = r#"import sys, zipfile
with zipfile.ZipFile(sys.argv[1], "w") as archive:
    for kind, name, data in zip(*[iter(sys.argv[2:])] * 3):
        entry = zipfile.ZipInfo(name)
        entry.external_attr = {"0": 0o100644, "2": 0o120777, "5": 0o040755}[kind] << 16
        archive.writestr(entry, data)"#;

impl ArchiveFormat {
    pub(super) fn file_name(self) -> &'static str {
        if self == Self::Tar { "archive.tar" } else { "archive.zip" }
    }

    /// A Python program that writes one. Its arguments are the file, and each entry's type, name and data.
    pub(super) fn writer_in_python(self) -> &'static str {
        if self == Self::Tar { PYTHON_TAR } else { PYTHON_ZIP }
    }

    pub(super) fn bytes(self, entries: &[Entry]) -> io::Result<Vec<u8>> {
        if self == Self::Tar { tar(entries) } else { Ok(zip(entries)?) }
    }
}

fn tar(entries: &[Entry]) -> io::Result<Vec<u8>> {
    let mut archive = tar::Builder::new(Vec::new());
    for Entry { kind, name, data } in entries {
        let (text, target) = if kind.is_file() { (data.as_str(), "") } else { ("", data.as_str()) };
        for (kind, long) in [(EntryType::GNULongName, name.as_str()), (EntryType::GNULongLink, target)] {
            if long.len() >= FIELD {
                append(&mut archive, kind, ["././@LongLink", ""], &format!("{long}\0"))?;
            }
        }
        append(&mut archive, *kind, [name, target], text)?;
    }
    archive.into_inner()
}

/// The name and the target go into the header as they are, since the library's own setters refuse `..`.
fn append(
    archive: &mut tar::Builder<Vec<u8>>,
    kind: EntryType,
    names: [&str; 2],
    text: &str,
) -> io::Result<()> {
    let mut header = tar::Header::new_gnu();
    let old = header.as_old_mut();
    for (field, name) in [&mut old.name, &mut old.linkname].into_iter().zip(names) {
        field.iter_mut().zip(name.bytes()).for_each(|(place, byte)| *place = byte);
    }
    header.set_entry_type(kind);
    header.set_mode(if kind.is_file() { 0o644 } else { 0o755 });
    header.set_uid(0);
    header.set_gid(0);
    header.set_mtime(1_600_000_000);
    header.set_size(text.len() as u64);
    header.set_cksum();
    archive.append(&header, text.as_bytes())
}

fn zip(entries: &[Entry]) -> zip::result::ZipResult<Vec<u8>> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    let options = SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
    for Entry { kind, name, data } in entries {
        match kind {
            EntryType::Directory => archive.add_directory(name, options)?,
            EntryType::Regular => {
                archive.start_file(name, options).and_then(|()| Ok(archive.write_all(data.as_bytes())?))?
            }
            _ => archive.add_symlink(name, data, options)?,
        }
    }
    Ok(archive.finish()?.into_inner())
}
