//! What `check` makes of a whole pack.

use serde_json::{Value, json};

use crate::folder::{Folder, dds};

const LIBRARY: &str = "A\n800\nLIBRARY\n";

/// The findings of a rule, each as its places: `path:line source`.
fn places(folder: &Folder, rule: &str, flags: &str) -> Vec<Vec<String>> {
    let report =
        folder.run(format!("check pack --format json --select {rule} {flags}").trim_end()).json();
    let place = |finding: &Value| {
        let path = finding["path"].as_str().unwrap().replace('\\', "/");
        format!(
            "{}:{} {}",
            &path["pack/".len()..],
            finding["line"],
            finding["source"].as_str().unwrap()
        )
    };
    let all = |finding: &Value| {
        [finding]
            .into_iter()
            .chain(finding["places"].as_array().into_iter().flatten())
            .map(place)
            .collect()
    };
    report["diagnostics"].as_array().unwrap().iter().map(all).collect()
}

#[test]
fn each_format_leads_to_what_it_names() {
    for (name, content, missing) in [
        (
            "library.txt",
            "A\n800\nLIBRARY\nEXPORT a/b.obj my shed.obj\nEXPORT_RATIO 2 a/c.obj gone.obj",
            "5 EXPORT_RATIO 2 a/c.obj gone.obj",
        ),
        (
            "a.agp",
            "A\n1000\nAG_POINT\nTEXTURE Wall.png\nOBJECT gone.obj\nMade from old.png",
            "5 OBJECT gone.obj",
        ),
        (
            "a.fac",
            "I\r1000\rFACADE\rTEXTURE_NORMAL 1.0 gone.png\rOBJ lib/fence.obj",
            "4 TEXTURE_NORMAL 1.0 gone.png",
        ),
        (
            "a.pol",
            "A\n850\nDRAPED_POLYGON\nTEXTURE_NOWRAP gone.dds # not old.png",
            "4 TEXTURE_NOWRAP gone.dds # not old.png",
        ),
        (
            "a.lin",
            "\u{FEFF}A\r\n850\r\nLINE_PAINT\r\nTEXTURE ..\\gone.png",
            "4 TEXTURE ..\\gone.png",
        ),
        (
            "a.for",
            "A\n800\nFOREST\nTEXTURE wall.dds\nTEXTURE_LIT gone.png",
            "5 TEXTURE_LIT gone.png",
        ),
        ("a.str", "A\n850\nOBJECT_STRING\nOBJECT 0 360 gone.obj", "4 OBJECT 0 360 gone.obj"),
        (
            "xsb_aircraft.txt",
            "EXPORT_NAME p\nOBJ8 SOLID YES p:parts:fan.obj wall.png",
            "2 OBJ8 SOLID YES p:parts:fan.obj wall.png",
        ),
        ("Earth nav data/apt.dat", "I\n1200\n1402 my shed.obj\n1501 gone.obj", "4 1501 gone.obj"),
        (
            "b.obj",
            "I\n800\nOBJ\nWEATHER wall.png\nDECAL_RGBA 2 gone.png\nDECAL_LIB lib/g10/a.dcl",
            "5 DECAL_RGBA 2 gone.png",
        ),
    ] {
        let folder = Folder::new();
        folder
            .object("pack/my shed.obj", "")
            .object("pack/parts/fan.obj", "")
            .file("pack/wall.dds", dds());
        folder.file(&format!("pack/{name}"), content);
        assert_eq!(places(&folder, "missing-file", ""), [[format!("{name}:{missing}")]]);
    }
}

/// A 7z archive whose header, which comes last, asks for a dictionary of this many bytes.
fn with_dictionary(archive: &[u8], size: u32) -> Vec<u8> {
    const LZMA_PROPERTIES: u8 = 0x5D;
    let mut archive = archive.to_vec();
    let properties = archive.iter().rposition(|&byte| byte == LZMA_PROPERTIES).unwrap();
    archive[properties + 1..][..4].copy_from_slice(&size.to_le_bytes());
    let header = 32 + u64::from_le_bytes(archive[12..20].try_into().unwrap()) as usize;
    for (place, covered) in [(28, header..archive.len()), (8, 12..32)] {
        let checksum = crc32fast::hash(&archive[covered]);
        archive[place..][..4].copy_from_slice(&checksum.to_le_bytes());
    }
    archive
}

#[test]
fn a_dsf_is_read_plain_or_packed_and_a_broken_one_is_told() {
    let folder = Folder::samples();
    std::fs::remove_file(folder.path().join("pack/apron.agp")).unwrap();
    let expected = [
        "Earth nav data/packed.dsf:1 apron.agp",
        "Earth nav data/plain.dsf:1 apron.agp",
        "library.txt:6 EXPORT_RATIO 0.5 acme/apron.agp apron.agp",
    ];
    assert_eq!(places(&folder, "missing-file", ""), [expected]);

    let [plain, packed] =
        ["plain", "packed"].map(|name| folder.read(&format!("pack/Earth nav data/{name}.dsf")));
    // A blank start header, and then a header that lists 2^40 files.
    let countless = [&packed[..8], &[0; 32], b"\x01\x05\xF9\0\0\0\0\0\0\0"].concat();
    let huge = [&plain[..12], b"DAEH\xFF\xFF\xFF\x7F"].concat();
    for (bytes, cause) in [
        (&plain[..80], "cut short"),
        (&packed[..80], "7z archive"),
        (&countless, "7z archive"),
        (&with_dictionary(&packed, 1 << 30), "512 MB"),
        (&huge, "16 MB"),
        (b"some text, long enough", "not a DSF"),
    ] {
        let outcome = folder
            .file("pack/Earth nav data/plain.dsf", bytes)
            .run("check pack --select files,packs --notes");
        assert!(outcome.status == 1 && outcome.out.contains(cause), "{outcome:?}");
    }
}

#[test]
fn files_of_other_programs_with_these_names_are_skipped() {
    let folder = Folder::new();
    folder
        .file("pack/solver.for", "      PROGRAM MAIN\n")
        .file("pack/library.txt", "Dune, by Frank Herbert\n");
    assert_eq!(folder.run("check pack --format json").json()["skipped"], 2);
}

#[test]
fn libraries_are_named_and_looked_for_in_x_plane() {
    let folder = Folder::new();
    let names = [
        "cranes/tower.obj",
        "cranes/old.obj",
        "boats/a.obj",
        "boats/b.obj",
        "cars/a.obj",
        "off/a.obj",
        "lib/a.obj",
        "own/a.obj",
    ];
    let lines: String = names.iter().map(|name| format!("OBJECT {name}\n")).collect();
    folder.file("pack/a.agp", format!("A\n1000\nAG_POINT\n{lines}")).object("pack/a.obj", "");
    folder.file(
        "pack/library.txt",
        format!("{LIBRARY}EXPORT own/a.obj a.obj\nEXPORT_BACKUP cars/a.obj a.obj"),
    );
    let lines = |findings: Vec<Vec<String>>| {
        Vec::from_iter(findings.iter().map(|all| {
            Vec::from_iter(all.iter().map(|place| place.rsplit(' ').next().unwrap())).join(" ")
        }))
    };
    let needed =
        ["cranes/tower.obj cranes/old.obj", "boats/a.obj boats/b.obj", "cars/a.obj", "off/a.obj"];
    assert_eq!(lines(places(&folder, "needed-library", "")), needed);
    assert!(places(&folder, "missing-library", "").is_empty());

    folder.xplane("sim").file(
        "sim/Custom Scenery/Cranes/library.txt",
        format!("{LIBRARY}EXPORT Cranes/Tower.obj t.obj"),
    );
    folder.file(
        "sim/Custom Scenery/Turned off/library.txt",
        format!("{LIBRARY}EXPORT off/a.obj a.obj"),
    );
    folder.file(
        "sim/Custom Scenery/scenery_packs.ini",
        "I\n1000 Version\nSCENERY\nSCENERY_PACK_DISABLED Custom Scenery/Turned off/\n",
    );
    let missing = ["cranes/old.obj", "boats/a.obj boats/b.obj", "off/a.obj"];
    assert_eq!(lines(places(&folder, "missing-library", "--xplane sim")), missing);
}

#[test]
fn traffic_models_may_use_a_package_beside_theirs_and_a_livery_for_their_texture() {
    let folder = Folder::new();
    folder.object("pack/jet.obj", "TEXTURE gone.png").file("pack/red.dds", dds());
    folder.file(
        "pack/xsb_aircraft.txt",
        "EXPORT_NAME p\nOBJ8 SOLID YES p/jet.obj red.png\nOBJ8 SOLID YES fans/fan.obj\n",
    );
    assert!(folder.run("check pack --strict").out.contains("`EXPORT_NAME` `fans`"));
    folder.object("other/fan.obj", "").file("other/xsb_aircraft.txt", "EXPORT_NAME fans\n");
    assert_eq!(folder.run("check pack --strict").status, 0);
}

#[test]
fn what_nothing_loads_is_reported_or_passed_over() {
    let folder = Folder::new();
    folder.file("pack/library.txt", format!("{LIBRARY}EXPORT a/a.agp art/a.agp"));
    folder
        .file("pack/art/a.agp", "A\n1000\nAG_POINT\nOBJECT ../Used.obj\n")
        .object("pack/used.obj", "TEXTURE wall.png");
    folder
        .object("pack/work/old.obj", "TEXTURE old.dds; ANIM_end")
        .file("pack/work/source.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
    for name in ["wall.dds", "wall.png", "work/old.dds", "docs/screenshot.png"] {
        folder.file(&format!("pack/{name}"), dds());
    }
    assert_eq!(
        places(&folder, "unused-file", ""),
        [["wall.png:1 "], ["work/old.dds:1 "], ["work/old.obj:1 "]]
    );
    assert_eq!(places(&folder, "unused-file", "--exclude work"), [["wall.png:1 "]]);
    assert!(!folder.run("check pack/work --notes").out.contains("unused-file"));
    assert_eq!(folder.run("check pack").status, 1);
    let loaded = folder.run("check pack --only-loaded --format json");
    assert_eq!((loaded.status, &loaded.json()["files"]), (0, &json!(1)));

    folder
        .aircraft("", &[])
        .object("plane/work/b.obj", "ANIM_end")
        .object("plane/objects/cone.obj", "");
    folder
        .module("m", "load('objects/Cone.obj')")
        .file("plane/P_icon11.png", "")
        .file("plane/cockpit/needle.dds", "");
    let report = folder.run("check plane --select unused-file --format concise").out;
    assert!(
        report.contains("b.obj") && report.contains("1 note") && !report.contains("also"),
        "{report}"
    );
    assert_eq!(folder.run("check plane --only-loaded").status, 0);
}

#[test]
fn a_baseline_accepts_each_place_of_a_cause_by_itself() {
    let folder = Folder::new();
    folder.object("pack/a.obj", "TEXTURE gone.png").object("pack/sub/b.obj", "TEXTURE ../Gone.dds");
    assert_eq!(
        places(&folder, "missing-file", ""),
        [["a.obj:10 TEXTURE gone.png", "sub/b.obj:10 TEXTURE ../Gone.dds"]]
    );
    let sarif = folder.run("check pack --format sarif").json();
    let related = &sarif["runs"][0]["results"][0]["relatedLocations"][0]["physicalLocation"];
    assert_eq!(related["artifactLocation"]["uri"], "pack/sub/b.obj");
    folder.run("check pack --write-baseline base.json");
    folder.object("pack/c.obj", "TEXTURE gone.png");
    assert_eq!(
        places(&folder, "missing-file", "--baseline base.json"),
        [["c.obj:10 TEXTURE gone.png"]]
    );
}

#[test]
fn a_texture_that_is_cut_short_or_too_new_is_found() {
    let folder = Folder::samples();
    let png = folder.read("objects/paint.png");
    let (mut dx10, mut with_mipmaps) = (dds(), dds());
    dx10[84..88].copy_from_slice(b"DX10");
    (with_mipmaps[10], with_mipmaps[28]) = (2, 3);
    for (name, bytes, rule) in [
        ("t.png", png.clone(), None),
        ("t.png", [&png[..], b"an editor's own data"].concat(), None),
        ("t.png", png[..png.len() - 13].to_vec(), Some("cut-texture")),
        ("t.png", [&png[..33], &[0; 4096]].concat(), Some("cut-texture")),
        ("t.dds", [with_mipmaps.clone(), vec![0; 16]].concat(), None),
        ("t.dds", [with_mipmaps, vec![0; 15]].concat(), Some("cut-texture")),
        ("t.dds", dx10, Some("texture-format")),
    ] {
        let folder = Folder::new();
        let report = folder
            .object("a.obj", "TEXTURE t.png")
            .file(name, bytes)
            .run("check a.obj --format json")
            .json();
        assert_eq!(report["diagnostics"][0]["rule"].as_str(), rule, "{report}");
    }
}

#[test]
fn lods_and_static_transforms_are_judged_by_their_effect() {
    for (body, expected) in [
        ("ATTR_LOD 0 500", "warning[empty-lod]"),
        ("ATTR_no_blend; ATTR_LOD 0 500; TRIS 0 3", "a.obj:10:1: warning[lod-state-lost]"),
        (
            "ATTR_no_blend; ATTR_shiny_rat 0; ATTR_LOD 0 500; ATTR_no_blend; TRIS 0 3",
            "nothing found",
        ),
        (
            "ANIM_begin; ANIM_rotate 0 1 0 9 9 0 1 none; TRIS 0 3; ANIM_end",
            "transforms that never move",
        ),
    ] {
        let report =
            Folder::new().object("a.obj", body).run("check a.obj --notes --format concise").out;
        assert!(report.contains(expected), "{body}: {report}");
    }
}

#[test]
fn sam_xml_is_read_as_opensam_reads_it() {
    let folder = Folder::new();
    let sam = "<scenery name='A & B <1>'><!-- a -- b --><datarefs>\n\
        <dataref autoplay='1'/>\n\
        <dataref name='a/x' autoplay='Yes'><animation v='2'/><animation t='4s' v='5'/><animation t='4' v='10'/></dataref>\n\
        <dataref name='a/x'/>\n\
        </datarefs><gui><checkbox instance='shed' dataref='a/x'/></gui><dataref name='a/outside'/></scenery>";
    folder.object("pack/a.obj", "").file("pack/sam.xml", sam);
    let played = folder
        .run("run pack/a.obj --plugin pack/sam.xml --seconds 5 --fps 1 --format csv --dataref a/x");
    assert_eq!(played.column(1), [2.0, 4.0, 6.0, 8.0, 2.0, 4.0]);
    folder
        .run("run pack/a.obj --plugin pack/sam.xml --seconds 1 --format csv --dataref a/outside")
        .assert_tells(2, "nothing reads or supplies");
    let lines: String =
        places(&folder, "skipped-sam-entry", "").iter().map(|all| &all[0][8..9]).collect();
    assert_eq!(lines, "23345");
}

#[test]
fn a_path_with_blanks_and_the_texture_of_an_old_object_are_not_called_unused() {
    let folder = Folder::new();
    folder.file("pack/library.txt", "A\n800\nLIBRARY\nEXPORT a.agp a.agp\nEXPORT b.obj old/b.obj");
    folder
        .file("pack/a.agp", "A\n1000\nAG_POINT\nOBJECT my shed.obj")
        .object("pack/my shed.obj", "TRIS 0 3");
    folder.file("pack/old/b.obj", "I\n700\nOBJ\nwall\nend").file("pack/old/wall.dds", dds());
    folder.file("pack/spare.dds", dds());
    let report = folder.run("check pack --select unused-file,missing-file --format json").json();
    let [blank, unused] = &report["diagnostics"].as_array().unwrap()[..] else {
        panic!("{report}")
    };
    assert!(blank["message"].as_str().unwrap().contains("first blank"), "{report}");
    let path = unused["path"].as_str().unwrap().replace('\\', "/");
    assert!(path == "pack/spare.dds" && unused["places"].is_null(), "{report}");
}

#[test]
fn a_pack_inside_a_library_can_use_that_library() {
    let folder = Folder::new();
    let tile = |name: &str| format!("A\n1000\nAG_POINT\nOBJECT {name}");
    folder
        .xplane("xp")
        .object("lib/tree.obj", "TRIS 0 3")
        .file("lib/library.txt", "A\n800\nLIBRARY\nEXPORT acme/tree.obj tree.obj")
        .file("lib/demo/Earth nav data/apt.dat", "I\n1100\n99")
        .file("lib/demo/known.agp", tile("acme/tree.obj"))
        .file("lib/demo/unknown.agp", tile("other/tree.obj"));
    let report = folder.run("check lib --xplane xp --select missing-library").out;
    assert!(report.contains("`other` is not installed") && !report.contains("acme"), "{report}");
}

/// The files that are called unused.
fn unused(folder: &Folder) -> Vec<String> {
    let all = places(folder, "unused-file", "").into_iter().flatten();
    all.map(|place| place.split(':').next().unwrap().into()).collect()
}

#[test]
fn a_path_is_found_where_its_format_has_it() {
    let art = |line: &str| format!("A\n1000\nKIND\n{line}\n");
    let padding = "# a long comment\n".repeat(2000);
    for (name, content) in [
        ("a.net", art("TEXTURE 3 spare.png")),
        ("a.net", art("OBJECT_GRADED VERT spare.obj 0 0")),
        ("a.net", art("CAR_MODEL spare.obj")),
        ("a.fac", art("#obj_wed spare.obj")),
        ("a.fac", art("#tunnel spare.obj 2")),
        ("a.fac", art("FACADE_SCRAPER_MODEL_OFFSET 0 0 0 - 1 0 0 0 0 spare.obj 1")),
        ("a.str", art("OBJECT 0 360 spare.obj")),
        ("a.ter", art("BASE_TEX_NOWRAP spare.png")),
        ("a.pol", art("TEXTURE_TILE 1 1 2 2 spare.png")),
        ("a.pol", art("A_KEYWORD_OF_TOMORROW 1 spare.png 2")),
        ("a.obj", "I\n800\nOBJ\nTEXTURE_OF_TOMORROW spare.png".into()),
        ("a.obj", format!("I\n800\nOBJ\n{padding}TEXTURE_DRAPED spare.png")),
        ("Earth nav data/apt.dat", "I\n1200\n1402 lib/truck.obj spare.obj".into()),
        ("Earth nav data/apt.dat", "I\n1200\n1501 spare.OBJ".into()),
        ("GroundTraffic.txt", "train Bags\n0 0 0 spare.obj\n\nroute 20 0 0 Bags\n1 2\n".into()),
        ("GroundTraffic.txt", "highway 50 200\n0 0 spare.obj\n1 2\n".into()),
        ("earth.wed.xml", "<obj_placement resource=\"spare.obj\"/>".into()),
        ("objects.lst", "OBJECT spare.obj 1 2".into()),
        ("m.lua", "load('spa' .. kind .. '.obj')".into()),
        ("m.lua", "load(('spa%s.png'):format(kind))".into()),
        (
            "library.txt",
            format!("{LIBRARY}REGION_DEFINE a\nREGION_BITMAP spare.png\nEXPORT a/a.obj a.obj"),
        ),
    ] {
        let folder = Folder::new();
        let spare = if content.contains(".png") { "spare.png" } else { "spare.obj" };
        let exports = format!(
            "EXPORT a/a.obj a.obj\nEXPORT a/b {}",
            if name.starts_with("a.") { name } else { "a.obj" }
        );
        folder.object("pack/a.obj", "").file("pack/library.txt", format!("{LIBRARY}{exports}"));
        folder
            .object("pack/idle.obj", "")
            .object(&format!("pack/{spare}"), "")
            .file(&format!("pack/{name}"), &content);
        assert_eq!(unused(&folder), ["idle.obj"], "{name}: {content:.80}");
        assert!(places(&folder, "missing-file", "").is_empty(), "{name}: {content:.80}");
    }
}

#[test]
fn nothing_is_called_unused_beside_a_file_that_is_not_understood() {
    for (name, content) in [
        ("plugins/cars/64/lin.xpl", "\x7FELF"),
        ("a.agp", "version https://git-lfs.github.com/spec/v1"),
        ("m.lua", "\x1BLJ\x02"),
    ] {
        let folder = Folder::new();
        folder.file("pack/library.txt", format!("{LIBRARY}EXPORT a/a.agp a.agp"));
        folder.file("pack/a.agp", "A\n1000\nAG_POINT").object("pack/idle.obj", "");
        assert_eq!(unused(&folder), ["idle.obj"]);
        assert_eq!(unused(folder.file(&format!("pack/{name}"), content)), [name]);
        assert!(folder.run("check pack --notes").out.contains("no file is called unused"));
    }
}

#[test]
fn a_line_of_a_library_that_has_no_effect_is_reported() {
    for (line, says) in [
        ("export a/a.obj a.obj", "write `EXPORT`"),
        ("EXPORT\u{A0}a/a.obj\u{A0}a.obj", "no-break space"),
        ("EXPORT a/a.obj\u{A0}a.obj", "no-break space"),
        ("EXPORT a.obj", "both a name"),
        ("EXPORT_EXTENT a/a.obj a.obj", "not a keyword"),
        ("EXPORT_SEASON sum,winter a/a.obj a.obj", "`winter`"),
        ("EXPORT_RATIO a/a.obj my a.obj", "ratio"),
        ("EXPORT a/a.obj ../pack/a.obj", "WorldEditor"),
        ("REGION north", "`north`"),
        ("REGION_DREF sim/time/total_running_time_sec => 1", "with blanks"),
        ("REGION_DREF sim/time/total_runing_time_sec >= 1", "no dataref"),
    ] {
        let folder = Folder::new();
        folder.xplane("xp").object("pack/a.obj", "");
        folder.file(
            "pack/library.txt",
            format!("{LIBRARY}Exported by me\nEXPORT_RATIO_SEASON 2 win a/b.obj a.obj\n{line}"),
        );
        let report = folder.run("check pack --xplane xp --notes --format concise").out;
        assert!(report.contains("library.txt:6:") && report.contains(says), "{line}: {report}");
        assert!(report.contains(": 1 warning."), "{line}: {report}");
    }
}

#[test]
fn a_package_of_traffic_models_is_found_some_folders_away() {
    let folder = Folder::new();
    folder.file("CSL/jets/a/xsb_aircraft.txt", "EXPORT_NAME a\nOBJ8 SOLID YES fans/fan.obj\n");
    folder.object("CSL/b/c/d/fan.obj", "").file("CSL/b/c/d/xsb_aircraft.txt", "EXPORT_NAME fans\n");
    assert_eq!(folder.run("check CSL/jets/a --strict").status, 0);
    std::fs::rename(folder.path().join("CSL"), folder.path().join("models")).unwrap();
    assert_eq!(folder.run("check models --strict").status, 0);
    assert_eq!(folder.run("check models/jets/a --strict").status, 1);
}

#[test]
fn opensam_skips_more_than_datarefs_and_reads_a_library_of_jetways() {
    let folder = Folder::new();
    let sam = "<scenery><objects><instance id='a'/>\n<instance/></objects>\n\
        <gui><checkbox instance='a' dataref='a/gone'/></gui>\n\
        <jetways><jetway latitude='95' longitude='0'/>\n<jetway latitude='85' longitude='-180'/></jetways></scenery>";
    let found = places(folder.file("pack/sam.xml", sam), "skipped-sam-entry", "");
    assert_eq!(String::from_iter(found.iter().map(|all| &all[0][8..9])), "234");
    folder.file("pack/sam.xml", "<libraryjetwayconfiguration><sets/></libraryjetwayconfiguration>");
    assert_eq!(folder.run("check pack --strict").status, 0);
}

#[test]
fn a_missing_terrain_is_an_error() {
    let atom = |name: &[u8], content: &[u8]| {
        [name, &(content.len() as u32 + 8).to_le_bytes(), content].concat()
    };
    let definitions =
        atom(b"NFED", &atom(b"TRET", b"terrain_Water\0terrain/field.ter\0lib/g10/a.ter\0"));
    let folder = Folder::new();
    folder.file("pack/Earth nav data/a.dsf", [&b"XPLNEDSF\x01\0\0\0"[..], &definitions].concat());
    let outcome = folder.run("check pack --format concise");
    assert!(
        outcome.status == 1 && outcome.out.contains("field.ter") && outcome.out.contains("1 error"),
        "{outcome:?}"
    );
}
