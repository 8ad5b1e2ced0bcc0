//! The first page of help, with the commands grouped by who needs them.

use std::fmt::Write;

use clap::Command;

/// A command that is named nowhere stands in the last group.
const GROUPS: [(&str, &[&str]); 6] = [
    ("Start here", &["run", "exec", "scan", "explain"]),
    ("Test a gate or a program", &["test", "replay", "spellings", "vectors", "report", "diff"]),
    ("Use the gate", &["check", "lint", "table", "key", "serve"]),
    ("Measure filesystems", &["sweep", "classes", "check-model"]),
    ("This machine", &["doctor", "setup", "completions"]),
    ("Work on respell", &[]),
];

/// clap gives all of a program's commands one heading.
pub fn grouped(command: Command) -> Command {
    let (header, literal) = (*command.get_styles().get_header(), *command.get_styles().get_literal());
    let mut shown: Vec<_> = command.get_subcommands().filter(|it| !it.is_hide_set()).collect();
    let width = shown.iter().map(|it| it.get_name().len()).max().unwrap_or(0);
    let mut template = String::from("{about}\n\n{usage-heading} {usage}\n");
    for (title, names) in GROUPS {
        let mut group: Vec<_> =
            shown.extract_if(.., |it| names.is_empty() || names.contains(&it.get_name())).collect();
        group.sort_by_key(|it| names.iter().position(|&name| name == it.get_name()));
        let _ = writeln!(template, "\n{header}{title}:{header:#}");
        for it in group {
            let about = it.get_about().unwrap_or_default();
            let _ = writeln!(template, "  {literal}{:width$}{literal:#}  {about}", it.get_name());
        }
    }
    command.help_template(format!("{template}\n{header}Options:{header:#}\n{{options}}{{after-help}}"))
}
