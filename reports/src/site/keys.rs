//! Which key to choose, and what each of the others misses.

use maud::{Markup, html};
use respell_corpus::claims::KeyId;

use super::Page;
use super::filters::{choice, filters, values};
use super::parts::{badge, names, prose, volume_link};
use super::terms::{self, CLASS, KEY, VOLUME};
use crate::survey::{Split, Survey, Volume};
use crate::wording::score;

pub fn page(survey: &Survey) -> Page {
    let mut keys = Vec::from_iter(KeyId::ALL.map(|key| (key, misses(survey, key))));
    keys.sort_by_key(|(_, misses)| misses.len());
    let body = html! {
        h1 { "Keys" }
        p.lede { "A deny list compares names by a key. Each class that its key splits is a way past it." }
        (terms::explained(&[KEY, VOLUME, CLASS]))
        p {
            "Use " code { "respell_gate::collision_key" } " in Rust, or the file that " code { "respell key --emit python" }
            " or " code { "javascript" } " writes. Short names and hard links need file identity beside any key."
        }
        (filters(&[choice("key", "Key", KeyId::ALL), choice("volume", "Volume", survey.swept().map(|(it, _)| &it.id))]))
        @for (key, misses) in keys { (card(key, &misses, survey.swept().count())) }
    };
    Page::of_section("Keys", body)
}

fn misses(survey: &Survey, key: KeyId) -> Vec<(&Volume, &Split)> {
    let splits = survey.swept().filter_map(|(volume, swept)| Some((volume, swept.splits.get(key as usize)?)));
    splits.filter(|(_, split)| split.classes > 0).collect()
}

fn card(key: KeyId, misses: &[(&Volume, &Split)], volumes: usize) -> Markup {
    html! {
        article.card data-item data-key=(values([key])) {
            h3 {
                (key) " "
                @if misses.is_empty() { (badge("confirmed", format!("holds on all {volumes} volumes"))) }
                @else { (badge("refuted", format!("misses on {} of {volumes} volumes", misses.len()))) }
            }
            p { (prose(key.about())) }
            @if misses.is_empty() { p.advice { "Use it. It splits nothing but what a driver merges by mistake." } } @else {
                p.advice { "Do not rely on it where a path may lie on a volume below." }
                div.scroll { table {
                    thead { tr { th { "Volume" } th.number { "Classes split (+ by a driver's mistake)" } th { "One name there, with two keys" } } }
                    tbody { @for (volume, split) in misses { tr data-item data-volume=(values([&volume.id])) {
                        th { (volume_link(&volume.id)) }
                        td.number { (score(split)) }
                        td { @if let Some(witness) = &split.witness { (names(witness)) } }
                    } } }
                } }
            }
        }
    }
}
