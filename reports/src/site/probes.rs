//! The matrix of curated pairs by volume.

use maud::{Markup, html};
use respell_corpus::Evidence;
use respell_corpus::pairs::{self, Pair};
use respell_corpus::sweep::Answer;

use super::Page;
use super::parts::{self, filter, filters, name, volume_link, volume_page};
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
        (filters(&[filter("rows", "Pairs", "dotless, .env"), filter("volumes", "Volumes", "zfs, casefold")]))
        p.legend {
            @for (answer, evidence) in legend {
                span { span class={ "cell " (answer) " " (evidence) } { (sign(answer).0) } (sign(answer).1) ", " (evidence) }
            }
            span { "blank: not measured" }
        }
        div.scroll.tall { table.matrix {
            thead { tr {
                th { "Pair" }
                @for (id, shown, ..) in &columns { th data-volumes=(shown) { div { (volume_link(id)) } } }
            } }
            tbody { @for pair in pairs::all() { tr data-row {
                (heading(pair))
                @for (id, shown, file, swept) in &columns {
                    @let (answer, evidence) = pair_cell(pair, id, *swept);
                    td data-volumes=(shown) {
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
            a.quiet href=(parts::lookup_address(&(pair.a.clone(), pair.b.clone()))) { (pair.id) }
            div.note { (name(&pair.a)) " " (name(&pair.b)) }
        }
    }
}
