//! Times two pieces of work in turn, so that a machine that drifts slows both alike.

use std::time::{Duration, Instant};

const ROUNDS: usize = 21;
const ROUND: Duration = Duration::from_millis(10);

fn seconds_each(work: &mut impl FnMut(), times: u32) -> f64 {
    let start = Instant::now();
    (0..times).for_each(|_| work());
    start.elapsed().as_secs_f64() / f64::from(times)
}

fn times_per_round(work: &mut impl FnMut()) -> u32 {
    work();
    (ROUND.as_secs_f64() / seconds_each(work, 2)).ceil() as u32
}

fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

/// Prints the median time of each, divided by `units`, and returns the ratio of the two.
pub fn compare(
    label: &str,
    units: usize,
    mut baseline: impl FnMut(),
    mut product: impl FnMut(),
) -> f64 {
    let times = (times_per_round(&mut baseline), times_per_round(&mut product));
    let rounds = (0..ROUNDS)
        .map(|_| (seconds_each(&mut baseline, times.0), seconds_each(&mut product, times.1)));
    let (baseline, product) = rounds.unzip();
    let [baseline, product] = [baseline, product].map(|times| median(times) * 1e6 / units as f64);
    println!("  {label:<44} {baseline:>11.3} us {product:>11.3} us {:>7.2}x", baseline / product);
    baseline / product
}

pub fn heading(title: &str) {
    println!("\n{title:<46} {:>14} {:>14} {:>8}", "baseline", "objanim", "ratio");
}

pub fn geometric_mean(ratios: impl Iterator<Item = f64>) -> f64 {
    let logs: Vec<f64> = ratios.map(f64::ln).collect();
    (logs.iter().sum::<f64>() / logs.len() as f64).exp()
}
