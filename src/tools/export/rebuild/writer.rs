//! What the nodes change among the object's statements.

use std::collections::{HashMap, HashSet};

use glam::{DAffine3, Vec3};
use indexmap::IndexSet;

use super::curve::is_near;
use super::mesh::{self, Corner};
use super::nodes::{EditedNode, NodeRole, Nodes};
use super::text::{NewLine, StatementChanges};
use super::{keys, state};
use crate::Object;
use crate::base::text::quote;
use crate::obj8::{Directive, Section};
use crate::tools::export::glb::extras::DrawExtras;

pub(super) struct ObjectWriter<'a> {
    nodes: &'a Nodes<'a>,
    /// As it was exported.
    object: &'a Object,
    /// Of its statements, by place.
    directives: Vec<Directive>,
    /// Those for the place at hand.
    lines: Vec<NewLine>,
    left_out: IndexSet<String>,
}

impl<'a> ObjectWriter<'a> {
    /// Also returns what could not be carried over.
    pub(super) fn changes(
        nodes: &'a Nodes<'a>,
        object: &'a Object,
    ) -> (StatementChanges, Vec<String>) {
        let mut writer = Self {
            nodes,
            object,
            directives: object.statements().map(|statement| statement.directive()).collect(),
            lines: Vec::new(),
            left_out: nodes.left_out.clone(),
        };
        (writer.follow(), Vec::from_iter(writer.left_out))
    }

    fn push(&mut self, line: &str) {
        self.lines.push(NewLine::Text(line.into()));
    }

    fn extend(&mut self, lines: impl IntoIterator<Item = String>) {
        self.lines.extend(lines.into_iter().map(NewLine::Text));
    }

    /// The nodes that still hang where they were exported, by the place of their statement.
    fn placed_nodes(&self) -> HashMap<usize, Vec<usize>> {
        let mut placed = HashMap::<_, Vec<_>>::new();
        for &index in &self.nodes.order {
            let node = &self.nodes.all[index];
            let Some(origin) =
                node.role.origin().filter(|origin| origin.place < self.directives.len())
            else {
                continue;
            };
            let expected = origin.under.map(|place| placed.get(&place).map(|movers| movers[0]));
            let is_copy_of_mover = node.is_mover() && placed.contains_key(&origin.place);
            if expected == self.nodes.mover_above(index).map(Some) && !is_copy_of_mover {
                placed.entry(origin.place).or_default().push(index);
            }
        }
        placed
    }

    /// Puts the nodes in place of the statements that were exported.
    fn follow(&mut self) -> StatementChanges {
        use Directive::*;
        let placed = self.placed_nodes();
        let mut changes = StatementChanges::default();
        self.loose_draws(&placed.values().flatten().copied().collect());
        changes.inserted.insert(self.start_of_lod(), std::mem::take(&mut self.lines));

        let exported = HashSet::<_>::from_iter(&self.nodes.object.exported);
        let mut skips_keys = false;
        for (place, directive) in self.directives.clone().into_iter().enumerate() {
            skips_keys &=
                matches!(directive, TransKey | RotateKey | TransEnd | RotateEnd | KeyframeLoop);
            for &index in placed.get(&place).into_iter().flatten() {
                let node = &self.nodes.all[index];
                self.tell_of_properties(node);
                let origin = node.role.origin();
                let from = origin.map_or(DAffine3::IDENTITY, |origin| origin.offset().inverse());
                if node.is_mover() {
                    skips_keys = self.mover_in_place(index, from);
                } else {
                    self.draw(index, from, &[]);
                }
            }
            if !skips_keys && !exported.contains(&place) {
                self.lines.push(NewLine::Kept(place));
            }
            let lines = std::mem::take(&mut self.lines);
            if !matches!(lines[..], [NewLine::Kept(kept)] if kept == place) {
                changes.replaced.insert(place, lines);
            }
        }
        changes
    }

    /// The place at which the exported LOD starts. There, every attribute has its default.
    fn start_of_lod(&self) -> usize {
        let directives = &self.directives;
        let first =
            self.nodes.object.exported.first().map_or(0, |&first| first.min(directives.len()));
        let lod = directives[..first].iter().rposition(|&directive| directive == Directive::Lod);
        let head = directives.iter().position(|&directive| directive == Directive::PointCounts);
        let globals = directives[head.unwrap_or(0)..]
            .iter()
            .take_while(|directive| directive.section() == Section::Global);
        lod.map_or(head.unwrap_or(0) + globals.count(), |lod| lod + 1)
    }

    /// Of a node in its old place, where the object's own lines decide.
    fn tell_of_properties(&mut self, node: &EditedNode<'_>) {
        let is_light = matches!(&node.role, NodeRole::Draw(extras) if !extras.has_rows());
        for property in ["attributes", "manipulator", "switches", "dataref", "source", "span"] {
            if node.has_edited(property) && !(property == "source" && is_light) {
                let name = quote(node.name);
                self.left_out.insert(format!(
                    "The edited property `{property}` of {name}; make that change in the object"
                ));
            }
        }
    }

    /// Returns whether it has written the mover's own lines anew.
    fn mover_in_place(&mut self, index: usize, from: DAffine3) -> bool {
        let (mut lines, _) = self.path(index, from);
        let node = &self.nodes.all[index];
        if !node.motion.is_edited {
            lines.truncate(lines.len() - node.motion.lines.len());
        }
        self.extend(lines);
        node.motion.is_edited
    }

    /// The lines that lead from the mover above a node to the node, and the transform that is left after
    /// them. `from` leads back to that mover from where the lines will stand.
    fn path(&mut self, node: usize, from: DAffine3) -> (Vec<String>, DAffine3) {
        let all = &self.nodes.all;
        let between: Vec<_> =
            self.nodes.above(node).take_while(|&above| !all[above].is_mover()).collect();
        let mut lines = Vec::new();
        let mut left = from;
        for step in between.into_iter().rev().chain([node]).map(|step| &all[step]) {
            left *= step.motion.offset;
            if step.is_mover() || !step.motion.lines.is_empty() {
                let (fixed, scale) = keys::fixed(left);
                if !scale.abs_diff_eq(DAffine3::IDENTITY, 1e-3) {
                    self.left_out.insert(format!(
                        "The scale above {}; apply it to the meshes",
                        quote(step.name)
                    ));
                }
                lines.extend(fixed.into_iter().chain(step.motion.lines.iter().cloned()));
                left = DAffine3::IDENTITY;
            }
        }
        (lines, left)
    }

    /// `switches` are the nearest first.
    fn draw(&mut self, index: usize, from: DAffine3, switches: &[String]) {
        let node = &self.nodes.all[index];
        let extras = if let NodeRole::Draw(extras) = &node.role { Some(extras) } else { None };
        let line = extras.filter(|extras| !extras.source.starts_with("TRIS"));
        let (mut lines, mut left) = self.path(index, from);
        let position =
            DAffine3::from_translation(line.map(DrawExtras::position).unwrap_or_default());
        // A light whose line was edited stands where that says.
        if line.is_some() && node.has_edited("source") && lines.is_empty() && self.is_at_rest(node)
        {
            left = position;
        }
        left *= position.inverse();
        // Only the vertices can take a transform into themselves, and not a light or a manipulator's axis.
        if line.is_some() || extras.is_some_and(|extras| extras.manipulator.is_some()) {
            let fixed;
            (fixed, left) = keys::fixed(left);
            lines.extend(fixed);
        }
        lines.extend(switches.iter().rev().cloned());
        let has_block = !lines.is_empty();
        self.extend(has_block.then(|| "ANIM_begin".into()).into_iter().chain(lines));
        if let Some(extras) = line {
            self.other_draw(node, extras);
        }
        self.triangles(node, left * position);
        self.extend(has_block.then(|| "ANIM_end".into()));
    }

    fn is_at_rest(&self, node: &EditedNode<'_>) -> bool {
        let NodeRole::Draw(extras) = &node.role else { return false };
        extras.node_matrix() == Some(node.motion.offset)
    }

    /// The place of a node's statement, if that is the kind of line that the node says.
    fn place_of(&self, node: &EditedNode<'_>) -> Option<usize> {
        let NodeRole::Draw(extras) = &node.role else { return None };
        let place = extras.origin.as_ref()?.place;
        extras.source.starts_with(self.directives.get(place)?.keyword()).then_some(place)
    }

    /// The indices that a node's mesh was made from.
    fn exported_indices(&self, node: &EditedNode<'_>, vertices: usize) -> Option<&'a [u32]> {
        let indices = self.object.indices().get(node.record.as_ref()?.rows.clone()?)?;
        indices.iter().all(|&index| (index as usize) < vertices).then_some(indices)
    }

    fn other_draw(&mut self, node: &EditedNode<'_>, extras: &DrawExtras) {
        match self.place_of(node) {
            Some(place) if extras.has_rows() || !node.has_edited("source") => {
                self.lines.push(NewLine::Kept(place))
            }
            _ if extras.has_rows() => {
                self.left_out
                    .insert("`LINES` and `LIGHTS`, whose rows this older GLB does not hold".into());
            }
            _ => self.push(&extras.source),
        }
        if extras.source.starts_with("LINES") && self.has_edited_lines(node) {
            self.left_out.insert(format!("The edited lines of {}", quote(node.name)));
        }
    }

    /// Blender leaves lines out unless it is asked to keep them, so having none is no edit.
    fn has_edited_lines(&self, node: &EditedNode<'_>) -> bool {
        let rows = self.object.line_vertices();
        let Some(indices) = self.exported_indices(node, rows.len()) else { return false };
        let exported = IndexSet::<_>::from_iter(indices).into_iter().map(|&row| rows[row as usize]);
        let key = |position: Vec3| (position + 0.0).to_array().map(f32::to_bits);
        let mut positions = HashSet::new();
        let mut colors = Vec::new();
        for vertex in exported {
            positions.insert(key(vertex.position));
            colors.push(vertex.color.abs().min(Vec3::ONE).powf(2.2));
        }
        let mean = colors.iter().sum::<Vec3>() / colors.len() as f32;
        let mut lines =
            node.meshes.iter().map(|mesh| &mesh.geometry).filter(|mesh| mesh.triangles.is_empty());
        lines.any(|found| {
            positions != found.positions.iter().copied().map(key).collect()
                || found.tint.is_some_and(|tint| !tint.truncate().abs_diff_eq(mean, 2e-3))
        })
    }

    fn triangles(&mut self, node: &EditedNode<'_>, transform: DAffine3) {
        let is_moved = !is_near(transform, DAffine3::IDENTITY);
        let found =
            mesh::triangles(&node.meshes, if is_moved { transform } else { DAffine3::IDENTITY });
        let vertices = self.object.vertices();
        let place = self.place_of(node).filter(|&place| self.directives[place] == Directive::Tris);
        let corners = match place.zip(self.exported_indices(node, vertices.len())) {
            Some((place, indices)) => match mesh::edited(&found, indices.as_chunks().0, vertices) {
                Some(corners) => corners,
                None => return self.lines.push(NewLine::Kept(place)),
            },
            None => found.into_iter().flatten().map(Corner::New).collect(),
        };
        if !corners.is_empty() {
            self.lines.push(NewLine::Triangles(corners));
        }
    }

    /// Writes the draws that have no place among the stored lines, each under all its movers.
    fn loose_draws(&mut self, in_place: &HashSet<usize>) {
        let nodes = self.nodes;
        let extras_of = |node: usize| {
            if let NodeRole::Draw(extras) = &nodes.all[node].role { Some(extras) } else { None }
        };
        let is_loose = |&node: &usize| match extras_of(node) {
            Some(_) => !in_place.contains(&node),
            None => !nodes.all[node].meshes.is_empty(),
        };
        let mut draws: Vec<_> = nodes.order.iter().copied().filter(is_loose).collect();
        draws.sort_by_key(|&node| extras_of(node).map_or(u32::MAX, |extras| extras.line));

        let mut open = Vec::new();
        let mut attributes = Vec::new();
        for node in draws {
            self.tell_of_loose_draw(node);
            let mut movers = Vec::from_iter([node].into_iter().chain(nodes.above(node)));
            movers.retain(|&above| nodes.all[above].is_mover());
            movers.reverse();
            self.enter(&mut open, movers);
            // A new mesh is drawn as the draw that it hangs under.
            let extras = [node].into_iter().chain(nodes.above(node)).find_map(extras_of);
            self.change_attributes(&mut attributes, extras.map(state::setting).unwrap_or_default());
            match nodes.all[node].is_mover() {
                true => self.triangles(&nodes.all[node], DAffine3::IDENTITY),
                false => self.draw(
                    node,
                    DAffine3::IDENTITY,
                    extras.map_or(&[], |extras| &extras.switches),
                ),
            }
        }
        self.enter(&mut open, Vec::new());
        self.change_attributes(&mut attributes, Vec::new());
    }

    fn tell_of_loose_draw(&mut self, node: usize) {
        let node = &self.nodes.all[node];
        let loss = match &node.role {
            NodeRole::Draw(extras) if extras.origin.is_none() => return,
            NodeRole::Draw(_) => format!(
                "Any `IF`, wheel step, detent or looped hide of {}, which has another parent now",
                quote(node.name)
            ),
            _ => "The materials of new meshes, which get the object's texture".into(),
        };
        self.left_out.insert(loss);
    }

    /// Closes and opens blocks until just those of `movers` are open.
    fn enter(&mut self, open: &mut Vec<usize>, movers: Vec<usize>) {
        let shared = open.iter().zip(&movers).take_while(|(a, b)| a == b).count();
        for _ in shared..open.len() {
            self.push("ANIM_end");
        }
        for &mover in &movers[shared..] {
            self.push("ANIM_begin");
            let (lines, _) = self.path(mover, DAffine3::IDENTITY);
            self.extend(lines);
        }
        *open = movers;
    }

    fn change_attributes(&mut self, present: &mut Vec<String>, wanted: Vec<String>) {
        if *present != wanted {
            self.extend(present.iter().filter_map(|line| state::undoing(line)));
            self.extend(wanted.iter().cloned());
            *present = wanted;
        }
    }
}
