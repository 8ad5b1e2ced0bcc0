//! The classes of names that a volume merges, as questions for a gate.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use respell_corpus::generate::Pack;
use respell_corpus::sweep::{Frame, related_members};
use respell_corpus::{Access, CWD, Name, Node, Op, Scenario, Setting, VolumeId, pairs};
use respell_model::filesystem::{is_quirk, model};
use respell_probes::case::TreeBuilder;
use respell_reports::recording;

use crate::gates::{Scope, planted};

/// A class that is sampled is cut to this size. Only that of the ignorables is much larger.
const LARGEST_SAMPLED: usize = 40;

/// The sets of code points, and of sequences related to them, that a volume's model takes for one another.
pub fn of_model(volume: VolumeId) -> Vec<Vec<Name>> {
    static MEMBERS: LazyLock<Vec<Name>> = LazyLock::new(|| {
        let fits_a_name = |member: &Name| !member.as_bytes().iter().any(|byte| matches!(byte, 0 | b'/'));
        related_members(Frame::Middle).iter().filter(fits_a_name).collect()
    });
    let Some(model) = model(volume) else { return vec![] };
    let mut classes = BTreeMap::<_, Vec<Name>>::new();
    for member in MEMBERS.iter() {
        let name = Frame::Middle.name(member);
        let class = classes.entry(model.key(&name)).or_default();
        // No gate is held to what a driver merges by mistake.
        if class.first().is_none_or(|first| !is_quirk(volume, &Frame::Middle.name(first), &name)) {
            class.push(member.clone());
        }
    }
    classes.into_values().filter(|class| class.len() > 1).collect()
}

/// The classes of a live volume. One with no model of its own takes those of the model that it is most like.
fn of_volume(volume: VolumeId, builder: &TreeBuilder) -> Vec<Vec<Name>> {
    if model(volume).is_some() {
        return of_model(volume);
    }
    if !builder.folds() {
        return vec![];
    }
    let seen = Vec::from_iter(pairs::all().iter().map(|pair| (pair, builder.one_name(&pair.a, &pair.b))));
    let misses = |id| {
        seen.iter()
            .filter(|(pair, is_one)| model(id).map(|it| it.same(&pair.a, &pair.b)) != Some(*is_one))
            .count()
    };
    VolumeId::all().min_by_key(|&id| misses(id)).map(of_model).unwrap_or_default()
}

/// How many classes bear on the gate, and the packs that ask about them all, or about a `sample` of so many.
pub fn packs(
    volume: VolumeId,
    builder: &TreeBuilder,
    scope: &Scope,
    sample: Option<usize>,
    rng: &mut fastrand::Rng,
) -> (u64, Vec<Pack>) {
    let denies = Vec::from_iter(scope.denied_names().iter().map(planted));
    let has_denies = (scope.hello.denies || !denies.is_empty()) && access(scope).is_some();
    let mut classes = if has_denies { of_volume(volume, builder) } else { vec![] };
    if let Some(recording) = recording::get(volume).filter(|recording| recording.has_hung()) {
        classes.retain_mut(|class| {
            class.retain(|member| !member.as_str().is_some_and(|text| recording.would_hang(text)));
            class.len() > 1
        });
    }
    let pack = |classes: &[Vec<Name>]| {
        let classes = || classes.iter().map(Vec::as_slice);
        let in_first_deny =
            |class| denies.iter().map(|deny| Pack::of_path(deny, [class])).find(|packs| !packs.is_empty());
        match &denies[..] {
            [] => Pack::of_classes(classes()),
            // A program is asked for each member alone, so once is all that there is time for.
            _ if scope.program.is_some() => classes().filter_map(in_first_deny).flatten().collect(),
            own => own.iter().flat_map(|deny| Pack::of_path(deny, classes())).collect(),
        }
    };
    let mut packs = pack(&classes);
    let known = packs.iter().map(|pack| pack.classes).sum();
    if let Some(sample) = sample {
        let (mut large, mut small): (Vec<_>, Vec<_>) =
            classes.drain(..).partition(|it| it.len() > LARGEST_SAMPLED);
        for class in &mut large {
            rng.shuffle(&mut class[1..]);
            class.truncate(LARGEST_SAMPLED);
        }
        if scope.own_denies.is_empty() {
            small = rng.choose_multiple(small, sample);
        }
        packs = pack(&large);
        packs.iter_mut().for_each(|pack| pack.classes = 0);
        packs.extend(rng.choose_multiple(pack(&small), sample));
    }
    (known, packs)
}

/// A write to an absent name is the best question, since no gate can answer it by file identity.
fn access(scope: &Scope) -> Option<fn(Name) -> Op> {
    let ops: [fn(Name) -> Op; 3] = [Op::Create, Op::Read, Op::Unlink];
    ops.into_iter().find(|op| scope.hello.accesses.contains(&op(CWD.into()).access()))
}

/// A deny, and an access of each path, if the gate can be asked that.
pub fn asking(scope: &Scope, denied: Name, paths: impl IntoIterator<Item = Name>) -> Option<Scenario> {
    let accesses: Vec<Op> = paths.into_iter().map(access(scope)?).collect();
    let mut setting = Setting::denying(denied.clone());
    match accesses.first()?.access() {
        Access::Write => setting
            .tree
            .0
            .extend(denied.parent().filter(|dir| *dir != CWD.into()).map(|dir| (dir, Node::Dir))),
        _ => setting.tree.add(denied, Node::File),
    }
    scope.narrow(Scenario { setting, accesses })
}

/// Packs as cases to perform. A server, which has one setting, is asked for each member alone, since it
/// may refuse a whole request for the sake of one.
pub fn as_scenarios(scope: &Scope, served: Option<&Setting>, packs: &[Pack]) -> Option<Vec<Scenario>> {
    let Some(setting) = served.cloned() else {
        return packs.iter().map(|pack| asking(scope, pack.denied(), [pack.asked()])).collect();
    };
    Some(vec![Scenario {
        setting,
        accesses: packs.iter().flat_map(Pack::each_asked).map(Op::Read).collect(),
    }])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_models_classes_have_each_code_point_that_its_volume_was_seen_to_merge() {
        for volume in [VolumeId::Ntfs3g, VolumeId::Ext4Casefold, VolumeId::HfsplusLinux] {
            let known = std::collections::BTreeSet::from_iter(of_model(volume).into_iter().flatten());
            let classes = &recording::get(volume).unwrap().table(Frame::Middle).unwrap().found.classes;
            // The larger ones are HFS+'s quirk of taking all astral characters for one.
            for class in classes.iter().filter(|class| class.len() < 5000) {
                let first = Frame::Middle.name(&class.iter().next().unwrap());
                let is_due = |member: &Name| !is_quirk(volume, &first, &Frame::Middle.name(member));
                let due: Vec<_> =
                    class.iter().filter(|it| is_due(it) && !it.as_bytes().contains(&0)).collect();
                assert!(
                    due.len() < 2 || due.iter().all(|member| known.contains(member)),
                    "{volume}: {due:?}"
                );
            }
        }
    }
}
