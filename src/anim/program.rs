//! The flat arrays that a frame runs over.
//!
//! A pose keeps all its matrices in one array: first one for each draw, then those that only
//! carry others, and last the fixed part of each rotation. A frame is four passes over it.
//!
//! 1. A translation writes the last column of its node's local matrix, or of the fixed part of the
//!    rotation that shares its node.
//! 2. A rotation writes its node's local matrix.
//! 3. A product multiplies a local matrix by its parent's. A node that hangs on the object itself
//!    needs none, since its local matrix is its draw's.
//! 4. A switch shows or hides.

use std::ops::Range;

use glam::{DMat4, DVec4};
use indexmap::IndexMap;

use super::dirty_mask::{DirtyMask, FrameWork};
use super::fold::{Folded, FoldedFrame, LoopedInput};
use super::graph::{Graph, GraphNode};
use super::key_table::{KeyTable, TRACKS_PER_TABLE};
use super::slot_chunk::{Cells, SlotChunk};
use super::track::{in_range, light_level};
use crate::base::vector::AlignedLanes;
use crate::dataref::{Registry, SLOTS_PER_CHUNK, Slot};
use crate::obj8::{Group, Object};

#[derive(Debug)]
pub(super) struct Program {
    pub(super) slot_chunks: Vec<SlotChunk>,
    /// The slot of each cell that is in use.
    pub(super) slots: IndexMap<usize, Slot>,
    /// For each cell, the work that depends on its value.
    pub(super) dirty_masks: Vec<DirtyMask>,
    /// What a pose's matrices start as.
    pub(super) matrices: Vec<AlignedLanes>,
    pub(super) translations: Vec<TranslationTable>,
    pub(super) rotation_tables: Vec<RotationTable>,
    /// The factors of the cosine and of the sine in each rotation. See [`Node::local`].
    pub(super) rotations: Vec<[AlignedLanes; 2]>,
    /// Parents come first.
    pub(super) products: Vec<Product>,
    /// Switch 0 stands for "visible" and is left out, so the first here is number 1.
    pub(super) switches: Vec<Switch>,
    pub(super) links: Vec<InstanceNode>,
    pub(super) outputs: Vec<DrawOutput>,
    /// Runs of draws, each with a cell that they depend on, in the order of their first draws.
    pub(super) dependents: Vec<(Range<usize>, usize)>,
}

#[derive(Debug)]
pub(super) struct TranslationTable {
    /// It gives the whole last column of the matrix.
    pub(super) keys: KeyTable,
    pub(super) matrix: usize,
}

#[derive(Debug)]
pub(super) struct RotationTable {
    /// It gives turns.
    pub(super) keys: KeyTable,
    /// How many of the targets are in use.
    pub(super) len: usize,
    pub(super) targets: [RotationTarget; TRACKS_PER_TABLE],
}

#[derive(Debug, Clone, Copy, Default)]
pub(super) struct RotationTarget {
    pub(super) rotation: u32,
    pub(super) matrix: u32,
}

/// `matrices[result] = matrices[parent] * matrices[local]`
#[derive(Debug, Clone, Copy)]
pub(super) struct Product {
    pub(super) result: u32,
    pub(super) parent: u32,
    pub(super) local: u32,
}

/// A show or a hide.
#[derive(Debug, Clone, Copy)]
pub(super) struct Switch {
    pub(super) parent: usize,
    pub(super) cell: usize,
    /// Of its `ANIM_keyframe_loop`, or infinity.
    pub(super) period: f64,
    pub(super) bounds: [f32; 2],
    pub(super) shows: bool,
}

/// A node, as instances need it.
#[derive(Debug, Clone, Copy)]
pub(super) struct InstanceNode {
    pub(super) parent: usize,
    /// The matrix that holds the fixed part of its local matrix.
    pub(super) fixed: usize,
    pub(super) rotation: Option<usize>,
    pub(super) translation: Option<usize>,
}

/// Where a draw finds its results.
#[derive(Debug, Clone, Copy)]
pub(super) struct DrawOutput {
    pub(super) node: u32,
    pub(super) switch: u32,
    pub(super) level: Option<LightLevelTrack>,
}

/// An `ATTR_light_level`.
#[derive(Debug, Clone, Copy)]
pub(super) struct LightLevelTrack {
    pub(super) cell: usize,
    bounds: [f64; 2],
}

impl LightLevelTrack {
    #[inline]
    pub(super) fn at(&self, value: f64) -> f32 {
        light_level(value, self.bounds)
    }
}

impl Switch {
    #[inline(always)]
    pub(super) fn is_visible(&self, value: f64, was_visible: bool) -> bool {
        let acts = in_range(value, Some(self.period), self.bounds.map(f64::from));
        acts & self.shows | !acts & was_visible
    }
}

impl Program {
    /// Its outputs are the object's draws.
    pub(super) fn of_draws(object: &Object, registry: &mut Registry) -> Self {
        let folded = Folded::new(object, |name| registry.slot(name));
        let mut frames = Vec::new();
        let mut levels = Vec::new();
        for draw in object.draws() {
            frames.push(folded.frame_of(&draw));
            let line = draw.attributes().get(Group::LightLevel);
            levels.push(line.map(|line| (registry.slot(line.text(2)), line.numbers(0))));
        }
        Self::new(Graph::new(folded, &frames), &levels)
    }

    /// Its outputs are these frames.
    pub(super) fn of_frames(folded: Folded, frames: &[FoldedFrame]) -> Self {
        Self::new(Graph::new(folded, frames), &[])
    }

    /// `levels` has the slot and the bounds of each output's light level.
    fn new(graph: Graph, levels: &[Option<(Slot, [f64; 2])>]) -> Self {
        let mut cells = Cells::default();
        let switches = graph.switches[1..].iter().map(|switch| Switch {
            parent: switch.parent,
            cell: cells.cell(switch.input.slot),
            period: switch.input.period.unwrap_or(f64::INFINITY),
            bounds: switch.bounds.map(|bound| bound as f32),
            shows: switch.shows,
        });
        let switches = switches.collect();
        let mut levels = levels.iter();
        let outputs = graph.outputs.iter().map(|&(node, switch)| DrawOutput {
            node: node as u32,
            switch: switch as u32,
            level: levels
                .next()
                .and_then(|&level| level)
                .map(|(slot, bounds)| LightLevelTrack { cell: cells.cell(slot), bounds }),
        });
        let mut program = Self {
            outputs: outputs.collect(),
            switches,
            slot_chunks: Vec::new(),
            slots: IndexMap::new(),
            dirty_masks: Vec::new(),
            matrices: Vec::new(),
            translations: Vec::new(),
            rotation_tables: Vec::new(),
            rotations: Vec::new(),
            products: Vec::new(),
            links: Vec::new(),
            dependents: Vec::new(),
        };

        let product_nodes = program.place_nodes(&graph.nodes);
        let rotation_tables = program.add_rotations(&graph.nodes, &mut cells);
        program.add_translations(&graph.nodes, &mut cells);
        program.slot_chunks = cells.chunks();
        program.slots = cells.slots;
        program.add_dirty_masks(&product_nodes, &rotation_tables);
        program.add_dependents(&rotation_tables);
        program
    }

    fn add_matrix(&mut self, matrix: AlignedLanes) -> usize {
        self.matrices.push(matrix);
        self.matrices.len() - 1
    }

    /// Gives each node its matrices and its products, and returns the node of each product.
    fn place_nodes(&mut self, nodes: &[GraphNode]) -> Vec<usize> {
        let mut draws_of = vec![Vec::new(); nodes.len()];
        for (draw, output) in self.outputs.iter().enumerate() {
            draws_of[output.node as usize].push(draw);
        }
        self.matrices = vec![AlignedLanes::default(); self.outputs.len()];
        let identity = self.add_matrix(DMat4::IDENTITY.into());
        let mut worlds = Vec::with_capacity(nodes.len());
        let mut product_nodes = Vec::new();
        for (index, (node, draws)) in nodes.iter().zip(draws_of).enumerate() {
            let fixed = AlignedLanes::from(node.local()[0]);
            let world = draws.first().copied().unwrap_or_else(|| self.add_matrix(fixed));
            for &draw in &draws {
                self.matrices[draw] = fixed;
            }
            let mut local = world;
            if node.parent != 0 {
                local = self.add_matrix(fixed);
                self.products.push(Product::new(world, worlds[node.parent], local));
            }
            if node.parent != 0 || node.rotation.is_some() || node.translation.is_some() {
                let copies = draws.iter().skip(1).map(|&draw| Product::new(draw, world, identity));
                self.products.extend(copies);
            }
            product_nodes.resize(self.products.len(), index);
            worlds.push(world);
            let parent = node.parent;
            self.links.push(InstanceNode {
                parent,
                fixed: local,
                rotation: None,
                translation: None,
            });
        }
        product_nodes
    }

    /// Returns the table of each rotation.
    fn add_rotations(&mut self, nodes: &[GraphNode], cells: &mut Cells) -> Vec<usize> {
        let mut by_input = IndexMap::<_, Vec<_>>::new();
        for (index, node) in nodes.iter().enumerate() {
            if let Some(rotation) = &node.rotation {
                let LoopedInput { slot, period } = rotation.input;
                by_input
                    .entry((slot, period.map(f64::to_bits)))
                    .or_default()
                    .push((index, rotation));
            }
        }
        let mut tables = Vec::new();
        for members in by_input.values().flat_map(|members| members.chunks(TRACKS_PER_TABLE)) {
            let mut targets = [RotationTarget::default(); TRACKS_PER_TABLE];
            for (target, &(node, _)) in targets.iter_mut().zip(members) {
                let [fixed, by_cos, by_sin] = nodes[node].local().map(AlignedLanes::from);
                let rotation = self.rotations.len();
                let matrix = self.links[node].fixed;
                *target = RotationTarget { rotation: rotation as u32, matrix: matrix as u32 };
                self.links[node].fixed = self.add_matrix(fixed);
                self.links[node].rotation = Some(rotation);
                self.rotations.push([by_cos, by_sin]);
                tables.push(self.rotation_tables.len());
            }
            let LoopedInput { slot, period } = members[0].1.input;
            let tracks: Vec<_> = members.iter().map(|(_, rotation)| &rotation.track).collect();
            let keys = KeyTable::new(cells.cell(slot), period, &tracks, DVec4::ZERO.into());
            self.rotation_tables.push(RotationTable { keys, len: members.len(), targets });
        }
        tables
    }

    fn add_translations(&mut self, nodes: &[GraphNode], cells: &mut Cells) {
        for (node, link) in nodes.iter().zip(&mut self.links) {
            let Some(translation) = &node.translation else { continue };
            let LoopedInput { slot, period } = translation.input;
            let tracks = translation.tracks.each_ref();
            let origin = node.local()[0].w_axis;
            let keys = KeyTable::new(cells.cell(slot), period, &tracks, origin.into());
            link.translation = Some(self.translations.len());
            self.translations.push(TranslationTable { keys, matrix: link.fixed });
        }
    }

    /// The cells that move a node relative to its parent.
    fn cells_of(
        &self,
        link: &InstanceNode,
        rotation_tables: &[usize],
    ) -> impl Iterator<Item = usize> + use<> {
        let rotation =
            link.rotation.map(|index| &self.rotation_tables[rotation_tables[index]].keys);
        let translation = link.translation.map(|index| &self.translations[index].keys);
        [rotation, translation].map(|keys| Some(keys?.cell)).into_iter().flatten()
    }

    fn add_dirty_masks(&mut self, product_nodes: &[usize], rotation_tables: &[usize]) {
        let mut by_cell = vec![DirtyMask::default(); self.slot_chunks.len() * SLOTS_PER_CHUNK];
        let mut by_node = vec![DirtyMask::default(); self.links.len()];
        for (product, &node) in product_nodes.iter().enumerate() {
            by_node[node].add(FrameWork::Products, self.products.len(), product);
        }
        for (node, link) in self.links.iter().enumerate().rev() {
            let mut work = by_node[node];
            by_node[link.parent].unite(&work);
            if let Some(rotation) = link.rotation {
                work.add(
                    FrameWork::Rotations,
                    self.rotation_tables.len(),
                    rotation_tables[rotation],
                );
            }
            if let Some(translation) = link.translation {
                let cell = self.translations[translation].keys.cell;
                by_cell[cell].add(FrameWork::Translations, self.translations.len(), translation);
            }
            for cell in self.cells_of(link, rotation_tables) {
                by_cell[cell].unite(&work);
            }
        }
        let mut by_switch = vec![DirtyMask::default(); 1 + self.switches.len()];
        for (index, switch) in self.switches.iter().enumerate().rev() {
            let mut work = by_switch[1 + index];
            work.add(FrameWork::Switches, self.switches.len(), index);
            by_switch[switch.parent].unite(&work);
            by_cell[switch.cell].unite(&work);
        }
        self.dirty_masks = by_cell;
    }

    /// An animation is in force from its line to the end of its block, so its draws are one run.
    fn add_dependents(&mut self, rotation_tables: &[usize]) {
        let mut dependents = Vec::new();
        let mut by_node = vec![0..0; self.links.len()];
        let mut by_switch = vec![0..0; 1 + self.switches.len()];
        for (draw, output) in self.outputs.iter().enumerate() {
            widen(&mut by_node[output.node as usize], draw..draw + 1);
            widen(&mut by_switch[output.switch as usize], draw..draw + 1);
            dependents.extend(output.level.map(|level| (draw..draw + 1, level.cell)));
        }
        for (node, link) in self.links.iter().enumerate().rev() {
            let draws = by_node[node].clone();
            dependents
                .extend(self.cells_of(link, rotation_tables).map(|cell| (draws.clone(), cell)));
            widen(&mut by_node[link.parent], draws);
        }
        for (index, switch) in self.switches.iter().enumerate().rev() {
            let draws = by_switch[1 + index].clone();
            dependents.push((draws.clone(), switch.cell));
            widen(&mut by_switch[switch.parent], draws);
        }
        dependents.sort_by_key(|(draws, _)| draws.start);
        self.dependents = dependents;
    }
}

impl Product {
    fn new(result: usize, parent: usize, local: usize) -> Self {
        Self { result: result as u32, parent: parent as u32, local: local as u32 }
    }
}

fn widen(range: &mut Range<usize>, other: Range<usize>) {
    if Range::is_empty(range) {
        *range = other;
    } else if !other.is_empty() {
        *range = range.start.min(other.start)..range.end.max(other.end);
    }
}
