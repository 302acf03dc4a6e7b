//! A change to any directive in the table is noticed, and counts as what the table says it is.

use super::object::compare;
use super::options::Options;
use crate::Object;
use crate::obj8::{ArgumentKind, Aspect, Directive, Group, Section};

const TABLES: &str = "I\n800\nOBJ\nVT 0 0 0 0 0 1 0 0\nVT 1 0 0 0 0 1 1 0\nVT 0 1 0 0 0 1 0 1\n\
    VLINE 0 0 0 1 1 1\nVLINE 0 1 0 1 1 1\nVLINE 0 2 0 1 1 1\nVLIGHT 0 0 0 1 1 1\nIDX 0\nIDX 1\nIDX 2\n";

/// Whether `diff` finds a difference, without `--appearance` and with it.
fn differs(old: &str, new: &str) -> [bool; 2] {
    [false, true].map(|appearance| {
        let objects = [old, new]
            .map(|body| Object::parse(format!("{TABLES}{}", body.replace("; ", "\n"))).unwrap());
        !compare(objects, &Options { appearance, ..Options::default() }).is_empty()
    })
}

/// A sound line of the directive, in which the argument at `changed` has another value.
fn line(directive: Directive, changed: Option<usize>) -> String {
    let mut line = directive.keyword().to_owned();
    for (position, parameter) in directive.parameters().iter().enumerate() {
        let number = 1 + position + if changed == Some(position) { 20 } else { 0 };
        line += &match parameter.kind {
            ArgumentKind::Number
            | ArgumentKind::Integer
            | ArgumentKind::Count
            | ArgumentKind::Size
            | ArgumentKind::NumberOrDataref => {
                format!(" {number}")
            }
            _ => format!(" a/{number}"),
        };
    }
    line
}

/// Lines around the directive's line, at `@`, that give it something to act on.
fn setting(directive: Directive) -> String {
    use Directive::*;
    let first_setter = |group| {
        Directive::all()
            .find(|other| other.section() == Section::Sets(group))
            .map(|setter| line(setter, None))
    };
    let before = match (directive, directive.section()) {
        (_, Section::Resets(group)) => first_setter(group).unwrap(),
        (Reset, _) => first_setter(Group::Diffuse).unwrap(),
        (AxisDetented, _) => line(ManipDragAxis, None),
        (_, Section::Modifier) => line(ManipDragRotate, None),
        (Show, _) => "ANIM_hide 0 0 none".into(),
        (TransKey, _) => "ANIM_trans_begin a/b; ANIM_trans_key 0 0 0 0".into(),
        (RotateKey, _) => "ANIM_rotate_begin 0 0 1 a/b; ANIM_rotate_key 0 0".into(),
        (KeyframeLoop, _) => "ANIM_trans 0 0 0 0 1 0 0 1 a/b".into(),
        _ => String::new(),
    };
    let after = match directive {
        TransBegin => "ANIM_trans_key 0 0 0 0; ANIM_trans_key 1 0 1 0",
        RotateBegin => "ANIM_rotate_key 0 0; ANIM_rotate_key 1 90",
        _ => "",
    };
    format!("ANIM_begin; {before}; @; {after}; TRIS 0 3; ANIM_end")
}

#[test]
fn every_directive_and_each_of_its_arguments_is_compared_or_listed_as_appearance() {
    use Directive::*;
    for directive in Directive::all() {
        let expected = match directive.aspect() {
            Aspect::Behaviour => [true, true],
            Aspect::Appearance => [false, true],
            Aspect::Structure => {
                assert!(matches!(
                    directive,
                    PointCounts | Begin | End | TransEnd | RotateEnd | If | Else | Endif
                ));
                continue;
            }
        };
        // Rows and ranges mean something only together, so the next test changes those.
        if directive.section() == Section::Table || matches!(directive, Tris | Lines | Lights) {
            continue;
        }
        let with = |line: &str| setting(directive).replace('@', line);
        let plain = with(&line(directive, None));
        assert_eq!(differs(&plain, &plain), [false; 2], "{directive:?} against itself");
        assert_eq!(differs(&with(""), &plain), expected, "{directive:?} added");
        assert_eq!(differs(&plain, &with("")), expected, "{directive:?} removed");
        // The cutoff of `ATTR_blend` is not used, since blending cuts nothing off.
        for position in (0..directive.parameters().len()).filter(|_| directive != Blend) {
            let changed = with(&line(directive, Some(position)));
            assert_eq!(differs(&plain, &changed), expected, "argument {position} of {directive:?}");
        }
    }
}

#[test]
fn every_number_of_every_table_is_compared() {
    for (row, draw, look_starts_at) in [
        ("VT 2 2 0 0.6 0 0.8 0.5 0.5", "IDX 3; TRIS 1 3", 3),
        ("VLINE 2 2 0 0.5 0.5 0.5", "IDX 3; LINES 2 2", 3),
        ("VLIGHT 2 2 0 0.5 0.5 0.5", "LIGHTS 1 1", 3),
        ("IDX 0", "TRIS 1 3", 1),
        ("IDX10 0 1 2 0 1 2 0 1 2 0", "IDX 1; IDX 2; TRIS 3 12", 10),
    ] {
        let words: Vec<_> = row.split(' ').collect();
        for position in 1..words.len() {
            let mut changed = words.clone();
            changed[position] = if words[position] == "1" { "0" } else { "1" };
            let found =
                differs(&format!("{row}; {draw}"), &format!("{}; {draw}", changed.join(" ")));
            assert_eq!(found, [position <= look_starts_at, true], "word {position} of {row}");
        }
        assert_eq!(differs(&format!("{row}; {draw}"), row), [true; 2], "{draw} removed");
    }
}
