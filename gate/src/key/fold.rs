//! The one pass: read a word, look up, write a word. Marks are sorted afterwards, if any fell out of order.

use smallvec::SmallVec;

use super::character::{Character, LONGEST};

const EACH_BYTE: u64 = u64::from_le_bytes([1; 8]);
const HIGH_BITS: u64 = EACH_BYTE * 0x80;

/// Why there is no key in the output.
pub enum Stop {
    NotUtf8,
    NoRoom,
}

/// Writes the key of `name` at the start of `out`, and gives its length.
/// Every step wants [`LONGEST`] free bytes, so that it can write whole words.
#[inline(always)]
pub fn fold(name: &[u8], out: &mut [u8]) -> Result<usize, Stop> {
    let last_word = last_word(name);
    let mut pass = Pass { rest: name, out, len: 0, last_class: 0, unsorted: false };
    while let Some(lead) = pass.rest.first() {
        match lead {
            ..0x80 => pass.ascii(last_word)?,
            0xe0..0xf0 => pass.character::<3>()?,
            0xc0..0xe0 => pass.character::<2>()?,
            0xf0..0xf8 => pass.character::<4>()?,
            _ => return Err(Stop::NotUtf8),
        }
    }
    if pass.unsorted {
        sort_marks(&mut pass.out[..pass.len]);
    }
    Ok(pass.len)
}

struct Pass<'a> {
    rest: &'a [u8],
    out: &'a mut [u8],
    len: usize,
    last_class: u8,
    unsorted: bool,
}

impl Pass<'_> {
    #[inline(always)]
    fn room(&mut self) -> Result<&mut [u8; LONGEST], Stop> {
        self.out.get_mut(self.len..).and_then(<[u8]>::first_chunk_mut).ok_or(Stop::NoRoom)
    }

    /// Takes up to eight ASCII bytes.
    #[inline(always)]
    fn ascii(&mut self, last_word: u64) -> Result<(), Stop> {
        let word = match self.rest.first_chunk() {
            Some(word) => u64::from_le_bytes(*word),
            None => last_word >> (64 - 8 * self.rest.len()),
        };
        let run = ((word & HIGH_BITS).trailing_zeros() as usize / 8).min(self.rest.len());
        self.room()?[..8].copy_from_slice(&lowercase(word).to_le_bytes());
        (self.rest, self.len, self.last_class) = (&self.rest[run..], self.len + run, 0);
        Ok(())
    }

    #[inline(always)]
    fn character<const WIDTH: usize>(&mut self) -> Result<(), Stop> {
        let (bytes, rest) = self.rest.split_first_chunk::<WIDTH>().ok_or(Stop::NotUtf8)?;
        let c = Character::read(bytes).ok_or(Stop::NotUtf8)?;
        self.len += c.write_key(self.room()?).ok_or(Stop::NotUtf8)?;
        self.unsorted |= c.first_class() < self.last_class;
        (self.rest, self.last_class) = (rest, c.last_class());
        Ok(())
    }
}

/// A word that ends with the name's last bytes.
#[inline(always)]
fn last_word(name: &[u8]) -> u64 {
    match name.last_chunk() {
        Some(word) => u64::from_le_bytes(*word),
        None => name.iter().fold(0, |word, &byte| (word >> 8) + (u64::from(byte) << 56)),
    }
}

/// Lowercases the ASCII bytes of a word, and spoils the others.
#[inline(always)]
fn lowercase(word: u64) -> u64 {
    let low = word & !HIGH_BITS;
    let at_least = |byte: u8| low + EACH_BYTE * u64::from(0x80 - byte);
    low + ((at_least(b'A') & !at_least(b'Z' + 1) & HIGH_BITS) >> 2)
}

/// The canonical combining class of a character that stands in a key; 0 if it is no mark.
///
/// A name's key is its characters' keys, joined, with each run of marks stably sorted by this
/// class. That is all that a port to another language needs.
pub fn mark_class(c: char) -> u8 {
    let read = match *c.encode_utf8(&mut [0; 4]).as_bytes() {
        [a, b] => Character::read(&[a, b]),
        [a, b, c] => Character::read(&[a, b, c]),
        [a, b, c, d] => Character::read(&[a, b, c, d]),
        _ => None,
    };
    read.map_or(0, Character::last_class)
}

#[cold]
fn sort_marks(key: &mut [u8]) {
    let text = str::from_utf8(key).expect("the table holds UTF-8");
    let mut chars: SmallVec<[(u8, char); 128]> = text.chars().map(|c| (mark_class(c), c)).collect();
    for marks in chars.split_mut(|&(class, _)| class == 0) {
        marks.sort_by_key(|&(class, _)| class);
    }
    let mut len = 0;
    for &(_, c) in &chars {
        len += c.encode_utf8(&mut key[len..]).len();
    }
}
