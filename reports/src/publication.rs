//! A report, as the files that it is written to.

use std::collections::BTreeMap;
use std::path::PathBuf;

use crate::answer::Answer;
use crate::record::{Record, Stored, to_json};
use crate::recording::Recording;
use crate::scenarios::Scenarios;
use crate::survey::Survey;
use crate::{junit, markdown, site, wording};

/// All that a report shows.
pub struct Publication<'a> {
    /// The run, or several merged.
    pub record: &'a Record,
    /// One for each swept volume of the survey.
    pub recordings: Vec<&'a Recording>,
    /// The run's curated cases, over the committed ones.
    pub scenarios: Scenarios,
    /// What follows from the two.
    pub survey: Survey,
}

impl Publication<'_> {
    /// `summary.md`, `junit.xml`, `claims.json` and the site, each with its path in an output directory.
    pub(crate) fn files(&self, has_run: bool) -> Vec<(PathBuf, String)> {
        let answer = self.answer(has_run);
        let others = [
            ("summary.md".into(), markdown::summary(self, &answer)),
            ("junit.xml".into(), junit::document(self.record, &answer)),
            ("claims.json".into(), to_json(&Stored::new(BTreeMap::from([("claims", &self.survey.claims)])))),
        ];
        others.into_iter().chain(site::files(self, &answer)).map(|(name, text)| (name.into(), text)).collect()
    }

    /// The answer and the claims, in a few lines.
    pub fn in_brief(&self, has_run: bool) -> String {
        format!("{}{}", self.answer(has_run), wording::claim_totals(&self.survey))
    }

    /// A volume's recording.
    pub fn recording(&self, id: &str) -> Option<&Recording> {
        self.recordings.iter().copied().find(|recording| recording.id() == id)
    }

    fn answer(&self, has_run: bool) -> Answer {
        if has_run { Answer::of(self.record) } else { Answer::of_no_run() }
    }
}
