//! Cases that aim at nothing, for the property tests and the fuzzer: few names, so that loops, clashes and
//! dead ends are common. The generator of a run aims at denies, and makes few of these.

use arbitrary::{Result, Unstructured};
use respell::gates::{Gate, Grant, Production, Verdict};
use respell_corpus::{Effect, ExecTarget, FsRules, Layer, Name, Node, Op, Scenario, Setting};
use respell_model::Described;
use respell_model::containment::{check_grant, check_op};
use respell_model::gate::{Mutation, ReferenceGate};
use respell_probes::case::TreeBuilder;

const NAMES: &[&[u8]] =
    &[b"a", b"a", b"A", b"b", b"b", b"c", b"a.", b"a~1", "\u{ff41}".as_bytes(), b"...", b"\xff", b"a:b"];
const WILDCARDS: &[&str] = &["*", "**", "a*", "?", "[b-c]", "{a,b/c}", "*.", "*:b"];

/// A tree, a grant and some accesses, drawn from `bytes`.
pub fn scenario(bytes: &[u8]) -> Result<Scenario> {
    let u = &mut Unstructured::new(bytes);
    let mut setting = Setting { search_path: several(u, 2, plain_path)?, ..Setting::default() };
    for _ in 0..u.int_in_range(0..=8)? {
        let source = setting.tree.0.keys().next().cloned().unwrap_or_default();
        let nodes = [
            Node::Dir,
            Node::File,
            Node::Program,
            Node::HardLink(source),
            Node::Link(path(u)?),
            Node::Link(relative(u)?),
        ];
        let mut grown = setting.tree.clone();
        grown.0.entry(plain_path(u)?).or_insert(u.choose(&nodes)?.clone());
        if grown.in_build_order().is_ok() {
            setting.tree = grown;
        }
    }
    setting.grant = several(u, 2, layer)?;
    // Among patterns, a `..` that leads nowhere is an error.
    if u.ratio(1, 2)? && !setting.rule_paths().flat_map(Name::components).any(|name| name.is_dot_dot()) {
        setting.patterns = true;
        let (deny, layer) = (pattern(u)?, &mut setting.grant[0]);
        let targets = [
            ExecTarget::File(deny.clone()),
            ExecTarget::Dir(deny.clone()),
            ExecTarget::Name((*u.choose(&WILDCARDS[2..5])?).into()),
        ];
        let target = u.choose(&targets)?;
        layer.exec.iter_mut().for_each(|rules| _ = rules.insert(target.clone(), Effect::Deny));
        layer.fs.iter_mut().for_each(|fs| fs.deny[0] = deny.clone());
    }
    Ok(Scenario { setting, accesses: several(u, 8, op)? })
}

fn several<T>(
    u: &mut Unstructured<'_>,
    most: u8,
    one: fn(&mut Unstructured<'_>) -> Result<T>,
) -> Result<Vec<T>> {
    (0..u.int_in_range(1..=most)?).map(|_| one(u)).collect()
}

fn name(u: &mut Unstructured<'_>) -> Result<Name> {
    Ok((*u.choose(NAMES)?).into())
}

fn plain_path(u: &mut Unstructured<'_>) -> Result<Name> {
    Ok(several(u, 3, name)?.iter().fold(Name::from("/w"), |path, name| path.join(name)))
}

fn pattern(u: &mut Unstructured<'_>) -> Result<Name> {
    let parts = several(u, 3, |u| if u.ratio(1, 3)? { name(u) } else { Ok((*u.choose(WILDCARDS)?).into()) })?;
    Ok(parts.iter().fold(Name::from("/w"), |path, name| path.join(name)))
}

fn relative(u: &mut Unstructured<'_>) -> Result<Name> {
    let steps = several(u, 3, |u| if u.ratio(1, 6)? { Ok("..".into()) } else { name(u) })?;
    Ok(steps.into_iter().reduce(|path, step| path.join(step)).unwrap_or_default())
}

fn path(u: &mut Unstructured<'_>) -> Result<Name> {
    Ok(Name::from("/w").join(relative(u)?))
}

fn allow(u: &mut Unstructured<'_>) -> Result<Name> {
    if u.arbitrary()? { Ok("/w".into()) } else { path(u) }
}

fn layer(u: &mut Unstructured<'_>) -> Result<Layer> {
    let fs = FsRules { read: several(u, 1, path)?, write: several(u, 2, allow)?, deny: several(u, 2, path)? };
    let rules = several(u, 4, |u| {
        let targets = [
            ExecTarget::Name(name(u)?),
            ExecTarget::File(plain_path(u)?),
            ExecTarget::Dir(plain_path(u)?),
            ExecTarget::Dir("/w".into()),
        ];
        Ok((u.choose(&targets)?.clone(), if u.ratio(1, 3)? { Effect::Deny } else { Effect::Allow }))
    })?;
    Ok(Layer {
        fs: u.ratio(7, 8)?.then_some(fs),
        exec: u.arbitrary::<bool>()?.then(|| rules.into_iter().collect()),
    })
}

fn op(u: &mut Unstructured<'_>) -> Result<Op> {
    // A move of a path that ends in `..` always fails, and the gates need not agree on it.
    let (to, moved) = (path(u)?, path(u)?.join(name(u)?));
    let entry = plain_path(u)?;
    Ok(match u.int_in_range(0..=9)? {
        0 | 1 => Op::Read(to),
        2 => Op::Create(to),
        3 => Op::Mkdir(to),
        4 => Op::Unlink(moved),
        5 => Op::Rename(entry, moved),
        6 => Op::Link(moved, entry),
        7 => Op::Symlink(to, entry),
        8 => Op::Exec(to),
        _ => Op::Exec(name(u)?),
    })
}

/// Holds the production gate, on a real tree, to the reference gate on that tree's description.
pub fn assert_gates_agree(Scenario { setting, accesses }: &Scenario) {
    let dir = tempfile::tempdir().unwrap();
    let builder = TreeBuilder::survey(&dir.path().canonicalize().unwrap()).unwrap();
    let tree = builder.build(&setting.tree.in_build_order().unwrap()).unwrap();
    let described = Described::new(&setting.tree, &|a, b| a == b).unwrap();
    if check_grant(&described, setting).is_err() {
        return;
    }
    let reference = ReferenceGate::load(Mutation::NONE, setting, &described);
    let mut production = Production::default();
    // Only the production gate reads the disk at load, to refuse a file rule that names a directory.
    if production
        .grant(&Grant::at(&tree, setting))
        .is_err_and(|error| error.to_string().contains("directory"))
    {
        return;
    }
    let inside = accesses.iter().filter(|op| check_op(&described, setting, op).is_ok());
    for (access, path) in inside.flat_map(Op::checks) {
        let verdict = production.check(access, &tree.as_typed(path)).unwrap();
        let expected = reference.check(&described, access, path);
        assert_eq!(
            verdict == Verdict::Allow,
            expected.is_ok(),
            "{access} {path}: {verdict:?}, {expected:?}, in {setting:?}"
        );
    }
}
