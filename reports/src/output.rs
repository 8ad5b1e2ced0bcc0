//! An output directory, in which respell replaces only what it wrote itself.
//!
//! A file is known by its name and its content. That needs no list of files, which a crash or a
//! copy could lose, and holds for the directories of every release.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use respell_corpus::Name;

use crate::publication::Publication;
use crate::record::{FILE_NAME, Finding, Record};
use crate::recording::{self, Recording};
use crate::store::{self, Draft, StoreError, Stored};
use crate::{junit, markdown, reproducer, site};

/// So much of a file is searched for its mark.
const MARKED_WITHIN: u64 = 16 << 10;

/// Why a directory was not written.
#[derive(Debug, thiserror::Error)]
pub enum OutputError {
    /// It has a file of someone else's, where respell writes one.
    #[error("{0} is not a file that respell wrote, and would be lost; move it, or choose another --out")]
    Occupied(Name),
    /// A file could not be read, removed or written.
    #[error(transparent)]
    Store(#[from] StoreError),
}

/// Refuses a directory that has someone else's file in the place of a report's, or of one of these recordings.
pub fn check(out: &Path, recordings: &[Recording]) -> Result<(), OutputError> {
    for path in recordings.iter().map(|recording| recording::path_in(out, recording.id())) {
        is_there(&path, |path| Recording::load(path).is_ok())?;
    }
    earlier_files(out).map(drop)
}

/// Writes a report, and its record if it has one, in place of all the files of an earlier one.
///
/// Until the new record is whole, nothing is touched. From then on no earlier file is left, so that
/// a report which is cut short has gaps, but tells no other story than its record.
pub fn write(out: &Path, report: &Publication<'_>, record: Option<&Record>) -> Result<(), OutputError> {
    let (earlier, record_file) = (earlier_files(out)?, out.join(FILE_NAME));
    let draft =
        record.map(|record| Draft::write(&record_file, &store::to_json(record))?.sync()).transpose()?;
    for path in &earlier {
        fs::remove_file(path).map_err(|error| StoreError::of_io(path, error))?;
    }
    draft.map(Draft::put_in_place).transpose()?;
    // Where a live and a predicted finding share a file, the first in the record has it.
    let faults = report.record.findings.iter().rev().filter(|finding| finding.kind.fails());
    let findings = faults.flat_map(|finding| {
        let script = finding.reproducer_file_name().map(|name| (name, finding.reproducer.clone()));
        [(finding.file_name(), store::to_json(&Stored::new(finding)))].into_iter().chain(script)
    });
    let answer = report.answer(record.is_some());
    let others = [
        ("summary.md".into(), markdown::summary(report, &answer)),
        ("junit.xml".into(), junit::document(report.record, &answer)),
        (
            "claims.json".into(),
            store::to_json(&Stored::new(BTreeMap::from([("claims", &report.survey.claims)]))),
        ),
    ];
    let others =
        others.into_iter().chain(site::files(report, &answer)).map(|(name, text)| (name.into(), text));
    for (name, text) in findings.chain(others) {
        store::save_text(&out.join(name), &text)?;
    }
    Ok(())
}

/// The files that were made from an earlier record.
fn earlier_files(out: &Path) -> Result<Vec<PathBuf>, OutputError> {
    is_there(&out.join(FILE_NAME), |path| store::load::<Record>(path).is_ok())?;
    let top: [(_, &[_]); 4] = [
        (site::FIRST_PAGE, &[site::GENERATOR]),
        ("summary.md", &["## respell: "]),
        ("junit.xml", &[r#"<testsuites name="respell""#]),
        ("claims.json", &["\"claims\": [\n    {\n      \"claim\": {"]),
    ];
    let mut marked: Vec<_> = top.map(|(name, marks)| (out.join(name), marks)).into();
    let folder = out.join(site::FOLDER);
    for path in entries(&folder)?.into_iter().chain(entries(&folder.join(site::DATA))?) {
        marked.extend(site::marks(&path).map(|marks| (path, marks)));
    }
    let mut earlier = Vec::new();
    for (path, marks) in marked {
        earlier.extend(is_there(&path, |path| has_mark(path, marks))?.then_some(path));
    }
    for path in entries(&out.join("findings"))?.into_iter().filter(|path| is_named_as_finding(path)) {
        let (saved, is_script) = (path.with_extension("json"), has_extension(&path, "sh"));
        let finding = store::load::<Finding>(&saved).ok();
        let is_its_script = |path: &Path| {
            finding
                .as_ref()
                .is_some_and(|it| fs::read(path).is_ok_and(|text| text == it.reproducer.as_bytes()))
        };
        is_there(&path, |path| match is_script {
            true => has_mark(path, &[reproducer::MARK]) || is_its_script(path),
            false => finding.is_some(),
        })?;
        // A finding that the user has saved under another name stays.
        earlier.extend(finding.is_none_or(|it| saved.ends_with(it.file_name())).then_some(path));
    }
    Ok(earlier)
}

/// Whether a file of respell's is at `path`. Anything else there, a link too, is an error.
fn is_there(path: &Path, is_ours: impl Fn(&Path) -> bool) -> Result<bool, OutputError> {
    match path.symlink_metadata() {
        Ok(file) if file.is_file() && is_ours(path) => Ok(true),
        Ok(_) => Err(OutputError::Occupied(path.into())),
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(false),
        Err(error) => Err(StoreError::of_io(path, error).into()),
    }
}

fn entries(folder: &Path) -> Result<Vec<PathBuf>, OutputError> {
    match folder.symlink_metadata() {
        Ok(found) if !found.is_dir() => Err(OutputError::Occupied(folder.into())),
        Ok(_) => fs::read_dir(folder)
            .and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect())
            .map_err(|error| StoreError::of_io(folder, error).into()),
        Err(_) => Ok(vec![]),
    }
}

/// A checkout on Windows may have changed the ends of the lines.
fn has_mark(path: &Path, marks: &[&str]) -> bool {
    let mut start = Vec::new();
    let _ = File::open(path).and_then(|file| file.take(MARKED_WITHIN).read_to_end(&mut start));
    let start = String::from_utf8_lossy(&start).replace('\r', "");
    marks.iter().any(|mark| start.contains(mark))
}

fn is_named_as_finding(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    ["hole-", "false-refusal-", "unexplained-"].iter().any(|kind| name.starts_with(kind))
        && (has_extension(path, "json") || has_extension(path, "sh"))
}

fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|found| found == extension)
}
