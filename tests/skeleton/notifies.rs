use objanim::skeleton::*;

use crate::fixture::*;

fn noted(cycle: Cycle) -> (Mixer, Clip) {
    let skeleton = rod(1, 1.0);
    let notifies =
        [Notify::instant("a", 0.0), Notify::state("s", 0.25, 0.5), Notify::instant("b", 0.75)];
    (
        Mixer::new(&skeleton),
        notifies.into_iter().fold(clock(&skeleton, 1.0).with_cycle(cycle), Clip::with_notify),
    )
}

/// Instants by name, and a state as `(`, `)` and `.` for a tick.
fn spelt(mixer: &mut Mixer, seconds: f64) -> String {
    mixer.update(seconds);
    let letters = mixer.events().iter().map(|event| match event.kind {
        EventKind::Begin => "(",
        EventKind::Tick => ".",
        EventKind::End => ")",
        _ => event.notify().name(),
    });
    letters.collect()
}

#[test]
fn each_fires_once_a_pass_however_time_is_cut_into_frames() {
    for (cycle, speed, expected) in [
        (Cycle::Loop, 1.0, "a()ba()ba()ba"),
        (Cycle::Loop, -1.0, "b()ab()ab()a"),
        (Cycle::PingPong, 1.0, "a()bb()a()b"),
        (Cycle::Once, 1.0, "a()b"),
    ] {
        for frames in [1, 2, 3, 7, 12, 180, 432] {
            let (mut mixer, clip) = noted(cycle);
            let id = mixer.add_clip(&clip).unwrap();
            mixer.layer_mut(id).unwrap().set_speed(speed);
            mixer.activate(id, Activation::new()).unwrap();
            let heard: String =
                (0..frames).map(|_| spelt(&mut mixer, 3.0 / f64::from(frames))).collect();
            assert_eq!(heard.replace('.', ""), expected, "{cycle:?} at {speed} in {frames} frames");
        }
    }
}

#[test]
fn a_state_ticks_and_ends_when_its_clip_is_stopped_or_faded_out() {
    type Stop = fn(&mut Mixer, LayerId);
    let stops: [(Stop, _); 3] = [
        (|mixer, id| mixer.deactivate(id, None).unwrap(), ")"),
        (|mixer, id| mixer.deactivate(id, Some(0.05)).unwrap(), ".)"),
        (|mixer, id| mixer.layer_mut(id).unwrap().set_ease(0.0), ")"),
    ];
    for (stop, expected) in stops {
        let (mut mixer, clip) = noted(Cycle::Loop);
        let id = play(&mut mixer, &clip, Activation::new());
        assert_eq!([0.3, 0.05].map(|seconds| spelt(&mut mixer, seconds)), ["a(.", "."]);
        stop(&mut mixer, id);
        assert_eq!([0.1, 2.0].map(|seconds| spelt(&mut mixer, seconds)), [expected, ""]);
    }
}

#[test]
fn a_layer_is_silent_while_a_higher_priority_covers_it_wholly() {
    let (mut mixer, walk) = noted(Cycle::Loop);
    let sit = lift(mixer.skeleton(), &[0], &[(0.0, 1.0)]);
    play(&mut mixer, &walk, Activation::new());
    let sit = play(&mut mixer, &sit, Activation::new().priority(2));
    mixer.update(0.1);
    assert_eq!(spelt(&mut mixer, 1.0), "");
    mixer.layer_mut(sit).unwrap().set_ease(0.9);
    mixer.update(0.0);
    assert_eq!(spelt(&mut mixer, 1.0), "()ba");
}

#[test]
fn two_plays_of_one_clip_are_tracked_apart() {
    let (mut mixer, clip) = noted(Cycle::Loop);
    let first = play(&mut mixer, &clip, Activation::new().offset(0.4));
    let second = play(&mut mixer, &clip, Activation::new().offset(0.2));
    mixer.update(0.06);
    let begun: Vec<_> = mixer
        .events()
        .iter()
        .filter(|event| event.kind == EventKind::Begin)
        .map(|event| event.play)
        .collect();
    mixer.update(0.06);
    let found: Vec<_> =
        mixer.events().iter().map(|event| (event.layer, event.kind, event.play)).collect();
    assert_eq!(found, [(first, EventKind::End, begun[0]), (second, EventKind::Tick, begun[1])]);
    assert_ne!(begun[0], begun[1]);
}
