//! `objanim export`, from a GLB back to its object.

use std::path::Path;

use objanim::glam::Quat;
use rayon::prelude::*;
use serde_json::{Value, json};

use crate::folder::{Folder, corpus, own};

const DOOR: &str = "ATTR_LOD 0 100; ANIM_begin; ANIM_trans 1 0 0 1 0 0; ANIM_hide 0 0.5 a/shown; ANIM_keyframe_loop 2; \
    ANIM_rotate 0 1 0 0 15 0 2 a/door; ATTR_manip_drag_axis hand 1 0 0 0 1 a/door Open it; ATTR_manip_wheel 0.1; \
    TRIS 0 3; LIGHT_NAMED lamp 0 1 0; ANIM_end; ATTR_manip_none; TRIS 0 3; ATTR_LOD 100 900; TRIS 0 3";

/// Gives the object back and forth, with an edit to the GLB's JSON and its buffer in between.
/// Returns the report.
fn round_trip(
    folder: &Folder,
    path: impl AsRef<Path>,
    edit: impl Fn(&mut Value, &mut Vec<u8>),
) -> Value {
    folder.run_on("export {} -o a.glb", path);
    let bytes = folder.read("a.glb");
    let glb = gltf::Glb::from_slice(&bytes).unwrap();
    let (mut json, mut buffer) =
        (serde_json::from_slice(&glb.json).unwrap(), glb.bin.unwrap_or_default().to_vec());
    edit(&mut json, &mut buffer);
    if !buffer.is_empty() {
        json["buffers"] = json!([{ "uri": "a.bin", "byteLength": buffer.len() }]);
    }
    folder.file("a.gltf", json.to_string()).file("a.bin", buffer);
    folder.run("export a.gltf -o back.obj --format json").json()
}

/// After the edit, the door must be alike to one in which `old` has become `new`.
#[track_caller]
fn assert_edit(edit: impl Fn(&mut Value, &mut Vec<u8>), old: &str, new: &str) -> Value {
    let folder = Folder::new();
    assert!(DOOR.contains(old));
    folder.object("door.obj", DOOR).object("expected.obj", &DOOR.replacen(old, new, 1));
    let report = round_trip(&folder, "door.obj", edit);
    let compared = folder.run("diff expected.obj back.obj --appearance");
    assert_eq!(
        compared.status,
        0,
        "{}\n{}",
        compared.out,
        String::from_utf8_lossy(&folder.read("back.obj"))
    );
    report
}

fn node<'a>(json: &'a mut Value, name: &str) -> &'a mut Value {
    json["nodes"].as_array_mut().unwrap().iter_mut().find(|node| node["name"] == name).unwrap()
}

fn door_clip(json: &mut Value) -> &mut Value {
    json["animations"]
        .as_array_mut()
        .unwrap()
        .iter_mut()
        .find(|clip| clip["name"] == "a/door")
        .unwrap()
}

fn add_accessor(
    json: &mut Value,
    buffer: &mut Vec<u8>,
    numbers: &[f32],
    (kind, width): (&str, usize),
) -> usize {
    let views = json["bufferViews"].as_array_mut().unwrap();
    views.push(json!({ "buffer": 0, "byteOffset": buffer.len(), "byteLength": 4 * numbers.len() }));
    buffer.extend(numbers.iter().flat_map(|number| number.to_le_bytes()));
    let accessor = json!({ "bufferView": views.len() - 1, "componentType": 5126, "type": kind, "count": numbers.len() / width });
    let accessors = json["accessors"].as_array_mut().unwrap();
    accessors.push(accessor);
    accessors.len() - 1
}

/// Each key has its seconds and its degrees about Y.
fn turning(json: &mut Value, buffer: &mut Vec<u8>, keys: &[(f32, f32)]) -> Value {
    let turns: Vec<_> =
        keys.iter().flat_map(|key| Quat::from_rotation_y(key.1.to_radians()).to_array()).collect();
    let input =
        add_accessor(json, buffer, &Vec::from_iter(keys.iter().map(|key| key.0)), ("SCALAR", 1));
    json!({ "input": input, "output": add_accessor(json, buffer, &turns, ("VEC4", 4)) })
}

#[test]
fn an_untouched_object_comes_back_line_for_line() {
    let folder = Folder::new();
    let lines = "VLINE 0 0 0 1 0 0; VLINE 1 0 0 0 1 0; VLINE 0 1 0 0 0 1; VLIGHT 0 0 0 1 1 1; POINT_COUNTS 3 3 1 3";
    folder.object(
        "door.obj",
        &format!("{lines}; {DOOR}; IF NOT SCENERY_SHADOWS; TRIS 0 3; ENDIF; LINES 0 2; LIGHTS 0 1"),
    );
    assert_eq!(round_trip(&folder, "door.obj", |_, _| {})["left_out"], json!([]));
    assert_eq!(folder.run("diff door.obj back.obj --appearance").status, 0);
    let [old, new] = ["door.obj", "back.obj"].map(|name| {
        let object = objanim::Object::parse(folder.read(name)).unwrap();
        let is_counted =
            |line: &String| ["TRIS", "LINES", "POINT_"].iter().any(|start| line.starts_with(start));
        Vec::from_iter(
            object
                .statements()
                .map(|line| line.to_string())
                .map(|line| if is_counted(&line) { line[..4].into() } else { line }),
        )
    });
    assert_eq!(old, new);
}

#[test]
fn an_edited_key_wins_over_the_stored_one() {
    let edit = |json: &mut Value, buffer: &mut Vec<u8>| {
        let sampler = turning(json, buffer, &[(0.0, 0.0), (1.0, 40.0), (4.0, 15.0)]);
        door_clip(json)["samplers"][0] = sampler;
    };
    let table = "ANIM_rotate_begin 0 1 0 a/door; ANIM_rotate_key 0 0; ANIM_rotate_key 0.5 40; ANIM_rotate_key 2 15; ANIM_rotate_end";
    let report = assert_edit(edit, "ANIM_rotate 0 1 0 0 15 0 2 a/door", table);
    assert_eq!(report["counts"]["edited motions"], 1);
}

#[test]
fn a_clip_may_be_lengthened_or_renamed_and_a_deleted_one_is_reported() {
    let turn = "ANIM_rotate 0 1 0 0 15 0 2 a/door";
    let lengthen = |json: &mut Value, buffer: &mut Vec<u8>| {
        let sampler = turning(json, buffer, &[(0.0, 0.0), (4.0, 15.0), (8.0, 90.0)]);
        door_clip(json)["samplers"][0] = sampler;
    };
    let table = "ANIM_rotate_begin 0 1 0 a/door; ANIM_rotate_key 0 0; ANIM_rotate_key 2 15; ANIM_rotate_key 4 90; ANIM_rotate_end";
    assert_edit(lengthen, turn, table);
    assert_edit(
        |json, _| door_clip(json)["name"] = "a/gate".into(),
        turn,
        "ANIM_rotate 0 1 0 0 15 0 1 a/gate",
    );
    let report = assert_edit(|json, _| door_clip(json)["channels"] = json!([]), turn, turn);
    assert!(report["left_out"].to_string().contains("`a/door`"), "{report}");
}

#[test]
fn nodes_that_were_moved_or_deleted_are_followed() {
    assert_edit(
        |json, _| node(json, "door:15")["translation"] = json!([1, 2, 0]),
        "ANIM_trans 1 0 0 1 0 0",
        "ANIM_trans 1 2 0 1 2 0",
    );
    assert_edit(
        |json, _| node(json, "tris:22")["translation"] = json!([0, 0, 3]),
        "ATTR_manip_none; TRIS 0 3",
        "ATTR_manip_none; ANIM_begin; ANIM_trans 0 0 3 0 0 3; TRIS 0 3; ANIM_end",
    );
    assert_edit(
        |json, _| node(json, "light:19")["translation"] = json!([5, 1, 0]),
        "lamp 0 1 0",
        "lamp 5 1 0",
    );
    assert_edit(
        |json, _| node(json, "light:19")["extras"] = json!({}),
        "LIGHT_NAMED lamp 0 1 0; ",
        "",
    );
}

#[test]
fn a_new_mesh_is_drawn_and_a_new_clip_named_after_a_dataref_moves_it() {
    let edit = |json: &mut Value, buffer: &mut Vec<u8>| {
        let (mesh, number) =
            (node(json, "tris:22")["mesh"].clone(), json["nodes"].as_array().unwrap().len());
        json["nodes"]
            .as_array_mut()
            .unwrap()
            .push(json!({ "name": "fan", "mesh": mesh, "translation": [0, 4, 0] }));
        json["scenes"][0]["nodes"].as_array_mut().unwrap().push(number.into());
        let keys = Vec::from_iter((0..=6).map(|key| (1.0 + key as f32, 120.0 * key as f32)));
        for name in ["a/fan=0..10", "Action"] {
            let channel = json!({ "sampler": 0, "target": { "node": number, "path": "rotation" } });
            let clip = json!({ "name": name, "samplers": [turning(json, buffer, &keys)], "channels": [channel] });
            json["animations"].as_array_mut().unwrap().push(clip);
        }
    };
    let fan = "ATTR_LOD 0 100; ANIM_begin; ANIM_trans 0 4 0 0 4 0; ANIM_rotate 0 1 0 0 720 0 10 a/fan; TRIS 0 3; ANIM_end";
    let report = assert_edit(edit, "ATTR_LOD 0 100", fan);
    assert!(report["left_out"].to_string().contains("`Action`"), "{report}");
}

/// Takes out what the first format's `extras` lacked.
fn as_first_format(json: &mut Value, _: &mut Vec<u8>) {
    for extras in json["nodes"]
        .as_array_mut()
        .unwrap()
        .iter_mut()
        .filter_map(|node| node["extras"].as_object_mut())
    {
        extras.retain(|key, _| !["text", "exported", "origin", "span"].contains(&key.as_str()));
    }
}

#[test]
fn a_glb_of_the_first_format_comes_back_as_far_as_it_can() {
    for name in ["landing_gear.obj", "windmill.obj", "altimeter.obj"] {
        let folder = Folder::new();
        let text = std::fs::read_to_string(own(name)).unwrap();
        let nearest = text
            .split("ATTR_LOD")
            .take(2)
            .collect::<Vec<_>>()
            .join("#")
            .replace("ATTR_manip_wheel", "#");
        let report = round_trip(folder.file("old.obj", nearest), "old.obj", as_first_format);
        assert!(report["left_out"].to_string().contains("older GLB"));
        let compared = folder.run("diff old.obj back.obj");
        assert_eq!(compared.status, 0, "{name}: {}", compared.out);
    }
    let (folder, released) =
        (Folder::new(), std::path::absolute("tests/release/format-1/door.glb").unwrap());
    assert_eq!(folder.run_on("export {} -o door.obj", released).status, 0);
    assert!(objanim::Object::parse(folder.read("door.obj")).unwrap().animations().len() > 0);
}

#[test]
fn edited_keys_of_a_hide_are_listed_as_lost() {
    let folder = Folder::new();
    folder.object("flag.obj", "ANIM_begin; ANIM_hide 0 0.5 a/shown; TRIS 0 3; ANIM_end");
    assert_eq!(round_trip(&folder, "flag.obj", |_, _| {})["left_out"], json!([]));
    let report = round_trip(&folder, "flag.obj", |json, buffer| {
        let input = add_accessor(json, buffer, &[0.0, 0.5], ("SCALAR", 1));
        let output = add_accessor(json, buffer, &[0.0, 0.0, 0.0, 1.0, 1.0, 1.0], ("VEC3", 3));
        json["animations"][0]["samplers"][0] =
            json!({ "input": input, "output": output, "interpolation": "STEP" });
    });
    assert!(report["left_out"][0].as_str().unwrap().contains("show and hide"), "{report}");
}

#[test]
fn a_part_that_is_hidden_over_all_its_bounds_is_seen_in_its_clip() {
    let folder = Folder::new();
    folder.object("a.obj", "ANIM_begin; ANIM_hide 0 0.5 a/b; TRIS 0 3; ANIM_end");
    round_trip(&folder, "a.obj", |json, _| assert_eq!(json["animations"][0]["extras"]["to"], 1.0));
}

#[test]
#[ignore = "needs ../shared/corpus"]
fn each_sound_real_object_comes_back_alike() {
    let is_sound = |path: &&std::path::PathBuf| {
        objanim::Object::open(path)
            .is_ok_and(|object| !object.has_errors() && object.animations().len() > 0)
    };
    let paths = corpus();
    let sound = Vec::from_iter(paths.iter().filter(is_sound));
    assert!(sound.len() > 10);
    sound.into_par_iter().for_each(|path| {
        let (folder, path) = (Folder::new(), std::path::absolute(path).unwrap());
        // A copy has no textures beside it, which would only take time.
        folder.file("old.obj", std::fs::read(&path).unwrap());
        let report = round_trip(&folder, "old.obj", |_, _| {});
        assert_eq!(report["counts"]["edited motions"], 0, "{path:?}");
        assert!(!report["left_out"].to_string().contains("edited"), "{path:?}: {report}");
        let compared = folder.run("diff old.obj back.obj");
        assert_eq!(compared.status, 0, "{path:?}: {}", compared.out);
    });
}
