//! Puts packs of a volume's class members to the gate, and narrows a wrong answer down to one member.
//!
//! A refusal is never a hole, so only what the gate admits is performed.

use respell_corpus::generate::Pack;
use respell_reports::record::Finding;

use super::classes::asking;
use super::tally::Tally;
use crate::gates::Scope;
use crate::judge::{JudgeError, Worker, Writes};

pub fn judge(
    scope: &Scope,
    worker: &mut Worker<'_>,
    packs: &[(u64, Pack)],
    tally: &mut Tally<'_>,
) -> Result<(), JudgeError> {
    let mut search = Search { scope, worker, tally, has_found: false };
    for (number, pack) in packs {
        if search.ask(*number, pack)? {
            search.tally.count_classes(pack.classes);
        }
    }
    Ok(())
}

struct Search<'a, 'w, 't> {
    scope: &'a Scope,
    worker: &'a mut Worker<'w>,
    tally: &'a mut Tally<'t>,
    /// A gate that misses one member often misses thousands, and one finding a batch tells enough of them.
    has_found: bool,
}

impl Search<'_, '_, '_> {
    /// Returns whether the gate answered for every member.
    fn ask(&mut self, number: u64, pack: &Pack) -> Result<bool, JudgeError> {
        let scenario = asking(self.scope, pack.denied(), [pack.asked(), pack.harmless()]);
        let admitted = scenario.map(|scenario| self.worker.admissions(&scenario)).transpose()?.flatten();
        let mut is_answered = admitted.is_some();
        if self.has_found || matches!(admitted.as_deref(), Some([false, true])) {
            return Ok(is_answered);
        }
        if let Some([first, second]) = pack.halves() {
            is_answered |= self.ask(number, &first)? & self.ask(number, &second)?;
        }
        if !self.has_found && matches!(admitted.as_deref(), Some([true, _])) {
            self.perform(number, pack)?;
        }
        Ok(is_answered)
    }

    fn perform(&mut self, number: u64, pack: &Pack) -> Result<(), JudgeError> {
        let Some(scenario) = asking(self.scope, pack.denied(), [pack.asked()]) else { return Ok(()) };
        for answers in self.worker.examine(&[&scenario], &[], Writes::All)?.iter().flatten() {
            let findings = self.worker.compare(&scenario, 0, number, answers);
            self.has_found = findings.iter().any(Finding::fails);
            self.tally.count(&scenario.setting, &scenario.accesses[0], answers, findings);
        }
        Ok(())
    }
}
