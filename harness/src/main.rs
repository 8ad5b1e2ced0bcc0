//! The `respell` command.

fn main() -> std::process::ExitCode {
    respell::internal::main()
}
