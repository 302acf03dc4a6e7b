//! A program that follows the manual keeps working. Each item that it names is called here, as from
//! outside the crate, and each flag that it names is in `--help`.

use std::collections::BTreeSet;

use objanim::dataref::{Access, Dataref, Slot, Type};
use objanim::glam::{Vec2, Vec3};
use objanim::gltf::Model;
use objanim::obj8::{Builder, Settings, Vertex};
use objanim::plugin::{Command, Frame, Input, Phase, Plugin, Plugins, Setup, StartError};
use objanim::scene::{
    AirportOptions, Control, Feeds, Half, PanelSpot, Placement, Playback, Scene, Startup,
};
use objanim::skeleton::spring::{Gust, Springs};
use objanim::skeleton::{
    Activation, BlendSpace, Character, Clip, Layer, Mesh, Mixer, ObjectSkeleton, Posture,
};
use objanim::{Animator, Instances, Object, Pose, Registry, anim, check};

use crate::folder::{Folder, run};

type Outcome = Result<(), Box<dyn std::error::Error>>;

const GEAR: &str = "objs/landing_gear.obj";
const DEPLOY: &str = "sim/flightmodel2/gear/deploy_ratio[0]";
const TRAINER: &str = "objs/trainer/Trainer.acf";

/// The pages that are about the Rust library.
const LIBRARY_PAGES: [&str; 3] = ["animation", "library", "performance"];
/// Words in those pages that look like items of ours.
const OTHER_WORDS: [&str; 1] = ["str"];

/// What stands between single backticks.
fn code_spans(page: &str) -> impl Iterator<Item = &str> {
    page.split("```").step_by(2).flat_map(|prose| prose.split('`').skip(1).step_by(2))
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|letter: char| !letter.is_alphanumeric() && letter != '_')
}

#[test]
fn each_item_that_the_manual_names_is_in_this_file() {
    let here: BTreeSet<_> = words(include_str!("documented.rs")).collect();
    let is_type = |span: &str| {
        span.starts_with(char::is_uppercase)
            && span.chars().all(char::is_alphabetic)
            && span.contains(char::is_lowercase)
    };
    let mut items = 0;
    for name in LIBRARY_PAGES {
        let page = std::fs::read_to_string(format!("docs/{name}.md")).unwrap();
        for span in code_spans(&page).filter(|span| span.contains("::") || is_type(span)) {
            for word in words(span.split('(').next().unwrap()) {
                assert!(here.contains(word) || OTHER_WORDS.contains(&word), "{name}: `{span}`");
            }
            items += 1;
        }
    }
    assert!(items > 50, "{items}");
}

fn is_flag(word: &str) -> bool {
    word.strip_prefix("--").is_some_and(|name| name.starts_with(char::is_alphabetic))
}

/// The commands, and each flag both alone and after its command.
fn commands_and_flags() -> (Vec<String>, BTreeSet<String>) {
    let overview = run("--help").out;
    let commands = overview.split("Commands:").nth(1).unwrap().split("Options:").next().unwrap();
    let mut flags = BTreeSet::new();
    let names: Vec<_> = commands
        .lines()
        .filter_map(|line| line.split_whitespace().next())
        .map(String::from)
        .collect();
    for command in &names {
        let help = run(&format!("help {command}")).out + &overview;
        for line in help.lines().map(str::trim_start).filter(|line| line.starts_with('-')) {
            for flag in line.split([' ', ',']).take(3) {
                flags.extend([flag.to_owned(), format!("{command} {flag}")]);
            }
        }
    }
    (names, flags)
}

#[test]
fn each_flag_that_the_source_names_is_in_the_help() {
    let (_, flags) = commands_and_flags();
    let mut found = 0;
    for entry in walkdir::WalkDir::new("src").into_iter().map(Result::unwrap) {
        let path = entry.path();
        // `revision.rs` has git's flags.
        if path.extension().is_none_or(|ending| ending != "rs") || path.ends_with("revision.rs") {
            continue;
        }
        let source = std::fs::read_to_string(path).unwrap();
        let words = source.split(|letter: char| letter != '-' && !letter.is_alphanumeric());
        for flag in words.filter(|word| is_flag(word)) {
            assert!(flags.contains(flag), "{path:?} names `{flag}`");
            found += 1;
        }
    }
    assert!(found > 100, "{found}");
}

#[test]
fn each_flag_that_the_manual_names_is_in_the_help() {
    let (names, flags) = commands_and_flags();
    let pages = std::fs::read_dir("docs").unwrap().map(|entry| entry.unwrap().path());
    let mut found = 0;
    for path in pages.chain(["README.md".into(), "CHANGELOG.md".into()]) {
        let Ok(page) = std::fs::read_to_string(&path) else { continue };
        let lines = page.lines().filter(|line| line.starts_with("objanim "));
        for span in code_spans(&page).chain(lines) {
            let span = span.trim_start_matches("objanim ");
            let command =
                span.split(' ').next().filter(|first| names.iter().any(|name| name == first));
            if command.is_none() && !span.starts_with("--") {
                continue;
            }
            for flag in span.split([' ', '=']).filter(|word| is_flag(word)) {
                let wanted = command.map_or(flag.into(), |command| format!("{command} {flag}"));
                assert!(flags.contains(&wanted), "{path:?} names `{wanted}`");
                found += 1;
            }
        }
    }
    assert!(found > 100, "{found}");
}

#[test]
fn an_object_is_posed() -> Outcome {
    let (object, mut registry) = (Object::open(GEAR)?, Registry::new());
    let animator = Animator::new(&object, &mut registry);
    let mut pose: Pose = animator.pose(&registry);
    let mut instances: Instances = animator.instances(&registry, 2);
    let selector: anim::Selector = format!("{DEPLOY}#1").parse()?;
    let mut part = anim::Part::new(&object, &selector, &mut registry)?;
    let (slot, at_rest): (Slot, _) = (registry.slot(DEPLOY), Pose::matrices(&pose).to_vec());

    Registry::set(&mut registry, slot, 0.5);
    Registry::set_each(&mut registry, &[slot], &[1.0]);
    pose.update(&registry);
    part.update(&registry);
    Instances::update_in_parallel(&mut instances, &registry);

    let moved = Pose::changed_draws(&pose).next().ok_or("nothing has moved")?;
    assert_ne!(pose.matrices()[moved], at_rest[moved]);
    assert_ne!(part.matrix(), part.rest());
    assert!(instances.draw(1, moved).unwrap().matrix.abs_diff_eq(pose.matrices()[moved], 1e-5));
    Ok(())
}

#[test]
fn an_object_is_built_and_written() -> Outcome {
    let (mut builder, mut text) = (Builder::new(), Vec::new());
    let vertex = |position| Vertex { position, normal: Vec3::Z, uv: Vec2::ZERO };
    builder.triangles(&[Vec3::ZERO, Vec3::Y, Vec3::X].map(vertex), &[[0, 1, 2]])?;
    Object::write(&builder.build(), &mut text)?;

    let text = String::from_utf8(text)?.replace("TRIS", "IF SCENERY_SHADOWS\nTRIS") + "ENDIF\n";
    let folder = Folder::new();
    let path = folder.file("a.obj", text).path().join("a.obj");
    let draws = |settings| Scene::open(&path, &settings).map(|scene| scene.draws(None).count());
    assert_eq!(draws(Settings::default())?, 1);
    assert_eq!(draws(Settings::without(Settings::default(), "SCENERY_SHADOWS"))?, 0);
    Ok(())
}

/// Sounds its horn while its button is held, and switches the lamp that it was given on.
#[derive(Default)]
struct Horn {
    volume: Dataref,
    lamp: Input,
    echo: Command,
}

impl Plugin for Horn {
    fn namespace(&self) -> &str {
        "horn"
    }

    fn start(&mut self, setup: &mut Setup<'_>) -> Result<(), StartError> {
        self.volume = setup.publish("horn/volume", Type::Float, Access::Writable)?;
        setup.publish("horn/lamp", Type::Int, Access::Writable)?;
        setup.compute("horn/twice", Type::Float, ["horn/volume"], |[volume]| 2.0 * volume)?;
        self.lamp = setup.input("horn/lamp");
        self.echo = setup.command("horn/echo")?;
        setup.command("horn/button")?;
        setup.sender().send(&[(self.volume, &[3.0])]);
        Ok(())
    }

    fn command(&mut self, command: Command, phase: Phase, frame: &mut Frame<'_>) {
        match phase {
            Phase::Begin if command != self.echo => Frame::begin(frame, self.echo),
            Phase::End if command != self.echo => Frame::end(frame, self.echo),
            _ => {}
        }
    }

    fn written(&mut self, dataref: Dataref, frame: &mut Frame<'_>) {
        if dataref == self.volume {
            Frame::write(frame, self.lamp, 1.0).unwrap();
        }
    }
}

#[test]
fn a_plugin_runs_alone_and_in_a_playback() -> Outcome {
    let (mut registry, mut plugins) = (Registry::new(), Plugins::new());
    let twice = registry.slot("horn/twice");
    plugins.load(Horn::default(), &mut registry)?;
    plugins.update(&mut registry, 0.0);
    assert_eq!(registry.get(twice), 6.0);

    let mut playback = Playback::new(Scene::open(GEAR, &Settings::default())?);
    playback.load(Horn::default())?;
    playback.begin_command("horn/button");
    playback.write("horn/volume", 5.0)?;
    Playback::next_frame(&mut playback)?;
    assert_eq!(
        [playback.read("CMND=horn/echo"), playback.read("horn/lamp")],
        [1.0.into(), 1.0.into()]
    );
    Ok(())
}

#[test]
fn an_airport_is_opened() -> Outcome {
    let mut options = AirportOptions::default();
    options.origin = Some([-30.5, 45.5004589]);
    options.park.push(String::from("Gate 1=objs/commuter/Commuter.acf").into());
    let scene = Scene::open_with("objs/airfield", &Settings::default(), &options)?;
    let terminal: Placement<'_> = Scene::placements(&scene).next().unwrap();
    assert_eq!(terminal.object, "objects/terminal.obj");
    assert!(terminal.position.iter().all(|metres| metres.abs() < 0.05));
    Ok(())
}

#[test]
fn an_aircraft_is_operated() -> Outcome {
    let scene = Scene::open(TRAINER, &Settings::default())?;
    let controls: Vec<Control> = Scene::controls(&scene);
    let named = |tooltip| controls.iter().find(|control| control.tooltip() == tooltip).unwrap();
    let (mut startup, mut feeds) = (Startup::default(), Feeds::default());
    (startup.scripts, feeds.scripts) = (true, Some(true));
    let mut started = Playback::new(scene.clone());
    Playback::start(&mut started, &startup)?;

    for mut playback in [started, Playback::open(scene.clone(), &feeds)?] {
        playback.press(named("Throttle"), Half::Positive);
        playback.drag([0.5, 0.0]);
        playback.release();
        playback.wheel(named("Panel light"), 2);
        let throttle = playback.read("sim/cockpit2/engine/actuators/throttle_ratio_all");
        assert_eq!(
            [throttle, playback.read("trainer/switches/panel_light")],
            [0.5.into(), 0.25.into()]
        );
    }
    assert!(startup.log.reports().is_empty());
    Ok(())
}

#[test]
fn a_panel_is_operated() -> Outcome {
    let mut feeds = Feeds::default();
    feeds.scripts = Some(true);
    let mut playback = Playback::open(Scene::open(TRAINER, &Settings::default())?, &feeds)?;
    playback.next_frame()?;
    playback.draw_panel();
    let (key, corner) = (PanelSpot { pixel: [970.0, 32.0], window: None }, PanelSpot::default());
    assert!(playback.press_panel(&key) && !playback.wheel_panel(&corner, 1));
    playback.release();
    playback.next_frame()?;
    assert!(playback.expect_shown("122.805").is_ok() && playback.expect_shown("122.800").is_err());
    Ok(())
}

#[test]
fn a_character_is_blended() -> Outcome {
    let model = Model::parse(&std::fs::read("objs/crew.glb")?, "objs/crew.glb")?;
    let skeleton = model.skeleton();
    let mesh: &Mesh = &model.meshes()[0];
    assert_eq!(mesh.uvs().len(), mesh.joint_weights().len());
    assert!(!mesh.skin().is_empty() && mesh.material().is_some());

    let mut mixer = Mixer::new(skeleton);
    let walk = Clip::with_root_motion(Clip::retarget(model.clip("Walk")?, skeleton)?, 0);
    let (walk, wave) = (mixer.add_clip(&walk)?, mixer.add_clip(model.clip("Wave")?)?);
    Layer::set_joint_weights(mixer.layer_mut(wave)?, [(0, 0.5)]);
    mixer.activate(walk, Activation::new())?;
    mixer.cross_fade(walk, wave, Activation::new())?;
    mixer.update(0.1);
    mixer.blend_to(wave, walk, Activation::new())?;
    mixer.update(0.1);
    mixer.blend_from_pose(wave, Activation::new())?;
    mixer.deactivate(wave, Some(0.0))?;
    mixer.update(0.1);
    assert!(Mixer::take_root_motion(&mut mixer).translation.is_finite());
    assert!(!mixer.player().is_playing());

    assert!(Clip::retarget_with(model.clip("Walk")?, skeleton, &[(0, 0)]).is_ok());
    let mut weights = [0.0; 2];
    BlendSpace::new([[0.0, 0.0], [4.0, 0.0]]).weigh([1.0, 0.0], &mut weights);
    assert_eq!(weights, [0.75, 0.25]);

    let mut springs = Springs::new(skeleton);
    let gust = Springs::start_gust(&mut springs, &Default::default(), Gust::default(), Vec3::X);
    Springs::stop(&mut springs, gust, 0.0);
    let character = Character::new(mixer, None);
    let posture: &Posture = character.mixer(None)?.posture();
    assert_eq!(posture.matrices().len(), skeleton.joints().len());
    Ok(())
}

#[test]
fn an_object_is_a_layer() -> Outcome {
    let (object, mut registry) = (Object::open(GEAR)?, Registry::new());
    let mut gear = ObjectSkeleton::new(&object, &mut registry)?;
    let mut pose = Animator::new(&object, &mut registry).pose(&registry);
    let mut mixer = Mixer::new(gear.skeleton());
    let (layer, slot) = (mixer.add_pose(), registry.slot(DEPLOY));
    registry.set(slot, 0.5);
    pose.update(&registry);
    gear.sample(&registry, mixer.layer_mut(layer)?.pose_mut().unwrap());
    mixer.activate(layer, Activation::new())?;
    mixer.update(0.0);
    let (joint, matrix) = (gear.draw_joints().last().unwrap().unwrap(), pose.matrices().last());
    assert!(mixer.posture().matrices()[joint].abs_diff_eq(*matrix.unwrap(), 1e-4));
    Ok(())
}

#[test]
fn each_tool_runs() -> Outcome {
    use objanim::{catalogue, diff, export, optimize, pose_test, rename, render, wiring};

    let folder = Folder::samples();
    folder.object("few/a.obj", "ANIM_begin; ANIM_trans 0 0 0 0 1,5 0 0 1 a/b; TRIS 0 3; ANIM_end");
    let at = |name: &str| folder.path().join(name);
    let (few, settings) = ([at("few")], Settings::default());

    let report: check::Report = check::Checker::new(Default::default())?.check(&few);
    assert!(report.summary.has_failed);
    check::Baseline::new(folder.file("mine.json", "").path().join("mine.json")).force_save()?;
    let mut config = check::Config::default();
    config.fixing = Some(Default::default());
    assert_eq!(check::Checker::run(&check::Checker::new(config)?, &few, |_| {}, |_| {}).fixed(), 1);

    let mut map = rename::Map::default();
    map.add("a/b", "a/c")?;
    rename::Plan::new(&map, &few, &Default::default())?.write()?;
    assert!(String::from_utf8(folder.read("few/a.obj"))?.contains("1.5 0 0 1 a/c"));
    assert_eq!(optimize::run(&few, &Default::default())?.objects.len(), 1);

    export::convert(GEAR, at("gear.glb"), &Default::default())?;
    export::convert(at("gear.glb"), at("gear.obj"), &Default::default())?;
    for file in diff::compare(GEAR, at("gear.obj"), &Default::default())? {
        assert!(file.differences?.is_empty());
    }

    let mut small = render::Options::default();
    small.size = Some([16, 16]);
    assert_eq!(render::picture(&Scene::open(GEAR, &settings)?, at("gear.png"), &small)?, []);
    assert_eq!(render::thumbnails(&few[0], at("page"), &small)?.len(), 1);
    assert!(catalogue::write(&few[0], &at("page"), &settings, &small)?.is_file());

    let files = pose_test::find(&["objs/trainer"])?;
    let outcomes = [pose_test::run(&files[0], None), pose_test::Options::default().run(&files[0])];
    assert!(outcomes.iter().flatten().all(|outcome| outcome.failures.is_empty()));
    assert!(wiring::run(&Scene::open(TRAINER, &settings)?, &Default::default())?.passes());
    Ok(())
}
