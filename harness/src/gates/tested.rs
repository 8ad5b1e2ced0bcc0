//! The gate that a run tests.

use std::sync::Arc;
use std::time::Duration;

use respell_corpus::generate::programs::Interface;
use respell_corpus::{Access, Name};
use respell_model::gate::{BlindSpot, FAULTS, Mutation};
use respell_reports::record::GateInfo;
use respell_reports::text::inert;

use super::external::External;
use super::programs::{BadTemplate, PerformingGate, Program, ProgramSession, ProgramUnderTest};
use super::session::GateSession;
use super::{ADAPTERS, Adapter, BadDeny, Gate, GateError, Hello, Production, Scope, Session, Witnesses};
use crate::peer::CommandLine;

/// So many characters of a gate's name or version are kept.
const LONGEST_LABEL: usize = 60;

/// The gate under test. Each worker opens its own instance.
pub(crate) struct GateUnderTest {
    pub(crate) info: GateInfo,
    pub(crate) strictness: Strictness,
    pub(crate) origin: Origin,
    pub(crate) scope: Scope,
    open: Box<Opener>,
}

/// What a gate is held to, beyond holes and controls.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Strictness {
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
    /// A program that makes accesses itself, or a hook. This makes an instance of it.
    Program(Arc<ProgramOpener>),
    /// A type in the user's own program, which is therefore not `respell`.
    Embedded,
}

type Opener = dyn Fn(&Scope) -> Result<Box<dyn Session>, GateError> + Sync;

type ProgramOpener = dyn Fn(&Scope) -> Result<Box<dyn Program>, GateError> + Send + Sync;

/// An id that names no gate.
#[derive(Debug, thiserror::Error)]
#[error(
    "unknown gate '{0}'; the ids are production, reference, {adapters}, and those that `respell selftest \
     --list` prints. For a gate of your own, use --gate-cmd",
    adapters = ADAPTERS.each_ref().map(|adapter| adapter.id).join(", ")
)]
pub struct UnknownGate(String);

impl GateUnderTest {
    /// The built-in gate with this id.
    pub fn built_in(id: &str) -> Result<Self, UnknownGate> {
        let model = |mutation: Mutation| Box::new(move |_: &Scope| Ok(Box::new(mutation) as _));
        let planted = FAULTS.iter().find(|fault| fault.id == id).map(|fault| fault.mutation);
        let wrong = planted.or_else(|| BlindSpot::named(id).map(Mutation::blind_to));
        let (strictness, origin, open): (_, _, Box<Opener>) = match wrong {
            Some(mutation) => (Strictness::Planted, Origin::Model, model(mutation)),
            None if id == "reference" => (Strictness::Exact, Origin::Model, model(Mutation::NONE)),
            None if id == "production" => (
                Strictness::Exact,
                Origin::Production,
                Box::new(|scope| session(Production::default(), scope)),
            ),
            None => return Err(UnknownGate(id.into())),
        };
        Ok(Self::new(Hello::built_in(id), strictness, origin, open))
    }

    /// The reference gate, as it looks for witnesses.
    pub fn witnessing(witnesses: Witnesses) -> Self {
        let open = Box::new(move |_: &Scope| Ok(Box::new(witnesses.clone()) as _));
        Self::new(Hello::built_in("reference"), Strictness::Planted, Origin::Model, open)
    }

    /// Whether `--gate` knows this id.
    pub fn is_known(id: &str) -> bool {
        Self::built_in(id).is_ok() || Adapter::named(id).is_some()
    }

    /// The gate that a command speaks the protocol for. It has `timeout` for each answer.
    pub(crate) fn command(line: &CommandLine, timeout: Duration) -> Result<Self, GateError> {
        let (words, first) = (line.clone(), External::start(line.command(), timeout)?);
        let (mut hello, performs) = (checked(first.hello(), false)?, first.performs);
        if !performs {
            let open = move |scope: &Scope| session(External::start(words.command(), timeout)?, scope);
            return Ok(Self::new(hello, Strictness::Foreign, Origin::Command(line.clone()), Box::new(open)));
        }
        (hello.bytes, hello.layers) = (false, false);
        hello.accesses.retain(|access| matches!(access, Access::Read | Access::Write));
        let open = move |scope: &Scope| {
            Ok(Box::new(PerformingGate::new(words.clone(), timeout, scope.clone())) as _)
        };
        Ok(Self::of_program(hello, Interface::Protocol, Arc::new(open)))
    }

    /// A program with a deny list inside it.
    pub(crate) fn program(program: &ProgramUnderTest, timeout: Duration) -> Result<Self, BadTemplate> {
        program.open(timeout)?;
        let ((interface, accesses), program) = (program.kind.interface(), program.clone());
        let hello = Hello {
            version: program.command.to_string(),
            denies: false,
            ..Hello::new(program.kind.flag(), accesses)
        };
        Ok(Self::of_program(hello, interface, Arc::new(move |_| Ok(program.open(timeout)?))))
    }

    fn of_program(hello: Hello, interface: Interface, open: Arc<ProgramOpener>) -> Self {
        let origin = Origin::Program(open.clone());
        let open = move |scope: &Scope| Ok(Box::new(ProgramSession::new(open(scope)?, interface)) as _);
        let mut tested = Self::new(hello, Strictness::Foreign, origin, Box::new(open));
        tested.scope.program = Some(interface);
        tested
    }

    /// The gate behind an adapter, whose script is written out for as long as this lasts.
    pub(crate) fn adapter(adapter: &'static Adapter, timeout: Duration) -> Result<Self, GateError> {
        let scratch = respell_platforms::Scratch::new()?;
        std::fs::write(scratch.path().join(adapter.file), adapter.source)?;
        let command = move || adapter.command(&scratch.path().join(adapter.file));
        Self::foreign(Origin::Adapter(adapter), move || Ok(External::start(command(), timeout)?))
    }

    /// Someone else's gate, of which `open` makes an instance.
    pub(crate) fn foreign<G: Gate + 'static>(
        origin: Origin,
        open: impl Fn() -> Result<G, GateError> + Sync + 'static,
    ) -> Result<Self, GateError> {
        let hello = checked(open()?.hello(), matches!(origin, Origin::Adapter(_)))?;
        Ok(Self::new(hello, Strictness::Foreign, origin, Box::new(move |scope| session(open()?, scope))))
    }

    fn new(hello: Hello, strictness: Strictness, origin: Origin, open: Box<Opener>) -> Self {
        let [id, version] = [&hello.name, &hello.version]
            .map(|text| inert(&String::from_iter(text.chars().take(LONGEST_LABEL))));
        let is_told_denies = !matches!(origin, Origin::Command(_) | Origin::Program(_) | Origin::Embedded);
        let scope = Scope {
            hello,
            own_denies: vec![],
            patterns: vec![],
            program: None,
            is_told_denies,
            is_foreign: strictness == Strictness::Foreign,
        };
        Self { info: GateInfo { id, version }, strictness, origin, scope, open }
    }

    /// The same gate, tested on these denied names alone.
    pub(crate) fn denying(mut self, names: &[Name]) -> Result<Self, BadDeny> {
        names.iter().try_for_each(|name| self.scope.deny(name))?;
        Ok(self)
    }

    /// Whether it starts a program for each grant or check.
    pub(crate) fn is_slow(&self) -> bool {
        matches!(self.origin, Origin::Adapter(_))
    }

    pub(crate) fn open(&self) -> Result<Box<dyn Session>, GateError> {
        (self.open)(&self.scope)
    }
}

fn checked(mut hello: Hello, is_adapter: bool) -> Result<Hello, GateError> {
    if hello.accesses.is_empty() || !hello.allows && !hello.denies {
        return Err("its hello leaves nothing to test: it needs an access, and allows or denies".into());
    }
    // `replay` must not take it for the gate that already has that id.
    if !is_adapter && GateUnderTest::is_known(&hello.name) {
        hello.name.insert_str(0, "your-");
    }
    Ok(hello)
}

fn session(gate: impl Gate + 'static, scope: &Scope) -> Result<Box<dyn Session>, GateError> {
    Ok(Box::new(GateSession(Box::new(gate), scope.clone())))
}
