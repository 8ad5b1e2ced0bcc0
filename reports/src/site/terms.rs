//! The few words that a page must explain before it uses them.

use maud::{Markup, html};

pub type Term = (&'static str, &'static str);

pub const GATE: Term = ("gate", "is code that judges a path against a deny list before the path is opened");
pub const HOLE: Term = ("hole", "is an access that the gate admitted, and that reached a forbidden file");
pub const CONTROL: Term = ("control", "is an access so plainly harmless that a gate must admit it");
pub const VOLUME: Term = ("volume", "is one filesystem with one set of options");
pub const CASE: Term = ("case", "is one tree of files, one set of rules and one access");
pub const CLASS: Term = ("class", "is a set of spellings that a volume takes for one name");
pub const KEY: Term =
    ("key", "is a form of a name that should be the same for all its spellings, such as its lowercase");
pub const RESIDUAL: Term =
    ("residual", "is a known difference between the rules and what a gate or a sandbox can hold");
pub const SANDBOX: Term = ("sandbox", "has the kernel hold a program to the rules");

pub fn explained(terms: &[Term]) -> Markup {
    html! { p.terms { @for (term, meaning) in terms { "A " dfn { (term) } " " (meaning) ". " } } }
}
