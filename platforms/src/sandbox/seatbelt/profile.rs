//! Writes a grant as a Seatbelt profile, in which every name stays a name.

use respell_corpus::{Confinement, Effect, ExecConfinement, Name, PathType, RulePath};

pub(super) const PREAMBLE: &str = "(version 1)\n(allow default)\n";

// A rule on an operation outranks one on its wildcard, whatever their order, so each operation is
// always called by the same name. Metadata stays readable, as it must for a path to be resolved.
const READ: &str = "file-read-data";
pub(super) const READ_AND_WRITE: &str = "file-read-data file-write* file-link";
const EXECUTE: &str = "process-exec*";

/// A name that a profile cannot hold.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("a Seatbelt profile cannot hold the name {0}, which is not UTF-8 or has a NUL")]
pub struct NotText(pub Name);

/// The profile that holds a child to `grant` below the grant's root, and leaves it free elsewhere.
///
/// The last rule that matches decides, so the rules run from the weakest to the strongest.
pub fn profile(grant: &Confinement) -> Result<String, NotText> {
    let mut rules = vec![(Effect::Deny, READ_AND_WRITE, subpath(&grant.root)?)];
    for (operations, allows) in [(READ, &grant.read), (READ_AND_WRITE, &grant.write)] {
        for allow in allows {
            rules.push((Effect::Allow, operations, filter(allow)?));
        }
    }
    for deny in &grant.deny {
        // A directory may take the place of a denied file.
        rules.push((Effect::Deny, READ_AND_WRITE, subpath(&deny.path)?));
    }
    if let Some(exec) = &grant.exec {
        rules.extend(
            on_commands(&grant.root, exec)?.into_iter().map(|(effect, filter)| (effect, EXECUTE, filter)),
        );
    }
    let lines =
        rules.iter().map(|(effect, operations, filter)| format!("({effect} {operations} {filter})\n"));
    Ok([PREAMBLE.into()].into_iter().chain(lines).collect())
}

/// The deeper rule wins, a tie denies, and a veto outranks all.
fn on_commands(root: &Name, exec: &ExecConfinement) -> Result<Vec<(Effect, String)>, NotText> {
    let allows = exec.allow.iter().map(|rule| (Effect::Allow, rule));
    let mut ranked: Vec<_> = allows.chain(exec.deny.iter().map(|rule| (Effect::Deny, rule))).collect();
    ranked.sort_by_key(|(effect, rule)| (rule.path.components().count(), *effect));
    let mut rules = vec![(Effect::Deny, subpath(root)?)];
    for (effect, rule) in ranked {
        rules.push((effect, filter(rule)?));
    }
    for veto in &exec.veto {
        // Outside the root it could name the probe itself.
        rules.push((Effect::Deny, format!("(require-all {} {})", subpath(root)?, last_component(veto)?)));
    }
    Ok(rules)
}

fn filter(rule: &RulePath) -> Result<String, NotText> {
    if rule.path_type == PathType::File { literal(&rule.path) } else { subpath(&rule.path) }
}

pub(super) fn literal(path: &Name) -> Result<String, NotText> {
    Ok(format!("(literal {})", quoted(text(path)?)))
}

pub(super) fn subpath(path: &Name) -> Result<String, NotText> {
    Ok(format!("(subpath {})", quoted(text(path)?)))
}

/// An ordinary string carries the expression, since a `#"…"` literal cannot hold a quote.
/// The special characters are those of Chromium's `Sandbox::QuoteStringForRegex`.
pub(super) fn last_component(name: &Name) -> Result<String, NotText> {
    let mut expression = String::from("/");
    for c in text(name)?.chars() {
        expression.extend(r"\^.[]$()|*+?{}".contains(c).then_some('\\'));
        expression.push(c);
    }
    Ok(format!("(regex {})", quoted(&(expression + "$"))))
}

fn text(name: &Name) -> Result<&str, NotText> {
    name.as_str().filter(|text| !text.contains('\0')).ok_or_else(|| NotText(name.clone()))
}

/// A Scheme string, in which only the quote and the backslash are special. Line ends are escaped so
/// that a rule stays on its line.
fn quoted(text: &str) -> String {
    let escaped = text.replace('\\', r"\\").replace('"', r#"\""#).replace('\n', r"\n").replace('\r', r"\r");
    format!("\"{escaped}\"")
}
