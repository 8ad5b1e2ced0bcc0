//! Asks Seatbelt itself whether a rule on one name holds another.

use std::collections::BTreeMap;
use std::path::Path;
use std::{fs, io};

use respell_corpus::Name;
use respell_corpus::sweep::Reply;

use super::profile::{PREAMBLE, READ_AND_WRITE, last_component, literal, subpath};
use super::sandbox_exec;
use crate::tool::ToolError;

/// Denies `ruled` by each kind of rule, alone under `(allow default)`, and has a child make `asked`
/// while it is absent and read it once it exists. Each attempt stands beside a control.
///
/// It works in the new directory `path`, which has no link in it. Names that a profile or the volume
/// cannot hold give no replies.
pub fn takes_for_one(path: &Path, ruled: &Name, asked: &Name) -> io::Result<BTreeMap<String, Reply>> {
    fs::create_dir(path)?;
    let denied = Name::from(path).join(ruled);
    let mut replies = BTreeMap::new();
    let (Ok(literal), Ok(subpath), Ok(regex), Some(asked)) =
        (literal(&denied), subpath(&denied), last_component(ruled), asked.as_str())
    else {
        return Ok(replies);
    };
    let (target, control) = (path.join(asked), path.join("control"));
    if fs::File::create_new(&target).is_err() {
        return Ok(replies);
    }
    fs::File::create_new(&control)?;

    let tool = sandbox_exec()?;
    for (state, program) in [("existing", "/bin/cat"), ("absent", "/usr/bin/touch")] {
        for (kind, filter) in [("literal", &literal), ("subpath", &subpath), ("regex", &regex)] {
            for file in [&target, &control].into_iter().filter(|file| state == "absent" && file.exists()) {
                fs::remove_file(file)?;
            }
            let profile = format!("{PREAMBLE}(deny {READ_AND_WRITE} {filter})");
            let attempt = |file| tool.run(|command| command.args(["-p", &profile, program]).arg(file));
            let reply = match (attempt(&control), attempt(&target)) {
                (Err(_), _) => Reply::Error("control-refused".into()),
                (Ok(_), Ok(_)) => Reply::Distinct,
                // EPERM, in the C locale.
                (Ok(_), Err(ToolError::Failed(_, said))) if said.contains("not permitted") => Reply::Same,
                (Ok(_), Err(error)) => return Err(io::Error::other(error)),
            };
            replies.insert(format!("{kind}-{state}"), reply);
        }
    }
    Ok(replies)
}
