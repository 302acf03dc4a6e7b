//! A tile or a pack as a scene.

use glam::{Mat4, Vec3};
use serde_json::{Value, json};

use crate::folder::{Folder, run};
use crate::tile::dsf;

const TILE: &str = "pack/Earth nav data/+40-080/+45-074.dsf";
/// The metres in a degree east and north at 45.5°, on the ellipsoid WGS 84.
const DEGREE: [f64; 2] = [78_158.0, 111_141.5];
const AT_THE_ORIGIN: &str = "--origin=-73.5,45.5 --format json";

/// `LON LAT` of a place so many metres east and north of -73.5, 45.5.
fn place(east: f64, north: f64) -> String {
    format!("{} {}", -73.5 + east / DEGREE[0], 45.5 + north / DEGREE[1])
}

fn lat_lon(east: f64, north: f64) -> String {
    Vec::from_iter(place(east, north).rsplit(' ')).join(" ")
}

fn pack(tile: &str) -> Folder {
    let folder = Folder::new();
    folder.object("pack/a.obj", "TRIS 0 3").file(TILE, dsf(tile));
    folder
}

fn placements(folder: &Folder, flags: &str) -> Vec<Value> {
    let outcome = folder.run(format!("eval pack {AT_THE_ORIGIN} {flags}").trim_end());
    outcome.json()["placements"].as_array().unwrap().clone()
}

/// Each of `expected` is metres east, metres north and a heading.
#[track_caller]
fn assert_spots(placements: &[Value], expected: &[[f64; 3]]) {
    assert_eq!(placements.len(), expected.len(), "{placements:#?}");
    for (placement, [east, north, heading]) in placements.iter().zip(expected) {
        let [x, z, turn] =
            [&placement["position"][0], &placement["position"][2], &placement["heading"]]
                .map(|number| number.as_f64().unwrap());
        let turn = (turn - heading + 180.0).rem_euclid(360.0) - 180.0;
        assert!((x - east).hypot(z + north) < 0.05 && turn.abs() < 0.1, "{placement}");
    }
}

#[test]
fn the_tile_that_dsftool_made_of_our_airfield_has_the_objects_of_its_text() {
    let text = std::fs::read_to_string("objs/airfield/Earth nav data/+45-031.txt").unwrap();
    let names = Vec::from_iter(text.lines().filter_map(|line| line.strip_prefix("OBJECT_DEF ")));
    let report = run("eval objs/airfield --format json").json();
    let mut found = 0;
    for line in text.lines().filter_map(|line| line.strip_prefix("OBJECT ")) {
        let numbers = Vec::from_iter(line.split(' ').map(|word| word.parse::<f64>().unwrap()));
        let is_it = |placement: &&Value| {
            let is_near = |key: &str, index: usize, within: f64| {
                (placement[key].as_f64().unwrap() - numbers[index]).abs() < within
            };
            placement["object"] == names[numbers[0] as usize]
                && is_near("longitude", 1, 1e-6)
                && is_near("latitude", 2, 1e-6)
                && is_near("heading", 3, 0.01)
        };
        found += report["placements"].as_array().unwrap().iter().filter(is_it).count();
    }
    assert_eq!(found, 16, "all but the .agp");
}

#[test]
fn the_parts_of_an_agp_and_of_a_string_are_placed() {
    let folder = pack(&format!("OBJECT_DEF yard.agp; OBJECT 0 {} 90", place(100.0, 0.0)));
    // A pixel is half a metre, so the object is 4 m ahead of the anchor and 2 m to its right.
    folder.file(
        "pack/yard.agp",
        "A\n1000\nAG_POINT\nTEXTURE_SCALE 32 32\nTEXTURE_WIDTH 16\nOBJECT a.obj\nTILE 0 0 32 32\nANCHOR_PT 16 16\nOBJ_DRAPED 20 24 30 0\n",
    );
    assert_spots(&placements(&folder, ""), &[[104.0, -2.0, 120.0]]);

    let [start, end] = [place(0.0, 0.0), place(30.0, 0.0)];
    let string = format!(
        "POLYGON_DEF row.str; BEGIN_POLYGON 0 10 2; POLYGON_POINT {start}; POLYGON_POINT {end}"
    );
    folder
        .file(TILE, dsf(&string))
        .file("pack/row.str", "A\n850\nOBJECT_STRING\nOFFSET 2\nOBJECT 0 0 a.obj\n");
    assert_spots(&placements(&folder, ""), &[5.0, 15.0, 25.0].map(|east| [east, -2.0, 90.0]));
}

#[test]
fn a_library_supplies_an_object_and_one_that_is_missing_is_counted() {
    let here = place(0.0, 0.0);
    let folder = pack(&format!(
        "OBJECT_DEF acme/van.obj; OBJECT_DEF gone.obj; OBJECT 0 {here} 0; OBJECT 1 {here} 0; OBJECT 1 {here} 90"
    ));
    folder
        .xplane("sim")
        .file("sim/Custom Scenery/Acme/library.txt", "A\n800\nLIBRARY\nEXPORT acme/van.obj v.obj\n")
        .object("sim/Custom Scenery/Acme/v.obj", "TRIS 0 3");
    let found =
        placements(&folder, "--xplane sim").into_iter().map(|placement| placement["found"].clone());
    assert_eq!(Vec::from_iter(found), [true, false, false]);
    folder
        .run("eval pack --xplane sim")
        .assert_tells(0, "cannot find 1 object, so boxes stand for 2 placements");
}

#[test]
fn a_windsock_points_downwind_however_it_is_placed() {
    let here = place(0.0, 0.0);
    let folder = pack(&format!("OBJECT_DEF a.obj; OBJECT 0 {here} 0; OBJECT 0 {here} 130"));
    folder.object(
        "pack/a.obj",
        "ANIM_begin; ANIM_rotate 0 -1 0 0 360 0 360 sim/graphics/animation/windsock_psi; TRIS 0 3; ANIM_end",
    );
    let draws = draws(
        &folder
            .run(&format!("eval pack {AT_THE_ORIGIN} --set sim/weather/wind_direction_degt=90"))
            .json(),
    );
    assert_eq!(draws.len(), 2);
    for (_, matrix) in draws {
        assert!(matrix.transform_vector3(Vec3::NEG_Z).abs_diff_eq(Vec3::NEG_X, 1e-3), "{matrix}");
    }
}

/// The line and the matrix of each draw.
fn draws(report: &Value) -> Vec<(u64, Mat4)> {
    let draw = |draw: &Value| {
        let matrix = serde_json::from_value(draw["matrix"].clone()).unwrap();
        (draw["line"].as_u64().unwrap(), Mat4::from_cols_array(&matrix))
    };
    report["draws"].as_array().unwrap().iter().map(draw).collect()
}

/// By its `.acf`, the sill is 4.59 ft to the left of the nose wheel, 8.37 ft above the ground and 4.92 ft behind.
#[test]
fn a_docked_jetway_has_the_edge_of_its_cabin_at_the_sill() {
    let jetway = std::fs::read_to_string("objs/airfield/objects/jetway.obj").unwrap();
    let cabin = jetway.lines().position(|line| line.contains("rotate2")).unwrap() as u64 + 2;
    let report = run(
        "eval objs/airfield --park objs/commuter/Commuter.acf --origin=-30.5003838,45.5002249 --format json",
    );
    let (_, matrix) = draws(&report.json()).into_iter().find(|(line, _)| *line == cabin).unwrap();
    let sill = Vec3::new(-4.59, 8.37, 4.92) * 0.3048;
    assert!(matrix.transform_point3(2.0 * Vec3::NEG_Z).abs_diff_eq(sill, 0.05), "{matrix}");
    assert!(matrix.transform_vector3(Vec3::NEG_Z).abs_diff_eq(Vec3::X, 0.05), "{matrix}");
}

#[test]
fn a_train_drives_its_route_and_pauses_at_any_frame_rate() {
    let folder = pack(&format!("OBJECT_DEF a.obj; OBJECT 0 {} 0", place(0.0, 0.0)));
    let [a, b, c] = [lat_lon(0.0, 0.0), lat_lon(100.0, 0.0), lat_lon(100.0, 100.0)];
    folder.object("pack/van.obj", "TRIS 0 3").file(
        "pack/GroundTraffic.txt",
        format!(
            "train two\n0 0 0 van.obj\n10 0 0 van.obj\n\nroute 36 0 0 two\n{a}\n{b}\npause 5\n{c}\n"
        ),
    );
    assert_spots(&placements(&folder, "--time 4")[1..], &[[40.0, 0.0, 90.0], [30.0, 0.0, 90.0]]);
    for fps in [1, 60] {
        let frames =
            folder.run(&format!("run pack {AT_THE_ORIGIN} --seconds 20 --fps {fps}")).frames();
        let vans = &frames.last().unwrap()["placements"].as_array().unwrap()[1..];
        assert_spots(vans, &[[100.0, 50.0, 0.0], [100.0, 40.0, 0.0]]);
    }
}

#[test]
fn cost_is_counted_as_placed_and_as_seen() {
    let [near, far] = [place(0.0, 50.0), place(0.0, 2000.0)];
    let folder =
        pack(&format!("OBJECT_DEF a.obj; OBJECT 0 {near} 0; OBJECT 0 {near} 90; OBJECT 0 {far} 0"));
    let heavy = "VT 0 0 0 0 0 1 0 0; ".repeat(50);
    folder
        .object("pack/a.obj", "ATTR_LOD 0 500; TRIS 0 3")
        .object("pack/spare.obj", &format!("{heavy}TRIS 0 3"));
    let report = folder.run("info pack --from=-73.5,45.5 --format json").json();
    let counts = report["objects"].as_array().unwrap().iter().map(|object| &object["placements"]);
    assert_eq!(Vec::from_iter(counts), [3, 0]);
    assert_eq!([&report["placed"]["vertices"], &report["sight"]["vertices"]], [9, 6]);
}

#[test]
fn diff_tells_what_was_added_removed_or_moved_in_any_order() {
    let tile = |spots: [(f64, f64); 3]| {
        let objects =
            spots.map(|(east, heading)| format!("OBJECT 0 {} {heading}", place(east, 0.0)));
        dsf(&format!("OBJECT_DEF a.obj; {}", objects.join("; ")))
    };
    let folder = Folder::new();
    folder
        .file("old.dsf", tile([(0.0, 0.0), (50.0, 0.0), (1000.0, 0.0)]))
        .file("same.dsf", tile([(1000.0, 0.0), (0.01, 0.0), (50.0, 0.0)]))
        .file("new.dsf", tile([(3000.0, 0.0), (53.0, 45.0), (0.0, 0.0)]));
    assert_eq!(folder.run("diff old.dsf same.dsf").status, 0);
    let outcome = folder.run("diff old.dsf new.dsf");
    assert_eq!(outcome.status, 1);
    for change in [
        "has moved by 3 m, and has turned by 45°",
        "was removed at -73.487205",
        "was added at -73.461616",
    ] {
        assert!(outcome.out.contains(change), "{outcome:?}");
    }
}

#[test]
fn an_exported_airport_is_valid_and_shares_its_meshes() {
    let spots = (0..50).map(|number| format!("OBJECT 0 {} 0", place(f64::from(number), 0.0)));
    let folder = pack(&format!("OBJECT_DEF a.obj; {}", Vec::from_iter(spots).join("; ")));
    assert_eq!(folder.run("export pack -o out.glb").status, 0);
    let model = gltf::Gltf::from_slice(&folder.read("out.glb")).unwrap();
    let mut uses = vec![0; model.meshes().len()];
    for mesh in model.nodes().filter_map(|node| node.mesh()) {
        uses[mesh.index()] += 1;
    }
    assert!(uses.len() <= 2 && uses.contains(&50), "{uses:?}");
}

#[test]
fn a_test_of_a_placement_can_fail() {
    let folder = Folder::samples();
    let test = |park: &str| {
        let text = format!(
            "object = 'airfield'\n{park}\n[[test]]\nplacement = 'Gate 2'\nsteps = [{{ until = {{ 'sam/jetway/canopy' = 1 }}, timeout = 30 }}]"
        );
        folder.file(".airport/a.test.toml", text).run("test .airport/a.test.toml").status
    };
    assert_eq!(test("park = ['Gate 2=commuter/Commuter.acf']"), 0);
    assert_eq!(test("park = ['Gate 1=commuter/Commuter.acf']"), 1);
    edit(&folder, "sam.xml", "maxExtent=\"10\"", "maxExtent=\"2\"");
    assert_eq!(test("park = ['Gate 2=commuter/Commuter.acf']"), 1);

    let text = "object = 'airfield'\n[[test]]\nsteps = [{ expect = { 'sam/jetway/canopy' = 0 } }]";
    assert!(
        folder
            .file(".airport/a.test.toml", text)
            .run("test .airport/a.test.toml")
            .out
            .contains("name a `placement`")
    );
}

/// Changes a file of the sample airfield.
fn edit(folder: &Folder, file: &str, old: &str, new: &str) {
    let path = format!(".airport/airfield/{file}");
    folder.file(&path, String::from_utf8(folder.read(&path)).unwrap().replace(old, new));
}

#[test]
fn slips_in_the_files_of_the_plugins_are_found() {
    for (file, old, new, says) in [
        ("sam.xml", "-30.5005886", "-30.5006886", "`Gate 1` has no object at its place"),
        ("sam.xml", "45.5003509", "45,5003509", "decimal comma"),
        ("sam.xml", "maxExtent", "maxextent", "spelt `maxExtent`"),
        ("GroundTraffic.txt", "var[0]", "var[10]", "only `var[0]` to `var[9]`"),
        (
            "GroundTraffic.txt",
            "45.4996851 -30.4991044",
            "-30.4991044 45.4996851",
            "latitude comes first",
        ),
    ] {
        let folder = Folder::samples();
        edit(&folder, file, old, new);
        let outcome = folder.run("check .airport/airfield --select packs");
        assert!(outcome.out.contains(says), "{outcome:?}");
    }
}

#[test]
fn the_stands_are_ranked_by_what_is_drawn_from_them() {
    let folder = pack(&format!("OBJECT_DEF a.obj; OBJECT 0 {} 0", place(0.0, 0.0)));
    let [far, near] = [lat_lon(900.0, 0.0), lat_lon(100.0, 0.0)];
    folder.object("pack/a.obj", "ATTR_LOD 0 500; TRIS 0 3").file(
        "pack/Earth nav data/apt.dat",
        format!("1 0 0 0 XACM Acme\n1300 {far} 0 gate jets Far\n1300 {near} 0 gate jets Near\n"),
    );
    let report = folder.run("info pack --format json --from").json();
    let stands = report["stands"]
        .as_array()
        .unwrap()
        .iter()
        .map(|stand| json!([stand["from"], stand["vertices"]]));
    assert_eq!(Vec::from_iter(stands), [json!(["Near", 3]), json!(["Far", 0])]);
}

#[test]
fn a_facade_may_reach_into_the_next_tile_but_an_object_may_not_lie_there() {
    let findings = |last: &str| {
        let folder = pack(&format!(
            "OBJECT_DEF a.obj; POLYGON_DEF lib/a.fac; OBJECT 0 -73.5 45.5 0; {last}"
        ));
        folder.run("check pack --select misnamed-tile --format json").json()["diagnostics"].clone()
    };
    assert_eq!(
        findings("BEGIN_POLYGON 0 3 2; POLYGON_POINT -74.001 45.5; POLYGON_POINT -73.999 45.5"),
        json!([])
    );
    assert_eq!(findings("OBJECT 0 -74.001 45.5 0")[0]["source"], "a.obj");
}

#[test]
fn the_datarefs_of_jetways_and_vehicles_are_known_to_check() {
    let folder = Folder::samples();
    let check =
        || folder.run("check .airport/airfield --select datarefs --notes --format concise").out;
    assert!(!check().contains("sam/") && !check().contains("marginal/"), "{}", check());
    edit(&folder, "objects/jetway.obj", "/extent", "/extend");
    assert!(check().contains("sam/jetway/extend"), "{}", check());
}

#[test]
fn what_cannot_be_an_airport_is_refused_with_its_cause() {
    let folder = pack("OBJECT_DEF a.obj; OBJECT 0 -73.5 45.5 0");
    folder.file("empty/readme.txt", "").aircraft("TRIS 0 3", &[]);
    for (line, cause) in [
        ("eval empty", "no `.dsf`"),
        ("eval pack --origin=45.5,-73.5", "longitude comes first"),
        ("eval pack --park plane/P.acf", "no stand has a SAM jetway"),
        ("eval pack --park A1=plane/P.acf", "A1"),
        ("info pack --from=45.5,-73.5", "longitude comes first"),
    ] {
        folder.run(line).assert_tells(2, cause);
    }
}

#[test]
fn a_small_tile_that_stands_for_too_much_is_refused() {
    let line = "BEGIN_POLYGON 0 1 2; POLYGON_POINT -73.9 45.1; POLYGON_POINT -73.1 45.9;";
    let folder = pack(&format!("POLYGON_DEF row.str; {}", line.repeat(20)));
    folder.file("pack/row.str", "A\n850\nOBJECT_STRING\nOBJECT 0 0 a.obj\n");
    folder.run("eval pack").assert_tells(1, "over 2 million placements");

    let mut tile = dsf("OBJECT_DEF a.obj; OBJECT 0 -73.5 45.5 0");
    let points = tile.windows(4).position(|name| name == b"LOOP").unwrap() + 8;
    tile[points..points + 4].fill(0x7F);
    folder.file(TILE, tile).run("eval pack").assert_tells(1, "over 100 million coordinates");
}
