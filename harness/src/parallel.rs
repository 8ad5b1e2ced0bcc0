//! Work on several threads.

use std::num::NonZero;
use std::sync::Mutex;
use std::{panic, thread};

/// How many threads can run at once.
pub fn cores() -> usize {
    thread::available_parallelism().map_or(1, NonZero::get)
}

/// What `work` makes of each item, in the items' order. They are begun in that order, `threads` at a time.
pub fn map<T: Send, R: Send>(
    items: impl IntoIterator<Item = T, IntoIter: Send>,
    threads: usize,
    work: impl Fn(T) -> R + Sync,
) -> Vec<R> {
    map_with(items, threads, |(), item| work(item))
}

/// The same, where each thread keeps a value of its own from item to item.
pub fn map_with<T: Send, R: Send, S: Default>(
    items: impl IntoIterator<Item = T, IntoIter: Send>,
    threads: usize,
    work: impl Fn(&mut S, T) -> R + Sync,
) -> Vec<R> {
    let queue = Mutex::new(items.into_iter().enumerate());
    let drain = || -> Vec<_> {
        let mut kept = S::default();
        let taken = std::iter::from_fn(|| queue.lock().ok()?.next());
        taken.map(|(index, item)| (index, work(&mut kept, item))).collect()
    };
    let mut results: Vec<_> = thread::scope(|scope| {
        let threads: Vec<_> = (0..threads).map(|_| scope.spawn(drain)).collect();
        let joined = threads.into_iter().map(|thread| thread.join());
        joined.flat_map(|results| results.unwrap_or_else(|panic| panic::resume_unwind(panic))).collect()
    });
    results.sort_by_key(|(index, _)| *index);
    results.into_iter().map(|(_, result)| result).collect()
}
