//! `run --format text`

use std::io;

use crate::base::text::{plural, rounded};
use crate::cli::character::{self, JsonEvent};
use crate::cli::output::Output;
use crate::cli::table::{SCREENFUL, row, table};
use crate::dataref::Source;
use crate::scene::{MotionLog, PartTravel, Scene};
use crate::skeleton::EventKind;

/// What happened in a run.
pub(super) struct RunSummary {
    motion: MotionLog,
    frames: usize,
    seconds: f64,
    /// The first events, or with `--all` every one. Ticks are left out.
    events: Vec<Vec<String>>,
    event_count: usize,
    all: bool,
}

impl RunSummary {
    pub(super) fn new(scene: &Scene, all: bool) -> Self {
        let motion = MotionLog::new(scene);
        Self { motion, frames: 0, seconds: 0.0, events: Vec::new(), event_count: 0, all }
    }

    pub(super) fn add(&mut self, scene: &Scene, time: f64) {
        self.motion.add(scene, time);
        (self.frames, self.seconds) = (self.frames + 1, time);
        for event in scene
            .rig()
            .into_iter()
            .flat_map(JsonEvent::all)
            .filter(|event| event.kind != EventKind::Tick)
        {
            self.event_count += 1;
            if self.all || self.events.len() < SCREENFUL {
                let [at, clip_time] =
                    [time, event.clip_time].map(|time| format!("{} s", rounded(time, 3)));
                let kind = format!("{:?}", event.kind).to_lowercase();
                self.events.push(row![at, event.name, kind, event.layer, clip_time]);
            }
        }
    }

    pub(super) fn print(self, scene: &Scene, out: &mut Output) -> io::Result<()> {
        let travels =
            self.motion.travels.iter().filter(|part| part.moving.is_some() || part.switches > 0);
        let travels: Vec<_> = travels.collect();
        let events = scene.rig().map(|_| plural(self.event_count, "event"));
        let parts = (!scene.members().is_empty())
            .then(|| format!("{} moved or switched", plural(travels.len(), "part")));
        out.line(format_args!(
            "{}: {} in {} s; {}",
            scene.path().display(),
            plural(self.frames, "frame"),
            rounded(self.seconds, 3),
            events.into_iter().chain(parts).collect::<Vec<_>>().join(", "),
        ))?;
        let more = self.event_count - self.events.len();
        table(">at|event|kind|layer|>clip time", self.events).print_with_more(more, out)?;
        if let Some(rig) = scene.rig() {
            character::print_layers(rig, out)?;
        }
        let headings = "object|line|when|>farthest|>turned|>most in a frame|by|shown or hidden";
        let rows = travels.iter().map(|travel| describe(travel, &self.motion, scene));
        table(headings, rows).print_start(self.all, out)?;
        print_ranges(scene, &self.motion, self.all, out)
    }
}

fn print_ranges(scene: &Scene, motion: &MotionLog, all: bool, out: &mut Output) -> io::Result<()> {
    let registry = scene.registry();
    let mut ranges = motion.ranges.clone();
    ranges.sort_by_key(|&(slot, [min, max])| (min == max, !registry.is_supplied(slot)));
    let rows = ranges.iter().map(|&(slot, [min, max])| {
        let source = match registry.source(slot) {
            None if scene.first_own_value(slot).is_some() => "each placement",
            None if min != max => "UDP",
            None => "nobody",
            Some(Source::StandIn) => "stand-in",
            Some(Source::Plugin) => "plugin",
            Some(Source::Timeline) => "timeline",
            Some(Source::Link) => "UDP",
            Some(Source::Host) => "--set",
        };
        let last = scene.first_own_value(slot).unwrap_or(registry.get(slot));
        let [min, max, last] = [min, max, last].map(|value| rounded(value, 4));
        row![registry.name(slot), min, max, last, source]
    });
    table("dataref|>min|>max|>last|from", rows).print_start(all, out)
}

fn describe(travel: &PartTravel, motion: &MotionLog, scene: &Scene) -> Vec<String> {
    let [first, last] = travel.lines;
    let when = travel.moving.map(|times| match times.map(|time| rounded(time, 3)) {
        [from, to] if from == to => format!("at {from} s"),
        [from, to] => format!("{from} to {to} s"),
    });
    let only = |is_shown: bool, text: String| if is_shown { text } else { String::new() };
    vec![
        match (&scene.members()[travel.placement.member], travel.placement.copy) {
            (member, copy) if member.copy_count() > 1 => {
                format!("{} ({})", member.name(), copy + 1)
            }
            (member, _) => member.label().unwrap_or_default().into(),
        },
        if first == last { first.to_string() } else { format!("{first}-{last}") },
        when.unwrap_or_default(),
        only(travel.moving.is_some(), format!("{:.4} m", travel.distance)),
        only(travel.turned > 0.0, format!("{:.2}°", travel.turned)),
        only(travel.turned > 0.0, format!("{:.2}°", travel.sharpest_turn)),
        motion.cause(travel, scene).unwrap_or_default().into(),
        only(travel.switches > 0, plural(travel.switches as usize, "time")),
    ]
}
