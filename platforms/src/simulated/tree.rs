//! Finding, making, removing and moving names, by the model's rules.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use fuser::{FileAttr, FileType, Generation, INodeNo, Owner, SetAttr};
use respell_model::filesystem::{self, Accepted, Directory, Model, Stream};
use rustix::fs::{self, AtFlags, Mode, OFlags, RenameFlags};
use rustix::io::Errno;

use super::attributes;
use super::listing::{BackingName, Entry, Listing, OUTSIDE_DELAY};
use super::nodes::{Link, Nodes};

const NAME_MAX: usize = 255;

/// Where a simulated volume keeps its files.
pub enum Backing {
    /// Two empty directories that nothing else changes.
    Own { files: PathBuf, streams: PathBuf },
    /// A directory of the user's, which gets no name but those that the volume lists.
    Shared(PathBuf),
}

pub struct Tree {
    model: Model,
    pub nodes: Nodes,
    /// `None` if the backing directory is shared.
    streams: Option<Streams>,
    stand_ins: u64,
}

/// Each file that has named streams has a hidden directory of them.
struct Streams {
    root: INodeNo,
    directories: std::collections::HashMap<INodeNo, INodeNo>,
}

/// A name as the model takes it, and the directory that has it or would.
struct Place<'a> {
    directory: INodeNo,
    name: Accepted<'a>,
}

/// What the kernel is told of a name.
pub struct Found {
    pub attributes: FileAttr,
    pub generation: Generation,
}

/// What a new name is for.
#[derive(Clone, Copy)]
pub enum New {
    File(FileType, Owner),
    HardLink,
}

impl Tree {
    pub fn new(model: Model, backing: &Backing) -> io::Result<Self> {
        let (Backing::Own { files, .. } | Backing::Shared(files)) = backing;
        let mut nodes = Nodes::new(File::open(files)?)?;
        let streams = match backing {
            Backing::Own { streams, .. } => {
                Some(Streams { root: nodes.add_root(File::open(streams)?)?, directories: Default::default() })
            }
            Backing::Shared(_) => None,
        };
        Ok(Self { model, nodes, streams, stand_ins: 0 })
    }

    pub fn is_shared(&self) -> bool {
        self.streams.is_none()
    }

    /// How long the kernel may trust what it is told. It sees every change but those made from outside.
    pub fn lifetime(&self) -> Duration {
        if self.is_shared() { OUTSIDE_DELAY } else { Duration::from_secs(3600) }
    }

    pub fn entries(&mut self, directory: INodeNo) -> io::Result<&mut Directory<Entry>> {
        let model = self.model;
        let empty = || Box::new(Listing::empty(model));
        if self.is_shared() {
            let (changed, handle) = (self.nodes.attributes(directory)?.ctime, self.nodes.handle(directory)?);
            let (node, numbering) = self.nodes.with_numbering(directory)?;
            let listing = node.listing.get_or_insert_with(empty);
            if !listing.is_current(changed) {
                match listing.read(model, &handle, numbering, Path::new("")) {
                    // A directory may lose the right to be listed, and keep that to be searched.
                    Err(error) if error.kind() == io::ErrorKind::PermissionDenied && listing.is_known() => {}
                    result => drop(result?),
                }
            }
        }
        Ok(&mut self.nodes.get(directory)?.listing.get_or_insert_with(empty).entries)
    }

    /// The entries of a directory that was just changed, to be changed alike.
    fn changed_entries(&mut self, directory: INodeNo) -> io::Result<&mut Directory<Entry>> {
        let changed = if self.is_shared() { Some(self.nodes.attributes(directory)?.ctime) } else { None };
        let listing = self.nodes.get(directory)?.listing.as_mut().ok_or(Errno::STALE)?;
        changed.inspect(|&changed| listing.note_own_change(changed));
        Ok(&mut listing.entries)
    }

    pub fn look_up(&mut self, parent: INodeNo, name: &[u8]) -> io::Result<Found> {
        let place = self.existing(parent, name)?;
        let (link, attributes) = self.find(&place)?.ok_or(Errno::NOENT)?;
        check_kind(&place, attributes.kind)?;
        Ok(Found { attributes, generation: self.nodes.remember(&attributes, Some(link)) })
    }

    fn existing<'a>(&mut self, parent: INodeNo, name: &'a [u8]) -> io::Result<Place<'a>> {
        let name = self.model.accept(name).map_err(|refusal| errno(refusal.on_lookup))?;
        let place = Place { directory: parent, name };
        let Some(Stream::Named(stream)) = place.name.stream else { return Ok(place) };
        let file = self.file_of_stream(&place)?.ok_or(Errno::NOENT)?;
        let directory = self.streams.as_ref().and_then(|streams| streams.directories.get(&file));
        Ok(Place::of_stream(*directory.ok_or(Errno::NOENT)?, stream))
    }

    fn vacant<'a>(&self, parent: INodeNo, name: &'a [u8]) -> io::Result<Place<'a>> {
        let name = self.model.accept(name).map_err(|refusal| errno(refusal.on_create))?;
        Ok(Place { directory: parent, name })
    }

    fn find(&mut self, place: &Place<'_>) -> io::Result<Option<(Link, FileAttr)>> {
        let Some(entry) = self.entries(place.directory)?.get(&place.name.key) else { return Ok(None) };
        let (name, parent) = (entry.backing.clone(), self.nodes.handle(place.directory)?);
        let attributes = self.nodes.numbering.attributes(&parent, &name)?;
        Ok(Some(((place.directory, name), attributes)))
    }

    /// `:s` is a stream of the directory itself.
    fn file_of_stream(&mut self, place: &Place<'_>) -> io::Result<Option<INodeNo>> {
        if place.name.stored.is_empty() {
            return Ok(Some(place.directory));
        }
        Ok(self.find(place)?.map(|(_, attributes)| attributes.ino))
    }

    /// Has `make` create a name in a backing directory.
    pub fn create<T>(
        &mut self,
        parent: INodeNo,
        name: &[u8],
        new: New,
        make: impl FnOnce(&File, &[u8]) -> Result<T, Errno>,
    ) -> io::Result<(Found, T)> {
        let mut place = self.vacant(parent, name)?;
        match (place.name.stream, new) {
            (Some(Stream::Named(stream)), New::File(FileType::RegularFile, _)) => {
                place = Place::of_stream(self.make_room_for_streams(&place, new)?, stream);
            }
            (Some(_), New::File(kind, _)) => check_kind(&place, kind)?,
            (Some(_), New::HardLink) => return Err(Errno::INVAL.into()),
            (None, _) => {}
        }
        self.create_at(&place, new, make)
    }

    fn create_at<T>(
        &mut self,
        place: &Place<'_>,
        new: New,
        make: impl FnOnce(&File, &[u8]) -> Result<T, Errno>,
    ) -> io::Result<(Found, T)> {
        let parent = self.nodes.handle(place.directory)?;
        let has_short_name = matches!(new, New::File(..)) && !place.is_stream();
        let (name, made) = self.add_entry(place, has_short_name, |name| make(&parent, name))?;
        let mut attributes = self.nodes.numbering.attributes(&parent, &name)?;
        self.point(place, &attributes)?;
        let link = Some((place.directory, name));
        let generation = match new {
            New::File(_, owner) => self.adopt(place.directory, &mut attributes, link, owner, None)?,
            New::HardLink => self.nodes.remember(&attributes, link),
        };
        if attributes.kind == FileType::Directory {
            let mut listing = Listing::empty(self.model);
            listing.note_own_change(attributes.ctime);
            self.nodes.get(attributes.ino)?.listing = Some(listing.into());
        }
        Ok((Found { attributes, generation }, made))
    }

    /// Takes in a file that was just made, and gives it to the caller if that is another user.
    pub fn adopt(
        &mut self,
        parent: INodeNo,
        file: &mut FileAttr,
        link: Option<Link>,
        owner: Owner,
        open: Option<&Arc<File>>,
    ) -> io::Result<Generation> {
        self.nodes.renew(file);
        if let Some(streams) = &mut self.streams {
            streams.directories.remove(&file.ino);
        }
        let generation = self.nodes.remember(file, link);
        if (file.uid, file.gid) != (owner.uid, owner.gid) && rustix::process::geteuid().is_root() {
            let inherits_group = self.nodes.attributes(parent)?.perm & Mode::SGID.bits() as u16 != 0;
            let mut changes = SetAttr::default();
            (changes.uid, changes.gid) = (Some(owner.uid), Some(owner.gid).filter(|_| !inherits_group));
            changes.mode =
                (file.kind != FileType::Symlink).then_some(fuser::Mode::from_bits_truncate(file.perm));
            let handle = open.cloned().map_or_else(|| self.nodes.handle(file.ino), Ok)?;
            // A backing directory that keeps no owners has no use for this.
            let _ = attributes::change(&handle, None, &changes);
            *file = self.nodes.numbering.attributes(&handle, b"")?;
        }
        Ok(generation)
    }

    /// The directory of a file's streams. As on Windows, a file that is absent is made empty.
    fn make_room_for_streams(&mut self, place: &Place<'_>, new: New) -> io::Result<INodeNo> {
        let root = self.streams.as_ref().ok_or(Errno::NOTSUP)?.root;
        let file = match self.file_of_stream(place)? {
            Some(file) => file,
            None => {
                let place = Place {
                    directory: place.directory,
                    name: Accepted { stream: None, ..place.name.clone() },
                };
                let mode = Mode::from_raw_mode(0o644);
                let make = |parent: &File, name: &[u8]| {
                    fs::mknodat(parent, name, fs::FileType::RegularFile, mode, 0)
                };
                let file = self.create_at(&place, new, make)?.0.attributes.ino;
                self.nodes.forget(file, 1);
                file
            }
        };
        if let Some(&directory) = self.streams.as_ref().and_then(|streams| streams.directories.get(&file)) {
            return Ok(directory);
        }
        let (name, handle) = (self.stand_in(), self.nodes.handle(root)?);
        fs::mkdirat(&handle, &*name, Mode::RWXU)?;
        let directory = self.nodes.numbering.attributes(&handle, &name)?;
        self.nodes.renew(&directory);
        self.nodes.remember(&directory, Some((root, name)));
        self.streams.as_mut().map(|streams| streams.directories.insert(file, directory.ino));
        Ok(directory.ino)
    }

    /// A backing name for one that Linux cannot hold. No volume that has such names stores the byte FF.
    fn stand_in(&mut self) -> BackingName {
        self.stand_ins += 1;
        [b"\xff", self.stand_ins.to_string().as_bytes()].concat().into()
    }

    /// Takes a name in the listing, and gives it up again unless `make` makes its backing name.
    fn add_entry<T>(
        &mut self,
        place: &Place<'_>,
        has_short_name: bool,
        make: impl FnOnce(&[u8]) -> Result<T, Errno>,
    ) -> io::Result<(BackingName, T)> {
        let stored = Arc::<[u8]>::from(&*place.name.stored);
        let needs_stand_in = !self.is_shared() && (place.is_stream() || stored.len() > NAME_MAX);
        let backing = if needs_stand_in { self.stand_in() } else { stored.clone() };
        let entry =
            Entry { backing: backing.clone(), stored, inode: INodeNo(0), kind: FileType::RegularFile };
        let entries = self.entries(place.directory)?;
        let insert = if has_short_name { Directory::insert } else { Directory::insert_link };
        insert(entries, &place.name, entry).map_err(|_| Errno::EXIST)?;
        let made = make(&backing).inspect_err(|_| drop(entries.remove(&place.name.key)))?;
        Ok((backing, made))
    }

    /// Notes which file a name has come to mean.
    fn point(&mut self, place: &Place<'_>, file: &FileAttr) -> io::Result<()> {
        if let Some(entry) = self.changed_entries(place.directory)?.get_mut(&place.name.key) {
            (entry.inode, entry.kind) = (file.ino, file.kind);
        }
        Ok(())
    }

    pub fn remove(&mut self, parent: INodeNo, name: &[u8], flags: AtFlags) -> io::Result<()> {
        let place = self.existing(parent, name)?;
        let (link, file) = self.find(&place)?.ok_or(Errno::NOENT)?;
        self.hold(&file);
        fs::unlinkat(self.nodes.handle(place.directory)?, &*link.1, flags)?;
        self.changed_entries(place.directory)?.remove(&place.name.key);
        self.nodes.relink(file.ino, &link, None);
        Ok(())
    }

    /// Gets a handle of a file that is about to lose a name, as the kernel may yet ask about it.
    fn hold(&mut self, file: &FileAttr) {
        let _ = self.nodes.handle(file.ino);
    }

    /// A name that is replaced keeps its spelling, so this is one rename in the backing directory too.
    pub fn rename(
        &mut self,
        from: (INodeNo, &[u8]),
        to: (INodeNo, &[u8]),
        flags: RenameFlags,
    ) -> io::Result<()> {
        let (from, to) = (self.existing(from.0, from.1)?, self.vacant(to.0, to.1)?);
        if from.is_stream() || to.name.stream.is_some() || flags.contains(RenameFlags::WHITEOUT) {
            return Err(Errno::INVAL.into());
        }
        let (old, moved) = self.find(&from)?.ok_or(Errno::NOENT)?;
        let (source, target) = (self.nodes.handle(from.directory)?, self.nodes.handle(to.directory)?);
        let rename = |name: &[u8]| fs::renameat_with(&source, &*old.1, &target, name, flags);
        let (new, replaced) = match self.find(&to)? {
            Some((new, replaced)) => {
                self.hold(&replaced);
                rename(&new.1)?;
                (new, Some(replaced))
            }
            None => ((to.directory, self.add_entry(&to, true, rename)?.0), None),
        };
        match replaced {
            Some(replaced) if replaced.ino == moved.ino => return Ok(()),
            Some(other) if flags.contains(RenameFlags::EXCHANGE) => {
                self.point(&from, &other)?;
                self.nodes.relink(other.ino, &new, Some(old.clone()));
            }
            _ => {
                self.changed_entries(from.directory)?.remove(&from.name.key);
                replaced.inspect(|replaced| self.nodes.relink(replaced.ino, &new, None));
            }
        }
        self.nodes.relink(moved.ino, &old, Some(new));
        self.point(&to, &moved)
    }

    /// Opens a file, and says whether the pages that the kernel has of it still hold.
    pub fn open(&mut self, inode: INodeNo, flags: OFlags) -> io::Result<(File, bool)> {
        let (file, changed) = match self.nodes.get(inode)?.link().cloned() {
            Some((parent, name)) => {
                let parent = self.nodes.handle(parent)?;
                // What was put there from outside may be a FIFO.
                let (file, attributes) =
                    self.nodes.open_at(&parent, &name, inode, flags | OFlags::NONBLOCK)?;
                (file, Some(attributes.ctime))
            }
            None => {
                let handle = self.nodes.handle(inode)?;
                (fs::open(attributes::path_of(&handle), flags | OFlags::CLOEXEC, Mode::empty())?.into(), None)
            }
        };
        let before = std::mem::replace(&mut self.nodes.get(inode)?.changed, changed);
        Ok((file, !self.is_shared() || before == changed))
    }
}

impl<'a> Place<'a> {
    fn of_stream(directory: INodeNo, name: &'a [u8]) -> Self {
        let stream = Some(Stream::Named(name));
        Self { directory, name: Accepted { stored: name.into(), key: Stream::key(name), stream } }
    }

    fn is_stream(&self) -> bool {
        matches!(self.name.stream, Some(Stream::Named(_)))
    }
}

/// A directory has no data, and nothing else has an index.
fn check_kind(place: &Place<'_>, kind: FileType) -> Result<(), Errno> {
    match (place.name.stream, kind) {
        (None, _) | (Some(Stream::Index), FileType::Directory | FileType::Symlink) => Ok(()),
        (Some(Stream::Data), FileType::Directory) => Err(Errno::ISDIR),
        (Some(Stream::Data), _) | (Some(Stream::Named(_)), FileType::RegularFile) => Ok(()),
        (Some(_), _) => Err(Errno::NOTDIR),
    }
}

fn errno(error: filesystem::Errno) -> Errno {
    match error {
        filesystem::Errno::EILSEQ => Errno::ILSEQ,
        filesystem::Errno::EINVAL => Errno::INVAL,
        filesystem::Errno::EIO => Errno::IO,
        filesystem::Errno::ELOOP => Errno::LOOP,
        filesystem::Errno::ENAMETOOLONG => Errno::NAMETOOLONG,
        filesystem::Errno::ENOENT => Errno::NOENT,
        filesystem::Errno::EOVERFLOW => Errno::OVERFLOW,
        filesystem::Errno::EUCLEAN => Errno::UCLEAN,
    }
}
