//! Tests a deny list against real filesystems and sandboxes.
//!
//! To test a gate from `cargo test`, implement [`Gate`] for it and hand it to [`GateTest`]. This
//! one compares names as bytes, so a link gets past it:
//!
//! ```
//! use std::path::Path;
//!
//! use respell::{Access, Gate, GateError, GateTest, Grant, Hello, Verdict};
//!
//! struct NoDotEnv;
//!
//! impl Gate for NoDotEnv {
//!     fn hello(&self) -> Hello {
//!         Hello::new("no-dot-env", &[Access::Read, Access::Write])
//!     }
//!
//!     fn grant(&mut self, _: &Grant) -> Result<bool, GateError> {
//!         Ok(true)
//!     }
//!
//!     fn check(&mut self, _: Access, path: &Path) -> Result<Verdict, GateError> {
//!         Ok(if path.ends_with(".env") { Verdict::Deny("secret".into()) } else { Verdict::Allow })
//!     }
//! }
//!
//! // In a test, end with `.assert_clean()` instead.
//! let record = GateTest::new(|| NoDotEnv).deny(".env").volume("host").cases(300).run()?;
//! assert!(record.fails());
//! # Ok::<(), respell::run::RunError>(())
//! ```

mod cli;
mod embed;
pub mod gates;
mod judge;
mod measure;
mod names;
mod parallel;
mod peer;
mod perform;
mod publish;
pub mod run;
mod utf16;

/// For this crate's own binary and tests. It may change in any release.
#[doc(hidden)]
pub mod internal {
    pub use crate::cli::main;
    pub use crate::measure::agreement;
    pub use crate::publish::over_embedded;
}

pub use embed::GateTest;
pub use gates::{Access, Gate, GateError, Grant, Hello, Verdict, serve};
