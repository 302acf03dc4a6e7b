//! The language server, as an editor talks to it.

use std::io::BufReader;
use std::process::{Child, ChildStdout, Command, Stdio};

use lsp_server::{Message, Notification, Request};
use serde_json::{Value, json};

use crate::folder::{Folder, HEAD};

const OBJECT: &str = "plane/objects/a.obj";
const SCRIPT: &str = "plane/plugins/xlua/scripts/m/m.lua";
const SOUNDS: &str = "plane/fmod/P.snd";
const TEST: &str = "plane/P.test.toml";

struct Editor {
    folder: Folder,
    server: Child,
    replies: BufReader<ChildStdout>,
}

fn range(line: u32, start: u32, end: u32) -> Value {
    json!({ "start": { "line": line, "character": start }, "end": { "line": line, "character": end } })
}

fn project() -> Folder {
    let folder = Folder::new();
    folder.xplane("sim").aircraft("TRIS 0 3", &[]);
    folder.object(
        OBJECT,
        "ANIM_begin; ANIM_rotate 0 1 0 0 90 0 1 acme/door_ratio; TRIS 0 3; ANIM_end",
    );
    folder.file(SCRIPT, "--[[ \u{1F6AA} ]] door = create_dataref('acme/door_ratio', 'number')\r\ncreate_command('acme/open', '', function() door = 1 end)\r\n");
    folder.file(SOUNDS, "A\n1000\nACF_SOUNDS\nEVENT_START_COND acme/door_ratio > 0\n");
    folder.file(
        TEST,
        "object = 'P.acf'\n[[test]]\nsteps = [{ expect = { 'acme/door_ratio' = 0 } }]\n",
    );
    folder
}

impl Editor {
    fn new() -> Self {
        let (folder, mut command) = (project(), Command::new(env!("CARGO_BIN_EXE_objanim")));
        command.args(["lsp", "--xplane", "sim"]).current_dir(folder.path());
        let mut server = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let mut editor =
            Self { folder, replies: BufReader::new(server.stdout.take().unwrap()), server };
        editor.request("initialize", json!({ "capabilities": {} })).unwrap();
        editor.notify("initialized", json!({}));
        editor
    }

    fn uri(&self, name: &str) -> String {
        let path = self.folder.path().join(name).display().to_string().replace('\\', "/");
        format!("file:///{}", path.trim_start_matches('/'))
    }

    fn send(&mut self, message: impl Into<Message>) {
        message.into().write(self.server.stdin.as_mut().unwrap()).unwrap();
    }

    fn notify(&mut self, method: &str, params: Value) {
        self.send(Notification::new(method.into(), params));
    }

    fn request(&mut self, method: &str, params: Value) -> Result<Value, String> {
        self.send(Request::new(1.into(), method.into(), params));
        loop {
            if let Message::Response(response) = Message::read(&mut self.replies).unwrap().unwrap()
            {
                return response.response_result.map_err(|error| error.message);
            }
        }
    }

    fn ask(
        &mut self,
        method: &str,
        name: &str,
        [line, column]: [u32; 2],
        new_name: &str,
    ) -> Result<Value, String> {
        let range = range(line, column, column);
        let params = json!({ "textDocument": { "uri": self.uri(name) }, "position": range["start"], "range": range, "newName": new_name });
        self.request(&format!("textDocument/{method}"), params)
    }

    /// The next errors and warnings that are published for a file.
    fn diagnostics(&mut self, name: &str) -> Vec<Value> {
        loop {
            if let Message::Notification(news) = Message::read(&mut self.replies).unwrap().unwrap()
                && news.params["uri"] == self.uri(name)
            {
                return news.params["diagnostics"]
                    .as_array()
                    .unwrap()
                    .iter()
                    .filter(|found| found["severity"] != 4)
                    .cloned()
                    .collect();
            }
        }
    }

    fn open(&mut self, name: &str) {
        let text = String::from_utf8(self.folder.read(name)).unwrap();
        self.notify(
            "textDocument/didOpen",
            json!({ "textDocument": { "uri": self.uri(name), "text": text } }),
        );
        assert_eq!(self.diagnostics(name), [Value::Null; 0]);
    }

    fn edit(&mut self, name: &str, range: &Value, text: &str) -> Vec<Value> {
        let changes = json!([{ "range": range, "text": text }]);
        self.notify(
            "textDocument/didChange",
            json!({ "textDocument": { "uri": self.uri(name) }, "contentChanges": changes }),
        );
        self.diagnostics(name)
    }
}

impl Drop for Editor {
    fn drop(&mut self) {
        drop(self.server.stdin.take());
        assert!(self.server.wait().unwrap().success() || std::thread::panicking());
    }
}

#[test]
fn a_slip_is_found_and_mended_in_each_kind_of_file_before_it_is_saved() {
    for (name, [line, start, end], typed, rule, meant) in [
        (OBJECT, [10, 27, 42], "acme/door_raito", "misspelt-name", "acme/door_ratio"),
        (
            OBJECT,
            [10, 27, 42],
            "sim/cockpit2/switches/beacon_no",
            "unknown-dataref",
            "sim/cockpit2/switches/beacon_on",
        ),
        (SOUNDS, [3, 17, 32], "acme/door_raito", "unknown-sound-name", "acme/door_ratio"),
        (TEST, [2, 23, 38], "acme/door_raito", "broken-test", "acme/door_ratio"),
        (
            SCRIPT,
            [0, 11, 11],
            "door2 = find_dataref('acme/door_raito') ",
            "misspelt-name",
            "acme/door_ratio",
        ),
        (
            SCRIPT,
            [0, 11, 11],
            "on = find_dataref('sim/cockpit2/switches/beacon_no') ",
            "unknown-name-in-script",
            "sim/cockpit2/switches/beacon_on",
        ),
    ] {
        let mut editor = Editor::new();
        let saved = editor.folder.read(name);
        editor.open(name);
        let found = editor.edit(name, &range(line, start, end), typed);
        assert!(found.len() == 1 && found[0]["code"] == rule, "{name}: {found:?}");
        let start = start + typed.find('\'').map_or(0, |quote| quote as u32 + 1);
        let word = range(line, start, start + meant.len() as u32);
        assert_eq!(found[0]["range"], word);
        let actions = editor.ask("codeAction", name, [line, start], "").unwrap();
        assert_eq!(
            actions[0]["edit"]["changes"][editor.uri(name)],
            json!([{ "range": word, "newText": meant }])
        );
        assert_eq!(editor.edit(name, &word, meant), [Value::Null; 0]);
        assert_eq!(editor.folder.read(name), saved);
    }
}

#[test]
fn an_edit_to_a_script_changes_the_findings_of_an_object_until_it_is_thrown_away() {
    let mut editor = Editor::new();
    editor.open(SCRIPT);
    editor.open(OBJECT);
    editor.edit(SCRIPT, &range(0, 49, 49), "s");
    assert_eq!(editor.diagnostics(OBJECT)[0]["code"], "misspelt-name");
    editor
        .notify("textDocument/didClose", json!({ "textDocument": { "uri": editor.uri(SCRIPT) } }));
    assert_eq!(editor.diagnostics(OBJECT), [Value::Null; 0]);
}

#[test]
fn names_are_completed_and_described_as_datarefs_or_as_commands() {
    let mut editor = Editor::new();
    editor.open(OBJECT);
    editor.edit(OBJECT, &Value::Null, &format!("{HEAD}ATTR_manip_command hand beacon\nATTR_light_level 0 1 beacon\nANIM_hide 0 1 sim/flightmodel2/gear/deploy_ratio[1]\n"));
    for (place, expected) in [
        ([9, 30], "sim/lights/beacon_lights_toggle"),
        ([10, 27], "sim/cockpit2/switches/beacon_on"),
    ] {
        let items = editor.ask("completion", OBJECT, place, "").unwrap()["items"].take();
        assert_eq!(items.as_array().unwrap().len(), 1);
        assert_eq!(
            items[0]["textEdit"],
            json!({ "range": range(place[0], place[1] - 6, place[1]), "newText": expected })
        );
    }
    assert_eq!(editor.ask("completion", OBJECT, [9, 4], ""), Ok(Value::Null));
    let hover = editor.ask("hover", OBJECT, [11, 20], "").unwrap();
    assert_eq!(
        hover["contents"]["value"],
        "sim/flightmodel2/gear/deploy_ratio: float[10], read-only, ratio\nGear travel"
    );
    assert!(editor.ask("formatting", OBJECT, [0, 0], "").is_err());
    assert_eq!(editor.ask("hover", OBJECT, [900, 900], ""), Ok(Value::Null));
}

#[test]
fn a_name_leads_to_its_publisher_and_its_uses_and_is_renamed_in_all() {
    let mut editor = Editor::new();
    editor.open(OBJECT);
    let places = [
        (SCRIPT, range(0, 34, 49)),
        (OBJECT, range(10, 27, 42)),
        (SOUNDS, range(3, 17, 32)),
        (TEST, range(2, 23, 38)),
    ];
    let definition = editor.ask("definition", OBJECT, [10, 30], "").unwrap();
    assert_eq!(definition, json!({ "uri": editor.uri(SCRIPT), "range": places[0].1 }));
    let uses = editor.ask("references", OBJECT, [10, 30], "").unwrap();
    let renamed = editor.ask("rename", OBJECT, [10, 30], "acme/door").unwrap();
    assert_eq!(uses.as_array().unwrap().len(), places.len());
    for (name, range) in places {
        assert!(
            uses.as_array().unwrap().contains(&json!({ "uri": editor.uri(name), "range": range })),
            "{uses}"
        );
        assert_eq!(
            renamed["changes"][editor.uri(name)],
            json!([{ "range": range, "newText": "acme/door" }])
        );
    }
    let other = "plane/plugins/xlua/scripts/n/n.lua";
    editor.folder.file(other, "--\r\r\ndoor = find_dataref('acme/door_ratio')");
    assert!(editor.ask("rename", OBJECT, [10, 30], "acme/door").unwrap_err().contains("lone CR"));
    editor.open(other);
    let renamed = editor.ask("rename", OBJECT, [10, 30], "acme/door").unwrap();
    assert_eq!(renamed["changes"][editor.uri(other)][0]["range"], range(1, 21, 36));
    let built = "door = find_dataref('acme/door_' .. 'ratio')";
    editor.folder.file("plane/plugins/xlua/scripts/o/o.lua", built);
    assert!(editor.ask("rename", OBJECT, [10, 30], "acme/door").unwrap_err().contains("cut off"));
}

#[test]
fn a_rename_warns_of_the_uses_that_it_leaves() {
    let mut editor = Editor::new();
    editor.folder.file("plane/Notes.txt", "Ours:\nacme/door_ratio\n");
    editor.open(OBJECT);
    editor.ask("rename", OBJECT, [10, 30], "acme/door").unwrap();
    editor
        .notify("textDocument/didClose", json!({ "textDocument": { "uri": editor.uri(OBJECT) } }));
    let next = Message::read(&mut editor.replies).unwrap().unwrap();
    let Message::Notification(news) = next else { panic!("{next:?}") };
    assert_eq!(news.method, "window/showMessage");
    assert!(news.params["message"].as_str().unwrap().ends_with("Notes.txt:2"), "{news:?}");
}

#[test]
fn a_rename_in_a_file_of_no_package_stays_in_that_file() {
    let mut editor = Editor::new();
    editor.folder.file("lone.obj", editor.folder.read(OBJECT));
    editor.open("lone.obj");
    let renamed = editor.ask("rename", "lone.obj", [10, 30], "acme/door").unwrap();
    assert_eq!(
        Vec::from_iter(renamed["changes"].as_object().unwrap().keys()),
        [&editor.uri("lone.obj")]
    );
}

#[test]
#[ignore = "it needs Neovim 0.11 or later"]
fn neovim_mends_completes_and_renames_with_the_manuals_set_up() {
    let (folder, manual) = (project(), std::fs::read_to_string("docs/editor.md").unwrap());
    folder.file("init.lua", manual.split("```lua").nth(1).unwrap().split("```").next().unwrap());
    let programs = std::path::Path::new(env!("CARGO_BIN_EXE_objanim")).with_file_name("");
    let mut neovim = Command::new("nvim");
    neovim.args([
        "--headless",
        "--clean",
        "-n",
        "-u",
        "init.lua",
        "-l",
        concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cli/neovim.lua"),
    ]);
    neovim.env("PATH", format!("{}:{}", programs.display(), std::env::var("PATH").unwrap()));
    let output = neovim.env("XPLANE_DIR", "sim").current_dir(folder.path()).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    for name in [OBJECT, SCRIPT, SOUNDS, TEST] {
        let text = String::from_utf8(folder.read(name)).unwrap();
        assert!(text.contains("acme/hatch") && !text.contains("acme/door"), "{text}");
    }
}
