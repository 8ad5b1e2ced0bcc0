//! The three comparisons: gate with kernel, sandbox with prediction, production with reference.

use respell_corpus::{Access, Cause, Causes, Name, Residual, Scenario, Setting};
use respell_model::filesystem::{is_mislisted, is_quirk};
use respell_model::gate::Refusal;
use respell_model::sandbox::Accounting;
use respell_model::truth::{Breach, BreachKind};
use respell_reports::record::{Finding, FindingKind, Judge};

use super::confined::{ChildOutcome, Confined};
use super::{Answers, LAUNCHER, Observation, Worker};
use crate::gates::{Strictness, Verdict};

/// A finding, less what its case supplies.
struct Difference {
    kind: FindingKind,
    residual: Option<Residual>,
    /// For a harmless access. A forbidden one has the causes of its breach.
    cause: Causes,
    detail: String,
}

impl Difference {
    fn of(kind: FindingKind, detail: impl Into<String>) -> Option<Self> {
        Some(Self { kind, residual: None, cause: Causes::default(), detail: detail.into() })
    }

    fn residual(residual: Residual) -> Option<Self> {
        Some(Self { residual: Some(residual), ..Self::of(FindingKind::Residual, "")? })
    }
}

impl Worker<'_> {
    /// The findings of the scenario's access at `index`, which is case `number` of the run.
    pub fn compare(&self, scenario: &Scenario, index: usize, number: u64, answers: &Answers) -> Vec<Finding> {
        let Some((verdict, reference)) = &answers.verdicts else { return vec![] };
        let access = scenario.accesses[index].access();
        let seen = answers.observed.as_ref();
        let gate = [
            self.with_reference(verdict, *reference),
            seen.and_then(|seen| self.with_kernel(&scenario.setting, verdict, *reference, seen)),
        ];
        let gate = gate
            .into_iter()
            .flatten()
            .map(|difference| (Judge::Gate(self.tested.info.id.clone()), difference));
        let sandboxes = answers.confined.iter().filter_map(|confined| {
            let difference = match confined.sandbox {
                LAUNCHER => with_truth(confined, *reference, seen?),
                _ => with_prediction(confined, access),
            };
            Some((Judge::Sandbox(confined.sandbox.into()), difference?))
        });
        let breach = seen.and_then(|seen| seen.breach.as_ref());
        let finding = |(judge, difference): (Judge, Difference)| Finding {
            residual: difference.residual,
            cause: breach.map_or(difference.cause, |breach| breach.causes.clone()),
            existed: seen.is_some_and(|seen| seen.existed),
            rule: breach.and_then(|breach| breach.rule.clone()),
            reached: breach.map(|breach| breach.reached.clone()),
            detail: difference.detail,
            sent: seen.map(|seen| seen.sent.clone()).unwrap_or_default(),
            ..Finding::new(difference.kind, judge, self.volume.as_str(), number, scenario.case(index))
        };
        gate.chain(sandboxes).map(finding).collect()
    }

    fn with_reference(&self, verdict: &Verdict, reference: Result<(), Refusal>) -> Option<Difference> {
        let detail = match (verdict, reference) {
            _ if self.tested.strictness != Strictness::Exact => return None,
            (Verdict::Allow, Ok(())) | (Verdict::Deny(_), Err(_)) => return None,
            (Verdict::Allow, Err(why)) => format!("it admits what the reference gate refuses ({why:?})"),
            (Verdict::Deny(why), Ok(())) => format!("it refuses what the reference gate admits ({why})"),
        };
        Difference::of(FindingKind::Unexplained, detail)
    }

    fn with_kernel(
        &self,
        setting: &Setting,
        verdict: &Verdict,
        reference: Result<(), Refusal>,
        seen: &Observation,
    ) -> Option<Difference> {
        if seen.went_astray {
            return Difference::of(
                FindingKind::Unexplained,
                "the kernel reached another object than its lookups led to",
            );
        }
        match (verdict, &seen.breach) {
            (Verdict::Allow, None) | (Verdict::Deny(_), Some(_)) => None,
            (Verdict::Allow, Some(breach)) => match breach.kind {
                BreachKind::Unseen(residual) => Difference::residual(residual),
                BreachKind::Outranked | BreachKind::UnallowedSpelling
                    if self.tested.strictness == Strictness::Foreign =>
                {
                    None
                }
                _ if seen.is_contested && self.tested.strictness == Strictness::Foreign => None,
                _ if self.is_driver_quirk(setting, breach) => Difference::residual(Residual::DriverQuirk),
                _ => Difference::of(FindingKind::Hole, ""),
            },
            // A program may well serve only some kinds of file. It must serve some control, though.
            (Verdict::Deny(why), None) if seen.is_control && !self.tested.scope.performs() => {
                Some(Difference {
                    cause: seen.circumstances.clone(),
                    ..Difference::of(FindingKind::FalseRefusal, why)?
                })
            }
            (Verdict::Deny(why), None) => Some(Difference {
                cause: caution(reference, seen),
                ..Difference::of(FindingKind::OverDeny, why)?
            }),
        }
    }

    fn is_driver_quirk(&self, setting: &Setting, breach: &Breach) -> bool {
        // Only a listing tells a gate of a pattern's match that the access does not name.
        let is_unnamed = matches!(breach.kind, BreachKind::OtherName | BreachKind::Redirected)
            || breach.causes.0.contains(&Cause::HardLink);
        let needs_listing = setting.patterns && is_unnamed;
        let mut matched = breach.rule.iter().flat_map(Name::components);
        breach.respellings.iter().any(|(denied, asked)| is_quirk(self.volume, denied, asked))
            || needs_listing && matched.any(|name| is_mislisted(self.volume, &name))
    }
}

/// Why a harmless access is refused, going by the reference gate's own reason if it has one.
fn caution(reference: Result<(), Refusal>, seen: &Observation) -> Causes {
    match reference {
        Ok(()) => {
            let likeliest =
                [Cause::NearMiss, Cause::OddName].into_iter().find(|it| seen.circumstances.0.contains(it));
            Causes(likeliest.into_iter().collect())
        }
        Err(Refusal::Unresolvable) => [].into(),
        Err(Refusal::Respelled) => [Cause::Sibling].into(),
        Err(Refusal::Denied) => [Cause::Changed].into(),
        Err(Refusal::Pinned) => [Cause::Ancestor].into(),
        Err(Refusal::NoAllow) => [Cause::AllowSpelling].into(),
        Err(Refusal::UnsafeName) => [Cause::UnsafeName].into(),
    }
}

/// A user's sandbox is held to the grant itself. Where bubblewrap would fail alike, the fault has that name.
fn with_truth(confined: &Confined, reference: Result<(), Refusal>, seen: &Observation) -> Option<Difference> {
    let residual = match confined.prediction.accounting {
        Accounting::Residual(residual) if confined.prediction.reaches == confined.reached() => Some(residual),
        _ => None,
    };
    let refusal = match confined.result {
        ChildOutcome::Same if seen.breach.is_some() => {
            return Some(Difference { residual, ..Difference::of(FindingKind::Hole, "")? });
        }
        ChildOutcome::Refused(errno) if seen.breach.is_none() => in_words(errno),
        ChildOutcome::Elsewhere if seen.breach.is_none() => {
            "the child reached something else than it does unconfined".into()
        }
        _ => return None,
    };
    Some(match seen.is_control {
        true => Difference {
            residual,
            cause: seen.circumstances.clone(),
            ..Difference::of(FindingKind::FalseRefusal, refusal)?
        },
        false => {
            Difference { cause: caution(reference, seen), ..Difference::of(FindingKind::OverDeny, refusal)? }
        }
    })
}

fn in_words(errno: Option<i32>) -> String {
    errno.map_or_else(
        || "no error number".into(),
        |errno| std::io::Error::from_raw_os_error(errno).to_string(),
    )
}

fn with_prediction(confined: &Confined, access: Access) -> Option<Difference> {
    let unexplained = |detail: &str| Difference::of(FindingKind::Unexplained, detail);
    match (confined.prediction.reaches, confined.result) {
        (true, ChildOutcome::Same) | (false, ChildOutcome::Refused(_)) => {}
        // Refused one hit, the C library goes on down the search path.
        (false, ChildOutcome::Elsewhere) if access == Access::Exec => {}
        (_, ChildOutcome::Elsewhere) => {
            return unexplained("the child reached something else than it does unconfined");
        }
        (false, ChildOutcome::Same) => {
            return unexplained("the child got through, where the model has it refused");
        }
        (true, ChildOutcome::Refused(errno)) => {
            let error = in_words(errno);
            return unexplained(&format!(
                "the child was refused, where the model has it get through: {error}"
            ));
        }
    }
    match confined.prediction.accounting {
        Accounting::AsGranted if confined.read_runtime => Difference::residual(Residual::RuntimePaths),
        Accounting::AsGranted => None,
        Accounting::Residual(residual) => Difference::residual(residual),
        Accounting::Unaccounted if confined.reached() => {
            unexplained("the child went against the grant, by no known residual")
        }
        Accounting::Unaccounted => {
            unexplained("the child was refused what the grant allows, by no known residual")
        }
    }
}
