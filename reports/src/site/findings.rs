//! Each finding, with its reproducer.

use std::collections::BTreeMap;
use std::path::PathBuf;

use maud::{Markup, html};

use super::Page;
use super::filters::{choice, filters, values};
use super::parts::{self, badge, labelled};
use super::terms::{self, CASE, CONTROL, HOLE, RESIDUAL};
use crate::publication::Publication;
use crate::record::{Finding, FindingKind};
use crate::story::{facts, headline, replay_command, reproduction};
use crate::text::{counted, inert};

pub fn anchor(number: usize) -> String {
    format!("finding-{}", number + 1)
}

pub fn page(report: &Publication<'_>) -> Page {
    let record = report.record;
    let all = || record.findings.iter();
    let (faults, known): (Vec<_>, Vec<_>) =
        record.findings.iter().enumerate().partition(|(_, it)| it.kind.fails());
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for (number, finding) in known {
        groups.entry((finding.kind, finding.root_cause())).or_default().push((number, finding));
    }
    let body = html! {
        h1 { "Findings" }
        p.lede { "Cases that disagree in one way make one finding, shown by the first of them. Paths are relative to a fresh directory, written " code { "/" } "." }
        (terms::explained(&[CASE, HOLE, CONTROL, RESIDUAL]))
        (filters(&[
            choice("volume", "Volume", all().map(|it| &it.volume)),
            choice("cause", "Cause", all().map(Finding::root_cause)),
            choice("kind", "Kind", all().map(|it| it.kind)),
            choice("access", "Access", all().map(|it| it.access)),
            choice("of", "Gate or sandbox", all().map(|it| it.judge.id())),
            choice("evidence", "Evidence", all().map(|it| it.evidence)),
        ]))
        h2 { "Faults" }
        @if faults.is_empty() { p { "None." } }
        @for (number, finding) in faults { (told(report, number, finding)) }
        @if !groups.is_empty() {
            h2 { "Known differences" }
            p { "These fail no run. An over-deny is a harmless access, other than a control, that was refused." }
        }
        @for ((kind, cause), findings) in groups {
            details.entry data-group {
                summary {
                    (badge(kind, kind))
                    span {
                        strong { (cause) }
                        @if kind == FindingKind::Residual { ": " (headline(findings[0].1)) }
                    }
                    span.note.total { (counted(findings.iter().map(|(_, finding)| finding.count).sum(), "case")) }
                }
                @for (number, finding) in findings { (told(report, number, finding)) }
            }
        }
    };
    Page::of_section("Findings", body)
}

fn told(report: &Publication<'_>, number: usize, finding: &Finding) -> Markup {
    let title = if finding.kind.fails() { headline(finding) } else { finding.judge.id().into() };
    let address = |file: PathBuf| format!("../{}", file.to_string_lossy().replace('\\', "/"));
    html! {
        article.card id=(anchor(number)) data-item data-counted data-volume=(values([&finding.volume]))
            data-cause=(values([finding.root_cause()])) data-kind=(finding.kind) data-access=(finding.access)
            data-of=(values([finding.judge.id()])) data-evidence=(finding.evidence) {
            h3 {
                (inert(&title)) @if finding.kind.fails() { @if finding.existed { " of an existing name" } @else { " of an absent name" } }
                " on " (inert(&finding.volume))
            }
            p.note {
                @if finding.kind.fails() { (badge(finding.kind, finding.kind)) " " }
                @if let Some(waiver) = finding.waiver { (badge("waived", format!("waived: {waiver}"))) " " }
                "Cause: " (finding.root_cause()) ", in " (counted(finding.count, "case")) " "
                (parts::evidence(finding.evidence))
            }
            (labelled(&facts(finding)))
            @if finding.kind.fails() {
                (parts::command(&replay_command(finding, &report.out, report.replay_flags.as_deref())))
                p.note {
                    a href=(address(finding.file_name())) download { "The saved finding" }
                    @if let Some(script) = finding.reproducer_file_name() { " · " a href=(address(script)) download { "Its shell script" } }
                }
            }
            @if !finding.reproducer.is_empty() {
                details {
                    summary {
                        "Reproduce it in a shell"
                        @if let Some(tried) = reproduction(finding) { " (" (tried) ")" }
                    }
                    (parts::command(&Vec::from_iter(finding.reproducer.lines().map(shown_line)).join("\n")))
                }
            }
        }
    }
}

/// A script is copied from the page, so a line that is safe to show stays exactly as it is.
fn shown_line(line: &str) -> String {
    if line.bytes().all(|byte| (b' '..=b'~').contains(&byte)) { line.into() } else { inert(line) }
}
