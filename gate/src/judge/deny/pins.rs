//! What may not be moved, because a deny depends on it.

use std::path::Path;

use super::{Located, Next, Rule, Search, Spelling};
use crate::Reason;
use crate::path::{Deny, Disk, Last, Place, Polarity, keys};

fn pinned(deny: &Path) -> Result<(), Reason> {
    Err(Reason::Pinned { deny: deny.into() })
}

impl Located<'_> {
    /// Refuses an ancestor of a deny, a name met in resolving one, and a name that a pattern leads
    /// through, as `**/.git/config` does through any `.git`.
    pub fn judge_move(&self, spelling: &Spelling, disk: &mut Disk) -> Result<(), Reason> {
        let judge = |rule: &Rule, place: &Place| {
            let leads_there = Deny::starts_with(place, &spelling.place) && spelling.speaks_for(place);
            if leads_there && !spelling.is_for_patterns { pinned(rule.text()) } else { Ok(()) }
        };
        self.places().try_for_each(|(rule, place)| judge(rule, &Place::of(place)))?;
        for rule in &self.indirect {
            let route = disk.resolve(&rule.path, Last::Followed);
            // Each straight descent is a single path, whose prefixes are all judged at once.
            let descents = route.visited.chunk_by(|&above, &below| disk.parent(below) == above);
            let ends = descents.filter_map(<[_]>::last).map(|&end| disk.place(end));
            ends.chain([route.reached(disk)]).try_for_each(|place| judge(rule, &place))?;
        }
        for (rule, depth, _) in self.above(spelling) {
            if let Some(patterns) = &rule.patterns
                && let Some(index) =
                    patterns.matcher.find(&keys(&spelling.place[depth..]), |made| made.names_last)
            {
                return pinned(&patterns.texts[index]);
            }
        }
        Ok(())
    }

    /// Refuses if a pattern would match something in `directory`, were that at `spelling`.
    pub fn judge_contents(&self, directory: &Path, spelling: &Spelling) -> Result<(), Reason> {
        for (rule, depth, _) in self.above(spelling) {
            let Some(patterns) = &rule.patterns else { continue };
            let mut matched = None;
            let searched =
                Search::default().matches(&patterns.matcher, directory, &spelling.place[depth..], |found| {
                    matched = Some(found.pattern);
                    Next::Stop
                });
            if let Some(index) = matched {
                return pinned(&patterns.texts[index]);
            }
            searched.map_err(|cause| rule.unresolvable(cause))?;
        }
        Ok(())
    }
}
