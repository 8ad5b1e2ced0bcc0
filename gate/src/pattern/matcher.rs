//! Many patterns, matched against the keys of a path's names.

use smallvec::{SmallVec, smallvec};

use super::component::{Component, compile};
use super::prefilter::{Candidates, Prefilter, SLACK};
use super::syntax::Part;
use crate::key::deny::with_owners;

/// Comes after each component's code.
const END: u8 = 0xff;
/// The code of `**`.
const ANY_DEPTH: &[u8] = &[0xfe];

/// One pattern, compiled.
#[derive(Debug)]
pub struct Program(Box<[u8]>);

/// What a pattern makes of a path.
#[derive(Clone, Copy, Default)]
pub struct Progress {
    /// The most leading names that it matches.
    pub depth: Option<usize>,
    /// Whether it could match something below the path.
    pub goes_on: bool,
    /// Whether it goes on because of the last name, as `**/.git/config` does after `.git`.
    pub names_last: bool,
}

impl Program {
    pub fn new(parts: &[Part]) -> Self {
        let mut code = Vec::new();
        for part in parts {
            match part {
                Part::AnyDepth => code.extend(ANY_DEPTH),
                _ => compile(part, &mut code),
            }
            code.push(END);
        }
        // `a/**` is what lies in `a`, and not `a` itself.
        if parts.last() == Some(&Part::AnyDepth) {
            compile(&Part::Wildcard(b"*".into()), &mut code);
            code.push(END);
        }
        Self(code.into())
    }

    /// `None` stands for `**`.
    fn components(&self) -> impl Iterator<Item = Option<Component<'_>>> {
        let codes = self.0.split_inclusive(|&byte| byte == END).map(|code| &code[..code.len() - 1]);
        codes.map(|code| (code != ANY_DEPTH).then(|| Component::new(code)))
    }

    fn run(&self, keys: &[&[u8]]) -> Progress {
        let (mut progress, mut took_last) = (Progress::default(), false);
        // How many names the components so far can have matched, in order.
        let mut depths: SmallVec<[usize; 16]> = smallvec![0];
        for component in self.components() {
            let Some(&least) = depths.first() else { break };
            progress.names_last |= took_last;
            let Some(component) = component else {
                (depths, progress.goes_on) = ((least..=keys.len()).collect(), true);
                continue;
            };
            progress.goes_on |= depths.last() == Some(&keys.len());
            depths.retain(|depth| {
                *depth += 1;
                keys.get(*depth - 1).is_some_and(|key| component.holds(key))
            });
            took_last = !component.matches_all() && depths.last() == Some(&keys.len());
        }
        Progress { depth: depths.last().copied(), ..progress }
    }
}

#[derive(Debug)]
pub struct Matcher {
    programs: Vec<Program>,
    prefilter: Prefilter,
}

impl Matcher {
    pub fn new(programs: Vec<Program>) -> Self {
        let required =
            |program: &Program| program.components().flatten().flat_map(Component::required).collect();
        Self { prefilter: Prefilter::new(programs.iter().map(required)), programs }
    }

    /// Each pattern that matches some leading names, with the most that it matches.
    pub fn matches(&self, keys: &[&[u8]]) -> impl Iterator<Item = (usize, usize)> {
        let mut text: SmallVec<[u8; 256]> = smallvec![b'/'];
        for key in keys.iter().flat_map(|key| with_owners(key)) {
            text.extend_from_slice(key);
            text.push(b'/');
        }
        text.extend_from_slice(&[0; SLACK]);
        self.confirmed(self.candidates(&text), keys)
    }

    /// `text` has each key and each of its owners between slashes.
    pub(super) fn candidates(&self, text: &[u8]) -> Candidates {
        self.prefilter.candidates(text)
    }

    pub(super) fn confirmed(
        &self,
        candidates: Candidates,
        keys: &[&[u8]],
    ) -> impl Iterator<Item = (usize, usize)> {
        let depth = move |index: usize| Some((index, self.programs[index].run(keys).depth?));
        candidates.into_iter().filter_map(move |index| depth(index as usize))
    }

    /// The first pattern whose progress on a path is as `wanted`.
    pub fn find(&self, keys: &[&[u8]], wanted: fn(Progress) -> bool) -> Option<usize> {
        self.programs.iter().position(|program| wanted(program.run(keys)))
    }
}
