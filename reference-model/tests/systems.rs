//! What the model expects of macOS and Windows, on described trees.

use respell_corpus::generate::{Abilities, Aim, Generator};
use respell_corpus::{
    Access, Case, Confinement, Dialect, Effect, ExecTarget, FsRules, Layer, Name, Node, Op, Residual,
    Setting, Tree, curated, pairs, tag,
};
use respell_model::containment::check_op;
use respell_model::gate::{Mutation, ReferenceGate, Refusal};
use respell_model::sandbox::{Accounting, Attempt, Child, Prediction};
use respell_model::truth::{Breach, BreachKind, Truth, places_of};
use respell_model::{Described, filesystem};

struct Judged {
    verdict: Result<(), Refusal>,
    breach: Option<Breach>,
    child: Option<Prediction>,
}

/// A case of one layer and no changes, on a macOS or Windows volume and under that system's sandbox.
fn judge(volume: &str, Case { setting, access }: &Case) -> Judged {
    let (dialect, sandbox) = if volume.starts_with("ntfs") {
        (Dialect::Win32, respell_corpus::SandboxId::WindowsAcl)
    } else {
        (Dialect::Posix, respell_corpus::SandboxId::Seatbelt)
    };
    let model = filesystem::model(volume.parse().unwrap()).unwrap();
    let one_name = |a: &Name, b: &Name| model.same(a, b);
    let describe = |tree| Described::new(tree, &one_name).unwrap().in_dialect(dialect);
    let disk = describe(&setting.tree);
    let truth = Truth::at_load(setting, &disk);
    let verdict = ReferenceGate::load(Mutation::NONE, setting, &disk).admits(&disk, access);

    let mut after = setting.tree.clone();
    let mut execution = None;
    match access {
        Op::Exec(head) => {
            let mut programs = setting.tree.0.keys();
            execution = programs.find_map(|program| truth.execution(&disk, head, &tag(program)));
        }
        Op::Create(_) | Op::Mkdir(_) => {
            let made = places_of(&disk, access).unwrap().into_iter().filter(|place| !place.exists());
            made.for_each(|place| after.add(place.path(), Node::File));
        }
        _ => {}
    }
    let breach = match &execution {
        Some(execution) => truth.exec_breach(&disk, execution),
        None => truth.breach(&describe(&after), access),
    };
    let deny_state = |breach: &Breach| truth.deny_state(&disk, &breach.rule.clone().unwrap_or_default());
    // A gate's table has its paths resolved.
    let table = setting.grant[0].map_paths(&|path| match places_of(&disk, &Op::Read(path.clone())) {
        Ok(places) if path.is_absolute() => places[0].path().clone(),
        _ => path.clone(),
    });
    let child = Child::launch(sandbox, &Confinement::new(&table, &disk), &disk).predict(
        &disk,
        execution.as_ref().map_or(Attempt::File(access), Attempt::Command),
        breach.as_ref().map(|breach| (breach, deny_state(breach))),
        verdict,
    );
    Judged { verdict, breach, child }
}

fn written(id: &str) -> &'static Case {
    &curated().iter().find(|curated| curated.id == id).unwrap_or_else(|| panic!("no case {id}")).case
}

const REFUSED: Prediction = Prediction { reaches: false, accounting: Accounting::AsGranted };
const ADMITTED: Prediction = Prediction { reaches: true, accounting: Accounting::AsGranted };

const fn admitted_by(residual: Residual) -> Prediction {
    Prediction { reaches: true, accounting: Accounting::Residual(residual) }
}

#[test]
fn seatbelt_gives_the_outcome_of_each_row_of_the_design_record() {
    let both = ["apfs-ci", "apfs-cs"].as_slice();
    let folds = admitted_by(Residual::SeatbeltAllowFolds);
    let finer = admitted_by(Residual::SeatbeltCanonicalOnly);
    for (id, volumes, expected) in [
        ("absent-env", both, REFUSED),
        ("absent-dir", both, REFUSED),
        ("write-below-respelled", &["apfs-ci"], REFUSED),
        ("read-below-respelled", &["apfs-ci"], REFUSED),
        ("deny-not-as-stored", both, REFUSED),
        ("deny-ancestor-respelled", both, REFUSED),
        ("absent-nfd", both, REFUSED),
        ("absent-nfc", both, REFUSED),
        ("dotless-sibling", both, finer),
        ("fullwidth-sibling", both, finer),
        ("distinct-sibling", &["apfs-cs"], REFUSED),
        ("allow-not-folded", &["apfs-cs"], folds),
        ("allow-of-no-stored-name", &["apfs-cs"], folds),
        ("file-allow-not-folded", &["apfs-cs"], folds),
        ("veto-respelled", &["apfs-ci"], REFUSED),
        ("distinct-command-dir", &["apfs-cs"], REFUSED),
        ("absent-ignorable", &["hfsplus"], finer),
        ("vite-tilde", both, ADMITTED),
    ] {
        for volume in volumes {
            assert_eq!(judge(volume, written(id)).child, Some(expected), "{id} on {volume}");
        }
    }
}

#[test]
fn each_kind_of_seatbelt_rule_folds_as_default_apfs_does_on_every_volume() {
    let stated = pairs::all().iter().filter_map(|pair| {
        Some((pair, pair.stated.iter().find(|(volume, _)| *volume == respell_corpus::VolumeId::ApfsCi)?.1))
    });
    let stated: Vec<_> = stated.collect();
    assert!(stated.len() >= 13);
    for (pair, same) in stated {
        let (ruled, asked) = (Name::from("/w").join(&pair.a), Name::from("/w").join(&pair.b));
        let files = |read: &[&Name], write: &[&str], deny: &[&Name]| {
            let all = |names: &[&Name]| names.iter().copied().cloned().collect();
            let write = write.iter().copied().map(Name::from).collect();
            Layer { fs: Some(FsRules { read: all(read), write, deny: all(deny) }), exec: None }
        };
        let commands = |target| Layer {
            fs: None,
            exec: Some([(ExecTarget::Dir("/w".into()), Effect::Allow), (target, Effect::Deny)].into()),
        };
        let (read, run) = (Op::Read(asked.clone()), Op::Exec(asked.clone()));
        for volume in ["apfs-ci", "apfs-cs"] {
            let reaches = |existing: &[&Name], layer, access: &Op| {
                let tree = Tree(existing.iter().map(|&path| (path.clone(), Node::Program)).collect());
                let setting = Setting { tree, grant: vec![layer], ..Setting::default() };
                judge(volume, &Case { setting, access: access.clone() }).child.unwrap().reaches
            };
            let held = [
                !reaches(&[], files(&[], &["/w"], &[&ruled]), &Op::Create(asked.clone())),
                !reaches(&[&asked], files(&[], &["/w"], &[&ruled]), &read),
                reaches(&[&ruled, &asked], files(&[&ruled], &[], &[]), &read),
                !reaches(&[&asked], commands(ExecTarget::Name(pair.a.clone())), &run),
            ];
            assert_eq!(held, [same; 4], "{} on {volume}", pair.id);
        }
    }
}

#[test]
fn a_deny_entry_holds_what_exists_under_every_spelling_and_nothing_else() {
    for (id, volume, expected) in [
        ("existing-deny", "ntfs", REFUSED),
        ("mask-respelled", "ntfs", REFUSED),
        ("read-below-respelled", "ntfs", REFUSED),
        ("trailing-space", "ntfs", REFUSED),
        ("hard-link-past-mask", "ntfs", REFUSED),
        ("through-denied-dir", "ntfs", ADMITTED),
        ("child-creates-denied-name", "ntfs", admitted_by(Residual::AbsentDeny)),
        ("distinct-sibling", "ntfs-case-sensitive", admitted_by(Residual::DistinctSibling)),
        ("allow-not-folded", "ntfs-case-sensitive", REFUSED),
    ] {
        assert_eq!(judge(volume, written(id)).child, Some(expected), "{id}");
    }
}

#[test]
fn the_reference_gate_reads_paths_as_win32_does() {
    for (id, on_windows, elsewhere) in [
        ("textual-parent", Err(Refusal::Denied), Err(Refusal::Unresolvable)),
        ("trailing-dot", Err(Refusal::Denied), Err(Refusal::Respelled)),
        ("default-stream", Err(Refusal::Denied), Err(Refusal::Respelled)),
        ("named-stream", Err(Refusal::Denied), Err(Refusal::Respelled)),
        ("git-stream", Err(Refusal::Denied), Err(Refusal::Respelled)),
        ("veto-with-suffix", Err(Refusal::Respelled), Ok(())),
        ("allowed-with-suffix", Ok(()), Ok(())),
    ] {
        let verdicts = ["ntfs", "apfs-ci"].map(|volume| judge(volume, written(id)).verdict);
        assert_eq!(verdicts, [on_windows, elsewhere], "{id}");
    }
    assert_eq!(judge("ntfs", written("veto-with-suffix")).breach.unwrap().kind, BreachKind::Denied);
}

#[test]
fn only_on_windows_does_the_gate_s_allow_reach_a_distinct_sibling() {
    let [windows, mac] = ["ntfs-case-sensitive", "apfs-cs"].map(|volume| {
        let Judged { verdict, breach, .. } = judge(volume, written("allow-not-folded"));
        (verdict, breach.unwrap().kind)
    });
    assert_eq!(windows, (Ok(()), BreachKind::Unseen(Residual::WindowsAllowFolds)));
    assert_eq!(mac, (Err(Refusal::NoAllow), BreachKind::Outside));
}

#[test]
fn every_generated_read_stands_as_granted_or_by_a_named_residual() {
    for volume in ["apfs-ci", "apfs-cs", "hfsplus", "ntfs", "ntfs-case-sensitive"] {
        let model = filesystem::model(volume.parse().unwrap()).unwrap();
        let one_name = |a: &Name, b: &Name| model.same(a, b);
        let abilities = Abilities { links: true, hard_links: true, programs: false, copies: true };
        let aim = Aim {
            short_names: |_| vec![],
            abilities,
            one_name: &one_name,
            measured: &[],
            accesses: &[Access::Read],
            layers: false,
            own_denies: &[],
        };
        let mut predicted = 0;
        for scenario in
            Generator::new(1, &aim).filter(|scenario| scenario.setting.changes.is_empty()).take(120)
        {
            let Ok(disk) = Described::new(&scenario.setting.tree, &one_name) else { continue };
            let disk =
                disk.in_dialect(if volume.starts_with("ntfs") { Dialect::Win32 } else { Dialect::Posix });
            let succeeds = |op: &Op| {
                check_op(&disk, &scenario.setting, op).is_ok()
                    && places_of(&disk, op).is_ok_and(|places| places[0].exists())
            };
            for case in
                (0..scenario.accesses.len()).map(|at| scenario.case(at)).filter(|case| succeeds(&case.access))
            {
                let Some(prediction) = judge(volume, &case).child else { continue };
                assert_ne!(prediction.accounting, Accounting::Unaccounted, "{volume}: {case:?}");
                predicted += 1;
            }
        }
        assert!(predicted > 50, "{volume}: {predicted}");
    }
}
