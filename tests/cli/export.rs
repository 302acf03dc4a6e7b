//! `objanim export`, to a GLB.

use std::path::Path;

use objanim::glam::Vec3;
use objanim::gltf::Model;
use objanim::obj8::DrawKind;
use objanim::plugin::Timeline;
use objanim::scene::{Playback, Scene};
use objanim::skeleton::Posture;
use serde_json::Value;

use crate::folder::{Folder, corpus, own};

pub fn open(path: impl AsRef<Path>) -> Scene {
    Scene::open(path, &Default::default()).unwrap()
}

pub fn set(scene: &mut Scene, name: &str, value: f64) {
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
        .filter(|(_, draw, _)| draw.kind() == DrawKind::Tris && !draw.indices().is_empty());
    let meshes = model
        .meshes()
        .iter()
        .filter(|mesh| model.skeleton().joints()[mesh.joint()].name.starts_with("tris:"));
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
        .filter_map(|(_, draw, _)| lods.get(draw.lod()))
        .filter(|lod| lod.near < lod.far)
        .map(|lod| lod.near)
        .reduce(f64::min)
        .unwrap_or(0.0);
    let (mut posture, rest) = (Posture::new(model.skeleton()), scene.clone());
    assert!(gap(&scene, &model, &posture, distance) < 1e-3, "{} at rest", path.display());
    for (clip, json) in
        model.clips().iter().zip(json["animations"].as_array().into_iter().flatten())
    {
        let [from, to, seconds] =
            ["from", "to", "seconds"].map(|key| json["extras"][key].as_f64().unwrap());
        let own = rest
            .members()
            .iter()
            .flat_map(|member| member.object().animations())
            .filter(|animation| animation.dataref() == Some(clip.name()));
        let keys = own
            .clone()
            .filter(|_| {
                own.clone()
                    .all(|animation| animation.period().is_none() && animation.keys().len() > 0)
            })
            .flat_map(|animation| animation.keys());
        let keys = keys
            .map(|key| (key.input - from) / (to - from) * seconds)
            .filter(|time| (0.0..=seconds).contains(time));
        for time in keys
            .take(12)
            .chain([0.1371, 0.9183, 1.7319, 2.6457, 3.8729])
            .map(|time| f64::from(time as f32))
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
            .all(|text| report.contains(text)),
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
