//! How each node moves: as the object says, or else as its edited keys do.

use std::collections::HashMap;

use glam::{DAffine3, DQuat, Vec3};
use indexmap::{IndexMap, IndexSet};

use super::curve::{Curve, affine, is_hidden, is_near, unscaled};
use super::keys;
use super::nodes::NodeRole;
use crate::Object;
use crate::anim::analysis::span::{Span, lerp};
use crate::anim::fold::{Folded, Mover};
use crate::base::text::quote;
use crate::dataref::Slot;
use crate::formats::gltf::{GltfAnimation, Tree};
use crate::obj8::range_of;
use crate::scene::values::dataref_of_clip;
use crate::skeleton::{Channel, Transform};
use crate::tools::export::glb::extras::{DrawExtras, MoverExtras};
use crate::tools::export::glb::record::{ClipRecord, NodeRecord};
use crate::tools::export::glb::{self, SECONDS};

/// Blender cuts a name to 63 bytes, and may put a number in the last four.
const KEPT_OF_A_NAME: usize = 59;

/// A node's place in its parent is `offset`, and then what `lines` do.
#[derive(Default)]
pub(super) struct NodeMotion {
    pub(super) offset: DAffine3,
    pub(super) lines: Vec<String>,
    /// The lines are not the object's own.
    pub(super) is_edited: bool,
}

/// How a clip's time stands for a dataref's value.
#[derive(Clone, Copy)]
struct Timing {
    seconds: Span,
    values: Span,
}

pub(super) struct EditedClips<'a> {
    tree: &'a Tree,
    /// For each node, its channels in each clip.
    channels: Vec<IndexMap<usize, Vec<&'a Channel>>>,
    /// Those that were exported, by dataref.
    spans: HashMap<String, Span>,
}

/// Works out the motion of one node.
struct NodeClips<'a> {
    name: &'a str,
    rest: Transform,
    /// Those that are not accounted for yet.
    curves: Vec<(&'a GltfAnimation, Curve<'a>)>,
    left_out: &'a mut IndexSet<String>,
}

impl Timing {
    fn value(self, time: f64) -> f64 {
        lerp(self.values, (time - self.seconds[0]) / (self.seconds[1] - self.seconds[0]))
    }

    fn time(self, value: f64) -> f64 {
        Self { seconds: self.values, values: self.seconds }.value(value)
    }

    /// Key tables for a motion after `offset`. It has keys at `times`.
    fn lines(
        self,
        (motion, times): (impl Fn(f64) -> DAffine3, Vec<f64>),
        offset: DAffine3,
        dataref: &str,
        period: Option<f64>,
    ) -> Vec<String> {
        let span = period.map_or(self.values, |period| [0.0, period]);
        let inverse = offset.inverse();
        let pose = |value| {
            let relative = inverse * motion(self.time(value));
            (relative.translation, DQuat::from_mat3(&relative.matrix3).normalize())
        };
        keys::tables(pose, times.into_iter().map(|time| self.value(time)), dataref, span, period)
    }
}

fn whole_name(name: &str) -> &str {
    name.strip_suffix("[0]").unwrap_or(name)
}

/// The transform that a mover's stored lines describe, after the static transforms in `offset`.
fn stored_mover(extras: &MoverExtras, offset: DAffine3) -> Option<Mover> {
    let lines = [keys::fixed(offset).0, stored_lines(extras)].concat();
    let text = format!("I\n800\nOBJ\nANIM_begin\n{}\nANIM_end\n", lines.join("\n"));
    Folded::new(&Object::parse(text).ok()?, |_| Slot::NONE).movers.pop()
}

/// They lack the end of their table.
fn stored_lines(extras: &MoverExtras) -> Vec<String> {
    let mut lines = extras.source.clone();
    let keyword = lines.first().and_then(|line| line.split(' ').next());
    if let Some(table) = keyword.and_then(|keyword| keyword.strip_suffix("_begin")) {
        let end = format!("{table}_end");
        lines.insert(
            lines.iter().take_while(|line| !line.starts_with("ANIM_keyframe_loop")).count(),
            end,
        );
    }
    lines
}

impl<'a> EditedClips<'a> {
    pub(super) fn new<'r>(
        tree: &'a Tree,
        roles: &[NodeRole],
        recorded: impl Iterator<Item = &'r ClipRecord>,
    ) -> Self {
        let mut channels = vec![IndexMap::<_, Vec<_>>::new(); roles.len()];
        let mut spans = HashMap::new();
        for role in roles {
            if let NodeRole::Mover(MoverExtras { dataref, span: Some(span), .. }) = role {
                spans.insert(whole_name(dataref).to_owned(), *span);
            }
        }
        for (number, clip) in tree.animations.iter().enumerate() {
            for channel in &clip.channels {
                channels[channel.joint].entry(number).or_default().push(channel);
            }
            let [from, to] = ["from", "to"].map(|key| clip.extras[key].as_f64());
            if let (Some(dataref), Some(from), Some(to)) =
                (clip.extras["dataref"].as_str(), from, to)
            {
                spans.insert(whole_name(dataref).to_owned(), [from, to]);
            }
        }
        spans.extend(recorded.map(|clip| (whole_name(&clip.name).to_owned(), clip.span)));
        spans.retain(|_, span| span[0] < span[1]);
        Self { tree, channels, spans }
    }

    /// `record` is what was exported of it, if the GLB tells.
    pub(super) fn motion(
        &self,
        node: usize,
        role: &NodeRole,
        record: Option<&NodeRecord>,
        left_out: &mut IndexSet<String>,
    ) -> NodeMotion {
        let joint = &self.tree.skeleton.joints()[node];
        let curves = self.channels[node].iter().map(|(&clip, channels)| {
            (&self.tree.animations[clip], Curve { rest: joint.rest, channels: channels.clone() })
        });
        let mut node =
            NodeClips { name: &joint.name, rest: joint.rest, curves: curves.collect(), left_out };
        if node.curves.iter().any(|(_, curve)| curve.scales()) {
            node.tell("The keys that scale {}, which OBJ8 cannot do");
        }
        if record.is_some() || !matches!(role, NodeRole::Draw(_)) {
            node.tell_of_hiding(record);
        }
        let mut motion = match role {
            NodeRole::Mover(extras) => node.mover(extras, record, self.span_of(extras)),
            NodeRole::Draw(extras) => node.fixed(Some(extras), record),
            NodeRole::Plain => node.fixed(None, record),
        };
        for (clip, curve) in std::mem::take(&mut node.curves) {
            if !curve.moves() {
                continue;
            }
            let Some((dataref, timing)) = self.timing(clip) else {
                let name = quote(&clip.name);
                node.left_out
                    .insert(format!("The clip {name}, which is not named after a dataref"));
                continue;
            };
            // The first motion starts from its own first key, since a modeller may save any frame as the rest pose.
            let start = curve.at(timing.seconds[0]);
            if motion.lines.is_empty() {
                motion.offset = unscaled(start);
            }
            let keys = (|time| unscaled(curve.at(time)), curve.times());
            motion.lines.extend(timing.lines(keys, unscaled(start), dataref, None));
            motion.is_edited = true;
            if !is_hidden(start) && !start.scale.abs_diff_eq(Vec3::ONE, 1e-3) {
                node.tell("The scale of {}; apply it to its mesh");
            }
        }
        motion
    }

    fn span_of(&self, extras: &MoverExtras) -> Option<Span> {
        self.spans.get(whole_name(&extras.dataref)).copied()
    }

    /// Of a clip that is named `DATAREF`, or `DATAREF=FROM..TO`.
    fn timing<'c>(&self, clip: &'c GltfAnimation) -> Option<(&'c str, Timing)> {
        let (dataref, range) = dataref_of_clip(&clip.name)?;
        if let (Some(&values), None) = (self.spans.get(whole_name(dataref)), range) {
            return Some((dataref, Timing { seconds: [0.0, SECONDS], values }));
        }
        let seconds = range_of(
            clip.channels.iter().flat_map(|channel| &channel.times).map(|&time| time.into()),
        )?;
        let values = range.unwrap_or([0.0, 1.0]);
        (values[0] != values[1]).then_some((dataref, Timing { seconds, values }))
    }
}

impl NodeClips<'_> {
    /// `{}` stands for the node's name.
    fn tell(&mut self, loss: &str) {
        self.left_out.insert(loss.replace("{}", &quote(self.name)));
    }

    /// The place among the curves of the one for this dataref.
    fn find(&self, dataref: &str) -> Option<usize> {
        let mut names = self.curves.iter().map(|(clip, _)| clip.name.as_str());
        let is_cut =
            |name: &str| name.get(..KEPT_OF_A_NAME).is_some_and(|start| dataref.starts_with(start));
        names
            .clone()
            .position(|name| whole_name(name) == whole_name(dataref))
            .or(names.position(is_cut))
    }

    fn tell_of_hiding(&mut self, record: Option<&NodeRecord>) {
        let exported_rest = record.and_then(NodeRecord::rest).unwrap_or(Transform::IDENTITY);
        let mut blinking = Vec::from_iter(self.curves.iter().map(|(_, curve)| curve.blinks()));
        let mut is_edited = false;
        let mut was_switched = false;
        for clip in record.iter().flat_map(|record| &record.clips) {
            let channel = clip.channel();
            let exported = Curve { rest: exported_rest, channels: vec![&channel] };
            was_switched |= exported.blinks();
            match self.find(&clip.name) {
                Some(found) => {
                    is_edited |= !self.curves[found].1.hides_as(&exported);
                    blinking[found] = false;
                }
                None => is_edited |= exported.blinks(),
            }
        }
        // A modeller may save any frame as the rest pose.
        let has_frames = was_switched || blinking.contains(&true);
        is_edited |= !has_frames && is_hidden(self.rest) != is_hidden(exported_rest);
        let is_run = |clip: &GltfAnimation| clip.name == "run";
        let mut others = self.curves.iter().zip(blinking);
        if is_edited || others.any(|((clip, _), blinks)| blinks && !is_run(clip)) {
            self.tell("The edited keys that show and hide {}");
        }
    }

    /// The place of a node that is no mover.
    fn fixed(&self, extras: Option<&DrawExtras>, record: Option<&NodeRecord>) -> NodeMotion {
        let stored = extras.and_then(DrawExtras::node_matrix);
        let shown_keys = self.curves.iter().flat_map(|(_, curve)| curve.shown_keys());
        let shown = [self.rest].into_iter().filter(|&rest| !is_hidden(rest)).chain(shown_keys);
        let exported = record.and_then(NodeRecord::rest).map(unscaled).or(stored);
        let offset = match (shown.map(affine).next(), exported) {
            (Some(shown), Some(exported)) if is_near(shown, exported) => stored.unwrap_or(exported),
            (Some(shown), _) => shown,
            // A node that is never shown can still be moved.
            (None, Some(exported)) => {
                let shift = self.rest.translation.as_dvec3() - exported.translation;
                let shift = DAffine3::from_translation(shift);
                let stored = stored.unwrap_or(exported);
                if is_near(shift * exported, exported) { stored } else { shift * stored }
            }
            (None, None) => unscaled(self.rest),
        };
        NodeMotion { offset, ..NodeMotion::default() }
    }

    fn mover(
        &mut self,
        extras: &MoverExtras,
        record: Option<&NodeRecord>,
        span: Option<Span>,
    ) -> NodeMotion {
        if !self.rest.scale.abs_diff_eq(Vec3::ONE, 1e-3) {
            self.tell("The scale of {}; scale its meshes instead");
        }
        let stored = extras.origin.as_ref().map_or(DAffine3::IDENTITY, |origin| origin.offset());
        let mut motion =
            NodeMotion { offset: stored, lines: stored_lines(extras), is_edited: false };
        let Some(mover) = stored_mover(extras, stored) else { return motion };
        let period = mover.input().period;
        let keyed = range_of(mover.first_track().keys().iter().map(|key| key.0));
        let (exported_rest, clip) = match record.and_then(|record| Some((record.rest()?, record))) {
            Some((rest, record)) => (rest, record.clips.first().cloned()),
            // An older GLB has no record, but the same lines give the same keys again.
            None => {
                let span = span.or(period.map(|end| [0.0, end])).or(keyed).unwrap_or([0.0, 1.0]);
                let rest = Transform::from_matrix(glam::DMat4::from(mover.matrix(0.0)).as_mat4());
                (rest, glb::clip_of(&mover, &extras.dataref, span))
            }
        };
        let channel = clip.as_ref().map(ClipRecord::channel);
        let exported = Curve { rest: exported_rest, channels: Vec::from_iter(&channel) };

        let renamed = || {
            let is_candidate = |(clip, curve): &(&GltfAnimation, Curve<'_>)| {
                dataref_of_clip(&clip.name).is_some() && curve.moves()
            };
            self.curves.iter().position(is_candidate)
        };
        let own = clip.as_ref().and_then(|clip| self.find(&clip.name));
        let Some((clip, found)) = clip.as_ref().zip(own.or_else(renamed)) else {
            if clip.is_some() && exported.moves() {
                let dataref = quote(&extras.dataref);
                self.tell(&format!("The deleted keys of {{}}, which still follows {dataref}"));
            }
            let is_known = record.is_some() || extras.origin.is_none();
            if is_known && !is_near(unscaled(self.rest), unscaled(exported_rest)) {
                // Without its keys, a node stays at the frame that the modeller was showing.
                if self.curves.is_empty() && !exported.moves() {
                    motion.offset =
                        unscaled(self.rest) * unscaled(exported_rest).inverse() * stored;
                } else {
                    self.tell("The rest pose of {}, which may be a frame of its clip");
                }
            }
            return motion;
        };

        // If the node was only moved, its first key shows where to.
        let (animation, curve) = &self.curves[found];
        let shift = unscaled(curve.at(0.0)) * unscaled(exported.at(0.0)).inverse();
        let departures = curve.departures(&exported, DAffine3::IDENTITY);
        let is_moved = !departures.is_empty() && curve.departures(&exported, shift).is_empty();
        if is_moved || extras.origin.is_none() {
            motion.offset = shift * stored;
        }
        let has_new_keys = !departures.is_empty() && !is_moved;
        let mut dataref = extras.dataref.as_str();
        if own.is_none() {
            // With a range of its own, it is a new clip like any other.
            let Some((new_name, None)) = dataref_of_clip(&animation.name) else {
                return NodeMotion { is_edited: true, ..NodeMotion::default() };
            };
            dataref = new_name;
            motion.lines[0] = motion.lines[0].replace(&extras.dataref, dataref);
            motion.is_edited = true;
        }
        let (_, curve) = self.curves.remove(found);
        if !has_new_keys {
            if record.is_some()
                && !curve.passes(self.rest)
                && !is_near(unscaled(self.rest), unscaled(exported_rest))
                && !is_moved
            {
                self.tell("The rest pose of {}, which its keys override");
            }
            return motion;
        }

        // Keys may have been added after the clip's end.
        let timing = Timing { seconds: [0.0, SECONDS], values: clip.span };
        let end = curve.times().into_iter().fold(SECONDS, f64::max);
        let timing = Timing { seconds: [0.0, end], values: [clip.span[0], timing.value(end)] };
        let is_in_first_lap = |time: &f64| {
            period.is_none_or(|end| (0.0..=end * 1.0001).contains(&timing.value(*time)))
        };
        if !departures.iter().all(is_in_first_lap) {
            self.tell("The edited keys of {} outside its first loop");
        }
        if period.is_none() && keyed.is_some_and(|keyed| keyed[1] > timing.values[1] + 1e-6) {
            self.tell("The old keys of {} that lay beyond its clip");
        }
        // Between two keys that are as exported, the export knows what a modeller's frames have missed.
        let times = curve.times();
        let pose = |time: f64| {
            let next = times.partition_point(|&key| key < time);
            let from = if times.get(next) == Some(&time) { next } else { next.max(1) - 1 };
            let stretch = times[from]..=times[next.min(times.len() - 1)];
            let departure =
                departures.get(departures.partition_point(|time| time < stretch.start()));
            let is_edited =
                departure.is_some_and(|time| stretch.contains(time)) || !stretch.contains(&time);
            unscaled(if is_edited { &curve } else { &exported }.at(time))
        };
        let keys = (pose, [curve.times(), exported.times()].concat());
        NodeMotion {
            lines: timing.lines(keys, motion.offset, dataref, period),
            is_edited: true,
            ..motion
        }
    }
}
