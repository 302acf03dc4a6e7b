//! Loads plugins, and runs them each frame.

use std::path::PathBuf;

use super::job::{PluginStep, Work};
use super::{CommandWatch, Frame, Plugin, Sender, Setup, order};
use crate::dataref::{PublishError, Publisher, Slot, Source};
use crate::{Error, ErrorKind, Registry};

/// The plugins that feed one [`Registry`].
///
/// Each runs after those whose datarefs it reads, whatever order they were loaded in.
#[derive(Default)]
pub struct Plugins {
    /// In the order in which they run.
    jobs: Vec<PluginStep>,
    senders: Vec<(Publisher, Sender)>,
    time: Option<f64>,
}

/// A plugin that is loaded.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct PluginId(Publisher);

impl PluginId {
    /// What the plugin's user should be told about its namespace, if anything.
    pub fn warning(self) -> Option<&'static str> {
        self.0.warning()
    }
}

impl Plugins {
    /// No plugins.
    pub fn new() -> Self {
        Self::default()
    }

    /// Starts a plugin. If it fails, clashes with another, or closes a cycle of plugins that read
    /// each other, nothing of it stays published.
    pub fn load(
        &mut self,
        mut plugin: impl Plugin,
        registry: &mut Registry,
    ) -> Result<PluginId, Error> {
        let name = plugin.name().to_owned();
        let namespace = plugin.namespace().trim_end_matches('/').to_owned();
        let publisher = registry.claim(&name, &namespace)?;
        let mut setup = Setup {
            registry,
            publisher,
            namespace,
            reads: Vec::new(),
            writes: Vec::new(),
            commands: Vec::new(),
            writable: Vec::new(),
            sender: Sender::default(),
            jobs: Vec::new(),
        };
        let started = plugin.start(&mut setup).map_err(|error| match error.downcast::<Error>() {
            Ok(error) => *error,
            Err(error) => {
                let kind = error
                    .downcast_ref::<PublishError>()
                    .map_or(ErrorKind::Invalid, |error| Error::from(error.clone()).kind());
                Error::new(kind, format!("{name} did not start: {error}"))
            }
        });
        let Setup { mut reads, writes, commands, writable, sender, jobs, .. } = setup;
        // A plugin may read back what it stores; that is no cycle.
        reads.retain(|slot| !writes.contains(slot));
        let commands = commands.into_iter().map(|command| CommandWatch::new(command.0)).collect();
        let writable = writable.into_iter().map(|dataref| (dataref, 0)).collect();
        let work = Work::Plugin { plugin: Box::new(plugin), commands, writable };
        self.jobs.push(PluginStep { owner: publisher, name, origin: None, reads, writes, work });
        self.jobs.extend(jobs);
        self.senders.push((publisher, sender));
        let id = PluginId(publisher);
        let result = started.and_then(|()| order::sort(&mut self.jobs));
        result.map(|()| id).inspect_err(|_| self.unload(id, registry))
    }

    /// Drops a plugin and withdraws its names, which then read 0.
    pub fn unload(&mut self, PluginId(publisher): PluginId, registry: &mut Registry) {
        for job in self.jobs.extract_if(.., |job| job.owner == publisher) {
            if let Work::Value { driven, .. } = job.work {
                registry.release(Source::Plugin, driven);
            }
        }
        self.senders.retain(|(owner, _)| *owner != publisher);
        registry.withdraw(publisher);
    }

    /// The names of the plugins and of their computed datarefs, in the order in which they run.
    pub(super) fn job_names(&self) -> impl Iterator<Item = &str> {
        self.jobs.iter().map(|job| &*job.name)
    }

    /// Runs the frame at `time` seconds. It allocates nothing, unless a plugin does.
    pub fn update(&mut self, registry: &mut Registry, time: f64) {
        let elapsed = self.time.replace(time).map_or(0.0, |last| (time - last).max(0.0));
        self.run(registry, time, elapsed);
    }

    pub(crate) fn run(&mut self, registry: &mut Registry, time: f64, elapsed: f64) {
        for (_, sender) in &self.senders {
            sender.deliver(registry);
        }
        let mut frame = Frame { registry, time, elapsed };
        for job in &mut self.jobs {
            job.run(&mut frame);
        }
    }

    /// What the plugins read or write of others.
    pub(crate) fn inputs(&self) -> impl Iterator<Item = Slot> {
        self.jobs.iter().flat_map(|job| job.reads.iter().copied())
    }

    /// Each dataref of the simulator's that a text plugin drives, with the file and the line that say so.
    pub(crate) fn driven(&self) -> impl Iterator<Item = (Slot, &(PathBuf, u32))> {
        self.jobs.iter().filter_map(|job| match job.work {
            Work::Value { driven, .. } if driven != Slot::NONE => {
                Some((driven, job.origin.as_ref()?))
            }
            _ => None,
        })
    }
}

impl std::fmt::Debug for Plugins {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_list().entries(self.jobs.iter().map(|job| &job.name)).finish()
    }
}
