//! The wind of a rig: its own, and shared ones that objects feel too.

use glam::Vec3;
use serde::Deserialize;
use toml::Spanned;

use super::value::{Driven, Value};
use super::{Name, Reader};
use crate::plugin::{Plugin, Plugins};
use crate::skeleton::spring::{self, Effect, SharedWind, WindLink};
use crate::skeleton::{Event, EventKind};
use crate::toml_file::Amount;
use crate::{Error, Registry};

/// `[wind]` and `[[shared_wind]]`
#[derive(Deserialize, Default)]
#[serde(deny_unknown_fields)]
pub(super) struct WindTable {
    namespace: Option<Name>,
    speed: Option<Driven>,
    direction: Option<Driven>,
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
        crate::spelling::find("shared wind", namespace, names)
    }
}

#[derive(Debug, Clone, Default)]
pub(super) struct Wind {
    /// The speed and direction of `[wind]`, unless that is shared.
    own: Option<[Value; 2]>,
    /// That of `[wind]` is the first, if it is shared.
    pub(super) shared: Vec<(SharedWind, WindLink)>,
}

impl Wind {
    pub(super) fn read(tables: &WindTables, reader: &mut Reader<'_>) -> Result<Self, Error> {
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
    fn add(&mut self, table: &WindTable, reader: &mut Reader<'_>) -> Result<[Value; 2], Error> {
        let [speed, direction] = [&table.speed, &table.direction]
            .map(|value| value.clone().unwrap_or(Driven::constant(0.0)));
        let values = [
            speed.clone().resolve_over([0.0, 20.0], &mut reader.inputs),
            direction.clone().resolve_over([0.0, 360.0], &mut reader.inputs),
        ];
        let Some(namespace) = &table.namespace else { return Ok(values) };
        let plugin = SharedWind::new(namespace.get_ref())
            .with_speed(speed.dataref, speed.track)
            .with_direction(direction.dataref, direction.track)
            .with_time_scale(Amount::or(table.time_scale, 1.0));
        // A trial finds a bad namespace now, while its line is known.
        let mut registry = reader.inputs.registry.clone();
        let mut trial = Plugins::new();
        for plugin in self.shared.iter().map(|(earlier, _)| earlier).chain([&plugin]) {
            trial
                .load(plugin.clone(), &mut registry)
                .map_err(|error| reader.toml.blame(namespace, error))?;
        }
        self.shared.push((plugin, WindLink::new(namespace.get_ref(), reader.inputs.registry)));
        Ok(values)
    }

    pub(super) fn velocity(&self, registry: &Registry) -> Vec3 {
        match &self.own {
            Some([speed, direction]) => {
                spring::velocity(speed.get(registry), direction.get(registry))
            }
            None => self.shared.first().map_or(Vec3::ZERO, |(_, link)| link.velocity(registry)),
        }
    }

    /// Passes a shared gust on, to start at `time`.
    pub(super) fn hear(&self, event: &Event, time: f64, registry: &mut Registry) {
        let (Some(Effect::Gust(effect)), EventKind::Instant | EventKind::Begin) =
            (&event.notify().effect, event.kind)
        else {
            return;
        };
        let is_chosen = |wind: &SharedWind| {
            effect.wind.as_ref().map_or(effect.is_shared, |name| name == wind.namespace())
        };
        if let Some((_, link)) = self.shared.iter().find(|(wind, _)| is_chosen(wind)) {
            link.gust(registry, effect.gust, time);
        }
    }
}
