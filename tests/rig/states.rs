//! Blend spaces and states.

use crate::stage::{Stage, written};

const GAITS: &str = "[[layer]]; name = 'move'; x = { dataref = 'a/speed' }; \
    clips = [{ clip = 'Idle', x = 0 }, { clip = 'Walk', x = 1 }, { clip = 'Run', x = 3 }]";

#[test]
fn a_line_shares_between_neighbours_and_keeps_walks_in_step() {
    let mut stage = Stage::written(GAITS);
    for (speed, shares) in [
        (-1.0, "Idle 1"),
        (0.25, "Idle 0.75, Walk 0.25"),
        (9.0, "Run 1"),
        (2.0, "Walk 0.5, Run 0.5"),
    ] {
        assert_eq!(stage.set("a/speed", speed).at(0.0).shares("hips"), shares);
    }
    // The walk lasts 1 s and the run 0.6 s, so half of each lasts 0.8 s. Standing keeps its own time.
    let mut stage = Stage::written(GAITS);
    let run = stage.set("a/speed", 2.0).at(0.0).time("Run");
    assert_eq!([stage.at(0.4).time("Walk"), stage.time("Idle")], [0.5, 0.4]);
    assert!((stage.at(0.8).time("Run") - run).abs() < 2e-3);
}

#[test]
fn a_plane_is_driven_by_a_part_and_fades_in_as_one_layer() {
    let mut stage = Stage::written(
        "[[object]]; file = 'yoke.obj'; [[layer]]; clip = 'Sit'; priority = 0; \
        [[layer]]; ease = 0.5; y = { dataref = 'a/y' }; \
        x = { part = { dataref = 'sim/cockpit2/controls/yoke_roll_ratio' }, turned = [0, 0, -1] }; \
        clips = [{ clip = 'Idle', x = 0, y = 0 }, { clip = 'Walk', x = 10, y = 0 }, { clip = 'Run', x = 0, y = 1 }]",
    );
    assert_eq!(stage.set("a/y", 0.5).at(0.0).shares("hips").split(", ").count(), 3);
    stage.set("a/y", 0.0).set("sim/cockpit2/controls/yoke_roll_ratio", 1.0);
    assert_eq!(stage.at(0.1).shares("hips"), "Sit 0.5, Walk 0.5");
}

const STATES: &str = "[[state]]; clip = 'Idle'; [[state]]; clip = 'Walk'; [[state]]; clip = 'Run'; cycle = 'once'; \
    [[transition]]; from = 'Idle'; to = 'Walk'; when = { dataref = 'a/speed', min = 1 }; fade = 1; \
    [[transition]]; to = 'Run'; on = 'a/dash'; fade = 0.5; \
    [[transition]]; from = ['Run']; to = 'Idle'; at_end = true; fade = 0";

#[test]
fn transitions_follow_values_presses_and_ends_and_tell_why() {
    let mut stage = Stage::written(STATES);
    assert_eq!(stage.at(0.0).rig().state().unwrap().name, "Idle");
    stage.at(59.0 / 60.0).set("a/speed", 1.0).at(1.0);
    assert_eq!(stage.at(1.5).shares("hips"), "Idle 0.5, Walk 0.5");
    let state = stage.rig().state().unwrap();
    assert_eq!(
        (state.number, state.from, state.reason),
        (2, Some("Idle"), "a/speed is 1 or more (line 11)")
    );

    // A fade that is cut short lets nothing show through.
    stage.at(1.6 - 1.0 / 60.0).set("CMND=a/dash", 1.0).set("a/speed", 0.0).at(1.6);
    assert_eq!(stage.at(1.85).shares("hips"), "Idle 0.2, Walk 0.3, Run 0.5");
    assert_eq!(stage.at(2.15).shares("hips"), "Run 1");
    assert_eq!(stage.at(2.25).shares("hips"), "Idle 1");
}

#[test]
fn what_holds_at_the_start_is_there_at_once() {
    assert_eq!(Stage::written(STATES).set("a/speed", 1.0).at(0.0).shares("hips"), "Walk 1");
}

#[test]
fn mistakes_are_told_with_their_lines() {
    let states = "[[state]]; clip = 'Idle'; [[state]]; clip = 'Walk'; [[transition]]";
    for (text, line, words) in [
        (format!("{states}; to = 'Wlak'; after = 1"), 7, "`Walk`"),
        (format!("{states}; to = 'Walk'"), 7, "needs `on`"),
        (format!("{states}; to = 'Walk'; walking = true"), 7, "need a [path]"),
        ("[[state]]; clip = 'Idle'; start = 'a/go'".into(), 2, "a [[transition]] starts a state"),
        (GAITS.replace("x = 3", "x = 1"), 5, "the same point"),
        (GAITS.replace("{ dataref = 'a/speed' }", "'path'"), 4, "[path]"),
        ("[path]; speed = 1; points = [[0, 0, 0]]".into(), 2, "two different `points`"),
        ("[feet]; legs = [['foot.L', 'shin.L', 'thigh.L']]".into(), 3, "name a thigh"),
    ] {
        let error = written(&text).unwrap_err();
        assert!(error.line() == Some(line) && error.to_string().contains(words), "{error}");
    }
}
