//! Follows the files, and decides how much must start again when one changes.

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

use super::flight::Flight;
use super::loaded::LoadedScene;
use super::session::LoadRequest;
use super::watch::Watch;
use super::{SharedSession, Subject};
use crate::tools::check::Checker;

/// Files that cannot be loaded may lack another that nothing watches, so they are tried this often.
const RETRY: Duration = Duration::from_secs(1);

pub(super) struct SceneLoader {
    subject: Arc<Subject>,
    session: SharedSession,
    watch: Watch,
    /// The paths that have changed since what is shown was loaded.
    pending: HashSet<PathBuf>,
    retry_at: Option<Instant>,
    /// Asks for a new check.
    check: mpsc::Sender<()>,
}

impl SceneLoader {
    pub(super) fn spawn(subject: Subject, session: SharedSession) {
        let subject = Arc::new(subject);
        let mut watch = Watch::new();
        watch.add(session.lock().loaded.files.all());
        let check = spawn_checker(Arc::clone(&subject), session.clone());
        let mut loader =
            Self { subject, session, watch, pending: HashSet::new(), retry_at: None, check };
        _ = loader.check.send(());
        std::thread::spawn(move || {
            loop {
                std::thread::sleep(Duration::from_millis(20));
                loader.poll();
            }
        });
    }

    fn poll(&mut self) {
        let changed = self.watch.take_changed();
        let request = self.session.lock().request.take();
        let is_due = self.retry_at.take_if(|at| *at <= Instant::now()).is_some();
        if changed.is_empty() && request.is_none() && !is_due {
            return;
        }
        let has_changed_file = changed.iter().any(|path| !path.is_dir());
        self.pending.extend(changed);
        if self.reload(request) && request.is_none() || has_changed_file {
            _ = self.check.send(());
        }
    }

    /// Returns whether anything was replaced. The slow parts are done without the lock.
    fn reload(&mut self, request: Option<LoadRequest>) -> bool {
        let (shown, mut choices) = {
            let session = self.session.lock();
            (session.loaded.unstarted(), session.status.choices.clone())
        };
        let mut loaded = match LoadedScene::open(&self.subject, &choices) {
            Ok(loaded) => Arc::new(loaded),
            Err(error) => {
                self.retry_at = Some(Instant::now() + RETRY);
                self.session.lock().set_trouble(Some(error.to_string()), false);
                return false;
            }
        };
        self.watch.add(loaded.files.all());
        let is_accepted = request == Some(LoadRequest::Accept);
        let trouble = if is_accepted { None } else { loaded.looks_partially_written(&shown) };
        if trouble.is_some() {
            loaded = Arc::clone(&shown);
        }

        let model = loaded.scene.rig().and_then(|rig| rig.model());
        let lost_clip =
            choices.clip.take_if(|clip| model.is_some_and(|model| model.clip(clip).is_err()));
        let restarts = lost_clip.is_some()
            || request == Some(LoadRequest::Restart)
            || loaded.files.systems != shown.files.systems
            || self.pending.iter().any(|path| loaded.files.systems.contains(path))
            || !shown.scene.can_take_objects_of(&loaded.scene);
        let is_new = request.is_some()
            || loaded.files != shown.files
            || self.pending.iter().any(|path| !loaded.files.folders.contains(path));
        let flight = match restarts
            .then(|| Flight::start(&self.subject, &loaded.scene, &choices))
            .transpose()
        {
            Ok(flight) => flight,
            Err(error) => {
                self.session.lock().set_trouble(Some(error.to_string()), false);
                return false;
            }
        };

        let mut session = self.session.lock();
        if self.subject.feeds.values_file.as_ref().is_some_and(|path| self.pending.contains(path)) {
            session.forget_releases();
        }
        let is_replaced = restarts || is_new && trouble.is_none();
        if is_replaced {
            session.replace(loaded, flight, request != Some(LoadRequest::Restart));
        }
        if let Some(clip) = lost_clip {
            session.status.choices.clip = None;
            session.status.notice =
                Some(format!("The clip {clip} is gone, so the first one plays."));
        }
        if trouble.is_none() {
            self.pending.clear();
        }
        session.set_trouble(trouble, true);
        is_replaced
    }
}

fn spawn_checker(subject: Arc<Subject>, session: SharedSession) -> mpsc::Sender<()> {
    let (sender, requests) = mpsc::channel();
    std::thread::spawn(move || {
        while requests.recv().is_ok() {
            requests.try_iter().count();
            let findings = subject
                .config()
                .and_then(Checker::new)
                .map(|checker| checker.check(&subject.paths).findings);
            let mut session = session.lock();
            session.findings = Some(findings.map_err(|error| error.to_string()));
            session.checks += 1;
        }
    });
    sender
}
