//! How two `.dsf` files differ: the placements that were added, removed or moved.
//!
//! The order of a tile means nothing, and each export rounds places anew. So the placements of one name are paired, the
//! nearest first, and a pair that is nearer than a tile can tell is no change.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use glam::{DVec2, I64Vec2};

use super::{Difference, Kind, Options};
use crate::Error;
use crate::base::file;
use crate::base::text::{quote, rounded};
use crate::formats::scenery::LonLat;
use crate::formats::scenery::dsf::Tile;
use crate::scene::airport::{TangentPlane, turn};

/// In metres and in degrees. A tile may store places in coarser steps than this.
const ROUNDING: (f64, f64) = (0.08, 0.02);
/// The metres in a degree north and a degree east together, at most.
const DIAGONAL: f64 = 157_500.0;
/// In metres. What has come up farther away than this is another placement.
const FARTHEST_MOVE: f64 = 200.0;

/// An object, or a polygon with all its points and handles.
struct Outlined {
    place: LonLat,
    points: Vec<DVec2>,
    heading: f64,
    /// An object's elevation, or a polygon's parameter.
    setting: f64,
    is_object: bool,
}

pub(super) fn compare(paths: [&Path; 2], options: &Options) -> Result<Vec<Difference>, Error> {
    if file::have_same_bytes(paths[0], paths[1]) {
        return Ok(Vec::new());
    }
    let tiles = [Tile::open(paths[0])?, Tile::open(paths[1])?];
    let plane =
        TangentPlane::new(tiles[0].bounds().map_or(LonLat::ZERO, |[low, high]| low.midpoint(high)));
    let mut by_name = BTreeMap::<_, (&str, [Vec<Outlined>; 2])>::new();
    for (side, tile) in tiles.iter().enumerate() {
        for (name, placed) in everything(tile, &plane) {
            by_name.entry(super::lines::path_key(name)).or_insert((name, Default::default())).1
                [side]
                .push(placed);
        }
    }
    let mut messages = Vec::new();
    for (name, mut sides) in by_name.into_values() {
        let kind = usize::from(sides.iter().flatten().any(|placed| !placed.is_object));
        let step = tiles[0].steps[kind].max(tiles[1].steps[kind]) * DIAGONAL;
        let tolerance = ROUNDING.0.max(step).max(options.tolerance.into());
        let setting = setting_of(name);
        let change = |old: &Outlined, new: &Outlined| change(old, new, setting, tolerance);
        let name = quote(name);
        take_pairs(&mut sides, tolerance, |old, new| change(old, new).is_none());
        for [old, new] in take_pairs(&mut sides, FARTHEST_MOVE, |_, _| true) {
            messages.extend(
                change(&old, &new)
                    .map(|change| format!("{name} at {} {change}", old.whereabouts())),
            );
        }
        for (placements, fate) in sides.iter().zip(["removed", "added"]) {
            messages.extend(
                placements
                    .iter()
                    .map(|placed| format!("{name} was {fate} at {}", placed.whereabouts())),
            );
        }
    }
    let difference = |kind, message| Difference::new(kind, Default::default(), message);
    let mut differences =
        Vec::from_iter(messages.into_iter().map(|message| difference(Kind::Placement, message)));
    let [old, new] = tiles.each_ref().map(|tile| {
        let mut properties = Vec::from_iter(tile.properties.as_chunks::<2>().0);
        properties.retain(|[name, _]| name != "sim/creation_agent");
        properties.sort();
        properties
    });
    if old != new {
        differences.push(difference(
            Kind::Global,
            "its properties differ, such as its exclusion zones".into(),
        ));
    }
    if tiles.iter().any(|tile| tile.has_more) {
        differences.push(difference(
            Kind::Uncompared,
            "its terrain and its roads are not compared".into(),
        ));
    }
    Ok(differences)
}

fn everything<'a>(tile: &'a Tile, plane: &TangentPlane) -> Vec<(&'a str, Outlined)> {
    let mut all = Vec::new();
    for object in &tile.objects {
        let setting = object.elevation.metres();
        let place = object.place;
        let points = vec![plane.point(object.place)];
        all.push((
            &*tile.object_names[object.name],
            Outlined { place, points, heading: object.heading, setting, is_object: true },
        ));
    }
    for polygon in &tile.polygons {
        let nodes = polygon.windings.iter().flatten();
        let Some(first) = nodes.clone().next() else { continue };
        // A change of a hundredth of a texture counts as one of a metre.
        let points = nodes
            .flat_map(|node| {
                [plane.point(node.place), plane.point(node.handle), 100.0 * node.uvs[0]]
            })
            .collect();
        let outlined = Outlined {
            place: first.place,
            points,
            heading: 0.0,
            setting: polygon.parameter.into(),
            is_object: false,
        };
        all.push((&*tile.polygon_names[polygon.name], outlined));
    }
    all
}

impl Outlined {
    fn whereabouts(&self) -> String {
        format!("{:.6},{:.6}", self.place.x, self.place.y)
    }
}

/// What the [setting](Outlined::setting) of a placement of this file means.
fn setting_of(name: &str) -> &'static str {
    let meanings = [
        ("fac", "height"),
        ("str", "spacing"),
        ("pol", "texture heading"),
        ("obj", "elevation"),
        ("agp", "elevation"),
    ];
    let meaning =
        meanings.iter().find(|(extension, _)| file::has_extension(name.as_ref(), extension));
    meaning.map_or("parameter", |(_, meaning)| meaning)
}

/// In words.
fn change(old: &Outlined, new: &Outlined, setting: &str, tolerance: f64) -> Option<String> {
    let distance =
        old.points.iter().zip(&new.points).map(|(old, new)| old.distance(*new)).fold(0.0, f64::max);
    let turned = turn(old.heading, new.heading);
    let mut changes = Vec::new();
    if old.points.len() != new.points.len() {
        changes.push("has another outline".into());
    } else if distance > tolerance {
        changes.push(format!(
            "has moved by {}{} m",
            if old.is_object { "" } else { "up to " },
            rounded(distance, 2)
        ));
    }
    if turned.abs() > ROUNDING.1 {
        changes.push(format!("has turned by {}°", rounded(turned, 2)));
    }
    if (old.setting - new.setting).abs() > ROUNDING.0 {
        changes.push(format!(
            "has the {setting} {} in place of {}",
            rounded(new.setting, 2),
            rounded(old.setting, 2)
        ));
    }
    (!changes.is_empty()).then(|| changes.join(", and "))
}

/// Takes out of both sides the pairs that are within `reach` metres and `may_pair`, the nearest first.
fn take_pairs(
    sides: &mut [Vec<Outlined>; 2],
    reach: f64,
    may_pair: impl Fn(&Outlined, &Outlined) -> bool,
) -> Vec<[Outlined; 2]> {
    /// Among so many in one square, a placement looks for its partner.
    const MOST_TRIED: usize = 64;
    let square = |placed: &Outlined| (placed.points[0] / reach).floor().as_i64vec2();
    let mut squares = HashMap::<_, Vec<_>>::new();
    for (index, new) in sides[1].iter().enumerate() {
        squares.entry(square(new)).or_default().push(index);
    }
    let mut candidates = Vec::new();
    for (index, old) in sides[0].iter().enumerate() {
        let around = (0..9).filter_map(|step| {
            squares.get(&(square(old) + I64Vec2::new(step % 3 - 1, step / 3 - 1)))
        });
        for &other in around.flat_map(|indices| indices.iter().take(MOST_TRIED)) {
            let distance = old.points[0].distance(sides[1][other].points[0]);
            if distance <= reach && may_pair(old, &sides[1][other]) {
                candidates.push((distance, index, other));
            }
        }
    }
    candidates.sort_by(|a, b| a.0.total_cmp(&b.0));
    let [mut old, mut new] =
        std::mem::take(sides).map(|side| Vec::from_iter(side.into_iter().map(Some)));
    let mut pairs = Vec::new();
    for (_, index, other) in candidates {
        if old[index].is_some() && new[other].is_some() {
            pairs.extend(old[index].take().zip(new[other].take()).map(<[_; 2]>::from));
        }
    }
    *sides = [old, new].map(|side| side.into_iter().flatten().collect());
    pairs
}
