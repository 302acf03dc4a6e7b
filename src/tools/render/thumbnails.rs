//! A picture of each object in a folder.

use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::job::PictureProgress;
use super::options::{Options, View};
use super::viewpoint;
use crate::Error;
use crate::base::file;
use crate::obj8::Settings;
use crate::project::{Project, Walk, gate};
use crate::scene::Scene;

/// The whole name is kept, so that a thumbnail never takes the place of a texture.
pub(crate) fn thumbnail_name(object: &Path) -> PathBuf {
    object.with_extension("obj.png")
}

/// For each object, what is wrong with its picture, or an error.
type Results = Vec<Result<Vec<Error>, Error>>;

/// Draws each object in `folder` into the folder `output`.
pub fn thumbnails(
    folder: impl AsRef<Path>,
    output: impl AsRef<Path>,
    options: &Options,
) -> Result<Results, Error> {
    thumbnails_with_progress(
        [folder.as_ref(), output.as_ref()],
        &Settings::default(),
        options,
        &|_| {},
    )
}

pub(crate) fn thumbnails_with_progress(
    [folder, output]: [&Path; 2],
    settings: &Settings,
    options: &Options,
    progress: PictureProgress<'_>,
) -> Result<Results, Error> {
    if options.feeds.state.is_some() || options.feeds.scripts == Some(true) || options.feeds.native
    {
        return Err(Error::usage("--state and --scripts are for an aircraft; name its .acf"));
    }
    if matches!(options.view, View::Seat(_))
        || options.livery.is_some()
        || !options.hidden.is_empty()
    {
        return Err(Error::usage("a seat, --livery and --hide are for an aircraft; name its .acf"));
    }
    if !options.is_still(output) || options.time.is_some() || options.feeds.is_timed() {
        return Err(Error::usage("a folder gives still thumbnails; name one file to animate it"));
    }
    let excludes = Project::of(folder, None)?.excludes;
    let paths = Walk { excludes, ..Walk::default() }
        .files(folder, |path| file::has_extension(path, "obj"))?;
    let values = options.feeds.all_values()?;
    let thumbnail = |path: &PathBuf| {
        let target = output.join(thumbnail_name(path.strip_prefix(folder).unwrap_or(path)));
        options.thumbnail(Scene::open(path, settings)?, &values, &target, &|| progress(paths.len()))
    };
    Ok(paths.par_iter().with_max_len(1).map(thumbnail).collect())
}

impl Options {
    fn thumbnail(
        &self,
        mut scene: Scene,
        values: &[(String, f64)],
        target: &Path,
        progress: &dyn Fn(),
    ) -> Result<Vec<Error>, Error> {
        for (name, value) in values {
            scene.set(name, *value);
        }
        scene.update();
        if let Some(parent) = target.parent() {
            gate::make_folder(parent)?;
        }
        let drawing = self.drawing(&scene)?;
        self.admit(target, &scene, &drawing)?;
        let mut shot = drawing.shot(&scene);
        // An object that is hidden at rest is shown at values that bring it out.
        let is_seen = |shot: &_| drawing.seen(shot, self.distance(&drawing)).next().is_some();
        if values.is_empty() && !is_seen(&shot) {
            shot = viewpoint::sweep(&scene, &drawing).into_iter().find(is_seen).unwrap_or(shot);
        }
        self.draw(&drawing, &[shot], &self.aim(&scene, &drawing)?, [256, 256], target, progress)
    }
}
