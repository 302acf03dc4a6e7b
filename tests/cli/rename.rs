//! `objanim rename`

use crate::folder::{Folder, HEAD, corpus};

/// `@` is where the name must change.
const BODY: &str = "# a/b\nANIM_begin\r\n\tANIM_hide 0 1  @[3]#a/b\rANIM_show 1 1 CMND=@\nANIM_hide 0 1 a/bc\nANIM_hide 0 1 x/a/b\n\
    IF NOT GLOBAL_SHADOWS\nATTR_light_level 0 1 @\nENDIF\nATTR_manip_command_knob hand @ @ a/b caf\u{e9}\nTEXTURE a/b\nANIM_end";

#[test]
fn only_whole_names_change_in_any_encoding_and_only_with_write() {
    let encodings: [fn(String) -> Vec<u8>; 4] = [
        String::into_bytes,
        |text| format!("\u{feff}{text}").into_bytes(),
        |text| text.chars().map(|letter| letter as u8).collect(),
        |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_be_bytes).collect(),
    ];
    for encode in encodings {
        let (folder, with) =
            (Folder::new(), |name| encode(format!("{HEAD}{}", BODY.replace('@', name))));
        let shown = folder.file("a.obj", with("a/b")).run("rename a/b new/t\u{fc}r .").out;
        assert!(
            shown.contains("a.obj:12: a/b[3] -> new/t\u{fc}r[3]")
                && folder.read("a.obj") == with("a/b"),
            "{shown}"
        );
        assert_eq!(folder.run("rename a/b new/t\u{fc}r . --write").status, 0);
        assert!(folder.read("a.obj") == with("new/t\u{fc}r"));
    }
}

/// The names in an object after a rename, or else the error.
fn renamed(names: &str, map: &str, flags: &str) -> String {
    let (folder, lines) =
        (Folder::new(), names.split(' ').map(|name| format!("ATTR_light_level 0 1 {name}")));
    folder.object("a.obj", &lines.collect::<Vec<_>>().join("; ")).file("map.csv", map);
    let outcome = folder.run(format!("rename --map map.csv . --write {flags}").trim());
    let after = String::from_utf8(folder.read("a.obj"))
        .unwrap()
        .lines()
        .skip(9)
        .map(|line| &line[21..])
        .collect::<Vec<_>>()
        .join(" ");
    assert!(outcome.status == 0 || after == names);
    if outcome.status == 0 { after } else { outcome.err }
}

#[test]
fn a_map_renames_namespaces_and_elements_and_swaps() {
    assert_eq!(
        renamed("a/b a/c/d ab/c", "Old;New\n\"a/\";\"z/y/\"\na/c/ -> c/", ""),
        "z/y/b c/d ab/c"
    );
    assert_eq!(renamed("a/b a/c[1]", "a/b a/c\na/c a/b", ""), "a/c a/b[1]");
    assert_eq!(
        renamed("a/n a/n[1] a/x", "a/n[0],a/first\na/x,a/n[2]", ""),
        "a/first a/n[1] a/n[2]"
    );
    assert_eq!(renamed("a/b", "Why,New name,Old name\nshort and/or clear,a/c,a/b", ""), "a/c");
    assert_eq!(renamed("door a/b", "door,hatch\na/b,a/c", ""), "hatch a/c");
    assert_eq!(renamed("a/b a/c", "a/b a/c", "--merge"), "a/c a/c");
}

#[test]
fn a_merge_or_a_bad_name_is_refused_with_the_reason() {
    for (names, map, says) in [
        ("a/b[1] a/c[2]", "a/b a/c", "`a/b`, `a/c` would all be `a/c`"),
        ("a/b a/c", "a/b a/z\na/c a/z", "--merge"),
        ("a/b[1] a/c", "a/b[1] a/c", "would all be"),
        ("a/b", "a/b none", "map.csv:1: `none` cannot be a name"),
        ("a/b", "a/b a\\c", "backslash"),
        ("a/b", "a/b 1.5", "read as a number"),
        ("a/b[1]", "a/b a/c[2]", "a.obj:10: `a/b[1]` has an index already"),
        ("a/b/c", "a/b x/y", "end both names with `/`"),
        ("a/door", "a/dor a/c", "did you mean `a/door`?"),
    ] {
        let told = renamed(names, map, "");
        assert!(told.contains(says), "{told}");
    }
    Folder::new().run("rename a/b a#c .").assert_tells(2, "would start a comment");
}

#[test]
fn uses_in_other_files_are_listed_and_left() {
    let folder = Folder::new();
    folder
        .object("a.obj", "ATTR_light_level 0 1 a/b")
        .file("s.lua", "\nx = find('a/b[2]') y = find('a/bc')")
        .file("t.csv", "time,CMND=a/b");
    let json = folder.run("rename a/b a/c . --objects-only --write --format json").json();
    let left = json["unchanged"]
        .as_array()
        .unwrap()
        .iter()
        .map(|change| format!("{} {}", change["line"], change["old"].as_str().unwrap()));
    assert_eq!(
        (left.collect::<Vec<_>>(), folder.read("t.csv")),
        (vec!["2 a/b[2]".into(), "1 a/b".into()], b"time,CMND=a/b".into())
    );
}

#[cfg(unix)]
#[test]
fn permissions_and_links_are_kept_and_a_failed_write_changes_nothing() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let (folder, line) = (Folder::new(), "ATTR_light_level 0 1 a/b");
    let (real, link) = (folder.path().join("real.txt"), folder.path().join("a.obj"));
    folder.object("real.txt", line).object("z.obj", &format!("{line}; {}", "#".repeat(9000)));
    std::fs::set_permissions(&real, PermissionsExt::from_mode(0o640))
        .and_then(|()| symlink(&real, &link))
        .unwrap();
    let (before, limited) =
        (folder.read("a.obj"), "trap '' XFSZ; ulimit -f 4; exec \"$0\" rename a/b a/c . --write");
    let full = std::process::Command::new("sh")
        .args(["-c", limited, env!("CARGO_BIN_EXE_objanim")])
        .current_dir(folder.path())
        .output()
        .unwrap();
    assert!(String::from_utf8_lossy(&full.stderr).contains("nothing was changed"), "{full:?}");
    assert_eq!(
        (folder.read("a.obj"), std::fs::read_dir(folder.path()).unwrap().count()),
        (before.clone(), 3)
    );
    folder.run("rename a/b a/c . --write");
    assert!(
        link.is_symlink()
            && folder.read("real.txt") != before
            && real.metadata().unwrap().permissions().mode() & 0o777 == 0o640
    );
}

#[test]
#[ignore = "needs ../shared/corpus"]
fn renaming_real_objects_there_and_back_restores_every_byte() {
    let (folder, originals) =
        (Folder::new(), Vec::from_iter(corpus().iter().map(|path| std::fs::read(path).unwrap())));
    originals
        .iter()
        .enumerate()
        .for_each(|(index, bytes)| _ = folder.file(&format!("{index}.obj"), bytes));
    let changed = || {
        originals
            .iter()
            .enumerate()
            .filter(|(index, bytes)| folder.read(&format!("{index}.obj")) != **bytes)
            .count()
    };
    assert!(folder.run("rename sim/ elsewhere/entirely/ . --write").status == 0 && changed() > 50);
    assert!(
        folder.run("rename sim/ x/ .").status == 1
            && folder.run("rename elsewhere/entirely/ sim/ . --write").status == 0
    );
    assert_eq!(changed(), 0);
}

#[test]
fn a_spreadsheets_map_may_quote_commas_and_line_ends() {
    assert_eq!(renamed("a/b", "Old,Note,New\r\na/b,\"see #3,\r\nleft\",a/c\r\n", ""), "a/c");
    assert!(
        renamed("a/b", "Old,Note,New\na/x,\"left,a/y\na/b,,a/c\n", "")
            .contains("map.csv:2: a quote")
    );
}

#[cfg(unix)]
#[test]
fn what_is_excluded_hidden_or_outside_the_folder_is_left_alone() {
    let (folder, line) = (Folder::new(), "ATTR_light_level 0 1 a/b");
    let untouched = ["plane/backup/a.obj", "plane/.history/a.obj", "elsewhere/a.obj"];
    for name in untouched.iter().chain(&["plane/a.obj"]) {
        folder.object(name, line);
    }
    folder.file("plane/objanim.toml", "check.exclude = ['backup']");
    for (target, link) in [("../elsewhere", "plane/library"), ("../elsewhere/a.obj", "plane/b.obj")]
    {
        std::os::unix::fs::symlink(target, folder.path().join(link)).unwrap();
    }
    let before = folder.read("plane/a.obj");
    folder
        .run("rename a/b a/c plane --write")
        .assert_tells(0, "library is left alone, since it is a link");
    assert!(
        folder.read("plane/a.obj") != before
            && untouched.iter().all(|name| folder.read(name) == before)
    );
}

#[cfg(unix)]
#[test]
fn a_file_keeps_its_owner() {
    use std::os::unix::fs::{MetadataExt, chown};
    let folder = Folder::new();
    let path = folder.object("a.obj", "ATTR_light_level 0 1 a/b").path().join("a.obj");
    // Only root can give a file away. For anybody else the file stays their own.
    let _ = chown(&path, Some(4321), Some(4322));
    let owner = || path.metadata().map(|file| (file.uid(), file.gid())).unwrap();
    let before = owner();
    assert_eq!((folder.run("rename a/b a/c . --write").status, owner()), (0, before));
}
