//! XLua 2.0 scripts, which call the plugin SDK.

use crate::folder::Folder;

const SCRIPTS: &str = "scripts = true";

/// `start` is the body of `XPluginStart`. It may `publish` a float, and `say` what `t/log` then holds.
fn script(start: &str) -> String {
    format!(
        "--[[ XLua 2.0 ]]
        require('XPLMDataAccess')
        local log = ''
        local function say(text) log = log .. tostring(text) .. ' ' end
        local function publish(name, get, set)
            return XPLMRegisterDataAccessor(name, XPLMDataTypeID.xplmType_Float, set ~= nil, nil, nil, get, set)
        end
        local function read_log(_, bytes, offset, count)
            if bytes == nil then return #log end
            for index = 1, count do bytes[index] = log:byte(offset + index) end
            return count
        end
        function XPluginStart()
            XPLMRegisterDataAccessor('t/log', XPLMDataTypeID.xplmType_Data, false, {}read_log)
            {start}
            return true
        end
        function XPluginEnable() return true end
        function XPluginDisable() end",
        "nil, ".repeat(10)
    )
}

fn with(start: &str) -> Folder {
    let folder = Folder::new();
    folder.xplane("xp").aircraft("TRIS 0 3", &[]).module("m", script(start));
    folder
}

#[track_caller]
fn assert_says(start: &str, steps: &str, expected: &str) {
    with(start)
        .assert_passes(SCRIPTS, &format!("{steps} {{ expect = {{ 't/log' = '{expected} ' }} }}"));
}

#[test]
fn a_setter_hears_writes_and_a_second_registration_is_ignored() {
    let folder = with(
        "local value = 1
        publish('t/x', function() return value end, function(_, new) value = new * 2 end)
        publish('t/x', function() return 99 end)",
    );
    let steps = "{ expect = { 't/x' = 1 } }, { write = { 't/x' = 4 } }, { expect = { 't/x' = 8 } }";
    folder.assert_passes(SCRIPTS, steps);
}

#[test]
fn the_simulators_datarefs_keep_their_types_and_their_access() {
    let start = "local beacon = XPLMFindDataRef('sim/cockpit2/switches/beacon_on')
        XPLMSetDatai(beacon, 1) say(XPLMGetDatai(beacon)) say(XPLMGetDataf(beacon))
        local gear, values = XPLMFindDataRef('sim/flightmodel2/gear/deploy_ratio'), {}
        XPLMSetDatavf(gear, { 0.5 }, 0, 1)
        say(XPLMCanWriteDataRef(gear)) say(XPLMGetDatavf(gear, nil, 0, 0)) say(XPLMGetDatavf(gear, values, 0, 2)) say(values[1])
        say(XPLMFindDataRef('nobody/x'))";
    assert_says(start, "", "1 0 false 10 2 1 nil");
    with(start)
        .run("eval plane/P.acf --scripts --xplane xp")
        .assert_tells(0, "whose type needs `XPLMGetDatai`");
}

#[test]
fn the_latest_handler_runs_first_and_unregistering_needs_every_argument() {
    let start = "local command = XPLMCreateCommand('t/go', '')
        local function handle(_, phase, name) if phase == 0 then say(name) end return name ~= 'b' end
        for _, name in ipairs({ 'a', 'b', 'c', 'd' }) do XPLMRegisterCommandHandler(command, handle, true, name) end
        XPLMUnregisterCommandHandler(command, handle, true, 'd')
        XPLMUnregisterCommandHandler(command, handle, false, 'c')";
    assert_says(start, "{ press = 't/go' },", "c b");
}

#[test]
fn a_flight_loop_is_due_in_seconds_or_in_frames_until_it_gives_0() {
    let start = "local waits = { 0.5, -3, 0 }
        local function loop() say(XPLMGetCycleNumber()) return table.remove(waits, 1) end
        XPLMScheduleFlightLoop(XPLMCreateFlightLoop({ phase = 1, callbackFunc = loop }), -1, true)";
    assert_says(start, "{ seconds = 2 },", "1 31 34");
}

#[test]
fn shared_data_tells_those_who_share_it() {
    let start = "say(XPLMShareData('t/shared', 1, function(name) say(name) end, 'changed'))
        say(XPLMShareData('t/shared', 2, nil, nil))";
    assert_says(start, "{ write = { 't/shared' = 3 } },", "true false changed");
}

#[test]
fn a_pretended_function_is_named_once() {
    let outcome = with("XPLMSpeakString('a')\nXPLMSpeakString('b')")
        .run("run plane/P.acf --scripts --seconds 1");
    assert_eq!(
        outcome.err.matches("`XPLMSpeakString` is only pretended").count(),
        1,
        "{outcome:?}"
    );
}

#[test]
fn a_script_that_refuses_to_start_is_an_error() {
    let outcome = with("do return false end").run("eval plane/P.acf --scripts");
    outcome.assert_tells(1, "`XPluginStart` of `xlua/m` does not return `true`");
}

#[test]
fn check_knows_the_names_of_the_sdk_and_what_a_script_publishes() {
    let folder =
        with("say(publish) XPLMRegisterDataAccessor('t/x', 2, false) XPLMFindDataref('t/x')");
    folder.aircraft("ANIM_begin; ANIM_trans 0 0 0 1 0 0 0 1 t/x; TRIS 0 3; ANIM_end", &[]);
    let report = folder.run("check plane --select lua,datarefs --format json").json();
    let [finding] = &report["diagnostics"].as_array().unwrap()[..] else { panic!("{report}") };
    assert_eq!(finding["rule"], "undefined-global");
    assert!(finding["help"].as_str().unwrap().contains("`XPLMFindDataRef`"), "{finding}");
}
