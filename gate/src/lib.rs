//! A path gate whose denies hold under every spelling that a filesystem accepts.
//!
//! On many volumes `.ENV`, `.e\u{200d}nv` and `.env.` all create `.env`. A [`Gate`] therefore matches
//! a deny under the coarsest identity that any filesystem gives a name, and an allow only as it is
//! stored. Both err by refusing, on every system and volume alike.
//!
//! ```
//! use std::path::Path;
//! use respell_gate::{Access, Context, FsRules, Gate, Grant, Reason};
//!
//! let rules = FsRules { read: vec![], write: vec!["cwd:".into()], deny: vec!["cwd:/.env".into()] };
//! let gate = Gate::load(&[Grant { fs: Some(rules), exec: None }], &Context::from_env()?)?;
//!
//! assert!(gate.check(Access::Write, Path::new("notes.txt")).is_ok());
//! assert!(gate.check(Access::Read, Path::new("../notes.txt")).is_err());
//!
//! let refusal = gate.check(Access::Write, Path::new(".ENV")).unwrap_err();
//! assert!(matches!(refusal.reason, Reason::Respelled { .. }));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! # Embedding it
//!
//! Build each [`Grant`] in code or from a file, and [load](Gate::load) them once. Then let the gate
//! make each access, or ask it first where something else has to:
//!
//! | To | Call | Or ask |
//! |---|---|---|
//! | read a file, list a directory | [`Gate::open`] | [`Access::Read`] |
//! | create, overwrite, `mkdir` | [`Gate::create`], [`Gate::open_with`], [`Gate::create_dir`] | [`Access::Write`] |
//! | remove, make a symbolic link | [`Gate::remove_file`], [`Gate::remove_dir`], `Gate::symlink` | [`Access::Move`] |
//! | rename | [`Gate::rename`] | [`Gate::check_rename`] |
//! | make a hard link | [`Gate::hard_link`] | [`Gate::check_hard_link`] |
//! | spawn | | [`Access::Exec`], with the head as typed |
//!
//! A verdict is about one path: an allowed directory may hold a deny, so check each entry of a
//! recursive walk. To match names with no I/O, use a [`PatternSet`], or compare components by
//! [`deny_key`].
//!
//! # What it does not do
//!
//! It does not confine a child process. Give [`Gate::table`] to a sandbox, and see [`Gate::lint`] for
//! the rules that a kernel cannot hold. `docs/gate.md` lists all else that it cannot hold.
//!
//! # Features
//!
//! `toml` (default) adds `Grant::from_toml`. Unicode data is compiled in from ICU4X at build time.

#![forbid(unsafe_code)]

mod context;
mod escape;
mod gate;
mod grant;
mod judge;
mod key;
pub mod limits;
mod lint;
mod load;
mod load_error;
mod mistake;
mod open;
mod path;
mod pattern;
mod refusal;
mod sys;
mod table;

pub use context::Context;
pub use gate::Gate;
#[cfg(feature = "toml")]
pub use grant::ParseError;
pub use grant::{Effect, ExecRule, ExecTarget, FsRules, Grant};
pub use key::{Key, KeyBuffer, collision_key, deny_key, mark_class};
pub use lint::Lint;
pub use load_error::LoadError;
pub use mistake::Mistake;
pub use open::AccessError;
pub use path::Unresolvable;
pub use pattern::{BadPattern, PatternSet};
pub use refusal::{Access, Reason, Refusal};
pub use sys::OpenOptions;
pub use table::Table;
