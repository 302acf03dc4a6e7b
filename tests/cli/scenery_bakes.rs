//! Characters at an airport, live and baked, and levels of detail.

use objanim::Object;
use objanim::glam::Vec3;
use objanim::obj8::DrawKind;
use objanim::plugin::Timeline;
use objanim::scene::{AirportOptions, Playback, Scene};

use crate::folder::{Folder, own};

/// Where each light is that can be seen from near by.
fn lights(scene: &Scene) -> Vec<Vec3> {
    let draws = scene
        .draws(Some(1.0))
        .filter(|(_, draw, posed)| draw.kind() == DrawKind::Light && posed.visible);
    let mut lights = Vec::from_iter(
        draws.map(|(_, draw, posed)| posed.matrix.transform_point3(draw.position().unwrap())),
    );
    lights.sort_by(|a, b| a.y.total_cmp(&b.y));
    lights
}

fn with_signals(scene: Scene) -> Playback {
    let mut playback = Playback::new(scene);
    playback.replay(Timeline::open("objs/marshaller.csv").unwrap());
    playback
}

#[test]
fn the_marshaller_walks_to_a_stand_signals_and_walks_back() {
    let mut options = AirportOptions::default();
    options.origin = Some([-30.4989764, 45.4997751]);
    options.park = vec!["Stand 3=objs/marshaller.toml".to_owned().into()];
    let mut playback =
        with_signals(Scene::open_with("objs/airfield", &Default::default(), &options).unwrap());
    // That stand faces east, which is +X.
    let (home, post) = (Vec3::new(14.0, 0.0, 8.0), Vec3::new(10.0, 0.0, 0.0));
    for (time, state, place) in [
        (0.0, "stand", home),
        (12.0, "come ahead", post),
        (14.0, "stop", post),
        (26.0, "stand", home),
    ] {
        while playback.time() < time {
            playback.next_frame().unwrap();
        }
        let rig = playback.scene().rig().unwrap();
        assert_eq!(rig.state().unwrap().name, state);
        assert!(rig.placement().w_axis.truncate().distance(place) < 0.05, "{time}");
    }
}

#[test]
fn a_baked_marshaller_has_its_lights_where_the_rig_has_them() {
    for method in ["rigid", "flipbook"] {
        let folder = Folder::new();
        let flags = format!("--timeline {} --seconds 2 --method {method}", own("marshaller.csv"));
        let outcome = folder.run_on(
            &format!("export {{}} -o man.obj --ends clamp {flags}"),
            own("marshaller.toml"),
        );
        assert_eq!(outcome.status, 0, "{outcome:?}");
        let mut baked = Scene::open(folder.path().join("man.obj"), &Default::default()).unwrap();
        let mut live =
            with_signals(Scene::open("objs/marshaller.toml", &Default::default()).unwrap());
        live.step(0.0).unwrap();
        // These are the middles of a flipbook's frames.
        for time in [0.55, 1.45, 1.95] {
            live.step(time).unwrap();
            baked.set("sim/time/total_running_time_sec", time);
            baked.update();
            let (wanted, found) = (lights(live.scene()), lights(&baked));
            assert_eq!((wanted.len(), found.len()), (2, 2));
            let is_met = |light: &Vec3| found.iter().any(|other| other.distance(*light) < 0.02);
            assert!(wanted.iter().all(is_met), "{method} {time}: {wanted:?} {found:?}");
        }
    }
}

/// A dome of radius 2 m, with 3,200 triangles.
fn dome() -> String {
    let mut text = String::from("I\r\n800\r\nOBJ\r\n# By hand\r\nPOINT_COUNTS 1681 0 0 9600\r\n");
    for corner in 0..41 * 41 {
        let [u, v] = [corner % 41, corner / 41].map(|step| step as f32 / 40.0);
        let normal = Vec3::new(u - 0.5, 0.4, v - 0.5).normalize();
        let [x, y, z] = normal.to_array();
        text += &format!("VT {} {} {} {x} {y} {z} {u} {v}\r\n", 2.0 * x, 2.0 * y, 2.0 * z);
    }
    for corner in (0..40 * 41).filter(|corner| corner % 41 < 40) {
        for offset in [0, 1, 41, 1, 42, 41] {
            text += &format!("IDX {}\r\n", corner + offset);
        }
    }
    text + "ATTR_hard\r\nTRIS 0 9600 # The roof"
}

#[test]
fn optimize_adds_lods_only_when_asked_and_tells_their_error() {
    let folder = Folder::new();
    folder.file("dome.obj", dome()).run("optimize dome.obj --write");
    assert_eq!(folder.read("dome.obj"), dome().as_bytes());
    let report = folder.run("optimize dome.obj --write --lods --format json").json();
    let (lods, text) = (
        report["objects"][0]["lods"].as_array().unwrap(),
        String::from_utf8(folder.read("dome.obj")).unwrap(),
    );
    assert!(
        lods.len() > 1
            && text.contains("TRIS 0 9600 # The roof\r\n")
            && text.matches("ATTR_hard").count() == 1
    );
    assert_eq!(text.matches('\n').count(), text.matches("\r\n").count());
    assert_eq!(folder.run("check dome.obj").status, 0);

    let object = Object::parse(text).unwrap();
    for (draw, lod) in object.draws().zip(lods).skip(1) {
        assert!(draw.indices().len() < 9600 / 2 && draw.is_drawn_at(lod["near"].as_f64().unwrap()));
        let corners = Vec::from_iter(draw.points());
        let sag = corners
            .chunks(3)
            .map(|triangle| 2.0 - (triangle.iter().sum::<Vec3>() / 3.0).length())
            .fold(0.0, f32::max);
        let told = lod["error_mm"].as_f64().unwrap() as f32 / 1e3;
        assert!((0.7 * sag..2.0 * sag).contains(&told), "{told} {sag}");
    }
    folder.run("optimize dome.obj --lods").assert_tells(0, "it has LODs already");
}

#[test]
#[ignore = "needs ../shared/gltf"]
fn cesium_mans_walk_is_light_enough_to_ship() {
    let (folder, model) =
        (Folder::new(), std::path::absolute("../shared/gltf/CesiumMan.glb").unwrap());
    let report = folder.run_on("export {} -o man.obj --format json", &model).json();
    assert!(
        folder.read("man.obj").len() < 5_000_000 && report["lods"].as_array().unwrap().len() > 1
    );

    let mut baked = Scene::open(folder.path().join("man.obj"), &Default::default()).unwrap();
    let model = objanim::gltf::Model::open(model).unwrap();
    let mut posture = objanim::skeleton::Posture::new(model.skeleton());
    for time in [0.13, 0.77, 1.41] {
        posture.sample(&model.clips()[0], time);
        baked.set("sim/time/total_running_time_sec", time);
        baked.update();
        let mut corners = Vec::new();
        for (_, draw, posed) in baked.draws(Some(1.0)).filter(|(.., posed)| posed.visible) {
            corners.extend(draw.points().map(|point| posed.matrix.transform_point3(point)));
        }
        assert!(corners.len() < 2 * 3 * model.meshes()[0].triangles().len());
        for vertex in model.meshes()[0].positions(&posture) {
            assert!(corners.iter().any(|corner| corner.distance(vertex) < 0.01), "{time} {vertex}");
        }
    }
}
