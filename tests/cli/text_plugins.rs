//! Plugins in TOML, and `sam.xml`.

use approx::assert_abs_diff_eq;

use crate::folder::{Folder, Outcome};

/// Plays `a/x`, defined by `table`, at one frame a second, with `in/x` and the command `a/go` given.
fn play(table: &str, input: &[f64], presses: &[u8]) -> Outcome {
    let folder = Folder::new();
    let rows = input
        .iter()
        .enumerate()
        .map(|(time, value)| format!("{time},{value},{}\n", presses.get(time).unwrap_or(&0)));
    folder.file("t.csv", format!("time,in/x,CMND=a/go\n{}", rows.collect::<String>()));
    folder
        .file("p.toml", format!("namespace = 'a'\n[dataref.'a/x']\n{}", table.replace("; ", "\n")));
    folder
        .object("a.obj", "")
        .run("run a.obj --plugin p.toml --timeline t.csv --fps 1 --format csv --dataref a/x")
}

#[track_caller]
fn assert_gives(table: &str, input: &[f64], expected: &[f64]) {
    assert_abs_diff_eq!(play(table, input, &[]).column(1)[..], expected, epsilon = 1e-9);
}

#[test]
fn follow_starts_at_its_input_and_keeps_to_its_rate_or_lag() {
    let input = [4.0, 0.0, 0.0, 0.0, 9.0];
    assert_gives("follow = 'in/x'", &input, &input);
    assert_gives("follow = 'in/x'; rate = 1.5", &input, &[4.0, 2.5, 1.0, 0.0, 1.5]);
    assert_gives("follow = 'in/x'; rate = 1; start = 0", &[4.0, 4.0], &[0.0, 1.0]);
    assert_gives(
        "follow = 'in/x'; lag = 2",
        &input[..3],
        &[4.0, 4.0 / 0.5f64.exp(), 4.0 / 1f64.exp()],
    );
}

#[test]
fn integrate_scales_wraps_and_stops() {
    assert_gives("integrate = 'in/x'; scale = 2; wrap = 5", &[1.0; 4], &[0.0, 2.0, 4.0, 1.0]);
    assert_gives("integrate = 'in/x'; wrap = 5", &[-1.0; 3], &[0.0, 4.0, 3.0]);
    assert_gives("integrate = 'in/x'; start = 1; max = 2.5", &[1.0; 3], &[1.0, 2.0, 2.5]);
}

#[test]
fn lookup_extrapolates_and_a_type_rounds() {
    let table = "lookup = 'in/x'; keys = [[0, 10], [2, 13]]";
    assert_gives(table, &[-2.0, 1.0, 4.0], &[7.0, 11.5, 16.0]);
    assert_gives(&format!("{table}; type = 'int'"), &[1.0], &[11.0]);
}

#[test]
fn constants_and_arrays() {
    assert_gives("value = 3", &[0.0], &[3.0]);
    assert_gives("follow = 'a/y[1]'; [dataref.'a/y']; value = [5, 6.5]", &[0.0], &[6.5]);
}

#[test]
fn waves() {
    let wave = |shape| format!("wave = '{shape}'; period = 4; min = -2; max = 2");
    assert_gives(&wave("sine"), &[0.0; 5], &[0.0, 2.0, 0.0, -2.0, 0.0]);
    assert_gives(&(wave("triangle") + "; phase = 0.125"), &[0.0; 4], &[1.0, 1.0, -1.0, -1.0]);
    assert_gives(&wave("saw"), &[0.0; 5], &[-2.0, -1.0, 0.0, 1.0, -2.0]);
    assert_gives(&wave("square"), &[0.0; 5], &[2.0, 2.0, -2.0, -2.0, 2.0]);
}

#[test]
fn timers_toggles_and_steps() {
    let pressed = |table| play(table, &[0.0; 7], &[0, 1, 1, 0, 0, 1, 0]).column(1);
    assert_eq!(pressed("timer = 'a/go'; duration = 2.5"), [0.0, 0.0, 1.0, 2.0, 2.5, 0.0, 1.0]);
    assert_eq!(pressed("toggle = 'a/go'"), [0.0, 1.0, 1.0, 1.0, 1.0, 0.0, 0.0]);
    assert_eq!(pressed("up = 'CMND=a/go'; step = 2; max = 3"), [0.0, 2.0, 2.0, 2.0, 2.0, 3.0, 3.0]);
    assert_eq!(pressed("down = 'a/go'; wrap = 4"), [0.0, 3.0, 3.0, 3.0, 3.0, 2.0, 2.0]);
    let condition = "timer = { dataref = 'in/x', min = 1 }";
    assert_gives(condition, &[0.0, 1.0, 2.0, 1.0, 0.0], &[0.0, 0.0, 1.0, 2.0, 0.0]);
}

#[test]
fn mistakes_name_line_and_cause() {
    for (table, message) in [
        ("folow = 'in/x'", "p.toml:3: unknown key `folow`; did you mean `follow`?"),
        ("follow = 'in/x'; rate = 0", "p.toml:4: the number must be above 0"),
        ("follow = 'in/x'; rate = 0,5", "with a point, not a comma"),
        ("follow = 'in/x'; wrap = 3", "p.toml:4: `wrap` does not go with `follow`"),
        ("follow = 'in x'", "p.toml:3: `in x` is no name"),
        ("rate = 1", "p.toml:2: `a/x` needs one of `value`"),
        ("lookup = 'in/x'; keys = [[1]]", "p.toml:4: keys are pairs"),
        ("timer = { dataref = 'in/x' }", "p.toml:3: a condition needs"),
        ("value = 1; [dataref.'b/x']; value = 1", "p.toml:4: this plugin cannot publish `b/x`"),
        ("follow = 'a/y'; [dataref.'a/y']; follow = 'a/x'", "p.toml:2: a cycle"),
    ] {
        play(table, &[0.0], &[]).assert_tells(1, message);
    }
}

#[test]
fn two_files_may_read_each_other_but_not_share_a_name() {
    let folder = Folder::new();
    folder.file("a.toml", "namespace = 'a'\n[dataref]\n'a/in'.value = 7\n'a/out'.follow = 'b/x'");
    folder.file("b.toml", "namespace = 'b'\n[dataref.'b/x']\nfollow = 'a/in'");
    folder.file("c.toml", "namespace = 'b'\n[dataref.'b/x']\nvalue = 1").object("a.obj", "");
    let run =
        |flags| folder.run(&format!("run a.obj --seconds 0 --format csv --dataref a/out {flags}"));
    assert_eq!(run("--plugin a.toml --plugin b.toml").column(1), [7.0]);
    assert_eq!(run("--plugin b.toml --plugin a.toml").column(1), [7.0]);
    run("--plugin b.toml --plugin c.toml")
        .assert_tells(1, "c.toml:2: c.toml cannot publish `b/x`, which b.toml");
}

#[test]
fn sam_plays_the_first_declaration_of_a_name() {
    let sam = |top| {
        format!(
            "<scenery><datarefs><dataref name='mine/radar' autoplay='true'>\
             <animation t='0' v='0'/><animation t='2' v='{top}'/></dataref></datarefs></scenery>"
        )
    };
    let folder = Folder::new();
    folder.file("a/sam.xml", sam(360)).file("b/sam.xml", sam(1)).object("a.obj", "");
    let line = "run a.obj --plugin a/sam.xml --plugin b/sam.xml --seconds 3 --fps 1 --format csv --dataref mine/radar";
    assert_eq!(folder.run(line).column(1), [0.0, 180.0, 0.0, 180.0]);
}

#[test]
fn check_counts_the_names_as_published() {
    let folder = Folder::new();
    folder.object(
        "a.obj",
        "ANIM_begin; ANIM_trans 0 0 0 1 0 0 0 1 acme/door/angle; TRIS 0 3; ANIM_end",
    );
    folder.file("p.toml", "namespace = 'acme'\n[dataref.'acme/door/angle']\nvalue = 1");
    let is_undeclared = |flags| {
        folder
            .run(&format!("check a.obj --format json{flags}"))
            .out
            .contains("undeclared-namespace")
    };
    assert!(is_undeclared("") && !is_undeclared(" --plugin p.toml"));
}
