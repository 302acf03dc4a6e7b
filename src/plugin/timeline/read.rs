//! CSV as spreadsheets save it.

use csv::StringRecord;

use super::{Column, Timeline};
use crate::dataref::Name;
use crate::text::{self, quote};
use crate::{Error, Registry};

/// How far down the headings may be, under titles and blank rows.
const LAST_HEADING_ROW: usize = 100;

pub(super) fn parse(text: &str) -> Result<Timeline, Error> {
    if text.starts_with("PK\u{3}\u{4}") || text.starts_with("\u{D0}\u{CF}") {
        return Err(Error::invalid("this is a spreadsheet's own format; save it as CSV"));
    }
    // With one kind of line end, the reader's line numbers are the editor's.
    let text: String = text::lines(text).flat_map(|line| [line, "\n"]).collect();
    let candidates = b",;\t|".iter().flat_map(|&delimiter| {
        let rows = rows(&text, delimiter).take(LAST_HEADING_ROW);
        let rows = rows.filter(|(_, row)| {
            row.iter().any(is_time) && row.iter().filter(|cell| !cell.is_empty()).count() > 1
        });
        rows.map(move |(line, row)| (line, row, delimiter))
    });
    // A title may hold the word too, but seldom beside a name with a slash.
    let found = candidates.min_by_key(|(line, row, _)| (!row.as_slice().contains('/'), *line));
    let (line, headings, delimiter) = found.ok_or_else(|| {
        Error::invalid("no row has the heading `time` beside the name of a dataref").at_line(1)
    })?;
    let mut sheet =
        Sheet::new(headings, delimiter).map_err(|cause| Error::invalid(cause).at_line(line))?;
    for (line, row) in rows(&text, delimiter).filter(|row| row.0 > line) {
        sheet.add(&row, line).map_err(|cause| Error::invalid(cause).at_line(line))?;
    }
    sheet.numbers.finish()?;
    let end =
        sheet.end.ok_or_else(|| Error::invalid("no rows follow the headings").at_line(line))?;
    let remarks = sheet.headings.iter().filter(|it| is_remark(it)).map(String::from).collect();
    Ok(Timeline { columns: sheet.columns.into_iter().flatten().collect(), end, remarks })
}

/// The rows that hold anything but a comment, each with its line.
fn rows(text: &str, delimiter: u8) -> impl Iterator<Item = (u32, StringRecord)> {
    let mut builder = csv::ReaderBuilder::new();
    builder.delimiter(delimiter).has_headers(false).flexible(true).trim(csv::Trim::All);
    // Reading text from memory, with rows of any length, cannot fail.
    let rows = builder.from_reader(text.as_bytes()).into_records().flatten();
    // The blank tells a comment from a spreadsheet's `#N/A`.
    let rows = rows.filter(|row| !row.as_slice().is_empty() && !row.as_slice().starts_with("# "));
    rows.map(|row| {
        // The reader's position is before any blank lines that it skipped.
        let (line, start) = row.position().map_or((1, 0), |at| (at.line(), at.byte() as usize));
        let blanks = text.as_bytes()[start..].iter().take_while(|&&byte| byte == b'\n').count();
        (line as u32 + blanks as u32, row)
    })
}

fn is_time(cell: &str) -> bool {
    let cell = cell.to_ascii_lowercase();
    let unit = cell.strip_prefix("time").map(|it| it.trim_matches(|c: char| !c.is_alphabetic()));
    matches!(unit, Some("" | "s" | "sec" | "seconds"))
}

/// Whether a heading is that of a column for people. A dataref's name has a slash, or is
/// marked as `--record` marks it.
fn is_remark(heading: &str) -> bool {
    let is_recorded = heading.split_once(' ').is_some_and(|it| it.1 == "step");
    !heading.is_empty() && !heading.contains('/') && !is_time(heading) && !is_recorded
}

struct Sheet {
    headings: StringRecord,
    time: usize,
    /// `None` for what is not a dataref's.
    columns: Vec<Option<Column>>,
    numbers: Numbers,
    end: Option<f64>,
}

impl Sheet {
    fn new(headings: StringRecord, delimiter: u8) -> Result<Self, String> {
        let time = headings.iter().position(is_time).unwrap_or(0);
        let mut seen = Registry::new();
        let columns = headings.iter().enumerate().map(|(index, heading)| {
            if index == time || heading.is_empty() || is_remark(heading) {
                return Ok(None);
            }
            let column = column(heading)?;
            if seen.find(&column.name).is_some() || is_time(heading) {
                return Err(format!("{} has two columns", quote(&column.name)));
            }
            seen.slot(&column.name);
            Ok(Some(column))
        });
        let columns = columns.collect::<Result<_, _>>()?;
        Ok(Self { headings, time, columns, numbers: Numbers::new(delimiter), end: None })
    }

    fn add(&mut self, row: &StringRecord, line: u32) -> Result<(), String> {
        // Files that were joined end to end repeat their headings.
        if row.iter().eq(&self.headings) {
            return Ok(());
        }
        if row.iter().skip(self.columns.len()).any(|cell| !cell.is_empty()) {
            return Err("this row has more cells than there are headings; \
                        a decimal comma needs semicolons between the cells"
                .into());
        }
        let cell = row.get(self.time).filter(|it| !it.is_empty()).ok_or("this row has no time")?;
        let time =
            self.numbers.time(cell, line).map_err(|cause| format!("{cause}, under `time`"))?;
        if let Some(end) = self.end.replace(time).filter(|&end| time < end) {
            return Err(format!("time goes back from {end} to {time}; sort the rows by time"));
        }
        for (index, (column, cell)) in self.columns.iter_mut().zip(row).enumerate() {
            match column {
                _ if cell.is_empty() || index == self.time => {}
                Some(Column { name, samples, .. }) => {
                    let value = self.numbers.value(cell, line);
                    samples.push((
                        time,
                        value.map_err(|cause| format!("{cause}, under {}", quote(name)))?,
                    ));
                }
                // Data tools number the rows in a first column without a heading.
                None if index == 0 || !self.headings[index].is_empty() => {}
                None => return Err(format!("{} is in a column without a heading", quote(cell))),
            }
        }
        Ok(())
    }
}

fn column(heading: &str) -> Result<Column, String> {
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
    match Name::flaw(name.strip_prefix("CMND=").unwrap_or(name)) {
        Some(flaw) => Err(format!("{} is no dataref: {flaw}", quote(name))),
        None => Ok(Column { name: name.into(), is_stepped, samples: Vec::new() }),
    }
}

/// Reads numbers with either decimal mark, and refuses to guess where one may group thousands.
struct Numbers {
    /// The mark that this kind of file would group thousands with.
    grouping: char,
    /// The first number with that mark that could be read both ways, and its line.
    doubtful: Option<(String, u32)>,
    /// Whether some number has that mark where only a decimal mark can be.
    is_decimal: bool,
    has_other_mark: bool,
}

impl Numbers {
    fn new(delimiter: u8) -> Self {
        let grouping = if delimiter == b';' { '.' } else { ',' };
        Self { grouping, doubtful: None, is_decimal: false, has_other_mark: false }
    }

    /// Seconds, `m:ss` or `h:mm:ss`.
    fn time(&mut self, cell: &str, line: u32) -> Result<f64, String> {
        let (sign, digits) = cell.strip_prefix('-').map_or((1.0, cell), |it| (-1.0, it));
        let seconds = digits.splitn(3, ':').try_fold(0.0, |sum, part| {
            let is_signed_twice = sign < 0.0 && part.starts_with(['-', '+']);
            Some(60.0 * sum + self.value(part, line).ok().filter(|_| !is_signed_twice)?)
        });
        let seconds = seconds.map(|it| sign * it + 0.0).filter(|it| it.is_finite());
        seconds.ok_or_else(|| format!("{} is not a number of seconds", quote(cell)))
    }

    fn value(&mut self, cell: &str, line: u32) -> Result<f64, String> {
        if let Some(truth) = ["false", "true"].iter().position(|it| cell.eq_ignore_ascii_case(it)) {
            return Ok(truth as f64);
        }
        let plain = cell.trim_start_matches('\'').replace(',', ".").replace('\u{2212}', "-");
        let Some(value) = plain.parse().ok().filter(|it: &f64| it.is_finite()) else {
            let is_grouped =
                plain.replace(['.', ' ', '\u{A0}', '\u{202F}'], "").parse::<i64>().is_ok();
            let hint = if is_grouped { "; leave out thousands separators" } else { "" };
            return Err(format!("{} is not a number{hint}", quote(cell)));
        };
        match cell.split_once(self.grouping) {
            Some((_, rest)) if rest.len() == 3 && (1.0..1000.0).contains(&value.abs()) => {
                self.doubtful.get_or_insert_with(|| (cell.into(), line));
            }
            Some(_) => self.is_decimal = true,
            None => self.has_other_mark |= cell.contains(['.', ',']),
        }
        Ok(value)
    }

    fn finish(self) -> Result<(), Error> {
        let is_settled = !self.has_other_mark && (self.is_decimal || self.grouping == '.');
        self.doubtful.filter(|_| !is_settled).map_or(Ok(()), |(cell, line)| {
            let message = format!(
                "{} may have a decimal mark or a thousands separator; save without separators",
                quote(&cell)
            );
            Err(Error::invalid(message).at_line(line))
        })
    }
}
