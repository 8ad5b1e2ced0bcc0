//! The verdict of one layer on a command.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use super::deny::{Denies, Hold, Located, Spelling, Walked};
use super::head::{Head, Program, spelled};
use super::vetoes::{Vetoes, is_one_entry};
use crate::path::{Allow, Disk, Index, Name, Node, Place, Polarity};
use crate::{ExecTarget, Reason, sys};

/// An allow, with its path as it is matched; `None` for a name, or a `..` that leads nowhere.
#[derive(Debug)]
pub struct ExecAllow {
    pub target: ExecTarget,
    pub place: Option<PathBuf>,
}

/// One `exec` section.
#[derive(Debug)]
pub struct Commands {
    pub allows: Vec<ExecAllow>,
    pub vetoes: Vetoes,
    pub file_denies: Denies,
    pub directory_denies: Denies,
    allowed_names: HashSet<Vec<u8>>,
    /// Numbers in `allows`.
    allowed_paths: Index<usize>,
}

/// One `exec` section, as one [`Disk`] has it.
pub struct Layer<'a> {
    pub commands: &'a Commands,
    pub file_denies: Located<'a>,
    pub directory_denies: Located<'a>,
    searched_for_vetoes: BTreeSet<Node>,
}

/// The highest rules of each polarity on one path. A rank is how many of its names a rule covers.
struct Top<'a> {
    allow: Option<usize>,
    deny: Option<(usize, Reverse<Hold<'a>>)>,
}

impl Top<'_> {
    /// Whether an allow is on top; an error if a deny is. A tie denies.
    fn allows(&self, path: &Place) -> Result<bool, Reason> {
        match self.deny {
            Some((rank, Reverse(hold))) if Some(rank) >= self.allow => Err(hold.reason(path)),
            _ => Ok(self.allow.is_some()),
        }
    }
}

impl Commands {
    /// The paths are absolute.
    pub fn new(
        allows: Vec<ExecTarget>,
        vetoes: Vetoes,
        [file_denies, directory_denies]: [Denies; 2],
        disk: &mut Disk,
    ) -> Self {
        let (mut allowed_names, mut allowed_paths) = (HashSet::new(), Index::default());
        let allow = |(number, target): (usize, ExecTarget)| {
            if let ExecTarget::Name(name) = &target {
                allowed_names.insert(sys::stored_identity(name).into());
            }
            let place = target.path().and_then(|path| spelled(path, disk).ok());
            place.iter().for_each(|place| allowed_paths.insert(place, number));
            ExecAllow { target, place: place.map(|place| place.to_path()) }
        };
        let allows = allows.into_iter().enumerate().map(allow).collect();
        Self { allows, vetoes, file_denies, directory_denies, allowed_names, allowed_paths }
    }

    pub fn locate(&self, disk: &mut Disk) -> Layer<'_> {
        let [file_denies, directory_denies] =
            [&self.file_denies, &self.directory_denies].map(|it| it.locate(disk));
        Layer { commands: self, file_denies, directory_denies, searched_for_vetoes: BTreeSet::new() }
    }

    /// The allows at or above a path, each with its rank.
    fn allows_above(&self, path: &[Name]) -> impl Iterator<Item = (usize, &ExecTarget)> {
        let allows = self.allowed_paths.along(path).map(|&number| &self.allows[number]);
        allows.filter_map(move |allow| Some((Allow::depth_in(path, allow.place.as_ref()?)?, &allow.target)))
    }
}

impl<'a> Layer<'a> {
    pub fn judge(&mut self, head: &Head, disk: &mut Disk) -> Result<(), Reason> {
        let Commands { vetoes, allowed_names, allows, .. } = self.commands;
        vetoes.judge(head, &mut self.searched_for_vetoes, disk)?;
        let resolved = &head.resolved.path.place;
        let by_name = head.bare.is_some_and(|name| allowed_names.contains(&*sys::stored_identity(name)));
        let admitted = self.top(&head.resolved, by_name, disk)?.allows(resolved)?;
        if let Some(canonical) = head.canonical.as_ref().filter(|it| !Allow::equal(&it.path.place, resolved))
        {
            self.top(canonical, false, disk)?.allows(&canonical.path.place)?;
        }
        if admitted {
            self.found_all()
        } else if allows.is_empty() {
            Err(Reason::NothingAllowed)
        } else {
            Err(Reason::NotAllowed { reached: resolved.to_path() })
        }
    }

    /// Whether an allow is on top for what lies in `directory`, but for rules that go deeper.
    pub fn allows_inside(&self, directory: &Path, disk: &mut Disk) -> bool {
        let place = Place::of(directory);
        let len = place.len();
        let path = Walked::followed(place, len, disk);
        let top = self.top_directory_rules(&path, disk);
        top.and_then(|top| top.allows(&path.place)) == Ok(true) && self.found_all().is_ok()
    }

    fn found_all(&self) -> Result<(), Reason> {
        self.file_denies.found_all().and(self.directory_denies.found_all())
    }

    fn top(&self, program: &Program, by_name: bool, disk: &mut Disk) -> Result<Top<'a>, Reason> {
        let (path, whole) = (&program.path, program.path.place.len());
        let mut directory = path.clone();
        directory.place.0.pop();
        let mut top = self.top_directory_rules(&directory, disk)?;
        let is_file =
            |(rank, target): (usize, &ExecTarget)| rank == whole && matches!(target, ExecTarget::File(_));
        if by_name || self.commands.allows_above(&path.place).any(is_file) {
            top.allow = Some(whole);
        }
        let mut spellings = self.file_denies.spellings(path, disk).map_err(Reason::Unresolvable)?;
        if let Some((entry, name)) = program.entry.zip(path.place.last()) {
            let mut twins = disk.twins(entry);
            twins.retain(|twin| is_one_entry(entry, *twin, disk));
            spellings.extend(twins.into_iter().map(|twin| Spelling::through(twin, &[], disk)));
            if let Some(long) = disk.long_name(entry, name).map_err(Reason::Unresolvable)? {
                let directory = disk.parent(entry);
                let long = Spelling::through(directory, &[long], disk);
                spellings.push(Spelling { anchor: 0, is_for_patterns: true, ..long });
            }
        }
        let on_file = self.file_denies.holds(&spellings).into_iter().filter(|hold| hold.below == 0);
        top.deny = top.deny.max(on_file.map(|hold| (whole, Reverse(hold))).max());
        Ok(top)
    }

    fn top_directory_rules(&self, directory: &Walked, disk: &mut Disk) -> Result<Top<'a>, Reason> {
        let allows = self.commands.allows_above(&directory.place);
        let allows = allows.filter(|(_, target)| matches!(target, ExecTarget::Dir(_)));
        let spellings = self.directory_denies.spellings(directory, disk).map_err(Reason::Unresolvable)?;
        let holds = self.directory_denies.holds(&spellings).into_iter();
        let ranked = holds.map(|hold| (directory.place.len().saturating_sub(hold.below), Reverse(hold)));
        Ok(Top { allow: allows.map(|(rank, _)| rank).max(), deny: ranked.max() })
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;
    use crate::{Context, Effect, ExecRule, Gate, Grant};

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
        disk.deepest(&alias);
        fs::rename(&alias, &long).unwrap();
        gate.judge_command(&alias, &mut gate.locate_commands(disk), disk)
            .map(drop)
            .map_err(|reason| reason.id())
    }

    #[test]
    #[cfg_attr(not(target_os = "linux"), ignore = "other systems are asked for the stored name again")]
    fn a_short_name_is_held_by_a_veto_and_by_a_file_deny() {
        assert_eq!(judge_alias("BASH~1", |_| ExecTarget::Name("bash".into())), Err("vetoed"));
        assert_eq!(judge_alias("BASH~1", |_| ExecTarget::Name("dash".into())), Ok(()));
        assert_eq!(judge_alias("BASH~1", |_| ExecTarget::Name("*sh".into())), Err("vetoed"));
        assert_eq!(judge_alias("BASH~1", |_| ExecTarget::Name("d*sh".into())), Ok(()));
        assert_eq!(
            judge_alias("BASH~1", |long| ExecTarget::File(long.with_file_name("*sh"))),
            Err("aliased")
        );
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
            assert_eq!(
                gate.check(crate::Access::Exec, &head).map_err(|refusal| refusal.reason.id()),
                verdict
            );
        }
    }
}
