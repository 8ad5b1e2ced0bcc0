//! Win32's prefixes, separators, streams, suffixes and short names.

use std::os::windows::ffi::OsStrExt;
use std::path::Path;

use windows_sys::Win32::Storage::FileSystem::GetShortPathNameW;

use crate::world::World;

cases! {
    either_separator:                   "", "w:@ d:a/x", r"write a\x" => "denied";
    a_verbatim_prefix:                  "", "w:@ d:x", r"write \\?\@\x" => "denied";
    a_verbatim_prefix_in_an_allow:      "", r"w:\\?\@", "write x" => "admitted";
    a_device_prefix:                    "", "w:@ d:x", r"write \\.\@\x" => "denied";
    a_failed_lookup_refuses:            "", "w:@", "write a*b" => "unresolvable";
    an_allow_ignores_ascii_case:        "", "w:Work", "write work/x" => "admitted";
    win32_trims_dots_and_spaces:        "", "w:@ d:.env", "write .env.␣" => "denied";
    the_key_trims_verbatim_ones:        "", "w:@ d:.env", r"write \\?\@\.env." => "respelled";
    a_parent_is_textual:                "", "w:@ d:x", "write absent/../x" => "denied";
    a_stream_is_its_file:               "", "w:@ d:.env", "write .env::$DATA" => "denied";
    a_directory_stream_too:             "dir/", "w:@ d:dir/x", "write dir::$INDEX_ALLOCATION/x" => "denied";
    a_stream_of_another_file:           "", "w:@ d:.env", "write notes:.env" => "admitted";
    a_stream_of_a_denied_directory:     "dir/", "w:@ d:dir", r"write dir\:stream" => "denied";
    is_not_a_name_inside_it:            "dir/dir", "w:@ d:dir/dir", r"write dir\:stream" => "admitted";
    a_drive_with_no_directory:          "", "w:@ d:foo", "write C:foo" => "bad-path";
    a_whole_volume:                     "", r"r:C:\", r"read \\.\C:" => "bad-path";
    a_verbatim_one:                     "", r"r:C:\", r"read \\?\C:" => "bad-path";
    a_planted_com_hides_no_exe:         "a/tool.com a/tool.exe", "+./ -./a/tool.exe", "exec a/tool" => "denied";
    nor_on_the_search_path:             "bin/tool.com sbin/tool.exe", "+./bin/", "exec tool" => "not-allowed";
    a_veto_pattern_drops_a_suffix:      "bin/bash.exe", "+./ -*sh", "exec bash" => "vetoed";
    a_pattern_takes_either_separator:   "", r"w:@ d:**\*.pem", "write a/k.pem" => "denied";
    a_search_adds_a_suffix:             "bin/git.exe", "+git", "exec GIT" => "admitted";
    a_search_keeps_a_suffix:            "bin/git.cmd", "+./bin/", "exec git.cmd" => "admitted";
    a_veto_drops_a_suffix:              "bin/sh.exe", "+./ -sh", "exec bin/SH.EXE" => "vetoed";
    from_its_own_name_too:              "bin/sh.bat", "+./ -sh.exe", "exec sh" => "vetoed";
    but_no_other_suffix:                "bin/sh.txt", "+./ -sh", "exec bin/sh.txt" => "admitted";
    a_path_head_gains_a_suffix:         "a/tool.exe", "+./ -./a/tool.exe", "exec a/tool" => "denied";
}

/// Whether as outside every allow or as unresolvable depends on what the device says of itself.
#[test]
fn a_device_is_refused() {
    let world = World::new("");
    for device in ["NUL", r"\\.\NUL", "CON", "aux", "COM\u{b9}", "CONIN$", "lpt1.txt"] {
        assert_ne!(world.verdict(&world.gate("w:@"), &format!("write {device}")), "admitted", "{device}");
    }
}

#[test]
fn a_short_name_is_the_long_one() {
    let world = World::new("secretfile.txt");
    let short = short_name(&world.at("secretfile.txt"));
    if !short.contains('~') {
        assert!(
            !std::env::var("RESPELL_EXPECT").is_ok_and(|ids| ids.contains("short-names")),
            "no short names"
        );
        eprintln!("skipped: this volume makes no short names; see `fsutil 8dot3name set`");
        return;
    }
    assert_eq!(world.verdict(&world.gate("w:@ d:secretfile.txt"), &format!("read {short}")), "denied");
    assert_eq!(world.verdict(&world.gate("w:@ d:*file.txt"), &format!("read {short}")), "denied");
    assert_eq!(world.verdict(&world.gate("r:secretfile.txt"), &format!("read {short}")), "admitted");

    let world = World::new("deployment/ bin/installer.exe");
    let (directory, program) =
        (short_name(&world.at("deployment")), short_name(&world.at("bin/installer.exe")));
    assert_eq!(
        world.verdict(&world.gate("w:@ d:deployment/.env"), &format!("write {directory}/.env")),
        "denied"
    );
    assert_eq!(world.verdict(&world.gate("+./ -installer"), &format!("exec bin/{program}")), "vetoed");
}

/// By the text, `junction\..` is the root; on the disk it is `deep`.
#[test]
fn a_link_that_climbs_below_a_junction_is_refused() {
    let world = World::new(".env deep/real/");
    let (junction, real) = (world.at("junction"), world.at(r"deep\real"));
    _ = std::process::Command::new("cmd").args(["/c", "mklink", "/J"]).args([&junction, &real]).output();
    _ = std::os::windows::fs::symlink_file(r"..\.env", real.join("link"));
    if !junction.join("link").is_symlink() {
        return eprintln!("skipped: no junction or no link could be made; turn Developer Mode on");
    }
    assert_eq!(world.verdict(&world.gate("w:@ d:.env"), r"read junction\link"), "unresolvable");
}

/// The last component of the short path. Wine's are hashed, so it has to be asked for.
/// <https://learn.microsoft.com/windows/win32/api/fileapi/nf-fileapi-getshortpathnamew>
#[expect(unsafe_code, reason = "the standard library does not wrap this call")]
fn short_name(path: &Path) -> String {
    let (long, mut short) = (Vec::from_iter(path.as_os_str().encode_wide().chain([0])), [0; 1024]);
    // SAFETY: the path ends in NUL, and the buffer is as long as stated.
    let length = unsafe { GetShortPathNameW(long.as_ptr(), short.as_mut_ptr(), 1024) };
    assert_ne!(length, 0);
    String::from_utf16_lossy(&short[..length as usize]).rsplit(['\\', '/']).next().unwrap().into()
}
