//! The files as they were read at one moment.

use std::collections::{BTreeSet, HashMap};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;

use super::Subject;
use super::session::Choices;
use crate::Error;
use crate::base::file;
use crate::base::finder::TEXTURE_FORMATS;
use crate::drawing::{Batch, BatchOrigin, Drawing, MeshBuffer, Texture};
use crate::formats::acf::Seat;
use crate::project::compiled::CompiledPlugin;
use crate::project::{Project, Walk};
use crate::scene::{Control, Diagnostic, Member, Scene};

pub(super) struct LoadedScene {
    pub(super) scene: Scene,
    /// What it was before plugins added instances, if they have.
    without_instances: Option<Arc<Self>>,
    pub(super) drawing: Drawing,
    /// A hash of each of the drawing's buffers, so that a page is sent only the new ones.
    pub(super) buffer_keys: Vec<u64>,
    pub(super) controls: Vec<Control>,
    /// For each batch, the place of its control, if it has a manipulator.
    pub(super) batch_controls: Vec<Option<usize>>,
    /// For each batch that is not deformed, the centre and the radius of a sphere around it.
    pub(super) batch_spheres: Vec<Option<[f32; 4]>>,
    pub(super) undrawn: Vec<String>,
    pub(super) seats: Vec<Seat>,
    pub(super) liveries: Vec<String>,
    pub(super) files: WatchedFiles,
}

/// What to watch. Some of these may not exist yet.
#[derive(Clone, Default, PartialEq)]
pub(super) struct WatchedFiles {
    /// Objects, textures and the like, which can be replaced while all else runs on.
    assets: BTreeSet<PathBuf>,
    /// A change in one of these needs a new flight.
    pub(super) systems: BTreeSet<PathBuf>,
    /// A folder changes when a file comes into it.
    pub(super) folders: BTreeSet<PathBuf>,
}

impl LoadedScene {
    pub(super) fn open(subject: &Subject, choices: &Choices) -> Result<Self, Error> {
        let scene = Scene::open_all(
            &subject.paths[0],
            &subject.paths[1..],
            &subject.settings,
            &subject.airport,
        )?;
        Ok(Self::of(scene, choices, |scene, drawing| WatchedFiles::of(subject, scene, drawing)))
    }

    /// The same, with the instances that plugins have in a playing scene.
    pub(super) fn with_instances_of(self: &Arc<Self>, playing: &Scene, choices: &Choices) -> Self {
        let shown = Self::of(playing.clone(), choices, |_, _| self.files.clone());
        Self { without_instances: Some(self.unstarted()), ..shown }
    }

    /// Its scene has not been started, so each flight can begin from a copy.
    pub(super) fn unstarted(self: &Arc<Self>) -> Arc<Self> {
        Arc::clone(self.without_instances.as_ref().unwrap_or(self))
    }

    fn of(
        scene: Scene,
        choices: &Choices,
        files: impl FnOnce(&Scene, &Drawing) -> WatchedFiles,
    ) -> Self {
        let mut drawing = Drawing::with_panel(&scene);
        let aircraft = scene.aircraft();
        let liveries = aircraft.map(|aircraft| aircraft.liveries()).unwrap_or_default();
        if let Some(livery) =
            liveries.iter().find(|livery| Some(&livery.name) == choices.livery.as_ref())
        {
            drawing.wear(livery);
        }
        let controls = scene.controls();
        let manipulator_lines = |member: &Member| {
            let object = member.object();
            let manipulators = member.object().manipulators();
            Vec::from_iter(
                object.draws().map(|draw| Some(manipulators.of(&draw)?.statement.line())),
            )
        };
        let lines: Vec<_> = scene.members().iter().map(manipulator_lines).collect();
        let control_of = |batch: &Batch| {
            let BatchOrigin::Draw { member, draw } = batch.origin else { return None };
            scene.control_at(member, lines[member][draw]?)
        };
        Self {
            without_instances: None,
            buffer_keys: drawing.buffers.par_iter().map(key).collect(),
            controls,
            batch_controls: drawing.batches.iter().map(control_of).collect(),
            batch_spheres: drawing
                .batches
                .par_iter()
                .map(|batch| sphere(&drawing, batch))
                .collect(),
            undrawn: scene.undrawn_instruments(),
            seats: scene.seats(),
            liveries: liveries.into_iter().map(|livery| livery.name).collect(),
            files: files(&scene, &drawing),
            scene,
            drawing,
        }
    }

    /// Why it looks half-written beside what is shown, if it does.
    pub(super) fn looks_partially_written(&self, shown: &Self) -> Option<String> {
        // An old error stays the same one when an export moves it, or changes a count in it.
        let identity = |error: Diagnostic<'_>| error.to_string().replace(char::is_numeric, "");
        let mut old_errors = HashMap::new();
        for error in shown.scene.errors() {
            *old_errors.entry(identity(error)).or_insert(0) += 1;
        }
        for error in self.scene.errors() {
            match old_errors.get_mut(&identity(error)) {
                Some(left @ 1..) => *left -= 1,
                _ => return Some(error.to_string()),
            }
        }
        for member in self.scene.files() {
            let earlier = shown.scene.files().find(|earlier| earlier.path() == member.path());
            let before = earlier.map_or(0, |earlier| earlier.object().draws().count());
            let now = member.object().draws().count();
            if 2 * now < before {
                return Some(format!(
                    "{}: it has {now} draws, where it had {before}",
                    member.path().display()
                ));
            }
        }
        None
    }
}

fn sphere(drawing: &Drawing, batch: &Batch) -> Option<[f32; 4]> {
    let bounds = drawing.own_bounds(batch)?;
    let is_rigid = drawing.buffers[batch.buffer].deformer.is_none();
    let sphere = bounds.min.midpoint(bounds.max).extend(bounds.size().length() / 2.0);
    (is_rigid && sphere.is_finite()).then_some(sphere.into())
}

fn key(buffer: &MeshBuffer) -> u64 {
    let mut hasher = DefaultHasher::new();
    hasher.write(bytemuck::cast_slice(&buffer.vertices));
    buffer.indices.hash(&mut hasher);
    hasher.finish()
}

impl WatchedFiles {
    fn of(subject: &Subject, scene: &Scene, drawing: &Drawing) -> Self {
        let mut files = Self::default();
        files.assets.extend(scene.members().iter().map(|member| member.path().into()));
        let others = scene.paths().chain(subject.paths.iter().map(PathBuf::as_path));
        files
            .systems
            .extend(others.filter(|path| !files.assets.contains(*path)).map(PathBuf::from));
        files.systems.extend(subject.feeds.files().map(PathBuf::from));
        for texture in drawing
            .textures
            .iter()
            .filter(|texture| matches!(texture, Texture::File(_) | Texture::Missing(_)))
        {
            // A texture may come or change in any of its formats.
            files
                .assets
                .extend(TEXTURE_FORMATS.map(|format| texture.name().with_extension(format)));
            files.assets.insert(texture.name().into());
        }
        if let Some(aircraft) = scene.aircraft() {
            files.assets.extend(aircraft.vr_config(&Default::default()));
            files.assets.extend(scene.panel().paths().iter().map(|path| path.to_path_buf()));
            let walk = Walk { stays_inside: true, ..Walk::default() };
            let walked =
                walk.folder(&aircraft.folder().join("."), |path| file::has_extension(path, "lua"));
            files.systems.extend(walked.distinct_paths());
            files.folders.extend(walked.folders);
        }
        for plugin in scene
            .folder()
            .filter(|_| subject.feeds.native)
            .iter()
            .flat_map(|folder| CompiledPlugin::all_in(folder))
        {
            files.systems.extend(plugin.binaries);
        }
        let parents = files.assets.iter().chain(&files.systems).filter_map(|path| path.parent());
        files.folders.extend(parents.map(|folder| folder.join(".")));
        files.systems.extend(Project::places(scene.path()));
        files
    }

    pub(super) fn all(&self) -> impl Iterator<Item = &Path> {
        self.assets.iter().chain(&self.systems).chain(&self.folders).map(PathBuf::as_path)
    }
}
