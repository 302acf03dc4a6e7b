use objanim::obj8::FaultKind::{self, *};
use objanim::obj8::{Directive, Value};
use objanim::{ErrorKind, Object};

use crate::fixture::{HEAD, object, pose};

fn faults(object: &Object) -> Vec<(FaultKind, u32, u32)> {
    object.faults().iter().map(|fault| (fault.kind, fault.line, fault.column)).collect()
}

/// Everything that an object holds, as text.
fn content(object: &Object) -> String {
    let arguments: Vec<_> = object
        .statements()
        .map(|statement| (statement, statement.arguments().collect::<Vec<_>>()))
        .collect();
    format!("{:?} {:?} {arguments:?} {:?}", object.vertices(), object.indices(), object.faults())
}

#[test]
fn every_directive_parses_without_a_fault() {
    let text = include_str!("every_directive.obj");
    let object = Object::parse(text).unwrap();
    assert_eq!(object.faults(), []);
    let is_row = |line: &&str| ["VT", "VL", "IDX", "#"].iter().any(|start| line.starts_with(start));
    let written: Vec<_> = text.lines().skip(3).filter(|line| !is_row(line)).collect();
    assert_eq!(
        object.statements().map(|statement| statement.to_string()).collect::<Vec<_>>(),
        written
    );
}

#[test]
fn reports_every_fault_in_one_pass_with_line_and_column() {
    let object = object(
        "POINT_COUNTS 3 0 0 9; VT 0 0,5 0 0 0 1 0 0; IDX  7; AMIN_begin; \tANIM_end; ANIM_begin; \
         ANIM_rotate_key 0 0; ANIM_hide 1; TRIS 3 3; TRIS 0 2 2; ANIM_trans 1e-3 0 0 0 0 0; ENDIF",
    );
    let expected = [
        (WrongCount, 10, 14),
        (WrongCount, 10, 20),
        (BadNumber, 11, 6),
        (BadIndex, 12, 6),
        (UnknownKeyword, 13, 1),
        (UnbalancedBlock, 14, 2),
        (UnbalancedBlock, 15, 1),
        (StrayKey, 16, 1),
        (MissingArgument, 17, 12),
        (BadRange, 18, 1),
        (BadRange, 19, 1),
        (SurplusArgument, 19, 10),
        (Exponent, 20, 12),
        (BadConditional, 21, 1),
    ];
    assert_eq!(faults(&object), expected);
    assert_eq!((object.vertices().len(), object.indices()), (4, &[0, 2, 1, 0][..]));
}

#[test]
fn however_it_was_saved_a_file_reads_the_same_from_memory_and_from_disk() {
    // Long enough to cross several of the reader's buffers.
    let rows = "VT 1.5 -2 3 0 0 1 0.25 1\nIDX10 0 1 2 0 1 2 0 1 2 3\n".repeat(4000);
    let text = format!(
        "{HEAD}{rows}ATTR_manip_command hand é/b Café # ouvert\nANIM_hide 0 0 é x\nTRIS 0 3"
    );
    let expected = content(&Object::parse(&text).unwrap());
    let utf16 =
        |to: fn(u16) -> [u8; 2]| format!("\u{FEFF}{text}").encode_utf16().flat_map(to).collect();
    let forms: [Vec<u8>; 7] = [
        text.replace('\n', "\r\n").into(),
        text.replace('\n', "\r").into(),
        format!("\u{FEFF}{text}\n").into(),
        format!("{text}\r\n\x1A").into(),
        text.chars().map(|c| c as u8).collect(),
        utf16(u16::to_le_bytes),
        utf16(u16::to_be_bytes),
    ];
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.obj");
    for (number, form) in forms.iter().enumerate() {
        std::fs::write(&path, form).unwrap();
        assert!(content(&Object::parse(form).unwrap()) == expected, "form {number}");
        assert!(content(&Object::open(&path).unwrap()) == expected, "form {number} on disk");
    }
}

#[test]
fn a_hash_starts_a_comment_except_in_a_tooltip() {
    let object = object(
        "TRIS 0 3#one; ANIM_begin; ANIM_hide 0 0 #always; ANIM_end; ATTR_manip_push hand 1 0 a/b Engine #2 ",
    );
    assert_eq!(object.faults(), []);
    assert_eq!(object.animations().next().unwrap().dataref(), None);
    assert_eq!(
        object.global(Directive::ManipPush).unwrap().argument("tooltip").unwrap().value,
        Value::Text("Engine #2")
    );
}

#[test]
fn a_very_long_line_is_read_whole() {
    let object = object(&format!("# {}; TRIS 0 3", "x".repeat(300_000)));
    assert_eq!((object.faults(), object.draws().next().unwrap().statement().line()), (&[][..], 11));
}

#[test]
fn other_files_are_named_for_what_they_are() {
    for (file, kind, name) in [
        (&b"# Blender\nmtllib a.mtl\nv 0 0 0\n"[..], ErrorKind::Foreign, "Wavefront"),
        (b"I\n700\t// old\nOBJ\n", ErrorKind::Unsupported, "OBJ7"),
        (b"\0\x05\x16\x07\0\x02\0\0Mac OS X", ErrorKind::Foreign, "macOS"),
        (b"\x64\x86\x03\0\0\0", ErrorKind::Foreign, "binary"),
        (b"", ErrorKind::Invalid, "empty"),
        (b"\xEF\xBB\xBF \r\n", ErrorKind::Invalid, "empty"),
        (b"Dear diary", ErrorKind::Invalid, "not OBJ8"),
    ] {
        let error = Object::parse(file).unwrap_err();
        assert!(error.kind() == kind && error.message().contains(name), "{error}");
    }
}

#[test]
fn a_damaged_header_is_a_fault_and_the_rest_is_read() {
    for (header, line) in [("I\n850\nOBJ", 2), ("800\nOBJ", 1), ("I\n800", 3)] {
        let object = Object::parse(HEAD.replace("I\n800\nOBJ", header)).unwrap();
        assert_eq!((faults(&object), object.vertices().len()), (vec![(BadHeader, line, 1)], 3));
    }
}

#[test]
fn a_count_in_the_header_allocates_no_more_than_the_file_could_hold() {
    let parse = || Object::parse("I\n800\nOBJ\nPOINT_COUNTS 4000000000 0 0 4000000000\n").unwrap();
    // The first parse also builds the table of keywords.
    let object = parse();
    let counted = allocation_counter::measure(|| drop(parse()));
    assert!((1..10_000).contains(&counted.bytes_max), "{counted:?}");
    assert_eq!(faults(&object), [(WrongCount, 4, 14), (WrongCount, 4, 29)]);
}

#[test]
fn lines_may_not_use_indices_that_only_triangles_can() {
    let object = object("VLINE 0 0 0 1 1 1; LINES 0 2");
    assert_eq!(faults(&object), [(BadRange, 11, 1)]);
    assert_eq!(object.draws().next().unwrap().points().count(), 0);
}

#[test]
fn a_flood_of_one_fault_is_counted_and_hides_no_other() {
    let object = object(&format!("{}ANIM_end", "VT 0,5 0 0 0 0 1 0 0\n".repeat(10_005)));
    assert_eq!((object.faults().len(), object.unlisted_faults()), (10_001, 5));
}

#[test]
fn no_mutation_or_truncation_of_a_file_panics_later() {
    let original = include_bytes!("every_directive.obj");
    let mut rng = fastrand::Rng::with_seed(4);
    let scraps: [&[u8]; 8] =
        [b"\n", b" ", b"-", b"9999999999", b"1e38", b"\xFF", b"#", b"\nANIM_end\n"];
    let mut evaluated = 0;
    for _ in 0..1500 {
        let mut file = original[..rng.usize(original.len() / 2..=original.len())].to_vec();
        for _ in 0..rng.usize(..30) {
            let at = rng.usize(..=file.len());
            let end = file.len().min(at + rng.usize(..6));
            file.splice(at..end, scraps[rng.usize(..scraps.len())].iter().copied());
        }
        let Ok(object) = Object::parse(&file) else { continue };
        let pose = pose(&object, &[("demo/a", rng.f64() * 1e9)]);
        assert_eq!(pose.len(), object.draws().count());
        assert!(object.draws().flat_map(|draw| draw.points()).all(|point| point.is_finite()));
        assert!(object.references().all(|reference| reference.column > 1));
        evaluated += 1;
    }
    assert!(evaluated > 1000);
}
