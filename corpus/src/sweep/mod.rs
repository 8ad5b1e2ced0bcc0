//! What a sweep asks of a volume, and what it finds.
//!
//! A sweep puts many *members* (a code point, a sequence, nothing) into one [`Frame`], creates each
//! resulting name in one directory, and notes which names turn out to be taken, and by which.

mod frame;
mod generate;
mod members;
mod plan;
mod related;
mod table;
mod trial;
mod unicode;

pub use frame::Frame;
pub use generate::respelled_pairs;
pub use members::{BadMembers, Members, Span};
pub use plan::{BLOCK, Batch, Depth, Layout, Plan};
pub use table::{Answer, Partition, Table};
pub use trial::{Reply, Seen, SystemAnswers, Trial, TrialOutcome};
