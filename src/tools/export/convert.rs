//! Which conversion a user asks for, and with which options.

use std::path::{Path, PathBuf};

use super::glb::{self, ClipSource};
use super::{BakeOptions, Report, rebuild};
use crate::Error;
use crate::base::file::{self, has_any_extension, has_extension};
use crate::drawing::Drawing;
use crate::formats::gltf;
use crate::obj8::Settings;
use crate::project::Roots;
use crate::project::gate::{Fence, Gate, OutputKind};
use crate::scene::{AirportOptions, Scene};
use crate::sim::plugin::TextPlugin;
use crate::sim::{Feeds, Playback, USUAL_FPS};

/// The most frames of a run in a GLB.
const MOST_FRAMES: f64 = 1e6;

/// What [`convert`] exports. Each field is a flag of the command, and `None` gives its default.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Options {
    /// The values that datarefs are held at, and what plays the scene.
    pub feeds: Feeds,
    /// What `IF` lines test.
    pub settings: Settings,
    /// For a `.dsf` or a scenery pack.
    pub airport: AirportOptions,
    /// The length of the run that is baked.
    pub seconds: Option<f64>,
    /// For a `.glb`, the moment at which an aircraft that is not played is taken.
    pub time: Option<f64>,
    /// For a `.glb`, the frames a second of a run.
    pub fps: Option<f64>,
    /// For a `.glb`, the LODs of this distance are exported, in metres.
    pub distance: Option<f64>,
    /// For a `.glb`, whether to embed textures that lie outside the aircraft or the pack.
    pub outside_textures: bool,
    /// For a character that becomes a `.obj`.
    pub bake: BakeOptions,
    /// Whether to replace a file that is not an unchanged output of an earlier export.
    pub force: bool,
}

/// Converts a file as `objanim export` does. The output's extension says into what: `.glb`, `.obj`
/// or `.lua`. The output is written completely or not at all.
///
/// ```
/// # let folder = tempfile::tempdir()?;
/// # let output = folder.path().join("gear.glb");
/// let report = objanim::export::convert("objs/landing_gear.obj", &output, &Default::default())?;
/// assert!(report.warnings.is_empty() && output.is_file());
/// # Ok::<(), objanim::Error>(())
/// ```
pub fn convert(
    input: impl AsRef<Path>,
    output: impl AsRef<Path>,
    options: &Options,
) -> Result<Report, Error> {
    let mut errors = Vec::new();
    let mut report = convert_with(input.as_ref(), output.as_ref(), options, || {
        let scene = Scene::open_with(&input, &options.settings, &options.airport)?;
        errors.extend(scene.errors().map(|error| error.to_string()));
        Ok(scene)
    })?;
    report.warnings.splice(..0, errors);
    Ok(report)
}

/// `open` loads the input, if that is to be a scene.
pub(crate) fn convert_with(
    input: &Path,
    output: &Path,
    options: &Options,
    open: impl FnOnce() -> Result<Scene, Error>,
) -> Result<Report, Error> {
    let gate = Gate::new(options.force).reading([input]);
    if has_extension(output, "lua") {
        return plugin_to_xlua(input, output, &gate);
    }
    if let Some(cause) = options.refusal(input, output) {
        return Err(Error::usage(cause));
    }
    let is_glb = has_extension(output, "glb");
    // A GLB that we exported turns back into its object, unless the options ask for a bake.
    let asks_for_bake = options.has_bake_options() || options.is_played();
    if !is_glb
        && !asks_for_bake
        && gltf::is_model(input)
        && let Some(report) = rebuild::rebuild(input, output, &gate)?
    {
        return Ok(report);
    }
    let mut scene = open()?;
    let had_first_person = scene.rig_mut().is_some_and(|rig| rig.remove_first_person());
    let mut report = if is_glb {
        options.write_glb(scene, output)?
    } else {
        options.write_bake(scene, output)?
    };
    report.left_out.extend(had_first_person.then(|| "The first-person skeleton".into()));
    Ok(report)
}

impl Options {
    /// Why they do not suit the input or the output, if they do not.
    fn refusal(&self, input: &Path, output: &Path) -> Option<&'static str> {
        let is_outside = |number: Option<f64>, min, max| {
            number.is_some_and(|number| !(min..=max).contains(&number))
        };
        if is_outside(self.seconds, 1e-3, 1e6) {
            Some("a run lasts from 0.001 to a million seconds")
        } else if is_outside(self.fps, 1e-3, 1e4) || is_outside(self.time, 0.0, 1e9) {
            Some("the frame rate must be from 0.001 to 10,000, and the time from 0 to a billion")
        } else if has_extension(output, "glb") {
            self.has_bake_options().then_some(
                "--dataref, --ends, --tolerance and the other options of a bake are for a .obj",
            )
        } else if !has_extension(output, "obj") {
            Some("the output must end in .glb or .obj, or in .lua for a text plugin")
        } else if !Scene::is_character(input) {
            Some("only a model or a rig can be exported to .obj")
        } else if self.fps.is_some() || self.distance.is_some() {
            Some("--fps and --distance are for a .glb")
        } else {
            self.bake.refusal()
        }
    }

    fn has_bake_options(&self) -> bool {
        self.bake != BakeOptions::default()
    }

    fn is_played(&self) -> bool {
        self.seconds.is_some() || self.feeds.is_timed()
    }

    pub(super) fn gate(&self, scene: &Scene, drawing: &Drawing) -> Gate {
        Gate::new(self.force).reading(drawing.inputs(scene)).reading(self.feeds.files())
    }

    /// Plays the frame at time 0, and returns how many seconds are to be exported.
    pub(super) fn first_frame(&self, playback: &mut Playback) -> Result<f64, Error> {
        playback.step(0.0)?;
        let period = playback.scene().rig().and_then(|rig| rig.period());
        Ok(self
            .seconds
            .or(playback.length)
            .or(period)
            .filter(|&seconds| seconds > 0.0)
            .unwrap_or(10.0))
    }

    fn write_glb(&self, scene: Scene, output: &Path) -> Result<Report, Error> {
        let mut drawing = Drawing::new(&scene);
        let gate = self.gate(&scene, &drawing);
        gate.admit(output, OutputKind::Glb)?;
        let feeds = self.feeds.or_first_clip(&scene);
        let mut playback = Playback::open(scene, &feeds)?;
        let seconds = self.first_frame(&mut playback)?;
        let is_run = self.is_played() || playback.scene().rig().is_some();
        if !is_run {
            playback.play_to(self.time.unwrap_or(playback.still_time()))?;
        }
        let fps = self.fps.unwrap_or(USUAL_FPS);
        if is_run && seconds * fps > MOST_FRAMES {
            return Err(Error::usage(format!(
                "a run may have {MOST_FRAMES} frames; lower --seconds or --fps"
            )));
        }
        let scene = playback.scene();
        let mut exported = scene.own_members().len();
        if scene.airport().is_some() && exported < scene.members().len() {
            (drawing, exported) = (Drawing::new(scene), scene.members().len());
        }
        let clips = if is_run { ClipSource::Run { seconds, fps } } else { ClipSource::Sweeps };
        let fence = (!self.outside_textures).then(|| own_folders(playback.scene()));
        let distance = self.distance.unwrap_or_else(|| drawing.nearest());
        let mut bytes = Vec::new();
        let mut report =
            glb::write(&mut playback, &drawing, distance, clips, fence.as_ref(), &mut bytes)
                .map_err(|error| error.in_file(output))?;
        if exported < playback.scene().members().len() {
            report
                .left_out
                .push("Plugins' instances, except those that an airport has from its start".into());
        }
        gate.write(output, OutputKind::Glb, bytes)?;
        Ok(Report { warnings: playback.news().collect(), ..report })
    }
}

/// The aircraft or the pack that a scene is in, or else its own folder. A rig may join several.
fn own_folders(scene: &Scene) -> Fence {
    if let Some(airport) = scene.airport() {
        return Fence::around(&[airport.root.join(".").canonicalize().unwrap_or_default()]);
    }
    let mut roots = Roots::default();
    let mut folders = Vec::new();
    for path in scene.paths().filter(|path| scene.aircraft().is_none() || *path == scene.path()) {
        let folder = file::in_real_folder(path).parent().map(PathBuf::from).unwrap_or_default();
        folders.push(roots.of(&folder).unwrap_or(folder));
    }
    Fence::around(&folders)
}

/// Writes a text plugin as an XLua module.
fn plugin_to_xlua(input: &Path, output: &Path, gate: &Gate) -> Result<Report, Error> {
    if !has_any_extension(input, &["toml", "xml"]) {
        return Err(Error::usage("only a text plugin or a sam.xml can be exported to .lua"));
    }
    let plugin = TextPlugin::open(input)?;
    gate.write(output, OutputKind::Plugin, plugin.to_xlua()?.into())?;
    let mut report = Report::default();
    report.counts.insert("datarefs", plugin.definitions.len());
    for driven in plugin.definitions.iter().flat_map(|definition| &definition.drives) {
        report.left_out.push(format!(
            "the module does not drive {}, which is X-Plane's own",
            crate::base::text::quote(driven)
        ));
    }
    Ok(report)
}
