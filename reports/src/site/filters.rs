//! Exact filters. `assets/site.js` applies them, and keeps them in the address.
//!
//! An element marked `data-item` lists its values in `data-NAME`, and is hidden if a filter of that
//! name has chosen another. One marked `data-group` is hidden when all its items are.

use std::collections::BTreeSet;

use maud::{Markup, html};

use super::parts::slug;
use crate::text::inert;

/// A choice of one among these values, if there are two or more.
pub fn choice(name: &str, label: &str, values: impl IntoIterator<Item = impl ToString>) -> Markup {
    let values: BTreeSet<_> = values.into_iter().map(|value| value.to_string()).collect();
    html! {
        @if values.len() > 1 {
            label { (label) select name=(name) {
                option value="" { "All" }
                @for value in values { option value=(slug(&value)) { (inert(&value)) } }
            } }
        }
    }
}

pub fn filters(choices: &[Markup]) -> Markup {
    html! { form.filters #filters autocomplete="off" { @for choice in choices { (choice) } output #shown {} } }
}

/// An item's values for one filter.
pub fn values(values: impl IntoIterator<Item = impl ToString>) -> String {
    Vec::from_iter(values.into_iter().map(|value| slug(&value.to_string()))).join(" ")
}
