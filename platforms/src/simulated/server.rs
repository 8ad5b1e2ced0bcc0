//! The thread that mounts the filesystem, and serves it until it is unmounted.

use std::io;
use std::os::fd::AsFd;
use std::path::Path;
use std::sync::mpsc;

use fuser::{Config, MountOption, Session, SessionACL};
use respell_corpus::Provenance;
use respell_model::filesystem::Model;
use rustix::fs::Mode;
use rustix::process::{Resource, Rlimit, geteuid, getrlimit, setrlimit, umask};

use super::fuse::Simulator;
use super::spin::Spinner;
use super::tree::{Backing, Tree};
use crate::namespace::with_right_to_mount;

/// Returns once it is mounted. It goes with the volume's directory, which is its source in the table of mounts.
pub fn mount(model: Model, backing: Backing, point: &Path, volume: &Path) -> io::Result<()> {
    let mut config = Config::default();
    config.mount_options = vec![
        MountOption::DefaultPermissions,
        MountOption::Subtype(Provenance::SIMULATOR.trim_start_matches("fuse.").into()),
        MountOption::FSName(volume.to_string_lossy().into()),
    ];
    // Root's programs may take another user.
    config.acl = if geteuid().is_root() { SessionACL::All } else { SessionACL::Owner };
    // Each file that any program has open on the volume is open here too.
    let Rlimit { current, maximum } = getrlimit(Resource::Nofile);
    setrlimit(Resource::Nofile, Rlimit { current: current.max(maximum.min(Some(1 << 16))), maximum })?;

    keep_buffers_untouched();

    let (point, (tell, told)) = (point.to_owned(), mpsc::channel());
    std::thread::Builder::new().name("simulated".into()).spawn(move || {
        let mount = || {
            let simulator = Simulator::new(Tree::new(model, &backing)?);
            let spinner = simulator.spinner.clone();
            let session = with_right_to_mount(|| Session::new(simulator, point, &config))?;
            let device = session.as_fd().try_clone_to_owned()?;
            let _ = spinner.lock().map(|mut spinner| spinner.replace(Spinner::new(device)));
            Ok(session)
        };
        match set_apart().and_then(|()| mount()) {
            Ok(session) => drop((tell.send(Ok(())), session.run())),
            Err(error) => drop(tell.send(Err(error))),
        }
    })?;
    told.recv().map_err(io::Error::other)?
}

/// `fuser` asks for 16 MB of zeros twice a mount, and uses little. After the first, glibc would serve that
/// from its heap and write every page, which each later `fork` of this process would then pay for.
#[cfg_attr(target_env = "gnu", expect(unsafe_code, reason = "it is a call to the C library"))]
fn keep_buffers_untouched() {
    #[cfg(target_env = "gnu")]
    for parameter in [libc::M_MMAP_THRESHOLD, libc::M_TRIM_THRESHOLD] {
        // SAFETY: it takes two numbers, and the allocator's own lock.
        unsafe { libc::mallopt(parameter, 8 << 20) };
    }
}

/// Gives this thread its own umask and descriptors, and no signals, whose handlers would use the others'.
///
/// After `kill -9` a thread that waits for this one's answer is freed only when `/dev/fuse` is closed.
/// If it shared that descriptor, it would wait for ever.
#[expect(unsafe_code, reason = "they are system calls")]
fn set_apart() -> io::Result<()> {
    // SAFETY: the set is filled before it is read, and nothing on this thread has a descriptor yet.
    let failed = unsafe {
        let mut signals = std::mem::zeroed();
        libc::sigfillset(&mut signals);
        libc::pthread_sigmask(libc::SIG_BLOCK, &signals, std::ptr::null_mut());
        libc::unshare(libc::CLONE_FS) != 0
            || libc::syscall(libc::SYS_close_range, 3, libc::c_uint::MAX, libc::CLOSE_RANGE_UNSHARE) != 0
    };
    if failed {
        return Err(io::Error::last_os_error());
    }
    // The kernel has applied the caller's.
    umask(Mode::empty());
    Ok(())
}
