//! The look-up of two names. `assets/site.js` answers it from the recordings.

use maud::html;

use super::Page;
use super::parts::{data_file, lookup_address, volume_link};
use crate::survey::Survey;
use crate::text::inert;

const EXAMPLES: [(&str, &str, &str); 4] = [
    ("a joiner in .env", ".env", ".e\u{200d}nv"),
    ("sharp s", "\u{df}", "ss"),
    ("dotless i", "\u{131}", "I"),
    ("a trailing dot", ".env", ".env."),
];

pub fn page(survey: &Survey) -> Page {
    let body = html! {
        h1 { "Look-up" }
        p.lede {
            "Type two names to see where they were measured to be one. Write an unseen character as "
            code { r"\u{200d}" } ", and a byte as " code { r"\xff" } "."
        }
        form.filters #lookup {
            @for (field, label) in [("a", "One name"), ("b", "Another")] {
                label { (label) input name=(field) autocomplete="off" autocapitalize="none" spellcheck="false"; }
            }
        }
        p.note {
            "Try "
            @for (place, (what, a, b)) in EXAMPLES.into_iter().enumerate() {
                @if place > 0 { ", " }
                a href=(lookup_address(&(a.into(), b.into()))) { (what) }
            }
            ". For a pair that was not measured, " code { "respell explain" } " gives each model's prediction."
        }
        noscript { p { "The look-up needs JavaScript." } }
        div #answer aria-live="polite" {}
        template #volumes {
            @for volume in &survey.volumes {
                li data-sweep=(inert(&volume.id)) data-evidence=[volume.swept.as_ref().map(|it| it.evidence)] {
                    (volume_link(&volume.id))
                }
            }
        }
        @for (volume, _) in survey.swept() { script defer src=(data_file(&volume.id)) {} }
    };
    Page::of_section("Look-up", body)
}
