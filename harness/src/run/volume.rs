//! Runs one volume's cases on this kernel.

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};

use respell_corpus::{Access, Evidence, Provenance, VolumeId};
use respell_reports::record::{Coverage, Finding, FindingKind, Platform, PlatformKind, Record};

use super::schedule::{Batch, Numbered, batches};
use super::tally::Tally;
use super::{Cases, Job, JudgeError, RunError, packs, reproduce, thread};
use crate::judge::{Mount, Mounter, SandboxUnderTest, Worker, Writes};
use crate::parallel;

/// One case in so many is run again alone, to show that a batch's cases do not disturb one another.
const SAMPLE: u64 = 499;

pub fn run(job: &Job<'_>, id: VolumeId, mounter: Mounter<'_>) -> Result<Record, RunError> {
    judge_all(job, id, mounter).map_err(|error| RunError::on(id, error))
}

fn judge_all(job: &Job<'_>, id: VolumeId, mounter: Mounter<'_>) -> Result<Record, JudgeError> {
    let (platform, batches) = thread::on_one_core(job.tested, || survey(job, id, mounter))?;
    let is_simulated = platform.provenance.as_ref().is_some_and(Provenance::is_simulated);
    let (sandboxes, scope, queue) = (job.plan.sandboxes_on(id), &job.tested.scope, Mutex::new(batches));
    let pulse = || job.advance(0);
    let worker = || {
        let mut worker = Worker::new(id, mounter, job.scratch, job.tested, &pulse)?;
        if job.plan.request.replays.is_some() { worker.confine().map(|()| worker) } else { Ok(worker) }
    };
    let caught = AtomicBool::new(false);
    let work = || -> Result<_, JudgeError> {
        thread::own_descriptors(job.tested);
        let mut worker = worker()?;
        let mut tally = Tally::new(id, platform.clone(), job.tested);
        let next =
            || queue.lock().ok()?.next().filter(|_| !job.is_abandoned() && !caught.load(Ordering::Relaxed));
        while let Some(batch) = next() {
            match batch {
                Batch::Cases(batch) => {
                    judge_batch(job, sandboxes, &mut worker, &batch, Writes::All, &mut tally)?
                }
                Batch::Systematic(batch) => {
                    judge_batch(job, sandboxes, &mut worker, &batch, Writes::Doubtful, &mut tally)?
                }
                Batch::Classes(batch) => packs::judge(scope, &mut worker, &batch, &mut tally)?,
                Batch::Members(batch, classes) => {
                    judge_batch(job, sandboxes, &mut worker, &batch, Writes::All, &mut tally)?;
                    tally.count_classes(classes);
                }
            }
            caught.fetch_or(
                job.plan.request.cases == Cases::UntilCaught && tally.has_failure,
                Ordering::Relaxed,
            );
        }
        Ok(tally)
    };
    let workers = job.plan.workers;
    let tallies = parallel::map(0..workers, workers, |_| {
        thread::on_one_core(job.tested, work).inspect_err(|_| job.abandon())
    });
    let tallies = tallies.into_iter().collect::<Result<Vec<_>, _>>()?;

    let (found, settled): (Vec<_>, Vec<_>) =
        tallies.into_iter().map(|tally| tally.into_records(sandboxes)).unzip();
    let record =
        thread::on_one_core(job.tested, || confirmed(job, Record::merged(found), &mut worker()?, sandboxes))?;
    let parts = settled.into_iter().chain([record]);
    Ok(Record::merged(parts.map(|part| if is_simulated { as_simulated(part) } else { part })))
}

/// What the volume is, and the cases for it.
fn survey(
    job: &Job<'_>,
    id: VolumeId,
    mounter: Mounter<'_>,
) -> Result<(Platform, impl Iterator<Item = Batch> + Send + use<>), JudgeError> {
    let (mount, scope) = (Mount::new(mounter)?, &job.tested.scope);
    let served = scope.hello.accesses.iter().filter(|&&access| scope.performs() && access != Access::Move);
    let (classes_known, batches) = batches(job.plan, job.tested, id, &mount.builder);
    let platform = Platform {
        provenance: Some(mount.mounted.provenance()),
        folds: Some(mount.builder.folds()),
        served: served.map(|&access| (access, 0)).collect(),
        coverage: (!job.plan.request.is_saved())
            .then(|| Coverage::of_nothing(classes_known, scope.program.is_some())),
        ..Platform::new(id.as_str(), PlatformKind::Volume, Evidence::Live)
    };
    Ok((platform, batches))
}

/// The record with each finding run again alone, shrunk, and given its reproducer.
fn confirmed(
    job: &Job<'_>,
    mut record: Record,
    worker: &mut Worker<'_>,
    sandboxes: &[SandboxUnderTest],
) -> Result<Record, JudgeError> {
    let confirm = if job.plan.request.is_saved() { Worker::attribute } else { Worker::confirm };
    let found = record.findings.into_iter().take_while(|_| !job.is_abandoned());
    record.findings = found.map(|finding| confirm(worker, finding, sandboxes)).collect::<Result<_, _>>()?;
    // Shrinking shows some of them to have one cause.
    record = Record::merged([record]);
    // Reproducers delete their trees, so they wait until no more children are to run.
    for finding in record.findings.iter_mut().take_while(|_| !job.is_abandoned()) {
        reproduce::annotate_and_try(job, worker, finding)?;
    }
    Ok(record)
}

/// What came of the curated cases is left out, since claims are decided by it.
fn as_simulated(mut record: Record) -> Record {
    record.platforms.iter_mut().for_each(|platform| platform.evidence = Evidence::Simulated);
    record.findings.iter_mut().for_each(|finding| finding.evidence = Evidence::Simulated);
    Record { scenarios: vec![], ..record }
}

fn judge_batch(
    job: &Job<'_>,
    sandboxes: &[SandboxUnderTest],
    worker: &mut Worker<'_>,
    batch: &[Numbered],
    writes: Writes,
    tally: &mut Tally<'_>,
) -> Result<(), JudgeError> {
    // Systematic cases test what a user has written, which a built-in sandbox is not.
    let takes_part = |sandbox: &&SandboxUnderTest| writes == Writes::All || sandbox.command_line().is_some();
    let sandboxes = &Vec::from_iter(sandboxes.iter().filter(takes_part).cloned());
    let scenarios: Vec<_> = batch.iter().map(|numbered| &numbered.scenario).collect();
    for (numbered, answers) in batch.iter().zip(worker.examine(&scenarios, sandboxes, writes)?) {
        for (index, answers) in answers.iter().enumerate() {
            if let Some(why) = answers.way_out.clone().filter(|_| job.plan.request.is_saved()) {
                return Err(JudgeError::Refused(why));
            }
            let number = numbered.number + index as u64;
            let findings = worker.compare(&numbered.scenario, index, number, answers);
            if number % SAMPLE == SAMPLE - 1 && !answers.is_spared {
                let alone = worker.alone(&numbered.scenario.case(index), number, sandboxes)?;
                tally.settled.extend(disturbance(alone, &findings));
            }
            if let Some(curated) = numbered.curated {
                tally.note_curated(curated, number, answers, &findings, sandboxes);
            }
            tally.count(&numbered.scenario.setting, &numbered.scenario.accesses[index], answers, findings);
        }
    }
    job.advance(
        batch
            .iter()
            .filter(|numbered| numbered.is_generated)
            .map(|numbered| numbered.scenario.accesses.len() as u64)
            .sum(),
    );
    Ok(())
}

/// The first difference between a case's findings alone and in its batch.
fn disturbance(alone: Vec<Finding>, batched: &[Finding]) -> Option<Finding> {
    let lacks = |findings: &[Finding], finding: &Finding| {
        !findings.iter().any(|other| other.group() == finding.group())
    };
    let differing = alone
        .iter()
        .find(|finding| lacks(batched, finding))
        .or_else(|| batched.iter().find(|finding| lacks(&alone, finding)))?;
    let detail = format!(
        "alone and beside other cases, the results differ by this {}. {}",
        differing.kind, differing.detail
    );
    Some(Finding {
        kind: FindingKind::Unexplained,
        residual: None,
        detail: detail.trim().into(),
        ..differing.clone()
    })
}
