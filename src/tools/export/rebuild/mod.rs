//! The way back from a GLB that we exported to the object that it was.
//!
//! The root's `extras` hold the object's file, and a record of each node as it was exported. What still
//! agrees with that record is not touched, so an unedited GLB gives the file back byte for byte. An
//! edited node that hangs where it was exported changes its own lines, so that order, LODs and `IF`
//! branches stay. Every other node is written from the tree alone.

mod curve;
mod keys;
mod mesh;
mod motion;
mod nodes;
mod state;
mod text;
mod writer;

use std::path::Path;

use self::nodes::Nodes;
use self::writer::ObjectWriter;
use super::Report;
use super::glb::extras::ObjectExtras;
use super::glb::record;
use crate::formats::gltf::Tree;
use crate::obj8::SourceText;
use crate::project::gate::{Fingerprint, Gate, OutputKind};
use crate::{Error, Object, Severity};

const FIRST_FORMAT: &str = "What this older GLB does not hold: other LODs and their ranges, `IF` branches, \
    the wheel steps, detents and keys of manipulators, and the loops of shows and hides";
const NO_RECORD: &str = "Comments and unknown lines, and any edit to materials, lines, properties or the \
    keys that show and hide, since this older GLB has no record of them";

/// Gives `None` if the file is some other model, which can only be baked.
pub(crate) fn rebuild(input: &Path, output: &Path, gate: &Gate) -> Result<Option<Report>, Error> {
    let Some(tree) = Tree::open(input, |extras| extras.iter().any(nodes::is_root))? else {
        return Ok(None);
    };
    let mut joints = tree.skeleton.joints().iter().zip(&tree.extras);
    if joints.any(|(joint, extras)| {
        joint.name == "character" && joint.parent.is_none() && extras.is_null()
    }) {
        return Ok(None);
    }
    let in_input = |error: Error| error.in_file(input);
    let nodes = Nodes::new(&tree, &output.file_stem().unwrap_or_default().to_string_lossy())
        .map_err(in_input)?;
    let mut left_out = Vec::new();
    let old = stored_file(&nodes.object, &mut left_out).map_err(in_input)?;
    let origin = nodes.object.file.is_some().then(|| Fingerprint::of(&old));
    let source = SourceText::new(&old);
    let mut object = Object::parse_text(source.text()).map_err(in_input)?;
    let (changes, losses) = ObjectWriter::changes(&nodes, &object);
    left_out.extend(losses);

    let deleted = nodes.deleted_draws();
    let mut warnings = Vec::new();
    if deleted > 0 {
        let exported = nodes.object.exported.len();
        warnings.push(format!("the GLB no longer has {deleted} of the {exported} draws that were exported, so they are deleted"));
    }

    let mut new = old.clone();
    if !changes.is_empty() {
        let text = text::changed(&source, &object, &changes);
        let had_errors = object.has_errors();
        object = Object::parse_text(&text).map_err(in_input)?;
        let mut errors =
            object.faults().iter().filter(|fault| fault.kind.severity() == Severity::Error);
        if let Some(fault) = errors.next().filter(|_| !had_errors) {
            left_out
                .push(format!("Line {} of the object has an error: {}", fault.line, fault.message));
        }
        new = source.encode(&text).map_err(in_input)?;
    }
    gate.write(output, OutputKind::Rebuilt { origin }, new)?;
    let counts = [
        ("draws", object.draws().count()),
        ("animations", object.animations().len()),
        ("edited motions", nodes.all.iter().filter(|node| node.motion.is_edited).count()),
        ("edited lines", changes.replaced.len()),
    ];
    Ok(Some(Report { counts: counts.into(), left_out, warnings, ..Report::default() }))
}

/// The object that was exported, or as much of it as an older format holds.
fn stored_file(extras: &ObjectExtras, left_out: &mut Vec<String>) -> Result<Vec<u8>, Error> {
    if let Some(file) = &extras.file {
        return record::unpack(file);
    }
    left_out.push(NO_RECORD.into());
    if let Some(text) = &extras.text {
        return Ok(text.clone().into());
    }
    left_out.push(FIRST_FORMAT.into());
    let globals = extras.globals.iter().filter(|line| !line.starts_with("POINT_COUNTS"));
    let globals = String::from_iter(globals.map(|line| format!("{line}\n")));
    Ok(format!("I\n800\nOBJ\n\n{globals}POINT_COUNTS 0 0 0 0\n\n").into())
}
