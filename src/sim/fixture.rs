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
    let mut text = format!("steps = [{steps}]").replace("'rel_", "'sim/operation/failures/rel_");
    for (short, long) in short {
        text = text.replace(&format!("'{short}/"), &format!("'sim/{long}/"));
    }
    let feeds = Feeds { state: Some(state), ..Feeds::default() };
    let mut playback = Playback::open(sized(properties), &feeds).unwrap();
    for step in &toml::from_str::<HashMap<String, Vec<Step>>>(&text).unwrap()["steps"] {
        let failures = playback.perform(step).unwrap();
        assert!(failures.is_empty(), "at {} s: {failures:#?}", playback.time());
    }
}

pub(crate) fn with_scripts(scene: Scene) -> Playback {
    Playback::open(scene, &Feeds { scripts: Some(true), ..Feeds::default() }).unwrap()
}

pub(crate) fn with_real_lists(scene: Scene, state: State) -> Playback {
    let xplane = Some("../shared/xplane".into());
    Playback::open(scene, &Feeds { state: Some(state), xplane, ..Feeds::default() }).unwrap()
}
