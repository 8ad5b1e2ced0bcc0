//! The collision key: one value for all the spellings that some filesystem takes for one name.

mod character;
pub(crate) mod deny;
pub(crate) mod fold;
mod layout;
mod window;

use std::fmt;
use std::hash::{Hash, Hasher};
use std::ops::Deref;

use character::GROWTH;
pub use deny::deny_key;
pub use fold::mark_class;
use fold::{ROOM, Stop, fold};

/// Holds the key of any ordinary name, with the room that [`fold`] wants after it.
const INLINE: usize = 160;

/// The key of one path component. Two names may be one file if their keys are equal.
///
/// The key folds case, canonical and compatibility forms, and default-ignorable code points. ASCII
/// is its lowercase, and a name that is not UTF-8 is its own key. A key can be empty, be `..` or
/// hold `/`, so compare it and never use it as a path. To match a deny, use [`deny_key`], which
/// also sees through last dots and streams.
///
/// ```
/// use respell_gate::collision_key;
///
/// assert_eq!(&*collision_key(".E\u{200d}NV".as_bytes()), b".env");
/// assert_eq!(collision_key("Straße".as_bytes()), collision_key(b"STRASSE"));
/// assert_ne!(collision_key("café".as_bytes()), collision_key(b"cafe"));
/// ```
#[inline]
pub fn collision_key(name: &[u8]) -> Key {
    let mut key = Key { inline: [0; INLINE], len: 0, spilled: None };
    key.fill(name);
    key
}

/// What [`collision_key`] returns. It derefs to bytes, and allocates only for a long or broken name.
#[derive(Clone)]
pub struct Key {
    inline: [u8; INLINE],
    len: usize,
    spilled: Option<Box<[u8]>>,
}

impl Key {
    /// Works in place, since moving bytes just written stalls the processor.
    fn fill(&mut self, name: &[u8]) {
        let may_fit = name.len() + ROOM <= INLINE;
        match may_fit.then(|| fold(name, &mut self.inline)) {
            Some(Ok(len)) => self.len = len,
            _ => self.spilled = Some(KeyBuffer::new().key(name).into()),
        }
    }
}

impl Deref for Key {
    type Target = [u8];

    #[inline]
    fn deref(&self) -> &[u8] {
        self.spilled.as_deref().unwrap_or(&self.inline[..self.len])
    }
}

impl AsRef<[u8]> for Key {
    fn as_ref(&self) -> &[u8] {
        self
    }
}

impl PartialEq for Key {
    fn eq(&self, other: &Self) -> bool {
        **self == **other
    }
}

impl Eq for Key {}

impl Hash for Key {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (**self).hash(state);
    }
}

impl fmt::Debug for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Key({})", self.escape_ascii())
    }
}

/// Computes many keys in one reused buffer.
///
/// ```
/// let mut buffer = respell_gate::KeyBuffer::new();
/// assert_eq!(buffer.key("ﬁLE".as_bytes()), b"file");
/// assert_eq!(buffer.key(b"X\xff"), b"X\xff");
/// ```
#[derive(Clone, Debug, Default)]
pub struct KeyBuffer(Vec<u8>);

impl KeyBuffer {
    /// An empty buffer, which grows to fit the longest name that it meets.
    pub fn new() -> Self {
        Self::default()
    }

    /// The [`collision_key`] of `name`.
    pub fn key<'a>(&'a mut self, name: &'a [u8]) -> &'a [u8] {
        loop {
            match fold(name, &mut self.0) {
                Ok(len) => return &self.0[..len],
                Err(Stop::NotUtf8) => return name,
                Err(Stop::NoRoom) => self.0 = vec![0; name.len() * GROWTH + ROOM],
            }
        }
    }
}
