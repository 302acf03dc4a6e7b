//! The arguments that say how an aircraft starts, and what its scripts have to tell.

use std::path::PathBuf;

use super::{Status, output};
use crate::project::State;
use crate::scene::Scene;
use crate::sim::{Feeds, Playback, ScriptLog};
use crate::{Error, Severity};

#[derive(clap::Args)]
pub(super) struct SystemArgs {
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
    state: Option<State>,

    #[command(flatten)]
    pub(super) lists: ListArgs,

    #[arg(skip)]
    log: ScriptLog,
}

#[derive(clap::Args)]
pub(super) struct ListArgs {
    /// Also run the compiled plugins of the aircraft or the pack. They have no sandbox, and can do all that you can
    #[arg(long)]
    pub(super) native: bool,

    /// The X-Plane folder, whose catalogue gives the types and meanings of datarefs
    #[arg(long, value_name = "DIR", env = "XPLANE_DIR")]
    pub(super) xplane: Option<PathBuf>,

    /// A list of the datarefs and commands of a plugin that is not there, one to a line
    #[arg(long, value_name = "FILE")]
    pub(super) datarefs: Vec<PathBuf>,
}

impl SystemArgs {
    pub(super) fn to_feeds(&self) -> Feeds {
        let scripts = (self.scripts || self.no_scripts).then_some(self.scripts);
        Feeds {
            state: self.state,
            datarefs: self.lists.datarefs.clone(),
            scripts,
            native: self.lists.native,
            xplane: self.lists.xplane.clone(),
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
            anstream::eprintln!("{}", crate::base::text::printable(line));
        }
    }

    /// Tells what the scripts have logged. An error in one makes the input faulty.
    pub(super) fn report(&self, status: Status) -> Status {
        self.show_printed();
        let (errors, others): (Vec<_>, Vec<_>) =
            self.log.reports().into_iter().partition(|(severity, _)| *severity == Severity::Error);
        for wanted in [Severity::Note, Severity::Warning] {
            let reports = others.iter().filter(|(severity, _)| *severity == wanted);
            output::tell_some(wanted, &Vec::from_iter(reports.map(|(_, report)| report)));
        }
        for (severity, error) in &errors {
            output::tell(*severity, &error.to_string());
        }
        if errors.is_empty() { status } else { Status::Faulty }
    }
}

/// Starts all that feeds a scene, and tells its warnings.
pub(super) fn open(scene: Scene, feeds: &Feeds) -> Result<Playback, Error> {
    let mut playback = Playback::open(scene, feeds)?;
    tell_news(&mut playback);
    Ok(playback)
}

pub(super) fn tell_news(playback: &mut Playback) {
    for news in playback.news() {
        output::tell(Severity::Warning, &news);
    }
}
