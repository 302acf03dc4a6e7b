//! From what a user asks for to the frames to draw, and the files to write.

use std::path::Path;

use indexmap::IndexSet;

use super::options::{LARGEST_SIDE, Options, View};
use super::{Camera, RenderStyle, Renderer, viewpoint};
use crate::Error;
use crate::anim::analysis::span::{Span, lerp};
use crate::base::text::quote;
use crate::base::{file, spelling};
use crate::dataref::Slot;
use crate::drawing::{Drawing, ImageWriter, LodChoice, Shot};
use crate::formats::acf::Seat;
use crate::project::gate::{Gate, OutputKind};
use crate::scene::values::{known_slots, name_and_range};
use crate::scene::{Member, Scene};
use crate::sim::Playback;

/// The most frames in one file.
const MOST_FRAMES: f64 = 3000.0;
/// The length of an animation that nothing else gives a length, in seconds.
const USUAL_LENGTH: f64 = 4.0;

const USUAL_FPS: f64 = 25.0;
const STILL_SIZE: [u32; 2] = [1280, 720];
/// The usual backgrounds.
pub(super) const DAY: [u8; 4] = [228, 233, 239, 255];
const NIGHT: [u8; 4] = [10, 13, 22, 255];

/// Is called after each picture, with the number of pictures in all.
pub(crate) type PictureProgress<'a> = &'a (dyn Fn(usize) + Sync);

/// Draws a scene into a `.png` or a `.gif`: as it is now, unless the options play it. It returns what
/// is wrong with the picture, such as a texture that is missing.
///
/// ```
/// use objanim::render::{self, Options};
/// use objanim::scene::Scene;
///
/// # let folder = tempfile::tempdir()?;
/// # let output = folder.path().join("gear.png");
/// let mut scene = Scene::open("objs/landing_gear.obj", &Default::default())?;
/// scene.set("sim/flightmodel2/gear/deploy_ratio[0]", 0.5);
/// scene.update();
/// let mut options = Options::default();
/// (options.size, options.view) = (Some([320, 240]), "left".parse()?);
/// assert_eq!(render::picture(&scene, &output, &options)?, []);
/// # Ok::<(), objanim::Error>(())
/// ```
pub fn picture(
    scene: &Scene,
    output: impl AsRef<Path>,
    options: &Options,
) -> Result<Vec<Error>, Error> {
    picture_with_progress(scene, output.as_ref(), options, &|_| {})
}

pub(crate) fn picture_with_progress(
    scene: &Scene,
    output: &Path,
    options: &Options,
    progress: PictureProgress<'_>,
) -> Result<Vec<Error>, Error> {
    options.validate(output)?;
    let mut drawing = options.drawing(scene)?;
    let aim = options.aim(scene, &drawing)?;
    options.admit(output, scene, &drawing)?;
    let mut warnings = Vec::from_iter(scene.simplifications());
    let shots = options.shots(scene, &mut drawing, options.is_still(output), &mut warnings)?;
    let size = if shots.len() > 1 { [640, 480] } else { STILL_SIZE };
    let progress = || progress(shots.len());
    if shots.iter().any(|shot| !shot.panel.commands.is_empty()) {
        warnings.extend(scene.undrawn_instruments());
    }
    let problems = match options.is_panel {
        true => options.draw_panel(scene, &shots, output, &progress)?,
        false => options.draw(&drawing, &shots, &aim, size, output, &progress)?,
    };
    Ok(warnings.into_iter().map(Error::invalid).chain(problems).collect())
}

/// A [`View`], once the scene is known.
pub(super) enum CameraAim {
    /// A bearing from -Z, and an elevation.
    Framing([f32; 2]),
    Seated(Seat),
}

impl Options {
    fn validate(&self, output: &Path) -> Result<(), Error> {
        if !file::has_any_extension(output, &["png", "gif"]) {
            return Err(Error::usage("the output must end in .png or .gif"));
        }
        if self.size.iter().flatten().any(|side| !(1..=LARGEST_SIDE).contains(side)) {
            return Err(Error::usage(format!("a picture has 1 to {LARGEST_SIDE} pixels each way")));
        }
        let is_time = |seconds: &f64| (0.0..=1e9).contains(seconds);
        if !(0.1..=50.0).contains(&self.fps())
            || !self.seconds.iter().chain(&self.time).all(is_time)
        {
            return Err(Error::usage(
                "an animation has 0.1 to 50 frames a second, and no time is negative",
            ));
        }
        Ok(())
    }

    pub(super) fn fps(&self) -> f64 {
        self.fps.unwrap_or(USUAL_FPS)
    }

    /// Refuses a picture that would replace a file that it must not.
    pub(super) fn admit(&self, path: &Path, scene: &Scene, drawing: &Drawing) -> Result<(), Error> {
        let gate = Gate::new(self.force).reading(drawing.inputs(scene));
        gate.reading(self.feeds.files()).admit(path, OutputKind::Picture)
    }

    /// In its livery, and without the objects that are not to be seen.
    pub(super) fn drawing(&self, scene: &Scene) -> Result<Drawing, Error> {
        let mut drawing = Drawing::with_panel(scene);
        let members = scene.members();
        if let Some(name) = &self.livery {
            let aircraft = scene.aircraft();
            let aircraft = aircraft
                .ok_or_else(|| Error::usage("only an aircraft has liveries; name its .acf"))?;
            drawing.wear(&aircraft.livery(name)?);
        }
        for name in &self.hidden {
            let is_named =
                |member: &Member| member.name() == *name || member.path().ends_with(name);
            if !members.iter().any(is_named) {
                let names: IndexSet<_> = members.iter().map(Member::name).collect();
                spelling::find("object", name, names.iter().map(String::as_str))
                    .map_err(Error::into_usage)?;
            }
            drawing.hide(|member| is_named(&members[member]));
        }
        if matches!(self.view, View::Seat(_)) {
            drawing.hide(|member| members[member].is_outside_only());
        }
        Ok(drawing)
    }

    pub(super) fn distance(&self, drawing: &Drawing) -> f64 {
        self.distance.unwrap_or_else(|| drawing.nearest())
    }

    pub(super) fn aim(&self, scene: &Scene, drawing: &Drawing) -> Result<CameraAim, Error> {
        let name = match &self.view {
            View::Seat(name) => name,
            _ if self.look.is_some() => {
                return Err(Error::usage("--look turns the head in a seat; add --view pilot"));
            }
            View::Outside([bearing, elevation]) => {
                return Ok(CameraAim::Framing([bearing + drawing.front, *elevation]));
            }
            View::Best => {
                let shots = viewpoint::sweep(scene, drawing);
                return Ok(CameraAim::Framing(viewpoint::best(
                    drawing,
                    &shots,
                    self.distance(drawing),
                )));
            }
        };
        let mut seat = match (scene.airport(), scene.aircraft()) {
            (Some(airport), _) => airport.viewpoint(name)?,
            (_, Some(aircraft)) => {
                let mut seats = aircraft.seats();
                let found =
                    spelling::find("seat", name, seats.iter().map(|seat| seat.name.as_str()));
                seats.swap_remove(found.map_err(Error::into_usage)?)
            }
            _ => {
                return Err(Error::usage(format!(
                    "--view: {} is no side such as front, top or front-left, nor two angles as in 30,15; and only an aircraft has seats",
                    quote(name)
                )));
            }
        };
        if let Some([heading, pitch]) = self.look {
            // At a stand, straight ahead is the way that an aircraft is parked.
            let ahead = if scene.airport().is_some() { seat.heading } else { 0.0 };
            (seat.heading, seat.pitch) = (ahead + f64::from(heading), pitch.into());
        }
        Ok(CameraAim::Seated(seat))
    }

    /// A PNG moves only if it is asked to.
    pub(super) fn is_still(&self, output: &Path) -> bool {
        let plays_timeline = !self.feeds.timelines.is_empty() && self.time.is_none();
        let is_asked_to_move = self.seconds.is_some() || self.sweep.is_some() || plays_timeline;
        !is_asked_to_move && !file::has_extension(output, "gif")
    }

    /// The elements of an array share the range that holds all of their keys.
    fn swept_datarefs(&self, scene: &Scene) -> Result<Option<(Vec<Slot>, Span)>, Error> {
        let Some(written) = &self.sweep else { return Ok(None) };
        let (name, range) = name_and_range(written, "--sweep")?;
        let slots = known_slots(name, scene.registry())?;
        let spans = scene.spans();
        let read = slots.iter().filter(|&&slot| scene.registry().is_wanted(slot));
        let keyed =
            read.map(|&slot| spans.get(slot)).reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])]);
        Ok(Some((slots, range.or(keyed).unwrap_or([0.0, 1.0]))))
    }

    fn shots(
        &self,
        scene: &Scene,
        drawing: &mut Drawing,
        is_still: bool,
        warnings: &mut Vec<String>,
    ) -> Result<Vec<Shot>, Error> {
        let shows_panel = self.is_panel || drawing.panel_textures.is_some();
        let shot = |drawing: &Drawing, scene: &Scene| {
            let mut shot = drawing.shot(scene);
            if shows_panel {
                shot.panel = scene.display_list();
            }
            shot
        };
        let is_moment = is_still && self.time.is_none();
        let feeds = &self.feeds;
        let has_values = !feeds.values.is_empty() || feeds.values_file.is_some();
        if is_moment
            && !has_values
            && !feeds.is_timed()
            && !feeds.starts_simulator()
            && scene.is_posed
        {
            return Ok(vec![shot(drawing, scene)]);
        }
        let feeds = if is_moment { feeds } else { &feeds.or_first_clip(scene) };
        let mut playback = Playback::open(scene.clone(), feeds)?;
        warnings.extend(playback.news());
        let sweep = self.swept_datarefs(playback.scene())?;
        // An airport's animation shows its jetways docking.
        let is_from_rest = scene.airport().is_some() && !is_still;
        let start = self.time.unwrap_or(if is_from_rest { 0.0 } else { playback.still_time() });
        let seconds = match (self.seconds, playback.length) {
            (Some(seconds), _) => seconds,
            _ if is_still => 0.0,
            (None, Some(length)) if sweep.is_none() => length - start,
            _ => USUAL_LENGTH,
        };
        let frames = (seconds * self.fps()).round().max(1.0);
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
                // A plugin has made instances.
                if playback.scene().members().len() > scene.members().len() {
                    *drawing = self.drawing(playback.scene())?;
                }
            } else {
                playback.step(start + frame / self.fps())?;
            }
            if shows_panel {
                playback.draw_panel();
            }
            shots.push(shot(drawing, playback.scene()));
        }
        Ok(shots)
    }

    /// Returns what is wrong with the picture.
    pub(super) fn draw(
        &self,
        drawing: &Drawing,
        shots: &[Shot],
        aim: &CameraAim,
        usual_size: [u32; 2],
        path: &Path,
        progress: &dyn Fn(),
    ) -> Result<Vec<Error>, Error> {
        let look = RenderStyle {
            size: self.size.unwrap_or(usual_size),
            shows_click_spots: self.shows_click_spots,
            background: self.background.unwrap_or(if self.is_night { NIGHT } else { DAY }),
            is_night: self.is_night,
            lods: match aim {
                CameraAim::Seated(seat) if drawing.extent.is_some() && self.distance.is_none() => {
                    LodChoice::From(glam::DVec3::from(seat.position).as_vec3())
                }
                _ => LodChoice::At(self.distance(drawing)),
            },
        };
        let camera = match aim {
            CameraAim::Seated(seat) => Camera::seated(seat),
            CameraAim::Framing(view) => {
                let aspect = look.size[0] as f32 / look.size[1] as f32;
                Camera::framing(
                    *view,
                    aspect,
                    viewpoint::points(drawing, shots, self.distance(drawing)),
                )
            }
        };
        let mut renderer = Renderer::new(drawing, look, camera, shots);
        let mut is_blank = true;
        let pictures = shots.iter().map(|shot| {
            renderer.paint_panel(shot);
            let picture = renderer.picture(shot);
            is_blank &= picture.pixels().all(|pixel| pixel.0 == look.background);
            progress();
            picture
        });
        let writer = ImageWriter { size: look.size, frames: shots.len(), fps: self.fps() };
        Gate::new(self.force).write(path, OutputKind::Picture, writer.encode(pictures, path)?)?;

        let mut problems = renderer.problems;
        if shots.iter().all(|shot| drawing.seen(shot, look.lods).next().is_none())
            && !self.shows_click_spots
        {
            problems.push(
                Error::invalid("nothing can be seen at these values, so the picture is empty")
                    .in_file(path),
            );
        } else if is_blank {
            let cause = "the picture is empty: from here, every triangle is clear, out of sight or seen from behind";
            problems.push(Error::invalid(cause).in_file(path));
        }
        Ok(problems)
    }
}
