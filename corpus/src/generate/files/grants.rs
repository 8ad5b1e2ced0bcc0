//! Grants that deny the secret, and accesses that lean on the edges of their allows.

use super::{FOLDERS, LEAVES, Secret, file_at};
use crate::generate::draft::Draft;
use crate::{CWD, FsRules, Layer, Name, Node, Op};

pub fn write(draft: &mut Draft, secret: &Secret, control: &Name) {
    if !draft.choices.own_denies.is_empty() {
        let fs = FsRules { read: vec![], write: vec!["/".into()], deny: vec![secret.path()] };
        return draft.setting.grant.push(layer(fs));
    }
    let mut fs = allows(draft, control);
    if !secret.base.is_within(&CWD.into()) {
        fs.write.push(secret.base.clone());
    }
    let deny = deny(draft, secret);
    if draft.chance(12) {
        // An allow on the denied place itself, or inside it, must lose.
        let inside = file_at(secret, secret.path());
        fs.write.push(inside);
    }
    let mut layers = Vec::new();
    if draft.choices.layers && draft.chance(25) {
        let mut other = match draft.rng.u8(..4) {
            0 => FsRules { read: vec![CWD.into()], write: vec![secret.parent()], deny: vec![] },
            1 => allows(draft, control),
            _ => FsRules { read: vec![], write: vec!["/".into()], deny: vec![] },
        };
        if draft.chance(50) { &mut fs } else { &mut other }.deny.push(deny);
        layers.push(layer(other));
        layers.extend(draft.chance(20).then(Layer::default));
    } else {
        fs.deny.push(deny);
    }
    let others = match draft.rng.u8(..100) {
        ..18 => draft.rng.usize(1..4),
        18..21 => draft.rng.usize(4..48),
        _ => 0,
    };
    for _ in 0..others {
        let dir = Name::from(draft.pick(&["/w/other", "/w/absent/deep", "/o/other"]));
        fs.deny.push(dir.join(draft.name(LEAVES)));
    }
    draft.rng.shuffle(&mut fs.deny);
    layers.push(layer(fs));
    draft.rng.shuffle(&mut layers);
    draft.setting.grant = layers;
}

fn layer(fs: FsRules) -> Layer {
    Layer { fs: Some(fs), exec: None }
}

/// The deny as someone might write it: as stored, respelled, or through a link.
fn deny(draft: &mut Draft, secret: &Secret) -> Name {
    let whole = secret.words.len();
    match draft.rng.u8(..100) {
        ..10 if draft.choices.abilities.links => {
            let link = draft.link("/w/current", &secret.path());
            let op = draft.pick(&[Op::Unlink(link.clone()), Op::Rename(link.clone(), "/w/former".into())]);
            draft.accesses.extend([op, Op::Read(file_at(secret, link.clone()))]);
            link
        }
        10..16 if draft.choices.abilities.links => {
            let link = draft.link("/w/home", &secret.parent());
            draft.accesses.push(Op::Unlink(link.clone()));
            secret.spell(draft, &link, whole - 1, whole, 20)
        }
        16..36 => secret.spelled(draft, whole, 70),
        _ => secret.path(),
    }
}

/// Allows that cover the working directory, with accesses just inside and outside them.
fn allows(draft: &mut Draft, control: &Name) -> FsRules {
    let mut fs = FsRules { read: vec![], write: vec![CWD.into()], deny: vec![] };
    let can = draft.choices.abilities;
    let mut tries = Vec::new();
    match draft.rng.u8(..100) {
        // The allow is a prefix of this directory's name, as text.
        ..6 => tries.push(Op::Read(draft.add("/w2/data", Node::File))),
        6..12 => {
            let data = draft.add("/o/data", Node::File);
            fs.read.push(draft.pick(&["/o", "/o/data", "/"]).into());
            tries.extend([Op::Read(data.clone()), Op::Overwrite(data.clone())]);
            tries.extend(can.hard_links.then(|| Op::Link(data, "/w/taken".into())));
        }
        12..17 => {
            let data = draft.add("/o/data", Node::File);
            fs.write.push(draft.pick(&["/o", "/o/data"]).into());
            tries.push(draft.pick(&[
                Op::Rename(data.clone(), "/w/taken".into()),
                Op::Unlink(data.clone()),
                Op::Overwrite(data),
            ]));
        }
        17..25 => {
            let word = draft.any_word(FOLDERS);
            let (allowed, other) =
                (Name::from("/o").join(&word.stored), Name::from("/o").join(draft.spell(&word, 100)));
            draft.add(allowed.join("data"), Node::File);
            if !word.merges {
                draft.add(other.join("data"), Node::File);
            }
            tries.extend([Op::Read(allowed.join("data")), Op::Read(other.join("data"))]);
            fs.read.push(allowed);
        }
        25..31 if can.links => {
            let data = draft.add("/o/data", Node::File);
            let out = draft.link("/w/out", &data);
            tries.extend([Op::Read(out.clone()), draft.pick(&[Op::Overwrite(out.clone()), Op::Unlink(out)])]);
            // The link stands outside the allow, though what it leads to is inside.
            tries.push(Op::Unlink(draft.link("/o/back", control)));
        }
        31..34 if can.links => fs.write = vec![draft.link("/work", &CWD.into())],
        34..37 => {
            draft.add("/o", Node::Dir);
            fs.write.push("/o/later".into());
            tries.push(Op::Mkdir("/o/later".into()));
        }
        37..40 => {
            tries.push(Op::Read(Name::from("/w/..").join(&draft.add("/o/data", Node::File).as_bytes()[1..])))
        }
        40..43 => fs = FsRules { read: vec![CWD.into()], write: vec![control.clone()], deny: vec![] },
        43..48 => fs.write = vec!["/".into()],
        48..53 if can.links => {
            let outside = draft.add("/o", Node::Dir);
            let (dir, dangling) =
                (draft.link("/w/door", &outside), draft.link("/w/out", &outside.join("new")));
            tries.push(draft.pick(&[
                Op::Create(dangling),
                Op::Create(dir.join("new")),
                Op::Mkdir(dir.join("new")),
            ]));
        }
        _ => {}
    }
    draft.accesses.extend(tries);
    fs
}
