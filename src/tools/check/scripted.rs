//! What running the scripts of a package's aircraft shows.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::Config;
use crate::Error;
use crate::dataref::CatalogueEntry;
use crate::project::{Declarations, Package, Project, State};
use crate::scene::Scene;
use crate::sim::{Connections, Playback, Startup};

/// A package, and what its scripts did if they were run.
#[derive(Debug)]
pub(super) struct ScriptedPackage {
    pub(super) package: Package,
    pub(super) runs: Vec<ScriptRun>,
    /// The names that the scripts really created.
    pub(super) created: Declarations,
}

#[derive(Debug)]
pub(super) struct ScriptRun {
    pub(super) aircraft: PathBuf,
    /// The objects that it attaches.
    pub(super) objects: HashSet<PathBuf>,
    /// Whether its cockpit object could be read.
    pub(super) has_cockpit: bool,
    pub(super) connections: Connections,
}

impl ScriptedPackage {
    pub(super) fn open((root, depth): &(PathBuf, usize), config: &Config) -> Self {
        let mut package = Package::open(root, *depth, &config.excludes);
        let mut runs = Vec::new();
        let mut created = Declarations::default();
        for (path, _) in
            package.aircraft.iter().filter(|(_, aircraft)| config.scripts && aircraft.is_ok())
        {
            match in_own_pool(|| ScriptRun::new(path, &package, config)) {
                Ok(run) => runs.push(run),
                Err(error) => package.errors.push(error),
            }
        }
        for description in runs.iter().flat_map(|run| run.connections.registry.published()) {
            let entry = CatalogueEntry {
                ty: Some(description.ty),
                access: Some(description.access),
                ..CatalogueEntry::default()
            };
            match description.name.strip_prefix("CMND=") {
                Some(command) => created.commands.insert(command, CatalogueEntry::default()),
                None => created.datarefs.insert(description.name, entry),
            }
        }
        Self { package, runs, created }
    }
}

/// The checker's other threads may be waiting for this work, so it must not wait for them.
fn in_own_pool<R: Send>(work: impl FnOnce() -> Result<R, Error> + Send) -> Result<R, Error> {
    let pool = rayon::ThreadPoolBuilder::new().build().map_err(std::io::Error::other)?;
    pool.install(work)
}

impl ScriptRun {
    fn new(aircraft: &Path, package: &Package, config: &Config) -> Result<Self, Error> {
        let scene = Scene::open(aircraft, &Default::default())?;
        let objects = scene.files().map(|file| file.path().to_owned()).collect();
        let has_cockpit = scene.lost_cockpit.is_none();
        let xplane = config.xplane.clone();
        let datarefs = config.datarefs.clone();
        let project = Project::with_lists(xplane, datarefs);
        let startup = Startup {
            scripts: true,
            native: config.native,
            xplane: config.xplane.clone(),
            trees: package.programs.trees().into(),
            cache: Some((project.into(), Default::default())),
            ..Startup::default()
        };
        let fly = |state| Playback::survey(&scene, &Startup { state, ..startup.clone() });
        let (parked, flying) = rayon::join(|| fly(State::Parked), || fly(State::Flying));
        let mut connections = parked?;
        connections.merge(flying?);
        Ok(Self { aircraft: aircraft.into(), objects, has_cockpit, connections })
    }
}
