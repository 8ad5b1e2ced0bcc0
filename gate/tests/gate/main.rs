//! The gate on real temporary directories. `world.rs` explains the notation.

#[macro_use]
mod world;

mod commands;
mod files;
#[cfg(feature = "toml")]
mod grant_files;
mod key;
mod limits;
#[cfg(unix)]
mod links;
#[cfg(unix)]
mod lint;
#[cfg(target_os = "linux")]
mod linux;
mod loading;
#[cfg(target_os = "macos")]
mod macos;
mod messages;
mod opening;
mod patterns;
#[cfg(unix)]
mod properties;
#[cfg(any(target_os = "linux", target_os = "macos"))]
mod races;
#[cfg(unix)]
mod table;
#[cfg(windows)]
mod windows;
