//! A pattern of the user's policy, and some names that it matches, to plant.

use globset::{GlobBuilder, GlobMatcher};
use respell_corpus::{CWD, Name};

/// So many names stand for one pattern.
const MOST_SAMPLES: usize = 12;

#[derive(Clone, Debug)]
pub(crate) struct Pattern {
    /// It ignores case, so that a policy which does is not blamed for a refusal.
    matcher: GlobMatcher,
    pub samples: Vec<Name>,
}

impl Pattern {
    /// None, if the rule is a plain name.
    pub fn parse(rule: &Name) -> Result<Option<Self>, String> {
        let Some(text) = rule.as_str().filter(|text| text.contains(['*', '?', '[', '{'])) else {
            return Ok(None);
        };
        let text = text.trim_start_matches("./").trim_end_matches('/');
        let matcher = |ignores_case| {
            let glob = GlobBuilder::new(text)
                .literal_separator(true)
                .backslash_escape(false)
                .empty_alternates(true)
                .case_insensitive(ignores_case)
                .build();
            glob.map(|glob| glob.compile_matcher())
                .map_err(|error| format!("{}; for the character itself, write it in [ ]", error.kind()))
        };
        let (exact, mut samples) = (matcher(false)?, Vec::new());
        let choices = choices(text, true);
        // Each choice gets its turn beside the first of all the others.
        for (at, varied) in choices.iter().enumerate() {
            for choice in varied {
                let pick = |(index, others): (usize, &Vec<String>)| {
                    if index == at { choice.clone() } else { others[0].clone() }
                };
                let name: String = choices.iter().enumerate().map(pick).collect();
                if exact.is_match(&name) && !samples.contains(&name.as_str().into()) && !name.ends_with('.') {
                    samples.push(name.into());
                }
            }
        }
        samples.truncate(MOST_SAMPLES);
        if samples.is_empty() {
            return Err("no name that matches it was found; give one instead".into());
        }
        Ok(Some(Self { matcher: matcher(true)?, samples }))
    }

    /// Whether it matches a case's path or a directory above it, or might as a pattern on names at any depth.
    pub fn holds(&self, path: &Name) -> bool {
        let names: Vec<_> = path.components().skip(Name::from(CWD).components().count()).collect();
        let names: Vec<_> = names.iter().map(|name| String::from_utf8_lossy(name.as_bytes())).collect();
        (0..names.len())
            .any(|from| (from..names.len()).any(|to| self.matcher.is_match(names[from..=to].join("/"))))
    }
}

/// For each piece of a pattern, the texts that may stand for it.
fn choices(mut text: &str, mut starts_name: bool) -> Vec<Vec<String>> {
    let mut all = Vec::new();
    while let Some(first) = text.chars().next() {
        let some = |texts: &[&str]| Vec::from_iter(texts.iter().map(|&text| text.to_owned()));
        let (length, texts) = match first {
            '*' if text.starts_with("**/") => (3, some(&["", "config/", "app/config/"])),
            '*' if text == "**" => (2, some(&["key", "deep/key"])),
            // Not every policy's `*` matches a leading dot, so none is planted.
            '*' if starts_name => (1, some(&["key", "Secrets-1"])),
            '*' => (1, some(&["local", ""])),
            '?' => (1, some(&["s"])),
            '[' => {
                let inside = 1 + usize::from(text[1..].starts_with(['!', '^']));
                let end = text
                    .char_indices()
                    .skip(inside + 1)
                    .find(|(_, c)| *c == ']')
                    .map_or(text.len(), |(at, _)| at + 1);
                let members = if inside == 1 { &text[1..end - 1] } else { "sk7_" };
                (end, members.chars().map(String::from).collect())
            }
            '{' => {
                let (end, alternatives) = alternatives(text);
                let first_of =
                    |text| choices(text, starts_name).iter().map(|texts| texts[0].as_str()).collect();
                (end, alternatives.into_iter().map(first_of).collect())
            }
            _ => (first.len_utf8(), vec![first.into()]),
        };
        starts_name = text[..length].ends_with('/');
        text = &text[length..];
        all.push(texts);
    }
    all
}

/// The length of the braces that start `text`, and what stands between their commas.
fn alternatives(text: &str) -> (usize, Vec<&str>) {
    let (mut depth, mut from, mut found) = (0, 1, Vec::new());
    for (at, c) in text.char_indices() {
        depth += i32::from(c == '{') - i32::from(c == '}');
        if depth == 0 || depth == 1 && c == ',' {
            found.push(&text[from..at]);
            from = at + 1;
        }
        if depth == 0 {
            return (from, found);
        }
    }
    (1, vec!["{"])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_alternative_and_depth_is_planted() {
        for (pattern, samples) in [
            ("*.{crt,pem}", "key.crt Secrets-1.crt key.pem"),
            (".env.*", ".env.local"),
            (".env*", ".envlocal .env"),
            ("**/.git/**", ".git/key config/.git/key app/config/.git/key .git/deep/key"),
            ("id_[rd]sa?", "id_rsas id_dsas"),
            ("p[[]1]/k", "p[1]/k"),
        ] {
            let found = Pattern::parse(&pattern.into()).unwrap().unwrap().samples;
            assert_eq!(Vec::from_iter(found.iter().map(Name::to_string)).join(" "), samples);
        }
        assert!(Pattern::parse(&"a[b".into()).is_err() && Pattern::parse(&"a]".into()).unwrap().is_none());
    }
}
