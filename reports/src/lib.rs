//! The record of a respell run, the committed recordings, and their renderings.

pub mod answer;
pub mod baseline;
pub mod diff;
mod junit;
pub mod markdown;
pub mod output;
pub mod publication;
pub mod record;
pub mod recording;
pub mod remedy;
pub mod reproducer;
pub mod scenarios;
pub mod site;
mod store;
pub mod story;
pub mod survey;
pub mod terminal;
pub mod text;
mod wording;
