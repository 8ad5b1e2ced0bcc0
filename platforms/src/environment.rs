//! Where this process runs.

use std::path::Path;

/// Whether this process runs in a guest.
pub fn in_guest() -> bool {
    // `init.sh` puts it there. Unlike a variable, it cannot be carried to a host by mistake.
    Path::new("/.respell/job").exists()
}
