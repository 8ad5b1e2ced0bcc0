//! What a run keeps when things go wrong around it.
#![cfg(target_os = "linux")]

mod user;

use respell_corpus::Evidence;
use respell_platforms::{Skip, guest, live, sandbox, volume};
use respell_reports::record::{self, HALF_WRITTEN, Record};
use user::{ALLOW, User};

const SMALL: &str = "--no-sandbox --cases 20";
const UNTIL_ONE_FINISHED: &str = "until [ -e respell-out/unfinished-1.json ]; do sleep 0.05; done";

fn load(user: &User, name: &str) -> Record {
    record::load(&user.path("respell-out").join(name)).unwrap()
}

fn evidence(record: &Record, ids: [&str; 2]) -> [Evidence; 2] {
    ids.map(|id| record.platforms.iter().find(|platform| platform.id == id).unwrap().evidence)
}

#[test]
fn two_runs_at_once_in_one_directory_keep_both_records() {
    let user = User::new();
    let wait = "touch asked; until [ -e other-is-done ]; do sleep 0.05; done";
    user.write_gate(r#""accesses":["read"]"#, &format!("{wait}; {ALLOW}"));
    let script = format!(
        "respell run --volume host {SMALL} --gate-cmd 'sh gate.sh' --timeout 100 --seed 1 &
         until [ -e asked ]; do sleep 0.05; done
         respell run --volume host {SMALL} --seed 2; touch other-is-done; wait $!"
    );
    user.shell(&script, 1).has("Record: respell-out/run-1/record.json");
    assert_eq!([load(&user, "run-1/record.json").seeds, load(&user, "record.json").seeds], [[1], [2]]);
}

#[test]
fn kill_9_spares_the_last_record_and_the_finished_volumes_and_the_next_run_tidies_up() {
    let user = User::new();
    let last = user.run(&format!("--volume host {SMALL}"), 0);
    let on_host = format!("{UNTIL_ONE_FINISHED}; kill -9 $PPID");
    user.write_gate(r#""accesses":["read"]"#, &format!("case $line in *$TMPDIR*) {on_host};; esac; {ALLOW}"));
    let flags = format!("--dir mine --volume host {SMALL}");
    user.shell(
        &format!("mkdir mine; respell run {flags} --gate-cmd 'sh gate.sh' --timeout 100; exit $?"),
        137,
    );
    let finished = load(&user, "unfinished-1.json");
    assert_eq!(evidence(&finished, ["dir", "host"]), [Evidence::Live, Evidence::Skipped]);
    assert_eq!(load(&user, "record.json"), last);

    user.shell(&format!("touch respell-out/{HALF_WRITTEN}x respell-out/report/{HALF_WRITTEN}y"), 0);
    user.run(&flags, 0);
    let left =
        user.shell(&format!("find . -name 'unfinished-*' -o -name '{HALF_WRITTEN}*'; ls tmp/ mine/"), 0);
    assert_eq!(left.0, "./respell-out/unfinished-1.json\nmine/:\n\ntmp/:\n");
    assert_eq!(load(&user, "unfinished-1.json"), finished);
}

#[test]
fn a_killed_guest_costs_only_its_own_volume() {
    let ext4 = volume::named("ext4-casefold").unwrap();
    if ext4.native().is_ok() || live(ext4.id(), guest::check(ext4.id())).is_none() {
        return;
    }
    let user = User::new();
    let script = r#"respell run --volume host --volume ext4-casefold --no-sandbox --cases 900 & run=$!
           until [ -e respell-out/unfinished-1.json ] && [ -e tmp/*/control*/0/stderr ]; do
             [ -e respell-out/record.json ] && exit; sleep 0.05
           done
           kill -9 $(cat /proc/$run/task/*/children); wait $run"#;
    user.shell(script, 3).has("ext4-casefold: the guest crashed").has("respell-out/unfinished-1.json");
    let finished = load(&user, "unfinished-1.json");
    assert_eq!(evidence(&finished, ["host", ext4.id().as_str()]), [Evidence::Live, Evidence::Skipped]);
    user.shell("rmdir tmp && respell report respell-out/unfinished-1.json --out site", 0);
}

#[test]
fn a_closed_pipe_loses_nothing() {
    let user = User::new();
    assert_eq!(user.shell(&format!("respell run --volume host {SMALL} --json | true"), 0).0, "");
    assert!(load(&user, "record.json").summary.live_cases > 0);
}

#[test]
fn a_full_disk_is_named_and_is_no_finding_and_the_last_record_stays() {
    if live("bwrap", sandbox::matching("bwrap").unwrap()[0].support()).is_none() {
        return;
    }
    let user = User::new();
    let with_small = |directory: &str, script: &str| {
        format!("bwrap --dev-bind / / --size 200000 --tmpfs $PWD/{directory} sh -c '{script}'")
    };
    user.shell(&with_small("tmp", "respell run --volume host --no-sandbox"), 3).has("No space left");
    assert!(!user.path("respell-out").exists());

    // First there is room for no record, and then for a record but no site.
    user.run("--volume host --cases 0 --gate links-not-followed", 1);
    for (free, seed) in [(8_000, 1), (150_000, 7)] {
        let script = format!(
            "cp -R respell-out/record.json respell-out/summary.md respell-out/findings out
             head -c $(($(df -B1 --output=avail out | tail -1) - {free})) /dev/zero >out/filler
             respell run --volume host {SMALL} --seed 7 --out out; status=$?; cp -R out kept-{seed}; exit $status"
        );
        user.shell(
            &with_small("out", &script).replace("200000", "400000").replacen(
                "bwrap",
                "mkdir -p out; bwrap",
                1,
            ),
            3,
        )
        .has("Passed: ")
        .has("No space left");
        let kept: Record = record::load(&user.path(&format!("kept-{seed}/record.json"))).unwrap();
        let tells_of_the_first = user.shell(&format!("grep -rl links-not-followed kept-{seed}; true"), 0).0;
        assert_eq!(
            (kept.seeds, tells_of_the_first.is_empty()),
            (vec![seed], seed == 7),
            "{tells_of_the_first}"
        );
    }
}

#[test]
fn a_volume_that_runs_no_program_is_no_finding() {
    let mount = "unshare --map-root-user --mount sh -c 'mount -t tmpfs -o noexec none mine";
    let user = User::new();
    let tried = user.shell(&format!("mkdir mine; {mount}' && echo mounted; true"), 0).0;
    let allowed = tried.contains("mounted\n").then_some(()).ok_or(Skip::new(tried, "allow user namespaces"));
    if live("unshare", allowed).is_some() {
        user.shell(&format!("{mount} && respell run --dir mine {SMALL}'"), 0).has("Passed");
    }
}

#[test]
fn a_gate_dies_with_the_run_and_need_not_end_with_its_input() {
    let user = User::new();
    let are_gone = "for try in $(seq 200); do
                      for pid in $(cat pids); do ps -o stat= -p $pid; done | grep -qv Z || exit 0; sleep 0.05
                    done; exit 1";
    user.write_gate(r#""accesses":["read"]"#, "sleep 600 & echo $$ $! >>pids; kill -9 $PPID; wait");
    user.shell(
        &format!("respell run --volume host {SMALL} --gate-cmd 'sh gate.sh' --timeout 100; exit $?"),
        137,
    );
    user.shell(are_gone, 0);

    user.write_gate(r#""accesses":["read"]"#, ALLOW);
    user.shell("echo '; echo $$ >>pids; exec sleep 600' >>gate.sh", 0);
    let record = user.run(&format!("--volume host {SMALL} --gate-cmd 'sh gate.sh' --timeout 100"), 1);
    assert!(record.failing().all(|finding| finding.reproduced == Some(true)));
    user.shell(are_gone, 0);
}
