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
    let suits = |it: Object| {
        it.animations().len() > 0
            && it.draws().all(|it| !matches!(it.kind(), DrawKind::Lines | DrawKind::Lights))
    };
    corpus()
        .into_par_iter()
        .filter(|it| suits(Object::open(it).unwrap()))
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
        // Beyond them.
        (table("0 0, 2 1, 4 1"), table("0 0, 2 1"), 1500.0, json!({ "a/b": 5.0 })),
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
        ("", "ATTR_draw_disable", "now under `ATTR_draw_disable`"),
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
            found.iter().any(|it| it["message"].as_str().unwrap().contains(says)),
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
    let carried =
        object.draws().filter(|it| it.animations().any(|it| it.statement().line() == cause));
    let carried: Vec<_> = carried.map(|it| it.statement().line()).collect();
    assert!(found.iter().all(|it| it["old_causes"] == json!([cause])), "{found:#?}");
    assert!(
        found.iter().any(|it| it["kind"] == kind && it["old_lines"] == json!(carried)),
        "{carried:?} {found:#?}"
    );
}

#[test]
fn a_change_is_blamed_on_its_line_and_all_that_it_carries() {
    let text = std::fs::read_to_string("objs/landing_gear.obj").unwrap();
    let line = 1 + text.lines().position(|it| it.contains("key 0.5 0 1.8")).unwrap();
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
                .map(|it| it["kind"].as_str().unwrap().to_owned()),
        )
        .join(" ")
    };
    assert_eq!(kinds("diff old/a.acf new/a.acf --format json"), "attachment attachment motion");
    assert_eq!(kinds("diff old new --format json --tolerance 400"), "added");
    insta::assert_snapshot!(folder.run("diff old new").out.replace('\\', "/"));
    folder.run("diff old/objects/b.obj lost.obj").assert_tells(2, "lost.obj");
    folder.file("new/objects/b.obj", "v 0 0 0\n").run("diff old new").assert_tells(2, "Wavefront");
}
