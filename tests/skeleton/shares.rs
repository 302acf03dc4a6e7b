use objanim::skeleton::*;

use crate::fixture::*;

/// Each layer is a priority, a weight and an ease.
fn shares(layers: &[(i16, f32, f32)]) -> Vec<f32> {
    let skeleton = rod(1, 1.0);
    let mut mixer = Mixer::new(&skeleton);
    let ids = layers.iter().map(|&(priority, weight, ease)| {
        let id = play(
            &mut mixer,
            &clock(&skeleton, 1.0),
            Activation::new().priority(priority).weight(weight),
        );
        mixer.layer_mut(id).unwrap().set_ease(ease);
        id
    });
    let ids: Vec<_> = ids.collect();
    mixer.update(0.0);
    ids.iter().map(|&id| share(&mixer, 0, id)).collect()
}

#[test]
fn weights_divide_a_priority_and_eases_cover_those_below() {
    for (layers, expected) in [
        (&[(1, 0.2, 1.0), (1, 0.6, 1.0)][..], &[0.25, 0.75][..]),
        (&[(1, 0.5, 0.5), (0, 1.0, 1.0)], &[0.5, 0.5]),
        (&[(1, 0.1, 1.0), (0, 1.0, 1.0)], &[1.0, 0.0]),
        (&[(2, 1.0, 0.5), (1, 1.0, 1.0), (0, 1.0, 1.0)], &[0.5, 0.5, 0.0]),
        (&[(1, 0.0, 1.0), (1, 0.0, 1.0)], &[0.5, 0.5]),
        (&[(2, 1.0, 0.5), (1, 1.0, 0.5), (-3, 1.0, 0.5)], &[0.5, 0.25, 0.125]),
        (&[(1, 1.0, 0.25), (1, 0.5, 0.5), (0, 1.0, 1.0)], &[0.375, 0.375, 0.25]),
    ] {
        approx::assert_abs_diff_eq!(shares(layers)[..], expected, epsilon = 1e-6);
    }
}

#[test]
fn only_layers_that_control_a_joint_compete_for_it() {
    let skeleton = rod(40, 1.0);
    let mut mixer = Mixer::new(&skeleton);
    let walk = lift(&skeleton, &[0, 1, 20, 39], &[(0.0, 1.0)]).with_priority(39, 5);
    play(&mut mixer, &walk, Activation::new().priority(0));
    let wave =
        play(&mut mixer, &lift(&skeleton, &[1, 20, 21, 39], &[(0.0, 2.0)]), Activation::new());
    mixer.layer_mut(wave).unwrap().set_mask(skeleton.subtree(20));
    mixer.update(0.0);
    assert_eq!(
        [0, 1, 2, 20, 21, 39].map(|joint| height(&mixer, joint)),
        [1.0, 1.0, 0.0, 2.0, 2.0, 1.0]
    );
    assert_eq!(mixer.shares(2).count(), 0);
}

#[test]
fn rotations_are_a_normalised_sum_on_one_hemisphere() {
    let skeleton = rod(1, 1.0);
    for angle in [90.0, 90.0 - 360.0] {
        let mut mixer = Mixer::new(&skeleton);
        play(&mut mixer, &turn(&skeleton, 0, &[(0.0, 0.0)]), Activation::new().weight(0.75));
        play(&mut mixer, &turn(&skeleton, 0, &[(0.0, angle)]), Activation::new().weight(0.25));
        mixer.update(0.0);
        approx::assert_abs_diff_eq!(degrees(mixer.posture(), 0), 21.6, epsilon = 0.01);
    }
}

#[test]
fn an_additive_layer_adds_its_difference_and_takes_no_share() {
    let skeleton = rod(1, 1.0);
    let (mut mixer, nod) = (Mixer::new(&skeleton), turn(&skeleton, 0, &[(0.0, 10.0), (2.0, 90.0)]));
    let base = play(&mut mixer, &turn(&skeleton, 0, &[(0.0, 30.0)]), Activation::new());
    let added = play(&mut mixer, &nod, Activation::new().weight(0.5));
    let mut reference = skeleton.rest().clone();
    nod.sample(0.0, &mut reference);
    mixer.layer_mut(added).unwrap().set_additive(reference).unwrap();
    mixer.update(1.0);
    near(degrees(mixer.posture(), 0), 50.0);
    assert_eq!(mixer.shares(0).collect::<Vec<_>>(), [(base, 1.0)]);
}

#[test]
fn an_activation_goes_to_the_current_view_unless_it_names_one() {
    let mixer = |joints| {
        let mut mixer = Mixer::new(&rod(joints, 1.0));
        mixer.add_clip(&clock(mixer.skeleton(), 9.0)).unwrap();
        mixer
    };
    assert_eq!(
        Character::new(mixer(3), None).set_view(View::FirstPerson),
        Err(MixError::NoSuchView)
    );
    let mut character = Character::new(mixer(3), Some(mixer(1)));
    character.set_view(View::FirstPerson).unwrap();
    character.activate("lift", None, Activation::new()).unwrap();
    character.update(1.0);
    character.activate("lift", Some(View::ThirdPerson), Activation::new()).unwrap();
    character.update(1.0);
    near(height(character.mixer(None).unwrap(), 0), 2.0);
    near(height(character.mixer(Some(View::ThirdPerson)).unwrap(), 0), 1.0);
    assert_eq!(mixer(3).add_clip(&clock(&rod(1, 1.0), 1.0)), Err(MixError::OtherSkeleton));
}
