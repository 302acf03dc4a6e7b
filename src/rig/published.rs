//! The datarefs that a rig publishes: joint angles, the states of layers and the signals of notifies.

use glam::Vec3;
use indexmap::IndexMap;
use serde::Deserialize;

use super::layer_trigger::LayerTarget;
use super::layers::Layers;
use super::path::RigPath;
use super::{RigReader, SpannedName};
use crate::dataref::{Access, Dataref, Publisher, Type};
use crate::formats::toml_file::Xyz;
use crate::skeleton::{Event, EventKind, Layer, LayerId, Mixer};
use crate::{Error, Registry};

/// An entry of `[publish]`
#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields, expecting = "{ angle = \"JOINT\" } or { phase = \"LAYER\" }")]
pub(super) struct PublishTable {
    angle: Option<SpannedName>,
    axis: Option<Xyz>,
    phase: Option<SpannedName>,
    playing: Option<SpannedName>,
    finished: Option<SpannedName>,
    sequence: Option<SpannedName>,
    of: Option<RigFigure>,
}

#[derive(Debug, Clone, Copy, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
enum RigFigure {
    /// Its number.
    State,
    /// On the path.
    Distance,
    Speed,
}

#[derive(Debug, Clone, Default)]
pub(super) struct PublishedDatarefs {
    publisher: Option<Publisher>,
    gauges: Vec<(Dataref, Gauge)>,
    signals: IndexMap<String, NotifyPulse>,
}

#[derive(Debug, Clone, Copy)]
enum Gauge {
    /// Of a joint from rest: in all, or about one of its own axes.
    Angle(usize, Option<Vec3>),
    Phase(LayerId),
    Playing(LayerId),
    Finished(LayerId),
    Sequence,
    Figure(RigFigure),
}

#[derive(Debug, Clone, Copy, Default)]
struct NotifyPulse {
    dataref: Dataref,
    /// Seconds for which it still reads 1.
    left: f64,
    open_states: u32,
    /// It reads 1 in the frame in which it is raised, however long that is.
    is_fresh: bool,
}

impl PublishedDatarefs {
    pub(super) fn new(
        namespace: Option<&SpannedName>,
        reader: &mut RigReader<'_>,
    ) -> Result<Self, Error> {
        let owner = reader.toml.path.display().to_string();
        let claim = |name: &SpannedName| {
            reader
                .inputs
                .registry
                .claim(&owner, name.get_ref())
                .map_err(|error| reader.toml.blame(name, error))
        };
        Ok(Self { publisher: namespace.map(claim).transpose()?, ..Self::default() })
    }

    /// With the same namespace, and no datarefs yet.
    pub(super) fn sibling(&self) -> Self {
        Self { publisher: self.publisher, ..Self::default() }
    }

    fn publish(&self, name: &SpannedName, reader: &mut RigReader<'_>) -> Result<Dataref, Error> {
        let no_namespace = "to publish a dataref, the rig needs a `namespace` at its top";
        let publisher = self.publisher.ok_or_else(|| reader.toml.blame(name, no_namespace))?;
        let published = reader.inputs.registry.publish(
            publisher,
            name.get_ref(),
            Type::Float,
            Access::ReadOnly,
        );
        // So that `run` shows it even if no object reads it.
        reader.inputs.registry.slot(name.get_ref());
        published.map_err(|error| reader.toml.blame(name, error))
    }

    /// The place of a signal, which several notifies may share.
    pub(super) fn signal(
        &mut self,
        name: &SpannedName,
        reader: &mut RigReader<'_>,
    ) -> Result<usize, Error> {
        if let Some(known) = self.signals.get_index_of(name.get_ref()) {
            return Ok(known);
        }
        let signal = NotifyPulse { dataref: self.publish(name, reader)?, ..NotifyPulse::default() };
        Ok(self.signals.insert_full(name.get_ref().clone(), signal).0)
    }

    pub(super) fn read(
        &mut self,
        tables: IndexMap<SpannedName, PublishTable>,
        layers: &Layers,
        mixer: &mut Mixer,
        reader: &mut RigReader<'_>,
    ) -> Result<(), Error> {
        for (name, table) in tables {
            let toml = reader.toml;
            let mut layer = |name| Ok::<_, Error>(layers.find(name, toml)?.layer(mixer)?);
            let axis = table.axis.map(|axis| axis.0.try_normalize());
            let gauge = match (
                axis,
                [&table.angle, &table.phase, &table.playing, &table.finished, &table.sequence],
            ) {
                (None, [None, None, None, None, None]) if table.of.is_some() => {
                    Gauge::Figure(table.of.unwrap_or(RigFigure::State))
                }
                (None | Some(Some(_)), [Some(joint), None, None, None, None]) => {
                    Gauge::Angle(reader.joint(joint)?, axis.flatten())
                }
                (None, [None, Some(name), None, None, None]) => Gauge::Phase(layer(name)?),
                (None, [None, None, Some(name), None, None]) => Gauge::Playing(layer(name)?),
                (None, [None, None, None, Some(name), None]) => Gauge::Finished(layer(name)?),
                (None, [None, None, None, None, Some(name)])
                    if layers.find(name, toml)? == LayerTarget::Player =>
                {
                    Gauge::Sequence
                }
                _ => {
                    let cause = "write `angle`, perhaps with an `axis` that is not zero, or `phase`, `playing` or \
                     `finished`, or `sequence = \"player\"`, or `of`";
                    return Err(toml.blame(&name, cause));
                }
            };
            self.gauges.push((self.publish(&name, reader)?, gauge));
        }
        Ok(())
    }

    pub(super) fn begin_frame(&mut self) {
        self.signals.values_mut().for_each(|signal| signal.is_fresh = false);
    }

    pub(super) fn age(&mut self, seconds: f64) {
        self.signals.values_mut().for_each(|signal| signal.left -= seconds);
    }

    pub(super) fn hear(&mut self, event: &Event) {
        let Some((index, hold)) = event.notify().signal else { return };
        let signal = &mut self.signals[index];
        match event.kind {
            EventKind::Tick => {}
            EventKind::End => signal.open_states = signal.open_states.saturating_sub(1),
            kind => {
                signal.open_states += u32::from(kind == EventKind::Begin);
                (signal.left, signal.is_fresh) = (signal.left.max(hold), true);
            }
        }
    }

    pub(super) fn store(
        &self,
        mixer: &mut Mixer,
        layers: &Layers,
        path: Option<&RigPath>,
        registry: &mut Registry,
    ) {
        for signal in self.signals.values() {
            registry.store(
                signal.dataref,
                f64::from(signal.is_fresh || signal.left > 1e-7 || signal.open_states > 0),
            );
        }
        for &(dataref, gauge) in &self.gauges {
            let value = match gauge {
                Gauge::Angle(joint, axis) => mixer.posture().angle(joint, axis).into(),
                Gauge::Phase(layer) => mixer.layer(layer).map_or(0.0, Layer::phase),
                Gauge::Playing(layer) => mixer.layer(layer).is_ok_and(Layer::is_playing).into(),
                Gauge::Finished(layer) => mixer.layer(layer).is_ok_and(Layer::is_finished).into(),
                Gauge::Sequence => mixer.player().sequence().unwrap_or(0) as f64,
                Gauge::Figure(RigFigure::State) => {
                    layers.playing_state().map_or(0, |state| state.number) as f64
                }
                Gauge::Figure(RigFigure::Distance) => path.map_or(0.0, |path| path.distance),
                Gauge::Figure(RigFigure::Speed) => path.map_or(0.0, RigPath::speed),
            };
            registry.store(dataref, value);
        }
    }
}
