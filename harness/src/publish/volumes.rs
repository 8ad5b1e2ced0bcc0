//! The figures of each volume.

use respell_corpus::claims::{KeyId, Scope};
use respell_corpus::sweep::{Answer, Frame, FrameResult, Members};
use respell_corpus::volume::System;
use respell_corpus::{Name, VolumeId};
use respell_model::filesystem::{self, QUIRKS};
use respell_reports::recording::Recording;
use respell_reports::survey::{self, Swept, Witness};

use super::classes::{Classes, Volume, apply};

/// So many aliases are kept of the curated pairs, and as many of each frame.
const ALIASES: usize = 6;

/// Each volume that respell makes, then any other that has a recording.
pub fn describe(classes: &Classes<'_>) -> Vec<survey::Volume> {
    let known = VolumeId::all().filter(|&volume| !matches!(volume.system(), System::Any));
    let mut listed: Vec<_> = known.map(|volume| (volume.as_str(), volume.description())).collect();
    for id in classes.volumes.iter().map(|volume| volume.recording.id()) {
        if listed.iter().all(|(known, _)| *known != id) {
            listed.push((id, VolumeId::Dir.description()));
        }
    }
    let described = |(id, about): (&str, &str)| survey::Volume {
        id: id.into(),
        about: about.into(),
        swept: classes.volume(id).and_then(|volume| swept(classes, volume)),
    };
    listed.into_iter().map(described).collect()
}

fn swept(classes: &Classes<'_>, volume: &Volume<'_>) -> Option<Swept> {
    let recording = volume.recording;
    let table = recording.table(Frame::Middle)?;
    let asked = table.asked();
    let quirks = QUIRKS
        .iter()
        .filter(|quirk| recording.volume().is_some_and(|id| quirk.volumes.contains(&id)))
        .map(|quirk| {
            let witness: Witness = (quirk.witness.0.into(), quirk.witness.1.into());
            (format!("{} {}", quirk.driver, quirk.description), witness)
        });
    Some(Swept {
        evidence: volume.evidence,
        rule: recording.volume().and_then(filesystem::model).map(|model| model.rule().into()),
        code_points: asked.scalar_count(),
        sequences: asked.len() - asked.scalar_count() - usize::from(asked.contains(&Name::default())),
        classes: table.found.classes.len(),
        code_point_classes: table.scalar_classes().count(),
        ignored: table.ignored().cloned().unwrap_or_default(),
        refused: table.found.refused.values().map(Members::len).sum(),
        hung: table.found.hung.clone(),
        aliases: aliases(recording),
        quirks: quirks.filter(|(_, (a, b))| recording.answer(a, b) == Answer::Merged).collect(),
        splits: KeyId::ALL.map(|key| classes.split(volume, key, Scope::Text)).into(),
    })
}

/// Merges that neither the shipped key nor a quirk accounts for.
fn aliases(recording: &Recording) -> Vec<Witness> {
    let is_alias = |(a, b): &Witness| {
        apply(KeyId::Shipped, a) != apply(KeyId::Shipped, b)
            && !filesystem::is_quirk(recording.volume(), a, b)
    };
    let merged = recording
        .pair_results()
        .chunks(2)
        .filter_map(|both| both.iter().find(|it| it.answer() == Answer::Merged));
    let curated = merged.map(|trial| (trial.first.clone(), trial.second.clone()));
    let of_table = |table: &FrameResult| {
        let name = |member| table.frame.name(&member);
        let one_of = |class: &Members| {
            let first = name(class.iter().next()?);
            class.iter().map(|other| (first.clone(), name(other))).find(is_alias)
        };
        table.found.classes.iter().filter_map(one_of).take(ALIASES).collect::<Vec<_>>()
    };
    let framed = recording.tables().filter(|table| table.frame != Frame::Middle).flat_map(of_table);
    curated.filter(is_alias).take(ALIASES).chain(framed).collect()
}
