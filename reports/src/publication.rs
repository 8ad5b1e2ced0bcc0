//! A report, as the files that it is written to.

use std::fs;
use std::path::Path;

use respell_corpus::Name;

use crate::record::{self, Record, StoreError, Stored};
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

/// Why a report was not written.
#[derive(Debug, thiserror::Error)]
pub enum WriteError {
    /// The directory has a site of someone else's.
    #[error("{0} is not a page that respell wrote, and would be lost; choose another --out")]
    Occupied(Name),
    /// A file could not be written.
    #[error(transparent)]
    Store(#[from] StoreError),
}

impl Publication<'_> {
    /// Writes the site, `summary.md`, `junit.xml` and `claims.json` into a directory.
    pub fn write(&self, out: &Path) -> Result<(), WriteError> {
        check_vacant(out)?;
        let others = [("summary.md", markdown::summary(self)), ("junit.xml", junit::document(self.record))];
        let others = others.map(|(name, text)| (name.to_owned(), text));
        for (name, text) in site::files(self).into_iter().chain(others) {
            record::save_text(&out.join(name), &text)?;
        }
        let claims = std::collections::BTreeMap::from([("claims", &self.survey.claims)]);
        Ok(record::save(&out.join("claims.json"), &Stored::new(claims))?)
    }

    /// The answer, in two lines.
    pub fn in_brief(&self) -> String {
        format!("{}.\n{}", wording::answer(self.record), wording::claim_totals(&self.survey))
    }

    /// A volume's recording.
    pub fn recording(&self, id: &str) -> Option<&Recording> {
        self.recordings.iter().copied().find(|recording| recording.id() == id)
    }
}

/// Refuses a directory whose first page is not a report's.
pub fn check_vacant(out: &Path) -> Result<(), WriteError> {
    let index = out.join(site::FIRST_PAGE);
    match fs::read(&index) {
        Ok(page) if !String::from_utf8_lossy(&page).contains(site::GENERATOR) => {
            Err(WriteError::Occupied(Name::from(&index)))
        }
        _ => Ok(()),
    }
}
