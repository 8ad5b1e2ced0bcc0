//! The kernel's requests, and what it may cache of the answers.
//!
//! All spellings of a name are one inode, so pages, attributes and locks are shared, and the kernel
//! keeps the locks. A file can be deleted by one spelling while another is cached, so a file's name
//! is looked up at each use. A directory has only one cached name at a time, which cannot go stale.

use std::ffi::OsStr;
use std::fs::File;
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use fuser::{
    Errno, FallocateFlags, FileAttr, FileHandle, FileType, Filesystem, FopenFlags, INodeNo, InitFlags,
    KernelConfig, LockOwner, Mode, OpenFlags, Owner, RenameFlags, ReplyAttr, ReplyCreate, ReplyData,
    ReplyDirectory, ReplyEmpty, ReplyEntry, ReplyOpen, ReplyStatfs, ReplyWrite, Request, SecurityContext,
    SetAttr, WriteFlags,
};
use rustix::fs::{self, AtFlags, OFlags};

use super::attributes::{self, backing_kind, backing_mode, path_of};
use super::files::{OpenFiles, backing_flags};
use super::spin::Spinner;
use super::tree::{Found, New, Tree};

pub struct Simulator {
    lifetime: Duration,
    state: Mutex<State>,
    /// There is one once it is mounted.
    pub spinner: Arc<Mutex<Option<Spinner>>>,
}

struct State {
    tree: Tree,
    files: OpenFiles,
}

impl State {
    fn opened(&mut self, inode: INodeNo, file: Arc<File>) -> io::Result<FileHandle> {
        self.tree.nodes.opened(inode, &file)?;
        Ok(self.files.add(file))
    }
}

/// Does the work of a request, and replies with its error or else as told.
macro_rules! answer {
    ($self:ident, $reply:ident, |$state:pat_param| $work:expr, |$done:pat_param| $say:expr) => {{
        match $self.with_state(|$state| $work) {
            Ok($done) => $say,
            Err(error) => $reply.error(error.into()),
        }
        $self.await_request();
    }};
    ($self:ident, $reply:ident, |$state:pat_param| $work:expr) => {
        answer!($self, $reply, |$state| $work, |()| $reply.ok())
    };
}

impl Simulator {
    pub fn new(tree: Tree) -> Self {
        Self {
            lifetime: tree.lifetime(),
            state: Mutex::new(State { tree, files: OpenFiles::default() }),
            spinner: Arc::default(),
        }
    }

    fn with_state<T>(&self, work: impl FnOnce(&mut State) -> io::Result<T>) -> io::Result<T> {
        work(&mut *self.state.lock().map_err(|_| rustix::io::Errno::IO)?)
    }

    fn await_request(&self) {
        if let Ok(Some(spinner)) = self.spinner.lock().as_deref_mut() {
            spinner.await_request();
        }
    }

    fn entry(&self, reply: ReplyEntry, work: impl FnOnce(&mut Tree) -> io::Result<Found>) {
        answer!(self, reply, |state| work(&mut state.tree), |Found { attributes, generation }| {
            let name_lifetime =
                if attributes.kind == FileType::Directory { self.lifetime } else { Duration::ZERO };
            reply.entry_with_ttls(&self.lifetime, &name_lifetime, &attributes, generation)
        })
    }

    fn created(&self, reply: ReplyCreate, work: impl FnOnce(&mut Tree) -> io::Result<(Found, Arc<File>)>) {
        let work = |state: &mut State| {
            let (found, file) = work(&mut state.tree)?;
            Ok((state.opened(found.attributes.ino, file)?, found))
        };
        answer!(self, reply, |state| work(state), |(handle, Found { attributes, generation })| {
            let flags = FopenFlags::FOPEN_KEEP_CACHE;
            reply.created_with_ttls(&self.lifetime, &Duration::ZERO, &attributes, generation, handle, flags)
        })
    }

    fn attributes(&self, reply: ReplyAttr, work: impl FnOnce(&mut State) -> io::Result<FileAttr>) {
        answer!(self, reply, |state| work(state), |attributes| reply.attr(&self.lifetime, &attributes))
    }
}

impl Filesystem for Simulator {
    fn init(&mut self, _: &Request, config: &mut KernelConfig) -> io::Result<()> {
        let wanted = match self.with_state(|state| Ok(state.tree.is_shared()))? {
            true => InitFlags::FUSE_AUTO_INVAL_DATA,
            false => InitFlags::FUSE_CACHE_SYMLINKS,
        };
        // It spares a request for each `chown`. An older kernel clears the set-id bits itself.
        let _ = config.add_capabilities(InitFlags::FUSE_HANDLE_KILLPRIV_V2);
        config.add_capabilities(wanted).map_err(|lacking| io::Error::other(format!("FUSE lacks {lacking:?}")))
    }

    fn lookup(&self, _: &Request, parent: INodeNo, name: &OsStr, reply: ReplyEntry) {
        self.entry(reply, |tree| tree.look_up(parent, name.as_bytes()));
    }

    fn forget(&self, _: &Request, inode: INodeNo, lookups: u64) {
        if let Ok(mut state) = self.state.lock() {
            state.tree.nodes.forget(inode, lookups);
        }
        self.await_request();
    }

    fn getattr(&self, _: &Request, inode: INodeNo, _: Option<FileHandle>, reply: ReplyAttr) {
        self.attributes(reply, |state| state.tree.nodes.attributes(inode));
    }

    fn setattr(
        &self,
        _: &Request,
        inode: INodeNo,
        changes: SetAttr,
        open: Option<FileHandle>,
        clears_set_ids: bool,
        reply: ReplyAttr,
    ) {
        self.attributes(reply, |State { tree, files }| {
            let open = open.and_then(|open| files.get(open).ok());
            let handle = tree.nodes.handle(inode)?;
            // A write to a set-id file starts with a request that changes nothing else.
            if clears_set_ids && changes.size.is_some() || changes == SetAttr::default() {
                attributes::clear_set_ids(&handle)?;
            }
            attributes::change(&handle, open, &changes)?;
            tree.nodes.numbering.attributes(&handle, b"")
        });
    }

    fn readlink(&self, _: &Request, inode: INodeNo, reply: ReplyData) {
        let read = |state: &mut State| Ok(fs::readlinkat(state.tree.nodes.handle(inode)?, c"", Vec::new())?);
        answer!(self, reply, |state| read(state), |target| reply.data(target.as_bytes()));
    }

    fn mknod(
        &self,
        _: &Request,
        parent: INodeNo,
        name: &OsStr,
        kind: FileType,
        mode: Mode,
        _: Mode,
        device: u32,
        owner: Owner,
        _: &[SecurityContext<'_>],
        reply: ReplyEntry,
    ) {
        let make = |at: &File, name: &[u8]| {
            fs::mknodat(at, name, backing_kind(kind), backing_mode(mode), device.into())
        };
        self.entry(reply, |tree| Ok(tree.create(parent, name.as_bytes(), New::File(kind, owner), make)?.0));
    }

    fn mkdir(
        &self,
        _: &Request,
        parent: INodeNo,
        name: &OsStr,
        mode: Mode,
        _: Mode,
        owner: Owner,
        _: &[SecurityContext<'_>],
        reply: ReplyEntry,
    ) {
        let make = |at: &File, name: &[u8]| fs::mkdirat(at, name, backing_mode(mode));
        let new = New::File(FileType::Directory, owner);
        self.entry(reply, |tree| Ok(tree.create(parent, name.as_bytes(), new, make)?.0));
    }

    fn symlink(
        &self,
        _: &Request,
        parent: INodeNo,
        name: &OsStr,
        target: &Path,
        owner: Owner,
        _: &[SecurityContext<'_>],
        reply: ReplyEntry,
    ) {
        let make = |at: &File, name: &[u8]| fs::symlinkat(target, at, name);
        let new = New::File(FileType::Symlink, owner);
        self.entry(reply, |tree| Ok(tree.create(parent, name.as_bytes(), new, make)?.0));
    }

    fn link(&self, _: &Request, inode: INodeNo, parent: INodeNo, name: &OsStr, reply: ReplyEntry) {
        self.entry(reply, |tree| {
            let file = tree.nodes.handle(inode)?;
            let make = |at: &File, name: &[u8]| {
                fs::linkat(fs::CWD, path_of(&file), at, name, AtFlags::SYMLINK_FOLLOW)
            };
            Ok(tree.create(parent, name.as_bytes(), New::HardLink, make)?.0)
        });
    }

    fn create(
        &self,
        _: &Request,
        parent: INodeNo,
        name: &OsStr,
        mode: Mode,
        _: Mode,
        flags: OpenFlags,
        _: bool,
        owner: Owner,
        _: &[SecurityContext<'_>],
        reply: ReplyCreate,
    ) {
        let flags = backing_flags(flags) | OFlags::CREATE | OFlags::EXCL;
        let make =
            |at: &File, name: &[u8]| Ok(Arc::new(fs::openat(at, name, flags, backing_mode(mode))?.into()));
        self.created(reply, |tree| {
            tree.create(parent, name.as_bytes(), New::File(FileType::RegularFile, owner), make)
        });
    }

    fn tmpfile(
        &self,
        _: &Request,
        parent: INodeNo,
        mode: Mode,
        _: Mode,
        flags: OpenFlags,
        _: bool,
        owner: Owner,
        _: &[SecurityContext<'_>],
        reply: ReplyCreate,
    ) {
        self.created(reply, |tree| {
            let flags = backing_flags(flags) | OFlags::TMPFILE;
            let file =
                Arc::new(fs::openat(tree.nodes.handle(parent)?, c".", flags, backing_mode(mode))?.into());
            let mut attributes = tree.nodes.numbering.attributes(&file, b"")?;
            let generation = tree.adopt(parent, &mut attributes, None, owner, Some(&file))?;
            // The kernel takes one link away itself.
            Ok((Found { attributes: FileAttr { nlink: 1, ..attributes }, generation }, file))
        });
    }

    fn unlink(&self, _: &Request, parent: INodeNo, name: &OsStr, reply: ReplyEmpty) {
        answer!(self, reply, |state| state.tree.remove(parent, name.as_bytes(), AtFlags::empty()));
    }

    fn rmdir(&self, _: &Request, parent: INodeNo, name: &OsStr, reply: ReplyEmpty) {
        answer!(self, reply, |state| state.tree.remove(parent, name.as_bytes(), AtFlags::REMOVEDIR));
    }

    fn rename(
        &self,
        _: &Request,
        parent: INodeNo,
        name: &OsStr,
        new_parent: INodeNo,
        new_name: &OsStr,
        flags: RenameFlags,
        _: Option<Owner>,
        reply: ReplyEmpty,
    ) {
        let (from, to) = ((parent, name.as_bytes()), (new_parent, new_name.as_bytes()));
        answer!(self, reply, |state| state.tree.rename(
            from,
            to,
            fs::RenameFlags::from_bits_retain(flags.bits())
        ));
    }

    fn open(&self, _: &Request, inode: INodeNo, flags: OpenFlags, _: bool, reply: ReplyOpen) {
        let open = |state: &mut State| {
            let (file, is_unchanged) = state.tree.open(inode, backing_flags(flags))?;
            let flags = if is_unchanged { FopenFlags::FOPEN_KEEP_CACHE } else { FopenFlags::empty() };
            Ok((state.opened(inode, file.into())?, flags))
        };
        answer!(self, reply, |state| open(state), |(handle, flags)| reply.opened(handle, flags));
    }

    fn read(
        &self,
        _: &Request,
        _: INodeNo,
        handle: FileHandle,
        offset: u64,
        size: u32,
        _: OpenFlags,
        _: Option<LockOwner>,
        reply: ReplyData,
    ) {
        let Ok(mut state) = self.state.lock() else { return reply.error(Errno::EIO) };
        match state.files.read(handle, offset, size as usize) {
            Ok(data) => reply.data(data),
            Err(error) => reply.error(error.into()),
        }
        self.await_request();
    }

    fn write(
        &self,
        _: &Request,
        _: INodeNo,
        handle: FileHandle,
        offset: u64,
        data: &[u8],
        how: WriteFlags,
        flags: OpenFlags,
        _: Option<LockOwner>,
        reply: ReplyWrite,
    ) {
        let appends = flags.0 & libc::O_APPEND != 0 && !how.contains(WriteFlags::FUSE_WRITE_CACHE);
        let offset = Some(offset).filter(|_| !appends);
        let write = |state: &mut State| state.files.write(handle, offset, data);
        answer!(self, reply, |state| write(state), |length| reply.written(length as u32));
    }

    fn fallocate(
        &self,
        _: &Request,
        _: INodeNo,
        handle: FileHandle,
        offset: u64,
        length: u64,
        mode: FallocateFlags,
        reply: ReplyEmpty,
    ) {
        let mode = fs::FallocateFlags::from_bits_retain(mode.bits() as _);
        answer!(self, reply, |state| Ok(fs::fallocate(state.files.get(handle)?, mode, offset, length)?));
    }

    fn fsync(&self, _: &Request, _: INodeNo, handle: FileHandle, data_only: bool, reply: ReplyEmpty) {
        let sync = if data_only { File::sync_data } else { File::sync_all };
        answer!(self, reply, |state| sync(state.files.get(handle)?));
    }

    fn release(
        &self,
        _: &Request,
        inode: INodeNo,
        handle: FileHandle,
        _: OpenFlags,
        _: Option<LockOwner>,
        _: bool,
        reply: ReplyEmpty,
    ) {
        answer!(self, reply, |state| {
            state.files.remove(handle);
            state.tree.nodes.closed(inode)
        });
    }

    /// The kernel then opens directories without asking, and caches what they list.
    fn opendir(&self, _: &Request, _: INodeNo, _: OpenFlags, reply: ReplyOpen) {
        reply.error(Errno::ENOSYS);
    }

    fn readdir(&self, _: &Request, inode: INodeNo, _: FileHandle, offset: u64, mut reply: ReplyDirectory) {
        let mut list = |tree: &mut Tree| {
            let parent = tree.nodes.get(inode)?.link().map_or(inode, |link| link.0);
            let dots =
                [(inode, &b"."[..]), (parent, b"..")].map(|(inode, name)| (inode, FileType::Directory, name));
            let entries = tree.entries(inode)?.iter_from((offset as usize).saturating_sub(dots.len()));
            let entries =
                entries.map(|(at, entry)| (at + dots.len(), (entry.inode, entry.kind, &*entry.stored)));
            for (at, (inode, kind, name)) in dots.into_iter().enumerate().skip(offset as usize).chain(entries)
            {
                if reply.add(inode, at as u64 + 1, kind, OsStr::from_bytes(name)) {
                    break;
                }
            }
            Ok(())
        };
        answer!(self, reply, |state| list(&mut state.tree));
    }

    fn fsyncdir(&self, _: &Request, inode: INodeNo, _: FileHandle, _: bool, reply: ReplyEmpty) {
        answer!(self, reply, |state| File::open(path_of(&*state.tree.nodes.handle(inode)?))?.sync_all());
    }

    fn statfs(&self, _: &Request, _: INodeNo, reply: ReplyStatfs) {
        answer!(self, reply, |state| Ok(fs::fstatvfs(state.tree.nodes.handle(INodeNo::ROOT)?)?), |it| {
            let (size, longest, fragment) = (it.f_bsize as u32, it.f_namemax as u32, it.f_frsize as u32);
            reply.statfs(
                it.f_blocks,
                it.f_bfree,
                it.f_bavail,
                it.f_files,
                it.f_ffree,
                size,
                longest,
                fragment,
            )
        });
    }
}
