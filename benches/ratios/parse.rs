//! Parsing, against a loop that reads only the vertex and index tables.

use std::hint::black_box;

use objanim::Object;

use crate::inputs::{ANIMATED, Inputs, LARGE, huge};
use crate::timing::{compare, geometric_mean, heading};

pub fn baseline(text: &str) -> (Vec<f32>, Vec<u32>) {
    let mut numbers = Vec::new();
    let mut indices = Vec::new();
    for line in text.lines() {
        let mut words = line.split_ascii_whitespace();
        match words.next() {
            Some("VT") => numbers.extend(words.take(8).map_while(|word| word.parse::<f32>().ok())),
            Some("IDX" | "IDX10") => {
                indices.extend(words.map_while(|word| word.parse::<u32>().ok()))
            }
            _ => {}
        }
    }
    (numbers, indices)
}

pub fn run(inputs: &Inputs) -> Vec<(&'static str, f64)> {
    heading("parse, one thread, file read included");
    let ratios = ANIMATED.iter().chain([&LARGE]).map(|file| {
        let (label, path) = inputs.get(file);
        let plain = || baseline(&std::fs::read_to_string(&path).unwrap());
        let ((numbers, indices), object) = (plain(), Object::open(&path).unwrap());
        let rows = object.vertices().iter().map(|vertex| {
            [&vertex.position.to_array()[..], &vertex.normal.to_array(), &vertex.uv.to_array()]
                .concat()
        });
        assert!(
            rows.flatten().eq(numbers) && object.indices() == indices,
            "{label} reads differently"
        );
        compare(&label, 1, || drop(black_box(plain())), || drop(black_box(Object::open(&path))))
    });
    vec![("parse", geometric_mean(ratios))]
}

pub fn run_large(_: &Inputs) -> Vec<(&'static str, f64)> {
    let small = huge(10);
    let large = huge(100);
    let open = |file| drop(black_box(Object::open(file).unwrap()));
    let alone = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
    heading("one object of 100 MB");
    let threads =
        compare("one thread, against all", 1, || alone.install(|| open(&large)), || open(&large));
    let linear = compare(
        "ten of 10 MB, against it",
        1,
        || (0..10).for_each(|_| open(&small)),
        || open(&large),
    );
    vec![("large-threads", threads), ("large-linear", linear)]
}
