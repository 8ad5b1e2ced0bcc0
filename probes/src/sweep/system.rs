//! The questions about a pair that only one system can be asked.

use std::io;
use std::path::Path;

use respell_corpus::Name;
use respell_corpus::sweep::SystemAnswers;

use super::directory::Directory;

/// `holder` holds `first`. A further directory may be made at `spare`.
#[cfg(target_os = "macos")]
pub fn ask(holder: &Directory, _spare: &Path, _first: &Name, second: &Name) -> io::Result<SystemAnswers> {
    use std::ffi::CString;
    use std::os::unix::ffi::OsStringExt;

    let Ok(path) = holder.path_of(second) else { return Ok(SystemAnswers::default()) };
    // F_GETPATH: xnu, bsd/man/man2/fcntl.2.
    let opened = std::fs::File::open(&path).ok().map(rustix::fs::getpath).transpose()?;
    let path = CString::new(path.into_os_string().into_vec())?;
    // SAFETY: the path is a C string that outlives the call. The name is in xnu, bsd/sys/unistd.h.
    #[expect(unsafe_code)]
    let case_sensitive = match unsafe { libc::pathconf(path.as_ptr(), libc::_PC_CASE_SENSITIVE) } {
        -1 => super::refusal::refusal(io::Error::last_os_error(), second)?,
        answer => answer.to_string(),
    };
    Ok(SystemAnswers {
        getpath: opened.and_then(|path| Name::from(path.as_bytes()).last()),
        case_sensitive: Some(case_sensitive),
        ..SystemAnswers::default()
    })
}

/// `holder` holds `first`. A further directory may be made at `spare`.
#[cfg(windows)]
pub fn ask(_holder: &Directory, spare: &Path, first: &Name, second: &Name) -> io::Result<SystemAnswers> {
    use respell_corpus::sweep::Reply;

    use super::lookup::{TAG, look_up};
    use super::refusal::refusal;

    std::fs::create_dir(spare)?;
    // A canonical path is a verbatim one: https://doc.rust-lang.org/std/fs/fn.canonicalize.html
    let directory = Directory::open(&spare.canonicalize()?)?;
    let verbatim = match directory.create_tagged(first, TAG) {
        Ok(()) => look_up(&directory, second)?,
        Err(error) => Reply::Error(refusal(error, first)?),
    };
    Ok(SystemAnswers { verbatim: Some(verbatim), ..SystemAnswers::default() })
}

#[cfg(not(any(target_os = "macos", windows)))]
pub fn ask(_: &Directory, _: &Path, _: &Name, _: &Name) -> io::Result<SystemAnswers> {
    Ok(SystemAnswers::default())
}
