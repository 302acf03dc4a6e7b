//! What a test with steps tells its author.

use crate::folder::Folder;

fn failures(steps: &str) -> Vec<String> {
    let folder = Folder::new();
    folder.xplane("xp").aircraft("ATTR_manip_command hand t/count Counter; TRIS 0 3", &[]);
    folder.module("m", "n = create_dataref('t/counted', 'number') create_command('t/count', '', function() n = n + 1 end)");
    folder.failures("scripts = true\nfps = 10", steps)
}

#[test]
fn each_value_that_differs_is_one_failure_and_the_test_goes_on() {
    let steps = "{ expect = { 't/counted' = 1, 'sim/aircraft/view/acf_tailnum' = 'N1' } },
                 { click = 'Counter', hold = 0.3 }, { expect = { 't/counted' = 5.0004 } }, { expect = { 't/counted' = 5.001 } }";
    assert_eq!(
        failures(steps),
        [
            "t/counted = 1 / 0",
            r#"sim/aircraft/view/acf_tailnum = "N1" / """#,
            "t/counted = 5.001 / 5"
        ]
    );
}

#[test]
fn a_step_that_cannot_be_meant_names_its_cause() {
    for (step, cause) in [
        ("{ click = 'Countr' }", "did you mean `Counter`?"),
        ("{ press = 't/cuont' }", "did you mean `t/count`?"),
        ("{ expect = { 't/countd' = 0 } }", "did you mean `t/counted`?"),
        ("{ write = { 'sim/cockpit2/switches/beacon_o' = 0 } }", "nothing publishes or reads"),
        ("{ sim = { 't/counted' = 1 } }", "belongs to xlua/m; use `write`"),
        ("{ sim = { 'sim/nothing' = 1 } }", "X-Plane has no `sim/nothing`"),
        ("{ sim = { 't/countde' = 1 } }", "a slip for `t/counted`"),
        (
            "{ expect = { 'sim/flightmodel2/gear/deploy_ratio[10]' = 0 } }",
            "nothing publishes or reads",
        ),
        ("{ write = { 't/counted' = '1' } }", "a value of the dataref's type"),
        ("{ seconds = 1e8 }", "at most 1000000 frames"),
        ("{ frames = 1, press = 't/count' }", "exactly one of"),
        ("{ frames = 1, by = 2 }", "go with `click`"),
        ("{ frame = 1 }", "frames"),
        ("{ write = { 't/counted' = nan } }", "finite"),
    ] {
        let found = failures(&format!("{step}, {{ expect = {{ 't/counted' = 0 }} }}"));
        assert!(found.len() == 1 && found[0].contains(cause), "{step}: {found:?}");
    }
    assert!(failures("{ frames = 1 }")[0].contains("or a step with `expect`"));
}
