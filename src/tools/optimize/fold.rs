//! Finds the transforms that never move, and that can be applied to what they carry.
//!
//! A transform can go if everything after it in its block can be moved in its place. A pass from the
//! end of the file knows that for each line, and a pass from the start then multiplies the matrices.

use std::collections::HashMap;

use glam::{DAffine3, DMat3};

use super::stream::CommandStream;
use crate::anim::analysis::movement::{Movement, movement};
use crate::anim::{Track, wrap};
use crate::obj8::{Animation, Directive, Draw, DrawKind, Group, Motion, Section, Statement};

/// What may be folded into some lines, from the least to the most.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Freedom {
    Nothing,
    /// A light or an emitter may have a direction, which its line does not show.
    Translation,
    Any,
}

pub(super) struct Folding {
    /// For each statement.
    pub(super) is_removed: Vec<bool>,
    /// What is folded into each draw that changes, by the place of its statement.
    pub(super) matrices: HashMap<usize, DAffine3>,
}

/// For each statement, whether a manipulator or draping is in force there under any of the settings.
/// A manipulator has points and axes of its own, and draped triangles follow the ground.
fn bound_statements(stream: &CommandStream<'_>) -> Vec<bool> {
    // Each open `IF` holds the state of the way that is not being followed.
    let mut state = [false; 2];
    let mut other_ways = Vec::new();
    let mut bound = Vec::new();
    for statement in &stream.statements {
        let [manipulates, drapes] = &mut state;
        match (statement.directive(), statement.directive().section()) {
            (Directive::Cockpit | Directive::UseCockpitRegion, _)
            | (_, Section::Sets(Group::Manipulator)) => *manipulates = true,
            (Directive::NoCockpit | Directive::ManipNone, _) => *manipulates = false,
            (Directive::Draped, _) => *drapes = true,
            (Directive::NoDraped, _) => *drapes = false,
            (Directive::Lod, _) => state = [false; 2],
            (Directive::If, _) => other_ways.push(state),
            (Directive::Else, _) => {
                let before = other_ways.last().copied().unwrap_or(state);
                // An `ELSE IF` may be passed over too, so neither way is ever forgotten.
                state = either(state, before);
                other_ways.pop();
                other_ways.push(state);
            }
            (Directive::Endif, _) => state = either(state, other_ways.pop().unwrap_or(state)),
            _ => {}
        }
        bound.push(state.contains(&true));
    }
    bound
}

fn either(a: [bool; 2], b: [bool; 2]) -> [bool; 2] {
    [a[0] || b[0], a[1] || b[1]]
}

fn freedom_of(draw: &Draw<'_>, is_bound: bool) -> Freedom {
    match draw.kind() {
        DrawKind::Tris if !is_bound => Freedom::Any,
        DrawKind::Light | DrawKind::Smoke | DrawKind::Emitter => Freedom::Translation,
        _ => Freedom::Nothing,
    }
}

fn static_matrix(animation: Animation<'_>) -> Option<DAffine3> {
    if movement(animation) == Movement::Moves {
        return None;
    }
    let output = |axis| Track::of(animation, axis).sample(wrap(0.0, animation.period()));
    match animation.motion() {
        Motion::Translate => Some(DAffine3::from_translation([0, 1, 2].map(output).into())),
        Motion::Rotate { axis } => {
            let turn = |axis| DAffine3::from_axis_angle(axis, (output(0) % 360.0).to_radians());
            Some(axis.try_normalize().map_or(DAffine3::IDENTITY, turn))
        }
        Motion::Show(_) | Motion::Hide(_) => None,
    }
}

impl Folding {
    pub(super) fn none(stream: &CommandStream<'_>) -> Self {
        Self { is_removed: vec![false; stream.statements.len()], matrices: HashMap::new() }
    }

    pub(super) fn new(stream: &CommandStream<'_>) -> Self {
        let mut folding = Self::none(stream);
        let folded = folding.remove_transforms(stream);
        // For each open block: its `ANIM_begin` while nothing else is left in it, and the matrix so far.
        let mut blocks: Vec<(Option<usize>, DAffine3)> = Vec::new();
        for (index, statement) in stream.statements.iter().enumerate() {
            if stream.is_barrier[index] {
                blocks.clear();
            }
            if statement.directive() == Directive::Begin {
                blocks
                    .push((Some(index), blocks.last().map_or(DAffine3::IDENTITY, |block| block.1)));
            } else if statement.directive() == Directive::End {
                if let Some((Some(begin), _)) = blocks.pop() {
                    (folding.is_removed[begin], folding.is_removed[index]) = (true, true);
                }
            } else if let Some((begin, matrix)) = blocks.last_mut() {
                match statement.directive().section() {
                    Section::Animation if !folding.is_removed[index] => *begin = None,
                    Section::Animation => {
                        *matrix *= folded.get(&index).copied().unwrap_or_default()
                    }
                    Section::Draw if *matrix != DAffine3::IDENTITY => {
                        _ = folding.matrices.insert(index, *matrix)
                    }
                    _ => {}
                }
            }
        }
        folding
    }

    /// Returns the matrix of each transform that it removes, by the place of its first statement.
    fn remove_transforms(&mut self, stream: &CommandStream<'_>) -> HashMap<usize, DAffine3> {
        let place = |statement: Statement<'_>| stream.position(statement.line());
        let mut draws = HashMap::new();
        let bound = bound_statements(stream);
        for draw in stream.object.draws() {
            let index = place(draw.statement());
            draws.insert(index, freedom_of(&draw, bound[index]));
        }
        let animations: HashMap<_, _> = stream
            .object
            .animations()
            .map(|animation| (place(animation.statement()), animation))
            .collect();
        let whole_blocks = whole_blocks(stream);
        let mut folded = HashMap::new();
        let mut blocks = Vec::new();
        for (index, statement) in stream.statements.iter().enumerate().rev() {
            use Directive::*;
            if !whole_blocks[index] {
                continue;
            }
            let freedom = match (statement.directive(), blocks.last().copied()) {
                (End, _) => {
                    blocks.push(Freedom::Any);
                    continue;
                }
                (Begin, _) => blocks.pop().unwrap_or(Freedom::Nothing),
                (Trans | Rotate | TransBegin | RotateBegin, Some(freedom)) => {
                    let animation = animations.get(&index).copied();
                    match animation.zip(animation.and_then(static_matrix)) {
                        Some((animation, matrix)) if allows(freedom, matrix) => {
                            self.remove(stream, animation);
                            folded.insert(index, matrix);
                            freedom
                        }
                        _ => Freedom::Nothing,
                    }
                }
                (directive, _) if directive.section() == Section::Draw => {
                    draws.get(&index).copied().unwrap_or(Freedom::Nothing)
                }
                _ => continue,
            };
            if let Some(block) = blocks.last_mut() {
                *block = freedom.min(*block);
            }
        }
        folded
    }

    /// With its keys, its loop and the end of its table.
    fn remove(&mut self, stream: &CommandStream<'_>, animation: Animation<'_>) {
        for statement in animation.statements() {
            let index = stream.position(statement.line());
            self.is_removed[index] = true;
            let next = stream.statements.get(index + 1).map(|next| next.directive());
            if matches!(next, Some(Directive::TransEnd | Directive::RotateEnd)) {
                self.is_removed[index + 1] = true;
            }
        }
    }
}

fn allows(freedom: Freedom, matrix: DAffine3) -> bool {
    match freedom {
        Freedom::Nothing => matrix == DAffine3::IDENTITY,
        Freedom::Translation => matrix.matrix3 == DMat3::IDENTITY,
        Freedom::Any => true,
    }
}

/// For each statement, whether it lies in a block that has no barrier in it.
fn whole_blocks(stream: &CommandStream<'_>) -> Vec<bool> {
    let mut ends = vec![0; stream.statements.len()];
    let mut open = Vec::new();
    for (index, statement) in stream.statements.iter().enumerate() {
        if stream.is_barrier[index] {
            open.clear();
        }
        match statement.directive() {
            Directive::Begin => open.push(index),
            Directive::End => {
                if let Some(begin) = open.pop() {
                    ends[begin] = index + 1;
                }
            }
            _ => {}
        }
    }
    let mut reach = 0;
    let is_inside = |(index, end): (usize, usize)| {
        reach = end.max(reach);
        index < reach
    };
    ends.into_iter().enumerate().map(is_inside).collect()
}
