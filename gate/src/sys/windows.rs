//! Windows. Paths are looked up in their verbatim form, after Win32's own rewriting.

use std::borrow::Cow;
use std::ffi::{OsStr, OsString};
use std::os::windows::ffi::{OsStrExt, OsStringExt};
use std::os::windows::fs::OpenOptionsExt;
use std::path::{Component, Path, PathBuf, Prefix};
use std::{fs, io};

use super::{FileId, Kind, Object};

// https://learn.microsoft.com/windows/win32/api/fileapi/nf-fileapi-createfilew
/// Needed to open a directory.
const FILE_FLAG_BACKUP_SEMANTICS: u32 = 0x0200_0000;
/// Opens a link itself.
const FILE_FLAG_OPEN_REPARSE_POINT: u32 = 0x0020_0000;

/// The default `PATHEXT` starts with these, in this order.
/// <https://learn.microsoft.com/windows-server/administration/windows-commands/start>
const PROGRAM_SUFFIXES: [&str; 4] = [".com", ".exe", ".bat", ".cmd"];

/// The path as the kernel would be given it from `cwd`. Unless it is verbatim, Win32 first takes
/// `..` textually, trims last dots and spaces, and turns `NUL` and its like into devices.
/// <https://learn.microsoft.com/dotnet/standard/io/file-path-formats#path-normalization>
pub fn absolute(cwd: &Path, path: &Path) -> PathBuf {
    let joined = cwd.join(path);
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

/// The directory entry that a component names: `name:stream` is a part of `name`.
/// <https://learn.microsoft.com/windows/win32/fileio/file-streams>
pub fn entry_name(component: &OsStr) -> Cow<'_, OsStr> {
    if !component.as_encoded_bytes().contains(&b':') {
        return component.into();
    }
    let name: Vec<u16> = component.encode_wide().take_while(|&unit| unit != u16::from(b':')).collect();
    OsString::from_wide(&name).into()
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
    let file_type = file.metadata()?.file_type();
    // `is_symlink` is true of every name surrogate, so of junctions too.
    let kind = if file_type.is_symlink() {
        Kind::Link(fs::read_link(path)?)
    } else if let Some(target) = substituted(path) {
        Kind::Link(target)
    } else if file_type.is_dir() {
        Kind::Directory
    } else {
        Kind::Other
    };
    // https://learn.microsoft.com/windows/win32/api/fileapi/ns-fileapi-by_handle_file_information
    let information = winapi_util::file::information(&file)?;
    let id = FileId { volume: information.volume_serial_number(), file: information.file_index() };
    Ok(Some(Object { id, kind, links: information.number_of_links() }))
}

/// Where a root leads that stands for a folder, as a drive made by `subst` does.
fn substituted(path: &Path) -> Option<PathBuf> {
    path.parent().is_none().then(|| fs::canonicalize(path).ok()).flatten().filter(|to| to.parent().is_some())
}

/// The long name, in the directory's own case, of an existing entry that is no link.
/// <https://learn.microsoft.com/windows/win32/api/fileapi/nf-fileapi-getfinalpathnamebyhandlew>
pub fn stored_name(directory: &Path, name: &OsStr) -> io::Result<Option<OsString>> {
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
