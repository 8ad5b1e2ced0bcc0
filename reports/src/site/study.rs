//! The way into the study of filesystems and of the design records, which is the same for every gate.

use maud::html;

use super::Page;
use super::parts::{self, prose};
use super::terms::{self, CLASS, KEY, SANDBOX, VOLUME};
use crate::survey::{Survey, Verdict};
use crate::wording::claim_totals;

pub fn page(survey: &Survey) -> Page {
    let pages = [
        ("volumes.html", "Volumes", "What each one merges, ignores and refuses."),
        ("keys.html", "Keys", "Which way of comparing names to choose, and what each of the others misses."),
        ("probes.html", "Probes", "Well-known pairs of names, on every volume."),
        ("nesting.html", "Nesting", "Which volumes merge all that another does."),
        ("scenarios.html", "Scenarios", "What gates and sandboxes make of well-known tricks."),
        ("claims.html", "Claims", "Statements about filesystems and sandboxes, each held to a measurement."),
    ];
    let body = html! {
        h1 { "The study" }
        p.lede { "How " (survey.swept().count()) " volumes take names, from recordings of their kernels' answers. Nothing here passes or fails a run." }
        (terms::explained(&[VOLUME, CLASS, KEY, SANDBOX]))
        dl.facts { @for (file, name, about) in pages { dt { a href=(file) { (name) } } dd { (about) } } }
        h2 { "Refuted claims" }
        p.note { (claim_totals(survey)) }
        ul.listing {
            @for decided in survey.claims_with(Verdict::Refuted) {
                li {
                    a href={ "claims.html#" (decided.claim.id) } { (prose(&decided.claim.says)) }
                    @if let Some(reading) = decided.decisive() { p.note { "But " (parts::reading(reading)) } }
                }
            }
        }
    };
    Page::of_section("Study", body)
}
