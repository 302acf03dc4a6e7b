//! The flat arrays that a frame runs over.

use glam::{DAffine3, DMat3, DMat4, DVec3};

use super::dirty_mask::{DirtyMask, Work};
use super::fold::Switch;
use super::graph::{Graph, Node};
use super::key_table::{Channels, KeyTables, Planner};
use super::slot_chunk::{self, SlotChunk};
use crate::dataref::Registry;
use crate::obj8::{Group, Object};
use crate::vector::AlignedLanes;

/// A node's matrix relative to its parent: `fixed + cos * by_cos + sin * by_sin`, plus its
/// translation. Rodrigues' formula has that form, and static transforms on either side keep it.
#[derive(Debug, Clone, Copy)]
pub(super) struct Local {
    pub(super) fixed: AlignedLanes,
    pub(super) by_cos: AlignedLanes,
    pub(super) by_sin: AlignedLanes,
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Link {
    pub(super) parent: u32,
    pub(super) channels: Channels,
}

/// Where a draw finds its results.
#[derive(Debug, Clone, Copy)]
pub(super) struct Output {
    pub(super) frame: u32,
    pub(super) switch: u32,
    pub(super) level: Option<Level>,
}

/// An `ATTR_light_level`.
#[derive(Debug, Clone, Copy)]
pub(super) struct Level {
    pub(super) key_table: u32,
    bounds: [f64; 2],
}

impl Level {
    pub(super) fn at(&self, value: f64) -> f32 {
        super::track::light_level(value, self.bounds)
    }
}

#[derive(Debug)]
pub(super) struct Program {
    pub(super) key_tables: KeyTables,
    pub(super) slot_chunks: Vec<SlotChunk>,
    /// For each drive, where a pose keeps its value.
    pub(super) cells: Vec<u32>,
    /// Nodes, of which the first is the object itself and is never evaluated.
    pub(super) links: Vec<Link>,
    pub(super) locals: Vec<Local>,
    /// Frames that never move, numbered after the nodes.
    pub(super) fixed: Vec<AlignedLanes>,
    /// Each with the drive that keeps its value.
    pub(super) switches: Vec<(Switch, u32)>,
    pub(super) outputs: Vec<Output>,
}

impl Program {
    pub(super) fn new(object: &Object, registry: &mut Registry, probes: Option<&[usize]>) -> Self {
        let Graph { nodes, fixed, switches, outputs } = Graph::new(object, registry, probes);
        let mut planner = Planner::default();
        let dirty_masks = DirtyMask::of_tree(Work::Nodes, nodes.iter().map(|node| node.parent));
        for (index, node) in nodes.iter().enumerate() {
            planner
                .add(index, node)
                .for_each(|key_table| planner.dirty_mask(key_table).unite(dirty_masks[index]));
        }
        let dirty_masks =
            DirtyMask::of_tree(Work::Switches, switches.iter().map(|switch| switch.parent));
        let switches = switches.into_iter().enumerate().map(|(index, switch)| {
            if index == 0 {
                return (switch, 0);
            }
            let key_table = planner.watch(switch.input.slot);
            planner.dirty_mask(key_table).unite(dirty_masks[index]);
            (switch, key_table as u32)
        });
        let switches = switches.collect();
        let mut levels = object.draws().filter(|_| probes.is_none()).map(|draw| {
            let line = draw.attributes().get(Group::LightLevel)?;
            let key_table = planner.watch(registry.slot(line.text(2))) as u32;
            Some(Level { key_table, bounds: line.numbers(0) })
        });
        let outputs = outputs.into_iter().map(|(frame, switch)| Output {
            frame: frame as u32,
            switch: switch as u32,
            level: levels.next().flatten(),
        });
        let outputs: Vec<_> = outputs.collect();
        drop(levels);
        let (key_tables, channels) = planner.finish(&nodes);

        let links = nodes.iter().zip(channels);
        let (slot_chunks, cells) = slot_chunk::gather(&key_tables.slots);
        Self {
            key_tables,
            slot_chunks,
            cells,
            links: links
                .map(|(node, channels)| Link { parent: node.parent as u32, channels })
                .collect(),
            locals: nodes.iter().map(Local::new).collect(),
            fixed: fixed.into_iter().map(|offset| line(offset.into())).collect(),
            switches,
            outputs,
        }
    }
}

fn line(matrix: DMat4) -> AlignedLanes {
    AlignedLanes(matrix.as_mat4().to_cols_array())
}

impl Local {
    fn new(node: &Node) -> Self {
        let framed =
            |middle: DMat4| line(DMat4::from(node.before) * middle * DMat4::from(node.after));
        let Some(rotation) = &node.rotation else {
            return Self {
                fixed: framed(DMat4::IDENTITY),
                by_cos: AlignedLanes::default(),
                by_sin: AlignedLanes::default(),
            };
        };
        let axis = rotation.axis;
        let along = DMat3::from_cols(axis * axis.x, axis * axis.y, axis * axis.z);
        let [x, y, z] = DVec3::AXES.map(|unit| axis.cross(unit));
        let point = DMat4::from(DAffine3::from_mat3(DMat3::ZERO));
        let linear = |basis| DMat4::from_mat3(basis) - point;
        Self {
            fixed: framed(linear(along) + point),
            by_cos: framed(linear(DMat3::IDENTITY - along)),
            by_sin: framed(linear(DMat3::from_cols(x, y, z))),
        }
    }
}
