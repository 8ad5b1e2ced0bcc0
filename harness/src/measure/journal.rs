//! What a worker has done so far, kept outside it so that a hang, a crash or Ctrl-C loses little.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::io::{self, Read, Write};
use std::path::Path;

use respell_corpus::sweep::{PairResult, Partition};
use respell_corpus::{Name, Provenance};
use serde::{Deserialize, Serialize};

use super::workspace::JOURNAL;

/// A stretch of a plan: so many names into a batch, or into the pairs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Position {
    pub batch: Option<usize>,
    pub asked: usize,
}

/// One line of the journal.
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Event {
    Mounted(Provenance),
    /// The search for names that spin has begun. It is made once, even if it does not end.
    Screening,
    Reached(Position),
    /// Written for each name, but only in a stretch where a worker has died.
    Asking(Name),
    Hung(Name),
    /// The guest was lost.
    Died,
    Tried(Vec<PairResult>),
    Filled(usize, Partition),
}

/// The sum of the events.
#[derive(Debug, Default)]
pub struct Progress {
    pub provenance: Option<Provenance>,
    pub screened: bool,
    pub hung: BTreeSet<Name>,
    /// The stretch in which the last guest was lost for an unknown cause.
    pub suspect: Option<Position>,
    pub pair_results: Option<Vec<PairResult>>,
    pub partitions: BTreeMap<usize, Partition>,
    position: Option<Position>,
    asking: Option<Name>,
}

impl Progress {
    fn apply(&mut self, event: Event) {
        let (position, asking) = (self.position.take(), self.asking.take());
        match event {
            Event::Mounted(provenance) => self.provenance = Some(provenance),
            Event::Screening => self.screened = true,
            Event::Reached(position) => self.position = Some(position),
            Event::Asking(name) => self.asking = Some(name),
            Event::Hung(name) => self.hung.extend([name]),
            Event::Died if asking.is_some() => self.hung.extend(asking),
            Event::Died => self.suspect = position.or(self.suspect),
            Event::Tried(pair_results) => self.pair_results = Some(pair_results),
            Event::Filled(batch, partition) => self.partitions.extend([(batch, partition)]),
        }
    }
}

/// The file, one JSON event a line.
pub struct Journal(File);

impl Journal {
    /// Opens a workspace's journal, and drops a last line that was cut short.
    pub fn open(workspace: &Path) -> io::Result<(Self, Progress)> {
        let mut file = File::options().read(true).append(true).create(true).open(workspace.join(JOURNAL))?;
        let mut text = Vec::new();
        file.read_to_end(&mut text)?;
        let (mut progress, mut sound) = (Progress::default(), 0);
        for line in text.split_inclusive(|&byte| byte == b'\n').filter(|line| line.ends_with(b"\n")) {
            let Ok(event) = serde_json::from_slice(line) else { break };
            progress.apply(event);
            sound += line.len();
        }
        if sound < text.len() {
            truncate(workspace, sound)?;
        }
        Ok((Self(file), progress))
    }

    /// Forgets all that a workspace's journal holds.
    pub fn clear(workspace: &Path) -> io::Result<()> {
        truncate(workspace, 0)
    }

    pub fn write(&self, event: &Event) -> io::Result<()> {
        let mut line = serde_json::to_vec(event)?;
        line.push(b'\n');
        (&self.0).write_all(&line)
    }
}

/// Windows will not shorten a file through a handle that appends.
fn truncate(workspace: &Path, length: usize) -> io::Result<()> {
    let file = File::options().write(true).create(true).truncate(false).open(workspace.join(JOURNAL))?;
    file.set_len(length as u64)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn after(workspace: &Path, events: &[Event]) -> Progress {
        let (journal, _) = Journal::open(workspace).unwrap();
        events.iter().for_each(|event| journal.write(event).unwrap());
        Journal::open(workspace).unwrap().1
    }

    #[test]
    fn one_death_marks_the_stretch_and_a_second_names_the_input() {
        let workspace = tempfile::tempdir().unwrap();
        let stretch = Position { batch: Some(0), asked: 4096 };
        let first = after(workspace.path(), &[Event::Reached(stretch), Event::Died]);
        assert_eq!((first.suspect, first.hung.len()), (Some(stretch), 0));

        let asking = |name: &str| Event::Asking(name.into());
        let second =
            after(workspace.path(), &[Event::Reached(stretch), asking("a"), asking("b"), Event::Died]);
        assert_eq!(Vec::from_iter(second.hung), ["b".into()]);
    }

    #[test]
    fn a_line_cut_short_costs_only_itself() {
        let workspace = tempfile::tempdir().unwrap();
        std::fs::write(workspace.path().join(JOURNAL), "{\"hung\":\"a\"}\n{\"hung\":\"b").unwrap();
        let progress = after(workspace.path(), &[Event::Hung("c".into())]);
        assert_eq!(Vec::from_iter(progress.hung), ["a".into(), "c".into()]);
    }
}
