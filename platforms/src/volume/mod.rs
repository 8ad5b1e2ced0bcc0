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
use respell_corpus::volume::{System, VolumeId};
use wildmatch::WildMatch;

use crate::tool::ToolError;
use crate::{Scratch, Skip, guest};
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

/// Every volume that users can name, whether or not it can run here. The first is [`temporary`].
pub fn all() -> &'static [Volume] {
    static ALL: LazyLock<Vec<Volume>> = LazyLock::new(|| {
        let temporary = if wine_version().is_some() { VolumeId::Wine } else { VolumeId::Host };
        let ids = VolumeId::all().filter(|&id| id == temporary || !matches!(id.system(), System::Any));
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
    all().iter().find(|volume| volume.id == id).unwrap_or(temporary())
}

/// The volume that a user means by this id.
pub fn named(id: &str) -> Result<&'static Volume, UnknownVolume> {
    all().iter().find(|volume| volume.id.as_str() == id).ok_or_else(|| UnknownVolume(id.into()))
}

/// The volumes whose ids match a glob of `*` and `?`: at least one.
pub fn matching(glob: &str) -> Result<Vec<&'static Volume>, UnknownVolume> {
    let pattern = WildMatch::new(glob);
    let volumes: Vec<_> = all().iter().filter(|volume| pattern.matches(volume.id.as_str())).collect();
    if volumes.is_empty() { Err(UnknownVolume(glob.into())) } else { Ok(volumes) }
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
            _ => Err(self.foreign().into()),
        }
    }

    /// Why it cannot run on another system than its own.
    fn foreign(&self) -> Skip {
        let system = match self.id.system() {
            System::MacOs(_) => "macOS",
            System::Windows(_) => "Windows",
            System::Any | System::Linux(_) => "Linux",
        };
        Skip::new(format!("it is a {system} volume"), format!("run respell on {system}"))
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
