//! Sets a project up for checking on every commit.
//!
//! The saved lists and the schemas are objanim's own, and are renewed each time. The settings, the test and the
//! workflow are the user's from the moment that they are written, and so is the choice of what a baseline accepts.

mod first_test;
mod lists;

use std::path::{Path, PathBuf};

use super::check::{Baseline, Checker, Config};
use super::pose_test;
use crate::Error;
use crate::base::file::{self, has_any_extension, has_extension};
use crate::base::text::plural;
use crate::project::gate::{self, Gate, OutputKind};
use crate::project::xplane::SAVED_COPY;
use crate::project::{Project, Walk, XPlane, revision};

/// Each path in `objs`, with the content of that file.
const SAMPLES: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/samples.rs"));
const SCHEMAS: [(&str, &str); 4] = [
    ("settings", include_str!("../../../docs/schemas/settings.json")),
    ("test", include_str!("../../../docs/schemas/test.json")),
    ("plugin", include_str!("../../../docs/schemas/plugin.json")),
    ("rig", include_str!("../../../docs/schemas/rig.json")),
];
const BASELINE: &str = "objanim-baseline.json";

/// Each field is a flag of the command.
#[derive(Debug, Clone, Default)]
pub(crate) struct SetupOptions {
    pub(crate) xplane: Option<PathBuf>,
    pub(crate) action: Option<String>,
    pub(crate) force: bool,
}

/// What was done about one file, or should be done by the user.
pub(crate) enum News {
    Written(PathBuf, String),
    Kept(PathBuf),
    Advice(String),
}

pub(crate) struct ProjectSetup<'a> {
    folder: &'a Path,
    options: &'a SetupOptions,
    gate: Gate,
    tell: &'a mut dyn FnMut(News),
}

impl<'a> ProjectSetup<'a> {
    pub(crate) fn new(
        folder: &'a Path,
        options: &'a SetupOptions,
        tell: &'a mut dyn FnMut(News),
    ) -> Self {
        Self { folder, options, gate: Gate::new(options.force), tell }
    }

    /// Writes the samples, but keeps each that has been edited.
    pub(crate) fn samples(&mut self) -> Result<(), Error> {
        let mut count = 0;
        for &(name, content) in SAMPLES {
            let path = self.folder.join(name);
            if file::read(&path).is_ok_and(|old| old == content) || self.is_free(&path) {
                count += 1;
                write(&Gate::new(true), &path, OutputKind::Template, content)?;
            }
        }
        (self.tell)(News::Written(self.folder.into(), plural(count, "sample file")));
        Ok(())
    }

    pub(crate) fn lists_only(&mut self) -> Result<(), Error> {
        let xplane = self
            .xplane()?
            .ok_or_else(|| Error::usage("X-Plane was not found; name its folder with --xplane"))?;
        let settings = self.settings().ok_or_else(|| {
            Error::usage("no `objanim.toml` is here or above; name the project's folder")
                .in_file(self.folder)
        })?;
        self.lists(&settings.with_file_name(""), &xplane)
    }

    pub(crate) fn project(&mut self) -> Result<(), Error> {
        let xplane = self.xplane()?;
        let is_wanted = |path: &Path| has_any_extension(path, &["acf", "obj", "dsf"]);
        let files = Walk::default().files(self.folder, is_wanted)?;
        if files.is_empty() {
            let cause =
                "there is no aircraft, object or tile here; --sample makes a project to try";
            return Err(Error::usage(cause).in_file(self.folder));
        }
        if !self.options.force
            && let Some(inner) = Project::below(self.folder)
        {
            let cause = "this is a project already; name its folder, or add --force to set up another around it";
            return Err(Error::usage(cause).in_file(&inner));
        }
        match &xplane {
            Some(xplane) => self.lists(self.folder, xplane)?,
            None if XPlane::saved_for(self.folder).is_some() => (self.tell)(News::Kept(self.folder.join(SAVED_COPY))),
            None => self.advise("X-Plane was not found, so its names are not checked, and scripts may fail. To mend that, delete the baseline and the first test, and run this again with --xplane."),
        }
        for (name, schema) in SCHEMAS {
            let path = self.folder.join(format!(".objanim/schemas/{name}.json"));
            let marked =
                schema.replacen('{', &format!("{{\n  \"$comment\": \"{}\",", gate::mark::BLANK), 1);
            write(&self.gate, &path, OutputKind::Lists, marked.as_bytes())?;
        }
        let ignored = self.folder.join(".objanim/.gitignore");
        write(&self.gate, &ignored, OutputKind::Lists, b"/diff/\n")?;
        let aircraft = Vec::from_iter(files.iter().filter(|path| has_extension(path, "acf")));
        let scripts = !aircraft.is_empty() && cfg!(feature = "scripts");
        let settings = include_str!("settings.toml")
            .replace("SCRIPTS", &scripts.to_string())
            .replace("BASELINE", BASELINE);
        // New settings would hide those of a folder above.
        let path = self.settings().filter(|_| !self.options.force);
        self.template(
            &path.unwrap_or(self.folder.join("objanim.toml")),
            &settings,
            "the settings",
        )?;
        self.first_test(&files, xplane.as_deref())?;
        self.baseline(xplane)?;
        self.workflow()
    }

    /// A real one, and never a saved copy.
    fn xplane(&self) -> Result<Option<PathBuf>, Error> {
        if !self.folder.is_dir() {
            return Err(Error::usage("there is no such folder").in_file(self.folder));
        }
        let known = Project::of(self.folder, self.options.xplane.as_deref())?.xplane;
        Ok(known.filter(|folder| !XPlane::is_saved(folder)).or_else(XPlane::installed))
    }

    /// The nearest `objanim.toml`, spelt from the folder.
    fn settings(&self) -> Option<PathBuf> {
        let way =
            pathdiff::diff_paths(Project::nearest(self.folder)?, self.folder.canonicalize().ok()?)?;
        Some(self.folder.join(way))
    }

    fn advise(&mut self, advice: &str) {
        (self.tell)(News::Advice(advice.into()));
    }

    /// Whether one of the user's files may be written.
    fn is_free(&mut self, path: &Path) -> bool {
        let is_free = self.options.force || !path.exists();
        if !is_free {
            (self.tell)(News::Kept(path.into()));
        }
        is_free
    }

    fn template(&mut self, path: &Path, text: &str, what: &str) -> Result<bool, Error> {
        let is_free = self.is_free(path);
        if is_free {
            write(&self.gate, path, OutputKind::Template, text.as_bytes())?;
            (self.tell)(News::Written(path.into(), what.into()));
        }
        Ok(is_free)
    }

    fn lists(&mut self, folder: &Path, xplane: &Path) -> Result<(), Error> {
        let (files, count) = lists::excerpt(folder, xplane)?;
        let copy = folder.join(SAVED_COPY);
        let mut staged = Vec::new();
        for (name, text) in files {
            gate::make_folder(&copy.join(name).with_file_name(""))?;
            staged.push(self.gate.stage(&copy.join(name), OutputKind::Lists, text.into())?);
        }
        gate::commit(&staged)?;
        let what = format!("{} from the lists in {}", plural(count, "name"), xplane.display());
        (self.tell)(News::Written(copy, what));
        Ok(())
    }

    /// A project that has tests gets none.
    fn first_test(&mut self, files: &[PathBuf], xplane: Option<&Path>) -> Result<(), Error> {
        if let Ok(tests) = pose_test::find(&[self.folder]) {
            (self.tell)(News::Kept(tests[0].clone()));
            return Ok(());
        }
        match first_test::of(self.folder, files, xplane) {
            Some((path, text)) => {
                self.template(&path, &text, "a first test, of what it does today").map(drop)
            }
            None => {
                self.advise("No test was written, since no object here loads without errors.");
                Ok(())
            }
        }
    }

    fn baseline(&mut self, xplane: Option<PathBuf>) -> Result<(), Error> {
        let mut config = Config::discover(self.folder)?;
        config.xplane = xplane.or(config.xplane);
        let Some(path) = config.baseline.take() else {
            self.advise(
                "No baseline was written, since `objanim.toml` names none under `[check]`.",
            );
            return Ok(());
        };
        // The settings were found by their real path.
        let inside = self
            .folder
            .canonicalize()
            .ok()
            .and_then(|folder| Some(path.strip_prefix(folder).ok()?.to_owned()));
        let path = inside.map_or(path, |inside| self.folder.join(inside));
        if !self.is_free(&path) {
            return Ok(());
        }
        let mut baseline = Baseline::new(&path);
        for finding in &Checker::new(config)?.check(&[self.folder]).findings {
            baseline.add(finding);
        }
        baseline.save_through(&self.gate)?;
        let what = format!(
            "today's {}, which fail no check from now on",
            plural(baseline.len(), "finding")
        );
        (self.tell)(News::Written(path, what));
        Ok(())
    }

    /// GitHub looks for it at the top of the repository.
    fn workflow(&mut self) -> Result<(), Error> {
        let [up, down] = revision::way_to_top(self.folder).unwrap_or_default();
        let release = option_env!("OBJANIM_REPOSITORY")
            .map(|repository| format!("{repository}@v{}", env!("CARGO_PKG_VERSION")));
        let action = self.options.action.clone().or(release);
        let quoted = |text: &str| serde_json::Value::from(text).to_string();
        let workflow = include_str!("workflow.yml")
            .replace("ACTION", &quoted(action.as_deref().unwrap_or("OWNER/objanim@main")))
            .replace("FOLDER", &quoted(&format!("./{down}")));
        let folder = self.folder.join(up).join(".github/workflows");
        let runs_objanim =
            |path: &Path| file::read_text(path).is_ok_and(|text| text.contains("objanim"));
        let known = Walk::default().folder(&folder, runs_objanim).distinct_paths().pop();
        let path = known.filter(|_| !self.options.force).unwrap_or(folder.join("objanim.yml"));
        if self.template(&path, &workflow, "a workflow for GitHub")? && action.is_none() {
            self.advise("In the workflow, replace OWNER with the GitHub account from which you have objanim.");
        }
        Ok(())
    }
}

fn write(gate: &Gate, path: &Path, kind: OutputKind, content: &[u8]) -> Result<(), Error> {
    gate::make_folder(&path.with_file_name(""))?;
    gate.write(path, kind, content.into())
}
