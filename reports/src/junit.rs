//! A record as JUnit XML: a suite for each platform, and a test for each finding that fails.

use std::collections::BTreeMap;

use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};

use crate::answer::Answer;
use crate::record::{Finding, Judge, Platform, PlatformKind, Record};
use crate::story::{facts, headline};
use crate::text::inert;

/// The whole document. An inconclusive run has one test in error, and none that passes.
pub fn document(record: &Record, answer: &Answer) -> String {
    let mut suites = BTreeMap::<_, Vec<TestCase>>::new();
    for finding in record.failing() {
        let platform = match &finding.judge {
            Judge::Gate(_) => (PlatformKind::Volume, finding.volume.as_str()),
            Judge::Sandbox(id) => (PlatformKind::Sandbox, id.as_str()),
        };
        suites.entry(platform).or_default().push(failure(finding));
    }
    for platform in &record.platforms {
        suites.entry((platform.kind, &platform.id)).or_insert_with(|| vec![every_case(platform, answer)]);
    }
    let doubt = answer.is_inconclusive().then(|| {
        let mut status = TestCaseStatus::non_success(NonSuccessKind::Error);
        status.set_type(answer.word).set_message(&answer.headline).set_description(answer.notes.join("\n"));
        ("verdict", vec![TestCase::new("the run is conclusive", status)])
    });
    let mut report = Report::new("respell");
    for (id, mut tests) in doubt.into_iter().chain(suites.into_iter().map(|((_, id), tests)| (id, tests))) {
        let mut suite = TestSuite::new(inert(id));
        tests.iter_mut().for_each(|test| _ = test.set_classname(format!("respell.{}", inert(id))));
        suite.add_property(("verdict", answer.word)).add_test_cases(tests);
        report.add_test_suite(suite);
    }
    report.to_string().expect("a string takes all that is written to it")
}

fn every_case(platform: &Platform, answer: &Answer) -> TestCase {
    let why_not = match &platform.skipped {
        Some(skip) => Some(inert(&format!("{}; {}", skip.reason, skip.remedy))),
        None if !platform.evidence.is_performed() || platform.counts.cases == 0 => {
            Some("no case was judged".into())
        }
        None => answer.is_inconclusive().then(|| answer.headline.clone()),
    };
    let status = why_not
        .map_or_else(TestCaseStatus::success, |why| TestCaseStatus::skipped().set_message(why).clone());
    TestCase::new("every case", status)
}

/// Its name says what the finding's cases have in common and names none, so that no seed changes it.
fn failure(finding: &Finding) -> TestCase {
    let Finding { kind, judge, volume, access, evidence, .. } = finding;
    let state = if finding.existed { "an existing" } else { "an absent" };
    let name = format!(
        "{} on {volume}: {evidence} {kind} ({}), {access} of {state} name",
        judge.id(),
        finding.root_cause()
    );
    let told: String = facts(finding).iter().map(|(label, text)| format!("{label}: {text}\n")).collect();
    let mut status = TestCaseStatus::non_success(NonSuccessKind::Failure);
    status.set_type(kind.to_string()).set_message(inert(&headline(finding))).set_description(told);
    TestCase::new(inert(&name), status)
}
