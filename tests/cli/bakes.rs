//! `objanim export`, from a model or a rig to an object.

use std::path::Path;

use objanim::glam::Vec3;
use objanim::gltf::Model;
use objanim::skeleton::Posture;

use crate::export::{open, set};
use crate::folder::{Folder, own};

/// Bakes a model's clip. The skin must stay within `skin_bound` of the model's, in its own units,
/// and within the error that was reported.
fn assert_baked(path: &Path, clip: &str, tolerance: f64, skin_bound: f32) {
    let folder = Folder::new();
    let report = folder
        .run_on(
            &format!("export {{}} -o out.obj --clip {clip} --tolerance {tolerance} --method rigid --format json"),
            path,
        )
        .json();
    let [joints, skin] =
        ["joints", "skin"].map(|key| report["errors_mm"][key].as_f64().unwrap() as f32 / 1000.0);
    assert!(f64::from(joints) <= tolerance / 1000.0, "{report}");
    let skin = skin.min(skin_bound);
    let checked = folder.run("check out.obj --strict");
    assert_eq!(checked.status, 0, "{}", checked.out);

    let (model, mut scene) = (Model::open(path).unwrap(), open(folder.path().join("out.obj")));
    let (clip, mut posture) = (model.clip(clip).unwrap(), Posture::new(model.skeleton()));
    for time in (0..23).map(|step| f64::from(step) / 23.0 * clip.duration()) {
        set(
            &mut scene,
            "sim/time/total_running_time_sec",
            time + 1000.0 * (clip.duration() * 1e7).round() / 1e7,
        );
        posture.sample(clip, time);
        let skinned: Vec<_> = model.meshes()[0].positions(&posture).collect();
        for (_, draw, posed) in scene.draws(None) {
            let pivot = posed.matrix.w_axis;
            assert!(
                posture.matrices().iter().any(|matrix| matrix.w_axis.distance(pivot) <= joints)
            );
            // The third corner of a triangle may be the middle of a cap, which is inside the body.
            let mut points =
                draw.points().step_by(9).map(|point| posed.matrix.transform_point3(point));
            assert!(
                points.all(|point| skinned.iter().any(|vertex| vertex.distance(point) <= skin))
            );
        }
    }
}

#[test]
fn a_baked_clip_passes_check_and_keeps_within_its_reported_errors() {
    // 3% of the figure's height of 1.8 m.
    assert_baked(own("crew.glb").as_ref(), "Run", 1.0, 0.054);
}

#[test]
#[ignore = "needs ../shared/gltf"]
fn the_baked_fox_passes_check_and_keeps_within_its_reported_errors() {
    // Its units are centimetres, so the joints get a millimetre, and the skin a sixth of its length.
    assert_baked(
        &std::path::absolute("../shared/gltf/Fox.glb").unwrap(),
        "Walk",
        100.0,
        155.0 / 6.0,
    );
}

/// How many edges have a triangle on one side only.
fn open_edges(corners: impl Iterator<Item = Vec3>) -> usize {
    let points = Vec::from_iter(
        corners.map(|corner| (corner * 1e4).round().to_array().map(|axis| axis as i64)),
    );
    let edges = points.as_chunks().0.iter().flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]]);
    let edges = std::collections::HashSet::<_>::from_iter(edges);
    edges.iter().filter(|&&[from, to]| !edges.contains(&[to, from])).count()
}

#[test]
#[ignore = "needs ../shared/gltf"]
fn the_rigid_pieces_of_a_closed_skin_are_closed() {
    let (folder, path) =
        (Folder::new(), std::path::absolute("../shared/gltf/RiggedSimple.gltf").unwrap());
    let mesh = Model::open(&path).unwrap().meshes()[0].clone();
    assert_eq!(
        open_edges(
            mesh.triangles().iter().flatten().map(|&corner| mesh.rest_positions()[corner as usize])
        ),
        0
    );
    folder.run_on("export {} -o a.obj --method rigid --no-lods", path);
    let object = objanim::Object::parse(folder.read("a.obj")).unwrap();
    assert_eq!(Vec::from_iter(object.draws().map(|draw| open_edges(draw.points()))), [0, 0]);
}

/// At any time just one frame is seen, whole, with each vertex within `bound` metres of its own in the model.
fn assert_flipbook(path: &Path, clip: &str, (flags, scale): (&str, f32), bound: f32) {
    let folder = Folder::new();
    let line = format!(
        "export {{}} -o out.obj --clip {clip} --scale {scale} --heading 180 --format json{flags}"
    );
    assert_eq!(folder.run_on(&line, path).json()["method"], "flipbook");
    let checked = folder.run("check out.obj --strict");
    assert_eq!(checked.status, 0, "{}", checked.out);

    let (model, mut scene) = (Model::open(path).unwrap(), open(folder.path().join("out.obj")));
    let (clip, mut posture) = (model.clip(clip).unwrap(), Posture::new(model.skeleton()));
    let switches =
        scene.members()[0].object().animations().map(|switch| switch.statement().number(0));
    let edges: Vec<_> = switches.filter(|&edge| edge > 0.0).collect();
    for time in (0..23).map(|step| f64::from(step) / 23.0 * clip.duration()).chain(edges) {
        set(&mut scene, "sim/time/total_running_time_sec", time);
        posture.sample(clip, time);
        let mut expected = Vec::new();
        for mesh in model.meshes() {
            let skinned: Vec<_> = mesh.positions(&posture).collect();
            let corners = mesh.triangles().iter().flat_map(|&[a, b, c]| [a, c, b]);
            expected.extend(
                corners.map(|corner| skinned[corner as usize] * Vec3::new(-scale, scale, -scale)),
            );
        }
        let seen: Vec<_> = scene
            .draws(Some(0.0))
            .filter(|draw| draw.2.visible)
            .flat_map(|draw| draw.1.points())
            .collect();
        assert_eq!(seen.len(), expected.len(), "{time}");
        assert!(seen.iter().zip(expected).all(|(a, b)| a.distance(b) < bound), "{time}");
    }
}

#[test]
fn a_flipbook_shows_one_posed_mesh_at_a_time_and_keeps_to_its_budget() {
    // No part of a walker moves at 6 m/s, and a frame is shown for 1/120 s to either side.
    assert_flipbook(
        own("crew.glb").as_ref(),
        "Walk",
        (" --method flipbook --frames 60", 1.0),
        0.05,
    );
    let folder = Folder::new();
    let outcome = folder.run_on(
        "export {} -o a.obj --method flipbook --megabytes 0.5 --scale 100",
        own("crew.glb"),
    );
    outcome.assert_tells(0, "give --scale");
    assert!(
        (250_000..550_000).contains(&folder.read("a.obj").len()),
        "{}",
        folder.read("a.obj").len()
    );
}

#[test]
#[ignore = "needs ../shared/gltf"]
fn the_foxs_flipbook_follows_its_skin() {
    // It is 1.55 m long.
    assert_flipbook(
        &std::path::absolute("../shared/gltf/Fox.glb").unwrap(),
        "Walk",
        (" --method flipbook", 0.01),
        0.08,
    );
}

#[test]
fn a_bake_on_a_dataref_clamps_and_names_what_else_moves_the_rig() {
    const ROLL: &str = "sim/cockpit2/controls/yoke_roll_ratio";
    let folder = Folder::new();
    let report = folder
        .run_on(
            &format!("export {{}} -o out.obj --dataref {ROLL} --method rigid"),
            own("crew_pilot.toml"),
        )
        .out;
    assert!(
        ["`crew/seat` at 0", "yoke_pitch_ratio` at 0", "the clock at 0"]
            .iter()
            .all(|text| report.contains(text)),
        "{report}"
    );
    let mut scene = open(folder.path().join("out.obj"));
    for (value, roll) in [(-9.0, -1.0), (0.3, 0.3), (1.0, 1.0), (9.0, 1.0)] {
        set(&mut scene, ROLL, value);
        let grip = objanim::glam::Quat::from_rotation_z(-40f32.to_radians() * roll)
            * Vec3::new(0.14, 0.06, 0.04)
            + Vec3::new(0.0, 0.84, -0.4);
        assert!(
            scene
                .draws(None)
                .any(|(.., posed)| posed.matrix.w_axis.truncate().distance(grip) < 1e-3),
            "{value}"
        );
    }
}

#[test]
fn a_material_picks_and_transforms_its_uvs_and_vertex_colours_tint_it() {
    let numbers: [f32; 24] = [
        0., 0., 0., 1., 0., 0., 0., 1., 0., 0., 0., 1., 0., 0., 1., 1., 0., 0., 1., 0., 0., 1., 0.,
        0.,
    ];
    let accessor = |offset: usize, kind| serde_json::json!({ "bufferView": 0, "byteOffset": 4 * offset, "componentType": 5126, "count": 3, "type": kind });
    let transform = serde_json::json!({ "offset": [0.5, 0], "scale": [2, 3], "rotation": std::f32::consts::FRAC_PI_2 });
    let model = serde_json::json!({
        "asset": { "version": "2.0" }, "nodes": [{ "mesh": 0 }], "textures": [{}],
        "buffers": [{ "uri": "a.bin", "byteLength": 96 }], "bufferViews": [{ "buffer": 0, "byteLength": 96 }],
        "accessors": [accessor(0, "VEC3"), accessor(9, "VEC2"), accessor(15, "VEC3")],
        "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0, "TEXCOORD_1": 1, "COLOR_0": 2 }, "material": 0 }] }],
        "materials": [{ "pbrMetallicRoughness": { "baseColorTexture":
            { "index": 0, "texCoord": 1, "extensions": { "KHR_texture_transform": transform } } } }],
    });
    let folder = Folder::new();
    folder
        .file("a.gltf", model.to_string())
        .file("a.bin", Vec::from_iter(numbers.into_iter().flat_map(f32::to_le_bytes)));
    let model = Model::open(folder.path().join("a.gltf")).unwrap();
    // The extension turns U to -V and V to U, after the scale and before the offset.
    for (found, expected) in
        model.meshes()[0].uvs().iter().zip([[0.5, 0.0], [0.5, -2.0], [3.5, 0.0]])
    {
        assert!(found.distance(expected.into()) < 1e-5, "{found}");
    }
    let report = folder.run("export a.gltf -o a.obj").out;
    assert!(report.contains("Vertex colours") && report.contains("WebP"), "{report}");
    let texture = image::load_from_memory(&folder.read("a_baked.png")).unwrap();
    assert_eq!(texture.to_rgb8().get_pixel(0, 0).0, [255, 0, 0]);
}

#[test]
fn a_bake_with_joint_datarefs_is_sound_and_takes_no_other_motion() {
    let folder = Folder::new();
    folder.file("crew.glb", std::fs::read("objs/crew.glb").unwrap());
    let export =
        |flags: &str| folder.run(&format!("export crew.glb -o crew.obj --joint-datarefs {flags}"));
    export("acme --dataref acme/time").assert_tells(2, "no other option");
    export("sim/crew").assert_tells(2, "a prefix of your own");
    assert_eq!(export("acme/crew/").status, 0);
    assert!(
        String::from_utf8(folder.read("crew.obj")).unwrap().contains(" acme/crew/joint1/heading\n")
    );
    assert_eq!(folder.run("check crew.obj --strict").status, 0);
}

#[test]
fn a_clip_that_is_named_after_a_dataref_is_played_by_it() {
    let folder = Folder::samples();
    let mut model: serde_json::Value = serde_json::from_slice(&folder.read("arm.gltf")).unwrap();
    model["animations"][0]["name"] = "acme/door=0..90".into();
    folder.file("arm.gltf", model.to_string()).run("export arm.gltf -o arm.obj --method rigid");
    let baked = String::from_utf8(folder.read("arm.obj")).unwrap();
    assert!(
        baked.contains("acme/door") && baked.contains("_key 90 ") && !baked.contains("sim/time"),
        "{baked}"
    );
}
