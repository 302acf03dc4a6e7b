//! Bakes on several datarefs, with what drives them and what their joints carry.

use objanim::glam::Vec3;
use objanim::plugin::TextPlugin;
use objanim::scene::{Playback, Scene};

use crate::folder::{Folder, own};

const RIG: &str = "model = 'crew.glb'; [player]; sequence = { dataref = 'acme/signal' }; \
    [[sequence]]; clip = 'Walk'; [[sequence]]; clip = 'Wave'; range = [0, 0.5]; \
    [[object]]; file = 'wand.obj'; joint = 'arm.R'; position = [0, 1, 0]";

fn folder() -> Folder {
    let folder = Folder::new();
    folder
        .file("crew.glb", std::fs::read(own("crew.glb")).unwrap())
        .file("rig.toml", RIG.replace("; ", "\n"));
    folder.object("wand.obj", "TRIS 0 3");
    folder
}

fn playback(folder: &Folder, name: &str) -> Playback {
    Playback::new(Scene::open(folder.path().join(name), &Default::default()).unwrap())
}

fn set(playback: &mut Playback, name: &str, value: f64) {
    let registry = playback.scene_mut().registry_mut();
    let slot = registry.slot(name);
    registry.set(slot, value);
}

/// Every corner that can be seen.
fn points(scene: &Scene) -> Vec<Vec3> {
    let mut points = Vec::new();
    for (_, draw, posed) in scene.draws(None).filter(|(.., posed)| posed.visible) {
        points.extend(draw.points().map(|point| posed.matrix.transform_point3(point)));
    }
    if let Some(rig) = scene.rig() {
        points.extend(rig.model().unwrap().meshes().iter().flat_map(|mesh| rig.positions(mesh)));
    }
    points
}

fn farthest(from: &[Vec3], to: &[Vec3]) -> f32 {
    let nearest =
        |point: &Vec3| to.iter().map(|other| other.distance(*point)).fold(f32::MAX, f32::min);
    from.iter().map(nearest).fold(0.0, f32::max)
}

#[test]
fn with_its_driver_a_bake_plays_each_sequence_as_the_rig_does() {
    // A rigid piece is closed by a cap, whose centre lies inside the body, away from the skin.
    for (method, depth) in [("rigid", 0.15), ("flipbook --frames 100", 0.08)] {
        let folder = folder();
        let flags =
            "--pick acme/signal=1,2 --dataref acme/play=2..5 --driver play.toml --format json";
        let report =
            folder.run(&format!("export rig.toml -o man.obj {flags} --method {method}")).json();
        assert_eq!(report["counts"]["variants"], 2);
        assert_eq!(folder.run("check man.obj --select never-visible,unbalanced-block").status, 0);
        for signal in [1.0, 2.0] {
            let [mut rig, mut baked] = ["rig.toml", "man.obj"].map(|name| playback(&folder, name));
            baked.load(TextPlugin::open(folder.path().join("play.toml")).unwrap()).unwrap();
            for time in [0.0, 0.2, 0.35, 0.8, 1.3] {
                for playback in [&mut rig, &mut baked] {
                    set(playback, "acme/signal", signal);
                    playback.step(time).unwrap();
                }
                let (expected, found) = (points(rig.scene()), points(baked.scene()));
                let place = format!("{method}, sequence {signal} at {time} s");
                assert!(farthest(&expected, &found) < 0.08, "{place}");
                assert!(farthest(&found, &expected) < depth, "{place}");
            }
        }
    }
}

#[test]
fn a_driver_may_be_a_sam_file_or_an_xlua_module() {
    let folder = folder();
    let export = |flags: &str| {
        folder.run(&format!("export crew.glb --clip Walk --method rigid -o man.obj {flags}"))
    };
    assert_eq!(export("--dataref acme/play=0..8 --driver sam.xml").status, 0);
    let mut baked = playback(&folder, "man.obj");
    baked.load(TextPlugin::open(folder.path().join("sam.xml")).unwrap()).unwrap();
    baked.step(1.25).unwrap();
    let registry = baked.scene().registry();
    assert_eq!(registry.get(registry.find("acme/play").unwrap()), 2.0);

    assert_eq!(export("--dataref acme/play --driver play.lua").status, 0);
    assert!(String::from_utf8(folder.read("play.lua")).unwrap().contains("\"acme/play\""));
    for flags in ["--driver play.lua", "--dataref a/b --driver play.txt", "--pick acme/none"] {
        assert_eq!(export(flags).status, 2, "{flags}");
    }
}

#[test]
fn a_carried_object_follows_its_joint_in_a_glb() {
    let folder = folder();
    assert_eq!(folder.run("export rig.toml -o man.glb --set acme/signal=2").status, 0);
    let model = objanim::gltf::Model::open(folder.path().join("man.glb")).unwrap();
    let mut posture = objanim::skeleton::Posture::new(model.skeleton());
    posture.sample(model.clip("run").unwrap(), 0.3);
    let mut rig = playback(&folder, "rig.toml");
    set(&mut rig, "acme/signal", 2.0);
    rig.step(0.0).and_then(|()| rig.step(0.3)).unwrap();
    let found = Vec::from_iter(model.meshes().iter().flat_map(|mesh| mesh.positions(&posture)));
    assert!(farthest(&points(rig.scene()), &found) < 1e-3);
}
