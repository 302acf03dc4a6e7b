//! A bake as a user asks for it, from its options to its files.

use std::path::{Path, PathBuf};

use glam::{Mat4, Vec3};

use super::driver::Driver;
use super::picks::{self, Pick};
use super::{Bake, DrivenInput, Method};
use crate::base::file;
use crate::base::text::quote;
use crate::dataref::NameParts;
use crate::dataref::without_cmnd;
use crate::drawing::{Drawing, ImageWriter};
use crate::project::gate::{self, OutputKind};
use crate::scene::Scene;
use crate::scene::values::{ReadNames, dataref_of_clip, name_and_range};
use crate::sim::Playback;
use crate::tools::export::{Options, Report};
use crate::tools::optimize::lods;
use crate::{Error, Object};

/// The dataref that a bake follows unless it is told another.
const CLOCK: &str = "sim/time/total_running_time_sec";
/// The frames of a flipbook in each second, or over the span of a dataref.
const FLIPBOOK_RATE: f64 = 30.0;
/// In metres. A character that is larger or smaller was probably made in other units.
const LIKELY_SIZES: std::ops::Range<f32> = 0.05..30.0;

/// How a character is baked. Each field is a flag of the command, and `None` gives its default.
#[derive(Debug, Clone, Default, PartialEq)]
#[non_exhaustive]
pub struct BakeOptions {
    /// What plays it, as `NAME` or `NAME=FROM..TO`.
    pub dataref: Option<String>,
    /// What picks among several bakes, each as `NAME` or `NAME=1,2,3`.
    pub picks: Vec<String>,
    /// A file to write that drives those datarefs.
    pub driver: Option<PathBuf>,
    /// Whether it loops past its range, rather than holding its ends.
    pub loops: Option<bool>,
    /// How far a joint may be off, in metres.
    pub tolerance: Option<f64>,
    /// How its skin is made.
    pub method: Option<Method>,
    /// The most frames of a flipbook.
    pub frames: Option<usize>,
    /// About the largest size of a flipbook, or of the shapes.
    pub megabytes: Option<f64>,
    /// Whether it is left without levels of detail.
    pub no_lods: bool,
    /// What the character's size is multiplied by.
    pub scale: Option<f64>,
    /// The degrees by which it is turned clockwise, seen from above.
    pub heading: Option<f64>,
    /// The prefix of the datarefs with which a plugin moves each joint.
    pub joint_datarefs: Option<String>,
}

impl BakeOptions {
    pub(in crate::tools::export) fn refusal(&self) -> Option<&'static str> {
        let sizes =
            [self.tolerance, self.megabytes, self.scale, self.frames.map(|frames| frames as f64)];
        let is_usable = |size: &f64| (1e-6..=1e6).contains(size);
        if !sizes.iter().flatten().all(is_usable)
            || self.heading.is_some_and(|heading| !heading.is_finite())
        {
            return Some("the numbers of a bake must be from a millionth to a million");
        }
        if let Some(prefix) = &self.joint_datarefs {
            let alone = Self {
                joint_datarefs: Some(prefix.clone()),
                method: self.method.filter(|&method| method == Method::Rigid),
                ..Self::default()
            };
            if *self != alone {
                return Some(
                    "--joint-datarefs leaves all motion and placing to a plugin, so it takes no other option of a bake",
                );
            }
            let is_own = !prefix.contains(['[', '='])
                && NameParts::flaw(&format!("{prefix}/x")).is_none()
                && prefix.split('/').next().is_some_and(|first| !["", "sim"].contains(&first));
            return (!is_own)
                .then_some("--joint-datarefs takes a prefix of your own, such as acme/crew");
        }
        let driver = self.driver.as_ref()?;
        if !file::has_any_extension(driver, &["lua", "xml", "toml"]) {
            return Some("--driver must end in .lua, .xml or .toml");
        }
        let is_own = |name: &String| {
            !name.starts_with("sim/") && !name.starts_with("CMND=") && !name.contains('[')
        };
        (!self.dataref.as_ref().is_some_and(is_own))
            .then_some("--driver needs a --dataref of your own, with no index")
    }

    /// A dataref that the rig reads is swept. Any other stands for the time of a run.
    fn plan(
        &self,
        rest: &Scene,
        seconds: f64,
        texture: &Path,
        warnings: &mut Vec<String>,
    ) -> Result<Bake, Error> {
        let refuse = |cause: &str| Err(Error::usage(format!("--dataref: {cause}")));
        let (name, range) = name_and_range(self.dataref.as_deref().unwrap_or(CLOCK), "--dataref")?;
        if let Some(flaw) = NameParts::flaw(without_cmnd(name)) {
            return refuse(flaw);
        }
        let is_clock = name == CLOCK;
        let read_names = ReadNames::new(rest.registry());
        if !is_clock && read_names.is_slip(name, 2) {
            warnings.extend(read_names.warning(name));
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
            method: self.method.or(self.joint_datarefs.is_some().then_some(Method::Rigid)),
            joint_datarefs: rest
                .rig()
                .zip(self.joint_datarefs.as_ref())
                .map(|(rig, prefix)| rig.joint_datarefs(prefix)),
            frames: self.frames.unwrap_or(frames as usize),
            most_bytes: (self.megabytes.unwrap_or(20.0) * 1e6) as usize,
            drive: swept
                .map_or(DrivenInput::Time(seconds), |slot| DrivenInput::Dataref(slot, range)),
            dataref: name.into(),
            picked: Vec::new(),
            range,
            loops,
            tolerance: self.tolerance.unwrap_or(1e-3),
            texture: texture.file_name().unwrap_or_default().to_string_lossy().into(),
        })
    }
}

impl Options {
    /// A model's clip that is named after a dataref is played by that, unless another is given.
    fn bake_options(&self, scene: &Scene, left_out: &mut Vec<String>) -> BakeOptions {
        let mut options = self.bake.clone();
        let model = scene.rig().filter(|rig| rig.is_bare).and_then(|rig| rig.model());
        let Some(model) = model.filter(|_| options.joint_datarefs.is_none()) else {
            return options;
        };
        let played = model.clip_index(self.feeds.clip.as_deref().unwrap_or("0")).ok();
        for (index, clip) in model.clips().iter().enumerate() {
            if dataref_of_clip(clip.name()).is_none() {
                continue;
            }
            if Some(index) == played {
                options.dataref.get_or_insert_with(|| clip.name().into());
            } else {
                left_out.push(format!(
                    "The clip {}, since a bake plays one; --clip picks it",
                    quote(clip.name())
                ));
            }
        }
        options
    }

    pub(in crate::tools::export) fn write_bake(
        &self,
        mut scene: Scene,
        output: &Path,
    ) -> Result<Report, Error> {
        let mut report = Report::default();
        let options = &self.bake_options(&scene, &mut report.left_out);
        if let Some(rig) =
            scene.rig_mut().filter(|_| options.scale.is_some() || options.heading.is_some())
        {
            rig.placement *=
                Mat4::from_rotation_y(-options.heading.unwrap_or(0.0).to_radians() as f32)
                    * Mat4::from_scale(Vec3::splat(options.scale.unwrap_or(1.0) as f32));
            scene.update();
        }
        let mut drawing = Drawing::new(&scene);
        drawing.keep_character(&scene);
        let texture = texture_path(output);
        let gate = self.gate(&scene, &drawing);
        gate.admit(output, OutputKind::Bake)?;
        gate.admit(&texture, OutputKind::Bake)?;
        let picks = options
            .picks
            .iter()
            .map(|written| Pick::parse(written, &scene))
            .collect::<Result<Vec<_>, _>>()?;
        let variants = picks::variants(&picks)?;

        let mut objects = Vec::new();
        let mut lengths = Vec::new();
        let mut last = None;
        for values in &variants {
            let mut feeds = self.feeds.or_first_clip(&scene);
            feeds
                .values
                .extend(picks.iter().zip(values).map(|(pick, &value)| (pick.name.clone(), value)));
            let mut playback = Playback::open(scene.clone(), &feeds)?;
            let rest = playback.scene().clone();
            let seconds = self.first_frame(&mut playback)?;
            let mut warnings = Vec::from_iter(playback.news());
            warnings.extend(size_warning(playback.scene(), &drawing));
            let mut bake = options.plan(&rest, seconds, &texture, &mut warnings)?;
            if last.is_none() {
                report.warnings = warnings;
            }
            if picks.iter().any(|pick| pick.name == bake.dataref) {
                return Err(Error::usage("--pick and --dataref must name different datarefs"));
            }
            bake.most_bytes /= variants.len();
            bake.picked.extend(picks.iter().map(|pick| pick.slot));
            let (object, image, own_report) =
                bake.run(&rest, &mut playback, &drawing).map_err(|error| error.in_file(output))?;
            picks::add_report(&mut report, own_report);
            objects.push(object);
            lengths.push(seconds);
            last = Some((bake, image));
        }
        let (bake, image) = last.ok_or_else(|| Error::usage("there is nothing to bake"))?;
        if !picks.is_empty() {
            report.counts.insert("variants", variants.len());
            objects = vec![picks::merge(&picks, &variants, &objects)?];
        }
        let mut object = Vec::new();
        objects[0].write(&mut object)?;
        if !options.no_lods && options.joint_datarefs.is_none() {
            (object, report.lods) = lods::add(&object, &Object::parse(&object)?)?;
        }
        let writer = ImageWriter { size: image.dimensions().into(), frames: 1, fps: 1.0 };
        let mut staged = vec![
            gate.stage(output, OutputKind::Bake, object)?,
            gate.stage(&texture, OutputKind::Bake, writer.encode([image].into_iter(), &texture)?)?,
        ];
        if let Some(path) = &options.driver {
            let variants = variants.iter().map(Vec::as_slice).zip(lengths).collect();
            let driver =
                Driver { dataref: &bake.dataref, range: bake.range, picks: &picks, variants };
            staged.push(driver.stage(path, &gate, &mut report.left_out)?);
        }
        gate::commit(&staged)?;
        Ok(Report { texture: Some(texture.display().to_string()), ..report })
    }
}

/// Beside the object. OBJ8 ends a name at a blank or a `#`, and splits it at a `:`.
fn texture_path(object: &Path) -> PathBuf {
    let stem = object.file_stem().unwrap_or_default().to_string_lossy();
    let is_unsafe =
        |letter: char| letter.is_whitespace() || letter.is_control() || "#:\\".contains(letter);
    object.with_file_name(stem.replace(is_unsafe, "_") + "_baked.png")
}

fn size_warning(scene: &Scene, drawing: &Drawing) -> Option<String> {
    let all = Vec::from_iter((0..drawing.batches.len()).map(|batch| [batch, 0]));
    let bounds = drawing.bounds(&all, &drawing.shot(scene))?;
    let size = (bounds.max - bounds.min).max_element();
    let advice = "if it was made in other units, give --scale";
    (!LIKELY_SIZES.contains(&size)).then(|| format!("the character measures {size:.3} m; {advice}"))
}
