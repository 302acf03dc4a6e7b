use objanim::skeleton::*;

use crate::fixture::*;

/// Sequence 1 is 1..3 at speed 2, and sequence 2 stands at 9.
fn mixer() -> Mixer {
    let skeleton = rod(1, 1.0);
    let (mut mixer, clip) = (Mixer::new(&skeleton), clock(&skeleton, 10.0));
    assert_eq!(mixer.player().define(Sequence::new(&clip, 1.0..=3.0, 2.0).unwrap()), Ok(1));
    assert_eq!(mixer.player().define(Sequence::new(&clip, 9.0..=9.0, 1.0).unwrap()), Ok(2));
    mixer
}

fn after(mixer: &mut Mixer, seconds: f64) -> f32 {
    mixer.update(seconds);
    height(mixer, 0)
}

#[test]
fn overshoot_carries_over_in_each_mode() {
    for (mode, first, next) in
        [(Cycle::Loop, 1.5, 1.7), (Cycle::PingPong, 2.5, 2.3), (Cycle::Once, 3.0, 3.0)]
    {
        let mut mixer = mixer();
        mixer.player().play(1, mode, 0.0).unwrap();
        near(after(&mut mixer, 1.25), first);
        near(after(&mut mixer, 0.1), next);
        assert_eq!(
            (mixer.player().is_playing(), mixer.player().sequence()),
            (mode != Cycle::Once, Some(1))
        );
    }
}

#[test]
fn a_transition_fades_from_a_still_even_in_mid_transition() {
    let mut mixer = mixer();
    mixer.player().play(1, Cycle::Loop, 0.0).unwrap();
    mixer.player().play(2, Cycle::Loop, 0.4).unwrap();
    near(after(&mut mixer, 0.1), 0.75 * 1.0 + 0.25 * 9.0);
    mixer.player().play(1, Cycle::Loop, 1.0).unwrap();
    near(after(&mut mixer, 0.0), 3.0);
    near(after(&mut mixer, 0.5), 0.5 * 3.0 + 0.5 * 2.0);
}

#[test]
fn pause_and_stop_hold_the_frame() {
    let mut mixer = mixer();
    mixer.player().play(1, Cycle::Loop, 0.0).unwrap();
    mixer.update(0.25);
    mixer.player().pause();
    assert_eq!((after(&mut mixer, 5.0), mixer.player().is_playing()), (1.5, false));
    mixer.player().resume();
    assert_eq!((after(&mut mixer, 0.25), mixer.player().is_playing()), (2.0, true));
    mixer.player().stop();
    assert_eq!((after(&mut mixer, 5.3), mixer.player().is_playing()), (2.0, false));
}

#[test]
fn a_bare_range_has_no_number_and_lies_under_activated_layers() {
    let mut mixer = mixer();
    let clip = clock(mixer.skeleton(), 10.0);
    assert_eq!(
        [0, 3].map(|clip| mixer.player().play(clip, Cycle::Loop, 0.0)),
        [Err(MixError::NoSuchSequence); 2]
    );
    mixer
        .player()
        .play_range(&Sequence::new(&clip, 4.0..=6.0, -1.0).unwrap(), Cycle::Once, 0.0)
        .unwrap();
    assert_eq!((after(&mut mixer, 0.5), mixer.player().sequence()), (5.5, None));
    play(&mut mixer, &clip, Activation::new());
    near(after(&mut mixer, 0.5), 0.5);
}
