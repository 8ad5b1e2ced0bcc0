//! The filesystems on which names are measured.
//!
//! ```
//! use respell_platforms::Scratch;
//! use respell_platforms::volume::{self, Capacity};
//!
//! let mounted = volume::named("host")?.mount(&Scratch::new()?, Capacity::Cases)?;
//! std::fs::write(mounted.root().join(".env"), "")?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod mounted;
#[cfg(target_os = "linux")]
mod simulated;
#[cfg_attr(target_os = "linux", path = "linux/mod.rs")]
#[cfg_attr(target_os = "macos", path = "macos.rs")]
#[cfg_attr(windows, path = "windows/mod.rs")]
#[cfg_attr(not(any(target_os = "linux", target_os = "macos", windows)), path = "elsewhere.rs")]
mod system;

use std::io;
use std::path::Path;
use std::sync::{LazyLock, OnceLock};

use respell_corpus::Name;
pub use respell_corpus::volume::{Capacity, UnknownVolume};
use respell_corpus::volume::{SIMULATED, System, VolumeId};
use respell_model::filesystem::model;
use wildmatch::WildMatch;

use crate::tool::ToolError;
use crate::{Conflict, Scratch, Skip, guest};
pub use mounted::Mounted;
use mounted::VolumeDirectory;
#[cfg(target_os = "linux")]
pub(crate) use system::mountable;
#[cfg(windows)]
pub(crate) use system::wine_version;

/// A volume, as this machine can use it.
#[derive(Debug)]
pub struct Volume {
    id: VolumeId,
    availability: OnceLock<Availability>,
}

/// How this machine can get at a volume.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Availability {
    /// This process can mount it.
    Native,
    /// A guest can mount it.
    Guest,
    /// Neither can.
    Unavailable(Skip),
}

/// Why a volume could not be made, mounted or mounted again.
#[derive(Debug, thiserror::Error)]
pub enum MountError {
    /// It cannot be mounted on this machine.
    #[error(transparent)]
    Unavailable(#[from] Skip),
    /// A formatter or a FUSE driver is missing or failed.
    #[error(transparent)]
    Tool(#[from] ToolError),
    /// A file, or the working directory, could not be used.
    #[error(transparent)]
    Shell(#[from] xshell::Error),
    /// A directory has names that the volume could not hold.
    #[error("{}", .0.iter().map(Conflict::to_string).collect::<Vec<_>>().join("\n"))]
    Conflicts(Vec<Conflict>),
    /// A system call failed at the step that is named.
    #[error("cannot {0}: {1}")]
    System(&'static str, io::Error),
}

/// A directory of the user's that cannot be worked in.
#[derive(Debug, thiserror::Error)]
#[error("cannot work in {path}: {cause}")]
pub struct BadDir {
    path: Name,
    cause: io::Error,
}

/// Names the step at which a system call failed.
fn failed_to<E: Into<io::Error>>(step: &'static str) -> impl FnOnce(E) -> MountError {
    move |error| MountError::System(step, error.into())
}

/// Every real volume that users can name, whether or not it can run here. The first is [`temporary`].
pub fn all() -> &'static [Volume] {
    static ALL: LazyLock<Vec<Volume>> = LazyLock::new(|| {
        let temporary = if wine_version().is_some() { VolumeId::Wine } else { VolumeId::Host };
        let ids = VolumeId::all().filter(|&id| id == temporary || !matches!(id.system(), System::Any));
        ids.map(|id| Volume { id, availability: OnceLock::new() }).collect()
    });
    &ALL
}

/// The simulation of each volume that has a model.
pub fn simulated() -> &'static [Volume] {
    static ALL: LazyLock<Vec<Volume>> = LazyLock::new(|| {
        let ids = VolumeId::all().filter_map(VolumeId::simulated).filter(|&id| model(id).is_some());
        ids.map(|id| Volume { id, availability: OnceLock::new() }).collect()
    });
    &ALL
}

/// The temporary directory: `host`, or under Wine `wine`.
pub fn temporary() -> &'static Volume {
    &all()[0]
}

/// The volume with this id. Any that is only a directory is [`temporary`].
pub fn get(id: VolumeId) -> &'static Volume {
    find(id).unwrap_or(temporary())
}

fn find(id: VolumeId) -> Option<&'static Volume> {
    all().iter().chain(simulated()).find(|volume| volume.id == id)
}

/// The volume that a user means by this id.
pub fn named(id: &str) -> Result<&'static Volume, UnknownVolume> {
    find(id.parse()?).ok_or_else(|| UnknownVolume(id.into()))
}

/// The volumes whose ids match a glob of `*` and `?`: at least one. Only `simulated-…` matches simulated ones.
pub fn matching(glob: &str) -> Result<Vec<&'static Volume>, UnknownVolume> {
    let (pattern, among) =
        (WildMatch::new(glob), if glob.starts_with(SIMULATED) { simulated() } else { all() });
    let volumes: Vec<_> = among.iter().filter(|volume| pattern.matches(volume.id.as_str())).collect();
    if volumes.is_empty() { Ok(vec![named(glob)?]) } else { Ok(volumes) }
}

impl Volume {
    /// Which volume it is.
    pub fn id(&self) -> VolumeId {
        self.id
    }

    /// How this machine can get at it. The answer is worked out once, and boots no guest.
    pub fn availability(&self) -> Availability {
        let work_out = || match self.id.system() {
            System::Any => Availability::Native,
            System::Linux(_) if !cfg!(target_os = "linux") => Availability::Unavailable(self.foreign()),
            System::Linux(recipe) => match (mountable(recipe), guest::check(self.id)) {
                (Ok(()), _) => Availability::Native,
                (Err(_), Ok(())) => Availability::Guest,
                (Err(natively), Err(Skip { reason, remedy })) => {
                    Availability::Unavailable(Skip::new(format!("{natively}, and {reason}"), remedy))
                }
            },
            #[cfg(target_os = "macos")]
            System::MacOs(_) => {
                system::check().map_or_else(Availability::Unavailable, |()| Availability::Native)
            }
            #[cfg(windows)]
            System::Windows(ntfs) => {
                system::check(*ntfs).map_or_else(Availability::Unavailable, |()| Availability::Native)
            }
            #[cfg(target_os = "linux")]
            System::Simulated => {
                crate::simulated::check().map_or_else(Availability::Unavailable, |()| Availability::Native)
            }
            _ => Availability::Unavailable(self.foreign()),
        };
        self.availability.get_or_init(work_out).clone()
    }

    /// The volume, if this process can mount it.
    pub fn native(&self) -> Result<&Self, Skip> {
        match self.availability() {
            Availability::Native => Ok(self),
            Availability::Guest => Err(Skip::new(
                format!("{} runs here only in the guest", self.id),
                "run as root on a kernel that has its driver",
            )),
            Availability::Unavailable(skip) => Err(skip),
        }
    }

    /// Formats a fresh volume in `scratch` and mounts it. Its [`availability`](Self::availability) must be native.
    pub fn mount(&self, scratch: &Scratch, capacity: Capacity) -> Result<Mounted, MountError> {
        match self.native()?.id.system() {
            System::Any => Mounted::plain(scratch).map_err(failed_to("make a directory")),
            #[cfg(target_os = "linux")]
            System::Linux(recipe) => system::mount(recipe, scratch, capacity),
            #[cfg(target_os = "macos")]
            System::MacOs(filesystem) => system::mount(filesystem, scratch, capacity),
            #[cfg(windows)]
            System::Windows(ntfs) => system::mount(*ntfs, scratch, capacity),
            #[cfg(target_os = "linux")]
            System::Simulated => simulated::mount(self.id, scratch),
            _ => Err(self.foreign().into()),
        }
    }

    /// Shows a user's directory, at its own path, under the names of this simulated volume.
    ///
    /// A process that has one thread moves to a mount namespace of its own, if the system allows it.
    pub fn mount_over(&self, scratch: &Scratch, directory: &Path) -> Result<Mounted, MountError> {
        match self.id.system() {
            #[cfg(target_os = "linux")]
            System::Simulated => simulated::mount_over(self.id, scratch, directory),
            _ => {
                let _ = (scratch, directory);
                let reason = format!("{} cannot be mounted over a directory", self.id);
                Err(Skip::new(reason, "name a simulated volume, on Linux").into())
            }
        }
    }

    /// Why it cannot run on another system than its own.
    fn foreign(&self) -> Skip {
        let system = match self.id.system() {
            System::MacOs(_) => "macOS",
            System::Windows(_) => "Windows",
            System::Any | System::Linux(_) | System::Simulated => "Linux",
        };
        let instead = if cfg!(target_os = "linux") { ", or put simulated- before its id" } else { "" };
        Skip::new(format!("it is a {system} volume"), format!("run respell on {system}{instead}"))
    }
}

impl Mounted {
    /// A fresh subdirectory of a directory that the user chose. Nothing else in it is touched.
    pub fn dir(path: &Path) -> Result<Self, BadDir> {
        Scratch::within(path)
            .and_then(|scratch| Self::plain(&scratch))
            .map_err(|cause| BadDir { path: path.into(), cause })
    }

    /// Another fresh directory beside this one, which must be no image.
    pub fn beside(&self) -> Result<Self, MountError> {
        Self::plain(&self.directory.scratch).map_err(failed_to("make a directory"))
    }

    fn plain(scratch: &Scratch) -> io::Result<Self> {
        let directory = VolumeDirectory::new(scratch)?;
        Ok(Self {
            root: directory.path.clone(),
            provenance: system::describe(&directory.path)?,
            image: None,
            directory,
        })
    }
}

#[cfg(not(target_os = "linux"))]
pub(crate) fn mountable(_: &respell_corpus::volume::Recipe) -> Result<(), String> {
    Err("it is a Linux volume".into())
}

#[cfg(not(windows))]
fn wine_version() -> Option<String> {
    None
}
