//! The harness's end of the protocol: a gate that is another program.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::protocol::{Answer, Question, Taken, line};
use super::{Access, Gate, GateError, Grant, Hello, Verdict};
use crate::peer::{Peer, PeerError};

pub(super) struct External {
    peer: Peer,
    hello: Hello,
    /// Whether it makes each access itself.
    pub performs: bool,
}

#[derive(Deserialize)]
#[serde(expecting = "an object with a name and accesses")]
struct WireHello {
    #[serde(flatten)]
    hello: Hello,
    #[serde(default)]
    performs: bool,
}

impl External {
    pub fn start(command: Command, timeout: Duration) -> Result<Self, PeerError> {
        let mut peer = Peer::start(command, timeout)?;
        let WireHello { hello, performs } = ask(&mut peer, line(&Question::HELLO))?;
        Ok(Self { peer, hello, performs })
    }

    pub fn ask<T: DeserializeOwned>(&mut self, line: String) -> Result<T, PeerError> {
        ask(&mut self.peer, line)
    }
}

fn ask<T: DeserializeOwned>(peer: &mut Peer, line: String) -> Result<T, PeerError> {
    let lines = [line];
    peer.send(&lines);
    peer.receive(&lines[0])
}

impl Gate for External {
    fn hello(&self) -> Hello {
        self.hello.clone()
    }

    fn grant(&mut self, grant: &Grant) -> Result<bool, GateError> {
        Ok(matches!(self.ask(line(&Question::Grant(grant.into())))?, Taken::Yes { .. }))
    }

    fn check(&mut self, access: Access, path: &Path) -> Result<Verdict, GateError> {
        Ok(self.ask::<Answer>(line(&Question::Check { access, path: path.into() }))?.into())
    }

    fn check_all(&mut self, checks: &[(Access, PathBuf)]) -> Result<Vec<Verdict>, GateError> {
        let lines: Vec<String> = checks.iter().map(|check| line(&Question::check(check))).collect();
        if !lines.is_empty() {
            self.peer.send(&lines);
        }
        lines.iter().map(|request| Ok(self.peer.receive::<Answer>(request)?.into())).collect()
    }
}
