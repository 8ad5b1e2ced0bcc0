//! Sets a run's threads apart from one another, where the system can.

use crate::gates::{GateUnderTest, Origin};

/// An embedded gate may share descriptors among threads, and start threads that outlive the run.
pub fn can_be_set_apart(tested: &GateUnderTest) -> bool {
    !matches!(tested.origin, Origin::Embedded)
}

/// Keeps this thread's open files out of the children that other threads start.
///
/// A child holds all of its parent's descriptors from its fork to its exec, so a file that a case
/// has closed would still be open. exfat-fuse 1.3 aborts if such a file is replaced under another spelling.
#[cfg_attr(target_os = "linux", expect(unsafe_code, reason = "it is a system call"))]
pub fn own_descriptors(tested: &GateUnderTest) {
    if can_be_set_apart(tested) {
        #[cfg(target_os = "linux")]
        // SAFETY: what a run's threads share was opened before they began, and they hand back only records.
        let _ = unsafe { rustix::thread::unshare_unsafe(rustix::thread::UnshareFlags::FILES) };
    }
}

/// Keeps this thread on the next core, and with it the FUSE drivers and children that it starts.
///
/// They take turns with it a hundred times a case, and waking another core costs more than a turn.
#[cfg(target_os = "linux")]
pub fn own_core(tested: &GateUnderTest) {
    use std::sync::atomic::{AtomicUsize, Ordering};

    use rustix::thread::{CpuSet, sched_getaffinity, sched_setaffinity};

    static TAKEN: AtomicUsize = AtomicUsize::new(0);
    if let (true, Ok(allowed)) = (can_be_set_apart(tested), sched_getaffinity(None)) {
        let cores: Vec<_> = (0..CpuSet::MAX_CPU).filter(|&core| allowed.is_set(core)).collect();
        // Runs side by side start at different cores.
        let next = std::process::id() as usize + TAKEN.fetch_add(1, Ordering::Relaxed);
        let mut one = CpuSet::new();
        one.set(cores[next % cores.len()]);
        let _ = sched_setaffinity(None, &one);
    }
}

#[cfg(not(target_os = "linux"))]
pub fn own_core(_: &GateUnderTest) {}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use std::sync::Barrier;

    use respell_platforms::tool::Tool;
    use respell_platforms::{Skip, live};

    #[test]
    fn a_file_that_a_worker_has_open_is_not_another_threads_to_hand_to_a_child() {
        let (directory, both) = (tempfile::tempdir().unwrap(), Barrier::new(2));
        let path = directory.path().canonicalize().unwrap().join("file");
        let holds = || {
            let mut open = std::fs::read_dir("/proc/thread-self/fd").unwrap().flatten();
            open.any(|descriptor| descriptor.path().read_link().is_ok_and(|target| target == path))
        };
        let tried = Tool::find("unshare").and_then(|unshare| unshare.run(|command| command.arg("true")));
        let allowed = tried.map_err(|error| Skip::new(error.to_string(), "leave the container"));
        let Some(_) = live("unshare", allowed) else { return };
        let held = std::thread::scope(|scope| {
            let worker = scope.spawn(|| {
                super::own_descriptors(&super::GateUnderTest::built_in("production").unwrap());
                let _file = std::fs::File::create(&path);
                both.wait();
                (holds(), both.wait()).0
            });
            both.wait();
            let here = holds();
            both.wait();
            (worker.join().unwrap(), here)
        });
        assert_eq!(held, (true, false));
    }
}
