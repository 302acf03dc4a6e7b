//! Limbs that reach for parts, and joints that look at them.

use glam::{Mat4, Quat, Vec3};
use serde::Deserialize;

use super::stage::{Anchor, Spot};
use super::value::{DrivenNumber, KeyedValue};
use super::{RigReader, RiggedBody, SpannedName};
use crate::formats::toml_file::{Amount, Spanned, Xyz};
use crate::skeleton::{Posture, Transform};
use crate::{Error, Registry};

/// `[[ik]]`
#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub(super) struct IkTable {
    joints: Spanned<Vec<SpannedName>>,
    target: Spanned<Spot>,
    pole: Option<Xyz>,
    #[serde(default)]
    grip: bool,
    weight: Option<DrivenNumber>,
}

/// `[[look]]`
#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub(super) struct LookTable {
    joint: SpannedName,
    target: Spanned<Spot>,
    forward: Option<Xyz>,
    limit: Option<Amount>,
    weight: Option<DrivenNumber>,
}

#[derive(Debug, Clone)]
pub(super) struct Aim {
    kind: AimKind,
    target: Anchor,
    weight: KeyedValue,
}

#[derive(Debug, Clone, Copy)]
enum AimKind {
    /// `forward` is in the joint's own space.
    Look { joint: usize, forward: Vec3, limit: f32 },
    /// With a grip, the end also turns as the part does.
    Reach { joints: [usize; 3], pole: Option<Vec3>, grips: bool },
}

impl Aim {
    /// Looks come first, since turning a spine would carry a hand off its target.
    pub(super) fn read(
        iks: Vec<IkTable>,
        looks: Vec<LookTable>,
        reader: &mut RigReader<'_>,
    ) -> Result<Vec<Self>, Error> {
        let mut aims = Vec::new();
        for LookTable { joint, target, forward, limit, weight } in looks {
            let joint = reader.joint(&joint)?;
            let front =
                if matches!(reader.body, RiggedBody::Object(_)) { Vec3::NEG_Z } else { Vec3::Z };
            let forward = reader.rest.matrices()[joint]
                .inverse()
                .transform_vector3(forward.map_or(front, |forward| forward.0));
            let kind = AimKind::Look { joint, forward, limit: Amount::or(limit, 90.0) as f32 };
            aims.push(Self::new(kind, &target, weight, reader)?);
        }
        for IkTable { joints: names, target, pole, grip, weight } in iks {
            let joints = names
                .get_ref()
                .iter()
                .map(|name| reader.joint(name))
                .collect::<Result<Vec<_>, _>>()?;
            let descends = |pair: &[usize]| {
                pair[0] != pair[1] && reader.body.skeleton().carries(pair[0], pair[1])
            };
            let joints = <[usize; 3]>::try_from(joints)
                .ok()
                .filter(|joints| joints.windows(2).all(descends));
            let cause =
                "name three joints, each below the last, such as a shoulder, an elbow and a hand";
            let joints = joints.ok_or_else(|| reader.toml.blame(&names, cause))?;
            aims.push(Self::new(
                AimKind::Reach { joints, pole: pole.map(|pole| pole.0), grips: grip },
                &target,
                weight,
                reader,
            )?);
        }
        Ok(aims)
    }

    fn new(
        kind: AimKind,
        target: &Spanned<Spot>,
        weight: Option<DrivenNumber>,
        reader: &mut RigReader<'_>,
    ) -> Result<Self, Error> {
        Ok(Self {
            kind,
            target: Anchor::read(target, reader)?,
            weight: KeyedValue::or(weight, 1.0, &mut reader.inputs),
        })
    }

    /// The model is placed in the scene by `rest` at rest, and by `now` now.
    pub(super) fn apply(
        &mut self,
        posture: &mut Posture,
        [rest, now]: [Mat4; 2],
        registry: &Registry,
    ) {
        self.target.update(registry);
        let inward = now.inverse();
        let weight = self.weight.get(registry).clamp(0.0, 1.0) as f32;
        let target = inward.transform_point3(self.target.point());
        match self.kind {
            AimKind::Look { joint, forward, limit } => {
                posture.look_at(joint, forward, target, limit, weight)
            }
            AimKind::Reach { joints, pole, grips } => {
                let rotation = |matrix| Transform::from_matrix(matrix).rotation;
                let before = rotation(posture.matrices()[joints[2]]);
                posture.reach(joints, target, pole, weight);
                if grips {
                    let wanted = rotation(inward * self.target.displacement * rest) * before;
                    let turn = wanted * rotation(posture.matrices()[joints[2]]).inverse();
                    posture.turn(joints[2], Quat::IDENTITY.lerp(turn, weight));
                }
            }
        }
    }
}
