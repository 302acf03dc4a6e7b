//! A character wired to datarefs and to the parts of objects, by a TOML file.
//!
//! A rig is opened and played as a [`Scene`](crate::scene::Scene):
//!
//! ```
//! use objanim::scene::{Playback, Scene};
//!
//! let mut playback = Playback::new(Scene::open("objs/crew_walk.toml", &Default::default())?);
//! let registry = playback.scene_mut().registry_mut();
//! let speed = registry.slot("crew/speed");
//! registry.set(speed, 2.0);
//! for frame in 0..60 {
//!     playback.step(f64::from(frame) / 60.0)?;
//!     let rig = playback.scene().rig().unwrap();
//!     for event in rig.mixer().events() {
//!         println!("{} {:?}", event.notify().name(), rig.matrices().last());
//!     }
//! }
//! # Ok::<(), objanim::Error>(())
//! ```

mod aim;
mod clips;
mod feet;
mod joint_datarefs;
mod layer_table;
mod layer_trigger;
mod layers;
mod parts;
mod path;
mod player;
mod published;
mod read;
mod reader;
mod space;
mod stage;
mod states;
mod swing;
mod value;
mod wind;

use std::path::Path;

use glam::{Mat4, Vec3};
pub(crate) use joint_datarefs::JOINT_CHANNELS;
pub(crate) use read::is_rig;
pub(crate) use stage::Prop;
pub use states::PlayingState;

use self::aim::Aim;
use self::feet::Feet;
use self::layers::Layers;
use self::path::RigPath;
use self::player::Sequencer;
use self::published::PublishedDatarefs;
use self::reader::RiggedBody;
use self::reader::{RigReader, SpannedName};
use self::stage::Anchor;
use self::swing::Swing;
use self::value::TriggerWatch;
pub(crate) use self::wind::SharedWind;
use self::wind::Wind;
use crate::formats::gltf::{self, Model};
use crate::obj8::Settings;
use crate::skeleton::spring::{MOST_STEPS, STEP};
use crate::skeleton::{Activation, Cycle, Event, LayerId, Mesh, Mixer, Transform, View};
use crate::{Error, Registry};

/// Times this close are one.
const INSTANT: f64 = 1e-6 * STEP;

/// The character of a scene: a model alone, or with all that a rig file says of it.
#[derive(Debug, Clone)]
pub struct Rig {
    body: RiggedBody,
    /// It is a model by itself, with no rig file.
    pub(crate) is_bare: bool,
    /// If the model is an object, that comes first.
    pub(crate) props: Vec<Prop>,
    /// The values over which it responds to each dataref that it reads.
    pub(crate) spans: Vec<(crate::dataref::Slot, [f64; 2])>,
    mixer: Mixer,
    /// From the model's space to the scene's, with the seat at rest.
    pub(crate) placement: Mat4,
    /// How far root motion has carried it, in the model's space.
    travel: Transform,
    seat: Anchor,
    path: Option<RigPath>,
    feet: Option<Feet>,
    /// The direction in which it walks, in the model's space.
    forward: Vec3,
    /// From the space of its file's spots to the scene's, if it is at a stand of an airport.
    site: Mat4,
    layers: Layers,
    sequencer: Sequencer,
    aims: Vec<Aim>,
    swing: Option<Swing>,
    wind: Wind,
    published: PublishedDatarefs,
    /// Of the last advance.
    time: Option<f64>,
    /// With the trigger that chooses it.
    first_person: Option<(Box<Self>, TriggerWatch)>,
}

/// The model's placement, once its path or its root motion has carried it.
fn on_ground(rest: Mat4, travel: &Transform, path: Option<&RigPath>, forward: Vec3) -> Mat4 {
    path.map_or(rest * travel.matrix(), |path| path.matrix(rest.transform_vector3(forward)) * rest)
}

impl Rig {
    /// Reads a rig, or a model by itself. It is at rest until its first advance.
    pub(crate) fn open(
        path: &Path,
        settings: &Settings,
        registry: &mut Registry,
    ) -> Result<Self, Error> {
        if !gltf::is_model(path) {
            return read::read(path, settings, registry);
        }
        let model = Model::open(path)?;
        Ok(Self {
            mixer: Mixer::new(model.skeleton()),
            body: RiggedBody::Model(model),
            is_bare: true,
            props: Vec::new(),
            spans: Vec::new(),
            placement: Mat4::IDENTITY,
            seat: Anchor::default(),
            path: None,
            feet: None,
            forward: Vec3::Z,
            site: Mat4::IDENTITY,
            layers: Layers::default(),
            sequencer: Sequencer::default(),
            aims: Vec::new(),
            swing: None,
            wind: Wind::default(),
            travel: Transform::IDENTITY,
            first_person: None,
            published: PublishedDatarefs::default(),
            time: None,
        })
    }

    /// Its model, unless that is an object.
    pub fn model(&self) -> Option<&Model> {
        if let RiggedBody::Model(model) = &self.body { Some(model) } else { None }
    }

    /// Its layers, their shares, the frame's events and the posture in the model's space.
    pub fn mixer(&self) -> &Mixer {
        &self.mixer
    }

    /// From the model's space to the scene's.
    pub fn placement(&self) -> Mat4 {
        self.site
            * self.seat.displacement
            * on_ground(self.placement, &self.travel, self.path.as_ref(), self.forward)
    }

    /// Puts it, and its objects, into a larger scene.
    pub(crate) fn set_site(&mut self, site: Mat4) {
        self.site = site;
        if let Some((rig, _)) = &mut self.first_person {
            rig.site = site;
        }
    }

    /// The state that it is in, if its file has states.
    pub fn state(&self) -> Option<PlayingState<'_>> {
        self.layers.playing_state()
    }

    /// Its first-person skeleton, if it has one. Both skeletons always play.
    pub fn first_person(&self) -> Option<&Self> {
        self.first_person.as_ref().map(|(rig, _)| &**rig)
    }

    /// Which of its skeletons is shown.
    pub fn view(&self) -> View {
        match &self.first_person {
            Some((_, is_chosen)) if is_chosen.holds => View::FirstPerson,
            _ => View::ThirdPerson,
        }
    }

    /// Itself, and its first-person skeleton.
    pub(crate) fn skeletons(&self) -> impl Iterator<Item = (View, &Self)> {
        [(View::ThirdPerson, self)]
            .into_iter()
            .chain(self.first_person().map(|rig| (View::FirstPerson, rig)))
    }

    pub(crate) fn seen_in(&self, view: View) -> &Self {
        self.first_person().filter(|_| view == View::FirstPerson).unwrap_or(self)
    }

    /// Returns whether it had one.
    pub(crate) fn remove_first_person(&mut self) -> bool {
        self.first_person.take().is_some()
    }

    /// The meshes of its model that the file shows.
    pub(crate) fn meshes(&self) -> impl Iterator<Item = &Mesh> {
        self.model().into_iter().flat_map(Model::meshes).filter(|mesh| !mesh.is_hidden)
    }

    /// Where one of its objects is now. One that a joint carries keeps its own size.
    pub(crate) fn place(&self, prop: &Prop) -> Mat4 {
        let Some(joint) = prop.joint else { return self.site * prop.placement };
        let frame =
            Transform::from_matrix(self.placement() * self.mixer.posture().matrices()[joint]);
        Mat4::from_rotation_translation(frame.rotation, frame.translation) * prop.placement
    }

    /// For each joint, the matrix from its space to the scene's.
    pub fn matrices(&self) -> impl ExactSizeIterator<Item = Mat4> + Clone {
        let placement = self.placement();
        self.mixer.posture().matrices().iter().map(move |matrix| placement * *matrix)
    }

    /// Where each vertex of one of its model's meshes is in the scene.
    pub fn positions(&self, mesh: &Mesh) -> impl ExactSizeIterator<Item = Vec3> {
        let placement = self.placement();
        mesh.positions(self.mixer.posture())
            .map(move |position| placement.transform_point3(position))
    }

    /// What the file calls a layer, or else the name of its clip.
    pub fn layer_name(&self, id: LayerId) -> &str {
        let clip = self.mixer.layer(id).ok().and_then(|layer| layer.clip());
        self.layers.name(id).or(clip.map(|clip| clip.name())).unwrap_or("transition")
    }

    /// Each layer of the file, with its priority.
    pub(crate) fn layers(&self) -> impl Iterator<Item = (LayerId, i16)> {
        self.layers.list.iter().map(|layer| (layer.id, layer.priority))
    }

    /// The lines of weights that vary to no effect.
    pub(crate) fn idle_weights(&self) -> &[u32] {
        &self.layers.idle_weights
    }

    /// If the model is an object, the joint that holds each of its draws.
    pub(crate) fn draw_joints(&self) -> Option<&[Option<usize>]> {
        if let RiggedBody::Object(object) = &self.body { Some(object.draw_joints()) } else { None }
    }

    /// The seconds after which the slowest layer that can be seen now starts over.
    pub(crate) fn period(&self) -> Option<f64> {
        let joints = 0..self.mixer.skeleton().joints().len();
        let shares =
            joints.flat_map(|joint| self.mixer.shares(joint)).filter(|share| share.1 > 1e-3);
        shares.filter_map(|(layer, _)| self.mixer.period(layer)).reduce(f64::max)
    }

    /// If the model is an object, where each of its draws is in the scene.
    pub(crate) fn draw_matrices(&self) -> Option<impl Iterator<Item = Mat4>> {
        let placement = self.placement();
        let matrices = self.mixer.posture().matrices();
        Some(
            self.draw_joints()?
                .iter()
                .map(move |joint| joint.map_or(placement, |joint| placement * matrices[joint])),
        )
    }

    /// The plugins that whoever plays the rig must load.
    pub(crate) fn shared_winds(&self) -> &[SharedWind] {
        &self.wind.shared
    }

    /// Plays a clip of the model over all layers, and returns its length.
    pub(crate) fn play(&mut self, clip: &str, cycle: Cycle) -> Result<f64, Error> {
        let model = self.model().ok_or_else(|| Error::invalid("an object has no clips"))?;
        let clip = model.clip(clip)?.clone().with_cycle(cycle);
        let layer = self.mixer.add_clip(&clip)?;
        self.mixer.activate(layer, Activation::new().priority(i16::MAX).ease_in(0.0))?;
        Ok(clip.duration())
    }

    pub(crate) fn time(&self) -> Option<f64> {
        self.time
    }

    /// The seconds from `time`, which is that of the last advance, to its next step, if it takes steps.
    fn until_step(&self, time: f64) -> Option<f64> {
        let needs_steps = self.path.is_some() || self.feet.is_some() || self.layers.need_steps();
        let own = needs_steps.then(|| (((time + INSTANT) / STEP).floor() + 1.0) * STEP - time);
        self.swing.as_ref().map(|swing| swing.springs.until_step()).or(own)
    }

    /// The time of its next step, if that comes before `end`. Advancing to each with the
    /// datarefs of that moment makes the result the same at every frame rate.
    pub(crate) fn step_before(&self, end: f64) -> Option<f64> {
        let time = self.time?;
        let next =
            time + self.skeletons().filter_map(|(_, rig)| rig.until_step(time)).reduce(f64::min)?;
        let skipped = (((end - next) / STEP).floor() - MOST_STEPS as f64).max(0.0);
        Some(next + skipped * STEP)
            .filter(|&moment| time < moment && moment < end - INSTANT && end < 1e9)
    }

    /// Forgets the events so far. A frame may take several advances.
    pub(crate) fn begin_frame(&mut self) {
        self.mixer.forget_events();
        self.published.begin_frame();
        if let Some((rig, _)) = &mut self.first_person {
            rig.begin_frame();
        }
    }

    /// Goes on to `time` with the registry's present values. It allocates nothing.
    pub(crate) fn advance(&mut self, registry: &mut Registry, time: f64) {
        if let Some((rig, is_chosen)) = &mut self.first_person {
            is_chosen.look(registry);
            rig.advance(registry, time);
        }
        self.seat.update(registry);
        let last = self.time.replace(time);
        let seconds = last.map_or(0.0, |last| (time - last).max(0.0));
        let mut is_first = last.is_none();
        if let Some(path) = &mut self.path {
            path.advance(seconds, registry);
        }
        let rest = self.placement;
        let placement = self.placement();
        // In a rig that takes steps, whatever starts does so at one.
        let wait = last
            .and_then(|last| self.until_step(last))
            .map_or(0.0, |until| (until - seconds).max(0.0));
        let Self {
            body,
            mixer,
            seat,
            path,
            feet,
            forward,
            layers,
            sequencer,
            aims,
            swing,
            wind,
            published,
            travel,
            ..
        } = self;
        layers.look(registry);
        sequencer.look(registry);
        if let Some(swing) = swing.as_mut().filter(|_| wait < INSTANT) {
            swing.springs.set_wind(wind.velocity(registry));
            swing.weigh(registry);
        }

        let mut play = |mixer: &mut Mixer, seconds: f64, hear: &mut dyn FnMut(&Event)| {
            published.age(seconds);
            // Time passes as things were. What starts now is then taken up, at its own time 0.
            for (seconds, may_cue) in [(seconds, wait < INSTANT), (0.0, false)] {
                layers.drive(body, (seat.displacement, path.as_ref()), mixer, registry);
                for event in mixer.advance(seconds) {
                    published.hear(event);
                    wind.hear(event, time + wait, registry);
                    hear(event);
                }
                let is_first = std::mem::take(&mut is_first);
                if let Some(path) = path.as_mut().filter(|_| may_cue) {
                    path.steer(registry, is_first);
                }
                if may_cue {
                    layers.change_state(mixer, path.as_ref(), time, is_first);
                }
                let pace =
                    path.as_ref().map_or(0.0, RigPath::speed) / f64::from(rest.y_axis.length());
                // Whatever could refuse a cue was tried at load.
                let has_new_sequence =
                    may_cue && sequencer.cue(mixer, registry, is_first) != Ok(false);
                let has_new_layer = may_cue
                    && layers.cue(
                        mixer,
                        registry,
                        (path.as_ref(), pace),
                        is_first,
                        has_new_sequence,
                    ) != Ok(false);
                if !has_new_sequence && !has_new_layer && !mixer.has_news() {
                    break;
                }
            }
            mixer.evaluate();
            let step = mixer.take_root_motion();
            travel.translation += travel.rotation * step.translation;
            travel.rotation = (travel.rotation * step.rotation).normalize();
            let model = on_ground(rest, travel, path.as_ref(), *forward);
            if let Some(feet) = feet {
                if wait < INSTANT {
                    feet.step(mixer.posture(), model, path.as_ref(), time);
                }
                feet.apply(mixer.posture_mut(), model, *forward, path.as_ref(), time);
            }
            for aim in aims.iter_mut() {
                aim.apply(mixer.posture_mut(), [rest, seat.displacement * model], registry);
            }
        };
        match swing {
            Some(swing) => swing.springs.advance(mixer, placement, seconds, play),
            None => play(mixer, seconds, &mut |_| {}),
        }
        published.store(mixer, layers, path.as_ref(), registry);
    }
}
