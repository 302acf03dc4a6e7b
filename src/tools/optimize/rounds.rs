//! Repeats the passes until nothing more is won, and proves the result alike.

use std::collections::HashSet;

use super::fold::Folding;
use super::mesh::VertexTables;
use super::stream::{CommandStream, in_blocks_of};
use super::{merge, rewrite};
use crate::obj8::{Directive, SourceText, Statement};
use crate::tools::diff;
use crate::{Error, Object};

/// In metres. It is a tenth of what `diff` allows by default.
const TOLERANCE: f32 = 1e-4;
/// Folding gives each placed copy of a mesh its own vertices. If it leaves no animation, that is worth
/// half as many vertices again, plus these. Otherwise it is worth none.
const SPARE_VERTICES: usize = 1000;
/// `diff` holds every triangle that is drawn. An object that draws more than four times its index
/// table, plus so many indices, is only welded, since that has a cheaper proof.
const SPARE_INDICES: usize = 1 << 18;

const TOO_MANY_VERTICES: &str =
    "each placed copy of a mesh would need vertices of its own, which is too many";

#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Passes {
    Weld,
    WeldAndMerge,
    All,
}

/// An object after some rounds.
pub(super) struct Version {
    pub(super) bytes: Vec<u8>,
    pub(super) object: Object,
    /// For each statement, whether it is in a block on which `check` has a finding.
    is_held: Vec<bool>,
    /// Why any transforms that never move are still there.
    pub(super) why_unfolded: &'static str,
}

/// `findings` are the lines on which `check` has one, in order.
pub(super) fn proven(bytes: &[u8], old: &Object, findings: &[u32]) -> Result<Version, Error> {
    let improved = |passes, why_unfolded| {
        let is_held = in_blocks_of(old, findings);
        let mut version =
            Version { bytes: bytes.into(), object: old.clone(), is_held, why_unfolded };
        // One round may make room for another, and a second run of the command must find nothing to do.
        while version.improve(passes)? {}
        prove_alike(old, &version.object).map(|()| version)
    };
    let drawn: usize = old.draws().map(|draw| draw.indices().len()).sum();
    if drawn > 4 * old.indices().len() + SPARE_INDICES {
        return improved(Passes::Weld, TOO_MANY_VERTICES);
    }
    // Rounding can defeat the proof of a fold far from the origin, and the other passes still pay then.
    improved(Passes::All, TOO_MANY_VERTICES).or_else(|_| {
        improved(Passes::WeldAndMerge, "rounding would move its vertices by over 0.1 mm")
    })
}

fn prove_alike(old: &Object, new: &Object) -> Result<(), Error> {
    if is_only_welded(old, new) {
        return Ok(());
    }
    let options = diff::Options { tolerance: TOLERANCE, appearance: true, ..Default::default() };
    match diff::compare_objects([old.clone(), new.clone()], &options).first() {
        None => Ok(()),
        Some(difference) => {
            let cause = format!("the result cannot be proved alike: {}", difference.message);
            Err(Error::invalid(cause).at_line(difference.old_lines.first().copied().unwrap_or(1)))
        }
    }
}

/// Whether the two have the same lines, and each row of their index tables names equal vertices.
fn is_only_welded(old: &Object, new: &Object) -> bool {
    let is_same_line = |(old, new): (Statement<'_>, Statement<'_>)| {
        old.directive() == Directive::PointCounts || old.to_string() == new.to_string()
    };
    let is_same_row = |(&old_index, &new_index): (&u32, &u32)| {
        let bits = |object: &Object, index: u32| {
            object.vertices().get(index as usize).map(|row| row.bits())
        };
        bits(old, old_index) == bits(new, new_index)
            && (old.line_vertices().is_empty() || old_index == new_index)
    };
    old.statements().len() == new.statements().len()
        && old.indices().len() == new.indices().len()
        && old.statements().zip(new.statements()).all(is_same_line)
        && old.indices().iter().zip(new.indices()).all(is_same_row)
}

impl Version {
    /// Each round that returns `true` removes a statement or a vertex, so the rounds come to an end.
    fn improve(&mut self, passes: Passes) -> Result<bool, Error> {
        let source = SourceText::new(&self.bytes);
        let stream = CommandStream::new(&self.object, &source, &self.is_held)?;
        let mut folding = Folding::none(&stream);
        let mut mesh = VertexTables::new(&stream, &folding)?;
        let folded = Folding::new(&stream);
        if !folded.is_removed.contains(&true) {
            self.why_unfolded = if self.is_held.contains(&true) {
                "`check` has a finding in one of its blocks"
            } else {
                "a block has a manipulator, draped triangles, lines, a turned light, an `IF` or an unknown line"
            };
        } else if passes == Passes::All {
            let is_removed = |line: u32| folded.is_removed[stream.position(line)];
            let is_still =
                self.object.animations().all(|animation| is_removed(animation.statement().line()));
            let spare = if is_still { mesh.vertices.len() / 2 + SPARE_VERTICES } else { 0 };
            let most = mesh.vertices.len() + spare;
            if !copies_more_than(2 * most, &mesh, &folded) {
                let folded_mesh = VertexTables::new(&stream, &folded)?;
                if folded_mesh.vertices.len() <= most {
                    (folding, mesh) = (folded, folded_mesh);
                }
            }
        }
        if passes >= Passes::WeldAndMerge {
            merge::merge_draws(&stream, &mut folding.is_removed, &mut mesh);
        }
        if mesh.vertices.len() == self.object.vertices().len()
            && !folding.is_removed.contains(&true)
        {
            return Ok(false);
        }
        let bytes = source.apply(&rewrite::edits(&source, &stream, &folding, &mesh))?;
        let mut is_removed = folding.is_removed.into_iter();
        self.is_held.retain(|_| is_removed.next() == Some(false));
        (self.object, self.bytes) = (Object::parse(&bytes)?, bytes);
        Ok(true)
    }
}

/// Whether folding would copy more than so many vertices. It stops counting as soon as that is so.
fn copies_more_than(most: usize, mesh: &VertexTables, folding: &Folding) -> bool {
    let mut copies = 0;
    for (_, rows) in mesh.ranges.iter().filter(|(draw, _)| folding.matrices.contains_key(draw)) {
        copies += HashSet::<_>::from_iter(&mesh.indices[rows.clone()]).len();
        if copies > most {
            return true;
        }
    }
    false
}
