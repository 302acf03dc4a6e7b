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
