//! Each rule's own examples, and what must not be reported.

use objanim::Severity;
use objanim::check::{Checker, Config, Finding, Rule};

use crate::folder::{Folder, HEAD, dds, run, utf16};
use crate::tile::dsf;

/// Checks an example: an object's commands, and other files after lines of `--- name`.
fn check(example: &str) -> Vec<Finding> {
    let folder = Folder::new();
    let mut files = example.split("--- ");
    let body = files.next().unwrap();
    folder.file(
        "pack/example.obj",
        format!("{}{body}", if body.contains("\nOBJ\n") { "" } else { HEAD }),
    );
    for (name, content) in files.map(|file| file.split_once('\n').unwrap()) {
        let content = match content {
            "(a picture)\n" => &dds(),
            "(half of a picture)\n" => &dds()[..132],
            "(a library that is saved as UTF-16)\n" => &utf16("A\n800\nLIBRARY\n"),
            "(no such file)\n" => {
                std::fs::remove_file(folder.path().join("pack").join(name)).unwrap();
                continue;
            }
            text if name.ends_with(".acf") && !text.contains("ACF") => {
                &format!("I\n1200 Version\nACF\n{text}").into_bytes()
            }
            text if name.ends_with(".dsf") => &dsf(text),
            text => text.as_bytes(),
        };
        folder.file(&format!("pack/{name}"), content);
    }
    let mut config = Config::discover(folder.path().join("pack")).unwrap();
    config.scripts = example.contains("--- plugins/");
    config.xplane = Some(folder.xplane("sim").path().join("sim"));
    Checker::new(config).unwrap().check(&[folder.path().join("pack")]).findings
}

fn loud(body: &str) -> Vec<Finding> {
    let mut findings = check(&format!("{}\n", body.replace("; ", "\n")));
    findings.retain(|finding| finding.severity > Severity::Note);
    findings
}

#[test]
fn each_rule_reports_its_bad_example_and_nothing_objects_to_its_good_one() {
    for rule in Rule::all() {
        let [bad, changed] = rule.examples();
        let start_of_files = |example: &str| example.find("--- ").unwrap_or(example.len());
        let (old_object, old_files) = bad.split_at(start_of_files(&bad));
        let (object, files) = changed.split_at(start_of_files(&changed));
        let object = if object.is_empty() { old_object } else { object };
        let [bad, good] =
            [&bad, &[object, old_files, files].concat()].map(|example| check(example));
        assert!(
            bad.iter()
                .any(|finding| finding.rule == rule.name() && finding.severity == rule.severity()),
            "{}: {bad:#?}",
            rule.name()
        );
        assert!(
            good.iter()
                .all(|finding| finding.rule != rule.name() && finding.severity == Severity::Note),
            "{}: {good:#?}",
            rule.name()
        );
    }
}

#[test]
fn the_manual_of_rules_is_current() {
    let mut page = String::from(
        "# Rules\n\n`objanim explain RULE` says why a rule of [`check`](check.md) matters, with a bad example and a good one.\n",
    );
    for rules in Vec::from_iter(Rule::all()).chunk_by(|a, b| a.group() == b.group()) {
        page += &format!(
            "\n## The group `{}`\n\n| Rule | Severity | Finds |\n|---|---|---|\n",
            rules[0].group()
        );
        page.extend(rules.iter().map(|rule| {
            format!("| `{}` | {} | {} |\n", rule.name(), rule.severity(), rule.summary())
        }));
    }
    if std::env::var_os("OBJANIM_RENEW").is_some() {
        std::fs::write("docs/rules.md", &page).unwrap();
    }
    let saved = std::fs::read_to_string("docs/rules.md").unwrap().replace("\r\n", "\n");
    assert!(saved == page, "docs/rules.md is out of date; run this test with OBJANIM_RENEW=1");
    let all = run("explain --all").out;
    assert!(Rule::all().all(|rule| all.contains(&rule.explanation())));
}

#[test]
fn what_is_odd_but_ordinary_is_at_most_a_note() {
    let table = |keys: &str| {
        format!(
            "ANIM_rotate_begin 0 1.0000002 0 a/b; ANIM_rotate_key {}; ANIM_rotate_end",
            keys.replace(", ", "; ANIM_rotate_key ")
        )
    };
    for lines in [
        "ANIM_trans 0 1 0 0 1 0 0 0 no_ref; ANIM_rotate 0 0 0 0 0; TEXTURE",
        "ANIM_hide 1 1 CMND=sim/lights/beacon_lights_toggle; ANIM_hide 2 2 sim/weather/cloud_type[1]",
        "ANIM_hide 0 0 sim/flightmodel2/gear/deploy_ratio; ANIM_hide 0 0 sim/cockpit2/switches/beacon_on[0]",
        "ANIM_show 1 1 a/b; ANIM_hide 0 0 a/b; ANIM_hide 0 0 sim/private/x",
        "ANIM_hide 0 0 none; ANIM_begin; ANIM_show 1 1 a/b; TRIS 0 3; ANIM_end",
        "ANIM_rotate_begin 0 1 0 sim/flightmodel2/gear/deploy_ratio[0]; ANIM_rotate_key 0 0; ANIM_rotate_key 1 9; ANIM_rotate_key 1000 9",
        &table("1 0, 0.5 5, 0.2 7, 0 9"),
        &table("-1 -9, 1 9, 0 0"),
        // A remainder keeps its sign, so this part is seen at -10.
        "ANIM_hide 0 360 a/b; ANIM_keyframe_loop 360",
        "POINT_COUNTS 3 0 1 3",
        "SEPARATE_LIT; MAGNET left yoke 2 xpad 0 1 0 0 0 0",
        "ATTR_albedo_opacity 0 1 a/tint; TRIS 0 3; ATTR_albedo_opacity_reset",
        "ATTR_manip_drag_axis hand 0 1 0 0 1 a/x Handle; ATTR_axis_detent_range 0 0 0",
        "ATTR_manip_drag_rotate hand 0 0 0 1 0 0 0 60 0 0 1 0 0 a/x none Lever; ATTR_axis_detent_range 0 0 0",
        "ATTR_manip_drag_xy hand 100 0 0 1 0 0 a/x",
        "ATTR_manip_drag_xy hand 100 100 0 1 0 0 a/x Throttle",
        "ANIM_show 1 1 a/b; ANIM_hide 0 0 a/b",
        "LIGHT_PARAM flood 0 0 0 1 1 1 5 none",
        &table("0 0, -1 5, 1 7, 2 9"),
        &table("0 0, -9 1, 0 0, 9 -1, 0 0"),
    ] {
        assert_eq!(loud(&format!("ANIM_begin; {lines}; TRIS 0 3; ANIM_end")), [], "{lines}");
    }
    let decals = "DECAL_KEYED 1 1 0 0 0 0 a.dds; NORMAL_DECAL 1 a.dds 1; TEXTURE_DETAIL 1 1 a.dds";
    assert_eq!(loud(&format!("{decals}; TRIS 0 3; --- a.dds; (a picture)")), []);
}

#[test]
fn subtler_mistakes_are_found_and_their_cause_is_named() {
    for (body, rule, says) in [
        (
            "IF GLOBAL_SHADOWS; ANIM_begin; ENDIF; TRIS 0 3; ANIM_end",
            "unbalanced-block",
            "with `GLOBAL_SHADOWS` off",
        ),
        ("anim_begin", "unknown-keyword", "case-sensitive"),
        ("TEXTURE_NORMAL 1.0 a.png", "surplus-argument", "remove the ratio"),
        ("ATTR_cockpit_device GNS430_1 1 3 True", "bad-number", "severity: Warning"),
        ("ATTR_light_level 0 1", "missing-dataref", "light level"),
        (
            "IF NOT GLOBAL_SHADOWS; IF NOT SCENERY_SHADOWS; ANIM_begin; ANIM_rotate 0 0 0 0 90 0 1 a/b; TRIS 0 3; ANIM_end; ENDIF; ENDIF",
            "zero-axis",
            "with `GLOBAL_SHADOWS` and `SCENERY_SHADOWS` off",
        ),
        (
            "ATTR_manip_drag_xy hand 100 100 0 1 0 1 a/x; TRIS 0 3",
            "incomplete-manipulator",
            "missing a dataref",
        ),
        (
            "ATTR_manip_drag_rotate hand 0 0 0 1 0 0 0 60 0.1 0 1 0 0.1 a/x a/y; ATTR_axis_detent_range 0 1 -0.05; TRIS 0 3",
            "bad-detents",
            "negative",
        ),
        ("SPILL_SW lamp 1 1", "unknown-keyword", "lights.txt"),
        ("LIGHT_NAMED lamp 0 -1.#IND 0", "bad-number", "NaN"),
        ("TEXTURE my wall.png", "surplus-argument", "first blank"),
        (
            "ANIM_begin; ANIM_hide -2 1 a/t; ANIM_keyframe_loop 2; ANIM_hide 1 2 a/t; ANIM_keyframe_loop 2; TRIS 0 3; ANIM_end",
            "never-visible",
            "line 15",
        ),
        (
            "ANIM_begin; ANIM_hide 0 0 none; ANIM_show 1 2 a/b; ANIM_hide 0 5 a/b; ANIM_hide -1 1; TRIS 0 3; ANIM_end",
            "never-visible",
            "every value",
        ),
        ("ATTR_light_level 0 1 sim/lights/beacon_lights_toggle", "unknown-dataref", "CMND="),
        (
            "ATTR_light_level 0 1 Sim/cockpit2/switches/beacon_on",
            "unknown-dataref",
            "`sim/cockpit2/switches/beacon_on`",
        ),
        (
            "ATTR_light_level 0 1 sim/cockpit/electrical/beacon_on",
            "unknown-dataref",
            "`sim/cockpit2/switches/beacon_on`",
        ),
        (
            "ATTR_light_level 0 1 sim/cockpit2/switches/beacon_on[1]",
            "bad-dataref-index",
            "not an array",
        ),
        ("TEXTURE a.png; --- a.png; (a picture)", "texture-format", "holds DDS data"),
        (
            "ATTR_manip_toggle hand 1 0 a/b; TRIS 0 3; --- a.lua; create_dataref('a/b', 'number')",
            "read-only-dataref",
            "handler",
        ),
        (
            "ATTR_light_level 0 1 sam/raddar/spin_deg; --- sam.xml; <scenery><datarefs><dataref name='sam/radar/spin_deg'/></datarefs></scenery>",
            "misspelt-name",
            "sam/radar/spin_deg",
        ),
    ] {
        let found = loud(body);
        assert!(
            found.len() == 1 && found[0].rule == rule && format!("{:?}", found[0]).contains(says),
            "{body}: {found:#?}"
        );
    }
}

#[test]
fn siblings_and_built_names_are_not_slips() {
    let script = "create_dataref('acme/doors/cargo_1', 'number') create_dataref('acme/flaps/inner_L', 'number'); \
        create_dataref('acme/lamps/wheel', 'number') create_dataref('acme/lamps/' .. name, 'number')";
    for name in ["acme/doors/cargo_2", "acme/flaps/inner_R", "acme/lamps/wheels"] {
        assert_eq!(loud(&format!("ATTR_light_level 0 1 {name}; --- a.lua; {script}")), []);
    }
}
