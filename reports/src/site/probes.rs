//! The matrix of curated pairs by volume.

use maud::{Markup, html};
use respell_corpus::Evidence;
use respell_corpus::pairs::{self, Pair};
use respell_corpus::sweep::Answer;

use super::Page;
use super::filters::{choice, filters, values};
use super::parts::{self, name, volume_link, volume_page};
use super::terms::{self, VOLUME};
use crate::publication::Publication;
use crate::text::inert;
use crate::wording::{pair_cell, sign};

pub fn page(report: &Publication<'_>) -> Page {
    let volumes = &report.survey.volumes;
    let columns = volumes.iter().map(|volume| {
        let swept = report.recording(&volume.id).zip(volume.swept.as_ref().map(|swept| swept.evidence));
        (&volume.id, inert(&volume.id), volume_page(&volume.id), swept)
    });
    let columns: Vec<_> = columns.collect();
    let legend = [
        (Answer::Merged, Evidence::Recorded),
        (Answer::Distinct, Evidence::Recorded),
        (Answer::Refused, Evidence::Recorded),
        (Answer::Merged, Evidence::Live),
        (Answer::Merged, Evidence::Documented),
    ];
    let body = html! {
        h1 { "Probes" }
        p.lede { "Each pair was tried on each volume in both orders. A cell leads to the kernel's replies." }
        (terms::explained(&[VOLUME]))
        (filters(&[
            choice("pair", "Pair", pairs::all().iter().map(|pair| &pair.id)),
            choice("volume", "Volume", volumes.iter().map(|volume| &volume.id)),
        ]))
        p.legend {
            @for (answer, evidence) in legend {
                span { span class={ "cell " (answer) " " (evidence) } { (sign(answer).0) } (sign(answer).1) ", " (evidence) }
            }
            span { "blank: not measured" }
        }
        div.scroll.tall { table.matrix {
            thead { tr {
                th { "Pair" }
                @for (id, ..) in &columns { th data-item data-volume=(values([id])) { div { (volume_link(id)) } } }
            } }
            tbody { @for pair in pairs::all() { tr data-item data-counted data-pair=(values([&pair.id])) {
                (heading(pair))
                @for (id, shown, file, swept) in &columns {
                    @let (answer, evidence) = pair_cell(pair, id, *swept);
                    td data-item data-volume=(values([id])) {
                        @if evidence != Evidence::Skipped {
                            a class={ "cell " (answer) " " (evidence) } href={ (file) "#" (pair.id) }
                                title={ (shown) ": " (sign(answer).1) ", " (evidence) } { (sign(answer).0) }
                        }
                    }
                }
            } } }
        } }
    };
    Page::of_section("Probes", body)
}

fn heading(pair: &Pair) -> Markup {
    html! {
        th {
            a href=(parts::lookup_address(&(pair.a.clone(), pair.b.clone()))) { (pair.id) }
            div.note { (name(&pair.a)) " " (name(&pair.b)) }
        }
    }
}
