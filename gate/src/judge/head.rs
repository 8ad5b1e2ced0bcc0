//! A command's head, and the paths and directory entries that it stands for.

use std::ffi::OsStr;
use std::path::{Component, Path, PathBuf};

use super::deny::Walked;
use crate::path::{Disk, Last, Node, Place, Unresolvable, is_bare};
use crate::{Context, Reason, sys};

/// The identities of one head.
pub struct Head<'a> {
    /// The head as shown, if it is a name to search for.
    pub bare: Option<&'a OsStr>,
    pub resolved: Program,
    /// `None` if no file is there.
    pub canonical: Option<Program>,
    /// The last component of both paths, and each link between them.
    pub entries: Vec<Node>,
}

/// One path of a head.
pub struct Program {
    /// With the files that its directories lead to, links followed.
    pub path: Walked,
    /// Its last component, not followed, if its directory exists.
    pub entry: Option<Node>,
}

impl Program {
    fn new(place: Place, disk: &mut Disk) -> Self {
        let directories = place.len().saturating_sub(1);
        let path = Walked::followed(place, directories, disk);
        let directory = path.existing.last().filter(|_| path.existing.len() == directories);
        let entry =
            directory.zip(path.place.last()).map(|(&directory, name)| disk.child(directory, name.stored()));
        Self { path, entry }
    }
}

impl<'a> Head<'a> {
    /// What a head would run, and what some launchers would run instead.
    pub fn all(shown: &'a Path, context: &Context, disk: &mut Disk) -> Result<Vec<Self>, Reason> {
        let bare = Some(shown.as_os_str()).filter(|shown| is_bare(shown));
        let find = |shown: &Path| match bare {
            Some(_) => context.find_program(shown.as_os_str()),
            None => Some(sys::program_at(sys::absolute(context.cwd(), shown))),
        };
        let first = find(shown).ok_or(Reason::NotOnSearchPath)?;
        let rival =
            sys::rival_head(shown).and_then(|rival| find(&rival)).filter(|it| *it != first && it.is_file());
        let at = |path| Self::at(bare, path, context, disk).map_err(Reason::Unresolvable);
        [first].into_iter().chain(rival).map(at).collect()
    }

    fn at(
        bare: Option<&'a OsStr>,
        path: PathBuf,
        context: &Context,
        disk: &mut Disk,
    ) -> Result<Self, Unresolvable> {
        let resolved = spelled(&path, disk)?;
        // With its `..` still in it, so that every link on the way is seen.
        let route = disk.resolve(&path, Last::Followed);
        let canonical = route.end(disk)?;
        if context.is_for_another_process && disk.is_per_process(&route) {
            return Err(Unresolvable::PerProcess);
        }
        let end = route.existing(disk);
        let last_links = route.links.iter().filter(|link| link.is_last).map(|link| link.node);
        Ok(Self {
            bare,
            resolved: Program::new(resolved, disk),
            canonical: end.map(|_| Program::new(canonical, disk)),
            entries: last_links.chain(end).collect(),
        })
    }
}

/// An absolute path as spelled, but for the part up to its last `..`, which is taken physically.
pub fn spelled(path: &Path, disk: &mut Disk) -> Result<Place, Unresolvable> {
    let climbing = path.ancestors().find(|part| part.components().next_back() == Some(Component::ParentDir));
    let mut place = match climbing {
        Some(part) => disk.resolve(part, Last::Followed).end(disk)?,
        None => Place(Vec::new()),
    };
    let rest = climbing.and_then(|part| path.strip_prefix(part).ok()).unwrap_or(path);
    place.0.extend(Place::written(rest).ok_or(Unresolvable::NoParent)?.0);
    Ok(place)
}
