//! The viewer: a page in the browser that draws the poses which this process evaluates.
//!
//! The page asks and the server answers, one exchange at a time, so a slow page gets fewer frames
//! rather than a queue of old ones. An answer holds only what changed since the last.

mod catalog;
mod client;
mod http;
mod inspect;
mod session;
mod watch;

use std::net::{Ipv4Addr, TcpListener};
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use self::session::{Loaded, Session};
use self::watch::Watch;
use crate::check::Finding;
use crate::project::XPlane;
use crate::scene::Playback;
use crate::{Error, ErrorKind};

/// What to show, and how to load it again.
pub(crate) trait Subject {
    /// The scene with its feeds, but with no socket yet, since the last one may still have it.
    fn open(&self) -> Result<Playback, Error>;
    fn connect(&self, playback: &mut Playback) -> Result<(), Error>;
    fn check(&self) -> Vec<Finding>;
    /// The files that it reads besides those of the scene.
    fn files(&self) -> Vec<PathBuf>;
    /// Tells the user of something that is no error of the scene.
    fn tell(&self, news: &str);
}

#[derive(Clone)]
struct Shared(Arc<Mutex<Session>>);

impl Shared {
    fn lock(&self) -> MutexGuard<'_, Session> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

pub(crate) struct Viewer {
    session: Shared,
    watch: Watch,
    /// With the token.
    pub(crate) url: String,
}

impl Viewer {
    /// Starts to serve on loopback. Port 0 is any that is free.
    pub(crate) fn start(
        subject: &impl Subject,
        xplane: XPlane,
        port: u16,
        is_playing: bool,
    ) -> Result<Self, Error> {
        let mut loaded = Loaded::new(subject.open()?);
        subject.connect(&mut loaded.playback)?;
        let watch = Watch::new(loaded.files().chain(subject.files()));
        let session =
            Shared(Arc::new(Mutex::new(Session::new(loaded, subject.check(), xplane, is_playing))));
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port));
        let listener = listener.map_err(|error| {
            Error::new(ErrorKind::Io, format!("cannot listen on port {port}: {error}"))
        })?;
        Ok(Self { url: http::serve(listener, session.clone())?, session, watch })
    }

    /// Keeps the clock and follows the files until `is_over`.
    pub(crate) fn run(mut self, subject: &impl Subject, is_over: impl Fn() -> bool) {
        let mut last = Instant::now();
        while !is_over() {
            std::thread::sleep(Duration::from_millis(8));
            let elapsed = std::mem::replace(&mut last, Instant::now()).elapsed();
            let mut session = self.session.lock();
            session.tick(elapsed.as_secs_f64());
            session.loaded.playback.news().for_each(|news| subject.tell(&news));
            let request = session.request.take();
            drop(session);
            if self.watch.has_settled() || request.is_some() {
                self.reload(subject, request);
                last = Instant::now();
            }
        }
    }

    /// The slow part is done without the lock, so that the page stays alive.
    fn reload(&mut self, subject: &impl Subject, request: Option<session::Request>) {
        let (loaded, findings) = (subject.open().map(Loaded::new), subject.check());
        self.watch.add(loaded.iter().flat_map(Loaded::files));
        let mut session = self.session.lock();
        if session.offer(loaded, findings, request) {
            subject
                .connect(&mut session.loaded.playback)
                .unwrap_or_else(|error| subject.tell(&error.to_string()));
        }
    }
}
