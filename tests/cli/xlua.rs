//! XLua's interface, as scripts use it.

use std::net::UdpSocket;

use objanim::scene::{Playback, Scene, Startup};

use crate::folder::{Folder, own, run};

const SCRIPTS: &str = "scripts = true\nstate = 'zero'\nfps = 4";
const LOG: &str = "log = create_dataref('t/log', 'string') function say(s) log = log .. s end\n";

fn with(script: &str) -> Folder {
    let folder = Folder::new();
    folder.xplane("xp").aircraft("TRIS 0 3", &[]).module("m", format!("{LOG}{script}"));
    folder
}

#[test]
fn callbacks_run_in_the_order_of_a_frame() {
    let script = "function aircraft_load() say 'L' end
        function flight_start() say 'S' run_at_interval(function() say 't' end, 0.25) end
        function before_physics() say 'b' end
        function after_physics() say(SIM_PERIOD) end
        create_command('t/c', '', function(phase, seconds) say('<' .. phase .. ' ' .. seconds .. '>') end)";
    with(script).assert_passes(
        SCRIPTS,
        "{ begin = 't/c' }, { frames = 1 }, { end = 't/c' }, { end = 't/c' },
         { expect = { 't/log' = 'LS<0 0><1 0.25>tb0.25<2 0.25>' } }",
    );
}

#[test]
fn timers_fire_newest_first_and_once_a_frame() {
    let script = "function a() say 'a' end
        function b() say 'b' run_after_time(b, 0) end
        function c() say 'c' stop_timer(c) end
        run_timer(a, 0.5, 0.1) run_after_time(b, 0.5) run_at_interval(c, 0.75)
        say(get_timer_remaining(a) .. tostring(get_timer_remaining(print)))
        function after_physics() say(is_timer_scheduled(c) and '+' or get_timer_remaining(c)) end";
    with(script)
        .assert_passes(SCRIPTS, "{ frames = 4 }, { expect = { 't/log' = '0.5false+ba+ca-1a-1' } }");
}

#[test]
fn a_wrap_goes_round_the_simulators_action_and_a_replacement_stops_it() {
    let wrap = "on = find_dataref('sim/cockpit2/switches/beacon_on')
        local function tell(phase) if phase == 0 then say(on) end end
        wrap_command('sim/lights/beacon_lights_toggle', tell, tell)\n";
    let press = |log| {
        format!(
            "{{ press = 'sim/lights/beacon_lights_toggle' }}, {{ expect = {{ 't/log' = '{log}' }} }}"
        )
    };
    with(wrap).assert_passes(SCRIPTS, &press("01"));
    let replace = "replace_command('sim/lights/beacon_lights_toggle', function(phase) say 'r' end)";
    with(&format!("{wrap}{replace}")).assert_passes(SCRIPTS, &press("0rr"));
}

#[test]
fn an_owner_hears_of_changes_by_outsiders_only() {
    let script = "x = create_dataref('t/x', 'array[2]', function() say(x[1]) end)
        element = find_dataref('t/x[1]')
        function flight_start() x[1] = 5 element = 6 element = 6 say(x.len .. x[7]) end";
    with(script).assert_passes(
        SCRIPTS,
        "{ write = { 't/x[1]' = 7 } }, { write = { 't/log' = 'lost' } }, { expect = { 't/log' = '6207', 't/x' = [0, 7] } }",
    );
}

#[test]
fn xtlua_creates_in_its_first_stage_and_works_in_its_second() {
    let folder = Folder::new();
    folder.aircraft("TRIS 0 3", &[]);
    let first = "x = wrap_dref_any(XLuaCreateDataRef('t/x', 'number', 'yes', nil), 'number') XLuaCreateCommand('t/c', '')";
    let second = "x = find_dataref('t/x') nobody = find_dataref('no/body')
        XlLuaReplaceCommand(XTLuaFindCommand('t/c'), function() nobody = 1 x = x + 1 end)";
    folder
        .file("plane/plugins/xtlua/init/scripts/m/m.lua", first)
        .file("plane/plugins/xtlua/scripts/m/m.lua", second);
    folder.assert_passes(SCRIPTS, "{ press = 't/c' }, { expect = { 't/x' = 2 } }");
}

#[test]
fn luajits_dialect_is_accepted() {
    let script = "local größe, c = 2, 0
        for i = 1, 4 do if i % 2 == 0 then goto next end c = c + i; ::next::; end
        say(('%s %s %s %d'):format(größe * c, nil, 0.1 + 0.2, 2.7) .. math.mod(7, 4) .. bit.bnot(0) .. table.getn({1}))
        say(bit.lshift(1, 33) .. bit.tohex(255, 2) .. string.rep('a', 2, ','))";
    for line_end in ["\n", "\r\n", "\r"] {
        let folder = with("");
        folder.module("m", format!("\u{feff}-- a comment\n{LOG}{script}").replace('\n', line_end));
        folder.assert_passes(SCRIPTS, "{ expect = { 't/log' = '8 nil 0.3 23-112ffa,a' } }");
    }
}

#[test]
fn an_error_is_told_once_with_its_line_and_a_count() {
    for (script, told) in [
        (
            "function after_physics()\nreturn nil + 1 end",
            "m.lua:3: attempt to perform arithmetic on a nil value, from `nil` (60 times)",
        ),
        (
            "x = find_dataref('no/body')\nx = 1",
            "m.lua:3: `no/body` cannot be written, since nobody owns it",
        ),
        ("\ncreate_dataref('t/log', 'number')", "m.lua:3: xlua/m cannot publish `t/log`"),
        ("t = {}\nprint(t.x)", "m.lua:3: the key `x` is absent"),
        ("\nwrap_command('no/body', print, print)", "m.lua:3: there is no command `no/body`"),
        ("\nif then", "m.lua:3: unexpected symbol near 'then'"),
        (
            "function after_physics()\nerror({}) end",
            "m.lua:3: `error` was given a table rather than a message (60 times)",
        ),
        ("\nerror('tank: 5: empty', 0)", "m.lua:3: tank: 5: empty"),
        ("\nerror('gear:2', 0)", "m.lua:3: gear:2"),
        ("local x = find_dataref('sim/a/b')\nprint(x[0])", "give --xplane"),
        ("dofile('part.lua')", "part.lua:2: from a part"),
        ("x = find_dataref('sim/a/b')\nprint(x[0])", "give --xplane"),
    ] {
        let folder = with(script);
        let outcome = folder
            .file("plane/plugins/xlua/scripts/m/part.lua", "\nerror('from a part')")
            .run("eval plane/P.acf --scripts");
        outcome.assert_tells(1, told);
        assert_eq!(outcome.err.lines().count(), 1, "{outcome:?}");
    }
}

#[test]
fn an_error_at_the_top_level_stops_the_module_and_keeps_its_datarefs() {
    let folder = with("say 'kept' function flight_start() say '!' end error('broken')");
    let steps = "{ expect = { 't/log' = 'kept' } }";
    assert!(
        matches!(&folder.failures(SCRIPTS, steps)[..], [only] if only.ends_with("m.lua:2: broken"))
    );
    folder.assert_passes("scripts = true\nscript_errors = 'allow'", steps);
}

#[test]
fn names_that_the_simulator_or_a_compiled_plugin_may_own_are_created() {
    let folder = with(
        "a = find_dataref('sim/new') b = find_dataref('other/x') function flight_start() a = 1 b = 2 say(a + b) end",
    );
    folder
        .run("eval plane/P.acf --scripts --xplane xp")
        .assert_tells(1, "`other/x` cannot be written");
    folder
        .file("plane/plugins/other/64/lin.xpl", "")
        .assert_passes(SCRIPTS, "{ expect = { 't/log' = '3' } }");
    folder
        .run("eval plane/P.acf --scripts --xplane xp")
        .assert_tells(0, "`sim/new`, so it was created at 0");
}

#[test]
fn scripts_run_only_when_asked_and_a_still_is_taken_after_a_second() {
    let folder = Folder::new();
    folder.aircraft("ANIM_trans 0 0 0 1 0 0 0 1 t/x; TRIS 0 3", &[]);
    folder.module(
        "m",
        "x = create_dataref('t/x', 'number') function after_physics() x = x + SIM_PERIOD end",
    );
    let x = |flags: &str| {
        let json = folder.run(&format!("eval plane/P.acf --format json{flags}")).json();
        (json["draws"][0]["matrix"][12].as_f64().unwrap() * 1000.0).round()
    };
    assert_eq!(
        ["", " --scripts", " --scripts --time 2.5", " --scripts --set t/x=9"].map(x),
        [0.0, 1000.0, 2500.0, 9000.0]
    );
    let info = folder.run("info plane/P.acf --scripts --format json").json();
    assert_eq!(
        [&info["scripts"]["datarefs"][0]["name"], &info["scripts"]["datarefs"][0]["owner"]],
        ["t/x", "xlua/m"]
    );
    let column = folder
        .run("run plane/P.acf --scripts --seconds 1 --fps 2 --format csv --dataref t/x")
        .column(1);
    assert_eq!(column, [0.0, 0.5, 1.0]);

    folder.file("plane/objanim.toml", "scripts = true");
    assert_eq!(["", " --no-scripts"].map(x), [1000.0, 0.0]);
    folder.run("eval plane/objects/a.obj --scripts").assert_tells(2, "name its .acf");
}

#[test]
fn another_program_operates_the_running_aircraft() {
    let mut playback =
        Playback::new(Scene::open(own("trainer/Trainer.acf"), &Default::default()).unwrap());
    let mut startup = Startup::default();
    startup.scripts = true;
    startup.values.push(("sim/flightmodel/failures/onground_any".into(), 0.0.into()));
    playback.start(&startup).unwrap();
    let address = playback.listen(([127, 0, 0, 1], 0).into()).unwrap();
    let socket = UdpSocket::bind("127.0.0.1:0").unwrap();
    let mut write = [&b"DREF\0"[..], &1f32.to_le_bytes(), b"trainer/canopy/handle"].concat();
    write.resize(509, 0);
    for packet in [&write[..], b"CMND\0trainer/beacon_toggle"] {
        socket.send_to(packet, address).unwrap();
    }
    for frame in 1..1000 {
        playback.wait_until(std::time::Instant::now() + std::time::Duration::from_millis(5));
        playback.step(f64::from(frame) / 60.0).unwrap();
        if playback.read("trainer/switches/beacon") == 1.0.into() {
            break;
        }
    }
    assert_eq!(playback.read("trainer/switches/beacon"), 1.0.into());
    // The script heard of the write and undid it, which it could not do to an override.
    assert_eq!(startup.log.take_printed(), ["trainer: The canopy is locked in flight."]);
    assert_eq!(playback.read("trainer/canopy/handle"), 0.0.into());
}

#[test]
fn the_samples_tests_pass() {
    assert!(run("test objs/trainer").out.contains("13 passed, 0 failed"));
}

#[test]
fn a_dataref_that_was_read_before_is_never_stale() {
    let script = "n = create_dataref('t/n', 'number', function() end) twin = find_dataref('t/n')
        list = create_dataref('t/list', 'array[2]', function() end) second = find_dataref('t/list[1]')
        function show() for _ = 1, 3 do last = n .. twin .. list[1] .. second end say(last .. ' ') end
        function after_physics()
            show() n = 1 list[1] = 1 show() find_command('t/double'):once() show()
            twin = 1 second = 3 show()
        end";
    let folder = with(script);
    folder.module(
        "z",
        "n = find_dataref('t/n') list = find_dataref('t/list')
        create_command('t/double', '', function(phase)
            if phase == 0 then n = 2 * n list[1] = 2 * list[1] end
        end)",
    );
    folder.assert_passes(
        SCRIPTS,
        "{ frames = 1 }, { write = { 't/n' = 5, 't/list[1]' = 6 } }, { frames = 1 },
         { expect = { 't/log' = '0000 1111 2222 1133 5566 1111 2222 1133 ' } }",
    );
}
