//! What the models make of single names. No recording holds those of macOS and Windows to it.

use respell_corpus::{Name, VolumeId};
use respell_model::filesystem::{Directory, Model, Reason, Stream, model};

fn of(volume: &str) -> Model {
    model(volume.parse().unwrap()).unwrap()
}

fn name(text: &str) -> Name {
    text.parse().unwrap()
}

#[test]
fn spellings_are_one_name_or_two() {
    let acutes = r"\u{301}".repeat(39);
    let (dot_last, dot_first) = (format!(r"q{acutes}\u{{323}}"), format!(r"q\u{{323}}{acutes}"));
    for (volume, a, b, same) in [
        ("hfsplus", r"\u{4d4}", r"\u{4d5}", false),
        ("hfsplus", r"\u{4da}", r"\u{4db}", false),
        ("hfsplus", r"\u{4d0}", r"\u{4d1}", true),
        ("hfsplus", r"\u{1d15e}", r"\u{1d157}\u{1d165}", false),
        ("hfsplus", r"a\u{1d16d}\u{1d165}", r"a\u{1d165}\u{1d16d}", false),
        ("hfsplus", r"x\xffy", "X%ffY", true),
        ("hfsplus", r"x\u{ffff}y", "x%EF%BF%BFy", true),
        ("apfs-ci", r"\u{2c2f}", r"\u{2c5f}", true),
        ("apfs-ci", r"\u{a7dc}", r"\u{19b}", false),
        ("ntfs", "x", "X::$data", true),
        ("ntfs", "x", "x:$I30:$INDEX_ALLOCATION", true),
        ("ntfs", "x", "x:s", false),
        ("ntfs", "x", "x.::$DATA", false),
        ("ntfs-case-sensitive", "x:s", "x:S:$DATA", true),
        ("ntfs-case-sensitive", "x", "X::$DATA", false),
        ("ntfs-3g", "x", "x::$DATA", false),
        ("zfs-sensitive-formD", r"q\u{301}\u{323}", r"q\u{323}\u{301}", true),
        ("zfs-sensitive-formD", &dot_last, &dot_first, false),
        ("zfs-insensitive-formKC", &dot_last, &dot_first, false),
    ] {
        assert_eq!(of(volume).same(&name(a), &name(b)), same, "{a} and {b} on {volume}");
    }
}

#[test]
fn a_name_is_stored_as_typed_or_rewritten_or_refused() {
    let (ascii, accents) = ("a".repeat(256), "\u{e9}".repeat(200));
    for (volume, typed, expected) in [
        ("windows", "Notes. .", Ok("Notes")),
        ("windows", "x:s", Ok("x")),
        ("windows", r"x\xed\xa0\xbd", Ok(r"x\xed\xa0\xbd")),
        ("windows", "auxiliary.txt", Ok("auxiliary.txt")),
        ("windows", "COM0", Ok("COM0")),
        ("windows", "Aux .tar.gz", Err(Reason::Device)),
        ("windows", r"lpt\u{b2}", Err(Reason::Device)),
        ("windows", "conin$", Err(Reason::Device)),
        ("windows", "nul:s", Err(Reason::Device)),
        ("windows", "what?", Err(Reason::Character('?'))),
        ("windows", "12:30:00", Err(Reason::Character(':'))),
        ("windows", "x:", Err(Reason::Character(':'))),
        ("windows", ". .", Err(Reason::Nothing)),
        ("windows", r"x\xff", Err(Reason::Encoding)),
        ("windows", &ascii, Err(Reason::TooLong)),
        ("windows", &accents, Ok(&accents)),
        ("macos", r"caf\u{e9}", Ok(r"caf\u{e9}")),
        ("macos", r"\u{1fae8}\u{e000}", Ok(r"\u{1fae8}\u{e000}")),
        ("macos", r"\u{1fae9}", Err(Reason::Unassigned('\u{1fae9}'))),
        ("macos", r"\u{fdd0}", Err(Reason::Unassigned('\u{fdd0}'))),
        ("macos", r"x\xff", Err(Reason::Encoding)),
        ("hfsplus", r"Caf\u{e9}\xff", Ok(r"Cafe\u{301}%FF")),
        ("hfsplus", &accents, Err(Reason::TooLong)),
        ("ext4-casefold", &accents, Err(Reason::TooLong)),
        ("vfat", "x .", Err(Reason::LastSpace)),
    ] {
        let stored = of(volume).accept(name(typed).as_bytes()).map(|it| Name::from(&*it.stored));
        assert_eq!(stored.map_err(|refusal| refusal.reason), expected.map(name), "{typed} on {volume}");
    }
    assert_eq!(of("windows").accept(b"x:a b:$DATA").unwrap().stream, Some(Stream::Named(b"a b")));
}

#[test]
fn a_long_name_has_the_short_names_that_its_system_gives() {
    for (volume, long, nth, short) in [
        ("windows", ".git", 0, "GIT~1"),
        ("windows", "credentials.json", 0, "CREDEN~1.JSO"),
        ("windows", "5+6 June Report.doc", 0, "5_6JUN~1.DOC"),
        ("windows", "a.testing.file.bat", 3, "ATESTI~4.BAT"),
        ("windows", "SomeStuff.aspx", 4, "SOBC84~1.ASP"),
        ("windows", ".gitignore", 4, "GI250A~1"),
        ("windows", ".gitattributes", 12, "GI7D29~9"),
        ("windows", ".gitmodules", 13, "GI7EB~10"),
        ("windows", "readme.md", 0, "README.MD"),
        ("vfat", ".env", 8, "ENV~9"),
        ("vfat", "caf\u{e9}", 0, "CAF\u{c9}"),
        ("vfat", "x\u{1f600}y", 0, "X__Y~1"),
    ] {
        assert_eq!(of(volume).short_names(long.as_bytes()).unwrap().nth(nth).unwrap(), short, "{volume}");
    }
    assert!(of("ntfs").short_names(b"credentials.json").is_none());
}

#[test]
fn a_short_name_stays_with_its_file_and_is_free_once_that_has_gone() {
    let windows = of("windows");
    let name = |text: &'static str| windows.accept(text.as_bytes()).unwrap();
    let mut directory = Directory::new(windows);
    for long in ["gitmod~1", ".gitmodules", ".gitmodel"] {
        directory.insert(&name(long), long).unwrap();
    }
    assert_eq!(directory.remove(&name("GITMOD~2").key), Some(".gitmodules"));
    assert_eq!(directory.get(&name(".gitmodules").key), None);
    directory.insert_link(&name(".gitmodlink"), "link").unwrap();
    directory.insert(&name(".gitmodern"), ".gitmodern").unwrap();
    let reached = ["gitmod~2", "gitmod~3", "gitmod~4"].map(|short| directory.get(&name(short).key).copied());
    assert_eq!(reached, [Some(".gitmodern"), Some(".gitmodel"), None]);
}

proptest::proptest! {
    #[test]
    fn a_listed_name_reaches_its_file(text in r"(\PC|[a-zA-Z. \u{300}-\u{345}\u{1f00}-\u{1fff}\u{200d}\u{ffff}]){1,6}") {
        for (volume, model) in VolumeId::all().filter_map(|volume| Some((volume, model(volume)?))) {
            if let Ok(typed) = model.accept(text.as_bytes()) && typed.stream.is_none() {
                assert_eq!(model.accept(&typed.stored).map(|listed| listed.key), Ok(typed.key), "{volume}");
            }
        }
    }
}
