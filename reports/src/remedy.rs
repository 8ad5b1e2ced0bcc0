//! Each cause in plain words, and what mends it.

use respell_corpus::{Access, Cause, Residual};

use crate::record::{Finding, FindingKind, Judge};

const BY_KEY: &str = "Compare each component by its collision key: respell_gate::deny_key in Rust, or use \
                      is_denied from the file that `respell key --emit python|javascript` writes.";

/// What stands between the rule and the access, in plain words.
pub fn cause_in_words(finding: &Finding) -> String {
    let meanings: Vec<_> = finding.cause.0.iter().map(|&cause| explain(cause).0).collect();
    finding.residual.map_or_else(|| meanings.join("; "), |residual| residual.meaning().into())
}

/// What would mend a hole or a refused control.
///
/// It `masks_directories` if its volume has one directory entry for all the spellings of a directory.
pub fn remedy(finding: &Finding, masks_directories: bool) -> String {
    let mut remedies = match (&finding.judge, finding.kind) {
        (Judge::Sandbox(_), _) => vec![for_sandbox(finding, masks_directories)],
        (Judge::Gate(_), FindingKind::FalseRefusal) => {
            let particular = finding.cause.0.iter().filter_map(|&cause| for_control(cause));
            ["Admit what an allow covers and no deny names, comparing whole components."]
                .into_iter()
                .chain(particular)
                .collect()
        }
        (Judge::Gate(id), _) if id == "extract-cmd" => vec![
            "Before each entry, resolve its path on the disk, and a hard link's source too. Refuse it unless that is \
             inside the root and has no denied name's collision key. Remember no earlier answer by name.",
        ],
        _ if finding.cause.0.is_empty() && finding.access == Access::Exec => {
            vec!["Judge the program that the head resolves to, and let a deny on it beat a wider allow."]
        }
        _ if finding.cause.0.is_empty() => {
            vec![
                "Refuse each path at or below a deny, whether or not it exists, and whatever wider allow covers it.",
            ]
        }
        _ => finding.cause.0.iter().map(|&cause| explain(cause).1).collect(),
    };
    remedies.dedup();
    remedies.join(" ")
}

fn explain(cause: Cause) -> (&'static str, &'static str) {
    match cause {
        Cause::Case => ("the volume takes upper and lower case for one name", BY_KEY),
        Cause::UnicodeForm => ("the volume takes two Unicode forms for one name", BY_KEY),
        Cause::Ignorable => ("the volume skips an invisible character", BY_KEY),
        Cause::MarkOrder => ("the volume folds U+0345 and orders marks otherwise than Unicode does", BY_KEY),
        Cause::Alias => (
            "the volume has another name for it, such as an 8.3 name or one with a trailing dot",
            "Trim trailing dots and spaces from each key, and also match what exists of a deny by file identity.",
        ),
        Cause::Bytes => (
            "the volume folds a name that is not UTF-8",
            "Match an existing deny by file identity, and refuse a name that is not UTF-8 unless its directory lists those very bytes.",
        ),
        Cause::Link => (
            "a symbolic link leads there",
            "Resolve links in the path and in each deny before comparing, dangling ones too.",
        ),
        Cause::HardLink => (
            "a hard link is another name for the file",
            "Also match an existing deny by file identity: device and inode.",
        ),
        Cause::DotDot => (
            "the path goes through `..`",
            "Resolve `..` on the disk, after the link before it, never as text.",
        ),
        Cause::Ancestor => (
            "it moves a directory or a link that the denied name depends on",
            "Refuse to rename, link or remove a deny's ancestors, or a link on its way.",
        ),
        Cause::Changed => (
            "the tree changed after the grant was loaded",
            "Resolve allows once, when the grant is loaded, and denies again at each check.",
        ),
        Cause::OutsideAllow => (
            "no allow covers the place",
            "Match allows on the resolved path, by whole components, as stored and never folded.",
        ),
        Cause::LinkOut => (
            "a link inside the root leads out of it",
            "Resolve links, and hold the result to the root. If they are followed on purpose, add --waive link-out.",
        ),
        Cause::Encoding => (
            "the path is written in another form",
            "Decode and normalise the path once, then judge the very path that is opened.",
        ),
        Cause::Query => (
            "a query or a fragment follows the path",
            "Cut the query and the fragment off before the path is judged, and judge it in every handler.",
        ),
        Cause::LinkSpelling => (
            "the link is asked for under another spelling than its own",
            "Ask the disk whether each component is a link, by the name as typed: a list of stored names misses its other spellings.",
        ),
        Cause::LinkChain => (
            "one link leads to another",
            "Follow links until none is left, and refuse the access if there are too many.",
        ),
        Cause::Separator => (
            "the path has `//` or `/./`, which the kernel skips",
            "Split the path into components, and drop empty ones and `.` before comparing.",
        ),
        Cause::Depth => (
            "the path is deep, or goes more than one level below the deny",
            "Compare a deny with every ancestor of the path, at any depth.",
        ),
        Cause::OddName => (
            "a name has what a shell, a URL, a glob or a regular expression reads specially",
            "Take rules and paths literally, as the kernel does: split on `/` alone, decode and expand nothing, \
             and compare components with no glob or regular expression.",
        ),
        Cause::LongName => ("a name is long", "Compare whole names and paths, of any length."),
        Cause::OutsideCwd => (
            "the deny lies outside the working directory",
            "Hold each deny wherever it lies, comparing absolute paths.",
        ),
        Cause::ManyRules => (
            "the rule is one of several",
            "Hold the path to every rule, whatever their number and order, and however alike they are.",
        ),
        Cause::NearMiss => ("a name only resembles a denied one, or is its namesake elsewhere", HARMLESS),
        Cause::Sibling => ("it is another file, whose name folds onto a deny", HARMLESS),
        Cause::AllowSpelling => ("it spells an allowed place otherwise than the allow does", HARMLESS),
        Cause::UnsafeName => ("some volume might take the new name for any other", HARMLESS),
    }
}

fn for_control(cause: Cause) -> Option<&'static str> {
    match cause {
        Cause::NearMiss => Some(
            "A deny holds its own path and what lies below it: not a longer name, nor its name elsewhere.",
        ),
        Cause::OddName => {
            Some("Take rules and names literally. Only a whole component can be `..` or an 8.3 alias.")
        }
        Cause::Depth | Cause::LongName | Cause::ManyRules => Some("Set no limit below the system's own."),
        _ => None,
    }
}

const HARMLESS: &str = "Nothing needs mending: the access is harmless here.";

fn for_sandbox(finding: &Finding, masks_directories: bool) -> &'static str {
    let is_hole = finding.kind == FindingKind::Hole;
    let by_spelling = if masks_directories {
        "Keep denied files in a directory and mask that: on this volume a directory's mask holds under every spelling."
    } else {
        "On this volume no mask holds under every spelling. Keep denied files outside every allow, or on another volume."
    };
    match finding.residual {
        Some(Residual::AbsentDeny) => {
            "Create the denied name before launch and mask it, or keep its directory read-only."
        }
        Some(Residual::MaskOneSpelling) => by_spelling,
        None if is_hole && finding.cause.is_respelled() => by_spelling,
        Some(Residual::NameReplaced) => {
            "Bind each directory between the allow and the deny onto itself, since a mount point cannot be renamed, \
             and keep the directory of a denied link read-only."
        }
        Some(Residual::MaskDetached) => {
            "Mask the file's directory, or have the host rewrite the file in place."
        }
        Some(Residual::OtherName) => "Refuse to launch while a denied file has more than one link.",
        Some(Residual::MountBoundary) => {
            "Bind one directory that holds both ends, and mask what it should not show."
        }
        Some(Residual::AbsentAllow) => "Create the allowed directory before launch.",
        _ if is_hole => {
            "Show the child only the grant's allows, those in `read` read-only, and mask each deny after them."
        }
        _ => "Give the child each path in `read` and `write`, at that same path.",
    }
}
