//! Who is at the other end of each dataref and command of an aircraft whose scripts have run.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock};

use indexmap::IndexMap;

use super::{NameUsage, Playback, ScriptFault, Trace, world};
use crate::Registry;
use crate::base::file;
use crate::base::finder::Finder;
use crate::base::spelling::Speller;
use crate::base::text::{self, SourceLine, quote};
use crate::dataref::{Description, Ownership, is_stock, split_index};
use crate::formats::lua::flow::DataFlow;
use crate::formats::lua::syntax::Script;
use crate::formats::sounds;
use crate::obj8::{Directive, Role};
use crate::project::Lists;
use crate::project::compiled::CompiledPlugin;
use crate::project::scripts::ScriptTrees;
use crate::scene::panel::Panel;

/// What a name leads to.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Endpoint {
    Simulator,
    /// A script publishes the dataref, or handles the command.
    Script,
    /// No script handles the command, but it plays a sound.
    Sound,
    /// A script creates the command, and nothing handles it.
    Unhandled,
    /// Nobody has the name.
    Missing,
}

/// A *key* is the name of a dataref, or `CMND=` and the name of a command.
#[derive(Debug, Default)]
pub(crate) struct Connections {
    pub(crate) registry: Registry,
    pub(crate) lists: Arc<Lists>,
    pub(crate) unrun_plugins: Vec<Arc<CompiledPlugin>>,
    pub(super) folder: PathBuf,
    pub(crate) trace: Trace,
    pub(crate) faults: Vec<ScriptFault>,
    /// The lines of objects and instruments that name each dataref, by its name without an index.
    pub(crate) object_uses: IndexMap<String, Vec<(Role, SourceLine)>>,
    sound_commands: HashSet<String>,
    /// The commands that objects name.
    object_commands: HashSet<String>,
    /// Those that scripts create and no object names, of which one may be meant by a missing one.
    spare_commands: OnceLock<Speller>,
    /// The scripts that may not have done all that they would in X-Plane.
    pub(super) suspects: OnceLock<Vec<(PathBuf, Arc<Script>)>>,
    pub(super) trees: Arc<ScriptTrees>,
    pub(super) flows: Mutex<HashMap<Arc<Path>, Arc<DataFlow>>>,
}

impl Connections {
    /// The playback was started with full tracing. This takes its trace.
    pub(crate) fn new(playback: &mut Playback) -> Self {
        let scene = playback.scene();
        let folder = scene.path().parent().unwrap_or(Path::new("")).into();
        let trees = Arc::clone(&playback.startup.trees);
        let mut connections = Self { folder, trees, ..Self::default() };
        let finder = Finder::default();
        let mut add_use = |name: &str, role, path: &Path, line| {
            let uses = connections.object_uses.entry(split_index(name).0.into()).or_default();
            uses.push((role, SourceLine { path: path.into(), line }));
        };
        for member in scene.files() {
            for reference in member.object().references() {
                if reference.is_command {
                    connections.object_commands.insert(reference.name.into());
                // The dataref of a `noop` is only a label.
                } else if reference.statement.directive() != Directive::ManipNoop {
                    let line = reference.statement.line();
                    add_use(reference.name, reference.role, member.path(), line);
                }
            }
            let folder = member.path().parent().unwrap_or(Path::new(""));
            let particles = member.object().global(Directive::ParticleSystem);
            let Some(found) = particles.and_then(|line| finder.find(folder, line.text(0))) else {
                continue;
            };
            let system = file::read_text(&found.path).unwrap_or_default();
            for (text, line) in text::lines(&system).zip(1..) {
                if let Some(name) = text.trim().strip_prefix("DREF ") {
                    add_use(name.trim(), Role::Effect, &found.path, line);
                }
            }
        }
        if let Some(aircraft) = scene.aircraft() {
            for (name, (line, _)) in
                aircraft.attachments.iter().flat_map(|attachment| &attachment.hidden_by)
            {
                add_use(name, Role::Hide, scene.path(), *line);
            }
            for item in scene.panel().sections.items() {
                for key in &item.keys {
                    connections.object_commands.extend(key.command().map(String::from));
                    let Some(name) = key.dataref() else { continue };
                    let is_written = key.name == "DATAREF" && Panel::takes_clicks(item);
                    let role = if is_written { Role::Manipulator } else { Role::Instrument };
                    add_use(name, role, scene.path(), key.position.0);
                }
            }
            let sounds = aircraft.sound_file(&finder).and_then(|path| file::read_text(&path).ok());
            let names = sounds::names(&sounds.unwrap_or_default()).into_iter();
            connections
                .sound_commands
                .extend(names.filter(|name| name.is_command).map(|name| name.word.text));
        }
        connections.update(playback);
        connections
    }

    /// Takes in what has happened in the playback since.
    pub(crate) fn update(&mut self, playback: &mut Playback) {
        self.trace.merge(playback.take_trace());
        let world = &playback.world;
        self.registry.clone_from(&world.scene.registry);
        self.lists = Arc::clone(&world.lists);
        self.unrun_plugins.clone_from(&world.unrun_plugins);
        self.faults = world.log.faults();
        (self.spare_commands, self.suspects) = Default::default();
    }

    /// Takes in what another run of the same aircraft has shown.
    pub(crate) fn merge(&mut self, other: Self) {
        self.trace.merge(other.trace);
        let known = HashSet::<_>::from_iter(self.faults.iter().map(|fault| fault.error.identity()));
        self.faults.extend(
            other.faults.into_iter().filter(|fault| !known.contains(&fault.error.identity())),
        );
    }

    pub(crate) fn has_errors(&self) -> bool {
        self.faults.iter().any(ScriptFault::is_error)
    }

    pub(crate) fn describe<'a>(&'a self, key: &'a str) -> Option<Description<'a>> {
        world::describe(&self.registry, &self.lists, key)
    }

    pub(crate) fn ownership(&self, key: &str) -> Option<Ownership> {
        self.describe(key).map(|description| description.ownership)
    }

    pub(crate) fn endpoint(&self, key: &str) -> Endpoint {
        match (self.ownership(key), key.strip_prefix("CMND=")) {
            (_, Some(_)) if !self.trace.lines(key, NameUsage::Handle).is_empty() => {
                Endpoint::Script
            }
            (Some(Ownership::Plugin), None) => Endpoint::Script,
            (Some(Ownership::Plugin), Some(name)) if self.sound_commands.contains(name) => {
                Endpoint::Sound
            }
            (Some(Ownership::Plugin), Some(_)) => Endpoint::Unhandled,
            (Some(Ownership::Simulator | Ownership::Presumed), _) => Endpoint::Simulator,
            (Some(Ownership::AbsentPlugin | Ownership::Nobody) | None, _) => Endpoint::Missing,
        }
    }

    /// A sentence on why a name leads nowhere, if it does.
    pub(crate) fn fault(&self, key: &str) -> Option<String> {
        let name = key.trim_start_matches("CMND=");
        let quoted = quote(name);
        let is_command = name != key;
        let noun = if is_command { "command" } else { "dataref" };
        let whole =
            self.describe(split_index(key).0).filter(|whole| whole.ownership != Ownership::Nobody);
        Some(match (self.endpoint(key), whole) {
            (Endpoint::Unhandled, _) => format!("nothing handles the command {quoted}"),
            (Endpoint::Sound, _) => format!(
                "no script handles the command {quoted}, and only a sound is attached to it"
            ),
            (Endpoint::Missing, Some(whole)) if self.describe(key).is_none() => {
                format!("{quoted} lies past the end of its dataref, which is a {}", whole.ty)
            }
            (Endpoint::Missing, _) if is_stock(name) => self.lists.xplane.lacks(noun, name),
            (Endpoint::Missing, _) if is_command => {
                let near = self.spare_commands().suggest(name);
                let help = near.map(|near| format!(" (did you mean {}?)", quote(near)));
                format!("no script creates the command {quoted}{}", help.unwrap_or_default())
            }
            (Endpoint::Missing, _) => format!("no script publishes {quoted}"),
            _ => return None,
        })
    }

    fn spare_commands(&self) -> &Speller {
        self.spare_commands.get_or_init(|| {
            let is_created = |name: &&String| !self.trace.lines(name, NameUsage::Create).is_empty();
            let created = self.trace.names.keys().filter(is_created);
            let commands = created.filter_map(|name| name.strip_prefix("CMND="));
            commands.filter(|&command| !self.object_commands.contains(command)).collect()
        })
    }

    /// A path as it is spelt from the aircraft's folder.
    pub(crate) fn relative<'a>(&self, path: &'a Path) -> &'a Path {
        path.strip_prefix(&self.folder).unwrap_or(path)
    }
}
