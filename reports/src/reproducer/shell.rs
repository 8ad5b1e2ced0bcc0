//! A case's nodes, operations and names in the shell's words. Its tree stands at `$r`.

use respell_corpus::{CWD, Name, Node, Op, Setting};

use crate::store::ascii_json;

/// Where the case's `/` stands in the JSON that a script sends. The script puts its own directory there.
pub const ROOT: &str = "/@root-of-the-case@";

/// Sets the variable that stands for a line break in a [`word`].
pub const LINE_BREAK: &str = r"nl=$(printf '\n.'); nl=${nl%.}";

/// A file holds a comment, since a shell that is told to run it takes it for a script.
pub fn plant(path: &Name, node: &Node) -> String {
    let at = real(path);
    let program = |line: &[u8]| format!("printf '#!%s\\n' {} >{at}; chmod +x {at}", word(line));
    match node {
        Node::Dir | Node::Shut | Node::Mount(_) => format!("mkdir {at}"),
        Node::File => format!("{} >{at}", print(&format!("# contents of {path}"))),
        Node::Program => program(format!("/bin/echo this is {path}, run as").as_bytes()),
        Node::Copy(source) => program(format!("/bin/echo this is a copy of {source}, run as").as_bytes()),
        Node::Script(_) => program(node.interpreter().unwrap_or_default().as_bytes()),
        Node::Link(target) => format!("ln -s -- {} {at}", as_typed(target)),
        Node::HardLink(source) => format!("ln {} {at}", real(source)),
    }
}

pub fn perform(op: &Op, setting: &Setting) -> String {
    match op {
        Op::Read(path) => format!("cat {}", real(path)),
        Op::Create(path) | Op::Overwrite(path) => {
            format!("{} >{}", print(&format!("# contents written to {path}")), real(path))
        }
        Op::Mkdir(path) => format!("mkdir {}", real(path)),
        Op::Unlink(path) => format!("rm -d {}", real(path)),
        Op::Rename(from, to) => format!("mv -f {} {}", real(from), real(to)),
        Op::Link(from, to) => format!("ln -P {} {}", real(from), real(to)),
        Op::Symlink(target, at) => format!("ln -s -- {} {}", as_typed(target), real(at)),
        Op::Exec(head) => {
            let search_path: Vec<_> = setting.search_path.iter().map(as_typed).collect();
            format!("cd {} && PATH={} && exec {}", real(&CWD.into()), search_path.join(":"), as_typed(head))
        }
    }
}

pub fn print(text: &str) -> String {
    format!("printf '%s\\n' {}", word(text.as_bytes()))
}

pub fn real(path: &Name) -> String {
    as_typed(&Name::from(CWD).join(path))
}

fn as_typed(path: &Name) -> String {
    format!("{}{}", if path.is_absolute() { r#""$r""# } else { "" }, word(path.as_bytes()))
}

/// One word for the shell, in printable ASCII, which is these bytes and nothing else.
pub fn word(bytes: &[u8]) -> String {
    let is_plain = |byte: &u8| byte.is_ascii_alphanumeric() || b"/._-".contains(byte);
    let is_printable = |byte: &u8| (b' '..=b'~').contains(byte);
    let quote = |run: &[u8]| match String::from_utf8_lossy(run) {
        text if run.iter().all(is_plain) => text.into_owned(),
        text if is_printable(&run[0]) => format!("'{}'", text.replace('\'', r"'\''")),
        // A command substitution would drop it.
        _ if run[0] == b'\n' => r#""$nl""#.repeat(run.len()),
        _ => {
            format!(r#""$(printf '{}')""#, run.iter().map(|byte| format!(r"\{byte:03o}")).collect::<String>())
        }
    };
    let runs = bytes.chunk_by(|a, b| is_printable(a) == is_printable(b) && (*a == b'\n') == (*b == b'\n'));
    if bytes.is_empty() { "''".into() } else { runs.map(quote).collect() }
}

/// Text as one word, with the script's own directory for [`ROOT`].
pub fn rooted_word(bytes: &[u8]) -> String {
    word(bytes).replace(ROOT, r#"'"$r"'"#)
}

/// A line of JSON as one word, with the same for [`ROOT`] in hex too.
pub fn json_word(json: &str) -> String {
    let in_hex = r#"'"$(printf %s "$r" | od -An -v -tx1 | tr -d ' \n')"'"#;
    rooted_word(ascii_json(json).as_bytes()).replace(&Name::from(ROOT).to_hex(), in_hex)
}

#[cfg(all(test, unix))]
mod tests {
    #[test]
    fn a_word_is_its_bytes_to_the_shell() {
        let every_byte: Vec<u8> = (1..=255).collect();
        for bytes in
            [&every_byte[..], b"", b"$(false)`false`", b"a'b\"c\\", b"*", b"~", b"\xff1%s", b"-n", b"a\n\n"]
        {
            let script = format!(
                "{}; set -- {}; [ $# -eq 1 ] && printf %s \"$1\"",
                super::LINE_BREAK,
                super::word(bytes)
            );
            let output = std::process::Command::new("sh").args(["-c", &script]).output().unwrap();
            assert!(script.is_ascii() && output.status.success(), "{script}");
            assert_eq!(output.stdout, bytes, "{script}");
        }
    }
}
