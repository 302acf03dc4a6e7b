//! The rigs in `objs/` do what their comments say.

use objanim::glam::{Quat, Vec3};
use objanim::plugin::Timeline;

use crate::stage::Stage;

#[test]
fn the_walk_becomes_a_run_with_the_feet_in_step() {
    for (speed, shares) in
        [(0.0, "Idle 1"), (1.5, "Walk 1"), (2.25, "Walk 0.5, Run 0.5"), (4.0, "Run 1")]
    {
        let mut stage = Stage::open("crew_walk");
        assert_eq!(stage.set("crew/speed", speed).at(0.0).shares("foot.L"), shares);
        for frame in 1..40 {
            stage.at(f64::from(frame) * 0.09);
            let lag =
                (stage.time("Run") / 0.6 - (stage.time("Walk") - 0.25) + 0.5).rem_euclid(1.0) - 0.5;
            assert!(
                lag.abs() < 0.002 && (stage.get("crew/stride") - stage.time("Walk")).abs() < 1e-3
            );
        }
    }
}

#[test]
fn the_wave_takes_the_arm_and_leaves_the_legs() {
    let mut stage = Stage::open("crew_wave");
    stage.at(0.0).set("CMND=crew/wave", 1.0).at(1.0);
    assert_eq!(stage.at(1.15).shares("arm.R"), "Walk 0.5, Wave 0.5");
    assert_eq!([stage.at(2.0).shares("arm.R"), stage.shares("arm.L")], ["Wave 1", "Walk 1"]);
    assert!(stage.joint("hand.R").w_axis.y > 1.7);
    assert_eq!(stage.set("CMND=crew/wave", 0.0).at(3.0).at(3.3).shares("arm.R"), "Walk 1");
}

#[test]
fn the_hands_stay_within_a_millimetre_of_the_yoke() {
    let mut stage = Stage::open("crew_pilot");
    for frame in 0..11 * 11 * 3 {
        let [roll, pitch, seat] =
            [frame % 11, frame / 11 % 11, frame / 121].map(|step| step as f32);
        let (roll, pitch, seat) = (roll / 5.0 - 1.0, pitch / 5.0 - 1.0, seat / 2.0);
        stage
            .set("sim/cockpit2/controls/yoke_roll_ratio", roll.into())
            .set("crew/seat", seat.into());
        stage
            .set("sim/cockpit2/controls/yoke_pitch_ratio", pitch.into())
            .at(f64::from(frame) * 0.1);
        for (hand, side) in [("hand.R", 0.14), ("hand.L", -0.14)] {
            let grip =
                Quat::from_rotation_z(-40f32.to_radians() * roll) * Vec3::new(side, 0.06, 0.04);
            let grip = grip + Vec3::new(0.0, 0.84, -0.4 + 0.06 * pitch);
            assert!(
                stage.joint(hand).w_axis.truncate().distance(grip) < 1e-3,
                "{roll} {pitch} {seat}"
            );
        }
        assert!((stage.joint("hips").w_axis.z + 0.08 * seat).abs() < 1e-6);
    }
}

#[test]
fn the_pilot_glances_at_the_yoke() {
    let mut stage = Stage::open("crew_pilot");
    let head = stage.set("crew/glance", 1.0).at(0.0).joint("head");
    let towards = (Vec3::new(0.0, 0.84, -0.4) - head.w_axis.truncate()).normalize();
    assert!(head.z_axis.truncate().abs_diff_eq(towards, 1e-4));
}

#[test]
fn a_part_blends_with_a_clip_at_any_share() {
    // At 0.25 s the walk has the right arm 20 degrees forward and 5 out. The blades turn about Z.
    let walk =
        Quat::from_rotation_z(-5f32.to_radians()) * Quat::from_rotation_x(-20f32.to_radians());
    let blades = Quat::from_rotation_z(-70f32.to_radians());
    for (share, expected) in [(0.0, walk), (0.5, walk.slerp(blades, 0.5)), (1.0, blades)] {
        let mut stage = Stage::open("crew_mimic");
        stage.set("acme/windmill/angle", 290.0).set("crew/mimic", share).at(0.0).at(0.25);
        let elbow = stage.joint("spine").inverse() * stage.joint("forearm.R").w_axis;
        let expected = Vec3::new(-0.24, 0.32, 0.0) + expected * Vec3::new(0.0, -0.29, 0.0);
        assert!(elbow.truncate().abs_diff_eq(expected, 1e-5), "{share}: {elbow} {expected}");
    }
}

#[test]
fn one_gust_lifts_the_scarf_and_the_windsock() {
    let mut stage = Stage::open("crew_scarf");
    let heights = |stage: &Stage| {
        let sock = stage.0.scene().draws(None).last().unwrap().2.matrix;
        [stage.joint("scarf.5").w_axis.y, sock.w_axis.y]
    };
    let calm = heights(stage.at(0.0).at(1.0));
    stage.set("CMND=crew/wave", 1.0).at(1.0 + 1.0 / 60.0);
    let rising = stage.at(1.5 + 1.0 / 60.0).get("acme/wind/speed");
    assert!((rising - 4.0).abs() < 1e-5, "{rising}");
    let blown = heights(stage.at(2.5));
    assert!(blown[0] > calm[0] + 0.1 && blown[1] > calm[1] + 0.5, "{calm:?} {blown:?}");
    assert_eq!(
        stage.set("sim/weather/view/wind_speed_msc", 3.0).at(9.0).get("acme/wind/speed"),
        3.0
    );
}

#[test]
fn the_scarf_is_in_the_same_place_at_every_frame_rate() {
    let places = |fps: u32| {
        let mut stage = Stage::open("crew_scarf");
        for path in ["objs/crew.csv", "objs/wind.csv"] {
            stage.0.replay(Timeline::open(path).unwrap());
        }
        let frames = (0..=6 * fps)
            .map(|frame| stage.at(f64::from(frame) / f64::from(fps)).joint("scarf.5").w_axis);
        frames.collect::<Vec<_>>().into_iter().step_by(fps as usize).collect::<Vec<_>>()
    };
    let expected = places(60);
    for fps in [30, 144] {
        assert!(places(fps).iter().zip(&expected).all(|(a, b)| a.distance(*b) < 1e-3), "{fps}");
    }
}

#[test]
fn a_frame_allocates_nothing() {
    for name in ["walk", "wave", "pilot", "mimic", "scarf"] {
        let mut stage = Stage::open(&format!("crew_{name}"));
        stage.0.replay(Timeline::open("objs/crew.csv").unwrap());
        let counted = allocation_counter::measure(|| {
            (0..200).for_each(|frame| _ = stage.at(f64::from(frame) / 50.0))
        });
        assert_eq!(counted.count_total, 0, "{name}");
    }
}
