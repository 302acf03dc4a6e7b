//! The wind of a rig: its own, or a shared one that objects feel too.

use glam::Vec3;
use serde::Deserialize;

use super::value::{Driven, Value};
use super::{Name, Reader};
use crate::plugin::Plugins;
use crate::skeleton::spring::{self, Effect, SharedWind, WindLink};
use crate::skeleton::{Event, EventKind};
use crate::toml_file::Amount;
use crate::{Error, Registry};

/// `[wind]`
#[derive(Deserialize, Default)]
#[serde(deny_unknown_fields)]
pub(super) struct WindTable {
    namespace: Option<Name>,
    speed: Option<Driven>,
    direction: Option<Driven>,
    time_scale: Option<Amount>,
}

impl WindTable {
    pub(super) fn is_shared(&self) -> bool {
        self.namespace.is_some()
    }

    pub(super) fn time_scale(&self) -> f64 {
        Amount::or(self.time_scale, 1.0)
    }
}

#[derive(Debug, Clone, Default)]
pub(super) enum Wind {
    #[default]
    Calm,
    /// Its speed and direction.
    Own(Value, Value),
    Shared(Box<SharedWind>, WindLink),
}

impl Wind {
    pub(super) fn read(table: WindTable, reader: &mut Reader<'_>) -> Result<Self, Error> {
        let time_scale = table.time_scale();
        let [speed, direction] =
            [table.speed, table.direction].map(|it| it.unwrap_or(Driven::constant(0.0)));
        let own = Self::Own(
            speed.clone().resolve_over([0.0, 20.0], &mut reader.inputs),
            direction.clone().resolve_over([0.0, 360.0], &mut reader.inputs),
        );
        let Some(namespace) = table.namespace else { return Ok(own) };
        let plugin = SharedWind::new(namespace.get_ref())
            .with_speed(speed.dataref, speed.track)
            .with_direction(direction.dataref, direction.track)
            .with_time_scale(time_scale);
        let registry = &mut *reader.inputs.registry;
        // A trial finds a bad namespace now, while its line is known.
        Plugins::new()
            .load(plugin.clone(), &mut registry.clone())
            .map_err(|it| reader.toml.blame(&namespace, it))?;
        Ok(Self::Shared(Box::new(plugin), WindLink::new(namespace.get_ref(), registry)))
    }

    pub(super) fn velocity(&self, registry: &Registry) -> Vec3 {
        match self {
            Self::Calm => Vec3::ZERO,
            Self::Own(speed, direction) => {
                spring::velocity(speed.get(registry), direction.get(registry))
            }
            Self::Shared(_, link) => link.velocity(registry),
        }
    }

    /// Passes a shared gust on, to start at `time`.
    pub(super) fn hear(&self, event: &Event, time: f64, registry: &mut Registry) {
        let starts = matches!(event.kind, EventKind::Instant | EventKind::Begin);
        match (self, &event.notify().effect) {
            (Self::Shared(_, link), Some(Effect::Gust(it))) if starts && it.is_shared => {
                link.gust(registry, it.gust, time)
            }
            _ => {}
        }
    }
}
