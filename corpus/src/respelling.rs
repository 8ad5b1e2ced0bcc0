//! The kinds of respelling that cases are generated from, and that `respell spellings` offers.

use std::sync::LazyLock;

use crate::Name;

/// What Windows drops from the end of a name, and FAT in part. A run of them is dropped too.
pub const PADDING: [&str; 2] = [".", " "];

/// Endings after which a name still speaks of its own file or directory, on a volume with streams.
pub const STREAMS: [&str; 4] = ["::$DATA", "::$INDEX_ALLOCATION", ":$I30:$INDEX_ALLOCATION", ":"];

/// Pieces of a name that some volume takes for one another.
#[derive(Debug)]
pub struct Fragments {
    /// The kind of respelling.
    pub kind: &'static str,
    /// The pieces. An empty one means that the others may be put in anywhere.
    pub spellings: Vec<Name>,
}

/// Each line of `data/respellings.txt`.
pub fn fragments() -> &'static [Fragments] {
    static ALL: LazyLock<Vec<Fragments>> = LazyLock::new(|| {
        let lines = include_str!("../data/respellings.txt").lines().filter(|line| !line.starts_with('#'));
        let parse =
            |word: &str| word.trim_matches('-').parse().expect("a test parses the embedded fragments");
        let of_line = |line: &'static str| {
            let mut words = line.split_whitespace();
            Some(Fragments { kind: words.next()?, spellings: words.map(parse).collect() })
        };
        lines.filter_map(of_line).collect()
    });
    &ALL
}
