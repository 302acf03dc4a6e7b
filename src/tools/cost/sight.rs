//! What X-Plane draws of an airport from one point: all around, and as if nothing hid anything.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::ops::Range;
use std::path::PathBuf;

use glam::DVec3;
use serde::Serialize;

use super::{Measure, Ranking};
use crate::anim::Bounds;
use crate::base::file;
use crate::formats::acf::Seat;
use crate::obj8::DrawKind;
use crate::{Error, Object};

/// From so many times its size away, an object is under ten pixels wide on a screen of 1080 lines.
const SPECK_DISTANCE: f64 = 100.0;

#[derive(Debug, Clone, Default, Serialize)]
pub(crate) struct Sight {
    pub(crate) from: String,
    pub(crate) placements: usize,
    pub(crate) vertices: usize,
    pub(crate) draws: usize,
    pub(crate) texture_bytes: u64,
    /// The vertices of the placements that are no specks. It tells stands apart where few objects have LODs.
    pub(crate) near_vertices: usize,
    /// The greatest comes first.
    pub(crate) savings: Vec<LodSaving>,
}

/// The placements of one object that are drawn although they are specks.
#[derive(Debug, Clone, Serialize)]
pub(crate) struct LodSaving {
    #[serde(serialize_with = "file::serialize_path")]
    pub(crate) path: PathBuf,
    /// The distance from which it is a speck, in metres.
    pub(crate) beyond: f64,
    pub(crate) placements: usize,
    pub(crate) vertices: usize,
    pub(crate) draws: usize,
}

#[derive(Debug, Default)]
pub(super) struct LodCosts {
    /// For each LOD: the distances at which it is drawn, the vertices that it uses, and its draws.
    levels: Vec<(Range<f64>, usize, usize)>,
    /// The diagonal of the box around the object, in metres.
    size: f64,
}

impl LodCosts {
    pub(super) fn of(object: &Object) -> Self {
        let draws = Vec::from_iter(object.draws().filter(|draw| draw.kind() == DrawKind::Tris));
        let mut levels = Vec::new();
        let mut last_used_in = vec![usize::MAX; object.vertices().len()];
        for draws in draws.chunk_by(|a, b| a.lod() == b.lod()) {
            let lod = draws[0].lod();
            let mut vertices = 0;
            for &index in draws.iter().flat_map(|draw| draw.indices()) {
                vertices +=
                    usize::from(std::mem::replace(&mut last_used_in[index as usize], lod) != lod);
            }
            levels.push((
                object.lods().get(lod).map_or(0.0..f64::INFINITY, |lod| lod.near..lod.far),
                vertices,
                draws.len(),
            ));
        }
        let bounds = Bounds::around(object.vertices().iter().map(|vertex| vertex.position));
        Self { levels, size: bounds.map_or(0.0, |bounds| bounds.size().length().into()) }
    }

    /// The vertices and the draws.
    fn at(&self, distance: f64) -> (usize, usize) {
        let drawn = self.levels.iter().filter(|(range, ..)| range.contains(&distance));
        drawn.fold((0, 0), |sum, (_, vertices, draws)| (sum.0 + vertices, sum.1 + draws))
    }
}

impl Ranking {
    /// Adds what is seen from a stand, or from `LON,LAT` or `LON,LAT,HEIGHT`. Without one, it ranks the stands, and
    /// takes the first.
    pub(crate) fn look_from(
        &mut self,
        viewpoint: Option<&str>,
        measure: Measure,
    ) -> Result<(), Error> {
        let no_pack =
            || Error::usage("only a .dsf, or a pack that has one, can be seen from a point");
        let airport = self.airport.as_ref().ok_or_else(no_pack)?;
        let seats = match viewpoint {
            Some(name) => vec![airport.viewpoint(name)?],
            None => airport.seats(),
        };
        let mut sights = Vec::from_iter(seats.iter().map(|seat| self.sight_from(seat)));
        sights.sort_by_key(|sight| {
            let cost = match measure {
                Measure::Draws => sight.draws as u64,
                Measure::Textures => sight.texture_bytes,
                _ => sight.vertices as u64,
            };
            Reverse((cost, sight.near_vertices))
        });
        let mut first = sights
            .first()
            .cloned()
            .ok_or_else(|| Error::usage("this pack has no stands, so name a point"))?;
        first.savings.sort_by_key(|saving| {
            Reverse(if matches!(measure, Measure::Draws) { saving.draws } else { saving.vertices })
        });
        self.sight = Some(first);
        if viewpoint.is_none() {
            self.stands =
                sights.into_iter().map(|sight| Sight { savings: Vec::new(), ..sight }).collect();
        }
        Ok(())
    }

    fn sight_from(&self, seat: &Seat) -> Sight {
        let eye = DVec3::from(seat.position);
        let mut sight = Sight { from: seat.name.clone(), ..Sight::default() };
        let mut textures = HashSet::new();
        for cost in &self.objects {
            let beyond = (SPECK_DISTANCE * cost.lods.size).ceil();
            let mut saving =
                LodSaving { path: cost.path.clone(), beyond, placements: 0, vertices: 0, draws: 0 };
            let seen_before = sight.placements;
            for distance in cost.spots.iter().map(|spot| spot.position.distance(eye)) {
                let (vertices, draws @ 1..) = cost.lods.at(distance) else { continue };
                sight.placements += 1;
                sight.vertices += vertices;
                sight.draws += draws;
                if distance >= beyond {
                    saving.placements += 1;
                    saving.vertices += vertices;
                    saving.draws += draws;
                } else {
                    sight.near_vertices += vertices;
                }
            }
            if sight.placements > seen_before {
                textures.extend(&cost.textures);
            }
            if saving.placements > 0 {
                sight.savings.push(saving);
            }
        }
        sight.texture_bytes =
            textures.into_iter().map(|path| self.memory[path]).fold(0, u64::saturating_add);
        sight
    }
}
