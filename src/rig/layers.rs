//! A rig's layers, and what its datarefs do to them in each frame.

use glam::{Mat4, Vec3};

use super::layer_table::LayerTable;
use super::layer_trigger::{LayerTarget, LayerTrigger};
use super::parts::Mapping;
use super::path::RigPath;
use super::space::SpaceLayer;
use super::states::{PlayingState, StateMachine};
use super::value::KeyedValue;
use super::{RigReader, RiggedBody, SpannedName};
use crate::base::spelling;
use crate::base::text::quote;
use crate::formats::toml_file::{PlainOr, Spanned, Toml};
use crate::skeleton::{Activation, Cycle, Gait, LayerId, MixError, Mixer};
use crate::{Error, Registry};

/// A walk on a path plays at most this many times as fast as it was made.
const FASTEST_WALK: f64 = 8.0;

#[derive(Debug, Clone, Default)]
pub(super) struct Layers {
    /// The states come last.
    pub(super) list: Vec<RigLayer>,
    pub(super) first_state: usize,
    pub(super) machine: StateMachine,
    /// The layer of a model that is an object, which holds its own animation under all others.
    own: Option<LayerId>,
    /// Each line with a varying weight that can have no effect.
    pub(super) idle_weights: Vec<u32>,
    /// How many layers have been started.
    pub(super) starts: u64,
    has_player: bool,
}

#[derive(Debug, Clone)]
pub(super) struct RigLayer {
    pub(super) name: String,
    pub(super) id: LayerId,
    pub(super) priority: i16,
    pub(super) cue: LayerTrigger,
    pub(super) speed: KeyedValue,
    pub(super) weight: Option<KeyedValue>,
    pub(super) ease: KeyedValue,
    pub(super) time: Option<KeyedValue>,
    pub(super) mapping: Option<Mapping>,
    /// If it has one, `id` is its leader.
    pub(super) space: Option<SpaceLayer>,
    /// If its clip walks, and takes its pace from the path.
    pub(super) gait: Option<Gait>,
}

impl RigLayer {
    /// Its layers in the mixer.
    pub(super) fn ids(&self) -> impl Iterator<Item = LayerId> {
        let others = self.space.iter().flat_map(|space| &space.clips).map(|clip| clip.id);
        std::iter::once(self.id).chain(others.filter(|&id| id != self.id))
    }

    /// A walk plays as fast as `pace` asks, which is in the model's units a second.
    pub(super) fn set_speed(
        &mut self,
        mixer: &mut Mixer,
        registry: &Registry,
        (path, pace): (Option<&RigPath>, f64),
    ) -> Result<(), MixError> {
        let speed = self.speed.get(registry);
        let (tempo, own_pace) = match &mut self.space {
            Some(space) => {
                for (id, _) in space.weigh(registry, path) {
                    mixer.layer_mut(id)?.set_speed(speed);
                }
                space.tempo()
            }
            None => {
                (1.0, self.gait.map_or(0.0, |gait| f64::from(gait.stride.length()) / gait.period))
            }
        };
        let rate = if path.is_some() && own_pace > 0.0 {
            (pace / own_pace).min(FASTEST_WALK)
        } else {
            1.0
        };
        mixer.layer_mut(self.id)?.set_speed(speed * tempo * rate);
        Ok(())
    }
}

impl Layers {
    /// The tables from `first_state` on are states.
    pub(super) fn read(
        tables: &[Spanned<LayerTable>],
        first_state: usize,
        has_player: bool,
        mixer: &mut Mixer,
        reader: &mut RigReader<'_>,
    ) -> Result<Self, Error> {
        let mut layers = Self { has_player, first_state, ..Self::default() };
        if matches!(reader.body, RiggedBody::Object(_)) {
            let own = *layers.own.insert(mixer.add_pose());
            mixer.activate(own, Activation::new().priority(i16::MIN))?;
        }
        for (index, table) in tables.iter().enumerate() {
            let entry = match index.checked_sub(first_state) {
                Some(state) => table.get_ref().add_state(state, mixer, reader),
                None => table.get_ref().add(format!("layer {}", index + 1), mixer, reader),
            };
            layers.list.push(entry.map_err(|error| {
                error.at_line(reader.toml.line(table.span().start)).in_file(reader.toml.path)
            })?);
        }
        for (index, table) in tables.iter().enumerate() {
            layers.relate(index, table.get_ref(), reader.toml)?;
        }

        let tables: Vec<_> = tables.iter().map(Spanned::get_ref).collect();
        let priorities = |index: usize| {
            tables[index].priorities.values().copied().chain([layers.list[index].priority])
        };
        let has_rival = |index: usize| {
            let others =
                (0..tables.len()).filter(|&other| other != index && !tables[other].additive);
            others
                .flat_map(priorities)
                .chain(has_player.then_some(0))
                .any(|priority| priorities(index).any(|own| own == priority))
        };
        let idle = tables
            .iter()
            .enumerate()
            .filter(|(index, table)| !table.additive && !has_rival(*index));
        let idle = idle
            .filter_map(|numbered| numbered.1.weight.as_ref())
            .filter(|weight| weight.get_ref().track.varies());
        layers.idle_weights = idle.map(|weight| reader.toml.line(weight.span().start)).collect();
        Ok(layers)
    }

    /// A layer of the file, or else the sequence player.
    pub(super) fn find(&self, name: &SpannedName, toml: &Toml<'_>) -> Result<LayerTarget, Error> {
        match self.position(name.get_ref()) {
            Ok(index) => Ok(LayerTarget::Layer(self.list[index].id)),
            Err(_) if name.get_ref() == "player" && self.has_player => Ok(LayerTarget::Player),
            Err(_) if name.get_ref() == "player" => {
                Err(toml.blame(name, "the player needs a [[sequence]]"))
            }
            Err(error) => Err(toml.blame(name, error)),
        }
    }

    fn position(&self, name: &str) -> Result<usize, Error> {
        spelling::find("layer", name, self.list.iter().map(|layer| &*layer.name))
    }

    /// Resolves the names of other layers.
    fn relate(&mut self, index: usize, table: &LayerTable, toml: &Toml<'_>) -> Result<(), Error> {
        self.list[index].cue.leader =
            table.sync.as_ref().map(|leader| self.find(leader, toml)).transpose()?;
        let Some(written) = &table.replaces else { return Ok(()) };
        let names = match written.get_ref() {
            PlainOr::Plain(name) => std::slice::from_ref(name),
            PlainOr::Other(names) => names,
        };
        for name in names {
            let other = self.position(name).map_err(|error| toml.blame(written, error))?;
            let priority = self.list[other].priority;
            let entry = &mut self.list[index];
            if table.priority.is_none() && entry.cue.replaces.is_empty() {
                entry.priority = priority;
            }
            if other == index || priority != entry.priority {
                let cause = format!(
                    "a layer can replace only another of its own priority, and {} is none",
                    quote(name)
                );
                return Err(toml.blame(written, cause));
            }
            entry.cue.replaces.push(other);
        }
        Ok(())
    }

    /// Finds at load what would refuse a sync in some later frame.
    pub(super) fn try_syncs(
        &self,
        tables: &[Spanned<LayerTable>],
        mut trial: Mixer,
        toml: &Toml<'_>,
    ) -> Result<(), Error> {
        self.list.iter().try_for_each(|layer| trial.activate(layer.id, Activation::new()))?;
        for (entry, table) in self.list.iter().zip(tables) {
            let Some((leader, name)) = entry.cue.leader.zip(table.get_ref().sync.as_ref()) else {
                continue;
            };
            let synced = match leader {
                LayerTarget::Layer(leader) => trial.sync(entry.id, leader),
                LayerTarget::Player => try_sequences(entry.id, &mut trial),
            };
            synced.map_err(|error| toml.blame(name, error))?;
        }
        Ok(())
    }

    /// Gives the layers their weights, eases, times and poses. `seat` is how the character has moved.
    pub(super) fn drive(
        &mut self,
        body: &mut RiggedBody,
        (seat, path): (Mat4, Option<&RigPath>),
        mixer: &mut Mixer,
        registry: &Registry,
    ) {
        if let (RiggedBody::Object(object), Some(pose)) =
            (body, self.own.and_then(|id| mixer.layer_mut(id).ok()?.pose_mut()))
        {
            object.sample(registry, pose);
        }
        for RigLayer { id, weight, ease, time, mapping, space, .. } in &mut self.list {
            let mut set_share = |id, part: f32| {
                let Ok(layer) = mixer.layer_mut(id) else { return };
                if let Some(weight) = weight {
                    layer.set_weight(weight.get(registry) as f32);
                }
                layer.set_ease(part * ease.get(registry).clamp(0.0, 1.0) as f32);
            };
            match space {
                Some(space) => {
                    space.weigh(registry, path).for_each(|(id, part)| set_share(id, part))
                }
                None => set_share(*id, 1.0),
            }
            let Ok(layer) = mixer.layer_mut(*id) else { continue };
            if let Some(time) = time {
                layer.seek(time.get(registry));
            }
            if let Some((mapping, pose)) = mapping.as_mut().zip(layer.pose_mut()) {
                mapping.sample(registry, seat, pose);
            }
        }
    }

    pub(super) fn name(&self, id: LayerId) -> Option<&str> {
        let own = (self.own == Some(id)).then_some("object");
        let is_it = |layer: &&RigLayer| layer.id == id && layer.space.is_none();
        own.or(self.list.iter().find(is_it).map(|layer| &*layer.name))
    }

    pub(super) fn states(&self) -> &[RigLayer] {
        &self.list[self.first_state..]
    }

    pub(super) fn playing_state(&self) -> Option<PlayingState<'_>> {
        self.machine.playing(self.states())
    }

    /// The direction in which the first of their walks goes, in the model's space.
    pub(super) fn walking_direction(&self) -> Option<Vec3> {
        let of_space =
            |layer: &RigLayer| layer.space.as_ref()?.clips.iter().find_map(|clip| clip.gait);
        self.list.iter().find_map(|layer| layer.gait.or(of_space(layer)))?.stride.try_normalize()
    }

    /// Whether what they do depends on when they are cued.
    pub(super) fn need_steps(&self) -> bool {
        !self.states().is_empty() || self.list.iter().any(|layer| layer.space.is_some())
    }
}

/// It is enough that one sequence can lead. During the others, the follower runs by its own clock.
fn try_sequences(follower: LayerId, trial: &mut Mixer) -> Result<(), MixError> {
    let mut result = Err(MixError::NoSharedKey);
    for number in 1.. {
        if trial.player().play(number, Cycle::Loop, 0.0).is_err() {
            break;
        }
        let leader = LayerTarget::Player.layer(trial)?;
        result = result.or(trial.sync(follower, leader));
    }
    result
}
