//! The buses, tanks and engines of an aircraft at a glance, and its failures.

use serde::Serialize;

use super::flight::Flight;
use crate::project::State;
use crate::sim::Value;
use crate::sim::simulator::{FAILED, FAILURES, failures};

#[derive(Debug, Clone, PartialEq, Serialize)]
pub(super) struct SystemGauge {
    name: String,
    reading: String,
    /// How far its bar is filled, from 0 to 1.
    level: f64,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub(super) struct FailureRow {
    name: String,
    /// As X-Plane's catalogue describes it, or else the end of its name.
    label: String,
    has_failed: bool,
}

impl Flight {
    fn has_systems(&self) -> bool {
        self.has_state
            && self.playback.startup.state != State::Zero
            && self.scene().aircraft().is_some()
    }

    /// The readings are rounded, so that they are seldom news.
    pub(super) fn gauges(&self) -> Vec<SystemGauge> {
        let read = |name: String| match self.playback.read(&format!("sim/{name}")) {
            Value::Number(number) if self.has_systems() => number,
            _ => 0.0,
        };
        let mut gauges = Vec::new();
        let mut add = |kind: &str, number: usize, reading, level: f64| {
            gauges.push(SystemGauge {
                name: format!("{kind} {}", number + 1),
                reading,
                level: (level * 100.0).round() / 100.0,
            });
        };
        let full_volts = self.scene().specification.size("acf/_nom_gen_volt", 28.0);
        for bus in 0..read("aircraft/electrical/num_buses".into()).min(6.0) as usize {
            let volts = read(format!("cockpit2/electrical/bus_volts[{bus}]"));
            add("Bus", bus, format!("{volts:.1} V"), volts / full_volts);
        }
        for tank in 0..9 {
            let capacity = read("aircraft/weight/acf_m_fuel_tot".into())
                * read(format!("aircraft/overflow/acf_tank_rat[{tank}]"));
            if capacity > 0.0 {
                let kilograms = read(format!("flightmodel/weight/m_fuel[{tank}]"));
                add("Tank", tank, format!("{kilograms:.0} kg"), kilograms / capacity);
            }
        }
        for engine in 0..read("aircraft/engine/acf_num_engines".into()).min(8.0) as usize {
            let is_on = |name: &str| read(format!("flightmodel2/engines/{name}[{engine}]")) > 0.0;
            let states = [
                ("is_on_fire", "on fire"),
                ("engine_is_burning_fuel", "running"),
                ("starter_is_running", "cranking"),
            ];
            let state =
                states.iter().find(|(name, _)| is_on(name)).map_or("off", |(_, state)| state);
            let percent = read(format!("flightmodel/engine/ENGN_N2_[{engine}]"));
            add("Engine", engine, format!("{state}, {percent:.0}%"), percent / 100.0);
        }
        let percent = read("cockpit2/electrical/APU_N1_percent".into());
        if percent > 0.0 {
            gauges.push(SystemGauge {
                name: "APU".into(),
                reading: format!("{percent:.0}%"),
                level: percent.round() / 100.0,
            });
        }
        gauges
    }

    /// Those that the stand-in imitates for this aircraft, and those that its scripts and objects use.
    pub(super) fn failures(&self) -> Vec<FailureRow> {
        let registry = self.scene().registry();
        let mut rows = Vec::new();
        if !self.has_systems() {
            return rows;
        }
        for slot in failures(registry) {
            let name = registry.name(slot);
            let entry =
                self.lists.xplane.datarefs.as_ref().and_then(|catalogue| catalogue.resolve(&name));
            let described =
                entry.map(|(entry, _)| entry.description()).filter(|text| !text.is_empty());
            let label = described.unwrap_or(&name[FAILURES.len()..]).into();
            rows.push(FailureRow { label, has_failed: registry.get(slot) == FAILED, name });
        }
        rows
    }
}
