//! Unicode as it was at an earlier version.
//!
//! Its stability policies keep the mappings between existing characters fixed, so an old version is
//! today's data less each mapping that involves a younger character.

use std::sync::OnceLock;

use icu_casemap::CaseMapper;
use icu_normalizer::properties::{CanonicalCombiningClassMap, CanonicalComposition};
use regex_syntax::hir::{Class, ClassUnicodeRange, HirKind};

use crate::keys::{self, Formula};

pub struct Version {
    number: &'static str,
    assigned: OnceLock<Vec<ClassUnicodeRange>>,
}

/// A code point with its combining class.
pub type Classed = (char, u8);

impl Version {
    pub const fn new(number: &'static str) -> Self {
        Self { number, assigned: OnceLock::new() }
    }

    pub fn has(&self, c: char) -> bool {
        if c.is_ascii() {
            return true;
        }
        let ranges = self.assigned.get_or_init(|| {
            match regex_syntax::parse(&format!(r"\p{{Age={}}}", self.number)).map(|age| age.into_kind()) {
                Ok(HirKind::Class(Class::Unicode(class))) => class.ranges().to_vec(),
                other => panic!("Unicode {} is no version: {other:?}", self.number),
            }
        });
        ranges.get(ranges.partition_point(|range| range.end() < c)).is_some_and(|range| range.start() <= c)
    }

    /// What a formula made of one character.
    pub fn apply(&self, formula: Formula, c: char) -> Vec<char> {
        let image = self.has(c).then(|| formula(c.encode_utf8(&mut [0; 4])).chars().collect::<Vec<_>>());
        image.filter(|image| image.iter().all(|&c| self.has(c))).unwrap_or_else(|| vec![c])
    }

    /// The case folding of each character of the canonical decomposition.
    pub fn decomposed_and_folded(&self, c: char) -> Vec<char> {
        self.apply(keys::nfd, c).into_iter().flat_map(|c| self.apply(keys::casefold, c)).collect()
    }

    pub fn simple_uppercase(&self, c: char) -> char {
        self.pair(c, CaseMapper::new().simple_uppercase(c))
    }

    pub fn simple_lowercase(&self, c: char) -> char {
        self.pair(c, CaseMapper::new().simple_lowercase(c))
    }

    fn pair(&self, c: char, image: char) -> char {
        if image != c && self.has(c) && self.has(image) { image } else { c }
    }

    /// The primary composite of two characters.
    pub fn composite(&self, first: char, second: char) -> Option<char> {
        CanonicalComposition::new().compose(first, second).filter(|&composite| self.has(composite))
    }

    pub fn classed(&self, c: char) -> Classed {
        let class = CanonicalCombiningClassMap::new().get_u8(c);
        (c, if class != 0 && self.has(c) { class } else { 0 })
    }
}

/// The canonical ordering: each run of marks is sorted by class, and keeps its order within a class.
pub fn reorder(text: &mut [Classed]) {
    text.split_mut(|&(_, class)| class == 0).for_each(|marks| marks.sort_by_key(|&(_, class)| class));
}
