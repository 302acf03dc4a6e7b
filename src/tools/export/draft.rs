//! An object as it is being put together from other objects and lines of text.

use std::fmt::Write;

use indexmap::IndexSet;

use crate::Object;
use crate::obj8::{ColoredVertex, Directive, Statement, Vertex};

/// The tables are written after the first of these lines, which gets their counts.
pub(super) const POINT_COUNTS: &str = "POINT_COUNTS";

#[derive(Default)]
pub(super) struct Draft {
    /// The bits of each `VT` row, so that equal rows are one.
    vertices: IndexSet<[u32; 8]>,
    line_vertices: Vec<ColoredVertex>,
    light_vertices: Vec<ColoredVertex>,
    indices: Vec<u32>,
    pub(super) lines: Vec<String>,
}

impl Draft {
    /// Takes the rows that an object draws, and returns a line for each of its statements. The first
    /// object's lines and lights keep their rows.
    pub(super) fn copy(&mut self, object: &Object) -> Vec<String> {
        self.line_vertices.extend(object.line_vertices());
        self.light_vertices.extend(object.light_vertices());
        let mut lines: Vec<_> =
            object.statements().map(|statement| statement.to_string()).collect();
        for directive in [Directive::Tris, Directive::Lines] {
            let mut draws = Vec::new();
            for (place, statement) in object.statements().enumerate() {
                if statement.directive() == directive {
                    draws.push((place, rows(statement, object.indices().len())));
                }
            }
            let new_rows = self.copy_rows(object, directive, draws.iter().map(|draw| draw.1));
            for (place, [start, end]) in draws {
                lines[place] =
                    format!("{} {} {}", directive.keyword(), new_rows[start], end - start);
            }
        }
        lines
    }

    /// Copies each row of the index table once, however many ranges hold it. Returns where each is now.
    fn copy_rows(
        &mut self,
        object: &Object,
        directive: Directive,
        ranges: impl Iterator<Item = [usize; 2]>,
    ) -> Vec<usize> {
        let mut ends = vec![0; object.indices().len() + 1];
        for [start, end] in ranges {
            ends[start] = end.max(ends[start]);
        }
        let mut new_rows = Vec::new();
        let mut reach = 0;
        for (row, end) in ends.into_iter().enumerate() {
            new_rows.push(self.indices.len());
            reach = end.max(reach);
            if row < reach {
                let index = object.indices()[row];
                let vertex =
                    object.vertices().get(index as usize).filter(|_| directive == Directive::Tris);
                let index = vertex
                    .map_or(index, |vertex| self.vertices.insert_full(vertex.bits()).0 as u32);
                self.indices.push(index);
            }
        }
        new_rows
    }

    pub(super) fn text(&self) -> String {
        let mut text = String::from("I\n800\nOBJ\n\n");
        let mut tables = Some(self.tables());
        if !self.lines.iter().any(|line| line.starts_with(POINT_COUNTS)) {
            text.extend(tables.take());
        }
        let counts = [
            self.vertices.len(),
            self.line_vertices.len(),
            self.light_vertices.len(),
            self.indices.len(),
        ];
        let mut depth = 0usize;
        for line in &self.lines {
            if line.starts_with(POINT_COUNTS) {
                _ = writeln!(
                    text,
                    "{POINT_COUNTS} {}\n",
                    counts.map(|count| count.to_string()).join(" ")
                );
                text.extend(tables.take());
                continue;
            }
            depth = depth.saturating_sub((line == "ANIM_end").into());
            _ = writeln!(text, "{}{line}", "\t".repeat(depth.min(32)));
            depth += usize::from(line == "ANIM_begin");
        }
        text
    }

    fn tables(&self) -> String {
        let vertices = self.vertices.iter().map(|row| Vertex::from_row(row.map(f32::from_bits)));
        let tables = crate::obj8::Tables {
            vertices: vertices.collect(),
            line_vertices: self.line_vertices.clone(),
            light_vertices: self.light_vertices.clone(),
            indices: self.indices.clone(),
        };
        let mut text = Vec::new();
        _ = tables.write(&mut text);
        String::from_utf8_lossy(&text).into()
    }
}

/// The start and the end of a draw in the index table. One that does not fit has none.
fn rows(statement: Statement<'_>, table: usize) -> [usize; 2] {
    let [start, count] = statement.numbers(0).map(|number| number as usize);
    let end = start.saturating_add(count);
    if end <= table { [start, end] } else { [0; 2] }
}

/// From glTF's order of corners to OBJ8's. A matrix with a negative `determinant` has reversed it already.
pub(super) fn clockwise<T>([a, b, c]: [T; 3], determinant: impl Into<f64>) -> [T; 3] {
    if determinant.into() < 0.0 { [a, b, c] } else { [a, c, b] }
}
