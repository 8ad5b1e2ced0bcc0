//! A deny's places, and how a path is compared with one: by key, from any file that both pass through.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use smallvec::SmallVec;

use crate::Reason;
use crate::path::{Allow, Deny, Disk, Existing, Last, Name, Node, Place, Polarity, climbs};
use crate::sys::FileId;

/// A denied path.
#[derive(Debug)]
pub struct DenyRule {
    /// Absolute, and otherwise as written.
    pub path: PathBuf,
    /// As written, unless that holds `..`; then as resolved at load, if that differs.
    pub fixed: Vec<Place>,
    climbs: bool,
    may_be_stale: bool,
}

impl DenyRule {
    pub fn load(path: PathBuf, disk: &mut Disk) -> Self {
        let mut fixed: Vec<Place> = Place::written(&path).into_iter().chain(resolved(&path, disk)).collect();
        fixed.dedup();
        let may_be_stale = fixed.iter().any(|place| disk.may_be_stale(place));
        Self { climbs: climbs(&path), may_be_stale, path, fixed }
    }

    /// The fixed places and those that it resolves to now, as the disk has them.
    pub fn places(&self, disk: &mut Disk) -> SmallVec<[Walked<'_>; 1]> {
        let mut places: SmallVec<[_; 1]> =
            self.fixed.iter().map(|place| Walked::new(Cow::Borrowed(place), disk)).collect();
        // With no link and no `..` in it, a path resolves to itself.
        if self.climbs || disk.is_link(places[0].existing.last) {
            let now = resolved(&self.path, disk).filter(|now| !self.fixed.contains(now));
            places.extend(now.map(|now| Walked::new(Cow::Owned(now), disk)));
        }
        if self.may_be_stale {
            let hidden =
                disk.hidden_places(places.iter().map(|walked| walked.place.as_ref().clone()).collect());
            places.extend(hidden.into_iter().map(|place| Walked::new(Cow::Owned(place), disk)));
        }
        places
    }
}

fn resolved(path: &Path, disk: &mut Disk) -> Option<Place> {
    let end = disk.resolve(path, Last::Followed).lenient_end.ok()?;
    Some(disk.place(end))
}

/// A place, with the files that its leading names are.
pub struct Walked<'a> {
    pub place: Cow<'a, Place>,
    pub existing: Existing,
}

impl<'a> Walked<'a> {
    pub fn new(place: Cow<'a, Place>, disk: &mut Disk) -> Self {
        Self { existing: disk.existing(&place), place }
    }

    pub fn to(node: Node, disk: &mut Disk) -> Self {
        Self::new(Cow::Owned(disk.place(node)), disk)
    }

    pub fn whole(&self) -> Prefix<'_> {
        self.prefix(self.place.len())
    }

    pub fn prefix(&self, len: usize) -> Prefix<'_> {
        let ids = &self.existing.ids;
        Prefix { names: &self.place[..len], ids: ids.get(..len).unwrap_or(ids) }
    }

    /// The part that exists, and the names after it.
    pub fn split_existing(&self) -> (Prefix<'_>, &[Name]) {
        let len = self.existing.ids.len();
        (self.prefix(len), &self.place[len..])
    }
}

/// Some leading names of a [`Walked`].
#[derive(Clone, Copy)]
pub struct Prefix<'a> {
    names: &'a [Name],
    ids: &'a [FileId],
}

impl Prefix<'_> {
    /// Calls `visit` with what is left of both paths: at the start, and after each file that both
    /// pass through.
    fn remainders(self, other: Prefix, mut visit: impl FnMut(&[Name], &[Name])) {
        visit(self.names, other.names);
        for (i, mine) in (1..).zip(self.ids) {
            for (j, _) in (1..).zip(other.ids).filter(|(_, theirs)| mine == *theirs) {
                visit(&self.names[i..], &other.names[j..]);
            }
        }
    }

    /// If this path is `deny` or lies below it, the most of its own names that `deny` covers.
    pub fn depth_in(self, deny: Prefix) -> Option<usize> {
        let mut deepest = None;
        self.remainders(deny, |rest, denied| {
            if Deny::starts_with(rest, denied) {
                deepest = deepest.max(Some(self.names.len() - rest.len() + denied.len()));
            }
        });
        deepest
    }

    /// Whether this path is `other` or an ancestor of it.
    pub fn leads_to(self, other: Prefix) -> bool {
        other.depth_in(self).is_some()
    }

    pub fn is(self, other: Prefix) -> bool {
        self.depth_in(other) == Some(self.names.len())
    }
}

/// How a deny's place holds a path, from the plainest way to the least plain.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Match {
    Stored,
    Respelled,
    Aliased,
}

impl Match {
    /// Given that `place` holds `path`.
    pub fn of(path: &[Name], place: &[Name]) -> Self {
        if Allow::starts_with(path, place) {
            Self::Stored
        } else if Deny::starts_with(path, place) {
            Self::Respelled
        } else {
            Self::Aliased
        }
    }

    pub fn reason(self, path: &Place, deny: &DenyRule) -> Reason {
        let (reached, deny) = (path.to_path(), deny.path.clone());
        match self {
            Self::Stored => Reason::Denied { reached, deny },
            Self::Respelled => Reason::Respelled { reached, deny },
            Self::Aliased => Reason::Aliased { reached, deny },
        }
    }
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use std::fs;
    use std::os::unix::fs::symlink;

    use crate::{Access, Context, Effect, ExecRule, ExecTarget, FsRules, Gate, Grant};

    /// The verdict on `vault/key` under a deny, once these links are made. On an ordinary volume, a
    /// name beside its namesake looks just as it does where a lookup is stale.
    fn verdict(
        is_stale: bool,
        access: Access,
        deny: &str,
        links: &[(&str, &str)],
    ) -> Result<(), &'static str> {
        let directory = tempfile::tempdir().unwrap();
        let at = |path: &str| directory.path().join(path);
        fs::create_dir(at("vault")).and_then(|()| fs::write(at("vault/key"), "")).unwrap();
        let fs = FsRules { read: vec![], write: vec![at("")], deny: vec![at(deny)] };
        let exec = [(ExecTarget::Dir(at("")), Effect::Allow), (ExecTarget::File(at(deny)), Effect::Deny)];
        let grant = Grant {
            fs: Some(fs),
            exec: Some(exec.map(|(target, effect)| ExecRule { target, effect }).into()),
        };
        let mut gate = Gate::load(&[grant], &Context::new(at(""))).unwrap();
        gate.files.as_mut().unwrap().denies[0].may_be_stale = is_stale;
        gate.commands[0].file_denies[0].may_be_stale = is_stale;
        links.iter().for_each(|(link, target)| symlink(target, at(link)).unwrap());
        gate.check(access, &at("vault/key")).map_err(|refusal| refusal.reason.id())
    }

    #[test]
    fn a_deny_holds_where_a_spelling_leads_that_is_listed_in_its_stead() {
        let held: [(_, &[_]); 6] = [
            ("é", &[("e\u{301}", "vault/key")]),
            ("é", &[("é", "nowhere"), ("\u{200d}é", "vault/key")]),
            ("s", &[("ſ", "vault/key")]),
            ("é/key", &[("e\u{301}", "vault")]),
            ("é/s", &[("É", "nowhere"), ("e\u{301}", "vault"), ("vault/ſ", "key")]),
            ("link", &[("link", "é"), ("e\u{301}", "vault/key")]),
        ];
        for access in [Access::Read, Access::Exec] {
            for (deny, links) in held {
                assert_eq!(verdict(true, access, deny, links), Err("denied"), "{links:?}");
                assert_eq!(verdict(false, access, deny, links), Ok(()), "{links:?}");
            }
        }
    }

    #[test]
    fn but_not_where_a_name_leads_that_is_certainly_another() {
        let free: [(_, &[_]); 4] = [
            ("s", &[("S", "vault/key")]),
            ("é", &[("è", "vault/key")]),
            ("é", &[("é", "nowhere"), ("e\u{301}", "vault/key")]),
            ("é/other", &[("e\u{301}", "vault")]),
        ];
        for (deny, links) in free {
            assert_eq!(verdict(true, Access::Read, deny, links), Ok(()), "{links:?}");
        }
    }

    #[test]
    fn other_volumes_are_not_listed() {
        assert!(!super::DenyRule::load("/proc/absent".into(), &mut super::Disk::new()).may_be_stale);
    }

    #[test]
    fn a_deny_may_have_forty_places() {
        let with_places = |places: usize| {
            let links: Vec<_> = (1..places).map(|n| ("\u{200d}".repeat(n) + "é", n.to_string())).collect();
            verdict(true, Access::Read, "é", &Vec::from_iter(links.iter().map(|(link, to)| (&**link, &**to))))
        };
        assert_eq!([with_places(40), with_places(41)], [Ok(()), Err("unresolvable")]);
    }

    #[test]
    fn spellings_that_lead_on_for_ever_refuse_everything() {
        for access in [Access::Read, Access::Exec] {
            assert_eq!(verdict(true, access, "é", &[("e\u{301}", "é/deeper")]), Err("unresolvable"));
        }
    }
}
