//! One worker's conversation with the gate under test.

use respell_corpus::{Disk, Op, Setting};
use respell_model::gate::{Mutation, ReferenceGate};
use respell_probes::case::Site;
use respell_reports::text::inert;

use super::{Gate, GateError, Subject, Verdict, checks_at};

/// So many characters of a gate's reason are kept.
const LONGEST_REASON: usize = 500;

/// One instance of the gate under test.
pub(crate) enum Session<'s> {
    Model(Mutation),
    Live(Box<dyn Gate>, &'s Subject),
}

/// A session with a grant loaded.
pub(crate) enum Loaded<'a> {
    Model(ReferenceGate<'a>),
    Live(&'a mut dyn Gate, &'a Site),
    Unsupported,
}

impl Session<'_> {
    pub fn load<'a>(
        &'a mut self,
        setting: &'a Setting,
        site: &'a Site,
        disk: &dyn Disk,
    ) -> Result<Loaded<'a>, GateError> {
        Ok(match self {
            Self::Model(mutation) => Loaded::Model(ReferenceGate::load(*mutation, setting, disk)),
            Self::Live(gate, subject) => match gate.grant(&subject.grant_at(site, setting))? {
                true => Loaded::Live(gate.as_mut(), site),
                false => Loaded::Unsupported,
            },
        })
    }
}

impl Loaded<'_> {
    /// The verdict on each operation: the first refusal among its checks. None, if the grant was not taken.
    pub fn verdicts(&mut self, disk: &dyn Disk, ops: &[&Op]) -> Result<Option<Vec<Verdict>>, GateError> {
        Ok(match self {
            Self::Model(gate) => {
                let refusals = ops.iter().map(|op| gate.admits(disk, op).err());
                Some(
                    refusals
                        .map(|why| why.map_or(Verdict::Allow, |why| Verdict::Deny(format!("{why:?}"))))
                        .collect(),
                )
            }
            Self::Live(gate, site) => Some(ask(*gate, site, ops)?),
            Self::Unsupported => None,
        })
    }
}

fn ask(gate: &mut dyn Gate, site: &Site, ops: &[&Op]) -> Result<Vec<Verdict>, GateError> {
    let checks: Vec<_> = ops.iter().flat_map(|op| checks_at(site, op)).collect();
    let mut answers = gate.check_all(&checks)?.into_iter();
    if answers.len() != checks.len() {
        return Err(format!("it gave {} verdicts on {} checks", answers.len(), checks.len()).into());
    }
    let root = site.root().to_string();
    let both = |first, next| match (first, next) {
        // The same case must give the same finding wherever its tree stood.
        (Verdict::Allow, Verdict::Deny(reason)) => {
            Verdict::Deny(inert(&String::from_iter(reason.replace(&root, "").chars().take(LONGEST_REASON))))
        }
        (first, _) => first,
    };
    Ok(ops.iter().map(|op| answers.by_ref().take(op.checks().len()).fold(Verdict::Allow, both)).collect())
}
