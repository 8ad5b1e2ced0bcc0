//! The format of the key table, which the build script writes and `character.rs` reads.
//!
//! A character's last byte picks an entry in a block, and its other bytes pick the block. For a key
//! that fits, an entry's payload is the key XOR the character, so that all the characters that are
//! their own keys share a few blocks and need no branch.

/// The entries in a block, one for each continuation byte.
pub const BLOCK: usize = 64;

/// Where the blocks of two-, three- and four-byte forms start. Overlong forms have blocks too.
pub const FIRST_BLOCK: [usize; 3] = [0, 32, 32 + 1024];

/// The payload, then the three bytes below.
pub type Entry = [u8; PAYLOAD + 3];
/// It holds a Hangul syllable's three jamo. A longer key's payload is its offset in `LONG_KEYS`.
pub const PAYLOAD: usize = 9;
/// Where the key's length stands.
pub const LENGTH: usize = PAYLOAD;
/// Where the combining class of the key's first character stands; 255 if it cannot be out of order.
pub const FIRST_CLASS: usize = PAYLOAD + 1;
/// Where that of its last stands; 255 for an empty key, which hides the class before it.
pub const LAST_CLASS: usize = PAYLOAD + 2;

/// As a length: an overlong form or a surrogate.
pub const INVALID: u8 = 255;
