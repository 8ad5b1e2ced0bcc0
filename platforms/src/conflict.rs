//! Names in a user's directory that a simulated volume could not hold.

use respell_corpus::Name;
use respell_model::filesystem::Reason;

/// One such name, or two.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum Conflict {
    /// The volume takes them for one.
    #[error("{0} and {1} are one name")]
    Collision(Name, Name),
    /// The volume does not take it.
    #[error("{0} is refused: {1}")]
    Refused(Name, Reason),
}
