//! The objects in `objs/` do what their comments say.

use objanim::glam::Vec3;
use objanim::{Object, Pose};

use crate::fixture::{assert_near, pose};

fn posed(name: &str, values: &[(&str, f64)]) -> Pose {
    let object = Object::open(format!("objs/{name}.obj")).unwrap();
    assert_eq!(object.faults(), []);
    pose(&object, values)
}

fn up(pose: &Pose, draw: usize) -> Vec3 {
    pose.draw(draw).unwrap().matrix.transform_vector3(Vec3::Y)
}

#[test]
fn the_gear_moves_forward_and_then_down() {
    for (ratio, axle) in
        [(0.0, [0.0, 1.06, 0.55]), (0.5, [0.0, 1.06, -0.45]), (1.0, [0.0, 0.36, -0.45])]
    {
        let pose = posed("landing_gear", &[("sim/flightmodel2/gear/deploy_ratio", ratio)]);
        assert_near(pose.draw(4).unwrap().matrix.w_axis.truncate(), axle);
    }
}

#[test]
fn the_gear_handle_points_down_when_the_gear_is_down() {
    let pose = posed("gear_handle", &[("sim/cockpit2/controls/gear_handle_down", 1.0)]);
    assert_near(pose.draw(1).unwrap().matrix.z_axis.truncate(), [0.0, -0.5, 0.75f32.sqrt()]);
}

#[test]
fn the_windsock_streams_downwind() {
    let pose = posed("windsock", &[("acme/wind/speed", 20.0), ("acme/wind/direction", 90.0)]);
    assert_near(pose.draw(6).unwrap().matrix.z_axis.truncate(), [-1.0, 0.0, 0.0]);
}

#[test]
fn the_windmill_reverses() {
    for (reversed, x) in [(0.0, -1.0), (1.0, 1.0)] {
        let pose = posed(
            "windmill",
            &[("acme/windmill/angle", 90.0), ("acme/windmill/reversed", reversed)],
        );
        assert_near(up(&pose, 1), [x, 0.0, 0.0]);
    }
}

#[test]
fn the_altimeter_shows_12_500_feet() {
    let pose =
        posed("altimeter", &[("sim/cockpit2/gauges/indicators/altitude_ft_pilot", 12_500.0)]);
    assert_near(up(&pose, 1), [0.5f32.sqrt(), 0.5f32.sqrt(), 0.0]);
    assert_near(up(&pose, 2), [1.0, 0.0, 0.0]);
    assert_near(up(&pose, 3), [0.0, -1.0, 0.0]);
}

#[test]
fn the_beacon_flashes() {
    for (time, lit) in [(0.2, true), (0.4, false), (1_500_000.2, true), (1_500_000.4, false)] {
        let pose = posed("beacon", &[("sim/time/total_running_time_sec", time)]);
        assert_eq!(
            pose.draws().map(|draw| draw.visible).collect::<Vec<_>>(),
            [true, !lit, lit, lit]
        );
    }
}
