//! Each character's key, read from the table that `layout.rs` describes.

use super::layout::*;

include!(concat!(env!("OUT_DIR"), "/key_table.rs"));

/// A character that is not ASCII, with its entry.
#[derive(Clone, Copy)]
pub struct Character {
    /// Its UTF-8, first byte lowest.
    bytes: u32,
    entry: &'static Entry,
}

impl Character {
    /// The character that `word` starts with, lowest byte first, if that has the form of one of this `WIDTH`.
    #[inline(always)]
    pub fn read<const WIDTH: usize>(word: u32) -> Option<Self> {
        let (used, lead_bits) = (u32::MAX >> (32 - 8 * WIDTH), 0x7f >> WIDTH);
        let (value_bits, form) = (0x3f3f_3f00 | lead_bits, 0x8080_8000 | (0xff00 >> WIDTH & 0xff));
        if word & used & !value_bits != form & used {
            return None;
        }
        let bits = |byte: usize| ((word & value_bits) >> (8 * byte)) as usize % BLOCK;
        let block = (0..WIDTH - 1).fold(0, |block, byte| block * BLOCK + bits(byte));
        let entries = BLOCKS.get(usize::from(*BLOCK_OF.get(FIRST_BLOCK[WIDTH - 2] + block)?))?;
        Some(Self { bytes: word & used, entry: &entries[bits(WIDTH - 1)] })
    }

    /// Writes the key at the start of `room`, perhaps with litter after it, and gives its length.
    /// `None` if the bytes were no character after all.
    #[inline(always)]
    pub fn write_key(self, room: &mut [u8; LONGEST]) -> Option<usize> {
        let payload = u64::from_le_bytes(*self.entry.first_chunk()?);
        let len = usize::from(self.entry[LENGTH]);
        if len <= PAYLOAD {
            room[..8].copy_from_slice(&(payload ^ u64::from(self.bytes)).to_le_bytes());
            room[8] = self.entry[8];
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
