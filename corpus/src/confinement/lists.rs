//! From a gate's table to the lists that a sandbox is given. No model takes part: only lookups on the disk.

use std::collections::BTreeSet;

use super::{Confinement, ExecConfinement, PathType, RulePath};
use crate::{Disk, Effect, ExecTarget, FsRules, Kind, Layer, Lookup, Name};

/// A rule's path, with the objects at it and above it, deepest first.
struct Found {
    rule: RulePath,
    objects: Vec<(u64, Name)>,
}

impl Found {
    /// None if the path has a link in it. A table then lists the place that it leads to as well.
    fn at(disk: &dyn Disk, path: &Name) -> Option<Self> {
        let mut found =
            Self { rule: RulePath { path: path.clone(), path_type: PathType::Dir }, objects: vec![] };
        let upwards = Vec::from_iter(std::iter::successors(Some(path.clone()), Name::parent));
        for above in upwards.into_iter().rev() {
            let (PathType::Dir, Lookup::Found(entry)) = (found.rule.path_type, disk.lookup(&above)) else {
                found.rule.path_type = PathType::Absent;
                break;
            };
            found.rule.path_type = match entry.kind {
                Kind::Link(_) => return None,
                Kind::Dir => PathType::Dir,
                Kind::File | Kind::Executable => PathType::File,
            };
            found.objects.insert(0, (entry.object, above));
        }
        Some(found)
    }

    /// The path, at or above this one, at which `other`'s object stands.
    fn within(&self, other: &Self) -> Option<&Name> {
        let (object, _) = other.objects.first().filter(|_| other.rule.exists())?;
        self.objects.iter().find(|(here, _)| here == object).map(|(_, path)| path)
    }
}

impl Confinement {
    /// Ties a table, whose paths are resolved, to the objects on `disk`.
    pub fn new(table: &Layer, disk: &dyn Disk) -> Self {
        let unrestricted = FsRules { write: vec!["/".into()], ..FsRules::default() };
        let fs = table.fs.as_ref().unwrap_or(&unrestricted);
        let find = |paths: &[Name]| Vec::from_iter(paths.iter().filter_map(|path| Found::at(disk, path)));
        let (mut read, mut write, denied) = (find(&fs.read), find(&fs.write), find(&fs.deny));
        for allows in [&mut read, &mut write] {
            allows.retain(|allow| denied.iter().all(|deny| allow.within(deny).is_none()));
        }
        let mut deny = BTreeSet::new();
        for it in denied
            .iter()
            .filter(|it| denied.iter().all(|other| it.within(other).is_none_or(|at| *at == it.rule.path)))
        {
            // A mask is mounted inside a bind, and only the allow's own spelling leads into that.
            let below = |allow: &Found| it.rule.path.moved(it.within(allow)?, &allow.rule.path);
            let masks = read.iter().chain(&write).filter_map(below).map(|path| RulePath { path, ..it.rule });
            if it.rule.exists() { deny.extend(masks) } else { deny.extend([it.rule.clone()]) }
        }
        let exec = table.exec.as_ref().map(|rules| {
            let mut exec = ExecConfinement::default();
            for (target, effect) in rules {
                let list = if *effect == Effect::Allow { &mut exec.allow } else { &mut exec.deny };
                match target {
                    // A table has turned each name that is allowed into a rule on its hit.
                    ExecTarget::Name(name) => {
                        exec.veto.extend((*effect == Effect::Deny).then(|| name.clone()))
                    }
                    ExecTarget::File(path) | ExecTarget::Dir(path) => {
                        list.extend(Found::at(disk, path).map(|it| it.rule))
                    }
                }
            }
            exec
        });
        let write = not_nested(&write, &[]);
        Self { read: not_nested(&read, &write), write, deny: Vec::from_iter(deny), exec, ..Self::default() }
    }
}

/// The `allows` that lie neither within one another nor within one of `wider`.
fn not_nested(allows: &[Found], wider: &[RulePath]) -> Vec<RulePath> {
    let rules = BTreeSet::from_iter(allows.iter().map(|allow| &allow.rule));
    let is_nested = |rule: &RulePath| {
        rules
            .iter()
            .copied()
            .filter(|other| *other != rule)
            .chain(wider)
            .any(|other| rule.path.is_within(&other.path))
    };
    rules.iter().copied().filter(|rule| !is_nested(rule)).cloned().collect()
}
