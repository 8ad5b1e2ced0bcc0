//! Waiting awake for the next request, which a busy program sends sooner than a sleeping core wakes.

use std::os::fd::OwnedFd;
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec, poll};

const LONGEST: Duration = Duration::from_micros(60);
/// After so many spins in vain, only one request in two to that power is waited for.
const MOST_MISSES: u32 = 8;

/// Spins only while that pays. It does not if the program waits for this same core, or has other work.
pub struct Spinner {
    device: OwnedFd,
    misses: u32,
    skips: u32,
}

impl Spinner {
    pub fn new(device: OwnedFd) -> Self {
        Self { device, misses: 0, skips: 0 }
    }

    pub fn await_request(&mut self) {
        if let Some(fewer) = self.skips.checked_sub(1) {
            self.skips = fewer;
            return;
        }
        let has_request =
            || poll(&mut [PollFd::new(&self.device, PollFlags::IN)], Some(&Timespec::default())) != Ok(0);
        if has_request() {
            return;
        }
        let start = Instant::now();
        while !has_request() {
            if start.elapsed() > LONGEST {
                (self.skips, self.misses) = ((1 << self.misses) - 1, MOST_MISSES.min(self.misses + 1));
                return;
            }
        }
        self.misses = self.misses.saturating_sub(1);
    }
}
