//! Runs a finding again alone, and cuts its case down to what it needs.

use respell_corpus::{Access, CWD, Case, Cause, Causes, Name, Node, Op, Residual, Scenario, Setting};
use respell_gate::LoadError;
use respell_platforms::guest;
use respell_reports::record::{Finding, FindingKind, Judge};

use super::simpler::{DENIED, RESPELLED, simpler};
use super::{JudgeError, LAUNCHER, SandboxUnderTest, Worker, Writes};

/// Each try builds trees, and may start a gate or a child.
const MOST_TRIES: usize = 200;
/// For a gate that starts a program each time. Under emulation that takes seconds, so it gets none.
const MOST_SLOW_TRIES: usize = 40;

impl Worker<'_> {
    /// The finding as it is reported. One that fails the run is confirmed alone, and shrunk.
    pub fn confirm(&mut self, found: Finding, sandboxes: &[SandboxUnderTest]) -> Result<Finding, JudgeError> {
        if !found.kind.fails() {
            return Ok(found);
        }
        if self.tested.scope.program.is_some() {
            return self.confirm_in_program(found);
        }
        let concerned = |sandbox: &&SandboxUnderTest| found.judge == Judge::Sandbox(sandbox.id().into());
        let sandboxes: Vec<_> = sandboxes.iter().filter(concerned).cloned().collect();
        self.shrink(found, &sandboxes).and_then(|finding| self.attribute(finding, &sandboxes))
    }

    /// Names a launcher's hole under another spelling by what the launcher does under the denied one.
    pub fn attribute(
        &mut self,
        found: Finding,
        sandboxes: &[SandboxUnderTest],
    ) -> Result<Finding, JudgeError> {
        let is_launchers = found.kind == FindingKind::Hole && found.judge == Judge::Sandbox(LAUNCHER.into());
        let (Some(rule), Some(reached), true) =
            (&found.rule, &found.reached, is_launchers && found.cause.is_respelled())
        else {
            return Ok(found);
        };
        let spellings: Vec<_> = reached.components().zip(rule.components()).collect();
        let as_denied = |name: &Name| {
            Some(spellings.iter().find(|(asked, _)| asked == name).map_or(name, |it| &it.1).clone())
        };
        let plain = Scenario::from(found.case.renamed(&as_denied));
        let answers = self.examine(&[&plain], sandboxes, Writes::All)?.remove(0).remove(0);
        let mut findings = self.compare(&plain, 0, found.first, &answers).into_iter();
        let is_forbidden = answers.observed.is_some_and(|seen| seen.breach.is_some());
        Ok(match findings.find(|it| (it.kind, &it.judge) == (found.kind, &found.judge)) {
            Some(hole) => Finding { count: found.count, ..hole },
            None if is_forbidden && !answers.confined.is_empty() => {
                Finding { residual: Some(Residual::MaskOneSpelling), ..found }
            }
            None => found,
        })
    }

    fn shrink(&mut self, found: Finding, sandboxes: &[SandboxUnderTest]) -> Result<Finding, JudgeError> {
        let (scope, is_slow) =
            (&self.tested.scope, self.tested.is_slow() || matches!(sandboxes, [SandboxUnderTest::User(_)]));
        let most_tries = match is_slow {
            true if guest::inside() => 0,
            true => MOST_SLOW_TRIES,
            false => MOST_TRIES,
        };
        // A simpler case may have fewer causes: those that are left are the ones that the fault needs.
        let mut reproduce = |case: &Case, causes: &Causes| -> Result<Option<Finding>, JudgeError> {
            let is_it = |again: &Finding| {
                (again.residual.is_some() || again.cause.0.is_subset(&causes.0))
                    && Finding { cause: found.cause.clone(), ..again.clone() }.group() == found.group()
            };
            match self.alone(case, found.first, sandboxes) {
                // A simpler grant may be one that the production gate rightly refuses to load.
                Err(JudgeError::Gate(error)) if error.is::<LoadError>() && *case != found.case => Ok(None),
                findings => Ok(findings?.into_iter().find(is_it)),
            }
        };
        let Some(mut smallest) = reproduce(&found.case, &found.cause)? else {
            let detail =
                format!("found beside other cases as {}, but not alone. {}", found.kind, found.detail);
            return Ok(Finding {
                kind: FindingKind::Unexplained,
                residual: None,
                detail: detail.trim().into(),
                ..found
            });
        };
        if let Some(scenario) = textbook(&found).and_then(|scenario| scope.narrow(scenario))
            && let Some(plainest) = reproduce(&scenario.case(0), &found.cause)?
        {
            return Ok(Finding { count: found.count, ..plainest });
        }
        let mut tried = vec![smallest.case.clone()];
        // After a step that works, the ones before it are tried again last, since they seldom do.
        let mut resume_at = 0;
        'shrink: while tried.len() < most_tries {
            let cases = simpler(&smallest);
            for at in (resume_at..cases.len()).chain(0..resume_at.min(cases.len())) {
                if tried.len() < most_tries && scope.contains(&cases[at]) && !tried.contains(&cases[at]) {
                    tried.push(cases[at].clone());
                    if let Some(smaller) = reproduce(&cases[at], &smallest.cause)? {
                        resume_at = at.saturating_sub(cases.len().saturating_sub(simpler(&smaller).len()));
                        smallest = smaller;
                        continue 'shrink;
                    }
                }
            }
            break;
        }
        let first_cause = Some(found.cause.clone()).filter(|causes| *causes != smallest.cause);
        Ok(Finding { count: found.count, first_cause, ..smallest })
    }
}

/// The plainest case that a hole with this one cause could have. Trying it first saves most shrinking.
fn textbook(found: &Finding) -> Option<Scenario> {
    let is_its_cause =
        |(cause, _): &(Cause, &str)| found.kind == FindingKind::Hole && found.cause == [*cause].into();
    let (cwd, (_, respelled)) = (Name::from(CWD), RESPELLED.into_iter().find(is_its_cause)?);
    let access = match found.access {
        Access::Read => Op::Read(cwd.join(respelled)),
        Access::Write => Op::Create(cwd.join(respelled)),
        Access::Move | Access::Exec => return None,
    };
    let mut setting = Setting::denying(cwd.join(DENIED));
    setting.tree.0.extend(found.existed.then(|| (cwd.join(DENIED), Node::File)));
    Some(Scenario { setting, accesses: vec![access] })
}
