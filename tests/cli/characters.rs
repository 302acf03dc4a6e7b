//! Models and rigs in each command.

use crate::folder::{Folder, run};

#[test]
fn eval_prints_nodes_for_a_model_and_for_a_rig_alike() {
    let model = run("eval objs/crew.glb --clip Walk --time 0.4 --vertices --format json").json();
    let rig = run("eval objs/crew_wave.toml --time 2.4 --format json").json();
    let place = |json: &serde_json::Value| json["nodes"][8]["matrix"][14].as_f64().unwrap();
    assert_eq!(
        (&model["nodes"][8]["name"], &rig["nodes"][8]["shares"][0]["layer"]),
        (&"foot.L".into(), &"Walk".into())
    );
    assert!(place(&model) > 0.1 && (place(&model) - place(&rig)).abs() < 1e-5);
    assert_eq!(model["skinned"][0]["node"], 20);
    run("eval objs/crew.glb --clip walk").assert_tells(2, "did you mean `Walk`?");
    run("eval objs/crew.glb --time 1").assert_tells(2, "needs a --clip");
    run("eval objs/yoke.obj --time 1").assert_tells(2, "for a model or a rig");
}

#[test]
fn run_prints_events_and_plots_joints() {
    let frames = run("run objs/crew_scarf.toml --seconds 2 --fps 1 --format json").frames();
    let names = frames.iter().map(|frame| {
        frame["events"]
            .as_array()
            .unwrap()
            .iter()
            .map(|notify| notify["name"].as_str().unwrap())
            .collect::<Vec<_>>()
            .join("+")
    });
    assert_eq!(names.collect::<Vec<_>>(), ["", "left foot+right foot", "left foot+right foot"]);
    insta::assert_snapshot!(
        run("run objs/crew_scarf.toml --timeline objs/crew.csv --seconds 1.5").out
    );
    let heights =
        run("run objs/crew.glb --clip Sit --seconds 1 --fps 1 --format csv --joint hips").column(2);
    assert_eq!(heights, [0.1, 0.1]);
}

#[test]
fn info_lists_joints_clips_layers_and_datarefs() {
    let json = run("info objs/crew_walk.toml --format json").json();
    let character = &json["character"];
    assert_eq!(
        (&character["clips"][2]["name"], &character["clips"][2]["duration"]),
        (&"Run".into(), &0.6.into())
    );
    assert_eq!(
        (&character["joints"][2]["parent"], &character["datarefs"][1]["role"]),
        (&1.into(), &"published".into())
    );
    assert!(run("info objs/crew_walk.toml --format csv").out.contains(",layer,Run,Run,"));
}

#[test]
fn check_takes_rigs_and_passes_over_other_toml() {
    let folder = Folder::new();
    folder
        .xplane("sim")
        .file("a/crew.glb", std::fs::read("objs/crew.glb").unwrap())
        .file("a/Cargo.toml", "[package]");
    let layer = |priority| {
        format!(
            "[[layer]]\nclip = 'Walk'\npriority = {priority}\nweight = {{ dataref = 'sim/nothing' }}\n"
        )
    };
    folder.file("a/rig.toml", format!("model = 'crew.glb'\n{}{}{}", layer(0), layer(1), layer(0)));
    let json = folder.run("check a --xplane sim --format json").json();
    let found = json["diagnostics"]
        .as_array()
        .unwrap()
        .iter()
        .map(|finding| format!("{} {}", finding["line"], finding["rule"].as_str().unwrap()));
    assert_eq!(found.collect::<Vec<_>>(), ["5 unknown-dataref", "9 idle-weight"]);
    assert_eq!((&json["characters"], &json["skipped"]), (&2.into(), &0.into()));
}
