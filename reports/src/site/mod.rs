//! The report as a static site, which needs no server and no network.
//!
//! The first page stands in the output directory, and all else in `report/` beside it.

mod claims;
mod findings;
mod keys;
mod lookup;
mod nesting;
mod overview;
mod parts;
mod probes;
mod scenarios;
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
const POLICY: &str = "default-src 'none'; script-src 'self' file:; style-src 'self' file:; img-src data:";

const ASSETS: [(&str, &str); 2] =
    [("site.css", include_str!("../../assets/site.css")), ("site.js", include_str!("../../assets/site.js"))];

const SECTIONS: [(&str, &str); 8] = [
    ("Findings", "findings.html"),
    ("Claims", "claims.html"),
    ("Probes", "probes.html"),
    ("Scenarios", "scenarios.html"),
    ("Volumes", "volumes.html"),
    ("Nesting", "nesting.html"),
    ("Keys", "keys.html"),
    ("Look-up", "lookup.html"),
];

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
        Self { file: file.into(), title: section.into(), section, body }
    }
}

/// Each file's path below the output directory, and its text.
pub(crate) fn files(report: &Publication<'_>, answer: &Answer) -> Vec<(String, String)> {
    let pages = [
        findings::page(report.record),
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
    let inside = pages.chain(assets).chain(data).map(|(name, text)| (format!("{FOLDER}/{name}"), text));
    // It comes last, so that it leads to nothing unwritten.
    inside.chain([(FIRST_PAGE.into(), framed(&overview::page(report, answer)))]).collect()
}

/// What a file of the site has one of, if it is of a kind that the site has. The last of each are those of 0.1.0.
pub(crate) fn marks(path: &Path) -> Option<&'static [&'static str]> {
    match path.extension()?.to_str()? {
        "html" => Some(&[GENERATOR]),
        "css" => Some(&["/* Written by respell. */", "h1.failed, .problem {"]),
        "js" => Some(&["// Written by respell.", "Sweep.add(\"", "Sweep.all.set(id"]),
        _ => None,
    }
}

/// A page opened from a file can load a script, but cannot fetch data.
fn as_script(recording: &Recording) -> String {
    let [id, text] = [&inert(recording.id()), recording.text()].map(serde_json::Value::from);
    format!("Sweep.add({id}, {text});\n")
}

fn framed(page: &Page) -> String {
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
                    nav {
                        @for (name, file) in SECTIONS {
                            a href=(file) aria-current=[(name == page.section).then_some("page")] { (name) }
                        }
                    }
                }
                main { (page.body) }
                footer { "Written by respell " (env!("CARGO_PKG_VERSION")) "." }
            }
        }
    };
    markup.into_string()
}
