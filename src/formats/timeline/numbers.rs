//! Numbers and times as spreadsheets write them, with either decimal mark.

use crate::Error;
use crate::base::text::quote;

/// Reads the numbers of one file, and notes where a mark may group thousands.
pub(super) struct Numbers {
    /// The mark that this kind of file would group thousands with.
    grouping: char,
    /// The first number with that mark that could be read both ways, and its line.
    doubtful: Option<(String, u32)>,
    /// Whether some number has that mark where only a decimal mark can be.
    is_decimal: bool,
    has_other_mark: bool,
}

impl Numbers {
    pub(super) fn new(separator: char) -> Self {
        let grouping = if separator == ';' { '.' } else { ',' };
        Self { grouping, doubtful: None, is_decimal: false, has_other_mark: false }
    }

    /// Seconds, `m:ss` or `h:mm:ss`.
    pub(super) fn time(&mut self, cell: &str, line: u32) -> Result<f64, String> {
        let (sign, digits) = cell.strip_prefix('-').map_or((1.0, cell), |digits| (-1.0, digits));
        let seconds = digits.splitn(3, ':').try_fold(0.0, |sum, part| {
            let is_signed_twice = sign < 0.0 && part.starts_with(['-', '+']);
            Some(60.0 * sum + self.value(part, line).ok().filter(|_| !is_signed_twice)?)
        });
        let seconds =
            seconds.map(|seconds| sign * seconds + 0.0).filter(|seconds| seconds.is_finite());
        seconds.ok_or_else(|| format!("{} is not a number of seconds", quote(cell)))
    }

    pub(super) fn value(&mut self, cell: &str, line: u32) -> Result<f64, String> {
        let value = match cell.parse::<f64>() {
            Ok(value) if value.is_finite() => value,
            _ => spreadsheet_number(cell)?,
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

    /// Fails if a number can be read in two ways, and no other number of the file shows which is meant.
    pub(super) fn finish(self) -> Result<(), Error> {
        let is_settled = self.is_decimal && !self.has_other_mark;
        match self.doubtful {
            Some((cell, line)) if !is_settled => {
                let message = format!(
                    "{} may have a decimal mark or a thousands separator; save without separators, \
                     or with other than three decimals",
                    quote(&cell)
                );
                Err(Error::invalid(message).at_line(line))
            }
            _ => Ok(()),
        }
    }
}

fn spreadsheet_number(cell: &str) -> Result<f64, String> {
    if let Some(truth) = ["false", "true"].iter().position(|word| cell.eq_ignore_ascii_case(word)) {
        return Ok(truth as f64);
    }
    let plain = cell.trim_start_matches('\'').replace(',', ".").replace('\u{2212}', "-");
    plain.parse().ok().filter(|value: &f64| value.is_finite()).ok_or_else(|| {
        let is_grouped = plain.replace(['.', ' ', '\u{A0}', '\u{202F}'], "").parse::<i64>().is_ok();
        let hint = if is_grouped { "; leave out thousands separators" } else { "" };
        format!("{} is not a number{hint}", quote(cell))
    })
}
