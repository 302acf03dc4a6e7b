//! The arguments that say what to load.

use std::path::{Path, PathBuf};

use super::systems::SystemArgs;
use super::{Status, output};
use crate::obj8::Settings;
use crate::scene::{AirportOptions, Diagnostic, Parking, Scene};
use crate::{Error, Severity};

#[derive(clap::Args)]
pub(super) struct SceneArgs {
    /// An OBJ8 object, an aircraft's .acf, a .dsf or a scenery pack, a glTF model or a rig
    pub(super) file: PathBuf,

    #[command(flatten)]
    pub(super) without: Without,

    #[command(flatten)]
    pub(super) airport: AirportArgs,
}

#[derive(clap::Args)]
pub(super) struct AirportArgs {
    /// Where X and Z are 0 in a .dsf or a pack [default: the middle of the airport]
    #[arg(long, value_name = "LON,LAT", value_parser = place, allow_hyphen_values = true)]
    origin: Option<[f64; 2]>,

    /// Park an aircraft at a stand of the airport, or without a stand at each one that has a SAM jetway. STAND=RIG.toml puts a character there
    #[arg(long, value_name = "[STAND=]FILE.acf")]
    park: Vec<Parking>,
}

fn place(text: &str) -> Result<[f64; 2], &'static str> {
    let both = crate::base::text::numbers(text).and_then(|numbers| numbers.try_into().ok());
    both.ok_or("write a longitude and a latitude, as in -73.5,45.5")
}

impl AirportArgs {
    pub(super) fn to_options(&self, systems: &SystemArgs) -> AirportOptions {
        AirportOptions {
            origin: self.origin,
            xplane: systems.lists.xplane.clone(),
            park: self.park.clone(),
        }
    }
}

#[derive(clap::Args)]
pub(super) struct Without {
    /// Turn off a setting that IF lines test, such as SCENERY_SHADOWS; all are on by default
    #[arg(long = "without", value_name = "SETTING")]
    names: Vec<String>,
}

impl Without {
    pub(super) fn settings(&self) -> Settings {
        self.names.iter().fold(Settings::default(), Settings::without)
    }
}

impl SceneArgs {
    pub(super) fn open(
        &self,
        others: &[PathBuf],
        systems: &SystemArgs,
    ) -> Result<(Scene, Status), Error> {
        open(&self.file, others, &self.without, &self.airport.to_options(systems))
    }
}

/// Loads a scene, and reports its faults on standard error.
pub(super) fn open(
    file: &Path,
    others: &[PathBuf],
    without: &Without,
    airport: &AirportOptions,
) -> Result<(Scene, Status), Error> {
    let scene = Scene::open_all(file, others, &without.settings(), airport)?;
    report(&scene);
    let tested: Vec<_> = scene.files().flat_map(|file| file.object().settings_tested()).collect();
    for name in without.names.iter().filter(|name| !tested.contains(&name.as_str())) {
        output::tell(Severity::Warning, &format!("no `IF` line tests `{name}`"));
    }
    let status = if scene.errors().next().is_some() { Status::Faulty } else { Status::Fine };
    Ok((scene, status))
}

/// Tells every problem, and the first few faults of each kind in each file.
fn report(scene: &Scene) {
    const MOST_OF_A_KIND: usize = 10;
    let mut counts = std::collections::HashMap::new();
    let mut untold: indexmap::IndexMap<_, _> =
        scene.files().map(|file| (file.path(), file.object().unlisted_faults())).collect();
    for diagnostic in
        scene.diagnostics().filter(|diagnostic| diagnostic.severity() > Severity::Note)
    {
        if let Diagnostic::Fault(path, fault) = diagnostic {
            let count = counts.entry((path, fault.kind)).or_insert(0);
            *count += 1;
            if *count > MOST_OF_A_KIND {
                untold[path] += 1;
                continue;
            }
        }
        output::tell(diagnostic.severity(), &diagnostic.to_string());
    }
    for (path, more) in untold.into_iter().filter(|&(_, more)| more > 0) {
        output::tell(Severity::Note, &format!("{}: and {more} more like these", path.display()));
    }
}
