//! A tree, a grant and an access, each written as a few words.
//!
//! | Where | Words |
//! |---|---|
//! | tree | `dir/`, `file`, `program*`, `link->target`, `hard=>file`; parents are implied |
//! | grant | `r:PATH`, `w:PATH`, `d:PATH`; `+KEY` and `-KEY` for exec, where `./x` is a path; `fs` and `exec` for empty sections; `|` between layers; `literal` for a context that takes no patterns |
//! | access | `read PATH`, `write PATH`, `move PATH`, `exec HEAD` |
//!
//! `@` is the tree's root and working directory, `␣` a space, and `¿` the byte 0xff. The search path
//! is `bin`, then `sbin`.

use std::fs;
use std::path::{Path, PathBuf};

use respell_gate::{Access, Context, Effect, ExecRule, ExecTarget, Gate, Grant};
use tempfile::TempDir;

/// One test a line: `name: tree, grant, access => "admitted" or a reason's id`.
macro_rules! cases {
    ($($(#[$only:meta])* $name:ident: $tree:expr, $grant:expr, $access:expr => $verdict:expr;)*) => {$(
        #[test]
        $(#[$only])*
        fn $name() {
            if let Some(name) = crate::world::refused_name($tree, $access) {
                return eprintln!("skipped: this volume takes no name with {name:?} in it");
            }
            let world = crate::world::World::new($tree);
            assert_eq!(world.verdict(&world.gate($grant), $access), $verdict);
        }
    )*};
}

/// What a case needs that this volume refuses. APFS and NTFS have no bad bytes, Windows no `*`, and
/// casefolded ext4 no other `..`.
pub fn refused_name(tree: &str, access: &str) -> Option<&'static str> {
    let needs = [(tree, "¿"), (tree, "a*b"), (access, ".\u{200d}.")];
    needs.into_iter().find(|(text, name)| text.contains(name) && !can_create(name)).map(|(_, name)| name)
}

fn can_create(name: &str) -> bool {
    let world = World::new("");
    fs::write(world.at(name), "").is_ok()
}

pub struct World {
    pub root: PathBuf,
    _directory: TempDir,
}

impl World {
    pub fn new(tree: &str) -> Self {
        let directory = TempDir::new().unwrap();
        // On Windows the canonical form is verbatim, which would switch Win32's own rules off.
        let root = directory.path().canonicalize().unwrap();
        let root = root.to_str().unwrap().trim_start_matches(r"\\?\").into();
        let world = Self { root, _directory: directory };
        world.plant(tree);
        world
    }

    pub fn plant(&self, tree: &str) {
        let fresh = |word: &str| {
            let path = self.at(word);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            path
        };
        for word in tree.split_whitespace() {
            #[cfg(unix)]
            if let Some((link, target)) = word.split_once("->") {
                std::os::unix::fs::symlink(self.path(target), fresh(link)).unwrap();
                continue;
            }
            if let Some((link, file)) = word.split_once("=>") {
                fs::hard_link(self.at(file), fresh(link)).unwrap();
            } else if word.ends_with('/') {
                fs::create_dir_all(self.at(word)).unwrap();
            } else {
                let mut options = fs::OpenOptions::new();
                #[cfg(unix)]
                std::os::unix::fs::OpenOptionsExt::mode(
                    &mut options,
                    if word.ends_with('*') { 0o755 } else { 0o644 },
                );
                options.write(true).create_new(true).open(fresh(word.trim_end_matches('*'))).unwrap();
            }
        }
    }

    /// Points an existing link elsewhere.
    #[cfg(unix)]
    pub fn relink(&self, word: &str) {
        fs::remove_file(self.at(word.split_once("->").unwrap().0)).unwrap();
        self.plant(word);
    }

    pub fn path(&self, word: &str) -> PathBuf {
        let text = word.replace('␣', " ").replace('@', self.root.to_str().unwrap());
        #[cfg(unix)]
        let text: std::ffi::OsString = std::os::unix::ffi::OsStringExt::from_vec(
            text.split('¿').map(str::as_bytes).collect::<Vec<_>>().join(&0xff),
        );
        text.into()
    }

    pub fn at(&self, word: &str) -> PathBuf {
        self.root.join(self.path(word))
    }

    pub fn context(&self) -> Context {
        Context::new(&self.root).search_path(vec!["bin".into(), self.at("sbin")])
    }

    pub fn layers(&self, grant: &str) -> Vec<Grant> {
        grant.split('|').map(|layer| self.layer(layer)).collect()
    }

    pub fn layer(&self, words: &str) -> Grant {
        let mut grant = Grant::default();
        for word in words.split_whitespace() {
            if let Some(key) = word.strip_prefix(['+', '-']) {
                let effect = if word.starts_with('+') { Effect::Allow } else { Effect::Deny };
                let target = match key.strip_prefix("./") {
                    Some(path) if key.ends_with('/') => ExecTarget::Dir(self.at(path)),
                    Some(path) => ExecTarget::File(self.at(path)),
                    None => ExecTarget::Name(self.path(key).into()),
                };
                grant.exec.get_or_insert_default().push(ExecRule { target, effect });
            } else if word == "exec" {
                grant.exec.get_or_insert_default();
            } else if word != "literal" {
                let rules = grant.fs.get_or_insert_default();
                match word.split_once(':') {
                    Some(("r", path)) => rules.read.push(self.at(path)),
                    Some(("w", path)) => rules.write.push(self.at(path)),
                    Some(("d", path)) => rules.deny.push(self.at(path)),
                    _ => assert_eq!(word, "fs"),
                }
            }
        }
        grant
    }

    pub fn gate(&self, grant: &str) -> Gate {
        let context = if grant.contains("literal") { self.context().literal() } else { self.context() };
        Gate::load(&self.layers(grant), &context).unwrap()
    }

    pub fn verdict(&self, gate: &Gate, asked: &str) -> &'static str {
        let (word, path) = asked.split_once(' ').unwrap();
        let accesses = [Access::Read, Access::Write, Access::Move, Access::Exec];
        let access = accesses.into_iter().find(|access| access.to_string() == word).unwrap();
        verdict(gate, access, &self.path(path))
    }
}

pub fn verdict(gate: &Gate, access: Access, path: &Path) -> &'static str {
    gate.check(access, path).map_or_else(|refusal| refusal.reason.id(), |()| "admitted")
}
