//! A gate of the protocol whose hello says that it makes each access itself.

use std::time::Duration;

use respell_corpus::{Case, Op, Setting};
use respell_probes::case::{LiveTree, written};
use respell_reports::reproducer::{json_word, rooted_word};
use serde::Deserialize;
use serde_json::json;

use super::request::as_path;
use super::{GateError, Program, Reply};
use crate::gates::external::External;
use crate::gates::protocol::{Answer, Question, line};
use crate::gates::{Gate, Scope, Verdict};
use crate::peer::CommandLine;

pub struct PerformingGate {
    command: CommandLine,
    timeout: Duration,
    scope: Scope,
    running: Option<External>,
}

#[derive(Deserialize)]
#[serde(expecting = "an object with a verdict")]
struct Performed {
    #[serde(flatten)]
    answer: Answer,
    #[serde(default)]
    output: String,
}

impl PerformingGate {
    pub fn new(command: CommandLine, timeout: Duration, scope: Scope) -> Self {
        Self { command, timeout, scope, running: None }
    }
}

/// The path, and the line that asks for it.
fn check(tree: &LiveTree, setting: &Setting, op: &Op) -> (String, String) {
    let path = as_path(tree, op.target(), &setting.encodings, true);
    let text =
        if op.writes() { format!(r#","text":{}"#, json!(written(op.target()))) } else { String::new() };
    let line = format!(r#"{{"op":"check","access":"{}","path":{}{text}}}"#, op.access(), json!(path));
    (path, line)
}

impl Program for PerformingGate {
    fn enter(&mut self, tree: &LiveTree, setting: &Setting) -> Result<bool, GateError> {
        let gate = match &mut self.running {
            Some(gate) => gate,
            none => none.insert(External::start(self.command.command(), self.timeout)?),
        };
        gate.grant(&self.scope.grant_at(tree, setting))
    }

    fn perform(&mut self, tree: &LiveTree, setting: &Setting, ops: &[&Op]) -> Result<Reply, GateError> {
        let op = ops[ops.len() - 1];
        let (path, line) = check(tree, setting, op);
        let Performed { answer, output } = self.running.as_mut().ok_or("it was given no grant")?.ask(line)?;
        let reason = if let Verdict::Deny(reason) = answer.into() { Some(reason) } else { None };
        Ok(Reply {
            sent: format!("{} {path}", op.access()),
            succeeded: reason.is_none(),
            said: reason.unwrap_or_default() + &output,
        })
    }

    fn script(&self, tree: &LiveTree, case: &Case) -> String {
        let grant = Question::Grant((&self.scope.grant_at(tree, &case.setting)).into());
        let lines = [line(&Question::HELLO), line(&grant), check(tree, &case.setting, &case.access).1]
            .map(|it| json_word(&it));
        let words = Vec::from_iter(self.command.words().map(|word| rooted_word(word.as_bytes())));
        format!(
            "printf '%s\\n' \\\n  {} |\n  {} >\"$d/out\" & judge=$!\nawait 3 || :; kill \"$judge\" 2>/dev/null",
            lines.join(" \\\n  "),
            words.join(" ")
        )
    }
}
