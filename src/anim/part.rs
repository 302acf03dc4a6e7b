//! Names a part of an object by what moves it, since OBJ8 has no names and lines change.

use std::fmt;
use std::sync::Arc;

use glam::{Mat4, Vec3};

use super::Pose;
use super::program::Program;
use crate::dataref::Name;
use crate::obj8::{Animation, Step};
use crate::spelling::Speller;
use crate::text::{listed, rounded};
use crate::{Error, Object, Registry};

/// Names the frame just after the last transform, show or hide that a dataref drives in a block.
#[derive(Debug, Clone, PartialEq)]
pub struct Selector {
    dataref: String,
    near: Option<Vec3>,
}

impl Selector {
    /// The part that `dataref` drives.
    pub fn new(dataref: impl Into<String>) -> Self {
        Self { dataref: dataref.into(), near: None }
    }

    /// Of several such parts, the one whose pivot at rest is nearest to `point`.
    #[must_use]
    pub fn near(self, point: Vec3) -> Self {
        Self { near: Some(point), ..self }
    }

    /// The one part that it means among objects, each with its place in the scene.
    pub(crate) fn find<'a>(
        &self,
        objects: impl Iterator<Item = (&'a Object, Mat4)> + Clone,
    ) -> Result<Candidate<'a>, Error> {
        let candidates = objects.clone().flat_map(|(object, place)| self.candidates(object, place));
        let names = objects.flat_map(|it| it.0.animations()).filter_map(Animation::dataref);
        self.choose(candidates.collect(), names)
    }

    /// The parts of `object` that it might mean. `placement` puts the object in the scene.
    fn candidates<'a>(&self, object: &'a Object, placement: Mat4) -> Vec<Candidate<'a>> {
        let key = |name| match Name::parse(name) {
            Name::Dataref { base, index: Some(0) } => Name::Dataref { base, index: None },
            name => name,
        };
        // For each open block, where its candidate is among those found.
        let (mut blocks, mut found) = (vec![None], Vec::new());
        for step in object.steps() {
            match (*step, blocks.last_mut()) {
                (Step::Begin(_), _) => blocks.push(None),
                (Step::End, _) => drop(blocks.pop()),
                (Step::Lod(_), _) => blocks = vec![None],
                (Step::Animate(index), Some(block))
                    if object.animation(index).dataref().map(key) == Some(key(&self.dataref)) =>
                {
                    match *block.get_or_insert(found.len()) {
                        at if at < found.len() => found[at] = index as usize,
                        _ => found.push(index as usize),
                    }
                }
                _ => {}
            }
        }
        let rest = probe(object, &found, &mut Registry::new());
        let candidates = found.iter().zip(rest.draws()).map(|(&index, rest)| Candidate {
            object,
            placement,
            animation: object.animation(index as u32),
            pivot: (placement * rest.matrix).w_axis.truncate(),
        });
        candidates.collect()
    }

    /// The one that it means, or an error that lists them. `names` are for a suggestion.
    fn choose<'a>(
        &self,
        mut candidates: Vec<Candidate<'a>>,
        names: impl Iterator<Item = &'a str>,
    ) -> Result<Candidate<'a>, Error> {
        let distance = |it: &Candidate<'_>| self.near.map_or(0.0, |near| it.pivot.distance(near));
        let least = candidates.iter().map(distance).fold(f32::INFINITY, f32::min);
        candidates.retain(|it| distance(it) <= least + 1e-4);
        match &candidates[..] {
            [] => Err(self.unmatched(names)),
            [first, rest @ ..] if rest.iter().all(|it| it.moves_as(first)) => Ok(*first),
            all => Err(Error::invalid(format!(
                "`{}` drives several parts; choose one with `near`: {}",
                self.dataref,
                listed(all.iter())
            ))),
        }
    }

    fn unmatched<'a>(&self, names: impl Iterator<Item = &'a str>) -> Error {
        let names: indexmap::IndexSet<_> = names.collect();
        let help = match names.iter().copied().collect::<Speller>().suggest(&self.dataref) {
            Some(nearest) => format!("did you mean `{nearest}`?"),
            None if names.is_empty() => "nothing is animated".into(),
            None => format!("parts are driven by {}", listed(names.iter())),
        };
        Error::invalid(format!("`{}` drives no part; {help}", self.dataref))
    }
}

/// Reads `DATAREF` or `DATAREF@X,Y,Z`.
impl std::str::FromStr for Selector {
    type Err = Error;

    fn from_str(written: &str) -> Result<Self, Error> {
        let Some((dataref, point)) = written.rsplit_once('@') else {
            return Ok(Self::new(written));
        };
        let numbers =
            point.split(',').map(|it| it.trim().parse().ok().filter(|it: &f32| it.is_finite()));
        match numbers.collect::<Option<Vec<_>>>().as_deref() {
            Some(&[x, y, z]) => Ok(Self::new(dataref).near(Vec3::new(x, y, z))),
            _ => Err(Error::invalid("write three numbers after the @, as in @0,1.5,-2")),
        }
    }
}

/// A pose whose draws are the frames after these animations.
pub(crate) fn probe(object: &Object, animations: &[usize], registry: &mut Registry) -> Pose {
    Pose::new(Arc::new(Program::new(object, registry, Some(animations))), registry)
}

#[derive(Clone, Copy)]
pub(crate) struct Candidate<'a> {
    object: &'a Object,
    placement: Mat4,
    pub(crate) animation: Animation<'a>,
    pivot: Vec3,
}

impl Candidate<'_> {
    /// Exporters repeat a part's whole chain for each LOD and material. Those are one part.
    fn moves_as(&self, other: &Self) -> bool {
        let chain = |it: &Self| {
            let chain = std::iter::successors(Some(it.animation), |it| it.outer());
            let keys = |it: Animation<'_>| {
                it.keys().map(|key| (key.input, key.output)).collect::<Vec<_>>()
            };
            chain
                .map(|it| (it.motion(), it.dataref().map(String::from), it.period(), keys(it)))
                .collect::<Vec<_>>()
        };
        self.placement == other.placement && chain(self) == chain(other)
    }

    pub(crate) fn follow(self, registry: &mut Registry) -> Part {
        let index = [self.animation.index()];
        let matrix = |pose: &Pose| self.placement * pose.output(0).matrix;
        let rest = matrix(&probe(self.object, &index, &mut Registry::new()));
        Part { pose: probe(self.object, &index, registry), placement: self.placement, rest }
    }
}

impl fmt::Display for Candidate<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [x, y, z] = self.pivot.to_array().map(|it| rounded(it.into(), 3));
        write!(f, "[{x}, {y}, {z}] on line {}", self.animation.statement().line())
    }
}

/// One frame of an object's animation, followed by itself.
#[derive(Debug, Clone)]
pub struct Part {
    pose: Pose,
    placement: Mat4,
    rest: Mat4,
}

impl Part {
    /// Finds a part. An ambiguous or unmatched selector is an error that lists the candidates.
    pub fn new(
        object: &Object,
        selector: &Selector,
        registry: &mut Registry,
    ) -> Result<Self, Error> {
        Ok(selector.find([(object, Mat4::IDENTITY)].into_iter())?.follow(registry))
    }

    /// Evaluates it at the registry's present values.
    pub fn update(&mut self, registry: &Registry) {
        self.pose.update(registry);
    }

    /// Where its frame is now. The last column is its pivot.
    pub fn matrix(&self) -> Mat4 {
        self.placement * self.pose.output(0).matrix
    }

    /// Where its frame is when every dataref is 0.
    pub fn rest(&self) -> Mat4 {
        self.rest
    }

    /// From where things on it are at rest to where they are now.
    pub(crate) fn displacement(&self) -> Mat4 {
        self.matrix() * self.rest.inverse()
    }

    /// The show and hide flag at that point.
    pub fn is_visible(&self) -> bool {
        self.pose.output(0).visible
    }
}
