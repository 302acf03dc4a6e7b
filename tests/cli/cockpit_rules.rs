//! The rules about scripts, controls and an aircraft's other files, beyond their own examples.

use crate::folder::Folder;

/// Each finding of these rules as `severity path:line`.
fn found(folder: &Folder, rules: &str) -> Vec<String> {
    let report = folder
        .xplane("xp")
        .run(&format!("check plane --scripts --xplane xp --format json --select {rules}"))
        .json();
    let findings = report["diagnostics"].as_array().unwrap().iter();
    let file = |path: &str| path.rsplit(['/', '\\']).next().unwrap().to_owned();
    findings
        .map(|finding| {
            format!(
                "{} {}:{}",
                finding["severity"].as_str().unwrap(),
                file(finding["path"].as_str().unwrap()),
                finding["line"]
            )
        })
        .collect()
}

const WIPERS: &str =
    "ATTR_light_level 0 1 acme/lamp; ATTR_manip_command hand acme/wipers Wipers; TRIS 0 3";
const UNCONNECTED: &str = "unhandled-command,unpublished-dataref";

#[test]
fn only_what_was_not_run_can_excuse_a_name() {
    let folder = Folder::new();
    folder.aircraft(WIPERS, &[]);
    let sasl = |name: &str, source: &str| {
        folder.file(&format!("plane/plugins/sasl/data/modules/{name}.lua"), source)
    };
    sasl("main", "createCommand('acme/wipers') components = { gps {} }");
    sasl("gps", "error('no data')");
    assert_eq!(found(&folder, UNCONNECTED), ["warning a.obj:10", "warning a.obj:11"]);

    sasl("gps", "error('no data') components = { child {} }");
    sasl("child", "createGlobalPropertyf('acme/lamp')");
    assert_eq!(found(&folder, UNCONNECTED), ["note a.obj:10", "warning a.obj:11"]);

    folder.module("early", "error('at once')");
    assert_eq!(found(&folder, UNCONNECTED), ["note a.obj:10", "note a.obj:11"]);
}

#[test]
fn a_list_of_names_vouches_for_them_and_scripts_run_only_when_asked() {
    let folder = Folder::new();
    folder.aircraft(WIPERS, &[]).module("m", "").file("names.txt", "acme/wipers\nacme/lamp\n");
    assert_eq!(folder.run(&format!("check plane --strict --select {UNCONNECTED}")).status, 0);
    folder.file("objanim.toml", "scripts = true");
    assert_eq!(folder.run(&format!("check plane --strict --select {UNCONNECTED}")).status, 1);
    assert_eq!(
        folder
            .run(&format!("check plane --strict --select {UNCONNECTED} --datarefs names.txt"))
            .status,
        0
    );
}

#[test]
fn a_built_name_is_known_with_its_access() {
    let folder = Folder::new();
    folder.aircraft("ATTR_manip_toggle hand 1 0 acme/door_1; TRIS 0 3", &[]);
    folder.module("m", "create_dataref('acme/door_' .. 1, 'number')");
    assert_eq!(found(&folder, "read-only-dataref,unpublished-dataref"), ["warning a.obj:10"]);
}

#[test]
fn two_aircraft_that_share_a_script_report_it_once_and_a_comment_silences_it() {
    let folder = Folder::new();
    folder.aircraft("TRIS 0 3", &[]).module("m", "\nerror('x')");
    folder.file("plane/Q.acf", folder.read("plane/P.acf"));
    assert_eq!(found(&folder, "script-error"), ["error m.lua:2"]);
    folder.module("m", "\nerror('x') -- # objanim: ignore script-error");
    assert_eq!(found(&folder, "script-error"), [""; 0]);
}

#[test]
fn a_dataref_is_unwritten_only_if_no_line_could_write_it() {
    let folder = Folder::new();
    folder.aircraft("ATTR_light_level 0 1 acme/lamp; TRIS 0 3", &[]);
    for (rest, is_unwritten) in [
        ("function update() local lit = get(lamp) end", true),
        ("function never() set(lamp, 1) end", false),
        ("function never() dim(lamp) end", false),
        ("function never() set(globalPropertyf('acme/lamp'), 1) end", false),
        ("function update() set(globalPropertyf('acme/' .. 'lamp'), 0) end", false),
    ] {
        folder.file(
            "plane/plugins/sasl/data/modules/main.lua",
            format!("lamp = createGlobalPropertyf('acme/lamp', 1)\n{rest}"),
        );
        assert_eq!(found(&folder, "unwritten-dataref").len(), usize::from(is_unwritten), "{rest}");
    }
}

#[test]
fn sounds_are_read_as_authors_write_them() {
    let folder = Folder::new();
    let sounds = "\u{feff}A\r\n// EVENT_START_COND sim/no > 0\r\n\
        \tEVENT_START_COND ABS_DELTA=sim/flightmodel2/gear/deploy_ratio[1] > 0\r\n\
        EVENT_END_COND sim/cockpit2/switches/beacon_on==0\r\n\
        EVENT_END_COND DELTA=sim/cockpit2/switches/bacon_on < 0\r\n\
        EVENT_CMND_DOWN sim/lights/beacon\r\nEVENT_NAME /sim/horn\r\n";
    folder
        .aircraft("TRIS 0 3", &[])
        .file("plane/fmod/p.snd", sounds)
        .file("plane/fmod/old.snd", sounds);
    assert_eq!(found(&folder, "unknown-sound-name"), ["warning p.snd:5", "warning p.snd:6"]);
}

#[test]
fn what_cockpits_do_on_purpose_is_not_reported() {
    let knob = "ATTR_manip_command_knob hand a/up a/down; TRIS 0 3";
    for body in [
        "ATTR_manip_command hand a/horn Pilot's horn; TRIS 0 3; ATTR_manip_command hand a/horn Horn (copilot); TRIS 0 3".into(),
        "ATTR_manip_command hand a/door_toggle Open door; TRIS 0 3; ATTR_manip_command hand a/door_toggle Close; TRIS 0 3".into(),
        "ANIM_begin; ANIM_trans 0 0 0 0 1 0 0 1 CMND=a/x; ANIM_rotate 0 0 1 0 9 0 1 a/y; ATTR_manip_command hand a/z; TRIS 0 3; ANIM_end".into(),
        format!("{knob}; ANIM_begin; ANIM_trans 1.1 0 0 1.1 0 0; {knob}; ANIM_end"),
        format!("ANIM_begin; ANIM_hide 0 0 a/left; {knob}; ANIM_end; ANIM_begin; ANIM_trans 9 0 0 9 0 0; {knob}; ANIM_end"),
    ] {
        let folder = Folder::new();
        folder.aircraft(&body, &[]);
        assert_eq!(found(&folder, "shared-command,mismatched-button,merged-manipulators"), [""; 0], "{body}");
    }
}

#[test]
fn a_copied_button_and_a_knob_that_turns_back_are_reported() {
    let folder = Folder::new();
    let body = "ATTR_manip_command hand a/com1_flip COM 2 flip; TRIS 0 3; ATTR_manip_command hand a/com1_flip COM 1 flip; TRIS 0 3; \
        ATTR_manip_axis_knob hand 0 1 0.1 -0.1 a/volume; TRIS 0 3";
    assert_eq!(
        found(folder.aircraft(body, &[]), "shared-command,one-way-knob"),
        ["warning a.obj:10", "warning a.obj:14"]
    );
}

#[test]
fn a_livery_may_use_another_format_and_hold_icons_and_previews() {
    let folder = Folder::new();
    folder.aircraft("TEXTURE paint.png; TRIS 0 3", &[]);
    for name in [
        "objects/Paint.dds",
        "P_icon11.png",
        "preview.png",
        "kit/layers.png",
        "paint.png",
        "objects/paint_LIT.png",
    ] {
        folder.file(&format!("plane/liveries/Red/{name}"), "");
    }
    assert_eq!(
        found(&folder, "unused-livery-file"),
        ["warning paint_LIT.png:1", "warning paint.png:1"]
    );
}

#[test]
fn what_only_the_sandbox_lacks_is_a_note() {
    for script in [
        "require('ffi').new('int')",
        "io.open('Resources/default data/earth_nav.dat'):read()",
        "\x1bLJ\x02",
    ] {
        let folder = Folder::new();
        folder.aircraft("TRIS 0 3", &[]).module("m", script);
        assert_eq!(found(&folder, "script-error,lua-syntax"), ["note m.lua:1"], "{script}");
    }
}
