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
    assert_eq!(
        (&control["verdict"], &control["handlers"]),
        (&json!("moves_only_itself"), &json!([at(2)]))
    );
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
        "dead dead dead dead fails unverified no_effect_seen left_to_simulator sound_only passive"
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
fn a_control_works_after_its_guard_and_so_does_the_guard() {
    let script = "guard, spent = create_dataref('a/guard', 'number', print), create_dataref('a/spent', 'number')\n\
        create_dataref('a/visor', 'number', print)\n\
        create_command('a/fire', '', function() if guard == 1 then spent = 1 end end)";
    let parts = [
        part("a/visor", "toggle hand 1 0 a/visor Visor"),
        part("a/guard", "toggle hand 1 0 a/guard Guard"),
        part("none", "command hand a/fire Fire"),
        part("a/spent", "none"),
    ];
    let [visor, guard, fire] = &controls(&aircraft(&parts, script))[..] else { panic!() };
    assert_eq!(visor["verdict"], "moves_only_itself");
    assert_eq!(
        (&guard["verdict"], &guard["reason"]),
        (&json!("works"), &json!("`Fire` acts only after it"))
    );
    assert_eq!((&fire["verdict"], &fire["after"]), (&json!("works"), &json!(["click Guard"])));
}

#[test]
fn a_setup_is_found_through_a_local_variable_and_may_need_a_setup_itself() {
    let script = "local is_armed, is_ready = false, false spent = create_dataref('a/spent', 'number')\n\
        create_command('x/arm', '', function() is_armed, lamp = true, 1 end)\n\
        lamp, lit = create_dataref('a/lamp', 'number'), create_dataref('a/lit', 'number')\n\
        create_command('m/ready', '', function() if is_armed then is_ready, lit = true, 1 end end)\n\
        create_command('a/fire', '', function() if is_ready then spent = 1 end end)";
    let parts = [button("a/fire"), button("m/ready"), button("x/arm"), part("a/spent", "none")];
    let fire = &controls(&aircraft(&parts, script))[0];
    assert_eq!(
        (&fire["verdict"], &fire["after"]),
        (&json!("works"), &json!(["click x arm", "click m ready"]))
    );
}

#[test]
fn a_switch_that_only_clicks_is_not_saved_by_the_guard_that_puts_it_back() {
    let script = "local guard = createGlobalPropertyi('a/guard')
        local switch = createGlobalPropertyi('a/switch')
        local last = 0
        function update()
            if get(switch) ~= last then playSample(1) end
            last = get(switch)
            if get(guard) == 0 then set(switch, 0) end
        end";
    let folder = aircraft(
        &["a/guard", "a/switch"].map(|name| part("none", &format!("toggle hand 1 0 {name}"))),
        "",
    );
    folder.file("plane/plugins/sasl/data/modules/main.lua", script);
    let [guard, switch] = &controls(&folder)[..] else { panic!() };
    assert_eq!([&guard["verdict"], &switch["verdict"]], ["works", "sound_only"]);
}

#[test]
fn a_late_effect_is_blamed_on_the_right_one_of_the_switches_that_wait_together() {
    let parts = ["a/first", "a/second", "a/third"]
        .map(|name| part(name, &format!("toggle hand 1 0 {name}")));
    let folder = aircraft(&parts, "");
    for (name, seconds) in [("first", 99), ("second", 3), ("third", 99)] {
        folder.module(name, format!(
            "on, hot = create_dataref('a/{name}', 'number', function() end), create_dataref('a/{name}_hot', 'number') local time = 0\n\
            function after_physics() time = time + on * SIM_PERIOD if time > {seconds} then hot = 1 end end"
        ));
    }
    let verdicts =
        Vec::from_iter(controls(&folder).iter().map(|control| control["verdict"].clone()));
    assert_eq!(verdicts, ["no_effect_seen", "works", "no_effect_seen"]);
}

#[test]
fn a_knob_whose_script_ignores_a_jump_works_and_a_noisy_needle_counts() {
    let script = "knob, needle = create_dataref('a/knob', 'number', function() end), create_dataref('a/needle', 'number')\n\
        local last, course = 0, 0\n\
        function after_physics()\n\
            if math.abs(knob - last) < 10 then course = course + knob - last end\n\
            last, needle = knob, course + math.random()\n\
        end";
    let parts = [part("a/knob", "drag_axis hand 0 1 0 -360 720 a/knob"), part("a/needle", "none")];
    assert_eq!(controls(&aircraft(&parts, script))[0]["verdict"], "works");
}

#[test]
fn a_toggle_in_every_phase_is_unreliable_but_a_trim_that_runs_while_held_is_not() {
    let script = "lamp, trim = create_dataref('a/lamp', 'number'), create_dataref('a/trim', 'number')\n\
        create_command('a/flip', '', function() lamp = 1 - lamp end)\n\
        create_command('a/run', '', function() trim = trim + 0.1 end)";
    let folder = aircraft(
        &[part("a/trim", "command hand a/flip"), part("a/lamp", "command hand a/run")],
        script,
    );
    let [flip, run] = &controls(&folder)[..] else { panic!() };
    assert_eq!([&flip["verdict"], &run["verdict"]], ["unreliable", "works"]);
    assert_eq!(folder.run("wiring plane/P.acf").status, 1);
}

#[test]
fn a_control_that_fails_is_saved_as_a_test_that_fails_until_it_is_mended() {
    let script = "x = create_dataref('a/x', 'number')\n\
        create_command('a/go', '', function() x = 1 pages.first() end)";
    let folder = aircraft(&[button("a/go")], script);
    folder.run("wiring plane/P.acf --write-tests seen.test.toml");
    assert!(folder.run("test seen.test.toml").out.contains("pages"));
    folder.module("m", script.replace("x = 1 pages.first()", "x = 2"));
    assert_eq!(folder.run("test seen.test.toml").status, 0);
}

#[test]
fn exploring_finds_an_error_that_takes_three_presses_and_saves_just_those() {
    let script = "local page = 1 create_command('a/idle', '', function() end)\n\
        create_command('a/next', '', function(phase) if phase == 0 then page = page % 4 + 1 end end)\n\
        function after_physics() if page == 4 then error('no such page') end end";
    let folder = aircraft(&[button("a/next"), button("a/idle")], script);
    let result = folder.run("wiring plane/P.acf --format json --write-tests seen.test.toml");
    let steps = result.json()["script_errors"][0]["flight"]["steps"].to_string();
    assert_eq!(
        (result.status, steps.matches("a next").count(), steps.matches("a idle").count()),
        (1, 3, 0),
        "{steps}"
    );
    assert!(folder.run("test seen.test.toml").out.contains("no such page"));
    folder.module("m", script.replace("page == 4", "page == 5"));
    assert_eq!(folder.run("test seen.test.toml").status, 0);
}

#[test]
fn exploring_finds_each_way_in_which_a_value_goes_wrong_and_saves_a_test_until_it_is_mended() {
    let each_frame =
        |line: &str| format!("function after_physics() if presses >= 2 then {line} end end");
    for (fault, wrong, right, presses) in [
        ("not_a_number", each_frame("x = 0 / 0 echo = x"), each_frame("x = 0"), 2),
        ("unbounded", each_frame("echo = echo * 3 + 1"), each_frame("echo = 1"), 2),
        (
            "swings",
            each_frame("echo = echo + (1 - echo) * 40 * SIM_PERIOD"),
            each_frame("echo = 1"),
            2,
        ),
        ("past_keys", each_frame("x = presses"), each_frame("x = 1"), 3),
        (
            "not_a_number",
            "function flight_start() x = flown and 0 / 0 or 0 flown = true end".into(),
            String::new(),
            0,
        ),
    ] {
        let start = "echo, x = create_dataref('a/echo', 'number'), create_dataref('a/x', 'number') presses, flown = 0, false\n\
            create_command('a/next', '', function(phase) if phase == 0 then presses = presses + 1 end end)\n";
        let folder =
            aircraft(&[part("a/x", "command hand a/next Next")], &format!("{start}{wrong}"));
        let report =
            folder.run("wiring plane/P.acf --format json --write-tests seen.test.toml").json();
        let [value] = &report["bad_values"].as_array().unwrap()[..] else {
            panic!("{wrong}: {report}")
        };
        let steps = value["flight"]["steps"].to_string();
        assert_eq!((&value["fault"], &value["by"]["line"]), (&json!(fault), &json!(3)), "{value}");
        assert_eq!(steps.matches("click").count(), presses, "{value}");
        assert_eq!(value["name"], if wrong.contains(" x = ") { "a/x" } else { "a/echo" });
        assert_eq!(folder.run("test seen.test.toml").status, 1, "{wrong}");
        folder.module("m", format!("{start}{right}"));
        assert_eq!(folder.run("test seen.test.toml").status, 0, "{right}");
    }
}

#[test]
fn exploring_finds_the_errors_that_need_a_failure_a_pause_or_a_slow_timer_in_few_steps() {
    for (script, cause) in [
        (
            "f = find_dataref('sim/operation/failures/rel_genera0') function after_physics() if f == 6 then oops() end end",
            "rel_genera0",
        ),
        (
            "paused = find_dataref('sim/time/paused') function go() if paused == 1 then oops() end end",
            "paused",
        ),
        ("function go() run_after_time(function() oops() end, 30) end", "click"),
    ] {
        let folder = aircraft(
            &[button("a/go")],
            &format!("{script} create_command('a/go', '', go or function() end)"),
        );
        let report = folder.run("wiring plane/P.acf --format json").json();
        let steps = &report["script_errors"][0]["flight"]["steps"];
        assert!(
            steps.to_string().contains(cause) && steps.as_array().unwrap().len() <= 8,
            "{script}: {steps}"
        );
    }
}

#[test]
fn a_new_flight_puts_the_switches_into_its_state() {
    let steps = "{ new_flight = 'cold' }, { frames = 2 }, { expect = { 'sim/cockpit2/electrical/bus_volts[0]' = 0 } },
        { new_flight = 'parked' }, { frames = 2 }, { expect = { 'sim/cockpit2/electrical/bus_volts[0]' = { min = 20 } } }";
    aircraft(&[], "").assert_passes("state = 'flying'", steps);
}

#[test]
fn a_switch_that_a_particle_system_reads_does_not_move_only_itself() {
    let parts = ["PARTICLE_SYSTEM smoke.pss".into(), part("a/smoke", "toggle hand 1 0 a/smoke")];
    let folder = aircraft(&parts, "create_dataref('a/smoke', 'number', function() end)");
    assert_eq!(controls(&folder)[0]["verdict"], "moves_only_itself");
    folder.file("plane/objects/smoke.pss", "A\n1000\nPARTICLE_SYSTEM\n DREF a/smoke\n");
    assert_eq!(
        controls(&folder)[0]["reason"],
        "objects/smoke.pss:4 depends on it, but nothing came of that"
    );
}

#[test]
fn a_flag_that_is_toggled_in_each_frame_and_a_part_that_stops_at_its_key_are_no_faults() {
    let script = "flag, x = create_dataref('a/flag', 'number'), create_dataref('a/x', 'number')\n\
        function after_physics() flag, x = 1 - flag, x + 1 end";
    let stops = "ANIM_begin; ANIM_rotate_begin 0 0 1 a/x; ANIM_rotate_key 0 0; ANIM_rotate_key 1 90; \
        ANIM_rotate_key 2 90; ANIM_rotate_end; TRIS 0 3; ANIM_end";
    let result = aircraft(&[stops.into()], script).run("wiring plane/P.acf --format json --strict");
    assert_eq!((result.status, &result.json()["bad_values"]), (0, &json!([])));
}

#[test]
fn controls_are_tried_after_a_sequence_that_the_user_names() {
    let script = "code, door = create_dataref('a/code', 'number', print), create_dataref('a/door', 'number')\n\
        create_command('a/open', '', function() if code == 42 then door = 1 end end)";
    let folder = aircraft(&[button("a/open"), part("a/door", "none")], script);
    let sequences =
        "unlock = [{ write = { 'a/code' = 42 } }]\nwrong = [{ expect = { 'a/code' = 1 } }]";
    folder.file(
        "list.test.toml",
        format!("object = 'plane/P.acf'\ntest = []\n[sequence]\n{sequences}"),
    );
    assert_eq!(controls(&folder)[0]["verdict"], "no_effect_seen");
    let after = |name: &str| {
        folder.run(&format!("wiring plane/P.acf --format json --after list.test.toml {name}"))
    };
    assert_eq!(after("unlock").json()["controls"][0]["verdict"], "works");
    after("wrong").assert_tells(1, "expected a/code = 1, but got 0");
    after("unlok").assert_tells(2, "did you mean `unlock`");
}

#[test]
fn a_baseline_accepts_the_faults_of_a_folder_and_keeps_those_of_check() {
    let folder = aircraft(&[button("a/old")], "");
    folder.file("plane/Q.acf", folder.read("plane/P.acf"));
    let github = folder.run("wiring . --format github");
    assert!(
        github.status == 1 && github.out.contains("line=12,col=1,title=wiring/dead::`a old`"),
        "{github:?}"
    );
    assert_eq!(
        folder.run("wiring . --format json").json()["aircraft"].as_array().unwrap().len(),
        2
    );
    assert_eq!(
        folder.run("wiring . --format sarif").json()["runs"][0]["results"][0]["ruleId"],
        "wiring/dead"
    );

    folder.run("check plane --scripts --write-baseline known.json");
    assert_eq!(folder.run("wiring . --write-baseline known.json").status, 0);
    assert!(String::from_utf8_lossy(&folder.read("known.json")).contains("unhandled-command"));
    assert_eq!(folder.run("wiring . --baseline known.json").status, 0);
    folder.aircraft(&[button("a/new"), button("a/old")].join("; "), &["_obja/0/_obj_flags 2048"]);
    let result = folder.run("wiring plane/P.acf --baseline known.json --format concise");
    assert!(
        result.status == 1 && result.out.contains("a/new") && !result.out.contains("a/old"),
        "{result:?}"
    );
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
    assert_eq!(controls(&folder)[0]["moves"], true);
}
