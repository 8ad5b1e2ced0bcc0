//! The gate beside its peers.
//!
//! `cargo bench --bench gate -- ratios` runs each contest's entrants in turn, many times, and prints
//! the ratios of their best times. Any other arguments go to criterion, which tracks each entrant
//! against its own last run.

mod checks;
#[path = "../contest/mod.rs"]
mod contest;
mod icu4c;
mod keys;
mod names;
mod patterns;

use std::env;
use std::io;

use criterion::{Criterion, Throughput};

use contest::{Contest, Entrant, Lap, entrant, print_ratios};

fn main() -> io::Result<()> {
    let keys = keys::contests().into_iter().chain([keys::filter()]);
    let mut contests = keys.chain(checks::contests()).chain(patterns::contests());
    if env::args().any(|argument| argument == "ratios") {
        return contests.try_for_each(|contest| print_ratios(contest, 5));
    }
    let mut criterion = Criterion::default().sample_size(10).configure_from_args();
    for contest in contests {
        let mut group = criterion.benchmark_group(contest.title);
        group.throughput(Throughput::Elements(contest.items as u64));
        for Entrant { name, mut batch } in contest.entrants {
            group.bench_function(name, |bencher| bencher.iter(|| batch(&mut || ())));
        }
    }
    Ok(())
}
