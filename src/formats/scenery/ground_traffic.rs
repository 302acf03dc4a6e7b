//! The `GroundTraffic.txt` of the plugin of that name.
//!
//! A route, a train or a highway is a block of lines that ends at a blank one. The plugin refuses the whole
//! file for one mistake. Here the line is passed over, so that all mistakes are found.

use std::collections::HashMap;

use super::{LonLat, lat_lon, numbers};
use crate::base::text::quote;
use crate::formats::word_file::{self, Mistake, Word};

/// What the names of each vehicle's datarefs start with, and then their ends.
pub(crate) const PREFIX: &str = "marginal/groundtraffic/";
pub(crate) const DATAREFS: [&str; 7] = [
    "distance",
    "speed",
    "steer",
    "waypoint/last",
    "waypoint/last/distance",
    "waypoint/next",
    "waypoint/next/distance",
];
/// The length of its array `var`.
pub(crate) const VARIABLES: u32 = 10;

#[derive(Debug, Default)]
pub(crate) struct GroundTraffic {
    pub(crate) routes: Vec<Route>,
    /// Each word that names an object.
    pub(crate) objects: Vec<Word>,
    pub(crate) mistakes: Vec<Mistake>,
    /// Waypoints that the plugin takes, though they are hardly meant.
    pub(crate) strays: Vec<Mistake>,
}

#[derive(Debug, Clone, Default)]
pub(crate) struct Route {
    pub(crate) line: u32,
    /// In metres a second.
    pub(crate) speed: f64,
    /// The metres between the cars, if it is a highway.
    pub(crate) spacing: Option<f64>,
    pub(crate) cars: Vec<Car>,
    pub(crate) waypoints: Vec<RouteWaypoint>,
    /// It goes back the way that it came, rather than on to its first waypoint.
    pub(crate) reverses: bool,
}

#[derive(Debug, Clone)]
pub(crate) struct Car {
    pub(crate) object: String,
    /// How far it runs behind the first car, and how far its object is shifted forwards, in metres.
    pub(crate) lag: f64,
    pub(crate) offset: f64,
    /// In degrees, by which its object is turned.
    pub(crate) heading: f64,
}

#[derive(Debug, Clone, Default)]
pub(crate) struct RouteWaypoint {
    pub(crate) place: LonLat,
    /// In seconds.
    pub(crate) pause: f64,
    /// The way to the next is driven backwards.
    pub(crate) backs_up: bool,
    /// The times of day at which it goes on, in seconds.
    pub(crate) departures: Vec<f64>,
    /// The datarefs that must be within ranges before it goes on.
    pub(crate) conditions: Vec<(String, [f64; 2])>,
    pub(crate) ramps: Vec<DatarefRamp>,
}

/// A dataref that goes from 0 to 1, or from 1 to 0, on arrival at a waypoint.
#[derive(Debug, Clone)]
pub(crate) struct DatarefRamp {
    pub(crate) name: String,
    pub(crate) rises: bool,
    pub(crate) is_sine: bool,
    pub(crate) seconds: f64,
    /// It is back by the end of the pause.
    pub(crate) returns: bool,
}

/// What the latest lines belong to.
enum TrafficBlock {
    None,
    Route,
    Train(String),
}

struct TrafficReader<'a> {
    file: &'a str,
    traffic: GroundTraffic,
    trains: HashMap<String, Vec<Car>>,
    block: TrafficBlock,
}

impl GroundTraffic {
    pub(crate) fn read(file: &str) -> Self {
        let (traffic, trains) = Default::default();
        let mut reader = TrafficReader { file, traffic, trains, block: TrafficBlock::None };
        let mut previous = 0;
        for mut line in word_file::lines_with_comments(file) {
            let position = line[0].position;
            if position.0 > std::mem::replace(&mut previous, position.0) + 1 {
                reader.block = TrafficBlock::None;
            }
            line.truncate(line.iter().position(Word::starts_comment).unwrap_or(line.len()));
            if !line.is_empty()
                && let Err(cause) = reader.add_line(&line)
            {
                reader.traffic.mistakes.push((position, cause));
            }
        }
        let TrafficReader { mut traffic, trains, .. } = reader;
        traffic.objects.retain(|word| !trains.contains_key(&word.text));
        for route in &mut traffic.routes {
            if let Some(cars) = route.cars.first().and_then(|car| trains.get(&car.object)) {
                route.cars.clone_from(cars);
            }
            if route.waypoints.is_empty() || route.cars.is_empty() {
                traffic.mistakes.push(((route.line, 1), "this has no waypoint, or no car".into()));
            }
        }
        traffic.routes.retain(|route| !route.waypoints.is_empty());
        traffic
    }
}

impl TrafficReader<'_> {
    fn add_line(&mut self, line: &[Word]) -> Result<(), String> {
        let keyword = line[0].text.to_lowercase();
        if ["route", "train", "highway"].contains(&keyword.as_str()) {
            let is_apart = matches!(self.block, TrafficBlock::None);
            self.begin_block(&keyword, line)?;
            return if is_apart {
                Ok(())
            } else {
                Err(format!("a blank line must come before `{keyword}`"))
            };
        }
        match &self.block {
            TrafficBlock::Train(name) => {
                let name = name.clone();
                let usage = "a car of a train is its lag, its offset, its heading and its object";
                let [lag, offset, heading] = numbers(line).ok_or(usage)?;
                let car =
                    Car { object: self.object(&line[3..]).ok_or(usage)?, lag, offset, heading };
                let cars = self.trains.entry(name).or_default();
                if lag < cars.last().map_or(0.0, |last| last.lag) {
                    return Err(
                        "a car must lag more than the one before it, and by 0 or more".into()
                    );
                }
                cars.push(car);
                Ok(())
            }
            TrafficBlock::Route => self.add_to_route(&keyword, line),
            // Old files start with the airport's code and its place.
            TrafficBlock::None if keyword.len() == 4 && lat_lon(&line[1..]).is_some() => Ok(()),
            TrafficBlock::None if keyword == "water" || keyword == "debug" => Ok(()),
            TrafficBlock::None => Err(format!(
                "{} belongs to no route, train or highway; a blank line or `reverse` ends each of those",
                quote(&line[0].text)
            )),
        }
    }

    fn object(&mut self, words: &[Word]) -> Option<String> {
        let name = word_file::rest(self.file, words)?;
        self.traffic.objects.push(name.clone());
        Some(name.text)
    }

    fn begin_block(&mut self, keyword: &str, line: &[Word]) -> Result<(), String> {
        if keyword == "train" {
            let name =
                word_file::rest(self.file, &line[1..]).map(|name| name.text).unwrap_or_default();
            self.block = TrafficBlock::Train(name.clone());
            if name.is_empty() || self.trains.insert(name, Vec::new()).is_some() {
                return Err("a train needs a name of its own".into());
            }
            return Ok(());
        }
        let mut route = Route { line: line[0].position.0, ..Route::default() };
        let speed = match (keyword, numbers(&line[1..]), numbers(&line[1..])) {
            ("highway", Some([speed, spacing]), _) if spacing > 0.0 => {
                route.spacing = Some(spacing);
                speed
            }
            ("route", _, Some([speed, offset, heading])) => {
                let car =
                    self.object(&line[4..]).map(|object| Car { object, lag: 0.0, offset, heading });
                route.cars.extend(car);
                speed
            }
            _ => 0.0,
        };
        route.speed = speed.max(0.0) / 3.6;
        self.traffic.routes.push(route);
        self.block = TrafficBlock::Route;
        match keyword {
            _ if speed > 0.0 => Ok(()),
            "route" => {
                Err("a route needs a speed above 0, an offset, a heading and an object".into())
            }
            _ => Err("a highway needs a speed and a spacing above 0".into()),
        }
    }

    fn add_to_route(&mut self, keyword: &str, line: &[Word]) -> Result<(), String> {
        let is_highway = self.traffic.routes.last().is_some_and(|route| route.spacing.is_some());
        let car = match numbers(line) {
            Some([offset, heading]) if is_highway => {
                self.object(&line[2..]).map(|object| Car { object, lag: 0.0, offset, heading })
            }
            _ => None,
        };
        let Some(route) = self.traffic.routes.last_mut() else { return Ok(()) };
        if let Some(car) = car {
            route.cars.push(car);
        } else if keyword.starts_with(|first: char| !first.is_alphabetic()) {
            let place = lat_lon(line).filter(|_| line.len() == 2);
            let place = place
                .ok_or("a waypoint is a latitude and a longitude, with a blank between them")?;
            if route.waypoints.last().is_some_and(|last| (last.place.y - place.y).abs() > 1.0) {
                let cause =
                    "this waypoint is over 100 km from the one before it; the latitude comes first";
                self.traffic.strays.push((line[0].position, cause.into()));
            }
            if route.waypoints.last().is_none_or(|last| last.place != place) {
                route.waypoints.push(RouteWaypoint { place, ..RouteWaypoint::default() });
            }
        } else if is_highway {
            return Err("a highway has only cars and waypoints".into());
        } else if keyword == "reverse" {
            (route.reverses, self.block) = (true, TrafficBlock::None);
            if route.waypoints.iter().any(|waypoint| waypoint.backs_up) {
                return Err("a route cannot have both `backup` and `reverse`".into());
            }
        } else {
            let waypoint =
                route.waypoints.last_mut().ok_or("a route must start with a waypoint")?;
            waypoint.add_command(keyword, &line[1..])?;
        }
        Ok(())
    }
}

impl RouteWaypoint {
    fn add_command(&mut self, keyword: &str, words: &[Word]) -> Result<(), String> {
        match keyword {
            "backup" => self.backs_up = true,
            "pause" => {
                let Some([seconds @ 1.0..86_400.0]) = numbers(words) else {
                    return Err("a pause lasts from 1 to 86,399 seconds".into());
                };
                self.pause += seconds;
                match &words[1..] {
                    [] => {}
                    [set, rest @ ..] if set.text.eq_ignore_ascii_case("set") => {
                        self.ramps.push(DatarefRamp::read(rest, true)?);
                    }
                    [other, ..] => {
                        return Err(format!(
                            "only `set` may follow a pause, not {}",
                            quote(&other.text)
                        ));
                    }
                }
            }
            "set" => self.ramps.push(DatarefRamp::read(words, false)?),
            "when" | "and" => {
                let range = words.get(1..).and_then(numbers);
                let [from, to] = range.ok_or("a condition is a dataref and two numbers")?;
                self.conditions.push((words[0].text.clone(), [from.min(to), from.max(to)]));
            }
            "at" => {
                let seconds = |word: &Word| {
                    let (hours, minutes) = word.text.split_once(':')?;
                    let (hours @ 0..24, minutes @ 0..60) =
                        (hours.parse().ok()?, minutes.parse::<u32>().ok()?)
                    else {
                        return None;
                    };
                    Some(f64::from(60 * (60 * hours + minutes)))
                };
                for word in words.iter().take_while(|word| !word.text.eq_ignore_ascii_case("on")) {
                    self.departures
                        .push(seconds(word).ok_or("a time of day is written as in 08:30")?);
                }
            }
            _ => return Err(format!("{} is neither a waypoint nor a command", quote(keyword))),
        }
        Ok(())
    }
}

impl DatarefRamp {
    fn read(words: &[Word], returns: bool) -> Result<Self, String> {
        let usage = "`set` needs a dataref, `rise` or `fall`, `linear` or `sine`, and seconds";
        let [name, slope, curve, _] = words else { return Err(usage.into()) };
        let is_first = |word: &Word, choices: [&str; 2]| {
            let place = choices.iter().position(|choice| word.text.eq_ignore_ascii_case(choice));
            place.map(|place| place == 0).ok_or(usage)
        };
        let index =
            name.text.strip_prefix("var[").map(|rest| rest.trim_end_matches(']').parse::<u32>());
        if index.is_some_and(|index| !index.is_ok_and(|index| index < VARIABLES)) {
            return Err("there are only `var[0]` to `var[9]`".into());
        }
        let prefix = if name.text.starts_with("var[") { PREFIX } else { "" };
        Ok(Self {
            name: format!("{prefix}{}", name.text),
            rises: is_first(slope, ["rise", "fall"])?,
            is_sine: is_first(curve, ["sine", "linear"])?,
            seconds: numbers::<1>(&words[3..]).ok_or(usage)?[0],
            returns,
        })
    }
}
