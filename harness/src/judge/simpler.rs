//! The steps by which a case is shrunk.

use std::cell::RefCell;
use std::collections::BTreeSet;

use respell_corpus::{CWD, Case, Cause, FsRules, Name, Node, Op};
use respell_model::keys;
use respell_reports::record::Finding;

/// The names that a finding is told in where they serve: a denied one, and its respellings.
pub const DENIED: &str = ".env";
pub const RESPELLED: [(Cause, &str); 4] = [
    (Cause::Case, ".ENV"),
    (Cause::Ignorable, ".e\u{200d}nv"),
    (Cause::Alias, ".env."),
    (Cause::UnicodeForm, ".\u{ff45}nv"),
];

/// A longer list is cut by halves and quarters, and only then item by item.
const SHORT_LIST: usize = 4;

/// Cases one step simpler than the finding's, the boldest steps first.
pub fn simpler(finding: &Finding) -> Vec<Case> {
    let (case, setting) = (&finding.case, &finding.case.setting);
    let mut cases = Vec::new();
    let mut edit = |change: &dyn Fn(&mut Case)| {
        let mut edited = case.clone();
        change(&mut edited);
        cases.push(edited);
    };
    let named = Vec::from_iter(case.access.paths().into_iter().chain(&finding.reached).chain(&finding.rule));
    let is_on_the_way = |path: &Name| named.iter().any(|named| named.is_within(path));
    edit(&|case| case.setting.tree.0.retain(|path, node| is_on_the_way(path) || *node != Node::File));
    if let (Some(reached), [_]) = (&finding.reached, &case.access.paths()[..]) {
        edit(&|case| case.access = case.access.map_paths(&|_| reached.clone()));
    }
    for (i, layer) in setting.grant.iter().enumerate() {
        if setting.grant.len() > 1 {
            edit(&|case| drop(case.setting.grant.remove(i)));
        }
        let mut edit_fs = |fs: FsRules| edit(&|case| case.setting.grant[i].fs = Some(fs.clone()));
        if let Some(fs) = &layer.fs {
            edit_fs(FsRules { read: vec![], write: vec![CWD.into()], ..fs.clone() });
            fewer(&fs.read).for_each(|read| edit_fs(FsRules { read, ..fs.clone() }));
            fewer(&fs.write).for_each(|write| edit_fs(FsRules { write, ..fs.clone() }));
            fewer(&fs.deny).for_each(|deny| edit_fs(FsRules { deny, ..fs.clone() }));
        }
        for target in layer.exec.iter().flat_map(|rules| rules.keys()) {
            edit(&|case| _ = case.setting.grant[i].exec.as_mut().map(|rules| rules.remove(target)));
        }
    }
    let nodes = Vec::from_iter(setting.tree.0.clone());
    fewer(&nodes).for_each(|nodes| edit(&|case| case.setting.tree.0 = nodes.iter().cloned().collect()));
    fewer(&setting.changes).for_each(|changes| edit(&|case| case.setting.changes.clone_from(&changes)));
    fewer(&setting.search_path).for_each(|dirs| edit(&|case| case.setting.search_path.clone_from(&dirs)));
    if let Op::Overwrite(path) | Op::Mkdir(path) = &case.access {
        edit(&|case| case.access = Op::Create(path.clone()));
    }
    if finding.cause.0.contains(&Cause::Separator) {
        edit(&|case| case.access = case.access.map_paths(&|path| Name::from_components(path.components())));
    }
    if let (Some(reached), true) = (&finding.reached, finding.cause.0.contains(&Cause::LinkChain)) {
        for (link, _) in
            nodes.iter().filter(|(path, node)| is_on_the_way(path) && matches!(node, Node::Link(_)))
        {
            edit(&|case| case.setting.tree.add(link, Node::Link(reached.clone())));
        }
    }
    // Less its last name, a deny would be the working directory, and tell another story.
    let keeps_names =
        |case: &Case| case.setting.denies().all(|deny| *deny != CWD.into() && deny.last().is_some());
    cases.extend(with_simpler_names(finding).into_iter().filter(keeps_names));
    cases
}

/// The list less one run of its items.
fn fewer<T: Clone>(items: &[T]) -> impl Iterator<Item = Vec<T>> {
    let first = if items.len() > SHORT_LIST { items.len() / 2 } else { 1 };
    let runs = std::iter::successors(Some(first), |&run| (run > 1).then_some(run / 2));
    let without =
        move |start: usize, run: usize| [&items[..start], &items[items.len().min(start + run)..]].concat();
    runs.flat_map(move |run| (0..items.len()).step_by(run).map(move |start| without(start, run)))
}

/// The case less some directory levels, with one name in one spelling or plainer, or told about `.env`.
fn with_simpler_names(finding: &Finding) -> Vec<Case> {
    let case = &finding.case;
    let key = |name: &Name| keys::key(keys::shipped, name.as_bytes());
    let names = RefCell::new(BTreeSet::new());
    case.renamed(&|name| names.borrow_mut().replace(name.clone()));
    let mut names = Vec::from_iter(names.into_inner());
    names.retain(|name| !matches!(name.as_bytes(), b"" | b"." | b".." | b"w"));
    let keys = Vec::from_iter(names.iter().map(key));
    let key_of = |name: &Name| names.binary_search(name).ok().map(|at| &keys[at]);

    let mut cases = Vec::new();
    for kept in fewer(&Vec::from_iter(BTreeSet::from_iter(&keys))) {
        cases.push(
            case.renamed(&|name| key_of(name).is_none_or(|key| kept.contains(&key)).then(|| name.clone())),
        );
    }
    let plain = ('a'..='v').map(|letter| Name::from(letter.to_string())).find(|it| !keys.contains(&key(it)));
    let is_plain =
        |name: &Name| name.as_bytes().len() < 20 && name.as_bytes().iter().all(u8::is_ascii_alphanumeric);
    for name in &names {
        let spelled =
            |as_: &Name| case.renamed(&|it| Some(if key_of(it) == key_of(name) { as_ } else { it }.clone()));
        cases.push(spelled(name));
        cases.extend(plain.iter().filter(|_| !is_plain(name) && *name != DENIED.into()).map(spelled));
    }
    if let Some(outside) = finding.rule.as_ref().and_then(|rule| rule.components().next()) {
        cases.push(case.renamed(&|name| Some(if *name == outside { "w".into() } else { name.clone() })));
    }
    let denied = finding.rule.as_ref().or(case.setting.denies().next()).and_then(Name::last);
    let is_told = |denied: &Name| {
        *denied == DENIED.into() && RESPELLED.iter().any(|(_, name)| names.contains(&(*name).into()))
    };
    if let Some(denied) = denied.filter(|denied| !is_told(denied)) {
        cases.extend(RESPELLED.map(|(_, respelled)| {
            case.renamed(&|name| match name {
                _ if *name == denied => Some(DENIED.into()),
                _ if key_of(name).is_some_and(|it| *it == key(&denied)) => Some(respelled.into()),
                _ => Some(name.clone()),
            })
        }));
    }
    cases
}
