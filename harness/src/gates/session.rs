//! Who is asked: one worker's conversation with the gate under test.

use respell_corpus::{Disk, Op, Setting};
use respell_model::gate::{Mutation, ReferenceGate};
use respell_model::truth::Breach;
use respell_probes::case::{LiveDisk, LiveTree};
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
        disk: &LiveDisk<'a>,
    ) -> Result<Option<Ask<'a>>, GateError>;
}

/// Gives the response to each operation, on the disk as the case's changes have left it.
pub(crate) type Ask<'a> = Box<dyn FnMut(&dyn Disk, &[&Op]) -> Result<Vec<Response>, GateError> + 'a>;

/// What came of asking about one operation.
pub(crate) enum Response {
    Verdict(Verdict),
    Performed(Performed),
}

/// What a program made of an operation.
pub(crate) struct Performed {
    /// Whether it did what was asked, or as a hook admitted it.
    pub is_done: bool,
    /// What it showed or changed against the grant.
    pub breach: Option<Breach>,
    pub sent: String,
    /// The start of its answer.
    pub said: String,
}

/// Another program's text, which for one case is the same wherever its tree stood.
pub(super) fn shown(tree: &LiveTree, text: &str) -> String {
    let text = text
        .replace(&*String::from_utf8_lossy(tree.root().as_bytes()), "")
        .replace(&tree.root().to_string(), "");
    inert(&String::from_iter(text.chars().take(LONGEST_REASON)))
}

/// The reference gate, with this fault or none.
impl Session for Mutation {
    fn load<'a>(
        &'a mut self,
        setting: &'a Setting,
        _: &'a LiveTree,
        disk: &LiveDisk<'a>,
    ) -> Result<Option<Ask<'a>>, GateError> {
        let gate = ReferenceGate::load(*self, setting, disk);
        let verdict = |why: Option<_>| why.map_or(Verdict::Allow, |why| Verdict::Deny(format!("{why:?}")));
        Ok(Some(Box::new(move |disk, ops| {
            Ok(ops.iter().map(|op| Response::Verdict(verdict(gate.admits(disk, op).err()))).collect())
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
        _: &LiveDisk<'a>,
    ) -> Result<Option<Ask<'a>>, GateError> {
        let is_taken = self.0.grant(&self.1.grant_at(tree, setting))?;
        Ok(is_taken.then(|| Box::new(|_: &dyn Disk, ops: &[&Op]| ask(self.0.as_mut(), tree, ops)) as _))
    }
}

/// An operation's verdict is the first refusal among its checks.
fn ask(gate: &mut dyn Gate, tree: &LiveTree, ops: &[&Op]) -> Result<Vec<Response>, GateError> {
    let checks: Vec<_> = ops.iter().flat_map(|op| checks_at(tree, op)).collect();
    let mut answers = gate.check_all(&checks)?.into_iter();
    if answers.len() != checks.len() {
        return Err(format!("it gave {} verdicts on {} checks", answers.len(), checks.len()).into());
    }
    let both = |first, next| match (first, next) {
        (Verdict::Allow, Verdict::Deny(reason)) => Verdict::Deny(shown(tree, &reason)),
        (first, _) => first,
    };
    Ok(ops
        .iter()
        .map(|op| answers.by_ref().take(op.checks().len()).fold(Verdict::Allow, both))
        .map(Response::Verdict)
        .collect())
}
