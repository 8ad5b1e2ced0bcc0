//! Who is asked: one worker's conversation with the gate under test.

use respell_corpus::{Disk, Op, Setting};
use respell_model::gate::{Mutation, ReferenceGate};
use respell_probes::case::LiveTree;
use respell_reports::text::inert;

use super::{Gate, GateError, Scope, Verdict, checks_at};

/// So many characters of a gate's reason are kept.
const LONGEST_REASON: usize = 500;

/// Whatever says whether an access may go ahead.
pub(crate) trait Session {
    /// Loads the grant of a case whose tree has just been built. None, if it does not take that grant.
    fn load<'a>(
        &'a mut self,
        setting: &'a Setting,
        tree: &'a LiveTree,
        disk: &dyn Disk,
    ) -> Result<Option<Ask<'a>>, GateError>;
}

/// Gives the verdict on each operation, on the disk as the case's changes have left it.
pub(crate) type Ask<'a> = Box<dyn FnMut(&dyn Disk, &[&Op]) -> Result<Vec<Verdict>, GateError> + 'a>;

/// The reference gate, with this fault or none.
impl Session for Mutation {
    fn load<'a>(
        &'a mut self,
        setting: &'a Setting,
        _: &'a LiveTree,
        disk: &dyn Disk,
    ) -> Result<Option<Ask<'a>>, GateError> {
        let gate = ReferenceGate::load(*self, setting, disk);
        let verdict = |why: Option<_>| why.map_or(Verdict::Allow, |why| Verdict::Deny(format!("{why:?}")));
        Ok(Some(Box::new(move |disk, ops| {
            Ok(ops.iter().map(|op| verdict(gate.admits(disk, op).err())).collect())
        })))
    }
}

/// A [`Gate`], which is given real paths, and grants within its scope.
pub(super) struct GateSession(pub Box<dyn Gate>, pub Scope);

impl Session for GateSession {
    fn load<'a>(
        &'a mut self,
        setting: &'a Setting,
        tree: &'a LiveTree,
        _: &dyn Disk,
    ) -> Result<Option<Ask<'a>>, GateError> {
        let is_taken = self.0.grant(&self.1.grant_at(tree, setting))?;
        Ok(is_taken.then(|| Box::new(|_: &dyn Disk, ops: &[&Op]| ask(self.0.as_mut(), tree, ops)) as _))
    }
}

/// An operation's verdict is the first refusal among its checks.
fn ask(gate: &mut dyn Gate, tree: &LiveTree, ops: &[&Op]) -> Result<Vec<Verdict>, GateError> {
    let checks: Vec<_> = ops.iter().flat_map(|op| checks_at(tree, op)).collect();
    let mut answers = gate.check_all(&checks)?.into_iter();
    if answers.len() != checks.len() {
        return Err(format!("it gave {} verdicts on {} checks", answers.len(), checks.len()).into());
    }
    let root = tree.root().to_string();
    let both = |first, next| match (first, next) {
        // The same case must give the same finding wherever its tree stood.
        (Verdict::Allow, Verdict::Deny(reason)) => {
            Verdict::Deny(inert(&String::from_iter(reason.replace(&root, "").chars().take(LONGEST_REASON))))
        }
        (first, _) => first,
    };
    Ok(ops.iter().map(|op| answers.by_ref().take(op.checks().len()).fold(Verdict::Allow, both)).collect())
}
