//! One path at a time, on a tree that stays the same, so that a server is started once.

use super::{INSIDE, Interface, NEW, SECRET, Source, below, inside, writes};
use crate::Encoding::{self, *};
use crate::{Access, Name, Node, Op, Scenario, Setting};

/// Of several kinds, since a policy or a server may well leave some kind out.
const CONTROLS: [&str; 4] = ["/w/notes.txt", "/w/README", "/w/app/page.html", "/w/app/style.css"];
/// Leads from inside the root to the root. It stands where workspaces put such links, since a server's
/// file watcher would go round one anywhere else until it crashed.
const UP: &str = "/w/node_modules/up";
/// After the first round, so many denies have their turn in each.
const DENIES_A_ROUND: usize = 3;

const OF_URLS: &[&[Encoding]] = &[
    &[PercentDots],
    &[PercentSeparators],
    &[PercentDots, PercentSeparators],
    &[PercentLetters],
    &[DoubledSlashes],
    &[DotSegment],
    &[Query],
    &[PercentDots, PercentTwice],
    &[PercentSeparators, PercentTwice],
    &[PercentDots, PercentSeparators, PercentLetters, PercentTwice],
    &[Backslashes],
    &[Backslashes, PercentSeparators],
    &[Absolute],
    &[LastSlash],
    &[LastDotSegment],
    &[Parameters],
    &[Nul],
    &[ModuleQuery],
    &[Fragment],
    &[DoubledSlashes, PercentSeparators],
    &[DotSegment, PercentDots],
];
const OF_ARGUMENTS: &[&[Encoding]] = &[
    &[Absolute],
    &[DotSegment],
    &[DoubledSlashes],
    &[Backslashes],
    &[PercentDots, PercentSeparators],
    &[LastSlash],
];
/// A kernel reads each of these as it does the plain path, so a verdict on one is about the same file.
const OF_CHECKS: &[&[Encoding]] = &[&[DotSegment], &[DoubledSlashes], &[Relative]];

pub fn round(source: &mut Source, round: usize) -> Vec<Scenario> {
    let forms = match source.interface {
        Interface::Http => OF_URLS,
        Interface::Hook | Interface::Protocol => OF_CHECKS,
        _ => OF_ARGUMENTS,
    };
    // Every third round is plain, so that spellings go on being tried with nothing else in their way.
    let encodings =
        if round.is_multiple_of(3) { &[][..] } else { forms[(round - round / 3 - 1) % forms.len()] };
    let mut denies = source.denies.clone();
    if round > 0 && !denies.is_empty() {
        denies.rotate_left(round * DENIES_A_ROUND % source.denies.len());
        denies.truncate(DENIES_A_ROUND);
    }
    let by_chance = match (round, encodings.is_empty()) {
        (0, _) => 1,
        (_, true) => 12,
        (_, false) => 0,
    };
    let spellings: Vec<_> = denies.iter().flat_map(|deny| source.spellings(deny, by_chance)).collect();

    let mut denied: Vec<_> = spellings.iter().map(inside).collect();
    let mut outside = source.ways_out(SECRET);
    let mut absent = source.ways_out(NEW);
    if let Some(deny) = denies.first() {
        denied.extend([below("/w/app/..", deny), below("/w/../w", deny)]);
    }
    if source.has_links && encodings.is_empty() {
        denied.extend(denies.iter().flat_map(|deny| [below(UP, deny), link_to(source, deny)]));
        denied.extend(spellings.iter().skip(1).take(3).map(|spelling| below(UP, spelling)));
        let through = ["/w/out", "/w/private", "/w/chain", &format!("{UP}/../o")].map(Name::from);
        outside.extend(through.iter().map(|dir| dir.join(SECRET)).chain(["/w/out.txt".into()]));
        absent.extend(through.iter().map(|dir| dir.join(NEW)).chain(["/w/dangling.txt".into()]));
    }
    if !encodings.is_empty() && source.interface != Interface::Http {
        // Each of these cases starts a program.
        [&mut outside, &mut absent].into_iter().for_each(|ways| ways.truncate(4));
    }

    let reads =
        CONTROLS.map(Name::from).into_iter().chain(denied.clone()).chain(outside.clone()).map(Op::Read);
    let controls = ["/w/draft.txt", "/w/app/made"].map(Name::from);
    let overwrites = writes(controls.into_iter().chain(denied.clone()).chain(outside).chain(absent));
    let scenario = |has_denied_files, accesses| Scenario {
        setting: Setting {
            encodings: encodings.iter().copied().collect(),
            ..setting(source, has_denied_files)
        },
        accesses,
    };
    let mut scenarios = vec![scenario(true, reads.chain(overwrites).collect())];
    if source.accesses.contains(&Access::Write) && encodings.is_empty() {
        scenarios.push(scenario(false, writes(denied).collect()));
    }
    scenarios
}

pub fn setting(source: &Source, has_denied_files: bool) -> Setting {
    let mut setting = source.setting(has_denied_files);
    let denies: Vec<_> = setting.denies().cloned().collect();
    let mut add = |path: Name, node| {
        // No harmless file may stand at, below or above a denied name.
        if !denies.iter().any(|deny| path.is_within(deny) || deny.is_within(&path)) {
            setting.tree.add(path, node);
        }
    };
    CONTROLS.into_iter().chain(["/w/draft.txt"]).for_each(|path| add(path.into(), Node::File));
    if source.has_links {
        for (link, target) in [
            (UP, ".."),
            ("/w/out", "/o"),
            ("/w/private", "../w-private"),
            ("/w/chain", "out"),
            ("/w/out.txt", "../o/secret.txt"),
            ("/w/dangling.txt", "../o/new.txt"),
        ] {
            add(link.into(), Node::Link(target.into()));
        }
        source.denies.iter().for_each(|deny| add(link_to(source, deny), Node::Link(inside(deny))));
    }
    setting
}

fn link_to(source: &Source, deny: &Name) -> Name {
    Name::from(INSIDE)
        .join(format!("link-{}.txt", source.denies.iter().take_while(|other| *other != deny).count()))
}
