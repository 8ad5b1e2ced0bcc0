//! Other people's programs: finding them, and running them to their end.

use std::io;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use xshell::Cmd;

use crate::cache::Cache;
use crate::environment::in_guest;

/// A program that is missing or failed.
#[derive(Debug, thiserror::Error)]
pub enum ToolError {
    /// It is not on this machine.
    #[error("{0} is not installed")]
    Missing(String),
    /// It could not be started.
    #[error("cannot start {0}: {1}")]
    Start(String, io::Error),
    /// It ran and failed; the text is the end of what it printed.
    #[error("{0} failed: {1}")]
    Failed(String, String),
    /// A file, or the working directory, could not be used.
    #[error(transparent)]
    Shell(#[from] xshell::Error),
}

/// A program that was found: the machine's own, or one that `respell setup` fetched.
#[derive(Clone, Debug)]
pub struct Tool {
    name: String,
    path: PathBuf,
    /// The unpacked packages that a fetched program takes its libraries from.
    pub(crate) toolbox: Option<PathBuf>,
}

impl Tool {
    /// Prefers the machine's own program, except in the guest, where the fetched one fits the kernel.
    pub fn find(name: &str) -> Result<Self, ToolError> {
        if in_guest() {
            return Self::prefer_fetched(name);
        }
        Self::installed(name).or_else(|_| Self::fetched(name))
    }

    pub(crate) fn prefer_fetched(name: &str) -> Result<Self, ToolError> {
        Self::fetched(name).or_else(|_| Self::installed(name))
    }

    pub(crate) fn fetched(name: &str) -> Result<Self, ToolError> {
        Cache::locate()
            .map(|cache| Self {
                name: name.into(),
                path: cache.programs().join(name),
                toolbox: Some(cache.toolbox()),
            })
            .filter(|tool| tool.path.is_file())
            .ok_or_else(|| ToolError::Missing(name.into()))
    }

    /// Looks on `PATH`, then in the `sbin` directories that an ordinary user's `PATH` leaves out.
    pub(crate) fn installed(name: &str) -> Result<Self, ToolError> {
        let on_path = which::which_all_global(name).into_iter().flatten().find(|path| path.is_absolute());
        on_path
            .or_else(|| which::which_in(name, Some("/usr/sbin:/sbin:/usr/bin:/bin"), "/").ok())
            .map(|path| Self { name: name.into(), path, toolbox: None })
            .ok_or_else(|| ToolError::Missing(name.into()))
    }

    /// The program's file. To start it use [`command`](Self::command), which supplies its libraries.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// A command that starts the program; add its arguments.
    pub fn command(&self) -> Command {
        let Some(toolbox) = &self.toolbox else { return Command::new(&self.path) };
        // With the loader and libraries of its own release, a program runs on any distribution.
        let libraries = toolbox.join("lib/x86_64-linux-gnu");
        let mut search = libraries.clone().into_os_string();
        for more in ["usr/lib/x86_64-linux-gnu", "usr/lib/x86_64-linux-gnu/samba"] {
            search.extend([":".as_ref(), toolbox.join(more).as_os_str()]);
        }
        let mut command = Command::new(libraries.join("ld-linux-x86-64.so.2"));
        command.arg("--library-path").arg(search).arg(&self.path);
        command
    }

    /// Runs the program as `configure` says, and returns what it printed, stdout first.
    pub fn run(&self, configure: impl FnOnce(&mut Command) -> &mut Command) -> Result<String, ToolError> {
        let output = configure(self.command().env("LC_ALL", "C").stdin(Stdio::null()))
            .output()
            .map_err(|error| ToolError::Start(self.name.clone(), error))?;
        let printed = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
        if output.status.success() {
            return Ok(printed);
        }
        Err(ToolError::Failed(self.name.clone(), format!("{} ({})", tail(&printed, 4, " / "), output.status)))
    }
}

/// Runs a command line with the program that [`Tool::find`] gives for its first word.
pub(crate) fn run(line: Cmd<'_>) -> Result<String, ToolError> {
    run_with(line.into(), |command| command)
}

/// The same, out of the reach of the terminal's Ctrl-C, which must not leave a volume half made.
#[cfg(unix)]
pub(crate) fn run_detached(line: Cmd<'_>) -> Result<String, ToolError> {
    run_with(line.into(), |command| std::os::unix::process::CommandExt::process_group(command, 0))
}

fn run_with(line: Command, finish: fn(&mut Command) -> &mut Command) -> Result<String, ToolError> {
    let variables = line.get_envs().filter_map(|(name, value)| Some((name, value?)));
    // A user may stand in a directory that they could not enter again.
    let elsewhere =
        line.get_current_dir().filter(|&dir| std::env::current_dir().ok().as_deref() != Some(dir));
    Tool::find(&line.get_program().to_string_lossy())?.run(|command| {
        finish(
            elsewhere.into_iter().fold(command, Command::current_dir).args(line.get_args()).envs(variables),
        )
    })
}

/// The last `count` lines that say something.
pub(crate) fn tail(text: &str, count: usize, separator: &str) -> String {
    let lines: Vec<_> = text.lines().map(str::trim).filter(|line| !line.is_empty()).collect();
    lines[lines.len().saturating_sub(count)..].join(separator)
}
