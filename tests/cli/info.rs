use serde_json::json;

use crate::folder::{Folder, dds, run};

fn panel() -> Folder {
    let folder = Folder::new();
    folder.object(
        "a.obj",
        "TEXTURE a.png; ATTR_LOD 0 50; ANIM_begin; ANIM_rotate 0 0 1 0 9 0 2 demo/knob; ANIM_rotate 0 1 0 0 9 -1 1 demo/knob; \
         ATTR_manip_command_knob hand demo/up demo/down =1+1 \x1B[31m; TRIS 0 3; ANIM_end",
    );
    folder
}

#[test]
fn json_gives_each_name_its_role_range_and_lines() {
    let json = panel().run("info a.obj --format json").json();
    let object = &json["objects"][0];
    assert_eq!(
        object["datarefs"],
        json!([{"name": "demo/knob", "role": "rotate", "range": [-1.0, 2.0], "lines": [13, 14]}])
    );
    assert_eq!(object["manipulators"][0]["commands"], json!(["demo/up", "demo/down"]));
    assert_eq!(object["lods"], json!([{"near": 0.0, "far": 50.0, "line": 11, "triangles": 1}]));
    assert_eq!(
        (&object["textures"][0]["path"], &object["counts"]["vertices"]),
        (&json!("a.png"), &json!(3))
    );
}

#[test]
fn a_tooltip_is_neither_a_formula_nor_a_terminal_code() {
    let csv = panel().run("info a.obj --format csv").out;
    assert!(csv.contains("a.obj,dataref,demo/knob,rotate,-1,2,2,13 14,\n"), "{csv}");
    assert!(csv.contains(",15,'=1+1 \\u{1b}[31m\n"), "{csv}");
    assert!(panel().run("info a.obj").out.contains("=1+1 \\u{1b}[31m"));
}

#[test]
fn text_is_a_set_of_tables() {
    insta::assert_snapshot!(run("info objs/gear_handle.obj").out);
}

#[test]
fn a_folder_is_ranked_by_each_measure() {
    let folder = Folder::new();
    let mut texture = dds();
    (texture[12], texture[16]) = (16, 32);
    folder
        .file("t.dds", texture)
        .file("objanim.toml", "[check]\nexclude = ['old.obj']")
        .object("old.obj", "");
    folder
        .object("=big.obj", "VT 5 5 5 0 1 0 0 0; ATTR_LOD 0 9; TRIS 0 3")
        .object("painted.obj", "TEXTURE t.png; ATTR_LOD 0 9; TRIS 0 3");
    folder.object("busy.obj", "ATTR_LOD 0 9; TRIS 0 3; TRIS 0 3").object("plain.obj", "TRIS 0 3");
    folder.object(
        "spinning.obj",
        "ATTR_LOD 0 9; ANIM_begin; ANIM_rotate 0 1 0 0 9 0 1 a/b; TRIS 0 3; ANIM_end",
    );
    for (measure, first) in [
        ("vertices", "=big"),
        ("draws", "busy"),
        ("textures", "painted"),
        ("lods", "plain"),
        ("instancing", "spinning"),
    ] {
        let ranking = folder.run(&format!("info . --sort {measure} --format json")).json();
        assert_eq!(ranking["objects"][0]["path"], format!("{first}.obj"));
        // DXT1 takes half a byte for each of the 32 by 16 pixels.
        assert_eq!(
            (ranking["objects"].as_array().unwrap().len(), &ranking["texture_bytes"]),
            (5, &json!(256))
        );
    }
    assert!(
        folder
            .run("info . --format csv")
            .out
            .lines()
            .nth(1)
            .unwrap()
            .starts_with("'=big.obj,4,1,1,0,1,")
    );
    assert!(
        folder
            .run("info .")
            .out
            .starts_with("5 objects with 16 vertices and 6 draws; 4 can be instanced.")
    );
}
