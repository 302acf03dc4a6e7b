//! A text plugin and the XLua module made from it give the same values.

use objanim::plugin::TextPlugin;
use objanim::scene::{Playback, Scene, Startup, State, Value};

use crate::folder::Folder;

const PLUGIN: &str = r#"
namespace = "a"
[dataref]
"a/chained" = { follow = "a/slow", rate = 3 }
"a/slow" = { follow = "sim/in", rate = 0.7, lag = 0.3, start = -1 }
"a/copy" = { follow = "sim/in", type = "int" }
"a/held" = { follow = "CMND=sim/press", lag = 0.1, type = "float" }
"a/constant" = { value = 2.5 }
"a/list" = { value = [1, 2.5], type = "int" }
"a/door[2]" = { integrate = "sim/in", scale = -40, wrap = 7 }
"a/door[0]" = { integrate = "a/list[1]", min = -1, max = 3, start = 1 }
"a/table" = { lookup = "sim/in", keys = [[0, 0], [1, 5], [1.5, 2]] }
"a/looped" = { lookup = "a/door[2]", keys = [[0, 0], [1, 5]], wrap = 0.9 }
"a/sine" = { wave = "sine", period = 1.3, phase = 0.2, min = -2, max = 5 }
"a/triangle" = { wave = "triangle", period = 0.7 }
"a/saw" = { wave = "saw", period = 0.73 }
"a/square" = { wave = "square", period = 0.73 }
"a/since" = { timer = "a/press", duration = 0.2 }
"a/during" = { timer = { dataref = "sim/in", min = 0.1 } }
"a/end" = { toggle = "a/press", min = 2, max = 3, start = 3 }
'a/quo"te\' = { up = "a/press", down = "sim/press", step = 0.5, wrap = 2 }
"a/down" = { down = "sim/press", min = -5 }
"#;

#[test]
fn every_kind_of_signal_agrees_in_every_frame() {
    let folder = Folder::new();
    folder.aircraft("TRIS 0 3", &[]).file("a.toml", PLUGIN).module("a", "");
    assert_eq!(folder.run("export a.toml -o plane/plugins/xlua/scripts/a/a.lua").status, 0);
    let mut startup = Startup::default();
    startup.state = State::Zero;
    let [mut text, mut lua] = [false, true].map(|scripts| {
        let mut playback = Playback::new(
            Scene::open(folder.path().join("plane/P.acf"), &Default::default()).unwrap(),
        );
        if !scripts {
            playback.load(TextPlugin::open(folder.path().join("a.toml")).unwrap()).unwrap();
        }
        startup.scripts = scripts;
        playback.start(&startup).unwrap();
        playback.step(0.0).unwrap();
        playback
    });
    let names: Vec<_> =
        text.scene().registry().names().filter(|name| name.starts_with("a/")).collect();
    assert_eq!(names.len(), 20);

    let mut random = fastrand::Rng::with_seed(1);
    for frame in 1..600 {
        let (dice, value, command) = (
            random.u8(..16),
            random.f64() * 4.0 - 2.0,
            ["a/press", "sim/press"][random.usize(..2)],
        );
        for playback in [&mut text, &mut lua] {
            match dice {
                0 => playback.write("sim/in", value).unwrap(),
                1 => playback.write("a/list[1]", value).unwrap(),
                2 => playback.begin_command(command),
                3 => playback.end_command(command),
                4 => [0, 1].into_iter().for_each(|_| {
                    playback.begin_command(command);
                    playback.end_command(command);
                }),
                _ => {}
            }
            playback.step(f64::from(frame) / 32.0).unwrap();
        }
        for name in &names {
            let [Value::Number(a), Value::Number(b)] = [text.read(name), lua.read(name)] else {
                panic!()
            };
            assert!(
                (a - b).abs() < 1e-6,
                "{name} in frame {frame}: {a} and {b}; {:?}",
                startup.log.reports()
            );
        }
    }
    assert_eq!(startup.log.reports(), []);
}

#[test]
fn a_cycle_is_refused_and_only_the_helpers_in_use_are_written() {
    let folder = Folder::new();
    folder.file(
        "a.toml",
        "namespace = 'a'\ndataref.'a/x'.follow = 'a/y'\ndataref.'a/y'.follow = 'a/x'",
    );
    folder.run("export a.toml -o a.lua").assert_tells(1, "a cycle");
    folder
        .file("a.toml", "namespace = 'a'\ndataref.'a/x'.follow = 'sim/y'")
        .run("export a.toml -o a.lua");
    let lua = String::from_utf8(folder.read("a.lua")).unwrap();
    assert!(
        lua.contains("local function follow(") && !lua.contains("local function wave("),
        "{lua}"
    );
}
