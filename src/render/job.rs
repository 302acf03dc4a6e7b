//! From what a user asks for to the frames to draw, and the files to write.

use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::{Look, Renderer};
use crate::anim::analysis::span::{Span, lerp};
use crate::dataref::Slot;
use crate::drawing::{Drawing, ImageWriter, Shot};
use crate::obj8::Settings;
use crate::project::Walk;
use crate::scene::arrays;
use crate::scene::values::{known_slots, name_and_range};
use crate::scene::{Feeds, Scene, Warn};
use crate::{Error, file};

/// The most frames in one file.
const MOST_FRAMES: f64 = 3000.0;
/// The length of an animation that nothing else gives a length, in seconds.
const USUAL_LENGTH: f64 = 4.0;

/// Is called after each picture, with the number of pictures in all.
pub(crate) type Progress<'a> = &'a (dyn Fn(usize) + Sync);

/// A picture, an animation or a folder of thumbnails. What is `None` gets its default.
pub(crate) struct Job {
    pub(crate) output: PathBuf,
    /// In pixels.
    pub(crate) size: Option<[u32; 2]>,
    /// The camera's bearing and elevation, in degrees.
    pub(crate) view: [f32; 2],
    pub(crate) background: Option<[u8; 4]>,
    pub(crate) is_night: bool,
    /// Picks the LODs.
    pub(crate) distance: Option<f64>,
    /// `NAME` or `NAME=FROM..TO`
    pub(crate) sweep: Option<String>,
    pub(crate) seconds: Option<f64>,
    /// When a still is taken, or an animation starts.
    pub(crate) time: Option<f64>,
    pub(crate) fps: f64,
    pub(crate) feeds: Feeds,
}

impl Job {
    /// Draws a scene into the output file. Returns what is wrong with the picture.
    pub(crate) fn picture(
        &self,
        scene: Scene,
        warn: Warn<'_>,
        progress: Progress<'_>,
    ) -> Result<Vec<Error>, Error> {
        if !["png", "gif"].iter().any(|extension| file::has_extension(&self.output, extension)) {
            return Err(Error::usage("the output must end in .png or .gif"));
        }
        let drawing = Drawing::new(&scene);
        let textures = drawing.textures.iter().map(|texture| texture.name());
        file::protect_inputs(
            &self.output,
            scene.paths().chain(self.feeds.files()).chain(textures),
        )?;
        let shots = self.shots(scene, &drawing, warn)?;
        let size = if shots.len() > 1 { [640, 480] } else { [1280, 720] };
        self.draw(&drawing, &shots, size, &self.output, &|| progress(shots.len()))
    }

    /// Draws each object in a folder. Gives for each what is wrong with its picture, or an error.
    pub(crate) fn thumbnails(
        &self,
        folder: &Path,
        settings: &Settings,
        progress: Progress<'_>,
    ) -> Result<Vec<Result<Vec<Error>, Error>>, Error> {
        if self.feeds.state.is_some() || self.feeds.scripts == Some(true) {
            return Err(Error::usage("--state and --scripts are for an aircraft; name its .acf"));
        }
        if !self.is_still() || self.time.is_some() || self.feeds.is_timed() {
            return Err(Error::usage(
                "a folder gives still thumbnails; name one file to animate it",
            ));
        }
        let paths = Walk::default().files(folder, |path| file::has_extension(path, "obj"))?;
        let values = self.feeds.values.read()?;
        let thumbnail = |path: &PathBuf| {
            let mut scene = Scene::open(path, settings)?;
            for (name, value) in &values {
                arrays::set(scene.registry_mut(), name, *value);
            }
            scene.update();
            // The whole name is kept, so that a thumbnail never takes the place of a texture.
            let target = self
                .output
                .join(path.strip_prefix(folder).unwrap_or(path))
                .with_extension("obj.png");
            if let Some(parent) = target.parent() {
                std::fs::create_dir_all(parent)
                    .map_err(|error| Error::from(error).in_file(&target))?;
            }
            let drawing = Drawing::new(&scene);
            self.draw(&drawing, &[drawing.shot(&scene)], [256, 256], &target, &|| {
                progress(paths.len())
            })
        };
        Ok(paths.par_iter().with_max_len(1).map(thumbnail).collect())
    }

    /// A PNG moves only if it is asked to.
    fn is_still(&self) -> bool {
        let plays_timeline = !self.feeds.timelines.is_empty() && self.time.is_none();
        let is_asked_to_move = self.seconds.is_some() || self.sweep.is_some() || plays_timeline;
        !is_asked_to_move && !file::has_extension(&self.output, "gif")
    }

    /// The elements of an array share the range that holds all of their keys.
    fn swept_datarefs(&self, scene: &Scene) -> Result<Option<(Vec<Slot>, Span)>, Error> {
        let Some(written) = &self.sweep else { return Ok(None) };
        let (name, range) = name_and_range(written, "--sweep")?;
        let (slots, spans) = (known_slots(name, scene.registry())?, scene.spans());
        let read = slots.iter().filter(|&&slot| scene.registry().is_wanted(slot));
        let keyed =
            read.map(|&slot| spans.get(slot)).reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])]);
        Ok(Some((slots, range.or(keyed).unwrap_or([0.0, 1.0]))))
    }

    fn shots(&self, scene: Scene, drawing: &Drawing, warn: Warn<'_>) -> Result<Vec<Shot>, Error> {
        let (mut playback, length) =
            self.feeds.start(scene, !self.is_still() || self.time.is_some(), warn)?;
        let sweep = self.swept_datarefs(playback.scene())?;
        let start = self.time.unwrap_or(playback.still_time());
        let seconds = match (self.seconds, length) {
            (Some(seconds), _) => seconds,
            _ if self.is_still() => 0.0,
            (None, Some(length)) if sweep.is_none() => length - start,
            _ => USUAL_LENGTH,
        };
        let frames = (seconds * self.fps).round().max(1.0);
        if frames > MOST_FRAMES {
            return Err(Error::usage(format!(
                "that is {frames} frames, and the limit is {MOST_FRAMES}; lower --seconds or --fps"
            )));
        }

        let mut shots = Vec::new();
        for frame in (0..frames as u32).map(f64::from) {
            if let Some((slots, span)) = &sweep {
                // There in the first half of the frames, and back in the second.
                let along = frame.min(frames - frame) / (frames / 2.0).floor().max(1.0);
                for &slot in slots {
                    playback.scene_mut().registry_mut().set(slot, lerp(*span, along.min(1.0)));
                }
            }
            if frame == 0.0 {
                playback.play_to(start)?;
            } else {
                playback.step(start + frame / self.fps)?;
            }
            shots.push(drawing.shot(playback.scene()));
        }
        Ok(shots)
    }

    /// Returns what is wrong with the picture.
    fn draw(
        &self,
        drawing: &Drawing,
        shots: &[Shot],
        usual_size: [u32; 2],
        path: &Path,
        progress: &dyn Fn(),
    ) -> Result<Vec<Error>, Error> {
        const DAY: [u8; 4] = [228, 233, 239, 255];
        const NIGHT: [u8; 4] = [10, 13, 22, 255];
        let look = Look {
            size: self.size.unwrap_or(usual_size),
            view: [self.view[0] + drawing.front, self.view[1]],
            background: self.background.unwrap_or(if self.is_night { NIGHT } else { DAY }),
            is_night: self.is_night,
            distance: self.distance.unwrap_or_else(|| drawing.nearest()),
        };
        let renderer = Renderer::new(drawing, look, shots);
        let camera = renderer.camera(shots);
        let pictures =
            shots.iter().map(|shot| renderer.picture(shot, &camera)).inspect(|_| progress());
        ImageWriter { size: look.size, frames: shots.len(), fps: self.fps }.save(pictures, path)?;

        let mut problems = renderer.problems;
        if shots.iter().all(|shot| drawing.seen(shot, look.distance).next().is_none()) {
            problems.push(
                Error::invalid("nothing can be seen at these values, so the picture is empty")
                    .in_file(path),
            );
        }
        Ok(problems)
    }
}
