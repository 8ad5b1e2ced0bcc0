//! The cases that are written down rather than generated.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::Deserialize;

use crate::{Case, Residual};

/// A case from `data/cases.toml`.
#[derive(Clone, Debug, Deserialize)]
pub struct Curated {
    /// Its key in the file.
    #[serde(skip)]
    pub id: String,
    /// What it shows.
    pub about: String,
    /// Where the fault was first reported, if it was another project's.
    pub source: Option<String>,
    /// The residuals that it must show. A run fails if one stops showing.
    #[serde(default)]
    pub shows: BTreeMap<Residual, ShownBy>,
    /// The case itself.
    #[serde(flatten)]
    pub case: Case,
}

/// Where a residual must show.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ShownBy {
    /// Under these sandboxes; with none, against the reference gate.
    #[serde(default)]
    pub under: Vec<String>,
    /// On these volumes; with none, on every volume that can hold the case.
    #[serde(default)]
    pub on: Vec<String>,
    /// But not on these.
    #[serde(default)]
    pub not_on: Vec<String>,
}

/// All curated cases, by id.
pub fn curated() -> &'static [Curated] {
    static CASES: LazyLock<Vec<Curated>> = LazyLock::new(|| {
        let cases: BTreeMap<String, Curated> =
            toml::from_str(include_str!("../data/cases.toml")).expect("a test parses the embedded cases");
        cases.into_iter().map(|(id, case)| Curated { id, ..case }).collect()
    });
    &CASES
}

#[cfg(test)]
mod tests {
    #[test]
    fn every_curated_case_has_a_grant_and_a_tree_that_can_be_built() {
        assert!(!super::curated().is_empty());
        for curated in super::curated() {
            assert!(!curated.case.setting.grant.is_empty(), "{}", curated.id);
            assert_eq!(curated.case.setting.tree.in_build_order().err(), None, "{}", curated.id);
        }
    }
}
