//! The flags that say what is under test, which `run` and `replay` share.

use std::str::FromStr;

use crate::gates::{ArchiveFormat, ProgramKind, ProgramUnderTest};
use crate::run::{CommandLine, DEFAULT_TIMEOUT, Request};
use respell_corpus::Name;

#[derive(clap::Args)]
#[command(next_help_heading = "What is under test")]
#[command(group = clap::ArgGroup::new("program").conflicts_with_all(["gate", "gate_cmd", "sandbox_cmd"]))]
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
    /// An HTTP file server, such as 'my-server --root {root} --port {port}'
    #[arg(long, value_name = "COMMAND", group = "program")]
    server_cmd: Option<CommandLine>,
    /// An extractor, such as 'tar -xf {archive} -C {root}'
    #[arg(long, value_name = "COMMAND", group = "program")]
    extract_cmd: Option<CommandLine>,
    /// The kind of archive that the extractor is given [default: tar]
    #[arg(long, value_name = "FORMAT", requires = "extract_cmd")]
    archive: Option<ArchiveFormat>,
    /// A tool that prints the file at {path}
    #[arg(long, value_name = "COMMAND", group = "program")]
    read_cmd: Option<CommandLine>,
    /// A tool that writes its input to the file at {path}
    #[arg(long, value_name = "COMMAND", group = "program")]
    write_cmd: Option<CommandLine>,
    /// A hook that is given {access} and {path}, and exits 0 to admit
    #[arg(long, value_name = "COMMAND", group = "program")]
    check_cmd: Option<CommandLine>,
    /// A name or a pattern that your own policy denies, such as .env or '**/*.pem'; repeatable
    #[arg(long, value_name = "PATTERN", value_parser = Name::from_str)]
    deny: Vec<Name>,
    /// How long your gate, program or sandbox has for each answer; ten times this in a guest
    #[arg(long, value_name = "SECONDS", default_value_t = DEFAULT_TIMEOUT)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=86_400))]
    timeout: u32,
}

impl Tested {
    /// The program that a flag names.
    pub fn program(&self) -> Option<ProgramUnderTest> {
        let flags = [
            (ProgramKind::Server, &self.server_cmd),
            (ProgramKind::Extractor(self.archive.unwrap_or_default()), &self.extract_cmd),
            (ProgramKind::Reader, &self.read_cmd),
            (ProgramKind::Writer, &self.write_cmd),
            (ProgramKind::Hook, &self.check_cmd),
        ];
        flags
            .into_iter()
            .find_map(|(kind, command)| Some(ProgramUnderTest { kind, command: command.clone()? }))
    }

    /// A request that differs from the usual one by these flags.
    pub fn request(self) -> Request {
        let usual = Request::default();
        Request {
            program: self.program(),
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
        let program = self.program().map(|program| (program.kind.flag(), program.command.to_string()));
        let archive = (self.archive == Some(ArchiveFormat::Zip)).then(|| ("archive", "zip".into()));
        let flags = commands
            .chain(program)
            .chain(archive)
            .chain(self.deny.iter().map(|name| ("deny", name.to_string())));
        flags
            .map(|(flag, value)| format!(" --{flag}={}", shlex::try_quote(&value).unwrap_or_default()))
            .collect()
    }
}
