use objanim::glam::Vec3;
use objanim::skeleton::*;

use crate::fixture::*;

fn place(posture: &Posture, joint: usize) -> Vec3 {
    posture.matrices()[joint].w_axis.truncate()
}

#[test]
fn a_straight_limb_bends_towards_its_pole_or_stretches_towards_what_it_cannot_reach() {
    let mut posture = Posture::new(&rod(3, 5.0));
    posture.reach([0, 1, 2], Vec3::Y * 6.0, Some(Vec3::Z), 1.0);
    assert!(place(&posture, 1).abs_diff_eq(Vec3::new(0.0, 3.0, 4.0), 1e-4));
    assert!(place(&posture, 2).abs_diff_eq(Vec3::Y * 6.0, 1e-4));
    posture.reach([0, 1, 2], Vec3::NEG_Z * 99.0, None, 1.0);
    assert!(place(&posture, 2).abs_diff_eq(Vec3::NEG_Z * 10.0, 1e-4));
    posture.reach([0, 1, 2], Vec3::ZERO, None, 1.0);
    assert!(place(&posture, 2).length() < 1e-3);
}

#[test]
fn a_look_is_limited_and_weighted() {
    for (limit, weight, expected) in [(180.0, 1.0, 90.0), (30.0, 1.0, 30.0), (30.0, 0.5, 15.0)] {
        let mut posture = Posture::new(&rod(2, 1.0));
        posture.look_at(1, Vec3::X, Vec3::new(1.0, 7.0, 0.0), limit, weight);
        near(degrees(&posture, 1), expected);
    }
}
