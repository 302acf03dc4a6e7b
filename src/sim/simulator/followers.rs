//! Datarefs that only follow another: the gear its handle, a light its switch, a gauge the flight.

use std::sync::LazyLock;

use indexmap::IndexMap;
use serde::Deserialize;

use super::frame::{Condition, Consumer, SystemFrame};
use super::names::{self, slot};
use super::states::AcfNumber;
use super::systems::Actuator;
use crate::Registry;
use crate::dataref::Slot;
use crate::formats::acf::Specification;
use crate::sim::World;

/// `followers.toml`, which explains each field.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct FollowerRow {
    input: String,
    count: Option<usize>,
    seconds: Option<AcfNumber>,
    ends: Option<[AcfNumber; 2]>,
    #[serde(default)]
    mirrored: bool,
    movable: Option<AcfNumber>,
    #[serde(default)]
    stops: String,
    actuator: Option<String>,
    consumer: Option<String>,
    #[serde(default)]
    dark: String,
}

static TABLE: LazyLock<IndexMap<String, FollowerRow>> =
    LazyLock::new(|| names::table(include_str!("followers.toml")));

#[derive(Debug, Clone)]
struct Follower {
    input: Slot,
    output: Slot,
    ends: [f64; 2],
    /// In units a second.
    rate: f64,
    is_fixed: bool,
    stops: Condition,
}

/// The followers of one row. Most of the time they rest, and then only their inputs are looked at.
#[derive(Debug, Clone)]
pub(super) struct Followers {
    elements: Vec<Follower>,
    actuator: Option<Actuator>,
    consumer: Option<Consumer>,
    dark: Condition,
    /// Each input once, with its value when they last ran.
    inputs: Vec<(Slot, f64)>,
    is_in_use: bool,
    was_lit: bool,
    is_moving: bool,
}

impl Follower {
    fn new(
        world: &mut World,
        aircraft: &Specification,
        (name, row): (&str, &FollowerRow),
        index: usize,
    ) -> Self {
        let get = |number: &AcfNumber| number.get(aircraft, index);
        let mut ends = row.ends.as_ref().map_or([-1.0, 1.0], |ends| ends.each_ref().map(get));
        if row.mirrored && index % 2 == 1 {
            ends.reverse();
        }
        Self {
            input: slot(world, &row.input, index),
            output: slot(world, name, index),
            ends,
            rate: row.seconds.as_ref().map_or(0.0, get).abs().recip(),
            is_fixed: row.movable.as_ref().map(get) == Some(0.0),
            stops: Condition::new(world, &row.stops, index),
        }
    }
}

impl Followers {
    /// Each row comes after those that it reads.
    pub(super) fn all(world: &mut World, aircraft: &Specification) -> Vec<Self> {
        let mut all = Vec::new();
        for (name, row) in TABLE.iter() {
            let indices = 0..row.count.unwrap_or(1);
            let elements = Vec::from_iter(
                indices.map(|index| Follower::new(world, aircraft, (name, row), index)),
            );
            let mut inputs = Vec::from_iter(elements.iter().map(|element| (element.input, 0.0)));
            inputs.dedup();
            all.push(Self {
                elements,
                actuator: row.actuator.as_ref().map(|name| Actuator::new(world, aircraft, name)),
                consumer: row.consumer.as_ref().map(|name| Consumer::new(aircraft, name)),
                dark: Condition::new(world, &row.dark, 0),
                inputs,
                is_in_use: false,
                was_lit: false,
                is_moving: true,
            });
        }
        all
    }

    pub(super) fn update(&mut self, frame: &mut SystemFrame<'_>) {
        if self.inputs.iter().any(|&(input, last)| frame.get(input) != last) {
            for (input, last) in &mut self.inputs {
                *last = frame.get(*input);
            }
            self.is_in_use = self.inputs.iter().any(|&(_, value)| value != 0.0);
            self.is_moving = true;
        }
        let is_lit = !self.dark.holds(frame.registry)
            && self.consumer.is_none_or(|consumer| frame.powers(consumer, self.is_in_use));
        if std::mem::replace(&mut self.was_lit, is_lit) == is_lit && !self.is_moving {
            return;
        }
        if !frame.is_settling
            && self.actuator.as_ref().is_some_and(|actuator| !actuator.works(frame))
        {
            return;
        }
        self.is_moving = false;
        for Follower { input, output, ends, rate, is_fixed, stops } in &self.elements {
            let input = if *is_fixed { 1.0 } else { frame.get(*input) * f64::from(is_lit) };
            let goal = input.abs() * ends[usize::from(input > 0.0)] + 0.0;
            self.is_moving |= stops.holds(frame.registry) || frame.approach(*output, goal, *rate);
        }
    }

    /// Marks as read each input whose follower is read.
    pub(super) fn want_inputs(&self, registry: &mut Registry) {
        for follower in &self.elements {
            if registry.is_wanted(follower.output) {
                registry.want(follower.input);
            }
        }
    }
}
