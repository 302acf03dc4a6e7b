//! Compiled plugins, with `--native` and without it.

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;

use serde_json::Value;

use crate::folder::{Folder, Outcome};
use crate::tile::dsf;

fn build(folder: &Folder, home: &str) {
    let binary = format!("{home}/plugins/acme/64/lin.xpl");
    let mut compiler = Command::new("cc");
    compiler.args(["-std=gnu2x", "-shared", "-fPIC", "-Wall", "-Wextra", "-Werror", "-Wl,-z,lazy"]);
    compiler
        .args(["tests/cli/native/plugin.c", "-o"])
        .arg(folder.file(&binary, "").path().join(&binary));
    assert!(compiler.status().unwrap().success());
}

fn aircraft(body: &str) -> Folder {
    let folder = Folder::new();
    build(folder.aircraft(body, &[]), "plane");
    folder
}

fn run_tests(folder: &Folder, tests: &[&str]) -> Outcome {
    let tests =
        String::from_iter(tests.iter().map(|steps| format!("[[test]]\nsteps = [{steps}]\n")));
    folder.file("plane/P.test.toml", format!("object = 'P.acf'\n{tests}"));
    folder.run("test plane --native --print")
}

fn process_in(printed: &str) -> &str {
    printed.split("process ").nth(1).unwrap().lines().next().unwrap()
}

/// One that has ended may still wait for its parent to notice.
fn is_running(process: &str) -> bool {
    std::fs::read_link(Path::new("/proc").join(process).join("exe")).is_ok()
}

#[test]
fn accessors_commands_and_flight_loops_work_and_each_test_starts_afresh() {
    let press = "{ press = 'acme/press' }, { expect = { 'acme/presses' = 1 } }";
    let outcome = run_tests(
        &aircraft("TRIS 0 3"),
        &[
            press,
            press,
            "{ write = { 'acme/knob' = 1.5 } }, { expect = { 'acme/needle' = 3 } }",
            "{ write = { 'acme/levels[1]' = 4 } }, { expect = { 'acme/levels[1]' = 14, 'acme/levels[2]' = 0 } }",
            "{ seconds = 2.2 }, { expect = { 'acme/ticks' = 4 } }",
        ],
    );
    assert!(outcome.out.contains("5 passed, 0 failed"), "{outcome:?}");
}

#[test]
fn a_plugin_and_a_script_use_each_others_names() {
    let folder = aircraft("TRIS 0 3");
    folder.module(
        "m",
        "knob = find_dataref('acme/knob') needle = find_dataref('acme/needle') seen = create_dataref('t/seen', 'number')
        function flight_start() knob = 4 find_command('acme/press'):once() end
        function after_physics() seen = needle end",
    );
    let outcome =
        run_tests(&folder, &["{ frames = 2 }, { expect = { 't/seen' = 8, 'acme/presses' = 1 } }"]);
    assert_eq!(outcome.status, 0, "{outcome:?}");
}

#[test]
fn a_held_value_reaches_the_setter() {
    let line = "run plane/P.acf --native --set acme/knob=3 --seconds 0.1 --format csv --dataref acme/needle";
    assert_eq!(aircraft("TRIS 0 3").run(line).column(1).last(), Some(&6.0));
}

#[test]
fn a_plugin_runs_only_when_the_command_line_asks_and_leaves_no_process() {
    let folder = aircraft("TRIS 0 3");
    folder.module("m", "").file("plane/objanim.toml", "scripts = true");
    let outcome = folder.run("run plane/P.acf --seconds 0.1 --print");
    outcome.assert_tells(0, "runs only with --native");
    assert!(!outcome.err.contains("process"), "{outcome:?}");

    let outcome = folder.run("run plane/P.acf --seconds 0.1 --print --native");
    outcome.assert_tells(0, "acme: stopped\n");
    assert!(!is_running(process_in(&outcome.err)));

    folder.file(
        "plane/P.test.toml",
        "object = 'P.acf'\nnative = true\n[[test]]\nsteps = [{ frames = 1 }]",
    );
    let outcome = folder.run("test plane");
    assert!(outcome.status != 0 && (outcome.out + &outcome.err).contains("unknown"));
    folder
        .file("plane/objanim.toml", "native = true")
        .run("run plane/P.acf")
        .assert_tells(2, "`native`");
}

#[test]
fn a_failure_names_the_plugin_and_the_call_and_the_rest_goes_on() {
    let folder = aircraft("TRIS 0 3");
    folder
        .module("m", "x = create_dataref('t/x', 'number') function after_physics() x = x + 1 end");
    for (command, words) in [
        ("crash", "`acme` crashed in `XPLMFindDataRef`, called from its callback for `acme/crash`"),
        ("missing", "undefined symbol: XPLMOfTheFuture"),
        ("quit", "`acme` crashed in its callback for `acme/quit` (exit status: 3)"),
        ("hang", "`acme` hung in its callback for `acme/hang`"),
    ] {
        let line =
            "run plane/P.acf --native --print --seconds 1 --fps 10 --format csv --dataref t/x";
        let outcome = folder.run(&format!("{line} --set CMND=acme/{command}=1"));
        outcome.assert_tells(1, words);
        assert!(
            outcome.out.ends_with("1,10\n") && !is_running(process_in(&outcome.err)),
            "{outcome:?}"
        );
    }
    folder.file("plane/plugins/acme/64/lin.xpl", "no library");
    folder.run("run plane/P.acf --native").assert_tells(1, "the plugin `acme` cannot be loaded");
}

#[test]
fn an_exception_is_told_in_its_own_words() {
    let folder = aircraft("TRIS 0 3");
    let source = "#include <stdexcept>\nextern \"C\" int XPluginStart() { throw std::runtime_error(\"no fuel\"); }";
    let mut compiler = Command::new("c++");
    compiler.args("-shared -fPIC a.cpp -o plane/plugins/acme/64/lin.xpl".split(' '));
    assert!(compiler.current_dir(folder.file("a.cpp", source).path()).status().unwrap().success());
    folder.run("eval plane/P.acf --native").assert_tells(1, "no fuel");
}

#[test]
fn a_plugin_that_hangs_does_not_outlive_a_command_that_is_killed() {
    let folder = aircraft("TRIS 0 3");
    let mut command = Command::new(env!("CARGO_BIN_EXE_objanim"));
    command
        .args("run plane/P.acf --native --print --listen 0".split(' '))
        .current_dir(folder.path());
    let mut child =
        command.args(["--set", "CMND=acme/hang=1"]).stderr(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(child.stderr.take().unwrap()).lines().map(Result::unwrap);
    let line = lines.find(|line| line.contains("process ")).unwrap();
    child.kill().unwrap();
    child.wait().unwrap();
    for _ in 0..600 {
        if !is_running(process_in(&line)) {
            return;
        }
        std::thread::sleep(Duration::from_millis(100));
    }
    panic!("{line} is left");
}

#[test]
fn a_plugin_that_does_not_run_excuses_only_the_names_that_it_holds() {
    let needle = "ATTR_manip_none; ANIM_trans 0 0 0 1 0 0 0 1 acme/presses; TRIS 0 3";
    let button = |command| format!("ATTR_manip_command hand {command}; TRIS 0 3");
    let folder = aircraft(&format!("{}; {}; {needle}", button("acme/press"), button("acme/prss")));
    let verdicts = |flag: &str| {
        let report = folder.run(&format!("wiring plane/P.acf --format json{flag}")).json();
        let mut controls = report["controls"].as_array().unwrap().clone();
        controls.sort_by_key(|control| control["line"].as_u64());
        Vec::from_iter(controls.iter().map(|control| control["verdict"].clone()))
    };
    assert_eq!(verdicts(""), ["unverified", "dead"]);
    assert_eq!(verdicts(" --native"), ["works", "dead"]);

    let binary = "plane/plugins/acme/64/lin.xpl";
    folder.file(binary, [folder.read(binary), b"UPX!".into()].concat());
    assert_eq!(verdicts(""), ["unverified", "unverified"]);
}

fn pack() -> Folder {
    let folder = Folder::new();
    let tile = dsf("OBJECT_DEF a.obj; OBJECT 0 -73.5 45.5 0; OBJECT 0 -73.499 45.5 0");
    folder.object("pack/a.obj", "ANIM_trans 0 0 0 0 1 0 0 1 acme/east; TRIS 0 3");
    folder.file("pack/Earth nav data/+40-080/+45-074.dsf", tile);
    folder.file("pack/Earth nav data/apt.dat", "I\n1100\n1 300 0 0 XHIL Hill\n99\n");
    build(&folder, "pack");
    folder
}

#[test]
fn getters_are_asked_for_each_placement_and_an_instance_stands_on_the_ground() {
    let folder = pack();
    folder.object("pack/crate.obj", "ANIM_trans 0 0 0 0 1 0 0 1 acme/knob; TRIS 0 3");
    let report = folder.run("eval pack --native --origin=-73.5,45.5 --format json").json();
    let place =
        |draw: &Value| [12, 13].map(|entry| draw["matrix"][entry].as_f64().unwrap().round());
    // A thousandth of a degree is 78 m there.
    let places = Vec::from_iter(report["draws"].as_array().unwrap().iter().map(place));
    assert_eq!(places, [[0.0, 0.0], [78.0, 78.0], [78.0, 3.0]], "{report}");
}
