//! The built-in sandboxes.

use strum::{AsRefStr, Display, EnumString, IntoStaticStr, VariantArray};

/// A built-in sandbox. The compiler asks `platforms` how to launch each, and the model what it does.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    AsRefStr,
    Display,
    EnumString,
    IntoStaticStr,
    VariantArray,
)]
#[strum(serialize_all = "kebab-case")]
pub enum SandboxId {
    /// bubblewrap.
    Bwrap,
    /// Landlock.
    Landlock,
    /// macOS's Seatbelt.
    Seatbelt,
    /// Windows' access control lists.
    WindowsAcl,
}

impl SandboxId {
    /// Every one.
    pub const ALL: &[Self] = Self::VARIANTS;

    /// What users and records call it.
    pub fn as_str(self) -> &'static str {
        self.into()
    }
}
