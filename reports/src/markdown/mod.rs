//! Markdown: a job summary, and the generated pages of the manual.

mod docs;
mod summary;

pub use docs::{claims, tables};
pub(crate) use summary::summary;

use crate::survey::{Reading, Subject, Witness};
use crate::text::{inert, some_of};

/// Text that no renderer takes for markup, a link or a mention.
fn text(raw: &str) -> String {
    let escaped = |c| r"\`*_[]<>&#~!$@:".contains(c).then_some('\\').into_iter().chain([c]);
    inert(raw).chars().flat_map(escaped).collect()
}

/// A code span, fenced by more backticks than it holds.
fn code(raw: &impl ToString) -> String {
    let shown = inert(&raw.to_string());
    let fence = "`".repeat(shown.split(|c| c != '`').map(str::len).max().unwrap_or(0) + 1);
    let pad = if fence.len() > 1 || shown.is_empty() { " " } else { "" };
    format!("{fence}{pad}{shown}{pad}{fence}")
}

fn table(head: &[impl AsRef<str>], rows: impl IntoIterator<Item = Vec<String>>) -> String {
    let line = |cells: Vec<String>| {
        format!("| {} |\n", cells.iter().map(|cell| cell.replace('|', r"\|")).collect::<Vec<_>>().join(" | "))
    };
    let titles = line(head.iter().map(|title| title.as_ref().into()).collect());
    titles + "|" + &"---|".repeat(head.len()) + "\n" + &rows.into_iter().map(line).collect::<String>()
}

fn names((a, b): &Witness) -> String {
    format!("{} and {}", code(a), code(b))
}

fn reading(Reading { subject, detail, volumes, .. }: &Reading) -> String {
    let subject = match subject {
        Some(Subject::Names(witness)) => names(witness) + " ",
        Some(Subject::Case(id)) => code(id) + " ",
        None => String::new(),
    };
    let on = if volumes.is_empty() { String::new() } else { format!(" ({})", text(&some_of(volumes, 3))) };
    format!("{subject}{}{on}", text(detail))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn markup_in_a_cell_stays_text() {
        let cells = vec![code(&"a|``b"), text("<b>|\\`\n\u{202e}")];
        assert_eq!(
            table(&["x", "y"], [cells]).lines().last(),
            Some(r"| ``` a\|``b ``` | \<b\>\|\\\`\\u{a}\\u{202e} |")
        );
    }
}
