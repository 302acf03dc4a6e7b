//! A test that passes today, for the author to add to.

use std::path::{Path, PathBuf};

use crate::base::file::has_extension;
use crate::base::file::slashed;
use crate::base::text::rounded;
use crate::formats::toml_file::string;
use crate::scene::Scene;
use crate::tools::wiring;

/// Its path in `folder`, and its text. It operates a few controls of an aircraft, or else measures an object.
pub(super) fn of(
    folder: &Path,
    files: &[PathBuf],
    xplane: Option<&Path>,
) -> Option<(PathBuf, String)> {
    let of_kind = |kind| files.iter().filter(move |path| has_extension(path, kind));
    of_kind("acf").chain(of_kind("obj")).find_map(|file| {
        let path = folder.join(format!("{}.test.toml", file.file_stem()?.display()));
        let scene = Scene::open(file, &Default::default()).ok()?;
        let tests = match scene.aircraft() {
            Some(_) => wiring::test_file::first(&scene, xplane, &path).ok()??,
            None => size_test(&scene, file.strip_prefix(folder).ok()?)?,
        };
        Some((path, format!("#:schema ./.objanim/schemas/test.json\n\n{tests}")))
    })
}

/// It catches an export in other units, or with a stray vertex.
fn size_test(scene: &Scene, object: &Path) -> Option<String> {
    let bounds = scene.bounds(None).filter(|_| scene.errors().next().is_none())?;
    let margin = 0.1 * bounds.size().max_element() + 0.01;
    let [min, max] = [bounds.min - margin, bounds.max + margin]
        .map(|corner| corner.to_array().map(|metres| rounded(metres.into(), 2)).join(", "));
    let object = string(&slashed(object));
    Some(format!(
        "object = {object}\n\n[[test]]\nname = \"it stays in its box\"\nwithin = {{ min = [{min}], max = [{max}] }}\n"
    ))
}
