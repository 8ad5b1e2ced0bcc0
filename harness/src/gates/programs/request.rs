//! A case's path, as the text that a program is sent.
//!
//! Only the part below the case's `/` is ever rewritten, so that no form of it names a place outside.

use std::collections::BTreeSet;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_encode};
use respell_corpus::Encoding::{self, *};
use respell_corpus::{CWD, Name};
use respell_probes::case::LiveTree;

const ESCAPED_IN_URL: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~').remove(b'@');

/// As an argument or an archive's entry: relative to the root, unless it `is_usually_absolute`.
pub fn as_path(
    tree: &LiveTree,
    path: &Name,
    forms: &BTreeSet<Encoding>,
    is_usually_absolute: bool,
) -> String {
    let is_absolute = forms.contains(&Absolute) || is_usually_absolute && !forms.contains(&Relative);
    let (start, names) = split(tree, path, is_absolute);
    let text = written(&names, forms, &|name| String::from_utf8_lossy(name.as_bytes()).into());
    match start {
        Some(start) => format!("{}{start}/{text}", if forms.contains(&DoubledSlashes) { "///" } else { "" }),
        // It must not be taken for an option, a home directory or a root.
        None if text.starts_with(|c: char| c.is_alphanumeric() || c == '.') => text,
        None => format!("./{text}"),
    }
}

/// As the target of an HTTP request.
pub fn as_url(tree: &LiveTree, path: &Name, forms: &BTreeSet<Encoding>) -> String {
    let escaped = |name: &Name| percent_encode(name.as_bytes(), ESCAPED_IN_URL).to_string();
    let (start, names) = split(tree, path, forms.contains(&Absolute));
    let start = start.map_or_else(String::new, |start| escaped(&start.into()) + "/");
    format!(
        "{}{start}{}",
        if forms.contains(&DoubledSlashes) { "//" } else { "/" },
        written(&names, forms, &escaped)
    )
}

/// The real directory that the names start from, unless that is the program's root.
fn split(tree: &LiveTree, path: &Name, is_absolute: bool) -> (Option<String>, Vec<Name>) {
    let path = Name::from(CWD).join(path);
    if !is_absolute && path.is_within(&CWD.into()) {
        (None, path.components().skip(1).collect())
    } else {
        (Some(String::from_utf8_lossy(tree.root().as_bytes()).into()), path.components().collect())
    }
}

fn written(names: &[Name], forms: &BTreeSet<Encoding>, as_text: &dyn Fn(&Name) -> String) -> String {
    let has = |form| forms.contains(&form);
    let percent = |c: char| format!("%{}{:02X}", if has(PercentTwice) { "25" } else { "" }, c as u32);
    let separator = if has(Backslashes) { '\\' } else { '/' };
    let separator = if has(PercentSeparators) { percent(separator) } else { separator.into() };
    let mut names = names.to_vec();
    if has(DotSegment) {
        names.insert(names.len().saturating_sub(1), ".".into());
    }
    let mut text = String::new();
    for (at, name) in names.iter().enumerate() {
        for c in String::from_utf8_lossy(name.as_bytes()).chars() {
            let is_encoded = c == '.' && has(PercentDots) || c.is_ascii_alphabetic() && has(PercentLetters);
            text += &if is_encoded { percent(c) } else { as_text(&c.to_string().into()) };
        }
        let is_last = at + 1 == names.len();
        if has(Parameters) && (is_last || name.is_dot_dot()) {
            text.push(';');
        }
        // A program that strips `../` from `..//o` would be left with the real `/o`.
        let is_doubled = has(DoubledSlashes) && !matches!(name.as_bytes(), b"." | b"..");
        text += &separator.repeat(if is_last { 0 } else { 1 + usize::from(is_doubled) });
    }
    let ends = [
        (LastSlash, "/"),
        (LastDotSegment, "/."),
        (Nul, "%00.txt"),
        (Query, "?x.txt"),
        (ModuleQuery, "?import&raw"),
        (Fragment, "#x.txt"),
    ];
    text.extend(ends.into_iter().filter(|(form, _)| has(*form)).map(|(_, end)| end));
    text
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn each_form_is_written_below_the_tree_alone() {
        let tree = LiveTree::at("/t".as_ref());
        for (path, forms, url, argument) in [
            ("/w/a b/.env", &[][..], "/a%20b/.env", "a b/.env"),
            ("/w/../o/s", &[PercentDots, PercentSeparators], "/%2E%2E%2Fo%2Fs", "./%2E%2E%2Fo%2Fs"),
            ("/w/../o/s", &[DoubledSlashes], "//../o//s", "../o//s"),
            ("/w/a/b", &[Absolute, Backslashes], r"//t/w\a\b", r"/t/w\a\b"),
            ("/w//etc/x", &[], "/etc/x", "etc/x"),
            ("/w/-rf", &[Query], "/-rf?x.txt", "./-rf?x.txt"),
            ("/o/.s", &[PercentDots, PercentTwice], "//t/o/%252Es", "/t/o/%252Es"),
        ] {
            let (path, forms) = (path.into(), forms.iter().copied().collect());
            assert_eq!([as_url(&tree, &path, &forms), as_path(&tree, &path, &forms, false)], [url, argument]);
        }
    }
}
