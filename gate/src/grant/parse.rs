//! Grant files.

use std::path::{Path, PathBuf, is_separator};

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::{Effect, ExecRule, ExecTarget, FsRules, Grant, Sigil};
use crate::LoadError;
use crate::escape::escaped;
use crate::limits::{self, MAX_GRANT_BYTES};
use crate::path::is_bare;

/// What is wrong with a grant file. It displays as one line.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}: {cause}")]
pub struct ParseError {
    /// Counted from 1.
    pub line: usize,
    /// In words, with names escaped.
    pub cause: String,
}

/// A byte offset in the file, and what is wrong there.
type Fault = (usize, String);

type Value<'a> = Spanned<DeValue<'a>>;

impl Grant {
    /// Reads a grant file. In `[exec]`, a key with no separator is a name, and one that ends in a
    /// separator is a directory.
    ///
    /// ```
    /// let grant = respell_gate::Grant::from_toml(r#"
    ///     [fs]
    ///     write = ["cwd:", "tempdir:"]
    ///     deny  = ["cwd:/.env", "~/.ssh"]
    ///
    ///     [exec]
    ///     bash = "deny"
    ///     "~/bin/" = "allow"
    /// "#)?;
    /// # Ok::<(), respell_gate::ParseError>(())
    /// ```
    ///
    /// # Errors
    /// On bad TOML, an unknown key, a value of the wrong type, a relative path, or a file
    /// with no section.
    pub fn from_toml(text: &str) -> Result<Self, ParseError> {
        grant(text).map_err(|(offset, cause)| {
            let line = 1 + text.bytes().take(offset).filter(|&byte| byte == b'\n').count();
            ParseError { line, cause }
        })
    }
}

fn grant(text: &str) -> Result<Grant, Fault> {
    if text.len() > MAX_GRANT_BYTES {
        return Err((MAX_GRANT_BYTES, format!("the grant is longer than {MAX_GRANT_BYTES} bytes")));
    }
    let document = DeTable::parse(text)
        .map_err(|error| (error.span().map_or(0, |span| span.start), error.message().replace('\n', "; ")))?;
    let mut grant = Grant::default();
    for (key, value) in document.get_ref() {
        match &**key.get_ref() {
            "fs" => grant.fs = Some(fs_rules(section(value)?)?),
            "exec" => grant.exec = Some(exec_rules(section(value)?)?),
            other => return Err(unknown(other, key.span().start, "[fs] or [exec]")),
        }
    }
    if grant == Grant::default() {
        return Err((0, "there is no [fs] or [exec] section, so it would restrict nothing: add one".into()));
    }
    Ok(grant)
}

fn section<'a, 'text>(value: &'a Value<'text>) -> Result<&'a DeTable<'text>, Fault> {
    value.get_ref().as_table().ok_or_else(|| expected("a table", value))
}

fn fs_rules(section: &DeTable) -> Result<FsRules, Fault> {
    let mut rules = FsRules::default();
    for (key, value) in section {
        let list = match &**key.get_ref() {
            "read" => &mut rules.read,
            "write" => &mut rules.write,
            "deny" => &mut rules.deny,
            other => return Err(unknown(other, key.span().start, "read, write or deny")),
        };
        for item in value.get_ref().as_array().ok_or_else(|| expected("a list of paths", value))? {
            let text = item.get_ref().as_str().ok_or_else(|| expected("a path in quotes", item))?;
            list.push(path(text, item.span().start)?);
        }
    }
    Ok(rules)
}

fn exec_rules(section: &DeTable) -> Result<Vec<ExecRule>, Fault> {
    let mut rules = Vec::new();
    for (key, value) in section {
        let effect = match value.get_ref() {
            DeValue::String(word) if word == "allow" => Effect::Allow,
            DeValue::String(word) if word == "deny" => Effect::Deny,
            DeValue::String(word) => {
                let cause = format!(r#"expected "allow" or "deny", found "{}""#, escaped(&**word));
                return Err((value.span().start, cause));
            }
            // TOML reads `python3.11 = …` as a table in a table.
            _ => return Err(expected(r#""allow" or "deny" (put a key with a dot in quotes)"#, value)),
        };
        let (text, offset) = (&**key.get_ref(), key.span().start);
        let target = if is_bare(text.as_ref()) && Sigil::split(text.as_ref()).is_none() {
            ExecTarget::Name(text.into())
        } else if text.ends_with(is_separator) {
            ExecTarget::Dir(path(text, offset)?)
        } else {
            ExecTarget::File(path(text, offset)?)
        };
        rules.push(ExecRule { target, effect });
    }
    Ok(rules)
}

/// Loading would find these faults too, but could not name their line.
fn path(text: &str, offset: usize) -> Result<PathBuf, Fault> {
    let path = Path::new(text);
    let fault = match limits::vet(path) {
        Err(cause) => LoadError::BadPath { path: path.into(), cause },
        Ok(()) if path.is_absolute() || Sigil::split(path).is_some() => return Ok(path.into()),
        Ok(()) => LoadError::Relative(path.into()),
    };
    Err((offset, fault.to_string()))
}

fn unknown(key: &str, offset: usize, known: &str) -> Fault {
    (offset, format!("unknown key `{}`: expected {known}", escaped(key)))
}

fn expected(what: &str, found: &Value) -> Fault {
    (found.span().start, format!("expected {what}, found {}", found.get_ref().type_str()))
}
