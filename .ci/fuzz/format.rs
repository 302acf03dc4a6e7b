//! Replaces the sample that `FORMAT` names, and runs each command that reads it. With `READER` in place of
//! `FORMAT`, it runs only the readers of a file of that name.

#![no_main]

#[path = "../../tests/cli/formats.rs"]
mod formats;

use std::sync::LazyLock;

/// The file, and its commands unless it is only read.
static FORMAT: LazyLock<(String, Option<&[&str]>)> = LazyLock::new(|| {
    let folder = tempfile::tempdir().unwrap().keep();
    formats::lay_out(concat!(env!("CARGO_MANIFEST_DIR"), "/../..").as_ref(), &folder);
    std::env::set_current_dir(folder).unwrap();
    if let Ok(name) = std::env::var("READER") {
        return (name, None);
    }
    let name = std::env::var("FORMAT").expect("FORMAT names a sample");
    let format = formats::FORMATS.iter().find(|(sample, _)| *sample == name);
    (name, Some(format.expect("FORMAT names a sample").1))
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let (file, commands) = &*FORMAT;
    std::fs::write(file, bytes).unwrap();
    let Some(commands) = commands else {
        objanim::fuzzing::read(file.as_ref()).ok();
        return;
    };
    for command in *commands {
        objanim::cli::main(["objanim"].into_iter().chain(command.split(' ')));
    }
});
