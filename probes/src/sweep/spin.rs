//! Finds the names whose very lookup never returns, all in one boot.

use std::io;
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, OnceLock};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use respell_corpus::Name;

use super::directory::Directory;

/// Time is counted in ticks rather than read from a clock, which runs on while a guest is descheduled.
const TICK: Duration = Duration::from_millis(10);
/// After this many ticks on one name, another thread goes on with the next.
const TICKS_TO_SUSPECT: u32 = 5;
/// A suspect that is still not back this many ticks after the last name is spinning.
const TICKS_TO_CONFIRM: u32 = 300;

/// Looks up each name in the new, empty directory `path`, and returns those that spin.
///
/// Each leaves a thread in the kernel for good, so this belongs in a guest, which must then be
/// thrown away. On a kernel that cannot be preempted, the first such name hangs this call.
pub fn spinning_names(path: &Path, names: Vec<Name>) -> io::Result<Vec<Name>> {
    let shared = Arc::new(Lookups { directory: Directory::make(path)?, names, next: AtomicUsize::new(0) });
    let mut suspects = Vec::new();
    loop {
        let lookups = LookupThread::start(shared.clone());
        let (mut last, mut ticks) = (None, 0);
        while !lookups.thread.is_finished() && ticks < TICKS_TO_SUSPECT {
            thread::sleep(TICK);
            let now = lookups.name();
            ticks = if now.is_some() && now == last { ticks + 1 } else { 0 };
            last = now;
        }
        if lookups.thread.is_finished() {
            break;
        }
        lookups.demote();
        suspects.push(lookups);
    }
    for _ in 0..TICKS_TO_CONFIRM {
        suspects.retain(|suspect| !suspect.thread.is_finished());
        if !suspects.is_empty() {
            thread::sleep(TICK);
        }
    }
    Ok(suspects.iter().filter_map(|suspect| shared.names.get(suspect.name()?).cloned()).collect())
}

struct Lookups {
    directory: Directory,
    names: Vec<Name>,
    next: AtomicUsize,
}

/// A thread that takes names from the shared list. One that was only slow just carries on.
struct LookupThread {
    thread: JoinHandle<()>,
    state: Arc<ThreadState>,
}

#[derive(Default)]
struct ThreadState {
    /// One more than the index of the name that the thread is on.
    position: AtomicUsize,
    /// The kernel's id of the thread.
    id: OnceLock<i32>,
}

impl LookupThread {
    fn start(shared: Arc<Lookups>) -> Self {
        let state = Arc::new(ThreadState::default());
        let own = state.clone();
        let thread = thread::spawn(move || {
            let task = std::fs::read_link("/proc/thread-self").unwrap_or_default();
            own.id.get_or_init(|| task.file_name().and_then(|id| id.to_str()?.parse().ok()).unwrap_or(0));
            loop {
                let index = shared.next.fetch_add(1, SeqCst);
                let Some(name) = shared.names.get(index) else { break };
                own.position.store(index + 1, SeqCst);
                let _ = shared.directory.tag(name);
            }
        });
        Self { thread, state }
    }

    fn name(&self) -> Option<usize> {
        self.state.position.load(SeqCst).checked_sub(1)
    }

    /// Leaves most of the processor to the threads that still get somewhere.
    fn demote(&self) {
        #[cfg(target_os = "linux")]
        if let Some(id) = self.state.id.get().and_then(|&id| rustix::process::Pid::from_raw(id)) {
            let _ = rustix::process::setpriority_process(Some(id), 19);
        }
    }
}
