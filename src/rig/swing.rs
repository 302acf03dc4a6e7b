//! A rig's spring chains, their colliders, and the multipliers that datarefs weigh.

use glam::Vec3;
use indexmap::IndexMap;
use serde::Deserialize;

use super::value::{DrivenNumber, KeyedValue};
use super::{RigReader, SpannedName};
use crate::base::spelling;
use crate::formats::toml_file::{Amount, Fraction, KeyPairs, PlainOr, Spanned, Xyz};
use crate::skeleton::spring::{Chain, Collider, Filter, Handle, Setting, Settings, Shape, Springs};
use crate::{Error, Registry};

/// A number for the whole chain, or keys from its root at 0 to its farthest end at 1.
type Along<T> = Option<PlainOr<T, KeyPairs>>;

/// `[[chain]]`
#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub(super) struct ChainTable {
    root: SpannedName,
    #[serde(default)]
    pub(super) tag: String,
    damping: Along<Fraction>,
    stiffness: Along<Fraction>,
    world_damping_location: Along<Fraction>,
    world_damping_rotation: Along<Fraction>,
    radius: Along<Amount>,
    limit_angle: Along<Amount>,
    #[serde(default)]
    gravity: Xyz,
    wind: Option<Amount>,
    tip: Option<Amount>,
}

/// `[[collider]]`
#[derive(Deserialize, Default)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields, default)]
pub(super) struct ColliderTable {
    shape: Option<ShapeName>,
    joint: Option<SpannedName>,
    offset: Xyz,
    angles: Xyz,
    radius: Option<Amount>,
    top_radius: Option<Amount>,
    length: Option<Amount>,
    size: Option<Xyz>,
    tags: Vec<SpannedName>,
    exact: bool,
}

#[derive(Deserialize, Clone, Copy)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
enum ShapeName {
    Sphere,
    InnerSphere,
    Capsule,
    Box,
    Plane,
}

/// `[[multiplier]]`
#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub(super) struct MultiplierTable {
    scales: Scales,
    weight: DrivenNumber,
    #[serde(default)]
    tags: Vec<SpannedName>,
    #[serde(default)]
    exact: bool,
}

/// `{ stiffness = 0.5, ... }`
#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(with = "IndexMap<Setting, Amount>"))]
#[serde(from = "IndexMap<Setting, Amount>")]
pub(super) struct Scales(pub(super) Settings);

impl Default for Scales {
    fn default() -> Self {
        Self(Settings::ONE)
    }
}

impl From<IndexMap<Setting, Amount>> for Scales {
    fn from(scales: IndexMap<Setting, Amount>) -> Self {
        Self(
            scales
                .into_iter()
                .fold(Settings::ONE, |all, (setting, scale)| all.with(setting, scale.0 as f32)),
        )
    }
}

/// Refuses a tag that picks no chain.
pub(super) fn filter(
    tags: &[SpannedName],
    is_exact: bool,
    reader: &RigReader<'_>,
) -> Result<Filter, Error> {
    let prefixes = reader.tags.iter().flat_map(|tag| {
        tag.match_indices('.').filter(|_| !is_exact).map(|dot| &tag[..dot.0]).chain([&**tag])
    });
    let known: indexmap::IndexSet<_> = prefixes.collect();
    for tag in tags {
        spelling::find("tag", tag.get_ref(), known.iter().copied())
            .map_err(|error| reader.toml.blame(tag, error))?;
    }
    let tags = tags.iter().map(Spanned::get_ref);
    Ok(if is_exact { Filter::exactly(tags) } else { Filter::under(tags) })
}

#[derive(Debug, Clone)]
pub(super) struct Swing {
    pub(super) springs: Springs,
    multipliers: Vec<(Handle, Filter, Settings, KeyedValue)>,
}

impl Swing {
    /// `None` without chains, which spares such a rig the fixed steps.
    pub(super) fn read(
        chains: Vec<ChainTable>,
        colliders: Vec<Spanned<ColliderTable>>,
        multipliers: Vec<MultiplierTable>,
        wind_time_scale: f64,
        reader: &mut RigReader<'_>,
    ) -> Result<Option<Self>, Error> {
        let colliders =
            colliders.iter().map(|table| collider(table, reader)).collect::<Result<Vec<_>, _>>()?;
        let mut springs = Springs::new(reader.body.skeleton());
        springs.set_wind_time_scale(wind_time_scale);
        for table in chains {
            let root = table.root.clone();
            let mut chain = table.read(reader.joint(&root)?);
            chain.colliders = colliders
                .iter()
                .filter(|tagged| tagged.1.picks(&chain.tag))
                .map(|tagged| tagged.0)
                .collect();
            springs.add(chain).map_err(|error| reader.toml.blame(&root, error))?;
        }
        let multipliers =
            multipliers.into_iter().map(|MultiplierTable { scales, weight, tags, exact }| {
                Ok((
                    springs.new_handle(),
                    filter(&tags, exact, reader)?,
                    scales.0,
                    weight.resolve(&mut reader.inputs),
                ))
            });
        let multipliers = multipliers.collect::<Result<_, Error>>()?;
        Ok((!reader.tags.is_empty()).then_some(Self { springs, multipliers }))
    }

    /// A multiplier at weight 0 gives up its place among the eight.
    pub(super) fn weigh(&mut self, registry: &Registry) {
        for (handle, filter, scales, weight) in &self.multipliers {
            match weight.get(registry) as f32 {
                ..=0.0 => self.springs.stop(*handle, 0.0),
                weight => self.springs.push(*handle, filter, *scales, weight, 0, 0.0),
            }
        }
    }
}

impl ChainTable {
    fn read(self, root: usize) -> Chain {
        use Setting::*;
        let mut chain = Chain::new(root);
        let widen = |along: Along<Fraction>| {
            along.map(|form| match form {
                PlainOr::Plain(number) => PlainOr::Plain(Amount(number.0)),
                PlainOr::Other(keys) => PlainOr::Other(keys),
            })
        };
        for (setting, along) in [
            (Damping, widen(self.damping)),
            (Stiffness, widen(self.stiffness)),
            (WorldDampingLocation, widen(self.world_damping_location)),
            (WorldDampingRotation, widen(self.world_damping_rotation)),
            (Radius, self.radius),
            (LimitAngle, self.limit_angle),
        ] {
            match along {
                Some(PlainOr::Plain(number)) => {
                    chain.settings = chain.settings.with(setting, number.0 as f32)
                }
                Some(PlainOr::Other(keys)) => {
                    chain.settings = chain.settings.with(setting, 1.0);
                    chain.curves.push((setting, keys.0));
                }
                None => {}
            }
        }
        Chain {
            tag: self.tag,
            gravity: self.gravity.0,
            wind: Amount::or(self.wind, 1.0) as f32,
            tip: Amount::or(self.tip, 0.0) as f32,
            ..chain
        }
    }
}

fn collider(
    written: &Spanned<ColliderTable>,
    reader: &RigReader<'_>,
) -> Result<(Collider, Filter), Error> {
    let table = written.get_ref();
    let radius = Amount::or(table.radius, 0.05);
    let is_rod = table.length.is_some() || table.top_radius.is_some();
    let shape = match (table.shape, table.radius, is_rod, table.size) {
        (Some(ShapeName::Sphere), _, false, None) => Shape::Sphere(radius as f32),
        (Some(ShapeName::InnerSphere), _, false, None) => Shape::InnerSphere(radius as f32),
        (Some(ShapeName::Capsule), _, _, None) => Shape::Capsule {
            length: Amount::or(table.length, 0.1) as f32,
            radii: [radius as f32, Amount::or(table.top_radius, radius) as f32],
        },
        (Some(ShapeName::Box), None, false, size) => {
            Shape::Box(size.map_or(Vec3::splat(0.1), |size| size.0.abs()) / 2.0)
        }
        (Some(ShapeName::Plane), None, false, None) => Shape::Plane,
        _ => {
            let cause = "a collider needs a `shape`: a sphere with `radius`, a capsule with `radius`, \
                `top_radius` and `length`, a box with `size`, or a plane with none of them";
            return Err(reader.toml.blame(written, cause));
        }
    };

    let collider = Collider {
        shape,
        joint: table.joint.as_ref().map(|joint| reader.joint(joint)).transpose()?,
        offset: table.offset.0,
        rotation: super::stage::rotation(table.angles),
    };
    Ok((collider, filter(&table.tags, table.exact, reader)?))
}
