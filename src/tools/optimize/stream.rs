//! An object's statements in all branches of its `IF` lines, and what no change may reach across.

use crate::obj8::{Directive, FaultKind, Section, SourceText, Statement};
use crate::{Error, Object, Severity};

pub(super) struct CommandStream<'a> {
    pub(super) object: &'a Object,
    pub(super) statements: Vec<Statement<'a>>,
    /// For each statement, whether it is an `IF`, `ELSE`, `ENDIF` or LOD, follows an unknown line, or
    /// is in a block that must stay as it is.
    pub(super) is_barrier: Vec<bool>,
}

impl<'a> CommandStream<'a> {
    /// Refuses an object whose meaning is in doubt, since a new one would settle that doubt for good.
    /// `is_held` tells of each statement whether its block must stay.
    pub(super) fn new(
        object: &'a Object,
        source: &SourceText<'_>,
        is_held: &[bool],
    ) -> Result<Self, Error> {
        let mut unknown_lines = Vec::new();
        let mut lines = source.lines();
        for fault in object.faults() {
            let is_unknown = fault.kind == FaultKind::UnknownKeyword;
            let may_use_tables = is_unknown && {
                let text = lines.get(fault.line).text().trim_start().to_uppercase();
                ["TRIS", "LINES", "VT", "IDX"].iter().any(|keyword| text.starts_with(keyword))
            };
            let is_misplaced =
                matches!(fault.kind, FaultKind::Misplaced | FaultKind::BlockAcrossLod);
            if fault.kind.severity() == Severity::Error || may_use_tables || is_misplaced {
                return Err(Error::invalid(format!("mend this first: {}", fault.message))
                    .at_line(fault.line));
            }
            unknown_lines.extend(is_unknown.then_some(fault.line));
        }
        if object.unlisted_faults_of(FaultKind::UnknownKeyword) > 0 {
            return Err(Error::invalid("it has over 10,000 unknown lines"));
        }

        let statements = Vec::from_iter(object.statements());
        let mut is_barrier = Vec::new();
        let mut unknown_lines = unknown_lines.into_iter().peekable();
        for (statement, &is_held) in statements.iter().zip(is_held) {
            use Directive::{Else, Endif, If, Lod};
            let passed =
                std::iter::from_fn(|| unknown_lines.next_if(|line| *line < statement.line()))
                    .count();
            is_barrier.push(
                is_held || passed > 0 || matches!(statement.directive(), If | Else | Endif | Lod),
            );
        }
        refuse_conditional_rows(&statements, source)?;
        Ok(Self { object, statements, is_barrier })
    }

    /// The place of the statement on a line.
    pub(super) fn position(&self, line: u32) -> usize {
        self.statements.partition_point(|statement| statement.line() < line)
    }
}

/// For each statement, whether it is in the innermost block around one of these lines, which are in order.
pub(super) fn in_blocks_of(object: &Object, lines: &[u32]) -> Vec<bool> {
    let mut is_inside = vec![false; object.statements().len()];
    let mut lines = lines.iter().peekable();
    // The start of each open block, and whether one of the lines is its own.
    let mut open: Vec<(usize, bool)> = Vec::new();
    for (index, statement) in object.statements().enumerate() {
        let mut take_up_to = |last: u32, open: &mut Vec<(usize, bool)>| {
            while lines.next_if(|&&line| line <= last).is_some() {
                if let Some((_, has_line)) = open.last_mut() {
                    *has_line = true;
                }
            }
        };
        take_up_to(statement.line() - 1, &mut open);
        if statement.directive() == Directive::Begin {
            open.push((index, false));
        }
        take_up_to(statement.line(), &mut open);
        if statement.directive() == Directive::End
            && let Some((begin, true)) = open.pop()
        {
            is_inside[begin..=index].fill(true);
        }
    }
    is_inside
}

/// Rows under an `IF` would be numbered differently by each setting.
fn refuse_conditional_rows(
    statements: &[Statement<'_>],
    source: &SourceText<'_>,
) -> Result<(), Error> {
    let mut depth = 0u32;
    let mut lines = source.lines();
    let mut next = 1;
    for statement in statements {
        let conditional = if depth > 0 { next..statement.line() } else { 0..0 };
        for line in conditional {
            let words = lines.get(line).words();
            let is_row = |directive: Directive| {
                directive.section() == Section::Table && words[0] == directive.keyword()
            };
            if !words.is_empty() && Directive::all().any(is_row) {
                return Err(Error::invalid("this row of a table is under an `IF`").at_line(line));
            }
        }
        next = statement.line() + 1;
        match statement.directive() {
            Directive::If => depth += 1,
            Directive::Endif => depth = depth.saturating_sub(1),
            _ => {}
        }
    }
    Ok(())
}
