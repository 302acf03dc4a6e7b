//! Joins each `TRIS` to the one before it, if nothing that matters stands between them.
//!
//! The triangles keep their order. Where the second draw's rows do not follow the first's in the index
//! table, they are moved there.

use std::collections::HashMap;
use std::ops::Range;

use super::mesh::VertexTables;
use super::stream::CommandStream;
use crate::obj8::{Directive, Group, Section};

/// Draws that become one.
struct MergedDraws {
    /// The place of the first one's statement.
    leader: usize,
    /// The rows that stay where they are.
    rows: Range<usize>,
    /// Those that are moved to follow them.
    moved: Vec<Range<usize>>,
    /// Whether no other draw uses the last of `rows`, so that rows can be put after it.
    has_room: bool,
}

pub(super) fn merge_draws(
    stream: &CommandStream<'_>,
    is_removed: &mut [bool],
    mesh: &mut VertexTables,
) {
    let mut runs = Vec::<MergedDraws>::new();
    let mut is_open = false;
    // The latest line about each group of attributes. Repeating it changes nothing.
    let mut latest = HashMap::new();
    for (index, statement) in stream.statements.iter().enumerate() {
        if stream.is_barrier[index] || statement.directive() == Directive::Reset {
            latest.clear();
            is_open = false;
        }
        if is_removed[index] {
            continue;
        }
        if statement.directive() != Directive::Tris {
            is_open &= match statement.directive().section() {
                Section::Sets(group) | Section::Resets(group)
                    if !matches!(group, Group::Manipulator | Group::Panel) =>
                {
                    latest.insert(group, statement.to_string()) == Some(statement.to_string())
                }
                _ => false,
            };
            continue;
        }
        let rows = mesh.ranges[&index].clone();
        let is_exclusive = !rows.is_empty() && mesh.is_exclusive(&rows);
        match runs.last_mut().filter(|_| is_open) {
            Some(run) if run.moved.is_empty() && run.rows.end == rows.start => {
                (run.rows.end, run.has_room) = (rows.end, is_exclusive)
            }
            Some(run) if run.has_room && is_exclusive => run.moved.push(rows),
            _ => {
                runs.push(MergedDraws {
                    leader: index,
                    rows,
                    moved: Vec::new(),
                    has_room: is_exclusive,
                });
                is_open = true;
                continue;
            }
        }
        is_removed[index] = true;
        mesh.ranges.remove(&index);
    }
    move_rows(&runs, mesh);
}

fn move_rows(runs: &[MergedDraws], mesh: &mut VertexTables) {
    let mut is_moved = vec![false; mesh.indices.len()];
    let mut followers = HashMap::new();
    for run in runs.iter().filter(|run| !run.moved.is_empty()) {
        followers.insert(run.rows.end - 1, &run.moved);
        for rows in &run.moved {
            is_moved[rows.clone()].fill(true);
        }
    }
    let mut indices = Vec::new();
    let mut places = Vec::new();
    for (row, &index) in mesh.indices.iter().enumerate() {
        places.push(indices.len());
        indices.extend((!is_moved[row]).then_some(index));
        for rows in followers.get(&row).copied().into_iter().flatten() {
            indices.extend(&mesh.indices[rows.clone()]);
        }
    }
    places.push(indices.len());
    mesh.indices = indices;
    for run in runs {
        let moved: usize = run.moved.iter().map(Range::len).sum();
        mesh.ranges.insert(run.leader, run.rows.start..run.rows.end + moved);
    }
    for rows in mesh.ranges.values_mut() {
        *rows = places[rows.start]..places[rows.start] + rows.len();
    }
}
