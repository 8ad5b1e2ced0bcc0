//! The names of one directory, as a volume keeps them: siblings decide which short name each gets.

use std::collections::HashMap;

use super::{Accepted, Key, Model};

/// A value for each entry, found by any spelling of its name or of its short name in constant time.
///
/// ```
/// use respell_corpus::VolumeId;
/// use respell_model::filesystem::{Directory, model};
///
/// let windows = model(VolumeId::Ntfs8dot3).unwrap();
/// let name = |text: &'static str| windows.accept(text.as_bytes()).unwrap();
/// let mut directory = Directory::new(windows);
/// directory.insert(&name("secretfile.txt"), "first").unwrap();
/// directory.insert(&name("secretfolder.txt"), "second").unwrap();
/// assert_eq!(directory.get(&name("secret~2.txt").key), Some(&"second"));
/// assert_eq!(directory.insert(&name("SECRET~1.TXT"), "third"), Err(&"first"));
/// ```
#[derive(Clone, Debug)]
pub struct Directory<T> {
    model: Model,
    positions: HashMap<Key, usize>,
    entries: Vec<Option<Entry<T>>>,
    vacant: Vec<usize>,
}

#[derive(Clone, Debug)]
struct Entry<T> {
    key: Key,
    short: Option<Key>,
    value: T,
}

impl<T> Directory<T> {
    /// An empty one.
    pub fn new(model: Model) -> Self {
        Self { model, positions: HashMap::new(), entries: Vec::new(), vacant: Vec::new() }
    }

    /// The entry that a name reaches.
    pub fn get(&self, key: &Key) -> Option<&T> {
        Some(&self.entries[*self.positions.get(key)?].as_ref()?.value)
    }

    /// The same, to change.
    pub fn get_mut(&mut self, key: &Key) -> Option<&mut T> {
        Some(&mut self.entries[*self.positions.get(key)?].as_mut()?.value)
    }

    /// Adds an entry with the first short name that is free, or returns the entry that is in its way.
    /// On vfat that may be one which the name does not reach: `é` has the short name `É`.
    pub fn insert(&mut self, name: &Accepted<'_>, value: T) -> Result<(), &T> {
        match self.short_name_for(name) {
            Ok(short) => {
                self.place(Entry { key: name.key.clone(), short, value });
                Ok(())
            }
            Err(taken) => self.get(&taken).map_or(Ok(()), Err),
        }
    }

    /// Adds an entry with no short name, as NTFS adds a hard link.
    pub fn insert_link(&mut self, name: &Accepted<'_>, value: T) -> Result<(), &T> {
        if self.positions.contains_key(&name.key) {
            return self.get(&name.key).map_or(Ok(()), Err);
        }
        self.place(Entry { key: name.key.clone(), short: None, value });
        Ok(())
    }

    /// Takes out the entry that a name reaches, and frees its short name.
    pub fn remove(&mut self, key: &Key) -> Option<T> {
        self.remove_at(*self.positions.get(key)?)
    }

    /// Takes out the entries that are not wanted.
    pub fn retain(&mut self, mut is_wanted: impl FnMut(&mut T) -> bool) {
        for position in 0..self.entries.len() {
            if self.entries[position].as_mut().is_some_and(|entry| !is_wanted(&mut entry.value)) {
                self.remove_at(position);
            }
        }
    }

    /// The entries from a position on, each with its own. An entry keeps its position while it lasts.
    pub fn iter_from(&self, position: usize) -> impl Iterator<Item = (usize, &T)> {
        let entries = self.entries.iter().enumerate().skip(position);
        entries.filter_map(|(position, entry)| Some((position, &entry.as_ref()?.value)))
    }

    /// The key of the short name that a new name needs, or else a key that is taken.
    fn short_name_for(&self, name: &Accepted<'_>) -> Result<Option<Key>, Key> {
        if self.positions.contains_key(&name.key) {
            return Err(name.key.clone());
        }
        let mut answer = Ok(None);
        for short in self.model.short_names(&name.stored).into_iter().flatten() {
            let key = self.model.file_key(short.as_bytes());
            if !self.positions.contains_key(&key) {
                return Ok(Some(key).filter(|key| *key != name.key));
            }
            answer = Err(key);
        }
        answer
    }

    fn place(&mut self, entry: Entry<T>) {
        let position = self.vacant.pop().unwrap_or_else(|| {
            self.entries.push(None);
            self.entries.len() - 1
        });
        self.positions.extend(entry.short.iter().chain([&entry.key]).map(|key| (key.clone(), position)));
        self.entries[position] = Some(entry);
    }

    fn remove_at(&mut self, position: usize) -> Option<T> {
        let entry = self.entries[position].take()?;
        for key in entry.short.iter().chain([&entry.key]) {
            self.positions.remove(key);
        }
        self.vacant.push(position);
        Some(entry.value)
    }
}
