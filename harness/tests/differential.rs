//! The production gate against the reference gate, and against the kernel, on cases that aim at nothing.
#![cfg(target_os = "linux")]

mod wild;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use respell::run::{Cases, Request, run};

fn seeded(cases: u32) -> ProptestConfig {
    let usual = ProptestConfig::default();
    let cases = if std::env::var_os("PROPTEST_CASES").is_some() { usual.cases } else { cases };
    ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        max_shrink_iters: 200,
        ..usual
    }
}

fn bytes() -> impl Strategy<Value = Vec<u8>> {
    prop::collection::vec(any::<u8>(), 600)
}

proptest! {
    #![proptest_config(seeded(1000))]

    #[test]
    fn production_equals_reference(bytes in bytes()) {
        wild::assert_gates_agree(&wild::scenario(&bytes).unwrap());
    }
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn production_admits_nothing_that_the_kernel_shows_to_be_forbidden(bytes in bytes()) {
        let mut scenario = wild::scenario(&bytes).unwrap();
        scenario.setting.grant.iter_mut().for_each(|layer| layer.exec = None);
        for access in 0..scenario.accesses.len() {
            let cases = Cases::Saved(Box::new(scenario.case(access)));
            let request = Request { volumes: vec!["host".into()], sandboxes: Some(vec![]), cases, ..Request::default() };
            match run(&request, &()) {
                Ok(record) => prop_assert!(!record.fails(), "{:?}", record.findings),
                Err(error) => prop_assert!(error.to_string().contains("leads out"), "{error}"),
            }
        }
    }
}
