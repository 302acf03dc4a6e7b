//! `objanim info`

mod ranking;
mod sheet;

use std::io::{self, Write};

use super::output::{BOLD, Output, TableFormat};
use super::source::SceneArgs;
use super::systems::{self, SystemArgs};
use super::table::{row, table};
use super::{Abort, Status, character, within};
use crate::base::text::rounded;
use crate::scene::{
    CharacterSummary, Corners, InstrumentSummary, ObjectSummary, PartSummary, Placed, Scene,
};
use crate::sim::{Published, Value};
use crate::tools::cost::Measure;

/// List what a file holds: counts, LODs, textures, datarefs, manipulators, joints and clips. For a folder or a .dsf, rank its objects by what they cost
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  objanim info objs/gear_handle.obj
  objanim info cockpit.obj --format csv > cockpit.csv
  objanim info objs --sort draws
  objanim info objs/airfield --from 'Gate 1'")]
pub(super) struct InfoArgs {
    #[command(flatten)]
    source: SceneArgs,

    #[command(flatten)]
    systems: SystemArgs,

    /// The time at which an aircraft with scripts or a state is listed [default: 1 with scripts, otherwise 0]
    #[arg(long, value_name = "SECONDS", value_parser = within(0.0, 1e9))]
    time: Option<f64>,

    /// What the objects of a folder are ranked by
    #[arg(long, value_enum, default_value_t)]
    sort: Measure,

    /// Add what is drawn of an airport from a stand or a point, and the objects whose LODs would save most; without a value, rank the stands
    #[arg(long, value_name = "STAND|LON,LAT[,HEIGHT]")]
    from: Option<Option<String>>,

    /// List every object of a folder, rather than the first 30
    #[arg(long)]
    all: bool,

    /// Text for people, JSON, or CSV for a spreadsheet
    #[arg(long, value_enum, default_value_t)]
    format: TableFormat,
}

#[derive(serde::Serialize)]
struct Contents<'a> {
    bounds: Option<Corners>,
    attachments: Vec<Placed<'a>>,
    instruments: Vec<InstrumentSummary<'a>>,
    objects: Vec<ObjectSummary<'a>>,
    parts: Vec<PartSummary>,
    #[serde(skip_serializing_if = "Option::is_none")]
    character: Option<CharacterSummary<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    scripts: Option<Published>,
}

impl InfoArgs {
    pub(super) fn run(&self, out: &mut Output) -> Result<Status, Abort> {
        if Scene::is_airport(&self.source.file) {
            return self.rank(out);
        }
        if self.from.is_some() {
            return Err(Abort::usage("--from is for a .dsf or a scenery pack"));
        }
        let (scene, status) = self.source.open(&[], &self.systems)?;
        let mut playback = systems::open(scene, &self.systems.to_feeds())?;
        if playback.is_started {
            playback.play_to(self.time.unwrap_or(playback.still_time()))?;
        } else if self.time.is_some() {
            return Err(Abort::usage("--time goes with --scripts or --state"));
        }
        let scripts = playback.published();
        let scene = playback.scene();
        let objects = scene.files().map(|file| file.summary()).collect();
        let bounds = scene.bounds(None).map(Corners::from);
        let character = scene.rig().map(|rig| CharacterSummary::of(rig, scene.registry()));
        let attachments = scene.attachments();
        let instruments = scene.instruments();
        let parts = scene.parts();
        let contents =
            Contents { bounds, attachments, instruments, objects, parts, character, scripts };
        match self.format {
            TableFormat::Text => print_all(scene, &contents, out)?,
            TableFormat::Json => out.json(&contents)?,
            TableFormat::Csv => sheet::write(scene, &contents, out)?,
        }
        Ok(self.systems.report(status))
    }
}

fn range(range: Option<[f64; 2]>) -> String {
    match range.map(|ends| ends.map(|end| rounded(end, 6))) {
        Some([low, high]) if low != high => format!("{low} to {high}"),
        Some([only, _]) => only,
        None => String::new(),
    }
}

fn joined(lines: &[u32], separator: &str) -> String {
    lines.iter().map(u32::to_string).collect::<Vec<_>>().join(separator)
}

fn few(lines: &[u32]) -> String {
    const FEW: usize = 6;
    let more = lines.len().saturating_sub(FEW);
    joined(&lines[..lines.len() - more], ", ")
        + &if more > 0 { format!(" and {more} more") } else { String::new() }
}

pub(super) fn describe_bounds(Corners { min, max }: &Corners) -> String {
    let size = [0, 1, 2].map(|axis| max[axis] - min[axis]);
    let [size, min, max] = [&size, min, max].map(|point| point.map(|x| rounded(x.into(), 3)));
    format!("{} m, from ({}) to ({})", size.join(" x "), min.join(", "), max.join(", "))
}

fn print_all(scene: &Scene, contents: &Contents<'_>, out: &mut Output) -> io::Result<()> {
    if let Some(summary) = &contents.character {
        character::print_contents(scene, summary, out)?;
    }
    let is_aircraft = !contents.attachments.is_empty();
    if is_aircraft && let Some(bounds) = &contents.bounds {
        writeln!(out, "The aircraft at rest is {}", describe_bounds(bounds))?;
    }
    let triple = |numbers: [f64; 3]| numbers.map(|number| rounded(number, 3)).join(" ");
    let rows = contents.attachments.iter().map(|placed| {
        let [offset, angles] = [placed.offset, placed.angles].map(triple);
        let hidden_by = placed.hidden_by.unwrap_or_default();
        row![placed.slot, placed.object, placed.role(), offset, angles, hidden_by]
    });
    table(">slot|object|role|offset (m)|heading pitch roll|hidden by", rows).print(out)?;
    let rows = contents.instruments.iter().map(|instrument| {
        let InstrumentSummary { panel, line, kind, label, pixel: [x, y], names, takes_clicks } =
            instrument;
        row![
            line,
            panel,
            kind,
            label,
            format!("{x}, {y}"),
            if *takes_clicks { "yes" } else { "" },
            Vec::from_iter(names.clone()).join(" ")
        ]
    });
    table(">line|panel|instrument|label|pixel|clicks|datarefs and commands", rows).print(out)?;
    for summary in &contents.objects {
        write!(out, "{}", if is_aircraft || scene.rig().is_some() { "\n" } else { "" })?;
        print(summary, out)?;
    }
    let parts = contents.parts.iter().map(|part| row![few(&part.lines), part.selector]);
    table("line|part", parts).print(out)?;
    contents.scripts.as_ref().map_or(Ok(()), |scripts| print_published(scripts, out))
}

fn print(summary: &ObjectSummary<'_>, out: &mut Output) -> io::Result<()> {
    writeln!(out, "{}", out.paint(BOLD, &summary.path))?;
    for (name, count) in
        summary.counts.iter().filter(|(name, count)| **count > 0 || **name == "triangles")
    {
        writeln!(out, "  {:16} {count}", name.replace('_', " "))?;
    }
    if let Some(bounds) = &summary.bounds {
        writeln!(out, "  {:16} {}", "bounds at rest", describe_bounds(bounds))?;
    }
    if !summary.settings.is_empty() {
        out.line(format_args!("  {:16} {}", "IF settings", summary.settings.join(", ")))?;
    }
    let lods = summary.lods.iter().map(|level| {
        row![range(Some([level.lod.near, level.lod.far])) + " m", level.triangles, level.lod.line]
    });
    table("LOD|>triangles|>line", lods).print(out)?;
    let textures = summary.textures.iter().map(|file| row![file.path, file.directive, file.line]);
    table("file|as|>line", textures).print(out)?;
    for (heading, uses) in [("dataref", &summary.datarefs), ("command", &summary.commands)] {
        let rows = uses.iter().map(|used| {
            row![used.name, <&str>::from(used.role), range(used.range), few(&used.lines)]
        });
        table(&format!("{heading}|role|range|lines"), rows).print(out)?;
    }
    let manipulators = summary.manipulators.iter().map(|control| {
        let names = [&control.datarefs[..], &control.commands].concat().join(", ");
        row![control.kind, control.line, names, range(control.range), control.tooltip]
    });
    table("manipulator|>line|acts on|range|tooltip", manipulators).print(out)
}

fn print_published(published: &Published, out: &mut Output) -> io::Result<()> {
    let datarefs = published.datarefs.iter().map(|dataref| {
        let value = match &dataref.value {
            Value::Number(number) => rounded(*number, 6),
            Value::Text(text) => crate::base::text::quote(text),
        };
        let access = if dataref.writable { "writable" } else { "read-only" };
        row![dataref.name, dataref.ty, access, value, dataref.owner]
    });
    table("dataref of a script|type|access|>value|module", datarefs).print(out)?;
    let commands = published.commands.iter().map(|command| row![command.name, command.owner]);
    table("command of a script|module", commands).print(out)?;
    let unpublished = published.unpublished.iter().map(|name| row![name]);
    table("used by objects, but published by nobody so far", unpublished).print(out)
}
