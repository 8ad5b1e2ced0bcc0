//! A recording that parses can be read to its end, and has not drifted from itself.
#![no_main]

use respell_reports::recording::Recording;

libfuzzer_sys::fuzz_target!(|text: &str| {
    if let Ok(recording) = Recording::parse(text) {
        assert!(recording.classes().take(1000).all(|class| class.get(0).is_some()));
        assert_eq!(recording.drift(&recording), [""; 0]);
    }
});
