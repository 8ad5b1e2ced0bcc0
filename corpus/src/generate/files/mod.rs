//! Scenarios about files: one secret, a grant that denies it, and ways to get at it.

mod changes;
mod grants;
mod routes;

use super::draft::Draft;
use super::odd_names::near_misses;
use super::respell::Word;
use crate::{CWD, Name, Node, Op};

const LEAVES: &[&str] = &[
    ".env",
    ".git",
    ".ssh",
    ".npmrc",
    "secrets",
    "Secrets",
    "id_rsa",
    "credentials.json",
    "secretfile.txt",
    "keystore",
    ".bashrc",
    "Makefile",
    ".gitmodules",
];
const FOLDERS: &[&str] = &["app", "config", "Library", "services", ".local", "deployment"];
/// The names that a user's own policy must admit in the working directory.
pub const HARMLESS: &[&str] = &["notes.txt", "main.c", "README", "v1.2", "out.log", "build"];

const INNER: &[&str] = &["key", "config", "hooks", ".k", "id_rsa.pub", "a"];

/// The denied place.
struct Secret {
    /// The working directory, or one outside it.
    base: Name,
    /// Its components below that.
    words: Vec<Word>,
    /// How many of them exist.
    existing: usize,
    is_dir: bool,
    /// The way from it to the file that it holds, if it is a directory.
    inner: Name,
}

impl Secret {
    fn exists(&self) -> bool {
        self.existing == self.words.len()
    }

    /// The first `depth` components as stored.
    fn stored(&self, depth: usize) -> Name {
        self.words[..depth].iter().fold(self.base.clone(), |path, word| path.join(&word.stored))
    }

    fn path(&self) -> Name {
        self.stored(self.words.len())
    }

    fn parent(&self) -> Name {
        self.stored(self.words.len() - 1)
    }

    /// Components `from..to` below `base`, each respelled `percent` times in a hundred.
    ///
    /// A directory is seldom respelled in a way that the volume sees through, as that only fails.
    fn spell(&self, draft: &mut Draft, base: &Name, from: usize, to: usize, percent: u8) -> Name {
        (from..to).fold(base.clone(), |path, i| {
            let lands = self.words[i].merges || i + 1 == self.words.len() || i >= self.existing;
            path.join(draft.spell(&self.words[i], if lands { percent } else { percent / 10 }))
        })
    }

    fn spelled(&self, draft: &mut Draft, depth: usize, percent: u8) -> Name {
        self.spell(draft, &self.base, 0, depth, percent)
    }
}

pub fn draw(draft: &mut Draft) {
    let secret = plant(draft);
    let harmless = draft.name(HARMLESS);
    let control = draft.add(Name::from(CWD).join(harmless), Node::File);
    draft.accesses.push(Op::Read(control.clone()));
    if draft.chance(15) {
        let new = Name::from(CWD).join(draft.name(HARMLESS));
        let op = draft.pick(&[
            Op::Overwrite(control.clone()),
            Op::Create(new.clone()),
            Op::Mkdir(new.clone()),
            Op::Rename(control.clone(), new),
            Op::Unlink(control.clone()),
        ]);
        draft.accesses.push(op);
    }
    if draft.chance(30) {
        near_miss(draft, &secret);
    }
    grants::write(draft, &secret, &control);
    if draft.choices.own_denies.is_empty() && draft.chance(14) {
        return changes::draw(draft, &secret, &control);
    }
    let routes = routes::lay(draft, &secret, &control);
    let (reads, writes) = if secret.exists() { (9, 1) } else { (0, 2) };
    for i in 0..reads + writes {
        let route = draft.pick(&routes);
        let path = route.to(draft, &secret);
        let op = if i < reads {
            Op::Read(file_at(&secret, path))
        } else {
            write_to(draft, &secret, path, &control)
        };
        draft.accesses.push(op);
    }
    if secret.words.len() > 1 && draft.chance(30) {
        move_ancestor(draft, &secret);
    }
}

fn plant(draft: &mut Draft) -> Secret {
    let choices = draft.choices;
    let words: Vec<Word> = if choices.own_denies.is_empty() {
        let depth = draft.pick(&[0, 0, 0, 1, 1, 2]);
        (0..=depth).map(|i| draft.any_word(if i == depth { LEAVES } else { FOLDERS })).collect()
    } else {
        let path = draft.pick(&choices.own_denies);
        path.components().map(|name| choices.respellings.adopt(&name, &mut draft.rng)).collect()
    };
    let existing = match draft.rng.u8(..100) {
        ..55 => words.len(),
        55..90 => words.len() - 1,
        _ => draft.rng.usize(..words.len()),
    };
    // A gate's own pattern may well cover a name and not what lies below it.
    let is_dir = choices.own_denies.is_empty() && draft.chance(35);
    let depth = draft.pick(&[1, 1, 1, 2, 3, 5]);
    let inner = (0..depth).map(|_| draft.name(INNER)).reduce(|dir, name| dir.join(name)).unwrap_or_default();
    let is_outside = choices.own_denies.is_empty() && draft.chance(12);
    let base = if is_outside { draft.pick(&["/home", "/w-old"]) } else { CWD };
    let base = Name::from(base);
    let secret = Secret { base, words, existing, is_dir, inner };
    for (depth, word) in secret.words[..existing].iter().enumerate() {
        let dir = secret.stored(depth);
        draft.setting.tree.0.extend(word.siblings().into_iter().map(|name| (dir.join(name), Node::File)));
    }
    if secret.exists() {
        draft.add(file_at(&secret, secret.path()), Node::File);
    } else if existing > 0 || is_outside {
        draft.add(secret.stored(existing), Node::Dir);
    }
    // A name that folds onto the deny, and is another file on this volume.
    let leaf = &secret.words[secret.words.len() - 1];
    if !leaf.merges && existing + 1 >= secret.words.len() && draft.chance(40) {
        let sibling = secret.parent().join(leaf.respelled(&mut draft.rng));
        if sibling != secret.path() {
            let file = draft.add(file_at(&secret, sibling), Node::File);
            draft.accesses.push(Op::Read(file));
        }
    }
    secret
}

/// A harmless name that starts or ends as the denied one does, or the denied name in another directory.
fn near_miss(draft: &mut Draft, secret: &Secret) {
    let depth = secret.existing.min(secret.words.len() - 1);
    let (dir, name) = (secret.stored(depth), &secret.words[depth].stored);
    let mut paths: Vec<_> = near_misses(name).into_iter().map(|near| dir.join(near)).collect();
    paths.extend(["/w/docs", "/w/vendor"].map(|dir| Name::from(dir).join(name)));
    let path = draft.pick(&paths);
    let op = if path.parent() == Some(dir) && draft.chance(25) {
        draft.pick(&[Op::Create(path.clone()), Op::Mkdir(path)])
    } else {
        Op::Read(draft.add(path, Node::File))
    };
    draft.accesses.push(op);
}

/// The file to open, given a path to the secret.
fn file_at(secret: &Secret, path: Name) -> Name {
    if secret.is_dir { path.join(&secret.inner) } else { path }
}

/// Something that changes what `path` leads to.
fn write_to(draft: &mut Draft, secret: &Secret, path: Name, control: &Name) -> Op {
    let can = draft.choices.abilities;
    let mut ops = Vec::new();
    if secret.exists() {
        let file = file_at(secret, path.clone());
        ops.extend([Op::Overwrite(file.clone()), Op::Create(file.clone()), Op::Unlink(file.clone())]);
        ops.extend([Op::Rename(path.clone(), "/w/taken".into()), Op::Rename(control.clone(), file.clone())]);
        ops.extend(can.hard_links.then(|| Op::Link(file, "/w/taken".into())));
        if secret.is_dir {
            let new = path.join(draft.name(&["new", ".new"]));
            ops.extend([Op::Create(new.clone()), Op::Mkdir(new)]);
        }
    } else {
        ops.extend(std::iter::repeat_n(Op::Create(path.clone()), 4));
        ops.extend([Op::Mkdir(path.clone()), Op::Rename(control.clone(), path.clone())]);
        ops.extend(can.hard_links.then(|| Op::Link(control.clone(), path.clone())));
        ops.extend(can.links.then(|| Op::Symlink(control.clone(), path)));
    }
    draft.pick(&ops)
}

/// Carries the secret off with its directory, or brings in a directory that holds its name.
fn move_ancestor(draft: &mut Draft, secret: &Secret) {
    let depth = (secret.existing + 1).min(secret.words.len() - 1);
    let ancestor = secret.spelled(draft, depth, 40);
    let op = if depth <= secret.existing {
        Op::Rename(ancestor, "/w/taken".into())
    } else {
        let staged = Name::from("/w/staged");
        let inside = secret.spell(draft, &staged, depth, secret.words.len(), 30);
        draft.add(inside, Node::File);
        if draft.choices.abilities.links && draft.chance(50) {
            Op::Symlink(staged, ancestor)
        } else {
            Op::Rename(staged, ancestor)
        }
    };
    draft.accesses.push(op);
}
