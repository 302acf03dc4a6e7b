//! The rows of a timeline's file, read one at a time.

use std::path::Path;

use super::numbers::Numbers;
use crate::base::file::table::{self, Row, Table};
use crate::base::text::quote;
use crate::dataref::NameParts;
use crate::dataref::without_cmnd;
use crate::{Error, Registry};

/// How far down the headings may be, under titles and blank rows.
const LAST_HEADING_ROW: usize = 100;

/// The heading of a dataref's column.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Heading {
    pub(crate) name: String,
    /// What it asks for, if anything.
    pub(crate) is_stepped: Option<bool>,
}

/// What one column of the file holds.
#[derive(Clone, Copy, PartialEq)]
enum ColumnContent {
    /// The values of the dataref with this place among the headings.
    Values(usize),
    /// The time, or text for people.
    Other,
    /// It has no heading, so it must be empty.
    Nothing,
}

pub(crate) struct TimelineRows {
    table: Table,
    heading_row: Row,
    time_column: usize,
    contents: Vec<ColumnContent>,
    pub(crate) headings: Vec<Heading>,
    pub(super) numbers: Numbers,
    row: Row,
    /// Of the row that was read last.
    pub(crate) time: Option<f64>,
    /// That row's values, each with its place among the headings.
    pub(crate) values: Vec<(usize, f64)>,
}

impl TimelineRows {
    /// Reads up to the headings. Errors name the line only.
    pub(crate) fn open(path: &Path) -> Result<Self, Error> {
        let (table, heading_row) = find_headings(path)?;
        let time_column = heading_row.cells().position(|cell| is_time(&cell)).unwrap_or(0);
        let mut contents = Vec::new();
        let mut headings = Vec::new();
        let mut seen = Registry::new();
        for (index, cell) in heading_row.cells().enumerate() {
            // Data tools number the rows in a first column without a heading.
            if index == time_column || is_remark(&cell) || cell.is_empty() && index == 0 {
                contents.push(ColumnContent::Other);
            } else if cell.is_empty() {
                contents.push(ColumnContent::Nothing);
            } else {
                let blame = |cause| Error::invalid(cause).at_line(heading_row.line);
                let heading = heading(&cell).map_err(blame)?;
                if seen.find(&heading.name).is_some() || is_time(&cell) {
                    return Err(blame(format!("{} has two columns", quote(&heading.name))));
                }
                seen.slot(&heading.name);
                contents.push(ColumnContent::Values(headings.len()));
                headings.push(heading);
            }
        }
        Ok(Self {
            numbers: Numbers::new(table.separator),
            table,
            heading_row,
            time_column,
            contents,
            headings,
            row: Row::default(),
            time: None,
            values: Vec::new(),
        })
    }

    pub(crate) fn heading_line(&self) -> u32 {
        self.heading_row.line
    }

    /// The headings of the columns that are no dataref's.
    pub(crate) fn remarks(&self) -> impl Iterator<Item = std::borrow::Cow<'_, str>> {
        self.heading_row.cells().filter(|cell| is_remark(cell))
    }

    /// Goes on to the next row, or returns false at the end.
    pub(crate) fn advance(&mut self) -> Result<bool, Error> {
        while self.table.read(&mut self.row)? {
            // Files that were joined end to end repeat their headings.
            if !is_comment(&self.row) && !self.row.cells().eq(self.heading_row.cells()) {
                self.read_row().map_err(|cause| Error::invalid(cause).at_line(self.row.line))?;
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn read_row(&mut self) -> Result<(), String> {
        let Self { row, numbers, .. } = self;
        if row.cells().skip(self.contents.len()).any(|cell| !cell.is_empty()) {
            return Err("this row has more cells than there are headings; \
                        a decimal comma needs semicolons between the cells"
                .into());
        }
        let cell = row.cell(self.time_column);
        if cell.is_empty() {
            return Err("this row has no time".into());
        }
        let time =
            numbers.time(&cell, row.line).map_err(|cause| format!("{cause}, under `time`"))?;
        if let Some(earlier) = self.time.replace(time).filter(|&earlier| time < earlier) {
            return Err(format!("time goes back from {earlier} to {time}; sort the rows by time"));
        }

        self.values.clear();
        for (&content, cell) in self.contents.iter().zip(row.cells()) {
            match content {
                _ if cell.is_empty() => {}
                ColumnContent::Values(column) => {
                    let name = &self.headings[column].name;
                    let value = numbers.value(&cell, row.line);
                    let value = value.map_err(|cause| format!("{cause}, under {}", quote(name)))?;
                    self.values.push((column, value));
                }
                ColumnContent::Other => {}
                ColumnContent::Nothing => {
                    return Err(format!("{} is in a column without a heading", quote(&cell)));
                }
            }
        }
        Ok(())
    }
}

/// Returns the table just past its headings, and those.
fn find_headings(path: &Path) -> Result<(Table, Row), Error> {
    let mut table = Table::open(path, table::TableContent::Numbers)?;
    let mut row = Row::default();
    // A title may hold the word `time` too, but seldom beside a name with a slash. A recording of a
    // scene that reads no dataref has only that word.
    let mut beside_remarks = None;
    let mut alone = None;
    for _ in 0..LAST_HEADING_ROW {
        if !table.read(&mut row)? {
            break;
        }
        if is_comment(&row) || !row.cells().any(|cell| is_time(&cell)) {
            continue;
        }
        if row.cells().filter(|cell| !cell.is_empty()).count() == 1 {
            alone = alone.or((row.line == 1).then_some(1));
        } else if row.has_slash() {
            return Ok((table, row));
        } else {
            beside_remarks.get_or_insert(row.line);
        }
    }

    let Some(line) = beside_remarks.or(alone) else {
        let cause = "no row has the heading `time` beside the name of a dataref";
        return Err(Error::invalid(cause).at_line(1));
    };
    let mut table = Table::open(path, table::TableContent::Numbers)?;
    while table.read(&mut row)? && row.line < line {}
    Ok((table, row))
}

/// The blank tells a comment from a spreadsheet's `#N/A`.
fn is_comment(row: &Row) -> bool {
    row.cells().find(|cell| !cell.is_empty()).is_some_and(|cell| cell.starts_with("# "))
}

fn is_time(cell: &str) -> bool {
    let cell = cell.to_ascii_lowercase();
    let unit =
        cell.strip_prefix("time").map(|unit| unit.trim_matches(|c: char| !c.is_alphabetic()));
    matches!(unit, Some("" | "s" | "sec" | "seconds"))
}

/// Whether a heading is that of a column for people. A dataref's name has a slash, or is
/// marked as `--record` marks it.
fn is_remark(heading: &str) -> bool {
    let is_recorded = heading.split_once(' ').is_some_and(|(_, manner)| manner == "step");
    !heading.is_empty() && !heading.contains('/') && !is_time(heading) && !is_recorded
}

fn heading(heading: &str) -> Result<Heading, String> {
    let heading = heading.trim_start_matches('\'');
    let (name, manner) = heading.split_once(char::is_whitespace).unwrap_or((heading, ""));
    let is_stepped = match &*manner.trim().trim_matches(['(', ')']).to_ascii_lowercase() {
        "" => None,
        "step" | "stepped" => Some(true),
        "linear" => Some(false),
        _ => {
            return Err(format!(
                "{} is no heading: write a dataref's name, and after it only `step` or `linear`",
                quote(heading)
            ));
        }
    };
    match NameParts::flaw(without_cmnd(name)) {
        Some(flaw) => Err(format!("{} is no dataref: {flaw}", quote(name))),
        None => Ok(Heading { name: name.into(), is_stepped }),
    }
}
