//! Windows. Paths are looked up in their verbatim form, after Win32's own rewriting.

mod directory;

use std::borrow::Cow;
use std::ffi::{OsStr, OsString};
use std::os::windows::ffi::{OsStrExt, OsStringExt};
use std::os::windows::fs::OpenOptionsExt;
use std::path::{Component, Path, PathBuf, Prefix};
use std::{fs, io};

use super::{FileId, Kind, Object};
use crate::limits::BadPath;
pub use directory::{Directory, open_existing};

// https://learn.microsoft.com/windows/win32/api/fileapi/nf-fileapi-createfilew
/// Needed to open a directory.
const FILE_FLAG_BACKUP_SEMANTICS: u32 = 0x0200_0000;
/// Opens a link itself.
const FILE_FLAG_OPEN_REPARSE_POINT: u32 = 0x0020_0000;

/// The default `PATHEXT` starts with these, in this order.
/// <https://learn.microsoft.com/windows-server/administration/windows-commands/start>
const PROGRAM_SUFFIXES: [&str; 4] = [".com", ".exe", ".bat", ".cmd"];

/// Alone, each of these is a device. After a directory, Windows 11 takes most of them for files.
/// <https://learn.microsoft.com/windows/win32/fileio/naming-a-file#naming-conventions>
fn device(path: &Path) -> Option<PathBuf> {
    let bare = path.to_str().filter(|text| !text.contains(std::path::is_separator))?;
    let stem = bare.split(['.', ':']).next()?.trim_end_matches(' ').to_ascii_uppercase();
    let number = stem.strip_prefix("COM").or(stem.strip_prefix("LPT"));
    let is_port = number.is_some_and(|number| matches!(number.parse(), Ok('1'..='9' | '¹' | '²' | '³')));
    let is_device = is_port || ["CON", "PRN", "AUX", "NUL", "CONIN$", "CONOUT$"].contains(&&*stem);
    is_device.then(|| format!(r"\\.\{stem}").into())
}

/// The name with these encoded bytes. An unpaired surrogate becomes U+FFFD.
pub fn from_bytes(bytes: &[u8]) -> Cow<'_, OsStr> {
    OsString::from(&*String::from_utf8_lossy(bytes)).into()
}

/// Refuses the forms of path that the gate cannot follow.
pub fn vet(path: &Path) -> Result<(), BadPath> {
    if matches!(path.components().next(), Some(Component::Prefix(_))) && !path.has_root() {
        return Err(BadPath::DriveRelative);
    }
    // Win32 turns `\\.\C:\dir\..` into the volume too.
    let full = std::path::absolute(path).unwrap_or_default();
    let full = full.to_string_lossy();
    let device =
        full.strip_prefix(r"\\.\").or(full.strip_prefix(r"\\?\")).filter(|name| !name.contains('\\'));
    if device.is_some_and(|name| name.ends_with([':', '}'])) { Err(BadPath::RawVolume) } else { Ok(()) }
}

/// The path as the kernel would be given it from `cwd`. Unless it is verbatim, Win32 first takes
/// `..` textually, trims last dots and spaces, and turns `NUL` and its like into devices.
/// <https://learn.microsoft.com/dotnet/standard/io/file-path-formats#path-normalization>
pub fn absolute(cwd: &Path, path: &Path) -> PathBuf {
    let joined = device(path).unwrap_or_else(|| cwd.join(path));
    // This is `GetFullPathNameW`. It fails on an empty path or a NUL, which no lookup accepts either.
    std::path::absolute(&joined).unwrap_or(joined)
}

/// The root at which `path` starts, if it names one, in one form for all its prefixes.
/// <https://learn.microsoft.com/windows/win32/fileio/naming-a-file#namespaces>
pub fn root(path: &Path) -> Option<Cow<'_, OsStr>> {
    let Some(Component::Prefix(prefix)) = path.components().next() else { return None };
    let mut root = OsString::from(r"\\?\");
    match prefix.kind() {
        Prefix::Disk(letter) | Prefix::VerbatimDisk(letter) => {
            root.push(format!("{}:", char::from(letter.to_ascii_uppercase())));
        }
        Prefix::UNC(server, share) | Prefix::VerbatimUNC(server, share) => {
            root.extend([OsStr::new(r"UNC\"), server, OsStr::new(r"\"), share]);
        }
        Prefix::Verbatim(device) | Prefix::DeviceNS(device) => root.push(device),
    }
    root.push(r"\");
    Some(root.into())
}

/// The directory entries that a path names after its root, and each `..`.
pub fn entry_names(path: &Path) -> impl DoubleEndedIterator<Item = Cow<'_, OsStr>> {
    path.components().filter_map(|component| match component {
        Component::Normal(name) => entry_name(name),
        Component::ParentDir => Some(component.as_os_str().into()),
        Component::Prefix(_) | Component::RootDir | Component::CurDir => None,
    })
}

/// The directory and the last entry of a path that ends in a name.
pub fn split_last(path: &Path) -> Option<(&Path, Cow<'_, OsStr>)> {
    path.parent().zip(entry_name(path.file_name()?))
}

/// Whether the path ends in a stream's name, which `entry_names` leaves out.
pub fn names_a_stream(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.as_encoded_bytes().contains(&b':'))
}

/// The directory entry that a component names: `name:stream` is a part of `name`, and
/// `:stream` of the directory before it.
/// <https://learn.microsoft.com/windows/win32/fileio/file-streams>
fn entry_name(component: &OsStr) -> Option<Cow<'_, OsStr>> {
    if !component.as_encoded_bytes().contains(&b':') {
        return Some(component.into());
    }
    let name: Vec<u16> = component.encode_wide().take_while(|&unit| unit != u16::from(b':')).collect();
    (!name.is_empty()).then(|| OsString::from_wide(&name).into())
}

/// What an allow compares.
pub fn stored_identity(name: &OsStr) -> Cow<'_, [u8]> {
    name.as_encoded_bytes().to_ascii_lowercase().into()
}

/// What a veto compares, given a name's key.
pub fn command_stem(key: &[u8]) -> &[u8] {
    PROGRAM_SUFFIXES.iter().find_map(|suffix| key.strip_suffix(suffix.as_bytes())).unwrap_or(key)
}

/// `None` if nothing is there.
pub fn lookup(path: &Path) -> io::Result<Option<Object>> {
    // With no access rights a handle still reads metadata, and meets no sharing violation.
    let flags = FILE_FLAG_BACKUP_SEMANTICS | FILE_FLAG_OPEN_REPARSE_POINT;
    let file = match fs::OpenOptions::new().access_mode(0).custom_flags(flags).open(path) {
        Err(error) if matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) => {
            return Ok(None);
        }
        other => other?,
    };
    opened(&file, path).map(Some)
}

/// What the file is that was opened at `path`.
fn opened(file: &fs::File, path: &Path) -> io::Result<Object> {
    let file_type = file.metadata()?.file_type();
    // `is_symlink` is true of every name surrogate, so of junctions too.
    let kind = if file_type.is_symlink() {
        Kind::Link(fs::read_link(path)?)
    } else if let Some(target) = substituted(path) {
        Kind::Link(target)
    } else if file_type.is_dir() {
        Kind::Directory
    } else {
        Kind::File
    };
    // https://learn.microsoft.com/windows/win32/api/fileapi/ns-fileapi-by_handle_file_information
    let information = winapi_util::file::information(file)?;
    let id = FileId { volume: information.volume_serial_number(), file: information.file_index() };
    Ok(Object {
        id,
        kind,
        links: information.number_of_links(),
        mount: None,
        changed: std::time::Duration::ZERO,
        was_written_last: false,
        is_shut: false,
        is_per_process: false,
    })
}

/// Where a root leads that stands for a folder, as a drive made by `subst` does.
fn substituted(path: &Path) -> Option<PathBuf> {
    path.parent().is_none().then(|| fs::canonicalize(path).ok()).flatten().filter(|to| to.parent().is_some())
}

/// The long name, in the directory's own case, of an existing entry that is no link.
/// <https://learn.microsoft.com/windows/win32/api/fileapi/nf-fileapi-getfinalpathnamebyhandlew>
pub fn stored_name(directory: &Path, name: &OsStr, _: &Object) -> io::Result<Option<OsString>> {
    super::final_name(&directory.join(name))
}

/// The program that a search of `directory` for `name` would stop at.
pub fn find_program(directory: &Path, name: &OsStr) -> Option<PathBuf> {
    let lowercase = stored_identity(name);
    let suffixes: &[&str] = if command_stem(&lowercase) == &*lowercase { &PROGRAM_SUFFIXES } else { &[""] };
    let with = |suffix: &&str| directory.join(OsString::from_iter([name, OsStr::new(suffix)]));
    suffixes.iter().map(with).find(|path| path.is_file())
}

/// The file that spawning an absolute path would open: `tool` runs `tool.exe`, if that exists.
/// <https://learn.microsoft.com/windows/win32/api/processthreadsapi/nf-processthreadsapi-createprocessw>
pub fn program_at(path: PathBuf) -> PathBuf {
    path.parent()
        .zip(path.file_name())
        .and_then(|(directory, name)| find_program(directory, name))
        .unwrap_or(path)
}

/// The head that some launchers would run in this one's stead. A shell tries `.com` first, and
/// `CreateProcessW` adds only `.exe`.
pub fn rival_head(shown: &Path) -> Option<PathBuf> {
    let lowercase = stored_identity(shown.as_os_str());
    (command_stem(&lowercase) == &*lowercase).then(|| shown.with_added_extension("exe"))
}
