//! Standard output and standard error, with colour only where a person is watching.

use std::fmt::Display;
use std::io::{self, BufWriter, Stdout, Write};
use std::sync::Mutex;

use anstream::{AutoStream, ColorChoice};
use anstyle::{AnsiColor, Style};
use indicatif::{ProgressBar, ProgressStyle};
use serde::Serialize;

use crate::Severity;
use crate::base::lock;
use crate::base::text;
use crate::tools::wiring::TrialProgress;

pub(super) const BOLD: Style = Style::new().bold();

/// For the commands that have only these two.
#[derive(Clone, Copy, Default, PartialEq, clap::ValueEnum)]
pub(super) enum OutputFormat {
    #[default]
    Text,
    Json,
}

/// For the commands whose result is also a table.
#[derive(Clone, Copy, Default, PartialEq, clap::ValueEnum)]
pub(super) enum TableFormat {
    #[default]
    Text,
    Json,
    Csv,
}

pub(super) fn style(severity: Severity) -> Style {
    let color = match severity {
        Severity::Note => AnsiColor::Cyan,
        Severity::Warning => AnsiColor::Yellow,
        Severity::Error => AnsiColor::Red,
    };
    color.on_default().bold()
}

/// Standard output. When its reader goes away the rest is dropped, and the status is unchanged.
pub(super) struct Output {
    stdout: BufWriter<Stdout>,
    pub(super) is_colored: bool,
    pub(super) is_closed: bool,
}

impl Output {
    pub(super) fn new() -> Self {
        // Asking for the stream also turns on escape codes in a Windows console.
        let is_colored = AutoStream::auto(io::stdout()).current_choice() == ColorChoice::AlwaysAnsi;
        Self {
            stdout: BufWriter::with_capacity(1 << 16, io::stdout()),
            is_colored,
            is_closed: false,
        }
    }

    /// `text` in a style, and safe to show.
    pub(super) fn paint(&self, style: Style, text: impl Display) -> String {
        let style = if self.is_colored { style } else { Style::new() };
        format!("{style}{}{style:#}", text::printable(&text.to_string()))
    }

    /// One line of text that may have come from a file.
    pub(super) fn line(&mut self, text: impl Display) -> io::Result<()> {
        writeln!(self, "{}", text::printable(&text.to_string()))
    }

    /// One line of JSON: the fields of `body`, after the format's version.
    pub(super) fn json(&mut self, body: impl Serialize) -> io::Result<()> {
        #[derive(Serialize)]
        struct Versioned<T> {
            version: u32,
            #[serde(flatten)]
            body: T,
        }
        self.value(&Versioned { version: 1, body })?;
        writeln!(self)
    }

    /// A row may leave out its last cells.
    pub(super) fn csv(&mut self, headings: &str, rows: Vec<Vec<String>>) -> io::Result<()> {
        let mut csv = csv::Writer::from_writer(self);
        csv.write_record(headings.split(','))?;
        for mut row in rows {
            row.resize(headings.split(',').count(), String::new());
            csv.write_record(row)?;
        }
        csv.flush()
    }

    /// JSON, with no line end.
    pub(super) fn value(&mut self, value: &impl Serialize) -> io::Result<()> {
        Ok(value.serialize(&mut serde_json::Serializer::with_formatter(self, InertJson))?)
    }

    fn unless_closed<T>(&mut self, result: io::Result<T>, dropped: T) -> io::Result<T> {
        self.is_closed |=
            result.as_ref().is_err_and(|error| error.kind() == io::ErrorKind::BrokenPipe);
        if self.is_closed { Ok(dropped) } else { result }
    }
}

/// Also escapes the codes that JSON allows and a terminal or a workflow's log would obey.
struct InertJson;

impl serde_json::ser::Formatter for InertJson {
    fn write_string_fragment<W: Write + ?Sized>(
        &mut self,
        out: &mut W,
        fragment: &str,
    ) -> io::Result<()> {
        let is_obeyed = |&(at, c): &(usize, char)| {
            text::is_code(c) || c == '[' && fragment[..at].ends_with("##")
        };
        let mut start = 0;
        for (at, code) in fragment.char_indices().filter(is_obeyed) {
            write!(out, "{}\\u{:04x}", &fragment[start..at], u32::from(code))?;
            start = at + code.len_utf8();
        }
        out.write_all(&fragment.as_bytes()[start..])
    }
}

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let result = if self.is_closed { Ok(0) } else { self.stdout.write(bytes) };
        self.unless_closed(result, bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        let result = self.stdout.flush();
        self.unless_closed(result, ())
    }
}

/// Writes a diagnostic to standard error. If that is closed, there is nobody left to tell.
pub(super) fn tell(severity: Severity, message: &str) {
    let style = style(severity);
    let message = text::printable(message);
    let _ = writeln!(anstream::stderr(), "{style}{severity}{style:#}: {message}");
}

/// Tells the first few, and how many more there are.
pub(super) fn tell_some(severity: Severity, all: &[impl Display]) {
    const FEW: usize = 10;
    for message in all.iter().take(FEW) {
        tell(severity, &message.to_string());
    }
    if all.len() > FEW {
        tell(severity, &format!("and {} more", all.len() - FEW));
    }
}

/// A bar on standard error, if that is a terminal.
pub(super) fn progress(verb: &str) -> ProgressBar {
    let style = ProgressStyle::with_template(&format!("{verb} {{wide_bar}} {{pos}}/{{len}} "));
    ProgressBar::new(0).with_style(style.unwrap_or(ProgressStyle::default_bar()))
}

/// Shows a bar for each stage of operating an aircraft's controls, while `work` does that.
pub(super) fn with_stages<R>(work: impl FnOnce(TrialProgress<'_>) -> R) -> R {
    let bar = progress("Operating {msg}");
    let latest = Mutex::new(None);
    let result = work(&|stage, total| {
        let mut latest = lock(&latest);
        if latest.replace(stage) != Some(stage) {
            bar.reset();
            bar.set_length(total as u64);
            bar.set_message(stage);
        }
        bar.inc(1);
    });
    bar.finish_and_clear();
    result
}
