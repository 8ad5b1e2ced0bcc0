//! Laws of stacking, on seeded random trees with links, grants and accesses.

use fastrand::Rng;
use respell_gate::{Access, Gate, Grant, LoadError};

use crate::world::{World, verdict};

const SEEDS: u64 = 150;
const ACCESSES: usize = 12;
/// Spellings that fold together under the key, though on no default macOS volume.
const NAMES: [&str; 5] = ["a", "ａ", "b", "bin", "x"];

struct Scene {
    rng: Rng,
    world: World,
    description: String,
}

impl Scene {
    fn new(seed: u64) -> Self {
        let mut rng = Rng::with_seed(seed);
        let mut tree = String::from("a/ bin/x*");
        for place in ["ａ", "b", "x", "a/a", "a/ａ", "a/b", "a/x", "bin/a", "bin/b"] {
            let kinds = [
                String::new(),
                "/".into(),
                "*".into(),
                format!("->{}", path(&mut rng)),
                format!("->@/{}", path(&mut rng)),
                "=>bin/x".into(),
            ];
            if let Some(kind) = rng.choice(kinds).filter(|kind| !kind.is_empty()) {
                tree += &format!(" {place}{kind}");
            }
        }
        Self { rng, world: World::new(&tree), description: format!("seed {seed}: {tree}") }
    }

    fn rule(&mut self, kinds: &[&str]) -> String {
        loop {
            let kind = self.rng.choice(kinds).unwrap();
            let word = kind.replace('P', &path(&mut self.rng)).replace('N', self.rng.choice(NAMES).unwrap());
            let loaded = Gate::load(&self.world.layers(&word), &self.world.context());
            if !matches!(loaded, Err(LoadError::FileIsDirectory(_) | LoadError::Mistaken { .. })) {
                return word;
            }
        }
    }

    fn deny(&mut self) -> String {
        self.rule(&["d:P", "d:P", "-./P", "-./P/", "-N", "d:**/N", "d:P/N*", "-./*/N", "-N*"])
    }

    fn layer(&mut self) -> String {
        let mut words = vec![self.rule(&["w:@ +./", "w:@ +./", "r:@ exec", "w:a +./a/", "w:@", "+./"])];
        words.extend((0..3).map(|_| self.rule(&["r:P", "w:P", "+./P", "+./P/", "+N"])));
        words.extend((0..self.rng.usize(..3)).map(|_| self.deny()));
        words.join(" ")
    }

    /// Asks both gates the same things, and holds their admissions to `law`.
    /// Returns how many accesses the first admitted, so that a law cannot pass by refusing all.
    fn compare(&mut self, grants: &str, gates: [&Gate; 2], law: fn(Access, bool, bool) -> bool) -> usize {
        let mut admitted = 0;
        for _ in 0..ACCESSES {
            let path = path(&mut self.rng);
            for access in [Access::Read, Access::Write, Access::Move, Access::Exec] {
                let [a, b] = gates.map(|gate| verdict(gate, access, path.as_ref()));
                let holds = law(access, a == "admitted", b == "admitted");
                assert!(holds, "{}; {grants}; {access} {path}: {a}, {b}", self.description);
                admitted += usize::from(a == "admitted");
            }
        }
        admitted
    }

    fn compare_grants(&mut self, a: &str, b: &str, law: fn(Access, bool, bool) -> bool) -> usize {
        self.compare(&format!("{a} against {b}"), [&self.world.gate(a), &self.world.gate(b)], law)
    }
}

fn path(rng: &mut Rng) -> String {
    let mut names = vec![rng.choice(NAMES).unwrap()];
    names.extend(
        (0..rng.usize(..3)).map(|_| if rng.u8(..6) == 0 { ".." } else { rng.choice(NAMES).unwrap() }),
    );
    names.join("/")
}

fn for_each_scene(property: fn(&mut Scene) -> usize) {
    let admitted: usize = (0..SEEDS).map(|seed| property(&mut Scene::new(seed))).sum();
    let asked = SEEDS as usize * ACCESSES * 4;
    assert!((asked / 10..asked * 9 / 10).contains(&admitted), "{admitted} of {asked} admitted");
}

#[test]
fn a_deny_never_admits_more() {
    for_each_scene(|scene| {
        let (layer, deny) = (scene.layer(), scene.deny());
        scene.compare_grants(&format!("{layer} {deny}"), &layer, |_, with, without| !with || without)
    });
}

#[test]
fn a_stack_admits_what_all_its_layers_admit() {
    for_each_scene(|scene| {
        let (a, b) = (scene.layer(), scene.layer());
        let [first, second, stack] = [&a, &b, &format!("{a} | {b}")].map(|grant| scene.world.gate(grant));
        let mut admitted = 0;
        for _ in 0..ACCESSES {
            let path = path(&mut scene.rng);
            for access in [Access::Read, Access::Write, Access::Move, Access::Exec] {
                let admits = |gate: &Gate| gate.check(access, path.as_ref()).is_ok();
                let both = admits(&first) && admits(&second);
                assert_eq!(admits(&stack), both, "{}; {a} | {b}; {access} {path}", scene.description);
                admitted += usize::from(both);
            }
        }
        admitted
    });
}

#[test]
fn the_order_of_layers_and_rules_does_not_matter() {
    for_each_scene(|scene| {
        let grant = format!("{} | {} | {}", scene.layer(), scene.layer(), scene.layer());
        let reversed = grant.split(' ').rev().collect::<Vec<_>>().join(" ");
        scene.compare_grants(&grant, &reversed, |_, a, b| a == b)
    });
}

#[test]
fn the_met_table_equals_the_stack_for_files_and_admits_no_more_commands() {
    for_each_scene(|scene| {
        let grant = format!("{} | {}", scene.layer(), scene.layer());
        let stack = scene.world.gate(&grant);
        let met = Gate::load(&[Grant::from(stack.table())], &scene.world.context()).unwrap();
        scene.compare(&grant, [&met, &stack], |access, met, stack| {
            met == stack || (access == Access::Exec && stack)
        })
    });
}
