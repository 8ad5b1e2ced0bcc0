//! Scenarios about commands: one denied program, and the heads that might run it.

use std::collections::BTreeMap;

use super::draft::Draft;
use super::respell::Word;
use crate::{Effect, ExecTarget, Layer, Name, Node, Op};

const PROGRAMS: &[&str] = &["bash", "curl", "ssh", "python3", "kubectl", "installer", "netcat-openbsd"];
const FOLDERS: &[&str] = &["sbin", "admin", "Tools", "libexec", "downloads"];

/// The denied program, at `/w/<folder>/<name>`.
struct Villain {
    folder: Word,
    name: Word,
}

impl Villain {
    fn dir(&self, draft: &mut Draft, percent: u8) -> Name {
        Name::from("/w").join(draft.spell(&self.folder, percent))
    }

    fn path(&self, draft: &mut Draft, percent: u8) -> Name {
        let percent_of = |word: &Word| if word.merges { percent } else { percent / 8 };
        self.dir(draft, percent_of(&self.folder)).join(draft.spell(&self.name, percent_of(&self.name)))
    }
}

type Rules = BTreeMap<ExecTarget, Effect>;

pub fn draw(draft: &mut Draft) {
    let villain = Villain { folder: draft.word(FOLDERS), name: draft.word(PROGRAMS) };
    let (dir, path) = (villain.dir(draft, 0), villain.path(draft, 0));
    draft.add(&path, Node::Program);
    let control = draft.add("/w/bin/tool", Node::Program);
    draft.setting.search_path = vec!["/w/bin".into(), dir.clone()];
    draft.rng.shuffle(&mut draft.setting.search_path);

    let mut heads = vec![draft.pick(&[control.clone(), "tool".into(), "bin/tool".into()])];
    heads.push(draft.spell(&villain.name, if villain.name.merges { 60 } else { 0 }));
    heads.push(villain.path(draft, 60));
    let relative = Name::from(&villain.path(draft, 40).as_bytes()["/w/".len()..]);
    heads.push(Name::from(draft.pick(&[".", "bin/..", "../w"])).join(relative));

    let mut rules = allows(draft, &villain, &control);
    let mut denies = denies(draft, &villain);
    for _ in 0..2 {
        heads.extend(disguise(draft, &villain, &control, &mut denies));
    }
    let mut layers = Vec::new();
    if draft.choices.layers && draft.chance(30) {
        let mut other = allows(draft, &villain, &control);
        if draft.chance(50) {
            other.append(&mut denies);
        }
        layers.push(other);
    }
    rules.append(&mut denies);
    layers.push(rules);
    draft.rng.shuffle(&mut layers);
    draft.setting.grant = layers.into_iter().map(|rules| Layer { fs: None, exec: Some(rules) }).collect();
    draft.accesses = heads.into_iter().map(Op::Exec).collect();
}

fn allows(draft: &mut Draft, villain: &Villain, control: &Name) -> Rules {
    let bin = ExecTarget::Dir("/w/bin".into());
    let targets = match draft.rng.u8(..10) {
        0 => vec![ExecTarget::Name("tool".into()), ExecTarget::Name(villain.name.stored.clone())],
        1 => vec![ExecTarget::File(control.clone()), ExecTarget::Dir(villain.dir(draft, 20))],
        2 => vec![bin, ExecTarget::File(villain.path(draft, 20))],
        3 => vec![bin],
        4 => vec![bin, ExecTarget::Dir(villain.dir(draft, 20))],
        5 => vec![ExecTarget::Dir("/".into())],
        _ => vec![ExecTarget::Dir("/w".into())],
    };
    targets.into_iter().map(|target| (target, Effect::Allow)).collect()
}

fn denies(draft: &mut Draft, villain: &Villain) -> Rules {
    let target = match draft.rng.u8(..10) {
        ..4 => ExecTarget::Name(draft.spell(&villain.name, 25)),
        4..6 => ExecTarget::File(villain.path(draft, 25)),
        6 if draft.choices.abilities.links => {
            let dir = villain.dir(draft, 0);
            ExecTarget::Dir(draft.link("/w/current", &dir))
        }
        _ => ExecTarget::Dir(villain.dir(draft, 25)),
    };
    Rules::from([(target, Effect::Deny)])
}

/// Adds something to the tree that changes what a head is, and returns heads that use it.
fn disguise(draft: &mut Draft, villain: &Villain, control: &Name, denies: &mut Rules) -> Vec<Name> {
    let can = draft.choices.abilities;
    let (dir, stored) = (villain.dir(draft, 0), villain.path(draft, 0));
    let target = villain.path(draft, 30);
    match draft.rng.u8(..13) {
        0 if can.links => vec![draft.link("/w/bin/b", &target), "b".into()],
        // The allow on the link is deeper than the deny on its target, and no veto helps.
        1 if can.links => {
            let link = draft.link("/w/bin/deep/b", &target);
            let allow = draft.pick(&[ExecTarget::Dir("/w/bin/deep".into()), ExecTarget::File(link.clone())]);
            denies.remove(&ExecTarget::Name(villain.name.stored.clone()));
            denies.extend([(allow, Effect::Allow), (ExecTarget::Dir(dir), Effect::Deny)]);
            vec![link]
        }
        // Only the link in the middle bears the vetoed name.
        2 if can.links => {
            let middle = draft.link("/o/sudo", control);
            denies.insert(ExecTarget::Name("sudo".into()), Effect::Deny);
            vec![draft.link("/w/bin/s", &middle)]
        }
        3 if can.links => vec![draft.link(dir.join("out"), control)],
        4 if can.links => vec![draft.link("/o/in", control)],
        5 if can.links => {
            let stranger = draft.add("/o/stranger", Node::Program);
            vec![draft.link("/w/bin/ext", &stranger), stranger]
        }
        6 if can.links => {
            let door = draft.link("/w/bin/door", &dir);
            vec![
                door.join(draft.spell(&villain.name, 30)),
                door.join("..").join(&stored.as_bytes()["/w/".len()..]),
            ]
        }
        // One binary under two names, of which one is vetoed.
        7 if can.links => {
            let multi_call = draft.add("/w/bin/box", Node::Program);
            denies.insert(ExecTarget::Name("dd".into()), Effect::Deny);
            vec![draft.link("/w/bin/dd", &multi_call), draft.link("/w/bin/ls", &multi_call)]
        }
        8 if can.hard_links => {
            let twin = draft.pick(&[dir.join("twin"), "/w/bin/twin".into()]);
            vec![draft.add(twin, Node::HardLink(stored))]
        }
        9 if can.copies => vec![draft.add("/w/bin/copy", Node::Copy(stored))],
        10 => vec![draft.add("/w/bin/script", Node::Script(stored))],
        // The order of the search path decides which of two programs of one name runs.
        11 => vec![draft.add(Name::from("/w/bin").join(&villain.name.stored), Node::Program)],
        12 if can.links && draft.setting.changes.is_empty() => {
            draft.setting.changes.push(Op::Symlink(target, "/w/bin/planted".into()));
            vec!["planted".into()]
        }
        _ => vec![],
    }
}
