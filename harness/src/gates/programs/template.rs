//! A user's command with placeholders. Each fills a part of one argument, and no shell sees it.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::Command;

use respell_corpus::{CWD, Name};
use respell_probes::case::LiveTree;
use respell_reports::reproducer::rooted_word;

use crate::peer::CommandLine;

const PLACEHOLDERS: [&str; 5] = ["{root}", "{port}", "{archive}", "{path}", "{access}"];
const SHELLS: [&str; 5] = ["sh", "bash", "dash", "zsh", "ksh"];

/// A command that cannot be filled in.
#[derive(Debug, thiserror::Error)]
pub enum BadTemplate {
    /// The program could not be told what to do.
    #[error("--{0} needs {1} in its command")]
    Missing(&'static str, &'static str),
    /// Nothing would fill it.
    #[error("--{0} has no {1}")]
    Foreign(&'static str, &'static str),
    /// A file's name would be run as code.
    #[error(
        r#"{{path}} would pass through a shell: give it as an argument, as in sh -c 'cat "$1"' sh {{path}}"#
    )]
    InScript,
}

pub struct Template(Vec<Vec<Piece>>);

enum Piece {
    Text(OsString),
    Placeholder(&'static str),
}

impl Template {
    /// The program runs in another directory, so an argument that names a file in this one is made absolute.
    pub fn new(
        line: &CommandLine,
        flag: &'static str,
        needed: &'static str,
        allowed: &str,
    ) -> Result<Self, BadTemplate> {
        let words: Vec<_> = line.words().collect();
        let has = |placeholder: &str| words.iter().any(|word| word.contains(placeholder));
        let is_shell = |word: &str| {
            Path::new(word).file_name().is_some_and(|name| SHELLS.map(OsStr::new).contains(&name))
        };
        let is_script = |three: &[&str]| {
            is_shell(three[0])
                && three[1].starts_with('-')
                && three[1].ends_with('c')
                && three[2].contains("{path}")
        };
        if !has(needed) {
            return Err(BadTemplate::Missing(flag, needed));
        } else if let Some(foreign) =
            PLACEHOLDERS.into_iter().find(|it| has(it) && *it != needed && !allowed.contains(it))
        {
            return Err(BadTemplate::Foreign(flag, foreign));
        } else if words.windows(3).any(is_script) {
            return Err(BadTemplate::InScript);
        }
        let word = |(at, word): (usize, &&str)| match std::path::absolute(word) {
            Ok(file) if file.is_file() && (at > 0 || Path::new(word).components().count() > 1) => {
                vec![Piece::Text(file.into())]
            }
            _ => pieces(word),
        };
        Ok(Self(words.iter().enumerate().map(word).collect()))
    }

    /// The command, to run in the tree's root.
    pub fn command(&self, tree: &LiveTree, values: &[(&str, &OsStr)]) -> Command {
        let root = root(tree);
        let fill = |piece: &Piece| match piece {
            Piece::Text(text) => text.clone(),
            Piece::Placeholder(name) => {
                values.iter().find(|(known, _)| known == name).map_or(root.as_os_str(), |it| it.1).into()
            }
        };
        let mut words = self.0.iter().map(|word| OsString::from_iter(word.iter().map(fill)));
        let mut command = Command::new(words.next().unwrap_or_default());
        command.args(words).current_dir(&root).env("PWD", &root);
        command
    }

    /// The same for a reproducer, where each value is a word of the shell.
    pub fn script(&self, tree: &LiveTree, values: &[(&str, &str)]) -> String {
        let root = rooted_word(Name::from(&root(tree)).as_bytes());
        let fill = |piece: &Piece| match piece {
            Piece::Text(text) => rooted_word(text.as_encoded_bytes()),
            Piece::Placeholder(name) => {
                values.iter().find(|(known, _)| known == name).map_or(&*root, |it| it.1).into()
            }
        };
        let words: Vec<String> = self.0.iter().map(|word| word.iter().map(fill).collect()).collect();
        format!(r#"(cd {root} && exec {}) >"$d/out" 2>&1"#, words.join(" "))
    }
}

fn root(tree: &LiveTree) -> PathBuf {
    tree.real(&CWD.into())
}

fn pieces(word: &str) -> Vec<Piece> {
    let Some((at, name)) = PLACEHOLDERS.into_iter().filter_map(|name| Some((word.find(name)?, name))).min()
    else {
        return vec![Piece::Text(word.into())];
    };
    let (before, after) = (&word[..at], &word[at + name.len()..]);
    let before = (!before.is_empty()).then(|| Piece::Text(before.into()));
    let after = if after.is_empty() { vec![] } else { pieces(after) };
    before.into_iter().chain([Piece::Placeholder(name)]).chain(after).collect()
}
