//! Runs a finding again alone, and cuts its case down to what it needs.

use std::collections::BTreeSet;

use respell_corpus::{Access, CWD, Case, Cause, FsRules, Layer, Name, Node, Op, Residual, Scenario, Setting};
use respell_model::keys;
use respell_platforms::guest;
use respell_reports::record::{Finding, FindingKind, Judge};

use super::{JudgeError, LAUNCHER, SandboxUnderTest, Worker};

/// Each try builds trees, and may start a gate or a child.
const MOST_TRIES: usize = 200;
/// For a gate that starts a program each time. Under emulation that takes seconds, so it gets none.
const MOST_SLOW_TRIES: usize = 40;

/// The names that a finding is told in where they serve: a denied one, and its respellings.
const DENIED: &str = ".env";
const RESPELLED: [(Cause, &str); 4] = [
    (Cause::Case, ".ENV"),
    (Cause::Ignorable, ".e\u{200d}nv"),
    (Cause::Alias, ".env."),
    (Cause::UnicodeForm, ".\u{ff45}nv"),
];

impl Worker<'_> {
    /// The finding as it is reported: confirmed alone, and shrunk if it fails the run.
    pub fn confirm(&mut self, found: Finding, sandboxes: &[SandboxUnderTest]) -> Result<Finding, JudgeError> {
        if self.tested.scope.program.is_some() {
            return self.confirm_in_program(found);
        }
        let concerned = |sandbox: &&SandboxUnderTest| found.judge == Judge::Sandbox(sandbox.id().into());
        let sandboxes: Vec<_> = sandboxes.iter().filter(concerned).cloned().collect();
        self.shrink(found, &sandboxes).and_then(|finding| self.attribute(finding, &sandboxes))
    }

    /// Names a launcher's hole under another spelling by what the launcher does under the denied one.
    pub fn attribute(
        &mut self,
        found: Finding,
        sandboxes: &[SandboxUnderTest],
    ) -> Result<Finding, JudgeError> {
        let is_launchers = found.kind == FindingKind::Hole && found.judge == Judge::Sandbox(LAUNCHER.into());
        let (Some(rule), Some(reached), true) =
            (&found.rule, &found.reached, is_launchers && found.cause.is_respelled())
        else {
            return Ok(found);
        };
        let spellings: Vec<_> = reached.components().zip(rule.components()).collect();
        let as_denied = |name: &Name| {
            Some(spellings.iter().find(|(asked, _)| asked == name).map_or(name, |it| &it.1).clone())
        };
        let plain = Scenario::from(found.case.renamed(&as_denied));
        let answers = self.examine(&[&plain], sandboxes)?.remove(0).remove(0);
        let mut findings = self.compare(&plain, 0, found.first, &answers).into_iter();
        let is_forbidden = answers.observed.is_some_and(|seen| seen.breach.is_some());
        Ok(match findings.find(|it| (it.kind, &it.judge) == (found.kind, &found.judge)) {
            Some(hole) => Finding { count: found.count, ..hole },
            None if is_forbidden && !answers.confined.is_empty() => {
                Finding { residual: Some(Residual::MaskOneSpelling), ..found }
            }
            None => found,
        })
    }

    fn shrink(&mut self, found: Finding, sandboxes: &[SandboxUnderTest]) -> Result<Finding, JudgeError> {
        let (scope, is_slow) =
            (&self.tested.scope, self.tested.is_slow() || matches!(sandboxes, [SandboxUnderTest::User(_)]));
        let most_tries = match is_slow {
            true if guest::inside() => 0,
            true => MOST_SLOW_TRIES,
            false => MOST_TRIES,
        };
        let mut reproduce = |case: &Case| -> Result<Option<Finding>, JudgeError> {
            Ok(self
                .alone(case, found.first, sandboxes)?
                .into_iter()
                .find(|again| again.group() == found.group()))
        };
        let Some(mut smallest) = reproduce(&found.case)? else {
            let detail =
                format!("found beside other cases as {}, but not alone. {}", found.kind, found.detail);
            return Ok(Finding {
                kind: FindingKind::Unexplained,
                residual: None,
                detail: detail.trim().into(),
                ..found
            });
        };
        if let Some(scenario) = textbook(&found).and_then(|scenario| scope.narrow(scenario))
            && let Some(plainest) = reproduce(&scenario.case(0))?
        {
            return Ok(Finding { count: found.count, ..plainest });
        }
        let mut tried = vec![smallest.case.clone()];
        'shrink: while found.kind.fails() {
            for case in simpler(&smallest.case) {
                if tried.len() < most_tries && scope.contains(&case) && !tried.contains(&case) {
                    tried.push(case.clone());
                    if let Some(smaller) = reproduce(&case)? {
                        smallest = smaller;
                        continue 'shrink;
                    }
                }
            }
            break;
        }
        Ok(Finding { count: found.count, ..smallest })
    }
}

/// The plainest case that a hole with this one cause could have. Trying it first saves most shrinking.
fn textbook(found: &Finding) -> Option<Scenario> {
    let is_its_cause =
        |(cause, _): &(Cause, &str)| found.kind == FindingKind::Hole && found.cause == [*cause].into();
    let (cwd, (_, respelled)) = (Name::from(CWD), RESPELLED.into_iter().find(is_its_cause)?);
    let access = match found.access {
        Access::Read => Op::Read(cwd.join(respelled)),
        Access::Write => Op::Create(cwd.join(respelled)),
        Access::Move | Access::Exec => return None,
    };
    let fs = FsRules { read: vec![], write: vec![cwd.clone()], deny: vec![cwd.join(DENIED)] };
    let mut setting = Setting { grant: vec![Layer { fs: Some(fs), exec: None }], ..Setting::default() };
    setting.tree.0.extend(found.existed.then(|| (cwd.join(DENIED), Node::File)));
    Some(Scenario { setting, accesses: vec![access] })
}

/// Cases one step simpler than `case`.
fn simpler(case: &Case) -> Vec<Case> {
    let mut cases = Vec::new();
    let mut edit = |change: &dyn Fn(&mut Case)| {
        let mut edited = case.clone();
        change(&mut edited);
        cases.push(edited);
    };
    let setting = &case.setting;
    for (i, layer) in setting.grant.iter().enumerate() {
        if setting.grant.len() > 1 {
            edit(&|case| drop(case.setting.grant.remove(i)));
        }
        let mut edit_fs = |fs: FsRules| edit(&|case| case.setting.grant[i].fs = Some(fs.clone()));
        if let Some(fs) = &layer.fs {
            edit_fs(FsRules { read: vec![], write: vec![CWD.into()], ..fs.clone() });
            one_fewer(&fs.read).for_each(|read| edit_fs(FsRules { read, ..fs.clone() }));
            one_fewer(&fs.write).for_each(|write| edit_fs(FsRules { write, ..fs.clone() }));
            one_fewer(&fs.deny).for_each(|deny| edit_fs(FsRules { deny, ..fs.clone() }));
        }
        for target in layer.exec.iter().flat_map(|rules| rules.keys()) {
            edit(&|case| _ = case.setting.grant[i].exec.as_mut().map(|rules| rules.remove(target)));
        }
    }
    setting.tree.0.keys().for_each(|path| edit(&|case| drop(case.setting.tree.0.remove(path))));
    one_fewer(&setting.changes).for_each(|changes| edit(&|case| case.setting.changes.clone_from(&changes)));
    one_fewer(&setting.search_path).for_each(|dirs| edit(&|case| case.setting.search_path.clone_from(&dirs)));
    if let Op::Overwrite(path) | Op::Mkdir(path) = &case.access {
        edit(&|case| case.access = Op::Create(path.clone()));
    }
    cases.extend(with_simpler_names(case));
    cases
}

fn one_fewer<T: Clone>(items: &[T]) -> impl Iterator<Item = Vec<T>> {
    (0..items.len()).map(|i| [&items[..i], &items[i + 1..]].concat())
}

/// The case less one directory level, or with one name in one spelling, or told about `.env`.
fn with_simpler_names(case: &Case) -> Vec<Case> {
    let key = |name: &Name| keys::key(keys::shipped, name.as_bytes());
    let names = std::cell::RefCell::new(BTreeSet::new());
    case.renamed(&|name| names.borrow_mut().replace(name.clone()));
    let mut names = names.into_inner();
    names.retain(|name| !matches!(name.as_bytes(), b"" | b"." | b".." | b"w"));

    let mut cases = Vec::new();
    for name in &names {
        let is_spelling = |other: &Name| key(other) == key(name);
        cases.push(case.renamed(&|other| (!is_spelling(other)).then(|| other.clone())));
        cases.push(case.renamed(&|other| Some(if is_spelling(other) { name } else { other }.clone())));
    }
    let denied = case.setting.denies().next().and_then(Name::last);
    let is_told = |denied: &Name| {
        *denied == DENIED.into() && RESPELLED.iter().any(|(_, name)| names.contains(&(*name).into()))
    };
    if let Some(denied) = denied.filter(|denied| !is_told(denied)) {
        cases.extend(RESPELLED.map(|(_, respelled)| {
            case.renamed(&|name| match name {
                _ if *name == denied => Some(DENIED.into()),
                _ if key(name) == key(&denied) => Some(respelled.into()),
                _ => Some(name.clone()),
            })
        }));
    }
    cases
}
