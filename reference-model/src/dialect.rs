//! Where Win32 reads a path otherwise than POSIX does, and where the gate follows it.

use respell_corpus::{Dialect, Name};

/// The suffixes of programs, in the order of the default `PATHEXT`.
fn suffixes(dialect: Dialect) -> &'static [&'static str] {
    match dialect {
        Dialect::Posix => &[],
        Dialect::Win32 => &[".com", ".exe", ".bat", ".cmd"],
    }
}

/// The absolute `path` as the kernel is given it, unless it climbs out of the root.
///
/// Win32 takes `..` textually, drops a directory's single last dot, and drops all the last dots and
/// spaces of the path. <https://learn.microsoft.com/dotnet/standard/io/file-path-formats#trim-characters>
pub fn handed_over(dialect: Dialect, path: &Name) -> Option<Name> {
    if dialect == Dialect::Posix {
        return Some(path.clone());
    }
    let names: Vec<Name> = textual(path)?.components().collect();
    let last = names.len().checked_sub(1).filter(|_| !path.as_bytes().ends_with(b"/"));
    Some(Name::from_components(names.iter().enumerate().map(|(at, name)| match name.as_bytes() {
        bytes if Some(at) == last => {
            bytes[..bytes.iter().rposition(|byte| !b". ".contains(byte)).map_or(0, |end| end + 1)].into()
        }
        bytes if bytes.ends_with(b"..") => bytes.into(),
        bytes => bytes.strip_suffix(b".").unwrap_or(bytes).into(),
    })))
}

/// Whether a dot or a space is dropped from `path` before the kernel sees it.
pub fn is_trimmed(dialect: Dialect, path: &Name) -> bool {
    dialect == Dialect::Win32 && handed_over(dialect, path) != textual(path)
}

/// The path that is handed over, as the gate reads it, for which `name:stream` is `name`.
pub fn as_judged(dialect: Dialect, path: &Name) -> Option<Name> {
    let path = handed_over(dialect, path)?;
    let file = |name: Name| name.as_bytes().split(|&byte| byte == b':').next().unwrap_or_default().into();
    Some(if dialect == Dialect::Win32 { Name::from_components(path.components().map(file)) } else { path })
}

/// What an allow compares of a name or a path.
pub fn as_allowed(dialect: Dialect, name: &Name) -> Name {
    if dialect == Dialect::Win32 { name.as_bytes().to_ascii_lowercase().into() } else { name.clone() }
}

/// A command's name less its suffix, in whatever ASCII case that is.
pub fn stem(dialect: Dialect, name: &[u8]) -> &[u8] {
    let without = |suffix: &&str| {
        let (stem, end) = name.split_at(name.len().checked_sub(suffix.len())?);
        end.eq_ignore_ascii_case(suffix.as_bytes()).then_some(stem)
    };
    suffixes(dialect).iter().find_map(without).unwrap_or(name)
}

/// The files that a search for the command at `path` tries, in order.
pub fn programs(dialect: Dialect, path: &Name) -> Vec<Name> {
    let bytes = path.as_bytes();
    if suffixes(dialect).is_empty() || stem(dialect, bytes) != bytes {
        return vec![path.clone()];
    }
    suffixes(dialect).iter().map(|suffix| [bytes, suffix.as_bytes()].concat().into()).collect()
}

/// `path` with each `..` cancelling the name before it, as if there were no links.
pub fn textual(path: &Name) -> Option<Name> {
    path.components().try_fold(Name::from("/"), |dir, name| {
        if name.is_dot_dot() { dir.parent() } else { Some(dir.join(name)) }
    })
}
