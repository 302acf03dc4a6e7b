//! Names a part of an object by what moves it, since OBJ8 has no names and lines change.

use std::collections::HashMap;
use std::fmt;

use glam::{Mat4, Vec3};
use indexmap::IndexMap;

use super::analysis::chain::chain_fingerprints;
use super::probe;
use crate::base::spelling::Speller;
use crate::base::text::{listed, rounded};
use crate::dataref::NameParts;
use crate::obj8::{Animation, Instruction};
use crate::{Error, Object, Registry};

/// Names the frame just after the last transform, show or hide that a dataref drives in a block.
///
/// ```
/// use objanim::anim::{Part, Selector};
/// use objanim::{Object, Registry};
///
/// let (object, mut registry) = (Object::open("objs/yoke.obj")?, Registry::new());
/// let pitch = "sim/cockpit2/controls/yoke_pitch_ratio";
/// let mut column = Part::new(&object, &Selector::new(pitch), &mut registry)?;
///
/// let slot = registry.slot(pitch);
/// registry.set(slot, 1.0);
/// column.update(&registry);
/// assert!(column.matrix().w_axis.z > column.rest().w_axis.z, "pulling brings it aft");
/// # Ok::<(), objanim::Error>(())
/// ```
#[derive(Debug, Clone, PartialEq)]
pub struct Selector {
    dataref: String,
    near: Option<Vec3>,
    nth: Option<usize>,
}

impl Selector {
    /// The part that `dataref` drives.
    pub fn new(dataref: impl Into<String>) -> Self {
        Self { dataref: dataref.into(), near: None, nth: None }
    }

    /// Of several such parts, the one whose pivot at rest is nearest to `point`.
    #[must_use]
    pub fn near(self, point: Vec3) -> Self {
        Self { near: Some(point), ..self }
    }

    /// Of several that are still left, the `number`th in the file, counted from 1.
    #[must_use]
    pub fn nth(self, number: usize) -> Self {
        Self { nth: Some(number), ..self }
    }

    /// The one part that it means among objects, each with its place in the scene.
    pub(crate) fn find<'a>(
        &self,
        objects: impl Iterator<Item = (&'a Object, Mat4)> + Clone,
    ) -> Result<Candidate<'a>, Error> {
        let wanted = NameParts::parse(&self.dataref).plain();
        let candidates =
            objects.clone().enumerate().flat_map(|placed| candidates(placed, Some(wanted)));
        self.choose(candidates.collect(), objects.map(|(object, _)| object)).map(|all| all[0])
    }

    /// The part that it means among the blocks that its dataref drives, and that part's repeats in
    /// other blocks. An error lists the candidates.
    fn choose<'a>(
        &self,
        mut candidates: Vec<Candidate<'a>>,
        objects: impl Iterator<Item = &'a Object>,
    ) -> Result<Vec<Candidate<'a>>, Error> {
        let distance = |candidate: &Candidate<'_>| {
            self.near.map_or(0.0, |near| candidate.pivot.distance(near))
        };
        let least = candidates.iter().map(distance).fold(f32::INFINITY, f32::min);
        candidates.retain(|candidate| distance(candidate) <= least + 1e-4);
        let mut parts = distinct(candidates);
        let name = &self.dataref;
        let choices = listed(parts.iter().map(|part| part[0]));
        match (parts.len(), self.nth) {
            (0, _) => {
                Err(self
                    .unmatched(objects.flat_map(Object::animations).filter_map(Animation::dataref)))
            }
            (1, None) => Ok(parts.swap_remove(0)),
            (count, Some(nth)) if (1..=count).contains(&nth) => Ok(parts.swap_remove(nth - 1)),
            (count, Some(_)) => Err(Error::invalid(format!(
                "`nth` must be from 1 to {count} for `{name}`: {choices}"
            ))),
            _ => Err(Error::invalid(format!(
                "`{name}` drives several parts; choose one with `near` or `nth`: {choices}"
            ))),
        }
    }

    /// A selector for each part of some objects, with the blocks that it means.
    pub(crate) fn list<'a>(
        objects: impl Iterator<Item = (&'a Object, Mat4)>,
    ) -> Vec<(Self, Vec<Candidate<'a>>)> {
        let mut selectors = Vec::new();
        for candidates in PartIndex::new(objects).by_name.into_values() {
            let mut by_pivot = IndexMap::<_, Vec<_>>::new();
            for candidate in candidates {
                let pivot = candidate
                    .pivot
                    .to_array()
                    .map(|metres| (f64::from(metres) * 1e4).round() as i64);
                by_pivot.entry(pivot).or_default().push(candidate);
            }
            let pivots = by_pivot.len();
            for (pivot, all) in by_pivot {
                let near = (pivots > 1)
                    .then(|| Vec3::from(pivot.map(|coordinate| (coordinate as f64 / 1e4) as f32)));
                let parts = distinct(all);
                let is_shared = parts.len() > 1;
                selectors.extend(parts.into_iter().zip(1..).map(|(all, number)| {
                    let dataref = all[0].animation.dataref().unwrap_or_default().into();
                    (Self { dataref, near, nth: is_shared.then_some(number) }, all)
                }));
            }
        }
        selectors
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

/// Every part of some objects, for one who looks for many.
pub(crate) struct PartIndex<'a> {
    objects: Vec<&'a Object>,
    by_name: IndexMap<NameParts<'a>, Vec<Candidate<'a>>>,
}

impl<'a> PartIndex<'a> {
    /// Each object comes with its place in the scene.
    pub(crate) fn new(objects: impl Iterator<Item = (&'a Object, Mat4)>) -> Self {
        let mut index = Self { objects: Vec::new(), by_name: IndexMap::new() };
        for (member, (object, placement)) in objects.enumerate() {
            index.objects.push(object);
            for candidate in candidates((member, (object, placement)), None) {
                let name =
                    NameParts::parse(candidate.animation.dataref().unwrap_or_default()).plain();
                index.by_name.entry(name).or_default().push(candidate);
            }
        }
        index
    }

    /// The part that a selector means, and its repeats in other blocks.
    pub(crate) fn find(&self, selector: &Selector) -> Result<Vec<Candidate<'a>>, Error> {
        let by_name: &IndexMap<NameParts<'_>, _> = &self.by_name;
        let candidates = by_name.get(&NameParts::parse(&selector.dataref).plain());
        selector.choose(candidates.cloned().unwrap_or_default(), self.objects.iter().copied())
    }
}

/// The parts of `object` that one name drives, or any name. `placement` puts it in the scene.
fn candidates<'a>(
    (member, (object, placement)): (usize, (&'a Object, Mat4)),
    wanted: Option<NameParts<'_>>,
) -> Vec<Candidate<'a>> {
    // For each open block, where each name's candidate is among those found.
    let mut blocks = vec![HashMap::new()];
    let mut found = Vec::new();
    for step in object.steps() {
        match (*step, blocks.last_mut()) {
            (Instruction::Begin(_), _) => blocks.push(HashMap::new()),
            (Instruction::End, _) => drop(blocks.pop()),
            (Instruction::Lod(_), _) => blocks = vec![HashMap::new()],
            (Instruction::Animate(index), Some(block)) => {
                let name =
                    object.animation(index).dataref().map(|name| NameParts::parse(name).plain());
                match name
                    .filter(|&name| wanted.is_none_or(|wanted| wanted == name))
                    .map(|name| *block.entry(name).or_insert(found.len()))
                {
                    Some(at) if at < found.len() => found[at] = index as usize,
                    Some(_) => found.push(index as usize),
                    None => {}
                }
            }
            _ => {}
        }
    }
    if found.is_empty() {
        return Vec::new();
    }
    let rest = probe(object, &found, &mut Registry::new());
    let fingerprints = chain_fingerprints(object);
    let candidates = found.iter().zip(rest.draws()).map(|(&index, rest)| Candidate {
        member,
        object,
        placement,
        animation: object.animation(index as u32),
        fingerprint: fingerprints[index],
        pivot: (placement * rest.matrix).w_axis.truncate(),
    });
    candidates.collect()
}

/// Exporters repeat a part's whole chain for each LOD and material. Those are one part.
fn distinct(candidates: Vec<Candidate<'_>>) -> Vec<Vec<Candidate<'_>>> {
    let mut parts = IndexMap::<_, Vec<_>>::new();
    for candidate in candidates {
        parts
            .entry((candidate.fingerprint, candidate.placement.to_cols_array().map(f32::to_bits)))
            .or_default()
            .push(candidate);
    }
    parts.into_values().collect()
}

/// As a rig or a pose test writes it.
impl fmt::Display for Selector {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{{ dataref = \"{}\"", self.dataref.replace('\\', "\\\\").replace('"', "\\\""))?;
        self.near
            .iter()
            .try_for_each(|near| write!(f, ", near = [{}, {}, {}]", near.x, near.y, near.z))?;
        self.nth.iter().try_for_each(|nth| write!(f, ", nth = {nth}"))?;
        f.write_str(" }")
    }
}

/// Reads `DATAREF`, and after it perhaps `@X,Y,Z` for `near` and `#N` for `nth`.
impl std::str::FromStr for Selector {
    type Err = Error;

    fn from_str(written: &str) -> Result<Self, Error> {
        if let Some((rest, number)) = written.split_once('#') {
            let number = number
                .parse()
                .map_err(|_| Error::invalid("write a whole number after the #, as in #2"))?;
            return Ok(rest.parse::<Self>()?.nth(number));
        }
        let Some((dataref, point)) = written.rsplit_once('@') else {
            return Ok(Self::new(written));
        };
        match crate::base::text::numbers(point).as_deref() {
            Some(&[x, y, z]) => Ok(Self::new(dataref).near(glam::dvec3(x, y, z).as_vec3())),
            _ => Err(Error::invalid("write three numbers after the @, as in @0,1.5,-2")),
        }
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Candidate<'a> {
    /// The place of its object among those that were searched.
    pub(crate) member: usize,
    pub(crate) object: &'a Object,
    pub(crate) placement: Mat4,
    pub(crate) animation: Animation<'a>,
    pivot: Vec3,
    fingerprint: u64,
}

impl fmt::Display for Candidate<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [x, y, z] = self.pivot.to_array().map(|coordinate| rounded(coordinate.into(), 3));
        write!(f, "[{x}, {y}, {z}] on line {}", self.animation.statement().line())
    }
}

impl Candidate<'_> {
    /// Whether a draw of its object moves with it.
    pub(crate) fn carries(&self, draw: &crate::obj8::Draw<'_>) -> bool {
        draw.animations().any(|above| above.index() == self.animation.index())
    }
}
