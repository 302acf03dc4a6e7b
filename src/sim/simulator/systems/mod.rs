//! The systems of an aircraft, sized by its `.acf`. They are no flight model.
//!
//! Each file opens with the datarefs that it reads and writes. The systems know each other only through
//! those datarefs and the buses. `docs/assumptions.md` lists each guess that they make.

mod air;
mod annunciators;
mod apu;
mod bleed;
mod electrics;
mod engine;
mod engine_gauges;
mod fuel;
mod gyros;
mod hydraulics;
mod radios;
mod starter;
mod timer;

use std::fmt::Debug;

use dyn_clone::DynClone;

pub(super) use self::hydraulics::Actuator;
pub(super) use self::radios::{link_frequencies, next_channel};
use super::frame::SystemFrame;
use crate::formats::acf::Specification;
use crate::project::State;
use crate::sim::World;

const KILOGRAMS_PER_POUND: f64 = 0.453_592_37;

trait AircraftSystem: Debug + DynClone + Send + Sync {
    fn update(&mut self, frame: &mut SystemFrame<'_>);
}
dyn_clone::clone_trait_object!(AircraftSystem);

/// In the order in which they run.
#[derive(Debug, Clone)]
pub(super) struct Systems(Vec<Box<dyn AircraftSystem>>);

impl Systems {
    pub(super) fn new(world: &mut World, aircraft: &Specification, state: State) -> Self {
        let mut all: Vec<Box<dyn AircraftSystem>> = vec![
            Box::new(air::Air::new(world, aircraft, state)),
            Box::new(electrics::Electrics::new(world, aircraft)),
            Box::new(apu::Apu::new(world, aircraft)),
            Box::new(bleed::BleedAir::new(world, aircraft)),
            Box::new(fuel::Fuel::new(world, aircraft, state)),
        ];
        for number in 0..engine_count(aircraft) {
            all.push(Box::new(engine::Engine::new(world, aircraft, state, number)));
        }
        all.push(Box::new(hydraulics::Hydraulics::new(world, aircraft)));
        all.push(Box::new(gyros::Gyros::new(world, aircraft)));
        all.push(Box::new(radios::Transponder::new(world, aircraft)));
        all.push(Box::new(timer::PanelTimer::new(world)));
        all.push(Box::new(annunciators::Annunciators::new(world, aircraft)));
        Self(all)
    }

    pub(super) fn update(&mut self, frame: &mut SystemFrame<'_>) {
        for system in &mut self.0 {
            system.update(frame);
        }
    }
}

/// X-Plane's failures and lamps are for eight engines at most.
pub(super) fn engine_count(aircraft: &Specification) -> usize {
    count(aircraft, "engn", 1, 8)
}

fn count(aircraft: &Specification, things: &str, default: usize, most: usize) -> usize {
    aircraft.number(&format!("acf/_num_{things}")).map_or(default, |count| count as usize).min(most)
}

/// -1 for a place on the left of the aircraft, 0 in the middle and 1 on the right.
fn side(aircraft: &Specification, key_of_x: &str) -> f64 {
    let feet = aircraft.number(key_of_x).unwrap_or(0.0);
    if feet.abs() < 0.5 { 0.0 } else { feet.signum() }
}

/// A twin whose file gives no places has one engine on each side.
fn engine_side(aircraft: &Specification, number: usize) -> f64 {
    let key = format!("_engn/{number}/_part_x");
    let by_order = (2 * number + 1).cmp(&engine_count(aircraft)) as i8;
    if aircraft.number(&key).is_some() { side(aircraft, &key) } else { by_order.into() }
}

/// What a gauge reads in a cruise: the middle of its green arc, or else `default`.
fn normal_reading(aircraft: &Specification, gauge: &str, default: f64) -> f64 {
    let [low, high] =
        ["lo", "hi"].map(|end| aircraft.size(&format!("acf/_green_{end}_{gauge}"), 0.0));
    if high > low { (low + high) / 2.0 } else { default }
}
