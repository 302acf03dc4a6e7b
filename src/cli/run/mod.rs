//! `objanim run`

mod plot;
mod profile;
mod summary;

use std::io::Write;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use serde::Serialize;

use self::plot::{Columns, Plot};
use self::summary::RunSummary;
use super::character::{JsonCharacter, JsonEvent};
use super::eval::JsonDraw;
use super::feeds::{FeedArgs, LinkArgs};
use super::output::{Output, TableFormat};
use super::source::SceneArgs;
use super::systems::{self, tell_news};
use super::{Abort, Status, interrupt, within};
use crate::project::gate::Gate;
use crate::scene::{Placement, Scene};
use crate::sim::{Playback, frame_times};

/// Play the animation frame by frame, driven by plugins, timelines or a running X-Plane
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  objanim run objs/gear_handle.obj --plugin objs/acme.toml --timeline objs/gear_down.csv
  objanim run objs/windmill.obj --plugin objs/acme.toml --timeline objs/wind.csv --format csv
  objanim run objs/crew_scarf.toml --seconds 4
  objanim run objs/trainer/Trainer.acf --profile
  objanim run Plane.acf --connect localhost --record flight.csv")]
pub(super) struct RunArgs {
    #[command(flatten)]
    source: SceneArgs,

    #[command(flatten)]
    feeds: FeedArgs,

    #[command(flatten)]
    links: LinkArgs,

    /// How long to play [default: to the end of the timeline or clip, until Ctrl-C if live, or else 10]
    #[arg(long, value_parser = within(0.0, 1e9))]
    seconds: Option<f64>,

    /// Frames a second
    #[arg(long, default_value_t = 60.0, value_parser = within(0.001, 1e6))]
    fps: f64,

    /// Save the value of every dataref that is in use, in every frame, as a timeline
    #[arg(long, value_name = "FILE.csv")]
    record: Option<PathBuf>,

    /// Let --record replace a .csv file that exists
    #[arg(long, requires = "record")]
    force: bool,

    #[command(flatten)]
    columns: Columns,

    /// Rank the scripts and their functions by what they cost in a frame, in place of the summary
    #[arg(long, conflicts_with_all = ["format", "no_scripts"])]
    profile: bool,

    /// List every row of the text tables, however many
    #[arg(long)]
    all: bool,

    /// A summary for people, a line of JSON for each frame, or a row for each frame to plot
    #[arg(long, value_enum, default_value_t)]
    format: TableFormat,
}

#[derive(Serialize)]
struct JsonFrame<'a> {
    time: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    placements: Option<Vec<Placement<'a>>>,
    draws: Vec<JsonDraw<'a>>,
    #[serde(flatten)]
    character: Option<JsonCharacter<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    events: Option<Vec<JsonEvent<'a>>>,
}

impl RunArgs {
    pub(super) fn run(&self, out: &mut Output) -> Result<Status, Abort> {
        if self.format != TableFormat::Csv && !self.columns.is_empty() {
            return Err(Abort::usage(
                "--dataref, --part and --joint choose columns of --format csv",
            ));
        }
        let (scene, status) = self.source.open(&[], &self.feeds.systems)?;
        let mut feeds = self.feeds.to_feeds().or_first_clip(&scene);
        if self.profile {
            feeds.scripts = Some(true);
        }
        let mut playback = systems::open(scene, &feeds)?;
        let plot = self.columns.resolve(playback.scene_mut())?;
        if let Some(path) = &self.record {
            playback.record_through(path, Gate::new(self.force).reading(feeds.files()))?;
        }
        if self.links.is_live() || self.record.is_some() {
            interrupt::defer();
        }
        self.links.open(&mut playback, self.fps)?;
        let default = if self.links.is_live() {
            f64::INFINITY
        } else {
            playback.length.unwrap_or(10.0).max(0.0)
        };
        let played = self.play(&mut playback, self.seconds.unwrap_or(default), plot, out);
        let finished = playback.finish();
        tell_news(&mut playback);
        played.and(finished.map_err(Abort::from)).map(|()| self.feeds.systems.report(status))
    }

    fn play(
        &self,
        playback: &mut Playback,
        end: f64,
        mut plot: Plot,
        out: &mut Output,
    ) -> Result<(), Abort> {
        let start = Instant::now();
        let is_live = self.links.is_live();
        let mut summary = None;
        let mut frames = 0;
        if self.profile {
            playback.start_profile();
        }
        if self.format == TableFormat::Csv {
            plot.headings(out)?;
        }
        for time in frame_times(end, self.fps) {
            if is_live {
                out.flush()?;
                playback.wait_until(start + Duration::from_secs_f64(time));
            }
            playback.step(time)?;
            tell_news(playback);
            self.feeds.systems.show_printed();
            let scene: &Scene = playback.scene();
            match self.format {
                TableFormat::Text if self.profile => frames += 1,
                TableFormat::Text => {
                    summary.get_or_insert_with(|| RunSummary::new(scene, self.all)).add(scene, time)
                }
                TableFormat::Json => out.json(JsonFrame {
                    time,
                    placements: scene.airport().map(|_| scene.placements().collect()),
                    draws: JsonDraw::all(scene, None),
                    character: JsonCharacter::of(scene),
                    events: scene.rig().map(|rig| JsonEvent::all(rig).collect()),
                })?,
                TableFormat::Csv => plot.row(scene, time, out)?,
            }

            // A recording is still wanted when the reader of the frames has gone.
            let is_unheard = out.is_closed && (is_live || self.record.is_none());
            if is_unheard || interrupt::has_come() {
                break;
            }
        }
        if self.profile {
            profile::print(playback, frames, self.all, out)?;
        }
        Ok(summary.map_or(Ok(()), |summary| summary.print(playback.scene(), out))?)
    }
}
