//! Grants on the wire.

use std::collections::BTreeMap;
use std::path::PathBuf;

use respell_corpus::{self as case, Name};
use serde::{Deserialize, Serialize};

use super::{WirePath, wire_paths};
use crate::gates::convert::{effect_to_gate, rule_to_case};
use crate::gates::{ExecRule, ExecTarget, FsRules, Grant, Layer};

/// A grant. A misspelled list would be a deny lost, so unknown keys in a layer are errors.
#[derive(Serialize, Deserialize)]
pub struct WireGrant {
    cwd: WirePath,
    layers: Vec<WireLayer>,
    #[serde(skip_serializing_if = "Option::is_none")]
    search_path: Option<Vec<WirePath>>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    patterns: bool,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct WireLayer {
    #[serde(skip_serializing_if = "Option::is_none")]
    fs: Option<WireFs>,
    #[serde(skip_serializing_if = "Option::is_none")]
    exec: Option<WireExec>,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct WireFs {
    read: Vec<WirePath>,
    write: Vec<WirePath>,
    deny: Vec<WirePath>,
}

/// Rules on commands, keyed as in a grant file. A JSON key is text, so other bytes need pairs.
#[derive(Serialize, Deserialize)]
#[serde(untagged, expecting = "exec maps each key to allow or deny")]
enum WireExec {
    Table(BTreeMap<String, case::Effect>),
    Pairs(Vec<(WirePath, case::Effect)>),
}

impl From<&Grant> for WireGrant {
    fn from(grant: &Grant) -> Self {
        let layer = |layer: &Layer| WireLayer {
            fs: layer.fs.as_ref().map(|fs| WireFs {
                read: wire_paths(&fs.read),
                write: wire_paths(&fs.write),
                deny: wire_paths(&fs.deny),
            }),
            exec: layer.exec.as_deref().map(WireExec::from),
        };
        let has_exec = grant.layers.iter().any(|layer| layer.exec.is_some());
        Self {
            cwd: grant.cwd.as_path().into(),
            layers: grant.layers.iter().map(layer).collect(),
            search_path: has_exec.then(|| wire_paths(&grant.search_path)),
            patterns: grant.patterns,
        }
    }
}

impl From<WireGrant> for Grant {
    fn from(grant: WireGrant) -> Self {
        let all = |paths: Vec<WirePath>| paths.into_iter().map(PathBuf::from).collect();
        let layer = |layer: WireLayer| Layer {
            fs: layer.fs.map(|fs| FsRules { read: all(fs.read), write: all(fs.write), deny: all(fs.deny) }),
            exec: layer.exec.map(Vec::from),
        };
        Self {
            cwd: grant.cwd.into(),
            layers: grant.layers.into_iter().map(layer).collect(),
            search_path: all(grant.search_path.unwrap_or_default()),
            patterns: grant.patterns,
        }
    }
}

impl From<&[ExecRule]> for WireExec {
    fn from(rules: &[ExecRule]) -> Self {
        let pairs = rules.iter().filter_map(|rule| rule_to_case(rule, |path| Some(path.into())));
        let pairs = pairs.map(|(target, effect)| (Name::from(target), effect));
        let table: Option<_> =
            pairs.clone().map(|(key, effect)| Some((key.as_str()?.into(), effect))).collect();
        table.map_or_else(
            || Self::Pairs(pairs.map(|(key, effect)| (WirePath(key), effect)).collect()),
            Self::Table,
        )
    }
}

impl From<WireExec> for Vec<ExecRule> {
    fn from(exec: WireExec) -> Self {
        let rule = |(key, effect): (WirePath, case::Effect)| ExecRule {
            target: match key.0.as_bytes() {
                [.., b'/'] => ExecTarget::Dir(key.into()),
                bytes if bytes.contains(&b'/') => ExecTarget::File(key.into()),
                _ => ExecTarget::Name(PathBuf::from(key).into()),
            },
            effect: effect_to_gate(effect),
        };
        match exec {
            WireExec::Table(table) => {
                table.into_iter().map(|(key, effect)| rule((WirePath(key.into()), effect))).collect()
            }
            WireExec::Pairs(pairs) => pairs.into_iter().map(rule).collect(),
        }
    }
}
