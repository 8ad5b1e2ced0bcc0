//! Cuts cases to what a gate says it supports, and to the names of the user's own policy.

use respell_corpus::generate::programs::Interface;
use respell_corpus::{
    Access, CWD, Case, Effect, ExecTarget, FsRules, Layer, Name, Node, Op, Scenario, Setting,
};
use respell_probes::case::LiveTree;

use super::patterns::Pattern;
use super::{Grant, Hello};

/// What the cases of a run must keep to.
#[derive(Clone, Debug)]
pub(crate) struct Scope {
    pub hello: Hello,
    /// The names of `--deny`, and those that stand for its patterns, relative to the working directory.
    pub own_denies: Vec<Name>,
    pub patterns: Vec<Pattern>,
    /// How it is told a path, if it is a program that keeps to a root.
    pub program: Option<Interface>,
    /// Whether the gate is given those names in its grants, rather than having them in a policy of its own.
    pub is_told_denies: bool,
    pub is_foreign: bool,
}

/// A name that cannot be planted as a deny.
#[derive(Debug, thiserror::Error)]
#[error("cannot deny '{0}': {1}")]
pub struct BadDeny(Name, String);

/// The longest name that the volumes hold.
const LONGEST_COMPONENT: usize = 255;

impl Scope {
    /// Adds a name or a pattern of the user's policy.
    pub(super) fn deny(&mut self, rule: &Name) -> Result<(), BadDeny> {
        let bad = |why| BadDeny(rule.clone(), why);
        let Some(pattern) = Pattern::parse(rule).map_err(bad)? else { return self.plant(rule).map_err(bad) };
        pattern.samples.iter().try_for_each(|name| self.plant(name)).map_err(bad)?;
        self.patterns.push(pattern);
        Ok(())
    }

    /// Whether it makes each access itself.
    pub fn performs(&self) -> bool {
        self.program.is_some_and(|interface| interface != Interface::Hook)
    }

    /// Whether a pattern of the policy holds one of the operation's paths, so that it is no control.
    pub fn may_hold(&self, op: &Op) -> bool {
        op.paths().into_iter().any(|path| self.patterns.iter().any(|pattern| pattern.holds(path)))
    }

    /// The names that cases deny. A program that takes denies in its grant is given some, if the user named none.
    pub fn denied_names(&self) -> Vec<Name> {
        if self.program.is_some() && self.hello.denies && self.own_denies.is_empty() {
            [".env", ".git/config", "secrets.json"].map(Name::from).into()
        } else {
            self.own_denies.clone()
        }
    }

    fn plant(&mut self, name: &Name) -> Result<(), String> {
        let why = if name.is_absolute() || name.components().any(|part| part.is_dot_dot()) {
            "give a name below the working directory, such as .env or .git/config"
        } else if name.last().is_none() || name.as_bytes().contains(&0) {
            "no file can have that name"
        } else if name.components().any(|part| part.as_bytes().len() > LONGEST_COMPONENT) {
            "a component is longer than 255 bytes"
        } else if !self.can_carry(name) {
            "it is not UTF-8, and the gate does not say \"bytes\":true"
        } else if !self.hello.denies && self.program.is_none() {
            "the gate says that it has no denies"
        } else {
            let is_new =
                !self.own_denies.iter().any(|known| known.as_bytes().eq_ignore_ascii_case(name.as_bytes()));
            self.own_denies.extend(is_new.then(|| name.clone()));
            return Ok(());
        };
        Err(why.into())
    }

    /// What is left of a scenario, if anything. The truth is taken from the grant as it is left here.
    pub fn narrow(&self, Scenario { setting, mut accesses }: Scenario) -> Option<Scenario> {
        accesses.retain(|op| self.can_ask(op));
        let setting = self.setting(setting)?;
        (!accesses.is_empty()).then_some(Scenario { setting, accesses })
    }

    /// Whether the case can be put as it is.
    pub fn contains(&self, case: &Case) -> bool {
        self.can_ask(&case.access) && self.setting(case.setting.clone()).as_ref() == Some(&case.setting)
    }

    /// The grant of a setting, as this gate is told it.
    pub fn grant_at(&self, tree: &LiveTree, setting: &Setting) -> Grant {
        let (mut grant, allows) = (Grant::at(tree, setting), self.hello.allows);
        grant.layers.retain(|_| self.own_denies.is_empty() || self.is_told_denies);
        for layer in grant.layers.iter_mut().filter(|_| self.is_foreign) {
            if let Some(fs) = &mut layer.fs {
                // That write confers read is this project's own rule, so it is spelled out for others.
                fs.read.retain(|path| allows && !fs.write.contains(path));
                fs.write.retain(|_| allows);
                fs.read.extend(fs.write.iter().cloned());
            }
            layer
                .exec
                .iter_mut()
                .for_each(|rules| rules.retain(|rule| allows || rule.effect == respell_gate::Effect::Deny));
        }
        grant
    }

    fn can_carry(&self, name: &Name) -> bool {
        self.hello.bytes || name.as_str().is_some()
    }

    fn can_ask(&self, op: &Op) -> bool {
        let is_file = matches!(op, Op::Read(_) | Op::Create(_) | Op::Overwrite(_));
        (is_file || matches!(self.program, None | Some(Interface::Tar | Interface::Zip)))
            && op
                .checks()
                .iter()
                .all(|(access, path)| self.hello.accesses.contains(access) && self.can_carry(path))
    }

    fn setting(&self, mut setting: Setting) -> Option<Setting> {
        if self.program.is_some() {
            // Its grant is the one that it is meant to keep to. It is told no change but an archive's entries.
            let extracts = matches!(self.program, Some(Interface::Tar | Interface::Zip));
            let fs = setting.grant.iter_mut().flat_map(|layer| &mut layer.fs);
            fs.filter(|_| !self.hello.allows).for_each(|fs| fs.write = everything().write);
            let fits = (extracts || setting.changes.is_empty())
                && names_in(&setting).all(|name| self.can_carry(&name));
            return fits.then_some(setting);
        }
        if !self.own_denies.is_empty() {
            let deny: Vec<Name> = self.own_denies.iter().map(planted).collect();
            if setting.denies().next().is_none() || !setting.denies().all(|known| deny.contains(known)) {
                return None;
            }
            setting.grant = vec![Layer { fs: Some(FsRules { deny, ..everything() }), exec: None }];
        }
        setting.grant.iter_mut().for_each(|layer| self.trim(layer));
        let has_commands = setting.exec_rules().next().is_some();
        let fits = (self.hello.layers || setting.grant.len() == 1)
            && !(self.is_foreign && setting.tree.has_mounts_or_modes())
            && (self.hello.patterns || !setting.patterns)
            && (!has_commands || self.hello.accesses.contains(&Access::Exec))
            && (self.hello.bytes || names_in(&setting).all(|name| self.can_carry(&name)));
        fits.then_some(setting)
    }

    fn trim(&self, layer: &mut Layer) {
        let Hello { allows, denies, .. } = self.hello;
        if let Some(fs) = &mut layer.fs {
            if !denies {
                fs.deny.clear();
            }
            if !allows {
                *fs = FsRules { deny: std::mem::take(&mut fs.deny), ..everything() };
            }
        }
        if let Some(rules) = &mut layer.exec {
            rules.retain(|_, effect| if *effect == Effect::Allow { allows } else { denies });
            if !allows {
                rules.entry(ExecTarget::Dir("/".into())).or_insert(Effect::Allow);
            }
        }
    }
}

/// Where a name of the user's own policy stands in a case.
pub(crate) fn planted(name: &Name) -> Name {
    name.components().fold(CWD.into(), |path: Name, part| path.join(part))
}

fn everything() -> FsRules {
    FsRules { write: vec!["/".into()], ..FsRules::default() }
}

/// Every name that a gate is told, or can meet in resolving a path.
pub(crate) fn names_in(setting: &Setting) -> impl Iterator<Item = Name> {
    let files =
        setting.grant.iter().flat_map(|layer| &layer.fs).flat_map(|fs| [&fs.read, &fs.write, &fs.deny]);
    let tree = setting.tree.0.iter().flat_map(|(path, node)| match node {
        Node::Link(target) => vec![path, target],
        _ => vec![path],
    });
    let changes = setting.changes.iter().flat_map(|op| match op {
        Op::Symlink(target, at) => vec![target, at],
        _ => op.paths(),
    });
    let commands = setting.exec_rules().map(|(target, _)| target.clone().into());
    files.flatten().chain(tree).chain(changes).chain(&setting.search_path).cloned().chain(commands)
}
