//! The command line: arguments and printing. This is not part of the library's API.

mod character;
mod check;
mod completions;
mod diff;
mod eval;
mod explain;
mod export;
mod feeds;
mod info;
mod init;
mod interrupt;
mod lsp;
mod optimize;
mod output;
mod rename;
mod render;
mod run;
mod source;
mod systems;
mod table;
mod test;
mod values;
mod view;
mod wildcards;
mod wiring;

use std::ffi::OsString;
use std::io::{self, Write};
use std::process::ExitCode;

use clap::{Parser, Subcommand};

use self::output::Output;
use crate::{Error, ErrorKind, Severity};

/// Check, evaluate and play X-Plane OBJ8 objects without starting the simulator.
#[derive(Parser)]
#[command(
    version,
    max_term_width = 100,
    after_help = "\
Examples:
  objanim init objs --sample
  objanim check MyAircraft/
  objanim view MyAircraft/Plane.acf
  objanim help eval"
)]
struct Cli {
    #[command(subcommand)]
    command: Subcommands,
}

#[derive(Subcommand)]
enum Subcommands {
    Init(init::InitArgs),
    Check(check::CheckArgs),
    Explain(explain::ExplainArgs),
    Eval(eval::EvalArgs),
    Info(info::InfoArgs),
    Run(run::RunArgs),
    Wiring(wiring::WiringArgs),
    View(view::ViewArgs),
    Render(render::RenderArgs),
    Export(export::ExportArgs),
    Diff(diff::DiffArgs),
    Test(test::TestArgs),
    Rename(rename::RenameArgs),
    #[command(alias = "optimise")]
    Optimize(optimize::OptimizeArgs),
    Lsp(lsp::LspArgs),
    Completions(completions::CompletionsArgs),
}

/// How a command ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Status {
    Fine = 0,
    /// The input has errors, or a check failed.
    Faulty = 1,
    /// Wrong usage, or a path that cannot be read.
    Unusable = 2,
}

/// Why a command stopped early.
#[derive(Debug, thiserror::Error)]
enum Abort {
    #[error("{}", explained(.0))]
    Input(#[from] Error),

    #[error("cannot write the result: {0}")]
    Output(#[from] io::Error),
}

impl Abort {
    fn usage(message: impl Into<String>) -> Self {
        Self::Input(Error::usage(message))
    }

    fn status(&self) -> Status {
        let Self::Input(error) = self else { return Status::Unusable };
        match error.kind() {
            ErrorKind::Io | ErrorKind::Usage | ErrorKind::Exists => Status::Unusable,
            _ => Status::Faulty,
        }
    }
}

/// An error, with the flag that gets past it.
fn explained(error: &Error) -> String {
    match error.kind() {
        ErrorKind::Exists => format!("{error}; add --force to replace it"),
        _ => error.to_string(),
    }
}

/// Reads a flag's number, and holds it to a range.
fn within(min: f64, max: f64) -> impl Fn(&str) -> Result<f64, String> + Clone {
    move |text| {
        let number = text.parse().ok().filter(|number| (min..=max).contains(number));
        number.ok_or(format!("write a number from {min} to {max}"))
    }
}

/// Runs the command that `arguments` name, of which the first is the program's own name.
pub fn main(arguments: impl IntoIterator<Item = impl Into<OsString> + Clone>) -> ExitCode {
    run(arguments).into()
}

/// As [`main`], for a caller that needs the exit status as a number.
pub fn run(arguments: impl IntoIterator<Item = impl Into<OsString> + Clone>) -> u8 {
    let mut words: Vec<OsString> = arguments.into_iter().map(Into::into).collect();
    if cfg!(windows) {
        words = wildcards::expand(words);
    }
    let command = Cli::parse_from(words).command;
    let mut out = Output::new();
    interrupt::install();
    let result = match command {
        Subcommands::Init(command) => command.run(&mut out),
        Subcommands::Lsp(command) => command.run(),
        Subcommands::Check(command) => command.run(&mut out),
        Subcommands::Explain(command) => command.run(&mut out),
        Subcommands::Eval(command) => command.run(&mut out),
        Subcommands::Info(command) => command.run(&mut out),
        Subcommands::Render(command) => command.run(&mut out),
        Subcommands::View(command) => command.run(&mut out),
        Subcommands::Export(command) => command.run(&mut out),
        Subcommands::Diff(command) => command.run(&mut out),
        Subcommands::Test(command) => command.run(&mut out),
        Subcommands::Rename(command) => command.run(&mut out),
        Subcommands::Optimize(command) => command.run(&mut out),
        Subcommands::Run(command) => command.run(&mut out),
        Subcommands::Wiring(command) => command.run(&mut out),
        Subcommands::Completions(command) => command.run(&mut out),
    };
    let status = result.and_then(|status| Ok(out.flush().map(|()| status)?));
    let status = status.unwrap_or_else(|failure| {
        output::tell(Severity::Error, &failure.to_string());
        failure.status()
    });
    status as u8
}
