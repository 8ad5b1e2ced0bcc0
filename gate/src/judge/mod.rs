//! The verdicts: on files, on commands, and the matching of denies that both share.

mod commands;
mod deny;
mod files;
mod head;
mod new_name;
mod region;

pub use commands::{Commands, ExecAllow};
pub use deny::DenyRule;
pub use files::{Files, FsAllow};
pub use head::{Head, is_bare};
pub use region::Region;
