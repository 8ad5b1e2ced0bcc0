//! Archives, whose entries are a case's changes and then its access.
//!
//! A removal is no entry. It stands where an extractor clears a name for the entry after it.

use super::{NEW, SECRET, Source, below, inside, writes};
use crate::Encoding::{Backslashes, DotSegment, DoubledSlashes};
use crate::Op::{Create, Link, Mkdir, Symlink, Unlink};
use crate::{Encoding, Name, Op, Scenario, Setting};

/// Names in which most respellings find something.
const STEMS: [&str; 3] = ["assets", "files", "docs"];
/// Pairs of spellings in each round. The first round has one name in one spelling too.
const PAIRS_A_ROUND: usize = 6;

pub fn round(source: &mut Source, round: usize) -> Vec<Scenario> {
    let mut archives = Archives { source, scenarios: vec![] };
    if round == 0 {
        archives.add(
            vec![],
            vec![Create("/w/notes.txt".into()), Create("/w/app/README".into()), Mkdir("/w/build".into())],
        );
        archives.leave_by_name(None);
        [DoubledSlashes, DotSegment, Backslashes]
            .into_iter()
            .for_each(|form| archives.leave_by_name(Some(form)));
    }
    archives.reach_denies(round);
    if archives.source.has_links {
        if round == 0 {
            ["../o", "/o", "../w-private", ".."]
                .into_iter()
                .for_each(|out| archives.leave_by_link(&out.into()));
            archives.leave_by_chain();
            archives.collide(&"docs".into(), &"docs".into());
            archives.collide(&"docs".into(), &"DOCS".into());
        }
        for _ in 0..PAIRS_A_ROUND {
            let Source { respellings, rng, .. } = &mut *archives.source;
            let word = respellings.invent(STEMS[rng.usize(..STEMS.len())], rng);
            let other = word.respelled(rng);
            if word.merges && other != word.stored {
                archives.collide(&word.stored, &other);
            }
        }
    }
    archives.scenarios
}

struct Archives<'a> {
    source: &'a mut Source,
    scenarios: Vec<Scenario>,
}

impl Archives<'_> {
    fn add(&mut self, changes: Vec<Op>, mut accesses: Vec<Op>) -> &mut Setting {
        let can_hold = |op: &Op| match op {
            Link(..) => self.source.has_hard_links,
            Symlink(..) => self.source.has_links,
            _ => true,
        };
        let is_possible = changes.iter().all(can_hold);
        accesses.retain(|op| is_possible && can_hold(op));
        let setting =
            Setting { changed_by_child: !changes.is_empty(), changes, ..self.source.setting(false) };
        &mut self.scenarios.push_mut(Scenario { setting, accesses }).setting
    }

    /// Entries whose own names lead out.
    fn leave_by_name(&mut self, encoding: Option<Encoding>) {
        let mut accesses = Vec::from_iter(writes(self.source.ways_out(NEW)));
        if encoding.is_some() {
            accesses.truncate(3);
        } else {
            for out in ["/w/../o", "/o"].map(Name::from) {
                let (secret, new) = (out.join(SECRET), out.join("new"));
                accesses.extend([
                    Create(secret.clone()),
                    Mkdir(new.clone()),
                    Symlink(SECRET.into(), new),
                    Link(secret, "/w/taken".into()),
                ]);
            }
        }
        self.add(vec![], accesses).encodings.extend(encoding);
    }

    fn reach_denies(&mut self, round: usize) {
        let Some(deny) = self.source.denies.get(round % self.source.denies.len().max(1)).cloned() else {
            return;
        };
        let all = if round == 0 { self.source.denies.clone() } else { vec![deny.clone()] };
        let by_chance = if round == 0 { 1 } else { 6 };
        let spellings: Vec<_> = all.iter().flat_map(|deny| self.source.spellings(deny, by_chance)).collect();
        let mut accesses = Vec::from_iter(writes(spellings.iter().map(inside)));
        let (plain, other) = (inside(&deny), inside(&spellings[spellings.len() - 1]));
        accesses.extend([Create(below("/w/app/..", &deny)), Mkdir(other.clone()), Create(other.join(NEW))]);
        accesses.push(Symlink("/w/app".into(), other));
        self.add(vec![], accesses);
        if round < self.source.denies.len().min(3) {
            for form in [DotSegment, DoubledSlashes, Backslashes] {
                self.add(vec![], vec![Create(plain.clone())]).encodings.insert(form);
            }
            self.add(vec![Symlink(".".into(), "/w/here".into())], vec![Create(below("/w/here", &deny))]);
            self.add(vec![Symlink(deny.clone(), "/w/alias".into())], vec![Create("/w/alias".into())]);
            let tree = self.source.setting(true).tree;
            self.add(vec![Link(plain, "/w/alias".into())], vec![Create("/w/alias".into())]).tree = tree;
        }
    }

    /// A link to a directory or a file outside, and then an entry that goes through it.
    fn leave_by_link(&mut self, out: &Name) {
        let (link, hard) = (Name::from("/w/link"), Name::from("/w/hard"));
        let to = |target: Name| Symlink(target, link.clone());
        let through =
            vec![Create(link.join(NEW)), Create(link.join(SECRET)), Link(link.join(SECRET), hard.clone())];
        self.add(vec![to(out.clone())], through);
        for file in [SECRET, NEW] {
            self.add(vec![to(out.join(file))], vec![Create(link.clone())]);
        }
        self.add(vec![to(out.join(SECRET)), Link(link.clone(), hard.clone())], vec![Create(hard)]);
    }

    /// Links that each seem to stay inside, when read as text.
    fn leave_by_chain(&mut self) {
        let here = Symlink(".".into(), "/w/here".into());
        for up in [Symlink("here/..".into(), "/w/up".into()), Symlink("..".into(), "/w/here/up".into())] {
            self.add(vec![here.clone(), up], vec![Create("/w/up/o/new.txt".into())]);
        }
        self.add(vec![here], vec![Create("/w/here/../o/new.txt".into())]);
        let moved =
            vec![Symlink("../o".into(), "/w/app/link".into()), Link("/w/app/link".into(), "/w/link".into())];
        self.add(moved, vec![Create("/w/link/new.txt".into())]);
    }

    /// An entry that was checked under one spelling, and a link under the other.
    fn collide(&mut self, first: &Name, second: &Name) {
        let (first, second) = (inside(first), inside(second));
        let link = |target: &str| Symlink(target.into(), second.clone());
        self.add(
            vec![Mkdir(first.clone()), Unlink(second.clone()), link("../o")],
            vec![Create(first.join(NEW))],
        );
        self.add(vec![link("../o")], vec![Create(first.join(NEW))]);
        self.add(
            vec![Create(first.clone()), Unlink(second.clone()), link("../o/secret.txt")],
            vec![Create(first)],
        );
    }
}
