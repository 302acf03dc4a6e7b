//! What datarefs and commands do to a rig.

use crate::stage::Stage;

#[test]
fn time_and_speed_go_through_keys() {
    let mut stage = Stage::written(
        "[[layer]]; clip = 'Walk'; time = { dataref = 'a/t', keys = [[0, 0], [10, 1]] }; \
        [[layer]]; clip = 'Idle'; range = 'late'; speed = { dataref = 'a/v' }; [clip.Idle]; ranges = { late = [2, 3] }",
    );
    stage.set("a/t", 4.0).set("a/v", 0.5).at(0.0).at(3.0);
    assert_eq!([stage.time("Walk"), stage.time("Idle")], [0.4, 2.5]);
    assert_eq!(stage.set("a/t", 25.0).at(4.0).time("Walk"), 1.0);
}

#[test]
fn a_range_cross_fades_there_and_back_even_in_mid_fade() {
    let mut stage = Stage::written(
        "[[layer]]; clip = 'Idle'; priority = 0; [[layer]]; clip = 'Walk'; priority = 4; \
        [[layer]]; clip = 'Run'; replaces = 'Walk'; while = { dataref = 'a/v', min = 3 }; ease_in = 1",
    );
    assert_eq!(
        stage.at(0.0).set("a/v", 5.0).at(1.0).at(1.25).shares("hips"),
        "Walk 0.75, Run 0.25"
    );
    assert_eq!(stage.set("a/v", 0.0).at(1.5).at(1.6).shares("hips"), "Walk 0.6, Run 0.4");
    assert_eq!(stage.set("a/v", 3.0).at(1.7).at(3.0).shares("hips"), "Run 1");
    assert_eq!(stage.set("a/v", 0.0).at(4.0).at(4.5).shares("hips"), "Walk 0.5, Run 0.5");
}

#[test]
fn commands_start_and_stop_and_a_clip_that_plays_once_ends_by_itself() {
    let mut stage = Stage::written(
        "[[layer]]; clip = 'Walk'; start = 'a/go'; stop = 'a/halt'; resume = true; \
        [[layer]]; clip = 'Wave'; start = 'a/go'; cycle = 'once'; priority = 2",
    );
    assert_eq!(stage.at(0.0).shares("arm.R"), "");
    assert_eq!(
        stage.set("CMND=a/go", 1.0).at(1.0).set("CMND=a/go", 0.0).at(2.0).shares("arm.R"),
        "Wave 1"
    );
    assert_eq!(stage.at(2.3).shares("arm.R"), "Walk 1");
    assert_eq!(stage.set("CMND=a/halt", 1.0).at(2.4).shares("arm.R"), "");
    stage.set("CMND=a/go", 1.0).at(7.0).at(7.1);
    assert_eq!([stage.time("Walk"), stage.time("Wave")], [0.5, 0.1]);
}

#[test]
fn of_layers_that_replace_each_other_the_later_start_wins() {
    for trigger in ["start", "while"] {
        let mut stage = Stage::written(&format!(
            "[[layer]]; clip = 'Walk'; {trigger} = 'a/w'; replaces = 'Run'; [[layer]]; clip = 'Run'; {trigger} = 'a/r'; replaces = 'Walk'"
        ));
        assert_eq!(stage.set("CMND=a/r", 1.0).at(0.0).shares("hips"), "Run 1");
        assert_eq!(stage.set("CMND=a/w", 1.0).at(1.0).at(1.1).shares("hips"), "Walk 0.5, Run 0.5");
        assert_eq!(stage.at(2.0).shares("hips"), "Walk 1");
    }
}

#[test]
fn a_dataref_or_a_command_picks_the_sequence() {
    let mut stage = Stage::written(
        "[player]; sequence = { dataref = 'a/n' }; pause = 'a/hold'; [[sequence]]; clip = 'Idle'; range = [1, 3]; speed = 2; \
        [[sequence]]; clip = 'Run'; cycle = 'once'; transition = 0.4; start = 'a/run'",
    );
    assert_eq!(stage.set("a/n", 1.0).at(0.0).at(1.25).time("Idle"), 1.5);
    assert_eq!(stage.set("CMND=a/hold", 1.0).at(1.5).at(5.0).time("Idle"), 2.0);
    stage.set("CMND=a/hold", 0.0).set("CMND=a/run", 1.0).at(6.0);
    assert_eq!(stage.at(6.1).shares("hips"), "Run 0.25, transition 0.75");
    assert_eq!(stage.set("a/n", 0.0).at(6.2).at(9.0).time("Run"), 0.2);
}

#[test]
fn masks_and_priorities_cover_a_joint_and_all_below() {
    let mut stage = Stage::written(
        "[[layer]]; clip = 'Walk'; priorities = { 'forearm.L' = 3 }; [[layer]]; clip = 'Run'; priority = 2; mask = ['spine']",
    );
    stage.at(0.0);
    assert_eq!(
        ["hips", "arm.L", "hand.L"].map(|joint| stage.shares(joint)),
        ["Walk 1", "Run 1", "Walk 1"]
    );
}

#[test]
fn notifies_raise_datarefs_that_objects_see_in_the_same_frame() {
    let mut stage = Stage::written(
        "namespace = 'crew'; [[object]]; file = 'yoke.obj'; [[layer]]; clip = 'Sit'; \
        [[notify]]; clip = 'Sit'; name = 'a'; time = 1; dataref = 'crew/seat'; \
        [[notify]]; clip = 'Sit'; name = 'b'; time = 2; end = 3; dataref = 'crew/seat'; \
        [publish]; 'crew/knee' = { angle = 'thigh.L', axis = [2, 0, 0] }",
    );
    for (time, raised) in [
        (0.0, 0.0),
        (1.0, 1.0),
        (1.09, 1.0),
        (1.1, 0.0),
        (2.0, 1.0),
        (2.9, 1.0),
        (3.0, 0.0),
        (7.5, 1.0),
        (7.6, 0.0),
    ] {
        let seat = stage.at(time).0.scene().draws(None).nth(1).unwrap().2.matrix;
        assert_eq!(seat.w_axis.z, -0.08 * raised, "{time}");
    }
    assert!((stage.get("crew/knee") + 86.0).abs() < 1e-3);
}

#[test]
fn a_dataref_weighs_a_multiplier() {
    let reach = |weight| {
        let mut stage = Stage::written(
            "[[chain]]; root = 'scarf.1'; limit_angle = 80; [wind]; speed = 20; direction = 180; \
            [[multiplier]]; scales = { limit_angle = 0 }; weight = { dataref = 'a/w', keys = [[0, 0], [2, 1]] }",
        );
        -stage.set("a/w", weight).at(0.0).at(2.0).joint("scarf.5").w_axis.z
    };
    assert!((reach(2.0) - 0.16).abs() < 1e-4 && reach(1.0) > 0.3 && reach(0.0) > reach(1.0));
}

#[test]
fn an_object_as_the_model_moves_by_its_datarefs_under_other_layers() {
    let mut stage = Stage::written(
        "model = 'windsock.obj'; seat = [10, 0, 0]; [[look]]; joint = 'acme/wind/direction'; \
        target = [20, 3.7, 0]; limit = 180; weight = { dataref = 'a/w' }",
    );
    for (weight, along) in [(0.0, [0.0, 0.0, -1.0]), (1.0, [-1.0, 0.0, 0.0])] {
        stage.set("acme/wind/direction", 180.0).set("a/w", weight).at(0.0);
        let swivel = stage.0.scene().draws(None).nth(1).unwrap().2.matrix;
        assert!(
            swivel.z_axis.truncate().abs_diff_eq(along.into(), 1e-5) && swivel.w_axis.x == 10.0
        );
    }
}
