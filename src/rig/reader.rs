//! Resolves the names in a rig's file.

use glam::{Mat4, Vec3};
use serde::{Deserialize, Deserializer};

use super::stage::Prop;
use super::value::Inputs;
use crate::anim::{Part, Selector};
use crate::formats::gltf::Model;
use crate::formats::toml_file::{PartName, Spanned, Toml};
use crate::skeleton::{Clip, Humanoid, ObjectSkeleton, Posture, Skeleton};
use crate::{Error, Registry};

/// Refuses a long list, since layers are weighed against each other and chains against colliders.
pub(super) fn limited<'de, D: Deserializer<'de>, T: Deserialize<'de>>(
    from: D,
) -> Result<Vec<T>, D::Error> {
    const MOST: usize = 1024;
    let list = Some(Vec::deserialize(from)?).filter(|list| list.len() <= MOST);
    list.ok_or_else(|| serde::de::Error::custom(format!("a rig has at most {MOST} of these")))
}

pub(super) type SpannedName = Spanned<String>;

#[derive(Debug, Clone)]
pub(super) enum RiggedBody {
    Model(Model),
    Object(ObjectSkeleton),
}

impl RiggedBody {
    pub(super) fn skeleton(&self) -> &Skeleton {
        match self {
            Self::Model(model) => model.skeleton(),
            Self::Object(object) => object.skeleton(),
        }
    }
}

/// Resolves the names in a rig, and reports those that are wrong with their lines.
pub(super) struct RigReader<'a> {
    pub(super) toml: &'a Toml<'a>,
    pub(super) inputs: Inputs<'a>,
    pub(super) body: RiggedBody,
    pub(super) rest: Posture,
    /// From the model's space to the scene's, at rest.
    pub(super) placement: Mat4,
    /// The tags of the chains.
    pub(super) tags: Vec<String>,
    pub(super) props: Vec<Prop>,
    /// The thigh, the shin and the foot of each.
    pub(super) legs: Vec<[usize; 3]>,
    pub(super) has_path: bool,
}

impl<'a> RigReader<'a> {
    pub(super) fn new(
        toml: &'a Toml<'a>,
        body: RiggedBody,
        props: Vec<Prop>,
        registry: &'a mut Registry,
    ) -> Self {
        let inputs = Inputs { registry, spans: Vec::new() };
        Self {
            toml,
            inputs,
            rest: Posture::new(body.skeleton()),
            legs: Humanoid::find(body.skeleton()).map(|body| body.legs.into()).unwrap_or_default(),
            has_path: false,
            body,
            placement: Mat4::IDENTITY,
            tags: Vec::new(),
            props,
        }
    }

    /// A joint of an object may also be named as a part is.
    pub(super) fn joint(&self, name: &SpannedName) -> Result<usize, Error> {
        let found = self.body.skeleton().find(name.get_ref()).or_else(|error| {
            let RiggedBody::Object(skeleton) = &self.body else { return Err(error) };
            let selector: Selector = name.get_ref().parse()?;
            let part = selector.find([(&*self.props[0].object, Mat4::IDENTITY)].into_iter())?;
            skeleton.joint_of(part.animation).ok_or(error)
        });
        found.map_err(|error| self.toml.blame(name, error))
    }

    pub(super) fn clip(&mut self, name: &SpannedName) -> Result<&mut Clip, Error> {
        let RiggedBody::Model(model) = &mut self.body else {
            return Err(self.toml.blame(name, "the model is an object, which has no clips"));
        };
        let index =
            model.clip_index(name.get_ref()).map_err(|error| self.toml.blame(name, error))?;
        Ok(&mut model.clips[index])
    }

    /// The direction that the model faces at rest.
    pub(super) fn forward(&self) -> Vec3 {
        let usual = if matches!(self.body, RiggedBody::Object(_)) { Vec3::NEG_Z } else { Vec3::Z };
        Humanoid::find(self.body.skeleton()).map_or(usual, |body| body.forward(&self.rest))
    }

    /// The objects that the character does not move.
    pub(super) fn fixed_props(&self) -> impl Iterator<Item = Prop> {
        let props = self.props.iter().skip(matches!(self.body, RiggedBody::Object(_)).into());
        props.filter(|prop| prop.joint.is_none()).cloned()
    }

    pub(super) fn part<T>(&mut self, name: &PartName, at: &Spanned<T>) -> Result<Part, Error> {
        let props = Vec::from_iter(self.fixed_props());
        if props.is_empty() {
            return Err(self
                .toml
                .blame(at, "a part needs an [[object]] to be found in, which no joint carries"));
        }
        let found = name.selector().find(props.iter().map(|prop| (&*prop.object, prop.placement)));
        Ok(found.map_err(|error| self.toml.blame(at, error))?.follow(self.inputs.registry))
    }
}
