//! One object in a scene.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use glam::{Affine3A, Mat4};
use indexmap::IndexMap;

use super::airport::GroundSpot;
use crate::anim::{Bounds, Candidate, Part, PosedDraw};
use crate::dataref::{Slot, Source, finite};
use crate::formats::acf::Attachment;
use crate::obj8::{Draw, Group};
use crate::rig::Prop;
use crate::{Animator, Instances, Object, Pose, Registry};

/// One object in a [`Scene`](super::Scene).
#[derive(Debug, Clone)]
pub struct Member {
    path: PathBuf,
    pub(super) label: Option<String>,
    pub(super) object: Arc<Object>,
    pub(super) pose: Pose,
    /// Where a rig puts each draw, if this object is its model.
    pub(super) rigged: Vec<Mat4>,
    /// How an aircraft holds it.
    attachment: Option<Attachment>,
    pub(crate) placement: Mat4,
    /// While this reads other than 0, the whole object is hidden.
    pub(crate) hidden_by: Option<Slot>,
    /// It is wreckage, or only a prefill.
    pub(crate) is_never_drawn: bool,
    is_hidden: bool,
    /// In an airport it stands at each of these, and nowhere else.
    copies: Option<(Copies, Instances)>,
}

/// The placements of an object.
#[derive(Debug, Clone, Default)]
pub(super) struct Copies {
    pub(super) spots: Vec<GroundSpot>,
    /// Whether any of them drives.
    pub(super) is_driven: bool,
    /// The object is only a box, since its file was not found or read.
    pub(super) is_missing: bool,
    /// For each slot, who gives it, and each copy's own value or NaN.
    pub(super) values: IndexMap<Slot, (Source, Vec<f64>)>,
}

impl Member {
    pub(super) fn new(
        Prop { path, label, object, placement, .. }: Prop,
        attachment: Option<Attachment>,
        registry: &mut Registry,
    ) -> Self {
        let pose = Animator::new(&object, registry).pose(registry);
        let hidden_by = attachment.as_ref().and_then(|attachment| attachment.hidden_by.as_ref());
        let hidden_by = hidden_by.map(|(name, _)| registry.slot(name));
        let is_never_drawn =
            attachment.as_ref().is_some_and(|attachment| attachment.never_drawn_as().is_some());
        Self {
            path,
            label,
            object,
            pose,
            rigged: Vec::new(),
            attachment,
            placement,
            hidden_by,
            is_never_drawn,
            is_hidden: is_never_drawn,
            copies: None,
        }
    }

    pub(super) fn placed(
        prop: Prop,
        attachment: Option<Attachment>,
        copies: Copies,
        registry: &mut Registry,
    ) -> Self {
        let mut member = Self::new(prop, attachment, registry);
        let mut instances = member.pose.instances(registry, copies.spots.len());
        for (copy, &spot) in copies.spots.iter().enumerate() {
            instances.place(copy, member.matrix_at(spot));
        }
        member.copies = Some((copies, instances));
        member
    }

    pub(super) fn prop(&self) -> Prop {
        let Self { path, label, object, placement, .. } = self;
        Prop {
            path: path.clone(),
            label: label.clone(),
            object: Arc::clone(object),
            placement: *placement,
            joint: None,
        }
    }

    fn matrix_at(&self, spot: GroundSpot) -> Affine3A {
        spot.matrix().as_affine3a() * Affine3A::from_mat4(self.placement)
    }

    /// Takes the object to where one of its copies is.
    pub(crate) fn matrix_of(&self, copy: usize) -> Mat4 {
        self.spots().get(copy).map_or(self.placement, |&spot| self.matrix_at(spot).into())
    }

    /// Those of its placements, if it is in an airport.
    pub(crate) fn spots(&self) -> &[GroundSpot] {
        self.copies.as_ref().map_or(&[], |(copies, _)| &copies.spots)
    }

    /// How many times it is in the scene.
    pub(crate) fn copy_count(&self) -> usize {
        self.copies.as_ref().map_or(1, |(_, instances)| instances.len())
    }

    pub(crate) fn is_placed(&self) -> bool {
        self.copies.is_some()
    }

    pub(crate) fn is_missing(&self) -> bool {
        self.copies.as_ref().is_some_and(|(copies, _)| copies.is_missing)
    }

    /// Whether it is placed, and this draw of it can never change.
    pub(crate) fn is_still(&self, draw: &Draw<'_>) -> bool {
        self.copies.as_ref().is_some_and(|(copies, _)| !copies.is_driven)
            && self.hidden_by.is_none()
            && draw.attributes().get(Group::LightLevel).is_none()
            && draw.animations().all(|animation| animation.dataref().is_none())
    }

    pub(crate) fn reads(&self, slot: Slot) -> bool {
        self.copies.as_ref().is_some_and(|(_, instances)| instances.reads(slot))
    }

    pub(super) fn give(&mut self, source: Source, copy: usize, slot: Slot, value: f64) {
        if let Some((copies, instances)) =
            self.copies.as_mut().filter(|(_, instances)| instances.reads(slot))
        {
            let (giver, values) = copies
                .values
                .entry(slot)
                .or_insert_with(|| (source, vec![f64::NAN; instances.len()]));
            if source >= *giver {
                (*giver, values[copy]) = (source, finite(value));
            }
        }
    }

    pub(super) fn move_copy(&mut self, copy: usize, spot: GroundSpot) {
        let matrix = self.matrix_at(spot);
        if let Some((copies, instances)) = &mut self.copies {
            copies.spots[copy] = spot;
            instances.place(copy, matrix);
        }
    }

    /// Those that nothing outranks.
    pub(crate) fn own_values(
        &self,
        copy: usize,
        registry: &Registry,
    ) -> impl Iterator<Item = (Slot, f64)> {
        let values = self.copies.iter().flat_map(|(copies, _)| &copies.values);
        values.filter_map(move |(&slot, (giver, values))| {
            Some((slot, in_force(values[copy], *giver, slot, registry)?))
        })
    }

    pub(super) fn update(&mut self, registry: &Registry) {
        self.pose.update(registry);
        if let Some((copies, instances)) = &mut self.copies {
            for (&slot, (giver, values)) in &copies.values {
                for (copy, &own) in values.iter().enumerate() {
                    match in_force(own, *giver, slot, registry) {
                        Some(value) => instances.set(copy, slot, value),
                        None => instances.release(copy, slot),
                    }
                }
            }
            instances.update(registry);
        }
        self.is_hidden =
            self.is_never_drawn || self.hidden_by.is_some_and(|slot| registry.get(slot) != 0.0);
    }

    /// Binds a block of this object to `registry`, as a part that is hidden with the object.
    pub(crate) fn follow(&self, block: &Candidate<'_>, registry: &Registry) -> Part {
        block.follow_resolved(registry).hidden_by(
            self.hidden_by.unwrap_or_default(),
            self.is_never_drawn,
            registry,
        )
    }

    /// Its file.
    pub fn path(&self) -> &Path {
        &self.path
    }

    pub(crate) fn attachment(&self) -> Option<&Attachment> {
        self.attachment.as_ref()
    }

    /// What its aircraft or rig calls it.
    pub(crate) fn label(&self) -> Option<&str> {
        self.label.as_deref()
    }

    /// Its label, or else the name of its file.
    pub(crate) fn name(&self) -> String {
        let file_name = || self.path.file_name().unwrap_or_default().display().to_string();
        self.label.clone().unwrap_or_else(file_name)
    }

    /// Of an aircraft's objects, only the cockpit takes clicks.
    pub(crate) fn takes_clicks(&self) -> bool {
        !self.is_placed() && self.attachment.as_ref().is_none_or(|attachment| attachment.is_cockpit)
    }

    pub(crate) fn is_outside_only(&self) -> bool {
        !self.is_placed()
            && self.attachment.as_ref().is_some_and(|attachment| attachment.is_outside_only)
    }

    /// Whether its aircraft hides all of it now.
    pub(crate) fn is_hidden(&self) -> bool {
        self.is_hidden
    }

    /// What its file holds.
    pub fn object(&self) -> &Object {
        &self.object
    }

    pub(crate) fn placed_object(&self) -> (&Object, Mat4) {
        (&self.object, self.placement)
    }

    /// Each draw, and where it is in the scene now. In an airport they come once for each placement.
    pub fn draws(&self) -> impl Iterator<Item = (Draw<'_>, PosedDraw)> + Clone {
        (0..self.copy_count()).flat_map(|copy| self.draws_of(copy))
    }

    pub(crate) fn draws_of(
        &self,
        copy: usize,
    ) -> impl Iterator<Item = (Draw<'_>, PosedDraw)> + Clone {
        self.object.draws().zip((0..).map_while(move |index| self.draw_of(copy, index)))
    }

    pub(crate) fn draw_of(&self, copy: usize, index: usize) -> Option<PosedDraw> {
        let Some((_, instances)) = &self.copies else { return self.posed_draw(index) };
        let posed = instances.draw(copy, index)?;
        Some(PosedDraw { visible: posed.visible && !self.is_hidden, ..posed })
    }

    /// This and [`posed_draw`](Self::posed_draw) know of no placements.
    pub(super) fn posed(&self) -> impl Iterator<Item = PosedDraw> + Clone {
        self.pose.draws().enumerate().map(|(index, posed)| self.in_scene(index, posed))
    }

    pub(crate) fn posed_draw(&self, index: usize) -> Option<PosedDraw> {
        self.pose.draw(index).map(|posed| self.in_scene(index, posed))
    }

    fn in_scene(&self, index: usize, posed: PosedDraw) -> PosedDraw {
        let visible = posed.visible && !self.is_hidden;
        let matrix =
            self.rigged.get(index).copied().unwrap_or_else(|| self.placement * posed.matrix);
        PosedDraw { matrix, visible, ..posed }
    }

    /// Around the LODs that are drawn at `distance`, or else all. For placements it is the box around each draw's own
    /// box, so that the work does not grow with their vertices.
    pub(super) fn bounds(&self, distance: Option<f64>) -> Option<Bounds> {
        let mut boxes = Vec::new();
        for (index, (draw, posed)) in self.object.draws().zip(self.posed()).enumerate() {
            if distance.is_some_and(|distance| !draw.is_drawn_at(distance)) {
                continue;
            }
            if !self.is_placed() {
                boxes.extend(Bounds::seen(&draw, &posed));
            } else if let Some(own) =
                Bounds::seen(&draw, &PosedDraw { matrix: Mat4::IDENTITY, visible: true, ..posed })
            {
                let copies = (0..self.copy_count()).filter_map(|copy| self.draw_of(copy, index));
                let corners = |posed: PosedDraw| {
                    own.corners().map(|corner| posed.matrix.transform_point3(corner))
                };
                boxes
                    .extend(Bounds::around(copies.filter(|posed| posed.visible).flat_map(corners)));
            }
        }
        boxes.into_iter().reduce(Bounds::union)
    }
}

/// Whatever outranks the giver of a copy's own value outranks that.
fn in_force(own: f64, giver: Source, slot: Slot, registry: &Registry) -> Option<f64> {
    (!own.is_nan() && registry.source(slot) <= Some(giver)).then_some(own)
}
