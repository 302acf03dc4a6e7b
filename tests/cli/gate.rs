//! What every command may and may not replace.

use std::collections::BTreeSet;

use crate::folder::{Folder, dds, own, run};

/// Every command line with an output, and each file that it writes. Those with `true` make the same
/// output again, and may replace their own.
const OUTPUTS: [(&str, &[&str], bool); 15] = [
    ("export objects/door.obj -o o.glb", &["o.glb"], true),
    ("export .scripted/door.glb -o o.obj", &["o.obj"], true),
    ("export plugin.toml -o o.lua", &["o.lua"], true),
    (
        "export arm.gltf -o o.obj --frames 2 --dataref a/b --driver o.lua",
        &["o.obj", "o_baked.png", "o.lua"],
        true,
    ),
    ("export arm.gltf -o o.obj --frames 2 --dataref a/b --driver o.toml", &["o.toml"], true),
    ("render objects/door.obj -o o.png --size 8x8", &["o.png"], true),
    ("render objects/door.obj -o o.gif --size 8x8 --seconds 0.1", &["o.gif"], true),
    ("render objects -o o --size 8x8", &["o/door.obj.png"], true),
    ("render objects -o o --size 8x8 --catalogue", &["o/index.html"], true),
    (
        "diff old.obj new.obj --format markdown --pictures o",
        &["o/1-before.png", "o/1-after.png"],
        true,
    ),
    ("check objects --write-baseline o.json", &["o.json"], true),
    ("test .scripted --coverage o.info", &["o.info"], true),
    ("run objects/door.obj --seconds 0.1 --record o.csv", &["o.csv"], false),
    ("wiring plane/P.acf --write-baseline o.json", &["o.json"], true),
    ("wiring plane/P.acf --write-tests o.test.toml", &["o.test.toml"], false),
];

/// The flags that take a path, and only read it.
const INPUTS: [&str; 10] = [
    "--after",
    "--baseline",
    "--config",
    "--datarefs",
    "--map",
    "--park",
    "--plugin",
    "--timeline",
    "--values",
    "--xplane",
];

fn project() -> Folder {
    let folder = Folder::samples();
    folder.object("old.obj", "TRIS 0 3");
    folder.object("new.obj", "ANIM_begin; ANIM_trans 0.5 0 0 0.5 0 0; TRIS 0 3; ANIM_end");
    folder.aircraft("TEXTURE skin.png; ATTR_manip_toggle hand 1 0 acme/a Switch; TRIS 0 3", &[]);
    folder
        .module("m", r#"a = create_dataref("acme/a", "number", function() end)"#)
        .file("plane/objects/skin.dds", dds())
        .file("plane/objects/skin.png", "mine");
    folder
}

#[test]
fn every_flag_that_takes_a_path_is_an_input_or_is_tested_here() {
    let help = run("--help").out;
    let commands = help.split("Commands:").nth(1).unwrap().split("Options:").next().unwrap();
    let mut outputs = BTreeSet::new();
    for command in commands.lines().filter_map(|line| line.strip_prefix("  ")?.split(' ').next()) {
        let help = run(&format!("help {command}")).out;
        let words = Vec::from_iter(help.split_whitespace());
        for pair in words.windows(2).filter(|pair| pair[0].starts_with("--")) {
            let takes_path =
                ["<FILE", "<PATH", "<DIR", "<FOLDER"].iter().any(|name| pair[1].starts_with(name));
            if takes_path && !INPUTS.contains(&pair[0]) {
                outputs.insert(format!("{command} {}", pair[0].replace("--output", "-o")));
            }
        }
    }
    assert!(outputs.len() >= 6, "{outputs:?}");
    for output in outputs {
        let (command, flag) = output.split_once(' ').unwrap();
        let has_it =
            |line: &str| line.starts_with(command) && line.split(' ').any(|word| word == flag);
        assert!(OUTPUTS.iter().any(|(line, ..)| has_it(line)), "`{output}` is not in OUTPUTS");
    }
}

#[test]
fn only_the_gate_writes_files() {
    let calls = [
        "fs::write",
        "File::create",
        "File::options",
        "OpenOptions",
        "fs::rename",
        "fs::copy",
        "fs::remove",
        "create_dir",
    ];
    for root in ["src", "bindings/c/src", "bindings/python/src"] {
        for entry in walkdir::WalkDir::new(root).into_iter().map(Result::unwrap) {
            let path = entry.path();
            if path.extension().is_some_and(|extension| extension == "rs")
                && !path.starts_with("src/project/gate")
                // Only tests compile these.
                && !path.ends_with("fixture.rs")
                && !path.ends_with("formats/schema.rs")
                // It removes only the folder that the gate made for it.
                && !path.ends_with("child/launcher.rs")
            {
                let source = std::fs::read_to_string(path).unwrap();
                let product = source.split("#[cfg(test)]\nmod tests").next().unwrap();
                assert_eq!(calls.iter().find(|call| product.contains(**call)), None, "{path:?}");
            }
        }
    }
}

#[test]
fn an_output_replaces_only_its_own_unchanged_self() {
    for (command, outputs, is_repeatable) in OUTPUTS {
        let folder = project();
        let first = folder.run(command);
        assert!(first.status < 2, "{command}: {first:?}");
        assert_eq!(folder.run(command).status < 2, is_repeatable, "{command}");
        for output in outputs {
            let ours = folder.read(output);
            for theirs in [b"mine".to_vec(), [&ours[..], b" "].concat()] {
                folder.file(output, &theirs).run(command).assert_tells(2, "--force");
                assert_eq!(folder.read(output), theirs, "{command}");
            }
            assert_eq!(folder.run(&format!("{command} --force")).status, first.status, "{command}");
            assert_eq!(folder.read(output), ours, "{command}");
        }
    }
}

#[test]
fn a_marked_picture_is_still_a_picture() {
    let folder = Folder::new();
    for name in ["a.png", "a.gif"] {
        folder.run_on(&format!("render {{}} -o {name} --size 8x6 --seconds 0.1"), own("yoke.obj"));
        assert_eq!(image::open(folder.path().join(name)).unwrap().height(), 6);
    }
}

#[test]
fn what_is_read_or_loaded_is_not_replaced_by_another_kind_even_by_force() {
    const SCRIPT: &str = "plane/plugins/xlua/scripts/m/m.lua";
    for (command, target) in [
        ("run plane/P.acf --scripts --seconds 0 --record", SCRIPT),
        ("run plane/P.acf --scripts --seconds 0 --record", "plane/plugins/xlua/engine.csv"),
        ("run objects/door.obj --timeline timeline.csv --record", "timeline.csv"),
        ("wiring plane/P.acf --write-tests", SCRIPT),
        ("wiring plane/P.acf --write-tests", "plugin.toml"),
        ("check plane --write-baseline", "plane/P.acf"),
        ("check plane --write-baseline", "plane/tablet.json"),
        ("render objects/door.obj --size 8x8 -o", "plane/P_prop.png"),
        ("render plane/P.acf --size 8x8 -o", "plane/objects/skin.png"),
        ("render objects/door.obj --size 8x8 -o", "plane/objects/skin.png"),
        (
            "export arm.gltf --frames 2 --dataref a/b -o a.obj --plugin plugin.toml --driver",
            "plugin.toml",
        ),
    ] {
        let folder = project();
        folder.file("plane/tablet.json", r#"{"panel": 1}"#).file("plane/P_prop.png", "mine");
        let before = folder.file("plane/plugins/xlua/engine.csv", "mine").read(target);
        folder.run(&format!("{command} {target} --force")).assert_tells(2, "never replaced");
        assert_eq!(folder.read(target), before, "{command}");
    }
}

#[cfg(unix)]
#[test]
fn a_link_counts_as_the_file_that_it_leads_to() {
    let folder = project();
    let skin = "plane/objects/skin.png";
    std::os::unix::fs::symlink(skin, folder.path().join("link.png")).unwrap();
    let outcome = folder.run("render objects/door.obj --size 8x8 -o link.png --force");
    outcome.assert_tells(2, "never replaced");
    assert_eq!(folder.read(skin), b"mine");
}

#[test]
fn the_way_back_replaces_its_origin_and_its_own_result_but_no_newer_work() {
    let folder = Folder::new();
    folder.object("a.obj", "ATTR_light_level 0 1 a/b; TRIS 0 3").run("export a.obj -o a.glb");
    let glb = folder.read("a.glb");
    let at = glb.windows(21).rposition(|bytes| bytes == b"\"translation\":[0.0,0.").unwrap() + 15;
    for metres in [b'1', b'2'] {
        folder.file("b.glb", [&glb[..at], &[metres], &glb[at + 1..]].concat());
        assert_eq!(folder.run("export b.glb -o a.obj").status, 0);
        assert!(
            String::from_utf8(folder.read("a.obj"))
                .unwrap()
                .contains(&format!("VT {} 1 0", metres as char))
        );
    }
    folder.run("rename a/b a/c a.obj --write");
    folder.run("export b.glb -o a.obj").assert_tells(2, "--force");
}

#[test]
fn a_driver_joins_the_sam_file_that_is_there() {
    let bake = |name: &str| {
        format!("export arm.gltf -o o.obj --frames 2 --dataref {name} --driver sam.xml")
    };
    let mine = "<dataref name='a/mine'><animation t='1' v='2'/></dataref>";
    for old in [
        "<scenery/>".to_owned(),
        "<scenery>\r\n<jetways><jetway name='A1'/></jetways><datarefs /></scenery>".to_owned(),
        format!("<scenery><datarefs>{mine}</datarefs></scenery>"),
    ] {
        let folder = Folder::samples();
        folder.file("sam.xml", &old);
        for name in ["a/b", "a/c", "a/b=0..2"] {
            assert_eq!(folder.run(&bake(name)).status, 0, "{old}");
        }
        let new = String::from_utf8(folder.read("sam.xml")).unwrap();
        let count = |xml: &str, tag| {
            roxmltree::Document::parse(xml)
                .unwrap()
                .descendants()
                .filter(|node| node.has_tag_name(tag))
                .count()
        };
        assert_eq!(
            [count(&new, "dataref"), count(&new, "jetway")],
            [count(&old, "dataref") + 2, count(&old, "jetway")],
            "{new}"
        );
        if old.contains(mine) {
            folder.run(&bake("a/mine")).assert_tells(2, "defined here already");
        }
    }
}

#[cfg(unix)]
#[test]
fn an_edit_stays_inside_the_aircraft_and_keeps_hard_links() {
    let body = "ANIM_begin; ANIM_trans 1 0 0 1 0 0; ANIM_hide 0 0 a/b; TRIS 0 3; ANIM_end; ATTR_poly_os 1e0";
    for command in [
        "optimize plane/P.acf --write",
        "check plane/P.acf --fix",
        "rename a/b a/c plane/P.acf --write",
    ] {
        let folder = Folder::new();
        let more =
            ["_obja/1/_v10_att_file_stl link.obj", "_obja/2/_v10_att_file_stl ../../lib/c.obj"];
        let before = folder
            .aircraft(body, &more)
            .object("lib/b.obj", body)
            .object("lib/c.obj", body)
            .read("lib/b.obj");
        let at = |name: &str| folder.path().join(name);
        std::os::unix::fs::symlink("../../lib/b.obj", at("plane/objects/link.obj")).unwrap();
        std::fs::hard_link(at("plane/objects/a.obj"), at("twin.obj")).unwrap();
        folder.run(command);
        assert_eq!(
            [folder.read("lib/b.obj"), folder.read("lib/c.obj")],
            [before.clone(), before.clone()],
            "{command}"
        );
        assert!(
            folder.read("twin.obj") != before
                && folder.read("twin.obj") == folder.read("plane/objects/a.obj"),
            "{command}"
        );
    }
}
