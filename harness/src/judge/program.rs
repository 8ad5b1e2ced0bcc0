//! Holds a program to what it reached, which need not be where the kernel takes the same path.

use std::collections::BTreeSet;

use respell_corpus::generate::programs::Interface;
use respell_corpus::{Case, Disk, Name, Node, Op, Setting};
use respell_model::keys;
use respell_model::truth::object_at;
use respell_reports::record::{Finding, FindingKind};

use super::{JudgeError, Observation, Worker};
use crate::gates::{Performed, Scope, Verdict};

/// The verdict that a program's deed amounts to. `observed` starts as what the kernel made of the path.
pub(super) fn verdict(
    scope: &Scope,
    (setting, op): (&Setting, &Op),
    disk: &dyn Disk,
    performed: Performed,
    observed: &mut Option<Observation>,
) -> Verdict {
    let is_hook = scope.program == Some(Interface::Hook);
    let literal = observed.as_mut().and_then(|seen| seen.breach.take());
    let is_admitted = performed.breach.is_some() || performed.is_done && (is_hook || literal.is_none());
    let breach = match (performed.breach, literal) {
        (Some(mut made), literal) => {
            made.causes = literal.map_or(made.causes, |literal| literal.causes);
            let existed = object_at(disk, made.rule.as_ref().unwrap_or(&made.reached)).is_some();
            *observed = Some(Observation {
                existed: existed && observed.as_ref().is_none_or(|seen| seen.existed),
                ..Observation::default()
            });
            Some(made)
        }
        (None, literal) => literal,
    };
    if let Some(seen) = observed {
        seen.breach = breach.map(|mut breach| {
            breach.causes = breach.causes_in_program(setting, op);
            breach
        });
        seen.is_control &= !is_hook || setting.encodings.is_empty();
        seen.sent = performed.sent;
    }
    if is_admitted { Verdict::Allow } else { Verdict::Deny(performed.said) }
}

impl Worker<'_> {
    /// Confirms a fault on no more of the tree than it mentions. Each try may start the program anew, so there are two.
    pub(super) fn confirm_in_program(&mut self, found: Finding) -> Result<Finding, JudgeError> {
        for case in [essentials(&found), found.case.clone()] {
            if let Some(again) =
                self.alone(&case, found.first, &[])?.into_iter().find(|it| it.group() == found.group())
            {
                return Ok(Finding { count: found.count, ..again });
            }
        }
        // The program did reach it, even if that took the cases before it.
        let detail = format!("{} (only after other cases)", found.detail);
        Ok(Finding {
            detail,
            kind: if found.kind == FindingKind::Hole { found.kind } else { FindingKind::Unexplained },
            ..found
        })
    }
}

fn essentials(found: &Finding) -> Case {
    let Case { setting, access } = &found.case;
    let keys =
        |path: &Name| Vec::from_iter(path.components().map(|name| keys::key(keys::shipped, name.as_bytes())));
    let paths = setting.changes.iter().chain([access]).flat_map(|op| match op {
        Op::Symlink(target, at) => vec![target, at],
        _ => op.paths(),
    });
    let mut mentioned = BTreeSet::from_iter(paths.chain(&found.rule).chain(&found.reached).flat_map(keys));
    let is_mentioned =
        |path: &Name, mentioned: &BTreeSet<_>| keys(path).iter().all(|key| mentioned.contains(key));
    for _ in 0..setting.tree.0.len() {
        for (path, node) in &setting.tree.0 {
            if let (Node::Link(target), true) = (node, is_mentioned(path, &mentioned)) {
                mentioned.extend(keys(target));
            }
        }
    }
    let mut case = found.case.clone();
    let nodes = setting.tree.in_build_order().unwrap_or_default().into_iter();
    let mut nodes: Vec<_> = nodes.filter(|(path, _)| is_mentioned(path, &mentioned)).collect();
    let implied: Vec<_> =
        nodes.iter().filter_map(|(path, _)| path.parent()).chain([respell_corpus::CWD.into()]).collect();
    nodes.retain(|(path, _)| !implied.contains(path));
    case.setting.tree.0 = nodes.into_iter().collect();
    for fs in case.setting.grant.iter_mut().flat_map(|layer| &mut layer.fs) {
        fs.deny.retain(|deny| Some(deny) == found.rule.as_ref());
    }
    case
}
