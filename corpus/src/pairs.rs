//! Curated pairs of names, which every sweep measures directly.

use std::sync::LazyLock;

use crate::{Name, VolumeId};

/// Two names that some source says are, or are not, one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Pair {
    /// A stable id.
    pub id: &'static str,
    /// One name.
    pub a: Name,
    /// The other.
    pub b: Name,
    /// `design-record`, `measured`, or the address of a public report.
    pub source: &'static str,
    /// The volumes of which the source states an answer, and whether it is "one name".
    pub stated: Vec<(VolumeId, bool)>,
}

/// Every curated pair, in the order of `data/pairs.tsv`.
pub fn all() -> &'static [Pair] {
    static ALL: LazyLock<Vec<Pair>> = LazyLock::new(|| {
        let lines = include_str!("../data/pairs.tsv").lines();
        let rows = lines.filter(|line| !line.is_empty() && !line.starts_with('#'));
        rows.map(|row| parse(row).unwrap_or_else(|| panic!("bad row in pairs.tsv: {row}"))).collect()
    });
    &ALL
}

/// The pair with this id.
pub fn get(id: &str) -> Option<&'static Pair> {
    all().iter().find(|pair| pair.id == id)
}

/// The pair of these two names, in either order.
pub fn of(a: &Name, b: &Name) -> Option<&'static Pair> {
    all().iter().find(|pair| [(a, b), (b, a)].contains(&(&pair.a, &pair.b)))
}

fn parse(row: &'static str) -> Option<Pair> {
    let mut cells = row.split('\t');
    let (id, a, b, source) = (cells.next()?, cells.next()?, cells.next()?, cells.next()?);
    let statement = |word: &'static str| match word.split_once('=')? {
        (volume, "same") => Some((volume.parse().ok()?, true)),
        (volume, "distinct") => Some((volume.parse().ok()?, false)),
        _ => None,
    };
    let stated = cells.flat_map(|cell| cell.split(' ')).map(statement).collect::<Option<_>>()?;
    Some(Pair { id, a: a.parse().ok()?, b: b.parse().ok()?, source, stated })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_pair_stands_once_and_is_of_two_names() {
        for pair in all() {
            assert_eq!(get(pair.id), Some(pair));
            assert_eq!(of(&pair.b, &pair.a), Some(pair));
            assert_ne!(pair.a, pair.b);
        }
    }
}
