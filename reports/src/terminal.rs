//! A record as a summary for a terminal.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::{self, Display, Formatter};
use std::path::{Path, PathBuf};

use respell_corpus::volume::SIMULATED;
use respell_corpus::{Evidence, Name};

use crate::answer::Answer;
use crate::record::{FILE_NAME, Finding, FindingKind, Platform, Record, Waiver};
use crate::story::{facts, headline, replay_command, reproduction};
use crate::text::{counted, grouped, inert, some_of};
use crate::wording::ran_by_evidence;

/// So many failing findings are told in full. The rest get a line each, up to a screenful.
const TOLD_IN_FULL: usize = 3;
const LISTED: usize = 20;
const IDS_SHOWN: usize = 6;

/// What ran, what was found, and the verdict. The run's files are in `out`, and `flags`
/// follow a finding's file in the command that replays it.
pub fn summary(record: &Record, out: &Path, flags: &str) -> impl Display {
    fmt::from_fn(move |f| {
        platforms(f, record)?;
        residuals(f, record)?;
        over_denies(f, record)?;
        waived(f, record)?;
        failures(f, record, out, flags)?;
        write!(f, "\n{}", Answer::of(record))?;
        writeln!(f, "Record: {}", Name::from(&out.join(FILE_NAME)))
    })
}

/// Each finding that fails the run, or all those of a replayed case, and the verdict.
pub fn in_full(record: &Record) -> impl Display {
    fmt::from_fn(move |f| {
        let mut shown = record.findings.iter().filter(|finding| finding.fails() || record.replays.is_some());
        shown.try_for_each(|finding| told(f, finding))?;
        write!(f, "{}", Answer::of(record))
    })
}

/// A finding's kind, deny and access.
pub fn in_one_line(finding: &Finding) -> String {
    let denied = finding.rule.as_ref().map(|rule| format!("deny {rule}, ")).unwrap_or_default();
    format!("{} ({}): {denied}{}", finding.kind, finding.root_cause(), finding.case.access)
}

fn platforms(f: &mut Formatter<'_>, record: &Record) -> fmt::Result {
    let others = record.platforms.iter().filter(|platform| !platform.evidence.is_performed());
    let width = record.ran().map(|platform| platform.id.len()).fold(24, usize::max);
    for (title, ran) in ran_by_evidence(record) {
        writeln!(f, "{title:<width$}   {:>10} {:>10} {:>20}", "cases", "forbidden", "respelled or linked")?;
        for Platform { id, counts, .. } in ran {
            let [cases, forbidden, respelled] =
                [counts.cases, counts.forbidden, counts.respelled_or_linked].map(grouped);
            writeln!(f, "  {:<width$} {cases:>10} {forbidden:>10} {respelled:>20}", inert(id))?;
        }
    }
    if record.summary.inconclusive > 0 {
        let count = grouped(record.summary.inconclusive);
        writeln!(
            f,
            "Not judged: {count} cases that failed by themselves, or whose grant the gate did not take"
        )?;
    }
    for Platform { id, counts, .. } in
        record.ran().filter(|it| it.command.is_some() && it.counts.declined > 0)
    {
        writeln!(
            f,
            "Not judged under {}: {} whose grant it did not take",
            inert(id),
            counted(counts.declined, "case")
        )?;
    }
    let mut by_remedy = BTreeMap::<_, Vec<&Platform>>::new();
    for platform in others {
        let remedy = platform.skipped.as_ref().map_or("", |skipped| &skipped.remedy);
        // A remedy that names its own volume would keep each on a line of its own.
        by_remedy
            .entry((platform.evidence, remedy.replace(&format!(" {}`", platform.id), " ID`")))
            .or_default()
            .push(platform);
    }
    for ((evidence, remedy), platforms) in by_remedy {
        let how = if evidence == Evidence::Recorded { "From recordings, not live" } else { "Skipped" };
        let ids = some_of(platforms.iter().map(|platform| &platform.id), IDS_SHOWN);
        writeln!(f, "{how}: {ids} ({})", inert(&remedy))?;
    }
    Ok(())
}

fn residuals(f: &mut Formatter<'_>, record: &Record) -> fmt::Result {
    let mut totals = BTreeMap::<_, (u64, BTreeSet<String>)>::new();
    let residuals = record.findings.iter().filter(|finding| finding.kind == FindingKind::Residual);
    for (finding, residual) in residuals.filter_map(|finding| Some((finding, finding.residual?))) {
        let (count, judges) = totals.entry(residual).or_default();
        *count += finding.count;
        judges.insert(inert(finding.judge.id()));
    }
    if !totals.is_empty() {
        writeln!(f, "\nResiduals (known differences, each predicted for its case)")?;
    }
    for (residual, (count, judges)) in totals {
        writeln!(f, "  {residual:<24} {:>10}  {}", grouped(count), Vec::from_iter(judges).join(", "))?;
    }
    Ok(())
}

fn over_denies(f: &mut Formatter<'_>, record: &Record) -> fmt::Result {
    let mut totals = BTreeMap::<_, u64>::new();
    for finding in record.findings.iter().filter(|finding| finding.kind == FindingKind::OverDeny) {
        *totals.entry(&finding.cause).or_default() += finding.count;
    }
    let causes: Vec<_> =
        totals.into_iter().map(|(cause, count)| format!("{cause} {}", grouped(count))).collect();
    if causes.is_empty() { Ok(()) } else { writeln!(f, "Harmless but refused: {}", causes.join(", ")) }
}

fn waived(f: &mut Formatter<'_>, record: &Record) -> fmt::Result {
    let mut groups = BTreeMap::<_, BTreeMap<String, BTreeSet<String>>>::new();
    for (finding, waiver) in record.findings.iter().filter_map(|finding| Some((finding, finding.waiver?))) {
        let what = format!("{} ({})", finding.kind, finding.root_cause());
        groups.entry(waiver).or_default().entry(what).or_default().insert(finding.volume.clone());
    }
    for (waiver, findings) in groups {
        f.write_str(match waiver {
            Waiver::Cause => "\nWaived by --waive\n",
            Waiver::Baseline => "\nKnown from the baseline\n",
            Waiver::NotLexical => {
                "\nPredicted from recordings, for a gate that may see more on the volume itself\n"
            }
            Waiver::PartlyLexical => {
                "\nPredicted from recordings, though the gate folds other names of the kind\n"
            }
        })?;
        findings
            .into_iter()
            .try_for_each(|(what, volumes)| writeln!(f, "  {what} on {}", some_of(&volumes, IDS_SHOWN)))?;
    }
    Ok(())
}

fn failures(f: &mut Formatter<'_>, record: &Record, out: &Path, flags: &str) -> fmt::Result {
    // Each fault comes once before any comes again, on another volume.
    let mut faults = BTreeSet::new();
    let (mut failing, again): (Vec<&Finding>, Vec<_>) =
        record.failing().partition(|it| faults.insert((it.kind, &it.judge, it.root_cause())));
    failing.extend(again);
    for finding in failing.iter().take(TOLD_IN_FULL) {
        writeln!(f)?;
        told(f, finding)?;
        let saved = |file: PathBuf| Name::from(&out.join(file));
        if let Some(script) = finding.reproducer_file_name() {
            let tried = reproduction(finding).map(|tried| format!("  # {tried}")).unwrap_or_default();
            writeln!(f, "  {:<12}sh {} DIR_ON_THE_VOLUME{tried}", "reproduce", saved(script))?;
        }
        writeln!(f, "  {:<12}{}", "replay", replay_command(finding, out, Some(flags)))?;
        if let Some(real) = finding.volume.strip_prefix(SIMULATED) {
            writeln!(f, "  {:<12}the same with --volume {}, on the real volume", "confirm", inert(real))?;
        }
    }
    if failing.len() > TOLD_IN_FULL {
        writeln!(f, "\nAlso")?;
    }
    for finding in failing.iter().take(LISTED).skip(TOLD_IN_FULL) {
        writeln!(
            f,
            "  {} on {}, {}",
            inert(finding.judge.id()),
            inert(&finding.volume),
            in_one_line(finding)
        )?;
    }
    if failing.len() > LISTED {
        writeln!(f, "  and {} more in the record", failing.len() - LISTED)?;
    }
    Ok(())
}

fn told(f: &mut Formatter<'_>, finding: &Finding) -> fmt::Result {
    let (Finding { kind, volume, evidence, count, .. }, cause) = (finding, finding.root_cause());
    let cases = counted(*count, "case");
    writeln!(
        f,
        "{kind}: {} on {} (cause: {cause}; {evidence}; {cases})",
        inert(&headline(finding)),
        inert(volume)
    )?;
    facts(finding).iter().try_for_each(|(label, text)| writeln!(f, "  {label:<12}{text}"))
}
