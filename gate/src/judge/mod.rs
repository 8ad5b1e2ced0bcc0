//! The verdicts: on files, on commands, and the matching of denies that both share.

mod commands;
mod deny;
mod files;
mod head;
mod region;
mod vetoes;

pub use commands::{Commands, ExecAllow, Layer};
pub use deny::{Denies, Located, Next, Rule, Search, Source, Walked};
pub use files::{Files, FsAllow, Target, Verdicts};
pub use head::Head;
pub use region::Region;
pub use vetoes::Vetoes;
