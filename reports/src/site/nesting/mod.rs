//! How the volumes' identities nest: a diagram, and a witness for each difference.

mod diagram;

use maud::{Markup, html};

use super::Page;
use super::parts::{name, names, volume_link};
use crate::survey::{Identity, Survey};
use crate::text::{inert, some_of};

pub fn page(survey: &Survey) -> Page {
    let identities = &survey.identities;
    let body = html! {
        h1 { "Nesting" }
        p.lede {
            "Volumes in one box were not seen to differ inside a name. A box merges everything that the boxes below it do, and more. Where no path leads down from one box to another, each merges names that the other keeps apart."
        }
        div.scroll { (diagram::diagram(survey)) }
        h2 { "A witness for each difference" }
        @for (number, identity) in identities.iter().enumerate().rev() {
            details.entry id={ "identity-" (number) } {
                summary { span {
                    (some_of(&identity.volumes, usize::MAX))
                    @for inner in survey.just_within(number) {
                        @if let Some((a, b)) = &identity.beyond[inner] {
                            span.note.step {
                                "Unlike " (inert(&identities[inner].volumes[0])) ", it merges " (name(a)) " and " (name(b))
                            }
                        }
                    }
                } }
                div.readings {
                    p { "See " @for (place, id) in identity.volumes.iter().enumerate() { @if place > 0 { ", " } (volume_link(id)) } "." }
                    (differences(identity, identities))
                }
            }
        }
    };
    Page::of_section("Nesting", body)
}

fn differences(identity: &Identity, all: &[Identity]) -> Markup {
    let witnesses =
        identity.beyond.iter().zip(all).rev().filter_map(|(it, other)| Some((it.as_ref()?, other)));
    html! {
        @if witnesses.clone().next().is_none() { p { "It merges nothing that another keeps apart." } } @else {
            div.scroll { table {
                thead { tr { th { "One name here" } th { "Two names on" } } }
                tbody { @for (witness, other) in witnesses {
                    tr { td { (names(witness)) } td { (some_of(&other.volumes, 2)) } }
                } }
            } }
        }
    }
}
