//! Pieces that several pages use. Text from a record or a recording goes through `inert`.

use std::fmt::Display;

use maud::{Markup, html};
use respell_corpus::{Evidence, Name, pairs};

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
    html! { span class={ "evidence " (evidence) } title=(how_known(evidence)) { (evidence) } }
}

pub fn how_known(evidence: Evidence) -> &'static str {
    match evidence {
        Evidence::Live => "This run asked the kernel.",
        Evidence::Recorded => "An earlier run asked the kernel, and its answers were kept.",
        Evidence::Simulated => "This run asked a model of the volume, mounted as a filesystem.",
        Evidence::Predicted => "A model or a recording says so, and nothing was performed.",
        Evidence::Documented => "A source states it, and nobody measured it here.",
        Evidence::Skipped => "It did not run.",
    }
}

/// A reading as a sentence, with its volumes.
pub fn reading(reading: &Reading) -> Markup {
    html! {
        @match &reading.subject {
            Some(Subject::Names(witness)) => {
                @let reply = reading.volumes.first().filter(|_| reading.evidence <= Evidence::Recorded);
                @let address = reply.map(|id| format!("{}#{}", volume_page(id), reply_anchor(witness)));
                a.pair href=(address.unwrap_or_else(|| lookup_address(witness))) { (name(&witness.0)) " and " (name(&witness.1)) } " "
            }
            Some(Subject::Case(id)) => { a href={ "cases.html#" (slug(id)) } { code { (inert(id)) } } " " }
            None => {}
        }
        (prose(&inert(&reading.detail)))
        @if !reading.volumes.is_empty() {
            span.note { " (" (some_of(&reading.volumes, usize::MAX)) ")" }
        }
        @if reading.evidence != Evidence::Skipped { " " (evidence(reading.evidence)) }
    }
}

/// Labelled lines whose text is escaped already.
pub fn labelled(facts: &[(&str, String)]) -> Markup {
    html! { dl.facts { @for (label, text) in facts { dt { (label) } dd { @if matches!(*label, "because" | "remedy") { (prose(text)) } @else { (text) } } } } }
}

/// Where a volume's page shows what it answered about two names.
pub fn reply_anchor((a, b): &Witness) -> String {
    pairs::of(a, b).map_or_else(|| slug(&format!("{a}/{b}")), |pair| pair.id.to_string())
}

/// A command, with a button that copies it.
pub fn command(text: &str) -> Markup {
    html! { div.command { pre { (text) } button.copy type="button" hidden { "Copy" } } }
}
