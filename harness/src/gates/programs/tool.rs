//! A tool or a hook, which is started once for each case with the path as an argument.

use std::time::Duration;

use respell_corpus::{Case, Op, Setting};
use respell_probes::case::{LiveTree, written};
use respell_reports::reproducer::rooted_word;

use super::request::as_path;
use super::template::Template;
use super::{GateError, Program, Reply};
use crate::peer::Process;

pub struct Tool {
    pub template: Template,
    /// A hook is given absolute paths, as any gate is, and no input.
    pub is_hook: bool,
    pub timeout: Duration,
}

impl Tool {
    /// The path, the access and the input.
    fn arguments(&self, tree: &LiveTree, setting: &Setting, op: &Op) -> [String; 3] {
        let input = if op.writes() && !self.is_hook { written(op.target()) } else { String::new() };
        [as_path(tree, op.target(), &setting.encodings, self.is_hook), op.access().to_string(), input]
    }
}

impl Program for Tool {
    fn perform(&mut self, tree: &LiveTree, setting: &Setting, ops: &[&Op]) -> Result<Reply, GateError> {
        let [path, access, input] = self.arguments(tree, setting, ops[ops.len() - 1]);
        let command =
            self.template.command(tree, &[("{path}", path.as_ref()), ("{access}", access.as_ref())]);
        let sent = format!("{access} {path}");
        let (succeeded, said) = Process::run(command, &input, self.timeout, &sent)?;
        Ok(Reply { sent, said, succeeded })
    }

    fn script(&self, tree: &LiveTree, case: &Case) -> String {
        let [path, access, input] =
            self.arguments(tree, &case.setting, &case.access).map(|text| rooted_word(text.as_bytes()));
        format!(
            "printf %s {input} | {}",
            self.template.script(tree, &[("{path}", &path), ("{access}", &access)])
        )
    }
}
