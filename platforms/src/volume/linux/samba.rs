//! A Samba server for the guest, which has no network but its loopback and takes the server with it.

use std::net::TcpStream;
use std::path::Path;
use std::sync::Mutex;
use std::time::Duration;

use xshell::{Shell, cmd};

use crate::tool::run_detached;
use crate::unmount::retry;
use crate::volume::{MountError, failed_to};

pub const ADDRESS: &str = "127.0.0.1";
const STATE: &str = "/.respell/samba";

/// Nothing here bears on names. The one share is the temporary directory.
const CONFIGURATION: &str = "\
[global]
interfaces = 127.0.0.1
bind interfaces only = yes
smb ports = 445
map to guest = bad user
guest account = root
load printers = no
disable spoolss = yes
smb2 leases = no
change notify = no
kernel change notify = no
log file = STATE/log
private dir = STATE
lock directory = STATE
state directory = STATE
cache directory = STATE
pid directory = STATE
ncalrpc dir = STATE/rpc
[temporary]
path = SHARED
guest ok = yes
read only = no
";

/// Starts the server if it is not running, and returns what a client calls `directory`.
pub fn share(directory: &Path) -> Result<String, MountError> {
    static IS_RUNNING: Mutex<bool> = Mutex::new(false);
    let (sh, shared) = (Shell::new()?, std::env::temp_dir().display().to_string());
    let mut is_running = IS_RUNNING.lock().unwrap_or_else(|poisoned| poisoned.into_inner());
    if !*is_running {
        sh.write_file(
            format!("{STATE}/smb.conf"),
            CONFIGURATION.replace("STATE", STATE).replace("SHARED", &shared),
        )?;
        run_detached(cmd!(sh, "smbd --daemon --configfile={STATE}/smb.conf --log-basename={STATE}"))?;
        retry(Duration::from_secs(60), || TcpStream::connect((ADDRESS, 445)).map(drop))
            .map_err(failed_to("reach Samba"))?;
        *is_running = true;
    }
    Ok(sh.create_dir(directory)?.display().to_string().replacen(
        &shared,
        &format!("//{ADDRESS}/temporary"),
        1,
    ))
}
