//! Finds, in one run, a case for each of many derived gates on which it is wrong.
//!
//! The cases of a run do not depend on the gate's verdicts, so one run of the right gate meets them all.

use std::sync::{Arc, Mutex, PoisonError};

use respell_corpus::{Access, Case, Disk, Op, Setting};
use respell_model::gate::{BlindSpot, Mutation, ReferenceGate, Refusal};
use respell_model::truth::object_at;
use respell_probes::case::{LiveDisk, LiveTree};

use super::session::{Ask, Response, Session};
use super::{GateError, Verdict};

/// The reference gate, which notes the first case that each blind spot would make it admit.
#[derive(Clone)]
pub(crate) struct Witnesses {
    spots: Arc<[BlindSpot]>,
    found: Arc<Mutex<Vec<Option<Case>>>>,
}

impl Witnesses {
    pub fn of(spots: &[BlindSpot]) -> Self {
        Self { spots: spots.into(), found: Arc::new(vec![None; spots.len()].into()) }
    }

    /// A case for each blind spot, if there was one.
    pub fn found(&self) -> Vec<Option<Case>> {
        self.found.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }
}

impl Session for Witnesses {
    fn load<'a>(
        &'a mut self,
        setting: &'a Setting,
        _: &'a LiveTree,
        disk: &LiveDisk<'a>,
    ) -> Result<Option<Ask<'a>>, GateError> {
        let gate = ReferenceGate::load(Mutation::NONE, setting, disk);
        let verdict = move |disk: &dyn Disk, op: &Op| {
            let Err(refusal) = gate.admits(disk, op) else { return Verdict::Allow };
            if matches!(op.access(), Access::Read | Access::Write) {
                // A refusal out of mere caution, or of an access that fails by itself, would show no hole.
                let is_sure = |&at: &usize| match self.spots[at] {
                    BlindSpot::CodePoint(_) => matches!(op, Op::Create(_)),
                    _ => refusal == Refusal::Denied && object_at(disk, op.target()).is_some(),
                };
                for at in
                    gate.overlooking(&self.spots, disk, op.target(), refusal).into_iter().filter(is_sure)
                {
                    let mut found = self.found.lock().unwrap_or_else(PoisonError::into_inner);
                    found[at].get_or_insert_with(|| Case { setting: setting.clone(), access: op.clone() });
                }
            }
            Verdict::Deny(String::new())
        };
        Ok(Some(Box::new(move |disk, ops| {
            Ok(ops.iter().map(|op| Response::Verdict(verdict(disk, op))).collect())
        })))
    }
}
