//! One step of one chain, in the character's space.

use glam::{Quat, Vec3};

use super::{Chain, Setting, Settings};
use crate::skeleton::ik::arc;
use crate::skeleton::{Posture, Transform};

/// Seconds.
pub(crate) const STEP: f64 = 1.0 / 60.0;

/// What a chain feels of the world in one step, seen from the character.
#[derive(Debug, Clone, Copy)]
pub(super) struct Surroundings {
    /// From the model's units to metres.
    pub(super) scale: f32,
    /// Where the character's origin was a step ago, and how it was turned.
    pub(super) travel: Vec3,
    pub(super) turn: Quat,
    pub(super) gravity: Vec3,
    pub(super) wind: Vec3,
}

/// The particles of a chain, parents first. The first is its root.
#[derive(Debug, Clone)]
pub(super) struct Solver {
    particles: Vec<Particle>,
    is_started: bool,
}

#[derive(Debug, Clone)]
struct Particle {
    joint: usize,
    /// For the bone beyond a last joint: its direction, in that joint's space.
    tip: Option<Vec3>,
    parent: usize,
    only_child: Option<usize>,
    /// The chain's curves here.
    scales: Settings,
    settings: Settings,
    /// In metres: where the animation has it, where it is, and where it was a step ago.
    animated: Vec3,
    position: Vec3,
    previous: Vec3,
    /// After the last step but one, and after the last.
    deflections: [Deflection; 2],
}

/// How the simulation changes a joint, in its parent's space.
#[derive(Debug, Clone, Copy, Default)]
struct Deflection {
    rotation: Quat,
    /// Its offset from the parent is turned too, which keeps its length.
    offset: Quat,
}

impl Solver {
    pub(super) fn new(chain: &Chain, rest: &Posture) -> Self {
        let joints = rest.skeleton.joints();
        let mut particles: Vec<Particle> = Vec::new();
        let mut place = vec![0; joints.len()];
        let mut distances = Vec::new();
        let mut add = |joint, tip, parent| {
            let zero = Vec3::ZERO;
            let one = Settings::ONE;
            particles.push(Particle {
                joint,
                tip,
                parent,
                only_child: None,
                scales: one,
                settings: one,
                animated: zero,
                position: zero,
                previous: zero,
                deflections: Default::default(),
            });
            particles.len() - 1
        };
        for joint in rest.skeleton.subtree(chain.root) {
            let parent = joints[joint].parent;
            place[joint] = add(joint, None, parent.map_or(0, |parent| place[parent]));
            let offset =
                parent.map_or(Vec3::Y, |parent| rest.position(joint) - rest.position(parent));
            let distance = if joint == chain.root {
                0.0
            } else {
                distances[parent.map_or(0, |parent| place[parent])] + offset.length()
            };
            distances.push(distance);
            if chain.tip > 0.0 && rest.skeleton.subtree(joint).nth(1).is_none() {
                let direction = rest.matrices()[joint]
                    .inverse()
                    .transform_vector3(offset)
                    .normalize_or(Vec3::Y);
                add(joint, Some(direction), place[joint]);
                distances.push(distance + chain.tip);
            }
        }
        let farthest =
            distances.iter().fold(f32::MIN_POSITIVE, |most, &distance| most.max(distance));
        let mut children = vec![0; particles.len()];
        for index in 1..particles.len() {
            let along = f64::from(distances[index] / farthest);
            let parent = particles[index].parent;
            let curves = chain.curves.iter();
            particles[index].scales = curves.fold(Settings::ONE, |scales, (setting, curve)| {
                scales.with(*setting, curve.sample(along) as f32)
            });
            children[parent] += 1;
            particles[parent].only_child = (children[parent] == 1).then_some(index);
        }
        Self { particles, is_started: false }
    }

    /// The first step only puts the chain in the animated pose.
    pub(super) fn step(
        &mut self,
        chain: &Chain,
        scales: Settings,
        posture: &Posture,
        world: &Surroundings,
    ) {
        for particle in &mut self.particles {
            let tip = particle.tip.map(|tip| {
                posture.matrices()[particle.joint].transform_vector3(tip).normalize_or_zero()
            });
            particle.animated = posture.position(particle.joint) * world.scale
                + tip.unwrap_or_default() * chain.tip;
            particle.settings = chain.settings.effective(particle.scales.scaled(scales, 1.0));
        }
        if std::mem::replace(&mut self.is_started, true) {
            self.integrate(world);
            self.collide(chain, posture, world.scale);
            self.constrain();
        } else {
            self.reset();
        }
        if !self.particles.iter().all(|particle| particle.position.is_finite()) {
            self.reset();
        }
        self.deflect(posture);
    }

    fn reset(&mut self) {
        self.particles.iter_mut().for_each(|particle| {
            (particle.position, particle.previous) = (particle.animated, particle.animated)
        });
    }

    /// A particle's parent's position, and the bone from there as the animation has it.
    fn anchor(&self, index: usize) -> (Vec3, Vec3) {
        let particle = &self.particles[index];
        let parent = &self.particles[self.particles[index].parent];
        (parent.position, particle.animated - parent.animated)
    }

    fn integrate(&mut self, world: &Surroundings) {
        let step = STEP as f32;
        self.particles[0].position = self.particles[0].animated;
        for index in 1..self.particles.len() {
            let (base, bone) = self.anchor(index);
            let Particle { position, previous, settings, .. } = &mut self.particles[index];
            let coast = (*position - *previous) * (1.0 - settings[Setting::Damping]);
            *previous = *position;
            *position += coast + (world.gravity * step + world.wind) * step;
            *position += world.travel * (1.0 - settings[Setting::WorldDampingLocation]);
            *position += (world.turn * *previous - *previous)
                * (1.0 - settings[Setting::WorldDampingRotation]);
            *position = position.lerp(base + bone, settings[Setting::Stiffness]);
        }
    }

    fn collide(&mut self, chain: &Chain, posture: &Posture, scale: f32) {
        for collider in &chain.colliders {
            let frame = collider.joint.map_or(Transform::IDENTITY, |joint| {
                Transform::from_matrix(posture.matrices()[joint])
            });
            let centre = frame.translation * scale + frame.rotation * collider.offset;
            let rotation = frame.rotation * collider.rotation;
            for particle in &mut self.particles[1..] {
                let [now, before] = [particle.position, particle.previous]
                    .map(|position| rotation.inverse() * (position - centre));
                particle.position += rotation
                    * (collider.shape.push(now, before, particle.settings[Setting::Radius]) - now);
            }
        }
    }

    /// Turns each bone back into its cone, and restores its length.
    fn constrain(&mut self) {
        for index in 1..self.particles.len() {
            let (base, bone) = self.anchor(index);
            let particle = &mut self.particles[index];
            let limit = particle.settings[Setting::LimitAngle].to_radians();
            let mut turn = arc(bone, particle.position - base);
            if limit > 0.0 && 2.0 * turn.xyz().length().atan2(turn.w) > limit {
                turn = Quat::from_axis_angle(turn.xyz().normalize(), limit);
            }
            particle.position = base + turn * bone;
        }
    }

    /// The turn of the bone that ends in a particle.
    fn swing(&self, index: usize) -> Quat {
        let (base, bone) = self.anchor(index);
        arc(bone, self.particles[index].position - base)
    }

    /// A joint with one child turns with that bone, and any other keeps its animated rotation.
    fn deflect(&mut self, posture: &Posture) {
        for index in 0..self.particles.len() {
            let turn_of = |index: usize| {
                self.particles[index].only_child.map_or(Quat::IDENTITY, |child| self.swing(child))
            };
            let Particle { joint, parent, .. } = self.particles[index];
            let undo = if index == 0 { Quat::IDENTITY } else { turn_of(parent).inverse() };
            let [rotation, offset] = [turn_of(index), self.swing(index)]
                .map(|turn| posture.in_parent(joint, undo * turn));
            let deflections = &mut self.particles[index].deflections;
            *deflections = [deflections[1], Deflection { rotation, offset }];
        }
    }

    /// Changes the local pose as the simulation did, `fraction` of the way through its last step.
    pub(super) fn apply(&self, posture: &mut Posture, fraction: f32) {
        for particle in self.particles.iter().filter(|particle| particle.tip.is_none()) {
            let ([from, to], mut local) =
                (particle.deflections, posture.local.transform(particle.joint));
            local.rotation = from.rotation.lerp(to.rotation, fraction) * local.rotation;
            local.translation = from.offset.lerp(to.offset, fraction) * local.translation;
            posture.local.set(particle.joint, local);
        }
    }
}
