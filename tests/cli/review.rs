//! What `diff` says of a commit: revisions, values of the `.acf`, behaviour, and the summary of a pull request.

use std::process::Command;

use crate::folder::Folder;

const SCRIPT: &str = "plane/plugins/xlua/scripts/m/m.lua";
const CODE: &str = "lamp = create_dataref('acme/lamp', 'number')
volts = create_dataref('acme/volts', 'number')
create_command('acme/open', '', function()
  lamp = 1
end)
function after_physics()
  volts = 28
  if volts > 99 then
    lamp = 5
  end
end
";

fn git(folder: &Folder, line: &str) -> String {
    let mut git = Command::new("git");
    git.args([
        "-c",
        "user.name=test",
        "-c",
        "user.email=test@invalid",
        "-c",
        "commit.gpgsign=false",
    ]);
    let output = git.args(line.split(' ')).current_dir(folder.path()).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap()
}

fn commit(folder: &Folder) {
    git(folder, "add --all");
    git(folder, "commit --message change");
}

fn aircraft(folder: &Folder, angle: u32, properties: &[&str]) {
    let body = format!(
        "ATTR_manip_command hand acme/open Door; TRIS 0 3; ATTR_manip_none; ANIM_begin; ANIM_rotate 0 0 1 0 {angle} 0 1 acme/lamp; TRIS 0 3; ANIM_end"
    );
    folder.aircraft(&body, properties);
}

fn repository() -> Folder {
    let folder = Folder::new();
    aircraft(&folder, 90, &[]);
    git(folder.file(SCRIPT, CODE), "init --initial-branch main");
    commit(&folder);
    folder
}

/// The kind and the message of each difference.
fn differences(folder: &Folder, arguments: &str) -> Vec<String> {
    let outcome = folder.run(&format!("diff --format json {arguments}"));
    let json = outcome.json();
    let found = json["differences"].as_array().unwrap().iter();
    let found = Vec::from_iter(found.map(|found| {
        format!("{}: {}", found["kind"].as_str().unwrap(), found["message"].as_str().unwrap())
    }));
    assert_eq!(outcome.status, i32::from(!found.is_empty()));
    found
}

#[test]
fn revisions_are_named_as_git_names_them() {
    let folder = repository();
    git(&folder, "checkout -b turn");
    aircraft(&folder, 45, &[]);
    commit(&folder);
    git(&folder, "checkout main");
    folder.object("plane/objects/more.obj", "TRIS 0 3").file(".gitignore", "*.log\n");
    commit(&folder);
    let kinds = |arguments| {
        Vec::from_iter(
            differences(&folder, arguments)
                .iter()
                .map(|found| found.split(':').next().unwrap().to_owned()),
        )
    };
    assert_eq!(kinds("main turn"), ["motion", "removed"]);
    assert_eq!(kinds("main..turn"), ["motion", "removed"]);
    assert_eq!(kinds("main...turn"), ["motion"]);
    assert_eq!(kinds("HEAD~1 HEAD plane/objects/more.obj"), ["added"]);
    assert_eq!(kinds("turn -- plane/plugins"), [""; 0]);
    assert!(folder.run("diff main turn").out.contains("turn:plane"));
    folder.run("diff main trun").assert_tells(2, "trun: this is no revision");
    folder
        .file("turn/a.txt", "")
        .run("diff main turn")
        .assert_tells(2, "both a path and a revision");
}

#[test]
fn the_working_tree_is_compared_without_what_git_ignores_and_the_index_is_left_alone() {
    let folder = repository();
    folder.file(".gitignore", "*.log\n").file("plane/a.log", "").file("plane/new.txt", "");
    git(&folder, "add .gitignore");
    let status = git(&folder, "status --short");
    assert_eq!(
        differences(&folder, "plane"),
        ["uncompared: the file was added, and what that does is not compared"]
    );
    assert_eq!(git(&folder, "status --short"), status);
}

#[test]
fn each_value_of_an_acf_is_compared_but_not_its_rounding() {
    let folder = repository();
    let table = |value| Vec::from_iter((0..9).map(|index| format!("_wing/{index}/_sweep {value}")));
    for (sweep, general) in [
        (1, ["acf/_flap_ext_time 5.0", "acf/_cgY 0.100000001"]),
        (2, ["acf/_flap_ext_time 9.0", "acf/_cgY 0.1"]),
    ] {
        let table = table(sweep);
        aircraft(&folder, 90, &Vec::from_iter(table.iter().map(String::as_str).chain(general)));
        commit(&folder);
    }
    let expected = [
        "property: 9 values of `_wing/*/_sweep` differ; `_wing/0/_sweep` was 1, and is now 2",
        "property: `acf/_flap_ext_time` was 5, and is now 9",
    ];
    assert_eq!(differences(&folder, "HEAD~1 HEAD"), expected);
}

#[test]
fn a_change_to_a_script_is_told_by_what_it_does() {
    let folder = repository();
    for (old, new, expected) in [
        ("lamp = 1", "-- On.\n  lamp   = 1", &[][..]),
        ("volts = 28", "volts = 14 * 2", &[]),
        ("lamp = 1", "lamp = 0.5", &["control: `Door`: it takes `acme/lamp` to 0.5 in place of 1"]),
        (
            "volts = 28",
            "volts = 24",
            &["value: parked and left alone for 5 s, it has 1 other value: `acme/volts` 28 → 24"],
        ),
        ("lamp = 5", "lamp = 6", &["uncompared: 1 line of the change never ran"]),
        (
            "acme/open",
            "acme/opens",
            &[
                "control: `Door`: its verdict was `works`, and is now `dead`",
                "published: scripts no longer publish 1 name: `acme/open`",
                "published: scripts now",
            ],
        ),
        (
            "lamp = 1",
            "lamp = 1 + nil",
            &[
                "script_error: `plugins/xlua/scripts/m/m.lua:4` now fails",
                "control: `Door`: its verdict was `works`, and is now `fails`",
            ],
        ),
    ] {
        folder.file(SCRIPT, CODE.replace(old, new));
        let found = differences(&folder, "--scripts");
        let is_as_expected = found.len() == expected.len()
            && found.iter().zip(expected).all(|(found, start)| found.starts_with(start));
        assert!(is_as_expected, "{new}: {found:#?}");
    }
}

fn pixels(folder: &Folder, name: &str) -> Vec<u8> {
    image::load_from_memory(&folder.read(name)).unwrap().into_bytes()
}

#[test]
fn the_summary_has_pictures_of_a_part_and_of_a_display() {
    let folder = repository();
    let main = "plane/plugins/sasl/data/modules/main.lua";
    let code = "size = { 512, 512 } panel2d = false panelWidth3d = 512 panelHeight3d = 512 local font = loadFont('none.ttf')
        function draw() drawText(font, 100, 100, 'VOLTS', 30, false, false, TEXT_ALIGN_LEFT, { 1, 1, 1, 1 }) end";
    commit(folder.file(main, code));
    aircraft(folder.file(main, code.replace("VOLTS", "AMPS")), 45, &[]);
    let outcome = folder.run("diff --scripts --format markdown");
    assert!(outcome.out.contains("it no longer shows `VOLTS`; it now shows `AMPS`"), "{outcome:?}");
    for number in [1, 2] {
        let names = ["before", "after"].map(|when| format!(".objanim/diff/{number}-{when}.png"));
        assert!(
            names.iter().all(|name| outcome.out.contains(&format!("]({name})"))),
            "{outcome:?}"
        );
        assert!(pixels(&folder, &names[0]) != pixels(&folder, &names[1]));
    }
    folder
        .file(".objanim/diff/1-after.png", "mine")
        .run("diff --format markdown")
        .assert_tells(2, "--force");
}

#[test]
#[cfg(target_os = "linux")]
fn the_action_fails_on_a_new_finding_and_sums_up_a_pull_request() {
    let (folder, runner) = (repository(), Folder::new());
    git(&runner, "init --bare origin");
    git(&folder, &format!("remote add origin {}/origin", runner.path().display()));
    assert_eq!(folder.run("init plane").status, 0);
    assert!(
        String::from_utf8(folder.read(".github/workflows/objanim.yml"))
            .unwrap()
            .contains("path: \"./plane/\"")
    );
    commit(&folder);
    let run = |show_pictures: &str| {
        let programs = std::path::Path::new(env!("CARGO_BIN_EXE_objanim")).with_file_name("");
        let mut action = Command::new(concat!(env!("CARGO_MANIFEST_DIR"), "/bindings/github/run"));
        action.envs([
            ("FOLDER", "./plane/"),
            ("WIRING", "true"),
            ("SCRIPTS", "true"),
            ("PULL_REQUEST", "7"),
            ("SHOW_PICTURES", show_pictures),
        ]);
        action
            .envs([("GITHUB_SERVER_URL", "https://example.invalid"), ("GITHUB_REPOSITORY", "a/b")]);
        action
            .env("PATH", format!("{}:{}", programs.display(), std::env::var("PATH").unwrap()))
            .env_remove("XPLANE_DIR");
        action
            .env("RUNNER_TEMP", runner.file("summary", "").path())
            .env("GITHUB_STEP_SUMMARY", runner.path().join("summary"));
        let output = action.current_dir(folder.path()).output().unwrap();
        (
            output.status.success(),
            String::from_utf8([output.stdout, runner.read("summary")].concat()).unwrap(),
        )
    };

    aircraft(&folder, 45, &[]);
    commit(&folder);
    let (has_passed, said) = run("false");
    assert!(
        has_passed
            && said.contains("**motion**")
            && said.contains("artifacts")
            && !said.contains("!["),
        "{said}"
    );
    let (_, said) = run("true");
    let pictures = git(&runner, "-C origin rev-parse refs/objanim/pull-7");
    assert!(
        said.contains(&format!(
            "](https://example.invalid/a/b/raw/{}/.objanim/diff/1-after.png)",
            pictures.trim()
        )),
        "{said}"
    );
    assert_eq!(
        git(&runner, "-C origin ls-tree -r --name-only refs/objanim/pull-7").lines().count(),
        2
    );

    commit(folder.file(SCRIPT, CODE.replace("acme/open", "acme/opens")));
    let (has_passed, said) = run("false");
    assert!(!has_passed && said.contains("::error") && said.contains("is now `dead`"), "{said}");
}

#[test]
fn a_block_that_is_pasted_where_nothing_runs_is_not_compared() {
    let folder = repository();
    folder.file(
        SCRIPT,
        CODE.replace("    lamp = 5\n", "    lamp = 5\n  lamp = 1\n")
            .replace("  lamp = 1\nend)", "  lamp = 1\n  lamp = 1\nend)"),
    );
    assert_eq!(
        differences(&folder, "--scripts"),
        ["uncompared: 1 line of the change never ran, so what that does is not compared"]
    );
}

#[test]
fn a_deleted_file_and_a_submodule_differ_and_line_ends_do_not() {
    let folder = repository();
    commit(folder.file("plane/wing.afl", "I\n900\n"));
    std::fs::remove_file(folder.file("plane/wing.afl", "I\r\n900\r\n").path().join(SCRIPT))
        .unwrap();
    assert_eq!(differences(&folder, &format!("HEAD {SCRIPT}")), ["removed: the file was removed"]);
    folder.file(SCRIPT, CODE);
    assert_eq!(differences(&folder, "HEAD"), [""; 0]);
    git(
        &folder,
        &format!("update-index --add --cacheinfo 160000,{},plane/library", "1".repeat(40)),
    );
    git(&folder, "commit --message library");
    assert_eq!(
        differences(&folder, "HEAD~1 HEAD"),
        ["uncompared: the submodule differs, and its files are not compared"]
    );
}

#[test]
fn a_formula_is_tried_with_values_that_the_simulator_could_give() {
    let folder = repository();
    let code = |formula: &str| {
        format!(
            "slip = find_dataref('sim/flightmodel/position/beta') thread = create_dataref('acme/thread', 'number')
            function after_physics() thread = {formula} end"
        )
    };
    let list = "sim/Resources/plugins/DataRefs.txt";
    folder.xplane("sim").file(
        list,
        [folder.read(list), "sim/flightmodel/position/beta\tfloat\tn\tdegrees\tSlip\t\n".into()]
            .concat(),
    );
    commit(folder.module("yaw", code("slip * 1.5")));
    let flags = "plane --scripts --xplane sim";
    assert_eq!(
        differences(folder.module("yaw", code("slip * -40")), flags),
        [
            "value: flying with `sim/flightmodel/position/beta` at 0.6, it has 1 other value: `acme/thread` 0.9 → -24"
        ]
    );

    assert_eq!(differences(folder.module("yaw", code("3 * slip / 2")), flags), [""; 0]);
    for format in ["text", "markdown"] {
        let outcome = folder.run(&format!("diff {flags} --format {format}"));
        for words in ["yaw.lua`", "no difference in the cases that were tried"] {
            assert!(outcome.out.contains(words), "{outcome:?}");
        }
    }
}

#[test]
fn an_object_that_is_attached_elsewhere_has_pictures_and_other_files_share_a_line() {
    let folder = repository();
    aircraft(
        folder.file("plane/a.wav", "").file("plane/b.wav", ""),
        90,
        &["_obja/0/_v10_att_x_acf_prt_ref 2"],
    );
    let outcome = folder.run("diff --format markdown");
    let moved = "was attached as the cockpit at 0 0 0 m, turned 0 0 0, and is now attached as the cockpit at 0.6096 0 0 m";
    assert!(outcome.out.contains(moved), "{outcome:?}");
    assert!(
        outcome.out.lines().any(|line| line.contains("a.wav") && line.contains("b.wav")),
        "{outcome:?}"
    );
    assert!(
        pixels(&folder, ".objanim/diff/1-before.png")
            != pixels(&folder, ".objanim/diff/1-after.png")
    );
}

#[test]
fn a_texture_that_is_deleted_while_an_object_uses_it_is_removed() {
    let folder = repository();
    commit(folder.aircraft("TEXTURE a.png", &[]).file("plane/objects/a.png", "red"));
    assert_eq!(differences(folder.file("plane/objects/a.png", "blue"), "HEAD"), [""; 0]);
    std::fs::remove_file(folder.path().join("plane/objects/a.png")).unwrap();
    assert_eq!(differences(&folder, "HEAD"), ["removed: the file `a.png` is missing now"]);
}
