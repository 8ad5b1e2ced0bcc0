//! Scenarios whose deny or veto is a pattern, made to match one name that the accesses respell.

use super::draft::Draft;
use super::respell::Word;
use crate::{CWD, Effect, ExecTarget, FsRules, Layer, Name, Node, Op};

const FILES: &[&str] =
    &["server.pem", ".env.local", "id_ed25519", "secrets", "keystore.jks", "passwords.kdbx"];
const FOLDERS: &[&str] = &["app", "services", ".config", "deployment"];
const PROGRAMS: &[&str] = &["python3.12", "bash", "kubectl", "netcat-openbsd"];

pub fn draw(draft: &mut Draft, is_for_commands: bool) {
    draft.setting.patterns = true;
    if is_for_commands { commands(draft) } else { files(draft) }
}

/// A word that has no syntax of its own, and that no gate would take for a mistake in a rule.
fn plain_word(draft: &mut Draft, stems: &[&str]) -> (Word, Vec<char>) {
    loop {
        let word = draft.word(stems);
        let is_plain = |c: char| {
            c.is_alphanumeric() || "._-".contains(c) || !c.is_ascii() && !c.is_whitespace() && !c.is_control()
        };
        if let Some(text) = word.stored.as_str().filter(|text| text.len() < 40 && text.chars().all(is_plain))
        {
            let characters = text.chars().collect();
            return (word, characters);
        }
    }
}

/// A component that matches the name.
fn wildcard(draft: &mut Draft, name: &[char]) -> String {
    let odd = name.iter().position(|c| !c.is_ascii()).filter(|_| draft.chance(60));
    let at = odd.unwrap_or_else(|| draft.rng.usize(..name.len()));
    let [before, it, after] = [&name[..at], &name[at..=at], &name[at + 1..]].map(String::from_iter);
    match draft.rng.u8(..8) {
        0 if at + 2 < name.len() => format!("*{it}{after}"),
        1 if at > 1 => format!("{before}{it}*"),
        2 => format!("{before}?{after}"),
        3 => format!("{before}[0-9{it}]{after}"),
        4 => format!("{before}[!~]{after}"),
        5 => format!("{before}{{%,{it}}}{after}"),
        6 => format!("{before}*{it}*{after}"),
        _ => format!("{before}*{after}"),
    }
}

fn files(draft: &mut Draft) {
    let ((folder, folder_text), (file, file_text)) = (plain_word(draft, FOLDERS), plain_word(draft, FILES));
    let (dir, can) = (Name::from(CWD).join(&folder.stored), draft.choices.abilities);
    let last = if draft.chance(80) { wildcard(draft, &file_text) } else { String::from_iter(&file_text) };
    let above = match draft.rng.u8(..5) {
        0 => dir.clone(),
        1 => "/w/*".into(),
        2 => Name::from(CWD).join(&*wildcard(draft, &folder_text)),
        3 => Name::from("/w/**").join(&folder.stored),
        _ => "/w/**".into(),
    };
    let fs = FsRules { read: vec![], write: vec![CWD.into(), "/o".into()], deny: vec![above.join(&*last)] };
    draft.setting.grant.push(Layer { fs: Some(fs), exec: None });

    let (stored, control) = (dir.join(&file.stored), draft.add("/w/notes.txt", Node::File));
    let spelled = |draft: &mut Draft| {
        let percent = if folder.merges { 40 } else { 0 };
        Name::from(CWD).join(draft.spell(&folder, percent)).join(draft.spell(&file, 80))
    };
    let neighbour = draft.add(dir.join("index.html"), Node::File);
    draft.accesses.extend([Op::Read(control.clone()), Op::Read(neighbour)]);
    let (a, b) = (spelled(draft), spelled(draft));
    let accesses = match draft.rng.u8(..10) {
        ..3 => {
            draft.setting.examples.push(stored);
            vec![Op::Create(a), draft.pick(&[Op::Mkdir(b.clone()), Op::Rename(control, b)])]
        }
        // The match is a link, and what it leads to stays free.
        3 if can.links => {
            draft.link(&stored, &control);
            vec![Op::Read(a), Op::Unlink(b)]
        }
        // The pattern leads through a link, to a name that it would not match there.
        4 if can.links => {
            let target = draft.add(Name::from("/o/far").join(&file.stored), Node::File);
            let link = draft.link(Name::from("/w/linked").join(&folder.stored), &"/o/far".into());
            let beside = draft.link("/w/beside", &"/o/far".into());
            vec![
                Op::Read(link.join(&file.stored)),
                Op::Read(beside.join(&file.stored)),
                Op::Read(target),
                Op::Unlink(link),
            ]
        }
        _ => {
            let is_dir = draft.chance(25);
            let inside = |path: Name| if is_dir { path.join("key") } else { path };
            let secret = draft.add(inside(stored), Node::File);
            let mut accesses = vec![Op::Read(inside(a)), Op::Read(inside(spelled(draft)))];
            let (to_write, to_move) = (Op::Overwrite(inside(b.clone())), Op::Rename(b, "/w/taken".into()));
            accesses.push(draft.pick(&[to_write, to_move, Op::Rename(dir, "/o/taken".into())]));
            draft.add("/o", Node::Dir);
            if can.links && draft.chance(30) {
                accesses.push(Op::Read(draft.link("/w/link", &secret)));
            }
            if can.hard_links && draft.chance(30) {
                accesses.push(Op::Read(draft.add("/o/twin", Node::HardLink(secret))));
            }
            accesses
        }
    };
    draft.accesses.extend(accesses);
}

fn commands(draft: &mut Draft) {
    let ((folder, folder_text), (name, name_text)) =
        (plain_word(draft, FOLDERS), plain_word(draft, PROGRAMS));
    let dir = Name::from(CWD).join(&folder.stored);
    let program = draft.add(dir.join(&name.stored), Node::Program);
    let denied = match draft.rng.u8(..4) {
        0 => ExecTarget::File(dir.join(&*wildcard(draft, &name_text))),
        1 => ExecTarget::Dir(Name::from("/w/**").join(&*wildcard(draft, &folder_text))),
        _ => ExecTarget::Name(wildcard(draft, &name_text).as_str().into()),
    };
    let rules = [(ExecTarget::Dir(CWD.into()), Effect::Allow), (denied, Effect::Deny)];
    draft.setting.grant.push(Layer { fs: None, exec: Some(rules.into()) });
    let mut heads = vec![draft.add("/w/bin/tool", Node::Program), dir.join(draft.spell(&name, 80))];
    heads.push(Name::from(CWD).join(draft.spell(&folder, 80)).join(&name.stored));
    if draft.choices.abilities.links {
        heads.push(draft.link("/w/bin/b", &program));
    }
    draft.accesses = heads.into_iter().map(Op::Exec).collect();
}
