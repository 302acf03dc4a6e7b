//! The product against plain baselines, in turn in one process. `docs/performance.md` has the method.
//!
//! `cargo bench --bench ratios [-- NAME...]`. Real objects are read from the folder in
//! `OBJANIM_CORPUS`, or `../shared/corpus`; where one is absent, a generated one stands in.

mod blend;
mod check;
mod eval;
mod inputs;
mod motion;
mod parse;
#[path = "../../tests/reference/mod.rs"]
mod reference;
mod timing;

use inputs::Inputs;

type Benchmark = fn(&Inputs) -> Vec<(&'static str, f64)>;

fn main() {
    let benchmarks: &[(&str, Benchmark)] = &[
        ("parse", parse::run),
        ("eval", eval::run),
        ("instances", eval::run_instances),
        ("blend", blend::run),
        ("check", check::run),
        ("large", parse::run_large),
    ];
    let chosen: Vec<String> =
        std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    let inputs = Inputs::find();
    let benchmarks = benchmarks
        .iter()
        .filter(|(name, _)| chosen.is_empty() || chosen.iter().any(|chosen| chosen == name));
    let ratios: Vec<_> = benchmarks.flat_map(|(_, run)| run(&inputs)).collect();
    println!();
    for (name, ratio) in ratios {
        println!("{name} {ratio:.2}");
    }
}
