//! Asks a volume about generated pairs of several characters, and holds its model to the answers.

use anyhow::{Context, Result};
use respell_corpus::sweep::{Answer, BLOCK, Batch, Frame, FrameResult, Plan, respelled_pairs};
use respell_corpus::{Name, VolumeId};
use respell_model::filesystem::{self, Model};
use respell_reports::recording;
use serde::Serialize;

use super::agreement::{Miss, misses};
use super::supervise::{Notify, Target};
use super::workspace::Workspace;

const PAIRS_A_DIRECTORY: usize = 1000;
const FRAMES: [Frame; 3] = [Frame::Middle, Frame::Leading, Frame::Trailing];
/// How many pairs are drawn in search of one that merges. Some volumes merge nothing.
const MOST_DRAWS: usize = 10_000;

/// What came of it.
#[derive(Debug, Serialize)]
pub struct ModelCheck {
    /// The volume's id.
    pub volume: VolumeId,
    /// The pairs that the volume accepted and answered.
    pub pairs: usize,
    /// Those of them that it merged.
    pub merged: usize,
    /// Wrong predictions, among those pairs or any two names that shared a directory.
    pub misses: Vec<Miss>,
}

/// Tries `count` pairs. Every second one is drawn until the model says that it merges.
pub fn check_model(
    target: &Target,
    workspace: &Workspace,
    count: usize,
    seed: u64,
    notify: Notify,
) -> Result<ModelCheck> {
    let model = filesystem::model(target.id()).context("it has no model")?;
    let pairs = draw(model, target.id(), count, seed);
    let size = if target.is_linear() { BLOCK as usize / 2 } else { PAIRS_A_DIRECTORY };
    let batch = |(pairs, frame): (&[(Name, Name)], Frame)| {
        Batch::of(frame, pairs.iter().flat_map(|(a, b)| [a.clone(), b.clone()]).collect())
    };
    let batches = pairs.chunks(size).zip(FRAMES.into_iter().cycle()).map(batch).collect();
    let plan = Plan { pairs: Vec::new(), batches };
    let answers = workspace.carry_out(&plan, target, notify)?;

    let mut check = ModelCheck { volume: target.id(), pairs: 0, merged: 0, misses: Vec::new() };
    for ((batch, found), pairs) in plan.batches.iter().zip(&answers.partitions).zip(pairs.chunks(size)) {
        for table in FrameResult::gather(&[(batch, found)]) {
            for answer in pairs.iter().map(|(a, b)| table.answer(a, b)) {
                check.pairs += usize::from(matches!(answer, Answer::Merged | Answer::Distinct));
                check.merged += usize::from(answer == Answer::Merged);
            }
            check.misses.extend(misses(model, &table, &batch.likely));
        }
    }
    Ok(check)
}

fn draw(model: Model, volume: VolumeId, count: usize, seed: u64) -> Vec<(Name, Name)> {
    // A character that is known to hang the driver would do so in thousands of names.
    let hangs = |text: &str| recording::get(volume).is_some_and(|recording| recording.would_hang(text));
    let safe = respelled_pairs(seed).filter(|(a, b)| !hangs(a) && !hangs(b));
    let mut stream = safe.map(|(a, b)| (Name::from(a), Name::from(b)));
    let mut merges_some = true;
    let pair = |index| {
        if index % 2 == 1 || !merges_some {
            return stream.next();
        }
        let merging = stream.by_ref().take(MOST_DRAWS).find(|(a, b)| model.same(a, b));
        merges_some = merging.is_some();
        merging.or_else(|| stream.next())
    };
    (0..count).filter_map(pair).collect()
}
