//! Pictures from before and after a difference.

use std::path::{Path, PathBuf};

use image::RgbaImage;

use super::{Comparison, Difference, Kind};
use crate::Error;
use crate::base::file::has_extension;
use crate::dataref::NameParts;
use crate::drawing::ImageWriter;
use crate::project::gate::{self, Gate, OutputKind};
use crate::scene::Scene;
use crate::tools::rename::Map;
use crate::tools::render;

pub(crate) struct PictureFolder<'a> {
    pub(crate) path: &'a Path,
    pub(crate) force: bool,
    /// What the old version was compared under.
    pub(crate) map: Option<&'a Map>,
}

impl PictureFolder<'_> {
    /// Saves `NUMBER-before.png` and `NUMBER-after.png`, if the difference is one that can be seen.
    pub(crate) fn save(
        &self,
        file: &Comparison,
        difference: &Difference,
        number: usize,
    ) -> Result<Option<[PathBuf; 2]>, Error> {
        let pictures =
            difference.pictures.as_deref().cloned().or_else(|| of_part(file, difference, self.map));
        let Some(pictures) = pictures.filter(differ_visibly) else { return Ok(None) };
        gate::make_folder(self.path)?;
        let paths = ["before", "after"].map(|when| self.path.join(format!("{number}-{when}.png")));
        for (picture, path) in pictures.into_iter().zip(&paths) {
            let writer = ImageWriter { size: picture.dimensions().into(), frames: 1, fps: 1.0 };
            Gate::new(self.force).write(
                path,
                OutputKind::Picture,
                writer.encode([picture].into_iter(), path)?,
            )?;
        }
        Ok(Some(paths))
    }
}

/// A light is only a dot.
fn differ_visibly([before, after]: &[RgbaImage; 2]) -> bool {
    const FEWEST_PIXELS: usize = 64;
    before.pixels().zip(after.pixels()).filter(|(before, after)| before != after).count()
        >= FEWEST_PIXELS
}

/// At the values at which it differs most.
fn of_part(
    file: &Comparison,
    difference: &Difference,
    map: Option<&Map>,
) -> Option<[RgbaImage; 2]> {
    use Kind::*;
    let extension = match difference.kind {
        Removed | Added | Reshaped | Datarefs | Motion | Visibility => "obj",
        Attachment => "acf",
        _ => return None,
    };
    let posed = |path: &Option<PathBuf>, map: Option<&Map>| {
        let path = path.as_ref().filter(|path| has_extension(path, extension))?;
        let mut scene = Scene::open(path, &Default::default()).ok()?;
        for name in Vec::from_iter(scene.registry().names()) {
            let renamed = map.and_then(|map| map.apply(&name).ok()?);
            let same = |known: &&String| {
                NameParts::parse(known).plain()
                    == NameParts::parse(renamed.as_ref().unwrap_or(&name)).plain()
            };
            if let Some((_, &value)) = difference.at.iter().flatten().find(|(known, _)| same(known))
            {
                scene.set(&name, value);
            }
        }
        scene.update();
        Some(scene)
    };
    let [old, new] = [posed(&file.paths[0], map)?, posed(&file.paths[1], None)?];
    render::close_ups([(&old, &difference.old_lines), (&new, &difference.new_lines)])
}
