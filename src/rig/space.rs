//! A layer that blends several clips by one or two numbers, and keeps them in step.

use glam::Vec3;
use serde::Deserialize;

use super::path::RigPath;
use super::stage::{Anchor, Spot};
use super::value::{DrivenNumber, KeyedValue};
use super::{RigReader, SpannedName};
use crate::formats::toml_file::{DatarefName, Finite, KeyPairs, PlainOr, Spanned, Xyz};
use crate::skeleton::{Activation, BlendSpace, Clip, Gait, LayerId, Mixer, Transform};
use crate::{Error, Registry};

/// Since every pair of them is weighed in every frame.
const MOST_CLIPS: usize = 64;

/// An entry of `clips`
#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields, expecting = "{ clip = \"NAME\", x = 0 }")]
pub(super) struct SpacePointTable {
    pub(super) clip: SpannedName,
    x: Finite,
    y: Option<Finite>,
}

/// `x` or `y` of a layer: `"path"`, a dataref or a part.
pub(super) type SpaceAxisKey = Spanned<PlainOr<String, SpaceAxisTable>>;

#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub(super) struct SpaceAxisTable {
    dataref: Option<DatarefName>,
    keys: Option<KeyPairs>,
    part: Option<Spanned<Spot>>,
    turned: Option<Xyz>,
    moved: Option<Xyz>,
}

#[derive(Debug, Clone)]
enum SpaceAxis {
    PathSpeed,
    Value(KeyedValue),
    /// In degrees about a direction of the scene, and in metres along one.
    Turned(Anchor, Vec3),
    Moved(Anchor, Vec3),
}

#[derive(Debug, Clone)]
pub(super) struct SpaceLayer {
    space: BlendSpace,
    axes: Vec<SpaceAxis>,
    pub(super) clips: Vec<SpaceClip>,
    weights: Vec<f32>,
    /// The first that keeps in step. The others take their time from it.
    pub(super) leader: LayerId,
}

#[derive(Debug, Clone)]
pub(super) struct SpaceClip {
    pub(super) id: LayerId,
    pub(super) gait: Option<Gait>,
    /// In seconds. One that stands while others walk keeps its own time, and has none.
    period: Option<f64>,
}

impl SpaceAxis {
    fn read(key: &SpaceAxisKey, span: [f64; 2], reader: &mut RigReader<'_>) -> Result<Self, Error> {
        let cause = "write { dataref = \"...\" }, or a `part` with the direction that it has `turned` about or `moved` along, \
            or \"path\" for the speed on the rig's [path]";
        let table = match key.get_ref() {
            PlainOr::Plain(word) if word == "path" && reader.has_path => {
                return Ok(Self::PathSpeed);
            }
            PlainOr::Plain(word) if word == "path" => {
                return Err(reader.toml.blame(key, "this rig has no [path]"));
            }
            PlainOr::Plain(_) => return Err(reader.toml.blame(key, cause)),
            PlainOr::Other(table) => table,
        };
        let [turned, moved] =
            [table.turned, table.moved].map(|direction| direction?.0.try_normalize());
        match (&table.dataref, &table.keys, &table.part, turned, moved) {
            (Some(name), keys, None, None, None) => {
                let number =
                    DrivenNumber::of(name.0.clone(), keys.as_ref().map(|keys| keys.0.clone()));
                Ok(Self::Value(number.resolve_over(span, &mut reader.inputs)))
            }
            (None, None, Some(part), Some(axis), None) => {
                Ok(Self::Turned(Anchor::read(part, reader)?, axis))
            }
            (None, None, Some(part), None, Some(axis)) => {
                Ok(Self::Moved(Anchor::read(part, reader)?, axis))
            }
            _ => Err(reader.toml.blame(key, cause)),
        }
    }

    fn get(&mut self, registry: &Registry, path: Option<&RigPath>) -> f32 {
        match self {
            Self::PathSpeed => path.map_or(0.0, RigPath::speed) as f32,
            Self::Value(value) => value.get(registry) as f32,
            Self::Turned(part, axis) => {
                part.update(registry);
                let turn = Transform::from_matrix(part.displacement).rotation;
                2.0 * (turn.xyz().dot(*axis) * turn.w.signum()).atan2(turn.w.abs()).to_degrees()
            }
            Self::Moved(part, axis) => {
                part.update(registry);
                (part.point() - part.rest).dot(*axis)
            }
        }
    }
}

impl SpaceLayer {
    /// `add` gives one of `clips`, which are those of the points, a layer of the mixer.
    pub(super) fn read(
        (points, keys): (&[SpacePointTable], Vec<&SpaceAxisKey>),
        clips: Vec<Clip>,
        mixer: &mut Mixer,
        reader: &mut RigReader<'_>,
        add: impl Fn(&Clip, &mut Mixer, &mut RigReader<'_>) -> Result<LayerId, Error>,
    ) -> Result<Self, Error> {
        if !(2..=MOST_CLIPS).contains(&points.len()) {
            return Err(Error::invalid(format!("`clips` needs 2 to {MOST_CLIPS} clips")));
        }
        let mut places = Vec::new();
        for point in points {
            let place = [point.x.0 as f32, point.y.map_or(0.0, |y| y.0 as f32)];
            if point.y.is_some() != (keys.len() == 2) {
                return Err(reader.toml.blame(
                    &point.clip,
                    "the layer and each of its clips must have a `y`, or none may",
                ));
            } else if places.contains(&place) {
                return Err(reader.toml.blame(&point.clip, "another clip lies at the same point"));
            }
            places.push(place);
        }
        let mut axes = Vec::new();
        for (axis, key) in keys.into_iter().enumerate() {
            let numbers = places.iter().map(|place| f64::from(place[axis]));
            let span = [numbers.clone().fold(f64::MAX, f64::min), numbers.fold(f64::MIN, f64::max)];
            axes.push(SpaceAxis::read(key, span, reader)?);
        }

        let gaits =
            Vec::from_iter(clips.iter().map(|clip| Gait::of(clip, clip.span(), &reader.legs)));
        let length = |clip: &Clip| clip.span().end() - clip.span().start();
        let has_walk = gaits.iter().any(Option::is_some);
        let is_in_step =
            |clip: &Clip, gait: &Option<Gait>| length(clip) > 0.0 && gait.is_some() == has_walk;
        let have_keys = clips
            .iter()
            .zip(&gaits)
            .all(|(clip, gait)| !is_in_step(clip, gait) || clip.has_morph_keys());
        let mut members = Vec::new();
        for (mut clip, gait) in clips.into_iter().zip(gaits) {
            if !have_keys {
                let start = gait.map_or(*clip.span().start(), |gait| gait.footfall);
                clip = clip.with_text_key(start, "morph: in step");
            }
            let period = is_in_step(&clip, &gait).then(|| length(&clip));
            members.push(SpaceClip { id: add(&clip, mixer, reader)?, gait, period });
        }
        let leader = members.iter().find(|clip| clip.period.is_some()).unwrap_or(&members[0]).id;
        let layer = Self {
            weights: vec![0.0; places.len()],
            space: BlendSpace::new(places),
            axes,
            clips: members,
            leader,
        };
        let mut trial = mixer.clone();
        trial.activate(leader, Activation::new())?;
        layer.fall_into_step(&mut trial)?;
        Ok(layer)
    }

    pub(super) fn fall_into_step(
        &self,
        mixer: &mut Mixer,
    ) -> Result<(), crate::skeleton::MixError> {
        for clip in self.clips.iter().filter(|clip| clip.period.is_some() && clip.id != self.leader)
        {
            mixer.sync(clip.id, self.leader)?;
        }
        Ok(())
    }

    /// Each clip's layer with its part of the whole.
    pub(super) fn weigh(
        &mut self,
        registry: &Registry,
        path: Option<&RigPath>,
    ) -> impl Iterator<Item = (LayerId, f32)> {
        let mut position = [0.0; 2];
        for (number, axis) in position.iter_mut().zip(&mut self.axes) {
            *number = axis.get(registry, path);
        }
        self.space.weigh(position, &mut self.weights);
        self.clips.iter().map(|clip| clip.id).zip(self.weights.iter().copied())
    }

    /// At the last weights: the leader's speed at which a pass takes the blend of the clips' periods, and the way that
    /// the blend then covers in a second.
    pub(super) fn tempo(&self) -> (f64, f64) {
        let mut stride = Vec3::ZERO;
        let mut period = 0.0;
        let mut total = 0.0;
        for (clip, &weight) in self.clips.iter().zip(&self.weights) {
            let Some(own) = clip.period else { continue };
            stride += clip.gait.map_or(Vec3::ZERO, |gait| gait.stride) * weight;
            (period, total) = (period + own * f64::from(weight), total + f64::from(weight));
        }
        match self.clips.iter().find_map(|clip| clip.period) {
            Some(leaders) if period > 0.0 => {
                (leaders * total / period, f64::from(stride.length()) * total / period)
            }
            _ => (1.0, 0.0),
        }
    }
}
