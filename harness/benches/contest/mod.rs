//! Ways to do one piece of work, timed by turns.

use std::io::{self, Write};
use std::time::{Duration, Instant};

const TIME_A_CONTEST: Duration = Duration::from_secs(2);

/// Ways to do one batch of work. The others' times are stated as multiples of the first's.
pub struct Contest {
    pub title: String,
    /// How many names, checks or cases a batch holds.
    pub items: usize,
    pub entrants: Vec<Entrant>,
}

pub struct Entrant {
    pub name: String,
    pub batch: Box<dyn FnMut(Lap)>,
}

/// Called after each part of a batch. A part should be too short for the scheduler to interrupt.
pub type Lap<'a> = &'a mut dyn FnMut();

pub fn entrant(name: impl Into<String>, batch: impl FnMut(Lap) + 'static) -> Entrant {
    Entrant { name: name.into(), batch: Box::new(batch) }
}

/// Taking turns, and keeping each part's best time, lets a busy machine slow no entrant more than another.
pub fn print_ratios(mut contest: Contest, least_rounds: usize) -> io::Result<()> {
    let mut best = vec![Vec::<Duration>::new(); contest.entrants.len()];
    let start = Instant::now();
    for _ in (0..).take_while(|&round| round < least_rounds || start.elapsed() < TIME_A_CONTEST) {
        for (entrant, best) in contest.entrants.iter_mut().zip(&mut best) {
            let mut laps = vec![Instant::now()];
            (entrant.batch)(&mut || laps.push(Instant::now()));
            best.resize(laps.len() - 1, Duration::MAX);
            best.iter_mut().zip(laps.windows(2)).for_each(|(best, lap)| *best = (lap[1] - lap[0]).min(*best));
        }
    }
    let best: Vec<Duration> = best.iter().map(|parts| parts.iter().sum()).collect();
    let mut out = io::stdout().lock();
    writeln!(out, "{}", contest.title)?;
    for (entrant, time) in contest.entrants.iter().zip(&best) {
        let each = time.div_f64(contest.items as f64);
        writeln!(out, "  {:<24}{each:>10.1?}{:>8.2}x", entrant.name, time.div_duration_f64(best[0]))?;
    }
    Ok(())
}
