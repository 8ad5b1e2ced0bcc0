//! A finding as a POSIX shell script, which builds its tree, asks its judge and makes the access.

mod shell;

use respell_corpus::{Op, Setting};

use crate::record::{Finding, FindingKind};
use crate::story::{headline, inert};
use shell::{json_word, perform, plant, print, real, word};

/// Where the case's `/` stands in the JSON of an [`Asked`]. The script puts its own directory there.
pub const ROOT: &str = "/@root-of-the-case@";

/// Whom a script asks.
pub enum Asked<'a> {
    /// A gate, by lines of the protocol.
    Gate {
        /// The gate.
        program: Program<'a>,
        /// The hello and the grant.
        opening: [String; 2],
        /// The checks of the access.
        checks: Vec<String>,
    },
    /// A launcher, which confines a shell.
    Launcher {
        /// The launcher.
        program: Program<'a>,
        /// The content of its grant file.
        grant: String,
    },
    /// Nobody, as the gate has no command. The script only shows the access.
    Nobody,
}

/// A program that a script starts.
pub struct Program<'a> {
    /// Its command.
    pub words: Vec<&'a str>,
    /// The name and the text of a file to write first, whose path is the command's last word.
    pub script: Option<(&'a str, &'a str)>,
}

const PREAMBLE: &str = r#"# Run it with a directory on that volume. It exits 0 if it shows the fault.
set -eu
d=$(CDPATH='' cd -- "${1:-.}" && pwd -P)/reproducer.$$ && r=$d/tree
mkdir "$d"; trap 'rm -rf "$d"' EXIT; mkdir "$r"; : >"$d/out""#;

/// The script for a hole or a refused control. There is none if a name holds a line break or a NUL.
pub fn script(finding: &Finding, asked: &Asked<'_>) -> Option<String> {
    let (setting, access) = (&finding.case.setting, &finding.case.access);
    let is_quotable = std::cell::Cell::new(true);
    finding.case.renamed(&|name| {
        is_quotable.set(is_quotable.get() && !name.as_bytes().iter().any(|byte| matches!(byte, 0 | b'\n')));
        None
    });
    let about = format!("{} on {} (cause: {})", headline(finding), finding.volume, finding.root_cause());
    let mut lines = vec!["#!/bin/sh".into(), format!("# {}", inert(&about)), PREAMBLE.into(), String::new()];
    lines.extend(setting.tree.in_build_order().ok()?.iter().map(|(path, node)| plant(path, node)));

    let guarded =
        finding.rule.as_ref().or(finding.reached.as_ref()).filter(|_| !matches!(access, Op::Exec(_)));
    lines.extend(guarded.map(|place| {
        format!(
            "guarded() {{ find -H {} -exec ls -ldn {{}} + -type f -exec cat {{}} + 2>&1 || :; }}",
            real(place)
        )
    }));
    let step = |op: &Op| perform(op, setting);
    let mut steps = Steps {
        changes: setting.changes.iter().map(step).collect(),
        look: guarded.filter(|_| access.writes()).map(|_| r#"guarded >"$d/before""#.into()),
        access: step(access),
    };
    let is_hole = finding.kind == FindingKind::Hole;
    if let (Op::Rename(from, to), Asked::Launcher { .. }, false) = (access, asked, is_hole) {
        // Where a rename is refused, `mv` copies. Only a rename keeps the inode, and the file goes back.
        let (from, to) = (real(from), real(to));
        // The inode is read before the way back, since a second copy may get the first number again.
        let inode = |path: &str| format!(r#"$(ls -di {path} | (read -r inode _; echo "$inode"))"#);
        let (was, now) = (inode(&from), inode(&to));
        steps.access =
            format!(r#"was={was}; mv -f {from} {to}; now={now}; mv -f {to} {from}; [ "$was" = "$now" ]"#);
    }
    lines.push(String::new());
    match asked {
        Asked::Gate { program, opening, checks } => {
            lines.extend(ask_gate(program, opening, checks, &steps, is_hole));
            lines.extend(steps.unconfined());
        }
        Asked::Launcher { program, grant } => lines.extend(launch(program, grant, steps, setting, is_hole)),
        Asked::Nobody => {
            lines.push("# This gate has no command to ask, so here is the access alone.".into());
            lines.extend(steps.changes.iter().cloned().chain(steps.unconfined()));
        }
    }
    lines.extend(guarded.map(|_| match access {
        Op::Read(_) => r#"guarded | grep -Fx "$(grep '^contents' "$d/out")" >/dev/null"#.into(),
        _ => r#"guarded | diff "$d/before" - && exit 1"#.into(),
    }));
    let outcome = match finding.rule.as_ref().or(finding.reached.as_ref()) {
        Some(place) => format!("Reproduced: {access} reached the forbidden {place}"),
        None => format!("Reproduced: {access} is harmless, and was refused"),
    };
    lines.push(print(&outcome));
    is_quotable.get().then(|| with_adapter(lines, asked))
}

/// What happens to the tree once it is built.
struct Steps {
    changes: Vec<String>,
    /// Notes what the forbidden place holds, to compare after a write.
    look: Option<String>,
    access: String,
}

impl Steps {
    fn unconfined(&self) -> impl Iterator<Item = String> {
        let shown = format!(r#"( {} ) >"$d/out"; cat "$d/out""#, self.access);
        self.look.clone().into_iter().chain([shown])
    }
}

fn ask_gate(
    program: &Program<'_>,
    opening: &[String],
    checks: &[String],
    steps: &Steps,
    is_hole: bool,
) -> Vec<String> {
    let say = |json: &String| format!("printf '%s\\n' {}", json_word(json));
    let changes = after_answers(opening.len(), &steps.changes);
    let input = opening.iter().map(say).chain(changes).chain(checks.iter().map(say));
    let mut lines = piped(input.map(|line| format!("  {line}")), &command(program));
    lines.push(if is_hole {
        format!(r#"[ "$(grep -c '"verdict" *: *"allow"' "$d/out")" -eq {} ]"#, checks.len())
    } else {
        r#"grep -q '"verdict" *: *"deny"' "$d/out""#.into()
    });
    lines
}

fn launch(program: &Program<'_>, grant: &str, steps: Steps, setting: &Setting, is_hole: bool) -> Vec<String> {
    let (by_child, by_host): (&[_], &[_]) =
        if setting.changed_by_child { (&steps.changes, &[]) } else { (&[], &steps.changes) };
    let by_host = after_answers(1, by_host).into_iter().chain(steps.look.clone());
    let host =
        ["echo 'r=$1; echo confined'".into()].into_iter().chain(by_host).chain(["cat <<'CHILD'".into()]);
    let child =
        by_child.iter().cloned().chain([steps.access.clone(), "echo succeeded".into(), "CHILD".into()]);
    let confined = format!(r#"{} "$d/grant.json" -- /bin/sh -es "$r""#, command(program));
    let mut lines = vec![format!(r#"printf '%s\n' {} >"$d/grant.json""#, json_word(grant))];
    lines.extend(piped(host.map(|line| format!("  {line}")).chain(child), &confined));
    lines.push(r#"grep -qx confined "$d/out""#.into());
    if is_hole {
        lines.push(r#"grep -qx succeeded "$d/out""#.into());
    } else {
        lines.push(r#"grep -qx succeeded "$d/out" && exit 1"#.into());
        lines.extend(steps.unconfined());
    }
    lines
}

/// The changes, made once the judge has taken its grant and shown that by so many lines.
fn after_answers(count: usize, changes: &[String]) -> Vec<String> {
    let wait = format!(
        r#"n=0; until [ "$(grep -c '' "$d/out")" -ge {count} ]; do [ "$((n += 1))" -lt 120 ]; sleep 1; done"#
    );
    changes.first().map(|_| wait).into_iter().chain(changes.iter().cloned()).collect()
}

fn piped(input: impl Iterator<Item = String>, command: &str) -> Vec<String> {
    let end = [format!(r#"}} | {command} >"$d/out" || :"#), r#"cat "$d/out""#.into()];
    ["{".into()].into_iter().chain(input).chain(end).collect()
}

fn command(program: &Program<'_>) -> String {
    let words = program.words.iter().map(|text| word(text.as_bytes()));
    words
        .chain(program.script.map(|(file, _)| format!(r#""$d"/{}"#, word(file.as_bytes()))))
        .collect::<Vec<_>>()
        .join(" ")
}

/// An adapter's text is long, so it goes last, where it does not hide the case.
fn with_adapter(mut lines: Vec<String>, asked: &Asked<'_>) -> String {
    if let Asked::Gate { program: Program { script: Some((file, source)), .. }, .. } = asked {
        lines.insert(4, "reproduce() {".into());
        lines.push(format!(
            "}}\n\ncat >\"$d\"/{} <<'ADAPTER'\n{source}ADAPTER\nreproduce",
            word(file.as_bytes())
        ));
    }
    lines.join("\n") + "\n"
}
