//! Paths: as lists of names, in an index, and as the disk has them.

mod disk;
mod index;
mod place;

pub use disk::{Disk, Existing, FollowedLink, Last, Node, Route, Unresolvable, by_length};
pub use index::Index;
pub use place::{
    Allow, Deny, Name, Place, Polarity, Step, climbs, ends_as_directory, is_bare, keys, names, steps,
};
