//! Files that have another link inside a deny. Only a search of the denied places can find them.

use std::collections::HashMap;
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, SystemTime};

use super::{Located, Next, Search};
use crate::Reason;
use crate::path::{Disk, Place, Unresolvable};
use crate::sys::{self, FileId, Kind, Object};

/// File times come from a clock that is up to one tick of the kernel behind.
const CLOCK_LAG: Duration = Duration::from_millis(20);

/// The last search, which is made when it is first needed.
#[derive(Debug, Default)]
pub struct HardLinks(Mutex<Option<DeniedFiles>>);

#[derive(Debug)]
struct DeniedFiles {
    /// Since 1970.
    searched: Duration,
    /// Each with its deny.
    files: HashMap<FileId, Arc<Path>>,
    /// Why there may be more.
    gap: Option<Reason>,
}

impl HardLinks {
    /// Judges the file at `reached`. One that has changed since the search may have gained a link, and
    /// starts another.
    pub fn judge(&self, file: &Object, reached: &Place, denies: &Located) -> Result<(), Reason> {
        if file.links < 2 || file.kind == Kind::Directory {
            return Ok(());
        }
        let mut last = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        last.take_if(|last| file.changed + CLOCK_LAG >= last.searched);
        let denied = last.get_or_insert_with(|| DeniedFiles::search(denies));
        if let Some(deny) = denied.files.get(&file.id) {
            return Err(Reason::Aliased { reached: reached.to_path(), deny: deny.to_path_buf() });
        }
        let unseen = denies.unseen.map(|(rule, cause)| rule.unresolvable(cause));
        unseen.or_else(|| denied.gap.clone()).map_or(Ok(()), Err)
    }
}

impl DeniedFiles {
    fn search(denies: &Located) -> Self {
        let searched = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
        let (mut files, mut gap) = (HashMap::new(), None);
        let (mut search, mut disk) = (Search::default(), Disk::new());
        for (rule, place) in denies.places() {
            let deepest = disk.deepest(place);
            if !disk.is_directory(deepest) {
                continue;
            }
            let mut outcome = Ok(());
            let mut note = |path: &Path, is_directory: bool, deny: &Arc<Path>| {
                match if is_directory { Ok(None) } else { sys::lookup(path) } {
                    Ok(file) => files.extend(file.map(|file| (file.id, Arc::clone(deny)))),
                    Err(error) => outcome = Err(Unresolvable::Lookup(error.kind())),
                }
                Next::Enter
            };
            let listed = match &rule.patterns {
                Some(patterns) => search.matches(&patterns.matcher, place, &[], |found| {
                    note(found.path, found.is_directory, &patterns.texts[found.pattern])
                }),
                None => {
                    let deny = rule.text().into();
                    search.below(place, &[], |_, path, is_directory| note(path, is_directory, &deny))
                }
            };
            gap = gap.or(listed.and(outcome).err().map(|cause| rule.unresolvable(cause)));
        }
        Self { searched, files, gap }
    }
}
