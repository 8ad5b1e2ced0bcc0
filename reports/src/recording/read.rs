//! Reads the format that `docs/sweep.md` describes, one section at a time.

use std::borrow::Cow;
use std::sync::OnceLock;

use respell_corpus::Name;
use respell_corpus::sweep::{BLOCK, Frame, FrameResult, Members, PairResult, Partition, Span};

use super::{FORMAT, Header, Recording};

/// Why a text is not a recording.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum BadRecording {
    /// The first line is not a recording's.
    #[error("it is not a recording: {0}")]
    Header(String),
    /// A later respell wrote it.
    #[error("it has format {0}, and this respell reads format {FORMAT}")]
    Format(u64),
    /// The last line is missing.
    #[error("it is cut short")]
    Truncated,
    /// A line cannot be read. It holds the start of the line.
    #[error("it has a malformed line: {0}")]
    Line(Name),
}

impl Recording {
    /// Reads a recording and checks all of it.
    pub fn parse(text: &str) -> Result<Self, BadRecording> {
        let recording = Self::unread(text.trim_start_matches('\u{feff}').replace("\r\n", "\n").into())?;
        let _ = recording.pair_results.set(pair_results(&recording.text, |_| true)?);
        for (frame, slot) in Frame::ALL.into_iter().zip(&recording.tables) {
            let _ = slot.set(table(&recording.text, frame, |_| true)?);
        }
        Ok(recording)
    }

    /// Reads only the two ends, for a text that [`parse`](Self::parse) has checked before.
    pub fn unread(text: Cow<'static, str>) -> Result<Self, BadRecording> {
        #[derive(serde::Deserialize)]
        struct Version {
            format: u64,
        }
        let first = text.lines().next().unwrap_or_default();
        let bad_header = |error: serde_json::Error| BadRecording::Header(error.to_string());
        let Version { format } = serde_json::from_str(first).map_err(bad_header)?;
        if format != FORMAT {
            return Err(BadRecording::Format(format));
        }
        let header: Header = serde_json::from_str(first).map_err(bad_header)?;
        if !text.trim_end().ends_with("\n[end]") {
            return Err(BadRecording::Truncated);
        }
        Ok(Self {
            header,
            text,
            has_hung: OnceLock::new(),
            pair_results: OnceLock::new(),
            tables: Default::default(),
        })
    }
}

fn section<'a>(text: &'a str, title: &str) -> Option<impl Iterator<Item = &'a str> + use<'a>> {
    // Looking for the one character is quickest, and only a title or a name can have it.
    let heading = format!("[{title}]\n");
    let is_heading = |&(at, _): &(usize, _)| text[at..].starts_with(&heading) && text[..at].ends_with('\n');
    let (start, _) = text.match_indices('[').find(is_heading)?;
    Some(text[start + heading.len()..].lines().take_while(|line| !line.starts_with('[')))
}

fn malformed(line: &str) -> BadRecording {
    BadRecording::Line(line.chars().take(80).collect::<String>().into())
}

/// The results on the lines that are `wanted`.
pub(super) fn pair_results(
    text: &str,
    wanted: impl Fn(&str) -> bool,
) -> Result<Vec<PairResult>, BadRecording> {
    let lines = section(text, "pairs").into_iter().flatten().filter(|line| wanted(line));
    lines.map(|line| serde_json::from_str(line).map_err(|_| malformed(line))).collect()
}

/// A frame's table, as far as the lines that are `wanted` give it.
pub(super) fn table(
    text: &str,
    frame: Frame,
    wanted: impl Fn(&str) -> bool,
) -> Result<Option<FrameResult>, BadRecording> {
    let Some(lines) = section(text, &frame.to_string()) else { return Ok(None) };
    let mut table =
        FrameResult { frame, directories: Vec::new(), blocks: false, found: Partition::default() };
    let mut directories = Vec::new();
    for line in lines {
        let (keyword, rest) = line.split_once(' ').ok_or_else(|| malformed(line))?;
        if keyword == "directory" {
            directories.push(Vec::new());
        }
        if keyword == "blocks" || wanted(rest) {
            add_line(&mut table, &mut directories, keyword, rest).ok_or_else(|| malformed(line))?;
        }
    }
    table.directories = directories.into_iter().map(Members::from_spans).collect();
    Ok(Some(table))
}

fn add_line(table: &mut FrameResult, directories: &mut [Vec<Span>], keyword: &str, rest: &str) -> Option<()> {
    let spans = |words: &str| words.split(' ').map(|word| word.parse().ok()).collect::<Option<Vec<Span>>>();
    let add = |members: &mut Members, words| {
        *members = Members::union([&*members, &Members::from_spans(spans(words)?)]);
        Some(())
    };
    let found = &mut table.found;
    match keyword {
        "same" => found.classes.push(Members::from_spans(spans(rest)?)),
        "each" => {
            let columns = spans(rest)?;
            let count = columns.first()?.count();
            columns.iter().all(|column| column.count() == count).then_some(())?;
            let mut columns: Vec<_> = columns.iter().map(Span::iter).collect();
            found.classes.extend((0..count).map(|_| columns.iter_mut().filter_map(Iterator::next).collect()));
        }
        "one-way" => {
            let [present, reaching] = &spans(rest)?[..] else { return None };
            found.one_way.push((present.iter().next()?, reaching.iter().next()?));
        }
        "blocked" => add(&mut found.blocked, rest)?,
        "hung" => add(&mut found.hung, rest)?,
        "refused" => {
            let (error, words) = rest.split_once(' ')?;
            add(found.refused.entry(error.into()).or_default(), words)?;
        }
        "blocks" => table.blocks = (rest.parse() == Ok(BLOCK)).then_some(true)?,
        "directory" | "and" => directories.last_mut()?.extend(spans(rest)?),
        _ => return None,
    }
    Some(())
}
