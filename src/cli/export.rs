//! `objanim export`

use std::io::Write;
use std::path::PathBuf;

use super::feeds::Feeds;
use super::output::{Format, Output};
use super::source::Source;
use super::values::{name_and_range, read_names, warn_if_unread};
use super::{Failure, Status, spare_inputs, within};
use crate::dataref::Name;
use crate::drawing::Drawing;
use crate::export::{self, Bake, Drive, Motion, Report};
use crate::file::{self, AtomicFile};
use crate::scene::{Playback, Scene};
use crate::spelling::Speller;
use crate::{Error, text};

const CLOCK: &str = "sim/time/total_running_time_sec";
/// The most frames of a run in a GLB.
const LONGEST: f64 = 1e6;

/// Write an object or an aircraft as animated glTF, or bake a character to OBJ8
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  objanim export objs/landing_gear.obj -o gear.glb
  objanim export objs/crew_scarf.toml -o scarf.glb --timeline objs/crew.csv
  objanim export objs/crew.glb -o walker.obj --clip Walk
  objanim export objs/crew_pilot.toml -o pilot.obj --dataref sim/cockpit2/controls/yoke_roll_ratio")]
pub(super) struct Export {
    #[command(flatten)]
    source: Source,

    /// A .glb, or for a model or a rig a .obj
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,

    #[command(flatten)]
    feeds: Feeds,

    /// Bake a run of this length [default: that of the timeline or clip, or one cycle of the rig]
    #[arg(long, value_parser = within(0.001, 1e6))]
    seconds: Option<f64>,

    /// GLB: frames a second of a run [default: 60]
    #[arg(long, value_parser = within(0.001, 1e4))]
    fps: Option<f64>,

    /// GLB: export the LODs of this distance [default: the nearest]
    #[arg(long, value_name = "METRES", value_parser = within(0.0, f64::MAX))]
    distance: Option<f64>,

    /// OBJ8: the dataref to key on, perhaps as NAME=FROM..TO [default: the simulator's clock]
    #[arg(long, value_name = "NAME")]
    dataref: Option<String>,

    /// OBJ8: what happens past the range [default: loop on the clock, and otherwise clamp]
    #[arg(long, value_enum)]
    ends: Option<Ends>,

    /// OBJ8: how far joints may be off to save keys [default: 1]
    #[arg(long, value_name = "MM", value_parser = within(0.001, 1e6))]
    tolerance: Option<f64>,

    /// The report as text for people, or as JSON
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Ends {
    Loop,
    Clamp,
}

impl Export {
    pub(super) fn run(&self, out: &mut Output) -> Result<Status, Failure> {
        let is_glb = file::has_extension(&self.output, "glb");
        let for_obj = self.dataref.is_some() || self.ends.is_some() || self.tolerance.is_some();
        let refusal = match is_glb {
            true => for_obj.then_some("--dataref, --ends and --tolerance are for a .obj"),
            false if !file::has_extension(&self.output, "obj") => {
                Some("the output must end in .glb or .obj")
            }
            false if !Scene::is_character(&self.source.file) => {
                Some("only a model or a rig can be exported to .obj")
            }
            false => (self.fps.is_some() || self.distance.is_some())
                .then_some("--fps and --distance are for a .glb"),
        };
        refusal.map_or(Ok(()), |it| Err(Failure::Usage(it.into())))?;

        let (scene, status) = self.source.open()?;
        let drawing = Drawing::new(&scene);
        let inputs = scene
            .paths()
            .chain(self.feeds.files())
            .chain(drawing.textures.iter().map(|it| it.name()));
        let inputs: Vec<_> = inputs.collect();
        [&self.output, &self.texture()]
            .into_iter()
            .take(if is_glb { 1 } else { 2 })
            .try_for_each(|it| spare_inputs(it, inputs.iter().copied()))?;
        let (mut playback, length) = self.feeds.start(scene, true)?;
        let rest = playback.scene().clone();
        playback.step(0.0)?;
        let period = playback.scene().rig().and_then(|it| it.period());
        let seconds = self.seconds.or(length).or(period).filter(|it| *it > 0.0).unwrap_or(10.0);

        let mut file_out = AtomicFile::new(&self.output)?;
        let report = match is_glb {
            true => self.glb(&mut playback, &drawing, seconds, &mut file_out),
            false => self.obj(&rest, &mut playback, &drawing, seconds, &mut file_out),
        };
        let report = report.map_err(|failure| failure.into_error().in_file(&self.output))?;
        file_out.finish()?;
        self.print(&report, out)?;
        Ok(status)
    }

    fn glb(
        &self,
        playback: &mut Playback,
        drawing: &Drawing,
        seconds: f64,
        file_out: &mut AtomicFile,
    ) -> Result<Report, Failure> {
        let is_run =
            self.seconds.is_some() || self.feeds.is_timed() || playback.scene().rig().is_some();
        let fps = self.fps.unwrap_or(60.0);
        if is_run && seconds * fps > LONGEST {
            return Err(Failure::Usage(format!(
                "a run may have {LONGEST} frames; lower --seconds or --fps"
            )));
        }
        let motion = if is_run { Motion::Run(seconds, fps) } else { Motion::Sweeps };
        Ok(export::to_glb(
            playback,
            drawing,
            self.distance.unwrap_or_else(|| drawing.nearest()),
            motion,
            file_out,
        )?)
    }

    /// Beside the object. OBJ8 ends a name at a blank or a `#`, and splits it at a `:`.
    fn texture(&self) -> PathBuf {
        let stem = self.output.file_stem().unwrap_or_default().to_string_lossy();
        self.output.with_file_name(
            stem.replace(
                |it: char| it.is_whitespace() || it.is_control() || "#:\\".contains(it),
                "_",
            ) + "_baked.png",
        )
    }

    fn obj(
        &self,
        rest: &Scene,
        playback: &mut Playback,
        drawing: &Drawing,
        seconds: f64,
        file_out: &mut AtomicFile,
    ) -> Result<Report, Failure> {
        let usage = |cause: &str| Failure::Usage(format!("--dataref: {cause}"));
        let (name, range) =
            name_and_range(self.dataref.as_deref().unwrap_or(CLOCK)).map_err(usage)?;
        Name::flaw(name.strip_prefix("CMND=").unwrap_or(name))
            .map_or(Ok(()), |flaw| Err(usage(flaw)))?;
        let read = rest
            .registry()
            .find(name)
            .filter(|_| name != CLOCK)
            .and_then(|slot| Some((slot, *rest.spans().get(&slot)?)));
        if read.is_none() && name != CLOCK {
            let speller: Speller = read_names(rest.registry()).collect();
            speller.within(name, 2).inspect(|_| warn_if_unread(name, rest.registry(), &speller));
        }
        let range = range
            .or(read.map(|it| it.1))
            .unwrap_or([0.0, if name == CLOCK { seconds } else { 1.0 }]);
        let loops = self.ends.map_or(name == CLOCK, |it| it == Ends::Loop);
        if (range[1] - range[0]).abs() < 1e-3 || loops && (range[0] != 0.0 || range[1] < 0.0) {
            return Err(usage(
                "a range must be at least 0.001 wide, and one that loops must rise from 0",
            ));
        }
        let bake = Bake {
            drive: read.map_or(Drive::Time(seconds), |(slot, _)| Drive::Dataref(slot, range)),
            dataref: name.into(),
            range,
            loops,
            tolerance: self.tolerance.unwrap_or(1.0) / 1000.0,
            texture: self.texture().file_name().unwrap_or_default().to_string_lossy().into(),
        };
        let (object, image, report) = bake.run(rest, playback, drawing)?;
        object.write(&mut *file_out).and_then(|()| file_out.flush()).map_err(Error::from)?;
        let image_writer =
            crate::render::ImageWriter { size: image.dimensions().into(), frames: 1, fps: 1.0 };
        image_writer.save([image].into_iter(), &self.texture())?;
        Ok(Report { texture: Some(self.texture().display().to_string()), ..report })
    }

    fn print(&self, report: &Report, out: &mut Output) -> std::io::Result<()> {
        if self.format == Format::Json {
            return out.json(report);
        }
        let counts = report.counts.iter().map(|(name, count)| format!("{name} {count}"));
        out.line(format_args!("{}: {}", self.output.display(), text::listed(counts)))?;
        report.texture.iter().try_for_each(|it| out.line(format_args!("Its texture: {it}")))?;
        for (name, error) in &report.errors_mm {
            let label = if *name == "loop" {
                "Jump where the loop starts again".into()
            } else {
                format!("Largest error of the {name}")
            };
            out.line(format_args!("{label}: {error} mm"))?;
        }
        if !report.left_out.is_empty() {
            writeln!(out, "\nNot carried over whole:")?;
        }
        report.left_out.iter().try_for_each(|it| out.line(format_args!("- {it}")))
    }
}
