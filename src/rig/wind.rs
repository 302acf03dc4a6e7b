//! The wind of a rig: its own, and shared ones that objects feel too.

use glam::{DVec3, Vec3};
use serde::Deserialize;

use super::value::{DrivenNumber, KeyedValue};
use super::{RigReader, SpannedName};
use crate::anim::Track;
use crate::dataref::{Access, Dataref, PublishError, Slot, Type};
use crate::formats::toml_file::{Amount, Spanned};
use crate::skeleton::spring::SpringEffect;
use crate::skeleton::{Event, EventKind};
use crate::{Error, Registry};

/// `[wind]` and `[[shared_wind]]`
#[derive(Deserialize, Default)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub(super) struct WindTable {
    namespace: Option<SpannedName>,
    speed: Option<DrivenNumber>,
    direction: Option<DrivenNumber>,
    time_scale: Option<Amount>,
}

/// All that a rig file says of wind.
pub(super) struct WindTables {
    pub(super) main: WindTable,
    pub(super) others: Vec<Spanned<WindTable>>,
}

impl WindTables {
    pub(super) fn is_shared(&self) -> bool {
        self.main.namespace.is_some()
    }

    pub(super) fn time_scale(&self) -> f64 {
        Amount::or(self.main.time_scale, 1.0)
    }

    pub(super) fn find(&self, namespace: &str) -> Result<usize, Error> {
        let tables = std::iter::once(&self.main).chain(self.others.iter().map(Spanned::get_ref));
        let names = tables.filter_map(|table| Some(table.namespace.as_ref()?.get_ref().as_str()));
        crate::base::spelling::find("shared wind", namespace, names)
    }
}

/// The numbers of a request for a gust: strength, rise, hold, decay, and the time of its start.
const REQUEST_LENGTH: usize = 5;

/// A base wind plus one gust, which a plugin publishes for characters and objects alike.
#[derive(Debug, Clone)]
pub(crate) struct SharedWind {
    pub(crate) namespace: String,
    /// The dataref and the keys that give the base speed, and the direction.
    pub(crate) bases: [(String, Track); 2],
    /// The seconds of wind time, in which gusts run, in a second.
    pub(crate) time_scale: f64,
    /// What it publishes as `speed` and `direction`.
    outputs: [Slot; 2],
    request: [Slot; REQUEST_LENGTH],
}

impl SharedWind {
    /// Gives `speed`, `direction`, `gust` and `request`.
    pub(crate) fn publish(
        &self,
        mut publish: impl FnMut(&str, Type, Access) -> Result<Dataref, PublishError>,
    ) -> Result<[Dataref; 4], PublishError> {
        let name = |leaf| format!("{}/{leaf}", self.namespace.trim_end_matches('/'));
        let mut output = |leaf| publish(&name(leaf), Type::Double, Access::ReadOnly);
        let [speed, direction, gust] = [output("speed")?, output("direction")?, output("gust")?];
        let numbers = Type::DoubleArray(REQUEST_LENGTH as u32);
        Ok([speed, direction, gust, publish(&name("request"), numbers, Access::Writable)?])
    }
}

#[derive(Debug, Clone, Default)]
pub(super) struct Wind {
    /// The speed and direction of `[wind]`, unless that is shared.
    own: Option<[KeyedValue; 2]>,
    /// That of `[wind]` is the first, if it is shared.
    pub(super) shared: Vec<SharedWind>,
}

impl Wind {
    pub(super) fn read(tables: &WindTables, reader: &mut RigReader<'_>) -> Result<Self, Error> {
        let mut wind = Self::default();
        wind.own = Some(wind.add(&tables.main, reader)?).filter(|_| !tables.is_shared());
        for table in &tables.others {
            if table.get_ref().namespace.is_none() {
                return Err(reader.toml.blame(table, "a [[shared_wind]] needs a `namespace`"));
            }
            wind.add(table.get_ref(), reader)?;
        }
        Ok(wind)
    }

    /// Returns its speed and direction.
    fn add(
        &mut self,
        table: &WindTable,
        reader: &mut RigReader<'_>,
    ) -> Result<[KeyedValue; 2], Error> {
        let [speed, direction] = [&table.speed, &table.direction]
            .map(|value| value.clone().unwrap_or(DrivenNumber::constant(0.0)));
        let values = [
            speed.clone().resolve_over([0.0, 20.0], &mut reader.inputs),
            direction.clone().resolve_over([0.0, 360.0], &mut reader.inputs),
        ];
        let Some(namespace) = &table.namespace else { return Ok(values) };
        let registry = &mut *reader.inputs.registry;
        let prefix = namespace.get_ref().trim_end_matches('/');
        self.shared.push(SharedWind {
            namespace: namespace.get_ref().clone(),
            bases: [speed, direction].map(|driven| (driven.dataref, driven.track)),
            time_scale: Amount::or(table.time_scale, 1.0),
            outputs: ["speed", "direction"].map(|leaf| registry.slot(&format!("{prefix}/{leaf}"))),
            request: std::array::from_fn(|at| {
                registry.element(&format!("{prefix}/request"), at as u32)
            }),
        });
        // A trial finds a bad namespace now, while its line is known.
        let mut trial = registry.clone();
        for wind in &self.shared {
            let published = trial.claim("the shared wind", &wind.namespace).and_then(|publisher| {
                wind.publish(|name, ty, access| trial.publish(publisher, name, ty, access))
            });
            published.map_err(|error| reader.toml.blame(namespace, error))?;
        }
        Ok(values)
    }

    /// The direction is where it comes from, in degrees clockwise from -Z.
    pub(super) fn velocity(&self, registry: &Registry) -> Vec3 {
        let [speed, direction] = match (&self.own, self.shared.first()) {
            (Some(own), _) => own.each_ref().map(|value| value.get(registry)),
            (None, Some(shared)) => shared.outputs.map(|slot| registry.get(slot)),
            (None, None) => [0.0; 2],
        };
        let (sin, cos) = direction.to_radians().sin_cos();
        (DVec3::new(-sin, 0.0, cos) * speed).as_vec3()
    }

    /// Passes a shared gust on, to start at `time`.
    pub(super) fn hear(&self, event: &Event, time: f64, registry: &mut Registry) {
        let (Some(SpringEffect::Gust(effect)), EventKind::Instant | EventKind::Begin) =
            (&event.notify().effect, event.kind)
        else {
            return;
        };
        let is_chosen = |wind: &&SharedWind| {
            effect.wind.as_ref().map_or(effect.is_shared, |name| *name == wind.namespace)
        };
        let Some(wind) = self.shared.iter().find(is_chosen) else { return };
        // While no plugin publishes the wind, a gust is lost.
        if registry.is_plugins(wind.request[0]) {
            let gust = effect.gust;
            let numbers = [gust.strength.into(), gust.rise, gust.hold, gust.decay, time];
            for (slot, number) in wind.request.into_iter().zip(numbers) {
                _ = registry.write(slot, number);
            }
        }
    }
}
