//! Packs each character's collision key into the table that `src/key/character.rs` includes.

mod formula;
#[path = "../src/key/layout.rs"]
mod layout;

use std::collections::{BTreeMap, HashMap};
use std::path::Path;
use std::{array, env, fs, io};

use layout::*;

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=build\ncargo::rerun-if-changed=src/key/layout.rs");
    let keys = formula::keys();
    let mut packer = Packer { keys: &keys, long_keys: Vec::new() };
    let (mut blocks, mut numbers, mut block_of) = (Vec::new(), HashMap::new(), Vec::new());
    for (width, end) in [(2, 0x800), (3, 0x1_0000), (4, 0x11_0000)] {
        assert_eq!(block_of.len(), FIRST_BLOCK[width - 2]);
        for start in (0..end).step_by(BLOCK) {
            block_of.push(*numbers.entry(packer.block(start, width)).or_insert_with_key(|&block| {
                blocks.push(block);
                blocks.len() - 1
            }));
        }
    }

    let longest = keys.values().map(String::len).max().unwrap_or(0);
    let growth = keys.iter().map(|(c, key)| key.len().div_ceil(c.len_utf8())).max().unwrap_or(1);
    // The last key is read as if it were the longest.
    packer.long_keys.extend(vec![0; longest]);
    let source = format!(
        "/// The most bytes in one character's key.\npub const LONGEST: usize = {longest};\n\
         /// The most bytes of key for one byte of name.\npub const GROWTH: usize = {growth};\n\
         static BLOCK_OF: [u16; {}] = {block_of:?};\n\
         static BLOCKS: [[Entry; {BLOCK}]; {}] = {blocks:?};\n\
         static LONG_KEYS: [u8; {}] = {:?};\n\
         /// Every mark, and every character that is not its own key.\n\
         pub static CHANGED: &str = \"{}\";\n",
        block_of.len(),
        blocks.len(),
        packer.long_keys.len(),
        packer.long_keys,
        String::from_iter(keys.keys()).escape_unicode(),
    );
    let out = env::var_os("OUT_DIR").ok_or_else(|| io::Error::other("OUT_DIR is not set"))?;
    fs::write(Path::new(&out).join("key_table.rs"), source)
}

struct Packer<'a> {
    keys: &'a BTreeMap<char, String>,
    long_keys: Vec<u8>,
}

impl Packer<'_> {
    /// The entries for the code points from `start`, as written in `width` bytes.
    fn block(&mut self, start: u32, width: usize) -> [Entry; BLOCK] {
        // Validity changes only between blocks.
        let chars = [start, start + BLOCK as u32 - 1].map(char::from_u32);
        let [Some(first), Some(last)] = chars.map(|c| c.filter(|c| c.len_utf8() == width)) else {
            return [starter(INVALID); BLOCK];
        };
        if self.keys.range(first..=last).next().is_none() {
            return [starter(width as u8); BLOCK];
        }
        let entries: Vec<Entry> = (first..=last).map(|c| self.entry(c)).collect();
        array::from_fn(|index| entries[index])
    }

    fn entry(&mut self, c: char) -> Entry {
        let Some(key) = self.keys.get(&c) else {
            return starter(c.len_utf8() as u8);
        };
        let mut entry = starter(key.len() as u8);
        if key.len() <= PAYLOAD {
            c.encode_utf8(&mut entry[..PAYLOAD]);
            entry.iter_mut().zip(key.bytes()).for_each(|(own, byte)| *own ^= byte);
        } else {
            entry[..4].copy_from_slice(&(self.long_keys.len() as u32).to_le_bytes());
            self.long_keys.extend(key.bytes());
        }
        entry[FIRST_CLASS] =
            key.chars().next().map(formula::class).filter(|&class| class != 0).unwrap_or(u8::MAX);
        entry[LAST_CLASS] = key.chars().next_back().map_or(u8::MAX, formula::class);
        entry
    }
}

/// The entry of a character that is no mark, with an empty payload.
fn starter(length: u8) -> Entry {
    let mut entry = Entry::default();
    (entry[LENGTH], entry[FIRST_CLASS]) = (length, u8::MAX);
    entry
}
