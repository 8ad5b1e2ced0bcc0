//! `respell scan`, `explain` and `spellings`, as a user runs them.
#![cfg(unix)]

#[expect(dead_code, reason = "no gate is written here")]
mod user;

use std::fs;

use respell_corpus::Name;
use serde_json::{Value, json};
use user::User;

fn document(user: &User, line: &str, code: i32) -> Value {
    serde_json::from_str(&user.shell(&format!("respell {line} --json"), code).0).unwrap()
}

/// Each finding on one line: its kind, its systems and its paths.
fn findings(user: &User, arguments: &str) -> Vec<String> {
    let said = user.shell(&format!("respell scan {arguments} --json; [ $? -lt 2 ]"), 0).0;
    let words = |list: &Value| {
        list.as_array().unwrap().iter().map(|it| it.as_str().unwrap()).collect::<Vec<_>>().join(" ")
    };
    let line = |it: &Value| {
        format!("{} {}: {}", it["kind"].as_str().unwrap(), words(&it["systems"]), words(&it["paths"]))
    };
    serde_json::from_str::<Value>(&said).unwrap()["scans"][0]["findings"]
        .as_array()
        .unwrap()
        .iter()
        .map(line)
        .collect()
}

/// A tar archive of empty files, and of links where a path has ` -> `.
fn tar_of(paths: &[Name]) -> Vec<u8> {
    let mut archive = tar::Builder::new(Vec::new());
    for path in paths {
        let mut header = tar::Header::new_gnu();
        header.set_size(0);
        header.set_mode(0o644);
        match path.as_str().and_then(|text| text.split_once(" -> ")) {
            Some((link, target)) => {
                header.set_entry_type(tar::EntryType::Symlink);
                archive.append_link(&mut header, link, target).unwrap();
            }
            None => archive.append_data(&mut header, path.to_os_string().unwrap(), &b""[..]).unwrap(),
        }
    }
    archive.into_inner().unwrap()
}

#[test]
fn each_kind_is_found_on_its_systems_and_near_misses_are_not() {
    let user = User::new();
    let long = "x".repeat(256);
    for (paths, system, expected) in [
        ("a/README|b/readme|a/Readme", "", &["collision macos windows: a/README a/Readme"][..]),
        (
            "Src/a|src/A|src/b",
            "",
            &["collision macos windows: Src src", "collision macos windows: Src/a src/A"],
        ),
        ("lib|LIB/x", "", &["collision macos windows: lib LIB"]),
        ("caf\u{e9}|cafe\u{301}", "", &[r"collision macos: caf\u{e9} cafe\u{301}"]),
        ("ma\u{df}|mass", "", &[r"collision macos: ma\u{df} mass"]),
        ("secretfile.txt|SECRET~1.TXT", "", &["collision windows: secretfile.txt SECRET~1.TXT"]),
        ("SECRET~1.TXT|secretfile.txt|notes~1.txt|backup~", "", &[]),
        ("aux.c|what?", "", &["refused windows: aux.c", "refused windows: what?"]),
        ("\u{378}", "", &[r"refused macos: \u{378}"]),
        (&long, "", &[&*format!("refused macos windows: {long}")]),
        ("a:b|c.", "", &["rewritten windows: a:b", "rewritten windows: c."]),
        ("a -> .git|A/hooks/x", "", &["link macos windows: a A"]),
        ("x/.GIT/config|y/git~1/config", "", &["git macos windows: x/.GIT", "git windows: y/git~1"]),
        (".g\u{200c}it/config", "--for hfsplus --for windows", &[r"git hfsplus: .g\u{200c}it"]),
        ("a|a|.git/x|.github/x|git~2|auxiliary|com10|l -> a|l/x|\u{131}|i|.e\u{200d}nv|.env", "", &[]),
        ("Upper|aux.c|a:b", "--for ntfs-3g", &[]),
    ] {
        fs::write(user.path("a.tar"), tar_of(&paths.split('|').map(Name::from).collect::<Vec<_>>())).unwrap();
        assert_eq!(findings(&user, &format!("a.tar {system}")), expected, "{paths}");
    }
}

#[test]
fn every_kind_of_source_gives_the_same_findings() {
    let user = User::new();
    let names = ["caf\u{e9}", "cafe\u{301}", "d/x", "D/y"];
    fs::write(user.path("a.tar"), tar_of(&names.map(Name::from))).unwrap();
    let mut zip = zip::ZipWriter::new(fs::File::create(user.path("a.whl")).unwrap());
    names.iter().for_each(|name| zip.start_file(name, zip::write::SimpleFileOptions::default()).unwrap());
    zip.finish().unwrap();
    let tar = fs::read(user.path("a.tar")).unwrap();
    let zstd = |part| ruzstd::encoding::compress_to_vec(part, ruzstd::encoding::CompressionLevel::Fastest);
    let skipped = b"\x50\x2a\x4d\x18\x01\0\0\0!".to_vec();
    fs::write(user.path("a.tzst"), [zstd(&tar[..600]), skipped, zstd(&tar[600..])].concat()).unwrap();
    let saved = format!("\u{feff}{}\r\n", names.join("\r\n"));
    fs::write(user.path("crlf"), &saved).unwrap();
    fs::write(user.path("utf-16"), saved.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>())
        .unwrap();
    fs::write(user.path("nul"), names.join("\0")).unwrap();
    fs::write(user.path("quoted"), "\"caf\\303\\251\"\n\"cafe\\314\\201\"\n./d\n./d/x\nD/\nD//y").unwrap();
    user.shell("gzip -k a.tar && bzip2 -k a.tar && xz -k a.tar", 0);

    let expected = [r"collision macos: caf\u{e9} cafe\u{301}", "collision macos windows: d D"];
    for source in
        "a.tar|a.tar.gz|a.tar.bz2|a.tar.xz|a.tzst|a.whl|- <crlf|- <utf-16|-z - <nul|- <quoted".split('|')
    {
        assert_eq!(findings(&user, source), expected, "{source}");
    }
}

#[test]
fn a_work_tree_is_what_git_tracks_and_any_other_directory_is_what_it_holds() {
    let user = User::new();
    let stage = "git update-index --add --cacheinfo";
    user.shell(
        &format!(
            "git init -q r && cd r && mkdir out && touch out/aux.c nul && blob=$(git hash-object -w nul) &&
             {stage} 120000,$blob,a && {stage} 100644,$blob,A/x && git config core.fsmonitor 'touch ran'"
        ),
        0,
    );
    assert_eq!(findings(&user, "r"), ["link macos windows: A a"]);
    assert_eq!(findings(&user, "r/out"), ["refused windows: aux.c"]);
    assert!(!user.path("r/ran").exists());
    user.shell("rm -r r/.git && ln -s .. r/up", 0);
    assert_eq!(findings(&user, "r"), ["refused windows: nul", "refused windows: out/aux.c"]);
}

#[test]
fn a_baseline_accepts_what_it_lists_and_no_more() {
    let user = User::new();
    let scan = |names: &str, flags: &str, code| {
        user.shell(&format!("printf '{names}' | respell scan - {flags}"), code)
    };
    scan(r"ab\nAB\nAb\naux", "--write-baseline known.json", 0).has("2 findings accepted");
    scan(r"ab\nAB", "--baseline known.json --for apfs-ci", 0);
    scan(r"ab\nAB\naB", "--baseline known.json", 1);
    scan(r"ab\nAB", "--baseline known.json --for vfat", 1);
    fs::write(user.path("mine.json"), r#"{"format":1}"#).unwrap();
    scan("a", "--write-baseline mine.json", 2).has("only a scan's baseline");
    assert_eq!(fs::read_to_string(user.path("mine.json")).unwrap(), r#"{"format":1}"#);
}

#[test]
fn what_cannot_be_read_to_its_end_is_an_error_and_no_pass() {
    let user = User::new();
    let tar = tar_of(&["a", "b", "A"].map(Name::from));
    let announcing = |kind, size| {
        let mut header = tar::Header::new_gnu();
        header.set_entry_type(kind);
        header.set_size(size);
        header.set_cksum();
        header.as_bytes().to_vec()
    };
    fs::write(user.path("whole"), &tar).unwrap();
    fs::write(user.path("huge"), announcing(tar::EntryType::Regular, 1 << 40)).unwrap();
    fs::write(user.path("long"), announcing(tar::EntryType::GNULongName, 1 << 32)).unwrap();
    for (make, cause) in [
        ("head -c 1024 whole", "cut short"),
        ("head -c 1100 whole", "damaged"),
        ("cat huge", "cut short"),
        ("gzip <whole | head -c 60", "damaged"),
        ("gzip <whole >z; head -c $(($(wc -c <z) - 8)) z; echo checksum", "damaged"),
        ("gzip <huge", "64 GiB"),
        ("(cat long; head -c 20000000 /dev/zero) | gzip -1", "16 MiB"),
        (r"printf 'PK\003\004 and no more'", "damaged"),
        ("echo text | gzip", "neither a directory nor"),
        ("true", "neither a directory nor"),
    ] {
        let said = user.shell(&format!("({make}) >bad; respell scan bad"), 2);
        assert_eq!(said.has(cause).0.lines().count(), 1);
    }
    user.shell("respell scan - <whole", 2).has("line 1 holds a NUL");
    user.shell("yes | tr -d '\\n' | respell scan -", 2).has("longer than the limit");
    user.shell("respell scan absent", 2).has("cannot scan absent");
    user.shell("respell scan --for host", 2).has("no model");
}

/// GNU tar unpacks generated trees on the volume, and what it then lists is the truth.
#[cfg(target_os = "linux")]
fn assert_scan_foretells_unpacking(volume: &str) {
    use std::collections::BTreeSet;

    use respell_platforms::live;
    use respell_platforms::volume::{self, Availability};

    const TREES: usize = 400;
    let availability = volume::named(volume).unwrap().availability();
    let id = volume::named(volume).unwrap().id();
    let Some(()) =
        live(id, if let Availability::Unavailable(skip) = availability { Err(skip) } else { Ok(()) })
    else {
        return;
    };
    let families = [
        r"a A a. a\u{200d} a:s b",
        r"caf\u{e9} cafe\u{301} CAF\u{c9} cafe",
        r"ma\u{df} mass MASS ma\u{1e9e} mas",
        r"secretfile.txt secretfolder.txt SECRET~1.TXT secret~2.txt SECRET~3.TXT",
        r"\u{131} i I \u{130} \u{212a} k \u{3c3} \u{3c2} \u{10428} \u{10400}",
        r"aux.c auxc x\xffy X\xffy \u{378} q? q",
    ];
    let mut rng = fastrand::Rng::with_seed(1);
    let mut tree = |number: usize| -> Vec<Name> {
        let family: Vec<Name> =
            families[number % families.len()].split(' ').map(|it| it.parse().unwrap()).collect();
        let mut path = |depth| {
            (0..depth).fold(Name::from(format!("t{number}")), |at, _| at.join(rng.choice(&family).unwrap()))
        };
        let paths = [path(1 + number % 2), path(2), path(1)];
        // No system holds a file and a directory of one spelling.
        let is_file = |path: &&Name| paths.iter().all(|other| other == *path || !other.is_within(path));
        paths.iter().filter(is_file).cloned().collect()
    };
    let trees: Vec<_> = (0..TREES).map(&mut tree).collect();
    let user = User::new();
    fs::write(user.path("a.tar"), tar_of(&trees.concat())).unwrap();
    let unpack =
        r#"tar -xmf a.tar -C "$RESPELL_VOLUME" 2>/dev/null; cd "$RESPELL_VOLUME" && find t* -mindepth 1"#;
    user.shell(&format!("respell exec --volume {volume} -- sh -c '{unpack}' >listed"), 0);
    let listed = fs::read(user.path("listed")).unwrap();
    let listed: Vec<Name> = listed.split(|&byte| byte == b'\n').map(Name::from).collect();
    let found = findings(&user, &format!("a.tar --for {}", id.real()));

    let mut losses = 0;
    for (number, paths) in trees.iter().enumerate() {
        let top = Name::from(format!("t{number}"));
        let with_parents = paths.iter().flat_map(|path| {
            (2..=path.components().count()).map(|depth| path.components().take(depth).collect())
        });
        let packed: BTreeSet<Vec<Name>> = with_parents.collect();
        let unpacked: BTreeSet<Vec<Name>> =
            listed.iter().filter(|it| it.is_within(&top)).map(|it| it.components().collect()).collect();
        // ntfs-3g lists every name in lowercase.
        let is_whole = if volume == "ntfs-3g" { packed.len() == unpacked.len() } else { packed == unpacked };
        let is_reported = found.iter().any(|finding| finding.contains(&format!(": {top}/")));
        assert_eq!(is_reported, !is_whole, "{paths:?} became {unpacked:?}");
        losses += usize::from(!is_whole);
    }
    assert!((TREES / 10..TREES * 9 / 10).contains(&losses), "{losses}");
}

#[cfg(target_os = "linux")]
#[test]
fn scan_reports_a_tree_exactly_when_unpacking_it_loses_a_name() {
    for volume in ["ntfs-3g", "ext4-casefold", "simulated-macos", "simulated-windows"] {
        assert_scan_foretells_unpacking(volume);
    }
}

#[test]
fn explain_answers_for_each_system_first() {
    let user = User::new();
    for (names, answers) in [
        ("README.md readme.md", ["merged", "merged", "distinct"]),
        ("src/Foo.js ./src/foo.js", ["merged", "merged", "distinct"]),
        ("A/x/B a/y/b", ["distinct", "distinct", "distinct"]),
        ("a/b a", ["distinct", "distinct", "distinct"]),
        ("aux/a aux/A", ["merged", "refused", "distinct"]),
        (".git GIT~1", ["distinct", "depends", "distinct"]),
        ("CREDEN~2.JSO credentials.json", ["distinct", "depends", "distinct"]),
        ("credentials.json CREDIT~1.JSO", ["distinct", "distinct", "distinct"]),
        (".env '.env::$DATA'", ["distinct", "merged", "distinct"]),
        (".env .env:notes", ["distinct", "distinct", "distinct"]),
        ("src/aux.c", ["accepted", "refused", "accepted"]),
        ("notes.", ["accepted", "rewritten", "accepted"]),
    ] {
        let explained = document(&user, &format!("explain {names}"), 0);
        let given: Vec<_> = explained["systems"].as_array().unwrap().iter().map(|it| &it["answer"]).collect();
        assert_eq!(json!(given), json!(answers), "{names}");
    }
    let said = user.shell("respell explain README.md readme.md", 0).0;
    assert!(said.starts_with("macOS    one name") && said.lines().count() < 12, "{said}");
    user.shell("respell explain README.md readme.md --all", 0).has("zfs-mixed-formKD");
}

#[test]
fn spellings_offers_every_kind_and_each_is_one_that_explain_confirms() {
    let user = User::new();
    let spellings = |arguments: &str| {
        document(&user, &format!("spellings {arguments}"), 0)["spellings"].as_array().unwrap().clone()
    };
    let all = spellings(".gitmodules --limit 400");
    for expected in [
        r".gitmoduleS",
        r".gitmodules. \u{20}",
        r"\u{200c}.gitmodules",
        r".gitmodule\u{200c}s",
        "GITMOD~4",
        "GI7EBA~9",
        "GI7EB~10",
        "GITMOD~1 .",
        ".Gitmodules..",
        ".gitmodules::$DATA",
    ] {
        assert!(all.iter().any(|it| it["name"] == expected), "{expected}");
    }
    let name = r"'Stra\u{df}e-caf\u{e9}.json'";
    let few = spellings(name);
    let kinds: Vec<_> = few.iter().map(|it| it["kind"].as_str().unwrap()).collect();
    for kind in "ascii-case simple-case expansion canonical compatibility ignorable trailing short-name stream two-changes".split(' ') {
        assert_eq!(kinds.iter().filter(|&&it| it == kind).count(), 1, "{kind} in {kinds:?}");
    }
    for spelling in few {
        let explained =
            document(&user, &format!("explain {name} '{}'", spelling["name"].as_str().unwrap()), 0);
        let is_one = |it: &&Value| it["answer"] == "merged" || it["answer"] == "depends";
        let explained: Vec<_> =
            explained["volumes"].as_array().unwrap().iter().filter(is_one).map(|it| &it["volume"]).collect();
        let offered: Vec<_> = spelling["volumes"].as_array().unwrap().iter().map(|it| &it["id"]).collect();
        assert_eq!(offered, explained, "{spelling}");
    }
}
