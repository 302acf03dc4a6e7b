//! What `eval`, `run` and `info` print of a model or a rig.

use std::io::{self, Write};

use serde::Serialize;

use super::output::{BOLD, Output};
use super::table::{row, table};
use crate::base::text::{plural, rounded};
use crate::rig::{PlayingState, Rig};
use crate::scene::{CharacterSummary, LayerState, PosedJoint, Scene};
use crate::skeleton::{EventKind, View};

/// The fields that a character adds to a pose or a frame.
#[derive(Serialize)]
pub(super) struct JsonCharacter<'a> {
    nodes: Vec<PosedJoint<'a>>,
    layers: Vec<LayerState<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    state: Option<PlayingState<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    view: Option<View>,
    #[serde(skip_serializing_if = "Option::is_none")]
    first_person: Option<Box<Self>>,
}

impl<'a> JsonCharacter<'a> {
    pub(super) fn of(scene: &'a Scene) -> Option<Self> {
        scene.rig().map(Self::new)
    }

    fn new(rig: &'a Rig) -> Self {
        Self {
            nodes: PosedJoint::all(rig),
            layers: LayerState::all(rig),
            state: rig.state(),
            view: rig.first_person().map(|_| rig.view()),
            first_person: rig.first_person().map(|rig| Box::new(Self::new(rig))),
        }
    }
}

#[derive(Serialize)]
pub(super) struct JsonEvent<'a> {
    pub(super) name: &'a str,
    pub(super) kind: EventKind,
    pub(super) layer: &'a str,
    pub(super) clip: &'a str,
    pub(super) clip_time: f64,
}

impl<'a> JsonEvent<'a> {
    pub(super) fn all(rig: &'a Rig) -> impl Iterator<Item = Self> {
        let events = rig
            .skeletons()
            .flat_map(|(_, rig)| rig.mixer().events().iter().map(move |event| (rig, event)));
        events.map(|(rig, event)| Self {
            name: event.notify().name(),
            kind: event.kind,
            layer: rig.layer_name(event.layer),
            clip: event.clip.name(),
            clip_time: event.time,
        })
    }
}

fn short(number: f32) -> String {
    rounded(number.into(), 3)
}

pub(super) fn print_layers(rig: &Rig, out: &mut Output) -> io::Result<()> {
    if let Some(PlayingState { name, since, reason, .. }) = rig.state() {
        out.line(format_args!(
            "The state {name} began at {} s, because {reason}.",
            rounded(since, 3)
        ))?;
    }
    let rows = LayerState::all(rig).into_iter().map(|layer| {
        let time = layer.time.map(|time| format!("{} s", rounded(time, 3))).unwrap_or_default();
        row![layer.name, time, short(layer.weight), short(layer.ease), short(layer.share)]
    });
    table("active layer|>time|>weight|>ease|>largest share", rows).print(out)
}

pub(super) fn print_pose(rig: &Rig, all: bool, out: &mut Output) -> io::Result<()> {
    if rig.view() == View::FirstPerson {
        out.line("The first-person skeleton is shown.")?;
    }
    let rig = rig.seen_in(rig.view());
    print_layers(rig, out)?;
    let rows = PosedJoint::all(rig).into_iter().map(|node| {
        let [x, y, z] = [12, 13, 14].map(|entry| short(node.matrix[entry]));
        let angle = rig.mixer().posture().angle(node.index, None);
        let turned = if angle < 0.005 { String::new() } else { format!("{angle:.2}°") };
        let held = node.shares.iter().filter(|held| held.share >= 5e-4);
        let held = Vec::from_iter(held.map(|held| format!("{} {}", held.layer, short(held.share))));
        let morphs: Vec<_> = node.morph_weights.into_iter().map(short).collect();
        row![node.index, node.name, x, y, z, turned, held.join(", "), morphs.join(" ")]
    });
    table(">joint|name|>x|>y|>z|>turned|held by|morph weights", rows).print_start(all, out)
}

pub(super) fn print_contents(
    scene: &Scene,
    summary: &CharacterSummary<'_>,
    out: &mut Output,
) -> io::Result<()> {
    let CharacterSummary { vertices, triangles, joints, clips, layers, datarefs } = summary;
    writeln!(out, "{}", out.paint(BOLD, scene.path().display()))?;
    let counts = [("joints", joints.len()), ("vertices", *vertices), ("triangles", *triangles)];
    for (name, count) in counts.into_iter().filter(|(_, count)| *count > 0) {
        writeln!(out, "  {name:16} {count}")?;
    }
    if let Some(bounds) = scene.bounds(None) {
        writeln!(out, "  bounds at rest   {}", super::info::describe_bounds(&bounds.into()))?;
    }
    let rows = clips.iter().map(|clip| {
        let keys = Vec::from_iter(clip.text_keys.iter().map(|(_, text)| *text)).join(", ");
        let notifies = clip.notifies.join(", ");
        row![clip.index, clip.name, short(clip.duration), clip.controls, keys, notifies]
    });
    table(">clip|name|>seconds|>moves|text keys|notifies", rows).print(out)?;
    let rows = layers
        .iter()
        .map(|layer| row![layer.name, layer.clip.unwrap_or("(parts)"), layer.priority]);
    table("layer|clip|>priority", rows).print(out)?;
    let rows = joints.iter().map(|joint| {
        let parent = joint.parent.map(|parent| format!("{parent} {}", joints[parent].name));
        let morphs = (joint.morph_targets > 0).then(|| plural(joint.morph_targets, "target"));
        row![joint.index, joint.name, parent.unwrap_or_default(), morphs.unwrap_or_default()]
    });
    table(">joint|name|parent|morphs", rows).print(out)?;
    let rows = datarefs.iter().map(|dataref| row![dataref.name, dataref.role]);
    table("dataref or command|role", rows).print(out)
}
