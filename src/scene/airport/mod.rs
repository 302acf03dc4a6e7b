//! A tile or a pack as a scene.
//!
//! Each distinct object is one member of the scene, and its placements are the instances of that. `layout`
//! reads the pack's files, and finds what is placed where. `jetway` and `parking` work out what docks to what.

mod jetway;
mod layout;
mod outline;
mod parking;
mod placement;
mod plane;

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use glam::{DVec2, DVec3, Mat4};
use rayon::prelude::*;

pub(crate) use self::jetway::Jetway;
pub(crate) use self::layout::{ArtFile, PlacedObject, PlacedRoute};
pub(crate) use self::outline::OutlinePoint;
pub use self::placement::Placement;
pub(crate) use self::plane::{GroundSpot, TangentPlane, turn};
use super::{Copies, Member, Problem, Scene};
use crate::anim::Bounds;
use crate::base::text::{listed, plural, quote};
use crate::base::{file, spelling};
use crate::formats::acf::Seat;
use crate::formats::sam::{self, Sam};
use crate::formats::scenery::LonLat;
use crate::formats::scenery::apt::{AptAirport, Stand};
use crate::obj8::Settings;
use crate::project::{Parking, Project, Roots, load_object};
use crate::rig::Prop;
use crate::{Error, Object, Severity};

/// Above the ground, in metres: about that of an airliner's pilots.
const EYE_HEIGHT: f64 = 4.0;

/// How a tile or a pack becomes a [`Scene`]. Each field is a flag of the commands.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct AirportOptions {
    /// The longitude and the latitude at which X and Z are 0. The default is the middle of the airport.
    pub origin: Option<[f64; 2]>,
    /// The X-Plane folder, whose libraries supply objects.
    pub xplane: Option<PathBuf>,
    /// The aircraft to park, after those of the project's `objanim.toml`.
    pub park: Vec<Parking>,
}

/// All of a pack's scenery but its objects.
#[derive(Debug)]
pub(crate) struct Airport {
    /// The pack's folder.
    pub(crate) root: PathBuf,
    pub(crate) plane: TangentPlane,
    /// The airports of its `apt.dat` that lie in or near its tiles. The one with the most points is the first.
    pub(crate) apt: Vec<AptAirport>,
    pub(crate) art: Vec<ArtFile>,
    pub(crate) routes: Vec<PlacedRoute>,
    /// The pack's own `sam.xml` comes first, and then those of the libraries that its objects are from.
    pub(crate) sams: Vec<(PathBuf, Sam)>,
    pub(crate) jetways: Vec<Jetway>,
    /// The places among the stands of those that have an aircraft.
    taken_stands: HashSet<usize>,
    /// The first aircraft to be parked, and its first stand.
    pub(crate) users_aircraft: Option<(PathBuf, GroundSpot)>,
    /// The parked aircraft that have no boarding door, though there are jetways.
    pub(crate) doorless: Vec<PathBuf>,
    /// The box around its runways and stands, or else around its placements.
    pub(crate) extent: Option<Bounds>,
    /// Every file that was read.
    pub(crate) paths: Vec<PathBuf>,
    pub(crate) problems: Vec<Problem>,
}

/// One placement: a member of the scene, and one of its copies.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct CopyId {
    pub(crate) member: usize,
    pub(crate) copy: usize,
}

impl Airport {
    pub(crate) fn stands(&self) -> impl Iterator<Item = &Stand> + Clone {
        self.apt.iter().flat_map(|airport| &airport.stands)
    }

    pub(crate) fn stand_spots(&self) -> impl Iterator<Item = GroundSpot> {
        self.stands().map(|stand| self.plane.spot(stand.place, stand.heading))
    }

    /// The first of this name, since `apt.dat` allows several.
    fn stand_named(&self, name: &str) -> Result<usize, Error> {
        let names = self.stands().map(|stand| stand.name.as_str());
        names
            .clone()
            .position(|own| own == name)
            .map_or_else(|| spelling::find("stand", name, names), Ok)
    }

    /// A view from each stand. One that has an aircraft is seen from above its left side, where its jetway is.
    pub(crate) fn seats(&self) -> Vec<Seat> {
        let mut seats = Vec::new();
        for (number, (stand, spot)) in self.stands().zip(self.stand_spots()).enumerate() {
            let (eye, pitch) = match self.taken_stands.contains(&number) {
                true => (spot.beside(DVec2::new(-22.0, -14.0), 3.0 * EYE_HEIGHT, 45.0), -20.0),
                false => (spot.beside(DVec2::ZERO, EYE_HEIGHT, 0.0), 0.0),
            };
            let name = stand.name.clone();
            let position = eye.position.into();
            seats.push(Seat { name, position, heading: eye.heading, pitch });
        }
        seats
    }

    /// The view from a stand, or from `LON,LAT` or `LON,LAT,HEIGHT` towards the north.
    pub(crate) fn viewpoint(&self, name: &str) -> Result<Seat, Error> {
        let numbers = crate::base::text::numbers(name)
            .filter(|numbers| numbers.iter().all(|number| number.abs() < 1e6));
        let (place, height) = match numbers.as_deref() {
            Some(&[longitude, latitude]) => (LonLat::new(longitude, latitude), EYE_HEIGHT),
            Some(&[longitude, latitude, height]) => (LonLat::new(longitude, latitude), height),
            _ => {
                return Ok(self
                    .seats()
                    .swap_remove(self.stand_named(name).map_err(Error::into_usage)?));
            }
        };
        if self.plane.distance(place) > layout::FARTHEST {
            return Err(Error::usage(format!(
                "{} is far from this scenery; the longitude comes first",
                quote(name)
            )));
        }
        let GroundSpot { position, heading } = self.plane.spot(place, 0.0);
        let position = (position + DVec3::Y * height).into();
        Ok(Seat { name: name.into(), position, heading, pitch: 0.0 })
    }

    fn add_problem(&mut self, severity: Severity, error: Error) {
        self.problems.push(Problem { severity, error });
    }

    /// A `sam.xml` that cannot be read only keeps its animations from playing.
    fn add_sam(&mut self, path: PathBuf) {
        if self.sams.iter().any(|(known, _)| file::is_same(known, &path)) {
            return;
        }
        let sam = sam::read(&path).map_err(|error| self.add_problem(Severity::Warning, error));
        self.paths.push(path.clone());
        self.sams.push((path, sam.unwrap_or_default()));
    }

    fn add_libraries_sams(&mut self, members: &[Member]) {
        let mut roots = Roots::default();
        let reads_sam = |member: &&Member| {
            member.object().references().any(|used| used.name.starts_with("sam/"))
        };
        for member in members.iter().filter(reads_sam) {
            let Some(root) =
                file::in_real_folder(member.path()).parent().and_then(|folder| roots.of(folder))
            else {
                continue;
            };
            for path in ["sam.xml", "libraryjetways.xml"].map(|name| root.join(name)) {
                if path.is_file() {
                    self.add_sam(path);
                }
            }
        }
    }
}

impl Scene {
    /// Whether a path is taken for a tile or a pack.
    pub(crate) fn is_airport(path: &Path) -> bool {
        file::has_extension(path, "dsf") || path.is_dir()
    }

    /// The scene is still empty. An object that is missing or unreadable becomes a box.
    pub(super) fn add_airport(
        &mut self,
        settings: &Settings,
        options: &AirportOptions,
    ) -> Result<(), Error> {
        let project = Project::of(&self.path, options.xplane.as_deref())?;
        let (mut airport, objects) = Airport::open(&self.path, options.origin, project.xplane)?;
        let mut parkings = [project.park, options.park.clone()].concat();
        airport.paths.extend(parkings.iter().map(|parking| parking.aircraft.clone()));
        self.place_character(&airport, &mut parkings, settings)?;
        let load =
            |placed: &PlacedObject| placed.path.as_ref().map(|path| load_object(path, settings));
        let loaded: Vec<_> = objects.par_iter().with_max_len(1).map(load).collect();
        let marked_box = Arc::new(Object::parse(include_str!("missing.obj"))?);
        let mut missing = Vec::new();
        let mut boxes = 0;
        for (PlacedObject { name, path, spots, is_driven }, loaded) in
            objects.into_iter().zip(loaded)
        {
            let object = loaded.and_then(|loaded| {
                loaded.map_err(|error| airport.add_problem(Severity::Error, error)).ok()
            });
            if path.is_none() {
                missing.push(quote(&name));
                boxes += spots.len();
            }
            let copies =
                Copies { spots, is_driven, is_missing: object.is_none(), ..Copies::default() };
            let prop = Prop {
                path: path.unwrap_or_else(|| file::below(&airport.root, &name)),
                label: Some(name),
                object: object.map_or_else(|| Arc::clone(&marked_box), Arc::new),
                placement: Mat4::IDENTITY,
                joint: None,
            };
            self.members.push(Member::placed(prop, None, copies, &mut self.registry));
        }
        if !missing.is_empty() {
            let cause = format!(
                "cannot find {}, so boxes stand for {}; --xplane gives the libraries: {}",
                plural(missing.len(), "object"),
                plural(boxes, "placement"),
                listed(missing.iter())
            );
            airport.add_problem(Severity::Warning, Error::invalid(cause).in_file(&self.path));
        }
        let lost = Vec::from_iter(
            airport.art.iter().filter(|file| file.art.is_none()).map(|file| quote(&file.name)),
        );
        if !lost.is_empty() {
            let cause = format!(
                "cannot find {} of the ground or of facades, so those are drawn faintly: {}",
                plural(lost.len(), "file"),
                listed(lost.iter())
            );
            airport.add_problem(Severity::Warning, Error::invalid(cause).in_file(&self.path));
        }
        airport.add_libraries_sams(&self.members);
        airport.add_jetways(&self.members);
        self.park(&mut airport, &parkings, settings)?;
        self.problems.append(&mut airport.problems);
        self.airport = Some(airport.into());
        self.update_members();
        Ok(())
    }

    pub(crate) fn airport(&self) -> Option<&Arc<Airport>> {
        self.airport.as_ref()
    }

    pub(crate) fn has_parked_aircraft(&self) -> bool {
        self.airport().is_some_and(|airport| !airport.taken_stands.is_empty())
    }

    /// Where a picture can be taken from: an aircraft's seats, or an airport's stands.
    pub(crate) fn seats(&self) -> Vec<Seat> {
        match (self.airport(), self.aircraft()) {
            (Some(airport), _) => airport.seats(),
            (_, aircraft) => aircraft.map(|aircraft| aircraft.seats()).unwrap_or_default(),
        }
    }
}
