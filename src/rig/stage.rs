//! The objects around a character, and points that ride on their parts.

use std::path::PathBuf;
use std::sync::Arc;

use glam::{EulerRot, Mat4, Quat, Vec3};
use serde::Deserialize;

use crate::anim::Part;
use crate::formats::forms::WrittenForm;
use crate::formats::toml_file::{DatarefName, Finite, PartName, Spanned, Toml, Xyz};
use crate::obj8::Settings;
use crate::{Error, Object, Registry};

/// `[[object]]`
#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub(super) struct ObjectTable {
    file: Spanned<String>,
    #[serde(default)]
    position: Xyz,
    heading: Option<Finite>,
    #[serde(default)]
    angles: Xyz,
    pub(super) joint: Option<Spanned<String>>,
}

/// An object that a rig names.
#[derive(Debug, Clone)]
pub(crate) struct Prop {
    pub(crate) path: PathBuf,
    /// The path as it was written.
    pub(crate) label: Option<String>,
    pub(crate) object: Arc<Object>,
    /// In the scene, or else in the frame of the joint that carries it.
    pub(crate) placement: Mat4,
    pub(crate) joint: Option<usize>,
}

/// A turn by so many degrees, clockwise from above.
pub(super) fn heading(degrees: Option<Finite>) -> Mat4 {
    Mat4::from_rotation_y(-degrees.map_or(0.0, |degrees| degrees.0 % 360.0).to_radians() as f32)
}

/// Turns by so many degrees about X, then Y, then Z.
pub(super) fn rotation(angles: Xyz) -> Quat {
    let [x, y, z] = angles.0.to_array().map(f32::to_radians);
    Quat::from_euler(EulerRot::ZYX, z, y, x)
}

impl Prop {
    pub(super) fn open(
        toml: &Toml<'_>,
        file: &Spanned<String>,
        settings: &Settings,
        earlier: &[Self],
    ) -> Result<Self, Error> {
        let path = toml.locate(file);
        let load = || {
            crate::base::file::size(&path)
                .and_then(|_| crate::project::load_object(&path, settings))
                .map(Arc::new)
        };
        let shared =
            earlier.iter().find(|placed| placed.path == path).map(|placed| placed.object.clone());
        let object = shared.map_or_else(load, Ok).map_err(|error| toml.blame(file, error))?;
        Ok(Self {
            path,
            label: Some(file.get_ref().clone()),
            object,
            placement: Mat4::IDENTITY,
            joint: None,
        })
    }
}

impl ObjectTable {
    pub(super) fn open(
        &self,
        toml: &Toml<'_>,
        settings: &Settings,
        earlier: &[Prop],
    ) -> Result<Prop, Error> {
        let placement = Mat4::from_translation(self.position.0)
            * heading(self.heading)
            * Mat4::from_quat(rotation(self.angles));
        Ok(Prop { placement, ..Prop::open(toml, &self.file, settings, earlier)? })
    }
}

/// `[x, y, z]` in the scene, or a part with an `offset` from its pivot at rest.
pub(super) struct Spot {
    part: Option<PartName>,
    offset: Xyz,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
struct OnPart {
    dataref: DatarefName,
    near: Option<Xyz>,
    nth: Option<usize>,
    #[serde(default)]
    offset: Xyz,
}

#[cfg(test)]
crate::formats::schema::written_as!(Spot, Xyz, OnPart);

impl<'de> Deserialize<'de> for Spot {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(match WrittenForm::<Xyz, Xyz, OnPart>::deserialize(deserializer)? {
            WrittenForm::Plain(offset) | WrittenForm::List(offset) => Self { part: None, offset },
            WrittenForm::Table(OnPart { dataref, near, nth, offset }) => {
                Self { part: Some(PartName { dataref, near, nth }), offset }
            }
        })
    }
}

/// A point of the scene, which may ride on a part.
#[derive(Debug, Clone, Default)]
pub(super) struct Anchor {
    part: Option<Part>,
    pub(super) rest: Vec3,
    /// How the part has moved from rest.
    pub(super) displacement: Mat4,
}

impl Anchor {
    pub(super) fn on(part: Part) -> Self {
        Self { rest: part.rest().w_axis.truncate(), part: Some(part), displacement: Mat4::IDENTITY }
    }

    pub(super) fn read(
        spot: &Spanned<Spot>,
        reader: &mut super::RigReader<'_>,
    ) -> Result<Self, Error> {
        let Spot { part, offset } = spot.get_ref();
        let part = part.as_ref().map(|name| reader.part(name, spot)).transpose()?;
        let anchor = part.map(Self::on).unwrap_or_default();
        Ok(Self { rest: anchor.rest + offset.0, ..anchor })
    }

    pub(super) fn update(&mut self, registry: &Registry) {
        if let Some(part) = &mut self.part {
            part.update(registry);
            self.displacement = part.displacement();
        }
    }

    pub(super) fn point(&self) -> Vec3 {
        self.displacement.transform_point3(self.rest)
    }
}
