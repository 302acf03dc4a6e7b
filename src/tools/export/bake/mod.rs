//! A character as stock OBJ8 on its datarefs: rigid pieces under key tables, or a flipbook of meshes.

mod atlas;
mod blocks;
mod caps;
mod driver;
mod flipbook;
mod job;
mod lights;
mod picks;
mod pieces;
mod plan;
mod rigid;
mod samples;
mod shapes;

use image::RgbaImage;

use self::atlas::Atlas;
use self::flipbook::Flipbook;
pub use self::job::BakeOptions;
use self::lights::CarriedLight;
pub use self::plan::Method;
use self::plan::{Bake, DrivenInput};
use self::rigid::Rigid;
use self::samples::Samples;
use super::report::Report;
use crate::base::text::{listed, plural, quote};
use crate::dataref::Slot;
use crate::drawing::{Batch, Drawing};
use crate::scene::Scene;
use crate::sim::Playback;
use crate::{Error, Object};

/// In metres. Pieces whose skin is this near to the model's get no more shapes.
const SKIN_TOLERANCE: f64 = 0.008;

impl Bake {
    fn skin_tolerance(&self) -> f64 {
        self.tolerance.max(SKIN_TOLERANCE)
    }

    /// `rest` is the scene before its first frame, with the values that were given.
    fn run(
        &self,
        rest: &Scene,
        playback: &mut Playback,
        drawing: &Drawing,
    ) -> Result<(Object, RgbaImage, Report), Error> {
        let skeleton = rest
            .rig()
            .filter(|_| drawing.batches.iter().any(|batch| batch.origin.member().is_none()))
            .map(|rig| rig.mixer().skeleton());
        let skeleton = skeleton.ok_or_else(|| {
            Error::invalid("only a glTF model with triangles, or its rig, can be baked")
                .in_file(rest.path())
        })?;
        let take = Samples::new(playback, drawing, &self.drive)?;
        let mut left_out = if self.joint_datarefs.is_some() {
            Vec::new()
        } else {
            self.unfollowed(rest, playback.scene())
        };
        left_out.extend(lost_objects(rest));
        let model = rest.rig().and_then(|rig| rig.model());
        left_out
            .extend(model.iter().flat_map(|model| &model.simplifications).map(|&text| text.into()));
        let meshes = drawing.batches.iter();
        let unseen = (0..meshes.len()).filter(|&batch| !take.shows(batch)).count();
        if unseen > 0 {
            left_out
                .push(format!("{} with no size, or hidden, all the time", plural(unseen, "part")));
        }
        let atlas = Atlas::new(drawing, meshes.clone().map(|batch| &batch.material), &mut left_out);
        let is_cut = |batch: &Batch| {
            drawing.buffers[batch.buffer]
                .vertices
                .iter()
                .any(|vertex| atlas.cuts(&batch.material, vertex.uv))
        };
        if meshes.clone().any(is_cut) {
            left_out.push("The repeats of textures, which now share one file".into());
        }

        let flipbook = Flipbook::new(self, drawing, &take);
        let mut rigid =
            (self.method != Some(Method::Flipbook)).then(|| Rigid::cut(rest, drawing, &take));
        let rigid_error = rigid.as_ref().map(|rigid| rigid.error);
        let flipbook_error = flipbook.error();
        let falls_short =
            |rigid: &Rigid<'_>| rigid.error > self.skin_tolerance() || rigid.loses_hides();
        let mut method = self.method.unwrap_or(Method::Rigid);
        if method == Method::Shapes
            || self.method.is_none() && rigid.as_ref().is_some_and(falls_short)
        {
            (method, rigid) = (Method::Shapes, rigid.map(|rigid| rigid.with_shapes(self)));
        }
        // Pieces are far smaller and move smoothly, so they win if they are within the tolerance.
        if self.method.is_none()
            && rigid
                .take_if(|rigid| rigid.error > flipbook_error.max(self.skin_tolerance()))
                .is_some()
        {
            method = Method::Flipbook;
        }
        let lights = CarriedLight::all(rest, &take);
        let mut report = Report { method: Some(method), left_out, ..Report::default() };
        let object = if let Some(rigid) = rigid {
            let object = rigid.write(self, (skeleton, &lights), &atlas, &mut report)?;
            if self.joint_datarefs.is_none() {
                report.add_error("flipbook", flipbook_error);
            }
            object
        } else {
            report.counts.extend([("blocks", flipbook.len()), ("frames", flipbook.len())]);
            report.add_error("joints", flipbook_error);
            report.add_error("skin", flipbook_error);
            if self.loops {
                report.add_error("loop", flipbook.seam());
            }
            flipbook.write(self, &lights, &atlas)?
        };
        if let Some(error) = rigid_error.filter(|_| method != Method::Rigid) {
            report.add_error("rigid", error);
        }
        let keys = object
            .animations()
            .filter(|animation| animation.dataref().is_some())
            .map(|animation| animation.keys().len())
            .sum();
        report.counts.extend([("triangles", object.indices().len() / 3), ("keys", keys)]);
        Ok((object, atlas.image, report))
    }

    /// What else moves the character, found by trying each dataref at the ends of its span.
    fn unfollowed(&self, rest: &Scene, played: &Scene) -> Vec<String> {
        let trial = |given: Option<(Slot, f64)>, seconds| {
            let mut playback = Playback::new(rest.clone());
            if let Some((slot, value)) = given {
                playback.scene_mut().registry_mut().set(slot, value);
            }
            playback.play_to(seconds).map(|()| samples::frame(playback.scene())).ok()
        };
        let plain = trial(None, 0.77);
        let registry = played.registry();
        let (driven, is_timed) = if let DrivenInput::Dataref(slot, _) = self.drive {
            (slot, false)
        } else {
            (Slot::NONE, true)
        };
        // What a timeline, a plugin or the clock supplies is followed as time passes.
        let is_held = |slot| {
            slot != driven
                && !self.picked.contains(&slot)
                && (!is_timed
                    || registry
                        .source(slot)
                        .is_none_or(|source| source == crate::dataref::Source::Host))
        };
        let spans = rest.spans();
        let moves_character =
            |slot| spans.get(slot).iter().any(|&end| trial(Some((slot, end)), 0.77) != plain);
        let held = rest.registry().wanted().filter(|&slot| is_held(slot) && moves_character(slot));
        let held =
            held.map(|slot| format!("{} at {}", quote(&registry.name(slot)), registry.get(slot)));
        let held: Vec<_> = held
            .chain((!is_timed && trial(None, 0.0) != plain).then(|| "the clock at 0".into()))
            .collect();
        let held = (!held.is_empty()).then(|| {
            format!(
                "The motion depends on more than one dataref can follow; --pick adds others. Held: {}",
                listed(held.iter())
            )
        });
        held.into_iter().collect()
    }
}

/// What a bake leaves out of a rig's objects.
fn lost_objects(rest: &Scene) -> impl Iterator<Item = String> {
    let (carried, fixed): (Vec<_>, Vec<_>) =
        (0..rest.members().len()).partition(|&member| rest.carrier(member).is_some());
    let objects = (!fixed.is_empty()).then(|| {
        format!("The rig's {}, which can be placed beside it", plural(fixed.len(), "object"))
    });
    let carried = (!carried.is_empty())
        .then(|| "The carried objects' night textures, further LODs and other attributes".into());
    objects.into_iter().chain(carried)
}
