//! The arguments that feed a scene over time.

use std::net::{Ipv4Addr, SocketAddr, ToSocketAddrs};
use std::path::{Path, PathBuf};

use super::values::{Values, read_names, warn_if_unread};
use super::{Failure, output, source};
use crate::check::Config;
use crate::dataref::Type;
use crate::plugin::{TextPlugin, Timeline};
use crate::project::XPlane;
use crate::rig::Rig;
use crate::scene::{Playback, Scene};
use crate::skeleton::Cycle;
use crate::spelling::Speller;
use crate::{Severity, text};

/// In seconds: eleven days. A later time is a date, and would take as long to play up to.
const LONGEST_TIMELINE: f64 = 1e6;

#[derive(clap::Args)]
pub(super) struct Feeds {
    /// Loop this clip of a model, named or numbered from 0 [default: a model's first]
    #[arg(long, value_name = "NAME")]
    clip: Option<String>,

    /// A text plugin, or a sam.xml
    #[arg(long, value_name = "FILE")]
    pub(super) plugin: Vec<PathBuf>,

    /// Replay recorded values: a time column, and a column for each dataref
    #[arg(long, value_name = "FILE.csv")]
    timeline: Vec<PathBuf>,

    /// Hold this column of a timeline from row to row, rather than drawing a line
    #[arg(long, value_name = "NAME", requires = "timeline")]
    step: Vec<String>,

    /// The X-Plane folder, whose catalogue gives the types and meanings of datarefs
    #[arg(long, value_name = "DIR", env = "XPLANE_DIR")]
    pub(super) xplane: Option<PathBuf>,

    #[command(flatten)]
    pub(super) values: Values,
}

impl Feeds {
    /// Also returns the time at which the last timeline ends, or else the clip. `is_moving` lets a
    /// model play its first clip unless it is given one.
    pub(super) fn start(
        &self,
        mut scene: Scene,
        is_moving: bool,
    ) -> Result<(Playback, Option<f64>), Failure> {
        let model = scene.rig().filter(|it| it.is_bare).and_then(Rig::model).filter(|_| is_moving);
        let clip = self.clip.as_deref().or(model.filter(|it| !it.clips().is_empty()).map(|_| "0"));
        let length =
            clip.map(|clip| source::play_clip(&mut scene, clip, Cycle::Loop)).transpose()?;
        let mut playback = Playback::new(scene);
        for path in &self.plugin {
            if let Some(warning) = playback.load(TextPlugin::open(path)?)?.warning() {
                output::tell(Severity::Warning, &format!("{}: {warning}", path.display()));
            }
        }
        let timelines = self.timelines(playback.scene())?;
        let end = timelines.iter().map(Timeline::end).reduce(f64::max);
        if let Some(end) = end.filter(|&it| it > LONGEST_TIMELINE) {
            return Err(Failure::Usage(format!(
                "a timeline ends at {end} seconds, and the limit is {LONGEST_TIMELINE}; count its time from 0"
            )));
        }
        timelines.into_iter().for_each(|timeline| playback.replay(timeline));
        self.values.apply(playback.scene_mut().registry_mut())?;
        Ok((playback, end.or(length)))
    }

    pub(super) fn has_timeline(&self) -> bool {
        !self.timeline.is_empty()
    }

    /// Whether anything that it names moves with time.
    pub(super) fn is_timed(&self) -> bool {
        self.has_timeline() || !self.plugin.is_empty() || self.clip.is_some()
    }

    pub(super) fn files(&self) -> impl Iterator<Item = &Path> {
        self.plugin.iter().chain(&self.timeline).map(|it| &**it).chain(self.values.file())
    }

    fn timelines(&self, scene: &Scene) -> Result<Vec<Timeline>, Failure> {
        if self.timeline.is_empty() {
            return Ok(Vec::new());
        }
        let mut timelines =
            self.timeline.iter().map(Timeline::open).collect::<Result<Vec<_>, _>>()?;
        for (timeline, path) in timelines.iter().zip(&self.timeline) {
            for heading in timeline.remarks.iter().map(|it| text::quote(it)) {
                let message = format!(
                    "{}: the column {heading} is no dataref, and is left out",
                    path.display()
                );
                output::tell(Severity::Warning, &message);
            }
        }
        let names = || timelines.iter().flat_map(Timeline::names);
        if let Some(name) = self.step.iter().find(|name| !names().any(|it| it == *name)) {
            return Err(Failure::Usage(format!(
                "--step: no timeline has a column {}",
                text::quote(name)
            )));
        }
        let registry = scene.registry();
        let speller: Speller = read_names(registry).collect();
        let unread =
            names().filter(|name| !registry.find(name).is_some_and(|it| registry.is_wanted(it)));
        // One recording often serves many objects, so only what looks like a slip is told.
        let (slips, others): (Vec<_>, Vec<_>) =
            unread.partition(|name| speller.within(name, 2).is_some());
        let told = if others.len() == names().count() { others } else { slips };
        told.iter().take(10).for_each(|name| warn_if_unread(name, registry, &speller));

        let configured =
            || Config::discover(scene.path()).map(|it| it.xplane).map_err(Failure::usage);
        let folder = if self.xplane.is_some() { self.xplane.clone() } else { configured()? };
        let xplane = folder.as_deref().map(XPlane::open).transpose().map_err(Failure::usage)?;
        let is_integer = |name: &str| {
            let ty = xplane.as_ref().and_then(|it| it.type_of(name));
            matches!(ty, Some(Type::Int | Type::IntArray(_)))
        };
        for timeline in &mut timelines {
            timeline.step(|name| self.step.iter().any(|it| it == name) || is_integer(name));
        }
        Ok(timelines)
    }
}

#[derive(clap::Args)]
pub(super) struct Links {
    /// Follow a running X-Plane over UDP; the port is 49000 unless given
    #[arg(long, value_name = "HOST:PORT", value_parser = address)]
    connect: Option<SocketAddr>,

    /// Answer DREF, CMND and RREF packets as X-Plane would; a bare port means loopback
    #[arg(long, value_name = "ADDRESS:PORT", value_parser = address)]
    listen: Option<SocketAddr>,
}

fn address(text: &str) -> Result<SocketAddr, String> {
    if text.bytes().all(|byte| byte.is_ascii_digit()) {
        let port: u16 = text.parse().map_err(|_| "a port is at most 65535")?;
        return Ok((Ipv4Addr::LOCALHOST, port).into());
    }
    let found =
        if text.contains(':') { text.to_socket_addrs() } else { (text, 49_000).to_socket_addrs() };
    // X-Plane listens on IPv4, and `localhost` often gives IPv6 first.
    let first = found.map_err(|error| error.to_string())?.min_by_key(SocketAddr::is_ipv6);
    first.ok_or("that host has no address".into())
}

impl Links {
    pub(super) fn is_live(&self) -> bool {
        self.connect.is_some() || self.listen.is_some()
    }

    pub(super) fn open(&self, playback: &mut Playback, fps: f64) -> Result<(), Failure> {
        if let Some(address) = self.listen {
            let address = playback.listen(address)?;
            output::tell(Severity::Note, &format!("listening on {address}"));
            if !address.ip().is_loopback() {
                output::tell(
                    Severity::Warning,
                    "anyone who can reach that address can set and read values",
                );
            }
        }
        Ok(self.connect.map_or(Ok(()), |address| playback.connect(address, fps.ceil() as u32))?)
    }
}
