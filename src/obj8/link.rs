//! The second stage: statements are joined into a balanced stream that is safe to run.

use std::ops::Range;

use super::fault::Faults;
use super::scan::ScannedLines;
use super::settings::Conditions;
use super::tables::Tables;
use super::{Directive, FaultKind, Lod, Section, Settings, Statement};
use crate::base::text::plural;

/// One instruction of the stream. Every `Begin` has its `End` before the next `Lod`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Instruction {
    /// Holds its statement.
    Begin(u32),
    End,
    /// Holds its place among the animations.
    Animate(u32),
    /// Holds its place among the draws.
    Draw(u32),
    /// Holds its place among the LODs.
    Lod(u32),
    /// A global, an attribute or a manipulator. Holds its statement.
    State(u32),
}

/// What the statements mean under one choice of settings. Numbers are places among statements.
#[derive(Debug, Clone, Default)]
pub(super) struct Linked {
    pub(super) steps: Vec<Instruction>,
    pub(super) animations: Vec<AnimationLink>,
    pub(super) keys: Vec<u32>,
    pub(super) draws: Vec<DrawLink>,
    pub(super) lods: Vec<Lod>,
    /// Those of both stages, in file order.
    pub(super) faults: Faults,
}

#[derive(Debug, Clone)]
pub(super) struct AnimationLink {
    pub(super) statement: u32,
    pub(super) keys: Range<u32>,
    pub(super) looped_by: Option<u32>,
    /// The animation in force just before it.
    pub(super) outer: Option<u32>,
}

#[derive(Debug, Clone)]
pub(super) struct DrawLink {
    pub(super) statement: u32,
    /// The part of its table that can be drawn.
    pub(super) range: Range<u32>,
    /// The latest animation in force.
    pub(super) animation: Option<u32>,
}

struct Linker<'a> {
    links: Linked,
    piece: &'a ScannedLines,
    /// Each `ANIM_begin` with the animation that was in force there.
    open_blocks: Vec<(Statement<'a>, Option<u32>)>,
    in_force: Option<u32>,
    /// The `_begin` of a key table that has had no `_end`.
    open_table: Option<Statement<'a>>,
    counted_at: Option<u32>,
    /// Places in the index table that triangles, and that lines, cannot use. Found on first need.
    misfits: [Option<Vec<u32>>; 2],
}

pub(super) fn link(piece: &ScannedLines, settings: &Settings) -> Linked {
    let steps = Vec::with_capacity(piece.statements.heads.len());
    let mut linker = Linker {
        links: Linked { steps, faults: piece.faults.clone(), ..Linked::default() },
        piece,
        open_blocks: Vec::new(),
        in_force: None,
        open_table: None,
        counted_at: None,
        misfits: [None, None],
    };
    let mut conditions = Conditions::new(settings);
    for statement in piece.statements.iter() {
        if conditions.admit(statement, &mut linker.links.faults) {
            linker.statement(statement);
        }
    }
    conditions.finish(&mut linker.links.faults);
    linker.close_blocks(None);
    linker.links.faults.listed.sort_by_key(|fault| (fault.line, fault.column));
    linker.links
}

impl<'a> Linker<'a> {
    fn fault(&mut self, kind: FaultKind, at: Statement<'_>, message: String, help: &str) {
        let help = (!help.is_empty()).then(|| help.to_owned());
        self.links.faults.add(kind, at.position(), || (message, help));
    }

    fn statement(&mut self, statement: Statement<'a>) {
        use Directive::*;
        match statement.directive() {
            Begin => {
                self.open_blocks.push((statement, self.in_force));
                self.links.steps.push(Instruction::Begin(statement.index));
            }
            End => self.end_block(statement),
            Trans | Rotate | Hide | Show | TransBegin | RotateBegin => self.animation(statement),
            TransKey => self.key(statement, TransBegin),
            RotateKey => self.key(statement, RotateBegin),
            TransEnd => self.end_table(statement, TransBegin),
            RotateEnd => self.end_table(statement, RotateBegin),
            KeyframeLoop => self.keyframe_loop(statement),
            Lod => {
                self.close_blocks(Some(statement));
                self.links.steps.push(Instruction::Lod(self.links.lods.len() as u32));
                let [near, far] = statement.numbers(0);
                self.links.lods.push(super::Lod { near, far, line: statement.line() });
            }
            directive if directive.section() == Section::Draw => {
                let range = self.range(statement);
                self.links.steps.push(Instruction::Draw(self.links.draws.len() as u32));
                self.links.draws.push(DrawLink {
                    statement: statement.index,
                    range,
                    animation: self.in_force,
                });
            }
            directive => {
                if directive == PointCounts {
                    self.point_counts(statement);
                }
                self.links.steps.push(Instruction::State(statement.index));
            }
        }
    }

    fn end_block(&mut self, end: Statement<'_>) {
        if let Some((_, outer)) = self.open_blocks.pop() {
            self.in_force = outer;
            self.links.steps.push(Instruction::End);
        } else {
            let message = "`ANIM_end` has no `ANIM_begin`".into();
            self.fault(
                FaultKind::UnbalancedBlock,
                end,
                message,
                "remove it, or add the `ANIM_begin`",
            );
        }
    }

    /// Closes what is open at a LOD, or at the end of the file.
    fn close_blocks(&mut self, lod: Option<Statement<'_>>) {
        self.abandon_table();
        self.in_force = None;
        while let Some((begin, _)) = self.open_blocks.pop() {
            self.links.steps.push(Instruction::End);
            let (kind, message) = match lod {
                Some(lod) => (
                    FaultKind::BlockAcrossLod,
                    format!("this block is still open at the `ATTR_LOD` on line {}", lod.line()),
                ),
                None => (FaultKind::UnbalancedBlock, "this block is never closed".into()),
            };
            self.fault(kind, begin, message, "an `ANIM_end` is missing, here or in a nested block");
        }
    }

    fn animation(&mut self, statement: Statement<'a>) {
        self.abandon_table();
        let directive = statement.directive();
        if self.open_blocks.is_empty() {
            let keyword = directive.keyword();
            let message = format!("`{keyword}` is outside every block, so nothing ends its effect");
            let help = "put it between `ANIM_begin` and `ANIM_end`";
            self.fault(FaultKind::OutsideBlock, statement, message, help);
        }
        if matches!(directive, Directive::TransBegin | Directive::RotateBegin) {
            self.open_table = Some(statement);
        }
        let Linked { steps, animations, keys, .. } = &mut self.links;
        steps.push(Instruction::Animate(animations.len() as u32));
        let outer = self.in_force.replace(animations.len() as u32);
        let keys = keys.len() as u32..keys.len() as u32;
        animations.push(AnimationLink { statement: statement.index, keys, looped_by: None, outer });
    }

    fn key(&mut self, key: Statement<'_>, table: Directive) {
        let keyword = key.directive().keyword();
        let statements = &self.piece.statements;
        let latest = self.links.animations.last_mut();
        let Some(latest) =
            latest.filter(|animation| statements.get(animation.statement).directive() == table)
        else {
            let message = format!("`{keyword}` has no `{}`, so it is skipped", table.keyword());
            return self.fault(FaultKind::StrayKey, key, message, "");
        };
        latest.keys.end += 1;
        let line = statements.get(latest.statement).line();
        self.links.keys.push(key.index);
        if self.open_table.is_none() {
            let message = format!("`{keyword}` comes after the end of the table on line {line}");
            self.fault(FaultKind::Misplaced, key, message, "it joins that table; move it inside");
        }
    }

    fn end_table(&mut self, end: Statement<'_>, table: Directive) {
        if self.open_table.take().is_none_or(|open| open.directive() != table) {
            let message = format!("`{}` has no `{}`", end.directive().keyword(), table.keyword());
            self.fault(FaultKind::Misplaced, end, message, "");
        }
    }

    fn abandon_table(&mut self) {
        if let Some(table) = self.open_table.take() {
            let end = table.directive().keyword().replace("_begin", "_end");
            self.fault(FaultKind::UnclosedTable, table, format!("this table has no `{end}`"), "");
        }
    }

    fn keyframe_loop(&mut self, statement: Statement<'_>) {
        let message = match self.links.animations.last_mut() {
            None => "`ANIM_keyframe_loop` has no transform, show or hide before it".into(),
            Some(latest) => match latest.looped_by.replace(statement.index) {
                None => return,
                Some(earlier) => {
                    format!(
                        "this replaces the loop on line {}",
                        self.piece.statements.get(earlier).line()
                    )
                }
            },
        };
        let help = "a loop belongs to the latest transform, show or hide";
        self.fault(FaultKind::Misplaced, statement, message, help);
    }

    fn point_counts(&mut self, statement: Statement<'_>) {
        if let Some(line) = self.counted_at.replace(statement.line()) {
            let message = format!("`POINT_COUNTS` was given already, on line {line}");
            return self.fault(FaultKind::WrongCount, statement, message, "");
        }
        let Tables { vertices, line_vertices, light_vertices, indices } = &self.piece.tables;
        let found = [
            (vertices.len(), "`VT` rows", None),
            (line_vertices.len(), "`VLINE` rows", Some(Directive::Lines)),
            (light_vertices.len(), "`VLIGHT` rows", Some(Directive::Lights)),
            (indices.len(), "indices", None),
        ];
        for (argument, (found, what, drawn_by)) in statement.arguments().zip(found) {
            let promised = argument.value.number().unwrap_or(0.0);
            if promised == found as f64 {
                continue;
            }
            let is_drawn =
                |directive| self.piece.statements.iter().any(|line| line.directive() == directive);
            let is_harmless =
                promised > found as f64 && drawn_by.is_some_and(|directive| !is_drawn(directive));
            let kind = if is_harmless { FaultKind::UnusedCount } else { FaultKind::WrongCount };
            self.links.faults.add(kind, (statement.line(), argument.column), || {
                (
                    format!("`POINT_COUNTS` promises {promised} {what}, but the file has {found}"),
                    None,
                )
            });
        }
    }

    /// The part of a draw's range that lies in its table and names only vertices that exist.
    fn range(&mut self, draw: Statement<'_>) -> Range<u32> {
        let tables = &self.piece.tables;
        let (corners, table, len) = match draw.directive() {
            Directive::Tris => (3, "index", tables.indices.len() as u32),
            Directive::Lines => (2, "index", tables.indices.len() as u32),
            Directive::Lights => (1, "`VLIGHT`", tables.light_vertices.len() as u32),
            _ => return 0..0,
        };
        let keyword = draw.directive().keyword();
        let [offset, count] = draw.numbers(0).map(|number| number as u32);
        let start = offset.min(len);
        let end = offset.saturating_add(count).min(len);
        let mut range = start..end - (end - start) % corners;
        let message = if end - start < count {
            let last = u64::from(offset) + u64::from(count) - 1;
            let rows = plural(len as usize, "row");
            Some(format!("`{keyword}` runs to row {last}, but the {table} table has {rows}"))
        } else {
            (count % corners != 0).then(|| {
                format!("`{keyword}` needs a count that is a multiple of {corners}, not {count}")
            })
        };
        let misfit = (corners > 1).then(|| self.misfit(corners == 2, &range)).flatten();
        if misfit.is_some() {
            range.end = range.start;
        }
        if let Some(message) = message.or(misfit) {
            self.fault(FaultKind::BadRange, draw, message, "");
        }
        range
    }

    /// Says which index in `range` suits only the other vertex table, if one does.
    fn misfit(&mut self, for_lines: bool, range: &Range<u32>) -> Option<String> {
        let tables = &self.piece.tables;
        let (table, len) = match for_lines {
            true => ("VLINE", tables.line_vertices.len()),
            false => ("VT", tables.vertices.len()),
        };
        if len > 0 && len == tables.index_limit() {
            return None;
        }
        let misfits = self.misfits[usize::from(for_lines)].get_or_insert_with(|| {
            let places = (0..).zip(&tables.indices);
            places.filter(|&(_, &index)| index as usize >= len).map(|(place, _)| place).collect()
        });
        let place = misfits.get(misfits.partition_point(|&place| place < range.start))?;
        let index = tables.indices[*place as usize];
        let rows = plural(len, "row");
        range
            .contains(place)
            .then(|| format!("index {index} is past the `{table}` table, which has {rows}"))
    }
}
