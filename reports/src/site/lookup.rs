//! The look-up of two names. `assets/lookup.js` answers it with `respell explain` itself, as WebAssembly.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use maud::html;

use super::parts::{data_file, lookup_address};
use super::terms::{self, VOLUME};
use super::{DATA, Page, SCRIPT_MARK};
use crate::survey::Survey;

const EXAMPLES: [(&str, &str, &str); 4] = [
    ("a joiner in .env", ".env", ".e\u{200d}nv"),
    ("sharp s", "stra\u{df}e", "STRASSE"),
    ("a short name", ".git", "GIT~1"),
    ("a last dot", ".env", ".env."),
];

/// The script that holds it, since a page opened from a file can fetch nothing.
pub fn engine() -> (String, String) {
    let module = BASE64_STANDARD.encode(include_bytes!("../../assets/explain.wasm"));
    (format!("{DATA}/_explain.js"), format!("{SCRIPT_MARK}\nstartLookUp(\"{module}\");\n"))
}

pub fn page(survey: &Survey) -> Page {
    let body = html! {
        h1 { "Look-up" }
        p.lede {
            "Type two names or paths to see where they are one, or one to see where it is refused. Write an unseen character as "
            code { r"\u{200d}" } ", and a byte as " code { r"\xff" } "."
        }
        (terms::explained(&[VOLUME]))
        form.filters #lookup data-recordings=(Vec::from_iter(survey.swept().map(|(it, _)| data_file(&it.id))).join(" ")) {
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
            "."
        }
        noscript { p { "The look-up needs JavaScript. " code { "respell explain" } " gives the same answers." } }
        div #answer aria-live="polite" {}
        script defer src="lookup.js" {}
        script defer src={ (DATA) "/_explain.js" } {}
    };
    Page::of_section("Look-up", body)
}
