//! Measures which names a directory takes for one, assuming no model of it.

mod directory;
mod lookup;
mod pair;
mod partition;
mod refusal;
mod spin;
mod system;

use std::io;

use respell_corpus::Name;

pub use pair::probe_pairs;
pub use partition::{Filler, partition};
pub use spin::spinning_names;

/// Hears of each name just before the kernel does, so that a hang can be blamed on it.
pub trait Monitor {
    /// Whether the name is safe to ask. An error ends the probe.
    fn about_to_ask(&mut self, name: &Name) -> io::Result<bool>;
}

/// A monitor that lets every name through.
impl Monitor for () {
    fn about_to_ask(&mut self, _: &Name) -> io::Result<bool> {
        Ok(true)
    }
}
