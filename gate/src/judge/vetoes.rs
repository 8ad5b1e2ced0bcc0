//! Denied command names.

use std::collections::{BTreeSet, HashMap};
use std::ffi::OsString;

use super::head::Head;
use crate::key::deny::{file_part, may_be_one};
use crate::path::{Disk, Name, Node};
use crate::pattern::{Matcher, Program};
use crate::{Reason, sys};

/// The vetoes of one layer.
#[derive(Debug)]
pub struct Vetoes {
    pub names: Vec<Name>,
    /// As written, in the matcher's order.
    pub patterns: Vec<OsString>,
    /// Numbers in `names`, by what all their spellings share.
    index: HashMap<Box<[u8]>, Vec<usize>>,
    matcher: Matcher,
}

impl Vetoes {
    pub fn new(names: Vec<Name>, patterns: Vec<(Program, OsString)>) -> Self {
        let mut index = HashMap::<_, Vec<_>>::new();
        for (number, name) in names.iter().enumerate() {
            index.entry(file_part(command(name)).into()).or_default().push(number);
        }
        let (programs, patterns) = patterns.into_iter().unzip();
        Self { names, patterns, index, matcher: Matcher::new(programs) }
    }

    /// `searched` has the directories in which every veto has been looked up on this disk.
    pub fn judge(&self, head: &Head, searched: &mut BTreeSet<Node>, disk: &mut Disk) -> Result<(), Reason> {
        // The shown head ends in the name that the resolved path ends in.
        head.resolved.path.place.last().into_iter().try_for_each(|name| self.judge_name(name, name))?;
        for &entry in &head.entries {
            let name = Name::new(disk.name(entry));
            self.judge_name(&name, &name)?;
            // An 8.3 alias, or a name folded around bytes that are not UTF-8, shares no key with the veto.
            let directory = disk.parent(entry);
            if searched.insert(directory) {
                self.names.iter().for_each(|veto| _ = disk.child(directory, veto.stored()));
            }
            for twin in disk.twins(entry) {
                if disk.parent(twin) == directory
                    && is_one_entry(entry, twin, disk)
                    && let Some(veto) =
                        self.alike(&Name::new(disk.name(twin))).find(|it| it.stored() == disk.name(twin))
                {
                    return Err(Reason::Vetoed { name: name.stored().into(), veto: veto.stored().into() });
                }
            }
            if !self.patterns.is_empty()
                && let Some(long) = disk.long_name(entry, &name).map_err(Reason::Unresolvable)?
            {
                self.judge_name(&long, &name)?;
            }
        }
        Ok(())
    }

    fn judge_name(&self, name: &Name, shown: &Name) -> Result<(), Reason> {
        let matched = |key| self.matcher.matches(&[key]).next().map(|(index, _)| &*self.patterns[index]);
        let veto = self
            .alike(name)
            .next()
            .map(Name::stored)
            .or_else(|| matched(name.key()).or(matched(command(name))));
        veto.map_or(Ok(()), |veto| Err(Reason::Vetoed { name: shown.stored().into(), veto: veto.into() }))
    }

    fn alike(&self, name: &Name) -> impl Iterator<Item = &Name> + use<'_> {
        let key = command(name).to_vec();
        let numbers = self.index.get(file_part(&key)).into_iter().flatten();
        numbers.map(|&number| &self.names[number]).filter(move |veto| may_be_one(command(veto), &key))
    }
}

fn command(name: &Name) -> &[u8] {
    sys::command_stem(name.key())
}

/// Whether two entries of one file are one directory entry. With several links a file could be a
/// multi-call binary, whose other names are other commands. But drivers read a name that is not
/// UTF-8 as they please, and nothing says which link a short name is of, so then the file decides.
pub fn is_one_entry(a: Node, b: Node, disk: &mut Disk) -> bool {
    let Some(links) = disk.object(a).map(|object| object.links).filter(|_| !disk.is_directory(a)) else {
        return false;
    };
    let has_no_key = |node| {
        let name = Name::new(disk.name(node));
        name.stored().to_str().is_none() || !matches!(disk.long_name(node, &name), Ok(None))
    };
    links == 1 || [a, b].into_iter().any(has_no_key)
}
