//! Old and new names of one value.
//!
//! Each name has its own slot, and links carry a change from one to the next. A write passes along them
//! at once. What a slider, a timeline or a plugin has changed is found in the next frame.

use std::sync::LazyLock;

use indexmap::IndexMap;
use serde::Deserialize;

use super::frame::Condition;
use super::names::{self, slots};
use crate::Registry;
use crate::dataref::{Slot, Source};
use crate::formats::toml_file::PlainOr;
use crate::sim::World;

/// `aliases.toml`, which explains each field.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct AliasRow {
    of: String,
    times: Option<f64>,
    #[serde(default)]
    plus: f64,
    unless: Option<String>,
}

static TABLE: LazyLock<IndexMap<String, PlainOr<String, AliasRow>>> =
    LazyLock::new(|| names::table(include_str!("aliases.toml")));

/// How the other name's value follows from this one's.
#[derive(Debug, Clone, Copy)]
pub(super) enum Conversion {
    /// A factor, and then an offset.
    Linear(f64, f64),
    /// From this name's value, and the other's old one.
    With(fn(f64, f64) -> f64),
}

#[derive(Debug, Clone, Copy)]
struct AliasLink {
    to: Slot,
    conversion: Conversion,
    /// A change that came by a link of one group does not go on by another of that group.
    group: usize,
}

/// Links that an override or a failure parts.
#[derive(Debug, Clone)]
struct Parting {
    condition: Condition,
    group: usize,
    /// Its value wins when they are joined again.
    leader: Slot,
    was_parted: bool,
}

#[derive(Debug, Clone, Default)]
pub(super) struct Aliases {
    /// By a slot's number: its place in the next two lists.
    places: Vec<Option<u32>>,
    /// Each slot that has links, with the value that it last passed on or was given.
    seen: Vec<(Slot, f64)>,
    links: Vec<Vec<AliasLink>>,
    groups: usize,
    partings: Vec<Parting>,
    /// The slots that the latest change was passed to.
    pub(super) reached: Vec<Slot>,
    /// One that it could not change.
    held: Option<Slot>,
}

impl Aliases {
    pub(super) fn add_table(&mut self, world: &mut World, engines: usize) {
        for (name, row) in TABLE.iter() {
            let (leader, times, plus, unless) = match row {
                PlainOr::Plain(leader) => (leader, 1.0, 0.0, None),
                PlainOr::Other(row) => {
                    (&row.of, row.times.unwrap_or(1.0), row.plus, row.unless.as_ref())
                }
            };
            let conversions =
                [Conversion::Linear(times, plus), Conversion::Linear(1.0 / times, -plus / times)];
            for engine in 0..if name.contains('#') { engines } else { 1 } {
                let [own, leaders] = [name, leader].map(|name| slots(world, name, engine));
                if let ([all], [first, _, ..]) = (&own[..], &leaders[..]) {
                    self.join(*first, *all, conversions);
                    for &element in &leaders[1..] {
                        self.add_to_group(*all, element, conversions[1]);
                    }
                    continue;
                }
                for (&leader, &own) in leaders.iter().zip(&own) {
                    self.join(leader, own, conversions);
                    if let Some(names) = unless {
                        let condition = Condition::new(world, names, engine);
                        self.partings.push(Parting {
                            condition,
                            group: self.groups,
                            leader,
                            was_parted: false,
                        });
                    }
                }
            }
        }
    }

    /// Starts a new group with a link from `first` to `second`, and one back.
    pub(super) fn join(&mut self, first: Slot, second: Slot, [there, back]: [Conversion; 2]) {
        self.groups += 1;
        self.add_to_group(first, second, there);
        self.add_to_group(second, first, back);
    }

    pub(super) fn add_to_group(&mut self, from: Slot, to: Slot, conversion: Conversion) {
        self.places.resize(self.places.len().max(from.index() + 1), None);
        let place = *self.places[from.index()].get_or_insert_with(|| {
            self.seen.push((from, 0.0));
            self.links.push(Vec::new());
            self.links.len() as u32 - 1
        });
        self.links[place as usize].push(AliasLink { to, conversion, group: self.groups });
    }

    fn place(&self, slot: Slot) -> Option<usize> {
        Some((*self.places.get(slot.index())?)? as usize)
    }

    /// A slot, and all that are linked to it.
    pub(super) fn family(&self, slot: Slot) -> Vec<Slot> {
        let mut family = indexmap::IndexSet::from([slot]);
        let mut next = 0;
        while let Some(&member) = family.get_index(next) {
            family.extend(
                self.place(member)
                    .into_iter()
                    .flat_map(|place| &self.links[place])
                    .map(|link| link.to),
            );
            next += 1;
        }
        family.into_iter().collect()
    }

    /// The next slot from `place` on that has been changed without passing that on.
    pub(super) fn next_change(&self, registry: &Registry, place: usize) -> Option<(usize, Slot)> {
        let offset =
            self.seen[place..].iter().position(|&(slot, seen)| registry.get(slot) != seen)?;
        Some((place + offset, self.seen[place + offset].0))
    }

    /// Parts and joins links as their conditions have changed.
    pub(super) fn update_partings(&mut self, registry: &mut Registry) {
        for index in 0..self.partings.len() {
            let Parting { condition, leader, was_parted, .. } = &mut self.partings[index];
            let is_parted = condition.holds(registry);
            let leader = *leader;
            if std::mem::replace(was_parted, is_parted) && !is_parted {
                self.spread(registry, leader);
            }
        }
    }

    /// Gives the value of a slot to its other names.
    pub(super) fn spread(&mut self, registry: &mut Registry, slot: Slot) {
        self.reached.clear();
        self.held = None;
        self.pass_on(registry, slot, 0);
        // A name that a slider or a timeline holds wins.
        if let Some(held) = self.held.filter(|_| !is_held(registry, slot)) {
            self.pass_on(registry, held, 0);
        }
    }

    fn pass_on(&mut self, registry: &mut Registry, slot: Slot, arrived_by: usize) {
        let Some(place) = self.place(slot) else { return };
        let value = registry.get(slot);
        self.seen[place].1 = value;
        for index in 0..self.links[place].len() {
            let AliasLink { to, conversion, group } = self.links[place][index];
            if group == arrived_by || self.is_parted(registry, group) {
                continue;
            }
            let old = registry.get(to);
            let was_supplied = registry.is_supplied(to);
            let new = match conversion {
                Conversion::Linear(times, plus) => value * times + plus,
                Conversion::With(convert) => convert(value, old),
            };
            registry.supply_rounded(to, new);
            if is_held(registry, to) {
                self.held = Some(to);
            } else if registry.get(to) != old || !was_supplied {
                self.reached.push(to);
                self.pass_on(registry, to, group);
            }
        }
    }

    fn is_parted(&self, registry: &Registry, group: usize) -> bool {
        let found = self.partings.binary_search_by_key(&group, |parting| parting.group);
        found.is_ok_and(|place| self.partings[place].condition.holds(registry))
    }
}

fn is_held(registry: &Registry, slot: Slot) -> bool {
    registry.source(slot) > Some(Source::StandIn)
}

#[cfg(test)]
mod tests {
    use crate::project::State;
    use crate::sim::fixture::{assert_steps, sized};
    use crate::sim::{Feeds, Playback};

    #[test]
    fn a_name_that_is_held_wins_over_a_system_until_it_is_let_go() {
        let old = "sim/flightmodel/engine/ENGN_oil_press_psi[0]";
        let new = "sim/cockpit2/engine/indicators/oil_pressure_psi[0]";
        let feeds = Feeds { state: Some(State::Flying), ..Feeds::default() };
        let mut playback = Playback::open(sized(""), &feeds).unwrap();
        playback.scene_mut().set(old, 7.0);
        playback.write("sim/operation/failures/rel_oilpmp0", 6.0).unwrap();
        playback.pass(2).unwrap();
        assert_eq!(playback.read(new), 7.0.into());
        playback.scene_mut().registry_mut().hold(old, None);
        playback.pass(1).unwrap();
        assert_eq!([old, new].map(|name| playback.read(name)), [0.0.into(), 0.0.into()]);
    }

    #[test]
    #[cfg(feature = "scripts")]
    fn a_script_reads_under_one_name_what_it_has_just_written_under_another() {
        let script = "old = find_dataref('sim/cockpit/electrical/avionics_on') seen = create_dataref('a/seen', 'number')
            new = find_dataref('sim/cockpit2/switches/avionics_power_on')
            function after_physics() local before = new old = 1 - old seen = seen + math.abs(new - before) end";
        let (_folder, scene) = crate::sim::fixture::aircraft("", &[script]);
        let mut playback = crate::sim::fixture::with_scripts(scene);
        playback.pass(5).unwrap();
        assert_eq!(playback.read("a/seen"), 5.0.into());
    }

    #[test]
    fn a_write_reaches_every_name_at_once_in_its_own_unit() {
        assert_steps("acf/_num_engn 2", State::Cold,
            "{ write = { 'c2/engine/actuators/throttle_ratio_all' = 0.5, 'f/engine/ENGN_thro[1]' = 1 } },
             { expect = { 'c2/engine/actuators/throttle_ratio' = [0.5, 1], 'c2/engine/actuators/throttle_ratio_all' = 0.5 } },
             { sim = { 'c2/temperature/outside_air_temp_degf' = 212, 'f/engine/ENGN_tacrad[1]' = 6.283185 } },
             { expect = { 'sim/weather/temperature_ambient_c' = 100, 'c2/engine/indicators/engine_speed_rpm[1]' = 60 } },
             { write = { 'c2/engine/actuators/throttle_jet_rev_ratio[0]' = -0.25 } },
             { expect = { 'f/engine/ENGN_thro[0]' = 0.25, 'f/engine/ENGN_propmode' = [3, 1] } }");
    }

    #[test]
    fn an_override_parts_a_lever_from_its_engine_until_it_ends() {
        assert_steps("", State::Flying,
            "{ write = { 'sim/operation/override/override_mixture' = 1, 'sim/operation/override/override_throttles' = 1 } },
             { write = { 'c2/engine/actuators/mixture_ratio[0]' = 0, 'f/engine/ENGN_thro_use[0]' = 1 } }, { seconds = 2 },
             { expect = { 'f/engine/ENGN_mixt[0]' = 1, 'f/engine/ENGN_N1_[0]' = 100, 'f/engine/ENGN_thro[0]' = 0.75 } },
             { write = { 'sim/operation/override/override_mixture' = 0, 'sim/operation/override/override_throttles' = 0 } },
             { frames = 1 }, { expect = { 'f/engine/ENGN_running[0]' = 0, 'f/engine/ENGN_thro_use[0]' = 0.75 } }");
    }
}
