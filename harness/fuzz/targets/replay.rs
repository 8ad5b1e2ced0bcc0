//! No saved case reads, runs or changes anything outside its own directory.
#![no_main]

#[path = "../../tests/hostile/mod.rs"]
mod hostile;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Ok(case) = hostile::case(bytes) {
        hostile::assert_stays_inside(case);
    }
});
