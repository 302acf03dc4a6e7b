//! `objanim eval`

use std::io;
use std::path::PathBuf;

use serde::Serialize;

use super::character::{self, JsonCharacter};
use super::output::{Output, OutputFormat};
use super::source::SceneArgs;
use super::systems::{self, SystemArgs};
use super::table::{row, table};
use super::values::ValueArgs;
use super::{Abort, Status, within};
use crate::anim::PosedDraw;
use crate::base::text::{plural, rounded};
use crate::obj8::{Draw, DrawKind};
use crate::scene::{ChangedPart, Corners, Member, Placement, Scene, Skinned};
use crate::sim::Playback;
use crate::skeleton::Cycle;

/// Show where every part is for the dataref values that you give
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  objanim eval objs/landing_gear.obj --set 'sim/flightmodel2/gear/deploy_ratio[0]=0.75'
  objanim eval cockpit.obj --values parked.json --format json
  objanim eval objs/airfield --time 20
  objanim eval objs/crew.glb --clip Wave --time 0.5
  objanim eval objs/crew_walk.toml --set crew/speed=2 --time 1")]
pub(super) struct EvalArgs {
    #[command(flatten)]
    source: SceneArgs,

    /// More objects to place in the same scene
    #[arg(value_name = "MORE")]
    more: Vec<PathBuf>,

    #[command(flatten)]
    values: ValueArgs,

    #[command(flatten)]
    systems: SystemArgs,

    /// Keep only the LODs that are drawn at this distance
    #[arg(long, value_name = "METRES")]
    distance: Option<f64>,

    /// Pose a model by this clip, named or numbered from 0
    #[arg(long, value_name = "NAME")]
    clip: Option<String>,

    /// The time in the clip, or the time since a rig, an aircraft or an airport started [default: 1 with scripts, once jetways have docked, otherwise 0]
    #[arg(long, value_name = "SECONDS", value_parser = within(0.0, 1e9))]
    time: Option<f64>,

    /// Add the vertices of skinned and morphed meshes to the JSON
    #[arg(long)]
    vertices: bool,

    /// List every row of the text table, however many
    #[arg(long)]
    all: bool,

    /// Text for people, or JSON with every draw's matrix
    #[arg(long, value_enum, default_value_t)]
    format: OutputFormat,
}

#[derive(Serialize)]
struct JsonPose<'a> {
    /// The longitude and the latitude of an airport's origin.
    #[serde(skip_serializing_if = "Option::is_none")]
    origin: Option<[f64; 2]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    placements: Option<Vec<Placement<'a>>>,
    draws: Vec<JsonDraw<'a>>,
    bounds: Option<Corners>,
    #[serde(flatten)]
    character: Option<JsonCharacter<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    skinned: Option<Vec<Skinned>>,
}

#[derive(Serialize)]
pub(super) struct JsonDraw<'a> {
    /// The object as an `.acf` or a rig names it, and its slot in an aircraft.
    #[serde(skip_serializing_if = "Option::is_none")]
    object: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    slot: Option<u32>,
    /// Its place among an airport's placements.
    #[serde(skip_serializing_if = "Option::is_none")]
    placement: Option<usize>,
    line: u32,
    kind: DrawKind,
    lod: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    offset: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    count: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    name: Option<&'a str>,
    visible: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    light_level: Option<f32>,
    /// Of a light, emitter or marker, after animation.
    #[serde(skip_serializing_if = "Option::is_none")]
    position: Option<[f32; 3]>,
    matrix: [f32; 16],
}

impl<'a> JsonDraw<'a> {
    fn new(
        member: &'a Member,
        placement: Option<usize>,
        draw: &Draw<'a>,
        posed: PosedDraw,
    ) -> Self {
        let statement = draw.statement();
        let whole = |name| Some(statement.argument(name)?.value.number()? as u32);
        Self {
            object: member.label(),
            slot: member.attachment().map(|attachment| attachment.slot),
            placement,
            line: statement.line(),
            kind: draw.kind(),
            lod: draw.lod(),
            offset: whole("offset"),
            count: whole("count"),
            name: statement.argument("name").and_then(|name| name.value.text()),
            visible: posed.visible,
            light_level: posed.light_level,
            position: draw.position().map(|point| posed.matrix.transform_point3(point).into()),
            // Adding 0 turns -0 into 0.
            matrix: posed.matrix.to_cols_array().map(|entry| entry + 0.0),
        }
    }

    /// Every draw of a scene that is drawn at `distance`.
    pub(super) fn all(scene: &'a Scene, distance: Option<f64>) -> Vec<Self> {
        let mut all = Vec::new();
        let mut placements = 0..;
        for member in scene.members() {
            for copy in 0..member.copy_count() {
                let is_scenery = member.is_placed() && member.attachment().is_none();
                let placement = is_scenery.then(|| placements.next()).flatten();
                for (draw, posed) in member.draws_of(copy) {
                    if distance.is_none_or(|distance| draw.is_drawn_at(distance)) {
                        all.push(Self::new(member, placement, &draw, posed));
                    }
                }
            }
        }
        all
    }
}

impl EvalArgs {
    pub(super) fn run(&self, out: &mut Output) -> Result<Status, Abort> {
        if self.distance.is_some_and(|distance| distance.is_nan() || distance < 0.0) {
            return Err(Abort::usage("--distance must be 0 or more"));
        }
        let (mut scene, status) = self.source.open(&self.more, &self.systems)?;
        let rest = scene.members().to_vec();
        if let Some(clip) = &self.clip {
            scene.play_clip(clip, Cycle::Once)?;
        }
        let mut playback = systems::open(scene, &self.values.add_to(self.systems.to_feeds()))?;
        self.pose(&mut playback)?;
        let scene = playback.scene();
        match self.format {
            OutputFormat::Text if scene.airport().is_some() => self.print_placements(scene, out)?,
            OutputFormat::Text => self.print(scene, &rest, playback.is_started, out)?,
            OutputFormat::Json => out.json(JsonPose {
                origin: scene.airport().map(|airport| airport.plane.origin.into()),
                placements: scene.airport().map(|_| scene.placements().collect()),
                draws: JsonDraw::all(scene, self.distance),
                bounds: scene.bounds(self.distance).map(Corners::from),
                character: JsonCharacter::of(scene),
                skinned: if self.vertices { scene.rig().map(Skinned::all) } else { None },
            })?,
        }
        Ok(self.systems.report(status))
    }

    fn pose(&self, playback: &mut Playback) -> Result<(), Abort> {
        let rig = playback.scene().rig();
        let is_played =
            rig.is_some() || playback.is_started || playback.scene().airport().is_some();
        if self.vertices && rig.is_none() || self.time.is_some() && !is_played {
            return Err(Abort::usage(
                "--time and --vertices are for a model or a rig, and --time also goes with --scripts or --state; `objanim run` plays an object",
            ));
        }
        if self.time.is_some() && rig.is_some_and(|rig| rig.is_bare) && self.clip.is_none() {
            return Err(Abort::usage("--time needs a --clip; `objanim info` lists them"));
        }
        if is_played {
            playback.play_to(self.time.unwrap_or(playback.still_time()))?;
        } else {
            playback.scene_mut().update();
        }
        Ok(())
    }

    /// Those that have values of their own come first.
    fn print_placements(&self, scene: &Scene, out: &mut Output) -> io::Result<()> {
        let mut placements = Vec::from_iter(scene.placements());
        let objects = plural(placements.chunk_by(|a, b| a.member == b.member).count(), "object");
        let boxes = placements.iter().filter(|placement| !placement.found).count();
        let count = plural(placements.len(), "placement");
        out.line(format_args!(
            "{}: {count} of {objects}; {boxes} not found",
            scene.path().display()
        ))?;
        placements.sort_by_key(|placement| (placement.values.is_empty(), !placement.found));
        let rows = placements.iter().map(
            |Placement { object, found, longitude, latitude, heading, values, .. }| {
                let values = values.iter().filter(|(_, value)| **value != 0.0);
                let values = Vec::from_iter(
                    values.map(|(name, value)| format!("{name}={}", rounded(*value, 2))),
                );
                let [longitude, latitude] =
                    [longitude, latitude].map(|degrees| format!("{degrees:.6}"));
                row![
                    object,
                    longitude,
                    latitude,
                    format!("{:.1}°", (heading * 10.0).round() % 3600.0 / 10.0),
                    if *found { "" } else { "not found" },
                    values.join(" ")
                ]
            },
        );
        table("object|>longitude|>latitude|>heading|file|own values", rows)
            .print_start(self.all, out)
    }

    fn print(
        &self,
        scene: &Scene,
        rest: &[Member],
        is_started: bool,
        out: &mut Output,
    ) -> io::Result<()> {
        let keep =
            |draw: &Draw<'_>| self.distance.is_none_or(|distance| draw.is_drawn_at(distance));
        let mut changes = Vec::new();
        for (member, rest) in scene.members().iter().zip(rest) {
            for change in member.changes(rest, scene.registry(), keep) {
                changes.push((member, change));
            }
        }
        let moved = changes.iter().filter(|(_, change)| change.has_moved()).count();
        let hidden = changes.iter().filter(|(_, change)| !change.visible).count();
        let joints =
            scene.rig().map(|rig| plural(rig.seen_in(rig.view()).matrices().len(), "joint"));
        let draws = (!rest.is_empty()).then(|| {
            let draws = plural(scene.draws(self.distance).count(), "draw");
            format!("{draws}; {} moved from rest, {hidden} hidden", plural(moved, "part"))
        });
        let counts: Vec<_> = joints.into_iter().chain(draws).collect();
        out.line(format_args!("{}: {}", scene.path().display(), counts.join(", ")))?;
        if let Some(rig) = scene.rig() {
            character::print_pose(rig, self.all, out)?;
        }
        // What the values changed comes before what is hidden at rest too.
        changes.sort_by_key(|(_, change)| {
            !change.has_moved()
                && change.visible == change.visible_at_rest
                && change.light_level.is_none()
        });
        table("object|line|>moved|>turned|by|state", changes.iter().map(describe))
            .print_start(self.all, out)?;
        let whole = scene
            .members()
            .iter()
            .filter(|member| member.is_hidden())
            .filter_map(Member::attachment);
        let whole = whole.map(|attachment| {
            let role = attachment.never_drawn_as().map(|role| format!("being {role}"));
            let dataref = attachment.hidden_by.as_ref().map(|(dataref, _)| dataref.clone());
            row![attachment.file, role.or(dataref).unwrap_or_default()]
        });
        table("hidden object|by", whole).print(out)?;
        if self.values.is_empty()
            && !is_started
            && self.time.is_none()
            && scene.registry().wanted().next().is_some()
        {
            out.line("")?;
            out.line(
                "Every dataref is 0. Give values with --set; `objanim info` lists the names.",
            )?;
        }
        Ok(())
    }
}

fn describe((member, change): &(&Member, ChangedPart<'_>)) -> Vec<String> {
    let [first, last] = change.lines;
    let if_moved = |text: String| if change.has_moved() { text } else { String::new() };
    let by = change.causes.switched_by.map(|switch| {
        format!(" by line {}, {}", switch.statement().line(), switch.dataref().unwrap_or("always"))
    });
    let state = match (change.visible, change.visible_at_rest, change.light_level) {
        (false, ..) => format!("hidden{}", by.unwrap_or_default()),
        (true, false, _) => format!("shown{}", by.unwrap_or_default()),
        (true, true, Some(level)) => format!("light level {}", rounded(level.into(), 3)),
        (true, true, None) => {
            change.causes.overshoot.map(|overshoot| overshoot.to_string()).unwrap_or_default()
        }
    };
    vec![
        member.label().unwrap_or_default().into(),
        if first == last { first.to_string() } else { format!("{first}-{last}") },
        if_moved(format!("{:.4} m", change.diff.metres)),
        if_moved(format!("{:.2}°", change.diff.degrees)),
        if_moved(
            change.causes.moved_by.and_then(|mover| mover.dataref()).unwrap_or_default().into(),
        ),
        state,
    ]
}
