//! What users stored with an earlier release keeps working.
//!
//! Each `tests/release/format-N` holds a file of each format that a release added or extended, and `expected` what
//! that release printed for them. The first two are commits 5356c52 and 8cbaa76. None of these is ever regenerated.

use std::path::Path;

use serde_json::Value;

use crate::folder::{Folder, run_in};

/// The wording of these fields may change between releases.
const PROSE: [&str; 5] = ["message", "help", "expected", "actual", "see"];

/// Asserts that `now` has every field of `released`, with the same value. It may have more fields.
fn assert_kept(released: &Value, now: &Value, place: &str) {
    match (released, now) {
        (Value::Object(released), Value::Object(now)) => {
            for (key, value) in released {
                let place = format!("{place}.{key}");
                let kept = now.get(key).unwrap_or_else(|| panic!("{place} is gone"));
                if !PROSE.contains(&key.as_str()) {
                    assert_kept(value, kept, &place);
                }
            }
        }
        (Value::Array(released), Value::Array(now)) => {
            assert_eq!(released.len(), now.len(), "the length of {place}");
            for (index, (released, now)) in released.iter().zip(now).enumerate() {
                assert_kept(released, now, &format!("{place}[{index}]"));
            }
        }
        (Value::Number(released), Value::Number(now)) => {
            let difference = released.as_f64().unwrap() - now.as_f64().unwrap();
            assert!(difference.abs() < 1e-4, "{place} was {released}, and is {now}");
        }
        (Value::String(released), Value::String(now)) => {
            assert_eq!(*released, now.replace('\\', "/"), "{place}");
        }
        _ => assert_eq!(released, now, "{place}"),
    }
}

fn documents(json: &str) -> Value {
    serde_json::Deserializer::from_str(json).into_iter::<Value>().map(Result::unwrap).collect()
}

#[test]
fn each_stored_format_gives_the_result_that_it_gave() {
    for line in std::fs::read_to_string("tests/release/commands.txt").unwrap().lines() {
        let mut words = line.split_whitespace();
        let folder = format!("tests/release/format-{}", words.next().unwrap());
        let name = words.next().unwrap();
        let outcome = run_in(folder.as_ref(), words.chain(["--format", "json"]));
        let released = std::fs::read_to_string(format!("tests/release/expected/{name}.json"));
        assert!(!outcome.out.is_empty(), "{name}: {}", outcome.err);
        assert_kept(&documents(&released.unwrap()), &documents(&outcome.out), name);
    }
}

/// The name and the `extras` of each node and each clip.
fn extras(path: &Path) -> Value {
    let bytes = std::fs::read(path).unwrap();
    let json: Value = serde_json::from_slice(&gltf::Glb::from_slice(&bytes).unwrap().json).unwrap();
    let items = ["nodes", "animations"].into_iter().flat_map(|list| json[list].as_array().unwrap());
    items.map(|item| serde_json::json!([item["name"], item["extras"]])).collect()
}

#[test]
fn an_exported_glb_keeps_its_extras() {
    let (folder, samples) = (Folder::new(), std::path::absolute("tests/release/format-1").unwrap());
    assert_eq!(folder.run_on("export {} -o door.glb", samples.join("plane.acf")).status, 0);
    let [mut released, now] =
        [&samples, folder.path()].map(|folder| extras(&folder.join("door.glb")));
    // This clip ended where its hide does, so its part was never seen.
    released[15][1]["to"] = 1.0.into();
    assert_kept(&released, &now, "extras");
}

#[test]
fn a_glb_with_a_record_comes_back_byte_for_byte_and_stored_outputs_are_still_known() {
    let (folder, stored) = (Folder::new(), std::path::absolute("tests/release/format-3").unwrap());
    assert_eq!(folder.run_on("export {} -o gear.obj", stored.join("gear.glb")).status, 0);
    assert!(folder.read("gear.obj") == std::fs::read("tests/release/format-2/gear.obj").unwrap());
    for name in ["gear.glb", "objanim-baseline.json"] {
        folder.file(name, std::fs::read(stored.join(name)).unwrap());
    }
    for command in
        ["export gear.obj -o gear.glb", "check gear.obj --write-baseline objanim-baseline.json"]
    {
        let outcome = folder.run(command);
        assert_eq!(outcome.status, 0, "{outcome:?}");
    }
}
