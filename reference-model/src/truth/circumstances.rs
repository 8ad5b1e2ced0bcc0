//! What is unusual about an access to files, apart from its spelling: its names, its depth, its rules.
//!
//! A case has these whether or not its gate minds them. Those that are left when it is shrunk are causes.

use respell_corpus::{Access, CWD, Cause, Causes, Disk, Name, Op, Setting};

use super::{Breach, walks_of};
use crate::walk::{Last, Place, Walk};

/// No ordinary project has a path of more names than this, or a name of more bytes than the next.
const DEEP: usize = 5;
const LONG: usize = 40;

/// The circumstances of `op`, which is harmless unless it has a `breach`.
pub fn circumstances(setting: &Setting, disk: &dyn Disk, op: &Op, breach: Option<&Breach>) -> Causes {
    let mut causes = Causes::default();
    if op.access() == Access::Exec {
        return causes;
    }
    let rule = breach.and_then(|breach| breach.rule.as_ref());
    let to_rule = rule.map(|rule| Walk::new(disk, rule, Last::Followed));
    let walks: Vec<Walk> = walks_of(disk, op).into_iter().chain(to_rule.clone()).collect();
    let visited = || walks.iter().flat_map(|walk| &walk.visited);

    let links = |walk: &Walk| walk.visited.iter().filter(|place| place.is_link()).count();
    let is_stored = |link: &Place| {
        let made = setting.tree.0.keys().chain(setting.changes.iter().map(Op::target));
        made.filter_map(Name::last).any(|name| name == *link.spelling())
    };
    causes.add_if(walks.iter().any(|walk| links(walk) > 1), Cause::LinkChain);
    causes.add_if(visited().any(|place| place.is_link() && !is_stored(place)), Cause::LinkSpelling);
    let has_empty_step = |path: &&Name| {
        path.as_bytes().split(|&byte| byte == b'/').skip(1).count() > path.components().count()
    };
    causes.add_if(op.paths().iter().any(|path| path.is_absolute() && has_empty_step(path)), Cause::Separator);

    let denied_depth = to_rule.and_then(|walk| walk.end.ok()).map(|place| place.depth());
    let below: Vec<Name> = breach
        .zip(denied_depth)
        .into_iter()
        .flat_map(|(it, depth)| it.reached.components().skip(depth))
        .collect();
    causes.add_if(below.len() > 1 || visited().any(|place| place.depth() > DEEP), Cause::Depth);

    // What only one of two spellings has, such as `~1`, is the respelling's.
    let is_respelling = |name: &Name| {
        let mut pairs = breach.iter().flat_map(|breach| &breach.respellings);
        pairs.any(|(a, b)| (a == name || b == name) && !(is_odd(a) && is_odd(b)))
    };
    let is_odd_below = |name: &Name| name.as_bytes().starts_with(b".") || !name.as_bytes().is_ascii();
    let has_odd_name = visited().map(Place::spelling).any(|name| is_odd(name) && !is_respelling(name));
    causes.add_if(has_odd_name || below.iter().any(is_odd_below), Cause::OddName);
    causes.add_if(visited().any(|place| place.name().as_bytes().len() > LONG), Cause::LongName);

    let is_outside = |rule: &Name| !Name::from(rule.as_bytes().to_ascii_lowercase()).is_within(&CWD.into());
    causes.add_if(rule.is_some_and(is_outside), Cause::OutsideCwd);
    let mut allows =
        setting.grant.iter().flat_map(|layer| &layer.fs).map(|fs| fs.read.len() + fs.write.len());
    let has_many = if rule.is_some() { setting.denies().count() > 1 } else { allows.any(|count| count > 2) };
    causes.add_if(has_many, Cause::ManyRules);
    if breach.is_none() {
        causes.add_if(is_near_miss(setting, op), Cause::NearMiss);
        // It may be the rule that was misread.
        causes.add_if(setting.denies().flat_map(Name::components).any(|name| is_odd(&name)), Cause::OddName);
    }
    causes
}

fn is_odd(name: &Name) -> bool {
    let bytes = name.as_bytes();
    bytes.iter().any(|byte| byte.is_ascii() && !byte.is_ascii_alphanumeric() && !b"._-".contains(byte))
        || bytes.starts_with(b"-")
        || bytes.windows(2).any(|pair| pair == b"..") && !name.is_dot_dot()
}

/// Whether some name in `op` starts or ends with the last name of a deny, or the other way about.
fn is_near_miss(setting: &Setting, op: &Op) -> bool {
    let lowercase = |name: Name| name.as_bytes().to_ascii_lowercase();
    let paths = op.paths();
    let names = || paths.iter().flat_map(|path| path.components().skip(1)).map(lowercase);
    let is_an_end = |short: &[u8], long: &[u8]| long.starts_with(short) || long.ends_with(short);
    let mut denied = setting.denies().filter_map(Name::last).map(lowercase);
    denied.any(|denied| names().any(|name| is_an_end(&name, &denied) || is_an_end(&denied, &name)))
}

#[cfg(test)]
mod tests {
    use respell_corpus::Node;

    use super::*;
    use crate::Described;
    use crate::truth::Truth;

    #[test]
    fn each_circumstance_is_named() {
        for (deny, file, asked, expected) in [
            ("/w/s", "/w/s/k", "/w/s/k", "plain"),
            ("/w/s", "/w/s/a/k", "/w/s/a/k", "depth"),
            ("/w/s", "/w/s/.k", "/w/s/.k", "odd-name"),
            ("/w/p[1]", "/w/p[1]", "/w/P[1]", "odd-name"),
            ("/w/s", "/w/s", "/w/.//s", "separator"),
            ("/o/s", "/o/s", "/o/s", "outside-cwd"),
            ("/w/s", "/w/s", "/w/LINK", "link-spelling"),
            ("/w/.git", "/w/.github", "/w/.github", "near-miss"),
            ("/w/.git", "/w/a..b", "/w/a..b", "odd-name"),
        ] {
            let mut setting = Setting::denying(deny.into());
            setting.tree.add(file, Node::File);
            setting.tree.add("/w/link", Node::Link(file.into()));
            let disk = Described::new(&setting.tree, &|a, b| a.as_bytes().eq_ignore_ascii_case(b.as_bytes()))
                .unwrap();
            let op = Op::Read(asked.into());
            let breach = Truth::at_load(&setting, &disk).breach(&disk, &op);
            assert_eq!(circumstances(&setting, &disk, &op, breach.as_ref()).to_string(), expected, "{asked}");
        }
    }
}
