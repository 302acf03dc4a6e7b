use serde_json::json;

use crate::folder::{Folder, Outcome, run};

const REVERSED: &str =
    "ANIM_begin; ANIM_hide 2 1 sim/time/total_running_time_sec; TRIS 0 3; ANIM_end";

/// `path:line:rule` for each error and warning.
fn found(outcome: &Outcome) -> Vec<String> {
    let json = outcome.json();
    let loud = json["diagnostics"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|finding| finding["severity"] != "note");
    loud.map(|finding| {
        format!("{}:{}:{}", finding["path"], finding["line"], finding["rule"])
            .replace('"', "")
            .replace("\\\\", "/")
    })
    .collect()
}

#[test]
fn the_projects_own_objects_are_clean() {
    assert_eq!(run("check objs --strict").status, 0);
}

#[test]
fn text_shows_the_line_folds_a_flood_and_sums_up() {
    let folder = Folder::new();
    folder.object(
        "a.obj",
        &format!("\tAMIN_begin # \x1B[2J; {}", "LIGHT_NAMED lamp 0,5 0 0\n".repeat(1000)),
    );
    let outcome = folder.file("w.obj", "v 0 0 0").run("check");
    assert_eq!(outcome.status, 1);
    insta::assert_snapshot!(outcome.out);
    assert_eq!(
        folder.run("check --format concise --all").out.matches("error[bad-number]").count(),
        1000
    );
}

#[test]
fn bad_files_and_link_loops_stop_nothing_and_the_order_is_stable() {
    let folder = Folder::new();
    folder
        .object("z/B.OBJ", REVERSED)
        .object("a.obj", REVERSED)
        .file("._a.obj", "")
        .file("empty.obj", "")
        .file("w.obj", "o cube");
    #[cfg(unix)]
    std::os::unix::fs::symlink("..", folder.path().join("z/up")).unwrap();
    let outcome = folder.run("check . z --format json");
    assert_eq!(
        found(&outcome),
        ["a.obj:11:reversed-range", "empty.obj:1:unreadable-file", "z/B.OBJ:11:reversed-range"]
    );
    assert_eq!(
        (outcome.status, &outcome.json()["files"], &outcome.json()["skipped"]),
        (1, &json!(2), &json!(2))
    );
    let outcome = folder.run("check missing a.obj --format json");
    assert_eq!((outcome.status, found(&outcome).len()), (2, 2));
}

#[test]
fn the_xplane_folder_comes_from_a_flag_the_config_or_above() {
    let folder = Folder::new();
    let body = "LIGHT_NAMED lamb 0 0 0";
    folder.xplane("sim").object("sim/Aircraft/a.obj", body).object("work/a.obj", body);
    assert!(folder.run("check work").out.contains("name its folder with --xplane"));
    assert!(folder.run("check work --xplane sim").out.contains("unknown-light"));
    assert!(folder.run("check sim/Aircraft").out.contains("unknown-light"));
    assert!(
        folder
            .file("work/objanim.toml", "xplane = '../sim'")
            .run("check work")
            .out
            .contains("unknown-light")
    );
    folder.run("check work --xplane work").assert_tells(2, "not an X-Plane folder");
}

#[test]
fn undeclared_names_are_one_finding_for_each_namespace_and_a_list_declares_them() {
    let folder = Folder::new();
    folder
        .object("a.obj", "ATTR_light_level 0 1 acme/lamp_one; ATTR_light_level 0 1 acme/other")
        .object("b.obj", "ATTR_light_level 0 1 acme/lamp_oen");
    let out = folder.run("check --notes --format concise").out;
    assert!(out.matches("undeclared-namespace").count() == 1 && out.contains("3 names"), "{out}");
    folder.file("names.txt", "acme/lamp_one\tfloat\tA lamp\r\nacme/other\r\n");
    assert_eq!(
        found(&folder.run("check --datarefs names.txt --format json")),
        ["b.obj:10:misspelt-name"]
    );
}

#[test]
fn config_and_flags_choose_rules_severities_and_paths() {
    let folder = Folder::new();
    folder.object("a.obj", REVERSED).object("old/b.obj", REVERSED).object("new/old.obj", REVERSED);
    let count = |flags: &str| {
        let outcome = folder.run(format!("check --format json {flags}").trim());
        (outcome.status, found(&outcome).len())
    };
    assert_eq!(
        [count(""), count("--strict"), count("--ignore animation"), count("--select lods")],
        [(0, 3), (1, 3), (0, 0), (0, 0)]
    );
    assert_eq!(
        [count("--exclude old"), count("--exclude old*"), count("--exclude new/*.obj")],
        [(0, 2), (0, 1), (0, 2)]
    );
    folder.file(
        "objanim.toml",
        "[check]\nexclude = ['old/']\n[check.severity]\nreversed-range = 'error'",
    );
    assert_eq!([count(""), count("--severity reversed-range=warning")], [(1, 2), (0, 2)]);
    folder.file("objanim.toml", "[check]\nignore = ['reversed-rnage']");
    folder.run("check").assert_tells(
        2,
        "objanim.toml:2: there is no rule `reversed-rnage`; did you mean `reversed-range`?",
    );
}

#[test]
fn a_comment_silences_its_own_line_the_next_or_the_file() {
    let folder = Folder::new();
    let hides = "ANIM_hide 2 1 # objanim: ignore reversed-range; # objanim: ignore reversed-range -- meant; ANIM_hide 2 1; ANIM_hide 2 1";
    folder
        .object("a.obj", &format!("ANIM_begin; {hides}; ANIM_end"))
        .object("b.obj", &format!("#objanim: ignore-file animation; {REVERSED}"));
    assert_eq!(found(&folder.run("check --format json")), ["a.obj:14:reversed-range"]);
}

#[test]
fn a_baseline_survives_moved_lines_and_lets_new_findings_through() {
    let folder = Folder::new();
    folder.object("pack/a.obj", REVERSED);
    assert_eq!(folder.run("check pack --write-baseline pack/known.json").status, 0);
    std::fs::rename(folder.path().join("pack"), folder.path().join("moved")).unwrap();
    folder.object("moved/a.obj", &format!("TRIS 0 3; {}", REVERSED.replace("2 1", "2\t1")));
    let line = "check moved --baseline moved/known.json --strict --format json";
    assert_eq!((folder.run(line).status, &folder.run(line).json()["accepted"]), (0, &json!(1)));
    folder.object("moved/a.obj", &format!("{REVERSED}; {REVERSED}"));
    assert_eq!(found(&folder.run(line)), ["moved/a.obj:15:reversed-range"]);
}

#[test]
fn sarif_and_github_place_the_finding_and_escape_its_text() {
    let folder = Folder::new();
    folder.object("a,%.obj", " 100%::x");
    let sarif = folder.run("check --format sarif").json();
    let result = &sarif["runs"][0]["results"][0];
    assert_eq!(
        (&sarif["version"], &result["ruleId"], &result["level"]),
        (&json!("2.1.0"), &json!("unknown-keyword"), &json!("warning"))
    );
    let place = json!({"artifactLocation": {"uri": "a%2C%25.obj"}, "region": {"startLine": 10, "startColumn": 2, "endColumn": 9}});
    assert_eq!(result["locations"][0]["physicalLocation"], place);
    let expected = "::warning file=a%2C%25.obj,line=10,col=2,title=unknown-keyword::unknown keyword `100%25::x`";
    assert!(folder.run("check --format github").out.starts_with(expected));
}

#[test]
fn explain_tells_of_a_rule_or_suggests_one() {
    assert!(run("explain zero-axis").out.contains("    ANIM_rotate 0 0 0"));
    run("explain zero_axes").assert_tells(2, "did you mean `zero-axis`?");
}

#[test]
fn a_baseline_replaces_nothing_but_a_baseline() {
    let folder = Folder::samples();
    folder.run("check plane.acf --write-baseline before.obj").assert_tells(2, "not a baseline");
    assert_eq!(folder.read("before.obj"), folder.read("objects/door.obj"));
    assert!(
        folder
            .run("check plane.acf --write-baseline baseline.json --force")
            .out
            .ends_with("in place of 1\n")
    );
}

#[test]
fn what_is_excluded_is_neither_checked_nor_read_as_a_script() {
    let folder = Folder::samples();
    folder
        .file("backup/door.lua", folder.read("plugins/door.lua"))
        .object("backup/a.obj", "ANIM_end");
    assert!(folder.run("check objects").out.contains("declared-twice"));
    assert_eq!(folder.run("check objects --exclude backup").status, 0);
    folder.run("check backup/a.obj --exclude backup").assert_tells(0, "was found to check");
}

#[test]
fn a_script_that_builds_whole_names_excuses_none() {
    let folder = Folder::samples();
    folder
        .file("plugins/any.lua", "create_dataref('' .. name)")
        .object("objects/a.obj", "ATTR_light_level 0 1 sim/time/totl");
    assert!(folder.run("check objects/a.obj").out.contains("unknown-dataref"));
}

#[test]
fn a_texture_is_found_however_its_accents_are_stored() {
    let folder = Folder::samples();
    folder
        .file("tu\u{308}r.png", folder.read("objects/paint.png"))
        .object("a.obj", "TEXTURE t\u{fc}r.png; TRIS 0 3");
    assert_eq!(folder.run("check a.obj --select files").status, 0);
}

#[test]
fn checks_can_run_on_all_of_rayons_threads_at_once() {
    let checker = objanim::check::Checker::new(Default::default()).unwrap();
    assert!(
        rayon::broadcast(|_| checker.check(&["objs/yoke.obj"]).summary.files)
            .iter()
            .all(|&count| count == 1)
    );
}

#[test]
fn every_finding_is_counted_and_every_name_is_listed() {
    let folder = Folder::new();
    folder.object("a.obj", &"LIGHT_NAMED lamp 0 0,5 0; ".repeat(10_500));
    assert_eq!(folder.run("check a.obj --format json").json()["errors"], 10_500);
    assert!(folder.run("check a.obj").out.contains("and 10497 more in this file"));

    let levels: Vec<_> =
        (0..20).map(|index| format!("ATTR_light_level 0 1 acme/lamp_{index}")).collect();
    folder.object("a.obj", &levels.join("; "));
    let json = folder.run("check a.obj --select undeclared-namespace --format json").json();
    assert_eq!(json["diagnostics"][0]["names"].as_array().unwrap().len(), 20);
    assert!(folder.run("check a.obj --notes --all").out.contains("acme/lamp_19"));
}

#[test]
fn a_source_line_is_no_command_to_a_workflow_and_sarif_describes_each_rule() {
    let folder = Folder::new();
    folder.object("a.obj", "AMIN_end ##[error]planted");
    let text = folder.run("check a.obj").out;
    assert!(text.contains("planted") && !text.contains("##["), "{text}");
    let sarif = folder.run("check a.obj --format sarif").json();
    let rules = sarif["runs"][0]["tool"]["driver"]["rules"].as_array().unwrap();
    assert!(
        rules.len() > 50
            && rules
                .iter()
                .all(|rule| rule["fullDescription"]["text"].as_str().unwrap().len() > 40)
    );
}

#[test]
fn a_rigs_misspelt_name_is_blamed_on_its_own_line_and_other_toml_is_no_rig() {
    let folder = Folder::new();
    folder.xplane("sim").file("crew.glb", std::fs::read("objs/crew.glb").unwrap());
    folder.file("rig.toml", "model = 'crew.glb'\n[[layer]]\nclip = 'Walk'\nspeed.dataref = 'sim/cockpit2/switches/beacon_on'\nease.dataref = 'sim/cockpit2/switches/beacon_o'\n");
    folder.file("printer.toml", "model = 'MK4'\n[nozzle]\nmodel = 'a.obj'\n");
    assert_eq!(
        found(&folder.run("check . --xplane sim --format json")),
        ["rig.toml:5:unknown-dataref"]
    );
}

#[test]
fn a_baseline_keeps_the_findings_of_the_files_and_rules_that_were_not_checked() {
    let folder = Folder::new();
    folder.object("a/a.obj", "ANIM_end; ATTR_shiny_rat 0,5").object("b/b.obj", "ANIM_end");
    for paths in [".", "a", ". --select bad-number"] {
        let saved = folder.run(&format!("check {paths} --write-baseline base.json")).out;
        assert!(saved.starts_with("Saved 3 findings"), "{paths}: {saved}");
    }
    let saved = folder.object("a/a.obj", "").run("check a --write-baseline base.json").out;
    assert!(saved.starts_with("Saved 1 finding"), "{saved}");
}

#[test]
fn each_path_is_checked_under_its_own_settings() {
    let folder = Folder::new();
    folder.object("a/a.obj", "ATTR_shiny_rat 0,5").file("a/objanim.toml", "");
    let before = folder.object("b/old.obj", "ATTR_shiny_rat 0,5").read("b/old.obj");
    folder.file("b/objanim.toml", "[check]\nexclude = ['old.obj']");
    assert_eq!(folder.run("check a b --fix --format json").json()["fixed"], 1);
    assert_eq!(folder.read("b/old.obj"), before);
}

#[cfg(unix)]
#[test]
fn an_object_may_come_through_a_pipe() {
    let object = format!("{}TEXTURE a.png\nANIM_end\n", crate::folder::HEAD);
    let mut command = assert_cmd::cargo::cargo_bin_cmd!("objanim");
    let output = command.args(["check", "/dev/stdin"]).write_stdin(object).output().unwrap();
    let text = String::from_utf8(output.stdout).unwrap();
    assert!(text.contains("/dev/stdin:11") && !text.contains("a.png"), "{text}");
}

#[test]
fn a_comment_in_a_tooltip_silences_nothing_and_says_so() {
    let folder = Folder::new();
    folder.object(
        "a.obj",
        "ATTR_manip_command hand a/b Door # objanim: ignore undeclared-namespace; TRIS 0 3",
    );
    let said = folder.run("check a.obj --notes").out;
    assert!(
        said.contains("part of the tooltip") && said.contains("[undeclared-namespace]"),
        "{said}"
    );
}
