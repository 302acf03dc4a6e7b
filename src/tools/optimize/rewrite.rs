//! The edits that make a file hold a new mesh. Comments, blanks and line ends stay as they were.

use std::ops::Range;

use super::fold::Folding;
use super::mesh::{VertexRow, VertexTables};
use super::stream::CommandStream;
use crate::base::text;
use crate::obj8::{Directive, Edit, Line, SourceText, Statement, Vertex};

struct Editor<'a> {
    file: &'a [u8],
    edits: Vec<Edit>,
}

pub(super) fn edits(
    source: &SourceText<'_>,
    stream: &CommandStream<'_>,
    folding: &Folding,
    mesh: &VertexTables,
) -> Vec<Edit> {
    let mut editor = Editor { file: source.bytes(), edits: Vec::new() };
    let mut vertices = &mesh.vertices[..];
    let mut indices = &mesh.indices[..];
    let mut vertex_row = 0;
    let mut old_indices_left = stream.object.indices().len();
    let mut statements = stream.statements.iter().enumerate().peekable();
    for (number, line) in source.all_lines() {
        let words: Vec<_> = line.word_ranges().collect();
        if let Some((index, statement)) =
            statements.next_if(|(_, statement)| statement.line() == number)
        {
            match folding.is_removed[index] {
                true => editor.remove(&line, &words),
                false => editor.set_numbers(
                    &words,
                    *statement,
                    &new_numbers(index, *statement, folding, mesh),
                ),
            }
            continue;
        }
        match words.first().map(|keyword| &editor.file[keyword.clone()]) {
            Some(b"VT") => {
                let rows;
                (rows, vertices) = vertices
                    .split_at(vertices.iter().take_while(|row| row.source == vertex_row).count());
                editor.set_vertices(&line, &words, rows);
                vertex_row += 1;
            }
            Some(keyword @ (b"IDX" | b"IDX10")) => {
                let row;
                let count = if keyword == b"IDX" { 1 } else { 10 };
                (row, indices) = indices.split_at(count);
                for (word, index) in words[1..].iter().zip(row) {
                    editor.set(word.clone(), index.to_string());
                }
                old_indices_left -= count;
                if old_indices_left == 0 {
                    editor.add_indices(&line, &words, indices);
                }
            }
            _ => {}
        }
    }
    editor.edits
}

/// The arguments of a statement that may have changed, by their names.
fn new_numbers(
    index: usize,
    statement: Statement<'_>,
    folding: &Folding,
    mesh: &VertexTables,
) -> Vec<(&'static str, f64)> {
    if statement.directive() == Directive::PointCounts {
        return vec![
            ("vertices", mesh.vertices.len() as f64),
            ("indices", mesh.indices.len() as f64),
        ];
    }
    if let Some(rows) = mesh.ranges.get(&index) {
        return vec![("offset", rows.start as f64), ("count", rows.len() as f64)];
    }
    let Some(matrix) = folding.matrices.get(&index) else { return Vec::new() };
    let old =
        |name| statement.argument(name).and_then(|argument| argument.value.number()).unwrap_or(0.0);
    ["x", "y", "z"]
        .into_iter()
        .zip(matrix.translation.to_array())
        .map(|(name, shift)| (name, old(name) + shift))
        .collect()
}

fn numbers(Vertex { position: p, normal: n, uv }: Vertex) -> [f32; 8] {
    [p.x, p.y, p.z, n.x, n.y, n.z, uv.x, uv.y]
}

impl Editor<'_> {
    fn set(&mut self, range: Range<usize>, replacement: String) {
        if self.file[range.clone()] != *replacement.as_bytes() {
            self.edits.push(Edit { range, replacement });
        }
    }

    /// Where the next line starts.
    fn end_of(&self, line: &Line<'_>) -> usize {
        self.file.len() - text::split_line(&self.file[line.range().start..]).1.len()
    }

    /// A comment on it stays.
    fn remove(&mut self, line: &Line<'_>, words: &[Range<usize>]) {
        let after = &self.file[words[words.len() - 1].end..line.range().end];
        let comment = line.range().end - after.trim_ascii_start().len();
        let slashes = words.iter().find(|word| self.file[word.start..].starts_with(b"//"));
        let range = match slashes.map_or(comment, |word| word.start) {
            end if end == line.range().end => line.range().start..self.end_of(line),
            end => words[0].start..end,
        };
        // By itself, `//` would be an unknown keyword.
        self.set(range, if slashes.is_some() { "# ".into() } else { String::new() });
    }

    fn set_numbers(
        &mut self,
        words: &[Range<usize>],
        statement: Statement<'_>,
        numbers: &[(&str, f64)],
    ) {
        for (word, argument) in words[1..].iter().zip(statement.arguments()) {
            let new = numbers.iter().find(|(name, _)| *name == argument.name);
            if let Some((_, new)) = new.filter(|(_, new)| argument.value.number() != Some(*new)) {
                self.set(word.clone(), text::rounded(*new, 6));
            }
        }
    }

    /// Puts new lines after one, with its line end and its kind of blank.
    fn add_lines(
        &mut self,
        line: &Line<'_>,
        words: &[Range<usize>],
        rows: impl Iterator<Item = Vec<String>>,
    ) {
        let end = line.range().end;
        let line_end = Some(String::from_utf8_lossy(&self.file[end..self.end_of(line)]))
            .filter(|end| !end.is_empty())
            .unwrap_or("\n".into());
        let blank = if self.file[words[0].end] == b'\t' { "\t" } else { " " };
        self.set(end..end, rows.map(|row| format!("{line_end}{}", row.join(blank))).collect());
    }

    fn set_vertices(&mut self, line: &Line<'_>, words: &[Range<usize>], rows: &[VertexRow]) {
        let Some((first, more)) = rows.split_first() else { return self.remove(line, words) };
        for (word, number) in
            words[1..].iter().zip(numbers(first.vertex)).filter(|_| first.is_moved)
        {
            if String::from_utf8_lossy(&self.file[word.clone()]).parse() != Ok(number) {
                self.set(word.clone(), number.to_string());
            }
        }
        let row = |row: &VertexRow| {
            ["VT".into()]
                .into_iter()
                .chain(numbers(row.vertex).map(|number| number.to_string()))
                .collect()
        };
        self.add_lines(line, words, more.iter().map(row));
    }

    fn add_indices(&mut self, line: &Line<'_>, words: &[Range<usize>], indices: &[u32]) {
        let (tens, rest) = indices.as_chunks::<10>();
        let row = |keyword: &str, row: &[u32]| {
            [keyword.into()].into_iter().chain(row.iter().map(u32::to_string)).collect()
        };
        self.add_lines(
            line,
            words,
            tens.iter()
                .map(|ten| row("IDX10", ten))
                .chain(rest.chunks(1).map(|one| row("IDX", one))),
        );
    }
}
