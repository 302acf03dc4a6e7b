//! Nodes as the lines of an object.

use std::collections::{HashMap, HashSet};

use glam::{DAffine3, Vec2};
use indexmap::IndexSet;

use super::nodes::{Nodes, Role};
use super::{keys, state};
use crate::export::draft::clockwise;
use crate::export::draft::{Draft, POINT_COUNTS};
use crate::export::glb::extras::DrawExtras;
use crate::obj8::{Directive, Section, Vertex};
use crate::text::quote;
use crate::{Error, Object};

const FIRST_FORMAT: &str = "What this older GLB does not hold: other LODs and their ranges, `IF` branches, \
    the wheel steps, detents and keys of manipulators, and the loops of shows and hides";

pub(super) struct Writer<'a> {
    nodes: &'a Nodes<'a>,
    draft: Draft,
    /// The object's own lines, by place.
    stored: Vec<String>,
    left_out: IndexSet<String>,
}

impl<'a> Writer<'a> {
    /// Returns the object's text, and what could not be carried over.
    pub(super) fn write(nodes: &'a Nodes<'a>) -> Result<(String, Vec<String>), Error> {
        let mut writer = Self {
            nodes,
            draft: Draft::default(),
            stored: Vec::new(),
            left_out: nodes.left_out.clone(),
        };
        if let Some(text) = &nodes.object.text {
            writer.follow(&Object::parse(text)?);
        } else {
            writer.left_out.insert(FIRST_FORMAT.into());
            writer.draft.lines.clone_from(&nodes.object.globals);
            if !nodes.object.globals.iter().any(|line| line.starts_with(POINT_COUNTS)) {
                writer.push(POINT_COUNTS);
            }
            writer.loose_draws(&HashSet::new());
        }
        Ok((writer.draft.text(), Vec::from_iter(writer.left_out)))
    }

    fn push(&mut self, line: &str) {
        self.draft.lines.push(line.into());
    }

    /// The nodes that still hang where they were exported, by the place of their statement.
    fn placed_nodes(&self) -> HashMap<usize, Vec<usize>> {
        let mut placed = HashMap::<_, Vec<_>>::new();
        for &index in &self.nodes.order {
            let node = &self.nodes.all[index];
            let Some(origin) = node.origin().filter(|origin| origin.place < self.stored.len())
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

    /// Writes the stored lines, with the nodes in place of those that were exported.
    fn follow(&mut self, object: &Object) {
        use Directive::*;
        self.stored = self.draft.copy(object, |_| false);
        let directives: Vec<_> =
            object.statements().map(|statement| statement.directive()).collect();
        let (placed, exported) =
            (self.placed_nodes(), HashSet::<_>::from_iter(&self.nodes.object.exported));
        let in_place = placed.values().flatten().copied().collect();

        // At the start of the LOD that was exported, every attribute has its default.
        let first =
            self.nodes.object.exported.first().map_or(0, |&first| first.min(directives.len()));
        let head = directives.iter().position(|&directive| directive == PointCounts).unwrap_or(0);
        let globals = directives[head..]
            .iter()
            .take_while(|directive| directive.section() == Section::Global);
        let lod = directives[..first].iter().rposition(|&directive| directive == Lod);
        let start = lod.map_or(head + globals.count(), |lod| lod + 1);

        let mut skips_keys = false;
        for place in 0..=directives.len() {
            if place == start {
                if directives[head..].first() != Some(&PointCounts) {
                    self.draft.lines.insert(
                        start.min(self.draft.lines.len()) - usize::from(lod.is_some()),
                        POINT_COUNTS.into(),
                    );
                }
                self.loose_draws(&in_place);
            }
            let Some(directive) = directives.get(place) else { break };
            skips_keys &=
                matches!(directive, TransKey | RotateKey | TransEnd | RotateEnd | KeyframeLoop);
            let nodes = placed.get(&place).map_or(&[][..], Vec::as_slice);
            for &node in nodes {
                let from = self.nodes.all[node]
                    .origin()
                    .map_or(DAffine3::IDENTITY, |origin| origin.offset().inverse());
                if self.nodes.all[node].is_mover() {
                    skips_keys = self.mover_in_place(node, from);
                } else {
                    self.draw(node, from, &[]);
                }
            }
            if !skips_keys && !exported.contains(&place) {
                self.draft.lines.push(self.stored[place].clone());
            }
        }
    }

    /// Returns whether it has written the mover's own lines anew.
    fn mover_in_place(&mut self, node: usize, from: DAffine3) -> bool {
        let (mut lines, _) = self.path(node, from);
        let motion = &self.nodes.all[node].motion;
        if !motion.is_edited {
            lines.truncate(lines.len() - motion.lines.len());
        }
        self.draft.lines.extend(lines);
        motion.is_edited
    }

    /// The lines that lead from the mover above a node to the node, and the transform that is left after
    /// them. `from` leads back to that mover from where the lines will stand.
    fn path(&mut self, node: usize, from: DAffine3) -> (Vec<String>, DAffine3) {
        let all = &self.nodes.all;
        let between: Vec<_> =
            self.nodes.above(node).take_while(|&above| !all[above].is_mover()).collect();
        let (mut lines, mut left) = (Vec::new(), from);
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
        let extras = if let Role::Draw(extras) = &node.role { Some(extras) } else { None };
        let line = extras.filter(|extras| !extras.source.starts_with("TRIS"));
        let (mut lines, mut left) = self.path(index, from);
        left *= DAffine3::from_translation(-line.map(DrawExtras::position).unwrap_or_default());
        // Only the vertices can take a transform into themselves, and not a light or a manipulator's axis.
        if line.is_some() || extras.is_some_and(|extras| extras.manipulator.is_some()) {
            let fixed;
            (fixed, left) = keys::fixed(left);
            lines.extend(fixed);
        }
        lines.extend(switches.iter().rev().cloned());
        let has_block = !lines.is_empty();
        self.draft.lines.extend(has_block.then(|| "ANIM_begin".into()).into_iter().chain(lines));
        match line {
            Some(extras) => self.other_draw(extras),
            None => self.triangles(index, left),
        }
        self.draft.lines.extend(has_block.then(|| "ANIM_end".into()));
    }

    fn other_draw(&mut self, extras: &DrawExtras) {
        if !["LINES ", "LIGHTS "].iter().any(|keyword| extras.source.starts_with(keyword)) {
            return self.push(&extras.source);
        }
        match extras.origin.as_ref().and_then(|origin| self.stored.get(origin.place)) {
            Some(line) => self.draft.lines.push(line.clone()),
            None => {
                _ = self
                    .left_out
                    .insert("`LINES` and `LIGHTS`, whose rows this older GLB does not hold".into())
            }
        }
    }

    fn triangles(&mut self, node: usize, transform: DAffine3) {
        let is_moved = !transform.abs_diff_eq(DAffine3::IDENTITY, keys::ROUNDING);
        let transform = if is_moved { transform } else { DAffine3::IDENTITY };
        let turn = transform.matrix3.inverse().transpose();
        let mut corners = Vec::new();
        for mesh in &self.nodes.all[node].meshes {
            let geometry = &mesh.geometry;
            for &triangle in mesh.triangles() {
                let triangle = clockwise(triangle, transform.matrix3.determinant());
                corners.extend(triangle.map(|index| index as usize).map(|index| {
                    Vertex {
                        position: transform
                            .transform_point3(geometry.positions[index].as_dvec3())
                            .as_vec3(),
                        normal: (turn * geometry.normals[index].as_dvec3())
                            .normalize_or(glam::DVec3::Y)
                            .as_vec3(),
                        uv: Vec2::new(
                            geometry.uvs[index].x,
                            ((1.0 - geometry.uvs[index].y) * 1e6).round() / 1e6,
                        ),
                    }
                }));
            }
        }
        self.draft.triangles(corners);
    }

    /// Writes the draws that have no place among the stored lines, each under all its movers.
    fn loose_draws(&mut self, in_place: &HashSet<usize>) {
        let nodes = self.nodes;
        let extras_of = |node: usize| {
            if let Role::Draw(extras) = &nodes.all[node].role { Some(extras) } else { None }
        };
        let is_loose = |&node: &usize| match extras_of(node) {
            Some(_) => !in_place.contains(&node),
            None => !nodes.all[node].meshes.is_empty(),
        };
        let mut draws: Vec<_> = nodes.order.iter().copied().filter(is_loose).collect();
        draws.sort_by_key(|&node| extras_of(node).map_or(u32::MAX, |extras| extras.line));

        let (mut open, mut attributes) = (Vec::new(), Vec::new());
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
                true => self.triangles(node, DAffine3::IDENTITY),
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
            Role::Draw(extras) if extras.origin.is_none() => return,
            Role::Draw(_) => format!(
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
            self.draft.lines.extend(lines);
        }
        *open = movers;
    }

    fn change_attributes(&mut self, present: &mut Vec<String>, wanted: Vec<String>) {
        if *present != wanted {
            self.draft.lines.extend(present.iter().filter_map(|line| state::undoing(line)));
            self.draft.lines.extend(wanted.iter().cloned());
            *present = wanted;
        }
    }
}
