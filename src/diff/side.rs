//! One of the two objects that are compared.

use std::collections::BTreeSet;

use glam::{Mat4, Vec2, Vec3};

use crate::anim::{Switch, Track, slot_of};
use crate::dataref::Slot;
use crate::obj8::{Animation, Draw, DrawKind, Group, Motion, Section, Statement};
use crate::{Animator, Object, Pose, Registry};

pub(super) struct Side<'a> {
    pub(super) object: &'a Object,
    pub(super) pose: Pose,
    pub(super) draws: Vec<Drawn<'a>>,
    pub(super) elements: Vec<Element>,
    /// Of each animation by itself.
    pub(super) fingerprints: Vec<u64>,
    /// The lines that add to a manipulator, in file order.
    modifiers: Vec<Statement<'a>>,
    manipulators: Vec<u32>,
}

pub(super) struct Drawn<'a> {
    pub(super) draw: Draw<'a>,
    /// With every dataref at 0.
    pub(super) rest: Mat4,
    /// The fingerprint of all the animations that act on it.
    pub(super) chain: u64,
    /// The slots that move it.
    pub(super) movers: BTreeSet<Slot>,
    pub(super) switches: Vec<Switch>,
    /// All that it reads.
    pub(super) slots: BTreeSet<Slot>,
}

/// A triangle, or a line or a point whose last corner repeats.
#[derive(Clone, Copy)]
pub(super) struct Element {
    pub(super) draw: usize,
    pub(super) corners: [Vec3; 3],
    pub(super) uvs: [Vec2; 3],
}

fn moves(animation: Animation<'_>) -> bool {
    let varies = |axis| Track::of(animation, axis).constant().is_none();
    animation.motion() != Motion::Rotate { axis: glam::DVec3::ZERO } && (0..3).any(varies)
}

impl<'a> Side<'a> {
    pub(super) fn new(object: &'a Object, registry: &mut Registry) -> Self {
        let pose = Animator::new(object, registry).pose(registry);
        let moving: Vec<_> = object
            .animations()
            .map(|it| if moves(it) { slot_of(it, registry) } else { Slot::NONE })
            .collect();
        let (mut elements, chains) = (Vec::new(), object.chain_fingerprints());
        let draws = object.draws().zip(pose.draws()).enumerate().map(|(index, (draw, rest))| {
            let plain = |corners| Element { draw: index, corners, uvs: [Vec2::ZERO; 3] };
            let line_end = |it: u32| object.line_vertices()[it as usize].position;
            match draw.kind() {
                DrawKind::Tris => {
                    elements.extend(draw.indices().as_chunks().0.iter().map(|three| {
                        let three = three.map(|it| object.vertices()[it as usize]);
                        Element {
                            draw: index,
                            corners: three.map(|it| it.position),
                            uvs: three.map(|it| it.uv),
                        }
                    }))
                }
                DrawKind::Lines => elements.extend(
                    draw.indices()
                        .as_chunks()
                        .0
                        .iter()
                        .map(|&[a, b]| plain([a, b, b].map(line_end))),
                ),
                _ => elements.extend(draw.points().map(|it| plain([it; 3]))),
            }
            let movers: BTreeSet<_> = draw
                .animations()
                .map(|it| moving[it.index()])
                .filter(|it| *it != Slot::NONE)
                .collect();
            let switches = Switch::all(&draw, registry);
            let level =
                draw.attributes().get(Group::LightLevel).and_then(|it| registry.find(it.text(2)));
            let slots = movers
                .iter()
                .copied()
                .chain(switches.iter().map(|it| it.slot))
                .chain(level)
                .filter(|it| *it != Slot::NONE)
                .collect();
            let chain = draw.animations().next().map_or(0, |it| chains[it.index()]);
            Drawn { draw, rest: rest.matrix, chain, movers, switches, slots }
        });
        let draws = draws.collect();
        let of = |section| object.states().filter(move |it| it.directive().section() == section);
        let manipulators = of(Section::Sets(Group::Manipulator)).map(Statement::line).collect();
        Self {
            object,
            draws,
            elements,
            fingerprints: object.animations().map(Animation::fingerprint).collect(),
            modifiers: of(Section::Modifier).collect(),
            manipulators,
            pose,
        }
    }

    /// The manipulator of a draw, and the lines that add to it.
    pub(super) fn manipulator(&self, draw: &Draw<'a>) -> Vec<Statement<'a>> {
        let Some(first) =
            draw.attributes().get(Group::Manipulator).filter(|_| draw.kind() == DrawKind::Tris)
        else {
            return Vec::new();
        };
        let next =
            self.manipulators.get(self.manipulators.partition_point(|&it| it <= first.line()));
        let later =
            &self.modifiers[self.modifiers.partition_point(|it| it.line() < first.line())..];
        [first]
            .into_iter()
            .chain(later.iter().copied().take_while(|it| next.is_none_or(|&next| it.line() < next)))
            .collect()
    }

    pub(super) fn matrix(&self, draw: usize) -> Mat4 {
        self.pose.draw(draw).map_or(Mat4::IDENTITY, |it| it.matrix)
    }
}
