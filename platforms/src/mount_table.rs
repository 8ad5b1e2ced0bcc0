//! The kernel's table of mounts, through the C library. The crates for it take paths for UTF-8.
#![expect(unsafe_code, reason = "rustix does not wrap getmntent")]

use std::ffi::{CStr, OsStr};
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;

#[derive(Debug, Default)]
pub struct Mount {
    pub source: PathBuf,
    pub point: PathBuf,
    pub filesystem: String,
    pub options: String,
}

/// Every mount that this process sees, oldest first.
pub fn all() -> io::Result<Vec<Mount>> {
    // Room for one line, which for an overlay names each of its layers.
    let mut line = Vec::with_capacity(4 << 20);
    let mut mounts = Vec::new();
    // SAFETY: the stream is checked and closed once, and an entry's strings lie in `line` until the next call.
    unsafe {
        let (table, mut entry) =
            (libc::setmntent(c"/proc/self/mounts".as_ptr(), c"re".as_ptr()), std::mem::zeroed());
        if table.is_null() {
            return Err(io::Error::last_os_error());
        }
        while !libc::getmntent_r(table, &mut entry, line.as_mut_ptr(), line.capacity() as _).is_null() {
            let [source, point, filesystem, options] =
                [entry.mnt_fsname, entry.mnt_dir, entry.mnt_type, entry.mnt_opts]
                    .map(|field| OsStr::from_bytes(CStr::from_ptr(field).to_bytes()));
            mounts.push(Mount {
                source: source.into(),
                point: point.into(),
                filesystem: filesystem.display().to_string(),
                options: options.display().to_string(),
            });
        }
        libc::endmntent(table);
    }
    Ok(mounts)
}
