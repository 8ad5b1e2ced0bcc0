//! The one pass: look up each character beyond ASCII, write its key, and copy all that follows it.
//!
//! The next key overwrites what was copied in vain. That is quicker than to ask where ASCII ends, which
//! no processor can predict. Marks are sorted afterwards, if any fell out of order.

use smallvec::SmallVec;

use super::character::{Character, LONGEST};
use super::window::{WIDTH, Window};

/// The free bytes that each step wants, so that it can write whole words.
pub const ROOM: usize = LONGEST + WIDTH;

/// Why there is no key in the output.
pub enum Stop {
    NotUtf8,
    NoRoom,
}

/// Writes the key of `name` at the start of `out`, and gives its length.
#[inline(always)]
pub fn fold(mut name: &[u8], out: &mut [u8]) -> Result<usize, Stop> {
    let mut pass = Pass { out, left: 0, shift: 0, last_class: 0, unsorted: false };
    while !name.is_empty() {
        let window = Window::of(name);
        window.write(room(pass.out, pass.shift)?);
        pass.left = window.beyond_ascii();
        if pass.left != 0 {
            let mut text = [0; _];
            window.write(&mut text);
            while pass.left != 0 {
                pass.next_character(&text)?;
            }
        }
        (name, pass.shift) = (&name[window.len..], pass.shift.wrapping_add(window.len));
    }
    if pass.unsorted {
        sort_marks(&mut pass.out[..pass.shift]);
    }
    Ok(pass.shift)
}

/// A window's bytes, and enough zeros that no read has to mind their end.
type Text = [u8; 2 * WIDTH + 4];

struct Pass<'a> {
    out: &'a mut [u8],
    /// A bit for each byte of the window that is beyond ASCII, and yet to be folded.
    left: u32,
    /// What to add to an offset in the window for that in the output. It may be below zero.
    shift: usize,
    last_class: u8,
    unsorted: bool,
}

impl Pass<'_> {
    #[inline(always)]
    fn next_character(&mut self, text: &Text) -> Result<(), Stop> {
        let at = self.left.trailing_zeros() as usize % WIDTH;
        let word = u32::from_le_bytes([text[at], text[at + 1], text[at + 2], text[at + 3]]);
        if let Some(c) = Character::read::<3>(word) {
            self.write::<3>(c, text, at)
        } else if let Some(c) = Character::read::<2>(word) {
            self.write::<2>(c, text, at)
        } else {
            self.write::<4>(Character::read::<4>(word).ok_or(Stop::NotUtf8)?, text, at)
        }
    }

    #[inline(always)]
    fn write<const BYTES: usize>(&mut self, c: Character, text: &Text, at: usize) -> Result<(), Stop> {
        let start = self.shift.wrapping_add(at);
        // ASCII may have come between the two marks, which is seldom worth asking.
        if c.first_class() < self.last_class {
            std::hint::cold_path();
            self.unsorted |= start.checked_sub(1).is_some_and(|before| !self.out[before].is_ascii());
        }
        let room = room(self.out, start)?;
        let len = room.first_chunk_mut().and_then(|room| c.write_key(room)).ok_or(Stop::NotUtf8)?;
        room[len..len + WIDTH].copy_from_slice(&text[at + BYTES..][..WIDTH]);
        self.left ^= ((1 << BYTES) - 1) << at;
        (self.shift, self.last_class) = (self.shift.wrapping_add(len).wrapping_sub(BYTES), c.last_class());
        Ok(())
    }
}

#[inline(always)]
fn room(out: &mut [u8], start: usize) -> Result<&mut [u8; ROOM], Stop> {
    out.get_mut(start..).and_then(<[u8]>::first_chunk_mut).ok_or(Stop::NoRoom)
}

/// The canonical combining class of a character that stands in a key; 0 if it is no mark.
///
/// A name's key is its characters' keys, joined, with each run of marks stably sorted by this
/// class. That is all that a port to another language needs.
pub fn mark_class(c: char) -> u8 {
    let mut bytes = [0; 4];
    c.encode_utf8(&mut bytes);
    let word = u32::from_le_bytes(bytes);
    let read = Character::read::<2>(word)
        .or_else(|| Character::read::<3>(word))
        .or_else(|| Character::read::<4>(word));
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
