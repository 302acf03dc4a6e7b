//! How each node moves: as its stored lines say, or else as its keys now do.

use std::collections::HashMap;

use glam::{DAffine3, DQuat, Quat, Vec3};
use indexmap::{IndexMap, IndexSet};

use super::keys;
use super::nodes::Role;
use crate::Object;
use crate::anim::analysis::span::{Span, lerp};
use crate::anim::analysis::visibility::is_visible;
use crate::anim::fold::{Folded, Mover};
use crate::anim::wrap;
use crate::dataref::{Name, Slot};
use crate::export::glb::SECONDS;
use crate::export::glb::extras::MoverExtras;
use crate::gltf::{Animation, Tree};
use crate::obj8::range_of;
use crate::scene::values::name_and_range;
use crate::skeleton::{Channel, Property, Transform};
use crate::text::quote;

/// A key that differs by less, in metres or in radians, was not edited. Modellers sample a clip anew.
const UNEDITED: f64 = 1e-3;
/// Blender cuts a name to 63 bytes, and may put a number in the last four.
const KEPT_OF_A_NAME: usize = 59;

/// A node's place in its parent is `offset`, and then what `lines` do.
#[derive(Default)]
pub(super) struct Motion {
    pub(super) offset: DAffine3,
    pub(super) lines: Vec<String>,
    pub(super) is_edited: bool,
}

/// How a clip's time stands for a dataref's value.
#[derive(Clone, Copy)]
struct Timing {
    seconds: Span,
    values: Span,
}

/// What one clip does to one node.
struct Curve<'a> {
    clip: &'a Animation,
    rest: Transform,
    channels: &'a [&'a Channel],
}

pub(super) struct Clips<'a> {
    tree: &'a Tree,
    /// For each node, its channels in each clip.
    channels: Vec<IndexMap<usize, Vec<&'a Channel>>>,
    /// Those that were exported, by dataref.
    spans: HashMap<String, Span>,
    /// Some show or hide may have a loop, which the `extras` of its draws do not tell.
    has_looped_switches: bool,
}

impl Timing {
    fn value(self, time: f64) -> f64 {
        lerp(self.values, (time - self.seconds[0]) / (self.seconds[1] - self.seconds[0]))
    }

    fn time(self, value: f64) -> f64 {
        Self { seconds: self.values, values: self.seconds }.value(value)
    }
}

fn affine(transform: Transform) -> DAffine3 {
    let rotation = transform.rotation.as_dquat().normalize();
    DAffine3::from_scale_rotation_translation(
        transform.scale.as_dvec3(),
        rotation,
        transform.translation.as_dvec3(),
    )
}

fn unscaled(transform: Transform) -> DAffine3 {
    affine(Transform { scale: Vec3::ONE, ..transform })
}

/// A modeller cannot keep the rotation of a node whose scale is 0.
fn is_hidden(transform: Transform) -> bool {
    transform.scale.abs().min_element() < 1e-6
}

fn is_near(a: DAffine3, b: DAffine3) -> bool {
    a.abs_diff_eq(b, UNEDITED)
}

fn whole_name(name: &str) -> &str {
    name.strip_suffix("[0]").unwrap_or(name)
}

impl Curve<'_> {
    fn at(&self, time: f64) -> Transform {
        let mut transform = self.rest;
        for channel in self.channels {
            let value = channel.sample(time as f32);
            match channel.property {
                Property::Translation => transform.translation = value.truncate(),
                Property::Rotation => transform.rotation = Quat::from_vec4(value),
                Property::Scale => transform.scale = value.truncate(),
                Property::MorphWeight(_) => {}
            }
        }
        transform
    }

    fn times(&self) -> impl Iterator<Item = f64> {
        self.channels.iter().flat_map(|channel| &channel.times).map(|&time| f64::from(time))
    }

    fn shown_keys(&self) -> impl Iterator<Item = Transform> {
        self.times().map(|time| self.at(time)).filter(|&key| !is_hidden(key))
    }

    fn moves(&self) -> bool {
        let mut keys = self.shown_keys().map(unscaled);
        keys.next().is_some_and(|first| keys.any(|key| !is_near(key, first)))
    }

    fn scales(&self) -> bool {
        let mut scales = self.shown_keys().map(|key| key.scale);
        scales.next().is_some_and(|first| scales.any(|scale| !scale.abs_diff_eq(first, 1e-3)))
    }

    fn hides(&self) -> bool {
        self.channels.iter().any(|channel| channel.property == Property::Scale)
    }

    fn is_of(&self, dataref: &str) -> bool {
        let name = self.clip.name.as_str();
        whole_name(name) == whole_name(dataref)
            || name.get(..KEPT_OF_A_NAME).is_some_and(|start| dataref.starts_with(start))
    }

    /// Whether its keys are still what `mover` does after `offset`.
    fn follows(&self, mover: &Mover, offset: DAffine3, timing: Timing) -> bool {
        let expected = |time| offset * mover.matrix(wrap(timing.value(time), mover.input().period));
        // A key at the end of a loop may stand for either side of it.
        let agrees = |time: f64| {
            let found = unscaled(self.at(time));
            [0.0, -1e-6, 1e-6].iter().any(|shift| is_near(found, expected(time + shift)))
        };
        // A key that was deleted leaves no other within a frame of it.
        let mut times = Vec::from_iter(self.times());
        times.sort_by(f64::total_cmp);
        let is_deleted = |time: &f64| {
            let next = times.get(times.partition_point(|key| *key < time - 0.05));
            (timing.seconds[0]..=timing.seconds[1]).contains(time)
                && next.is_none_or(|key| *key > time + 0.05)
        };
        let stored = mover.first_track().keys().iter().map(|key| timing.time(key.0));
        times.iter().copied().chain(stored.filter(is_deleted)).all(agrees)
    }

    /// Whether it hides its node at other times than these shows and hides do. `switches` are the nearest first.
    fn differs_from(&self, switches: &[String], timing: Option<Timing>) -> bool {
        if switches.is_empty() {
            return self.times().any(|time| is_hidden(self.at(time)));
        }
        // What the other datarefs read at the export is not known.
        let is_own =
            |line: &String| line.rsplit(' ').next().is_some_and(|dataref| self.is_of(dataref));
        let Some((timing, folded)) =
            timing.filter(|_| switches.iter().all(is_own)).zip(fold_block(switches))
        else {
            return false;
        };
        let differs = |step: u32| {
            let time = SECONDS * f64::from(step) / 80.0;
            is_hidden(self.at(time)) == is_visible(&folded.switches, |_| timing.value(time))
        };
        // A modeller moves a step to a frame, and the export gives every show and hide a least length.
        (0..78).any(|first| (first..first + 3).all(differs))
    }

    /// Key tables for what it does after `offset`.
    fn lines(
        &self,
        offset: DAffine3,
        dataref: &str,
        timing: Timing,
        period: Option<f64>,
    ) -> Vec<String> {
        let span = period.map_or(timing.values, |period| [0.0, period]);
        let inverse = offset.inverse();
        let pose = |value| {
            let relative = inverse * unscaled(self.at(timing.time(value)));
            (relative.translation, DQuat::from_mat3(&relative.matrix3).normalize())
        };
        keys::tables(pose, dataref, span, period)
    }
}

/// The transform that a mover's stored lines describe.
fn stored_mover(extras: &MoverExtras) -> Option<Mover> {
    fold_block(&stored_lines(extras))?.movers.pop()
}

fn fold_block(lines: &[String]) -> Option<Folded> {
    let text = format!("I\n800\nOBJ\nANIM_begin\n{}\nANIM_end\n", lines.join("\n"));
    Some(Folded::new(&Object::parse(text).ok()?, |_| Slot::NONE))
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

impl<'a> Clips<'a> {
    pub(super) fn new(tree: &'a Tree, roles: &[Role]) -> Self {
        let (mut channels, mut spans) =
            (vec![IndexMap::<_, Vec<_>>::new(); roles.len()], HashMap::new());
        for role in roles {
            if let Role::Mover(MoverExtras { dataref, span: Some(span), .. }) = role {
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
        spans.retain(|_, span| span[0] < span[1]);
        let is_looped_switch = |pair: &[&str]| {
            (pair[0].starts_with("ANIM_hide") || pair[0].starts_with("ANIM_show"))
                && pair[1].starts_with("ANIM_keyframe_loop")
        };
        let texts = tree.extras.iter().filter_map(|extras| extras["text"].as_str());
        let lines = Vec::from_iter(texts.flat_map(str::lines).map(str::trim_start));
        Self {
            tree,
            channels,
            spans,
            has_looped_switches: lines.is_empty() || lines.windows(2).any(is_looped_switch),
        }
    }

    fn exported_timing(&self, dataref: &str) -> Option<Timing> {
        Some(Timing { seconds: [0.0, SECONDS], values: *self.spans.get(whole_name(dataref))? })
    }

    pub(super) fn motion(
        &self,
        node: usize,
        role: &Role,
        left_out: &mut IndexSet<String>,
    ) -> Motion {
        let joint = &self.tree.skeleton.joints()[node];
        let mut curves: Vec<_> = self.channels[node]
            .iter()
            .map(|(&clip, channels)| Curve {
                clip: &self.tree.animations[clip],
                rest: joint.rest,
                channels,
            })
            .collect();
        if curves.iter().any(Curve::scales) {
            left_out.insert(format!(
                "The keys that scale {}, which OBJ8 cannot do",
                quote(&joint.name)
            ));
        }
        let switches = if let Role::Draw(extras) = role { &extras.switches[..] } else { &[] };
        let timing = |curve: &Curve<'_>| {
            self.exported_timing(&curve.clip.name).filter(|_| !self.has_looped_switches)
        };
        if curves.iter().any(|curve| curve.hides() && curve.differs_from(switches, timing(curve))) {
            left_out.insert(format!("The edited keys that show and hide {}", quote(&joint.name)));
        }
        let mut motion = match role {
            Role::Mover(extras) => {
                let own = curves.iter().position(|curve| curve.is_of(&extras.dataref));
                if !joint.rest.scale.abs_diff_eq(Vec3::ONE, 1e-3) {
                    left_out.insert(format!(
                        "The scale of {}; scale its meshes instead",
                        quote(&joint.name)
                    ));
                }
                let is_renamed =
                    |curve: &Curve<'_>| curve.moves() && self.new_timing(curve.clip).is_some();
                if own.is_none() && curves.iter().any(is_renamed) {
                    Motion::default()
                } else {
                    if own.is_none() {
                        left_out.insert(format!(
                            "The lack of a clip for {}, whose stored motion is kept",
                            quote(&extras.dataref)
                        ));
                    }
                    self.mover(extras, joint.rest, own.map(|own| curves.remove(own)))
                }
            }
            _ if !is_hidden(joint.rest) => {
                Motion { offset: affine(joint.rest), ..Motion::default() }
            }
            _ => {
                let stored =
                    if let Role::Draw(extras) = role { extras.node_matrix() } else { None };
                let shown = curves.iter().flat_map(Curve::shown_keys).next().map(affine);
                Motion {
                    offset: shown.or(stored).unwrap_or(unscaled(joint.rest)),
                    ..Motion::default()
                }
            }
        };
        for curve in curves.iter().filter(|curve| curve.moves()) {
            let Some((dataref, timing)) = self.new_timing(curve.clip) else {
                left_out.insert(format!(
                    "The clip {}, which is not named after a dataref",
                    quote(&curve.clip.name)
                ));
                continue;
            };
            // The first motion starts from its own first key, since a modeller may save any frame as the rest pose.
            let start = curve.at(timing.seconds[0]);
            if motion.lines.is_empty() {
                motion.offset = unscaled(start);
            }
            motion.lines.extend(curve.lines(unscaled(start), dataref, timing, None));
            motion.is_edited = true;
            if !is_hidden(start) && !start.scale.abs_diff_eq(Vec3::ONE, 1e-3) {
                left_out
                    .insert(format!("The scale of {}; apply it to its mesh", quote(&joint.name)));
            }
        }
        motion
    }

    /// A clip is named `DATAREF`, or `DATAREF=FROM..TO`.
    fn new_timing<'c>(&self, clip: &'c Animation) -> Option<(&'c str, Timing)> {
        let (dataref, range) = name_and_range(&clip.name, "a clip").ok()?;
        if !dataref.contains('/') || Name::flaw(dataref.trim_start_matches("CMND=")).is_some() {
            return None;
        }
        if let Some(timing) = self.exported_timing(dataref).filter(|_| range.is_none()) {
            return Some((dataref, timing));
        }
        let seconds = range_of(
            clip.channels.iter().flat_map(|channel| &channel.times).map(|&time| time.into()),
        )?;
        let values = range.unwrap_or([0.0, 1.0]);
        (values[0] != values[1]).then_some((dataref, Timing { seconds, values }))
    }

    fn mover(&self, extras: &MoverExtras, rest: Transform, curve: Option<Curve<'_>>) -> Motion {
        let stored = extras.origin.as_ref().map(|origin| origin.offset());
        let unedited = |offset| Motion { offset, lines: stored_lines(extras), is_edited: false };
        let Some(mover) = stored_mover(extras) else {
            return unedited(stored.unwrap_or(unscaled(rest)));
        };
        let period = mover.input().period;
        let offset_of = |pose, value| unscaled(pose) * mover.matrix(wrap(value, period)).inverse();
        let Some(curve) = curve else {
            return unedited(stored.unwrap_or_else(|| offset_of(rest, 0.0)));
        };

        let timing = self.exported_timing(&extras.dataref).unwrap_or_else(|| {
            let keyed = range_of(mover.first_track().keys().iter().map(|key| key.0));
            Timing {
                seconds: [0.0, SECONDS],
                values: period.map(|end| [0.0, end]).or(keyed).unwrap_or([0.0, 1.0]),
            }
        });
        // If the node was only moved, its first key shows where to.
        let moved = offset_of(curve.at(0.0), timing.values[0]);
        if let Some(offset) =
            stored.into_iter().chain([moved]).find(|&offset| curve.follows(&mover, offset, timing))
        {
            return unedited(offset);
        }
        // Keys may have been added after the clip's end.
        let end = curve.times().fold(SECONDS, f64::max);
        let timing = Timing { seconds: [0.0, end], values: [timing.values[0], timing.value(end)] };
        let offset = stored.unwrap_or(moved);
        Motion {
            offset,
            lines: curve.lines(offset, &extras.dataref, timing, period),
            is_edited: true,
        }
    }
}
