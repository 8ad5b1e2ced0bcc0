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

/// Does `work` on the least busy core, and keeps there the FUSE drivers and children that it starts.
///
/// They take turns with it a hundred times a case, and waking another core costs more than a turn.
#[cfg(target_os = "linux")]
pub fn on_one_core<T>(tested: &GateUnderTest, work: impl FnOnce() -> T) -> T {
    use std::sync::{Mutex, PoisonError};

    use rustix::thread::{CpuSet, sched_getaffinity, sched_setaffinity};

    static USERS: Mutex<[usize; CpuSet::MAX_CPU]> = Mutex::new([0; CpuSet::MAX_CPU]);
    let users = || USERS.lock().unwrap_or_else(PoisonError::into_inner);
    let (true, Ok(allowed)) = (can_be_set_apart(tested), sched_getaffinity(None)) else { return work() };
    let mut cores: Vec<_> = (0..CpuSet::MAX_CPU).filter(|&core| allowed.is_set(core)).collect();
    // Runs side by side start at different cores.
    let first = std::process::id() as usize % cores.len();
    cores.rotate_left(first);
    let mut counts = users();
    let core = cores.into_iter().min_by_key(|&core| counts[core]).unwrap_or_default();
    counts[core] += 1;
    drop(counts);

    let mut one = CpuSet::new();
    one.set(core);
    let _ = sched_setaffinity(None, &one);
    let done = work();
    let _ = sched_setaffinity(None, &allowed);
    users()[core] -= 1;
    done
}

#[cfg(not(target_os = "linux"))]
pub fn on_one_core<T>(_: &GateUnderTest, work: impl FnOnce() -> T) -> T {
    work()
}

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
