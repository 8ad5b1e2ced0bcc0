//! What earlier live runs measured, as the text of the files in `data/recordings/`.

/// Each volume's sweep, in the order of the ids.
pub static SWEEPS: &[&str] = include!(concat!(env!("OUT_DIR"), "/recordings.rs"));

/// The results of the curated cases.
pub static CURATED_CASES: &str = include_str!("../data/recordings/curated.json");
