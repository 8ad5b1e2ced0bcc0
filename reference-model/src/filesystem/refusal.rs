//! Why a volume does not take a name.

use std::fmt;

/// A volume's answer to a name that it does not take.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Refusal {
    /// What is wrong with the name.
    pub reason: Reason,
    /// How creating it fails.
    pub on_create: Errno,
    /// How looking it up fails.
    pub on_lookup: Errno,
}

/// What is wrong with a name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reason {
    /// It is not UTF-8.
    Encoding,
    /// It holds this reserved character.
    Character(char),
    /// It holds this code point, which the volume's version of Unicode does not assign.
    Unassigned(char),
    /// It is the name of a device, such as `aux.txt`.
    Device,
    /// It ends in a space.
    LastSpace,
    /// It has more than 255 bytes, or UTF-16 units where the volume stores those.
    TooLong,
    /// The volume reads it as nothing, `.` or `..`.
    Nothing,
}

/// An error of Linux. For a volume of macOS or Windows it is the nearest one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "they are errno(3)'s")]
pub enum Errno {
    EILSEQ,
    EINVAL,
    EIO,
    ELOOP,
    ENAMETOOLONG,
    ENOENT,
    EOVERFLOW,
    EUCLEAN,
}

impl Reason {
    /// The refusal of a volume that fails a lookup as it fails a create.
    pub(super) fn always(self, error: Errno) -> Refusal {
        Refusal { reason: self, on_create: error, on_lookup: error }
    }

    /// That of one whose lookup merely finds nothing.
    pub(super) fn on_create(self, error: Errno) -> Refusal {
        Refusal { reason: self, on_create: error, on_lookup: Errno::ENOENT }
    }
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Encoding => write!(f, "it is not UTF-8"),
            Self::Character(c) if c.is_ascii_graphic() => write!(f, "it holds the reserved character {c}"),
            Self::Character(c) => write!(f, "it holds the control character U+{:04X}", u32::from(c)),
            Self::Unassigned(c) => write!(f, "it holds U+{:04X}, which is not assigned there", u32::from(c)),
            Self::Device => write!(f, "it is the name of a device"),
            Self::LastSpace => write!(f, "it ends in a space"),
            Self::TooLong => write!(f, "it is too long"),
            Self::Nothing => write!(f, "it reads as nothing, . or .."),
        }
    }
}
