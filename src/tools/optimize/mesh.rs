//! The vertex and index tables, with the folded transforms applied and equal vertices welded.
//!
//! Rows of the index table stay where they are, also those that nothing draws, so that a `TRIS` line
//! which an author has commented out still has its triangles.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;

use glam::{DAffine3, DVec3, Vec3};

use super::fold::Folding;
use super::stream::CommandStream;
use crate::Error;
use crate::obj8::{Directive, Vertex};

pub(super) struct VertexRow {
    pub(super) vertex: Vertex,
    /// The old row that it stands in place of, or after.
    pub(super) source: usize,
    pub(super) is_moved: bool,
}

pub(super) struct VertexTables {
    /// In the order of their sources.
    pub(super) vertices: Vec<VertexRow>,
    pub(super) indices: Vec<u32>,
    /// The rows of the index table that each `TRIS` and `LINES` draws, by the place of its statement.
    pub(super) ranges: BTreeMap<usize, Range<usize>>,
    /// For each row of the index table, how many draws use it.
    users: Vec<u32>,
}

/// To a micrometre, as exporters write it.
fn rounded(vector: DVec3) -> Vec3 {
    ((vector * 1e6).round() / 1e6).as_vec3() + 0.0
}

fn moved(vertex: Vertex, matrix: DAffine3) -> Vertex {
    let position = rounded(matrix.transform_point3(vertex.position.as_dvec3()));
    Vertex {
        position,
        normal: rounded(matrix.transform_vector3(vertex.normal.as_dvec3())),
        ..vertex
    }
}

impl VertexTables {
    pub(super) fn new(stream: &CommandStream<'_>, folding: &Folding) -> Result<Self, Error> {
        let object = stream.object;
        let indices = stream.object.indices().to_vec();
        let vertices = object.vertices().iter().enumerate().map(|(source, &vertex)| VertexRow {
            vertex,
            source,
            is_moved: false,
        });
        let mut mesh = Self {
            vertices: vertices.collect(),
            users: vec![0; indices.len()],
            indices,
            ranges: BTreeMap::new(),
        };
        let is_of_line = mesh.find_ranges(stream)?;
        for (index, range) in mesh.ranges.clone() {
            if let Some(&matrix) = folding.matrices.get(&index) {
                let range = mesh.transform(range, matrix);
                mesh.ranges.insert(index, range);
            }
        }
        mesh.weld(&is_of_line);
        Ok(mesh)
    }

    /// Returns for each row of the index table whether it names a `VLINE`.
    fn find_ranges(&mut self, stream: &CommandStream<'_>) -> Result<Vec<bool>, Error> {
        // For triangles and for lines: how many ranges start at each row, less those that end there.
        let mut changes = vec![[0i64; 2]; self.indices.len() + 1];
        for (index, statement) in stream.statements.iter().enumerate() {
            let Some(kind) = [Directive::Tris, Directive::Lines]
                .iter()
                .position(|draw| *draw == statement.directive())
            else {
                continue;
            };
            let [offset, count] = statement.numbers(0).map(|number| number as usize);
            if offset + count > self.indices.len() {
                return Err(Error::invalid("mend this first: it runs past the index table")
                    .at_line(statement.line()));
            }
            changes[offset][kind] += 1;
            changes[offset + count][kind] -= 1;
            self.ranges.insert(index, offset..offset + count);
        }
        let ([mut triangles, mut lines], mut is_of_line) = ([0; 2], Vec::new());
        for (row, change) in changes[..self.indices.len()].iter().enumerate() {
            (triangles, lines) = (triangles + change[0], lines + change[1]);
            let names_no_vertex = self.indices[row] as usize >= self.vertices.len();
            if triangles > 0 && (lines > 0 || names_no_vertex) {
                return Err(Error::invalid("`TRIS` and `LINES` share rows of the index table"));
            }
            self.users[row] = (triangles + lines) as u32;
            is_of_line.push(lines > 0 || names_no_vertex);
        }
        Ok(is_of_line)
    }

    /// Whether no other draw uses any of these rows.
    pub(super) fn is_exclusive(&self, range: &Range<usize>) -> bool {
        self.users[range.clone()].iter().all(|&users| users == 1)
    }

    /// Gives a draw moved vertices. If it shares its rows, it gets new ones at the end of the table.
    fn transform(&mut self, mut range: Range<usize>, matrix: DAffine3) -> Range<usize> {
        if !self.is_exclusive(&range) {
            for users in &mut self.users[range.clone()] {
                *users -= 1;
            }
            let start = self.indices.len();
            self.indices.extend_from_within(range);
            self.users.resize(self.indices.len(), 1);
            range = start..self.indices.len();
        }
        let mut copies = HashMap::new();
        for index in &mut self.indices[range.clone()] {
            let source = *index as usize;
            *index = *copies.entry(source).or_insert_with(|| {
                self.vertices.push(VertexRow {
                    vertex: moved(self.vertices[source].vertex, matrix),
                    source,
                    is_moved: true,
                });
                self.vertices.len() as u32 - 1
            });
        }
        range
    }

    /// Keeps the first of each set of equal vertices, and drops those that no index names.
    fn weld(&mut self, is_of_line: &[bool]) {
        let names_vertex = |row: &usize| is_of_line.get(*row) != Some(&true);
        let mut is_named = vec![false; self.vertices.len()];
        for row in (0..self.indices.len()).filter(names_vertex) {
            is_named[self.indices[row] as usize] = true;
        }
        let mut named: Vec<_> = std::mem::take(&mut self.vertices)
            .into_iter()
            .enumerate()
            .filter(|(old, _)| is_named[*old])
            .collect();
        named.sort_by_key(|(_, row)| row.source);
        let mut places = HashMap::with_capacity(named.len());
        let mut numbers = vec![0; is_named.len()];
        for (old, row) in named {
            numbers[old] = *places.entry(row.vertex.bits()).or_insert_with(|| {
                self.vertices.push(row);
                self.vertices.len() as u32 - 1
            });
        }
        for row in (0..self.indices.len()).filter(names_vertex) {
            self.indices[row] = numbers[self.indices[row] as usize];
        }
    }
}
