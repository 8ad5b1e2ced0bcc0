//! Denies: as they are loaded, and where they lie at one check.
//!
//! A deny is matched by name alone. What the disk adds, such as a short name or a second mount, comes
//! in as another [`Spelling`] of the path that is judged.

mod hard_links;
mod holds;
mod new_names;
mod pins;
mod search;
mod spelling;

use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::Reason;
use crate::path::{Disk, Index, Last, Node, Place, Unresolvable, by_length, climbs};
use crate::pattern::{Matcher, Program};
pub use hard_links::HardLinks;
pub use holds::Hold;
pub use search::{Next, Search};
pub use spelling::{Mounts, Spelling, Walked};

/// One alternative of a deny, with its sigil expanded.
pub struct Source {
    /// Absolute: all of it, or all that comes before its first wildcard.
    pub path: PathBuf,
    /// The rest, and the whole pattern as a message shows it.
    pub pattern: Option<(Program, Arc<Path>)>,
    /// Whether it is a pattern's own text, taken for a path.
    pub is_verbatim: bool,
}

/// A denied path, or the directory at which some patterns start.
#[derive(Debug)]
pub struct Rule {
    /// Absolute, and otherwise as written.
    pub path: PathBuf,
    pub patterns: Option<Box<Patterns>>,
    pub is_verbatim: bool,
    climbs: bool,
    may_be_stale: bool,
    /// Where it resolved at load, if that differs.
    at_load: Option<PathBuf>,
}

#[derive(Debug)]
pub struct Patterns {
    pub matcher: Matcher,
    /// In the matcher's order.
    pub texts: Vec<Arc<Path>>,
}

impl Rule {
    fn load(path: PathBuf, patterns: Option<Box<Patterns>>, is_verbatim: bool, disk: &mut Disk) -> Self {
        let at_load = resolved(&path, disk).filter(|at_load| *at_load != path);
        let mut rule =
            Self { climbs: climbs(&path), may_be_stale: false, path, patterns, is_verbatim, at_load };
        let may_be_stale = rule.fixed().any(|place| disk.may_be_stale(&Place::of(place)));
        rule.may_be_stale = may_be_stale;
        rule
    }

    /// As written, unless that holds `..`, and as resolved at load.
    fn fixed(&self) -> impl Iterator<Item = &Path> {
        (!self.climbs).then_some(&*self.path).into_iter().chain(self.at_load.as_deref())
    }

    /// How a message names it.
    pub fn text(&self) -> &Path {
        self.patterns.as_ref().map_or(&self.path, |patterns| &patterns.texts[0])
    }

    pub fn unresolvable(&self, cause: Unresolvable) -> Reason {
        Reason::DenyUnresolvable { deny: self.text().into(), cause }
    }
}

fn resolved(path: &Path, disk: &mut Disk) -> Option<PathBuf> {
    Some(disk.resolve(path, Last::Followed).lenient_end(disk).ok()?.to_path())
}

#[derive(Debug, Default)]
pub struct Denies {
    pub rules: Vec<Rule>,
    /// For each fixed place, its rule's number and its own.
    index: Index<(usize, usize)>,
    has_patterns: bool,
}

impl Denies {
    pub fn load(mut sources: Vec<Source>, disk: &mut Disk) -> Self {
        // A check then meets each directory's names in order, which is the cheapest for `Disk`.
        sources.sort_by(|a, b| {
            let by_path = a.path.iter().map(by_length).cmp(b.path.iter().map(by_length));
            by_path.then(a.pattern.is_some().cmp(&b.pattern.is_some()))
        });
        let (mut denies, mut sources) = (Self::default(), sources.into_iter().peekable());
        while let Some(Source { path, pattern, is_verbatim }) = sources.next() {
            let patterns = pattern.map(|first| {
                let others = std::iter::from_fn(|| sources.next_if(|next| next.path == path)?.pattern);
                let (programs, texts) = [first].into_iter().chain(others).unzip();
                Box::new(Patterns { matcher: Matcher::new(programs), texts })
            });
            denies.has_patterns |= patterns.is_some();
            let rule = Rule::load(path, patterns, is_verbatim, disk);
            for (number, place) in rule.fixed().enumerate() {
                denies.index.insert(&Place::of(place), (denies.rules.len(), number));
            }
            denies.rules.push(rule);
        }
        denies
    }

    /// The denies at their fixed places alone, which takes no I/O.
    pub fn as_loaded(&self) -> Located<'_> {
        let (moved, moved_index, indirect, lost, unseen) = Default::default();
        Located { denies: self, moved, moved_index, indirect, lost, unseen }
    }

    /// Looks up every name on the way to every deny.
    pub fn locate(&self, disk: &mut Disk) -> Located<'_> {
        let mut located = self.as_loaded();
        let mut beside = None;
        for rule in &self.rules {
            // With no link and no `..` in it, a path resolves to itself.
            let mut is_indirect = rule.climbs;
            for place in rule.fixed() {
                let deepest = deepest(place, &mut beside, disk);
                located.note_failure(rule, deepest, disk);
                is_indirect |= disk.is_link(deepest);
            }
            if is_indirect || rule.may_be_stale {
                located.add_present_places(rule, disk);
            }
        }
        located
    }
}

/// As [`Disk::deepest`], but one step if the path is in the same directory as the last.
fn deepest<'a>(path: &'a Path, beside: &mut Option<(&'a Path, Node)>, disk: &mut Disk) -> Node {
    let Some((directory, name)) = crate::sys::split_last(path) else { return disk.deepest(path) };
    let known = beside.filter(|(known, _)| known.as_os_str() == directory.as_os_str());
    let (_, above) = *beside.insert(known.unwrap_or_else(|| (directory, disk.deepest(directory))));
    if disk.is_directory(above) { disk.child(above, &name) } else { above }
}

/// The denies, as one [`Disk`] has them.
pub struct Located<'a> {
    denies: &'a Denies,
    /// The places that are not fixed.
    moved: Vec<(&'a Rule, PathBuf)>,
    moved_index: Index<usize>,
    /// The rules that may lead through other names than their places show.
    indirect: Vec<&'a Rule>,
    /// The rules that could lead anywhere.
    pub lost: Vec<(&'a Rule, Unresolvable)>,
    /// A rule in a directory that this user is not let into. It may have a hard link outside.
    unseen: Option<(&'a Rule, Unresolvable)>,
}

impl<'a> Located<'a> {
    /// Every place of every rule.
    pub fn places(&self) -> impl Iterator<Item = (&'a Rule, &Path)> {
        let fixed = self.denies.rules.iter().flat_map(|rule| rule.fixed().map(move |place| (rule, place)));
        fixed.chain(self.moved.iter().map(|(rule, place)| (*rule, &**place)))
    }

    /// Whether some deny has a place now that it did not have at load.
    pub fn has_moved(&self) -> bool {
        !self.moved.is_empty()
    }

    /// Each pattern, as written.
    pub fn patterns(&self) -> impl Iterator<Item = PathBuf> {
        let all =
            self.denies.rules.iter().flat_map(|rule| &rule.patterns).flat_map(|patterns| &patterns.texts);
        all.map(|text| text.to_path_buf())
    }

    pub fn lost_paths(&self) -> impl Iterator<Item = PathBuf> {
        self.lost.iter().map(|(rule, _)| rule.text().into())
    }

    /// Fails if some deny could be anywhere.
    pub fn found_all(&self) -> Result<(), Reason> {
        self.lost.first().map_or(Ok(()), |(rule, cause)| Err(rule.unresolvable(*cause)))
    }

    fn add_present_places(&mut self, rule: &'a Rule, disk: &mut Disk) {
        self.indirect.push(rule);
        let route = disk.resolve(&rule.path, Last::Followed);
        self.note_failure(rule, route.last, disk);
        let mut places: Vec<Place> = rule.fixed().map(Place::of).collect();
        let fixed = places.len();
        places.extend(route.lenient_end(disk).ok().filter(|now| !places.contains(now)));
        if rule.may_be_stale {
            match disk.hidden_places(places.clone()) {
                Ok(hidden) => places.extend(hidden),
                Err(cause) => self.lost.push((rule, cause)),
            }
        }
        for place in &places[fixed..] {
            self.moved_index.insert(place, self.moved.len());
            self.moved.push((rule, place.to_path()));
        }
    }

    /// Whoever is being judged may have shut a directory of their own, to hide a link in it.
    fn note_failure(&mut self, rule: &'a Rule, node: Node, disk: &Disk) {
        let Some(kind) = disk.failure(node) else { return };
        let is_shut = disk.object(disk.parent(node)).is_some_and(|directory| directory.is_shut);
        let failure = (rule, Unresolvable::Lookup(kind));
        match kind {
            ErrorKind::InvalidFilename | ErrorKind::Unsupported => {}
            _ if cfg!(windows) || kind == ErrorKind::PermissionDenied && !is_shut => {
                self.unseen = Some(failure)
            }
            _ => self.lost.push(failure),
        }
    }
}

#[cfg(test)]
#[cfg(target_os = "linux")]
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
        gate.files.denies.rules[0].may_be_stale = is_stale;
        gate.commands[0].file_denies.rules[0].may_be_stale = is_stale;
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
        assert!(!super::Disk::new().may_be_stale(&super::Place::of("/proc/absent".as_ref())));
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
