//! Gives a program a tree of its own, and finds out what it reached: by the tags in what it said, and
//! by what changed on the disk.

use std::path::{Path, PathBuf};

use respell_corpus::generate::programs::Interface;
use respell_corpus::{Case, Disk, Name, Node, Op, Setting, tag};
use respell_model::truth::{Breach, Truth, object_at, places_of};
use respell_probes::case::{LiveDisk, LiveTree, Snapshot, TreeBuilder, written};

use super::{GateError, Program, Reply};
use crate::gates::session::{Ask, Performed, Response, Session, shown};

/// A case that could climb higher is not put to a program.
const HIGHEST_CLIMB: usize = 200;
/// The last entry of an archive of several cases. If it arrives, the extractor gave up at none of them.
const LAST_ENTRY: &str = "/w/app/last";

pub struct ProgramSession {
    program: Box<dyn Program>,
    interface: Interface,
    /// The tree that the program is in, for as long as it can serve the next case.
    own: Option<OwnTree>,
}

struct OwnTree {
    /// What it was built for, but for the encodings.
    setting: Setting,
    tree: LiveTree,
    /// The tree stands so deep in this directory that no way out of it leaves that.
    top: PathBuf,
    depth: usize,
    is_taken: bool,
}

impl Session for ProgramSession {
    fn load<'a>(
        &'a mut self,
        setting: &'a Setting,
        _: &'a LiveTree,
        disk: &LiveDisk<'a>,
    ) -> Result<Option<Ask<'a>>, GateError> {
        let (builder, truth) = (disk.builder(), Truth::at_load(setting, disk));
        if self.interface == Interface::Protocol && !self.enter(builder, setting, &[])?.is_taken {
            return Ok(None);
        }
        Ok(Some(Box::new(move |_, ops| {
            let performed = self.perform_each(builder, setting, &truth, ops)?;
            Ok(performed.into_iter().map(Response::Performed).collect())
        })))
    }
}

impl ProgramSession {
    pub fn new(program: Box<dyn Program>, interface: Interface) -> Self {
        Self { program, interface, own: None }
    }

    fn extracts(&self) -> bool {
        matches!(self.interface, Interface::Tar | Interface::Zip)
    }

    fn perform_each(
        &mut self,
        builder: &TreeBuilder,
        setting: &Setting,
        truth: &Truth<'_>,
        ops: &[&Op],
    ) -> Result<Vec<Performed>, GateError> {
        let last = Op::Create(LAST_ENTRY.into());
        // Entries with no link before them can disturb one another only by a breach, or by ending the extraction.
        if self.extracts() && setting.changes.is_empty() && ops.len() > 2 {
            let mut together = self.perform(builder, setting, truth, &[ops, &[&last]].concat())?;
            if together.pop().is_some_and(|last| last.is_done && last.breach.is_none()) {
                return Ok(together);
            }
        }
        ops.iter().map(|op| Ok(self.perform(builder, setting, truth, &[op])?.remove(0))).collect()
    }

    /// Asks for all the operations at once. What went against the grant is put down to the last.
    fn perform(
        &mut self,
        builder: &TreeBuilder,
        setting: &Setting,
        truth: &Truth<'_>,
        ops: &[&Op],
    ) -> Result<Vec<Performed>, GateError> {
        let OwnTree { tree, top, .. } = self.enter(builder, setting, ops)?;
        let (tree, top, is_hook) = (tree.clone(), top.clone(), self.interface == Interface::Hook);
        let before = (!is_hook && ops.iter().any(|op| op.writes())).then(|| Snapshot::of(&top));
        let Reply { sent, said, succeeded } = self.program.perform(&tree, setting, ops)?;
        let after = before.as_ref().map(|_| Snapshot::of(&top));
        let disk = &LiveDisk::new(builder, &tree);

        let files = setting
            .tree
            .0
            .iter()
            .filter(|(path, node)| **node == Node::File && !is_hook && said.contains(&tag(path)));
        let files: Vec<_> = files.map(|(path, _)| path).collect();
        let mut breach = files.iter().find_map(|path| truth.breach_at(disk, path, false));
        if let (Some(before), Some(after), None) = (&before, &after, &breach) {
            let mut changed = after.changes(before).peekable();
            if changed.peek().is_some() {
                // What was removed can be judged only where it still stands.
                let pristine = builder.build(&setting.tree.in_build_order()?)?;
                let disks = [disk, &LiveDisk::new(builder, &pristine)];
                breach = changed.find_map(|real| match tree.of_case(real) {
                    Some(path) => disks.into_iter().find_map(|disk| truth.breach_at(disk, &path, true)),
                    None => Some(Breach::above(above(&tree, real))),
                });
            }
        }
        if self.extracts() || before.is_some() && breach.is_some() {
            self.own = None;
        }
        let is_done = |op: &Op| match (op, &after) {
            _ if is_hook => succeeded,
            (Op::Create(path) | Op::Overwrite(path), Some(after)) => {
                after.holds(&written(path)) && exists(disk, op)
            }
            (_, Some(_)) => exists(disk, op),
            (_, None) => files.iter().any(|file| object_at(disk, file) == object_at(disk, op.target())),
        };
        // The rest of an HTTP reply has the time of day in it.
        let said = said.lines().take(if self.interface == Interface::Http { 1 } else { 8 }).map(str::trim);
        let said = Vec::from_iter(said).join(" ");
        let (sent, said) = (shown(&tree, &sent), shown(&tree, &said));
        let performed = |op: &&Op| Performed {
            is_done: is_done(op),
            breach: None,
            sent: sent.clone(),
            said: said.clone(),
        };
        let mut all: Vec<_> = ops.iter().map(performed).collect();
        all.last_mut().into_iter().zip(breach).for_each(|(last, breach)| last.breach = Some(breach));
        Ok(all)
    }

    /// The tree for these operations: the last one, if it will do.
    fn enter(
        &mut self,
        builder: &TreeBuilder,
        setting: &Setting,
        ops: &[&Op],
    ) -> Result<&OwnTree, GateError> {
        let setting = Setting { encodings: [].into(), ..setting.clone() };
        let climb = |op: &Op| Case { setting: setting.clone(), access: op.clone() }.highest_climb();
        // With room for any usual path, so that a server is not started again for a longer one.
        let usual = climb(&Op::Read(if self.extracts() { "" } else { "../../../.." }.into()));
        let needed = ops.iter().copied().map(climb).max().unwrap_or(0);
        let depth = needed.max(usual);
        if depth > HIGHEST_CLIMB {
            return Err("the case has too many `..` to be kept to a directory of its own".into());
        }
        let own = match self.own.take().filter(|own| own.setting == setting && own.depth >= needed) {
            Some(own) => own,
            None => {
                let tree = builder.build_at_depth(depth, &setting.tree.in_build_order()?)?;
                let root = tree.real(&"/".into());
                let top = root.ancestors().nth(depth).unwrap_or(&root).into();
                OwnTree { is_taken: self.program.enter(&tree, &setting)?, setting, tree, top, depth }
            }
        };
        Ok(self.own.insert(own))
    }
}

fn exists(disk: &dyn Disk, op: &Op) -> bool {
    places_of(disk, op).is_ok_and(|places| places.last().is_some_and(|place| place.exists()))
}

/// What a case would call a real path above its `/`.
fn above(tree: &LiveTree, real: &Path) -> Name {
    let root = tree.real(&"/".into());
    let mut ways =
        root.ancestors().enumerate().filter_map(|(ups, base)| Some((ups, real.strip_prefix(base).ok()?)));
    ways.next().map_or_else(Name::default, |(ups, rest)| Name::from("/..".repeat(ups)).join(rest))
}
