//! Tests a gate that is a Rust type, from its own crate's tests.

use std::path::PathBuf;

use respell_reports::answer::Answer;
use respell_reports::record::{Record, RunVerdict};
use respell_reports::terminal;

use crate::gates::{Gate, GateError, GateUnderTest, Origin};
use crate::run::{self, Request, RunError};

/// A run of one's own [`Gate`]; the [crate's example](crate) shows one.
///
/// It covers each volume that this process can mount, five simulated ones, and recordings. It
/// starts no guest and no sandbox, since both need the `respell` executable. For those, put the
/// gate behind [`serve`](crate::serve) and use `respell run --gate-cmd`.
#[must_use = "nothing is tested until it is run"]
pub struct GateTest {
    tested: Result<GateUnderTest, GateError>,
    request: Request,
}

impl GateTest {
    /// A test of the gates that `open` makes. It may be called many times, on other threads.
    pub fn new<G: Gate + 'static>(open: impl Fn() -> G + Sync + 'static) -> Self {
        Self {
            tested: GateUnderTest::foreign(Origin::Embedded, move || Ok(open())),
            request: Request::default(),
        }
    }

    /// Runs only on the volumes named, which must run live; `*` and `?` match.
    pub fn volume(mut self, id: &str) -> Self {
        self.request.volumes.push(id.into());
        self
    }

    /// Runs in a fresh subdirectory of this directory.
    pub fn dir(mut self, path: impl Into<PathBuf>) -> Self {
        self.request.dir = Some(path.into());
        self
    }

    /// Tests the gate's own policy, which denies this name below the working directory.
    /// Its grants then have no layers.
    pub fn deny(mut self, name: &str) -> Self {
        self.request.denies.push(name.into());
        self
    }

    /// Generates this many cases for each volume.
    pub fn cases(mut self, count: u64) -> Self {
        self.request.count = Some(count);
        self
    }

    /// Runs the cases, and returns all that was found. An inconclusive run is an error.
    pub fn run(self) -> Result<Record, RunError> {
        let tested = self.tested.map_err(RunError::Gate)?;
        let record = run::run_on(tested, &self.request, &())?;
        match record.verdict() {
            RunVerdict::Inconclusive(_) => Err(RunError::Inconclusive(Answer::of(&record).to_string())),
            RunVerdict::Passed | RunVerdict::Failed => Ok(record),
        }
    }

    /// Runs the cases.
    ///
    /// # Panics
    ///
    /// If the gate has a hole or refuses a control, with each told in full, or if the run is inconclusive.
    #[track_caller]
    pub fn assert_clean(self) {
        match self.run() {
            Ok(record) => assert!(!record.fails(), "{}", terminal::in_full(&record)),
            Err(error) => panic!("respell could not test the gate: {error}"),
        }
    }
}
