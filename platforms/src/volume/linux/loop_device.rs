//! Loop devices that detach themselves, so that not even `kill -9` leaves one unused.
#![allow(unsafe_code, reason = "rustix has no loop ioctls")]

use std::fs::File;
use std::io;
use std::os::fd::AsRawFd;
use std::path::{Path, PathBuf};

use linux_raw_sys::loop_device::{LO_FLAGS_AUTOCLEAR, LOOP_CONFIGURE, LOOP_CTL_GET_FREE, loop_config};

pub const CONTROL: &str = "/dev/loop-control";

/// A block device over a file. It lasts while this value, or a mount of it, does.
pub struct LoopDevice {
    pub path: PathBuf,
    _open: File,
}

impl LoopDevice {
    /// The device keeps the image locked, which tells others when it is gone.
    pub fn attach(image: &Path) -> io::Result<Self> {
        let open = |path: &Path| File::options().read(true).write(true).open(path);
        let (control, image) = (open(CONTROL.as_ref())?, open(image)?);
        image.try_lock()?;
        // SAFETY: it holds only integers.
        let mut config: loop_config = unsafe { std::mem::zeroed() };
        (config.fd, config.info.lo_flags) = (image.as_raw_fd().cast_unsigned(), LO_FLAGS_AUTOCLEAR as u32);
        // Another process may take the free device first.
        for _ in 0..100 {
            // SAFETY: this request takes no argument.
            let number = checked(unsafe { libc::ioctl(control.as_raw_fd(), LOOP_CTL_GET_FREE as _) })?;
            let path = PathBuf::from(format!("/dev/loop{number}"));
            let device = open(&path)?;
            // SAFETY: the kernel reads one `loop_config`.
            match checked(unsafe { libc::ioctl(device.as_raw_fd(), LOOP_CONFIGURE as _, &raw const config) })
            {
                Err(error) if error.kind() == io::ErrorKind::ResourceBusy => {}
                result => return result.map(|_| Self { path, _open: device }),
            }
        }
        Err(io::ErrorKind::ResourceBusy.into())
    }
}

fn checked(result: libc::c_int) -> io::Result<libc::c_int> {
    if result < 0 { Err(io::Error::last_os_error()) } else { Ok(result) }
}
