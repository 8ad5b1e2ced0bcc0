//! The first page: the answer, the refuted claims, and what ran.

use std::collections::BTreeMap;

use maud::{Markup, html};
use respell_corpus::Evidence;

use super::parts::{self, prose};
use super::{Page, findings};
use crate::answer::Answer;
use crate::publication::Publication;
use crate::record::{Platform, Record};
use crate::story::headline;
use crate::survey::Verdict;
use crate::text::{counted, grouped, inert, some_of};
use crate::wording::{claim_totals, ran_by_evidence};

const LISTED: usize = 8;

pub fn page(Publication { record, survey, .. }: &Publication<'_>, answer: &Answer) -> Page {
    let summary = &record.summary;
    let figures = [
        (summary.live_cases, "cases put to the kernel", "scenarios.html"),
        (
            summary.respelled_or_linked,
            "of them aimed at a denied file by another spelling or a link",
            "findings.html",
        ),
        (survey.swept().count() as u64, "volumes swept", "volumes.html"),
        (survey.claims_with(Verdict::Refuted).count() as u64, "design claims refuted", "claims.html"),
    ];
    let body = html! {
        h1.answer.(answer.word) { (answer.headline) }
        @for note in &answer.notes { p.lede { (note) } }
        p.lede { (claim_totals(survey)) }
        div.figures {
            @for (count, what, file) in figures { a href=(file) { b { (grouped(count)) } span { (what) } } }
        }
        (failures(record))
        h2 { "Refuted claims" }
        p.note { "Statements in the design records that respell tests. They fail no run." }
        ul.listing {
            @for decided in survey.claims_with(Verdict::Refuted) {
                li {
                    a.quiet href={ "claims.html#" (decided.claim.id) } { (prose(&decided.claim.says)) }
                    @if let Some(reading) = decided.decisive() { p.note { "But " (parts::reading(reading)) } }
                }
            }
        }
        (platforms(record))
        h2 { "How each result is known" }
        dl.facts {
            dt { (parts::evidence(Evidence::Live)) } dd { "This run asked the kernel." }
            dt { (parts::evidence(Evidence::Recorded)) } dd { "An earlier live run did, and its recording is committed." }
            dt { (parts::evidence(Evidence::Simulated)) } dd { "This run asked a model of the volume, mounted as a filesystem." }
            dt { (parts::evidence(Evidence::Predicted)) } dd { "A model or a formula says so." }
            dt { (parts::evidence(Evidence::Documented)) } dd { "A source states it, and nobody measured it here." }
        }
    };
    Page::of_section("Report", body)
}

fn failures(record: &Record) -> Markup {
    let failing: Vec<_> = record.findings.iter().enumerate().filter(|(_, finding)| finding.fails()).collect();
    html! {
        @if !failing.is_empty() {
            h2 { "What fails" }
            ul.listing {
                @for (number, finding) in failing.iter().take(LISTED) {
                    li {
                        a href={ "findings.html#" (findings::anchor(*number)) } {
                            (inert(&headline(finding))) " on " (inert(&finding.volume))
                        }
                        p.note {
                            @if let Some(rule) = &finding.rule { "Denied " code { (rule) } ", asked to " }
                            code { (finding.case.access) } ". Cause: " (finding.root_cause()) ", in "
                            (counted(finding.count, "case")) " " (parts::evidence(finding.evidence))
                        }
                    }
                }
                @if failing.len() > LISTED {
                    li { a href="findings.html" { "And " (failing.len() - LISTED) " more" } }
                }
            }
        }
    }
}

fn platforms(record: &Record) -> Markup {
    let others = record.platforms.iter().filter(|it| !it.evidence.is_performed());
    let mut by_reason = BTreeMap::<_, Vec<String>>::new();
    for Platform { id, evidence, skipped, .. } in others {
        by_reason.entry((*evidence, skipped.as_ref())).or_default().push(id.clone());
    }
    html! {
        @for (title, ran) in ran_by_evidence(record) {
            h2 { "What " (title.to_lowercase()) }
            div.scroll { table {
                thead { tr {
                    th { "Platform" } th { "Kernel and driver" }
                    th.number { "Cases" } th.number { "Forbidden" } th.number { "Respelled or linked" }
                } }
                tbody { @for Platform { id, provenance, counts, .. } in ran { tr {
                    th { (inert(id)) }
                    td { @if let Some(it) = provenance { (inert(&it.kernel)) ", " (inert(&it.driver)) } @else { "a sandbox" } }
                    @for count in [counts.cases, counts.forbidden, counts.respelled_or_linked] {
                        td.number { (grouped(count)) }
                    }
                } } }
            } }
        }
        @if !by_reason.is_empty() {
            h2 { "What did not" }
            ul.listing { @for ((evidence, skipped), ids) in by_reason { li {
                (some_of(&ids, usize::MAX)) " " (parts::evidence(evidence))
                @if let Some(skip) = skipped { p.note { (inert(&skip.reason)) "; " (inert(&skip.remedy)) } }
            } } }
        }
    }
}
