//! `objanim init`, and a project on a machine without X-Plane.

use crate::folder::{Folder, own};

const SCRIPT: &str = "plane/plugins/xlua/scripts/m/m.lua";
const SAVED: &str = "plane/.objanim/xplane/Resources/plugins/DataRefs.txt";

fn text(folder: &Folder, name: &str) -> String {
    String::from_utf8(folder.read(name)).unwrap()
}

/// An aircraft with a switch that works, a slip in a dataref and one in a light, after `init`.
fn project() -> Folder {
    let folder = Folder::new();
    folder.xplane("sim").aircraft(
        "ATTR_manip_command hand acme/open Door; TRIS 0 3; ATTR_manip_none; ANIM_begin; \
         ANIM_rotate 0 1 0 0 90 0 1 acme/door; ANIM_rotate 0 1 0 0 90 0 1 sim/cockpit2/switches/beacon_no; TRIS 0 3; ANIM_end; \
         LIGHT_NAMED lamb 0 0 0",
        &[],
    );
    folder.file(
        SCRIPT,
        "gear = find_dataref('sim/flightmodel2/gear/' .. 'deploy_ratio') door = create_dataref('acme/door', 'number')\n\
         create_command('acme/open', '', function() door = gear[0] end)\n",
    );
    let outcome = folder.run("init plane --xplane sim");
    assert_eq!(outcome.status, 0, "{outcome:?}");
    folder
}

#[test]
fn the_samples_are_those_of_the_project_and_an_edited_one_is_kept() {
    let folder = Folder::new();
    assert_eq!(folder.run("init first --sample").status, 0);
    for entry in walkdir::WalkDir::new(own("")).into_iter().map(Result::unwrap) {
        let name = entry.path().strip_prefix(own("")).unwrap().to_str().unwrap();
        assert!(
            entry.file_type().is_dir()
                || folder.read(&format!("first/{name}")) == std::fs::read(entry.path()).unwrap()
        );
    }
    folder.file("first/wand.obj", "mine");
    let again = folder.run("init first --sample");
    assert_eq!((again.status, again.out.matches("Kept").count()), (0, 1), "{again:?}");
    assert_eq!(folder.read("first/wand.obj"), b"mine");
}

#[test]
fn a_machine_without_xplane_gets_the_same_findings_and_passes_the_first_test() {
    let folder = project();
    folder.file("none.toml", "scripts = true");
    let [saved, real] = ["", " --xplane sim"].map(|flag| {
        folder.run(&format!("check plane --config none.toml --format json{flag}")).json()
    });
    assert_eq!(saved, real);
    let helps = saved["diagnostics"].to_string();
    assert!(
        helps.contains("did you mean `sim/cockpit2/switches/beacon_on`")
            && helps.contains("did you mean `lamp`"),
        "{helps}"
    );

    assert_eq!(folder.run("check plane").status, 0);
    assert!(text(&folder, "plane/P.test.toml").contains("\"acme/door\" = 1"));
    assert_eq!(folder.run("test plane").status, 0);
    folder.file(SCRIPT, text(&folder, SCRIPT).replace("door = gear[0]", "door = 0"));
    assert_eq!(folder.run("test plane").status, 1);
}

#[test]
fn the_copy_has_no_unused_name_and_no_description() {
    let saved = text(&project(), SAVED);
    assert!(saved.contains("sim/flightmodel2/gear/deploy_ratio\tfloat[10]\tn\tratio\n"), "{saved}");
    assert!(!saved.contains("cloud_type") && !saved.contains("Gear travel"), "{saved}");
}

#[test]
fn a_name_that_the_copy_lacks_is_told_until_it_is_renewed() {
    let folder = project();
    folder.file(
        SCRIPT,
        text(&folder, SCRIPT)
            + "fuel = find_dataref('sim/new/fuel') function after_physics() seen = fuel end",
    );
    let list = "sim/Resources/plugins/DataRefs.txt";
    folder.file(list, text(&folder, list) + "sim/new/fuel\tfloat\ty\tkg\tFuel\t\n");
    for command in ["check plane", "test plane"] {
        let outcome = folder.run(command);
        assert!(outcome.status == 1 && outcome.out.contains("objanim init --lists"), "{outcome:?}");
    }
    assert_eq!(folder.run("init plane --lists --xplane sim").status, 0);
    assert_eq!(folder.run("test plane").status, 0);
    let outcome = folder.run("check plane --ignore lua");
    assert_eq!(outcome.status, 0, "{outcome:?}");
}

#[test]
fn a_second_run_keeps_the_users_files_and_accepts_no_new_finding() {
    let folder = project();
    let edited = ["plane/objanim.toml", "plane/P.test.toml", "plane/.github/workflows/objanim.yml"];
    for name in edited {
        folder.file(name, text(&folder, name) + "# mine\n");
    }
    folder.object("plane/objects/new.obj", "TRIS 0 9");
    assert_eq!(folder.run("init plane --xplane sim").status, 0);
    assert!(edited.iter().all(|name| text(&folder, name).ends_with("# mine\n")));
    assert_eq!(folder.run("check plane").status, 1);
    folder.run("init nowhere").assert_tells(2, "no such folder");
}

#[test]
fn a_pack_keeps_its_library_names_and_gets_a_test_of_size() {
    let folder = Folder::new();
    folder.xplane("sim").object("pack/objects/hut.obj", "TRIS 0 3");
    folder.file(
        "sim/Resources/default scenery/a/library.txt",
        "A\n800\nLIBRARY\nEXPORT lib/a.obj a.obj\nEXPORT lib/b.obj b.obj\n",
    );
    let tile = |names: &str| format!("A\n1000\nAG_POINT\nTILE 0 0 8 8\n{names}");
    folder
        .file("pack/library.txt", "A\n800\nLIBRARY\n")
        .file("pack/a.agp", tile("OBJECT lib/a.obj\nOBJECT lib/gone.obj\n"));
    assert_eq!(folder.run("init pack --xplane sim").status, 0);
    folder.file("none.toml", "");
    let [saved, real] = ["", " --xplane sim"].map(|flag| {
        folder.run(&format!("check pack --config none.toml --format json{flag}")).json()
    });
    assert!(
        saved == real && saved.to_string().contains("does not export `lib/gone.obj`"),
        "{saved}"
    );
    folder.file("pack/a.agp", tile("OBJECT lib/b.obj\n"));
    assert!(folder.run("check pack").out.contains("objanim init --lists"));

    assert_eq!(folder.run("test pack").status, 0);
    folder.object("pack/objects/hut.obj", "ANIM_begin; ANIM_trans 0 2 0 0 2 0; TRIS 0 3; ANIM_end");
    assert_eq!(folder.run("test pack").status, 1);
}

#[test]
#[cfg(target_os = "linux")]
fn xplane_is_found_by_the_record_of_its_installer() {
    let folder = Folder::new();
    let record = format!("/gone/X-Plane 12/\r\n{}/sim/\r\n", folder.path().display());
    folder
        .xplane("sim")
        .file("home/.x-plane/x-plane_install_12.txt", record)
        .aircraft("TRIS 0 3", &[]);
    let mut command = assert_cmd::cargo::cargo_bin_cmd!("objanim");
    command.args(["init", "plane"]).current_dir(folder.path()).env_remove("XPLANE_DIR");
    command.env("HOME", folder.path().join("home")).assert().success();
    assert!(folder.path().join(SAVED).exists());
}

#[test]
fn from_a_folder_inside_it_renews_the_projects_lists_and_hides_no_settings() {
    let folder = project();
    assert_eq!(folder.run("init plane/plugins --lists --xplane sim").status, 0);
    assert!(!folder.path().join("plane/plugins/.objanim").exists());
    folder.run("init --lists --xplane sim").assert_tells(2, "name the project's folder");
    assert_eq!(folder.run("init plane/objects --xplane sim").status, 0);
    assert!(!folder.path().join("plane/objects/objanim.toml").exists());
}

#[test]
fn wiring_passes_under_a_baseline_that_accepts_a_broken_object() {
    let folder = Folder::new();
    folder
        .xplane("sim")
        .aircraft("ATTR_manip_noop; TRIS 0 3", &["_obja/1/_v10_att_file_stl gone.obj"]);
    assert_eq!(folder.run("wiring plane").status, 1);
    assert_eq!(folder.run("init plane --xplane sim").status, 0);
    assert_eq!(folder.run("wiring plane").status, 0);
}

#[test]
fn an_edited_list_is_kept_without_the_advice_that_would_replace_the_settings() {
    let folder = project();
    let outcome = folder.file(SAVED, "mine").run("init plane --xplane sim");
    outcome.assert_tells(2, "delete it");
    assert!(!outcome.err.contains("--force") && folder.read(SAVED) == b"mine", "{outcome:?}");
    std::fs::remove_file(folder.path().join(SAVED)).unwrap();
    assert_eq!(folder.run("init plane --xplane sim").status, 0);
}

#[test]
fn a_renamed_workflow_is_not_written_again() {
    let folder = project();
    let workflows = folder.path().join("plane/.github/workflows");
    std::fs::rename(workflows.join("objanim.yml"), workflows.join("ci.yml")).unwrap();
    assert!(folder.run("init plane --xplane sim").out.contains("ci.yml"));
    assert!(!workflows.join("objanim.yml").exists());
}

#[test]
fn from_the_folder_above_it_points_to_the_project() {
    let folder = project();
    folder.run("init --xplane sim").assert_tells(2, "a project already");
    assert!(!folder.path().join("objanim.toml").exists());
    assert!(folder.run("check .").err.contains("plane was not used"));
    assert!(!folder.run("check plane").err.contains("was not used"));
}
