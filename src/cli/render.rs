//! `objanim render`

use std::path::PathBuf;
use std::str::FromStr;

use super::feeds::FeedArgs;
use super::output::{self, Output};
use super::source::SceneArgs;
use super::{Abort, Status, explained, within};
use crate::base::file::has_any_extension;
use crate::base::text::plural;
use crate::project::State;
use crate::project::assets::tiles_in;
use crate::tools::catalogue;
use crate::tools::render::{
    LARGEST_SIDE, Options, View, angles, picture_with_progress, thumbnails_with_progress,
};
use crate::{ErrorKind, Severity};

/// Draw a picture, an animation, or a thumbnail for each object in a folder
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  objanim render objs/windmill.obj -o windmill.png --view front-left --size 800x800
  objanim render objs/landing_gear.obj -o gear.gif --sweep 'sim/flightmodel2/gear/deploy_ratio[0]'
  objanim render objs/crew_scarf.toml -o scarf.gif --timeline objs/crew.csv
  objanim render objs/trainer/Trainer.acf -o cockpit.png --view pilot --manipulators
  objanim render objs/airfield -o gate.png --view 'Gate 1'
  objanim render objs -o thumbnails --catalogue")]
pub(super) struct RenderArgs {
    #[command(flatten)]
    source: SceneArgs,

    /// More objects to place in the same scene
    #[arg(value_name = "MORE")]
    more: Vec<PathBuf>,

    /// The .png or .gif to write. For the thumbnails of a folder, it is a folder too
    #[arg(short, long, value_name = "PATH")]
    output: PathBuf,

    /// Replace files that are not unchanged outputs of an earlier render
    #[arg(long)]
    force: bool,

    /// For a folder, also write index.html, with each object's thumbnail, figures and findings
    #[arg(long, alias = "catalog")]
    catalogue: bool,

    /// In pixels [default: 1280x720; 640x480 for an animation, 256x256 for thumbnails]
    #[arg(long, value_name = "WxH", value_parser = size)]
    size: Option<[u32; 2]>,

    /// front, back, left, right, top, bottom, front-left and the like; BEARING,ELEVATION in degrees; auto; pilot or another seat of an aircraft; or an airport's stand, or LON,LAT,HEIGHT [default: front-left; auto for a folder or an airport]
    #[arg(long, value_parser = View::from_str, allow_hyphen_values = true)]
    view: Option<View>,

    /// In a seat, turn the head this many degrees to the right and up
    #[arg(long, value_name = "HEADING,PITCH", value_parser = angles, allow_hyphen_values = true)]
    look: Option<[f32; 2]>,

    /// Use the textures of this folder in the aircraft's `liveries`
    #[arg(long, value_name = "NAME")]
    livery: Option<String>,

    /// Leave out this object of an aircraft
    #[arg(long, value_name = "NAME.obj")]
    hide: Vec<String>,

    /// Draw the aircraft's panel texture itself, at its own size
    #[arg(long, conflicts_with_all = ["size", "view", "look", "manipulators", "catalogue"])]
    panel: bool,

    /// Mark the click spots in blue, also the invisible ones
    #[arg(long)]
    manipulators: bool,

    /// white, black, transparent or #RRGGBB [default: light grey, or dark at night]
    #[arg(long, value_name = "COLOUR", value_parser = color)]
    background: Option<[u8; 4]>,

    /// Dim the daylight, and show the lit textures
    #[arg(long)]
    night: bool,

    /// Draw the LODs of this distance [default: the nearest]
    #[arg(long, value_name = "METRES", value_parser = within(0.0, f64::MAX))]
    distance: Option<f64>,

    /// Move this dataref from its first key to its last and back; NAME[*] moves a whole array, and NAME=FROM..TO sets the range
    #[arg(long, value_name = "NAME")]
    sweep: Option<String>,

    /// The length of the animation [default: 4 for a sweep, or the length of a timeline or a clip]
    #[arg(long, value_parser = within(0.0, 1e9))]
    seconds: Option<f64>,

    /// The time in a run or a clip at which the picture is taken, or the animation starts
    #[arg(long, value_name = "SECONDS", value_parser = within(0.0, 1e9))]
    time: Option<f64>,

    /// Frames a second
    #[arg(long, default_value_t = 25.0, value_parser = within(0.1, 50.0))]
    fps: f64,

    #[command(flatten)]
    feeds: FeedArgs,
}

fn size(text: &str) -> Result<[u32; 2], &'static str> {
    let (width, height) = text.split_once(['x', 'X']).unwrap_or((text, text));
    let [width, height] = [width, height]
        .map(|side| side.parse().ok().filter(|side| (1..=LARGEST_SIDE).contains(side)));
    width
        .zip(height)
        .map(Into::into)
        .ok_or("write a width and a height of 1 to 8192, as in 800x600")
}

fn color(text: &str) -> Result<[u8; 4], &'static str> {
    let digits = Some(text.trim_start_matches('#')).filter(|side| side.len() == 6);
    match (text, digits.and_then(|digits| u32::from_str_radix(digits, 16).ok())) {
        ("white", _) => Ok([255; 4]),
        ("black", _) => Ok([0, 0, 0, 255]),
        ("transparent", _) => Ok([0; 4]),
        (_, rgb) => rgb
            .map(|rgb| (rgb << 8 | 255).to_be_bytes())
            .ok_or("write white, black, transparent or #RRGGBB"),
    }
}

impl RenderArgs {
    fn is_of_folder(&self) -> bool {
        let is_picture = has_any_extension(&self.output, &["png", "gif"]);
        let is_airport = is_picture && !tiles_in(&self.source.file).is_empty();
        self.source.file.is_dir() && self.more.is_empty() && !is_airport
    }

    fn options(&self) -> Options {
        let usual_view = if self.is_of_folder() { View::Best } else { View::default() };
        Options {
            size: self.size,
            view: self.view.clone().unwrap_or(usual_view),
            look: self.look,
            livery: self.livery.clone(),
            hidden: self.hide.clone(),
            shows_click_spots: self.manipulators,
            background: self.background,
            is_night: self.night,
            is_panel: self.panel,
            distance: self.distance,
            force: self.force,
            sweep: self.sweep.clone(),
            seconds: self.seconds,
            time: self.time,
            fps: Some(self.fps),
            feeds: self.feeds.to_feeds(),
        }
    }

    pub(super) fn run(&self, out: &mut Output) -> Result<Status, Abort> {
        let bar = output::progress("Drawing");
        let progress = |total: usize| {
            if total > 1 {
                bar.set_length(total as u64);
                bar.inc(1);
            }
        };
        if !self.is_of_folder() {
            if self.catalogue {
                return Err(Abort::usage("--catalogue is for a folder"));
            }
            let (scene, status) = self.source.open(&self.more, &self.feeds.systems)?;
            let mut options = self.options();
            if scene.airport().is_some() {
                options.view = self.view.clone().unwrap_or(View::Best);
            }
            options.feeds.default_state = scene.aircraft().map(|_| State::Parked);
            let problems = picture_with_progress(&scene, &self.output, &options, &progress);
            bar.finish_and_clear();
            output::tell_some(Severity::Warning, &problems?);
            return Ok(self.feeds.systems.report(status));
        }

        let settings = self.source.without.settings();
        let folders = [&*self.source.file, &self.output];
        if self.catalogue {
            catalogue::admit(&self.output, self.force)?;
        }
        let results = thumbnails_with_progress(folders, &settings, &self.options(), &progress)?;
        bar.finish_and_clear();
        let mut problems: Vec<_> = results.iter().flatten().flatten().collect();
        let mut seen = std::collections::HashSet::new();
        problems.retain(|problem| seen.insert(problem.to_string()));
        output::tell_some(Severity::Warning, &problems);
        let errors = results.iter().filter_map(|result| result.as_ref().err());
        let errors: Vec<_> = errors.filter(|error| error.kind() != ErrorKind::Foreign).collect();
        output::tell_some(Severity::Error, &Vec::from_iter(errors.iter().copied().map(explained)));
        let count = plural(results.iter().flatten().count(), "thumbnail");
        out.line(format_args!("{count} in {}", self.output.display()))?;
        if self.catalogue {
            let page =
                catalogue::write(&self.source.file, &self.output, &settings, &self.options())?;
            out.line(format_args!("The catalogue is {}", page.display()))?;
        }
        if errors.iter().any(|error| matches!(error.kind(), ErrorKind::Exists | ErrorKind::Usage)) {
            return Ok(Status::Unusable);
        }
        Ok(if errors.is_empty() { Status::Fine } else { Status::Faulty })
    }
}
