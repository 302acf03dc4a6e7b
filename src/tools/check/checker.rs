//! Checks many files in parallel, and reports them in order.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, OnceLock, mpsc};

use rayon::prelude::*;

use super::reporter::Reporter;
use super::rule::Logic;
use super::scripted::ScriptedPackage;
use super::summary::FileOutcome;
use super::walk::{QueuedFile, Walker};
use super::{Baseline, Config, Finding, Rule, Summary};
use crate::base::lock;
use crate::project::libraries::InstalledLibraries;
use crate::project::{Declarations, Package, XPlane};
use crate::sim::plugin::TextPlugin;
use crate::{Error, Severity};

/// Files that may be done and wait for their report. They keep their findings and packages.
const WAITING: usize = 256;

/// The rules, with the catalogues and lists that they look names up in.
#[derive(Debug)]
pub struct Checker {
    pub(super) config: Config,
    pub(super) rules: Vec<(&'static Rule, Severity)>,
    rules_off: Vec<&'static str>,
    pub(super) xplane: XPlane,
    /// What is published for every package.
    pub(super) declarations: Declarations,
    pub(super) baseline: Option<Baseline>,
    /// They are read when a file first needs a library.
    pub(super) libraries: OnceLock<InstalledLibraries>,
}

/// All that a check found.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Report {
    /// Package by package, file by file and line by line. Those that may stand for several files come
    /// last in their package.
    pub findings: Vec<Finding>,
    /// The totals.
    pub summary: Summary,
}

/// How a check is getting on. See [`Checker::run`].
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct Progress {
    /// How many files have been looked at.
    pub done: usize,
    /// How many there are.
    pub total: usize,
}

/// A package, which the first thread to need it reads.
type LazyPackage = Arc<OnceLock<ScriptedPackage>>;

impl Checker {
    /// Reads the catalogues, lists, plugins and baseline that `config` names.
    pub fn new(config: Config) -> Result<Self, Error> {
        if config.scripts && cfg!(not(feature = "scripts")) {
            return Err(Error::usage("this build of objanim lacks the feature `scripts`"));
        }
        let xplane = config.xplane.as_deref().map(XPlane::open).transpose()?.unwrap_or_default();
        let is_on = |(rule, _): &(&Rule, _)| rule.needs.is_none_or(|needs| needs.is_met(&xplane));
        let (rules, off): (Vec<_>, Vec<_>) = config.rules()?.into_iter().partition(is_on);
        let mut declarations = Declarations::default();
        if let Some(xplane) = &config.xplane {
            let scripts = xplane.join("Resources/plugins/FlyWithLua/Scripts");
            declarations = Package::open(&scripts, 0, &Default::default()).declarations;
        }
        // Clashes among the user's own scripts are no fault of what is being checked.
        declarations.clashes.clear();
        for list in &config.datarefs {
            declarations.add_list(list)?;
        }
        for plugin in &config.plugins {
            TextPlugin::open(plugin)?.declare(&mut declarations)?;
        }
        let baseline = config.baseline.as_ref().map(Baseline::open).transpose()?;
        let rules_off = off.iter().map(|(rule, _)| rule.name()).collect();
        Ok(Self {
            config,
            rules,
            rules_off,
            xplane,
            declarations,
            baseline,
            libraries: OnceLock::new(),
        })
    }

    pub(crate) fn runs(&self, rule: &str) -> bool {
        self.rules.iter().any(|(own, _)| own.name() == rule)
    }

    pub(crate) fn xplane(&self) -> &XPlane {
        &self.xplane
    }

    /// Checks objects, `.acf` files, models, rigs and whole folders. Nothing stops it: a file that cannot be
    /// read is a finding.
    pub fn check(&self, paths: &[impl AsRef<Path>]) -> Report {
        let mut findings = Vec::new();
        let summary = self.run(paths, |_| {}, |found| findings.extend(found));
        Report { findings, summary }
    }

    /// As [`check`](Self::check), but hands over the findings of each file as they come, so that
    /// memory does not grow with the number of files. `progress` is called from any thread.
    pub fn run(
        &self,
        paths: &[impl AsRef<Path>],
        progress: impl Fn(Progress) + Sync,
        report: impl FnMut(Vec<Finding>),
    ) -> Summary {
        let paths: Vec<&Path> = paths.iter().map(AsRef::as_ref).collect();
        let Walker { jobs, unreadable_paths, folders, .. } = Walker::walk(&self.config, &paths);
        let summary =
            Summary { unreadable_paths, rules_off: self.rules_off.clone(), ..Summary::default() };
        let given = Vec::from_iter(folders.iter().map(|[_, real]| real.clone()));
        let mut reporter = Reporter::new(self, folders, summary, report);
        let (sender, receiver) = mpsc::sync_channel(WAITING);
        // The caller waits below. If it is one of rayon's threads, that pool may have none left.
        let pool = rayon::current_thread_index()
            .and_then(|_| rayon::ThreadPoolBuilder::new().build().ok());
        std::thread::scope(|scope| {
            let inspect = || self.inspect_all(jobs, &given, &progress, sender);
            scope.spawn(|| match &pool {
                Some(pool) => pool.install(inspect),
                None => inspect(),
            });
            let mut early = BTreeMap::new();
            let mut next = 0;
            for (index, done) in receiver {
                early.insert(index, done);
                while let Some((outcome, completed)) = early.remove(&next) {
                    reporter.file(outcome);
                    completed
                        .iter()
                        .filter_map(|cell| cell.get())
                        .for_each(|open| reporter.package(&open.package));
                    next += 1;
                }
            }
        });
        reporter.emit(self.inspect_scripts(&self.declarations, &[]));
        reporter.summary
    }

    /// Sends each job's number and outcome, with its package if it is the last of that.
    fn inspect_all(
        &self,
        jobs: Vec<QueuedFile>,
        folders: &[PathBuf],
        progress: &(impl Fn(Progress) + Sync),
        sender: mpsc::SyncSender<(usize, (FileOutcome, Option<LazyPackage>))>,
    ) {
        let buffers: Vec<Mutex<Vec<u8>>> =
            (0..rayon::current_num_threads()).map(|_| Mutex::default()).collect();
        let done = AtomicUsize::new(0);
        let total = jobs.len();
        let mut logics = self.rules.iter().flat_map(|(rule, _)| rule.logic);
        let has_package_rules = logics.any(|logic| matches!(logic, Logic::Package(_)));
        tasks(jobs).par_bridge().for_each(|Task { package, cell, file }| {
            let named_folder = folders.iter().find(|folder| package.0.starts_with(folder));
            let surroundings = cell.get_or_init(|| {
                let mut surroundings = ScriptedPackage::open(&package, &self.config);
                surroundings.package.named_folder = named_folder.cloned();
                surroundings
            });
            let Some((index, job, is_last)) = file else {
                // The rules about a whole package come last, when only one thread has work.
                if has_package_rules && named_folder.is_some() {
                    surroundings.package.usage();
                }
                return;
            };
            // A thread that waits on a large file may take up another, and so need a second buffer.
            let own = &buffers[rayon::current_thread_index().unwrap_or(0) % buffers.len()];
            let swap = |new| std::mem::replace(&mut *lock(own), new);
            let mut buffer = swap(Vec::new());
            let outcome = self.inspect(&job, surroundings, &mut buffer);
            swap(buffer);
            progress(Progress { done: done.fetch_add(1, Ordering::Relaxed) + 1, total });
            // It fails only if the reporter has panicked.
            let _ = sender.send((index, (outcome, is_last.then_some(cell))));
        });
    }
}

/// One thread's turn: to read a package unless that is done, and then perhaps to check a file of it.
struct Task {
    package: (PathBuf, usize),
    cell: LazyPackage,
    /// With its number, and whether it is the last of its package.
    file: Option<(usize, QueuedFile, bool)>,
}

/// Every file of a package waits while one thread reads that package. So each is read early, while
/// the other threads still have the files of the one before.
fn tasks(jobs: Vec<QueuedFile>) -> impl Iterator<Item = Task> {
    let mut packages: Vec<(LazyPackage, Vec<(usize, QueuedFile)>)> = Vec::new();
    for (index, job) in jobs.into_iter().enumerate() {
        match packages.last_mut() {
            Some((_, files)) if files[0].1.package == job.package => files.push((index, job)),
            _ => packages.push((LazyPackage::default(), vec![(index, job)])),
        }
    }
    let reading = |(cell, files): &(LazyPackage, Vec<(usize, QueuedFile)>)| Task {
        package: files[0].1.package.clone(),
        cell: Arc::clone(cell),
        file: None,
    };
    let first = packages.first().map(reading);
    let mut packages = packages.into_iter().peekable();
    let by_package = std::iter::from_fn(move || {
        let (cell, files) = packages.next()?;
        let next = packages.peek().map(reading);
        let last = files[files.len() - 1].0;
        let checks = files.into_iter().map(move |(index, job)| Task {
            package: job.package.clone(),
            cell: Arc::clone(&cell),
            file: Some((index, job, index == last)),
        });
        Some(next.into_iter().chain(checks))
    });
    first.into_iter().chain(by_package.flatten())
}
