//! From a volume to its recording.

use anyhow::{Result, ensure};
use respell_corpus::sweep::{Depth, FrameResult, Layout, Plan};
use respell_model::keys;
use respell_reports::recording::Recording;

use super::supervise::{Notify, Target};
use super::workspace::Workspace;

/// How to sweep.
#[derive(Clone, Copy, Debug)]
pub struct Options {
    /// How much to ask.
    pub depth: Depth,
    /// Whether to use small directories even on a volume that is not known to need them.
    pub small_directories: bool,
}

/// Measures a volume.
pub fn sweep(target: &Target, workspace: &Workspace, options: Options, notify: Notify) -> Result<Recording> {
    let small = options.small_directories || target.is_linear();
    let layout = if small { Layout::Small(keys::shipped) } else { Layout::Whole };
    let plan = Plan::sweep(options.depth, layout, target.is_disposable());
    let answers = workspace.carry_out(&plan, target, notify)?;
    let tables = FrameResult::gather(&plan.batches.iter().zip(&answers.partitions).collect::<Vec<_>>());
    Ok(Recording::new(
        target.id().as_str(),
        options.depth,
        answers.provenance,
        &answers.pair_results,
        &tables,
    ))
}

/// Measures the curated pairs again, and keeps the rest of a recording made with the same kernel and driver.
pub fn update_pairs(
    old: &Recording,
    target: &Target,
    workspace: &Workspace,
    notify: Notify,
) -> Result<Recording> {
    let answers = workspace.carry_out(&Plan::pairs(), target, notify)?;
    let (then, now) = (old.provenance(), answers.provenance);
    ensure!(*then == now, "it was recorded on {then:?}, and this is {now:?}; sweep it in full");
    let tables: Vec<_> = old.tables().cloned().collect();
    Ok(Recording::new(old.id(), old.depth(), now, &answers.pair_results, &tables))
}
