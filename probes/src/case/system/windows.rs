//! Windows. Operations go through Win32 paths, as most programs' do, and lookups through verbatim ones.

use std::fs::{self, File, Metadata, OpenOptions};
use std::io::{self, Write};
use std::os::windows::fs::{FileTypeExt, OpenOptionsExt, symlink_dir, symlink_file};
use std::path::{Component, Path, PathBuf, Prefix};

use respell_corpus::{Dialect, Name};

use super::{Identity, Says};

pub const DIALECT: Dialect = Dialect::Win32;

// https://learn.microsoft.com/windows/win32/api/fileapi/nf-fileapi-createfilew
/// Needed to open a directory.
const FILE_FLAG_BACKUP_SEMANTICS: u32 = 0x0200_0000;
/// Opens a link itself.
const FILE_FLAG_OPEN_REPARSE_POINT: u32 = 0x0020_0000;

/// A case's path in the system's notation, unless Win32 could take it out of the case's directory:
/// by a backslash, a drive, or a name that trimming turns into `..` or nothing.
/// <https://learn.microsoft.com/dotnet/standard/io/file-path-formats#path-normalization>
pub fn to_native(path: &Name) -> Option<Name> {
    let is_padding =
        |name: Name| !name.is_dot_dot() && name.as_bytes().iter().all(|byte| b". ".contains(byte));
    let has_drive = !path.is_absolute() && path.as_bytes().get(1) == Some(&b':');
    let is_misread = path.as_bytes().contains(&b'\\') || has_drive || path.components().any(is_padding);
    (!is_misread && path.to_os_string().is_some()).then(|| replaced(path.as_bytes(), b'/', b'\\'))
}

/// A system's path in a case's notation, the same for its Win32 and its verbatim form.
/// <https://learn.microsoft.com/windows/win32/fileio/naming-a-file#win32-file-namespaces>
pub fn from_native(path: &Name) -> Name {
    let bytes = path.as_bytes();
    replaced(bytes.strip_prefix(br"\\?\UNC").or(bytes.strip_prefix(br"\\?\")).unwrap_or(bytes), b'\\', b'/')
}

fn replaced(bytes: &[u8], from: u8, to: u8) -> Name {
    bytes.iter().map(|&byte| if byte == from { to } else { byte }).collect::<Vec<_>>().into()
}

/// The form of an absolute path that reaches the kernel unchanged.
pub fn verbatim(path: PathBuf) -> PathBuf {
    let Some(Component::Prefix(prefix)) = path.components().next() else { return path };
    let bytes = path.as_os_str().as_encoded_bytes();
    let verbatim = match prefix.kind() {
        Prefix::Disk(_) => [br"\\?\", bytes].concat(),
        Prefix::UNC(..) => [br"\\?\UNC", &bytes[1..]].concat(),
        _ => return path,
    };
    Name::from(verbatim).to_os_string().map_or(path, PathBuf::from)
}

pub fn identity(path: &Path, _: &Metadata) -> io::Result<Identity> {
    let flags = FILE_FLAG_BACKUP_SEMANTICS | FILE_FLAG_OPEN_REPARSE_POINT;
    identity_of_open(&OpenOptions::new().access_mode(0).custom_flags(flags).open(path)?)
}

/// <https://learn.microsoft.com/windows/win32/api/fileapi/ns-fileapi-by_handle_file_information>
pub fn identity_of_open(file: &File) -> io::Result<Identity> {
    let information = winapi_util::file::information(file)?;
    Ok(Identity { inode: information.file_index(), names: information.number_of_links() })
}

/// No permission bit marks a program.
pub fn is_executable(_path: &Path, _: &Metadata) -> bool {
    true
}

/// Only a batch file runs without being compiled, and only under its own suffix.
pub fn create_program(path: &Path, says: Says<'_>) -> io::Result<()> {
    match says {
        Says::Tag(tag) if is_batch(path) => write!(File::create_new(path)?, "@echo {tag}\r\n"),
        _ => Err(io::ErrorKind::Unsupported.into()),
    }
}

/// `Command` hands a batch file to `cmd.exe`. It would look for a bare name in the system's folders
/// too, and for a relative path in this process's directory, so it is given neither.
/// <https://doc.rust-lang.org/std/process/struct.Command.html#platform-specific-behavior>
pub fn program_to_start(typed: PathBuf, real: PathBuf) -> io::Result<PathBuf> {
    let path = Some(real).filter(|path| typed.components().count() > 1 && is_batch(path));
    path.ok_or(io::ErrorKind::Unsupported.into())
}

fn is_batch(path: &Path) -> bool {
    path.extension()
        .is_some_and(|suffix| ["bat", "cmd"].iter().any(|batch| suffix.eq_ignore_ascii_case(batch)))
}

/// <https://learn.microsoft.com/windows/win32/api/winbase/nf-winbase-createsymboliclinkw>
pub fn symlink(target: &Path, at: &Path) -> io::Result<()> {
    if at.with_file_name(target).is_dir() { symlink_dir(target, at) } else { symlink_file(target, at) }?;
    // Wine 8 reports success, and makes nothing.
    at.read_link().map(drop)
}

pub fn remove(path: &Path) -> io::Result<()> {
    let kind = path.symlink_metadata()?.file_type();
    if kind.is_dir() || kind.is_symlink_dir() { fs::remove_dir(path) } else { fs::remove_file(path) }
}
