//! Each format, cut short and damaged at random. The seeds are fixed.

use rayon::prelude::*;

use crate::folder::Folder;
use crate::formats::FORMATS;

const ROUNDS: u64 = 12;
const WORDS: [&str; 10] =
    ["-1", "0", "1e30", "-1e308", "1e-30", "nan", "4294967295", "", "\u{1b}[2J", "\u{e9}["];

fn damaged(sample: &[u8], seed: u64) -> Vec<u8> {
    let (mut rng, mut bytes) = (fastrand::Rng::with_seed(seed), sample.to_vec());
    let at = rng.usize(..bytes.len());
    let end = rng.usize(at..bytes.len().min(at + 80));
    match seed % 6 {
        0 => bytes.truncate(at),
        1 => (0..4).for_each(|_| bytes[rng.usize(..sample.len())] = rng.u8(..)),
        2 => drop(bytes.drain(at..end)),
        3 => drop(bytes.splice(at..at, sample[at..end].repeat(3))),
        // A number is replaced, which most often leaves a file that can be read.
        _ => {
            let start = at + sample[at..].iter().position(u8::is_ascii_digit).unwrap_or(0);
            let length = sample[start..]
                .iter()
                .take_while(|byte| byte.is_ascii_digit() || **byte == b'.')
                .count();
            bytes.splice(start..start + length, WORDS[rng.usize(..WORDS.len())].bytes());
        }
    }
    bytes
}

#[test]
fn every_sample_is_read_without_an_error() {
    let folder = Folder::samples();
    for command in FORMATS
        .iter()
        .filter(|format| format.0 != "every_directive.obj")
        .flat_map(|format| format.1)
    {
        let outcome = folder.run(command);
        let differs = command.starts_with("diff") && outcome.status == 1 && outcome.err.is_empty();
        assert!(outcome.status == 0 || differs, "{command}: {outcome:?}");
    }
}

#[test]
fn the_fuzzers_readers_take_a_sample_and_refuse_another_kind_of_file() {
    let folder = Folder::samples();
    let read = |name| objanim::fuzzing::read(&folder.path().join(name));
    for name in ["rig.toml", "plugin.toml", "arm.gltf", "pack/Earth nav data/packed.dsf"] {
        assert_eq!(read(name), Ok(()), "{name}");
        folder.file(name, folder.read("objects/paint.png"));
        assert!(read(name).is_err(), "{name}");
    }
}

#[test]
fn a_damaged_file_never_crashes_a_command_or_reaches_the_terminal() {
    FORMATS.par_iter().zip(0..FORMATS.len()).for_each(|(&(file, commands), index)| {
        let folder = Folder::samples();
        let sample = folder.read(file);
        for seed in (0..ROUNDS).map(|round| index as u64 * ROUNDS + round) {
            folder.file(file, damaged(&sample, seed));
            for command in commands {
                let outcome = folder.run(command);
                let said = outcome.out.clone() + &outcome.err;
                let is_orderly =
                    outcome.status == 0 || (1..=2).contains(&outcome.status) && !said.is_empty();
                let is_text = !said.contains(|letter: char| letter.is_control() && letter != '\n');
                assert!(is_orderly && is_text, "{file}, seed {seed}, {command}: {outcome:?}");
            }
        }
    });
}
