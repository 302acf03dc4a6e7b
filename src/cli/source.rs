//! The arguments that say what to load.

use std::path::PathBuf;

use super::{Failure, Status, output};
use crate::Severity;
use crate::obj8::{Fault, Settings};
use crate::scene::{Member, Scene};
use crate::skeleton::Cycle;

#[derive(clap::Args)]
pub(super) struct Source {
    /// An OBJ8 object, an aircraft's .acf, a glTF model or a rig
    pub(super) file: PathBuf,

    #[command(flatten)]
    pub(super) without: Without,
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

impl Source {
    /// Loads the scene, and reports its faults on standard error.
    pub(super) fn open(&self) -> Result<(Scene, Status), Failure> {
        let scene = Scene::open(&self.file, &self.without.settings())?;
        scene.problems().iter().for_each(|it| output::tell(it.severity, &it.error.to_string()));
        scene.files().for_each(report_faults);
        let tested: Vec<_> =
            scene.files().flat_map(|file| file.object().settings_tested()).collect();
        for name in self.without.names.iter().filter(|name| !tested.contains(&name.as_str())) {
            output::tell(Severity::Warning, &format!("no `IF` line tests `{name}`"));
        }
        let status = if scene.error().is_some() { Status::Faulty } else { Status::Fine };
        Ok((scene, status))
    }
}

fn report_faults(file: &Member) {
    const MOST_OF_A_KIND: usize = 10;
    let (path, mut counts) = (file.path().display(), std::collections::HashMap::new());
    let mut more = file.object().unlisted_faults();
    for Fault { kind, line, column, message, help } in file.object().faults() {
        let count = counts.entry(kind).and_modify(|count| *count += 1).or_insert(1);
        match kind.severity() {
            Severity::Note => {}
            _ if *count > MOST_OF_A_KIND => more += 1,
            severity => {
                let help = help.as_ref().map(|help| format!(" ({help})")).unwrap_or_default();
                output::tell(severity, &format!("{path}:{line}:{column}: {message}{help}"));
            }
        }
    }
    if more > 0 {
        output::tell(Severity::Note, &format!("{path}: and {more} more like these"));
    }
}

/// Carries out `--clip`, and returns the clip's length.
pub(super) fn play_clip(scene: &mut Scene, clip: &str, cycle: Cycle) -> Result<f64, Failure> {
    let rig = scene.rig_mut().ok_or(Failure::Usage("--clip is for a model or a rig".into()))?;
    rig.play(clip, cycle).map_err(|error| Failure::Usage(format!("--clip: {error}")))
}
