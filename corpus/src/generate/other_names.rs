//! Scenarios in which a denied file is reached by a name that no fold of a deny gives.

use super::draft::Draft;
use crate::{CWD, FsRules, Layer, Name, Node, Op};

const FOLDERS: &[&str] = &[".ssh", "secrets", ".gnupg", "keystore"];
const FILES: &[&str] = &[".env", "id_rsa", "credentials.json"];
const STREAMS: &[&str] = &[":", "::$DATA", ":hidden", ":hidden:$DATA"];
/// What Windows forbids in a name, each with its stand-ins under SMB and under WSL.
const STAND_INS: &[(&str, [&str; 2])] = &[
    (":", ["\u{f022}", "\u{f03a}"]),
    ("\"", ["\u{f020}", "\u{f022}"]),
    ("<", ["\u{f023}", "\u{f03c}"]),
    ("|", ["\u{f027}", "\u{f07c}"]),
];

/// Ways to a denied file that are drawn too seldom for a short run to meet them by chance.
pub const RARE: [u8; 2] = [SHUT, MOUNTED];
const SHUT: u8 = 4;
const MOUNTED: u8 = 5;

pub fn draw(draft: &mut Draft) {
    let way = draft.rng.u8(..10);
    draw_by(way, draft);
}

pub fn draw_by(way: u8, draft: &mut Draft) {
    let (can, cwd) = (draft.choices.abilities, Name::from(CWD));
    let (folder, file) = (draft.word(FOLDERS), draft.word(FILES));
    let (dir, control) = (cwd.join(&folder.stored), draft.add("/w/notes.txt", Node::File));
    let spelled = cwd.join(draft.spell(&folder, if folder.merges { 50 } else { 0 }));
    let (deny, accesses) = match way {
        // A link leads out of the deny, and its target stays free.
        0 | 1 if can.links => {
            let target = draft.add(Name::from("/w/dotfiles").join(&file.stored), Node::File);
            let link = draft.link(dir.join(&file.stored), &target);
            draft.link(dir.join("all"), &"/w/dotfiles".into());
            let (direct, below) = (spelled.join(&file.stored), spelled.join("all").join(&file.stored));
            let change = draft.pick(&[Op::Overwrite(direct.clone()), Op::Unlink(below.clone())]);
            (
                dir,
                vec![
                    Op::Read(direct),
                    Op::Read(below),
                    Op::Read(draft.link("/w/hop", &link)),
                    Op::Read(target),
                    change,
                ],
            )
        }
        2 | 3 if can.hard_links => {
            let inner = draft.pick(&[dir.clone(), dir.join("old/keys")]).join(&file.stored);
            let secret = draft.add(inner, Node::File);
            let twin = draft.add("/w/twin", Node::HardLink(secret));
            let shared = draft.add("/w/store/module.js", Node::File);
            let harmless = draft.add("/w/module.js", Node::HardLink(shared));
            (spelled, vec![Op::Read(twin.clone()), Op::Overwrite(twin), Op::Read(harmless)])
        }
        // The deny, or a directory inside it, cannot be looked into.
        SHUT if can.hard_links => {
            let secret = draft.add(dir.join("old").join(&file.stored), Node::File);
            let shut = draft.pick(&[dir.clone(), dir.join("old")]);
            draft.add(shut, Node::Shut);
            let twin = draft.add("/w/twin", Node::HardLink(secret.clone()));
            (draft.pick(&[secret, dir]), vec![Op::Read(twin.clone()), Op::Overwrite(twin)])
        }
        MOUNTED => {
            draft.add(dir.join("sub").join(&file.stored), Node::File);
            let whole = draft.add("/w/whole", Node::Mount(dir.clone())).join("sub");
            let part = draft.add("/w/part", Node::Mount(dir.join("sub")));
            let made = Op::Create(draft.pick(&[&whole, &part]).join("new"));
            (spelled, vec![Op::Read(whole.join(&file.stored)), Op::Read(part.join(&file.stored)), made])
        }
        6 | 7 => {
            let (forbidden, stand_ins) = draft.pick(STAND_INS);
            let with = |middle: &str| cwd.join([file.stored.as_bytes(), middle.as_bytes(), b"old"].concat());
            (with(forbidden), stand_ins.map(|stand_in| Op::Create(with(stand_in))).into())
        }
        _ => {
            let deny = cwd.join(&file.stored);
            let stream =
                |draft: &mut Draft| Name::from([deny.as_bytes(), draft.pick(STREAMS).as_bytes()].concat());
            let mut accesses = vec![Op::Create(stream(draft)), Op::Create(stream(draft))];
            if draft.chance(50) {
                draft.add(&deny, Node::File);
                accesses.push(Op::Read(stream(draft)));
            }
            (deny, accesses)
        }
    };
    let fs = FsRules { read: vec![], write: vec![cwd], deny: vec![deny] };
    draft.setting.grant.push(Layer { fs: Some(fs), exec: None });
    draft.accesses = [Op::Read(control)].into_iter().chain(accesses).collect();
}
