//! What differs between two sweeps of a volume, in the questions that both asked.

use std::collections::BTreeSet;

use respell_corpus::Name;
use respell_corpus::sweep::{FrameResult, Members, PairOutcome, PairResult, Span};

use super::{Recording, write};

impl Recording {
    /// The findings that only this recording has, each after `- `, and those that only `newer` has, after `+ `.
    ///
    /// A simulated volume is not held to a driver's stale lookups, nor to the names on which it hung.
    pub fn drift(&self, newer: &Self) -> Vec<String> {
        let (before, after) = (self.findings_shared_with(newer), newer.findings_shared_with(self));
        let gone = before.difference(&after).map(|finding| format!("- {finding}"));
        gone.chain(after.difference(&before).map(|finding| format!("+ {finding}"))).collect()
    }

    fn findings_shared_with(&self, other: &Self) -> BTreeSet<String> {
        let is_simulated = self.provenance().is_simulated() || other.provenance().is_simulated();
        let pair_results = self.pair_results().iter().filter_map(|result| {
            let twin = other
                .pair_results()
                .iter()
                .find(|t| (&t.first, &t.second) == (&result.first, &result.second))?;
            Some(format!("pair {}", write::json(&as_asked_of(twin, result.clone(), is_simulated))))
        });
        let tables = self.tables().filter_map(|table| {
            let twin = other.table(table.frame)?;
            let (asked, hung) = (twin.asked(), [&table.found.hung, &twin.found.hung]);
            let is_excused = |member: &Name| is_simulated && hung.iter().any(|hung| hung.contains(member));
            Some(findings(table, |member| asked.contains(member) && !is_excused(member)))
        });
        pair_results.chain(tables.flatten()).collect()
    }
}

/// A cold lookup is not possible everywhere.
fn as_asked_of(twin: &PairResult, mut result: PairResult, is_simulated: bool) -> PairResult {
    if let (PairOutcome::Created(seen), PairOutcome::Created(twin)) = (&mut result.outcome, &twin.outcome) {
        seen.cold = seen.cold.take().filter(|_| twin.cold.is_some());
        if is_simulated {
            seen.primed = seen.warm.clone();
        }
    }
    result
}

/// A table's findings about the shared members, one a line.
fn findings(table: &FrameResult, shared: impl Fn(&Name) -> bool) -> Vec<String> {
    let (frame, found) = (table.frame, &table.found);
    let within = |members: &Members| members.iter().filter(|member| shared(member)).collect::<Members>();
    let classes = found.classes.iter().map(within).filter(|class| class.len() > 1);
    let mut lines: Vec<_> = classes.map(|class| format!("{frame} same {class}")).collect();

    let is_shared = |(a, b): &&(Name, Name)| shared(a) && shared(b);
    let one_way = found.one_way.iter().filter(is_shared);
    lines.extend(one_way.map(|(a, b)| format!("{frame} one-way {} {}", Span::of(a), Span::of(b))));

    let refused = found.refused.iter().map(|(error, members)| (format!("refused {error}"), members));
    for (keyword, members) in
        refused.chain([("blocked".into(), &found.blocked), ("hung".into(), &found.hung)])
    {
        lines.extend(within(members).spans().iter().map(|span| format!("{frame} {keyword} {span}")));
    }
    lines
}
