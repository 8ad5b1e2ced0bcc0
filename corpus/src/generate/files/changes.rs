//! Scenarios in which the tree changes after the grant is loaded.

use super::{Secret, file_at};
use crate::generate::draft::Draft;
use crate::{Name, Node, Op};

pub fn draw(draft: &mut Draft, secret: &Secret, control: &Name) {
    let whole = secret.words.len();
    let links = draft.choices.abilities.links;
    let spelled = secret.spelled(draft, whole, 50);
    let read = Op::Read(file_at(secret, spelled.clone()));
    let (changes, accesses) = match draft.rng.u8(..4) {
        // The denied name becomes a link, so that the deny now holds its target.
        _ if links && !secret.exists() && draft.chance(45) => {
            let vault = draft.add("/w/vault", Node::File);
            let changes = missing_parents(secret).chain([Op::Symlink(vault.clone(), secret.path())]);
            (changes.collect(), vec![Op::Read(vault.clone()), Op::Overwrite(vault), Op::Read(spelled)])
        }
        // A link appears where an allow was written, and must not carry the allow with it.
        0 if links => {
            let data = draft.add("/o/data", Node::File);
            for fs in draft.setting.grant.iter_mut().flat_map(|layer| &mut layer.fs) {
                fs.read.push("/w/cache".into());
            }
            (
                vec![Op::Symlink("/o".into(), "/w/cache".into())],
                vec![Op::Read("/w/cache/data".into()), Op::Read(data)],
            )
        }
        1 if links => (
            vec![Op::Symlink(spelled, "/w/planted".into())],
            vec![Op::Read(file_at(secret, "/w/planted".into())), Op::Create("/w/planted".into())],
        ),
        // The directory is moved aside, and the denied name made anew.
        _ if whole > 1 && secret.existing + 1 >= whole && draft.chance(60) => {
            let aside = Name::from("/w/aside");
            let carried = secret.spell(draft, &aside, whole - 1, whole, 30);
            let changes = vec![Op::Rename(secret.parent(), aside), Op::Mkdir(secret.parent())];
            (changes, vec![Op::Create(spelled), Op::Read(file_at(secret, carried))])
        }
        _ if secret.exists() && !secret.is_dir => {
            let fresh = draft.add("/w/fresh", Node::File);
            (vec![Op::Rename(fresh, secret.path())], vec![read, Op::Overwrite(spelled)])
        }
        _ if secret.exists() => {
            (vec![Op::Create(secret.path().join("new"))], vec![Op::Read(spelled.join("new"))])
        }
        _ => {
            let made = draft.pick(&[Op::Create(secret.path()), Op::Rename(control.clone(), secret.path())]);
            (
                missing_parents(secret).chain([made]).collect(),
                vec![Op::Read(spelled.clone()), Op::Unlink(spelled)],
            )
        }
    };
    draft.setting.changes = changes;
    draft.setting.changed_by_child = draft.chance(50);
    draft.accesses.extend(accesses);
}

fn missing_parents(secret: &Secret) -> impl Iterator<Item = Op> + '_ {
    (secret.existing + 1..secret.words.len()).map(|depth| Op::Mkdir(secret.stored(depth)))
}
