//! Names a part of an object by what moves it, since OBJ8 has no names and lines change.

use std::collections::HashMap;
use std::fmt;
use std::sync::Arc;

use glam::{Mat4, Vec3};
use indexmap::IndexMap;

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
        self.find_all(objects).map(|all| all[0])
    }

    /// That part, and its repeats in other blocks. An error lists the candidates.
    pub(crate) fn find_all<'a>(
        &self,
        objects: impl Iterator<Item = (&'a Object, Mat4)> + Clone,
    ) -> Result<Vec<Candidate<'a>>, Error> {
        let wanted = Name::parse(&self.dataref).plain();
        let candidates =
            objects.clone().flat_map(|(object, place)| candidates(object, place, Some(wanted)));
        let mut candidates: Vec<_> = candidates.collect();
        let distance = |it: &Candidate<'_>| self.near.map_or(0.0, |near| it.pivot.distance(near));
        let least = candidates.iter().map(distance).fold(f32::INFINITY, f32::min);
        candidates.retain(|it| distance(it) <= least + 1e-4);
        match &candidates[..] {
            [] => Err(self.unmatched(
                objects.flat_map(|it| it.0.animations()).filter_map(Animation::dataref),
            )),
            all if are_one(all) => Ok(candidates),
            all => Err(Error::invalid(format!(
                "`{}` drives several parts; choose one with `near`: {}",
                self.dataref,
                listed(all.iter())
            ))),
        }
    }

    /// A selector for each part of some objects, with the blocks that it means. If those are not
    /// one part, they share a pivot and no selector can tell them apart.
    pub(crate) fn list<'a>(
        objects: impl Iterator<Item = (&'a Object, Mat4)>,
    ) -> Vec<(Self, Vec<Candidate<'a>>)> {
        let mut by_name = IndexMap::<_, Vec<_>>::new();
        for it in objects.flat_map(|(object, place)| candidates(object, place, None)) {
            by_name
                .entry(Name::parse(it.animation.dataref().unwrap_or_default()).plain())
                .or_default()
                .push(it);
        }
        let selectors = by_name.into_values().flat_map(|all| {
            let (dataref, is_alone) =
                (all[0].animation.dataref().unwrap_or_default(), are_one(&all));
            let mut by_pivot = IndexMap::<_, Vec<_>>::new();
            for it in all {
                by_pivot
                    .entry(
                        (!is_alone)
                            .then(|| it.pivot.to_array().map(|it| (it * 1e4).round() as i64)),
                    )
                    .or_default()
                    .push(it);
            }
            let near = |pivot: [i64; 3]| Vec3::from(pivot.map(|it| (it as f64 / 1e4) as f32));
            by_pivot.into_iter().map(move |(pivot, all)| {
                (Self { dataref: dataref.into(), near: pivot.map(near) }, all)
            })
        });
        selectors.collect()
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

/// The parts of `object` that one name drives, or any name. `placement` puts it in the scene.
fn candidates<'a>(
    object: &'a Object,
    placement: Mat4,
    wanted: Option<Name<'_>>,
) -> Vec<Candidate<'a>> {
    // For each open block, where each name's candidate is among those found.
    let (mut blocks, mut found) = (vec![HashMap::new()], Vec::new());
    for step in object.steps() {
        match (*step, blocks.last_mut()) {
            (Step::Begin(_), _) => blocks.push(HashMap::new()),
            (Step::End, _) => drop(blocks.pop()),
            (Step::Lod(_), _) => blocks = vec![HashMap::new()],
            (Step::Animate(index), Some(block)) => {
                let name = object.animation(index).dataref().map(|it| Name::parse(it).plain());
                match name
                    .filter(|&it| wanted.is_none_or(|wanted| wanted == it))
                    .map(|it| *block.entry(it).or_insert(found.len()))
                {
                    Some(at) if at < found.len() => found[at] = index as usize,
                    Some(_) => found.push(index as usize),
                    None => {}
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

pub(crate) fn are_one(candidates: &[Candidate<'_>]) -> bool {
    candidates.windows(2).all(|pair| pair[0].moves_as(&pair[1]))
}

/// As a rig or a pose test writes it.
impl fmt::Display for Selector {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{{ dataref = \"{}\"", self.dataref.replace('\\', "\\\\").replace('"', "\\\""))?;
        self.near.iter().try_for_each(|it| write!(f, ", near = [{}, {}, {}]", it.x, it.y, it.z))?;
        f.write_str(" }")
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
    pub(crate) object: &'a Object,
    pub(crate) placement: Mat4,
    pub(crate) animation: Animation<'a>,
    pivot: Vec3,
}

impl Candidate<'_> {
    /// Exporters repeat a part's whole chain for each LOD and material. Those are one part.
    fn moves_as(&self, other: &Self) -> bool {
        let [mut own, mut others] =
            [self, other].map(|it| std::iter::successors(Some(it.animation), |it| it.outer()));
        self.placement == other.placement
            && own.all(|it| others.next().is_some_and(|other| it.acts_as(other)))
            && others.next().is_none()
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
