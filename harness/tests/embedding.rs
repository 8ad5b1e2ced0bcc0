//! A gate that is a Rust type, tested from a program that is not `respell`.

use std::path::Path;

use respell::gates::Production;
use respell::run::RunError;
use respell::{Access, Gate, GateError, GateTest, Grant, Hello, Verdict};
use respell_corpus::Evidence;
use respell_platforms::volume::{self, Availability};
use respell_platforms::{Skip, live};
use respell_reports::record::PlatformKind;

/// Compares paths as they are typed.
#[derive(Default)]
struct Naive(Option<Grant>);

impl Gate for Naive {
    fn hello(&self) -> Hello {
        Hello { allows: false, ..Hello::new("naive", &[Access::Read, Access::Write]) }
    }

    fn grant(&mut self, grant: &Grant) -> Result<bool, GateError> {
        self.0 = Some(grant.clone());
        Ok(true)
    }

    fn check(&mut self, _: Access, path: &Path) -> Result<Verdict, GateError> {
        let layers = &self.0.as_ref().ok_or("no grant")?.layers;
        let mut denies = layers.first().ok_or("no layer")?.fs.iter().flat_map(|fs| &fs.deny);
        Ok(if denies.any(|deny| path.starts_with(deny)) {
            Verdict::Deny(String::new())
        } else {
            Verdict::Allow
        })
    }
}

#[test]
fn a_sound_gate_is_clean_with_no_guest_and_no_sandbox() {
    let record = GateTest::new(Production::default).cases(200).run().unwrap();
    assert!(!record.fails() && record.summary.live_cases > 100);
    assert!(record.platforms.iter().all(|platform| platform.kind == PlatformKind::Volume));
    assert!(record.platforms.iter().any(|platform| platform.evidence == Evidence::Recorded));
}

#[test]
#[should_panic(expected = "hole: naive admits a forbidden")]
fn a_hole_fails_the_test_in_plain_words() {
    let directory = tempfile::tempdir().unwrap();
    GateTest::new(Naive::default).dir(directory.path()).cases(200).assert_clean();
}

#[test]
fn a_gates_own_error_ends_the_run() {
    let error = GateTest::new(Naive::default).volume("host").deny(".env").run().unwrap_err();
    assert_eq!(error.to_string(), "host: the gate failed: no layer");
}

#[test]
fn a_volume_that_needs_the_guest_is_refused() {
    let in_guest = volume::all().iter().find(|volume| matches!(volume.availability(), Availability::Guest));
    let skip = Skip::new("no volume runs in a guest here", "run `respell setup`");
    let Some(volume) = live("guest", in_guest.ok_or(skip)) else { return };
    let error = GateTest::new(Production::default).volume(volume.id().as_str()).run().unwrap_err();
    assert!(
        matches!(&error, RunError::Unavailable(_, skip) if skip.remedy.contains("--gate-cmd")),
        "{error}"
    );
}
