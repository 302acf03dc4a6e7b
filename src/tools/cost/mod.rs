//! What objects cost X-Plane to load and to draw.

mod sight;

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use indexmap::{IndexMap, IndexSet};
use rayon::iter::Either;
use rayon::prelude::*;
use serde::Serialize;

use self::sight::LodCosts;
pub(crate) use self::sight::Sight;
use crate::base::file::{self, has_extension};
use crate::base::finder::Finder;
use crate::base::text::{byte_size, plural};
use crate::formats::link::FileLink;
use crate::formats::texture_header::TextureHeader;
use crate::obj8::{DrawKind, Settings};
use crate::project::assets::tiles_in;
use crate::project::{Project, Walk, XPlane, instancing, load_object, plain};
use crate::scene::AirportOptions;
use crate::scene::airport::{Airport, GroundSpot};
use crate::{Error, ErrorKind, Object, Severity};

/// What an object costs X-Plane, as far as its own file decides that.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Figures {
    /// The rows of its vertex table.
    pub vertices: usize,
    /// In all LODs together.
    pub triangles: usize,
    /// In all LODs together.
    pub draws: usize,
    /// Its translations and rotations.
    pub transforms: usize,
    pub(crate) lods: usize,
    /// The size of its file.
    pub file_bytes: u64,
    /// Whether X-Plane can draw many copies of it at once.
    pub instanced: bool,
    /// What keeps it from being instanced.
    pub(crate) obstacles: Vec<&'static str>,
}

#[derive(Debug, Serialize)]
pub(crate) struct Cost {
    #[serde(serialize_with = "file::serialize_path")]
    pub(crate) path: PathBuf,
    #[serde(flatten)]
    pub(crate) figures: Figures,
    /// On the graphics card. A texture that objects share counts for each of them.
    pub(crate) texture_bytes: u64,
    /// How many of the textures that it names are not found.
    #[serde(skip)]
    pub(crate) missing_textures: usize,
    #[serde(skip)]
    textures: IndexSet<PathBuf>,
    /// How often an airport places it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) placements: Option<usize>,
    #[serde(skip)]
    spots: Vec<GroundSpot>,
    #[serde(skip)]
    lods: LodCosts,
}

/// The totals of an airport, in which each object counts once for each placement.
#[derive(Debug, Serialize)]
pub(crate) struct PlacedCost {
    placements: usize,
    vertices: usize,
    draws: usize,
    /// Of its draped polygons, lines and facades.
    ground_texture_bytes: u64,
    /// The objects that cannot be found, each with its placements.
    not_found: IndexMap<String, usize>,
}

#[derive(Debug, Serialize)]
pub(crate) struct Ranking {
    pub(crate) objects: Vec<Cost>,
    /// Here each texture counts once.
    pub(crate) textures: usize,
    pub(crate) texture_bytes: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) placed: Option<PlacedCost>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) sight: Option<Sight>,
    /// The costliest comes first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) stands: Vec<Sight>,
    #[serde(skip)]
    airport: Option<Airport>,
    /// The memory of each texture.
    #[serde(skip)]
    memory: HashMap<PathBuf, u64>,
    #[serde(skip)]
    pub(crate) errors: Vec<Error>,
    #[serde(skip)]
    pub(crate) warnings: Vec<Error>,
}

/// What objects are ranked by. The most costly comes first.
#[derive(Debug, Clone, Copy, Default)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub(crate) enum Measure {
    #[default]
    Vertices,
    Draws,
    /// Texture memory
    Textures,
    /// The fewest LODs first
    Lods,
    /// Those that cannot be instanced first
    Instancing,
}

impl Figures {
    pub(crate) fn of(object: &Object, file_bytes: u64, xplane: &XPlane) -> Self {
        let mut obstacles: Vec<_> = instancing::obstacles(object, xplane).into_keys().collect();
        obstacles.extend(object.has_errors().then_some("errors in its lines"));
        let of_kind = |kind| object.draws().filter(move |draw| draw.kind() == kind);
        Self {
            vertices: object.vertices().len(),
            triangles: of_kind(DrawKind::Tris).map(|draw| draw.indices().len() / 3).sum(),
            draws: of_kind(DrawKind::Tris).count() + of_kind(DrawKind::Lines).count(),
            transforms: object.animations().filter(|animation| !animation.is_switch()).count(),
            lods: object.lods().len(),
            file_bytes,
            instanced: obstacles.is_empty(),
            obstacles,
        }
    }
}

/// Two paths of one file give the same.
fn identity(path: &Path) -> PathBuf {
    plain(&std::path::absolute(path).unwrap_or(path.into()))
}

impl Cost {
    /// It does not know yet how often it is placed.
    pub(crate) fn of(path: &Path, object: &Object, xplane: &XPlane, finder: &Finder) -> Self {
        let links =
            FileLink::in_statements(object.globals()).into_iter().filter(FileLink::is_texture);
        let found = Vec::from_iter(
            links.map(|link| finder.texture(path.parent().unwrap_or(path), &link.written)),
        );
        let textures =
            IndexSet::<_>::from_iter(found.iter().flatten().map(|found| identity(&found.path)));
        Self {
            path: path.strip_prefix(".").unwrap_or(path).into(),
            figures: Figures::of(object, file::size(path).unwrap_or(0), xplane),
            texture_bytes: textures
                .iter()
                .map(|path| TextureHeader::read(path).memory)
                .fold(0, u64::saturating_add),
            missing_textures: found.iter().filter(|found| found.is_none()).count(),
            textures,
            placements: None,
            spots: Vec::new(),
            lods: LodCosts::default(),
        }
    }

    /// Outside an airport each object counts once.
    pub(crate) fn times(&self) -> usize {
        self.placements.unwrap_or(1)
    }

    fn rank(&self, measure: Measure) -> impl Ord + use<> {
        let first = match measure {
            Measure::Vertices => 0,
            Measure::Draws => (self.figures.draws * self.times()) as u64,
            Measure::Textures => self.texture_bytes,
            Measure::Lods => u64::MAX - self.figures.lods as u64,
            Measure::Instancing => u64::from(!self.figures.instanced),
        };
        std::cmp::Reverse((
            self.times() > 0,
            first,
            self.figures.vertices * self.times(),
            self.figures.vertices,
        ))
    }
}

impl Ranking {
    /// Of the objects in a folder that its project does not exclude, and of those that a pack or a tile places.
    pub(crate) fn new(
        path: &Path,
        settings: &Settings,
        options: &AirportOptions,
        measure: Measure,
    ) -> Result<Self, Error> {
        let project = Project::of(path, options.xplane.as_deref())?;
        let lists = project.lists()?;
        let mut files = IndexMap::new();
        if path.is_dir() {
            let walk = Walk { excludes: project.excludes, ..Walk::default() };
            let found = walk.files(path, |path| has_extension(path, "obj"))?;
            files.extend(found.into_iter().map(|path| (identity(&path), (path, Vec::new()))));
        }
        let is_airport = !path.is_dir() || !tiles_in(path).is_empty();
        let (airport, placed) = is_airport
            .then(|| Airport::open(path, options.origin, project.xplane))
            .transpose()?
            .unzip();
        let mut not_found = IndexMap::new();
        for object in placed.unwrap_or_default() {
            match object.path {
                Some(path) => {
                    files.entry(identity(&path)).or_insert((path, Vec::new())).1 = object.spots
                }
                None => _ = not_found.insert(object.name, object.spots.len()),
            }
        }
        let finder = Finder::default();
        let costs = Vec::from_iter(files.into_values()).into_par_iter().with_max_len(1).map(
            |(path, spots)| {
                file::size(&path)?;
                let object = load_object(&path, settings)?;
                let lods =
                    if spots.is_empty() { LodCosts::default() } else { LodCosts::of(&object) };
                let placements = is_airport.then_some(spots.len());
                Ok(Cost {
                    placements,
                    spots,
                    lods,
                    ..Cost::of(&path, &object, &lists.xplane, &finder)
                })
            },
        );
        let (mut objects, mut errors): (Vec<Cost>, Vec<Error>) =
            costs.partition_map(|cost: Result<_, _>| cost.map_or_else(Either::Right, Either::Left));
        errors.retain(|error| error.kind() != ErrorKind::Foreign);
        objects.sort_by_key(|cost| cost.rank(measure));

        let textures = IndexSet::<_>::from_iter(objects.iter().flat_map(|cost| &cost.textures));
        let memory = HashMap::<_, _>::from_iter(
            textures.into_iter().map(|path| (path.clone(), TextureHeader::read(path).memory)),
        );
        let mut warnings = Vec::new();
        for problem in airport.iter().flat_map(|airport| &airport.problems) {
            if problem.severity == Severity::Error { &mut errors } else { &mut warnings }
                .push(problem.error.clone());
        }
        Ok(Self {
            textures: memory.len(),
            texture_bytes: memory.values().copied().fold(0, u64::saturating_add),
            placed: airport.as_ref().map(|airport| PlacedCost::new(airport, &objects, not_found)),
            sight: None,
            stands: Vec::new(),
            objects,
            airport,
            memory,
            errors,
            warnings,
        })
    }

    /// One sentence on all of them.
    pub(crate) fn totals(&self) -> String {
        let sum = |figure: fn(&Figures) -> usize| {
            self.objects.iter().map(|cost| figure(&cost.figures)).sum::<usize>()
        };
        format!(
            "{} with {} vertices and {}; {} can be instanced. {} with {} of memory.",
            plural(self.objects.len(), "object"),
            sum(|figures| figures.vertices),
            plural(sum(|figures| figures.draws), "draw"),
            sum(|figures| figures.instanced.into()),
            plural(self.textures, "texture"),
            byte_size(self.texture_bytes),
        )
    }
}

impl PlacedCost {
    fn new(airport: &Airport, objects: &[Cost], not_found: IndexMap<String, usize>) -> Self {
        let sum = |figure: fn(&Figures) -> usize| {
            objects.iter().map(|cost| cost.times() * figure(&cost.figures)).sum()
        };
        let ground = IndexSet::<_>::from_iter(
            airport.art.iter().filter_map(|art| art.texture.as_deref().map(identity)),
        );
        Self {
            placements: sum(|_| 1) + not_found.values().sum::<usize>(),
            vertices: sum(|figures| figures.vertices),
            draws: sum(|figures| figures.draws),
            ground_texture_bytes: ground
                .iter()
                .map(|path| TextureHeader::read(path).memory)
                .fold(0, u64::saturating_add),
            not_found,
        }
    }
}

impl std::fmt::Display for PlacedCost {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let placements = plural(self.placements, "placement");
        let draws = plural(self.draws, "draw");
        let ground = byte_size(self.ground_texture_bytes);
        write!(
            f,
            "As placed: {placements} with {} vertices and {draws}. The ground has {ground} of textures.",
            self.vertices
        )?;
        if self.not_found.is_empty() {
            return Ok(());
        }
        let placements = plural(self.not_found.values().sum(), "placement");
        let objects = plural(self.not_found.len(), "object");
        write!(f, " That leaves out the cost of {placements} of {objects} that cannot be found.")
    }
}
