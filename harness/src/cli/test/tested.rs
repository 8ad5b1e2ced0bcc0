//! The flags that say what is under test, which `run` and `replay` share.

use std::str::FromStr;

use crate::run::{CommandLine, DEFAULT_TIMEOUT, Request};
use respell_corpus::Name;

#[derive(clap::Args)]
#[command(next_help_heading = "What is under test")]
pub struct Tested {
    /// A gate: production, reference, deno, node, ral, or a planted fault such as bytes
    #[arg(long, value_name = "ID")]
    pub gate: Option<String>,
    /// Your own gate: a command that speaks the gate protocol
    #[arg(long, value_name = "COMMAND", conflicts_with = "gate")]
    pub gate_cmd: Option<CommandLine>,
    /// Your own sandbox, which is run as COMMAND GRANT.json -- PROGRAM ARGS...
    #[arg(long, value_name = "COMMAND")]
    pub sandbox_cmd: Option<CommandLine>,
    /// A name that your gate's own policy denies, such as .env or .git/config; repeatable
    #[arg(long, value_name = "NAME", value_parser = Name::from_str)]
    deny: Vec<Name>,
    /// How long your gate or sandbox has for each answer; ten times this in a guest
    #[arg(long, value_name = "SECONDS", default_value_t = DEFAULT_TIMEOUT)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=86_400))]
    timeout: u32,
}

impl Tested {
    /// A request that differs from the usual one by these flags.
    pub fn request(self) -> Request {
        let usual = Request::default();
        Request {
            gate: self.gate.unwrap_or(usual.gate),
            gate_cmd: self.gate_cmd,
            sandbox_cmd: self.sandbox_cmd,
            denies: self.deny,
            timeout: self.timeout,
            ..usual
        }
    }

    /// The flags that a finding's file does not hold, as they would be typed to replay it.
    pub fn to_replay(&self) -> String {
        let commands = [("gate-cmd", &self.gate_cmd), ("sandbox-cmd", &self.sandbox_cmd)];
        let commands =
            commands.into_iter().filter_map(|(flag, command)| Some((flag, command.as_ref()?.to_string())));
        let flags = commands.chain(self.deny.iter().map(|name| ("deny", name.to_string())));
        flags
            .map(|(flag, value)| format!(" --{flag}={}", shlex::try_quote(&value).unwrap_or_default()))
            .collect()
    }
}
