use objanim::skeleton::*;

use crate::fixture::*;

fn mixer() -> (Mixer, Clip) {
    let skeleton = rod(1, 1.0);
    (Mixer::new(&skeleton), clock(&skeleton, 10.0))
}

#[test]
fn defaults_come_from_the_clips_weight_and_text_keys() {
    let (mut mixer, clip) = mixer();
    let keyed = clip
        .with_weight(0.5)
        .with_text_key(0.0, "Blend: 6")
        .with_text_key(0.0, "BlendIn: 9")
        .with_text_key(2.0, "start");
    let id = play(&mut mixer, &keyed, Activation::new());
    let sharp = play(&mut mixer, &keyed.with_text_key(0.0, "noBlend"), Activation::new());
    mixer.update(0.15);
    let layer = mixer.layer(id).unwrap();
    assert_eq!((layer.ease(), layer.weight(), layer.time()), (0.5, 0.5, 2.15));
    assert_eq!(mixer.layer(sharp).unwrap().ease(), 1.0);
    // Easing out takes 6 thirtieths for all the way, and starts from where the ease is.
    mixer.deactivate(id, None).unwrap();
    mixer.update(0.05);
    near(mixer.layer(id).unwrap().ease(), 0.25);
    mixer.update(0.05);
    assert_eq!(mixer.deactivate(id, None), Err(MixError::Inactive));
}

#[test]
fn a_layer_starts_over_or_resumes_and_stays_active_at_its_end() {
    let (mut mixer, clip) = mixer();
    let id = play(&mut mixer, &clip.with_cycle(Cycle::Once), Activation::new());
    for (activation, expected) in [(Activation::new().resume(), 3.0), (Activation::new(), 1.0)] {
        mixer.update(2.0);
        mixer.deactivate(id, None).unwrap();
        mixer.update(4.0);
        mixer.activate(id, activation).unwrap();
        mixer.update(1.0);
        near(height(&mixer, 0), expected);
    }
    mixer.update(99.0);
    assert_eq!(mixer.activate(id, Activation::new()), Err(MixError::Active));
    assert!(mixer.layer(id).unwrap().is_finished() && height(&mixer, 0) == 10.0);
}

#[test]
fn a_cross_fade_plays_both_and_a_blend_freezes_both_and_nothing_leaks() {
    type Pass = fn(&mut Mixer, LayerId, LayerId, Activation) -> Result<(), MixError>;
    let from_pose: Pass =
        |mixer, _, to, activation| mixer.blend_from_pose(to, activation.priority(3));
    for (pass, quarter, after) in
        [(Mixer::cross_fade as Pass, 2.5, 4.0), (Mixer::blend_to, 2.0, 2.0), (from_pose, 2.0, 2.0)]
    {
        let (mut mixer, clip) = mixer();
        let below = lift(mixer.skeleton(), &[0], &[(0.0, 100.0)]);
        play(&mut mixer, &below, Activation::new().priority(2));
        let (from, to) = (
            play(&mut mixer, &clip, Activation::new().priority(3)),
            mixer.add_clip(&clip).unwrap(),
        );
        mixer.update(2.5);
        pass(&mut mixer, from, to, Activation::new().ease_in(2.0).offset(0.5)).unwrap();
        mixer.update(0.5);
        near(height(&mixer, 0), quarter);
        mixer.update(3.0);
        near(height(&mixer, 0), after);
        assert!(!mixer.layer(from).unwrap().is_active());
    }
}

#[test]
fn a_fade_turns_back_from_where_it_is() {
    let (mut mixer, _) = mixer();
    let [low, high] = [0.0, 8.0].map(|metres| lift(mixer.skeleton(), &[0], &[(0.0, metres)]));
    let (a, b) = (play(&mut mixer, &low, Activation::new()), mixer.add_clip(&high).unwrap());
    mixer.cross_fade(a, b, Activation::new().ease_in(1.0)).unwrap();
    mixer.update(0.75);
    mixer.cross_fade(b, a, Activation::new().ease_in(1.0)).unwrap();
    for expected in [4.0, 2.0, 0.0] {
        mixer.update(0.25);
        near(height(&mixer, 0), expected);
    }
    assert!(!mixer.layer(b).unwrap().is_active());
}

#[test]
fn a_follower_that_plays_once_goes_from_its_start_to_its_end() {
    let (mut mixer, _) = mixer();
    let leader = clock(mixer.skeleton(), 1.0).with_text_key(0.5, "morph: a");
    let follower =
        clock(mixer.skeleton(), 1.2).with_text_key(0.3, "Morph: A").with_cycle(Cycle::Once);
    let leader = play(&mut mixer, &leader, Activation::new());
    let follower = play(&mut mixer, &follower, Activation::new().sync_to(leader));
    for expected in [0.0, 0.15, 0.3, 0.75, 1.2, 1.2, 1.2] {
        near(mixer.layer(follower).unwrap().time() as f32, expected);
        mixer.update(0.25);
    }
    assert!(mixer.layer(follower).unwrap().is_finished());
}

#[test]
fn a_follower_keeps_step_by_shared_keys_across_the_loop() {
    let (mut mixer, _) = mixer();
    let keyed = |seconds, left, right| {
        clock(mixer.skeleton(), seconds)
            .with_text_key(left, "morph: left")
            .with_text_key(right, "morph: right")
    };
    let (walk, run, plain) =
        (keyed(1.0, 0.1, 0.6), keyed(0.6, 0.0, 0.2), clock(mixer.skeleton(), 1.0));
    let walk = play(&mut mixer, &walk, Activation::new());
    let run = play(&mut mixer, &run, Activation::new().sync_to(walk));
    for (seconds, expected) in [(0.35, 0.1), (0.5, 0.4), (0.2, 0.56), (7.3, 0.1)] {
        mixer.update(seconds);
        near(mixer.layer(run).unwrap().time(), expected);
    }
    let plain = mixer.add_clip(&plain).unwrap();
    assert_eq!(mixer.activate(plain, Activation::new().sync_to(walk)), Err(MixError::NoSharedKey));
    assert!(!mixer.layer(plain).unwrap().is_active());
    assert_eq!(mixer.sync(walk, run), Err(MixError::Circle));
}
