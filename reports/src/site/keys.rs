//! The scorecard: how many of each volume's classes each key splits.

use maud::html;
use respell_corpus::claims::KeyId;

use super::Page;
use super::parts::{filter, filters, lookup_address, prose, volume_link};
use crate::survey::Survey;
use crate::text::{inert, number};
use crate::wording::score;

pub fn page(survey: &Survey) -> Page {
    let holds_on = |key: KeyId| {
        survey.swept().filter(|(_, it)| it.splits.get(key as usize).is_some_and(|it| it.classes == 0)).count()
    };
    let body = html! {
        h1 { "Keys" }
        p.lede {
            "How many of a volume's classes each key splits. Every split class is a way past a deny list that uses the key. A figure leads to two such names; in brackets are further classes that only a driver's quirk makes."
        }
        (filters(&[filter("rows", "Volumes", "zfs, casefold")]))
        div.scroll.tall { table.scores {
            thead { tr { th { "Volume" } @for key in KeyId::ALL { th.number { (key) } } } }
            tbody {
                tr.total {
                    th { "Volumes held, of " (number(survey.swept().count())) }
                    @for key in KeyId::ALL { td.number { (holds_on(key)) } }
                }
                @for (volume, swept) in survey.swept() { tr data-row {
                    th { (volume_link(&volume.id)) }
                    @for split in &swept.splits {
                        td.number.split[split.classes > 0] {
                            @if let Some(witness) = &split.witness {
                                a.quiet href=(lookup_address(witness))
                                    title={ (witness.0) " and " (witness.1) " on " (inert(&volume.id)) } { (score(split)) }
                            } @else { span.note { (score(split)) } }
                        }
                    }
                } }
            }
        } }
        h2 { "What each key is" }
        dl.facts { @for key in KeyId::ALL { dt { (key) } dd { (prose(key.about())) } } }
    };
    Page::of_section("Keys", body)
}
