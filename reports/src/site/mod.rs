//! The report as a static site, which needs no server and no network.
//!
//! The first page stands in the output directory, and all else in `report/` beside it.

mod claims;
mod filters;
mod findings;
mod keys;
mod lookup;
mod nesting;
mod overview;
mod parts;
mod probes;
mod scenarios;
mod study;
mod terms;
mod volumes;

use std::path::Path;

use maud::{DOCTYPE, Markup, html};

use crate::answer::Answer;
use crate::publication::Publication;
use crate::recording::Recording;
use crate::text::inert;

/// Where the site opens.
pub const FIRST_PAGE: &str = "index.html";
pub(crate) const FOLDER: &str = "report";
/// The folder of the recordings, inside that one.
pub(crate) const DATA: &str = "data";

/// Marks a page as one that may be written over.
pub(crate) const GENERATOR: &str = r#"<meta name="generator" content="respell">"#;
const SCRIPT_MARK: &str = "// Written by respell.";
const POLICY: &str =
    "default-src 'none'; script-src 'self' file: 'wasm-unsafe-eval'; style-src 'self' file:; img-src data:";

macro_rules! assets {
    ($($name:literal),+) => { [$(($name, include_str!(concat!("../../assets/", $name)))),+] };
}

const ASSETS: [(&str, &str); 4] = assets!["site.css", "site.js", "lookup.js", "blocks.js"];

/// The run's own pages, and then those of the study, which are the same for every gate.
const SECTIONS: [(&str, &str); 10] = [
    ("Verdict", "../index.html"),
    ("Findings", "findings.html"),
    ("Look-up", "lookup.html"),
    ("Study", "study.html"),
    ("Volumes", "volumes.html"),
    ("Keys", "keys.html"),
    ("Probes", "probes.html"),
    ("Nesting", "nesting.html"),
    ("Scenarios", "scenarios.html"),
    ("Claims", "claims.html"),
];
/// The study's pages are listed only within it.
const ALWAYS_LISTED: usize = 4;

struct Page {
    file: String,
    title: String,
    /// The entry of the navigation that it comes under.
    section: &'static str,
    body: Markup,
}

impl Page {
    /// The page that a section's entry leads to.
    fn of_section(section: &'static str, body: Markup) -> Self {
        let file = SECTIONS.iter().find(|(name, _)| *name == section).map_or(FIRST_PAGE, |(_, file)| file);
        Self { file: file.trim_start_matches("../").into(), title: section.into(), section, body }
    }
}

/// Each file's path below the output directory, and its text.
pub(crate) fn files(report: &Publication<'_>, answer: &Answer) -> Vec<(String, String)> {
    let pages = [
        findings::page(report),
        study::page(&report.survey),
        claims::page(&report.survey),
        probes::page(report),
        scenarios::matrix(&report.scenarios),
        scenarios::observations(&report.scenarios),
        volumes::list(report),
        nesting::page(&report.survey),
        keys::page(&report.survey),
        lookup::page(&report.survey),
    ];
    let pages =
        pages.into_iter().chain(volumes::pages(report)).map(|page| (page.file.clone(), framed(&page)));
    let assets = ASSETS.map(|(name, text)| (name.to_owned(), text.to_owned()));
    let data = report.recordings.iter().map(|it| (parts::data_file(it.id()), as_script(it)));
    let data = data.chain([lookup::engine(), volumes::block_names()]);
    let inside = pages.chain(assets).chain(data).map(|(name, text)| (format!("{FOLDER}/{name}"), text));
    // It comes last, so that it leads to nothing unwritten.
    inside.chain([(FIRST_PAGE.into(), framed(&overview::page(report, answer)))]).collect()
}

/// What a file of the site has one of, if it is of a kind that the site has. The last of each are those of 0.1.0.
pub(crate) fn marks(path: &Path) -> Option<&'static [&'static str]> {
    match path.extension()?.to_str()? {
        "html" => Some(&[GENERATOR]),
        "css" => Some(&["/* Written by respell. */", "h1.failed, .problem {"]),
        "js" => Some(&[SCRIPT_MARK, "Sweep.add(\"", "Sweep.all.set(id"]),
        _ => None,
    }
}

/// A page opened from a file can load a script, but cannot fetch data.
fn as_script(recording: &Recording) -> String {
    let [id, text] = [&inert(recording.id()), recording.text()].map(serde_json::Value::from);
    format!("{SCRIPT_MARK}\nRecordings.add({id}, {text});\n")
}

fn framed(page: &Page) -> String {
    let (always, of_study) = SECTIONS.split_at(ALWAYS_LISTED);
    let is_in_study = SECTIONS[ALWAYS_LISTED - 1..].iter().any(|(name, _)| *name == page.section);
    let links = |sections: &[(&str, &str)]| {
        html! {
            @for (name, file) in sections { a href=(file) aria-current=[(*name == page.section).then_some("page")] { (name) } }
        }
    };
    let markup = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="generator" content="respell";
                meta http-equiv="Content-Security-Policy" content=(POLICY);
                meta name="viewport" content="width=device-width, initial-scale=1";
                @if page.file == FIRST_PAGE { base href={ (FOLDER) "/" }; }
                title { (inert(&page.title)) " · respell" }
                link rel="icon" href="data:,";
                link rel="stylesheet" href="site.css";
                script defer src="site.js" {}
            }
            body {
                header {
                    a.brand href={ "../" (FIRST_PAGE) } { "respell" }
                    nav { (links(always)) }
                    @if is_in_study { nav.study { (links(of_study)) } }
                }
                main { (page.body) }
                footer { "Written by respell " (env!("CARGO_PKG_VERSION")) "." }
            }
        }
    };
    markup.into_string()
}
