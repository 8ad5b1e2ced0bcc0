//! The verdict of one layer on a command.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::ffi::{OsStr, OsString};

use super::deny::{DenyRule, Match, Walked};
use super::head::{Head, Program, spelled};
use crate::path::{Allow, Deny, Disk, Name, Node, Place, Polarity, Tree};
use crate::{Effect, ExecRule, ExecTarget, Reason, sys};

/// An allow, with its path as it is matched; `None` for a name, or a `..` that leads nowhere.
#[derive(Debug)]
pub struct ExecAllow {
    pub target: ExecTarget,
    pub place: Option<Place>,
}

#[derive(Debug, Default)]
struct Allowed {
    as_file: bool,
    as_directory: bool,
}

/// One `exec` section.
#[derive(Debug, Default)]
pub struct Commands {
    pub allows: Vec<ExecAllow>,
    pub vetoes: Vec<OsString>,
    pub file_denies: Vec<DenyRule>,
    pub directory_denies: Vec<DenyRule>,
    allowed_names: HashSet<Vec<u8>>,
    allowed_paths: Tree<Allow, Allowed>,
    /// Indices into `vetoes`.
    vetoed: HashMap<Vec<u8>, usize>,
}

/// The highest rules of each polarity on one path. A rank is how many of its names a rule covers.
struct Top<'a> {
    allow: Option<usize>,
    deny: Option<(usize, Reverse<Match>, &'a DenyRule)>,
}

impl<'a> Top<'a> {
    fn add_deny(&mut self, rank: usize, how: Match, rule: &'a DenyRule) {
        if self.deny.is_none_or(|(top, plainest, _)| (rank, Reverse(how)) > (top, plainest)) {
            self.deny = Some((rank, Reverse(how), rule));
        }
    }

    /// Whether an allow is on top; an error if a deny is. A tie denies.
    fn allows(&self, path: &Place) -> Result<bool, Reason> {
        match self.deny {
            Some((rank, Reverse(how), rule)) if Some(rank) >= self.allow => Err(how.reason(path, rule)),
            _ => Ok(self.allow.is_some()),
        }
    }
}

impl Commands {
    /// The paths are absolute.
    pub fn load(rules: Vec<ExecRule>, disk: &mut Disk) -> Self {
        let mut layer = Self::default();
        for ExecRule { target, effect } in rules {
            match (effect, target) {
                (Effect::Allow, target) => layer.allow(target, disk),
                (Effect::Deny, ExecTarget::File(path)) => layer.file_denies.push(DenyRule::load(path, disk)),
                (Effect::Deny, ExecTarget::Dir(path)) => {
                    layer.directory_denies.push(DenyRule::load(path, disk))
                }
                (Effect::Deny, ExecTarget::Name(name)) => {
                    layer.vetoed.insert(veto_key(&name), layer.vetoes.len());
                    layer.vetoes.push(name);
                }
            }
        }
        layer
    }

    fn allow(&mut self, target: ExecTarget, disk: &mut Disk) {
        let place = target.path().and_then(|path| spelled(path, disk).ok());
        match (&target, &place) {
            (ExecTarget::Name(name), _) => drop(self.allowed_names.insert(sys::stored_identity(name).into())),
            (ExecTarget::File(_), Some(place)) => self.allowed_paths.entry(place).as_file = true,
            (ExecTarget::Dir(_), Some(place)) => self.allowed_paths.entry(place).as_directory = true,
            (_, None) => {}
        }
        self.allows.push(ExecAllow { target, place });
    }

    pub fn judge(&self, head: &Head, disk: &mut Disk) -> Result<(), Reason> {
        self.judge_vetoes(head, disk)?;
        let resolved = &*head.resolved.path.place;
        let by_name = head.bare.is_some_and(|name| self.allowed_names.contains(&*sys::stored_identity(name)));
        let admitted = self.top(&head.resolved, by_name, disk).allows(resolved)?;
        if let Some(canonical) = head.canonical.as_ref().filter(|it| !Allow::equal(&it.path.place, resolved))
        {
            self.top(canonical, false, disk).allows(&canonical.path.place)?;
        }
        if admitted {
            Ok(())
        } else if self.allows.is_empty() {
            Err(Reason::NothingAllowed)
        } else {
            Err(Reason::NotAllowed { reached: resolved.to_path() })
        }
    }

    /// Whether an allow is on top for what lies in `directory`, but for rules that go deeper.
    pub fn allows_inside(&self, directory: &Place, disk: &mut Disk) -> bool {
        let path = Walked { existing: disk.followed(directory), place: Cow::Borrowed(directory) };
        self.top_directory_rules(&path, directory.len(), disk).allows(directory) == Ok(true)
    }

    fn judge_vetoes(&self, head: &Head, disk: &mut Disk) -> Result<(), Reason> {
        let vetoed = |name: &OsStr, veto: &OsString| Reason::Vetoed { name: name.into(), veto: veto.clone() };
        // The shown head ends in the name that the resolved path ends in.
        let resolved = head.resolved.path.place.last().map(Name::stored);
        for name in resolved.into_iter().chain(head.entries.iter().map(|&entry| disk.name(entry))) {
            if let Some(&index) = self.vetoed.get(&veto_key(name)) {
                return Err(vetoed(name, &self.vetoes[index]));
            }
        }
        // An 8.3 alias, or a name folded around bytes that are not UTF-8, shares no key with the veto.
        for &entry in &head.entries {
            for veto in &self.vetoes {
                let named = disk.child(disk.parent(entry), veto);
                if is_one_entry(entry, named, disk) {
                    return Err(vetoed(disk.name(entry), veto));
                }
            }
        }
        Ok(())
    }

    fn top(&self, program: &Program, by_name: bool, disk: &mut Disk) -> Top<'_> {
        let path = &program.path;
        let whole = path.place.len();
        let mut top = self.top_directory_rules(path, whole.saturating_sub(1), disk);
        if by_name || self.allowed_paths.get(&path.place).is_some_and(|allowed| allowed.as_file) {
            top.allow = Some(whole);
        }
        for rule in &self.file_denies {
            for denied in rule.places(disk) {
                let exists = denied.split_existing().1.is_empty();
                let is_denied = |entry| exists && is_one_entry(entry, denied.existing.last, disk);
                if same_directory_and_name(path, &denied) || program.entry.is_some_and(is_denied) {
                    top.add_deny(whole, Match::of(&path.place, &denied.place), rule);
                }
            }
        }
        top
    }

    /// Ranks the directory rules on the first `len` names of `path`.
    fn top_directory_rules(&self, path: &Walked, len: usize, disk: &mut Disk) -> Top<'_> {
        let allows = self.allowed_paths.along(&path.place[..len]).filter(|(_, allowed)| allowed.as_directory);
        let mut top = Top { allow: allows.map(|(rank, _)| rank).last(), deny: None };
        for rule in &self.directory_denies {
            for denied in rule.places(disk) {
                if let Some(rank) = path.prefix(len).depth_in(denied.whole()) {
                    top.add_deny(rank, Match::of(&path.place, &denied.place), rule);
                }
            }
        }
        top
    }
}

fn veto_key(name: &OsStr) -> Vec<u8> {
    sys::command_stem(&Deny::identity(&Name::new(name))).into()
}

fn same_directory_and_name(a: &Walked, b: &Walked) -> bool {
    let (Some((a_name, a_above)), Some((b_name, b_above))) = (a.place.split_last(), b.place.split_last())
    else {
        return false;
    };
    Deny::same(a_name, b_name) && a.prefix(a_above.len()).is(b.prefix(b_above.len()))
}

/// Whether two paths are one directory entry. With several links a file could be a multi-call
/// binary, whose other names are other commands. But the key cannot speak for a name that is not
/// UTF-8, so then the file decides.
fn is_one_entry(a: Node, b: Node, disk: &Disk) -> bool {
    let has_no_key = |node| disk.name(node).to_str().is_none();
    disk.id(a) == disk.id(b)
        && !disk.is_directory(a)
        && disk.object(a).is_some_and(|object| object.links == 1 || has_no_key(a) || has_no_key(b))
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;
    use crate::{Context, Gate, Grant};

    fn gate_denying(denied: ExecTarget, directory: &std::path::Path) -> Gate {
        let rules = [(ExecTarget::Dir(directory.into()), Effect::Allow), (denied, Effect::Deny)];
        let exec = rules.map(|(target, effect)| ExecRule { target, effect }).into();
        Gate::load(&[Grant { fs: None, exec: Some(exec) }], &Context::new(directory)).unwrap()
    }

    /// Judges `alias` under a deny about the program `bash`. No ordinary volume has short names, so
    /// the disk is shown one file under both names, by a rename between the two lookups.
    fn judge_alias(
        alias: impl AsRef<std::path::Path>,
        denied: impl Fn(&std::path::Path) -> ExecTarget,
    ) -> Result<(), &'static str> {
        let directory = tempfile::tempdir().unwrap();
        let (alias, long) = (directory.path().join(alias), directory.path().join("bash"));
        let gate = gate_denying(denied(&long), directory.path());

        let disk = &mut Disk::new();
        fs::write(&alias, "").unwrap();
        disk.resolve(&alias, crate::path::Last::Followed);
        fs::rename(&alias, &long).unwrap();
        gate.judge_command(&alias, disk).map_err(|reason| reason.id())
    }

    #[test]
    #[cfg_attr(not(target_os = "linux"), ignore = "other systems are asked for the stored name again")]
    fn a_short_name_is_held_by_a_veto_and_by_a_file_deny() {
        assert_eq!(judge_alias("BASH~1", |_| ExecTarget::Name("bash".into())), Err("vetoed"));
        assert_eq!(judge_alias("BASH~1", |_| ExecTarget::Name("dash".into())), Ok(()));
        assert_eq!(judge_alias("BASH~1", |long| ExecTarget::File(long.into())), Err("aliased"));
    }

    #[test]
    #[cfg(target_os = "linux")]
    fn bytes_that_find_a_file_which_is_listed_otherwise_are_refused() {
        let overlong = <std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(b"b\xc1\xa1sh");
        assert_eq!(judge_alias(overlong, |_| ExecTarget::Name("dash".into())), Err("unresolvable"));
    }

    #[test]
    #[cfg(target_os = "linux")]
    fn a_name_that_is_not_utf8_is_held_by_its_file_however_many_names_that_has() {
        use std::ffi::OsStr;
        use std::os::unix::ffi::OsStrExt;

        for (vetoed, head, verdict) in
            [(&b"x\xff"[..], &b"y"[..], Err("vetoed")), (b"x", b"y\xff", Err("vetoed")), (b"x", b"y", Ok(()))]
        {
            let directory = tempfile::tempdir().unwrap();
            let (vetoed, head) = (OsStr::from_bytes(vetoed), directory.path().join(OsStr::from_bytes(head)));
            fs::write(&head, "").unwrap();
            fs::hard_link(&head, directory.path().join(vetoed)).unwrap();
            let gate = gate_denying(ExecTarget::Name(vetoed.into()), directory.path());
            assert_eq!(gate.judge_command(&head, &mut Disk::new()).map_err(|reason| reason.id()), verdict);
        }
    }
}
