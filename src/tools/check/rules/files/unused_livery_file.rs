use std::path::PathBuf;

use super::*;
use crate::base::finder::normalized;
use crate::project::Walk;
use crate::scene::Scene;

rule! {
    /// A picture in a livery replaces no texture of the aircraft.
    ///
    /// X-Plane ignores it, and shows the default paint. It must have the same folder and name as the
    /// texture that it replaces. Icons, panels and pictures that lie apart from the textures are not
    /// reported, nor is anything while an attached object is missing.
    "unused-livery-file", Warning,
    bad: "
        TEXTURE paint.png
        TRIS 0 3
        --- plane.acf
        P _obja/0/_obj_flags 2048
        P _obja/0/_v10_att_file_stl ../example.obj
        --- paint.dds
        (a picture)
        --- liveries/Red/pain.png",
    good: "
        --- liveries/Red/paint.png
        --- liveries/Red/pain.png
        (no such file)",
    Aircraft(check),
}

fn check(cx: &AircraftContext<'_>, findings: &mut Findings<'_>) {
    let folder = cx.aircraft.folder();
    let finder = &cx.package.finder;
    // The aircraft in one folder share their liveries, so the first speaks for all.
    let is_first = cx.package.aircraft.first().is_none_or(|(path, _)| *path == cx.aircraft.path);
    let Some(liveries) = finder.find(folder, "liveries").filter(|_| is_first) else { return };
    let mut unmatched = Vec::new();
    for path in Walk::default().folder(&liveries.path, is_picture).distinct_paths() {
        let inside: PathBuf =
            path.strip_prefix(&liveries.path).unwrap_or(&path).components().skip(1).collect();
        let key = key(&inside);
        if !key.is_empty()
            && !key.contains("_icon")
            && finder.texture(folder, &inside.to_string_lossy()).is_none()
        {
            unmatched.push((path, key));
        }
    }
    let Some(textures) = (!unmatched.is_empty()).then(|| textures(cx)).flatten() else { return };

    let speller: Speller = textures.keys().map(String::as_str).collect();
    let split = |key: &str| {
        key.rsplit_once('/').map_or((String::new(), key.into()), |(a, b)| (a.into(), b.to_owned()))
    };
    for (path, key) in unmatched.iter().filter(|(_, key)| !textures.contains_key(key)) {
        let (own_folder, name) = split(key);
        let namesake = textures.keys().map(String::as_str).find(|texture| split(texture).1 == name);
        let meant = namesake.or_else(|| speller.within(key, 2));
        let is_among_textures =
            !own_folder.is_empty() && textures.keys().any(|texture| split(texture).0 == own_folder);
        if meant.is_some() || is_among_textures {
            findings
                .add((1, 1), "this picture replaces no texture of the aircraft")
                .in_file(path)
                .help("give it the folder and the name of a texture, or remove it")
                .suggest(meant.map(|meant| &textures[meant]));
        }
    }
}

/// A path from the aircraft's folder, as it is compared: in lower case and without its extension.
fn key(path: &Path) -> String {
    path.with_extension("").to_string_lossy().replace('\\', "/").to_lowercase()
}

/// Each texture that the folder's aircraft name, by its key. `None` if an object is missing.
fn textures(cx: &AircraftContext<'_>) -> Option<IndexMap<String, String>> {
    let mut textures = IndexMap::new();
    for (path, _) in &cx.package.aircraft {
        let scene = Scene::open(path, &Default::default())
            .ok()
            .filter(|scene| scene.problems().is_empty())?;
        for member in scene.files() {
            let inside = member.path().parent()?.strip_prefix(cx.aircraft.folder()).ok()?;
            for FileLink { written, .. } in FileLink::in_statements(member.object().globals()) {
                let path = normalized(&format!("{}/{written}", inside.display()));
                textures.insert(key(path.as_ref()), path);
            }
        }
    }
    Some(textures)
}
