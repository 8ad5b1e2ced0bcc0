//! The list of volumes, and a page for each.

use std::collections::BTreeSet;

use maud::{Markup, html};
use respell_corpus::sweep::{Members, PairOutcome, Replies, Reply};
use respell_corpus::{Evidence, claims, pairs};

use super::parts::{self, data_file, labelled, name, names, volume_link, volume_page};
use super::terms::{self, CLASS, VOLUME};
use super::{DATA, Page, SCRIPT_MARK};
use crate::publication::Publication;
use crate::recording::Recording;
use crate::survey::{Subject, Survey, Swept, Volume};
use crate::text::{inert, number};
use crate::wording::{pair_cell, sign, trials_of};

pub fn list(report: &Publication<'_>) -> Page {
    let body = html! {
        h1 { "Volumes" }
        (terms::explained(&[VOLUME, CLASS]))
        p.lede { "A Linux driver for APFS, HFS+ or NTFS is evidence about that driver only." }
        div.scroll { table {
            thead { tr {
                th { "Volume" } th { "Evidence" }
                th.number { "Code points asked" } th.number { "Classes" } th.number { "Ignored" }
            } }
            tbody { @for Volume { id, about, swept } in &report.survey.volumes { tr {
                th { (volume_link(id)) div.note { (about) } }
                @if let Some(swept) = swept {
                    td { (parts::evidence(swept.evidence)) }
                    @for count in [swept.code_points, swept.classes, swept.ignored.scalar_count()] {
                        td.number { (number(count)) }
                    }
                } @else {
                    td.note colspan="4" { "not measured here; needs " (claims::runner(id)) }
                }
            } } }
        } }
    };
    Page::of_section("Volumes", body)
}

pub fn pages<'a>(report: &'a Publication<'_>) -> impl Iterator<Item = Page> + 'a {
    report.survey.volumes.iter().map(|volume| {
        let body = html! {
            h1 { (inert(&volume.id)) }
            @match report.recording(&volume.id).zip(volume.swept.as_ref()) {
                Some((recording, swept)) => {
                    (measured(volume, recording, swept))
                    (witnesses(&report.survey, recording))
                }
                None => (unmeasured(volume)),
            }
        };
        Page { file: volume_page(&volume.id), title: volume.id.clone(), section: "Volumes", body }
    })
}

fn unmeasured(Volume { id, about, .. }: &Volume) -> Markup {
    let stated = pairs::all().iter().map(|pair| (pair, pair_cell(pair, id, None)));
    html! {
        p.lede {
            "This is " (about) ". It has not been measured here: run " code { "respell sweep --volume " (inert(id)) }
            " on " (claims::runner(id)) "."
        }
        div.scroll { table {
            thead { tr { th { "Pair" } th { "Is said to be" } th { "By" } } }
            tbody { @for (pair, (answer, _)) in stated.filter(|(_, cell)| cell.1 == Evidence::Documented) {
                tr id=(pair.id) {
                    td { (name(&pair.a)) " and " (name(&pair.b)) }
                    td { (sign(answer).1) " " (parts::evidence(Evidence::Documented)) }
                    td { @if pair.source.starts_with("https://") { a href=(pair.source) { "a public report" } } @else { "the design record" } }
                }
            } }
        } }
    }
}

fn measured(volume: &Volume, recording: &Recording, swept: &Swept) -> Markup {
    let made = recording.provenance();
    let asked = format!(
        "{} code points and {} sequences inside a name, in a {} sweep; {} could not be created",
        number(swept.code_points),
        number(swept.sequences),
        recording.depth(),
        number(swept.refused)
    );
    let classes = format!(
        "{}, of which {} have two or more single code points",
        number(swept.classes),
        number(swept.code_point_classes)
    );
    let mut facts = vec![
        ("kernel", inert(&made.kernel)),
        ("driver", inert(&made.driver)),
        ("made with", inert(&made.made_with)),
        ("options", inert(&made.options)),
        ("asked", asked),
        ("classes", classes),
    ];
    facts.retain(|(_, text)| !text.is_empty());
    html! {
        p.lede {
            "This is " (volume.about) "." @if let Some(rule) = &swept.rule { " It " (rule) "." }
            " " (parts::evidence(swept.evidence))
        }
        (terms::explained(&[CLASS]))
        (labelled(&facts))
        h2 { "Where it folds" }
        p { "Each block of Unicode in which some character has another spelling. Open one to see its classes. " a #download { "Download the recording" } "." }
        noscript { p { "The list needs JavaScript. " code { "respell classes " (inert(&volume.id)) } " gives the classes." } }
        div #blocks {}
        script defer src="blocks.js" {}
        script defer src={ (DATA) "/_blocks.js" } {}
        script defer src=(data_file(&volume.id)) {}
        h2 { "Ignored" }
        @if swept.ignored.is_empty() { p { "Nothing is ignored inside a name." } } @else {
            p { (number(swept.ignored.scalar_count())) " code points change nothing in a name." }
            (ranges(&swept.ignored))
        }
        h2 { "Aliases" }
        @if swept.aliases.is_empty() { p { "None was seen." } } @else {
            p { "Examples of names that reach one file though no fold joins them. A gate must handle these beside its key." }
            ul { @for alias in &swept.aliases { li { (names(alias)) } } }
        }
        h2 { "Quirks" }
        @if swept.quirks.is_empty() && swept.hung.is_empty() { p { "None was seen." } }
        ul { @for (what, witness) in &swept.quirks { li { (what) ": " (names(witness)) } } }
        @if !swept.hung.is_empty() {
            p { "The driver hung or crashed on " (number(swept.hung.len())) " members." }
            (ranges(&swept.hung))
        }
        (trials(recording))
    }
}

/// The first code point and the name of each block of Unicode, as a script.
pub fn block_names() -> (String, String) {
    let blocks = (0..=char::MAX as u32)
        .step_by(16)
        .filter_map(|at| unicode_blocks::find_unicode_block(char::from_u32(at)?));
    let blocks = BTreeSet::from_iter(blocks.map(|block| (block.start(), block.name())));
    (format!("{DATA}/_blocks.js"), format!("{SCRIPT_MARK}\nBLOCKS.push(...{});\n", serde_json::json!(blocks)))
}

/// What the sweep found of the names that claims rest on, where those are no curated pair.
fn witnesses(survey: &Survey, recording: &Recording) -> Markup {
    let probes = survey.claims.iter().flat_map(|decided| &decided.probes);
    let readings = probes.flat_map(|probe| probe.readings.iter().chain(&probe.beside));
    let witnesses = readings
        .filter(|it| it.volumes.first().is_some_and(|id| id == recording.id()))
        .filter_map(|it| match &it.subject {
            Some(Subject::Names(witness)) if pairs::of(&witness.0, &witness.1).is_none() => {
                Some((witness, &it.detail))
            }
            _ => None,
        });
    let witnesses = std::collections::BTreeMap::from_iter(witnesses);
    html! {
        @if !witnesses.is_empty() {
            h2 { "Names that claims rest on" }
            div.scroll { table { @for (witness, detail) in witnesses { tr id=(parts::reply_anchor(witness)) {
                td { (names(witness)) } td { (parts::prose(&inert(detail))) }
            } } } }
        }
    }
}

fn ranges(members: &Members) -> Markup {
    html! { p { code.ranges { (members.to_string().trim_start_matches("- ")) } } }
}

fn trials(recording: &Recording) -> Markup {
    html! {
        h2 { "The kernel's replies" }
        p {
            "One name is created in a fresh directory. The other is looked up at once (warm), after it was looked up in vain (primed) and after a remount (cold), and is then created exclusively."
        }
        div.scroll { table.trials {
            thead { tr { @for title in ["Created", "Tried", "Warm", "Primed", "Cold", "Create", "Stored as"] { th { (title) } } } }
            @for pair in pairs::all() { tbody id=(pair.id) {
                @for trial in trials_of(recording, pair) { tr {
                    td { code { (trial.first) } }
                    td { code { (trial.second) } }
                    @match &trial.outcome {
                        PairOutcome::Created(seen) => (replies(seen)),
                        PairOutcome::Refused { refused } => td colspan="5" { "not created: " (inert(refused)) },
                        PairOutcome::Hung { hung } => td colspan="5" { "the driver hung on " code { (hung) } },
                    }
                } }
            } }
        } }
    }
}

fn replies(seen: &Replies) -> Markup {
    html! {
        @for reply in [Some(&seen.warm), Some(&seen.primed), seen.cold.as_ref(), Some(&seen.create)] {
            @match reply {
                Some(Reply::Same) => td.same { "same" },
                Some(Reply::Distinct) => td { "distinct" },
                Some(Reply::Error(error)) => td { (inert(error)) },
                None => td {},
            }
        }
        td { code { (seen.stored) } }
    }
}
