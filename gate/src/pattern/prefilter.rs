//! Picks the few patterns that a path could match, in one pass over it.
//!
//! Each pattern is filed under two grams of up to four bytes, one a byte after the other, that every
//! path which it matches must hold. One of the two is at an even offset, so only those are tried.

use smallvec::SmallVec;

/// Pattern numbers.
pub type Candidates = SmallVec<[u32; 8]>;

/// Zeros that must follow a text, so that four bytes can be read at each of its offsets.
pub const SLACK: usize = 4;

#[derive(Debug, Default)]
pub struct Prefilter {
    /// Sorted pairs of a gram and a pattern. A short gram has zeros after them.
    filed: Vec<(u32, u32)>,
    /// A Bloom filter of the grams, with one hash.
    bits: Vec<u64>,
    /// Whether any gram has one byte, two, three or four.
    lengths: [bool; 4],
    /// The patterns that require nothing.
    unfiled: Vec<u32>,
}

impl Prefilter {
    /// Takes the texts that each pattern requires.
    pub fn new(patterns: impl ExactSizeIterator<Item = Vec<Vec<u8>>> + Clone) -> Self {
        let words = (patterns.len() * 64).next_power_of_two().min(1 << 15);
        let mut filter = Self { bits: vec![0; words], ..Self::default() };
        // A gram that many patterns hold, such as `json`, is likely to be in many paths too.
        let mut counts = vec![0_u32; words];
        for text in patterns.clone().flatten() {
            text.windows(4).for_each(|bytes| counts[filter.slot(gram(bytes)).0] += 1);
        }
        for (pattern, required) in (0..).zip(patterns) {
            // Of equally rare grams the last, since a pattern's end says most.
            let rarest = |len: usize| {
                let texts = required.iter().flat_map(|text| text.windows(len + 1)).rev();
                let pairs = texts.map(|text| [gram(&text[..len]), gram(&text[1..])]);
                Some((
                    len,
                    pairs.min_by_key(|pair| pair.map(|it| counts[filter.slot(it).0]).into_iter().max())?,
                ))
            };
            let Some((len, pair)) = (1..=4).rev().find_map(rarest) else {
                filter.unfiled.push(pattern);
                continue;
            };
            filter.lengths[len - 1] = true;
            for gram in pair {
                let (word, bit) = filter.slot(gram);
                filter.bits[word] |= 1 << bit;
                filter.filed.push((gram, pattern));
            }
        }
        filter.filed.sort_unstable();
        filter
    }

    /// The patterns that `text` may match, in order. It ends in [`SLACK`].
    #[inline]
    pub fn candidates(&self, text: &[u8]) -> Candidates {
        let mut hits = SmallVec::new();
        for (len, _) in (1..).zip(self.lengths).filter(|&(_, is_used)| is_used) {
            self.scan(text, u32::MAX >> (32 - 8 * len), &mut hits);
        }
        if hits.is_empty() && self.unfiled.is_empty() { Candidates::new() } else { self.filed_under(hits) }
    }

    fn filed_under(&self, mut grams: SmallVec<[u32; 8]>) -> Candidates {
        let mut found = Candidates::from_slice(&self.unfiled);
        grams.sort_unstable();
        grams.dedup();
        for gram in grams {
            let filed = &self.filed[self.filed.partition_point(|&(other, _)| other < gram)..];
            found.extend(filed.iter().take_while(|(other, _)| *other == gram).map(|(_, pattern)| *pattern));
        }
        found.sort_unstable();
        found.dedup();
        found
    }

    #[inline(always)]
    fn scan(&self, text: &[u8], mask: u32, hits: &mut SmallVec<[u32; 8]>) {
        assert!(!self.bits.is_empty());
        let grams = || {
            text.as_chunks::<2>()
                .0
                .array_windows()
                .map(|&[[a, b], [c, d]]| u32::from_le_bytes([a, b, c, d]) & mask)
        };
        // Most texts have no hit, and this pass has no branch.
        if grams().fold(0, |any, gram| any | self.probe(gram)) & 1 != 0 {
            hits.extend(grams().filter(|&gram| self.probe(gram) & 1 != 0));
        }
    }

    /// Its lowest bit says whether the gram may be filed.
    #[inline(always)]
    fn probe(&self, gram: u32) -> u64 {
        let (word, bit) = self.slot(gram);
        self.bits[word] >> bit
    }

    #[inline(always)]
    fn slot(&self, gram: u32) -> (usize, u32) {
        let hash = u64::from(gram).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        ((hash >> 32) as usize & (self.bits.len() - 1), (hash >> 58) as u32)
    }
}

fn gram(bytes: &[u8]) -> u32 {
    bytes.iter().rev().fold(0, |gram, &byte| gram << 8 | u32::from(byte))
}
