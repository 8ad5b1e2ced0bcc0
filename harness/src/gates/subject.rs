//! The gate that a run tests.

use std::time::Duration;

use respell_corpus::{Name, Setting};
use respell_model::gate::{FAULTS, Mutation};
use respell_probes::case::Site;
use respell_reports::record::GateInfo;
use respell_reports::text::inert;

use super::external::External;
use super::{ADAPTERS, Adapter, BadDeny, Effect, Fit, Gate, GateError, Grant, Hello, Production, Session};
use crate::peer::CommandLine;

/// So many characters of a gate's name or version are kept.
const LONGEST_LABEL: usize = 60;

/// The gate under test. Each worker opens its own instance.
pub struct Subject {
    pub(crate) info: GateInfo,
    pub(crate) standing: Standing,
    pub(crate) origin: Origin,
    pub(crate) fit: Fit,
    maker: Maker,
}

/// What a gate is held to, beyond holes and controls.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Standing {
    /// Every verdict of the reference gate, and the witnesses of residuals.
    Exact,
    /// This project's order of precedence.
    Planted,
    /// Nothing more.
    Foreign,
}

/// Where a gate comes from.
pub(crate) enum Origin {
    Production,
    /// The reference gate, or a fault planted in it.
    Model,
    /// It starts a program for each grant or check, so it is slow.
    Adapter(&'static Adapter),
    Command(CommandLine),
    /// A type in the user's own program, which is therefore not `respell`.
    Embedded,
}

type Opener = dyn Fn() -> Result<Box<dyn Gate>, GateError> + Sync;

enum Maker {
    Model(Mutation),
    Live(Box<Opener>),
}

/// An id that names no gate.
#[derive(Debug, thiserror::Error)]
#[error(
    "unknown gate '{0}'; the ids are production, reference, {adapters}, and those that `respell selftest \
     --list` prints. For a gate of your own, use --gate-cmd",
    adapters = ADAPTERS.each_ref().map(|adapter| adapter.id).join(", ")
)]
pub struct UnknownGate(String);

impl Subject {
    /// The built-in gate with this id.
    pub fn built_in(id: &str) -> Result<Self, UnknownGate> {
        let (standing, origin, maker) = match id {
            "production" => (
                Standing::Exact,
                Origin::Production,
                Maker::Live(Box::new(|| Ok(Box::new(Production::default())))),
            ),
            "reference" => (Standing::Exact, Origin::Model, Maker::Model(Mutation::NONE)),
            _ => {
                let fault =
                    FAULTS.iter().find(|fault| fault.id == id).ok_or_else(|| UnknownGate(id.into()))?;
                (Standing::Planted, Origin::Model, Maker::Model(fault.mutation))
            }
        };
        Ok(Self::new(Hello::built_in(id), standing, origin, maker))
    }

    /// Whether `--gate` knows this id.
    pub fn is_known(id: &str) -> bool {
        Self::built_in(id).is_ok() || Adapter::named(id).is_some()
    }

    /// The gate that a command speaks the protocol for. It has `patience` for each answer.
    pub(crate) fn command(line: &CommandLine, patience: Duration) -> Result<Self, GateError> {
        let words = line.clone();
        let open = move || Ok(Box::new(External::start(words.command(), patience)?) as _);
        Self::foreign(Origin::Command(line.clone()), Box::new(open))
    }

    /// The gate behind an adapter, whose script is written out for as long as the subject lasts.
    pub(crate) fn adapter(adapter: &'static Adapter, patience: Duration) -> Result<Self, GateError> {
        let scratch = respell_platforms::Scratch::new()?;
        std::fs::write(scratch.path().join(adapter.file), adapter.source)?;
        let command = move || adapter.command(&scratch.path().join(adapter.file));
        Self::foreign(
            Origin::Adapter(adapter),
            Box::new(move || Ok(Box::new(External::start(command(), patience)?))),
        )
    }

    /// A gate in this process, of which `open` makes an instance.
    pub(crate) fn embedded<G: Gate + 'static>(
        open: impl Fn() -> G + Sync + 'static,
    ) -> Result<Self, GateError> {
        Self::foreign(Origin::Embedded, Box::new(move || Ok(Box::new(open()))))
    }

    fn foreign(origin: Origin, open: Box<Opener>) -> Result<Self, GateError> {
        let mut hello = open()?.hello();
        if hello.accesses.is_empty() || !hello.allows && !hello.denies {
            return Err("its hello leaves nothing to test: it needs an access, and allows or denies".into());
        }
        // `replay` must not take it for the gate that already has that id.
        if !matches!(origin, Origin::Adapter(_)) && Self::is_known(&hello.name) {
            hello.name.insert_str(0, "your-");
        }
        Ok(Self::new(hello, Standing::Foreign, origin, Maker::Live(open)))
    }

    fn new(hello: Hello, standing: Standing, origin: Origin, maker: Maker) -> Self {
        let [id, version] = [&hello.name, &hello.version]
            .map(|text| inert(&String::from_iter(text.chars().take(LONGEST_LABEL))));
        Self {
            info: GateInfo { id, version },
            standing,
            origin,
            fit: Fit { hello, own_denies: vec![] },
            maker,
        }
    }

    /// The same gate, tested on these denied names alone.
    pub(crate) fn denying(mut self, names: &[Name]) -> Result<Self, BadDeny> {
        names.iter().try_for_each(|name| self.fit.deny(name))?;
        Ok(self)
    }

    /// Whether it starts a program for each grant or check.
    pub(crate) fn is_slow(&self) -> bool {
        matches!(self.origin, Origin::Adapter(_))
    }

    /// The grant of a setting whose tree stands at `site`, as this gate is told it.
    pub(crate) fn grant_at(&self, site: &Site, setting: &Setting) -> Grant {
        let mut grant = Grant::at(site, setting);
        if !self.fit.own_denies.is_empty() && matches!(self.origin, Origin::Command(_) | Origin::Embedded) {
            grant.layers.clear();
        }
        let allows = self.fit.hello.allows;
        for layer in grant.layers.iter_mut().filter(|_| self.standing == Standing::Foreign) {
            if let Some(fs) = &mut layer.fs {
                // That write confers read is this project's own rule, so it is spelled out for others.
                fs.read.retain(|path| allows && !fs.write.contains(path));
                fs.write.retain(|_| allows);
                fs.read.extend(fs.write.iter().cloned());
            }
            layer
                .exec
                .iter_mut()
                .for_each(|rules| rules.retain(|rule| allows || rule.effect == Effect::Deny));
        }
        grant
    }

    pub(crate) fn open(&self) -> Result<Session<'_>, GateError> {
        Ok(match &self.maker {
            Maker::Model(mutation) => Session::Model(*mutation),
            Maker::Live(open) => Session::Live(open()?, self),
        })
    }
}
