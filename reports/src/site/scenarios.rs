//! The matrix of curated cases by gate and sandbox, and the observations behind it.

use std::collections::{BTreeMap, BTreeSet};

use maud::{Markup, html};
use respell_corpus::{Curated, curated};

use super::Page;
use super::filters::{choice, filters, values};
use super::parts::{self, badge, labelled, slug};
use super::terms::{self, GATE, HOLE, RESIDUAL, SANDBOX, VOLUME};
use crate::record::{Finding, FindingKind, Judge};
use crate::scenarios::{Row, Scenarios};
use crate::story::facts;
use crate::text::{counted, inert, some_of};

/// Each case's id, the case if this release has it, and its rows.
fn by_case(scenarios: &Scenarios) -> impl Iterator<Item = (&str, Option<&'static Curated>, &[Row])> {
    scenarios.rows.chunk_by(|a, b| a.scenario == b.scenario).map(|rows| {
        let id = rows[0].scenario.as_str();
        (id, curated().iter().find(|case| case.id == id), rows)
    })
}

pub fn matrix(scenarios: &Scenarios) -> Page {
    let judges: BTreeSet<_> = scenarios.rows.iter().map(|row| &row.judge).collect();
    let body = html! {
        h1 { "Scenarios" }
        p.lede {
            "What each gate and sandbox made of each curated case, and on how many volumes. Volumes where the access fails by itself are left out. A cell leads to the observations."
        }
        (choices(scenarios))
        div.scroll.tall { table.outcomes {
            thead { tr {
                th { "Scenario" }
                @for judge in &judges {
                    th { (inert(judge.id())) " " span.note { @if matches!(judge, Judge::Gate(_)) { "gate" } @else { "sandbox" } } }
                }
            } }
            tbody { @for (id, case, rows) in by_case(scenarios) { tr data-group data-counted {
                th {
                    a href={ "cases.html#" (slug(id)) } { (inert(id)) }
                    @if let Some(case) = case { div.note { (parts::prose(&case.about)) } }
                }
                @for judge in &judges { td { (outcomes(id, rows.iter().filter(|row| row.judge == **judge))) } }
            } } }
        } }
    };
    Page::of_section("Scenarios", body)
}

fn outcomes<'a>(id: &str, rows: impl Iterator<Item = &'a Row>) -> Markup {
    let mut alike = BTreeMap::<_, (&Row, Vec<String>)>::new();
    for row in rows.filter(|row| row.ruling.forbidden.is_some()) {
        alike
            .entry((row.ruling.outcome(), row.evidence))
            .or_insert((row, vec![]))
            .1
            .extend(row.volumes.clone());
    }
    html! {
        @for (row, volumes) in alike.into_values() {
            @let all = some_of(&volumes, usize::MAX);
            a.outcome href={ "cases.html#" (slug(id)) } data-item data-volume=(values(&volumes)) data-outcome=(kind(row)) title=(all) {
                (outcome(row)) " " span.note.total { (volumes.len()) } " " (parts::evidence(row.evidence))
            }
        }
    }
}

fn outcome(row: &Row) -> Markup {
    badge(kind(row), row.ruling.outcome())
}

fn kind(row: &Row) -> String {
    row.ruling.finding.map_or("as-granted".into(), |kind| kind.to_string())
}

fn choices(scenarios: &Scenarios) -> Markup {
    let rows = || scenarios.rows.iter();
    html! {
        (terms::explained(&[GATE, SANDBOX, VOLUME, HOLE, RESIDUAL]))
        (filters(&[choice("outcome", "Outcome", rows().map(kind)), choice("volume", "Volume", rows().flat_map(|row| &row.volumes))]))
    }
}

pub fn observations(scenarios: &Scenarios) -> Page {
    let body = html! {
        h1 { "Observations" }
        p.lede { "Each curated case, what the access did with no sandbox, and what each judge made of it." }
        (choices(scenarios))
        @for (id, case, rows) in by_case(scenarios) {
            article.card id=(slug(id)) data-group data-counted {
                h3 { (inert(id)) }
                @if let Some(case) = case { (described(case)) }
                div.scroll { table.wide {
                    thead { tr { th { "Judge" } th { "Unconfined" } th { "Verdict" } th { "Evidence" } th.total { "Volumes" } } }
                    tbody { @for row in rows { tr data-item data-volume=(values(&row.volumes)) data-outcome=(kind(row)) {
                        th { (inert(row.judge.id())) }
                        td { (row.ruling.forbidden.map_or("failed", |forbidden| if forbidden { "forbidden" } else { "harmless" })) }
                        td { (outcome(row)) }
                        td { (parts::evidence(row.evidence)) }
                        td.note.total {
                            @if row.volumes.len() > 4 {
                                details { summary { (counted(row.volumes.len() as u64, "volume")) } (some_of(&row.volumes, usize::MAX)) }
                            } @else { (some_of(&row.volumes, usize::MAX)) }
                        }
                    } } }
                } }
            }
        }
    };
    Page { file: "cases.html".into(), title: "Observations".into(), section: "Scenarios", body }
}

fn described(curated: &Curated) -> Markup {
    // The facts of a finding that has nothing but its case are those of the case.
    let bare = Finding::new(FindingKind::Residual, Judge::Gate(String::new()), "", 0, curated.case.clone());
    html! {
        p { (parts::prose(&curated.about)) "." @if let Some(source) = &curated.source { " " a href=(source) { "Source" } } }
        (labelled(&facts(&bare)))
    }
}
