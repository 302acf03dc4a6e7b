//! Text from files stays text, wherever it is written.

use crate::folder::Folder;

const NAME: &str = "=a/\u{1b}[2J\u{9b}\u{202e}<b>&";

fn folder(object: &str) -> Folder {
    let folder = Folder::new();
    let body = |angle| {
        format!(
            "TEXTURE {NAME}; ANIM_begin; ANIM_rotate 0 1 0 0 {angle} 0 1 {NAME}; ANIM_hide 1 0 a/b; \
        ATTR_manip_toggle hand 1 0 a/b +x;=1+1 ##[error]; TRIS 0 3; ANIM_end; {NAME}"
        )
    };
    folder.object(object, &body(90)).object("old.obj", &body(80));
    folder.file("a.test.toml", "object = 'old.obj'\n[[test]]\nname = '##[error]'\nhidden = true\npart = { dataref = 'z/z' }");
    folder
}

#[test]
fn no_control_code_or_workflow_command_is_printed() {
    // Windows allows no colon in a name.
    let name = if cfg!(unix) { "::error::a.obj" } else { "a.obj" };
    let folder = folder(name);
    for command in [
        "check {} --notes",
        "check {} --format concise",
        "check {} --format json",
        "check {} --format sarif",
        "check {} --format github",
        "info {}",
        "info {} --format json",
        "info {} --format csv",
        "eval {} --set a/b=1",
        "run {} --seconds 0.1",
        "run {} --seconds 0.1 --format csv",
        "diff old.obj {}",
        "diff old.obj {} --format json",
        "rename a/b a/c {}",
        "test",
        "test --format junit",
        "export {} -o a.glb",
        "render {} -o a.png --size 16x16",
    ] {
        let outcome = folder.run_on(command, name);
        let said = outcome.out + &outcome.err;
        let is_command = |line: &str| {
            line.trim_start().starts_with("::")
                && !(command.ends_with("github") && line.contains(" file="))
        };
        assert!(
            !said.is_empty() && !said.contains(['\u{1b}', '\u{9b}', '\u{202e}']),
            "{command}: {said:?}"
        );
        assert!(!said.lines().any(is_command) && !said.contains("##["), "{command}: {said}");
    }
}

#[test]
fn json_keeps_the_text_whole() {
    let json = folder("a.obj").run("info a.obj --format json").json();
    assert!(
        json["objects"][0]["datarefs"]
            .as_array()
            .unwrap()
            .iter()
            .any(|dataref| dataref["name"] == NAME),
        "{json}"
    );
}

#[test]
fn no_cell_is_a_formula_whichever_way_a_spreadsheet_splits() {
    let folder = folder("a.obj");
    let plot = folder.run("run a.obj --seconds 0 --format csv --record r.csv").out;
    for csv in [
        folder.run("info a.obj --format csv").out,
        plot,
        String::from_utf8(folder.read("r.csv")).unwrap(),
    ] {
        let mut cells = csv.split([',', ';', '\n']).map(|cell| cell.trim_matches('"'));
        assert!(
            csv.contains("'=a/") && cells.all(|cell| !cell.starts_with(['=', '+', '@'])),
            "{csv}"
        );
    }
}
