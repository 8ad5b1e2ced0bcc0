//! Keeps track of the name that the kernel has in hand, so that a hang costs that name alone.

use std::io;
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use respell_corpus::Name;
use respell_platforms::interrupt;
use respell_probes::sweep::Monitor;

use super::journal::{Event, Journal, Position, Progress};

/// The journal hears of every so many names: often enough to show life, seldom enough to cost nothing.
const STRETCH: usize = 2048;
const NAMES_A_NOTICE: usize = 128 * STRETCH;
/// A driver may well pause to flush, and an emulated one on a busy machine for long.
pub const SECONDS_TO_A_HANG: u64 = 120;

/// The name in hand, and a count that tells it from the same name asked again.
#[derive(Default)]
pub struct Watchdog(Mutex<(u64, Option<Name>)>);

impl Watchdog {
    pub fn set(&self, name: Option<&Name>) {
        let mut current = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        *current = (current.0 + 1, name.cloned());
    }

    /// Waits for a name that stays in hand too long, or for the sender of `done` to be dropped.
    pub fn stuck_name(&self, done: &Receiver<()>) -> Option<Name> {
        let (mut last, mut seconds) = (0, 0);
        while done.recv_timeout(Duration::from_secs(1)) == Err(RecvTimeoutError::Timeout) {
            let (count, name) = self.0.lock().ok()?.clone();
            seconds = if count == last { seconds + 1 } else { 0 };
            last = count;
            if seconds >= SECONDS_TO_A_HANG && name.is_some() {
                return name;
            }
        }
        None
    }
}

/// The monitor of one batch, or of the pairs.
pub struct JournalMonitor<'a> {
    pub journal: &'a Journal,
    pub progress: &'a Progress,
    pub watchdog: &'a Watchdog,
    pub notify: &'a dyn Fn(&str),
    pub position: Position,
}

impl Monitor for JournalMonitor<'_> {
    fn about_to_ask(&mut self, name: &Name) -> io::Result<bool> {
        let Position { batch, asked } = self.position;
        self.position.asked += 1;
        if interrupt::requested() {
            return Err(io::Error::other("interrupted"));
        }
        let stretch = Position { batch, asked: asked - asked % STRETCH };
        if asked == stretch.asked {
            self.journal.write(&Event::Reached(stretch))?;
        }
        if asked > 0 && asked % NAMES_A_NOTICE == 0 {
            (self.notify)(&format!("{asked} names"));
        }
        if self.progress.hung.contains(name) {
            return Ok(false);
        }
        if self.progress.suspect == Some(stretch) {
            self.journal.write(&Event::Asking(name.clone()))?;
        }
        self.watchdog.set(Some(name));
        Ok(true)
    }
}
