//! The first page: the verdict, what was tested, what to fix, and what did not run.

use std::collections::{BTreeMap, BTreeSet};

use maud::{Markup, html};

use super::parts::{self, prose, slug};
use super::terms::{self, CASE, GATE, HOLE, VOLUME};
use super::{Page, findings};
use crate::answer::Answer;
use crate::publication::Publication;
use crate::record::{Finding, FindingKind, Platform, PlatformKind, Record};
use crate::remedy::cause_in_words;
use crate::text::{counted, grouped, inert, some_of};

pub fn page(Publication { record, .. }: &Publication<'_>, answer: &Answer) -> Page {
    let left_out: Vec<_> = record.platforms.iter().filter(|it| !it.evidence.is_performed()).collect();
    let of_kind = |kind| left_out.iter().filter(|it| it.kind == kind).count() as u64;
    let body = html! {
        h1.answer.(answer.word) { (answer.headline) }
        @for note in &answer.notes { p.lede { (prose(note)) } }
        @if !left_out.is_empty() {
            p.lede { a href="../index.html#not-run" {
                "Not run: " (counted(of_kind(PlatformKind::Volume), "volume"))
                @if of_kind(PlatformKind::Sandbox) > 0 { ", and sandboxes" }
            } }
        }
        div.about {
            p.terms { "respell checks that a deny list holds under every spelling of a name, such as " code { ".ENV" } " for " code { ".env" } ", and through every link." }
            (terms::explained(&[GATE, VOLUME, CASE, HOLE]))
        }
        (by_cause("What to fix", record, Finding::fails))
        (by_cause("Predicted, and not seen", record, Finding::is_open_prediction))
        (by_cause("Known, and waived", record, |it| it.waiver.is_some() && !it.is_open_prediction()))
        (ran(record))
        (not_run(&left_out))
        p { "For how each filesystem takes names, and which way of comparing them holds, see " a href="study.html" { "the study" } "." }
    };
    Page::of_section("Verdict", body)
}

/// One entry for each cause, with all its volumes.
fn by_cause(title: &str, record: &Record, is_wanted: fn(&Finding) -> bool) -> Markup {
    let mut causes = BTreeMap::<_, Vec<(usize, &Finding)>>::new();
    for (number, finding) in record.findings.iter().enumerate().filter(|(_, it)| is_wanted(it)) {
        causes
            .entry((finding.kind, &finding.judge, finding.root_cause()))
            .or_default()
            .push((number, finding));
    }
    let mut causes = Vec::from_iter(causes.into_values());
    causes.sort_by_key(|findings| findings[0].0);
    html! {
        @if !causes.is_empty() {
            h2 { (title) }
            ul.listing.causes { @for findings in causes { (cause(&findings)) } }
        }
    }
}

fn cause(findings: &[(usize, &Finding)]) -> Markup {
    let (number, first) = findings[0];
    let mut volumes = BTreeMap::<_, BTreeSet<&String>>::new();
    findings.iter().for_each(|(_, it)| _ = volumes.entry(it.evidence).or_default().insert(&it.volume));
    let what = match (first.kind, cause_in_words(first)) {
        (FindingKind::FalseRefusal, _) => "a harmless access is refused".into(),
        (FindingKind::Unexplained, _) => "a result has no known cause".into(),
        (_, words) if words.is_empty() => "a forbidden name is admitted as it is written".into(),
        (_, words) => words,
    };
    let filter = format!("findings.html?kind={}&cause={}", first.kind, slug(&first.root_cause()));
    html! {
        li {
            h3 { (parts::badge(first.kind, first.root_cause())) " " (inert(first.judge.id())) ": " (prose(&what)) }
            p {
                "For example, " a href={ "findings.html#" (findings::anchor(number)) } { code { (first.case.access) } }
                @if let Some(rule) = &first.rule { " while " code { (rule) } " is denied" } "."
                " " (prose(&inert(&first.remedy)))
            }
            p.note {
                @for (evidence, ids) in volumes { (parts::evidence(evidence)) " on " (some_of(ids, usize::MAX)) ". " }
                a href=(filter) { (counted(findings.len() as u64, "finding")) }
            }
        }
    }
}

fn ran(record: &Record) -> Markup {
    let kinds = BTreeSet::from_iter(record.ran().map(|it| it.evidence));
    html! {
        @if !kinds.is_empty() {
            h2 { "What ran" }
            div.scroll { table {
                thead { tr {
                    th { "Volume or sandbox" } th { "How" } th { "Kernel and driver" }
                    th.number { "Cases" } th.number { "Forbidden" } th.number { "By another spelling or a link" }
                } }
                tbody { @for Platform { id, evidence, provenance, counts, .. } in record.ran() { tr {
                    th { (inert(id)) }
                    td { (parts::evidence(*evidence)) }
                    td { @if let Some(it) = provenance { (inert(&it.kernel)) ", " (inert(&it.driver)) } @else { "a sandbox" } }
                    @for count in [counts.cases, counts.forbidden, counts.respelled_or_linked] { td.number { (grouped(count)) } }
                } } }
            } }
            p.note { @for evidence in kinds { (parts::evidence(evidence)) " " (parts::how_known(evidence)) " " } }
        }
    }
}

fn not_run(platforms: &[&Platform]) -> Markup {
    let mut by_reason = BTreeMap::<_, Vec<&String>>::new();
    for Platform { id, evidence, skipped, .. } in platforms {
        by_reason.entry((*evidence, skipped.as_ref())).or_default().push(id);
    }
    html! {
        @if !by_reason.is_empty() {
            h2 #not-run { "What did not run" }
            ul.listing { @for ((evidence, skipped), ids) in by_reason { li {
                (some_of(ids, usize::MAX)) " " (parts::evidence(evidence))
                @if let Some(skip) = skipped { p.note { (prose(&inert(&format!("{}; {}", skip.reason, skip.remedy)))) } }
            } } }
        }
    }
}
