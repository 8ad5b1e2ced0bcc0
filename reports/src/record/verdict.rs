//! What a record comes to. Every rendering and every exit code takes it from here.

use std::collections::BTreeSet;

use respell_corpus::volume::SIMULATED;
use respell_corpus::{Access, Evidence};
use serde::Serialize;

use super::{Finding, FindingKind, Platform, PlatformKind, Record, Waiver};
use crate::text::{inert, some_of};

/// So many volumes are named in a sentence.
const NAMED: usize = 4;

/// What a run comes to.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(tag = "verdict", content = "doubts", rename_all = "kebab-case")]
pub enum RunVerdict {
    /// Nothing fails it, and something could have.
    Passed,
    /// A finding fails it.
    Failed,
    /// Nothing fails it, but it lacks the evidence for a pass.
    Inconclusive(Vec<Doubt>),
}

/// Evidence that a run lacks.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Doubt {
    /// What is lacking.
    pub reason: String,
    /// How to get it.
    pub remedy: String,
}

impl RunVerdict {
    /// The verdict in one lowercase word, as a record has it.
    pub fn word(&self) -> &'static str {
        match self {
            Self::Passed => "passed",
            Self::Failed => "failed",
            Self::Inconclusive(_) => "inconclusive",
        }
    }
}

impl Record {
    /// What it comes to. This is worked out from the findings and the counts, and never read from a file.
    pub fn verdict(&self) -> RunVerdict {
        if self.fails() {
            return RunVerdict::Failed;
        }
        let doubts = [
            self.unfinished(),
            self.nothing_forbidden(),
            self.few_denies_taken(),
            self.nothing_served(),
            self.nothing_folds(),
            self.unsettled(),
        ];
        match Vec::from_iter(doubts.into_iter().flatten()) {
            doubts if doubts.is_empty() => RunVerdict::Passed,
            doubts => RunVerdict::Inconclusive(doubts),
        }
    }

    /// Whether a finding could have shown on each platform that ran, so that its absence means something.
    pub fn shows_something(&self) -> bool {
        self.fails() || self.nothing_forbidden().is_none() && self.nothing_served().is_none()
    }

    fn unfinished(&self) -> Option<Doubt> {
        let is_cut_short = |it: &&Platform| it.skipped.as_ref().is_some_and(|skipped| skipped.unfinished);
        Some(Doubt {
            reason: format!("the run ended before {} did", ids(self.platforms.iter().filter(is_cut_short))?),
            remedy: "run what is missing, and merge the two with `respell report`".into(),
        })
    }

    fn nothing_forbidden(&self) -> Option<Doubt> {
        // A replay of anything but a hole is about a harmless access.
        let needs_forbidden = self.replays.is_none_or(|kind| kind == FindingKind::Hole);
        let shows_nothing =
            |it: &&Platform| if needs_forbidden { it.counts.forbidden } else { it.counts.cases } == 0;
        let idle: Vec<_> = self.ran().filter(shows_nothing).collect();
        let what = if needs_forbidden { "no forbidden access" } else { "no case" };
        let reason = match ids(idle.iter().copied()) {
            Some(ids) => format!("{what} was judged on {ids}"),
            None if self.volumes_that_ran().next().is_none() => "no case ran live".into(),
            None => return None,
        };
        let remedy = if idle.iter().any(|it| it.counts.declined > 0) {
            "have the gate or launcher take more of the grants that it is given"
        } else if self.replays.is_some() {
            "replay it on a volume that takes its names as the finding's did"
        } else {
            "run more cases, on a volume that can hold their trees"
        };
        Some(Doubt { reason, remedy: remedy.into() })
    }

    /// About half the cases under a deny are forbidden by it, so this asks that half its grants be taken.
    fn few_denies_taken(&self) -> Option<Doubt> {
        let is_untested =
            |it: &&Platform| it.counts.forbidden > 0 && it.counts.declined_denies > 2 * it.counts.denied;
        Some(Doubt {
            reason: format!(
                "most denies went untested on {}, as their grants were not taken",
                ids(self.ran().filter(is_untested))?
            ),
            remedy: "take grants that have denies; a gate with none says \"denies\":false in its hello"
                .into(),
        })
    }

    fn nothing_served(&self) -> Option<Doubt> {
        let idle = || {
            self.ran()
                .filter(|_| self.replays.is_none())
                .flat_map(|it| it.served.iter().map(move |served| (it, served)))
        };
        let (platform, (access, _)) = idle().find(|(_, (_, count))| **count == 0)?;
        let refusal = self
            .findings
            .iter()
            .find(|it| it.volume == platform.id && it.access == *access && !it.sent.is_empty());
        let example =
            refusal.map(|it| inert(&format!(" (to {} it said: {})", it.sent, it.detail))).unwrap_or_default();
        Some(Doubt {
            reason: format!(
                "the program made no harmless {access} that it was asked for on {}",
                inert(&platform.id)
            ),
            remedy: format!("check its command{example}"),
        })
    }

    /// A run that was to cover every volume, and could ask about none that folds, live or from a recording.
    fn nothing_folds(&self) -> Option<Doubt> {
        let volumes = || self.platforms.iter().filter(|it| it.kind == PlatformKind::Volume);
        let needs_one = self.ran().any(|it| it.counts.denied > 0 || it.served.contains_key(&Access::Write));
        let has_one = volumes().any(|it| it.evidence != Evidence::Skipped && it.folds != Some(false));
        let is_survey = volumes().any(|it| it.skipped.as_ref().is_some_and(|skipped| !skipped.unfinished));
        (needs_one && !has_one && is_survey).then(|| Doubt {
            reason: "no volume that folds names could run here".into(),
            remedy:
                "`respell doctor` says what one needs; or name the volumes that matter to you with --volume"
                    .into(),
        })
    }

    fn unsettled(&self) -> Option<Doubt> {
        let ran: Vec<_> = self.volumes_that_ran().collect();
        let is_open = |hole: &&Finding| {
            let stands_in = |volume: &Platform| {
                hole.waiver == Some(Waiver::NotLexical)
                    || volume.id.trim_start_matches(SIMULATED) == hole.volume
            };
            let settles = |volume: &&Platform| stands_in(volume) && hole.cause.0.is_subset(&volume.causes);
            hole.is_open_prediction() && !ran.iter().any(settles)
        };
        let open: Vec<_> = self.findings.iter().filter(is_open).collect();
        let first = &open.first()?.volume;
        let causes: BTreeSet<_> = open.iter().map(|hole| hole.cause.to_string()).collect();
        let volumes: BTreeSet<_> = open.iter().map(|hole| &hole.volume).collect();
        let skipped = self.platforms.iter().find(|it| it.id == *first).and_then(|it| it.skipped.as_ref());
        let how = skipped.map(|it| inert(&format!(" (for {first}: {})", it.remedy))).unwrap_or_default();
        Some(Doubt {
            reason: format!(
                "holes ({}) are predicted on {}, and no volume of this run could settle them",
                some_of(&causes, usize::MAX),
                some_of(volumes, NAMED)
            ),
            remedy: format!("run those volumes live{how}, or name the ones that matter to you with --volume"),
        })
    }

    /// The platforms on which cases were performed.
    pub fn ran(&self) -> impl Iterator<Item = &Platform> {
        self.platforms.iter().filter(|platform| platform.evidence.is_performed())
    }

    pub(crate) fn volumes_that_ran(&self) -> impl Iterator<Item = &Platform> {
        self.ran().filter(|platform| platform.kind == PlatformKind::Volume)
    }
}

fn ids<'a>(platforms: impl Iterator<Item = &'a Platform>) -> Option<String> {
    Some(some_of(platforms.map(|platform| &platform.id), NAMED)).filter(|ids| !ids.is_empty())
}
