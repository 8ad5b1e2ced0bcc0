//! Uniting two grants.

use std::collections::HashSet;
use std::hash::Hash;

use super::{Effect, ExecRule, ExecTarget, FsRules, Grant};
use crate::path::{Name, Place};

impl Grant {
    /// This grant with the rules of `extension` added, denies as well as allows.
    ///
    /// A section that this grant lacks stays absent, since it already restricts nothing. An allowed
    /// `exec` directory is dropped if a denied one is the same under some spelling: the deny would
    /// win the tie, and the allow would only mislead.
    ///
    /// ```
    /// use respell_gate::{FsRules, Grant};
    ///
    /// let reading = |path: &str| Grant { fs: Some(FsRules { read: vec![path.into()], ..FsRules::default() }), exec: None };
    /// assert_eq!(reading("~/a").widen(&reading("~/b")).fs.unwrap().read.len(), 2);
    /// assert_eq!(Grant::default().widen(&reading("~/b")), Grant::default());
    /// ```
    #[must_use]
    pub fn widen(&self, extension: &Self) -> Self {
        let none = FsRules::default();
        let more = extension.fs.as_ref().unwrap_or(&none);
        let fs = self.fs.as_ref().map(|base| FsRules {
            read: unite(&base.read, &more.read),
            write: unite(&base.write, &more.write),
            deny: unite(&base.deny, &more.deny),
        });
        let more = extension.exec.as_deref().unwrap_or_default();
        Self { fs, exec: self.exec.as_ref().map(|base| evict(unite(base, more))) }
    }
}

fn unite<T: Clone + Eq + Hash>(base: &[T], more: &[T]) -> Vec<T> {
    let mut seen = HashSet::new();
    base.iter().chain(more).filter(|&rule| seen.insert(rule)).cloned().collect()
}

fn evict(mut rules: Vec<ExecRule>) -> Vec<ExecRule> {
    let directory = |rule: &ExecRule, effect| match &rule.target {
        ExecTarget::Dir(path) if rule.effect == effect => {
            Some(Place::written(path)?.iter().map(Name::key).collect::<Vec<_>>().join(&b'/'))
        }
        _ => None,
    };
    let denied: HashSet<_> = rules.iter().filter_map(|rule| directory(rule, Effect::Deny)).collect();
    rules.retain(|rule| directory(rule, Effect::Allow).is_none_or(|keys| !denied.contains(&keys)));
    rules
}
