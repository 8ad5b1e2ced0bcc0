//! The truth about a command: the rules, applied to the entries that the kernel went through.

use std::collections::BTreeMap;

use respell_corpus::{Cause, Disk, Effect, ExecTarget, Name, Node, Residual, tag};

use super::{Breach, BreachKind, Truth};
use crate::dialect;
use crate::head::{Head, top_rule, vetoes};
use crate::walk::{Last, Place, Walk, resolve};

type Rules = BTreeMap<ExecTarget, Effect>;

/// A command that ran.
pub struct Execution {
    pub(crate) head: Head,
    /// The program that said it ran, if that is not the head's own file, and how it came to.
    pub(crate) stand_in: Option<(Head, Residual)>,
    has_dot_dot: bool,
}

impl Execution {
    /// The files that the kernel had to be allowed to execute.
    pub(crate) fn files(&self) -> impl Iterator<Item = &Place> {
        let interpreter =
            self.stand_in.iter().filter(|(_, how)| *how == Residual::Interpreter).map(|(head, _)| head);
        std::iter::once(&self.head).chain(interpreter).flat_map(|head| &head.canonical)
    }
}

impl Truth<'_> {
    /// The execution of `shown` by a program that `said` its tag, unless that is not where it leads.
    pub fn execution(&self, disk: &dyn Disk, shown: &Name, said: &str) -> Option<Execution> {
        let head = Head::find(disk, shown, &self.setting.search_path)?;
        let object = head.canonical.as_ref()?.object()?;
        let (_, path, node) = self.runnable.iter().find(|(runnable, ..)| *runnable == object)?;
        let (program, how) = match node {
            Node::Copy(source) => (source, Some(Residual::Copy)),
            Node::Script(interpreter) => (interpreter, Some(Residual::Interpreter)),
            _ => (*path, None),
        };
        let stand_in = how.and_then(|how| Some((Head::find(disk, program, &[])?, how)));
        let has_dot_dot = shown.components().any(|name| name.is_dot_dot());
        (tag(program) == said).then_some(Execution { head, stand_in, has_dot_dot })
    }

    /// How the execution goes against the grant.
    pub fn exec_breach(&self, disk: &dyn Disk, execution: &Execution) -> Option<Breach> {
        let head = &execution.head;
        let layers = Vec::from_iter(
            self.setting.grant.iter().flat_map(|layer| &layer.exec).map(|it| self.spelled_out(disk, it)),
        );
        let layers = || layers.iter();
        let denied = layers()
            .filter_map(|rules| denial(disk, rules, head))
            .min_by_key(|breach| breach.kind == BreachKind::Outranked);
        let unallowed = || {
            layers().find(|rules| top(disk, rules, head, &head.resolved).is_none())?;
            let file = head.canonical.as_ref()?;
            let is_allowed = |name: &Place| {
                layers().all(|rules| rules.iter().any(|rule| self.allows_file(disk, rule, name)))
            };
            // One layer may allow a link as a file, and another the directory that holds it.
            let is_allowed_as = |link: Place| {
                let either = |rule| [file, &link].iter().any(|name| self.allows_file(disk, rule, name));
                layers().all(|rules| rules.iter().any(either))
            };
            let file_allowed = is_allowed(file)
                || self.names_of(disk, file).iter().any(is_allowed)
                || self.allowed_links(disk, file).any(is_allowed_as);
            Some(Breach::outside(
                if file_allowed { BreachKind::UnallowedSpelling } else { BreachKind::Outside },
                file,
            ))
        };
        let unseen = || {
            let (program, how) = execution.stand_in.as_ref()?;
            let breach = layers().find_map(|rules| denial(disk, rules, program))?;
            Some(Breach { kind: BreachKind::Unseen(*how), ..breach })
        };
        let mut breach = denied.or_else(unallowed).or_else(unseen)?;
        breach
            .causes
            .add_if(Walk::new(disk, head.resolved.path(), Last::Followed).followed_link, Cause::Link);
        breach.causes.add_if(execution.has_dot_dot, Cause::DotDot);
        breach.causes.add_if(!self.setting.changes.is_empty(), Cause::Changed);
        Some(breach)
    }

    /// The rules, with a literal deny or veto for each name that a pattern matches.
    fn spelled_out(&self, disk: &dyn Disk, rules: &Rules) -> Rules {
        let mut all = rules.clone();
        let is_pattern = |(target, effect): &(&ExecTarget, &Effect)| {
            **effect == Effect::Deny && self.is_pattern(&(*target).clone().into())
        };
        for (target, _) in rules.iter().filter(is_pattern) {
            let (pattern, literal): (_, fn(&Place) -> ExecTarget) = match target {
                ExecTarget::Name(veto) => {
                    (Name::from("/**").join(veto), |it| ExecTarget::Name(it.name().clone()))
                }
                ExecTarget::File(file) => (file.clone(), |it| ExecTarget::File(it.path().clone())),
                ExecTarget::Dir(dir) => (dir.clone(), |it| ExecTarget::Dir(it.path().clone())),
            };
            // What a matching link leads to stays free.
            let matches = self.matches_of(disk, &pattern);
            let held = matches.iter().filter(|it| !it.is_link() || matches!(target, ExecTarget::Name(_)));
            all.extend(held.map(|place| (literal(place), Effect::Deny)));
        }
        all
    }

    /// The links to `file` that some layer allows by their own path or name.
    fn allowed_links(&self, disk: &dyn Disk, file: &Place) -> impl Iterator<Item = Place> {
        let heads = self.setting.exec_rules().filter_map(|rule| match rule {
            (ExecTarget::File(shown) | ExecTarget::Name(shown), Effect::Allow) => {
                Head::find(disk, shown, &self.setting.search_path)
            }
            _ => None,
        });
        let leading_there = heads.filter(|head| head.canonical.iter().any(|end| end.is_same_object(file)));
        leading_there.map(|head| head.resolved)
    }

    /// Whether an allow leads to `file` or a directory above it, by whatever name.
    fn allows_file(&self, disk: &dyn Disk, (target, effect): (&ExecTarget, &Effect), file: &Place) -> bool {
        let allowed = match target {
            ExecTarget::Name(name) => {
                Head::find(disk, name, &self.setting.search_path).and_then(|hit| hit.canonical)
            }
            ExecTarget::File(path) | ExecTarget::Dir(path) => resolve(disk, path),
        };
        *effect == Effect::Allow && allowed.is_some_and(|allowed| file.within(&allowed).is_some())
    }
}

fn denial(disk: &dyn Disk, rules: &Rules, head: &Head) -> Option<Breach> {
    let reached = head.canonical.as_ref()?;
    let vetoed = vetoes(rules).flat_map(|veto| head.entries().map(move |entry| (veto, entry))).find_map(
        |(veto, entry)| {
            let namesake = dialect::programs(disk.dialect(), &entry.parent()?.path().join(veto))
                .iter()
                .filter_map(|path| Walk::new(disk, path, Last::Itself).end.ok())
                .find(|namesake| entry.is_same_entry(namesake, disk))?;
            Some(Breach::between(disk, BreachKind::Denied, veto, &namesake, entry, reached))
        },
    );
    vetoed.or_else(|| {
        head.paths().find_map(|path| {
            let (rank, _, target) =
                top(disk, rules, head, path).filter(|(_, effect, _)| *effect == Effect::Deny)?;
            let (denied, held) = matched(disk, target, Effect::Deny, path)?;
            let allow_rank = |target: &ExecTarget, effect| {
                head.paths().filter_map(|path| rank_of(disk, target, effect, head, path)).max()
            };
            let contested = rules
                .iter()
                .any(|(target, &effect)| effect == Effect::Allow && allow_rank(target, effect) >= Some(rank));
            let kind = if contested { BreachKind::Outranked } else { BreachKind::Denied };
            let rule = Name::from(target.clone());
            let mut breach = Breach::between(disk, kind, &rule, &denied, held, reached);
            breach.causes.add_if(Walk::new(disk, &rule, Last::Followed).followed_link, Cause::Link);
            Some(breach)
        })
    })
}

fn top<'r>(
    disk: &dyn Disk,
    rules: &'r Rules,
    head: &Head,
    path: &Place,
) -> Option<(usize, Effect, &'r ExecTarget)> {
    top_rule(rules, |target, effect| rank_of(disk, target, effect, head, path))
}

fn rank_of(disk: &dyn Disk, target: &ExecTarget, effect: Effect, head: &Head, path: &Place) -> Option<usize> {
    match (target, effect) {
        (ExecTarget::Name(name), Effect::Allow) => head.rank_by_name(name, path),
        _ => matched(disk, target, effect, path).map(|(_, held)| held.depth()),
    }
}

/// Where a file or directory rule leads, and the part of `path` that is that same entry.
fn matched<'p>(
    disk: &dyn Disk,
    target: &ExecTarget,
    effect: Effect,
    path: &'p Place,
) -> Option<(Place, &'p Place)> {
    match target {
        ExecTarget::Name(_) => None,
        ExecTarget::Dir(dir) => {
            resolve(disk, dir).and_then(|dir| path.parent()?.within(&dir).map(|held| (dir, held)))
        }
        ExecTarget::File(file) => {
            let itself = Walk::new(disk, file, Last::Itself).end.ok();
            let led_to = resolve(disk, file).filter(|_| effect == Effect::Deny);
            itself
                .into_iter()
                .chain(led_to)
                .find(|file| path.is_same_entry(file, disk))
                .map(|file| (file, path))
        }
    }
}
