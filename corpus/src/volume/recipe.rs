//! How a volume is made, as data.

use strum::{Display, VariantArray};

/// The system that makes a volume, with what it needs to know.
#[derive(Debug)]
pub enum System {
    /// Nothing is made: it is a directory, whatever that is on.
    Any,
    /// An image, a pool or a tmpfs.
    Linux(Recipe),
    /// A disk image with the filesystem that `hdiutil` calls this.
    MacOs(&'static str),
    /// A virtual disk.
    Windows(Ntfs),
    /// respell serves it through FUSE, on Linux.
    Simulated,
}

impl From<Recipe> for System {
    fn from(recipe: Recipe) -> Self {
        Self::Linux(recipe)
    }
}

/// How a virtual disk's NTFS is set up.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ntfs {
    /// Without short names.
    Plain,
    /// With 8.3 names.
    ShortNames,
    /// In a directory that has the flag for case sensitivity.
    CaseSensitive,
}

/// How much a volume must hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Capacity {
    /// Some thousands of small files and directories at a time, made and deleted again and again.
    Cases,
    /// 1.2 million empty files in one directory.
    Sweep,
}

/// How a Linux volume is formatted and mounted.
#[derive(Clone, Debug)]
pub struct Recipe {
    /// What serves it.
    pub driver: Driver,
    /// The formatter's command line, to which the image is added. tmpfs and ZFS have none.
    pub format: Option<ByCapacity>,
    /// The mount options.
    pub options: &'static str,
    /// What is done once it is mounted.
    pub finish: Finish,
    /// The Debian packages that hold its programs.
    pub packages: &'static [&'static str],
    /// The guest's kernel.
    pub suite: Suite,
    /// The modules that the driver asks for by name, which `modules.dep` does not show.
    pub modules: &'static [&'static str],
}

/// A Debian suite, for the kernel that it carries. No one kernel has every driver.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Display)]
#[strum(serialize_all = "kebab-case")]
pub enum Suite {
    /// Linux 6.1, which the packaged ZFS and APFS sources build against.
    Bookworm,
    /// Linux 6.12, with ntfs3.
    Trixie,
    /// The newest Linux, with the ntfs driver, casefolding on tmpfs and `lookup_mode` on f2fs.
    TrixieBackports,
}

/// What serves the volume.
#[derive(Clone, Debug)]
pub enum Driver {
    /// A filesystem type of the kernel's.
    Kernel(&'static str),
    /// A program.
    Fuse {
        /// Its name.
        program: &'static str,
        /// Whether it takes only a block device.
        needs_device: bool,
    },
    /// An OpenZFS pool on a file, whose root dataset has these properties.
    Zfs(ZfsDataset),
    /// A Samba server with its default rules for names, on the guest's loopback.
    Samba,
}

/// The properties of an OpenZFS dataset that bear on names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ZfsDataset {
    /// `casesensitivity`
    pub case: ZfsCase,
    /// `normalization`
    pub form: ZfsForm,
}

/// A value of `casesensitivity`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Display, VariantArray)]
#[strum(serialize_all = "lowercase")]
#[expect(missing_docs, reason = "zfsprops(7) defines them")]
pub enum ZfsCase {
    Sensitive,
    Insensitive,
    Mixed,
}

/// A value of `normalization`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Display, VariantArray)]
#[expect(missing_docs, reason = "zfsprops(7) defines them")]
pub enum ZfsForm {
    #[strum(to_string = "none")]
    None,
    #[strum(to_string = "formC")]
    C,
    #[strum(to_string = "formD")]
    D,
    #[strum(to_string = "formKC")]
    Kc,
    #[strum(to_string = "formKD")]
    Kd,
}

impl ZfsDataset {
    pub(super) fn all() -> impl Iterator<Item = Self> {
        ZfsCase::VARIANTS
            .iter()
            .flat_map(|&case| ZfsForm::VARIANTS.iter().map(move |&form| Self { case, form }))
    }
}

/// What is left to do besides formatting and mounting.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Finish {
    /// Nothing.
    Nothing,
    /// `chattr +F` on an empty directory, which becomes the root.
    Casefold,
    /// The same, with ext4's superblock told not to search a directory linearly after a hash miss.
    Ext4Casefold,
}

/// Words that may differ between a volume for cases and one for a sweep.
#[derive(Clone, Copy, Debug)]
pub struct ByCapacity {
    /// For [`Capacity::Cases`].
    pub cases: &'static str,
    /// For [`Capacity::Sweep`].
    pub sweep: &'static str,
}

impl ByCapacity {
    pub(super) const fn same(words: &'static str) -> Self {
        Self { cases: words, sweep: words }
    }

    /// Those for this capacity.
    pub fn get(self, capacity: Capacity) -> &'static str {
        match capacity {
            Capacity::Cases => self.cases,
            Capacity::Sweep => self.sweep,
        }
    }
}

impl Recipe {
    /// The filesystem type that the kernel must have, which is also the name of its module.
    pub fn filesystem(&self) -> &'static str {
        match self.driver {
            Driver::Kernel(filesystem) => filesystem,
            Driver::Fuse { .. } => "fuse",
            Driver::Zfs(_) => "zfs",
            Driver::Samba => "cifs",
        }
    }

    /// The programs that following the recipe runs.
    pub fn programs(&self) -> Vec<&'static str> {
        let formatter = self.format.and_then(|format| format.cases.split(' ').next());
        let driver = match self.driver {
            Driver::Kernel(_) => None,
            Driver::Fuse { program, .. } => Some(program),
            Driver::Zfs(_) => Some("zpool"),
            Driver::Samba => Some("smbd"),
        };
        formatter.into_iter().chain(driver).collect()
    }
}
