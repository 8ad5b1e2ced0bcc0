//! What a sweep asks of a volume, and what it finds.
//!
//! A sweep puts many *members* (a code point, a sequence, nothing) into one [`Frame`], creates each
//! resulting name in one directory, and notes which names turn out to be taken, and by which.

mod frame;
mod frame_result;
mod generate;
mod members;
mod pair_result;
mod plan;
mod related;
mod unicode;

pub use frame::Frame;
pub use frame_result::{Answer, FrameResult, Partition};
pub use generate::respelled_pairs;
pub use members::{BadMembers, Members, Span};
pub use pair_result::{PairOutcome, PairResult, Replies, Reply, SystemAnswers};
pub use plan::{BLOCK, Batch, Depth, Layout, Plan};
pub use related::members as related_members;
pub(crate) use unicode::RESPELLINGS;
