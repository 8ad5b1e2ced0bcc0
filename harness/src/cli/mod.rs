//! The command line: one folder a group of commands, one file a command.

mod exec;
mod exit;
mod gate;
mod help;
mod machine;
mod measure;
mod names;
mod publish;
mod test;

use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches, Parser};

use exit::Outcome;

/// Tests a deny list against real filesystems and sandboxes.
#[derive(Parser)]
#[command(
    name = "respell",
    version,
    after_help = "\
Examples:
  respell run
  respell run --gate-cmd 'python3 my_gate.py'
  respell scan package.tgz
  respell explain .env '.e\\u{200d}nv'

Exit codes: 0 passed or admitted, 1 failed or refused, 2 bad usage or input, 3 inconclusive or could not run"
)]
enum Command {
    #[command(flatten)]
    Test(test::Command),
    Exec(exec::Args),
    #[cfg(target_os = "linux")]
    #[command(hide = true)]
    ExecRelay(exec::guest::RelayArgs),
    #[command(flatten)]
    Names(names::Command),
    #[command(flatten)]
    Measure(measure::Command),
    #[command(flatten)]
    Publish(publish::Command),
    #[command(flatten)]
    Gate(gate::Command),
    #[command(flatten)]
    Machine(machine::Command),
}

/// Runs the command that the process was given.
pub fn main() -> ExitCode {
    let matches = help::grouped(Command::command()).try_get_matches();
    let command = matches.and_then(|matches| Command::from_arg_matches(&matches)).unwrap_or_else(|error| {
        // Under `exec` a 2 would pass for the command's.
        if error.use_stderr() && std::env::args_os().nth(1).is_some_and(|word| word == "exec") {
            let _ = error.print();
            std::process::exit(exec::FAILED.into());
        }
        error.exit()
    });
    exit::conclude(match command {
        Command::Exec(command) => return command.run(),
        #[cfg(target_os = "linux")]
        Command::ExecRelay(command) => return command.run(),
        Command::Test(command) => command.run(),
        Command::Names(command) => command.run(),
        Command::Measure(command) => command.run(),
        Command::Publish(command) => command.run(),
        Command::Gate(command) => command.run(),
        Command::Machine(command) => command.run(),
    })
}
