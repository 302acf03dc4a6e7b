//! The arguments that say how an aircraft starts, and what its scripts have to tell.

use std::path::PathBuf;

use super::{Status, output};
use crate::Severity;
use crate::scene::{Feeds, ScriptLog, State};

#[derive(clap::Args)]
pub(super) struct Systems {
    /// Run the aircraft's XLua and SASL scripts, in a sandbox; view does so by default
    #[arg(long)]
    scripts: bool,

    /// Do not run scripts, even in view or if objanim.toml says to
    #[arg(long, conflicts_with = "scripts")]
    no_scripts: bool,

    /// Show what the scripts print
    #[arg(long)]
    print: bool,

    /// How the aircraft starts [default: parked with scripts and in view and render, otherwise zero]
    #[arg(long, value_enum)]
    state: Option<StateName>,

    /// The X-Plane folder, whose catalogue gives the types and meanings of datarefs
    #[arg(long, value_name = "DIR", env = "XPLANE_DIR")]
    pub(super) xplane: Option<PathBuf>,

    #[arg(skip)]
    log: ScriptLog,
}

#[derive(Clone, Copy, clap::ValueEnum)]
pub(super) enum StateName {
    Zero,
    Parked,
    Flying,
}

impl From<StateName> for State {
    fn from(name: StateName) -> Self {
        match name {
            StateName::Zero => Self::Zero,
            StateName::Parked => Self::Parked,
            StateName::Flying => Self::Flying,
        }
    }
}

impl Systems {
    pub(super) fn to_feeds(&self) -> Feeds {
        let state = self.state.map(State::from);
        let scripts = (self.scripts || self.no_scripts).then_some(self.scripts);
        Feeds {
            state,
            scripts,
            xplane: self.xplane.clone(),
            log: self.log.clone(),
            ..Feeds::default()
        }
    }

    pub(super) fn show_printed(&self) {
        for line in self.log.take_printed() {
            self.show_if_asked(&line);
        }
    }

    /// Shows a line that a script has printed, under `--print`.
    pub(super) fn show_if_asked(&self, line: &str) {
        if self.print {
            anstream::eprintln!("{}", crate::text::printable(line));
        }
    }

    /// Tells what the scripts have logged. An error in one makes the input faulty.
    pub(super) fn report(&self, status: Status) -> Status {
        self.show_printed();
        let (errors, notes): (Vec<_>, Vec<_>) =
            self.log.reports().into_iter().partition(|(severity, _)| *severity == Severity::Error);
        output::tell_some(Severity::Note, &Vec::from_iter(notes.iter().map(|(_, note)| note)));
        for (severity, error) in &errors {
            output::tell(*severity, &error.to_string());
        }
        if errors.is_empty() { status } else { Status::Faulty }
    }
}
