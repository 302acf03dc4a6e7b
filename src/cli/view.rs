//! `objanim view`

use std::io::Write;
use std::path::PathBuf;

use super::feeds::{FeedArgs, LinkArgs};
use super::output::{self, Output};
use super::source::{AirportArgs, Without};
use super::{Abort, Status, interrupt};
use crate::Severity;
use crate::tools::view::{Subject, Viewer};

/// Show objects, an aircraft, an airport, a model or a rig in the browser, operate them, and reload them when they are saved
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  objanim view objs/trainer/Trainer.acf
  objanim view objs/airfield --park objs/commuter/Commuter.acf
  objanim view objs/landing_gear.obj
  objanim view objs/gear_handle.obj --plugin objs/acme.toml
  objanim view Plane.acf --connect localhost")]
pub(super) struct ViewArgs {
    /// Objects and aircraft, and at most one model or rig; or one .dsf or scenery pack
    #[arg(required = true)]
    paths: Vec<PathBuf>,

    #[command(flatten)]
    without: Without,

    #[command(flatten)]
    airport: AirportArgs,

    #[command(flatten)]
    feeds: FeedArgs,

    #[command(flatten)]
    links: LinkArgs,

    /// Use the textures of this folder in the aircraft's `liveries`
    #[arg(long, value_name = "NAME")]
    livery: Option<String>,

    /// The port to serve on, on this computer only [default: any that is free]
    #[arg(long)]
    port: Option<u16>,

    /// Print the address, but do not open a browser
    #[arg(long)]
    no_open: bool,
}

impl ViewArgs {
    pub(super) fn run(&self, out: &mut Output) -> Result<Status, Abort> {
        let subject = Subject {
            paths: self.paths.clone(),
            settings: self.without.settings(),
            airport: self.airport.to_options(&self.feeds.systems),
            feeds: self.feeds.to_feeds(),
            livery: self.livery.clone(),
        };
        let viewer = Viewer::start(subject, self.port.unwrap_or(0), |playback| {
            self.links.open(playback, 30.0)
        })?;
        interrupt::defer();
        writeln!(out, "{}", viewer.url).and_then(|()| out.flush())?;
        if !self.no_open && open::that_detached(&viewer.url).is_err() {
            output::tell(Severity::Warning, "cannot start a browser; open that address yourself");
        }
        output::tell(Severity::Note, "press Ctrl-C to stop");
        let tell = |severity, text: &str| match severity {
            Some(severity) => output::tell(severity, text),
            None => self.feeds.systems.show_if_asked(text),
        };
        viewer.run(tell, interrupt::has_come);
        Ok(Status::Fine)
    }
}
