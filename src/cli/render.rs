//! `objanim render`

use std::path::{Path, PathBuf};

use indicatif::ProgressBar;
use rayon::prelude::*;

use super::feeds::Feeds;
use super::output::{self, Output};
use super::source::Source;
use super::values::known_slot;
use super::{Failure, Status, within};
use crate::drawing::{Drawing, Shot};
use crate::render::{ImageWriter, Look, Renderer};
use crate::scene::Scene;
use crate::text::plural;
use crate::{Error, ErrorKind, Severity, file};

/// The most frames in one file.
const LONGEST: f64 = 3000.0;

/// Draw a picture, an animation, or a thumbnail for each object in a folder
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  objanim render objs/windmill.obj -o windmill.png --view front-left --size 800x800
  objanim render objs/landing_gear.obj -o gear.gif --sweep 'sim/flightmodel2/gear/deploy_ratio[0]'
  objanim render objs/crew_scarf.toml -o scarf.gif --timeline objs/crew.csv
  objanim render objs -o thumbnails")]
pub(super) struct Render {
    #[command(flatten)]
    source: Source,

    /// A .png or a .gif; for a folder, the folder to fill
    #[arg(short, long, value_name = "PATH")]
    output: PathBuf,

    /// In pixels [default: 1280x720; 640x480 for an animation, 256x256 for thumbnails]
    #[arg(long, value_name = "WxH", value_parser = size)]
    size: Option<[u32; 2]>,

    /// front, back, left, right, top, bottom, front-left and the like, or BEARING,ELEVATION in degrees
    #[arg(long, default_value = "front-left", value_parser = view, allow_hyphen_values = true)]
    view: [f32; 2],

    /// white, black, transparent or #RRGGBB [default: light grey, or dark at night]
    #[arg(long, value_name = "COLOUR", value_parser = color)]
    background: Option<[u8; 4]>,

    /// Darken the day, and show lit textures
    #[arg(long)]
    night: bool,

    /// Draw the LODs of this distance [default: the nearest]
    #[arg(long, value_name = "METRES", value_parser = within(0.0, f64::MAX))]
    distance: Option<f64>,

    /// Animate this dataref over its keys and back, or over NAME=FROM..TO
    #[arg(long, value_name = "NAME")]
    sweep: Option<String>,

    /// Animate for so long [default: 4 for a sweep, or the length of a timeline or a clip]
    #[arg(long, value_parser = within(0.0, 1e9))]
    seconds: Option<f64>,

    /// Start so far into a run or a clip; by itself, it picks the moment of a still
    #[arg(long, value_name = "SECONDS", value_parser = within(0.0, 1e9))]
    time: Option<f64>,

    /// Frames a second
    #[arg(long, default_value_t = 25.0, value_parser = within(0.1, 50.0))]
    fps: f64,

    #[command(flatten)]
    feeds: Feeds,
}

fn size(text: &str) -> Result<[u32; 2], &'static str> {
    let (width, height) = text.split_once(['x', 'X']).unwrap_or((text, text));
    let [width, height] =
        [width, height].map(|it| it.parse().ok().filter(|it| (1..=8192).contains(it)));
    width
        .zip(height)
        .map(Into::into)
        .ok_or("write a width and a height of 1 to 8192, as in 800x600")
}

fn view(text: &str) -> Result<[f32; 2], &'static str> {
    const AROUND: [&str; 8] =
        ["front", "front-right", "right", "back-right", "back", "back-left", "left", "front-left"];
    let named = AROUND
        .iter()
        .position(|it| *it == text)
        .map(|it| [45.0 * it as f32, 20.0 * (it % 2) as f32]);
    let number = |text: &str| text.trim().parse().ok().filter(|it: &f32| it.is_finite());
    let angles = text.split_once(',').and_then(|it| Some([number(it.0)?, number(it.1)?]));
    match text {
        "top" => Ok([180.0, 90.0]),
        "bottom" => Ok([0.0, -90.0]),
        _ => named.or(angles).ok_or("write front, back, left, right, top, bottom, front-left or the like, or two angles as in 30,15"),
    }
}

fn color(text: &str) -> Result<[u8; 4], &'static str> {
    let digits = Some(text.trim_start_matches('#')).filter(|it| it.len() == 6);
    match (text, digits.and_then(|it| u32::from_str_radix(it, 16).ok())) {
        ("white", _) => Ok([255; 4]),
        ("black", _) => Ok([0, 0, 0, 255]),
        ("transparent", _) => Ok([0; 4]),
        (_, rgb) => rgb
            .map(|it| (it << 8 | 255).to_be_bytes())
            .ok_or("write white, black, transparent or #RRGGBB"),
    }
}

impl Render {
    pub(super) fn run(&self, out: &mut Output) -> Result<Status, Failure> {
        if self.source.file.is_dir() {
            return self.thumbnails(out);
        }
        if !["png", "gif"].iter().any(|it| file::has_extension(&self.output, it)) {
            return Err(Failure::Usage("the output must end in .png or .gif".into()));
        }
        let (scene, status) = self.source.open()?;
        let drawing = Drawing::new(&scene);
        let textures = drawing.textures.iter().map(|it| it.name());
        super::spare_inputs(&self.output, scene.paths().chain(self.feeds.files()).chain(textures))?;
        let shots = self.shots(scene, &drawing)?;
        let bar = if shots.len() > 1 {
            output::progress("Drawing", shots.len())
        } else {
            ProgressBar::hidden()
        };
        let problems = self.draw(
            &drawing,
            &shots,
            if shots.len() > 1 { [640, 480] } else { [1280, 720] },
            &self.output,
            &bar,
        );
        bar.finish_and_clear();
        output::tell_some(Severity::Warning, &problems?);
        Ok(status)
    }

    fn shots(&self, scene: Scene, drawing: &Drawing) -> Result<Vec<Shot>, Failure> {
        let sweep = self.sweep.as_deref().map(|it| sweep(it, &scene)).transpose()?;
        let (mut playback, length) = self.feeds.start(scene, !self.is_still())?;
        let start = self.time.unwrap_or(0.0);
        let usual =
            length.map(|it| it - start).or(file::has_extension(&self.output, "gif").then_some(4.0));
        let seconds = self.seconds.or(sweep.map(|_| 4.0)).or(usual.filter(|_| !self.is_still()));
        let frames = (seconds.unwrap_or(0.0) * self.fps).round().max(1.0);
        if frames > LONGEST {
            return Err(Failure::Usage(format!(
                "that is {frames} frames, and the limit is {LONGEST}; lower --seconds or --fps"
            )));
        }
        let shots = (0..frames as u32).map(f64::from).map(|frame| {
            if let Some((slot, [from, to])) = sweep {
                let along = (frame.min(frames - frame) / (frames / 2.0).floor().max(1.0)).min(1.0);
                playback.scene_mut().registry_mut().set(slot, from + (to - from) * along);
            }
            if frame == 0.0 {
                playback.play_to(start)?
            } else {
                playback.step(start + frame / self.fps)?
            }
            Ok(drawing.shot(playback.scene()))
        });
        shots.collect()
    }

    /// A PNG moves only if it is asked to.
    fn is_still(&self) -> bool {
        let is_asked = self.seconds.is_some()
            || self.sweep.is_some()
            || self.feeds.has_timeline() && self.time.is_none();
        !is_asked && !file::has_extension(&self.output, "gif")
    }

    /// Returns what is wrong with the picture.
    fn draw(
        &self,
        drawing: &Drawing,
        shots: &[Shot],
        size: [u32; 2],
        path: &Path,
        bar: &ProgressBar,
    ) -> Result<Vec<Error>, Error> {
        let look = Look {
            size: self.size.unwrap_or(size),
            view: [self.view[0] + drawing.front, self.view[1]],
            background: self.background.unwrap_or(if self.night {
                [10, 13, 22, 255]
            } else {
                [228, 233, 239, 255]
            }),
            is_night: self.night,
            distance: self.distance.unwrap_or_else(|| drawing.nearest()),
        };
        let renderer = Renderer::new(drawing, look, shots);
        let camera = renderer.camera(shots);
        let pictures =
            shots.iter().map(|shot| renderer.picture(shot, &camera)).inspect(|_| bar.inc(1));
        ImageWriter { size: look.size, frames: shots.len(), fps: self.fps }.save(pictures, path)?;
        let is_empty = shots.iter().all(|shot| drawing.seen(shot, look.distance).next().is_none());
        let empty = is_empty.then(|| {
            Error::invalid("nothing can be seen at these values, so the picture is empty")
                .in_file(path)
        });
        Ok(renderer.problems.into_iter().chain(empty).collect())
    }

    fn thumbnails(&self, out: &mut Output) -> Result<Status, Failure> {
        if !self.is_still() || self.time.is_some() || self.feeds.is_timed() {
            return Err(Failure::Usage(
                "a folder gives still thumbnails; name one file to animate it".into(),
            ));
        }
        let (paths, values) = (
            file::find(&self.source.file, |it| file::has_extension(it, "obj"))?,
            self.feeds.values.read()?,
        );
        let bar = output::progress("Drawing", paths.len());
        let thumbnail = |path: &PathBuf| {
            let mut scene = Scene::open(path, &self.source.without.settings())?;
            values.iter().for_each(|(name, value)| scene.registry_mut().set_by_name(name, *value));
            scene.update();
            // The whole name is kept, so that a thumbnail never takes the place of a texture.
            let target = self
                .output
                .join(path.strip_prefix(&self.source.file).unwrap_or(path))
                .with_extension("obj.png");
            target
                .parent()
                .map_or(Ok(()), std::fs::create_dir_all)
                .map_err(|it| Error::from(it).in_file(&target))?;
            let drawing = Drawing::new(&scene);
            self.draw(&drawing, &[drawing.shot(&scene)], [256, 256], &target, &bar)
        };
        let results: Vec<_> = paths.par_iter().with_max_len(1).map(thumbnail).collect();
        bar.finish_and_clear();
        let mut problems: Vec<_> = results.iter().flatten().flatten().cloned().collect();
        problems.dedup();
        output::tell_some(Severity::Warning, &problems);
        let errors: Vec<_> = results
            .iter()
            .filter_map(|it| it.clone().err())
            .filter(|it| it.kind() != ErrorKind::Foreign)
            .collect();
        output::tell_some(Severity::Error, &errors);
        out.line(format_args!(
            "{} in {}",
            plural(results.iter().flatten().count(), "thumbnail"),
            self.output.display()
        ))?;
        Ok(if errors.is_empty() { Status::Fine } else { Status::Faulty })
    }
}

/// Reads `NAME` or `NAME=FROM..TO`.
fn sweep(written: &str, scene: &Scene) -> Result<(crate::dataref::Slot, [f64; 2]), Failure> {
    let (name, range) = super::values::name_and_range(written)
        .map_err(|it| Failure::Usage(format!("--sweep: {it}")))?;
    let slot = known_slot(name, scene.registry())?;
    Ok((slot, range.or(scene.spans().get(&slot).copied()).unwrap_or([0.0, 1.0])))
}
