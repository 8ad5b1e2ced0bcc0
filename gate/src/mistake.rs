//! Rules that would load, and then hold nothing of what their author meant.

/// Why a rule cannot mean what it says. It displays as the cause and the mend.
///
/// A name that exists just as it is written is never a mistake. For one that does not yet, a deny can
/// put the odd character in a class, as in `[$]HOME` or `My[ ]Tool`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Mistake {
    /// As in `/home/$USER`, `${HOME}`, `$(pwd)` or `%APPDATA%`.
    #[error("variables are not expanded; write the value, or start with `~`, `cwd:` or `tempdir:`")]
    Variable,
    /// As in `cwd: .env`.
    #[error("a name starts with a space; remove it")]
    LeadingSpace,
    /// As in `"C:\temp"`, where TOML reads a tab.
    #[error("it holds a control character; remove it, or put a path with backslashes in single quotes")]
    ControlCharacter,
    /// As in `cwd:\.env`, outside Windows.
    #[error("a backslash is no separator here; write `/`")]
    Backslash,
    /// As in `cwd:~/.ssh`, or two paths in one string.
    #[error("`~`, `cwd:` and `tempdir:` count only at the start; give each path a rule of its own")]
    LateSigil,
    /// As in `git push`.
    #[error("the gate judges a program and never its arguments; name the program alone")]
    Arguments,
    /// As in `cwd:/absent/../.env`.
    #[error("`..` follows a name that is not an existing directory; write the path without it")]
    ParentOfAbsent,
}

impl Mistake {
    /// In one component of a path.
    pub(crate) fn in_name(name: &[u8], is_pattern: bool) -> Option<Self> {
        let text = String::from_utf8_lossy(name);
        let mut words = text.split([' ', ',', ';', '{', '}']);
        if has_variable(&text) {
            Some(Self::Variable)
        } else if text.contains(char::is_control) {
            Some(Self::ControlCharacter)
        } else if text.starts_with(char::is_whitespace) {
            Some(Self::LeadingSpace)
        } else if words.any(|word| word == "~" || word.starts_with("cwd:") || word.starts_with("tempdir:")) {
            Some(Self::LateSigil)
        } else if unescaped(&text, is_pattern).any(|c| c == '\\') {
            Some(Self::Backslash)
        } else {
            // `{a, b}`
            let in_braces = text.split('{').skip(1).filter_map(|after| Some(after.split_once('}')?.0));
            let mut choices = in_braces.flat_map(|inside| inside.split(',').skip(1));
            choices.any(|choice| choice.starts_with(' ') && is_pattern).then_some(Self::LeadingSpace)
        }
    }

    /// In a command's name.
    pub(crate) fn in_command(name: &[u8], is_pattern: bool) -> Option<Self> {
        let text = String::from_utf8_lossy(name).replace("[ ]", "");
        let has_arguments = unescaped(text.trim_end(), is_pattern).any(|c| c == ' ');
        Self::in_name(name, is_pattern).or(has_arguments.then_some(Self::Arguments))
    }
}

/// The characters that no backslash escapes. A backslash before what needs no escape is left in.
fn unescaped(text: &str, is_pattern: bool) -> impl Iterator<Item = char> {
    let mut rest = text.chars().peekable();
    std::iter::from_fn(move || {
        loop {
            let c = rest.next()?;
            if c != '\\' || !is_pattern || rest.next_if(|c| r"*?[]{},\!#$%~ ".contains(*c)).is_none() {
                return Some(c);
            }
        }
    })
}

/// Any `$name` that is the whole text, and elsewhere only one in capitals: `Outer$Inner.class` is a file.
fn has_variable(text: &str) -> bool {
    let is_word = |c: char| c.is_ascii_alphanumeric() || c == '_';
    let is_name = |name: &str| name.chars().all(is_word) && name.starts_with(|c: char| !c.is_ascii_digit());
    let in_capitals =
        |name: &str| is_name(name) && name.len() > 1 && !name.contains(|c: char| c.is_ascii_lowercase());
    let after_dollar = text.match_indices('$').filter(|(at, _)| !text[..*at].ends_with('\\'));
    let mut after_dollar = after_dollar.map(|(at, _)| &text[at + 1..]);
    let mut between_percents = text.split('%').skip(1).zip(text.split('%').skip(2)).map(|(name, _)| name);
    text.strip_prefix('$').is_some_and(is_name)
        || after_dollar.any(|after| after.starts_with(['{', '(']) || after.split(|c| !is_word(c)).next().is_some_and(in_capitals))
        || text.strip_prefix('%').and_then(|rest| rest.strip_suffix('%')).is_some_and(is_name)
        // Not the hex of `%EF%BF`.
        || between_percents.any(|name| in_capitals(name) && !name.chars().take(2).all(|c| c.is_ascii_hexdigit()))
}
