//! Folds an object's command stream into a tree that holds only what can move.

use glam::{DAffine3, DVec3};

use super::Track;
use super::track::in_range;
use crate::dataref::{Registry, Slot};
use crate::obj8::{Animation, Motion, Object, Step};

/// A dataref as one animation reads it.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Input {
    pub(super) slot: Slot,
    pub(super) period: Option<f64>,
}

/// A rotation that moves. Its track gives turns, not degrees.
pub(super) struct Rotation {
    pub(super) input: Input,
    pub(super) axis: DVec3,
    pub(super) track: Track,
}

/// A translation that moves, along the axes of its node's parent.
pub(super) struct Translation {
    pub(super) input: Input,
    pub(super) tracks: [Track; 3],
}

/// `world = parent's world * translation * before * rotation * after`. Node 0 is the object itself.
/// Nodes are in order of depth, so that one seldom has to wait for the one just before it.
pub(super) struct Node {
    pub(super) parent: usize,
    pub(super) translation: Option<Translation>,
    pub(super) before: DAffine3,
    pub(super) rotation: Option<Rotation>,
    pub(super) after: DAffine3,
}

/// A show or a hide. Switch 0 stands for "visible", and is never evaluated.
#[derive(Debug, Clone, Copy)]
pub(super) struct Switch {
    pub(super) parent: usize,
    pub(super) input: Input,
    pub(super) bounds: [f64; 2],
    pub(super) shows: bool,
}

impl Switch {
    #[inline(always)]
    pub(super) fn is_visible(&self, value: f64, was_visible: bool) -> bool {
        if in_range(value, self.input.period, self.bounds) { self.shows } else { was_visible }
    }
}

/// The matrix and the visibility at one point of the stream.
#[derive(Debug, Clone, Copy)]
struct State {
    /// The latest transform that moves, counted from 1, or 0.
    mover: usize,
    /// The static transforms since then.
    offset: DAffine3,
    switch: usize,
}

/// A transform that moves, and the state that it started from.
struct Mover {
    from: State,
    translation: Option<Translation>,
    rotation: Option<Rotation>,
    /// The offset of the first draw that hangs directly on it, which it takes on as its own.
    after: Option<DAffine3>,
    /// How many of the transforms that hang directly on it lead to a draw.
    children: usize,
}

pub(super) struct Graph {
    pub(super) nodes: Vec<Node>,
    /// Static offsets from node 0, which need no evaluating. They are numbered after the nodes.
    pub(super) fixed: Vec<DAffine3>,
    pub(super) switches: Vec<Switch>,
    /// The frame and the switch of each draw or probe.
    pub(super) outputs: Vec<(usize, usize)>,
}

const REST: State = State { mover: 0, offset: DAffine3::IDENTITY, switch: 0 };

impl Graph {
    /// With `probes`, the outputs are the frames after those animations rather than the draws.
    pub(super) fn new(object: &Object, registry: &mut Registry, probes: Option<&[usize]>) -> Self {
        let root = Mover {
            from: REST,
            translation: None,
            rotation: None,
            after: Some(REST.offset),
            children: 0,
        };
        let input = Input { slot: Slot::NONE, period: None };
        let visible = Switch { parent: 0, input, bounds: [0.0; 2], shows: true };
        let mut folder = ConstantFolder { movers: vec![root], switches: vec![visible], registry };
        let (mut state, mut stack) = (REST, Vec::new());
        let (mut wanted, mut after_animation) = (Vec::new(), Vec::new());
        for step in object.steps() {
            match *step {
                Step::Begin(_) => stack.push(state),
                Step::End => state = stack.pop().unwrap_or(REST),
                Step::Lod(_) => state = REST,
                Step::Draw(_) => wanted.push(state),
                Step::Animate(index) => {
                    state = folder.animate(state, object.animation(index));
                    after_animation.extend(probes.map(|_| state));
                }
                Step::State(_) => {}
            }
        }
        if let Some(probes) = probes {
            wanted = probes.iter().map(|&probe| after_animation[probe]).collect();
        }
        folder.finish(&wanted)
    }
}

struct ConstantFolder<'a> {
    movers: Vec<Mover>,
    switches: Vec<Switch>,
    registry: &'a mut Registry,
}

impl ConstantFolder<'_> {
    fn animate(&mut self, state: State, animation: Animation<'_>) -> State {
        let slot = animation.dataref().map_or(Slot::NONE, |name| self.registry.slot(name));
        let input = Input { slot, period: animation.period() };
        let track = |output: &dyn Fn(DVec3) -> f64| {
            Track::new(animation.keys().map(|key| (key.input, output(key.output))))
        };
        let still = |track: &Track| {
            if slot == Slot::NONE { Some(track.sample(0.0)) } else { track.constant() }
        };
        match animation.motion() {
            Motion::Translate => {
                let along = |axis| track(&|offset| state.offset.transform_vector3(offset)[axis]);
                let tracks = [0, 1, 2].map(along);
                let [Some(x), Some(y), Some(z)] = tracks.each_ref().map(still) else {
                    return self.add(state, Some(Translation { input, tracks }), None);
                };
                State {
                    offset: DAffine3::from_translation(DVec3::new(x, y, z)) * state.offset,
                    ..state
                }
            }
            Motion::Rotate { axis } => {
                let Some(axis) = axis.try_normalize() else { return state };
                let track = track(&|angle| angle.x / 360.0);
                let Some(turns) = still(&track) else {
                    return self.add(state, None, Some(Rotation { input, axis, track }));
                };
                let rotation =
                    DAffine3::from_axis_angle(axis, turns.fract() * std::f64::consts::TAU);
                State { offset: state.offset * rotation, ..state }
            }
            motion @ (Motion::Show(bounds) | Motion::Hide(bounds)) => {
                let shows = matches!(motion, Motion::Show(_));
                self.switches.push(Switch { parent: state.switch, input, bounds, shows });
                State { switch: self.switches.len() - 1, ..state }
            }
        }
    }

    fn add(
        &mut self,
        from: State,
        translation: Option<Translation>,
        rotation: Option<Rotation>,
    ) -> State {
        self.movers.push(Mover { from, translation, rotation, after: None, children: 0 });
        State { mover: self.movers.len() - 1, offset: DAffine3::IDENTITY, ..from }
    }

    fn finish(mut self, wanted: &[State]) -> Graph {
        // The static offsets that draws need besides the one that their mover takes on.
        let mut extras = vec![Vec::new(); self.movers.len()];
        let places: Vec<_> = wanted
            .iter()
            .map(|&State { mover, offset, .. }| {
                let extras = &mut extras[mover];
                if *self.movers[mover].after.get_or_insert(offset) == offset {
                    return None;
                }
                if extras.last() != Some(&offset) {
                    extras.push(offset);
                }
                Some(extras.len() - 1)
            })
            .collect();
        for index in (1..self.movers.len()).rev() {
            let Mover { from, after, children, .. } = self.movers[index];
            self.movers[from.mover].children += usize::from(after.is_some() || children > 0);
        }
        let (nodes, node_of) = lay_out(self.movers, &extras);
        let (nodes, ranks) = by_depth(nodes);
        let outputs = wanted.iter().zip(places).map(|(state, place)| {
            let frame = match (state.mover, place) {
                (0, Some(place)) => nodes.len() + place,
                (mover, place) => ranks[node_of[mover] + place.map_or(0, |place| place + 1)],
            };
            (frame, state.switch)
        });
        let outputs = outputs.collect();
        Graph { nodes, fixed: extras.swap_remove(0), switches: self.switches, outputs }
    }
}

/// Makes nodes of the movers that lead to a draw, each followed by the nodes of its extra offsets.
/// Also returns the node of each mover.
fn lay_out(movers: Vec<Mover>, extras: &[Vec<DAffine3>]) -> (Vec<Node>, Vec<usize>) {
    let still = |parent, before| Node {
        parent,
        translation: None,
        before,
        rotation: None,
        after: REST.offset,
    };
    let mut nodes = vec![still(0, REST.offset)];
    let mut node_of = vec![0; movers.len()];
    // A translation that only carries one other transform: a rotation may share its node.
    let mut open_translation = None;
    for (index, mover) in movers.into_iter().enumerate().skip(1) {
        let Mover { from, mut translation, rotation, after, children } = mover;
        if after.is_none() && children == 0 {
            continue;
        }
        let parent = node_of[from.mover];
        let own = after.unwrap_or(REST.offset);
        if open_translation == Some(from.mover) && rotation.is_some() {
            let node = &mut nodes[parent];
            (node.before, node.rotation, node.after) = (node.before * from.offset, rotation, own);
            open_translation = None;
        } else {
            // The parent took on an offset that this node must not inherit.
            let undo = nodes[parent].after.inverse();
            if let Some(translation) =
                translation.as_mut().filter(|_| undo.matrix3 != REST.offset.matrix3)
            {
                translation.tracks = turned(&translation.tracks, &undo);
            }
            open_translation =
                (translation.is_some() && after.is_none() && children == 1).then_some(index);
            nodes.push(Node {
                parent,
                translation,
                before: undo * from.offset,
                rotation,
                after: own,
            });
        }
        let node = nodes.len() - 1;
        node_of[index] = node;
        nodes.extend(extras[index].iter().map(|offset| still(node, own.inverse() * *offset)));
    }
    (nodes, node_of)
}

/// Also returns each node's new place.
fn by_depth(nodes: Vec<Node>) -> (Vec<Node>, Vec<usize>) {
    let mut depths = vec![0; nodes.len()];
    (1..nodes.len()).for_each(|node| depths[node] = depths[nodes[node].parent] + 1);
    let mut nodes: Vec<_> = nodes.into_iter().enumerate().collect();
    nodes.sort_by_key(|(old, _)| depths[*old]);
    let mut ranks = depths;
    nodes.iter().enumerate().for_each(|(new, (old, _))| ranks[*old] = new);
    (
        nodes.into_iter().map(|(_, node)| Node { parent: ranks[node.parent], ..node }).collect(),
        ranks,
    )
}

/// The three tracks of a translation, along other axes.
fn turned(tracks: &[Track; 3], by: &DAffine3) -> [Track; 3] {
    let offset = |key: usize| DVec3::from(tracks.each_ref().map(|track| track.keys()[key].1));
    [0, 1, 2].map(|axis| {
        let keys = tracks[0].keys().iter().enumerate();
        Track::new(keys.map(|(key, &(input, _))| (input, by.transform_vector3(offset(key))[axis])))
    })
}
