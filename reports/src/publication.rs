//! What a report shows.

use std::path::PathBuf;

use crate::answer::Answer;
use crate::record::Record;
use crate::recording::Recording;
use crate::scenarios::Scenarios;
use crate::survey::Survey;
use crate::wording;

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
    /// The directory that it is written to, as the user named it.
    pub out: PathBuf,
    /// The flags that a finding's file does not hold. A record is anyone's, so they are known only to its run.
    pub replay_flags: Option<String>,
}

impl Publication<'_> {
    /// The answer and the claims, in a few lines.
    pub fn in_brief(&self, has_run: bool) -> String {
        format!("{}{}", self.answer(has_run), wording::claim_totals(&self.survey))
    }

    /// A volume's recording.
    pub fn recording(&self, id: &str) -> Option<&Recording> {
        self.recordings.iter().copied().find(|recording| recording.id() == id)
    }

    pub(crate) fn answer(&self, has_run: bool) -> Answer {
        if has_run { Answer::of(self.record) } else { Answer::of_no_run() }
    }
}
