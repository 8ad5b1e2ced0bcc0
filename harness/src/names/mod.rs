//! Answers about names, from the models and the recordings, with no volume at hand.

pub mod explain;
mod prediction;
pub mod scan;
pub mod spellings;

use respell_corpus::VolumeId;
use respell_model::filesystem::{self, Model};

/// Each volume that has a model.
fn modelled() -> impl Iterator<Item = (VolumeId, Model)> {
    VolumeId::all().filter_map(|volume| Some((volume, filesystem::model(volume)?)))
}
