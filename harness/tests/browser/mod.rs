//! Headless Chromium, driven over its DevTools pipe.

use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

use respell_platforms::Skip;
use serde_json::{Value, json};
use tempfile::TempDir;

const TIMEOUT: Duration = Duration::from_secs(180);
const FLAGS: &str = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking \
    --disable-component-update --disable-sync --disable-features=BackForwardCache --remote-debugging-pipe";

pub struct Browser {
    child: Child,
    messages: Receiver<Value>,
    session: Option<Value>,
    calls: u64,
    has_loaded: bool,
    /// Exceptions, console output, and requests for anything but a local file.
    pub complaints: Vec<Value>,
    _profile: TempDir,
}

impl Browser {
    pub fn start() -> Result<Self, Skip> {
        let runs =
            |name: &&str| Command::new(name).arg("--version").output().is_ok_and(|it| it.status.success());
        let program = ["chromium", "google-chrome"].into_iter().find(runs);
        let program = program.ok_or(Skip::new("chromium is not on PATH", "install chromium"))?;
        let profile = TempDir::new().unwrap();
        // Chromium reads descriptor 3 and writes 4.
        let mut child = Command::new("sh")
            .args(["-c", r#"exec "$0" "$@" 3<&0 4>&1 >/dev/null 2>&1"#, program])
            .args(FLAGS.split_whitespace())
            .args(rustix::process::geteuid().is_root().then_some("--no-sandbox"))
            .arg(format!("--user-data-dir={}", profile.path().display()))
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let (sender, messages) = mpsc::channel();
        let mut output = BufReader::new(child.stdout.take().unwrap()).split(0).map_while(Result::ok);
        std::thread::spawn(move || {
            output.try_for_each(|it| sender.send(serde_json::from_slice(&it).unwrap()))
        });

        let mut browser = Self {
            child,
            messages,
            session: None,
            calls: 0,
            has_loaded: false,
            complaints: vec![],
            _profile: profile,
        };
        let tab = browser.call("Target.createTarget", json!({ "url": "about:blank" }))["targetId"].take();
        let mut attached = browser.call("Target.attachToTarget", json!({ "targetId": tab, "flatten": true }));
        browser.session = Some(attached["sessionId"].take());
        for domain in ["Page", "Runtime", "Log", "Network"] {
            browser.call(&format!("{domain}.enable"), json!({}));
        }
        Ok(browser)
    }

    pub fn open(&mut self, file: &Path) {
        self.has_loaded = false;
        self.call("Page.navigate", json!({ "url": format!("file://{}", file.display()) }));
        self.wait_for_page();
    }

    /// Waits until an expression is true.
    pub fn wait_for(&mut self, expression: &str) {
        let started = Instant::now();
        while self.evaluate(expression) != true {
            assert!(started.elapsed() < TIMEOUT, "{expression}");
            std::thread::sleep(Duration::from_millis(20));
        }
    }

    /// Chooses the option with this text.
    pub fn choose(&mut self, filter: &str, text: &str) {
        let choice = format!("const it = document.querySelector('select[name={filter}]')");
        let option = format!("[...it.options].find(option => option.text === {}).value", json!(text));
        self.evaluate(&format!(
            "{{ {choice}; it.value = {option}; it.dispatchEvent(new Event('change', {{ bubbles: true }})); }}"
        ));
    }

    /// Runs a script that leads to another page, and waits for that.
    pub fn leave_by(&mut self, script: &str) {
        self.has_loaded = false;
        self.evaluate(script);
        self.wait_for_page();
    }

    fn wait_for_page(&mut self) {
        while !self.has_loaded {
            self.receive();
        }
    }

    pub fn evaluate(&mut self, expression: &str) -> Value {
        let mut reply =
            self.call("Runtime.evaluate", json!({ "expression": expression, "returnByValue": true }));
        assert!(reply["exceptionDetails"].is_null(), "{expression}: {reply}");
        reply["result"]["value"].take()
    }

    /// The text of each visible element that a selector finds.
    pub fn texts(&mut self, selector: &str) -> Vec<String> {
        let found = format!("[...document.querySelectorAll({})]", json!(selector));
        let texts =
            self.evaluate(&format!("{found}.filter(it => it.checkVisibility()).map(it => it.textContent)"));
        serde_json::from_value(texts).unwrap()
    }

    /// Types over what a field holds.
    pub fn type_into(&mut self, selector: &str, text: &str) {
        self.evaluate(&format!(
            "{{ const it = document.querySelector({}); it.focus(); it.select(); }}",
            json!(selector)
        ));
        self.call("Input.insertText", json!({ "text": text }));
    }

    pub fn call(&mut self, method: &str, params: Value) -> Value {
        self.calls += 1;
        let mut request = json!({ "id": self.calls, "method": method, "params": params });
        if let Some(session) = &self.session {
            request["sessionId"] = session.clone();
        }
        self.child.stdin.as_ref().unwrap().write_all(format!("{request}\0").as_bytes()).unwrap();
        loop {
            let mut message = self.receive();
            if message["id"] == self.calls {
                assert!(message["error"].is_null(), "{method}: {message}");
                return message["result"].take();
            }
        }
    }

    fn receive(&mut self) -> Value {
        let message = self.messages.recv_timeout(TIMEOUT).expect("Chromium answers");
        let is_remote = message["params"]["request"]["url"]
            .as_str()
            .is_some_and(|url| url.starts_with("http") && !url.starts_with("http://127.0.0.1:"));
        match message["method"].as_str().unwrap_or_default() {
            "Page.loadEventFired" => self.has_loaded = true,
            "Runtime.exceptionThrown" | "Runtime.consoleAPICalled" | "Log.entryAdded" => {
                self.complaints.push(message.clone())
            }
            _ if is_remote => self.complaints.push(message.clone()),
            _ => {}
        }
        message
    }
}

impl Drop for Browser {
    /// Chromium ends, with its children, when its pipe closes.
    fn drop(&mut self) {
        drop(self.child.stdin.take());
        let _ = self.child.wait();
    }
}
