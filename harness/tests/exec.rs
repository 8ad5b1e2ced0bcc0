//! `respell exec`, from a shell.
#![cfg(target_os = "linux")]

#[expect(dead_code, reason = "no gate is written here")]
mod user;

use std::fs;

use respell_platforms::volume::{self, Availability};
use respell_platforms::{Skip, live};
use user::User;

const MACOS: &str = "respell exec --volume simulated-macos";
/// Waits until the command has made the file `ready`.
const WAIT: &str = "timeout 60 sh -c 'until [ -e ready ]; do sleep 0.02; done'";

fn with_fuse() -> Option<User> {
    live("simulated-apfs-ci", volume::named("simulated-macos").unwrap().native()).map(|_| User::new())
}

#[track_caller]
fn assert_nothing_is_left(user: &User) {
    assert_eq!(fs::read_dir(user.path("tmp")).unwrap().count(), 0);
    assert!(!fs::read_to_string("/proc/mounts").unwrap().contains(user.path("").to_str().unwrap()));
}

#[test]
fn input_output_and_the_exit_code_are_the_commands() {
    let Some(user) = with_fuse() else { return };
    let script = r#"cat >"$TMPDIR/a"; cat "$RESPELL_VOLUME/A"; ulimit -n >&2; mkdir -p "$TMPDIR/d/e"; chmod 0 "$TMPDIR/d"; exit 9"#;
    let said = user.shell(&format!("ulimit -Sn 300; echo in | {MACOS} -- sh -c '{script}'"), 9);
    assert_eq!(said.0, "in\n300\n");
    assert_nothing_is_left(&user);
}

#[test]
fn its_own_failures_have_the_codes_of_env() {
    let user = User::new();
    user.shell("respell exec --volume host -- absent-program", 127).has("cannot run absent-program");
    user.shell("respell exec --volume host -- ./tmp", 126);
    user.shell("respell exec --volume nowhere -- true", 125).has("unknown volume");
    user.shell("respell exec -- true", 125).has("--volume");
    user.shell("respell exec --volume macos -- true", 125).has("put simulated- before its id");
    user.shell("respell exec --volume host --here -- true", 125).has("name a simulated volume");
    assert_nothing_is_left(&user);
}

#[test]
fn a_signal_reaches_the_command_unless_it_was_ignored() {
    let Some(user) = with_fuse() else { return };
    let command = r#"sh -c 'trap "exit 5" TERM; touch ready; while :; do sleep 0.02; done'"#;
    user.shell(&format!("trap '' HUP; {MACOS} -- {command} & {WAIT}; kill -HUP $!; kill $!; wait $!"), 5);
    user.shell(&format!("{MACOS} -- sh -c 'kill $$'"), 143);
    assert_nothing_is_left(&user);
}

#[test]
fn here_the_working_directory_has_the_volumes_names_and_keeps_what_is_written() {
    let Some(user) = with_fuse() else { return };
    let script = r#"cat "$(pwd -P)/SRC/MAIN.RS" && echo new >src/New && mv SRC/main.rs src/lib.rs"#;
    let line =
        format!("mkdir -p w/src; cd w; echo old >src/main.rs; {MACOS} --here -- sh -c '{script}'; ls src");
    assert_eq!(user.shell(&line, 0).0, "old\nNew\nlib.rs\n");
    assert_nothing_is_left(&user);
}

#[test]
fn here_a_change_from_outside_shows() {
    let Some(user) = with_fuse() else { return };
    let script = "cat A B; touch ready; read -r _; cat A B C";
    let outside = format!("{WAIT}; echo 3 >a; rm b; echo 4 >c; echo");
    let line =
        format!("mkdir w; cd w; echo 1 >a; echo 2 >b; ({outside}) | {MACOS} --here -- sh -c '{script}'");
    user.shell(&line, 1).has("1\n2\n3\n4\n");
}

#[test]
fn here_names_that_the_volume_cannot_hold_are_listed_and_nothing_runs() {
    let Some(user) = with_fuse() else { return };
    let line = "mkdir -p w/d; cd w; touch d/Readme d/README aux.c a:b; respell exec --volume simulated-windows --here -- touch ran";
    let said = user.shell(line, 125);
    said.has("d/README and d/Readme are one name").has("aux.c is refused").has("a:b is refused");
    assert!(!user.path("w/ran").exists());
}

#[test]
fn git_finds_that_the_volume_ignores_case() {
    let Some(user) = with_fuse() else { return };
    let commit = "git init -q r; cd r; echo 1 >a; echo 2 >A; git add .; git -c user.name=n -c user.email=e commit -qm m";
    let clone = r#"git clone . "$TMPDIR/c" && git -C "$TMPDIR/c" config core.ignorecase"#;
    user.shell(&format!("{commit}; {MACOS} -- sh -c '{clone}'"), 0).has("true\n").has("paths have collided");
}

#[test]
fn the_gate_holds_a_short_name_of_a_program_that_has_a_hard_link() {
    let Some(user) = with_fuse() else { return };
    let script = r#"cd "$TMPDIR"; touch installer; ln installer twin
        check() { printf '[exec]\n"/" = "allow"\n"%s" = "deny"' "$1" >g; respell check --grant g exec "./$2" >&2; echo $?; }
        check installer INSTAL~1; check "$PWD/installer" INSTAL~1; check INSTAL~1 installer; check installer twin"#;
    fs::write(user.path("script"), script).unwrap();
    user.shell("respell exec --volume simulated-windows -- sh script", 0).has("1\n1\n1\n0\n");
}

/// Kills `exec` while its command writes, and then has the next run clear up.
fn kill_and_run_again() -> String {
    let script = r#"mkdir d; chmod 300 d; echo kept >D/a; mv d/A Saved; rmdir d; touch ready; while :; do echo x >"$TMPDIR/a"; done"#;
    format!(
        r#"mkdir w; cd w; {MACOS} --here -- sh -c '{script}' & {WAIT}; kill -9 $!; wait
           timeout 60 sh -c 'until cat "$0" 2>/dev/null; do sleep 0.02; done' "$PWD/Saved"
           {MACOS} -- sh -c 'cd "$TMPDIR"; mkdir -p a/b; chmod 0 A; id -u'; ls ../tmp; ! grep "${{PWD%/w}}/[wt]" /proc/mounts"#
    )
}

#[test]
fn a_kill_loses_nothing_and_the_next_run_clears_what_is_left() {
    let Some(user) = with_fuse() else { return };
    user.shell(&kill_and_run_again(), 0).has("kept\n");
    assert_nothing_is_left(&user);
}

#[test]
fn an_ordinary_user_mounts_through_fusermount_or_in_a_namespace() {
    let Some(user) = with_fuse() else { return };
    let can = rustix::process::geteuid().is_root().then_some(());
    let Some(()) = live("unshare", can.ok_or(Skip::new("it takes another user", "run as root"))) else {
        return;
    };
    fs::write(user.path("script"), kill_and_run_again()).unwrap();
    user.shell(r#"cp "$(command -v respell)" .; mkdir root; chown 65534 . tmp"#, 0);
    // The machine's own device may be closed to other users.
    let device =
        "mount -t tmpfs none root; mknod -m 666 root/fuse c 10 229; mount --bind root/fuse /dev/fuse";
    let nobody =
        r#"setpriv --reuid 65534 --regid 65534 --clear-groups env -C "$PWD" PATH="$PWD:/usr/bin:/bin""#;
    // The first takes the set-user-id bit from fusermount3, and under the second no user namespace is given.
    for without_one_way in ["setpriv --no-new-privs", "mount --rbind / root; chroot root"] {
        let line = format!("rm -rf w; unshare -m sh -ec '{device}; {without_one_way} {nobody} sh script'");
        user.shell(&line, 0).has("kept\n65534\n");
        assert_nothing_is_left(&user);
    }
}

#[test]
fn in_a_guest_input_output_and_signals_pass_as_they_come() {
    let is_guest = volume::named("ext4-casefold").unwrap().availability() == Availability::Guest;
    let skip = Skip::new("ext4-casefold does not run in a guest", "run `respell setup ext4-casefold`");
    let Some(()) = live("guest", is_guest.then_some(()).ok_or(skip)) else { return };
    let user = User::new();
    let script = r#"trap "echo two >/dev/stderr; exit 5" TERM; cat >"$TMPDIR/a"; cat "$TMPDIR/A"; while :; do sleep 1; done"#;
    let line = format!(
        "echo one | respell exec --volume ext4-casefold -- sh -c '{script}' >out &
         until [ -s out ] || ! kill -0 $!; do sleep 0.1; done; cat out; kill $!; wait $!"
    );
    assert_eq!(user.shell(&line, 5).0, "one\ntwo\n");
    assert_nothing_is_left(&user);
}
