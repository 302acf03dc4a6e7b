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
        ("{ sim = { 'sim/nothing' = 1 } }", "X-Plane has no dataref `sim/nothing`"),
        ("{ sim = { 't/countde' = 1 } }", "a slip for `t/counted`"),
        (
            "{ expect = { 'sim/flightmodel2/gear/deploy_ratio[10]' = 0 } }",
            "nothing publishes or reads",
        ),
        ("{ write = { 't/counted' = '1' } }", "a value of the dataref's type"),
        ("{ seconds = 1e8 }", "at most 1000000 frames"),
        ("{ frames = 1, press = 't/count' }", "exactly one of"),
        ("{ frames = 1, by = 2 }", "go with `click`"),
        ("{ frames = 1, timeout = 2 }", "goes with `until`"),
        ("{ expect = { 't/counted' = { near = 1 } } }", "together with `within`"),
        ("{ expect = { 't/counted' = { min = 2, max = 1 } } }", "above `max`"),
        ("{ until = { 't/countd' = 1 } }", "did you mean `t/counted`?"),
        ("{ frame = 1 }", "frames"),
        ("{ write = { 't/counted' = nan } }", "finite"),
    ] {
        let found = failures(&format!("{step}, {{ expect = {{ 't/counted' = 0 }} }}"));
        assert!(found.len() == 1 && found[0].contains(cause), "{step}: {found:?}");
    }
    assert!(failures("{ frames = 1 }")[0].contains("or a step with `expect`"));
}

#[test]
fn bounds_and_waits_say_what_they_wanted_and_a_wait_that_runs_out_stops_the_test() {
    let steps = "{ expect = { 't/counted' = { min = 1 } } }, { begin = 't/count' },
                 { until = { 't/counted' = { near = 5, within = 1 } } }, { expect = { 't/counted' = { min = 5, max = 6 } } },
                 { until = { 't/counted' = { max = 0 } }, timeout = 0.5 }, { expect = { 't/counted' = -1 } }";
    assert_eq!(
        failures(steps),
        [
            "t/counted of at least 1 / 0",
            "t/counted from 5 to 6 / 4",
            "t/counted of at most 0 within 0.5 s / 9"
        ]
    );
}

#[test]
fn each_press_satisfies_one_fired() {
    let steps = "{ fired = 't/count' }, { click = 'Counter' }, { fired = 't/count' }, { fired = 't/count' }";
    assert_eq!(failures(steps), ["a press of `t/count` / none"; 2]);
}

#[test]
fn a_failure_in_a_sequence_is_at_its_own_line_and_a_sequence_cannot_do_itself() {
    let folder = Folder::new();
    folder.aircraft("TRIS 0 3", &[]);
    let sequences = "[sequence]\nouter = [{ do = 'inner' }]\ninner = [{ expect = { 'sim/time/paused' = 1 } }]\nround = [{ do = 'round' }]";
    assert_eq!(
        folder.failures(sequences, "{ do = 'outer' }"),
        ["sim/time/paused = 1, in the sequence `outer` / 0"]
    );
    assert_eq!(folder.run("test plane --format json").json()["tests"][0]["failures"][0]["line"], 4);
    assert!(folder.failures(sequences, "{ do = 'round' }")[0].contains("would do itself"));
    assert!(folder.failures(sequences, "{ do = 'outr' }")[0].contains("did you mean `outer`?"));
    let doubling = String::from_iter(
        (0..60).map(|at| format!("s{at} = [{{ do = 's{0}' }}, {{ do = 's{0}' }}]\n", at + 1)),
    );
    assert!(
        folder.failures(&format!("[sequence]\n{doubling}s60 = []"), "{ do = 's0' }")[0]
            .contains("at most 1000000 steps")
    );
}

#[test]
fn only_a_value_that_something_could_give_can_be_expected() {
    let folder = Folder::new();
    folder.aircraft("ATTR_manip_toggle hand 1 0 sim/x/operated; TRIS 0 3", &[]);
    folder.module("m", "a = find_dataref('sim/x/read') b = find_dataref('sim/x/written') function after_physics() if a > 0 then b = 1 end end");
    let names = ["operated", "read", "written", "given", "unknown"]
        .map(|name| format!("'sim/x/{name}' = 0"));
    let steps = format!(
        "{{ sim = {{ 'sim/x/given' = 0 }} }}, {{ frames = 1 }}, {{ expect = {{ {} }} }}",
        names.join(", ")
    );
    let found = folder.failures("scripts = true", &steps);
    let refused = Vec::from_iter(
        found.iter().filter_map(|failure| failure.split_once(" = 0 / 0, which proves nothing")),
    );
    assert_eq!(
        Vec::from_iter(refused.iter().map(|parts| parts.0)),
        ["sim/x/read", "sim/x/unknown"]
    );
    assert_eq!(found.len(), 2);
}

#[test]
fn a_timeline_flies_a_profile_and_a_plugin_adds_to_the_stand_in() {
    let folder = Folder::new();
    folder.aircraft("TRIS 0 3", &[]);
    folder.file("plane/climb.csv", "time,sim/flightmodel/position/elevation\n0,0\n10,304.8\n");
    folder.file(
        "plane/cabin.toml",
        "namespace = 'x'\n[dataref.'x/cabin']\nlookup = 'sim/flightmodel/misc/h_ind'\nkeys = [[0, 0], [2, 1]]\ndrives = 'sim/cabin/feet'",
    );
    let settings = "state = 'flying'\ntimelines = ['climb.csv']\nplugins = ['cabin.toml']";
    folder.assert_passes(settings, "{ expect = { 'sim/cabin/feet' = 0 } }, { seconds = 5 }, { expect = { 'sim/cabin/feet' = 250 } },
         { expect = { 'sim/cockpit2/gauges/indicators/vvi_fpm_pilot' = 6000, 'sim/flightmodel/position/y_agl' = 152.4 } }");
    folder.file("plane/climb.csv", "time,acme/height\n0,0\n");
    assert!(
        folder.failures(settings, "{ expect = { 'x/cabin' = { min = 0 } } }")[0]
            .contains("acme/height")
    );
    folder.xplane("xp");
    assert!(
        folder.failures(settings, "{ expect = { 'x/cabin' = 0 } }")[0]
            .contains("cabin.toml:2: `drives`")
    );
}

#[test]
fn whole_numbers_must_be_equal_however_large() {
    let steps = "{ sim = { 'far/khz' = 118000 } }, { expect = { 'far/khz' = 118005 } }, { expect = { 'far/khz' = 118000.5 } }";
    assert_eq!(failures(steps), ["far/khz = 118005 / 118000"]);
}
