//! Pieces that several pages use. Text from a record or a recording goes through `inert`.

use std::fmt::Display;

use maud::{Markup, html};
use respell_corpus::{Evidence, Name};

use crate::survey::{Reading, Subject, Verdict, Witness};
use crate::text::{inert, some_of};

/// Any text as letters, digits, `-` and `_`, for a file's name or an address. No two share a form.
pub fn slug(text: &str) -> String {
    let piece = |byte: u8| match byte {
        b'-' | b'0'..=b'9' | b'A'..=b'Z' | b'a'..=b'z' => char::from(byte).to_string(),
        _ => format!("_{byte:02x}"),
    };
    text.bytes().map(piece).collect()
}

pub fn volume_page(id: &str) -> String {
    format!("volume-{}.html", slug(id))
}

pub fn data_file(id: &str) -> String {
    format!("{}/{}.js", super::DATA, slug(id))
}

pub fn volume_link(id: &str) -> Markup {
    html! { a href=(volume_page(id)) { (inert(id)) } }
}

/// The look-up of two names.
pub fn lookup_address((a, b): &Witness) -> String {
    let encoded = |name: &Name| slug(&name.to_string()).replace('_', "%");
    format!("lookup.html#a={}&b={}", encoded(a), encoded(b))
}

/// A name, escaped. One of ASCII and the cased letters that most fonts have is also shown as it looks.
pub fn name(name: &Name) -> Markup {
    let is_plain = |text: &&str| {
        !text.is_ascii()
            && text.chars().all(|c| {
                c.is_ascii_graphic()
                    || (c.is_lowercase() || c.is_uppercase()) && c < '\u{2200}' && c != '\u{345}'
            })
    };
    html! {
        span.name {
            code { (name) }
            @if let Some(text) = name.as_str().filter(is_plain) { bdi { (text) } }
        }
    }
}

pub fn names(witness: &Witness) -> Markup {
    html! { a.pair href=(lookup_address(witness)) { (name(&witness.0)) " and " (name(&witness.1)) } }
}

/// The project's own text, with code between backticks.
pub fn prose(text: &str) -> Markup {
    html! {
        @for (place, piece) in text.split('`').enumerate() {
            @if place % 2 == 0 { (piece) } @else { code { (piece) } }
        }
    }
}

pub fn badge(class: impl Display, text: impl Display) -> Markup {
    html! { span class={ "badge " (class) } { (text) } }
}

pub fn verdict(verdict: Verdict) -> Markup {
    badge(verdict, verdict.words())
}

pub fn evidence(evidence: Evidence) -> Markup {
    html! { span class={ "evidence " (evidence) } { (evidence) } }
}

/// A reading as a sentence, with the first few of its volumes.
pub fn reading(reading: &Reading) -> Markup {
    html! {
        @match &reading.subject {
            Some(Subject::Names(witness)) => { (names(witness)) " " }
            Some(Subject::Case(id)) => { a href={ "cases.html#" (slug(id)) } { code { (inert(id)) } } " " }
            None => {}
        }
        (inert(&reading.detail))
        @if !reading.volumes.is_empty() {
            span title=(some_of(&reading.volumes, usize::MAX)) { " (" (some_of(&reading.volumes, 3)) ")" }
        }
        @if reading.evidence != Evidence::Skipped { " " (evidence(reading.evidence)) }
    }
}

/// Labelled lines whose text is escaped already.
pub fn labelled(facts: &[(&str, String)]) -> Markup {
    html! { dl.facts { @for (label, text) in facts { dt { (label) } dd { (text) } } } }
}

/// A box that hides what is marked `data-row`, or `data-volumes`, and does not hold its words.
pub fn filter(of: &str, label: &str, example: &str) -> Markup {
    html! { label { (label) input type="search" data-filter=(of) placeholder=(example) spellcheck="false"; } }
}

pub fn filters(boxes: &[Markup]) -> Markup {
    html! { div.filters { @for filter in boxes { (filter) } output #shown {} } }
}
