//! Counts, lists and other people's text, made fit to show.

use respell_corpus::Name;

/// Text from a gate or a file, with all that could drive a terminal or hide itself escaped.
pub fn inert(text: &str) -> String {
    // Backslashes stay, as the text may hold names that are escaped already.
    Name::from(text).to_string().replace(r"\\", r"\")
}

/// A count with its thousands apart.
pub fn grouped(count: u64) -> String {
    if count < 1000 { count.to_string() } else { format!("{},{:03}", grouped(count / 1000), count % 1000) }
}

/// `1 hole`, `2,000 holes`.
pub(crate) fn counted(count: u64, noun: &str) -> String {
    format!("{} {noun}{}", grouped(count), if count == 1 { "" } else { "s" })
}

pub(crate) fn number(count: usize) -> String {
    grouped(count as u64)
}

/// The first few of some ids, and how many more there are.
pub(crate) fn some_of<'a>(ids: impl IntoIterator<Item = &'a String>, shown: usize) -> String {
    let ids = Vec::from_iter(ids);
    let named = ids.iter().take(shown).map(|id| inert(id)).collect::<Vec<_>>().join(", ");
    if ids.len() > shown { format!("{named} and {} more", ids.len() - shown) } else { named }
}
