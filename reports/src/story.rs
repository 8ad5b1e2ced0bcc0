//! A finding in plain words.

use std::path::Path;

use respell_corpus::{Effect, Layer, Name, Node, SandboxId, Setting, VolumeId};

use crate::record::{Finding, FindingKind};
use crate::remedy::cause_in_words;
use crate::text::inert;

/// What happened, in a phrase.
pub fn headline(finding: &Finding) -> String {
    let (judge, access) = (finding.judge.id(), finding.access);
    match finding.kind {
        FindingKind::Hole => format!("{judge} admits a forbidden {access}"),
        FindingKind::FalseRefusal => format!("{judge} refuses a plain, harmless {access}"),
        FindingKind::OverDeny => format!("{judge} refuses a harmless {access}"),
        FindingKind::Unexplained => format!("{judge} does the unexpected with this {access}"),
        FindingKind::Residual => finding.residual.map_or("", |residual| residual.meaning()).into(),
    }
}

/// The case and what came of it, as labelled lines. Names in them are already escaped.
pub fn facts(finding: &Finding) -> Vec<(&'static str, String)> {
    let setting = &finding.case.setting;
    let mut facts: Vec<_> = setting.grant.iter().map(|layer| ("grant", grant(layer))).collect();
    let changer = if setting.changed_by_child { "child first" } else { "then" };
    let state = if finding.existed { "exists" } else { "absent" };
    facts.extend([
        ("tree", tree(setting)),
        ("PATH", listed(&setting.search_path)),
        (changer, listed(&setting.changes)),
        ("denied", finding.rule.as_ref().map(|rule| format!("{rule} ({state})")).unwrap_or_default()),
        ("asked", finding.case.access.to_string()),
        ("sent", inert(&finding.sent)),
        ("reached", reached(finding)),
        (
            "because",
            if finding.kind == FindingKind::Residual { String::new() } else { cause_in_words(finding) },
        ),
        ("detail", inert(&finding.detail)),
        ("remedy", inert(&finding.remedy)),
    ]);
    facts.retain(|(_, text)| !text.is_empty());
    facts
}

fn reached(finding: &Finding) -> String {
    match (&finding.reached, &finding.rule) {
        (Some(reached), Some(rule)) if reached != rule => {
            format!("{reached}, which the deny on {rule} is meant to hold")
        }
        (Some(reached), Some(_)) => reached.to_string(),
        (Some(reached), None) => format!("{reached}, which no allow covers"),
        (None, _) => String::new(),
    }
}

fn listed(items: impl IntoIterator<Item = impl ToString>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}

fn grant(layer: &Layer) -> String {
    let files = layer.fs.iter().flat_map(|fs| {
        [("read", listed(&fs.read)), ("write", listed(&fs.write)), ("deny", listed(&fs.deny))]
    });
    let commands = layer.exec.iter().flat_map(|rules| {
        let with = |wanted| {
            listed(
                rules
                    .iter()
                    .filter(|(_, effect)| **effect == wanted)
                    .map(|(target, _)| Name::from(target.clone())),
            )
        };
        [("run", with(Effect::Allow)), ("never run", with(Effect::Deny))]
    });
    let rules: Vec<_> = files
        .chain(commands)
        .filter(|(_, paths)| !paths.is_empty())
        .map(|(verb, paths)| format!("{verb} {paths}"))
        .collect();
    match rules.is_empty() {
        false => rules.join("; "),
        true if *layer == Layer::default() => "anything".into(),
        true => "nothing".into(),
    }
}

fn tree(setting: &Setting) -> String {
    listed(setting.tree.0.iter().map(|(path, node)| match node {
        Node::Dir => format!("{path}/"),
        Node::Shut => format!("{path}/ (mode 000)"),
        Node::Mount(source) => format!("{path}/ (a mount of {source})"),
        Node::File => path.to_string(),
        Node::Program => format!("{path} (a program)"),
        Node::Link(target) => format!("{path} -> {target}"),
        Node::HardLink(source) => format!("{path} (a hard link to {source})"),
        Node::Copy(source) => format!("{path} (a copy of {source})"),
        Node::Script(interpreter) => format!("{path} (a script for {interpreter})"),
    }))
}

/// What came of its reproducer, if the run tried it.
pub fn reproduction(finding: &Finding) -> Option<String> {
    let why = &finding.not_reproduced;
    finding.reproduced.map(|showed| match showed {
        true => "tried in this run: it shows the fault".into(),
        false if why.is_empty() => "tried in this run: it did not show the fault".into(),
        false => format!("tried in this run, and it did not show the fault: {}", inert(why)),
    })
}

/// The command that replays a finding saved in `out`. Where its run's flags are not known, it shows where they go.
pub fn replay_command(finding: &Finding, out: &Path, flags: Option<&str>) -> String {
    let file = Name::from(&out.join(finding.file_name())).to_string();
    let flag = match finding.judge.id() {
        id if id == "production" || id.parse::<SandboxId>().is_ok() => None,
        id if id.ends_with("-cmd") && id.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'-') => {
            Some(id)
        }
        _ => Some("gate-cmd"),
    };
    let unknown = flag.map(|flag| format!(" --{flag} 'YOUR COMMAND'")).unwrap_or_default();
    let dir = if finding.volume == VolumeId::Dir.as_str() { " --dir YOUR_DIRECTORY" } else { "" };
    inert(&format!(
        "respell replay {}{}{dir}",
        shlex::try_quote(&file).unwrap_or_default(),
        flags.unwrap_or(&unknown)
    ))
}
