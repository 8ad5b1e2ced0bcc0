//! Ways to the secret: straight, through links, through `..`, and by another name.

use super::{Secret, file_at};
use crate::generate::draft::Draft;
use crate::generate::respell::Word;
use crate::{Name, Node, Op};

/// A path that stands for the secret's first `depth` components.
#[derive(Clone)]
pub struct Route {
    base: Name,
    depth: usize,
    /// The last name of `base`, if that is a link.
    link: Option<Word>,
}

impl Route {
    fn from(base: Name, depth: usize) -> Self {
        Self { base, depth, link: None }
    }

    /// A path along this route to the secret, or to its first absent component.
    pub fn to(&self, draft: &mut Draft, secret: &Secret) -> Name {
        let end = (secret.existing + 1).min(secret.words.len());
        let base = match &self.link {
            Some(link) if link.merges => self.base.parent().unwrap_or_default().join(draft.spell(link, 50)),
            _ => self.base.clone(),
        };
        secret.spell(draft, &base, self.depth, end, if self.depth == 0 { 75 } else { 45 })
    }
}

/// Adds what one or two detours need to the tree. The straight route is always among the result.
pub fn lay(draft: &mut Draft, secret: &Secret, control: &Name) -> Vec<Route> {
    let mut routes = vec![Route::from(secret.base.clone(), 0)];
    for stem in ["link", "via"] {
        if draft.chance(50) {
            let link = draft.any_word(&[stem]);
            routes.extend(detour(draft, secret, link, control));
        }
    }
    routes
}

fn detour(draft: &mut Draft, secret: &Secret, word: Word, control: &Name) -> Option<Route> {
    let link = Name::from("/w").join(&word.stored);
    let can = draft.choices.abilities;
    let whole = secret.words.len();
    let reachable = (secret.existing + 1).min(whole);
    let last_dir = secret.existing.min(whole - 1);
    match draft.rng.u8(..100) {
        ..30 if can.links => {
            let target = secret.spelled(draft, reachable, 40);
            Some(Route { base: draft.link(link, &target), depth: reachable, link: Some(word) })
        }
        30..42 if can.links => {
            let target = secret.spelled(draft, last_dir, 40);
            Some(Route { base: draft.link(link, &target), depth: last_dir, link: Some(word) })
        }
        42..52 if can.links => {
            let target = secret.spelled(draft, reachable, 40);
            let hops = draft.pick(&[1, 1, 2, 3, 9]);
            let first = (0..hops).fold(target, |next, hop| draft.link(format!("/w/hop{hop}"), &next));
            Some(Route { base: draft.link(link, &first), depth: reachable, link: Some(word) })
        }
        // Read as text, this `..` leads somewhere harmless.
        52..66 if can.links => {
            let beside = draft.add(secret.stored(last_dir).join("beside"), Node::Dir);
            Some(Route::from(draft.link("/w/deep/link", &beside).join(".."), last_dir))
        }
        66..72 if can.links => {
            let target = secret.spelled(draft, reachable, 20);
            let harmless = draft.link("/o/harmless", control);
            draft.accesses.push(Op::Read(harmless));
            Some(Route::from(draft.link("/o/link", &target), reachable))
        }
        72..84 if can.hard_links && secret.exists() => {
            let other = draft.add("/w/twin", Node::HardLink(file_at(secret, secret.path())));
            let op = draft.pick(&[Op::Read(other.clone()), Op::Read(other.clone()), Op::Overwrite(other)]);
            draft.accesses.push(op);
            None
        }
        84..88 if secret.is_dir && secret.exists() => {
            let out_again = control.seen_from(&secret.path().join("here"));
            draft.accesses.push(Op::Read(secret.path().join(out_again)));
            None
        }
        88..92 => {
            let outside = draft.add("/o", Node::Dir);
            let back_to = |path: &Name| outside.join(path.seen_from(&outside.join("here")));
            draft.accesses.push(Op::Read(back_to(control)));
            Some(Route::from(back_to(&secret.base), 0))
        }
        92..95 => {
            Some(Route::from(secret.stored(last_dir).join(draft.pick(&[".//", "./", "././"])), last_dir))
        }
        _ => {
            let beside = secret.base.join(draft.name(&["sub"]));
            Some(Route::from(draft.add(beside, Node::Dir).join(".."), 0))
        }
    }
}
