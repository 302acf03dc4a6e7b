//! The viewer: a page in the browser that draws the poses which this process evaluates.
//!
//! The page asks and the server answers, one exchange at a time, so a slow page gets fewer frames
//! rather than a queue of old ones. An answer holds only what changed since the last.
//!
//! The caller's thread keeps the clock. Loading and checking each have a thread of their own, so
//! that the aircraft runs on meanwhile.

mod client;
mod console;
mod datarefs;
mod displays;
mod flight;
mod hand;
mod http;
mod inspect;
mod loaded;
mod loader;
mod manifest;
mod recording;
mod session;
mod systems;
mod trace;
mod watch;

use std::net::{Ipv4Addr, TcpListener};
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::{Duration, Instant};

use self::flight::Flight;
use self::loaded::LoadedScene;
use self::loader::SceneLoader;
use self::session::{Choices, Session};
use crate::base::lock;
use crate::obj8::Settings;
use crate::scene::AirportOptions;
use crate::sim::{Feeds, Playback};
use crate::tools::check::Config;
use crate::{Error, ErrorKind, Severity};

/// What to show.
pub(crate) struct Subject {
    /// There is at least one.
    pub(crate) paths: Vec<PathBuf>,
    pub(crate) settings: Settings,
    pub(crate) airport: AirportOptions,
    pub(crate) feeds: Feeds,
    pub(crate) livery: Option<String>,
}

impl Subject {
    fn config(&self) -> Result<Config, Error> {
        let mut config = Config::discover(&self.paths[0])?;
        config.xplane = self.feeds.xplane.clone().or(config.xplane);
        config.datarefs.extend_from_slice(&self.feeds.datarefs);
        config.plugins.extend(self.feeds.plugins.iter().cloned());
        config.park.extend_from_slice(&self.airport.park);
        Ok(config)
    }
}

#[derive(Clone)]
struct SharedSession(Arc<Mutex<Session>>);

impl SharedSession {
    fn lock(&self) -> MutexGuard<'_, Session> {
        lock(&self.0)
    }
}

pub(crate) struct Viewer {
    session: SharedSession,
    /// With the token.
    pub(crate) url: String,
}

impl Viewer {
    /// Starts to serve on loopback. Port 0 is any that is free. `connect` opens the UDP sockets.
    pub(crate) fn start(
        subject: Subject,
        port: u16,
        connect: impl FnOnce(&mut Playback) -> Result<(), Error>,
    ) -> Result<Self, Error> {
        let choices = Choices {
            livery: subject.livery.clone(),
            state: subject.feeds.state,
            clip: subject.feeds.clip.clone(),
        };
        let loaded = LoadedScene::open(&subject, &choices)?;
        if let Some((aircraft, name)) = loaded.scene.aircraft().zip(subject.livery.as_ref()) {
            aircraft.livery(name)?;
        }
        let mut flight = Flight::start(&subject, &loaded.scene, &choices)?;
        connect(&mut flight.playback)?;
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).map_err(|error| {
            Error::new(ErrorKind::Io, format!("cannot listen on port {port}: {error}"))
        })?;
        let session = SharedSession(Arc::new(Mutex::new(Session::new(loaded, flight, choices))));
        SceneLoader::spawn(subject, session.clone());
        Ok(Self { url: http::serve(listener, session.clone())?, session })
    }

    /// Keeps the clock until `is_over`. `tell` gets what the console shows, and no severity for
    /// what a script prints.
    pub(crate) fn run(self, tell: impl Fn(Option<Severity>, &str), is_over: impl Fn() -> bool) {
        let mut last = Instant::now();
        while !is_over() {
            std::thread::sleep(Duration::from_millis(6));
            let elapsed = std::mem::replace(&mut last, Instant::now()).elapsed();
            let mut session = self.session.lock();
            session.tick(elapsed.as_secs_f64());
            let untold = session.console.take_untold();
            drop(session);
            for (severity, text) in untold {
                tell(severity, &text);
            }
        }
        // Only a recording can fail, and the viewer makes none.
        _ = self.session.lock().flight.playback.finish();
    }
}
