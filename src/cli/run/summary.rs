//! `run --format text`

use std::io;

use crate::cli::output::Output;
use crate::cli::table::Table;
use crate::dataref::Source;
use crate::scene::{Motion, Scene, Travel};
use crate::text::{plural, rounded};

pub(super) fn print(
    scene: &Scene,
    motion: &Motion,
    (frames, seconds): (usize, f64),
    all: bool,
    out: &mut Output,
) -> io::Result<()> {
    let travels = motion.travels.iter().filter(|it| it.moving.is_some() || it.switches > 0);
    let travels: Vec<_> = travels.collect();
    out.line(format_args!(
        "{}: {} in {} s; {} moved or switched",
        scene.path().display(),
        plural(frames, "frame"),
        rounded(seconds, 3),
        plural(travels.len(), "part"),
    ))?;
    let headings = [
        "object",
        "line",
        "when",
        ">farthest",
        ">turned",
        ">most in a frame",
        "by",
        "shown or hidden",
    ];
    Table::new(headings, travels.iter().map(|it| row(it, motion, scene))).print_start(all, out)?;

    let registry = scene.registry();
    let mut ranges = motion.ranges.clone();
    ranges.sort_by_key(|&(slot, [min, max])| (min == max, !registry.is_supplied(slot)));
    let rows = ranges.iter().map(|&(slot, [min, max])| {
        let source = match registry.source(slot) {
            None if min != max => "UDP",
            None => "nobody",
            Some(Source::StandIn) => "stand-in",
            Some(Source::Plugin) => "plugin",
            Some(Source::Timeline) => "timeline",
            Some(Source::Link) => "UDP",
            Some(Source::Host) => "--set",
        };
        let [min, max, last] = [min, max, registry.get(slot)].map(|it| rounded(it, 4));
        [registry.name(slot), min, max, last, source.into()]
    });
    Table::new(["dataref", ">min", ">max", ">last", "from"], rows).print_start(all, out)
}

fn row(travel: &Travel, motion: &Motion, scene: &Scene) -> [String; 8] {
    let [first, last] = travel.lines;
    let when = travel.moving.map(|times| match times.map(|time| rounded(time, 3)) {
        [from, to] if from == to => format!("at {from} s"),
        [from, to] => format!("{from} to {to} s"),
    });
    let only = |is_shown: bool, text: String| if is_shown { text } else { String::new() };
    [
        scene.members()[travel.member].attachment().map(|it| it.file.clone()).unwrap_or_default(),
        if first == last { first.to_string() } else { format!("{first}-{last}") },
        when.unwrap_or_default(),
        only(travel.moving.is_some(), format!("{:.4} m", travel.distance)),
        only(travel.turned > 0.0, format!("{:.2}°", travel.turned)),
        only(travel.turned > 0.0, format!("{:.2}°", travel.sharpest_turn)),
        motion.cause(travel, scene).unwrap_or_default().into(),
        only(travel.switches > 0, plural(travel.switches as usize, "time")),
    ]
}
