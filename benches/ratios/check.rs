//! Every rule over a folder on all cores, against reading only its tables on one.

use std::hint::black_box;

use objanim::check::{Checker, Config};

use crate::inputs::Inputs;
use crate::parse::baseline;
use crate::timing::{compare, heading};

pub fn run(inputs: &Inputs) -> Vec<(&'static str, f64)> {
    let files =
        walkdir::WalkDir::new(inputs.folder()).into_iter().flatten().map(|entry| entry.into_path());
    let files: Vec<_> =
        files.filter(|path| path.extension().is_some_and(|ending| ending == "obj")).collect();
    let mut config = Config::default();
    config.xplane = Some(inputs.folder().with_file_name("xplane")).filter(|folder| folder.is_dir());
    heading("check, catalogues and file reads included");
    let ratio = compare(
        &format!("{} objects", files.len()),
        1,
        || {
            for path in &files {
                black_box(baseline(&String::from_utf8_lossy(&std::fs::read(path).unwrap())));
            }
        },
        || _ = black_box(Checker::new(config.clone()).unwrap().check(&[inputs.folder()])),
    );
    vec![("check", ratio)]
}
