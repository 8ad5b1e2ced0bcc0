//! Ways to the secret: straight, through links, through `..`, and by another name.

use super::{Secret, file_at};
use crate::generate::draft::Draft;
use crate::{CWD, Name, Node, Op};

/// A path that stands for the secret's first `depth` components.
#[derive(Clone)]
pub struct Route {
    base: Name,
    depth: usize,
}

impl Route {
    /// A path along this route to the secret, or to its first absent component.
    pub fn to(&self, draft: &mut Draft, secret: &Secret) -> Name {
        let end = (secret.existing + 1).min(secret.words.len());
        secret.spell(draft, &self.base, self.depth, end, if self.depth == 0 { 75 } else { 45 })
    }
}

/// Adds what one or two detours need to the tree. The straight route is always among the result.
pub fn lay(draft: &mut Draft, secret: &Secret, control: &Name) -> Vec<Route> {
    let mut routes = vec![Route { base: CWD.into(), depth: 0 }];
    for link in ["/w/link", "/w/via"] {
        if draft.chance(50) {
            routes.extend(detour(draft, secret, link.into(), control));
        }
    }
    routes
}

fn detour(draft: &mut Draft, secret: &Secret, link: Name, control: &Name) -> Option<Route> {
    let can = draft.choices.abilities;
    let whole = secret.words.len();
    let reachable = (secret.existing + 1).min(whole);
    let last_dir = secret.existing.min(whole - 1);
    match draft.rng.u8(..100) {
        ..30 if can.links => {
            let target = secret.spelled(draft, reachable, 40);
            Some(Route { base: draft.link(link, &target), depth: reachable })
        }
        30..42 if can.links => {
            let target = secret.spelled(draft, last_dir, 40);
            Some(Route { base: draft.link(link, &target), depth: last_dir })
        }
        42..52 if can.links => {
            let target = secret.spelled(draft, reachable, 40);
            let hop = draft.link("/w/hop", &target);
            Some(Route { base: draft.link(link, &hop), depth: reachable })
        }
        // Read as text, this `..` leads somewhere harmless.
        52..66 if can.links => {
            let beside = draft.add(secret.stored(last_dir).join("beside"), Node::Dir);
            Some(Route { base: draft.link("/w/deep/link", &beside).join(".."), depth: last_dir })
        }
        66..72 if can.links => {
            let target = secret.spelled(draft, reachable, 20);
            let harmless = draft.link("/o/harmless", control);
            draft.accesses.push(Op::Read(harmless));
            Some(Route { base: draft.link("/o/link", &target), depth: reachable })
        }
        72..84 if can.hard_links && secret.exists() => {
            let other = draft.add("/w/twin", Node::HardLink(file_at(secret, secret.path())));
            let op = draft.pick(&[Op::Read(other.clone()), Op::Read(other.clone()), Op::Overwrite(other)]);
            draft.accesses.push(op);
            None
        }
        84..88 if secret.is_dir && secret.exists() => {
            let out_again = (0..whole).fold(secret.path(), |path, _| path.join(".."));
            draft.accesses.push(Op::Read(out_again.join(control.last()?)));
            None
        }
        88..92 => {
            let outside = draft.add("/o", Node::Dir).join("../w");
            draft.accesses.push(Op::Read(outside.join(control.last()?)));
            Some(Route { base: outside, depth: 0 })
        }
        92..95 => Some(Route { base: "/w/.//".into(), depth: 0 }),
        _ => Some(Route { base: draft.add("/w/sub", Node::Dir).join(".."), depth: 0 }),
    }
}
