//! `objanim test`

use crate::folder::{Folder, run};

/// A door that turns about Y on a slider and hides when open, and a flap on the same dataref.
fn folder(tests: &str) -> Folder {
    let folder = Folder::new();
    folder.object("a.obj", "ANIM_begin; ANIM_trans 0 0 0 0 2 0 0 1 a/lift; ANIM_rotate 0 1 0 0 180 0 1 a/door; ANIM_hide 1 1 a/door; TRIS 0 3; ANIM_end; \
        ANIM_begin; ANIM_trans 0 0 5 0 0 6 0 1 a/door; TRIS 0 3; ANIM_end");
    folder
        .file("a.test.toml", format!("object = 'a.obj'\n[[test]]\n{}", tests.replace("; ", "\n")));
    folder
}

const DOOR: &str = "{ dataref = 'a/door', near = [0, 0, 0] }";

#[test]
fn the_objects_pass_their_own_tests() {
    assert_eq!(run("test objs").out, "Ran 25 tests: 25 passed, 0 failed.\n");
}

#[test]
fn each_expectation_passes_when_it_is_met_and_says_what_is_when_not() {
    let half = format!("set = {{ 'a/door' = 0.5, 'a/lift' = 0.5 }}; part = {DOOR}");
    for (given, met, missed, actual) in [
        (&*half, "turned = 90", "turned = 89", "turned 90° about [0, 1, 0]"),
        (
            &format!("{half}; axis = [0, -1, 0]"),
            "turned = 270",
            "turned = 90",
            "turned -90° about [0, -1, 0]",
        ),
        (
            &half,
            "moved = [0, 1, 0]",
            "moved = [0, 1.002, 0]",
            "moved by [0, 1, 0], which is 2 mm off",
        ),
        (
            &format!("set = {{ 'a/door' = 1 }}; part = {DOOR}"),
            "hidden = true",
            "hidden = false",
            "hidden",
        ),
        (
            "sweep = 'a/door'",
            &format!("only = [{DOOR}, {{ dataref = 'a/door', near = [0, 0, 5] }}]"),
            &format!("only = [{DOOR}]"),
            "the draw on line 18 moves 1000 mm at 1",
        ),
        (
            "sweep = 'a/lift'",
            "only = [{ dataref = 'a/lift' }]",
            "only = [{ dataref = 'a/door', near = [0, 0, 5] }]",
            "it stays still",
        ),
        (
            "sweep = 'a/door'",
            "within = { min = [-1, 0, -1], max = [1, 1, 6] }",
            "within = { min = [-1, 0, -0.9], max = [1, 1, 6] }",
            "the draw on line 14 is 100 mm outside at 0.5",
        ),
        (
            "turned = 0",
            &format!("part = {DOOR}"),
            "part = { dataref = 'a/lfit' }",
            "did you mean `a/lift`?",
        ),
        (
            &format!("turned = 0; part = {DOOR}"),
            "set = { 'a/lift' = 1 }",
            "set = { 'a/lfit' = 1 }",
            "did you mean `a/lift`?",
        ),
        (&half, "turned = 90", "", "a test needs one of"),
    ] {
        let passed = folder(&format!("{given}; {met}")).run("test");
        assert_eq!(passed.status, 0, "{passed:?}");
        let failed = folder(&format!("{given}; {missed}")).run("test --format json");
        let found = failed.json()["tests"][0]["failures"][0]["actual"].clone();
        assert!(
            failed.status == 1 && found.as_str().unwrap().contains(actual),
            "{missed}: {found}"
        );
    }
}

#[test]
fn a_failure_shows_both_lines_and_its_name_stays_text_in_junit() {
    let folder = folder(&format!(
        "name = \"<b>&\\u0007\"; set = {{ 'a/door' = 1 }}; part = {DOOR}; hidden = false"
    ));
    insta::assert_snapshot!(folder.run("test a.test.toml").out);
    let xml = folder.run("test --format junit").out;
    let document = roxmltree::Document::parse(&xml).unwrap();
    let case = document.descendants().find(|node| node.has_tag_name("testcase")).unwrap();
    assert_eq!(
        (case.attribute("name"), document.root_element().attribute("failures")),
        (Some("<b>&\\u{7}"), Some("1"))
    );
    Folder::new().run("test").assert_tells(2, ".test.toml");
}

#[test]
fn the_selectors_that_info_lists_can_be_pasted() {
    let parts = folder("").run("info a.obj --format json").json()["parts"].clone();
    let tests = parts
        .as_array()
        .unwrap()
        .iter()
        .map(|part| format!("turned = 0; part = {}", part["selector"].as_str().unwrap()));
    assert_eq!(
        folder(&tests.collect::<Vec<_>>().join("; [[test]]; ")).run("test").out,
        "Ran 3 tests: 3 passed, 0 failed.\n"
    );
}

#[test]
fn every_part_of_the_landing_gear_has_a_selector_of_its_own() {
    let (folder, parts) =
        (Folder::new(), run("info objs/landing_gear.obj --format json").json()["parts"].clone());
    // Door, carriage, middle tube, leg and wheels, by the object's keys.
    let moves = ["[0, 0, 0]", "[0, 0, -1]", "[0, -0.35, -1]", "[0, -0.7, -1]", "[0, -0.7, -1]"];
    let tests = parts.as_array().unwrap().iter().zip(moves).map(|(it, moved)| {
        format!("[[test]]\nset = {{ 'sim/flightmodel2/gear/deploy_ratio[0]' = 1 }}\nmoved = {moved}\npart = {}\n", it["selector"].as_str().unwrap())
    });
    folder.file(
        "a.test.toml",
        format!(
            "object = '{}'\n{}",
            crate::folder::own("landing_gear.obj"),
            tests.collect::<String>()
        ),
    );
    assert_eq!(folder.run("test").out, "Ran 5 tests: 5 passed, 0 failed.\n");
}

#[test]
fn an_aircraft_that_lacks_an_object_fails() {
    let folder = folder("");
    folder.file("a.acf", "I\n1200 Version\nACF\nP _obja/0/_v10_att_file_stl lost.obj");
    folder.file(
        "a.test.toml",
        "object = 'a.acf'\n[[test]]\nwithin = { min = [0, 0, 0], max = [1, 1, 1] }",
    );
    assert!(folder.run("test").out.contains("cannot find the attached object"));
}
