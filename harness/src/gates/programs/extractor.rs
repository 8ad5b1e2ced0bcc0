//! An extractor, which is given operations as the entries of an archive.

use std::time::Duration;

use respell_corpus::{Case, Name, Op, Setting};
use respell_probes::case::{LiveTree, written};
use respell_reports::reproducer::rooted_word;
use tar::EntryType;

use super::archive::{ArchiveFormat, Entry};
use super::request::as_path;
use super::template::Template;
use super::{GateError, Program, Reply};
use crate::peer::Process;

pub struct Extractor {
    pub template: Template,
    pub format: ArchiveFormat,
    pub timeout: Duration,
}

impl Extractor {
    fn entries(&self, tree: &LiveTree, setting: &Setting, ops: &[&Op]) -> Vec<Entry> {
        let path = |path: &Name| as_path(tree, path, &setting.encodings, false);
        let mut entries = Vec::<Entry>::new();
        for op in setting.changes.iter().chain(ops.iter().copied()) {
            let (kind, data) = match op {
                Op::Create(file) | Op::Overwrite(file) => (EntryType::Regular, written(file)),
                Op::Mkdir(_) => (EntryType::Directory, String::new()),
                Op::Symlink(target, _) => {
                    (EntryType::Symlink, tree.as_typed(target).to_string_lossy().into())
                }
                Op::Link(source, _) if self.format == ArchiveFormat::Tar => (EntryType::Link, path(source)),
                _ => continue,
            };
            let mut name =
                path(op.target()) + if kind.is_dir() && self.format == ArchiveFormat::Zip { "/" } else { "" };
            // A zip has each name once.
            while self.format == ArchiveFormat::Zip && entries.iter().any(|entry| entry.name == name) {
                name.insert_str(if name.starts_with('/') { 1 } else { 0 }, "./");
            }
            entries.push(Entry { kind, name, data });
        }
        entries
    }
}

impl Program for Extractor {
    fn perform(&mut self, tree: &LiveTree, setting: &Setting, ops: &[&Op]) -> Result<Reply, GateError> {
        let entries = self.entries(tree, setting, ops);
        let shown = |Entry { kind, name, data }: &Entry| match kind {
            EntryType::Symlink => format!("{name} -> {data}"),
            EntryType::Link => format!("{name} (a hard link to {data})"),
            EntryType::Directory => format!("{name} (a directory)"),
            _ => name.clone(),
        };
        let sent = format!("an archive of {}", Vec::from_iter(entries.iter().map(shown)).join(", "));
        let scratch = respell_platforms::Scratch::new()?;
        let archive = scratch.path().join(self.format.file_name());
        std::fs::write(&archive, self.format.bytes(&entries)?)?;
        let command = self.template.command(tree, &[("{archive}", archive.as_os_str())]);
        let (succeeded, said) = Process::run(command, "", self.timeout, &sent)?;
        Ok(Reply { sent, said, succeeded })
    }

    fn script(&self, tree: &LiveTree, case: &Case) -> String {
        let archive = format!(r#""$d"/{}"#, self.format.file_name());
        let words = |Entry { kind, name, data }| {
            format!(
                " \\\n  {} {} {}",
                char::from(EntryType::as_byte(&kind)),
                rooted_word(String::as_bytes(&name)),
                rooted_word(String::as_bytes(&data))
            )
        };
        let entries: String =
            self.entries(tree, &case.setting, &[&case.access]).into_iter().map(words).collect();
        let extract = self.template.script(tree, &[("{archive}", &archive)]);
        format!(
            "python3 - {archive}{entries} <<'ARCHIVE'\n{}\nARCHIVE\n{extract} </dev/null",
            self.format.writer_in_python()
        )
    }
}
