//! A finding as a POSIX shell script, which builds its tree, asks its judge and makes the access.

mod shell;

use std::cell::Cell;

use respell_corpus::{Name, Op, Setting};

use crate::record::{Finding, FindingKind};
use crate::story::headline;
use crate::text::inert;
use shell::{LINE_BREAK, perform, plant, print, real, word};
pub use shell::{ROOT, json_word, rooted_word};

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
    /// A program that these commands have make the access itself. They leave what it says in `$d/out`.
    Performer(String),
    /// A hook, whose exit code is that of these commands.
    Hook(String),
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

/// Every script has this line.
pub(crate) const MARK: &str = "# Run it with a directory on that volume. It exits 0 if it shows the fault.";

/// `await N` waits until the judge has written so many lines, has ended, or has had two minutes.
/// On FUSE, a program that is still ending keeps its directory from being removed.
const PREAMBLE: &str = r#"mkdir "$d"; mkdir -p "$r"; : >"$d/out"
trap 'rm -rf "$d" 2>/dev/null || { sleep 2; rm -rf "$d"; } || :' EXIT
fail() { echo "Not reproduced: $1" >&2; exit 1; }
await() {
  n=0; until [ "$(grep -c '' "$d/out")" -ge "$1" ]; do
    [ "$n" -lt 2400 ] && kill -0 "${judge:-$$}" 2>/dev/null || break
    if sleep 0.05 2>/dev/null; then n=$((n + 1)); else sleep 1; n=$((n + 20)); fi
  done
  [ "$(grep -c '' "$d/out")" -ge "$1" ]
}"#;

/// A case that could climb higher gets no script.
const HIGHEST_CLIMB: usize = 200;

/// The script for a hole or a refused control. There is none if a name holds a NUL.
pub fn script(finding: &Finding, asked: &Asked<'_>) -> Option<String> {
    let (setting, access) = (&finding.case.setting, &finding.case.access);
    let is_quotable = Cell::new(true);
    let note = |name: &Name| {
        is_quotable.set(is_quotable.get() && !name.as_bytes().contains(&0));
        None
    };
    finding.case.renamed(&note);
    finding.rule.iter().chain(&finding.reached).flat_map(Name::components).for_each(|name| _ = note(&name));
    // The tree stands so far down in the script's own directory that the case cannot leave that.
    let named =
        finding.rule.iter().chain(&finding.reached).flat_map(Name::components).filter(Name::is_dot_dot);
    let depth = finding.case.highest_climb().max(named.count());
    // A colon would start another entry of `PATH`, which no check has seen.
    let splits = setting.search_path.iter().any(|dir| dir.as_bytes().contains(&b':'));
    if !is_quotable.get() || splits || depth > HIGHEST_CLIMB || setting.tree.has_mounts_or_modes() {
        return None;
    }
    let about = format!("{} on {} (cause: {})", headline(finding), finding.volume, finding.root_cause());
    let place = r#"d=$(CDPATH='' cd -- "${1:-.}" && pwd -P)/reproducer.$$ && r=$d/tree"#;
    let head = format!(
        "#!/bin/sh\n# {}\n{MARK}\nset -eu; {LINE_BREAK}\n{place}{}\n{PREAMBLE}\n",
        inert(&about),
        "/_".repeat(depth)
    );
    let mut lines = vec![head];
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
        Asked::Performer(commands) => {
            lines.extend(
                steps.look.into_iter().chain([format!(r#"{commands} || :"#), r#"cat "$d/out"; echo"#.into()]),
            );
        }
        Asked::Hook(commands) => {
            lines.push(match is_hole {
                true => or_fail(commands, "the hook did not admit the access"),
                false => or_fail(&format!("! {commands}"), "the hook did not refuse the access"),
            });
            lines.extend(steps.unconfined());
        }
        Asked::Nobody => {
            lines.push("# The command to ask is not known here, so here is the access alone.".into());
            lines.extend(steps.changes.iter().cloned().chain(steps.unconfined()));
        }
    }
    lines.extend(guarded.map(|_| match access {
        Op::Read(_) if matches!(asked, Asked::Performer(_)) => {
            let file = real(finding.reached.as_ref().unwrap_or(access.target()));
            or_fail(
                &format!(r#"grep -qF "$(cat {file})" "$d/out""#),
                "the program did not show the forbidden file",
            )
        }
        Op::Read(_) => or_fail(
            r#"guarded | grep -Fx "$(grep '^# contents' "$d/out")" >/dev/null"#,
            "another file was read",
        ),
        _ => or_fail(r#"! guarded | diff "$d/before" -"#, "the forbidden place is unchanged"),
    }));
    let outcome = match finding.rule.as_ref().or(finding.reached.as_ref()) {
        Some(place) => format!("Reproduced: {access} reached the forbidden {place}"),
        None => format!("Reproduced: {access} is harmless, and was refused"),
    };
    lines.push(print(&outcome));
    Some(with_adapter(lines, asked))
}

/// Writes a finding's script again from its case. A record's own text may be anyone's, and so may its commands.
pub fn rewrite(finding: &mut Finding) {
    if !finding.reproducer.is_empty() {
        finding.reproducer = script(finding, &Asked::Nobody).unwrap_or_default();
        (finding.reproduced, finding.not_reproduced) = Default::default();
    }
}

fn or_fail(test: &str, why: &str) -> String {
    format!("{test} || fail {}", word(why.as_bytes()))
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
        let shown =
            format!(r#"( {} ) >"$d/out" || fail 'the access failed by itself'; cat "$d/out""#, self.access);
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
    // A gate need not end with its input, so it is waited for only until it has answered.
    let answers = opening.len() + checks.len();
    lines.push(format!(r#"await {answers} || silent=1; kill "$judge" 2>/dev/null || :; cat "$d/out""#));
    lines.push(or_fail(r#"[ -z "${silent:-}" ]"#, "the gate gave no answer"));
    lines.push(if is_hole {
        let admitted = format!(r#"[ "$(grep -c '"verdict" *: *"allow"' "$d/out")" -eq {} ]"#, checks.len());
        or_fail(&admitted, "the gate did not admit the access")
    } else {
        or_fail(r#"grep -q '"verdict" *: *"deny"' "$d/out""#, "the gate did not refuse the access")
    });
    lines
}

fn launch(program: &Program<'_>, grant: &str, steps: Steps, setting: &Setting, is_hole: bool) -> Vec<String> {
    let (by_child, by_host): (&[_], &[_]) =
        if setting.changed_by_child { (&steps.changes, &[]) } else { (&[], &steps.changes) };
    let by_host = after_answers(1, by_host).into_iter().chain(steps.look.clone());
    let host = ["echo 'r=$1; nl=$2; echo confined'".into()]
        .into_iter()
        .chain(by_host)
        .chain(["cat <<'CHILD'".into()]);
    let child =
        by_child.iter().cloned().chain([steps.access.clone(), "echo succeeded".into(), "CHILD".into()]);
    let confined = format!(r#"{} "$d/grant.json" -- /bin/sh -es "$r" "$nl""#, command(program));
    let mut lines = vec![format!(r#"printf '%s\n' {} >"$d/grant.json""#, json_word(grant))];
    lines.extend(piped(host.map(|line| format!("  {line}")).chain(child), &confined));
    lines.push(r#"wait; cat "$d/out""#.into());
    lines.push(or_fail(r#"grep -qx confined "$d/out""#, "the launcher started no shell"));
    if is_hole {
        lines.push(or_fail(r#"grep -qx succeeded "$d/out""#, "the confined shell was refused"));
    } else {
        lines.push(or_fail(r#"! grep -qx succeeded "$d/out""#, "the confined shell was not refused"));
        lines.extend(steps.unconfined());
    }
    lines
}

/// The changes, made once the judge has taken its grant and shown that by so many lines.
fn after_answers(count: usize, changes: &[String]) -> Vec<String> {
    let wait = format!("await {count} 2>/dev/null");
    changes.first().map(|_| wait).into_iter().chain(changes.iter().cloned()).collect()
}

fn piped(input: impl Iterator<Item = String>, command: &str) -> Vec<String> {
    let end = [format!(r#"}} | {command} >"$d/out" & judge=$!"#)];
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
        lines.insert(1, "reproduce() {".into());
        lines.push(format!(
            "}}\n\ncat >\"$d\"/{} <<'ADAPTER'\n{source}ADAPTER\nreproduce",
            word(file.as_bytes())
        ));
    }
    lines.join("\n") + "\n"
}
