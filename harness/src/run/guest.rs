//! Hands one volume's part of a run to a guest, and takes its record back.

use std::path::PathBuf;
use std::time::Duration;

use respell_corpus::VolumeId;
use respell_platforms::guest::{Guest, Job as GuestJob};
use respell_platforms::volume::{Capacity, Volume};
use respell_reports::record::{self, Record};

use super::request::GUEST_SLOWNESS;
use super::{BadRequest, Job, Request, RunError};

/// Starts the lines by which a guest says how many more cases are done.
pub const PROGRESS: &str = "cases done: ";

/// A guest reports after each batch, which takes a few seconds at worst under emulation.
const STALL: Duration = Duration::from_secs(120);

/// The guest that serves one thread's volumes, and its exchange directory.
#[derive(Default)]
pub(super) struct Lane(Guest, Option<PathBuf>);

pub(super) fn run(
    job: &Job<'_>,
    Lane(guest, exchange): &mut Lane,
    volume: &Volume,
) -> Result<Record, RunError> {
    let exchange = match exchange {
        Some(exchange) => exchange,
        None => exchange.insert(job.scratch.subdirectory("exchange").map_err(RunError::Scratch)?),
    };
    let (asked, answered) = (exchange.join("request.json"), exchange.join("record.json"));
    let request = Request {
        volumes: vec![volume.id().into()],
        dir: None,
        all: false,
        count: Some(job.plan.count_on(volume.id())),
        ..job.plan.request.clone()
    };
    record::save(&asked, &record::Stored::new(request))?;

    let mut said = Vec::new();
    let mut listen = |line: &str| match line.strip_prefix(PROGRESS).and_then(|done| done.parse().ok()) {
        Some(done) => job.advance(done),
        None => said.push(line.trim_start_matches("respell: ").to_owned()),
    };
    let args = vec!["run-request".into(), asked.into(), answered.clone().into()];
    let work = GuestJob {
        args,
        exchange_dir: exchange,
        capacity: Capacity::Cases,
        // A slow gate or launcher must run out of time first, for the guest to say what it was asked.
        stall: if job.plan.asks_other_programs(job.tested) {
            STALL + job.plan.request.answer_timeout() * GUEST_SLOWNESS * 3
        } else if volume.id() == VolumeId::CifsSamba {
            STALL * GUEST_SLOWNESS
        } else {
            STALL
        },
        on_stderr_line: &mut listen,
    };
    match guest.run(volume.id(), work).map_err(|error| RunError::Guest(volume.id().into(), error))?.code {
        0 => Ok(record::load(&answered)?),
        2 => Err(BadRequest::Case(said.join("\n")).into()),
        code if said.is_empty() => {
            Err(RunError::InGuest(format!("{}: respell ended with status {code}", volume.id())))
        }
        _ => Err(RunError::InGuest(said.join("\n"))),
    }
}
