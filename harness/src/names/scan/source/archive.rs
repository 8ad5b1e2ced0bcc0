//! Tar and zip archives, told by their first bytes.

use std::cell::Cell;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Cursor, Read, Seek, SeekFrom};
use std::path::Path;

use ruzstd::decoding::errors::{FrameDecoderError, ReadFrameHeaderError};
use ruzstd::decoding::{BlockDecodingStrategy, FrameDecoder};

use super::{Fault, Origin};
use crate::names::scan::tree::{Builder, EntryType};

const BLOCK: u64 = 512;
/// The `tar` crate holds an entry's long names and attributes in memory.
const MOST_BETWEEN_ENTRIES: (u64, &str) = (16 << 20, "16 MiB of headers and padding for one entry");
/// All of a compressed archive has to be decompressed to find its names.
const MOST_DECOMPRESSED: (u64, &str) = (64 << 30, "64 GiB when decompressed");

pub fn read(path: &Path, tree: &mut Builder) -> Result<Origin, Fault> {
    let mut file = File::open(path)?;
    let metadata = file.metadata()?;
    let mut start = Vec::new();
    (&mut file).take(BLOCK).read_to_end(&mut start)?;
    let whole = BufReader::with_capacity(1 << 16, Cursor::new(start.clone()).chain(&file));
    let decompressed: Box<dyn Read> = match start[..] {
        _ if is_tar(&start) && metadata.is_file() => {
            (&file).rewind()?;
            return read_plain_tar(&file, metadata.len(), tree);
        }
        _ if is_tar(&start) => return read_tar_stream(whole, false, tree),
        [0x1f, 0x8b, ..] => Box::new(flate2::bufread::MultiGzDecoder::new(whole)),
        [b'B', b'Z', b'h', ..] => Box::new(bzip2::bufread::MultiBzDecoder::new(whole)),
        [0xfd, b'7', b'z', b'X', b'Z', 0, ..] => Box::new(lzma_rust2::XzReader::new(whole, true)),
        [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..] => {
            Box::new(Zstd { source: whole, frame: FrameDecoder::new() })
        }
        // A zip is read from its end, and may follow a script or a program.
        _ => return read_zip(&file, start.starts_with(b"PK"), tree),
    };
    read_tar_stream(decompressed, true, tree)
}

/// Old archives have no magic, but every header has a checksum. An empty one is all zeros.
fn is_tar(start: &[u8]) -> bool {
    start.len() as u64 == BLOCK && {
        let (stated, mut summed) =
            (tar::Header::from_byte_slice(start), tar::Header::from_byte_slice(start).clone());
        summed.set_cksum();
        stated.cksum().ok() == summed.cksum().ok() || start.iter().all(|&byte| byte == 0)
    }
}

fn damaged(error: impl ToString) -> Fault {
    Fault::Damaged(error.to_string())
}

fn read_zip(file: &File, is_announced: bool, tree: &mut Builder) -> Result<Origin, Fault> {
    let opened = zip::ZipArchive::new(BufReader::new(file));
    let mut archive = opened.map_err(|error| if is_announced { damaged(error) } else { Fault::NoArchive })?;
    for index in 0..archive.len() {
        let entry = archive.by_index_raw(index).map_err(damaged)?;
        // Many writers use UTF-8 without saying so. Other bytes are of code page 437.
        let name = match str::from_utf8(entry.name_raw()) {
            Ok(name) => name.into(),
            Err(_) => entry.name().map_err(damaged)?,
        };
        tree.add(name.as_bytes(), if entry.is_symlink() { EntryType::Link } else { EntryType::Other })?;
    }
    Ok(Origin::Zip)
}

fn read_plain_tar(file: &File, length: u64, tree: &mut Builder) -> Result<Origin, Fault> {
    let meter = Meter::default();
    let mut archive = tar::Archive::new(Metered(file, &meter));
    archive.set_ignore_zeros(true);
    let end = add_entries(archive.entries_with_seek()?, &meter, u64::MAX, tree)?;
    check_end(end, length)
}

fn read_tar_stream(mut stream: impl Read, is_compressed: bool, tree: &mut Builder) -> Result<Origin, Fault> {
    let (meter, mut start) = (Meter::default(), Vec::new());
    (&mut stream).take(BLOCK).read_to_end(&mut start).map_err(damaged)?;
    if !is_tar(&start) {
        return Err(Fault::NoArchive);
    }
    let mut archive = tar::Archive::new(Metered(Cursor::new(start).chain(stream), &meter));
    // So it reads on to the end, where the checksums are, and finds archives that were joined.
    archive.set_ignore_zeros(true);
    let end = add_entries(archive.entries()?, &meter, MOST_DECOMPRESSED.0, tree)?;
    // The compression vouches for the length. Some image layers and packages leave the last blocks out.
    if is_compressed { Ok(Origin::Tar) } else { check_end(end, meter.position.get()) }
}

/// Only the block of zeros after the last entry tells an archive from the first part of one.
fn check_end(entries_end: u64, length: u64) -> Result<Origin, Fault> {
    if length >= entries_end.saturating_add(BLOCK) {
        Ok(Origin::Tar)
    } else {
        Err(damaged("it is cut short"))
    }
}

/// Returns where the last entry ends.
fn add_entries(
    entries: tar::Entries<'_, impl Read>,
    meter: &Meter,
    most: u64,
    tree: &mut Builder,
) -> Result<u64, Fault> {
    let fault =
        |error| if meter.is_past_limit() { Fault::TooLarge(MOST_BETWEEN_ENTRIES.1) } else { damaged(error) };
    for entry in entries {
        let mut entry = entry.map_err(fault)?;
        let kind = entry.header().entry_type();
        let stored =
            if kind.is_gnu_sparse() { entry.header().entry_size().map_err(fault)? } else { entry.size() };
        let end =
            meter.position.get().saturating_add(stored).checked_next_multiple_of(BLOCK).unwrap_or(u64::MAX);
        if end > most {
            return Err(Fault::TooLarge(MOST_DECOMPRESSED.1));
        }
        meter.entries_end.set(end);
        let entry_type = match kind.as_byte() {
            // Attributes of the whole archive, and its label.
            b'g' | b'V' => continue,
            b'5' => EntryType::Directory,
            b'2' => EntryType::Link,
            _ => EntryType::Other,
        };
        let mut attributes = entry.pax_extensions().map_err(fault)?.into_iter().flatten().flatten();
        let sparse_name =
            attributes.find(|it| it.key_bytes() == b"GNU.sparse.name").map(|it| it.value_bytes().to_vec());
        tree.add(&sparse_name.map_or_else(|| entry.path_bytes(), Into::into), entry_type)?;
    }
    Ok(meter.entries_end.get())
}

/// How far an archive has been read.
#[derive(Default)]
struct Meter {
    position: Cell<u64>,
    entries_end: Cell<u64>,
}

impl Meter {
    fn is_past_limit(&self) -> bool {
        self.position.get().saturating_sub(self.entries_end.get()) > MOST_BETWEEN_ENTRIES.0
    }
}

struct Metered<'a, R>(R, &'a Meter);

impl<R: Read> Read for Metered<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.1.is_past_limit() {
            return Err(io::ErrorKind::FileTooLarge.into());
        }
        self.0.read(buffer).inspect(|&count| self.1.position.update(|position| position + count as u64))
    }
}

impl<R: Seek> Seek for Metered<'_, R> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.0.seek(to).inspect(|&position| self.1.position.set(position))
    }
}

/// Every frame of a zstd stream. `ruzstd`'s own reader stops after one, and checks no checksum.
struct Zstd<R> {
    source: R,
    frame: FrameDecoder,
}

impl<R: BufRead> Read for Zstd<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let Self { source, frame } = self;
        while frame.can_collect() == 0 {
            if !frame.is_finished() {
                frame
                    .decode_blocks(&mut *source, BlockDecodingStrategy::UptoBlocks(1))
                    .map_err(io::Error::other)?;
                continue;
            }
            if frame
                .get_checksum_from_data()
                .is_some_and(|stated| Some(stated) != frame.get_calculated_checksum())
            {
                return Err(io::Error::other("its checksum is wrong"));
            }
            if source.fill_buf()?.is_empty() {
                return Ok(0);
            }
            match frame.reset(&mut *source) {
                Err(FrameDecoderError::ReadFrameHeaderError(ReadFrameHeaderError::SkipFrame {
                    length,
                    ..
                })) => {
                    io::copy(&mut source.take(length.into()), &mut io::sink())?;
                }
                begun => begun.map_err(io::Error::other)?,
            }
        }
        frame.read(buffer)
    }
}
