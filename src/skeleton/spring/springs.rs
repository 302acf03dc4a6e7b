//! A character's chains, stepped together with its mixer.

use arrayvec::ArrayVec;
use glam::{Mat4, Quat, Vec3};

use super::STEP;
use super::multiplier::{Lease, Multipliers, ScaleRequest};
use super::solver::{Solver, Surroundings};
use super::{Chain, Envelope, Filter, Gust, Handle, Settings, SpringEffect};
use crate::Error;
use crate::skeleton::{Event, EventKind, Mixer, Posture, Skeleton, Transform};

/// In one update. Of a longer one, only the end is simulated.
pub(crate) const MOST_STEPS: u64 = 600;
/// Motion faster than this, in metres and radians a second, is a teleport, which chains ignore.
const TELEPORT: (f32, f32) = (180.0, 600f32.to_radians());
const MOST_GUSTS: usize = 8;
/// The steps without a tick after which a notify state's multiplier fades.
const STATE_LEASE: u32 = 4;

/// The spring chains of one character.
#[derive(Debug, Clone)]
pub struct Springs {
    rest: Posture,
    strands: Vec<Strand>,
    /// Of all updates, in seconds.
    time: f64,
    /// The number of the next step. Step 0, at time 0, only takes up the pose.
    next_step: u64,
    /// At the last step, and at the last update.
    stepped_at: Option<Transform>,
    placed_at: Option<Transform>,
    wind: Vec3,
    wind_pace: f64,
    handles: u64,
}

#[derive(Debug, Clone)]
struct Strand {
    chain: Chain,
    solver: Solver,
    multipliers: Multipliers,
    /// Oldest first.
    gusts: ArrayVec<BlowingGust, MOST_GUSTS>,
}

#[derive(Debug, Clone, Copy)]
struct BlowingGust {
    handle: Handle,
    gust: Gust,
    direction: Vec3,
    /// In seconds of wind time, once it has had a step.
    age: Option<f64>,
}

impl BlowingGust {
    fn speed(&self) -> f32 {
        self.age.map_or(0.0, |age| self.gust.at(age))
    }
}

impl Springs {
    /// With no chains, in a calm.
    pub fn new(skeleton: &Skeleton) -> Self {
        Self {
            rest: Posture::new(skeleton),
            strands: Vec::new(),
            time: 0.0,
            next_step: 0,
            stepped_at: None,
            placed_at: None,
            wind: Vec3::ZERO,
            wind_pace: 1.0,
            handles: 0,
        }
    }

    /// Adds a chain and returns its number, counted from 0. It must not overlap another.
    pub fn add(&mut self, mut chain: Chain) -> Result<usize, Error> {
        let skeleton = &self.rest.skeleton;
        let joints =
            chain.colliders.iter().filter_map(|collider| collider.joint).chain([chain.root]);
        if let Some(joint) = joints.max().filter(|&joint| joint >= skeleton.joints().len()) {
            return Err(Error::invalid(format!("there is no joint {joint}")));
        }
        let overlaps =
            |root| skeleton.carries(root, chain.root) || skeleton.carries(chain.root, root);
        if self.strands.iter().any(|strand| overlaps(strand.chain.root)) {
            return Err(Error::invalid("this chain shares joints with an earlier one"));
        }
        if chain.tip <= 0.0 && skeleton.subtree(chain.root).nth(1).is_none() {
            return Err(Error::invalid("a chain needs a joint below its root, or a `tip`"));
        }
        chain.colliders.sort_by_key(|collider| collider.shape.turn());
        let solver = Solver::new(&chain, &self.rest);
        self.strands.push(Strand {
            chain,
            solver,
            multipliers: Default::default(),
            gusts: ArrayVec::new(),
        });
        Ok(self.strands.len() - 1)
    }

    /// The settings that a chain has now, with its multipliers but without its curves.
    pub fn settings(&self, chain: usize) -> Option<Settings> {
        self.strands
            .get(chain)
            .map(|strand| strand.chain.settings.effective(strand.multipliers.product()))
    }

    /// The wind that a chain has now, with its gusts: in the world, in metres a second.
    pub fn wind(&self, chain: usize) -> Option<Vec3> {
        self.strands.get(chain).map(|strand| strand.wind(self.wind))
    }

    /// Sets the base wind: in the world, in metres a second.
    pub fn set_wind(&mut self, velocity: Vec3) {
        self.wind = if velocity.is_finite() { velocity } else { Vec3::ZERO };
    }

    /// Sets how many seconds of wind time, in which gusts run, pass in a second. The default is 1.
    pub fn set_wind_time_scale(&mut self, scale: f64) {
        self.wind_pace = scale.max(0.0);
    }

    /// Starts a gust at the next step. Gusts add up; a chain keeps the latest eight. A
    /// `direction` of zero is along the base wind, or along +X in a calm. The handle [stops](Self::stop) it.
    pub fn start_gust(&mut self, filter: &Filter, gust: Gust, direction: Vec3) -> Handle {
        let handle = self.new_handle();
        for strand in self.strands.iter_mut().filter(|strand| filter.picks(&strand.chain.tag)) {
            push_latest(&mut strand.gusts, BlowingGust { handle, gust, direction, age: None });
        }
        handle
    }

    /// A handle to [push](Self::push) with.
    pub fn new_handle(&mut self) -> Handle {
        self.handles += 1;
        Handle(self.handles)
    }

    /// Multiplies settings by `scales` over an envelope, from the next step. Multipliers multiply
    /// each other; a chain keeps the latest eight.
    pub fn start(&mut self, filter: &Filter, scales: Settings, envelope: Envelope) -> Handle {
        let handle = self.new_handle();
        self.order(filter, handle, ScaleRequest::Start(scales, envelope));
        handle
    }

    /// Sets the weight of a multiplier, from 0 to 1, and makes or revives it if need be. At the
    /// `lease`th step without a push it starts to fade over `fade` seconds; a lease of 0 is for ever.
    pub fn push(
        &mut self,
        handle: Handle,
        filter: &Filter,
        scales: Settings,
        weight: f32,
        lease: u32,
        fade: f64,
    ) {
        let weight = if weight > 0.0 { weight.min(1.0) } else { 0.0 };
        self.order(
            filter,
            handle,
            ScaleRequest::Push(scales, Lease { weight, steps: lease, fade }),
        );
    }

    /// Fades a multiplier from its present weight, or a gust from its present speed, over `fade` seconds.
    pub fn stop(&mut self, handle: Handle, fade: f64) {
        self.order(&Filter::default(), handle, ScaleRequest::Stop(fade));
        for blowing in self.strands.iter_mut().flat_map(|strand| &mut strand.gusts) {
            if blowing.handle == handle {
                blowing.gust = Gust {
                    strength: blowing.speed(),
                    rise: 0.0,
                    hold: 0.0,
                    decay: fade * self.wind_pace,
                };
                blowing.age = Some(0.0);
            }
        }
    }

    fn order(&mut self, filter: &Filter, handle: Handle, order: ScaleRequest) {
        let strands = self.strands.iter_mut().filter(|strand| filter.picks(&strand.chain.tag));
        strands.for_each(|strand| strand.multipliers.order(handle, order));
    }

    /// Use this in place of [`Mixer::update`]. It advances the mixer step by step, carries out its
    /// notifies, and leaves the chains' swing in its posture. `placement` puts the model in the
    /// world now, scaled evenly to metres. A mixer of another skeleton is only advanced.
    pub fn update(&mut self, mixer: &mut Mixer, placement: Mat4, seconds: f64) {
        if !mixer.skeleton().matches(&self.rest.skeleton) {
            return mixer.update(seconds);
        }
        mixer.forget_events();
        self.advance(mixer, placement, seconds, |mixer, seconds, hear| {
            mixer.advance(seconds).iter().for_each(hear);
            mixer.evaluate();
        });
    }

    fn next_time(&self) -> f64 {
        self.next_step as f64 * STEP
    }

    /// The seconds from the last update to the next step.
    pub(crate) fn until_step(&self) -> f64 {
        self.next_time() - self.time
    }

    /// `play` lets so many seconds pass for the mixer, tells its events and evaluates it.
    pub(crate) fn advance(
        &mut self,
        mixer: &mut Mixer,
        placement: Mat4,
        seconds: f64,
        mut play: impl FnMut(&mut Mixer, f64, &mut dyn FnMut(&Event)),
    ) {
        let seconds = if seconds.is_finite() { seconds.clamp(0.0, 1e9) } else { 0.0 };
        let start = self.time;
        let end = self.time + seconds;
        let to = Transform::from_matrix(placement);
        let from = self
            .placed_at
            .replace(to)
            .filter(|from| !is_teleport(from, &to, seconds.max(STEP)))
            .unwrap_or(to);
        let mut play_to = |springs: &mut Self, mixer: &mut Mixer, time: f64| {
            let passed = time - std::mem::replace(&mut springs.time, time);
            play(mixer, passed, &mut |event| springs.hear(event));
        };
        let last_step = (end / STEP + 1e-6) as u64;
        let skipped = (last_step + 1).saturating_sub(self.next_step + MOST_STEPS);
        self.next_step += skipped;
        let mut age = skipped as f64 * STEP;
        let mut is_evaluated = false;
        while self.next_step <= last_step {
            // A step within rounding of the end is the end, which saves a second evaluation.
            is_evaluated = end - self.next_time() < 1e-6 * STEP;
            play_to(self, mixer, if is_evaluated { end } else { self.next_time() });
            let fraction = ((self.time - start) / seconds).min(1.0) as f32;
            let translation = from.translation.lerp(to.translation, fraction);
            let place = Transform {
                translation,
                rotation: from.rotation.slerp(to.rotation, fraction),
                ..to
            };
            self.step(&mixer.posture, place, std::mem::take(&mut age) + STEP);
        }
        if !is_evaluated {
            play_to(self, mixer, end);
        }
        let fraction = (end / STEP - last_step as f64).clamp(0.0, 1.0) as f32;
        self.strands.iter().for_each(|strand| strand.solver.apply(&mut mixer.posture, fraction));
        mixer.posture.refresh();
    }

    fn step(&mut self, posture: &Posture, place: Transform, seconds: f64) {
        let before = self
            .stepped_at
            .replace(place)
            .filter(|before| !is_teleport(before, &place, STEP))
            .unwrap_or(place);
        let inward: Quat = place.rotation.inverse();
        for strand in &mut self.strands {
            strand.multipliers.step(seconds);
            strand.gusts.retain(|blowing| {
                let age = blowing.age.map_or(0.0, |age| age + seconds * self.wind_pace);
                blowing.age = Some(age);
                !blowing.gust.envelope().is_over(age)
            });
            let world = Surroundings {
                scale: place.scale.y,
                travel: inward * (before.translation - place.translation),
                turn: inward * before.rotation,
                gravity: inward * strand.chain.gravity,
                wind: inward * strand.wind(self.wind) * strand.chain.wind,
            };
            strand.solver.step(&strand.chain, strand.multipliers.product(), posture, &world);
        }
        self.next_step += 1;
    }

    fn hear(&mut self, event: &Event) {
        let starts = matches!(event.kind, EventKind::Instant | EventKind::Begin);
        match &event.notify().effect {
            Some(SpringEffect::Pulse(pulse)) if starts && pulse.duration > 0.0 => {
                self.start(
                    &pulse.filter,
                    pulse.scales,
                    Envelope::new(pulse.duration, pulse.ease_in, pulse.ease_out),
                );
            }
            Some(SpringEffect::Gust(effect))
                if starts && !effect.is_shared && effect.wind.is_none() =>
            {
                self.start_gust(&effect.filter, effect.gust, effect.direction);
            }
            Some(SpringEffect::State(state)) => {
                // Counting down from the top keeps these apart from the caller's handles.
                let handle = Handle(u64::MAX - event.play);
                self.push(
                    handle,
                    &state.filter,
                    state.scales,
                    state.weight(event),
                    STATE_LEASE,
                    state.ease_out,
                );
                if event.kind == EventKind::End {
                    self.stop(handle, state.ease_out);
                }
            }
            _ => {}
        }
    }
}

impl Strand {
    fn wind(&self, base: Vec3) -> Vec3 {
        let along = base.normalize_or(Vec3::X);
        let gusts = self
            .gusts
            .iter()
            .map(|blowing| blowing.direction.normalize_or(along) * blowing.speed());
        base + gusts.sum::<Vec3>()
    }
}

fn push_latest<T>(list: &mut ArrayVec<T, MOST_GUSTS>, latest: T) {
    if list.is_full() {
        list.remove(0);
    }
    list.push(latest);
}

fn is_teleport(from: &Transform, to: &Transform, seconds: f64) -> bool {
    let is_slow = from.translation.distance(to.translation) <= TELEPORT.0 * seconds as f32
        && from.rotation.angle_between(to.rotation) <= TELEPORT.1 * seconds as f32;
    !is_slow
}
