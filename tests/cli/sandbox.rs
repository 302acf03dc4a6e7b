//! What a downloaded aircraft's scripts cannot do.

use crate::folder::{Folder, Outcome};

/// Runs a script, beside a module that prints `alive` once a second has passed.
fn run(folder: &Folder, script: impl AsRef<[u8]>) -> Outcome {
    folder.aircraft("TRIS 0 3", &[]).module("a", script);
    folder.module("b", "run_after_time(function() print('alive') end, 1)");
    let outcome = folder.run("eval plane/P.acf --scripts --print");
    assert!(outcome.err.contains("b: alive"), "{outcome:?}");
    outcome
}

#[track_caller]
fn printed(folder: &Folder, script: &str) -> Vec<String> {
    let outcome = run(folder, script);
    assert_eq!(outcome.status, 0, "{outcome:?}");
    outcome
        .err
        .lines()
        .filter_map(|line| Some(line.strip_prefix("a: ")?.replace('\t', " ")))
        .collect()
}

fn assert_stopped(script: &str, cause: &str) {
    let outcome = run(&Folder::new(), format!("function after_physics()\n{script}\nend"));
    let errors: Vec<_> = outcome.err.lines().filter(|line| line.starts_with("error")).collect();
    assert!(outcome.status == 1 && errors.len() == 1, "{outcome:?}");
    assert!(errors[0].contains("a.lua") && errors[0].contains(cause), "{errors:?}");
}

const TOO_LONG: &str =
    "a.lua:2: the script ran for more than 2 seconds in one frame, so it was stopped";

#[test]
fn an_endless_loop_is_stopped() {
    assert_stopped("while true do end", TOO_LONG);
}

#[test]
fn an_endless_loop_in_a_coroutine_is_stopped() {
    assert_stopped(
        "while true do coroutine.resume(coroutine.create(function() while true do end end)) end",
        TOO_LONG,
    );
}

#[test]
fn an_endless_loop_round_pcall_is_stopped() {
    assert_stopped("while true do pcall(function() while true do end end) end", TOO_LONG);
}

#[test]
fn an_endless_loop_in_an_error_handler_is_stopped() {
    assert_stopped("while true do xpcall(error, function() while true do end end) end", TOO_LONG);
}

#[test]
fn memory_hogs_are_stopped() {
    // On a slow machine, the time may run out first.
    assert_stopped(
        "local t = {} while true do t[#t + 1] = ('x'):rep(1e6) .. #t end",
        "so it was stopped",
    );
    assert_stopped("local s = 'x' while true do s = s .. s end", "so it was stopped");
    assert_stopped("local s = ('x'):rep(5e8)", "more memory than its limit");
}

#[test]
fn endless_recursion_is_an_error() {
    assert_stopped("local function f() return 1 + f() end f()", "a.lua:2: stack overflow");
}

#[test]
fn slow_and_very_long_patterns_are_stopped() {
    assert_stopped("string.find(('a'):rep(200), ('.-'):rep(12) .. 'b')", TOO_LONG);
    assert_stopped("string.find(('a'):rep(3e5), ('a?'):rep(3e5))", "a.lua:2: pattern too complex");
}

#[test]
fn no_library_call_outlasts_the_limit() {
    let search = "local part = ('a'):rep(2e5) .. 'b' print(('a'):rep(3e6):find(part, 1, true), ('xa' .. part):find(part, 2))";
    assert_eq!(printed(&Folder::new(), search), ["nil 3 200003"]);
    assert_stopped("table.move({}, 1, 2^31 - 2, 2)", "too many elements");
    assert_stopped(
        "local a, t = ('a'):rep(3e7), {} local two = { a .. 1, a .. 2 } for i = 1, 1e5 do t[i] = two[i % 2 + 1] end table.sort(t)",
        TOO_LONG,
    );
    assert_stopped("assert(loadstring(('x=1 '):rep(4e6)))", "at most 2 MB");
}

#[test]
fn a_vast_character_class_ends() {
    let script = "print(pcall(string.find, ('a'):rep(1e6), '[' .. ('b'):rep(1e6) .. ']'))";
    assert!(printed(&Folder::new(), script)[0].starts_with("false"));
}

#[test]
fn many_jumps_out_of_nested_loops_are_translated() {
    let (open, close) = ("while true do ".repeat(50), "end ".repeat(50));
    let jumps = "if x then goto out end ".repeat(30_000);
    let script = format!("x = 1 {open}{jumps}{close}::out:: print('out')");
    assert_eq!(printed(&Folder::new(), &script), ["out"]);
}

#[cfg(unix)]
#[test]
fn a_pause_of_the_process_does_not_count_against_a_script() {
    use std::io::{BufRead, BufReader, Read};
    use std::process::{Command, Stdio};

    let folder = Folder::new();
    let script = "print('start') local n = 0 for i = 1, 1e7 do n = n + i end print('done')";
    folder.aircraft("TRIS 0 3", &[]).module("a", script);
    let mut command = Command::new(env!("CARGO_BIN_EXE_objanim"));
    command.current_dir(folder.path()).args(["eval", "plane/P.acf", "--scripts", "--print"]);
    let mut child = command.stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
    let (mut log, mut told) = (BufReader::new(child.stderr.take().unwrap()), String::new());
    while !told.contains("start") && log.read_line(&mut told).unwrap() > 0 {}
    let pause = format!("kill -STOP {0}; sleep 3; kill -CONT {0}", child.id());
    Command::new("sh").args(["-c", &pause]).status().unwrap();
    log.read_to_string(&mut told).unwrap();
    assert!(child.wait().unwrap().success() && told.contains("a: done"), "{told}");
}

#[test]
fn many_short_calls_share_the_time_of_their_frame() {
    let script =
        "for i = 1, 1e5 do run_at_interval(function() for _ = 1, 1e6 + i do end end, 0) end";
    run(&Folder::new(), script).assert_tells(1, "2 seconds in one frame");
}

#[test]
fn what_the_host_holds_for_a_script_is_limited_too() {
    for hog in [
        "io.open(tostring(n), 'w'):write(big)",
        "create_dataref('a/' .. n, 'array[65536]')",
        "XLuaCreateTimer(print)",
    ] {
        assert_stopped(
            &format!("local big = ('x'):rep(1e7) for n = 1, 1e9 do {hog} end"),
            "so it was stopped",
        );
    }
}

#[test]
fn a_command_that_fires_itself_ends() {
    let script = "c = create_command('a/c', '', function(phase) if phase == 0 then c:start() end end)\nc:start()";
    run(&Folder::new(), script)
        .assert_tells(1, "a.lua:1: handlers have set each other off 32 times");
}

#[test]
fn a_module_that_waits_for_a_runaway_is_not_blamed() {
    let folder = Folder::new();
    folder.module("c", "function flight_start() find_command('a/c'):once() print('back') end");
    let outcome = run(&folder, "create_command('a/c', '', function() while true do end end)");
    assert!(outcome.err.contains("c: back") && !outcome.err.contains("c.lua"), "{outcome:?}");
}

#[test]
fn files_are_read_in_the_aircrafts_folder_and_nowhere_else() {
    let folder = Folder::new();
    folder
        .file("plane/Data/in.txt", "inside")
        .file("secret.lua", "return 'secret'")
        .file("plane2/secret.lua", "return 1");
    let root = folder.path().canonicalize().unwrap();
    #[cfg_attr(not(unix), allow(unused_mut))]
    let mut outside = vec![
        "secret.lua".to_owned(),
        "../secret.lua".into(),
        "Aircraft/plane/../secret.lua".into(),
        "Aircraft/plane/Data/../../../secret.lua".into(),
        "Aircraft\\plane\\..\\secret.lua".into(),
        format!("{}/secret.lua", root.display()),
        format!("{}/plane/../secret.lua", root.display()),
        format!("{}/plane2/secret.lua", root.display()),
    ];
    #[cfg(unix)]
    for (link, target) in [("link.lua", "../secret.lua"), ("up", "..")] {
        std::os::unix::fs::symlink(target, root.join("plane").join(link)).unwrap();
        outside.push(format!(
            "Aircraft/plane/{link}{}",
            if link == "up" { "/secret.lua" } else { "" }
        ));
    }
    for path in outside {
        let script = format!(
            "local p = [[{path}]] package.path = p
             print(io.open(p), io.open(p, 'a+'):read('*a'), (os.remove(p)), loadfile(p), (pcall(require, 'x')))"
        );
        // Opening it to append made an empty file in memory, which is what was removed.
        assert_eq!(printed(&folder, &script), ["nil  true nil false"], "{path}");
    }
    run(&folder, "dofile('../../../../../secret.lua')").assert_tells(1, "a.lua:1: cannot open");

    let script = "acf = find_dataref('sim/aircraft/view/acf_relative_path')
                  print(acf, io.open(acf:match('.*/') .. 'data/IN.txt'):read('*a'))";
    assert_eq!(printed(&folder, script), ["Aircraft/plane/P.acf inside"]);
}

#[cfg(unix)]
#[test]
fn a_module_that_is_a_link_to_the_outside_is_not_run() {
    let folder = Folder::new();
    folder.file("out/c.lua", "print('escaped')").module("a", "");
    std::os::unix::fs::symlink(
        folder.path().join("out"),
        folder.path().join("plane/plugins/xlua/scripts/c"),
    )
    .unwrap();
    let outcome = run(&folder, "");
    outcome.assert_tells(1, "c.lua: cannot open");
    assert!(!outcome.err.contains("escaped"));
}

#[test]
fn writes_go_to_memory_where_other_modules_see_them() {
    let folder = Folder::new();
    folder.file("plane/kept.txt", "one\n").file("plane/doomed.txt", "x");
    folder.module(
        "0",
        "local f = io.open('Aircraft/plane/kept.txt', 'a') f:write('two\\n', 3, ' 4.5') f:close()",
    );
    let script = "local f = io.open('Aircraft/plane/KEPT.txt') print(f:read('*l', '*l', '*n', '*n', '*l'))
                  print(os.rename('Aircraft/plane/doomed.txt', 'Output/new.txt'), (io.open('Aircraft/plane/doomed.txt')))
                  for line in io.lines('Output/new.txt') do print(line) end";
    assert_eq!(printed(&folder, script), ["one two 3 4.5 nil", "true nil", "x"]);
    assert_eq!(
        [folder.read("plane/kept.txt"), folder.read("plane/doomed.txt")],
        [&b"one\n"[..], b"x"]
    );
    assert!(!folder.path().join("Output").exists());
}

#[test]
fn there_is_no_process_network_or_native_code() {
    let folder = Folder::new();
    let script = "print((os.execute('touch made')), (io.popen('touch made')), (os.getenv('PATH')))
        local ffi = require 'ffi' ffi.cdef 'int system(const char *);'
        for _, call in ipairs { ffi.C.system, package.loadlib, require, os.exit, string.dump } do
            print((pcall(call, 'touch made')))
        end";
    assert_eq!(
        printed(&folder, script),
        ["nil nil nil", "false", "false", "false", "false", "false"]
    );
    assert!(!folder.path().join("made").exists());
}

#[test]
fn bytecode_is_never_loaded() {
    for start in [&b"\x1bLJ\x02"[..], b"\x1bLua", b"\x06\x03\x01"] {
        run(&Folder::new(), start).assert_tells(1, "a.lua:1: this script is compiled or encrypted");
    }
    let lines = printed(&Folder::new(), r"print(loadstring('\6\3\1')) print(load('return 7')())");
    assert!(
        lines[0].starts_with("nil") && lines[0].contains("compiled") && lines[1] == "7",
        "{lines:?}"
    );
}

#[test]
fn clocks_and_random_numbers_are_simulated() {
    let script =
        "print(math.random(), {}, print) math.randomseed(os.time()) print(math.random(1000000))
                  run_after_time(function() print(os.clock(), os.time(), os.date('%F %T')) end, 1)";
    let first = printed(&Folder::new(), script);
    assert_eq!(first[2], "1 1704067201 2024-01-01 00:00:01");
    assert_eq!(first, printed(&Folder::new(), script));
}
