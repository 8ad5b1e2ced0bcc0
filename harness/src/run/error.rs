//! Why a run gives no record.

use std::io;

use respell_platforms::Skip;
use respell_platforms::guest::GuestError;
use respell_platforms::sandbox::UnknownSandbox;
use respell_platforms::volume::{BadDir, UnknownVolume};
use respell_reports::record::StoreError;

use crate::gates::{BadDeny, BadTemplate, GateError, UnknownGate};
use crate::judge::JudgeError;

/// Why a run gave no record.
#[derive(Debug, thiserror::Error)]
pub enum RunError {
    /// The request is wrong.
    #[error(transparent)]
    BadRequest(#[from] BadRequest),
    /// A platform that was named, or that `RESPELL_EXPECT` lists, cannot run here.
    #[error("{0} cannot run here: {1}")]
    Unavailable(String, Skip),
    /// The gate under test could not be started.
    #[error("the gate failed: {0}")]
    Gate(GateError),
    /// Nothing failed, but the run lacks the evidence for a pass. This says what, and how to get it.
    #[error("{0}")]
    Inconclusive(String),
    /// Cases could not be judged on a volume.
    #[error("{0}: {1}")]
    Judge(String, JudgeError),
    /// A volume's guest did not finish.
    #[error("{0}: {1}")]
    Guest(String, GuestError),
    /// The run in a volume's guest failed, and said this.
    #[error("in the guest: {0}")]
    InGuest(String),
    /// The guest's request or record could not be handed over.
    #[error(transparent)]
    Store(#[from] StoreError),
    /// The run's own directory could not be made.
    #[error("cannot make a temporary directory: {0}")]
    Scratch(io::Error),
    /// A signal asked the run to stop.
    #[error("interrupted")]
    Interrupted,
}

/// What is wrong with a request.
#[derive(Debug, thiserror::Error)]
#[expect(missing_docs, reason = "each variant is its error")]
pub enum BadRequest {
    #[error(transparent)]
    Volume(#[from] UnknownVolume),
    #[error(transparent)]
    Sandbox(#[from] UnknownSandbox),
    #[error(transparent)]
    Gate(#[from] UnknownGate),
    #[error(transparent)]
    Dir(#[from] BadDir),
    #[error(transparent)]
    Deny(#[from] BadDeny),
    #[error(transparent)]
    Program(#[from] BadTemplate),
    #[error("{0}")]
    Case(String),
}

impl RunError {
    pub(super) fn on(volume: respell_corpus::VolumeId, error: JudgeError) -> Self {
        match error {
            JudgeError::Refused(_) => BadRequest::Case(error.to_string()).into(),
            error => Self::Judge(volume.into(), error),
        }
    }

    /// A driver that takes its guest down says nothing of the other volumes, which may go on.
    pub(super) fn is_lost_guest(&self) -> bool {
        matches!(self, Self::Guest(_, GuestError::Crashed { .. } | GuestError::Hung { .. }))
    }
}
