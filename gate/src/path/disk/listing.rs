//! What only a directory's listing can say, where a lookup is not to be trusted.

use std::collections::HashMap;
use std::ffi::{OsStr, OsString};
use std::io;

use super::{Disk, Last, Node, Unresolvable};
use crate::key::deny::file_part;
use crate::limits::MAX_LINKS;
use crate::path::{Deny, Name, Place, Polarity};
use crate::sys;

/// A directory's names, by their keys.
pub type Listing = HashMap<Box<[u8]>, Vec<OsString>>;

impl Disk {
    /// Whether bytes that are not UTF-8 found a file that its directory lists under another name.
    ///
    /// Drivers decode such bytes as they please, so they have no key, and exfat-fuse gives each
    /// spelling its own inode number. Nothing then says which file it is.
    pub(super) fn is_undecodable_alias(&mut self, node: Node) -> bool {
        cfg!(unix) && self.name(node).to_str().is_none() && !self.is_listed(node)
    }

    /// Whether its directory lists an entry just as it is spelled.
    pub(super) fn is_listed(&mut self, node: Node) -> bool {
        let name = Name::new(self.name(node));
        self.listed_like(self.parent(node), &name).iter().any(|listed| listed == name.stored())
    }

    /// Whether the last directory that exists of a place is on a volume whose lookups can be stale.
    pub fn may_be_stale(&mut self, place: &Place) -> bool {
        let Some(directory) = self.existing(place).into_iter().rfind(|&node| self.is_directory(node)) else {
            return false;
        };
        let path = &self.entries[directory.0].path;
        *self.stale_directories.entry(directory).or_insert_with(|| sys::has_stale_lookups(path))
    }

    /// The places, other than these, that they would resolve to if no lookup were stale.
    ///
    /// A name that was looked up once may stay absent, or keep its old file, after it has been made
    /// in another spelling. So each spelling that is listed in its stead is followed too.
    pub fn hidden_places(&mut self, mut places: Vec<Place>) -> Result<Vec<Place>, Unresolvable> {
        let known = places.len();
        for next in 0.. {
            // Links among such names can lead on for ever.
            if places.len() > MAX_LINKS {
                return Err(Unresolvable::TooManyLinks);
            }
            let Some(place) = places.get(next) else { break };
            for spelling in self.listed_spellings(place) {
                let end = self.resolve(&spelling.to_path(), Last::Followed).lenient_end(self);
                places.extend(end.ok().filter(|end| !places.contains(end)));
            }
        }
        Ok(places.split_off(known))
    }

    /// The place, with one of its names at a time replaced by a namesake.
    fn listed_spellings(&mut self, place: &Place) -> Vec<Place> {
        let (mut spellings, mut depth) = (Vec::new(), 0);
        self.descend(place, |disk, at, name| {
            for namesake in disk.namesakes(at, name) {
                let mut spelling = place.clone();
                spelling.0[depth] = Name::new(&namesake);
                spellings.push(spelling);
            }
            depth += 1;
            disk.follow(at, name)
        });
        spellings
    }

    /// The names in a directory that `name` may be, though looking it up does not find their files.
    fn namesakes(&mut self, directory: Node, name: &Name) -> Vec<OsString> {
        let mut alike = self.listed_like(directory, name);
        let name = name.stored();
        if alike.iter().any(|listed| listed == name) {
            alike = vec![name.into()];
        }
        // On most such drivers only normalisation goes stale, and it joins no two ASCII names.
        let is_apart = |listed: &OsString| listed.is_ascii() && name.is_ascii();
        if alike.iter().any(is_apart) && !sys::has_stale_case(&self.entries[directory.0].path) {
            alike.retain(|listed| !is_apart(listed));
        }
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

    /// The listed names that a deny takes for `name`.
    fn listed_like(&mut self, directory: Node, name: &Name) -> Vec<OsString> {
        let alike = self.listing(directory).ok().and_then(|listing| listing.get(file_part(name.key())));
        alike.into_iter().flatten().filter(|listed| Deny::same(&Name::new(listed), name)).cloned().collect()
    }

    pub(super) fn listing(&mut self, directory: Node) -> Result<&Listing, io::ErrorKind> {
        let list = || -> io::Result<Listing> {
            let mut listing = Listing::new();
            for entry in self.entries[directory.0].path.read_dir()? {
                let name = entry?.file_name();
                listing.entry(file_part(Name::new(&name).key()).into()).or_default().push(name);
            }
            Ok(listing)
        };
        let listing = self.listings.entry(directory).or_insert_with(|| list().map_err(|error| error.kind()));
        listing.as_ref().map_err(|&kind| kind)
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
