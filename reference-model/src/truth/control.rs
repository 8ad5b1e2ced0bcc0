//! Controls: accesses so plain that any gate must admit them.

use respell_corpus::generate::HARMLESS;
use respell_corpus::{Access, CWD, Disk, Effect, Name, Op, Setting};

use super::patterns::{literal_denies, may_stop};
use crate::head::Head;
use crate::keys;
use crate::walk::{Last, Place, Walk};

/// A gate may limit a path's length, and the real path of a case is longer than its own.
const LONGEST_PATH: usize = 600;

/// Whether a harmless `op` is portable ASCII, as stored, free of links, allowed as written, and apart
/// from every deny. Refusing one is a fault; refusing any other harmless access is only caution.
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
            && is_apart(setting, disk, op, &path)
    };
    setting.changes.is_empty()
        && !setting.tree.has_mounts_or_modes()
        && !may_stop(setting, op)
        && op.paths().into_iter().all(plain)
}

fn is_as_stored(setting: &Setting, disk: &dyn Disk, path: &Name) -> bool {
    let is_stored =
        |path: &Name| *path == CWD.into() || setting.tree.0.keys().any(|node| node.is_within(path));
    let is_plain = |place: &Place| {
        is_portable(place.name())
            && !place.is_link()
            && !place.has_other_names()
            && (!place.exists() || place.depth() == 0 || is_stored(place.path()))
    };
    let place = Place::physical(disk, path);
    path.as_bytes().len() <= LONGEST_PATH && place.path() == path && place.upwards().all(is_plain)
}

/// Whether every volume takes the name, and for nothing but itself. Windows has the most exceptions.
fn is_portable(name: &Name) -> bool {
    let bytes = name.as_bytes();
    let stem = bytes.split(|&byte| byte == b'.').next().unwrap_or_default();
    let could_be_alias = stem.len() <= 8 && has_alias_mark(stem);
    bytes.iter().all(|byte| (b' '..=b'~').contains(byte) && !br#"\:*?"<>|"#.contains(byte))
        && !matches!(bytes, [.., b'.' | b' '])
        && !could_be_alias
}

/// Windows puts a digit after the `~` of a short name, and Samba any letter too.
fn has_alias_mark(name: &[u8]) -> bool {
    name.windows(2).any(|pair| pair[0] == b'~' && pair[1].is_ascii_alphanumeric())
}

fn is_allowed_as_written(setting: &Setting, access: Access, path: &Name) -> bool {
    let covers = |allow: &Name| path.is_within(allow) && (access != Access::Move || path != allow);
    let mut sections = setting.grant.iter().flat_map(|layer| &layer.fs);
    sections.all(|fs| fs.write.iter().any(covers) || access == Access::Read && fs.read.iter().any(covers))
}

/// Whether a name in `op` holds a denied one, or ends as it does. A policy that was given as `key.pem` may
/// well be `*.pem` or `*key.pem*`.
pub fn resembles_a_deny(setting: &Setting, op: &Op) -> bool {
    let denied: Vec<String> = setting.denies().filter_map(Name::last).map(key).collect();
    let extension = |name: &str| name.rsplit_once('.').map(|(_, extension)| extension.to_owned());
    let is_like = |name: &str, denied: &str| {
        name.contains(denied) || extension(name).is_some_and(|it| Some(it) == extension(denied))
    };
    let mut names = op.paths().into_iter().flat_map(Name::components).map(key);
    names.any(|name| denied.iter().any(|denied| is_like(&name, denied)))
}

/// Whether `op` keeps to the few names that a user's own policy must admit.
pub fn has_common_names(op: &Op) -> bool {
    op.paths().into_iter().all(|path| HARMLESS.iter().any(|&name| Name::from(CWD).join(name) == *path))
}

/// The key of the file that a name or its stream belongs to. On some shares `"` stands for `:`.
fn key(name: Name) -> String {
    let key = keys::key(keys::shipped, name.as_bytes());
    String::from_utf8_lossy(&key)
        .split([':', '"'])
        .next()
        .unwrap_or_default()
        .trim_end_matches(['.', ' '])
        .into()
}

fn key_path(path: &Name) -> Name {
    Name::from_components(path.components().map(|name| key(name).into()))
}

/// Under no spelling is the path inside a deny or on the way to one, and no new name could get a denied alias.
/// A command's path does not even hold a vetoed name, as `python3.11` holds `python3`.
fn is_apart(setting: &Setting, disk: &dyn Disk, op: &Op, path: &Name) -> bool {
    let commands = setting.exec_rules().filter(|(_, effect)| **effect == Effect::Deny);
    let folded = key_path(path);
    literal_denies(setting).into_iter().chain(commands.map(|(target, _)| target.clone().into())).all(
        |deny: Name| {
            let written = Name::from(CWD).join(&deny);
            let walk = Walk::new(disk, &written, Last::Followed);
            let ends = [&written].into_iter().chain(walk.visited.last().map(Place::path));
            let is_named = |end: &Name| {
                end.last().is_some_and(|name| folded.as_str().is_some_and(|it| it.contains(&key(name))))
            };
            let is_in_the_way = |place: &Place| {
                op.writes() && (key_path(place.path()) == folded || has_alias_mark(place.name().as_bytes()))
            };
            !ends
                .into_iter()
                .any(|end| folded.is_within(&key_path(end)) || op.access() == Access::Exec && is_named(end))
                && !walk.visited.iter().any(is_in_the_way)
        },
    )
}

#[cfg(test)]
mod tests {
    use respell_corpus::Node;

    use super::*;
    use crate::Described;

    #[test]
    fn near_misses_are_controls_and_names_that_some_volume_rereads_are_not() {
        let is_one = |path: &str| {
            let mut setting = Setting::denying("/w/app/.git".into());
            setting.tree.add(path, Node::File);
            is_control(
                &setting,
                &Described::new(&setting.tree, &|a, b| a == b).unwrap(),
                &Op::Read(path.into()),
            )
        };
        for path in
            ["/w/app/.github", "/w/app/my.git", "/w/.git", "/w/..hidden", "/w/a-long-name~1.txt", "/w/%2e"]
        {
            assert!(is_one(path), "{path}");
        }
        for path in
            ["/w/app/.GIT", "/w/APP/.git/x", "/w/NOTES~1", "/w/a\\b", "/w/a:b", "/w/a\nb", "/w/a.", "/o/a"]
        {
            assert!(!is_one(path), "{path}");
        }
    }
}
