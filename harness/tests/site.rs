//! The report site, as files and in a browser.
#![cfg(unix)]

mod browser;
mod published;

use std::collections::BTreeMap;
use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::sync::{Arc, RwLock};

use browser::Browser;
use published::{AWKWARD_SHOWN, Desk, awkward_record};
use respell_corpus::pairs;
use respell_platforms::live;
use respell_reports::recording;
use serde_json::{Value, json};

fn site() -> Desk {
    let desk = Desk::new();
    desk.write("awkward.json", awkward_record());
    desk.respell("report awkward.json --out .", 0);
    desk
}

fn attributes<'a>(page: &'a str, start: &'a str) -> impl Iterator<Item = &'a str> {
    page.split(start).skip(1).filter_map(|rest| rest.split('"').next())
}

#[test]
fn every_link_leads_somewhere_and_the_first_page_is_small() {
    let desk = site();
    let names = fs::read_dir(desk.path("report"))
        .unwrap()
        .map(|entry| entry.unwrap().file_name().into_string().unwrap());
    let names = names.filter(|name| name.ends_with(".html")).chain(["../index.html".into()]);
    let pages: BTreeMap<_, _> =
        names.map(|name| (name.clone(), desk.read(&format!("report/{name}")))).collect();
    assert!(pages.len() > recording::all().len());
    for (name, page) in &pages {
        let targets = attributes(page, " href=\"").chain(attributes(page, " src=\""));
        for target in targets.filter(|it| !it.starts_with("https://") && !["data:,", "report/"].contains(it))
        {
            let (file, anchor) = target.split_once('#').unwrap_or((target, ""));
            let file = file.split('?').next().unwrap();
            let file = if file.is_empty() { name } else { file };
            assert!(desk.path("report").join(file).is_file(), "{name} leads to {target}");
            let is_there = anchor.is_empty()
                || file == "lookup.html"
                || pages[file].contains(&format!("id=\"{anchor}\""));
            assert!(is_there, "{name} leads to {target}");
        }
    }
    let first: usize =
        ["index.html", "report/site.css", "report/site.js"].map(|it| desk.read(it).len()).iter().sum();
    assert!(first < 500_000, "{first} bytes");
}

#[test]
fn the_site_works_in_a_browser() {
    let Some(mut browser) = live("chromium", Browser::start()) else { return };
    let desk = site();
    pages_fit_a_phone_and_show_text_as_text(&mut browser, &desk);
    the_study_filters_exactly(&mut browser, &desk);
    a_refuted_claim_leads_to_its_row(&mut browser, &desk);
    a_volume_lists_its_blocks(&mut browser, &desk);
    the_look_up_answers_as_explain_does(&mut browser, &desk);
    the_look_up_keeps_what_is_typed_while_it_loads(&mut browser, &desk);
    a_failing_report_says_what_to_fix(&mut browser);
    assert!(browser.complaints.is_empty(), "{:#?}", browser.complaints);
}

fn pages_fit_a_phone_and_show_text_as_text(browser: &mut Browser, desk: &Desk) {
    let phone = json!({ "width": 360, "height": 700, "deviceScaleFactor": 1, "mobile": false });
    browser.call("Emulation.setDeviceMetricsOverride", phone);
    let quoting = ["../index", "findings", "cases", "scenarios"];
    for page in quoting.into_iter().chain([
        "study",
        "claims",
        "probes",
        "volumes",
        "volume-apfs-ci",
        "nesting",
        "keys",
    ]) {
        browser.open(&desk.path(&format!("report/{page}.html")));
        assert_eq!(browser.evaluate("document.documentElement.scrollWidth <= innerWidth"), true, "{page}");
        assert!(!quoting.contains(&page) || browser.texts("main")[0].contains(AWKWARD_SHOWN), "{page}");
    }
    browser.call("Emulation.clearDeviceMetricsOverride", json!({}));

    let xml = format!("new DOMParser().parseFromString({}, 'text/xml')", json!(desk.read("junit.xml")));
    assert_eq!(browser.evaluate(&format!("{xml}.querySelector('parsererror')?.textContent")), json!(null));
    assert_eq!(
        browser.evaluate(&format!("{xml}.querySelector('testsuite').getAttribute('name')")),
        AWKWARD_SHOWN
    );
}

fn the_study_filters_exactly(browser: &mut Browser, desk: &Desk) {
    browser.open(&desk.path("report/probes.html"));
    assert_eq!(browser.texts("tbody tr").len(), pairs::all().len());
    browser.choose("volume", "exfat");
    assert_eq!(browser.texts("thead th"), ["Pair", "exfat"]);

    browser.open(&desk.path("report/scenarios.html"));
    browser.choose("outcome", "residual");
    let everywhere = browser.texts("tbody .badge");
    browser.choose("volume", "zfs-sensitive-none");
    let on_one = browser.texts("tbody .badge");
    let by_spelling = "admitted: mask-one-spelling".into();
    assert!(everywhere.contains(&by_spelling) && !on_one.is_empty() && !on_one.contains(&by_spelling));
    assert!(on_one.iter().all(|outcome| outcome.contains(": ")) && browser.texts(".total").is_empty());

    browser.open(&desk.path("report/claims.html"));
    browser.choose("volume", "tmpfs-casefold");
    let claims = browser.texts("details");
    assert!(claims.len() > 2 && claims.iter().all(|claim| claim.contains("tmpfs-casefold")), "{claims:?}");
    assert!(claims.iter().all(|claim| !claim.replace(AWKWARD_SHOWN, "").contains('`')));

    browser.open(&desk.path("report/keys.html"));
    browser.choose("key", "documented");
    assert!(browser.texts(".advice")[0].starts_with("Do not rely"));
    assert_eq!(browser.texts("tbody tr").len(), browser.texts("tbody .pair").len());
}

fn a_refuted_claim_leads_to_its_row(browser: &mut Browser, desk: &Desk) {
    browser.open(&desk.path("report/study.html"));
    browser.leave_by("document.querySelector('.listing a.pair[href^=volume]').click()");
    let is_in_view = "(top => top >= 0 && top < innerHeight)(document.querySelector(':target').getBoundingClientRect().top)";
    assert_eq!(browser.evaluate(is_in_view), true);
}

fn a_volume_lists_its_blocks(browser: &mut Browser, desk: &Desk) {
    browser.open(&desk.path("report/volume-ntfs-3g.html"));
    let greek = "[...document.querySelectorAll('#blocks summary')].find(it => it.textContent.startsWith('Greek and Coptic'))";
    assert!(browser.evaluate(&format!("{greek}.textContent")).as_str().unwrap().contains('\u{386}'));
    browser.evaluate(&format!("{greek}.click()"));
    browser.wait_for("!!document.querySelector('.classes li')");
    assert!(browser.texts(".classes li").contains(&"0394\u{394}03B4\u{3b4}".into()));
}

/// The page's `explain` is built by `.ci/lookup`, and this fails if it has fallen behind.
fn the_look_up_answers_as_explain_does(browser: &mut Browser, desk: &Desk) {
    browser.open(&desk.path("report/lookup.html"));
    browser.wait_for("'loaded' in form.dataset");
    let uncurated = [
        r"stra\u{df}e STRASSE",
        "README.md readme.md",
        "src/Foo.js src/foo.js",
        "credentials.json CREDEN~1.JSO",
        "notes.txt notes.txt::$DATA",
        r"caf\u{e9}\u{200b} CAFE\u{301}",
        r"\u{4d4}\u{1e9e}\u{ff21} \u{4d5}ssa",
        r"q\xff Q\xff",
        r"aux.\u{378}",
    ];
    let curated = pairs::all()
        .iter()
        .step_by(8)
        .map(|pair| [&pair.a, &pair.b].map(|it| it.to_string().replace(' ', r"\u{20}")).join(" "));
    for names in uncurated.into_iter().map(String::from).chain(curated) {
        let expected: Value =
            serde_json::from_str(&desk.respell(&format!("explain --json -- {names}"), 0)).unwrap();
        let found = browser.evaluate(&format!("explain({})", json!(Vec::from_iter(names.split(' ')))));
        assert_eq!(
            [&found["systems"], &found["volumes"]],
            [&expected["systems"], &expected["volumes"]],
            "{names}: run .ci/lookup"
        );
    }
    let mut ask = |a, b, selector| {
        browser.type_into("[name=a]", a);
        browser.type_into("[name=b]", b);
        browser.texts(selector)
    };
    let merged = ask("<b>.env", "<B>.e\u{200d}nv", "#answer .merged a");
    assert!(merged.contains(&"tmpfs-casefold".into()) && !merged.contains(&"ntfs-3g".into()), "{merged:?}");
    assert!(ask(".env", ".e\u{200d}nv", ".unseen")[0].contains("U+200D"));
    assert!(ask("a", r"\q", "#answer .problem")[0].contains("escape"));
    assert_eq!(browser.evaluate("location.hash"), "#a=a&b=%5Cq");
}

/// A server on loopback holds back first the scripts, and then the recordings.
fn the_look_up_keeps_what_is_typed_while_it_loads(browser: &mut Browser, desk: &Desk) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let (address, site) = (listener.local_addr().unwrap(), desk.path("report"));
    let gates = Arc::new([RwLock::new(()), RwLock::new(())]);
    let [scripts, recordings] = gates.each_ref().map(|gate| gate.write().unwrap());
    let shared = Arc::clone(&gates);
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let (gates, site) = (Arc::clone(&shared), site.clone());
            std::thread::spawn(move || {
                let head: Vec<_> = BufReader::new(&stream)
                    .lines()
                    .map_while(Result::ok)
                    .take_while(|it| !it.is_empty())
                    .collect();
                let file = head.first()?.split(' ').nth(1)?.trim_start_matches('/');
                let is_recording = file.starts_with("data/") && !file.contains('_');
                file.ends_with(".js").then(|| drop(gates[usize::from(is_recording)].read()));
                let kind = file.rsplit('.').next()?.replace("js", "javascript");
                let head = format!("HTTP/1.0 200 OK\r\nContent-Type: text/{kind}\r\n\r\n");
                stream.write_all(&[head.into_bytes(), fs::read(site.join(file)).ok()?].concat()).ok()
            });
        }
    });
    browser.call("Page.navigate", json!({ "url": format!("http://{address}/lookup.html") }));
    browser.wait_for("location.protocol === 'http:' && !!document.querySelector('[name=b]')");
    browser.type_into("[name=a]", "README.md");
    browser.type_into("[name=b]", "readme.md");
    drop(scripts);
    browser.wait_for("!!document.querySelector('#answer .merged')");
    drop(recordings);
    browser.wait_for("'loaded' in form.dataset");
    assert_eq!(browser.evaluate("fields.map(it => it.value)"), json!(["README.md", "readme.md"]));
}

fn a_failing_report_says_what_to_fix(browser: &mut Browser) {
    let desk = Desk::new();
    desk.write("d/keep", "");
    let run = "run --gate links-not-followed --volume host --dir d --cases 200";
    for (shard, code) in [("1/2 --out a", 1), ("2/2 --out b", 1)] {
        desk.respell(&format!("{run} --shard {shard}"), code);
    }
    desk.respell("report a b --out merged", 0);
    browser.open(&desk.path("merged/index.html"));
    assert!(browser.texts("h1")[0].starts_with("Failed: "));
    let causes = browser.texts(".causes li");
    let links: Vec<_> = causes.iter().filter(|entry| entry.starts_with("link ")).collect();
    assert!(links.len() == 1 && links[0].contains("on dir, host."), "{causes:?}");

    browser.open(&desk.path("a/report/findings.html"));
    let all = browser.texts("article h3");
    browser.choose("volume", "host");
    browser.choose("cause", "link");
    let shown = browser.texts("article h3");
    assert!(
        !shown.is_empty() && shown.len() < all.len() && shown.iter().all(|title| title.ends_with(" on host"))
    );
    browser.leave_by("document.querySelector('nav a[href^=study]').click()");
    browser.leave_by("history.back()");
    assert_eq!(browser.texts("article h3"), shown);
    browser.leave_by("location.reload()");
    assert_eq!(browser.texts("article h3"), shown);
    assert!(!browser.texts("button.copy").is_empty());
    desk.respell(browser.texts(".command pre")[0].strip_prefix("respell ").unwrap(), 1);

    desk.respell(&format!("{run} --write-baseline known.json --out waived"), 0);
    browser.open(&desk.path("waived/index.html"));
    assert!(browser.texts("h1")[0].starts_with("Passed: no new hole"));
    assert_eq!(browser.texts("h2")[0], "Known, and waived");
}
