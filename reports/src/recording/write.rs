//! Writes the format that `docs/sweep.md` describes.

use respell_corpus::sweep::{BLOCK, FrameResult, Members, PairResult, Span};
use serde::Serialize;

use super::Header;

/// Long lists are wrapped, so that a change to one stays small in a diff.
const WORDS_A_LINE: usize = 12;

pub(super) fn text(header: &Header, pair_results: &[PairResult], tables: &[FrameResult]) -> String {
    let mut lines = vec![json(header), "[pairs]".into()];
    lines.extend(pair_results.iter().map(json));
    lines.extend(tables.iter().flat_map(table));
    lines.push("[end]\n".into());
    lines.join("\n")
}

pub(super) fn json(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("plain data serialises")
}

fn table(table: &FrameResult) -> Vec<String> {
    let found = &table.found;
    let mut lines = vec![format!("[{}]", table.frame)];
    lines.extend(classes(&found.classes));
    lines.extend(found.one_way.iter().map(|(a, b)| format!("one-way {} {}", Span::of(a), Span::of(b))));
    lines.extend(wrapped("blocked", "blocked", &found.blocked));
    lines.extend(wrapped("hung", "hung", &found.hung));
    for (error, members) in &found.refused {
        let keyword = format!("refused {error}");
        lines.extend(wrapped(&keyword, &keyword, members));
    }
    lines.extend(table.blocks.then(|| format!("blocks {BLOCK}")));
    lines.extend(table.directories.iter().flat_map(|members| wrapped("directory", "and", members)));
    lines
}

/// Classes whose members all step on by one, as `A a`, `B b` and so on do, share an `each` line.
fn classes(classes: &[Members]) -> impl Iterator<Item = String> {
    let follows = |before: &Members, after: &Members| {
        let steps =
            |(before, after): (&Span, &Span)| before.count() + after.count() == 2 && before.precedes(after);
        before.spans().len() == after.spans().len() && before.spans().iter().zip(after.spans()).all(steps)
    };
    classes.chunk_by(follows).map(|run| match run {
        [first, .., last] => {
            let columns = first.spans().iter().cloned().zip(last.spans()).map(|(mut column, end)| {
                column.extend_to(end);
                column
            });
            line("each", &columns.collect::<Vec<_>>())
        }
        _ => line("same", run[0].spans()),
    })
}

fn wrapped(first: &str, later: &str, members: &Members) -> Vec<String> {
    let keywords = [first].into_iter().chain(std::iter::repeat(later));
    keywords.zip(members.spans().chunks(WORDS_A_LINE)).map(|(keyword, spans)| line(keyword, spans)).collect()
}

fn line(keyword: &str, spans: &[Span]) -> String {
    spans.iter().fold(keyword.into(), |line, span| line + " " + &span.to_string())
}
