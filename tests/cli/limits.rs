//! What is too large is refused with its cause, and what is under a limit works.

use serde_json::{Value, json};

use crate::folder::Folder;

#[test]
fn hundreds_of_nested_blocks_work_in_every_command() {
    let (folder, block) = (
        Folder::new(),
        "ANIM_begin; ANIM_trans 0 0 0 0 0 1 0 1 a/b; ANIM_hide 5 6 a/c; TRIS 0 3; ",
    );
    folder.object("a.obj", &(block.repeat(256) + &"ANIM_end; ".repeat(256)));
    assert_eq!(
        folder.run("eval a.obj --set a/b=1 --format json").json()["draws"][255]["matrix"][14],
        256.0
    );
    for command in
        ["check a.obj", "info a.obj", "export a.obj -o a.glb", "render a.obj -o a.png --size 16x16"]
    {
        assert_eq!(folder.run(command).status, 0, "{command}");
    }
}

#[test]
fn a_small_object_cannot_ask_for_endless_work() {
    let folder = Folder::new();
    folder.object(
        "a.obj",
        &("IDX10 0 0 0 0 0 0 0 0 0 0; ".repeat(3000) + &"TRIS 0 30000; ".repeat(600)),
    );
    folder.run("render a.obj -o a.png").assert_tells(1, "repeat over 16 million indices");
    let chain =
        |count| format!("ANIM_begin; {}ANIM_end", "ANIM_hide 1 1 a/b; TRIS 0 3; ".repeat(count));
    folder.object("a.obj", &chain(3000)).run("info a.obj").assert_tells(1, "4 million animations");
    folder
        .object("a.obj", &chain(800))
        .run("export a.obj -o a.glb")
        .assert_tells(1, "262,144 shows and hides");
}

#[test]
fn a_count_in_a_header_sizes_nothing() {
    let folder = Folder::new();
    folder.file("a.obj", "I\n800\nOBJ\nPOINT_COUNTS 4000000000 4000000000 4000000000 4000000000\n");
    assert!(folder.run("check a.obj").out.contains("wrong-count"));
    // The counts ask for 144 GB. Here the process may map only 2 GB, touched or not.
    if cfg!(target_os = "linux") {
        let capped = "ulimit -v 2000000; RAYON_NUM_THREADS=2 exec \"$0\" check a.obj";
        let mut shell = std::process::Command::new("sh");
        shell.args(["-c", capped, env!("CARGO_BIN_EXE_objanim")]).current_dir(folder.path());
        assert_eq!(shell.output().unwrap().status.code(), Some(1));
    }
}

#[test]
fn a_file_over_its_limit_is_refused_unread() {
    let folder = Folder::samples();
    for (name, size, command, limit) in [
        ("before.obj", 2_000_000_001, "eval before.obj", "2 GB"),
        ("plane.acf", 300 << 20, "eval plane.acf", "268 MB"),
    ] {
        // Only some file systems leave the gap unwritten.
        if cfg!(unix) || size < 1 << 30 {
            std::fs::File::options()
                .write(true)
                .open(folder.path().join(name))
                .unwrap()
                .set_len(size)
                .unwrap();
            folder.run(command).assert_tells(1, limit);
        }
    }
    folder.file(
        "rig.toml",
        format!("model = 'arm.gltf'\n{}", "[[layer]]\nclip = '0'\n".repeat(1025)),
    );
    folder.run("info rig.toml").assert_tells(1, "at most 1024");
    folder
        .file("t.csv", "time,acme/door\n1790000000,1")
        .run("run objects/door.obj --timeline t.csv")
        .assert_tells(2, "count its time from 0");
    folder
        .file("t.csv", "time,acme/door\n1e308:0,1")
        .run("run objects/door.obj --timeline t.csv")
        .assert_tells(1, "t.csv:2");
}

#[test]
fn a_small_model_cannot_ask_for_endless_memory() {
    let folder = Folder::samples();
    let sample: Value = serde_json::from_slice(&folder.read("arm.gltf")).unwrap();
    let changed = |change: &dyn Fn(&mut Value)| {
        let mut model = sample.clone();
        change(&mut model);
        folder.file("arm.gltf", model.to_string()).run("info arm.gltf")
    };
    changed(&|json| json["accessors"][4]["count"] = json!(4_000_000_000u64))
        .assert_tells(1, "far more numbers");
    changed(&|json| json["buffers"][0]["uri"] = json!("//host/a.bin"))
        .assert_tells(1, "not a path from the model's folder");
    let empty_channels = changed(&|json| {
        json["accessors"][4]["count"] = json!(0);
        json["meshes"][0]["primitives"][0]["targets"] = json!(vec![json!({}); 2000]);
        json["animations"][0]["channels"] =
            json!(vec![json["animations"][0]["channels"][1].clone(); 2000]);
    });
    empty_channels.assert_tells(1, "far more numbers");
}

#[cfg(unix)]
#[test]
fn a_pipe_a_device_or_a_folder_in_place_of_a_file_hangs_nothing() {
    use std::path::Path;
    let stand_ins: [fn(&Path); 3] = [
        |path| assert!(std::process::Command::new("mkfifo").arg(path).status().unwrap().success()),
        |path| std::os::unix::fs::symlink("/dev/zero", path).unwrap(),
        |path| std::fs::create_dir(path).unwrap(),
    ];
    let named_by_others =
        ["info rig.toml", "test", "eval plane.acf", "check .", "diff . .", "rename acme/ b/ ."];
    for make in stand_ins {
        for (file, commands) in
            crate::formats::FORMATS.into_iter().filter(|format| format.0 != "every_directive.obj")
        {
            let folder = Folder::samples();
            std::fs::remove_file(folder.path().join(file)).unwrap();
            make(&folder.path().join(file));
            // An object that is named on the command line may be a pipe, and is waited for.
            for command in if file == "objects/door.obj" { &named_by_others } else { commands } {
                let outcome = folder.run(command);
                assert!((0..=2).contains(&outcome.status), "{file}, {command}: {outcome:?}");
            }
        }
    }
}
