use serde_json::json;

use crate::folder::{Folder, run};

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
