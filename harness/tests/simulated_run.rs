//! Runs and sweeps on simulated volumes, whose evidence is never taken for live.
#![cfg(target_os = "linux")]

#[expect(dead_code, reason = "no gate is written here")]
mod user;

use std::collections::BTreeSet;

use respell_corpus::{Cause, Evidence, VolumeId};
use respell_platforms::{guest, live, volume};
use respell_reports::record::{self, Finding, Record};
use user::User;

fn with_fuse() -> Option<User> {
    live("simulated-apfs-ci", volume::named("simulated-macos").unwrap().native()).map(|_| User::new())
}

fn record_of(user: &User) -> Record {
    record::load(&user.path("respell-out/record.json")).unwrap()
}

#[test]
fn a_default_run_simulates_volumes_that_show_every_respelling() {
    use Cause::*;

    let Some(user) = with_fuse() else { return };
    let record = user.run("--no-sandbox --cases 400", 0);
    let simulated = record.platforms.iter().filter(|platform| platform.evidence == Evidence::Simulated);
    let shown: BTreeSet<_> = simulated.flat_map(|platform| platform.causes.clone()).collect();
    assert!(shown.is_superset(&[Case, UnicodeForm, Ignorable, MarkOrder, Alias, Bytes].into()), "{shown:?}");
    assert!(record.scenarios.iter().all(|cell| !cell.volume.starts_with("simulated")));
}

#[test]
fn the_classes_that_a_launchers_run_covers_were_put_to_the_launcher() {
    let Some(user) = with_fuse() else { return };
    let launcher = format!(r#"cat "$1" >>'{}'; shift 2; exec "$@""#, user.path("grants").display());
    std::fs::write(user.path("launch.sh"), launcher).unwrap();
    let record = user.run("--sandbox-cmd 'sh launch.sh' --volume simulated-ext4-casefold --cases 8", 1);
    assert!(record.platforms.iter().flat_map(|it| &it.coverage).any(|it| it.classes_asked > 0));
    // A pack of ignorables denies the name that has none of them.
    assert!(std::fs::read_to_string(user.path("grants")).unwrap().contains("/w/x________"));
}

#[test]
fn a_simulated_hole_fails_the_run_and_is_not_counted_as_live() {
    let Some(user) = with_fuse() else { return };
    let run = "respell run --volume simulated-macos --gate bytes --cases 0";
    user.shell(run, 1).has("cause: case; simulated").has("--volume apfs-ci, on the real volume");
    let summary = record_of(&user).summary;
    assert_eq!((summary.live_cases, summary.holes), (0, 0));
    assert!(summary.simulated_holes > 0 && summary.simulated_cases > summary.simulated_holes);

    let finding = "respell-out/findings/hole-bytes-simulated-apfs-ci-write-absent-case.json";
    user.shell(&format!("respell replay {finding}"), 1);
    if live("ntfs-3g", volume::get(VolumeId::Ntfs3g).native()).is_some() {
        user.shell(&format!("respell replay {finding} --volume ntfs-3g"), 1).has("cause: case; live");
    }
}

#[test]
fn a_directory_on_a_simulated_volume_is_simulated_too() {
    let Some(user) = with_fuse() else { return };
    user.shell(
        "respell exec --volume simulated-macos -- respell run --volume host --no-sandbox --cases 0",
        0,
    );
    let summary = record_of(&user).summary;
    assert_eq!((summary.live_cases, summary.simulated_cases > 0), (0, true));
}

#[test]
fn a_simulated_sweep_agrees_with_the_real_one_and_is_not_recorded() {
    let Some(user) = with_fuse() else { return };
    let said = user.shell("respell sweep --volume simulated-xfs-ci --quick --check", 0);
    said.has("26 classes").has("agrees with the embedded recording");
    assert_eq!(user.path("respell-out").read_dir().unwrap().count(), 0);
}

#[test]
fn without_fuse_a_default_run_takes_a_guest_that_is_set_up() {
    let can_hide = volume::get(VolumeId::Ntfs3g).native().and_then(|_| guest::check(VolumeId::Ext4Casefold));
    let Some(()) = live("guest", can_hide) else { return };
    let user = User::new();
    let closed = "mount --bind /dev/fuse /dev/fuse; mount -o remount,bind,nodev /dev/fuse";
    let run = format!("unshare -m sh -ec '{closed}; respell run --gate bytes --cases 20'");
    let said = user.shell(&format!("RESPELL_CACHE=empty {run}"), 1);
    said.has("Skipped: simulated-apfs-ci").has("It folds no names");
    user.shell(&run, 1);
    let is_live_hole = |it: &Finding| (&*it.volume, it.evidence) == ("ext4-casefold", Evidence::Live);
    assert!(record_of(&user).failing().any(is_live_hole));
}
