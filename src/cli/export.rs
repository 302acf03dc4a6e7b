//! `objanim export`

use std::io::Write;
use std::path::PathBuf;

use super::feeds::FeedArgs;
use super::output::{self, Output, OutputFormat};
use super::source::SceneArgs;
use super::{Abort, Status, within};
use crate::Severity;
use crate::base::text;
use crate::tools::export::{BakeOptions, Method, Options, Report, convert_with};

/// Write an object or an aircraft as animated glTF and back, a character as OBJ8, or a text plugin as an XLua module
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  objanim export objs/landing_gear.obj -o gear.glb
  objanim export gear.glb -o gear.obj
  objanim export objs/crew_scarf.toml -o scarf.glb --timeline objs/crew.csv
  objanim export objs/crew.glb -o walker.obj --clip Walk
  objanim export objs/crew_pilot.toml -o pilot.obj --dataref sim/cockpit2/controls/yoke_roll_ratio")]
pub(super) struct ExportArgs {
    #[command(flatten)]
    source: SceneArgs,

    /// The file to write: a .glb, a .obj to rebuild an exported object or to bake a character, or a .lua for a text plugin
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,

    /// Replace files that are not unchanged outputs of an earlier export
    #[arg(long)]
    force: bool,

    #[command(flatten)]
    feeds: FeedArgs,

    /// Bake a run of this length [default: that of the timeline or clip, or one cycle of the rig]
    #[arg(long, value_parser = within(0.001, 1e6))]
    seconds: Option<f64>,

    /// GLB: the time at which an aircraft with scripts or a state is taken [default: 1 with scripts, otherwise 0]
    #[arg(long, value_name = "SECONDS", value_parser = within(0.0, 1e9), conflicts_with = "seconds")]
    time: Option<f64>,

    /// GLB: frames a second of a run [default: 60]
    #[arg(long, value_parser = within(0.001, 1e4))]
    fps: Option<f64>,

    /// GLB: export the LODs of this distance [default: the nearest]
    #[arg(long, value_name = "METRES", value_parser = within(0.0, f64::MAX))]
    distance: Option<f64>,

    /// GLB: also embed the textures that lie outside the aircraft or the pack
    #[arg(long)]
    outside_textures: bool,

    /// OBJ8: the dataref that plays the animation; NAME=FROM..TO sets its range [default: the dataref that the clip is named after, or else the simulator's clock]
    #[arg(long, value_name = "NAME")]
    dataref: Option<String>,
    /// OBJ8: bake once for each value of this dataref, which then picks what is shown; NAME=1,2,3 lists the values [default: the whole numbers of its span]
    #[arg(long, value_name = "NAME")]
    pick: Vec<String>,
    /// OBJ8: also write what plays the --dataref: an XLua module (.lua) or a text plugin (.toml); or add it to a sam.xml
    #[arg(long, value_name = "FILE")]
    driver: Option<PathBuf>,

    /// OBJ8: give each joint datarefs of its own under this prefix, for a plugin to play the character
    #[arg(long, value_name = "PREFIX")]
    joint_datarefs: Option<String>,

    /// OBJ8: what happens past the range [default: loop on the clock, and otherwise clamp]
    #[arg(long, value_enum)]
    ends: Option<Ends>,

    /// OBJ8: how far a joint may be out of place, so that fewer keys are needed [default: 1]
    #[arg(long, value_name = "MM", value_parser = within(0.001, 1e6))]
    tolerance: Option<f64>,

    /// OBJ8: how the skin is made [default: the first of these that is near enough]
    #[arg(long, value_enum)]
    method: Option<Method>,

    /// OBJ8: the most frames of a flipbook [default: 30 for each second]
    #[arg(long, value_parser = clap::value_parser!(u16).range(1..=2000))]
    frames: Option<u16>,

    /// OBJ8: write no levels of detail
    #[arg(long)]
    no_lods: bool,

    /// OBJ8: about the largest size of a flipbook, or of the shapes [default: 20]
    #[arg(long, value_parser = within(0.001, 2000.0))]
    megabytes: Option<f64>,

    /// OBJ8: multiply the character's size, such as by 0.01 for centimetres
    #[arg(long, value_parser = within(1e-6, 1e6))]
    scale: Option<f64>,

    /// OBJ8: turn the character clockwise, seen from above; 180 makes a glTF model face forward
    #[arg(long, value_name = "DEGREES", value_parser = within(-360.0, 360.0), allow_negative_numbers = true)]
    heading: Option<f64>,

    /// The report as text for people, or as JSON
    #[arg(long, value_enum, default_value_t)]
    format: OutputFormat,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Ends {
    Loop,
    Clamp,
}

impl ExportArgs {
    pub(super) fn run(&self, out: &mut Output) -> Result<Status, Abort> {
        let options = Options {
            feeds: self.feeds.to_feeds(),
            settings: self.source.without.settings(),
            airport: self.source.airport.to_options(&self.feeds.systems),
            seconds: self.seconds,
            time: self.time,
            fps: self.fps,
            distance: self.distance,
            outside_textures: self.outside_textures,
            force: self.force,
            bake: BakeOptions {
                dataref: self.dataref.clone(),
                picks: self.pick.clone(),
                driver: self.driver.clone(),
                loops: self.ends.map(|ends| ends == Ends::Loop),
                tolerance: self.tolerance.map(|millimetres| millimetres / 1000.0),
                method: self.method,
                frames: self.frames.map(usize::from),
                megabytes: self.megabytes,
                no_lods: self.no_lods,
                scale: self.scale,
                heading: self.heading,
                joint_datarefs: self.joint_datarefs.clone(),
            },
        };
        let mut status = Status::Fine;
        let report = convert_with(&self.source.file, &self.output, &options, || {
            let scene;
            (scene, status) = self.source.open(&[], &self.feeds.systems)?;
            Ok(scene)
        })?;
        output::tell_some(Severity::Warning, &report.warnings);
        self.print(&report, out)?;
        Ok(self.feeds.systems.report(status))
    }

    fn print(&self, report: &Report, out: &mut Output) -> std::io::Result<()> {
        if self.format == OutputFormat::Json {
            return out.json(report);
        }
        let counts = report.counts.iter().map(|(name, count)| format!("{name} {count}"));
        out.line(format_args!("{}: {}", self.output.display(), text::listed(counts)))?;
        report.texture.iter().try_for_each(|path| out.line(format_args!("Its texture: {path}")))?;
        match report.method {
            Some(Method::Rigid) => out.line("It is baked as rigid pieces.")?,
            Some(Method::Shapes) => out.line("It is baked as pieces with several shapes.")?,
            Some(Method::Flipbook) => out.line("It is baked as a flipbook.")?,
            None => {}
        }
        for (name, error) in &report.errors_mm {
            let label = match *name {
                "joints" if report.method == Some(Method::Flipbook) => continue,
                "loop" => "Jump where the loop starts again".into(),
                "rigid" | "flipbook" => format!("Error of the skin with --method {name}"),
                _ => format!("Largest error of the {name}"),
            };
            out.line(format_args!("{label}: {error} mm"))?;
        }
        for lod in &report.lods {
            out.line(format_args!("LOD {lod}"))?;
        }
        if !report.left_out.is_empty() {
            writeln!(out, "\nNot carried over whole:")?;
        }
        report.left_out.iter().try_for_each(|loss| out.line(format_args!("- {loss}")))
    }
}
