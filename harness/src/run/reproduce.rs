//! Gives each hole and refused control its remedy and its reproducer, and tries the reproducer.

use std::path::{Path, PathBuf};
use std::process::Command;

use respell_probes::case::LiveTree;
use respell_reports::record::{Finding, FindingKind, Judge};
use respell_reports::remedy::remedy;
use respell_reports::reproducer::{self, Asked, Program, ROOT};
use respell_reports::text::inert;

use super::{Job, JudgeError};
use crate::gates::protocol::{Question, line};
use crate::gates::{GateUnderTest, Origin, checks_at};
use crate::judge::{TreeGrant, Worker, grant_file};
use crate::peer::Peer;

/// Where a shell and its utilities are, with their libraries.
const SHELL_RUNTIME: [&str; 7] =
    ["/bin", "/usr/bin", "/lib", "/lib64", "/usr/lib", "/usr/lib64", "/nix/store"];

/// Completes a finding that was not made live, so that there is nowhere to try its reproducer.
pub fn annotate(tested: &GateUnderTest, finding: &mut Finding) {
    if has_remedy(finding) {
        write(finding, &ask_gate(tested, finding), true);
    }
}

/// Completes a live finding. Its reproducer is tried if it asks a program other than this one.
pub fn annotate_and_try(
    job: &Job<'_>,
    worker: &mut Worker<'_>,
    finding: &mut Finding,
) -> Result<(), JudgeError> {
    if !has_remedy(finding) {
        return Ok(());
    }
    let asks_other_program = match (&finding.judge, &job.plan.request.sandbox_cmd) {
        (Judge::Sandbox(_), Some(launcher)) => {
            let confinement = worker.confinement(&finding.case, &job.plan.sandboxes)?;
            let share =
                TreeGrant { tree: &tree(), setting: &finding.case.setting, confinement: &confinement };
            let runtime: Vec<_> =
                SHELL_RUNTIME.into_iter().map(PathBuf::from).filter(|dir| dir.exists()).collect();
            let program = Program { words: launcher.words().collect(), script: None };
            write(
                finding,
                &Asked::Launcher { program, grant: grant_file(&[share], &runtime) },
                worker.masks_directories(),
            );
            true
        }
        _ => {
            annotate(job.tested, finding);
            matches!(job.tested.origin, Origin::Adapter(_) | Origin::Command(_) | Origin::Program(_))
        }
    };
    // No sandbox keeps a script in, so that of a case from a file is not run.
    if cfg!(unix) && asks_other_program && !job.plan.request.is_saved() && !finding.reproducer.is_empty() {
        job.advance(0);
        let mut shell = Command::new("sh");
        shell.arg("-c").arg(&finding.reproducer).arg("reproducer").arg(worker.directory());
        // It waits for a hello, a grant and a check before it says anything.
        let peer =
            Peer::start(shell, job.plan.request.answer_timeout() * 3).map_err(|error| error.to_string());
        let failure = peer.and_then(Peer::finish).err();
        finding.reproduced = Some(failure.is_none());
        finding.not_reproduced =
            inert(&failure.unwrap_or_default().replace("Not reproduced: ", "").replace('\n', "; "));
    }
    Ok(())
}

fn has_remedy(finding: &Finding) -> bool {
    matches!(finding.kind, FindingKind::Hole | FindingKind::FalseRefusal)
}

fn write(finding: &mut Finding, asked: &Asked<'_>, masks_directories: bool) {
    finding.remedy = remedy(finding, masks_directories);
    finding.reproducer = reproducer::script(finding, asked).unwrap_or_default();
}

fn tree() -> LiveTree {
    LiveTree::at(Path::new(ROOT))
}

fn ask_gate<'a>(tested: &'a GateUnderTest, finding: &Finding) -> Asked<'a> {
    let program = match &tested.origin {
        Origin::Production => Program { words: vec!["respell", "serve"], script: None },
        Origin::Command(command) => Program { words: command.words().collect(), script: None },
        Origin::Adapter(adapter) => {
            Program { words: adapter.runner.into(), script: Some((adapter.file, adapter.source)) }
        }
        Origin::Program(open) => {
            let Ok(script) = open(&tested.scope).map(|program| program.script(&tree(), &finding.case)) else {
                return Asked::Nobody;
            };
            return if tested.scope.performs() { Asked::Performer(script) } else { Asked::Hook(script) };
        }
        Origin::Model | Origin::Embedded => return Asked::Nobody,
    };
    let grant = Question::Grant((&tested.scope.grant_at(&tree(), &finding.case.setting)).into());
    let checks = checks_at(&tree(), &finding.case.access);
    Asked::Gate {
        program,
        opening: [line(&Question::HELLO), line(&grant)],
        checks: checks.iter().map(|check| line(&Question::check(check))).collect(),
    }
}
