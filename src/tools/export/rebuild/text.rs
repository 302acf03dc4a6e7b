//! The object's own text, with only those lines changed that an edit reaches.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;

use indexmap::IndexSet;

use super::mesh::Corner;
use crate::Object;
use crate::base::text;
use crate::obj8::{Directive, Line, SourceText, Statement, Tables, Vertex};

/// A line that is written anew.
#[derive(Debug, Clone)]
pub(super) enum NewLine {
    Text(String),
    Triangles(Vec<Corner>),
    /// The statement at this place, as it was.
    Kept(usize),
}

/// What becomes of the statements, by their places. The place after the last is the end of the file.
#[derive(Debug, Default)]
pub(super) struct StatementChanges {
    pub(super) inserted: BTreeMap<usize, Vec<NewLine>>,
    pub(super) replaced: BTreeMap<usize, Vec<NewLine>>,
}

/// The tables after the changes. A row that only changed draws used is dropped, and new rows follow
/// the old. Rows that no draw used stay, since a `TRIS` line may have been commented out.
struct NewTables {
    /// The new number of each old `VT` row, unless it is dropped.
    vertex_numbers: Vec<Option<u32>>,
    kept_vertices: usize,
    new_vertices: IndexSet<[u32; 8]>,
    /// Where each old row of the index table is now, and where they end.
    row_numbers: Vec<usize>,
    indices: Vec<u32>,
    /// Where each new list of triangles starts, so that copies of a mesh share their rows.
    starts: HashMap<Vec<u32>, usize>,
}

/// The rows of the index table that a statement draws.
fn rows(statement: Statement<'_>, object: &Object) -> Option<Range<usize>> {
    if !matches!(statement.directive(), Directive::Tris | Directive::Lines) {
        return None;
    }
    let [start, count] = statement.numbers(0).map(|number| number as usize);
    let table = object.indices().len();
    Some(start.min(table)..start.saturating_add(count).min(table))
}

/// For each row of a table, whether one of the ranges holds it.
fn covered(length: usize, ranges: impl Iterator<Item = Range<usize>>) -> Vec<bool> {
    let mut ends = vec![0; length + 1];
    for range in ranges {
        ends[range.start] = range.end.max(ends[range.start]);
    }
    let mut covered = Vec::new();
    let mut reach = 0;
    for (row, &end) in ends[..length].iter().enumerate() {
        reach = end.max(reach);
        covered.push(row < reach);
    }
    covered
}

impl StatementChanges {
    fn new_lines(&self) -> impl Iterator<Item = &NewLine> {
        self.inserted.values().chain(self.replaced.values()).flatten()
    }

    pub(super) fn is_empty(&self) -> bool {
        self.replaced.is_empty() && self.new_lines().next().is_none()
    }
}

impl NewTables {
    fn new(object: &Object, changes: &StatementChanges) -> Self {
        let mut is_kept = Vec::from_iter(
            (0..object.statements().len()).map(|place| !changes.replaced.contains_key(&place)),
        );
        let mut is_vertex_used = vec![false; object.vertices().len()];
        let mut keep_vertex = |index: u32| {
            if let Some(is_used) = is_vertex_used.get_mut(index as usize) {
                *is_used = true;
            }
        };
        for line in changes.new_lines() {
            match line {
                NewLine::Kept(place) => is_kept[*place] = true,
                NewLine::Triangles(corners) => {
                    for corner in corners {
                        if let Corner::Old(index) = corner {
                            keep_vertex(*index);
                        }
                    }
                }
                NewLine::Text(_) => {}
            }
        }
        let [dropped, kept] = [false, true].map(|wanted| {
            let statements = object.statements().zip(&is_kept).filter(|(_, kept)| **kept == wanted);
            covered(object.indices().len(), statements.filter_map(|(line, _)| rows(line, object)))
        });

        let mut indices = Vec::new();
        let mut row_numbers = Vec::new();
        let mut orphans = Vec::new();
        for (row, &index) in object.indices().iter().enumerate() {
            row_numbers.push(indices.len());
            if dropped[row] && !kept[row] {
                orphans.push(index as usize);
            } else {
                keep_vertex(index);
                indices.push(index);
            }
        }
        row_numbers.push(indices.len());

        // An index may also name a `VLINE`, and then the vertices must keep their numbers.
        let mut vertex_numbers = vec![Some(0); object.vertices().len()];
        for orphan in orphans.into_iter().filter(|_| object.line_vertices().is_empty()) {
            if is_vertex_used.get(orphan) == Some(&false) {
                vertex_numbers[orphan] = None;
            }
        }
        let mut kept_vertices = 0;
        for number in vertex_numbers.iter_mut().flatten() {
            *number = kept_vertices as u32;
            kept_vertices += 1;
        }
        for index in &mut indices {
            *index = vertex_numbers.get(*index as usize).copied().flatten().unwrap_or(*index);
        }
        let (new_vertices, starts) = Default::default();
        let mut tables =
            Self { vertex_numbers, kept_vertices, new_vertices, row_numbers, indices, starts };
        for line in changes.new_lines() {
            if let NewLine::Triangles(corners) = line {
                tables.start_of(corners);
            }
        }
        tables
    }

    /// Adds their rows, unless they are there.
    fn start_of(&mut self, corners: &[Corner]) -> usize {
        let number = |corner: &Corner| match corner {
            Corner::Old(index) => self.vertex_numbers[*index as usize].unwrap_or_default(),
            Corner::New(vertex) => {
                (self.kept_vertices + self.new_vertices.insert_full(vertex.bits()).0) as u32
            }
        };
        *self.starts.entry(corners.iter().map(number).collect()).or_insert_with_key(|indices| {
            self.indices.extend(indices);
            self.indices.len() - indices.len()
        })
    }

    /// The new `VT` rows, and the whole index table.
    fn texts(&self) -> [String; 2] {
        let vertices =
            self.new_vertices.iter().map(|row| Vertex::from_row(row.map(f32::from_bits)));
        let tables = [
            Tables { vertices: vertices.collect(), ..Tables::default() },
            Tables { indices: self.indices.clone(), ..Tables::default() },
        ];
        tables.map(|table| {
            let mut text = Vec::new();
            _ = table.write(&mut text);
            String::from_utf8_lossy(&text).into()
        })
    }
}

struct StatementPrinter<'a> {
    object: &'a Object,
    source: &'a SourceText<'a>,
    /// With their lines.
    statements: Vec<(Statement<'a>, Line<'a>)>,
    tables: NewTables,
    line_end: &'a str,
    text: String,
}

/// The whole new text. `object` is what `source` holds.
pub(super) fn changed(
    source: &SourceText<'_>,
    object: &Object,
    changes: &StatementChanges,
) -> String {
    let mut lines = source.lines();
    let (first, rest) = text::split_line(source.bytes());
    let mut printer = StatementPrinter {
        object,
        source,
        statements: object.statements().map(|line| (line, lines.get(line.line()))).collect(),
        tables: NewTables::new(object, changes),
        line_end: &source.text()[first.len()..source.bytes().len() - rest.len()],
        text: String::new(),
    };
    printer.print(changes);
    printer.text
}

impl StatementPrinter<'_> {
    fn print(&mut self, changes: &StatementChanges) {
        let source = self.source;
        let keyword = |line: &Line<'_>| line.word_ranges().next().map(|word| &source.text()[word]);
        // New rows follow the last of their kind, or else the counts, or else the header.
        let last_of = |keywords: &[&str]| {
            let lines = source
                .all_lines()
                .filter(|(_, line)| keyword(line).is_some_and(|word| keywords.contains(&word)));
            lines.last().map(|(number, _)| number)
        };
        let vertices_end = last_of(&["VT"]).or(last_of(&["POINT_COUNTS"])).or(last_of(&["OBJ"]));
        let indices_end =
            last_of(&["IDX", "IDX10"]).or(last_of(&["VLINE", "VLIGHT"])).or(vertices_end);
        let has_new_indices = self.tables.indices != self.object.indices();
        let [vertices, indices] = self.tables.texts();

        let mut place = 0;
        let mut vertex = 0;
        for (number, line) in source.all_lines() {
            if self.statements.get(place).is_some_and(|(statement, _)| statement.line() == number) {
                self.statement(place, &line, changes);
                place += 1;
            } else if keyword(&line) == Some("VT") {
                if self.tables.vertex_numbers.get(vertex) != Some(&None) {
                    self.line(&line.text());
                }
                vertex += 1;
            } else if has_new_indices && matches!(keyword(&line), Some("IDX" | "IDX10")) {
                self.comment(&line);
            } else {
                self.line(&line.text());
            }
            if Some(number) == vertices_end {
                self.rows(&vertices);
            }
            if Some(number) == indices_end && has_new_indices {
                self.rows(&indices);
            }
        }
        self.new_lines(changes.inserted.get(&place), "");
    }

    fn line(&mut self, line: &str) {
        self.text += line;
        self.text += self.line_end;
    }

    fn rows(&mut self, rows: &str) {
        for row in rows.lines().filter(|row| !row.is_empty()) {
            self.line(row);
        }
    }

    /// Keeps the comment of a line that goes.
    fn comment(&mut self, line: &Line<'_>) {
        let end = line.word_ranges().last().map_or(line.range().start, |word| word.end);
        let comment = self.source.text()[end..line.range().end].trim_start();
        if !comment.is_empty() {
            self.line(&format!("{}{comment}", indent(&line.text())));
        }
    }

    fn statement(&mut self, place: usize, line: &Line<'_>, changes: &StatementChanges) {
        let text = line.text();
        self.new_lines(changes.inserted.get(&place), indent(&text));
        let Some(lines) = changes.replaced.get(&place) else { return self.kept(place) };
        if !lines.iter().any(|line| matches!(line, NewLine::Kept(kept) if *kept == place)) {
            self.comment(line);
        }
        self.new_lines(Some(lines), indent(&text));
    }

    fn new_lines(&mut self, lines: Option<&Vec<NewLine>>, indent: &str) {
        let mut depth = 0usize;
        for line in lines.into_iter().flatten() {
            let text = match line {
                NewLine::Kept(place) => {
                    self.kept(*place);
                    continue;
                }
                NewLine::Text(text) => text.clone(),
                NewLine::Triangles(corners) => {
                    format!("TRIS {} {}", self.tables.start_of(corners), corners.len())
                }
            };
            depth = depth.saturating_sub((text == "ANIM_end").into());
            self.line(&format!("{indent}{}{text}", "\t".repeat(depth.min(32))));
            depth += usize::from(text == "ANIM_begin");
        }
    }

    /// A statement as it was, but for the numbers that follow the tables.
    fn kept(&mut self, place: usize) {
        let (statement, line) = &self.statements[place];
        let tables = &self.tables;
        let numbers = match rows(*statement, self.object) {
            Some(rows) => vec![(0, tables.row_numbers[rows.start])],
            None if statement.directive() == Directive::PointCounts => {
                vec![
                    (3, tables.indices.len()),
                    (0, tables.kept_vertices + tables.new_vertices.len()),
                ]
            }
            None => Vec::new(),
        };
        let mut text = line.text().into_owned();
        let start = line.range().start;
        for (position, number) in numbers {
            if let Some(word) = line.argument_range(position) {
                text.replace_range(word.start - start..word.end - start, &number.to_string());
            }
        }
        self.line(&text);
    }
}

fn indent(line: &str) -> &str {
    &line[..line.len() - line.trim_start().len()]
}
