//! `objanim wiring`

use serde_json::{Value, json};

use crate::folder::Folder;

/// A part that turns by `dataref`, and whose first line is 5 after the previous part's.
fn part(dataref: &str, manipulator: &str) -> String {
    format!(
        "ANIM_begin; ANIM_rotate 0 0 1 0 90 0 1 {dataref}; ATTR_manip_{manipulator}; TRIS 0 3; ANIM_end"
    )
}

fn aircraft(parts: &[String], script: &str) -> Folder {
    let folder = Folder::new();
    folder.aircraft(&parts.join("; "), &["_obja/0/_obj_flags 2048"]).module("m", script);
    folder
}

fn controls(folder: &Folder) -> Vec<Value> {
    folder.run("wiring plane/P.acf --format json").json()["controls"].as_array().unwrap().clone()
}

fn button(command: &str) -> String {
    part(
        &format!("CMND={command}"),
        &format!("command hand {command} {}", command.replace('/', " ")),
    )
}

#[test]
fn a_control_is_told_with_its_handler_its_changes_and_its_parts() {
    let script = "door = create_dataref('a/door', 'number')\n\
        function open()\n door = 0.5\n end\n\
        create_command('a/open', '', open)";
    let folder = aircraft(&[part("a/door", "command hand a/open Door")], script);
    let result = folder.run("wiring plane/P.acf --format json");
    let at = |line| json!({ "path": "plugins/xlua/scripts/m/m.lua", "line": line });
    let control = &result.json()["controls"][0];
    assert_eq!(result.status, 0);
    assert_eq!((&control["object"], &control["line"]), (&json!("objects/a.obj"), &json!(12)));
    assert_eq!((&control["verdict"], &control["handlers"]), (&json!("works"), &json!([at(2)])));
    assert_eq!(
        control["values"],
        json!([{ "name": "a/door", "from": 0.0, "to": 0.5, "by": at(3) }])
    );
    assert_eq!(
        control["parts"],
        json!([{ "path": "objects/a.obj", "line": 11, "role": "rotate", "amount": 45.0, "description": "turns 45°" }])
    );

    let door = &result.json()["datarefs"][0];
    assert_eq!((&door["owner"], &door["published_at"]), (&json!("xlua/m"), &at(1)));
    assert_eq!(door["written_by"], json!([at(3)]));
    assert_eq!(door["read_by"], json!([{ "path": "objects/a.obj", "line": 11 }]));
    let asked = folder.run("wiring plane/P.acf --dataref a/door").out;
    assert!(asked.contains("changed by  objects/a.obj:12  Door"), "{asked}");
    folder.run("wiring plane/P.acf --dataref a/dor").assert_tells(2, "did you mean `a/door`");
}

#[test]
fn what_changes_anyway_is_no_effect_but_resetting_it_is() {
    let script = "clock, shake = create_dataref('a/clock', 'number'), create_dataref('a/shake', 'number')\n\
        function after_physics() clock = clock + SIM_PERIOD; shake = math.random() end\n\
        create_command('a/idle', '', function() math.random() end)\n\
        create_command('a/reset', '', function() clock = 0 end)";
    let parts = [
        part("a/clock", "command hand a/idle Idle"),
        part("a/shake", "command hand a/reset Reset"),
    ];
    let [idle, reset] = &controls(&aircraft(&parts, script))[..] else { panic!() };
    assert_eq!((&idle["changes"], &idle["verdict"]), (&json!([]), &json!("no_effect_seen")));
    assert_eq!((&reset["changes"], &reset["moves"]), (&json!(["a/clock"]), &json!(true)));
}

#[test]
fn a_late_effect_a_slow_lever_and_a_momentary_one_are_all_seen() {
    let script = "for _, name in ipairs({ 'late', 'slow', 'brief' }) do make_prop(name, create_dataref('a/' .. name, 'number')) end\n\
        create_command('a/delay', '', function() run_after_time(function() late = 1 end, 4) end)\n\
        create_command('a/creep', '', function() creeps = true end)\n\
        create_command('a/hold', '', function(phase) brief = phase < 2 and 1 or 0 end)\n\
        function after_physics() if creeps then slow = slow + SIM_PERIOD / 8 end end";
    let parts = [
        part("a/late", "command hand a/delay Late"),
        "ANIM_begin; ANIM_hide 1 9 a/slow; ATTR_manip_command hand a/creep Slow; TRIS 0 3; ANIM_end".into(),
        part("a/brief", "command hand a/hold Brief"),
    ];
    for control in controls(&aircraft(&parts, script)) {
        assert_eq!(control["moves"], true, "{control}");
    }
}

#[test]
fn each_way_of_being_unconnected_has_its_verdict() {
    let script = "XLuaCreateCommand('a/orphan', '') XLuaCreateCommand('a/horn', '')\n\
        create_dataref('a/fixed', 'number')\n\
        create_command('a/guarded', '', function() end)\n\
        create_command('a/broken', '', function() error('no such bus') end)";
    let parts = [
        button("a/orphan"),
        button("a/nowhere"),
        part("a/fixed", "toggle hand 1 0 a/fixed"),
        part("a/absent", "toggle hand 1 0 a/absent"),
        button("a/broken"),
        button("AviTab/Home"),
        button("a/guarded"),
        button("sim/GPS/g430n1_menu"),
        button("a/horn"),
        part("none", "noop"),
    ];
    let folder = aircraft(&parts, script);
    folder.file("plane/fmod/P.snd", "BEGIN_SOUND_ATTACHMENT\nEVENT_CMND_DOWN a/horn\n");
    let controls = controls(&folder);
    let verdicts: Vec<_> =
        controls.iter().map(|control| control["verdict"].as_str().unwrap()).collect();
    assert_eq!(
        verdicts.join(" "),
        "dead dead dead dead fails unverified no_effect_seen left_to_simulator left_to_simulator passive"
    );
    assert!(controls.iter().all(|control| control["moves"] == false));

    let text = folder.run("wiring plane/P.acf");
    assert!(text.status == 1 && text.out.starts_with("Dead controls (4)"), "{text:?}");
    assert!(text.out.contains("m.lua:4: no such bus"), "{text:?}");
    folder.file("plane/plugins/systems/64/lin.xpl", "");
    assert_eq!(self::controls(&folder)[1]["verdict"], "unverified");
}

#[test]
fn a_control_that_needs_power_or_is_at_its_end_is_tried_again() {
    let script = "running = find_dataref('sim/flightmodel/engine/ENGN_running[0]')\n\
        lamp = create_dataref('a/lamp', 'number')\n\
        create_command('a/test', '', function() lamp = running end)\n\
        dial = create_dataref('a/dial', 'number') dial = 1\n\
        create_command('a/up', '', function() dial = 1 end) create_command('a/down', '', function() dial = 0 end)";
    let parts = [
        part("a/lamp", "command hand a/test Test"),
        part("a/dial", "command_knob hand a/up a/down Dial"),
    ];
    let folder = aircraft(&parts, script);
    let [lamp, dial] = &controls(&folder)[..] else { panic!() };
    assert_eq!((&lamp["moves"], &lamp["state"]), (&json!(true), &json!("flying")));
    assert_eq!((&dial["moves"], &dial["state"]), (&json!(true), &json!("parked")));
    let parked =
        folder.run("wiring plane/P.acf --state parked --control test --format json").json();
    assert_eq!(parked["controls"].as_array().unwrap().len(), 1);
    assert_eq!(parked["controls"][0]["verdict"], "no_effect_seen");
}

#[test]
fn controls_that_share_a_start_are_not_blamed_for_each_other() {
    let folder = Folder::new();
    let parts: Vec<_> = (0..80)
        .map(|n| part(&format!("a/lamp{n}"), &format!("toggle hand 1 0 a/switch{n}")))
        .collect();
    // Every third lamp latches, so that putting its switch back does not restore it.
    let script = "local switches, lamps = {}, {}\n\
        for n = 0, 79 do switches[n], lamps[n] = createGlobalPropertyi('a/switch' .. n), createGlobalPropertyi('a/lamp' .. n) end\n\
        function update() for _ = 1, 25 do for n = 0, 79 do\n\
          set(lamps[n], math.max(get(switches[n]), n % 3 == 0 and get(lamps[n]) or 0))\n\
        end end end";
    folder
        .aircraft(&parts.join("; "), &[])
        .file("plane/plugins/sasl/data/modules/main.lua", script);
    let report = folder.run("wiring plane/P.acf --format json").json();
    assert!(report["quiet_seconds"].as_f64().unwrap() < 5.0);
    for (n, control) in report["controls"].as_array().unwrap().iter().enumerate() {
        assert_eq!(control["changes"], json!([format!("a/switch{n}"), format!("a/lamp{n}")]));
    }
}

#[test]
fn written_tests_pass_until_a_handler_changes() {
    let script = "horn, text = create_dataref('a/horn', 'number'), create_dataref('a/text', 'string')\n\
        lever = create_dataref('a/lever', 'number', function() text = 'say \"on\"\\n' end)\n\
        create_command('a/honk', '', function(phase) horn = phase < 2 and 1 or 0 end)";
    let parts = [
        part("a/horn", "command hand a/honk \"Same\" \\ name"),
        part("a/lever", "drag_axis hand 0 1 0 0 1 a/lever \"Same\" \\ name"),
    ];
    let folder = aircraft(&parts, script);
    folder.file("tests/keep", "");
    let line = "wiring plane/P.acf --write-tests tests/a.test.toml";
    folder.run(line).assert_tells(0, "saved 2 tests");
    folder.run(line).assert_tells(2, "add --force");
    assert!(folder.run("test tests").out.contains("2 passed, 0 failed"));
    folder.module("m", script.replace("phase < 2", "false"));
    let result = folder.run("test tests");
    assert!(
        result.out.contains("a/horn = 1") && result.out.contains("1 passed, 1 failed"),
        "{result:?}"
    );
}

#[test]
fn csv_has_a_row_for_each_control_and_no_formula() {
    let folder = aircraft(&[part("none", "command hand a/x =1+1")], "");
    let csv = folder.run("wiring plane/P.acf --format csv").out;
    let rows: Vec<_> = csv.lines().collect();
    assert!(
        rows.len() == 2 && rows[1].starts_with("objects/a.obj,12,command,'=1+1,a/x,dead,"),
        "{csv}"
    );
    folder.run("wiring plane/objects/a.obj").assert_tells(2, "name its .acf");
}

#[test]
fn a_missing_command_suggests_one_that_no_control_fires() {
    let folder = Folder::new();
    let controls = "ATTR_manip_command hand acme/fuse_tog Fuse; TRIS 0 3; \
        ATTR_manip_command hand acme/pump_1 One; TRIS 0 3; ATTR_manip_command hand acme/pump_2 Two; TRIS 0 3";
    folder.aircraft(controls, &[]).module(
        "m",
        "for _, name in ipairs { 'acme/fuse_toggle', 'acme/pump_1' } do create_command(name, '', print) end",
    );
    let report = folder.run("wiring plane/P.acf").out;
    assert!(report.contains("`acme/fuse_tog` (did you mean `acme/fuse_toggle`?)"), "{report}");
    assert_eq!(report.matches("did you mean").count(), 1, "{report}");
}

#[test]
fn a_module_that_fails_to_load_leaves_the_others_to_be_traced() {
    let script = "door = create_dataref('a/door', 'number')\n\
        create_command('a/open', '', function() door = 1 end)";
    let folder = aircraft(&[part("a/door", "command hand a/open Door")], script);
    folder.module("broken", "error('at once')");
    assert_eq!(controls(&folder)[0]["verdict"], "works");
}
