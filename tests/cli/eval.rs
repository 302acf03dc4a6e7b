use std::process::{Command, Stdio};

use serde_json::json;

use crate::folder::Folder;

fn door() -> Folder {
    let folder = Folder::new();
    folder.object(
        "a.obj",
        "ATTR_LOD 0 100; ANIM_begin; ANIM_rotate 0 0 1 0 90 0 1 demo/door_ratio; TRIS 0 3; \
         ANIM_hide 1 1 CMND=demo/push; LIGHT_NAMED lamp 1 0 0; ANIM_end; ATTR_LOD 100 900; TRIS 0 3",
    );
    folder
}

#[test]
fn json_lists_each_draw_of_the_chosen_lods() {
    let outcome = door().run(
        "eval a.obj --set demo/door_ratio=1 --set CMND=demo/push=1 --distance 50 --format json",
    );
    let matrix =
        json!([0.0, 1.0, 0.0, 0.0, -1.0, 0.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 0.0, 1.0]);
    let expected = json!({"version": 1, "bounds": {"min": [-1.0, 0.0, 0.0], "max": [0.0, 1.0, 0.0]}, "draws": [
        {"line": 13, "kind": "tris", "lod": 0, "offset": 0, "count": 3, "visible": true, "matrix": matrix},
        {"line": 15, "kind": "light", "lod": 0, "name": "lamp", "visible": false, "position": [0.0, 1.0, 0.0], "matrix": matrix},
    ]});
    assert_eq!((outcome.status, outcome.json(), &*outcome.err), (0, expected, ""));
}

#[test]
fn text_says_what_moved_and_what_is_hidden() {
    insta::assert_snapshot!(door().run("eval a.obj --set demo/door_ratio=1 --set CMND=demo/push=1").out, @r"
    a.obj: 3 draws; 2 parts moved from rest, 1 hidden

    line     moved  turned  by               state
    13    1.4142 m  90.00°  demo/door_ratio
    15    1.4142 m  90.00°  demo/door_ratio  hidden by line 14, CMND=demo/push
    ");
}

#[test]
fn set_outranks_a_values_file_however_that_was_saved() {
    let folder = door();
    folder.file("v.json", "\u{FEFF}{\"demo/door_ratio[0]\": 1}\r\n");
    assert!(folder.run("eval a.obj --values v.json").out.contains("90.00°"));
    assert!(
        folder.run("eval a.obj --set demo/door_ratio=0.5 --values v.json").out.contains("45.00°")
    );
    folder.file("v.json", "{\n\"demo/door_ratio\": \"1\"}");
    folder.run("eval a.obj --values v.json").assert_tells(1, "v.json:2: ");
}

#[test]
fn a_name_that_nothing_reads_gets_the_nearest_match() {
    for typed in ["demo/door_raito", "door_ratio", "demo/door_ratio[1]"] {
        door()
            .run(&format!("eval a.obj --set {typed}=1"))
            .assert_tells(0, "did you mean `demo/door_ratio`?");
    }
    door().run("eval a.obj --set demo/push=1").assert_tells(0, "did you mean `CMND=demo/push`?");
}

#[test]
fn a_broken_file_is_still_evaluated_with_status_1() {
    let outcome =
        Folder::new().object("a.obj", "ANIM_begin; TRIS 0 3").run("eval a.obj --format json");
    outcome.assert_tells(1, "a.obj:10:1: this block is never closed");
    assert_eq!(outcome.json()["draws"][0]["line"], 11);
}

#[test]
fn wrong_usage_and_unreadable_paths_are_status_2() {
    door().run("eval missing.obj").assert_tells(2, "missing.obj");
    door().run("eval a.obj --set demo/door_ratio=0,5").assert_tells(2, "comma");
    door().run("eval a.obj --set CMND=demo/push").assert_tells(2, "CMND=demo/push=1");
    door()
        .file("w.obj", "v 0 0 0\n")
        .run("eval w.obj")
        .assert_tells(1, "w.obj: this is a Wavefront model");
}

#[test]
fn a_closed_pipe_is_no_error() {
    let folder = Folder::new();
    folder.object("a.obj", &"TRIS 0 3\n".repeat(5000));
    let mut command = Command::new(env!("CARGO_BIN_EXE_objanim"));
    command.current_dir(folder.path()).args(["eval", "a.obj", "--format", "json"]);
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    drop(child.stdout.take());
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), &output.stderr[..]), (Some(0), &b""[..]));
}

#[test]
fn an_overshoot_is_named_even_if_it_comes_to_a_whole_turn() {
    let folder = Folder::new();
    folder.object("a.obj", "ANIM_begin; ANIM_rotate_begin 0 1 0 a/b; ANIM_rotate_key 0 0; ANIM_rotate_key 0.25 90; ANIM_rotate_end; TRIS 0 3; ANIM_end");
    assert!(
        folder
            .run("eval a.obj --set a/b=1")
            .out
            .contains("at 360°, past the last key (0.25 on line 13)")
    );
    assert!(!folder.run("eval a.obj --set a/b=0.25").out.contains("key"));
}
