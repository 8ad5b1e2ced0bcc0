//! The report site, as files and in a browser.
#![cfg(unix)]

mod browser;
mod published;

use std::collections::BTreeMap;
use std::fs;

use browser::Browser;
use published::{AWKWARD_SHOWN, Desk, awkward_record};
use respell_corpus::sweep::{Answer, Frame};
use respell_corpus::{Name, pairs};
use respell_platforms::live;
use respell_reports::recording::{self, Recording};
use serde_json::json;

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
    the_matrices_filter(&mut browser, &desk);
    the_map_lists_classes(&mut browser, &desk);
    the_look_up_answers(&mut browser, &desk);
    the_look_up_agrees_with_the_recordings(&mut browser);
    assert!(browser.complaints.is_empty(), "{:#?}", browser.complaints);
}

fn pages_fit_a_phone_and_show_text_as_text(browser: &mut Browser, desk: &Desk) {
    let phone = json!({ "width": 360, "height": 700, "deviceScaleFactor": 1, "mobile": false });
    browser.call("Emulation.setDeviceMetricsOverride", phone);
    let quoting = ["../index", "findings", "cases", "scenarios"];
    for page in
        quoting.into_iter().chain(["claims", "probes", "volumes", "volume-apfs-ci", "nesting", "keys"])
    {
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

fn the_matrices_filter(browser: &mut Browser, desk: &Desk) {
    browser.open(&desk.path("report/probes.html"));
    assert_eq!(browser.texts("tbody tr").len(), pairs::all().len());
    browser.type_into("[data-filter=rows]", "zero-width");
    browser.type_into("[data-filter=volumes]", "tmpfs, ntfs-3g");
    assert_eq!(browser.texts("thead th"), ["Pair", "ntfs-3g", "tmpfs-casefold"]);
    assert_eq!(browser.texts("tbody td"), ["·", "="]);

    browser.open(&desk.path("report/scenarios.html"));
    browser.type_into("[data-filter=rows]", "mask-respelled");
    browser.type_into("[data-filter=volumes]", "ntfs-3g");
    let outcomes = browser.texts("tbody .badge");
    assert!(outcomes.len() == 3 && outcomes.contains(&"admitted: mask-one-spelling".into()), "{outcomes:?}");
}

fn the_map_lists_classes(browser: &mut Browser, desk: &Desk) {
    browser.open(&desk.path("report/volume-ntfs-3g.html"));
    browser.evaluate("document.querySelector('#map [title^=\"U+0400\"]').click()");
    assert!(browser.texts("#classes li").contains(&"0416\u{416}0436\u{436}".into()));
}

fn the_look_up_answers(browser: &mut Browser, desk: &Desk) {
    browser.open(&desk.path("report/lookup.html"));
    let mut ask = |a, b, selector| {
        browser.type_into("[name=a]", a);
        browser.type_into("[name=b]", b);
        browser.texts(selector)
    };
    let merged = ask(".env", r".e\u{200d}nv", "#answer .merged a");
    assert!(merged.contains(&"tmpfs-casefold".into()) && !merged.contains(&"ntfs-3g".into()), "{merged:?}");
    assert!(ask("\u{416}", "\u{436}", "#answer .merged-inside a").contains(&"ntfs-3g".into()));
    assert_eq!(ask("<b>never", "asked", "#answer h2"), ["This pair was not measured"]);
    assert!(ask("a", r"\q", "#answer .problem")[0].contains("escape"));
    assert_eq!(browser.evaluate("location.hash"), "#a=a&b=%5Cq");
}

/// The script reads recordings by itself, so it is held to the library's answers.
fn the_look_up_agrees_with_the_recordings(browser: &mut Browser) {
    let mut seen = std::collections::BTreeSet::<Answer>::new();
    for id in
        ["tmpfs-casefold", "vfat", "exfat-fuse", "apfs-linux-ci", "hfsplus-linux", "zfs-insensitive-none"]
    {
        let recording = recording::get(id.parse().unwrap()).unwrap();
        let questions = questions(recording);
        let answers = browser.evaluate(&format!(
            "{}.map(([a, b]) => Sweep.all.get('{id}').answer(Sweep.units(a), Sweep.units(b)))",
            json!(questions)
        ));
        for ((a, b), answer) in questions.iter().zip(serde_json::from_value::<Vec<Answer>>(answers).unwrap())
        {
            assert_eq!(answer, recording.answer(a, b), "{a} and {b} on {id}");
            seen.insert(answer);
        }
    }
    assert_eq!(seen.len(), 4, "every kind of answer was compared");
}

/// The curated pairs, and a spread of members of each kind against their neighbours.
fn questions(recording: &Recording) -> Vec<(Name, Name)> {
    let mut questions: Vec<_> = pairs::all().iter().map(|pair| (pair.a.clone(), pair.b.clone())).collect();
    for table in recording.tables() {
        let found = &table.found;
        let classes = found.classes.iter().step_by(found.classes.len() / 8 + 1);
        let sets = classes.chain(found.refused.values()).chain([&found.hung, &found.blocked]);
        let ends = sets.flat_map(|set| set.iter().next().into_iter().chain(set.iter().next_back()));
        let one_way = found.one_way.iter().take(2).flat_map(|(a, b)| [a.clone(), b.clone()]);
        let strangers = ["", "\u{4e01}", "\u{4e02}", "\u{9000}"].map(Name::from);
        let members =
            ends.chain(one_way).chain(strangers.into_iter().filter(|_| table.frame == Frame::Middle));
        let names: Vec<_> =
            members.map(|member| table.frame.name(&member)).filter(|it| *it != Name::default()).collect();
        questions.extend(names.windows(2).map(|pair| (pair[0].clone(), pair[1].clone())));
    }
    questions
}
