use objanim::anim::Track;
use objanim::glam::{Mat4, Vec3};
use objanim::skeleton::spring::Setting::*;
use objanim::skeleton::spring::*;
use objanim::skeleton::*;

use crate::fixture::*;

const STEP: f64 = 1.0 / 60.0;

#[derive(Clone)]
struct Bench {
    mixer: Mixer,
    springs: Springs,
}

impl Bench {
    /// Bones of 10 cm along X, in gravity, and tagged `Hair.Front`.
    fn new(joints: usize, change: impl FnOnce(&mut Chain)) -> Self {
        let (skeleton, mut chain) = (rod(joints, 0.1), Chain::new(0));
        (chain.gravity, chain.tag) = (Vec3::Y * -9.8, "Hair.Front".into());
        change(&mut chain);
        let mut springs = Springs::new(&skeleton);
        springs.add(chain).unwrap();
        Self { mixer: Mixer::new(&skeleton), springs }
    }

    /// Plays a clip of two seconds with one notify, and a curve that rises from 0 to 1.
    fn noting(notify: Notify) -> (Self, LayerId) {
        let mut bench = Self::new(2, |_| {});
        let clip = clock(bench.mixer.skeleton(), 2.0)
            .with_curve("rise", Track::new([(0.0, 0.0), (2.0, 1.0)]));
        let id = play(&mut bench.mixer, &clip.with_notify(notify), Activation::new());
        (bench, id)
    }

    fn wait(&mut self, seconds: f64) -> &mut Self {
        self.springs.update(&mut self.mixer, Mat4::IDENTITY, seconds);
        self
    }

    fn place(&self, joint: usize) -> Vec3 {
        self.mixer.posture().matrices()[joint].w_axis.truncate()
    }

    /// The weight of multipliers that double the damping.
    fn weight(&self) -> f32 {
        self.springs.settings(0).unwrap()[Damping] / 0.1 - 1.0
    }
}

fn double() -> Settings {
    Settings::ONE.with(Damping, 2.0)
}

fn all() -> Filter {
    Filter::default()
}

#[test]
fn the_first_two_steps_with_the_defaults() {
    let mut bench = Bench::new(2, |_| {});
    let defaults =
        [Damping, Stiffness, WorldDampingLocation, WorldDampingRotation, Radius, LimitAngle];
    assert_eq!(
        defaults.map(|setting| bench.springs.settings(0).unwrap()[setting]),
        [0.1, 0.05, 0.8, 0.8, 0.03, 0.0]
    );
    // What is shown runs one step behind, so that it can be interpolated.
    bench.wait(STEP);
    for centimetres in [[9.99666, -0.25852, 0.0], [9.97377, -0.72378, 0.0]] {
        let found = bench.wait(STEP).place(1) * 100.0;
        assert!(found.abs_diff_eq(centimetres.into(), 2e-5), "{found}");
    }
}

#[test]
fn a_swing_is_the_same_at_every_frame_rate() {
    let places = |fps: u32| {
        let mut bench = Bench::new(6, |chain| chain.settings = chain.settings.with(Damping, 0.01));
        let swing = turn(bench.mixer.skeleton(), 0, &[(0.0, 0.0), (0.37, -120.0), (0.83, 0.0)]);
        let mut pulse = PulseEffect::default();
        pulse.scales = Settings::ONE.with(Stiffness, 0.1);
        play(
            &mut bench.mixer,
            &swing.with_notify(Notify::instant("", 0.21).with_pulse(pulse)),
            Activation::new(),
        );
        let frames = (0..=5 * fps).map(|frame| {
            let placement = Mat4::from_translation(Vec3::Z * 3.0 * frame as f32 / fps as f32);
            bench.springs.update(
                &mut bench.mixer,
                placement,
                f64::from(frame.min(1)) / f64::from(fps),
            );
            bench.place(5)
        });
        frames.collect::<Vec<_>>().into_iter().step_by(fps as usize).collect::<Vec<_>>()
    };
    let expected = places(60);
    assert!(
        expected.windows(2).all(|pair| pair[0].distance(pair[1]) > 0.02),
        "it must be in mid-swing"
    );
    for fps in [7, 30, 144] {
        assert!(places(fps).iter().zip(&expected).all(|(a, b)| a.distance(*b) < 1e-3), "{fps}");
    }
}

#[test]
fn lengths_hold_through_teleports_and_any_time_step() {
    let mut bench = Bench::new(5, |chain| chain.tip = 0.1);
    bench.springs.set_wind(Vec3::splat(1e6));
    for (index, seconds) in [0.0, 0.3, 1e12, 0.0, f64::NAN, -1.0, 1e-9, STEP, f64::INFINITY, 0.1]
        .into_iter()
        .enumerate()
    {
        let placement = Mat4::from_translation(Vec3::X * 1e7 * index as f32)
            * Mat4::from_rotation_y(index as f32);
        bench.springs.update(&mut bench.mixer, placement, seconds);
        (1..5).for_each(|joint| near(bench.place(joint).distance(bench.place(joint - 1)), 0.1));
    }
}

#[test]
fn a_chain_trails_behind_travel_but_ignores_a_teleport() {
    for (metres, trails) in [(0.1, true), (3.1, false)] {
        let mut bench = Bench::new(2, |chain| chain.gravity = Vec3::ZERO);
        bench.wait(0.0);
        for _ in 0..2 {
            bench.springs.update(&mut bench.mixer, Mat4::from_translation(Vec3::Z * metres), STEP);
        }
        assert_eq!(bench.place(1).z < -1e-4, trails);
    }
}

#[test]
fn a_cone_and_a_collider_hold_a_bone_up() {
    let mut cone = Bench::new(2, |chain| {
        chain.settings = chain.settings.with(Stiffness, 0.0).with(LimitAngle, 30.0)
    });
    near(cone.wait(3.0).place(1).y, -0.05);
    cone.springs.start(&all(), Settings::ONE.with(LimitAngle, 0.0), Envelope::new(-1.0, 0.0, 0.0));
    near(cone.wait(1.0).place(1).y, 0.0);
    let mut floor = Collider::new(Shape::Plane, None);
    floor.offset = Vec3::Y * -0.05;
    near(Bench::new(2, |chain| chain.colliders.push(floor)).wait(3.0).place(1).y, -0.02);
}

#[test]
fn multipliers_multiply_and_fades_shrink_to_fit() {
    let mut bench = Bench::new(2, |_| {});
    for (scale, weight) in [(0.5, 1.0), (3.0, 0.25)] {
        let handle = bench.springs.new_handle();
        bench.springs.push(handle, &all(), Settings::ONE.with(Stiffness, scale), weight, 0, 0.0);
    }
    near(bench.wait(9.0).springs.settings(0).unwrap()[Stiffness], 0.0375);
    near(Envelope::new(0.35, 0.2, 0.5).at(0.2), 0.6);
    assert_eq!(
        [Envelope::new(0.0, 0.0, 0.0).at(0.0), Envelope::new(-1.0, 1.0, 1.0).at(1e6)],
        [0.0, 1.0]
    );
}

#[test]
fn a_stop_fades_from_the_present_weight_and_never_raises_it() {
    let mut bench = Bench::new(2, |_| {});
    let handle = bench.springs.start(&all(), double(), Envelope::new(-1.0, 1.0, 0.0));
    bench.wait(0.5 - STEP).springs.stop(handle, 1.0);
    near(bench.wait(STEP + 0.5).weight(), 0.25);
    bench.springs.stop(handle, 100.0);
    assert!(bench.wait(0.1).weight() < 0.25);
    bench.springs.stop(handle, 0.0);
    near(bench.wait(STEP).weight(), 0.0);
}

#[test]
fn a_lease_lapses_on_its_last_step_and_a_push_revives_it() {
    let mut bench = Bench::new(2, |_| {});
    let handle = bench.springs.new_handle();
    bench.springs.push(handle, &all(), double(), 0.8, 4, 4.0 * STEP);
    near(bench.wait(4.0 * STEP).weight(), 0.8);
    near(bench.wait(STEP).weight(), 0.6);
    bench.springs.stop(handle, 0.0);
    bench.springs.push(handle, &all(), double(), 0.5, 0, 0.0);
    near(bench.wait(5.0).weight(), 0.5);
}

#[test]
fn the_ninth_multiplier_evicts_the_oldest_whose_handle_is_then_harmless() {
    let (mut bench, forever) = (Bench::new(2, |_| {}), Envelope::new(-1.0, 0.0, 0.0));
    let oldest = bench.springs.start(&all(), double(), forever);
    (0..7).for_each(|_| _ = bench.springs.start(&all(), Settings::ONE, forever));
    near(bench.wait(STEP).weight(), 1.0);
    bench.springs.start(&all(), Settings::ONE.with(Damping, 1.5), forever);
    near(bench.wait(STEP).weight(), 0.5);
    bench.springs.stop(oldest, 0.0);
    near(bench.wait(STEP).weight(), 0.5);
}

#[test]
fn a_filter_picks_by_prefix_or_exactly() {
    for (filter, weight) in [
        (Filter::under(["Tail", "Hair"]), 1.0),
        (Filter::exactly(["Hair.Front"]), 1.0),
        (Filter::exactly(["Hair"]), 0.0),
        (Filter::under(["Hai", "Hair.Front.Left"]), 0.0),
    ] {
        let mut bench = Bench::new(2, |_| {});
        bench.springs.start(&filter, double(), Envelope::new(1.0, 0.0, 0.0));
        near(bench.wait(0.5).weight(), weight);
    }
}

#[test]
fn a_pulse_has_its_default_envelope_and_does_nothing_without_a_duration() {
    for (duration, expected) in
        [(None, [0.5, 1.0, 0.5]), (Some(0.0), [0.0; 3]), (Some(-1.0), [0.0; 3])]
    {
        let mut pulse = PulseEffect::default();
        (pulse.scales, pulse.duration) = (double(), duration.unwrap_or(pulse.duration));
        let (mut bench, _) = Bench::noting(Notify::instant("", 0.0).with_pulse(pulse));
        [0.1, 0.3, 0.35]
            .into_iter()
            .zip(expected)
            .for_each(|(wait, it)| near(bench.wait(wait).weight(), it));
    }
}

#[test]
fn a_state_is_weighted_by_envelope_curve_or_fallback_and_fades_on_an_early_end() {
    for (curve, fallback, early, late) in
        [(None, 1.0, 0.5, 1.0), (Some("rise"), 1.0, 0.3, 0.5), (Some("lost"), 0.7, 0.7, 0.7)]
    {
        let mut state = StateEffect::default();
        (state.scales, state.curve, state.fallback) = (double(), curve.map(String::from), fallback);
        let (mut bench, id) = Bench::noting(Notify::state("", 0.5, 1.5).with_state(state));
        near(bench.wait(0.6).weight(), early);
        near(bench.wait(0.4).weight(), late);
        bench.mixer.deactivate(id, None).unwrap();
        near(bench.wait(STEP + 0.1).weight(), late / 2.0);
        near(bench.wait(0.1).weight(), 0.0);
    }
}

#[test]
fn a_gust_rises_holds_and_decays_in_wind_time() {
    let gust = Gust { strength: 10.0, rise: 0.2, hold: 0.3, decay: 0.5 };
    for (base, direction, along, scale) in [
        (Vec3::ZERO, Vec3::ZERO, Vec3::X, 1.0),
        (Vec3::Z * 2.0, Vec3::ZERO, Vec3::Z, 0.5),
        (Vec3::Z, Vec3::Y * 7.0, Vec3::Y, 1.0),
    ] {
        let mut effect = GustEffect::default();
        (effect.gust, effect.direction) = (gust, direction);
        let (mut bench, _) = Bench::noting(Notify::instant("", 0.0).with_gust(effect));
        bench.springs.set_wind(base);
        bench.springs.set_wind_time_scale(scale);
        for (wait, speed) in [(0.1, 5.0), (0.3, 10.0), (0.35, 5.0)] {
            assert!(
                bench
                    .wait(wait / scale)
                    .springs
                    .wind(0)
                    .unwrap()
                    .abs_diff_eq(base + along * speed, 1e-4)
            );
        }
    }
}

#[test]
fn a_handle_stops_one_gust_from_its_present_speed() {
    let (mut bench, _) = Bench::noting(Notify::instant("", 0.0));
    let steady = |strength| Gust { strength, rise: 0.0, hold: 9.0, decay: 0.0 };
    let handle = bench.springs.start_gust(&Filter::default(), steady(8.0), Vec3::X);
    bench.springs.start_gust(&Filter::default(), steady(1.0), Vec3::X);
    bench.wait(0.5).springs.stop(handle, 1.0);
    near(bench.wait(0.25).springs.wind(0).unwrap().x, 7.0);
    near(bench.wait(1.0).springs.wind(0).unwrap().x, 1.0);
}

#[test]
fn a_gust_for_a_shared_wind_is_not_the_chains_own() {
    let mut effect = GustEffect::default();
    (effect.gust, effect.wind) =
        (Gust { strength: 3.0, rise: 0.0, hold: 9.0, decay: 0.0 }, Some("deck".into()));
    let (mut bench, _) = Bench::noting(Notify::instant("", 0.0).with_gust(effect.clone()));
    let springs = &mut bench.wait(0.1).springs;
    assert_eq!(springs.wind(0), Some(Vec3::ZERO));
}

#[test]
fn frames_of_a_clone_allocate_nothing() {
    let (mut bench, from) =
        Bench::noting(Notify::state("", 0.1, 0.3).with_state(StateEffect::default()));
    let clip = clock(bench.mixer.skeleton(), 1.0)
        .with_notify(Notify::instant("", 0.1).with_pulse(PulseEffect::default()));
    let to = bench.mixer.add_clip(&clip).unwrap();
    bench.mixer.player().define(Sequence::new(&clip, 0.0..=1.0, 1.0).unwrap()).unwrap();
    let mut bench = bench.clone();
    let counted = allocation_counter::measure(|| {
        bench.wait(0.2).mixer.cross_fade(from, to, Activation::new()).unwrap();
        bench.mixer.player().play(1, Cycle::PingPong, 0.3).unwrap();
        (0..100).for_each(|_| _ = bench.wait(0.03));
    });
    assert_eq!(counted.count_total, 0);
}
