//! Reads a pack's files, and works out what is placed where.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use glam::DVec2;
use indexmap::IndexMap;

use super::outline::Polyline;
use super::{Airport, CopyId, GroundSpot, TangentPlane};
use crate::anim::Bounds;
use crate::base::file::slashed;
use crate::base::file::{self, has_any_extension, has_extension};
use crate::base::text::{listed, plural};
use crate::formats::scenery::LonLat;
use crate::formats::scenery::apt::{self, AptAirport};
use crate::formats::scenery::art::Art;
use crate::formats::scenery::dsf::{Elevation, Tile, TilePolygon};
use crate::formats::scenery::ground_traffic::{Car, GroundTraffic, Route};
use crate::project::assets::{PackAssets, pack_of, tiles_in};
use crate::project::plain;
use crate::{Error, Severity};

/// In metres from the origin. The Earth is too round for more.
pub(super) const FARTHEST: f64 = 250_000.0;
/// In degrees. An airport that is so near a tile may have scenery in it.
const NEAR_A_TILE: f64 = 0.1;
const MOST_PLACEMENTS: usize = 2_000_000;

#[derive(Debug)]
pub(crate) struct PlacedObject {
    /// As the first file to place it names it.
    pub(crate) name: String,
    /// It has none if it cannot be found.
    pub(crate) path: Option<PathBuf>,
    pub(crate) spots: Vec<GroundSpot>,
    /// Whether any of them is a vehicle's.
    pub(crate) is_driven: bool,
}

/// A `.pol`, `.lin`, `.fac`, `.str` or `.agp`, with all its uses.
#[derive(Debug)]
pub(crate) struct ArtFile {
    pub(crate) name: String,
    /// It has none if it cannot be found or read.
    pub(crate) art: Option<Art>,
    pub(crate) texture: Option<PathBuf>,
    pub(crate) polygons: Vec<TilePolygon>,
    /// Those of an `.agp`.
    pub(crate) spots: Vec<GroundSpot>,
    pub(crate) folder: PathBuf,
}

#[derive(Debug)]
pub(crate) struct PlacedRoute {
    pub(crate) route: Route,
    /// One lap, and the waypoint at each of its points.
    pub(crate) path: Polyline,
    pub(crate) waypoints: Vec<usize>,
    pub(crate) cars: Vec<(Car, CopyId)>,
}

struct AirportLayout {
    airport: Airport,
    assets: PackAssets,
    /// By their paths, or else their names, so that two names of one file are one object.
    objects: IndexMap<PathBuf, PlacedObject>,
    /// The places among the objects and among the art, by name. An object's is from a folder.
    object_names: HashMap<(PathBuf, String), usize>,
    art_names: HashMap<String, usize>,
    placements: usize,
}

impl Airport {
    /// Reads a tile, or all the tiles of a pack. It loads no object.
    pub(crate) fn open(
        path: &Path,
        origin: Option<[f64; 2]>,
        xplane: Option<PathBuf>,
    ) -> Result<(Self, Vec<PlacedObject>), Error> {
        let (root, tiles) = if path.is_dir() {
            (path.into(), tiles_in(path))
        } else {
            (pack_of(path), vec![path.into()])
        };
        if tiles.is_empty() {
            return Err(Error::usage(
                "this folder is no scenery pack: it has no `.dsf` in `Earth nav data`",
            )
            .in_file(path));
        }
        if origin.is_some_and(|[longitude, latitude]| {
            !(longitude.abs() <= 180.0 && latitude.abs() <= 90.0)
        }) {
            return Err(Error::usage(
                "the origin is a longitude within ±180, and then a latitude within ±90",
            ));
        }
        let mut layout = AirportLayout::new(PackAssets::new(&root, xplane));
        layout.add_apt(&tiles);
        let origin =
            match origin.map(LonLat::from).or_else(|| middle(layout.airport.apt.first()?.places()))
            {
                Some(origin) => origin,
                None => middle_of_tile(&Tile::open(&tiles[0])?),
            };
        layout.airport.plane = TangentPlane::new(origin);
        layout.add_all(&tiles).map_err(|error| error.in_file(path))?;
        let AirportLayout { mut airport, objects, .. } = layout;
        let objects = Vec::from_iter(objects.into_values());
        airport.extent = airport.measure(&objects);
        Ok((airport, objects))
    }

    fn measure(&self, objects: &[PlacedObject]) -> Option<Bounds> {
        let on_ground = |place| GroundSpot::at(self.plane.point(place), 0.0).position.as_vec3();
        let paved =
            Bounds::around(self.apt.iter().take(1).flat_map(AptAirport::places).map(on_ground));
        let spots =
            objects.iter().flat_map(|object| &object.spots).map(|spot| spot.position.as_vec3());
        let nodes = self
            .art
            .iter()
            .flat_map(|art| &art.polygons)
            .flat_map(|polygon| polygon.windings.iter().flatten());
        paved.or_else(|| Bounds::around(spots.chain(nodes.map(|node| on_ground(node.place)))))
    }
}

/// Of the box around some places. It may lie across the 180th meridian.
fn middle(mut places: impl Iterator<Item = LonLat>) -> Option<LonLat> {
    let first = places.next()?;
    let mut least = first;
    let mut most = first;
    for place in places {
        let place = place.with_x(first.x + super::turn(first.x, place.x));
        (least, most) = (least.min(place), most.max(place));
    }
    Some((least.midpoint(most) * 1e6).round() / 1e6)
}

fn middle_of_tile(tile: &Tile) -> LonLat {
    let nodes = tile.polygons.iter().flat_map(|polygon| polygon.windings.iter().flatten());
    let places = tile.objects.iter().map(|object| object.place).chain(nodes.map(|node| node.place));
    middle(places).or_else(|| middle(tile.bounds()?.into_iter())).unwrap_or_default()
}

/// Going by its name, or else by its properties.
fn centre_of(tile: &Path) -> Option<LonLat> {
    let by_bounds = || Some(Tile::open_if(tile, |_| false).ok()?.bounds()?[0]);
    Some(Tile::corner_of(tile).or_else(by_bounds)? + 0.5)
}

impl AirportLayout {
    fn new(assets: PackAssets) -> Self {
        let airport = Airport {
            root: assets.root.clone(),
            plane: TangentPlane::new(LonLat::ZERO),
            apt: Vec::new(),
            art: Vec::new(),
            routes: Vec::new(),
            sams: Vec::new(),
            jetways: Vec::new(),
            taken_stands: HashSet::new(),
            extent: None,
            paths: Vec::new(),
            doorless: Vec::new(),
            users_aircraft: None,
            problems: Vec::new(),
        };
        let (objects, object_names, art_names) = Default::default();
        Self { airport, assets, objects, object_names, art_names, placements: 0 }
    }

    /// The rest of the airport is still shown without a file that cannot be read.
    fn read_text(&mut self, path: PathBuf) -> Option<String> {
        let text = file::read_text(&path)
            .map_err(|error| self.airport.add_problem(Severity::Error, error));
        self.airport.paths.push(path);
        text.ok()
    }

    fn add_apt(&mut self, tiles: &[PathBuf]) {
        let text = self.assets.own("Earth nav data/apt.dat").and_then(|path| self.read_text(path));
        let centres = Vec::from_iter(tiles.iter().filter_map(|tile| centre_of(tile)));
        let is_near = |place: LonLat| {
            centres.iter().any(|centre| centre.abs_diff_eq(place, 0.5 + NEAR_A_TILE))
        };
        self.airport.apt = apt::read(&text.unwrap_or_default());
        self.airport.apt.retain(|airport| airport.places().next().is_some_and(is_near));
        self.airport.apt.sort_by_cached_key(|airport| Reverse(airport.places().count()));
    }

    fn add_all(&mut self, tiles: &[PathBuf]) -> Result<(), Error> {
        let plane = self.airport.plane;
        let is_near = |place| plane.distance(place) < FARTHEST;
        let (near, far): (Vec<_>, Vec<_>) =
            tiles.iter().partition(|tile| centre_of(tile).is_none_or(is_near));
        if !far.is_empty() {
            let names =
                listed(far.iter().map(|tile| tile.file_name().unwrap_or_default().display()));
            let cause = format!(
                "left out, as over 250 km from the origin: {}, {names}",
                plural(far.len(), "tile")
            );
            if near.is_empty() {
                return Err(Error::usage(format!("{cause}; the origin's longitude comes first")));
            }
            self.airport
                .add_problem(Severity::Warning, Error::invalid(cause).in_file(&self.assets.root));
        }
        self.airport.apt.retain(|airport| airport.places().take(1).all(is_near));
        for path in near {
            self.airport.paths.push(path.clone());
            self.add_tile(Tile::open(path)?)?;
        }
        let root = self.assets.root.clone();
        for (name, place) in
            Vec::from_iter(self.airport.apt.iter().flat_map(|airport| airport.fixtures.clone()))
        {
            if self.assets.locate(&root, name).is_some() {
                let object = self.object(&root, name);
                self.place(object, plane.spot(place, 0.0))?;
            }
        }
        if let Some(path) = self.assets.own("sam.xml") {
            self.airport.add_sam(path);
        }
        self.assets.own("GroundTraffic.txt").map_or(Ok(()), |path| self.add_traffic(&path))
    }

    /// Its place among the objects.
    fn object(&mut self, folder: &Path, name: &str) -> usize {
        let Self { assets, objects, object_names, .. } = self;
        *object_names.entry((folder.into(), name.into())).or_insert_with(|| {
            let path = assets.locate(folder, name);
            let entry =
                objects.entry(path.as_deref().map_or(name.into(), |path| {
                    plain(&std::path::absolute(path).unwrap_or_default())
                }));
            let index = entry.index();
            // What an `.agp` or a string names is called as the tile would call it.
            let from_root = entry
                .key()
                .strip_prefix(plain(&std::path::absolute(&assets.root).unwrap_or_default()));
            let from_root = from_root.ok().filter(|_| folder != assets.root);
            let name = from_root.map_or(name.into(), slashed);
            entry.or_insert(PlacedObject { name, path, spots: Vec::new(), is_driven: false });
            index
        })
    }

    fn place(&mut self, object: usize, spot: GroundSpot) -> Result<CopyId, Error> {
        self.placements += 1;
        if self.placements > MOST_PLACEMENTS {
            return Err(Error::invalid("it has over 2 million placements, which is the limit"));
        }
        let spots = &mut self.objects[object].spots;
        spots.push(spot);
        Ok(CopyId { member: object, copy: spots.len() - 1 })
    }

    /// Its place among the art.
    fn art(&mut self, name: &str) -> usize {
        if let Some(&known) = self.art_names.get(name) {
            return known;
        }
        let path = self.assets.locate(&self.assets.root, name);
        let folder = path.as_ref().map(|path| path.with_file_name("")).unwrap_or_default();
        let extension =
            Path::new(name).extension().unwrap_or_default().to_string_lossy().to_lowercase();
        let art =
            path.and_then(|path| self.read_text(path)).map(|text| Art::read(&text, &extension));
        let texture =
            art.as_ref().and_then(|art| self.assets.finder.texture(&folder, art.texture.as_ref()?));
        let (texture, (polygons, spots)) = (texture.map(|found| found.path), Default::default());
        self.art_names.insert(name.into(), self.airport.art.len());
        self.airport.art.push(ArtFile { name: name.into(), art, texture, polygons, spots, folder });
        self.airport.art.len() - 1
    }

    /// Places one part of a string or of an `.agp`.
    fn place_part(&mut self, art: usize, number: usize, spot: GroundSpot) -> Result<(), Error> {
        let ArtFile { art: Some(art), folder, .. } = &self.airport.art[art] else { return Ok(()) };
        let part = art.parts[number % art.parts.len()];
        let object = self.object(&folder.clone(), &art.objects[part.object].clone());
        self.place(object, spot.beside(part.offset, part.height, part.heading)).map(drop)
    }

    fn parts_of(&self, art: usize) -> Option<usize> {
        Some(self.airport.art[art].art.as_ref()?.parts.len())
    }

    fn add_tile(&mut self, tile: Tile) -> Result<(), Error> {
        let root = self.assets.root.clone();
        let mut known = vec![None; tile.object_names.len()];
        let ground = self.airport.apt.first().map(|airport| airport.elevation);
        for placed in tile.objects {
            let name = &tile.object_names[placed.name];
            let mut spot = self.airport.plane.spot(placed.place, placed.heading);
            spot.position.y = match placed.elevation {
                Elevation::AboveGround(metres) => metres,
                Elevation::AboveSea(metres) => ground.map_or(0.0, |ground| metres - ground),
            };
            let art = has_extension(name.as_ref(), "agp").then(|| self.art(name));
            if let Some((art, parts)) = art.and_then(|art| Some((art, self.parts_of(art)?))) {
                self.airport.art[art].spots.push(spot);
                (0..parts).try_for_each(|number| self.place_part(art, number, spot))?;
                continue;
            }
            let object = *known[placed.name].get_or_insert_with(|| self.object(&root, name));
            self.place(object, spot)?;
        }
        for polygon in tile.polygons {
            let name = &tile.polygon_names[polygon.name];
            if !has_any_extension(name.as_ref(), &["pol", "lin", "fac", "str"]) {
                continue;
            }
            let art = self.art(name);
            if has_extension(name.as_ref(), "str") && self.parts_of(art) > Some(0) {
                self.add_string(art, &polygon)?;
            }
            self.airport.art[art].polygons.push(polygon);
        }
        Ok(())
    }

    /// Its first object is half a spacing from its start.
    fn add_string(&mut self, art: usize, polygon: &TilePolygon) -> Result<(), Error> {
        let spacing = f64::from(polygon.parameter.max(1));
        for nodes in polygon.windings.iter().filter(|nodes| !nodes.is_empty()) {
            let points = self.airport.plane.flatten(nodes, false);
            let path = Polyline::new(points.iter().map(|point| point.position).collect());
            for number in 0..(path.length() / spacing).round() as usize {
                let distance = (number as f64 + 0.5) * spacing;
                self.place_part(art, number, path.spot(path.leg_at(distance), distance))?;
            }
        }
        Ok(())
    }

    fn add_traffic(&mut self, path: &Path) -> Result<(), Error> {
        let traffic = GroundTraffic::read(&self.read_text(path.into()).unwrap_or_default());
        if let Some(((line, _), cause)) = traffic.mistakes.first() {
            let error =
                Error::invalid(format!("{cause}, so nothing drives")).at_line(*line).in_file(path);
            self.airport.add_problem(Severity::Error, error);
            return Ok(());
        }
        let plane = self.airport.plane;
        let root = self.assets.root.clone();
        for route in traffic
            .routes
            .into_iter()
            .filter(|route| plane.distance(route.waypoints[0].place) < FARTHEST)
        {
            let mut waypoints = Vec::from_iter(0..route.waypoints.len());
            match route.spacing {
                Some(_) => {}
                None if route.reverses => waypoints.extend((0..route.waypoints.len() - 1).rev()),
                None => waypoints.push(0),
            }
            let points: Vec<DVec2> =
                waypoints.iter().map(|&index| plane.point(route.waypoints[index].place)).collect();
            let path = Polyline::new(points);
            let count = route
                .spacing
                .map_or(route.cars.len(), |spacing| (path.length() / spacing).ceil() as usize);
            let mut cars = Vec::new();
            for (number, car) in route.cars.iter().cycle().take(count).enumerate() {
                let lag = if route.spacing.is_some() {
                    path.length() * number as f64 / count as f64
                } else {
                    car.lag
                };
                let object = self.object(&root, &car.object);
                self.objects[object].is_driven = true;
                cars.push((Car { lag, ..car.clone() }, self.place(object, path.spot(0, 0.0))?));
            }
            self.airport.routes.push(PlacedRoute { route, path, waypoints, cars });
        }
        Ok(())
    }
}
