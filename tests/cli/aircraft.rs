use serde_json::json;

use crate::folder::Folder;

fn plane() -> Folder {
    let folder = Folder::new();
    let properties = [
        "0/_obj_flags 2048",
        "0/_v10_att_file_stl ../Cockpit.obj",
        "1/_obj_hide_dataref acme/no_pod[1]",
        "1/_v10_att_file_stl Fuel pod.obj",
        "1/_v10_att_psi_ref 90.0",
        "1/_v10_att_y_acf_prt_ref 10.0",
    ];
    let lines: String = properties.iter().map(|line| format!("P _obja/{line}\n")).collect();
    folder.file(
        "plane.acf",
        format!("I\n1200 Version\nACF\n\nPROPERTIES_BEGIN\n{lines}PROPERTIES_END\n"),
    );
    folder
        .object("cockpit.obj", "TRIS 0 3")
        .object("objects/Fuel pod.obj", "LIGHT_NAMED lamp 0 0 -1");
    folder
}

#[test]
fn eval_applies_offsets_angles_and_hide_datarefs() {
    for hidden in [0, 1] {
        let outcome =
            plane().run(&format!("eval plane.acf --set acme/no_pod[1]={hidden} --format json"));
        let lamp = &outcome.json()["draws"][1];
        assert_eq!(
            (outcome.status, &lamp["object"], &lamp["visible"]),
            (0, &json!("Fuel pod.obj"), &json!(hidden == 0))
        );
        // Ten feet up, and what pointed forward now points right.
        let position: Vec<f64> = serde_json::from_value(lamp["position"].clone()).unwrap();
        approx::assert_abs_diff_eq!(position[..], [1.0, 3.048, 0.0][..], epsilon = 1e-6);
    }
}

#[test]
fn info_says_which_object_is_the_cockpit() {
    let json = plane().run("info plane.acf --format json").json();
    assert_eq!(
        [&json["attachments"][0]["cockpit"], &json["attachments"][1]["cockpit"]],
        [true, false]
    );
}

#[test]
fn a_missing_object_is_told_and_the_rest_is_evaluated() {
    let folder = plane();
    assert_eq!(folder.run("check plane.acf --format json").json()["files"], 2);
    std::fs::remove_file(folder.path().join("cockpit.obj")).unwrap();
    let outcome = folder.run("eval plane.acf --format json");
    outcome.assert_tells(1, "plane.acf:7: cannot find the attached object `../Cockpit.obj`");
    assert_eq!(outcome.json()["draws"].as_array().unwrap().len(), 1);
}

#[test]
fn a_binary_aircraft_is_named() {
    Folder::new()
        .file("old.acf", b"a\0\0\x03\x84\0\0")
        .run("info old.acf")
        .assert_tells(1, "binary `.acf`");
}

/// The origin of each visible draw, in feet.
fn tips(folder: &Folder, flags: &str) -> Vec<[f64; 3]> {
    let json = folder.run(&format!("eval plane/P.acf --format json{flags}")).json();
    let visible = json["draws"].as_array().unwrap().iter().filter(|draw| draw["visible"] == true);
    visible
        .map(|draw| {
            [12, 13, 14]
                .map(|at| (draw["matrix"][at].as_f64().unwrap() / 0.3048 * 100.0).round() / 100.0)
        })
        .collect()
}

#[test]
fn an_object_rides_on_its_wing_body_or_gear() {
    // A heading of 90 degrees turns an offset of one foot to the right into one foot aft.
    for (parent, position, expected) in [
        ("part 9", "_part/9/_part_y 5", [1.0, 5.0, 0.0]),
        ("wing 1", "_wing/1/_part_y 5", [1.0, 5.0, 0.0]),
        ("part 57", "_part/57/_part_y 5", [0.0, 5.0, 1.0]),
        ("body 1", "_body/1/_part_y 5", [0.0, 5.0, 1.0]),
        ("part 86", "_gear/1/_gear_y 5", [0.0, 5.0, 1.0]),
        ("gear 1", "_gear/1/_gear_y 5", [0.0, 5.0, 1.0]),
        ("part -1", "_part/9/_part_y 5", [1.0, 0.0, 0.0]),
    ] {
        let folder = Folder::new();
        let parent = format!("_obja/0/_v10_att_{parent}");
        folder.aircraft(
            "TRIS 0 3",
            &[&parent, position, "_obja/0/_v10_att_x_acf_prt_ref 1", "_obja/0/_v10_att_psi_ref 90"],
        );
        assert_eq!(tips(&folder, ""), [expected], "{parent}");
    }
}

#[test]
fn wreckage_is_hidden_and_a_cockpit_is_found_by_name_only_if_no_slot_is_one() {
    let folder = Folder::new();
    folder.object("plane/p_Cockpit.obj", "TRIS 0 3");
    for (flags, expected) in [
        (0x200, &[[0.0, 0.0, 2.0]][..]),
        (0x800, &[[0.0; 3]]),
        (0x1000, &[[0.0; 3], [0.0, 0.0, 2.0]]),
    ] {
        folder.aircraft(
            "TRIS 0 3",
            &[&format!("_obja/0/_obj_flags {flags}"), "acf/_cockpit_xyz/2 2"],
        );
        assert_eq!(tips(&folder, ""), expected, "{flags:x}");
    }
}

#[test]
fn a_file_that_is_cut_anywhere_after_its_header_is_an_error() {
    let folder = Folder::new();
    let whole = folder.aircraft("TRIS 0 3", &[]).read("plane/P.acf");
    for length in [19, 30, 45, whole.len() - 3] {
        folder
            .file("plane/P.acf", &whole[..length])
            .run("eval plane/P.acf")
            .assert_tells(1, "cut short");
    }
}

#[test]
fn whole_arrays_are_given_and_several_files_are_posed_together() {
    let folder = Folder::new();
    let draw = |index| {
        format!("ANIM_begin; ANIM_trans 0 0 0 0.3048 0 0 0 1 a/x[{index}]; TRIS 0 3; ANIM_end")
    };
    folder
        .aircraft(&draw(3), &[])
        .object("b.obj", &draw(70))
        .file("v.json", r#"{"a/x[*]": 2, "a/x[3]": 1}"#);
    assert_eq!(tips(&folder, " b.obj --set a/x[*]=2"), [[2.0, 0.0, 0.0]; 2]);
    assert_eq!(tips(&folder, " b.obj --values v.json"), [[1.0, 0.0, 0.0], [2.0, 0.0, 0.0]]);
    folder.run("eval b.obj --set a/y[*]=2").assert_tells(0, "no animation reads `a/y[*]`");

    let sweep = |name: &str| {
        folder.run(&format!(
            "render plane/P.acf b.obj -o s.gif --size 16 --fps 1 --view back --sweep {name}"
        ));
        folder.read("s.gif")
    };
    assert_ne!(sweep("a/x[*]"), sweep("a/x[3]"));
}
