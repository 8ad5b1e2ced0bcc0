//! The main job: from a request to a record.

mod classes;
mod error;
mod guest;
mod packs;
mod plan;
mod recorded;
mod reproduce;
mod request;
mod schedule;
mod tally;
mod thread;
mod volume;

use std::sync::atomic::{AtomicBool, Ordering};

use respell_platforms::volume::Capacity;
use respell_platforms::{Scratch, interrupt};
use respell_reports::record::Record;

pub use crate::judge::JudgeError;
pub use crate::peer::{BadCommand, CommandLine};
pub(crate) use classes::of_model as classes_of_model;
pub use error::{BadRequest, RunError};
pub(crate) use guest::PROGRESS;
pub(crate) use plan::QUICK;
pub use request::{BadShard, Cases, DEFAULT_SEED, DEFAULT_TIMEOUT, Request, Shard};

use crate::gates::{Adapter, GateUnderTest};
use crate::parallel;
use plan::{LiveVolume, Plan};

/// Hears how a run is getting on.
pub trait Watcher: Sync {
    /// So many more cases are done, of `total`.
    fn advance(&self, _done: u64, _total: u64) {}

    /// One of several volumes is done. This is its record, in which the others are skipped.
    fn finish_volume(&self, _record: &Record) {}
}

impl Watcher for () {}

/// Runs what `request` asks, on the gate that it names.
///
/// Guests and sandboxes run the current executable, which for them must be `respell`. From any
/// other, use [`GateTest`](crate::GateTest).
pub fn run(request: &Request, watcher: &dyn Watcher) -> Result<Record, RunError> {
    if let Some(program) = &request.program {
        let tested = GateUnderTest::program(program, request.answer_timeout()).map_err(BadRequest::from)?;
        return run_on(tested, request, watcher);
    }
    let tested = match (&request.gate_cmd, Adapter::named(&request.gate)) {
        (Some(command), _) => GateUnderTest::command(command, request.answer_timeout()),
        (None, Some(adapter)) => GateUnderTest::adapter(adapter, request.answer_timeout()),
        (None, None) => Ok(GateUnderTest::built_in(&request.gate).map_err(BadRequest::from)?),
    };
    run_on(tested.map_err(RunError::Gate)?, request, watcher)
}

pub(crate) fn run_on(
    tested: GateUnderTest,
    request: &Request,
    watcher: &dyn Watcher,
) -> Result<Record, RunError> {
    let tested = &tested.denying(&request.denies).map_err(BadRequest::from)?;
    let plan = &Plan::new(request, tested)?;
    let scratch = &Scratch::new().map_err(RunError::Scratch)?;
    let job = Job { plan, tested, scratch, watcher, failed: AtomicBool::new(false) };

    // The part with no place is that of the volumes which are only recorded.
    let parts = [None].into_iter().chain(plan.live.iter().map(Some));
    let records = parallel::map_with(parts, plan.lanes, |lane, place| {
        thread::own_descriptors(tested);
        let record = match place {
            _ if job.is_abandoned() => Ok(Record::default()),
            Some(place) => job.run_live(lane, place),
            None => recorded::predict(&job),
        };
        if record.as_ref().is_err_and(|error| !error.is_lost_guest()) {
            job.abandon();
        }
        record
    });
    // Children die of the terminal's signal too, and their errors would only mislead.
    if interrupt::requested() {
        return Err(RunError::Interrupted);
    }
    let records = records.into_iter().collect::<Result<Vec<_>, _>>()?;
    Ok(Record::merged(records.into_iter().chain([plan.outline(tested)])))
}

/// What all the volumes of a run share.
struct Job<'a> {
    plan: &'a Plan<'a>,
    tested: &'a GateUnderTest,
    scratch: &'a Scratch,
    watcher: &'a dyn Watcher,
    failed: AtomicBool,
}

impl Job<'_> {
    fn run_live(&self, lane: &mut guest::Lane, place: &LiveVolume) -> Result<Record, RunError> {
        let record = match place {
            LiveVolume::Guest(volume) => guest::run(self, lane, volume),
            LiveVolume::Native(volume) => {
                volume::run(self, place.id(), &|| Ok(volume.mount(self.scratch, Capacity::Cases)?))
            }
            LiveVolume::Dir(first) => volume::run(self, place.id(), &|| Ok(first.beside()?)),
        }?;
        // A native volume stops where it is when the run is abandoned.
        let is_whole = place.is_guest() || !self.is_abandoned();
        if is_whole && self.plan.live.len() > 1 {
            self.watcher.finish_volume(&Record::merged([record.clone(), self.plan.outline(self.tested)]));
        }
        Ok(record)
    }

    fn advance(&self, done: u64) {
        self.watcher.advance(done, self.plan.cases_in_all());
    }

    /// One part has failed, so the others may stop where they are.
    fn abandon(&self) {
        self.failed.store(true, Ordering::Relaxed);
    }

    fn is_abandoned(&self) -> bool {
        self.failed.load(Ordering::Relaxed) || interrupt::requested()
    }
}
