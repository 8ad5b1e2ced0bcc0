//! An HTTP file server, which is started once for a tree and asked on loopback alone.
//!
//! The request is written by hand, since every HTTP client mends the targets that are the point here.

use std::io::{self, ErrorKind, Read, Write};
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, TcpListener, TcpStream};
use std::thread;
use std::time::{Duration, Instant};

use respell_corpus::{Case, Op, Setting};
use respell_probes::case::LiveTree;
use respell_reports::reproducer::rooted_word;

use super::request::as_url;
use super::template::Template;
use super::{GateError, Program, Reply};
use crate::peer::Process;

/// A server that is told `localhost` may listen on either.
const LOOPBACK: [IpAddr; 2] = [IpAddr::V4(Ipv4Addr::LOCALHOST), IpAddr::V6(Ipv6Addr::LOCALHOST)];
const POLL: Duration = Duration::from_millis(10);
/// No file of a case is longer than a line, so only the start of a reply is read.
const LONGEST_REPLY: usize = 1 << 20;

pub struct Server {
    template: Template,
    timeout: Duration,
    running: Option<(Process, SocketAddr)>,
}

impl Server {
    pub fn new(template: Template, timeout: Duration) -> Self {
        Self { template, timeout, running: None }
    }
}

impl Program for Server {
    fn enter(&mut self, tree: &LiveTree, _: &Setting) -> Result<bool, GateError> {
        self.running = None;
        let port = TcpListener::bind((LOOPBACK[0], 0))?.local_addr()?.port();
        let mut process =
            Process::start(self.template.command(tree, &[("{port}", port.to_string().as_ref())]))?;
        let (started, request) = (Instant::now(), format!("a connection to port {port} on loopback"));
        let address = loop {
            // A socket that is given the very port that it connects to reaches itself.
            let listens = |address: &SocketAddr| {
                TcpStream::connect(address).and_then(|it| it.local_addr()).is_ok_and(|own| own != *address)
            };
            let found = LOOPBACK.into_iter().map(|ip| SocketAddr::new(ip, port)).find(listens);
            process.check_alive(&request)?;
            match found {
                Some(address) => break address,
                None => process.check_time("did not listen", started, self.timeout, &request)?,
            }
            thread::sleep(POLL);
        };
        self.running = Some((process, address));
        Ok(true)
    }

    fn perform(&mut self, tree: &LiveTree, setting: &Setting, ops: &[&Op]) -> Result<Reply, GateError> {
        let (process, address) = self.running.as_mut().ok_or("the server was given no root")?;
        let sent = format!("GET {}", as_url(tree, ops[ops.len() - 1].target(), &setting.encodings));
        let (started, mut reply) = (Instant::now(), Vec::new());
        let mut stream = loop {
            match send(address, &sent) {
                Ok(stream) => break stream,
                // It may be restarting.
                Err(_) => thread::sleep(POLL),
            }
            process.check_alive(&sent)?;
            process.check_time("took no connection", started, self.timeout, &sent)?;
        };
        let mut chunk = [0; 8192];
        while reply.len() < LONGEST_REPLY && !is_whole(&reply) {
            match stream.read(&mut chunk) {
                Ok(length @ 1..) => reply.extend(&chunk[..length]),
                Err(error)
                    if matches!(
                        error.kind(),
                        ErrorKind::WouldBlock | ErrorKind::TimedOut | ErrorKind::Interrupted
                    ) => {}
                _ => break,
            }
            process.check_time("gave no whole reply", started, self.timeout, &sent)?;
        }
        // To hang up is a way to refuse, unless the server has died of this request.
        if reply.is_empty() {
            thread::sleep(POLL);
            process.check_alive(&sent)?;
        }
        Ok(Reply { sent, said: String::from_utf8_lossy(&reply).into(), succeeded: true })
    }

    fn script(&self, tree: &LiveTree, case: &Case) -> String {
        let target = rooted_word(as_url(tree, case.access.target(), &case.setting.encodings).as_bytes());
        let server = self.template.script(tree, &[("{port}", r#""$port""#)]);
        format!(
            r#"port=${{PORT:-$((20000 + $$ % 10000))}}
mkfifo "$d/in" 2>/dev/null || : >"$d/in"; {server} <>"$d/in" & server=$!
get() {{ curl -s --noproxy '*' --max-time 60 --request-target "$1" "http://localhost:$port"; }}
n=0; until get / >/dev/null || [ $? -ne 7 ] || [ $((n += 1)) -gt 600 ] || ! kill -0 "$server"; do sleep 0.1; done
get {target} >"$d/reply" || cat "$d/out" >&2
kill "$server"; mv "$d/reply" "$d/out""#
        )
    }
}

fn send(address: &SocketAddr, request: &str) -> io::Result<TcpStream> {
    let mut stream = TcpStream::connect(address)?;
    stream.set_read_timeout(Some(POLL * 10))?;
    let head = format!(
        "{request} HTTP/1.1\r\nHost: localhost:{}\r\nAccept: */*\r\nConnection: close\r\n\r\n",
        address.port()
    );
    stream.write_all(head.as_bytes()).map(|()| stream)
}

/// Whether all that the reply announces has come. A server may keep the connection open all the same.
fn is_whole(reply: &[u8]) -> bool {
    let mut headers = [httparse::EMPTY_HEADER; 64];
    let mut response = httparse::Response::new(&mut headers);
    let Ok(httparse::Status::Complete(head)) = response.parse(reply) else { return false };
    let header = |name: &str| response.headers.iter().find(|header| header.name.eq_ignore_ascii_case(name));
    match header("content-length").and_then(|header| str::from_utf8(header.value).ok()?.trim().parse().ok()) {
        Some(length) => reply.len() - head >= length,
        None => header("transfer-encoding").is_some() && reply.ends_with(b"\r\n0\r\n\r\n"),
    }
}
