//! Scenes to animated glTF and back, and characters to OBJ8.

mod bake;
mod curve;
mod draft;
mod glb;
mod rebuild;
mod report;

use std::io::Write;
use std::path::{Path, PathBuf};

use glam::{Mat4, Vec3};

pub(crate) use self::bake::Method;
use self::bake::{Bake, Drive};
use self::glb::Clips;
pub(crate) use self::report::Report;
use crate::Error;
use crate::dataref::Name;
use crate::drawing::{Drawing, ImageWriter};
use crate::file::{self, AtomicFile};
use crate::plugin::TextPlugin;
use crate::scene::values::{ReadNames, name_and_range};
use crate::scene::{Feeds, Playback, Scene, Warn};

/// The dataref that a bake follows unless it is told another.
const CLOCK: &str = "sim/time/total_running_time_sec";
/// The most frames of a run in a GLB.
const MOST_FRAMES: f64 = 1e6;

/// The frames of a flipbook in each second, or over the span of a dataref.
const FLIPBOOK_RATE: f64 = 30.0;
/// In metres. A character that is larger or smaller was probably made in other units.
const LIKELY_SIZES: std::ops::Range<f32> = 0.05..30.0;

/// An export as a user asks for it. What is `None` gets its default.
pub(crate) struct Job {
    pub(crate) output: PathBuf,
    pub(crate) feeds: Feeds,
    pub(crate) seconds: Option<f64>,
    /// The moment at which an aircraft that is not played is taken.
    pub(crate) time: Option<f64>,
    pub(crate) fps: Option<f64>,
    /// Picks the LODs.
    pub(crate) distance: Option<f64>,
    /// What a bake follows, as `NAME` or `NAME=FROM..TO`.
    pub(crate) dataref: Option<String>,
    /// Whether a bake loops past its range, rather than holding its ends.
    pub(crate) loops: Option<bool>,
    /// How far a baked joint may be off, in metres.
    pub(crate) tolerance: Option<f64>,
    pub(crate) method: Option<Method>,
    /// The most frames of a flipbook, and the most megabytes.
    pub(crate) frames: Option<usize>,
    pub(crate) megabytes: Option<f64>,
    /// What a baked character's size is multiplied by.
    pub(crate) scale: Option<f64>,
    /// The degrees by which it is turned clockwise, seen from above.
    pub(crate) heading: Option<f64>,
}

impl Job {
    /// Refuses options that do not suit the input or the output.
    pub(crate) fn validate(&self, input: &Path) -> Result<(), Error> {
        let refusal = if self.is_glb() {
            self.has_bake_options().then_some(
                "--dataref, --ends, --tolerance and the other options of a bake are for a .obj",
            )
        } else if !file::has_extension(&self.output, "obj") {
            Some("the output must end in .glb or .obj, or in .lua for a text plugin")
        } else if !Scene::is_character(input) {
            Some("only a model or a rig can be exported to .obj")
        } else {
            (self.fps.is_some() || self.distance.is_some())
                .then_some("--fps and --distance are for a .glb")
        };
        refusal.map_or(Ok(()), |cause| Err(Error::usage(cause)))
    }

    /// Turns a GLB that we exported back into its object, unless the options ask for a bake.
    pub(crate) fn rebuild(&self, input: &Path) -> Result<Option<Report>, Error> {
        let is_played =
            self.seconds.is_some() || self.feeds.clip.is_some() || self.feeds.is_timed();
        if self.is_glb() || !crate::gltf::is_model(input) || self.has_bake_options() || is_played {
            return Ok(None);
        }
        rebuild::rebuild(input, &self.output)
    }

    fn has_bake_options(&self) -> bool {
        let numbers = [self.tolerance, self.megabytes, self.scale, self.heading];
        self.dataref.is_some()
            || self.loops.is_some()
            || self.method.is_some()
            || self.frames.is_some()
            || numbers.iter().any(Option::is_some)
    }

    fn is_glb(&self) -> bool {
        file::has_extension(&self.output, "glb")
    }

    pub(crate) fn run(&self, mut scene: Scene, warn: Warn<'_>) -> Result<Report, Error> {
        if self.scale.is_some() || self.heading.is_some() {
            let turn = Mat4::from_rotation_y(-self.heading.unwrap_or(0.0).to_radians() as f32);
            scene.transform_character(
                turn * Mat4::from_scale(Vec3::splat(self.scale.unwrap_or(1.0) as f32)),
            );
        }
        let drawing = Drawing::new(&scene);
        let textures = drawing.textures.iter().map(|texture| texture.name());
        let inputs: Vec<_> = scene.paths().chain(self.feeds.files()).chain(textures).collect();
        file::protect_inputs(&self.output, inputs.iter().copied())?;
        if !self.is_glb() {
            file::protect_inputs(&self.texture_path(), inputs)?;
        }

        let (mut playback, length) = self.feeds.start(scene, true, warn)?;
        let rest = playback.scene().clone();
        playback.step(0.0)?;
        let period = playback.scene().rig().and_then(|rig| rig.period());
        let seconds =
            self.seconds.or(length).or(period).filter(|&seconds| seconds > 0.0).unwrap_or(10.0);

        let mut output = AtomicFile::new(&self.output)?;
        let report = if self.is_glb() {
            self.write_glb(&mut playback, &drawing, seconds, &mut output)
        } else {
            warn_of_size(playback.scene(), &drawing, warn);
            let bake = self.plan_bake(&rest, seconds, warn)?;
            self.write_bake(&bake, &rest, &mut playback, &drawing, &mut output)
        };
        let report = report.map_err(|error| error.in_file(&self.output))?;
        output.commit()?;
        Ok(report)
    }

    fn write_glb(
        &self,
        playback: &mut Playback,
        drawing: &Drawing,
        seconds: f64,
        output: &mut AtomicFile,
    ) -> Result<Report, Error> {
        let is_run =
            self.seconds.is_some() || self.feeds.is_timed() || playback.scene().rig().is_some();
        if !is_run {
            playback.play_to(self.time.unwrap_or(playback.still_time()))?;
        }
        let fps = self.fps.unwrap_or(60.0);
        if is_run && seconds * fps > MOST_FRAMES {
            return Err(Error::usage(format!(
                "a run may have {MOST_FRAMES} frames; lower --seconds or --fps"
            )));
        }
        let clips = if is_run { Clips::Run { seconds, fps } } else { Clips::Sweeps };
        glb::write(
            playback,
            drawing,
            self.distance.unwrap_or_else(|| drawing.nearest()),
            clips,
            output,
        )
    }

    /// Beside the object. OBJ8 ends a name at a blank or a `#`, and splits it at a `:`.
    fn texture_path(&self) -> PathBuf {
        let stem = self.output.file_stem().unwrap_or_default().to_string_lossy();
        let is_unsafe =
            |letter: char| letter.is_whitespace() || letter.is_control() || "#:\\".contains(letter);
        self.output.with_file_name(stem.replace(is_unsafe, "_") + "_baked.png")
    }

    /// A dataref that the rig reads is swept. Any other stands for the time of a run.
    fn plan_bake(&self, rest: &Scene, seconds: f64, warn: Warn<'_>) -> Result<Bake, Error> {
        let refuse = |cause: &str| Err(Error::usage(format!("--dataref: {cause}")));
        let (name, range) = name_and_range(self.dataref.as_deref().unwrap_or(CLOCK), "--dataref")?;
        if let Some(flaw) = Name::flaw(name.strip_prefix("CMND=").unwrap_or(name)) {
            return refuse(flaw);
        }
        let is_clock = name == CLOCK;
        let read_names = ReadNames::new(rest.registry());
        if !is_clock && read_names.is_slip(name, 2) {
            read_names.warn_if_unread(name, warn);
        }
        let swept = rest.registry().find(name).filter(|_| !is_clock && read_names.contains(name));
        let range = range.unwrap_or_else(|| match swept {
            Some(slot) => rest.spans().get(slot),
            None => [0.0, if is_clock { seconds } else { 1.0 }],
        });
        let loops = self.loops.unwrap_or(is_clock);
        if (range[1] - range[0]).abs() < 1e-3 || loops && (range[0] != 0.0 || range[1] < 0.0) {
            return refuse(
                "a range must be at least 0.001 wide, and one that loops must rise from 0",
            );
        }
        let frames = if swept.is_some() { FLIPBOOK_RATE } else { (seconds * FLIPBOOK_RATE).ceil() };
        Ok(Bake {
            method: self.method,
            frames: self.frames.unwrap_or(frames as usize),
            most_bytes: (self.megabytes.unwrap_or(20.0) * 1e6) as usize,
            drive: swept.map_or(Drive::Time(seconds), |slot| Drive::Dataref(slot, range)),
            dataref: name.into(),
            range,
            loops,
            tolerance: self.tolerance.unwrap_or(1e-3),
            texture: self.texture_path().file_name().unwrap_or_default().to_string_lossy().into(),
        })
    }

    fn write_bake(
        &self,
        bake: &Bake,
        rest: &Scene,
        playback: &mut Playback,
        drawing: &Drawing,
        output: &mut AtomicFile,
    ) -> Result<Report, Error> {
        let (object, image, report) = bake.run(rest, playback, drawing)?;
        object.write(&mut *output)?;
        output.flush()?;
        let path = self.texture_path();
        ImageWriter { size: image.dimensions().into(), frames: 1, fps: 1.0 }
            .save([image].into_iter(), &path)?;
        Ok(Report { texture: Some(path.display().to_string()), ..report })
    }
}

fn warn_of_size(scene: &Scene, drawing: &Drawing, warn: Warn<'_>) {
    let is_mesh = |&batch: &usize| drawing.batches[batch].origin.member().is_none();
    let meshes = Vec::from_iter((0..drawing.batches.len()).filter(is_mesh));
    let size = drawing
        .bounds(&meshes, &drawing.shot(scene))
        .map(|bounds| (bounds.max - bounds.min).max_element());
    if let Some(size) = size.filter(|size| !LIKELY_SIZES.contains(size)) {
        warn(&format!(
            "the character measures {size:.3} m; if it was made in other units, give --scale"
        ));
    }
}

/// Writes a text plugin as an XLua module.
pub(crate) fn plugin_to_xlua(input: &Path, output: &Path) -> Result<Report, Error> {
    if !["toml", "xml"].iter().any(|extension| file::has_extension(input, extension)) {
        return Err(Error::usage("only a text plugin or a sam.xml can be exported to .lua"));
    }
    file::protect_inputs(output, [input])?;
    let plugin = TextPlugin::open(input)?;
    let mut file = AtomicFile::new(output)?;
    file.write_all(plugin.to_xlua()?.as_bytes())
        .map_err(|error| Error::from(error).in_file(output))?;
    file.commit()?;
    let mut report = Report::default();
    report.counts.insert("datarefs", plugin.definitions.len());
    Ok(report)
}
