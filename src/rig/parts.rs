//! A layer whose joints move as the parts of objects do.

use glam::{Mat4, Quat};
use indexmap::IndexMap;

use super::stage::Anchor;
use super::{RigReader, SpannedName};
use crate::formats::toml_file::PartName;
use crate::skeleton::{LocalPose, Transform};
use crate::{Error, Registry};

/// Each joint turns and shifts from its rest as its part does in the scene.
#[derive(Debug, Clone)]
pub(super) struct Mapping(Vec<PartBinding>);

#[derive(Debug, Clone)]
struct PartBinding {
    joint: usize,
    part: Anchor,
    /// The link of the nearest joint above, whose motion this one has already.
    carrier: Option<usize>,
    rest: Transform,
    /// From the space of the joint's parent to the scene's at rest, and back.
    outward: Mat4,
    inward: Mat4,
}

impl Mapping {
    pub(super) fn read(
        parts: &IndexMap<SpannedName, PartName>,
        reader: &mut RigReader<'_>,
    ) -> Result<Self, Error> {
        let joints = parts.keys().map(|name| reader.joint(name)).collect::<Result<Vec<_>, _>>()?;
        let skeleton = reader.body.skeleton().clone();
        let parent = |joint: &usize| skeleton.joints()[*joint].parent;
        let links = parts.iter().zip(&joints).map(|((name, part), &joint)| {
            let mut above = std::iter::successors(parent(&joint), parent);
            let outward = reader.placement
                * parent(&joint).map_or(Mat4::IDENTITY, |parent| reader.rest.matrices()[parent]);
            Ok(PartBinding {
                joint,
                part: Anchor::on(reader.part(part, name)?),
                carrier: above
                    .find_map(|ancestor| joints.iter().position(|&joint| joint == ancestor)),
                rest: skeleton.joints()[joint].rest,
                outward,
                inward: Some(outward.inverse()).filter(Mat4::is_finite).unwrap_or(Mat4::ZERO),
            })
        });
        links.collect::<Result<_, _>>().map(Self)
    }

    pub(super) fn joints(&self) -> impl Iterator<Item = usize> {
        self.0.iter().map(|link| link.joint)
    }

    /// `seat` is how the whole character has moved.
    pub(super) fn sample(&mut self, registry: &Registry, seat: Mat4, pose: &mut LocalPose) {
        self.0.iter_mut().for_each(|link| link.part.update(registry));
        for PartBinding { joint, part, carrier, rest, outward, inward } in &self.0 {
            let own = carrier.map_or(seat, |carrier| self.0[carrier].part.displacement).inverse()
                * part.displacement;
            let turn: Quat = Transform::from_matrix(*inward * own * *outward).rotation;
            let shift = inward.transform_vector3(own.transform_point3(part.rest) - part.rest);
            pose.set(
                *joint,
                Transform {
                    translation: rest.translation + shift,
                    rotation: turn * rest.rotation,
                    ..*rest
                },
            );
        }
    }
}
