//! Replaces the sample that `FORMAT` names, and runs each command that reads it.

#![no_main]

#[path = "../../tests/cli/formats.rs"]
mod formats;

use std::sync::LazyLock;

static FORMAT: LazyLock<(&str, &[&str])> = LazyLock::new(|| {
    let folder = tempfile::tempdir().unwrap().keep();
    formats::lay_out(concat!(env!("CARGO_MANIFEST_DIR"), "/../..").as_ref(), &folder);
    std::env::set_current_dir(folder).unwrap();
    let name = std::env::var("FORMAT").expect("FORMAT names a sample");
    *formats::FORMATS.iter().find(|(sample, _)| *sample == name).expect("FORMAT names a sample")
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let (file, commands) = *FORMAT;
    std::fs::write(file, bytes).unwrap();
    for command in commands {
        objanim::cli::main(["objanim"].into_iter().chain(command.split(' ')));
    }
});
