//! From an [`Object`] to text, and from a program's own data to an object.

use std::io::{self, Write};

use super::fault::Faults;
use super::line::LineParser;
use super::scan::ScannedLines;
use super::tables::Tables;
use super::{Directive, Object, Section, Settings, Statement, Value, Vertex};
use crate::Error;

/// Objects are equal if their tables and statements are, wherever those stood in a file.
impl PartialEq for Object {
    fn eq(&self, other: &Self) -> bool {
        let is_same = |(a, b): (Statement<'_>, Statement<'_>)| {
            a.directive() == b.directive()
                && a.arguments()
                    .map(|argument| argument.value)
                    .eq(b.arguments().map(|argument| argument.value))
        };
        self.piece.tables == other.piece.tables
            && self.statements().len() == other.statements().len()
            && self.statements().zip(other.statements()).all(is_same)
    }
}

impl Object {
    /// Writes it as OBJ8 that parses back equal. Comments and lines that were not understood are
    /// no part of an object. Give it a buffered writer.
    pub fn write(&self, mut out: impl Write) -> io::Result<()> {
        let globals = self
            .statements()
            .take_while(|statement| statement.directive().section() == Section::Global)
            .count();
        writeln!(out, "I\n800\nOBJ\n")?;
        write_statements(self.statements().take(globals), &mut out)?;
        writeln!(out)?;
        self.piece.tables.write(&mut out)?;
        write_statements(self.statements().skip(globals), &mut out)
    }
}

impl Tables {
    pub(crate) fn write(&self, mut out: impl Write) -> io::Result<()> {
        for Vertex { position: p, normal: n, uv } in &self.vertices {
            writeln!(out, "VT {} {} {} {} {} {} {} {}", p.x, p.y, p.z, n.x, n.y, n.z, uv.x, uv.y)?;
        }
        for (keyword, table) in [("VLINE", &self.line_vertices), ("VLIGHT", &self.light_vertices)] {
            for super::ColoredVertex { position: p, color: c } in table {
                writeln!(out, "{keyword} {} {} {} {} {} {}", p.x, p.y, p.z, c.x, c.y, c.z)?;
            }
        }
        let (tens, rest) = self.indices.as_chunks::<10>();
        tens.iter().try_for_each(|ten| {
            writeln!(out, "IDX10 {}", ten.map(|index| index.to_string()).join(" "))
        })?;
        rest.iter().try_for_each(|index| writeln!(out, "IDX {index}"))?;
        writeln!(out)
    }
}

fn write_statements<'a>(
    statements: impl Iterator<Item = Statement<'a>>,
    out: &mut impl Write,
) -> io::Result<()> {
    const TABS: [u8; 32] = [b'\t'; 32];
    use Directive::*;
    let mut depth = 0usize;
    for statement in statements {
        let directive = statement.directive();
        depth = depth.saturating_sub(matches!(directive, End | TransEnd | RotateEnd).into());
        out.write_all(&TABS[..depth.min(TABS.len())])?;
        writeln!(out, "{statement}")?;
        depth += usize::from(matches!(directive, Begin | TransBegin | RotateBegin));
    }
    Ok(())
}

/// Makes an [`Object`], line by line. It counts the tables itself.
///
/// ```
/// use objanim::glam::{Vec2, Vec3};
/// use objanim::obj8::{Builder, Directive, Value::{Number, Text}, Vertex};
///
/// let corners = [Vec3::ZERO, Vec3::Y, Vec3::X];
/// let mut builder = Builder::new();
/// builder.add(Directive::Begin, &[])?;
/// builder.add(Directive::Hide, &[Number(0.0), Number(0.5), Text("acme/flag")])?;
/// builder.triangles(&corners.map(|position| Vertex { position, normal: Vec3::Z, uv: Vec2::ZERO }), &[[0, 1, 2]])?;
/// builder.add(Directive::End, &[])?;
///
/// let (object, mut text) = (builder.build(), Vec::new());
/// object.write(&mut text)?;
/// assert_eq!(objanim::Object::parse(text)?, object);
/// # Ok::<(), objanim::Error>(())
/// ```
#[derive(Debug, Clone, Default)]
pub struct Builder {
    /// The tables and the globals, and what follows the tables.
    head: ScannedLines,
    body: ScannedLines,
    /// Within an `IF`, even a global must stay where it is.
    open_ifs: usize,
    /// How many transforms, shows and hides it has.
    pub(crate) animations: usize,
}

impl Builder {
    /// With no lines.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a line. It fails, and adds nothing, if that would not read back as these arguments.
    pub fn add(&mut self, directive: Directive, arguments: &[Value<'_>]) -> Result<(), Error> {
        let line: String = arguments
            .iter()
            .fold(directive.keyword().into(), |line, argument| format!("{line} {argument}"));
        let mut piece = ScannedLines { lines: 1, ..ScannedLines::default() };
        let mut faults = Faults::default();
        LineParser::new(1, line.as_bytes(), &mut piece.statements, &mut faults).parse();
        let is_whole = piece
            .statements
            .iter()
            .flat_map(Statement::arguments)
            .map(|argument| argument.value)
            .eq(arguments.iter().copied());
        let is_own = directive.section() == Section::Table || directive == Directive::PointCounts;
        if !is_whole || is_own || !faults.listed.is_empty() || line.contains(['\n', '\r']) {
            let cause = if is_own {
                "tables are made by `triangles`".into()
            } else {
                format!("the form is `{}`", directive.usage())
            };
            return Err(Error::invalid(format!(
                "cannot write {}: {cause}",
                crate::base::text::quote(&line)
            )));
        }
        use Directive::{Hide, Rotate, RotateBegin, Show, Trans, TransBegin};
        self.animations += usize::from(matches!(
            directive,
            Trans | TransBegin | Rotate | RotateBegin | Show | Hide
        ));
        self.open_ifs += usize::from(directive == Directive::If);
        self.open_ifs = self.open_ifs.saturating_sub(usize::from(directive == Directive::Endif));
        let is_global = directive.section() == Section::Global && self.open_ifs == 0;
        if is_global { &mut self.head } else { &mut self.body }.append(piece);
        Ok(())
    }

    /// Adds a `TRIS` line with its rows. Triangles index `vertices`, and wind clockwise.
    pub fn triangles(&mut self, vertices: &[Vertex], triangles: &[[u32; 3]]) -> Result<(), Error> {
        let is_finite = vertices.iter().all(|vertex| {
            vertex.position.is_finite() && vertex.normal.is_finite() && vertex.uv.is_finite()
        });
        if !is_finite
            || triangles.as_flattened().iter().any(|&index| index as usize >= vertices.len())
        {
            return Err(Error::invalid(
                "vertices must be finite, and triangles must name only those",
            ));
        }
        let tables = &mut self.head.tables;
        let first = tables.vertices.len() as u32;
        let range = [tables.indices.len(), 3 * triangles.len()];
        tables.vertices.extend(vertices);
        tables.indices.extend(triangles.as_flattened().iter().map(|index| first + index));
        self.add(Directive::Tris, &range.map(|number| Value::Number(number as f64)))
    }

    /// What is wrong between its lines, such as a block that is never closed, is in its faults.
    pub fn build(mut self) -> Object {
        let ScannedLines { tables, statements, faults, lines } = &mut self.head;
        let counts = format!("POINT_COUNTS {} 0 0 {}", tables.vertices.len(), tables.indices.len());
        *lines += 1;
        LineParser::new(*lines, counts.as_bytes(), statements, faults).parse();
        self.head.append(self.body);
        Object::link(self.head, &Settings::default())
    }
}
