use objanim::glam::{Quat, Vec3};
use objanim::skeleton::*;

use crate::fixture::*;

fn sampled(clip: &Clip, skeleton: &Skeleton, time: f64) -> Posture {
    let mut posture = Posture::new(skeleton);
    posture.sample(clip, time);
    posture
}

#[test]
fn each_interpolation_follows_the_specification_and_clamps() {
    let skeleton = rod(1, 1.0);
    let x = |interpolation, numbers: &[f32], time| {
        let values = numbers.iter().flat_map(|&number| [number, 0.0, 0.0]).collect();
        let channel = Channel::new(0, Property::Translation, interpolation, vec![1.0, 3.0], values);
        sampled(&Clip::new(&skeleton, "", vec![channel]).unwrap(), &skeleton, time).matrices()[0]
            .w_axis
            .x
    };
    assert_eq!(
        [0.0, 2.9, 3.0].map(|time| x(Interpolation::Step, &[4.0, 8.0], time)),
        [4.0, 4.0, 8.0]
    );
    assert_eq!(
        [0.0, 1.5, 9.0].map(|time| x(Interpolation::Linear, &[4.0, 8.0], time)),
        [4.0, 5.0, 8.0]
    );
    assert_eq!(x(Interpolation::Cubic, &[0.0, 0.0, 1.0, 0.0, 1.0, 0.0], 2.0), 0.75);
}

#[test]
fn a_rotation_takes_the_short_arc_at_a_steady_speed() {
    let skeleton = rod(1, 1.0);
    for (to, quarter) in [(40.0, 10.0), (90.0, 22.5), (176.0, 44.0), (280.0, -20.0)] {
        let clip = turn(&skeleton, 0, &[(0.0, 0.0), (1.0, to)]);
        near(degrees(&sampled(&clip, &skeleton, 0.25), 0), quarter);
        near(degrees(&sampled(&clip, &skeleton, 0.1), 0), 0.4 * quarter);
    }
}

#[test]
fn a_channel_replaces_one_property_and_children_may_come_first() {
    let rest =
        Transform { translation: Vec3::X, rotation: Quat::IDENTITY, scale: Vec3::splat(2.0) };
    let skeleton =
        Skeleton::new([Joint::new("child", Some(1), rest), Joint::new("parent", None, rest)])
            .unwrap();
    let posture = sampled(&turn(&skeleton, 1, &[(0.0, 90.0)]), &skeleton, 0.0);
    assert!(posture.matrices()[0].w_axis.truncate().abs_diff_eq(Vec3::new(1.0, 2.0, 0.0), 1e-6));
}

#[test]
fn a_circle_of_joints_and_a_broken_channel_are_refused() {
    let joint = |parent| Joint::new("", Some(parent), Transform::IDENTITY);
    assert!(Skeleton::new([joint(1), joint(0)]).unwrap_err().message().contains("circle"));
    for (joint, times, count) in
        [(5, vec![0.0], 3), (0, vec![], 0), (0, vec![1.0, 0.0], 6), (0, vec![0.0], 2)]
    {
        let channel =
            Channel::new(joint, Property::Scale, Interpolation::Linear, times, vec![1.0; count]);
        assert!(Clip::new(&rod(1, 1.0), "", vec![channel]).is_err());
    }
}

#[test]
fn an_objects_hierarchy_is_a_skeleton_that_takes_its_pose() {
    let (object, mut registry) =
        (objanim::Object::open("objs/windsock.obj").unwrap(), objanim::Registry::new());
    let mut source = ObjectSkeleton::new(&object, &mut registry).unwrap();
    for (name, value) in [("acme/wind/speed", 3.0), ("acme/wind/direction", 200.0)] {
        let slot = registry.slot(name);
        registry.set(slot, value);
    }
    let mut mixer = Mixer::new(source.skeleton());
    let layer = mixer.add_pose();
    mixer.activate(layer, Activation::new()).unwrap();
    source.sample(&registry, mixer.layer_mut(layer).unwrap().pose_mut().unwrap());
    mixer.update(0.0);
    let pose = objanim::Animator::new(&object, &mut registry).pose(&registry);
    assert_eq!(source.draw_joints().iter().flatten().count(), 6);
    for (draw, joint) in pose.draws().zip(source.draw_joints()).skip(1) {
        assert!(draw.matrix.abs_diff_eq(mixer.posture().matrices()[joint.unwrap()], 1e-5));
    }
}

#[test]
fn a_joint_is_found_before_its_mesh_and_namesakes_by_number() {
    use objanim::skeleton::{Joint, Skeleton, Transform};
    let joints = [("head", None), ("head", Some(0)), ("ear", Some(0)), ("ear", Some(0))];
    let skeleton =
        Skeleton::new(joints.map(|joint| Joint::new(joint.0, joint.1, Transform::IDENTITY)))
            .unwrap();
    assert_eq!([skeleton.find("head"), skeleton.find("3")], [Ok(0), Ok(3)]);
    assert!(skeleton.find("ear").unwrap_err().message().contains("write the number"));
}
