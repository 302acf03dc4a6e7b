//! The arguments that say what to load.

use std::path::PathBuf;

use super::{Status, output};
use crate::obj8::Settings;
use crate::scene::{Diagnostic, Scene};
use crate::{Error, Severity};

#[derive(clap::Args)]
pub(super) struct SceneArgs {
    /// An OBJ8 object, an aircraft's .acf, a glTF model or a rig
    pub(super) file: PathBuf,

    #[command(flatten)]
    pub(super) without: Without,
}

#[derive(Clone, clap::Args)]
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
    /// Loads the scene, and reports its faults on standard error.
    pub(super) fn open(&self) -> Result<(Scene, Status), Error> {
        self.open_with(&[])
    }

    pub(super) fn open_with(&self, others: &[PathBuf]) -> Result<(Scene, Status), Error> {
        let scene = Scene::open_all(&self.file, others, &self.without.settings())?;
        report(&scene);
        let tested: Vec<_> =
            scene.files().flat_map(|file| file.object().settings_tested()).collect();
        for name in self.without.names.iter().filter(|name| !tested.contains(&name.as_str())) {
            output::tell(Severity::Warning, &format!("no `IF` line tests `{name}`"));
        }
        let status = if scene.errors().next().is_some() { Status::Faulty } else { Status::Fine };
        Ok((scene, status))
    }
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
