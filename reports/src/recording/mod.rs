//! What live sweeps found, as the text files that `respell sweep` writes.
//!
//! The committed ones are embedded, and each part of one is parsed when it is first asked for.
//!
//! ```
//! use respell_corpus::VolumeId;
//! use respell_corpus::sweep::Answer;
//! use respell_reports::recording;
//!
//! let ntfs = recording::get(VolumeId::Ntfs3g).unwrap();
//! assert_eq!(ntfs.answer(&".env".into(), &".ENV".into()), Answer::Merged);
//! assert_eq!(ntfs.answer(&"x\u{131}y".into(), &"xIy".into()), Answer::Distinct);
//! assert_eq!(ntfs.answer(&"never".into(), &"asked".into()), Answer::NotMeasured);
//! ```

mod drift;
mod query;
mod read;
mod store;
mod write;

use std::borrow::Cow;
use std::sync::OnceLock;

use respell_corpus::sweep::{Depth, Frame, FrameResult, PairResult};
use respell_corpus::{Provenance, VolumeId};
use serde::{Deserialize, Serialize};

pub use query::Class;
pub use read::BadRecording;
pub use store::{LoadError, all, get, is_replaceable, path_in};

const FORMAT: u64 = 1;

/// One sweep of one volume.
#[derive(Debug)]
pub struct Recording {
    header: Header,
    text: Cow<'static, str>,
    has_hung: OnceLock<bool>,
    pair_results: OnceLock<Vec<PairResult>>,
    /// In the order of [`Frame::ALL`].
    tables: [OnceLock<Option<FrameResult>>; Frame::ALL.len()],
}

/// The first line.
#[derive(Debug, Serialize, Deserialize)]
struct Header {
    format: u64,
    volume: String,
    depth: Depth,
    #[serde(flatten)]
    provenance: Provenance,
}

impl Recording {
    /// A recording of what a sweep has just found.
    pub fn new(
        volume: &str,
        depth: Depth,
        provenance: Provenance,
        pair_results: &[PairResult],
        tables: &[FrameResult],
    ) -> Self {
        let header = Header { format: FORMAT, volume: volume.into(), depth, provenance };
        let text = write::text(&header, pair_results, tables).into();
        Self {
            header,
            text,
            has_hung: OnceLock::new(),
            pair_results: OnceLock::new(),
            tables: Default::default(),
        }
    }

    /// The volume's id.
    pub fn id(&self) -> &str {
        &self.header.volume
    }

    /// The volume, if this release knows it.
    pub fn volume(&self) -> Option<VolumeId> {
        self.id().parse().ok()
    }

    /// How much was asked.
    pub fn depth(&self) -> Depth {
        self.header.depth
    }

    /// The kernel, driver and options that answered.
    pub fn provenance(&self) -> &Provenance {
        &self.header.provenance
    }

    /// The recording as it is stored.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The curated pairs, each in both orders.
    pub fn pair_results(&self) -> &[PairResult] {
        self.pair_results.get_or_init(|| checked(read::pair_results(&self.text, |_| true)))
    }

    /// What was asked and found in a frame, unless it was left out.
    pub fn table(&self, frame: Frame) -> Option<&FrameResult> {
        self.tables[frame as usize].get_or_init(|| checked(read::table(&self.text, frame, |_| true))).as_ref()
    }

    /// The table of each frame that was asked.
    pub fn tables(&self) -> impl Iterator<Item = &FrameResult> {
        Frame::ALL.into_iter().filter_map(|frame| self.table(frame))
    }
}

/// A file is read through when it is loaded, and the embedded ones are by the tests.
fn checked<T>(parsed: Result<T, BadRecording>) -> T {
    parsed.unwrap_or_else(|error| panic!("a recording that was checked is malformed: {error}"))
}
