//! `objanim diff`

use std::path::Path;

use objanim::Object;
use objanim::obj8::DrawKind;
use serde_json::{Value, json};

use crate::folder::{Folder, corpus, own};
use crate::shuffle::shuffled;

fn differences(folder: &Folder, old: impl AsRef<Path>) -> Vec<Value> {
    let outcome = folder.run_on("diff {} new.obj --format json", old);
    let found = outcome.json()["differences"].as_array().unwrap().clone();
    assert_eq!(outcome.status, i32::from(!found.is_empty()));
    found
}

fn between(old: &str, new: &str) -> Vec<Value> {
    let block = |body| format!("ANIM_begin; {body}; TRIS 0 3; ANIM_end");
    differences(
        Folder::new().object("old.obj", &block(old)).object("new.obj", &block(new)),
        "old.obj",
    )
}

fn assert_shuffle_is_alike(path: &Path) {
    let found =
        differences(Folder::new().file("new.obj", shuffled(&Object::open(path).unwrap())), path);
    assert!(found.is_empty(), "{}: {} such as {:#}", path.display(), found.len(), found[0]);
}

#[test]
fn a_shuffled_object_is_alike() {
    for name in
        ["landing_gear", "gear_handle", "windsock", "windmill", "altimeter", "beacon", "yoke"]
    {
        assert_shuffle_is_alike(own(&format!("{name}.obj")).as_ref());
    }
}

#[test]
#[ignore = "needs ../shared/corpus"]
fn each_real_object_is_alike_when_shuffled() {
    use rayon::prelude::*;
    let suits = |object: Object| {
        object.animations().len() > 0
            && object.draws().all(|draw| !matches!(draw.kind(), DrawKind::Lines | DrawKind::Lights))
    };
    corpus()
        .into_par_iter()
        .filter(|path| suits(Object::open(path).unwrap()))
        .for_each(|path| assert_shuffle_is_alike(&path));
}

#[test]
fn changed_motion_has_its_worst_distance_and_value() {
    let table = |keys: &str| {
        format!(
            "ANIM_trans_begin a/b; ANIM_trans_key {} 0 0; ANIM_trans_end",
            keys.replace(", ", " 0 0; ANIM_trans_key ")
        )
    };
    for (old, new, millimetres, at) in [
        // Between the keys, where both ends agree.
        (
            "ANIM_rotate 0 0 1 0 360 0 4 a/b".into(),
            "ANIM_rotate 0 0 1 0 720 0 4 a/b".to_owned(),
            2000.0,
            json!({ "a/b": 2.0 }),
        ),
        // Within the keys if they differ there, though they differ more beyond.
        (table("0 0, 2 1, 4 1"), table("0 0, 2 1"), 1000.0, json!({ "a/b": 4.0 })),
        // Only beyond them: one holds at 1 m, and the other goes on at 0.5 m for each unit.
        (table("0 0, 2 1, 2.0001 1"), table("0 0, 2 1"), 250.0, json!({ "a/b": 2.5 })),
        ("ANIM_trans 0 0 1 0 0 1".into(), "ANIM_trans 0 0 1.002 0 0 1.002".into(), 2.0, json!({})),
    ] {
        let found = between(&old, &new);
        assert!(found.len() == 1 && found[0]["kind"] == "motion", "{found:#?}");
        approx::assert_relative_eq!(
            found[0]["distance_mm"].as_f64().unwrap(),
            millimetres,
            max_relative = 0.01
        );
        approx::assert_abs_diff_eq!(
            found[0]["at"]["a/b"].as_f64().unwrap_or(9.0),
            at["a/b"].as_f64().unwrap_or(9.0),
            epsilon = 0.1
        );
    }
}

#[test]
fn each_kind_of_change_is_named() {
    const TURNS: [&str; 2] = ["ANIM_rotate 1 0 0 0 90 0 1 a/x", "ANIM_rotate 0 1 0 0 90 0 1 a/y"];
    for (old, new, says) in [
        (&*TURNS.join("; "), &*[TURNS[1], TURNS[0]].join("; "), "a/x = "),
        (
            "ANIM_hide 0 0 a/x; ANIM_hide 1 2 a/y",
            "ANIM_hide 0 0 a/x; ANIM_hide 1 3 a/y",
            "was shown and is hidden, at a/x = 1, a/y = 3",
        ),
        ("ANIM_hide 1 2 a/x[1]", "ANIM_hide 1 2 a/x[0]", "in place of a/x[1]"),
        (
            "ATTR_manip_delta hand 1 1 0 9 a/x; ATTR_manip_wheel 1",
            "ATTR_manip_delta hand 1 1 0 9 a/x",
            "`ATTR_manip_wheel 1`",
        ),
        ("ATTR_light_level 0 1 a/x", "ATTR_light_level 1 0 a/x", "has `ATTR_light_level 1 0 a/x`"),
        ("", "ATTR_draw_disable", "now has `ATTR_draw_disable`"),
        ("LIGHT_NAMED lamp 0 0 0", "", "`LIGHT_NAMED lamp 0 0 0` removed"),
        ("", "TRIS 0 3", "a part of 1 triangle added"),
        ("", "ANIM_rotate 0 1", "it has a new error"),
        (
            "",
            "IF NOT SCENERY_SHADOWS; ANIM_trans 0 1 0 0 1 0; ENDIF",
            "with `SCENERY_SHADOWS` off, it is 1000 mm",
        ),
        (
            "ANIM_rotate 0 1 0 0 360 0 1 a/x; ANIM_keyframe_loop 0.5",
            "ANIM_rotate 0 1 0 0 360 0 1 a/x",
            "2000 mm",
        ),
    ] {
        let found = between(old, new);
        assert!(
            found.iter().any(|change| change["message"].as_str().unwrap().contains(says)),
            "{says}: {found:#?}"
        );
    }
    let none = Vec::<Value>::new();
    assert_eq!(between("ANIM_hide 0 1 a/x; ANIM_hide 1 2 a/x[0]", "ANIM_hide 0 2 a/x"), none);
    assert_eq!(between("ANIM_trans 0 0 0 0 0 0", "ANIM_trans 0 0 0.0009 0 0 0.0009"), none);
}

/// Changes one line, and expects every difference to blame the animation that starts on `cause`.
fn assert_blamed(path: &Path, (line, from, to): (usize, &str, &str), cause: u32, kind: &str) {
    let mut lines: Vec<_> =
        String::from_utf8_lossy(&std::fs::read(path).unwrap()).lines().map(String::from).collect();
    assert!(lines[line - 1].contains(from), "{}", lines[line - 1]);
    lines[line - 1] = lines[line - 1].replace(from, to);
    let (found, object) = (
        differences(Folder::new().file("new.obj", lines.join("\n")), path),
        Object::open(path).unwrap(),
    );
    let carried = object
        .draws()
        .filter(|draw| draw.animations().any(|animation| animation.statement().line() == cause));
    let carried: Vec<_> = carried.map(|draw| draw.statement().line()).collect();
    assert!(found.iter().all(|change| change["old_causes"] == json!([cause])), "{found:#?}");
    assert!(
        found.iter().any(|change| change["kind"] == kind && change["old_lines"] == json!(carried)),
        "{carried:?} {found:#?}"
    );
}

#[test]
fn a_change_is_blamed_on_its_line_and_all_that_it_carries() {
    let text = std::fs::read_to_string("objs/landing_gear.obj").unwrap();
    let line = 1 + text.lines().position(|line| line.contains("key 0.5 0 1.8")).unwrap();
    assert_blamed(
        own("landing_gear.obj").as_ref(),
        (line, "-0.45", "-0.40"),
        line as u32 - 2,
        "motion",
    );
}

#[test]
#[ignore = "needs ../shared/corpus"]
fn the_usual_slips_in_real_objects_are_blamed_on_the_right_part() {
    let path = |name| std::path::absolute(format!("../shared/corpus/{name}.obj")).unwrap();
    for (name, edit, cause, kind) in [
        ("tu154/objects/gears", (46774, "-1.0000", "1.0000"), 46774, "motion"),
        ("tu154/objects/cockpit_windows", (7703, "ANIM_rotate_key", "#"), 7700, "motion"),
        ("tu154/tu154_cockpit", (19518, "prop_mode[0]", "prop_mode[1]"), 19518, "datarefs"),
        ("tu154/objects/gears", (46773, "-3.7393", "-3.7413"), 46773, "motion"),
        ("tu154/tu154_cockpit", (14392, "0.0 0.0", "0.0 1.0"), 14392, "visibility"),
    ] {
        assert_blamed(&path(name), edit, cause, kind);
    }
}

#[test]
fn folders_and_aircraft_are_compared_file_by_file() {
    let folder = Folder::new();
    for (name, z, turn) in [("old", 0, 90), ("new", 1, 80)] {
        folder.file(&format!("{name}/a.acf"), format!("I\n1200 Version\nACF\nP _obja/0/_v10_att_file_stl b.obj\nP _obja/0/_v10_att_z_acf_prt_ref {z}\n"));
        folder.object(
            &format!("{name}/objects/b.obj"),
            &format!("ANIM_begin; ANIM_rotate 0 0 1 0 {turn} 0 1 a/b; TRIS 0 3; ANIM_end"),
        );
    }
    folder
        .object("new/c.obj", "")
        .file("old/model.obj", "v 0 0 0\n")
        .file("new/model.obj", "v 1 0 0\n");
    let kinds = |line| {
        Vec::from_iter(
            folder.run(line).json()["differences"]
                .as_array()
                .unwrap()
                .iter()
                .map(|change| change["kind"].as_str().unwrap().to_owned()),
        )
        .join(" ")
    };
    assert_eq!(kinds("diff old/a.acf new/a.acf --format json"), "attachment motion");
    assert_eq!(kinds("diff old new --format json --tolerance 400"), "added uncompared");
    insta::assert_snapshot!(folder.run("diff old new").out.replace('\\', "/"));
    folder.run("diff old/objects/b.obj lost.obj").assert_tells(2, "lost.obj");
    folder.file("new/objects/b.obj", "v 0 0 0\n").run("diff old new").assert_tells(2, "Wavefront");
}

fn kinds(outcome: &crate::folder::Outcome) -> Value {
    outcome.json()["kinds"].clone()
}

/// One of the project's objects, with each vertex and each pivot of the top level moved by `place`.
fn reexported(name: &str, place: impl Fn([f64; 3]) -> [f64; 3], moves_pivots: bool) -> String {
    let mut depth = 0;
    let mut text = String::new();
    for line in std::fs::read_to_string(own(name)).unwrap().lines() {
        let mut words: Vec<String> = line.split_whitespace().map(String::from).collect();
        match words.first().map(String::as_str) {
            Some("VT") if !moves_pivots => {
                let moved = place([1, 2, 3].map(|index| words[index].parse().unwrap()));
                words.splice(1..4, moved.map(|number| number.to_string()));
            }
            Some("ANIM_begin") => depth += 1,
            Some("ANIM_end") => depth -= 1,
            _ => {}
        }
        // Each part gets a line of its own, so that no one line can be blamed for all.
        let [x, y, z] = place([0.0; 3]);
        let shift = format!("ANIM_trans {x} {y} {z} {x} {y} {z}");
        text += &match (words.first().map(String::as_str), depth) {
            (Some("ANIM_begin"), 1) if moves_pivots => format!("ANIM_begin\n{shift}\n"),
            (Some("TRIS"), 0) if moves_pivots => format!("ANIM_begin\n{shift}\n{line}\nANIM_end\n"),
            _ => words.join(" ") + "\n",
        };
    }
    text
}

#[test]
fn a_whole_model_that_was_moved_is_one_difference() {
    let folder = Folder::new();
    folder.file("new.obj", reexported("landing_gear.obj", |[x, y, z]| [x, y, z + 0.025], true));
    let found = differences(&folder, own("landing_gear.obj"));
    assert_eq!(found.len(), 1, "{found:#?}");
    assert!(found[0]["message"].as_str().unwrap().contains("moved by (0, 0, 25) mm"), "{found:#?}");
}

#[test]
fn a_wider_part_is_reshaped_and_has_a_position() {
    let folder = Folder::new();
    folder.file("new.obj", reexported("yoke.obj", |[x, y, z]| [1.05 * x, y, z], false));
    let found = differences(&folder, own("yoke.obj"));
    let is_reshaped =
        |difference: &Value| difference["kind"] == "reshaped" && difference["position"].is_array();
    assert!(!found.is_empty() && found.iter().all(is_reshaped), "{found:#?}");
    let text = folder.run_on("diff {} new.obj", own("yoke.obj")).out;
    assert!(text.trim_end().ends_with(&format!("({} reshaped).", found.len())), "{text}");
}

#[test]
fn one_new_attribute_on_many_parts_is_one_difference() {
    let parts = |line| {
        format!(
            "{line}; TRIS 0 3; ANIM_begin; ANIM_trans 0 0 1 0 0 2 0 1 a/b; {line}; TRIS 0 3; ANIM_end"
        )
    };
    let folder = Folder::new();
    folder.object("old.obj", &parts("")).object("new.obj", &parts("ATTR_light_level 0 1 a/lamp"));
    assert_eq!(
        kinds(&folder.run("diff old.obj new.obj --format json")),
        json!({ "light_level": 1 })
    );
}

#[test]
fn a_rename_is_no_motion_and_a_map_excuses_it() {
    let body = "ANIM_begin; ANIM_hide 2 3 @/x; ANIM_rotate 0 0 1 0 90 0 1 @/x[1]; ATTR_manip_command hand @/go; TRIS 0 3; ANIM_end";
    let folder = Folder::new();
    folder
        .object("old.obj", &body.replace('@', "a"))
        .object("new.obj", &body.replace('@', "b"))
        .file("map.txt", "a/ b/");
    assert_eq!(
        kinds(&folder.run("diff old.obj new.obj --format json")),
        json!({ "datarefs": 1, "manipulator": 1 })
    );
    assert_eq!(folder.run("diff old.obj new.obj --map map.txt --appearance").status, 0);
    assert_eq!(folder.run("diff new.obj old.obj --map map.txt").status, 1);
}

#[test]
fn appearance_notices_what_the_plain_comparison_lets_pass() {
    const SECOND: &str =
        "VT 0 0 1 0 0 1 0 0; VT 1 0 1 0 0 1 1 0; VT 0 1 1 0 0 1 0 1; IDX 3; IDX 5; IDX 4";
    let spin = |degrees| {
        format!("ANIM_begin; ANIM_rotate 0 0 1 0 {degrees} 0 1 a/time; TRIS 0 3; ANIM_end")
    };
    for (old, new, says) in [
        ("TRIS 0 3; TRIS 3 3", "TRIS 3 3; TRIS 0 3", Some("another order")),
        ("ATTR_no_blend; TRIS 0 3; TRIS 3 3", "ATTR_no_blend; TRIS 3 3; TRIS 0 3", None),
        ("TRIS 0 3; TRIS 3 3", "TRIS 0 6", None),
        (
            "GLOBAL_no_shadow; TRIS 0 3",
            "GLOBAL_no_shadow; ATTR_shadow; TRIS 0 3",
            Some("`ATTR_shadow`"),
        ),
        ("ATTR_new_in_13 1; TRIS 0 3", "ATTR_new_in_13 2; TRIS 0 3", Some("ATTR_new_in_13 2")),
        ("TEXTURE; TRIS 0 3", "TRIS 0 3", None),
        (
            "LIGHT_NAMED lamp 0 0 0",
            "ANIM_begin; ANIM_rotate 0 1 0 90 90; LIGHT_NAMED lamp 0 0 0; ANIM_end",
            Some("turned"),
        ),
        (&spin("360"), &spin("360.01"), Some("beyond the keys")),
    ] {
        let folder = Folder::new();
        folder
            .object("old.obj", &format!("{SECOND}; {old}"))
            .object("new.obj", &format!("{SECOND}; {new}"));
        assert_eq!(folder.run("diff old.obj new.obj").status, 0, "{new}");
        let strict = folder.run("diff old.obj new.obj --appearance");
        assert!(strict.out.contains(says.unwrap_or("no difference")), "{new}: {strict:?}");
    }

    let folder = Folder::new();
    for (side, pixels) in [("old", "red"), ("new", "blue")] {
        folder
            .object(&format!("{side}/a.obj"), "TEXTURE a.png; TRIS 0 3")
            .file(&format!("{side}/a.dds"), pixels);
    }
    assert_eq!(folder.run("diff old new").status, 0);
    assert!(folder.run("diff old new --appearance").out.contains("`a.png` has other contents"));
}

#[test]
fn a_difference_in_visibility_is_found_however_many_datarefs_it_needs() {
    // The part is seen only while all twenty datarefs are between 5 and 6.
    let gates = |last| {
        let hides = (0..20).map(|index| {
            format!(
                "ANIM_hide -1e9 5 a/x[{index}]; ANIM_hide {} 1e9 a/x[{index}]",
                if index == 19 { last } else { 6.0 }
            )
        });
        hides.collect::<Vec<_>>().join("; ").replace("1e9", "1000000000")
    };
    let found = between(&gates(6.0), &gates(6.5));
    assert!(found.len() == 1 && found[0]["kind"] == "visibility", "{found:#?}");
}

#[test]
fn a_modifier_after_manip_none_belongs_to_nobody_in_every_command() {
    const LEVER: &str = "ATTR_manip_drag_axis hand 0 0 1 0 1 a/x; TRIS 0 3; ATTR_manip_none";
    let folder = Folder::new();
    folder
        .object("old.obj", LEVER)
        .object("new.obj", &format!("{LEVER}; ATTR_axis_detented 0 1 0 0 1 a/lift"));
    assert_eq!(folder.run("diff old.obj new.obj").status, 0);
    assert_eq!(
        folder.run("info new.obj --format json").json()["objects"][0]["manipulators"][0]["datarefs"],
        json!(["a/x"])
    );
    assert!(folder.run("check new.obj").out.contains("stray-modifier"));
}

#[test]
fn lights_in_one_place_may_change_their_order() {
    let [dim, bright] = ["LIGHT_PARAM halo 0 1 0 0.2", "LIGHT_PARAM halo 0 1 0 0.9"];
    assert!(between(&format!("{dim}; {bright}"), &format!("{bright}; {dim}")).is_empty());
}

#[test]
fn what_was_not_listed_or_not_compared_is_counted() {
    for (name, [old, new], status, says) in [
        (
            "objects/a.obj",
            ["I\n800\nOBJ\nTEXTURE a.png", "I\n800\nOBJ"],
            0,
            "1 file with other differences",
        ),
        ("liveries/red/a.png", ["red", "blue"], 0, "1 file with other differences"),
        (
            "P.acf",
            ["I\n1200\nACF\ngen_LED a", "I\n1200\nACF\ngen_LED b"],
            0,
            "1 file with other differences",
        ),
        ("plugins/m.lua", ["x = 1", "x = 2"], 1, "1 uncompared"),
        ("airfoils/a.afl", ["1", "2"], 1, "1 uncompared"),
        ("plugins/m.lua", ["x = 1\n", "x = 1\r\n"], 0, "no difference"),
    ] {
        let [earlier, later] = [old, new].map(|content| {
            let folder = Folder::new();
            folder.aircraft("", &[]).file(&format!("plane/{name}"), content);
            folder
        });
        for path in ["plane", "plane/P.acf"] {
            let outcome = later.run_on(&format!("diff {{}} {path}"), earlier.path().join(path));
            assert!(outcome.status == status && outcome.out.contains(says), "{name}: {outcome:?}");
        }
    }
}

#[test]
fn the_letter_case_of_a_path_is_no_difference() {
    let folder = Folder::new();
    for side in ["old", "new"] {
        folder
            .object(&format!("{side}/a.obj"), "TEXTURE Wall.png")
            .file(&format!("{side}/wall.png"), "");
        folder.file(&format!("{side}/a.agp"), "A\n1000\nAG_POINT\nOBJECT A.obj\n");
    }
    assert_eq!(folder.run("check new --fix --format json").json()["fixed"], 2);
    assert!(folder.run("diff old new --appearance").out.contains("no difference"));
}

#[test]
fn a_manipulators_values_are_compared_as_closely_as_they_are_written() {
    let button = |value| format!("ATTR_manip_radio hand {value} a/b; TRIS 0 3");
    for (old, new, count) in
        [("121500", "121505", 1), ("0.0001", "0.0002", 1), ("0.333333", "0.33333334", 0)]
    {
        assert_eq!(between(&button(old), &button(new)).len(), count, "{old}");
    }
}

#[test]
fn a_texture_that_is_gone_from_an_aircraft_counts_when_one_object_is_compared() {
    let [old, new] = [Folder::new(), Folder::new()];
    for folder in [&old, &new] {
        folder.aircraft("TEXTURE a.png", &[]);
    }
    old.file("plane/objects/a.png", "red");
    let words = "diff {} plane/objects/a.obj --appearance";
    let outcome = new.run_on(words, old.path().join("plane/objects/a.obj"));
    assert!(outcome.status == 1 && outcome.out.contains("missing now"), "{outcome:?}");
}
