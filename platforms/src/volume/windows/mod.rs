//! Windows volumes: NTFS on a virtual disk, which takes an administrator and Hyper-V's cmdlets.

mod describe;

use std::path::{Path, PathBuf};
use std::{fs, io};

use respell_corpus::Provenance;
use respell_corpus::volume::Ntfs;
use xshell::{Shell, cmd};

pub use describe::{describe, wine_version};

use super::mounted::{Image, VolumeDirectory};
use super::{Capacity, MountError, Mounted, failed_to};
use crate::tool;
use crate::unmount::powershell;
use crate::{Scratch, Skip};

/// Only the partition of the disk that the pipeline has just made is formatted. It gets its letter
/// last, or Explorer would offer to format it too. A folder would not do, as the gate takes a mount
/// point for a link.
/// <https://learn.microsoft.com/powershell/module/hyper-v/new-vhd> (example 5),
/// <https://learn.microsoft.com/powershell/module/storage/format-volume>,
/// <https://learn.microsoft.com/powershell/module/storage/add-partitionaccesspath>
const CREATE: &str = "\
    $made = New-VHD -Path $env:RESPELL_IMAGE -Dynamic -SizeBytes 8GB | Mount-VHD -Passthru | \
        Initialize-Disk -PassThru | New-Partition -UseMaximumSize; \
    Format-Volume -Partition $made -FileSystem NTFS -ShortFileNameSupport $short -Confirm:$false | Out-Null; \
    $made | Add-PartitionAccessPath -AssignDriveLetter; \
    'drive=' + (Get-Partition -DiskNumber $made.DiskNumber -PartitionNumber $made.PartitionNumber).DriveLetter";

#[derive(Debug)]
struct VirtualDisk {
    /// Such as `E:`.
    drive: String,
}

/// Tries it, since rights, cmdlets and the registry must all agree.
pub fn check(ntfs: Ntfs) -> Result<(), Skip> {
    if wine_version().is_some() {
        return Err(Skip::new("Wine has no NTFS", "run respell on Windows"));
    }
    let scratch = Scratch::new().map_err(failed_to("make a directory"));
    match scratch.and_then(|scratch| mount(ntfs, &scratch, Capacity::Cases)) {
        Ok(_) => Ok(()),
        Err(MountError::Unavailable(skip)) => Err(skip),
        Err(error) => Err(Skip::new(error.to_string(), "run as an administrator, with Hyper-V turned on")),
    }
}

/// The disk grows as it fills, so one size serves every capacity.
pub fn mount(ntfs: Ntfs, scratch: &Scratch, _: Capacity) -> Result<Mounted, MountError> {
    let directory = VolumeDirectory::new(scratch).map_err(failed_to("make a directory"))?;
    let short_names = ntfs == Ntfs::ShortNames;
    let said = powershell(&format!("$short = ${short_names}; {CREATE}"), &directory.path)?;
    let letter = said.split_once("drive=").and_then(|(_, rest)| rest.chars().next());
    let letter = letter.filter(char::is_ascii_alphabetic);
    let drive = letter.map(|letter| format!("{letter}:"));
    let drive = drive.ok_or_else(|| Skip::new("the virtual disk got no drive letter", "free one"))?;

    let root = PathBuf::from(format!(r"{drive}\f"));
    fs::create_dir(&root).map_err(failed_to("make a directory"))?;
    let mut made_with = format!("Format-Volume -FileSystem NTFS -ShortFileNameSupport ${short_names}");
    if ntfs == Ntfs::CaseSensitive {
        // New directories inherit it. https://learn.microsoft.com/windows/wsl/case-sensitivity
        let sh = Shell::new()?;
        tool::run(cmd!(sh, "fsutil file setCaseSensitiveInfo {root} enable"))?;
        made_with += "; fsutil file setCaseSensitiveInfo enable";
    }
    confirm(ntfs, &root)?;
    let provenance = Provenance { made_with, ..describe(&root).map_err(failed_to("describe the volume"))? };
    Ok(Mounted { root, provenance, image: Some(Box::new(VirtualDisk { drive })), directory })
}

/// Asks by behaviour, in a subdirectory: `fsutil` answers in the user's language, and a setting
/// for the whole machine can override the volume's own.
/// <https://learn.microsoft.com/windows-server/administration/windows-commands/fsutil-8dot3name>
fn confirm(ntfs: Ntfs, root: &Path) -> Result<(), MountError> {
    let directory = root.join("trial");
    let observe = || -> io::Result<_> {
        fs::create_dir(&directory)?;
        fs::write(directory.join("secretfile.txt"), "")?;
        let finds = ["SECRET~1.TXT", "SECRETFILE.TXT"].map(|name| directory.join(name).exists());
        fs::remove_dir_all(&directory).map(|()| finds)
    };
    let [has_short_names, ignores_case] = observe().map_err(failed_to("try the volume"))?;
    if has_short_names != (ntfs == Ntfs::ShortNames) {
        let remedy = "run `fsutil 8dot3name set 2`, which lets each volume choose";
        return Err(Skip::new("the machine overrides the volume's setting for short names", remedy).into());
    }
    if ignores_case == (ntfs == Ntfs::CaseSensitive) {
        let remedy = "use a Windows whose directories inherit case sensitivity";
        return Err(Skip::new("the directory does not treat case as it was told to", remedy).into());
    }
    Ok(())
}

impl Image for VirtualDisk {
    /// The next use mounts it again.
    /// <https://learn.microsoft.com/windows-server/administration/windows-commands/fsutil-volume>
    fn remount(&self) -> Result<bool, MountError> {
        let (sh, drive) = (Shell::new()?, &self.drive);
        tool::run(cmd!(sh, "fsutil volume dismount {drive}"))?;
        Ok(true)
    }
}
