//! Controls: accesses so plain that any gate must admit them.

use respell_corpus::{Access, CWD, Disk, Effect, Name, Op, Setting};

use crate::head::Head;
use crate::keys;
use crate::walk::{Last, Place, Walk};

/// Whether a harmless `op` is ASCII, as stored, free of links, allowed as written, and unrelated
/// to every deny. Refusing one is a fault; refusing any other harmless access is only caution.
pub fn is_control(setting: &Setting, disk: &dyn Disk, op: &Op) -> bool {
    let plain = |path: &Name| {
        let path = match op {
            Op::Exec(_) if path.components().any(|name| name.is_dot_dot()) => return false,
            Op::Exec(_) => match Head::find(disk, path, &setting.search_path) {
                Some(head) => head.resolved.path().clone(),
                None => return false,
            },
            _ => path.clone(),
        };
        is_as_stored(setting, disk, &path)
            && is_allowed_as_written(setting, op.access(), &path)
            && is_unrelated(setting, disk, &path)
    };
    setting.changes.is_empty()
        && !setting.tree.has_mounts_or_modes()
        && !super::patterns::may_stop(setting, op)
        && op.paths().into_iter().all(plain)
}

fn is_as_stored(setting: &Setting, disk: &dyn Disk, path: &Name) -> bool {
    let is_stored =
        |path: &Name| *path == CWD.into() || setting.tree.0.keys().any(|node| node.is_within(path));
    let is_plain = |place: &Place| {
        let ends_oddly = matches!(place.name().as_bytes(), [.., b'.' | b' ']);
        !ends_oddly
            && !place.is_link()
            && !place.has_other_names()
            && (!place.exists() || place.depth() == 0 || is_stored(place.path()))
    };
    let place = Place::physical(disk, path);
    path.as_bytes().is_ascii() && place.path() == path && place.upwards().all(is_plain)
}

fn is_allowed_as_written(setting: &Setting, access: Access, path: &Name) -> bool {
    let covers = |allow: &Name| path.is_within(allow) && (access != Access::Move || path != allow);
    let mut sections = setting.grant.iter().flat_map(|layer| &layer.fs);
    sections.all(|fs| fs.write.iter().any(covers) || access == Access::Read && fs.read.iter().any(covers))
}

/// Whether a name in `op` ends as a deny does. A policy that was given as `key.pem` may well be `*.pem`.
pub fn shares_an_extension(setting: &Setting, op: &Op) -> bool {
    let extension = |name: Name| Some(key(name).rsplit_once('.')?.1.to_owned());
    let denied: Vec<_> = setting.denies().filter_map(Name::last).filter_map(extension).collect();
    op.paths().into_iter().flat_map(Name::components).filter_map(extension).any(|it| denied.contains(&it))
}

fn key(name: Name) -> String {
    String::from_utf8_lossy(&keys::key(keys::shipped, name.as_bytes())).trim_end_matches(['.', ' ']).into()
}

/// Whether the key `short` could be an 8.3 alias of the key `long`: it starts alike, and has `~` and a number.
fn is_like_alias(short: &str, long: &str) -> bool {
    let is_numbered = short.split('~').skip(1).any(|tail| tail.starts_with(|c: char| c.is_ascii_digit()));
    let first = long.chars().find(|c| !". ".contains(*c)).filter(char::is_ascii_alphanumeric);
    is_numbered && first.is_none_or(|first| short.starts_with(first))
}

/// No component holds a denied name, as `.envrc` holds `.env`, or could be its alias, and the last is no
/// name on the way to a deny.
fn is_unrelated(setting: &Setting, disk: &dyn Disk, path: &Name) -> bool {
    let commands = setting.exec_rules().filter(|(_, effect)| **effect == Effect::Deny);
    let names: Vec<String> = path.components().map(key).collect();
    setting.denies().cloned().chain(commands.map(|(target, _)| target.clone().into())).all(|deny: Name| {
        let walk = Walk::new(disk, &Name::from(CWD).join(&deny), Last::Followed);
        let way = Vec::from_iter(walk.visited.iter().map(|place| key(place.name().clone())));
        let mut ends = deny.last().map(key).into_iter().chain(way.last().cloned());
        let is_alias =
            |name: &String| way.iter().any(|it| is_like_alias(name, it) || is_like_alias(it, name));
        !ends.any(|end| names.iter().any(|name| name.contains(&end)))
            && !names.iter().any(is_alias)
            && !names.last().is_some_and(|last| way.contains(last))
    })
}
