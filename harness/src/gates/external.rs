//! The harness's end of the protocol: a gate that is another program.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use serde::de::DeserializeOwned;

use super::protocol::{Answer, Question, Taken, line};
use super::{Access, Gate, GateError, Grant, Hello, Verdict};
use crate::peer::{Peer, PeerError};

pub(super) struct External {
    peer: Peer,
    hello: Hello,
}

impl External {
    pub fn start(command: Command, timeout: Duration) -> Result<Self, PeerError> {
        let mut peer = Peer::start(command, timeout)?;
        Ok(Self { hello: ask(&mut peer, &Question::HELLO)?, peer })
    }
}

fn ask<T: DeserializeOwned>(peer: &mut Peer, question: &Question) -> Result<T, PeerError> {
    let lines = [line(question)];
    peer.send(&lines);
    peer.receive(&lines[0])
}

impl Gate for External {
    fn hello(&self) -> Hello {
        self.hello.clone()
    }

    fn grant(&mut self, grant: &Grant) -> Result<bool, GateError> {
        Ok(matches!(ask(&mut self.peer, &Question::Grant(grant.into()))?, Taken::Yes { .. }))
    }

    fn check(&mut self, access: Access, path: &Path) -> Result<Verdict, GateError> {
        Ok(ask::<Answer>(&mut self.peer, &Question::Check { access, path: path.into() })?.into())
    }

    fn check_all(&mut self, checks: &[(Access, PathBuf)]) -> Result<Vec<Verdict>, GateError> {
        let lines: Vec<String> = checks.iter().map(|check| line(&Question::check(check))).collect();
        if !lines.is_empty() {
            self.peer.send(&lines);
        }
        lines.iter().map(|request| Ok(self.peer.receive::<Answer>(request)?.into())).collect()
    }
}
