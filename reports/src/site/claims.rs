//! Each claim, with every reading behind its verdict.

use maud::{Markup, html};

use super::Page;
use super::filters::{choice, filters, values};
use super::parts::{self, prose, reading};
use super::terms::{self, GATE, KEY, VOLUME};
use crate::survey::{Decided, Survey, Verdict};
use crate::wording::claim_totals;

pub fn page(survey: &Survey) -> Page {
    let body = html! {
        h1 { "Claims" }
        p.lede {
            (claim_totals(survey))
            " The records are two of the project lambdabetaeta/ral, restated here. Each verdict is computed from the probes below its claim."
        }
        (terms::explained(&[GATE, VOLUME, KEY]))
        (filters(&[
            choice("verdict", "Verdict", survey.claims.iter().map(|it| it.verdict)),
            choice("volume", "Volume", survey.claims.iter().flat_map(volumes)),
        ]))
        @for (topic, claims) in survey.topics() {
            section data-group {
                h2 { (topic) }
                @for decided in claims { (claim(decided)) }
            }
        }
    };
    Page::of_section("Claims", body)
}

fn volumes(decided: &Decided) -> impl Iterator<Item = &String> {
    decided
        .probes
        .iter()
        .flat_map(|probe| probe.readings.iter().chain(&probe.beside))
        .flat_map(|it| &it.volumes)
}

fn claim(decided @ Decided { claim, verdict, probes }: &Decided) -> Markup {
    html! {
        details.entry id=(claim.id) data-item data-counted data-verdict=(verdict) data-volume=(values(volumes(decided))) open[*verdict == Verdict::Refuted] {
            summary { (parts::verdict(*verdict)) span { (prose(&claim.says)) } }
            div.readings {
                @if probes.is_empty() { p { "No probe asks this." } }
                @for probe in probes {
                    p { "Expected. " (prose(&probe.expects())) }
                    ul {
                        @for seen in &probe.readings { li class=(seen.verdict) { (reading(seen)) } }
                        @for seen in &probe.beside { li.beside { "Beside it, and deciding nothing: " (reading(seen)) } }
                    }
                }
                p { a href={ "#" (claim.id) } { "#" (claim.id) } }
            }
        }
    }
}
