//! The record of a respell run, the committed recordings, and their renderings.

pub mod baseline;
pub mod diff;
mod junit;
pub mod markdown;
pub mod publication;
pub mod record;
pub mod recording;
pub mod remedy;
pub mod reproducer;
pub mod scenarios;
pub mod site;
pub mod story;
pub mod survey;
pub mod terminal;
pub mod wording;
