//! The next characters of a name, with their ASCII lowercased sixteen bytes at a time.

use wide::u8x16;

const LANES: usize = 16;
/// The most bytes in a window.
pub const WIDTH: usize = 2 * LANES;

/// Two vectors, of which the second ends where the window does. So they may overlap.
#[derive(Clone, Copy)]
pub struct Window {
    pub len: usize,
    vectors: [u8x16; 2],
}

impl Window {
    /// Takes whole characters from the start of `name`.
    #[inline(always)]
    pub fn of(mut name: &[u8]) -> Self {
        if name.len() > WIDTH {
            name = &name[..(WIDTH - 3..=WIDTH).rfind(|&at| name[at] & 0xc0 != 0x80).unwrap_or(WIDTH)];
        }
        let vectors = match name.first_chunk().zip(name.last_chunk()) {
            Some((first, last)) => [*first, *last],
            None => [padded(name); 2],
        };
        Self { len: name.len(), vectors: [lowercase(vectors[0].into()), lowercase(vectors[1].into())] }
    }

    /// A bit for each byte that is not ASCII.
    #[inline(always)]
    pub fn beyond_ascii(self) -> u32 {
        self.vectors[0].to_bitmask() | self.vectors[1].to_bitmask() << self.len.saturating_sub(LANES)
    }

    /// Writes its bytes at the start of `out`. After them come zeros, or what was there.
    #[inline(always)]
    pub fn write(self, out: &mut [u8]) {
        out[self.len.saturating_sub(LANES)..][..LANES].copy_from_slice(self.vectors[1].as_array());
        out[..LANES].copy_from_slice(self.vectors[0].as_array());
    }
}

#[inline(always)]
fn lowercase(lanes: u8x16) -> u8x16 {
    let rank = lanes - u8x16::splat(b'A');
    lanes | rank.min(u8x16::splat(25)).simd_eq(rank) & u8x16::splat(0x20)
}

/// Fewer bytes than lanes, and then zeros. Reads that overlap are quicker than a copy of any length.
#[inline(always)]
fn padded(bytes: &[u8]) -> [u8; LANES] {
    let len = bytes.len();
    let (low, high) = if let Some((first, last)) = bytes.first_chunk().zip(bytes.last_chunk()) {
        (u64::from_le_bytes(*first), u64::from_le_bytes(*last) >> 8 >> (8 * (LANES - 1 - len)))
    } else if let Some((first, last)) = bytes.first_chunk().zip(bytes.last_chunk()) {
        (u64::from(u32::from_le_bytes(*first)) | u64::from(u32::from_le_bytes(*last)) << (8 * (len - 4)), 0)
    } else {
        (bytes.iter().rfold(0, |word, &byte| word << 8 | u64::from(byte)), 0)
    };
    (u128::from(high) << 64 | u128::from(low)).to_le_bytes()
}
