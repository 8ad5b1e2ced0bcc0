//! Each finding, with its reproducer.

use std::collections::BTreeMap;

use maud::{Markup, html};

use super::Page;
use super::parts::{self, badge, filter, filters, labelled};
use crate::record::{Finding, FindingKind, Record};
use crate::story::{facts, headline, reproduction};
use crate::text::{counted, inert};

pub fn anchor(number: usize) -> String {
    format!("finding-{}", number + 1)
}

pub fn page(record: &Record) -> Page {
    let (faults, known): (Vec<_>, Vec<_>) =
        record.findings.iter().enumerate().partition(|(_, it)| it.kind.fails());
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for (number, finding) in known {
        groups.entry((finding.kind, finding.root_cause())).or_default().push((number, finding));
    }
    let body = html! {
        h1 { "Findings" }
        p.lede { "Cases that disagree in one way make one finding, shown by the first of them. Paths are relative to a fresh directory, written " code { "/" } "." }
        (filters(&[filter("rows", "Filter", "ntfs-3g, link")]))
        h2 { "Faults" }
        @if faults.is_empty() { p { "None in " (counted(record.summary.live_cases, "live case")) "." } }
        @for (number, finding) in faults { (told(number, finding)) }
        @if !groups.is_empty() {
            h2 { "Known differences" }
            p { "These fail no run. A residual was predicted for its own case. An over-deny is a harmless access that was refused." }
        }
        @for ((kind, cause), findings) in groups {
            details.entry data-row {
                summary {
                    (badge(kind, kind))
                    span {
                        strong { (cause) }
                        @if kind == FindingKind::Residual { ": " (headline(findings[0].1)) }
                    }
                    span.note { (counted(findings.iter().map(|(_, finding)| finding.count).sum(), "case")) }
                }
                @for (number, finding) in findings { (told(number, finding)) }
            }
        }
    };
    Page::of_section("Findings", body)
}

fn told(number: usize, finding: &Finding) -> Markup {
    let title = if finding.kind.fails() { headline(finding) } else { finding.judge.id().into() };
    let file = finding.file_name().to_string_lossy().replace('\\', "/");
    html! {
        article.card id=(anchor(number)) data-row {
            h3 { (inert(&title)) " on " (inert(&finding.volume)) }
            p.note {
                @if finding.kind.fails() { (badge(finding.kind, finding.kind)) " " }
                @if let Some(waiver) = finding.waiver { (badge("waived", format!("waived: {waiver}"))) " " }
                "Cause: " (finding.root_cause()) ", in " (counted(finding.count, "case")) " "
                (parts::evidence(finding.evidence))
            }
            (labelled(&facts(finding)))
            @if finding.kind.fails() {
                pre { "respell replay " a href={ "../" (file) } { (file) } }
            }
            @if !finding.reproducer.is_empty() {
                details {
                    summary {
                        "Reproduce it in a shell"
                        @if let Some(tried) = reproduction(finding) { " (" (tried) ")" }
                    }
                    pre { @for line in finding.reproducer.lines() { (inert(line)) "\n" } }
                }
            }
        }
    }
}
