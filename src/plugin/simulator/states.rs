//! What a state starts with, and what follows a control in it.

use std::sync::LazyLock;

use indexmap::IndexMap;
use serde::Deserialize;

use super::Simulator;
use crate::Registry;
use crate::dataref::{Slot, Source};
use crate::project::Specification;

/// How the stand-in simulator starts an aircraft.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default, Deserialize, serde::Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum State {
    /// Every dataref starts at 0, and nothing follows a control by itself.
    Zero,
    /// On the ground, with the gear down, power available and the engines off.
    #[default]
    Parked,
    /// With the gear up and the engines running.
    Flying,
}

#[cfg(feature = "tools")]
impl State {
    /// As files and flags spell it.
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Zero => "zero",
            Self::Parked => "parked",
            Self::Flying => "flying",
        }
    }
}

/// `states.toml`, which explains each part.
#[derive(Deserialize)]
struct Table {
    tremble: IndexMap<String, f64>,
    start: IndexMap<String, Start>,
    text: IndexMap<String, String>,
    same: IndexMap<String, String>,
    follow: IndexMap<String, Follow>,
}

static TABLE: LazyLock<Table> =
    LazyLock::new(|| toml::from_str(include_str!("states.toml")).expect("a test reads this table"));

#[derive(Deserialize)]
#[serde(untagged)]
enum Start {
    Always(Number),
    ByState { parked: Number, flying: Number },
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Number {
    Plain(f64),
    Property(String, f64),
    Scaled(String, f64, f64),
}

impl Number {
    fn get(&self, aircraft: &Specification, index: u32) -> f64 {
        let read = |key: &str| {
            let detents = aircraft.number("acf/_flap_detents").unwrap_or(0.0);
            aircraft.number(
                &key.replace("#detents", &detents.to_string()).replace('#', &index.to_string()),
            )
        };
        match self {
            Self::Plain(number) => *number,
            Self::Property(key, default) => read(key).unwrap_or(*default),
            Self::Scaled(key, default, factor) => read(key).unwrap_or(*default) * factor,
        }
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Follow {
    input: String,
    count: Option<u32>,
    seconds: Option<Number>,
    ends: Option<[Number; 2]>,
    #[serde(default)]
    mirrored: bool,
    movable: Option<Number>,
}

/// It moves only from a change of its input until it arrives, so that others may write it too.
#[derive(Debug)]
struct Follower {
    input: Slot,
    output: Slot,
    ends: [f64; 2],
    /// In units a second.
    rate: f64,
    is_fixed: bool,
    goal: Option<f64>,
    is_moving: bool,
}

/// Slots that hold one value. If there are several `others`, each may also be changed alone.
#[derive(Debug)]
struct Alias {
    first: Slot,
    others: Vec<Slot>,
    /// Of `first` and of the first of the others, in the last frame.
    values: [f64; 2],
}

#[derive(Debug, Default)]
pub(super) struct Followers {
    /// Each with the value that it takes next.
    trembling: Vec<(Slot, f64)>,
    aliases: Vec<Alias>,
    /// Each comes after those that it reads.
    followers: Vec<Follower>,
}

impl Simulator {
    /// Gives the datarefs their first values. The next [`follow`](Self::follow) arrives at once.
    pub(crate) fn enter(
        &mut self,
        state: State,
        aircraft: &Specification,
        registry: &mut Registry,
    ) {
        self.store_text("sim/version/sim_build_string", b"Jan  1 2024 00:00:00");
        if state == State::Zero {
            return;
        }
        for (name, start) in &TABLE.start {
            let number = match start {
                Start::ByState { parked, .. } if state == State::Parked => parked,
                Start::ByState { flying: number, .. } | Start::Always(number) => number,
            };
            for slot in self.slots(registry, name) {
                self.store(registry, slot, number.get(aircraft, 0));
            }
        }
        for (name, &size) in &TABLE.tremble {
            let slot = self.slots(registry, name)[0];
            self.followers.trembling.push((slot, size));
        }
        for (name, key) in &TABLE.text {
            let text = aircraft.text(key).unwrap_or_default();
            self.store_text(&format!("sim/{name}"), text.as_bytes());
        }
        for (first, second) in &TABLE.same {
            let (firsts, others) = (self.slots(registry, first), self.slots(registry, second));
            let alias = |first, others| Alias { first, others, values: [0.0; 2] };
            match firsts[..] {
                [first] => self.followers.aliases.push(alias(first, others)),
                _ => self.followers.aliases.extend(
                    firsts.into_iter().zip(others).map(|(first, other)| alias(first, vec![other])),
                ),
            }
        }
        for (name, follow) in &TABLE.follow {
            for index in 0..follow.count.unwrap_or(1) {
                let get = |number: &Number| number.get(aircraft, index);
                let [input, output] = [&follow.input, name]
                    .map(|name| self.slots(registry, &name.replace('#', &index.to_string()))[0]);
                let mut ends =
                    follow.ends.as_ref().map_or([-1.0, 1.0], |ends| ends.each_ref().map(get));
                if follow.mirrored && index % 2 == 1 {
                    ends.reverse();
                }
                let rate = follow.seconds.as_ref().map_or(0.0, get).abs().recip();
                let is_fixed = follow.movable.as_ref().map(get) == Some(0.0);
                self.followers.followers.push(Follower {
                    input,
                    output,
                    ends,
                    rate,
                    is_fixed,
                    goal: None,
                    is_moving: false,
                });
            }
        }
    }

    /// Lets each dataref follow its control for `elapsed` seconds.
    pub(crate) fn follow(&mut self, registry: &mut Registry, elapsed: f64) {
        for (slot, next) in self.followers.trembling.iter_mut().filter(|_| elapsed.is_finite()) {
            registry.supply(Source::StandIn, *slot, *next);
            *next = -*next;
        }
        // Twice, so that a change goes either way along a row of three names.
        for _ in 0..2 {
            for alias in &mut self.followers.aliases {
                alias.update(registry);
            }
        }
        for follower in &mut self.followers.followers {
            follower.update(registry, elapsed);
        }
    }

    /// The datarefs that follow another, or are a second name for one.
    pub(crate) fn echoes(&self) -> impl Iterator<Item = Slot> {
        let Followers { aliases, followers, .. } = &self.followers;
        let second_names = aliases.iter().flat_map(|alias| alias.others.iter().copied());
        second_names.chain(followers.iter().map(|follower| follower.output))
    }

    /// Marks as read each control that drives something that is read.
    pub(crate) fn want_controls(&self, registry: &mut Registry) {
        for follower in self.followers.followers.iter().rev() {
            if registry.is_wanted(follower.output) {
                registry.want(follower.input);
            }
        }
        for alias in &self.followers.aliases {
            if alias.others.iter().any(|&other| registry.is_wanted(other)) {
                registry.want(alias.first);
            }
        }
    }
}

impl Alias {
    fn update(&mut self, registry: &mut Registry) {
        let [first, other] = [self.first, self.others[0]].map(|slot| registry.get(slot));
        if first != self.values[0] {
            for &slot in &self.others {
                registry.supply(Source::StandIn, slot, first);
            }
        } else if other != self.values[1] {
            registry.supply(Source::StandIn, self.first, other);
        }
        self.values = [self.first, self.others[0]].map(|slot| registry.get(slot));
    }
}

impl Follower {
    fn update(&mut self, registry: &mut Registry, elapsed: f64) {
        let input = if self.is_fixed { 1.0 } else { registry.get(self.input) };
        let goal = input.abs() * self.ends[usize::from(input > 0.0)] + 0.0;
        let last_goal = self.goal.replace(goal);
        self.is_moving |= last_goal != Some(goal);
        if !self.is_moving {
            return;
        }
        let value = registry.get(self.output);
        // Without the margin, rounding would make it arrive one frame late.
        let reach = self.rate * elapsed * (1.0 + 1e-9);
        self.is_moving =
            last_goal.is_some() && self.rate.is_finite() && (goal - value).abs() > reach;
        let next = if self.is_moving { value + reach.copysign(goal - value) } else { goal };
        registry.supply(Source::StandIn, self.output, next);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::project::XPlane;

    #[test]
    #[ignore = "needs X-Plane's lists in ../shared"]
    fn each_dataref_is_one_of_the_simulator() {
        let xplane = XPlane::open("../shared/xplane".as_ref()).unwrap();
        let (mut simulator, mut registry) =
            (Simulator::new(xplane.into(), &Specification::default()), Registry::new());
        simulator.enter(State::Parked, &Specification::default(), &mut registry);
        let names = registry.names().chain(simulator.texts.keys().cloned());
        let unknown: Vec<_> =
            names.filter(|name| simulator.xplane.type_of(name).is_none()).collect();
        assert_eq!(unknown, [""; 0]);
    }
}
