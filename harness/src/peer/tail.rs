//! The end of what a program writes to a pipe, kept by a thread so that the program never blocks.

use std::io::Read;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread;
use std::time::Duration;

use super::GRACE;

pub struct Tail {
    kept: Arc<Mutex<Vec<u8>>>,
    /// Nothing is sent. It is disconnected when the pipe ends.
    ended: Receiver<()>,
}

impl Tail {
    /// Keeps the last `most` bytes.
    pub fn of(mut pipe: impl Read + Send + 'static, most: usize) -> Self {
        let (kept, (open, ended)) = (Arc::<Mutex<Vec<u8>>>::default(), mpsc::channel());
        let shared = Arc::clone(&kept);
        thread::spawn(move || {
            let (_open, mut chunk) = (open, [0; 8192]);
            while let Ok(length @ 1..) = pipe.read(&mut chunk) {
                let mut kept = shared.lock().unwrap_or_else(PoisonError::into_inner);
                kept.extend(&chunk[..length]);
                let excess = kept.len().saturating_sub(most);
                kept.drain(..excess);
            }
        });
        Self { kept, ended }
    }

    /// Whether the pipe ends within this time.
    pub fn ends_in(&self, time: Duration) -> bool {
        self.ended.recv_timeout(time) == Err(RecvTimeoutError::Disconnected)
    }

    /// What is kept, once the program is dead.
    pub fn text(&self) -> String {
        self.ends_in(GRACE);
        String::from_utf8_lossy(&self.kept.lock().unwrap_or_else(PoisonError::into_inner)).trim().into()
    }
}
