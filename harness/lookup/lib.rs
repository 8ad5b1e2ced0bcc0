//! `respell explain` as WebAssembly, for the report's look-up. `.ci/lookup` builds it.
//!
//! The page writes its text where `buffer` says, makes a call, and reads the answer from there.

#[path = "../src/names/explain.rs"]
mod explain;
#[path = "../src/names/prediction.rs"]
mod prediction;

use std::cell::RefCell;

use respell_corpus::{Name, VolumeId};
use respell_reports::recording::Recording;

thread_local! {
    static BUFFER: RefCell<Vec<u8>> = RefCell::default();
    static RECORDINGS: RefCell<Vec<Recording>> = RefCell::default();
}

/// Where the buffer is, once it has this length.
#[unsafe(no_mangle)]
pub extern "C" fn buffer(length: usize) -> *mut u8 {
    BUFFER.with_borrow_mut(|buffer| {
        buffer.resize(length, 0);
        buffer.as_mut_ptr()
    })
}

/// Takes the buffer for a recording.
#[unsafe(no_mangle)]
pub extern "C" fn add_recording() {
    let text = String::from_utf8_lossy(&BUFFER.take()).into_owned();
    RECORDINGS.with_borrow_mut(|all| all.extend(Recording::unread(text.into())));
}

/// Replaces a JSON list of one name or two by their explanation or an error, and returns its length.
#[unsafe(no_mangle)]
pub extern "C" fn explain() -> usize {
    let typed: Vec<String> = serde_json::from_slice(&BUFFER.take()).unwrap_or_default();
    let answer = match typed.iter().map(|text| text.parse()).collect::<Result<Vec<Name>, _>>() {
        Ok(names) => RECORDINGS.with_borrow(|all| {
            let find = |volume: VolumeId| all.iter().find(|it| it.id() == volume.as_str());
            serde_json::to_vec(&explain::explain(&names[0], names.get(1), &find))
        }),
        Err(error) => serde_json::to_vec(&serde_json::json!({ "error": error.to_string() })),
    };
    BUFFER.set(answer.unwrap_or_default());
    BUFFER.with_borrow(Vec::len)
}
