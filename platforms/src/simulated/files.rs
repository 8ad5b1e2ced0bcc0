//! The backing files that programs have open.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, IoSlice};
use std::os::fd::AsRawFd;
use std::os::unix::fs::FileExt;
use std::sync::Arc;

use fuser::{FileHandle, OpenFlags};
use rustix::fs::OFlags;
use rustix::io::{Errno, ReadWriteFlags, pwritev2};

#[derive(Default)]
pub struct OpenFiles {
    files: HashMap<FileHandle, Arc<File>>,
    buffer: Vec<u8>,
}

/// Those of a caller's flags that are for the backing file. The kernel sees to the others.
pub fn backing_flags(flags: OpenFlags) -> OFlags {
    OFlags::from_bits_retain(flags.0.cast_unsigned()) & OFlags::ACCMODE | OFlags::CLOEXEC
}

impl OpenFiles {
    pub fn add(&mut self, file: Arc<File>) -> FileHandle {
        let handle = FileHandle(file.as_raw_fd() as u64);
        self.files.insert(handle, file);
        handle
    }

    pub fn get(&self, handle: FileHandle) -> io::Result<&File> {
        Ok(self.files.get(&handle).ok_or(Errno::BADF)?)
    }

    pub fn remove(&mut self, handle: FileHandle) {
        self.files.remove(&handle);
    }

    /// The kernel takes a short answer for the end of the file.
    pub fn read(&mut self, handle: FileHandle, offset: u64, size: usize) -> io::Result<&[u8]> {
        let file = self.files.get(&handle).ok_or(Errno::BADF)?;
        self.buffer.resize(size.max(self.buffer.len()), 0);
        let mut length = 0;
        while length < size {
            match file.read_at(&mut self.buffer[length..size], offset + length as u64)? {
                0 => break,
                more => length += more,
            }
        }
        Ok(&self.buffer[..length])
    }

    /// With no offset it appends: a shared file may have grown since the kernel last asked.
    pub fn write(&self, handle: FileHandle, offset: Option<u64>, data: &[u8]) -> io::Result<usize> {
        let flags = if offset.is_some() { ReadWriteFlags::empty() } else { ReadWriteFlags::APPEND };
        Ok(pwritev2(self.get(handle)?, &[IoSlice::new(data)], offset.unwrap_or(0), flags)?)
    }
}
