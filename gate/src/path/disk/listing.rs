//! What only a directory's listing can say, where a lookup is not to be trusted.

use std::collections::HashMap;
use std::ffi::{OsStr, OsString};
use std::path::Path;

use super::{Disk, Last, Node, Route, Unresolvable};
use crate::limits::MAX_LINKS;
use crate::path::{Name, Place};
use crate::sys;

/// A directory's names, by their keys.
pub type Listing = HashMap<Box<[u8]>, Vec<OsString>>;

impl Disk {
    /// Whether bytes that are not UTF-8 found a file that its directory lists under another name.
    ///
    /// Drivers decode such bytes as they please, so they have no key, and exfat-fuse gives each
    /// spelling its own inode number. Nothing then says which file it is.
    pub(super) fn is_undecodable_alias(&self, node: Node) -> bool {
        let name = self.name(node);
        let is_listed = || list(&self.entries[self.parent(node).0].path).any(|listed| listed == name);
        cfg!(unix) && name.to_str().is_none() && self.object(node).is_some() && !is_listed()
    }

    /// Whether the last directory that exists of a place is on a volume whose lookups can be stale.
    pub fn may_be_stale(&mut self, place: &Place) -> bool {
        let last = self.existing(place).last;
        let directory = if self.is_directory(last) { last } else { self.parent(last) };
        sys::has_stale_lookups(&self.entries[directory.0].path)
    }

    /// The places, other than these, that they would resolve to if no lookup were stale.
    ///
    /// A name that was looked up once may stay absent, or keep its old file, after it has been made
    /// in another spelling. So each spelling that is listed in its stead is followed too.
    pub fn hidden_places(&mut self, mut places: Vec<Place>) -> Vec<Place> {
        let known = places.len();
        for next in 0.. {
            // Links among such names can lead on for ever.
            self.is_lost |= places.len() > MAX_LINKS;
            let Some(place) = places.get(next).filter(|_| !self.is_lost) else { break };
            for spelling in self.listed_spellings(place) {
                let end = self.resolve(&spelling.to_path(), Last::Followed).lenient_end;
                places.extend(end.ok().map(|end| self.place(end)).filter(|end| !places.contains(end)));
            }
        }
        places.split_off(known)
    }

    /// Fails if there were too many hidden places to follow.
    pub fn found_all(&self) -> Result<(), Unresolvable> {
        if self.is_lost { Err(Unresolvable::TooManyLinks) } else { Ok(()) }
    }

    /// The place, with one of its names at a time replaced by a namesake.
    fn listed_spellings(&mut self, place: &Place) -> Vec<Place> {
        let (mut spellings, mut route, mut depth) = (Vec::new(), Route::new(), 0);
        self.descend(place, |disk, at, name| {
            for namesake in disk.namesakes(at, &place[depth]) {
                let mut spelling = place.clone();
                spelling.0[depth] = Name::new(&namesake);
                spellings.push(spelling);
            }
            depth += 1;
            disk.walk(at, name.as_ref(), None, &mut route).ok()
        });
        spellings
    }

    /// The names in a directory that `name` may be, though looking it up does not find their files.
    fn namesakes(&mut self, directory: Node, name: &Name) -> Vec<OsString> {
        let mut alike = self.listing(directory).get(name.trimmed_key()).cloned().unwrap_or_default();
        let name = name.stored();
        if alike.iter().any(|listed| listed == name) {
            alike = vec![name.into()];
        }
        // Only normalisation goes stale, and it joins no two ASCII names.
        alike.retain(|listed| !(listed.is_ascii() && name.is_ascii()));
        let uncached: Vec<_> = alike.iter().filter_map(|listed| never_cached(listed)).collect();
        let mut id = |name: &OsStr| {
            let node = self.child(directory, name);
            self.id(node)
        };
        let mut files = vec![None, id(name)];
        let finds_another = |other: &OsString| {
            let file = id(other);
            let is_new = !files.contains(&file);
            files.push(file);
            is_new
        };
        alike.into_iter().chain(uncached).filter(finds_another).collect()
    }

    fn listing(&mut self, directory: Node) -> &Listing {
        self.listings.entry(directory).or_insert_with(|| {
            let mut listing = Listing::new();
            for name in list(&self.entries[directory.0].path) {
                listing.entry(Name::new(&name).trimmed_key().into()).or_default().push(name);
            }
            listing
        })
    }
}

/// HFS+ lists a name composed, and that very spelling may be the stale one. With a joiner before
/// its last character it is the same name there, and the driver never finds it in the cache:
/// `hfsplus_compare_dentry` (Linux, `fs/hfsplus/unicode.c`) skips U+200D on one side at a time, and
/// stops as soon as either side has read its last character.
fn never_cached(name: &OsStr) -> Option<OsString> {
    let mut text = name.to_str()?.to_owned();
    let last = text.pop()?;
    Some(format!("{text}\u{200d}{last}").into())
}

fn list(directory: &Path) -> impl Iterator<Item = OsString> {
    directory.read_dir().into_iter().flatten().map_while(Result::ok).map(|entry| entry.file_name())
}
