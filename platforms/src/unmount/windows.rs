//! Detaching virtual disks.

use std::io;
use std::path::Path;
use std::sync::Mutex;

use crate::tool::{Tool, ToolError};

const IMAGE: &str = "image.vhdx";

/// <https://learn.microsoft.com/powershell/module/hyper-v/dismount-vhd>
const DETACH: &str =
    "if ((Get-VHD -Path $env:RESPELL_IMAGE).Attached) { Dismount-VHD -Path $env:RESPELL_IMAGE }";

pub fn release_below(directory: &Path) -> io::Result<()> {
    let mut volumes = super::volume_directories(directory, IMAGE)?;
    volumes.try_for_each(|volume| powershell(DETACH, &volume).map(drop).map_err(io::Error::other))
}

/// The image's path goes through the environment, so that it is never read as code.
/// <https://learn.microsoft.com/powershell/module/microsoft.powershell.core/about/about_powershell_exe>
pub fn powershell(script: &str, volume: &Path) -> Result<String, ToolError> {
    // Two scripts at once could choose one drive letter.
    static ONE_AT_A_TIME: Mutex<()> = Mutex::new(());
    let _turn = ONE_AT_A_TIME.lock();
    Tool::installed("powershell")?.run(|command| {
        // PowerShell 7 leaves its own modules in this variable, which Windows PowerShell cannot load.
        command.env_remove("PSModulePath").env("RESPELL_IMAGE", volume.join(IMAGE));
        let stop_at_errors = "$ErrorActionPreference = 'Stop';";
        command.args(["-NoProfile", "-NonInteractive", "-Command", stop_at_errors, script])
    })
}
