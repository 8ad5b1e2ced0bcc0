//! Between a case's grant, whose paths start at its own `/`, and a gate's, whose paths are real.

use std::path::{Path, PathBuf};

use respell_corpus::{self as case, Name};
use respell_probes::case::LiveTree;

use super::{Access, Effect, ExecRule, ExecTarget, FsRules, Grant, Layer};

/// The one check of an operation, or its several, with the paths that they have in `tree`.
pub fn checks_at(tree: &LiveTree, op: &case::Op) -> Vec<(Access, PathBuf)> {
    let real = |access, path| if access == Access::Exec { tree.as_typed(path) } else { tree.real(path) };
    op.checks().into_iter().map(|(access, path)| (access, real(access, path))).collect()
}

impl Grant {
    /// The grant of a setting whose tree has been built.
    pub fn at(tree: &LiveTree, setting: &case::Setting) -> Self {
        let all = |paths: &[Name]| paths.iter().map(|path| tree.real(path)).collect();
        let rule = |(target, &effect): (&case::ExecTarget, &case::Effect)| ExecRule {
            target: match target {
                case::ExecTarget::Name(name) => ExecTarget::Name(tree.as_typed(name).into()),
                case::ExecTarget::File(path) => ExecTarget::File(tree.real(path)),
                case::ExecTarget::Dir(path) => ExecTarget::Dir(tree.real(path)),
            },
            effect: effect_to_gate(effect),
        };
        let layer = |layer: &case::Layer| Layer {
            fs: layer.fs.as_ref().map(|fs| FsRules {
                read: all(&fs.read),
                write: all(&fs.write),
                deny: all(&fs.deny),
            }),
            exec: layer.exec.as_ref().map(|rules| rules.iter().map(rule).collect()),
        };
        Self {
            cwd: tree.real(&case::CWD.into()),
            layers: setting.grant.iter().map(layer).collect(),
            search_path: all(&setting.search_path),
            patterns: setting.patterns,
        }
    }
}

pub fn effect_to_gate(effect: case::Effect) -> Effect {
    if effect == case::Effect::Allow { Effect::Allow } else { Effect::Deny }
}

/// A gate's rule, with its path as `name` gives it.
pub fn rule_to_case(
    rule: &ExecRule,
    name: impl Fn(&Path) -> Option<Name>,
) -> Option<(case::ExecTarget, case::Effect)> {
    let target = match &rule.target {
        ExecTarget::Name(command) => case::ExecTarget::Name(command.as_os_str().into()),
        ExecTarget::File(path) => case::ExecTarget::File(name(path)?),
        ExecTarget::Dir(path) => case::ExecTarget::Dir(name(path)?),
    };
    Some((target, if rule.effect == Effect::Allow { case::Effect::Allow } else { case::Effect::Deny }))
}

/// A gate's table in the case's own paths. A sandbox ties a rule to a file, so one on a link is on its target.
pub fn table_to_case(tree: &LiveTree, table: respell_gate::Table) -> case::Layer {
    let all = |paths: &[PathBuf]| paths.iter().filter_map(|path| tree.of_case(path)).collect();
    let resolved = |path: &Path| {
        path.canonicalize().ok().and_then(|real| tree.of_case(&real)).or_else(|| tree.of_case(path))
    };
    case::Layer {
        fs: table.fs.map(|fs| case::FsRules {
            read: all(&fs.read),
            write: all(&fs.write),
            deny: all(&fs.deny),
        }),
        exec: table.exec.map(|mut rules| {
            // Where a key has both effects, the later one stays, and a tie denies.
            rules.sort_by_key(|rule| rule.effect);
            rules.iter().filter_map(|rule| rule_to_case(rule, resolved)).collect()
        }),
    }
}
