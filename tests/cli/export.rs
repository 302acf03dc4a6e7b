//! `objanim export`

use std::path::Path;

use objanim::glam::Vec3;
use objanim::gltf::Model;
use objanim::obj8::DrawKind;
use objanim::plugin::Timeline;
use objanim::scene::{Playback, Scene};
use objanim::skeleton::Posture;
use serde_json::Value;

use crate::folder::{Folder, corpus, own};

fn open(path: impl AsRef<Path>) -> Scene {
    Scene::open(path, &Default::default()).unwrap()
}

fn set(scene: &mut Scene, name: &str, value: f64) {
    let slot = scene.registry_mut().slot(name);
    scene.registry_mut().set(slot, value);
    scene.update();
}

fn exported(folder: &Folder, path: impl AsRef<Path>, flags: &str) -> (Model, Value) {
    let outcome = folder.run_on(format!("export {{}} -o out.glb {flags}").trim(), path);
    assert!((0..=1).contains(&outcome.status), "{outcome:?}");
    let bytes = std::fs::read(folder.path().join("out.glb")).unwrap();
    let json = serde_json::from_slice(&gltf::Glb::from_slice(&bytes).unwrap().json).unwrap();
    (Model::open(folder.path().join("out.glb")).unwrap(), json)
}

/// The farthest that a triangle's corner in the export is from the scene's, or infinity if they
/// differ in what is seen. It takes some triangles of each draw.
fn gap(scene: &Scene, model: &Model, posture: &Posture, distance: f64) -> f32 {
    let draws = scene
        .draws(Some(distance))
        .filter(|it| it.1.kind() == DrawKind::Tris && !it.1.indices().is_empty());
    let meshes = model
        .meshes()
        .iter()
        .filter(|it| model.skeleton().joints()[it.joint()].name.starts_with("tris:"));
    let (draws, meshes): (Vec<_>, Vec<_>) = (draws.collect(), meshes.collect());
    assert_eq!(draws.len(), meshes.len());
    let gaps = draws.iter().zip(meshes).map(|((_, draw, posed), mesh)| {
        if posed.visible == (posture.local().get(mesh.joint()).unwrap().scale == Vec3::ZERO) {
            return f32::INFINITY;
        }
        let (found, expected): (Vec<_>, Vec<_>) =
            (mesh.positions(posture).take(24).collect(), draw.points().take(24).collect());
        let pairs = mesh.triangles().iter().zip(expected.as_chunks().0).filter(|_| posed.visible);
        let pairs = pairs.flat_map(|(&[a, b, c], &[p, q, r])| [(a, p), (b, r), (c, q)]);
        pairs
            .map(|(at, point)| found[at as usize].distance(posed.matrix.transform_point3(point)))
            .fold(0.0, f32::max)
    });
    gaps.fold(0.0, f32::max)
}

/// Holds each clip to the object, at its keys and between them.
fn assert_faithful(path: &Path) {
    let folder = Folder::new();
    let ((model, json), mut scene) = (exported(&folder, path, ""), open(path));
    let lods = scene.members()[0].object().lods();
    let distance = scene
        .draws(None)
        .filter_map(|it| lods.get(it.1.lod()))
        .filter(|it| it.near < it.far)
        .map(|it| it.near)
        .reduce(f64::min)
        .unwrap_or(0.0);
    let (mut posture, rest) = (Posture::new(model.skeleton()), scene.clone());
    assert!(gap(&scene, &model, &posture, distance) < 1e-3, "{} at rest", path.display());
    for (clip, json) in
        model.clips().iter().zip(json["animations"].as_array().into_iter().flatten())
    {
        let [from, to, seconds] =
            ["from", "to", "seconds"].map(|it| json["extras"][it].as_f64().unwrap());
        let own = rest
            .members()
            .iter()
            .flat_map(|it| it.object().animations())
            .filter(|it| it.dataref() == Some(clip.name()));
        let keys = own
            .clone()
            .filter(|_| own.clone().all(|it| it.period().is_none() && it.keys().len() > 0))
            .flat_map(|it| it.keys());
        let keys = keys
            .map(|key| (key.input - from) / (to - from) * seconds)
            .filter(|it| (0.0..=seconds).contains(it));
        for time in keys
            .take(12)
            .chain([0.1371, 0.9183, 1.7319, 2.6457, 3.8729])
            .map(|it| f64::from(it as f32))
        {
            set(&mut scene, clip.name(), from + (to - from) * time / seconds);
            posture.sample(clip, time);
            let gap = gap(&scene, &model, &posture, distance);
            assert!(gap < 1e-3, "{}: {} at {time} s is {gap} m off", path.display(), clip.name());
        }
        set(&mut scene, clip.name(), 0.0);
    }
}

#[test]
fn each_clip_moves_as_its_dataref_does() {
    for name in ["landing_gear", "windsock", "windmill", "altimeter", "beacon", "yoke"] {
        assert_faithful(own(&format!("{name}.obj")).as_ref());
    }
    let folder = Folder::new();
    folder.object("a.obj", "ANIM_begin; ANIM_rotate 1 1 0 30 30; ANIM_trans 0 0 0 1 2 3 -7 9 a/b; TRIS 0 3; \
        ANIM_rotate 0 0 1 10 1000 0 1 a/b; ANIM_keyframe_loop 2.5; ANIM_trans 3 0 0 3 0 0; ANIM_hide 1 2 a/b; \
        ANIM_keyframe_loop 3; TRIS 0 3; ANIM_begin; ANIM_show 0 4 a/b; TRIS 0 3; ANIM_end; ANIM_end");
    assert_faithful(&folder.path().join("a.obj"));
}

#[test]
#[ignore = "needs ../shared/corpus"]
fn each_clip_of_each_real_object_moves_as_its_dataref_does() {
    use rayon::prelude::*;
    let animated = |path: &_| objanim::Object::open(path).unwrap().animations().len() > 0;
    corpus().into_par_iter().filter(animated).for_each(|path| assert_faithful(&path));
}

#[test]
fn a_range_of_no_width_is_held_and_set_chooses_the_rest_pose() {
    let folder = Folder::new();
    folder.object(
        "a.obj",
        "ANIM_begin; ANIM_trans 0 0 0 1 0 0 0 1 a/c; ANIM_hide 0 9 a/b; ANIM_show 3 3 a/b; \
        ATTR_manip_push hand 1 0 a/b Press; TRIS 0 3; ANIM_end",
    );
    let (model, json) = exported(&folder, "a.obj", "--set a/c=5");
    let (mut posture, leaf) =
        (Posture::new(model.skeleton()), model.skeleton().find("tris:15").unwrap());
    // The span is 0 to 10, so the value 3 is at 1.2 s.
    let shown = [1.17, 1.19, 1.21, 1.23].map(|time| {
        posture.sample(model.clip("a/b").unwrap(), time);
        posture.matrices()[leaf].x_axis.x
    });
    assert_eq!((shown, posture.matrices()[leaf].w_axis.x), ([0.0, 1.0, 1.0, 0.0], 5.0));
    assert_eq!(json["nodes"][leaf]["extras"]["manipulator"], "ATTR_manip_push hand 1 0 a/b Press");
}

#[test]
fn what_is_left_out_is_listed_and_no_input_is_replaced() {
    let folder = Folder::new();
    folder.object("a.obj", "TEXTURE lost.png; TEXTURE_NORMAL n.png; ATTR_LOD 0 9; TRIS 0 3; LIGHT_NAMED a 0 0 0; ATTR_LOD 9 99; TRIS 0 3");
    let report = folder.run("export a.obj -o out.glb").out;
    assert!(
        ["1 draw in other LODs", "1 line of lights", "TEXTURE_NORMAL", "lost.png"]
            .iter()
            .all(|it| report.contains(it)),
        "{report}"
    );
    folder.run("export out.glb -o out.glb").assert_tells(2, "is an input");
    folder.run("export a.obj -o b.obj").assert_tells(2, "only a model or a rig");
}

#[test]
fn a_rig_and_its_objects_are_baked_as_one_clip() {
    let folder = Folder::new();
    std::fs::copy("objs/crew.csv", folder.path().join("t.csv")).unwrap();
    let (model, _) = exported(&folder, own("crew_scarf.toml"), "--timeline t.csv");
    let (mut playback, mut posture) =
        (Playback::new(open("objs/crew_scarf.toml")), Posture::new(model.skeleton()));
    playback.replay(Timeline::open("objs/crew.csv").unwrap());
    for time in [0.0, 0.7, 1.6, 3.25] {
        playback.step(time).unwrap();
        posture.sample(model.clip("run").unwrap(), time);
        let rig = playback.scene().rig().unwrap();
        let skin: Vec<_> = rig.positions(&rig.model().unwrap().meshes()[0]).collect();
        assert!(model.meshes()[0].positions(&posture).zip(skin).all(|(a, b)| a.distance(b) < 1e-3));
        assert!(gap(playback.scene(), &model, &posture, 0.0) < 1e-3);
    }
}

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
        ["joints", "skin"].map(|it| report["errors_mm"][it].as_f64().unwrap() as f32 / 1000.0);
    assert!(f64::from(joints) <= tolerance / 1000.0, "{report}");
    let skin = skin.min(skin_bound);
    let checked = folder.run("check out.obj --strict");
    assert_eq!(checked.status, 0, "{}", checked.out);

    let (model, mut scene) = (Model::open(path).unwrap(), open(folder.path().join("out.obj")));
    let (clip, mut posture) = (model.clip(clip).unwrap(), Posture::new(model.skeleton()));
    for time in (0..23).map(|it| f64::from(it) / 23.0 * clip.duration()) {
        set(
            &mut scene,
            "sim/time/total_running_time_sec",
            time + 1000.0 * (clip.duration() * 1e7).round() / 1e7,
        );
        posture.sample(clip, time);
        let skinned: Vec<_> = model.meshes()[0].positions(&posture).collect();
        for (_, draw, posed) in scene.draws(None) {
            let pivot = posed.matrix.w_axis;
            assert!(posture.matrices().iter().any(|it| it.w_axis.distance(pivot) <= joints));
            // The third corner of a triangle may be the middle of a cap, which is inside the body.
            let mut points = draw.points().step_by(9).map(|it| posed.matrix.transform_point3(it));
            assert!(points.all(|point| skinned.iter().any(|it| it.distance(point) <= skin)));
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
    let points =
        Vec::from_iter(corners.map(|corner| (corner * 1e4).round().to_array().map(|it| it as i64)));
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
            .all(|it| report.contains(it)),
        "{report}"
    );
    let mut scene = open(folder.path().join("out.obj"));
    for (value, roll) in [(-9.0, -1.0), (0.3, 0.3), (1.0, 1.0), (9.0, 1.0)] {
        set(&mut scene, ROLL, value);
        let grip = objanim::glam::Quat::from_rotation_z(-40f32.to_radians() * roll)
            * Vec3::new(0.14, 0.06, 0.04)
            + Vec3::new(0.0, 0.84, -0.4);
        assert!(
            scene.draws(None).any(|it| it.2.matrix.w_axis.truncate().distance(grip) < 1e-3),
            "{value}"
        );
    }
}

fn assert_rewritten(path: &Path) {
    let (object, mut text) = (objanim::Object::open(path).unwrap(), Vec::new());
    object.write(&mut text).unwrap();
    assert!(objanim::Object::parse(text).unwrap() == object, "{}", path.display());
}

#[test]
fn what_is_written_parses_back_equal() {
    use objanim::obj8::{Builder, Directive, Value::Text};
    assert_rewritten("tests/core/every_directive.obj".as_ref());
    assert_rewritten(
        &Folder::new()
            .object("a.obj", "LIGHT_NAMED; ANIM_end; ANIM_hide 1e-9 x")
            .path()
            .join("a.obj"),
    );
    assert!(
        objanim::Object::open("objs/yoke.obj").unwrap()
            != objanim::Object::open("objs/beacon.obj").unwrap()
    );
    for name in ["a b.png", "a#b.png", "a\nTRIS"] {
        assert!(Builder::new().add(Directive::Texture, &[Text(name)]).is_err());
    }
}

#[test]
#[ignore = "needs ../shared/corpus"]
fn each_real_object_parses_back_equal() {
    corpus().iter().for_each(|path| assert_rewritten(path));
}

#[test]
fn an_engine_can_skin_a_mesh_from_what_it_gives() {
    let model = Model::parse(&std::fs::read(own("crew.glb")).unwrap(), "crew").unwrap();
    let (mesh, mut posture) = (&model.meshes()[0], Posture::new(model.skeleton()));
    posture.sample(model.clip("Run").unwrap(), 0.2);
    assert_eq!(mesh.joint_weights().len(), mesh.uvs().len());
    for ((weights, &rest), expected) in
        mesh.joint_weights().zip(mesh.rest_positions()).zip(mesh.positions(&posture))
    {
        let pull = |&(place, weight): &(u16, f32)| {
            let (joint, inverse_bind) = mesh.skin()[usize::from(place)];
            (posture.matrices()[joint] * inverse_bind).transform_point3(rest) * weight
        };
        assert!(weights.iter().map(pull).sum::<Vec3>().distance(expected) < 1e-5);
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
fn a_texture_outside_the_pack_is_named_and_not_embedded() {
    let folder = Folder::new();
    folder.file("private/photo.png", std::fs::read(own("palette.png")).unwrap());
    folder.file("pack/art/wall.png", folder.read("private/photo.png")).file("pack/library.txt", "");
    folder.object(
        "pack/sheds/a.obj",
        "TEXTURE ../art/wall.png; TEXTURE_LIT ../../private/photo.png; TRIS 0 3",
    );
    let report = folder.run("export pack/sheds/a.obj -o a.glb --format json").json();
    assert!(
        report["counts"]["textures"] == 1 && report["left_out"].to_string().contains("photo.png"),
        "{report}"
    );
    let report =
        folder.run("export pack/sheds/a.obj -o a.glb --outside-textures --format json").json();
    assert_eq!(report["counts"]["textures"], 2);
}

#[test]
fn a_run_keeps_the_way_that_a_fast_part_turns() {
    // The first turns 270 degrees in each second. The second turns 20, while its dataref starts again.
    for (timeline, degrees) in [("0,0\n2,540\n", 135.0), ("0,330\n1,350\n2,10\n", 340.0)] {
        let folder = Folder::new();
        folder.object("a.obj", "ANIM_begin; ANIM_rotate 0 1 0 0 360 0 360 a/b; TRIS 0 3; ANIM_end");
        folder
            .file("t.csv", format!("time,a/b\n{timeline}"))
            .run("export a.obj -o a.glb --timeline t.csv --fps 1");
        let model = objanim::gltf::Model::open(folder.path().join("a.glb")).unwrap();
        let mut posture = objanim::skeleton::Posture::new(model.skeleton());
        for (time, further) in [(0.5, 0.0), (1.5, if degrees == 135.0 { 270.0 } else { 20.0 })] {
            posture.sample(&model.clips()[0], time);
            let expected = objanim::glam::Mat4::from_rotation_y(f32::to_radians(degrees + further));
            assert!(posture.matrices()[1].abs_diff_eq(expected, 1e-3), "{timeline} at {time}");
        }
    }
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
