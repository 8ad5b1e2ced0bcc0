//! New names that could become an absent deny, though they do not share its key.

use std::path::Path;

use super::{Located, Spelling};
use crate::Reason;
use crate::path::{Deny, Disk, Name, Place, Polarity, keys};

impl Located<'_> {
    /// Judges each name that creating a path would make.
    pub fn judge_new_names(&self, spelling: &Spelling, disk: &mut Disk) -> Result<(), Reason> {
        let (path, existing) = (&*spelling.place, spelling.existing);
        if existing == path.len() {
            return Ok(());
        }
        let is_undecodable = |at: &usize| path[*at].stored().to_str().is_none();
        let undecodable = |at: usize, deny: &Path| {
            Err(Reason::UndecodableName { name: path[at].stored().into(), deny: deny.into() })
        };
        let has_undecodable = (existing..path.len()).any(|at| is_undecodable(&at));
        // A full-width tilde is a spelling of one.
        let may_look_short = |byte: &u8| *byte == b'~' || !byte.is_ascii();
        let at_risk = self.places().filter(|(_, place)| {
            has_undecodable || place.as_os_str().as_encoded_bytes().iter().any(may_look_short)
        });
        for (rule, place) in at_risk.filter(|_| !spelling.is_for_patterns) {
            let place = Place::of(place);
            let found = disk.existing(&place);
            if !spelling.speaks_for(&place) || !found.last().is_some_and(|&last| disk.is_directory(last)) {
                continue;
            }
            let shared = path.iter().zip(&*place).take_while(|(a, b)| Deny::same(a, b)).count();
            for at in existing.max(found.len())..path.len().min(place.len()).min(shared + 1) {
                if is_undecodable(&at) {
                    return undecodable(at, rule.text());
                } else if could_be_shortened_to(&path[at], &place[at]) {
                    return Err(Reason::ShortName {
                        name: path[at].stored().into(),
                        deny: rule.text().into(),
                    });
                }
            }
        }
        for (rule, depth, _) in self.above(spelling).filter(|_| has_undecodable) {
            let Some(patterns) = &rule.patterns else { continue };
            for at in (existing.max(depth)..path.len()).filter(is_undecodable) {
                if let Some(index) = patterns.matcher.find(&keys(&path[depth..at]), |made| made.goes_on) {
                    return undecodable(at, &patterns.texts[index]);
                }
            }
        }
        Ok(())
    }
}

/// An 8.3 alias may be a hash of all but the name's first letter or digit.
fn could_be_shortened_to(name: &Name, alias: &Name) -> bool {
    let first = name.stored().as_encoded_bytes().iter().find(|byte| !matches!(byte, b'.' | b' '));
    alias.looks_short()
        && first
            .is_none_or(|first| !first.is_ascii_alphanumeric() || first.eq_ignore_ascii_case(&alias.key()[0]))
}
