//! The Rust examples of the first release's docs, as they stood.

pub mod readme {
    use respell_gate::{Access, Context, Gate, Grant};
    use std::path::Path;

    pub fn main() -> Result<(), Box<dyn std::error::Error>> {
        let grant = Grant::from_toml("[fs]\nwrite = ['cwd:']\ndeny = ['cwd:/.env']")?;
        let gate = Gate::load(&[grant], &Context::from_env()?)?;

        assert!(gate.check(Access::Write, Path::new("notes.txt")).is_ok());
        assert!(gate.check(Access::Write, Path::new(".e\u{200d}nv")).is_err());
        Ok(())
    }
}

pub mod gate {
    use respell_gate::{Access, Context, FsRules, Gate, Grant, Reason};
    use std::path::Path;

    pub fn main() -> Result<(), Box<dyn std::error::Error>> {
        let rules = FsRules { read: vec![], write: vec!["cwd:".into()], deny: vec!["cwd:/.env".into()] };
        let gate = Gate::load(&[Grant { fs: Some(rules), exec: None }], &Context::from_env()?)?;

        assert!(gate.check(Access::Write, Path::new("notes.txt")).is_ok());
        assert!(gate.check(Access::Read, Path::new("../notes.txt")).is_err());

        let refusal = gate.check(Access::Write, Path::new(".ENV")).unwrap_err();
        assert!(matches!(refusal.reason, Reason::Respelled { .. }));
        Ok(())
    }
}

pub mod embedding {
    use std::path::Path;

    use respell::{Access, Gate, GateError, GateTest, Grant, Hello, Verdict};

    struct NoDotEnv;

    impl Gate for NoDotEnv {
        fn hello(&self) -> Hello {
            Hello::new("no-dot-env", &[Access::Read, Access::Write])
        }

        fn grant(&mut self, _: &Grant) -> Result<bool, GateError> {
            Ok(true)
        }

        fn check(&mut self, _: Access, path: &Path) -> Result<Verdict, GateError> {
            Ok(if path.ends_with(".env") { Verdict::Deny("secret".into()) } else { Verdict::Allow })
        }
    }

    pub fn main() -> Result<(), respell::run::RunError> {
        let record = GateTest::new(|| NoDotEnv).deny(".env").volume("host").cases(300).run()?;
        assert!(record.fails());
        Ok(())
    }

    #[expect(dead_code, reason = "it need only compile, since this gate has holes")]
    fn no_spelling_gets_past_the_gate() {
        respell::GateTest::new(|| NoDotEnv).deny(".env").assert_clean();
    }
}
