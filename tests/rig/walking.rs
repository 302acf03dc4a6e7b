//! Paths, and feet that stay where they are put down.

use objanim::glam::{Mat4, Vec3};
use objanim::plugin::Timeline;

use crate::stage::Stage;

const WALK: &str = "[[layer]]; clip = 'Walk'; [path]; speed = { dataref = 'a/speed' }";

fn place(stage: &Stage) -> Vec3 {
    stage.rig().placement().w_axis.truncate()
}

/// The farthest that a foot moves over the ground while it is within 2 cm of its lowest, and how often it is so.
fn slide(stage: &mut Stage, foot: &str, seconds: u32, ground: Mat4) -> (f32, usize) {
    let times = (0..seconds * 90).map(|frame| f64::from(frame) / 90.0);
    let track = Vec::from_iter(
        times.map(|time| (ground.inverse() * stage.at(time).joint(foot)).w_axis.truncate()),
    );
    let lowest = track.iter().map(|point| point.y).fold(f32::MAX, f32::min);
    let contacts =
        Vec::from_iter(track.split(|point| point.y > lowest + 0.02).filter(|run| run.len() > 1));
    let slides = contacts
        .iter()
        .flat_map(|run| run.iter().map(|point| (point - run[0]).with_y(0.0).length()));
    (slides.fold(0.0, f32::max), contacts.len())
}

#[test]
fn it_goes_at_its_speed_faces_its_way_and_stops_at_the_end() {
    let mut stage = Stage::written(&format!("{WALK}; points = [[0, 0, 0], [4, 0, 0], [4, 0, -4]]"));
    stage.set("a/speed", 2.0).at(0.0);
    for (time, point, facing) in [
        (1.0, [2.0, 0.0, 0.0], Vec3::X),
        (3.0, [4.0, 0.0, -2.0], Vec3::NEG_Z),
        (6.0, [4.0, 0.0, -4.0], Vec3::NEG_Z),
    ] {
        assert!(place(stage.at(time)).distance(point.into()) < 1e-3, "{time}");
        assert!(stage.rig().placement().z_axis.truncate().distance(facing) < 0.05, "{time}");
    }
    // It takes 150 degrees at 240 a second before it sets off back.
    stage.set("a/speed", -1.0);
    assert!((place(stage.at(8.0)).z + 4.0 - (2.0 - 0.625)).abs() < 0.04);
}

#[test]
fn a_loop_comes_round_and_a_ping_pong_comes_back() {
    let square = "points = [[0, 0, 0], [2, 0, 0], [2, 0, 2], [0, 0, 2]]; cycle = 'loop'";
    let mut stage = Stage::written(&format!("{WALK}; {square}"));
    assert!(place(stage.set("a/speed", 1.0).at(0.0).at(9.0)).distance(Vec3::X) < 1e-3);
    let mut stage =
        Stage::written(&format!("{WALK}; points = [[0, 0, 0], [2, 0, 0]]; cycle = 'ping-pong'"));
    assert!((place(stage.set("a/speed", 1.0).at(0.0).at(3.625)).x - 1.0).abs() < 0.04);
}

#[test]
fn feet_stay_planted_at_any_speed_and_round_a_corner() {
    for speed in [0.6, 1.3, 2.0] {
        let text = format!("{WALK}; points = [[0, 0, 0], [3, 0, 0], [9, 0, 9]]");
        let measure = |text: &str| {
            slide(Stage::written(text).set("a/speed", speed), "foot.L", 6, Mat4::IDENTITY)
        };
        let (planted, steps) = measure(&text);
        assert!(planted < 0.02 && steps >= 2, "{speed}: {planted} {steps}");
        assert!(measure(&format!("{text}; [feet]; planted = false")).0 > 0.02);
    }
}

#[test]
fn feet_ride_on_a_part_that_moves() {
    let spot = |x| {
        format!("{{ dataref = 'sim/cockpit2/controls/yoke_pitch_ratio', offset = [{x}, 0, 0] }}")
    };
    let text =
        format!("[[object]]; file = 'yoke.obj'; {WALK}; points = [{}, {}]", spot(0), spot(9));
    let [mut still, mut riding] = [&text; 2].map(|text| Stage::written(text));
    for frame in 0..180 {
        let time = f64::from(frame) / 60.0;
        still.set("a/speed", 1.0).at(time);
        riding
            .set("a/speed", 1.0)
            .set("sim/cockpit2/controls/yoke_pitch_ratio", (5.0 * time).sin())
            .at(time);
        let foot = |stage: &Stage| stage.joint("foot.L").w_axis.truncate() - place(stage);
        assert!(foot(&still).distance(foot(&riding)) < 2e-3, "{time}");
    }
    assert!(place(&still).distance(place(&riding)) > 0.03);
}

#[test]
fn feet_follow_a_slope() {
    let mut stage = Stage::written(&format!("{WALK}; points = [[0, 0, 0], [10, 3, 0]]"));
    let slope = Mat4::from_cols_array(&[
        1.0, 0.3, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 0.0, 1.0,
    ]);
    let (planted, steps) = slide(stage.set("a/speed", 1.0), "foot.L", 6, slope);
    assert!(planted < 0.02 && steps >= 3, "{planted} {steps}");
}

#[test]
fn a_scarf_trails_alike_at_every_frame_rate() {
    let scarf = std::fs::read_to_string("objs/crew_scarf.toml").unwrap();
    let tip = |fps: u32| {
        let chain = &scarf[scarf.find("[[chain]]").unwrap()..];
        let chain = chain.split("\n\n").next().unwrap();
        let mut stage =
            Stage::written(&format!("{WALK}; points = [[0, 0, 0], [2, 0, 0], [2, 0, 9]]; {chain}"));
        for frame in 0..=2 * fps {
            stage.set("a/speed", 1.5).at(f64::from(frame) / f64::from(fps));
        }
        stage.joint("scarf.5").w_axis
    };
    assert!(tip(60).distance(tip(47)) < 1e-3);
}

fn marshaller() -> Stage {
    let mut stage = Stage::open("marshaller");
    stage.0.replay(Timeline::open("objs/marshaller.csv").unwrap());
    stage
}

#[test]
fn the_marshaller_does_the_same_at_every_frame_rate_and_allocates_nothing() {
    let mut all = Vec::new();
    for fps in [7, 50, 144] {
        let (mut stage, mut hands) = (marshaller(), Vec::with_capacity(27));
        let joints = ["hand.R", "foot.L"].map(|name| stage.index(name));
        let counted = allocation_counter::measure(|| {
            for frame in 0..=26 * fps {
                stage.at(f64::from(frame) / f64::from(fps));
                if frame % fps == 0 {
                    hands.push(
                        joints.map(|joint| stage.rig().matrices().nth(joint).unwrap().w_axis),
                    );
                }
            }
        });
        assert_eq!(counted.count_total, 0);
        all.push(hands.concat());
    }
    for other in &all[1..] {
        let gap = all[0].iter().zip(other).map(|(a, b)| a.distance(*b)).fold(0.0, f32::max);
        assert!(gap < 1e-3, "{gap}");
    }
}

#[test]
#[ignore = "needs ../shared/gltf"]
fn a_walk_of_one_public_model_plays_on_another_with_its_feet_planted() {
    let path = |name: &str| std::path::absolute(format!("../shared/gltf/{name}.glb")).unwrap();
    for (model, scale, feet, source, clip) in [
        ("RobotExpressive", 0.4, ["Foot.L", "Foot.R"], "CesiumMan", "0"),
        ("CesiumMan", 1.0, ["5", "9"], "RobotExpressive", "Walking"),
    ] {
        let (model, source) = (path(model), path(source));
        let text = format!(
            "model = {model:?}; scale = {scale}; [clip.Walk]; file = {source:?}; from = '{clip}'; {WALK}; points = [[0, 0, 0], [20, 0, 0]]"
        );
        for foot in feet {
            let (planted, steps) =
                slide(Stage::written(&text).set("a/speed", 1.0), foot, 8, Mat4::IDENTITY);
            assert!(planted < 0.02 && steps >= 4, "{model:?} {foot}: {planted} {steps}");
        }
    }
}
