//! Each character's key, read from the table that `layout.rs` describes.

use super::layout::*;

include!(concat!(env!("OUT_DIR"), "/key_table.rs"));

/// A character that is not ASCII, with its entry.
#[derive(Clone, Copy)]
pub struct Character {
    /// Its UTF-8, first byte lowest.
    bytes: u64,
    block: usize,
    last_bits: usize,
    entry: &'static Entry,
}

impl Character {
    /// The character in `bytes`, whose first announces this `WIDTH`. `None` if the others disagree.
    #[inline(always)]
    pub fn read<const WIDTH: usize>(bytes: &[u8; WIDTH]) -> Option<Self> {
        let bits = |byte: &u8| usize::from(byte ^ 0x80);
        if bytes[1..].iter().fold(0, |all, byte| all | bits(byte)) >= BLOCK {
            return None;
        }
        let lead_bits = usize::from(bytes[0] & (0xff >> WIDTH));
        let block = bytes[1..WIDTH - 1].iter().fold(lead_bits, |block, byte| block * BLOCK + bits(byte));
        let entries = BLOCKS.get(usize::from(*BLOCK_OF.get(FIRST_BLOCK[WIDTH - 2] + block)?))?;
        let last_bits = bits(&bytes[WIDTH - 1]) % BLOCK;
        let mut word = [0; 8];
        word[..WIDTH].copy_from_slice(bytes);
        Some(Self { bytes: u64::from_le_bytes(word), block, last_bits, entry: &entries[last_bits] })
    }

    /// Writes the key at the start of `room`, perhaps with litter after it, and gives its length.
    /// `None` if the bytes were no character after all.
    #[inline(always)]
    pub fn write_key(self, room: &mut [u8; LONGEST]) -> Option<usize> {
        let payload = u64::from_le_bytes(*self.entry.first_chunk()?);
        let len = usize::from(self.entry[LENGTH]);
        if len <= PAYLOAD {
            room[..8].copy_from_slice(&(payload ^ self.bytes).to_le_bytes());
        } else if len == SYLLABLE.into() {
            return write_jamo(self.block * BLOCK + self.last_bits, room);
        } else if len == INVALID.into() {
            return None;
        } else {
            *room = *LONG_KEYS.get(payload as u32 as usize..)?.first_chunk()?;
        }
        Some(len)
    }

    #[inline(always)]
    pub fn first_class(self) -> u8 {
        self.entry[FIRST_CLASS]
    }

    #[inline(always)]
    pub fn last_class(self) -> u8 {
        self.entry[LAST_CLASS]
    }
}

/// The UTF-8 of the jamo, which all start with the same byte.
const fn jamo(code: usize) -> u64 {
    (0xe1 + (0x80 + code / 64 % 64) * 0x100 + (0x80 + code % 64) * 0x1_0000) as u64
}

/// Each leading consonant with each vowel, and each trailing consonant (The Unicode Standard, 3.12).
static JAMO: ([u64; 19 * 21], [u32; 28]) = {
    let (mut pairs, mut tails) = ([0; 19 * 21], [0; 28]);
    let mut index = 0;
    while index < pairs.len() {
        pairs[index] = jamo(0x1100 + index / 21) + (jamo(0x1161 + index % 21) << 24);
        tails[index % 28] = jamo(0x11a7 + index % 28) as u32;
        index += 1;
    }
    (pairs, tails)
};

#[inline(always)]
fn write_jamo(code: usize, room: &mut [u8; LONGEST]) -> Option<usize> {
    let syllable = code as u16 - *SYLLABLES.start() as u16;
    let (pair, tail) = (usize::from(syllable / 28), usize::from(syllable % 28));
    room[..8].copy_from_slice(&JAMO.0.get(pair)?.to_le_bytes());
    room[6..10].copy_from_slice(&JAMO.1[tail].to_le_bytes());
    Some(std::hint::select_unpredictable(tail == 0, 6, 9))
}
