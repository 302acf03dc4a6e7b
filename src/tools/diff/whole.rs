//! Differences that belong to a whole object rather than to a draw.

use std::collections::BTreeSet;
use std::path::Path;

use indexmap::IndexMap;

use super::difference::{Difference, Kind};
use super::lines;
use super::options::Options;
use super::side::Side;
use crate::Severity;
use crate::base::file;
use crate::base::finder::Finder;
use crate::base::text::quote;
use crate::dataref::NameParts;
use crate::obj8::{
    self, Aspect, Directive, FaultKind, LARGEST_FILE, Object, SourceText, Statement,
};

/// The first error that only the new object has. X-Plane may refuse the whole file for it.
pub(super) fn new_error([old, new]: [&Object; 2]) -> Option<Difference> {
    let known: BTreeSet<_> = old.faults().iter().map(|fault| &fault.message).collect();
    let mut errors = new.faults().iter().filter(|fault| fault.kind.severity() == Severity::Error);
    let fault = errors.find(|fault| !known.contains(&fault.message))?;
    Some(Difference::on_one_side(
        Kind::Syntax,
        1,
        fault.line,
        format!("it has a new error: {}", fault.message),
    ))
}

pub(super) fn lods(objects: [&Object; 2]) -> Option<Difference> {
    let [old, new] = objects.map(|object| {
        Vec::from_iter(object.lods().iter().map(|lod| format!("{} to {} m", lod.near, lod.far)))
    });
    if old == new {
        return None;
    }
    let lines = objects.map(|object| object.lods().iter().map(|lod| lod.line).collect());
    let message = format!("the LODs were [{}], and are [{}]", old.join(", "), new.join(", "));
    Some(Difference::new(Kind::Lods, lines, message))
}

fn changed_lines(kind: Kind, [old, new]: [&[Statement<'_>]; 2]) -> Difference {
    Difference::new(kind, [old, new].map(lines::line_numbers), lines::had_and_has(old, new))
}

/// The globals, keyword by keyword.
pub(super) fn globals(objects: [&Object; 2], options: &Options) -> Vec<Difference> {
    // `TEXTURE` with no name says the same as no line.
    let is_empty_texture = |line: &Statement<'_>| {
        matches!(line.directive().parameters(), [only] if only.kind == obj8::ArgumentKind::Path)
            && NameParts::parse(line.text(0)) == NameParts::Absent
    };
    let is_compared = |line: &Statement<'_>| match line.directive().aspect() {
        Aspect::Behaviour => true,
        Aspect::Appearance => options.appearance && !is_empty_texture(line),
        Aspect::Structure => false,
    };
    let compared = objects.map(|object| Vec::from_iter(object.globals().filter(is_compared)));
    let mut by_directive = IndexMap::<Directive, [Vec<Statement<'_>>; 2]>::new();
    for (side, lines) in compared.iter().enumerate() {
        for &line in lines {
            by_directive.entry(line.directive()).or_default()[side].push(line);
        }
    }

    let mut differences = Vec::new();
    for (directive, [old, new]) in &by_directive {
        if !lines::are_alike(old, new) {
            let kind = if directive.aspect() == Aspect::Behaviour {
                Kind::Global
            } else {
                Kind::Appearance
            };
            differences.push(changed_lines(kind, [old, new]));
        }
    }
    // A decal or `NORMAL_METALNESS` qualifies the plain or the draped texture, whichever it follows.
    let is_draped = by_directive.contains_key(&Directive::TextureDraped);
    let [old, new] = compared.map(|lines| {
        Vec::from_iter(
            lines.into_iter().filter(|line| line.directive().aspect() == Aspect::Appearance),
        )
    });
    let reordered = old.iter().zip(&new).find(|(old, new)| old.directive() != new.directive());
    if let Some((old, new)) = reordered.filter(|_| is_draped && differences.is_empty()) {
        let message =
            "the globals are in another order, which can change the texture that they qualify";
        differences.push(Difference::new(
            Kind::Appearance,
            [vec![old.line()], vec![new.line()]],
            message.into(),
        ));
    }
    differences
}

/// Compares lines whose effect is not known. Each must say the same, after as many primitives.
fn compare_opaque(objects: [&Object; 2], lines: [Vec<(u32, String)>; 2]) -> Option<Difference> {
    let [old, new] = [0, 1].map(|side| {
        let mut draws = objects[side].draws().peekable();
        let mut drawn = 0;
        let mut placed = Vec::new();
        for (line, text) in &lines[side] {
            while let Some(draw) = draws.next_if(|draw| draw.statement().line() < *line) {
                drawn += draw.indices().len().max(1);
            }
            placed.push((*line, (drawn, text)));
        }
        placed
    });
    let index = (0..old.len().max(new.len()))
        .find(|&index| old.get(index).map(|line| line.1) != new.get(index).map(|line| line.1))?;
    let differing = [old.get(index), new.get(index)];
    let (_, (_, text)) = differing[1].or(differing[0])?;
    let message =
        format!("a line of unknown effect was added, removed, moved or changed: {}", quote(text));
    Some(Difference::new(
        Kind::Appearance,
        differing.map(|line| Vec::from_iter(line.map(|line| line.0))),
        message,
    ))
}

/// `TRIS_break`, and the modifiers that belong to no manipulator.
pub(super) fn undocumented_lines(sides: &[Side<'_>; 2]) -> Option<Difference> {
    let lines = sides.each_ref().map(|side| {
        let breaks =
            side.states.iter().copied().filter(|line| line.directive() == Directive::TrisBreak);
        let strays = side.manipulators.strays.iter().map(|(line, _)| *line);
        let mut lines: Vec<_> =
            breaks.chain(strays).map(|line| (line.line(), line.to_string())).collect();
        lines.sort();
        lines
    });
    compare_opaque(sides.each_ref().map(|side| side.object), lines)
}

/// A keyword that is unknown here may mean something to X-Plane.
pub(super) fn unknown_lines(files: [(&Object, &Path); 2]) -> Option<Difference> {
    let lines = files.map(|(object, path)| {
        let mut unknown = object
            .faults()
            .iter()
            .filter(|fault| fault.kind == FaultKind::UnknownKeyword)
            .peekable();
        if unknown.peek().is_none() {
            return Vec::new();
        }
        // A pipe cannot be read again, so its lines are known only by their keywords.
        let bytes = file::read_up_to(path, LARGEST_FILE).unwrap_or_default();
        let source = SourceText::new(&bytes);
        let mut lines = source.lines();
        let mut text = |fault: &obj8::Fault| match lines.get(fault.line).words().join(" ") {
            words if words.is_empty() => fault.message.clone(),
            words => words,
        };
        unknown.map(|fault| (fault.line, text(fault))).collect()
    });
    compare_opaque(files.map(|(object, _)| object), lines)
}

/// The contents of the textures and other files that both objects name alike. One that only one side
/// has counts if `has_own_files`; a lone object, such as Git hands over, has none beside it.
pub(super) fn named_files(
    files: [(&Object, &Path); 2],
    has_own_files: bool,
    options: &Options,
) -> Vec<Difference> {
    let finder = Finder::default();
    let [old, new] = files.map(|(object, path)| {
        let folder = path.parent().unwrap_or(Path::new(""));
        let mut named = IndexMap::new();
        for line in object.statements() {
            let Some(argument) =
                line.arguments().find(|argument| argument.kind == obj8::ArgumentKind::Path)
            else {
                continue;
            };
            let written = argument.value.text().unwrap_or_default();
            let found = finder.named_file(folder, argument.name, written).map(|found| found.path);
            named.insert(
                lines::path_key(written),
                (written, line.line(), found.filter(|path| path.is_file())),
            );
        }
        named
    });

    let mut differences = Vec::new();
    for (key, (_, old_line, old_file)) in &old {
        let Some((written, new_line, new_file)) = new.get(key) else { continue };
        let (kind, change) = match (old_file, new_file) {
            (Some(_), None) if has_own_files => (Kind::Removed, "is missing now"),
            _ if !options.appearance => continue,
            (Some(old), Some(new)) if !file::have_same_bytes(old, new) => {
                (Kind::Appearance, "has other contents")
            }
            (None, Some(_)) if has_own_files => (Kind::Appearance, "was missing, and is there now"),
            _ => continue,
        };
        let lines = [vec![*old_line], vec![*new_line]];
        differences.push(Difference::new(
            kind,
            lines,
            format!("the file {} {change}", quote(written)),
        ));
    }
    differences
}
