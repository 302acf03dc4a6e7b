//! The sample's walk on skeletons of other names, axes, rest poses, units and proportions.

use objanim::glam::{Mat4, Quat, Vec3};
use objanim::gltf::Model;
use objanim::skeleton::{Joint, Posture, Skeleton, Transform};

/// The hips, the chest and the head; an arm's three joints; and a leg's. `#` is the side.
const NAMINGS: [(&str, [&str; 2]); 4] = [
    ("x:Hips x:Spine2 x:Head x:#Arm x:#ForeArm x:#Hand x:#UpLeg x:#Leg x:#Foot", ["Left", "Right"]),
    (
        "DEF-spine DEF-spine.003 DEF-spine.006 DEF-upper_arm.# DEF-forearm.# DEF-hand.# DEF-thigh.# DEF-shin.# DEF-foot.#",
        ["L", "R"],
    ),
    ("pelvis spine_03 head upperarm_# lowerarm_# hand_# thigh_# calf_# foot_#", ["l", "r"]),
    ("a b c d# e# f# g# h# i#", ["1", "2"]),
];

/// A child in a T-pose, in centimetres, whose joints' axes point anywhere. Its left arm is joints 3 to 5, and its left
/// leg 6 to 8.
fn child(names: &str, sides: [&str; 2]) -> Skeleton {
    let names = Vec::from_iter(names.split(' '));
    let mut places = vec![
        (names[0].to_owned(), None, Vec3::Y * 50.0),
        (names[1].into(), Some(0), Vec3::Y * 75.0),
    ];
    places.push((names[2].into(), Some(1), Vec3::Y * 90.0));
    for (side, sign) in sides.into_iter().zip([1.0, -1.0]) {
        let limbs =
            [[12.0, 80.0], [40.0, 80.0], [55.0, 80.0], [12.0, 45.0], [12.0, 30.0], [12.0, 5.0]];
        for (number, [x, y]) in limbs.into_iter().enumerate() {
            let parent =
                [Some(1), None, None, Some(0), None, None][number].or(Some(places.len() - 1));
            places.push((
                names[3 + number].replace('#', side),
                parent,
                Vec3::new(sign * x, y, 0.0),
            ));
        }
    }
    let matrix = |joint: usize| {
        let turn = Quat::from_scaled_axis(Vec3::new(joint as f32, 1.0, -0.5 * joint as f32));
        Mat4::from_rotation_translation(turn, places[joint].2)
    };
    let joints = places.iter().enumerate().map(|(joint, (name, parent, _))| {
        let local = parent.map_or(Mat4::IDENTITY, matrix).inverse() * matrix(joint);
        Joint::new(name, *parent, Transform::from_matrix(local))
    });
    Skeleton::new(joints).unwrap()
}

fn way(posture: &Posture, from: usize, to: usize) -> Vec3 {
    (posture.matrices()[to].w_axis - posture.matrices()[from].w_axis).truncate()
}

#[test]
fn limbs_point_as_the_sources_do_and_the_stride_scales_with_the_legs() {
    let crew = Model::open("objs/crew.glb").unwrap();
    let (walk, mut source) = (crew.clip("Walk").unwrap(), Posture::new(crew.skeleton()));
    let scale = 40.0 / (way(&source, 6, 7).length() + way(&source, 7, 8).length());
    let rest_ankle = source.matrices()[8].w_axis.y;
    for (names, sides) in NAMINGS {
        let skeleton = child(names, sides);
        let (clip, mut posture) = (walk.retarget(&skeleton).unwrap(), Posture::new(&skeleton));
        for time in [0.0, 0.15, 0.4, 0.7] {
            source.sample(walk, time);
            posture.sample(&clip, time);
            for (start, length) in [(3, 28.0), (4, 15.0), (9, 28.0), (10, 15.0)] {
                let wanted = way(&source, start, start + 1).normalize() * length;
                assert!(
                    way(&posture, start, start + 1).distance(wanted) < 0.1,
                    "{names} {start} {time}"
                );
            }
            for thigh in [6, 12] {
                let lengths = [thigh, thigh + 1]
                    .map(|start| way(&posture, start, start + 1).length().round());
                assert_eq!(lengths, [15.0, 25.0]);
                assert!(
                    way(&posture, thigh, thigh + 2)
                        .distance(way(&source, thigh, thigh + 2) * scale)
                        < 0.1,
                    "{names} {time}"
                );
                let lift = (source.matrices()[thigh + 2].w_axis.y - rest_ankle) * scale;
                assert!(
                    (posture.matrices()[thigh + 2].w_axis.y - 5.0 - lift).abs() < 1.0,
                    "{names} {time}"
                );
            }
        }
    }
}

#[test]
fn a_pair_outranks_the_match_that_was_found() {
    let crew = Model::open("objs/crew.glb").unwrap();
    let (wave, skeleton) = (crew.clip("Wave").unwrap(), child(NAMINGS[2].0, NAMINGS[2].1));
    let [mut source, mut posture] = [crew.skeleton(), &skeleton].map(Posture::new);
    source.sample(wave, 0.3);
    posture.sample(&wave.retarget_with(&skeleton, &[(3, 9), (4, 10)]).unwrap(), 0.3);
    assert!(way(&posture, 3, 4).angle_between(way(&source, 9, 10)) < 0.01);
    assert!(wave.retarget_with(&skeleton, &[(3, 99)]).is_err());
}
