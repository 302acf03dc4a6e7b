//! `objanim view`

use std::io::Write;
use std::path::PathBuf;

use super::feeds::{Feeds, Links};
use super::output::{self, Output};
use super::source::Without;
use super::{Failure, Status, interrupt};
use crate::check::{Checker, Config, Finding};
use crate::project::XPlane;
use crate::scene::{Playback, Scene};
use crate::view::{Subject, Viewer};
use crate::{Error, Severity};

/// Show objects, an aircraft, a model or a rig in the browser, and reload them when they are saved
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  objanim view objs/landing_gear.obj
  objanim view objs/gear_handle.obj --plugin objs/acme.toml
  objanim view Plane.acf --connect localhost")]
pub(super) struct View {
    /// Objects and aircraft, and at most one model or rig
    #[arg(required = true)]
    paths: Vec<PathBuf>,

    #[command(flatten)]
    without: Without,

    #[command(flatten)]
    feeds: Feeds,

    #[command(flatten)]
    links: Links,

    /// The port to serve on, on this computer only [default: any that is free]
    #[arg(long)]
    port: Option<u16>,

    /// Print the address, but do not open a browser
    #[arg(long)]
    no_open: bool,
}

impl View {
    pub(super) fn run(&self, out: &mut Output) -> Result<Status, Failure> {
        let xplane =
            self.config()?.xplane.as_deref().map(XPlane::open).transpose()?.unwrap_or_default();
        let has_character = self.paths.iter().any(|it| Scene::is_character(it));
        let is_playing = has_character
            || self.feeds.to_feeds().scripts == Some(true)
            || self.feeds.to_feeds().is_timed()
            || self.links.is_live();
        let viewer = Viewer::start(self, xplane, self.port.unwrap_or(0), is_playing)?;
        interrupt::defer();
        writeln!(out, "{}", viewer.url).and_then(|()| out.flush())?;
        if !self.no_open && open::that_detached(&viewer.url).is_err() {
            output::tell(Severity::Warning, "cannot start a browser; open that address yourself");
        }
        output::tell(Severity::Note, "press Ctrl-C to stop");
        viewer.run(self, interrupt::has_come);
        self.feeds.systems.report(Status::Fine);
        Ok(Status::Fine)
    }

    fn config(&self) -> Result<Config, Error> {
        let mut config = Config::discover(&self.paths[0])?;
        config.xplane = self.feeds.systems.xplane.clone().or(config.xplane);
        config.plugins.extend(self.feeds.plugin.iter().cloned());
        Ok(config)
    }
}

impl Subject for View {
    fn open(&self) -> Result<Playback, Error> {
        let scene = Scene::open_all(&self.paths[0], &self.paths[1..], &self.without.settings())?;
        let feeds = crate::scene::Feeds { parks: true, ..self.feeds.to_feeds() };
        Ok(feeds.start(scene, true, &output::warn)?.0)
    }

    fn connect(&self, playback: &mut Playback) -> Result<(), Error> {
        self.links.open(playback, 30.0)
    }

    fn check(&self) -> Vec<Finding> {
        let checker =
            self.config().and_then(Checker::new).inspect_err(|error| self.tell(&error.to_string()));
        checker.map(|it| it.check(&self.paths).findings).unwrap_or_default()
    }

    fn files(&self) -> Vec<PathBuf> {
        self.feeds.to_feeds().files().map(PathBuf::from).chain(self.paths.iter().cloned()).collect()
    }

    fn tell(&self, news: &str) {
        output::tell(Severity::Warning, news);
    }
}
