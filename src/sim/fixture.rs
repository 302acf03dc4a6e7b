//! A small aircraft for the tests of what runs.

use std::collections::HashMap;
use std::fs;

use super::step::Step;
use super::{Feeds, Playback};
use crate::project::State;
use crate::scene::Scene;

/// Its cockpit has `body`, where `;` ends a line. Each of `modules` is an XLua script.
pub(crate) fn aircraft(body: &str, modules: &[&str]) -> (tempfile::TempDir, Scene) {
    let folder = tempfile::tempdir().unwrap();
    let write = |name: &str, text: String| {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).and_then(|()| fs::write(path, text)).unwrap();
    };
    let table = "VT 0 0 0 0 0 1 0 0; VT 1 0 0 0 0 1 1 0; VT 0 1 0 0 0 1 0 1; IDX 0; IDX 2; IDX 1";
    write("P_cockpit.obj", format!("I; 800; OBJ; {table}; {body}").replace("; ", "\n"));
    write("P.acf", "I\n1200 Version\nACF\nP acf/_flap_detents 4\n".into());
    for (number, source) in modules.iter().enumerate() {
        write(&format!("plugins/xlua/scripts/m{number}/m{number}.lua"), source.to_string());
    }
    let scene = Scene::open(folder.path().join("P.acf"), &Default::default()).unwrap();
    (folder, scene)
}

/// An aircraft whose `.acf` has these properties, which `;` parts.
pub(crate) fn sized(properties: &str) -> Scene {
    let folder = tempfile::tempdir().unwrap();
    let lines =
        String::from_iter(properties.split(';').map(|property| format!("P {}\n", property.trim())));
    fs::write(folder.path().join("P.acf"), format!("I\n1200 Version\nACF\nP acf/_name P\n{lines}"))
        .unwrap();
    Scene::open(folder.path().join("P.acf"), &Default::default()).unwrap()
}

/// Does the steps of a test on such an aircraft. Names start as in `c2/electrical/...` and `rel_esys`.
#[track_caller]
pub(crate) fn assert_steps(properties: &str, state: State, steps: &str) {
    let short =
        [("c", "cockpit"), ("c2", "cockpit2"), ("f", "flightmodel"), ("f2", "flightmodel2")];
    let mut text = steps.replace("'rel_", "'sim/operation/failures/rel_");
    for (short, long) in short {
        text = text.replace(&format!("'{short}/"), &format!("'sim/{long}/"));
    }
    let feeds = Feeds { state: Some(state), ..Feeds::default() };
    let mut playback = Playback::open(sized(properties), &feeds).unwrap();
    assert_eq!(first_failure(&mut playback, &text), None);
}

pub(crate) fn with_scripts(scene: Scene) -> Playback {
    Playback::open(scene, &Feeds { scripts: Some(true), ..Feeds::default() }).unwrap()
}

pub(crate) fn with_real_lists(scene: Scene, state: State) -> Playback {
    let xplane = Some("../shared/xplane".into());
    Playback::open(scene, &Feeds { state: Some(state), xplane, ..Feeds::default() }).unwrap()
}

/// An aircraft whose 3-D panel has these `instruments`, where `;` starts a key. All of the panel, which is
/// 1,024 pixels square, takes clicks. `files` are paths with their contents.
pub(crate) fn with_panel(
    instruments: &[&str],
    files: &[(&str, &[u8])],
) -> (tempfile::TempDir, Scene) {
    let folder = tempfile::tempdir().unwrap();
    let section = instruments.join("\n").replace("; ", "\n  ");
    let acf =
        format!("I\n1200 Version\nACF\nP acf/_name P\nPANEL_3D_BEGIN\n{section}\nPANEL_3D_END\n");
    let table = "VT 0 0 0 0 0 1 0 0; VT 2 0 0 0 0 1 2 0; VT 0 2 0 0 0 1 0 2; IDX 0; IDX 2; IDX 1";
    let cockpit = format!("I; 800; OBJ; {table}; ATTR_cockpit; TRIS 0 3").replace("; ", "\n");
    let background = png(1024, &vec![[0, 0, 0, 255]; 1024 * 1024]);
    let own = [
        ("P.acf", acf.as_bytes()),
        ("P_cockpit.obj", cockpit.as_bytes()),
        ("cockpit_3d/-PANELS-/Panel.png", &background),
    ];
    for (name, bytes) in own.iter().chain(files) {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).and_then(|()| fs::write(path, bytes)).unwrap();
    }
    let scene = Scene::open(folder.path().join("P.acf"), &Default::default()).unwrap();
    (folder, scene)
}

/// Its pixels go row by row from the top.
pub(crate) fn png(width: u32, pixels: &[[u8; 4]]) -> Vec<u8> {
    let image =
        image::RgbaImage::from_raw(width, pixels.len() as u32 / width, pixels.concat()).unwrap();
    let mut bytes = std::io::Cursor::new(Vec::new());
    image.write_to(&mut bytes, image::ImageFormat::Png).unwrap();
    bytes.into_inner()
}

/// Does steps, and returns the first failure in words.
pub(crate) fn first_failure(playback: &mut Playback, steps: &str) -> Option<String> {
    for step in &toml::from_str::<HashMap<String, Vec<Step>>>(&format!("steps = [{steps}]"))
        .unwrap()["steps"]
    {
        if let Some(failure) =
            playback.perform(step).unwrap_or_else(|failure| vec![failure]).first()
        {
            return Some(format!(
                "at {} s: expected {}, found {}",
                playback.time(),
                failure.expected,
                failure.actual
            ));
        }
    }
    None
}
