//! Whatever a path names, loaded and evaluated alike for every command.

mod aircraft;
pub(crate) mod airport;
mod change;
mod character;
mod control;
mod diagnostics;
mod instance;
mod member;
mod motion;
pub(crate) mod panel;
mod parts;
mod pose_diff;
mod reload;
mod summary;
pub(crate) mod values;

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use glam::Mat4;

use self::airport::{Airport, CopyId};
pub use self::airport::{AirportOptions, Placement};
pub(crate) use self::change::ChangedPart;
pub(crate) use self::character::{CharacterSummary, LayerState, PosedJoint, Share, Skinned};
pub use self::control::Control;
use self::control::Controls;
pub(crate) use self::control::Label;
pub(crate) use self::diagnostics::Diagnostic;
use self::member::Copies;
pub use self::member::Member;
pub(crate) use self::motion::{MotionLog, PartTravel};
use self::panel::{Displays, Panel};
pub(crate) use self::parts::{KeyedPart, MovedPart, Parts};
pub(crate) use self::pose_diff::PoseDiff;
pub(crate) use self::summary::{Corners, InstrumentSummary, ObjectSummary, PartSummary, Placed};
use crate::anim::{Bounds, Part, PosedDraw, Selector};
use crate::base::file;
use crate::formats::acf::{Aircraft, Attachment, Specification};
use crate::formats::gltf;
use crate::obj8::{Draw, Settings};
use crate::rig::{Prop, Rig};
use crate::skeleton::Cycle;
use crate::{Error, Object, Registry, Severity};

/// The objects and the character that a path names, with the registry that drives them.
#[derive(Debug, Clone)]
pub struct Scene {
    path: PathBuf,
    pub(crate) registry: Registry,
    members: Vec<Member>,
    /// How many of the last of those are a plugin's instances.
    instances: usize,
    rig: Option<Rig>,
    /// The first, if several were joined.
    aircraft: Option<Aircraft>,
    airport: Option<Arc<Airport>>,
    /// The placement whose own values the registry shows.
    pub(crate) focus: Option<CopyId>,
    pub(crate) specification: Arc<Specification>,
    problems: Vec<Problem>,
    /// Why the aircraft's cockpit is not among its objects, if it should be.
    pub(crate) lost_cockpit: Option<Error>,
    /// It has been updated or played since it was loaded.
    pub(crate) is_posed: bool,
    /// They are listed on first need.
    controls: Arc<OnceLock<Controls>>,
    panel: Arc<OnceLock<Panel>>,
    /// What the scripts last drew on the panel and in their windows.
    pub(crate) script_drawing: Arc<Displays>,
}

/// Something of a [`Scene`] that could not be loaded, or only roughly.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Problem {
    /// An error if something is missing from the scene.
    pub severity: Severity,
    /// What it is, and where.
    pub error: Error,
}

impl Scene {
    /// Loads an object, an aircraft's `.acf` with every object that it attaches, a glTF model, a rig, a `.dsf` or a
    /// scenery pack. Objects are evaluated with every dataref at 0, and a character is in its rest pose.
    pub fn open(path: impl AsRef<Path>, settings: &Settings) -> Result<Self, Error> {
        Self::open_with(path, settings, &AirportOptions::default())
    }

    /// The same, with options for a `.dsf` or a pack.
    pub fn open_with(
        path: impl AsRef<Path>,
        settings: &Settings,
        options: &AirportOptions,
    ) -> Result<Self, Error> {
        let path = path.as_ref();
        let mut scene = Self::empty(path);
        if Self::is_airport(path) {
            scene.add_airport(settings, options)?;
        } else if options.origin.is_some() || !options.park.is_empty() {
            return Err(Error::usage("only a .dsf or a pack has an origin, and stands to park at")
                .in_file(path));
        } else {
            scene.join(path, settings)?;
        }
        Ok(scene)
    }

    fn empty(path: &Path) -> Self {
        Self {
            path: path.into(),
            registry: Registry::new(),
            members: Vec::new(),
            instances: 0,
            rig: None,
            aircraft: None,
            airport: None,
            focus: None,
            specification: Arc::default(),
            problems: Vec::new(),
            lost_cockpit: None,
            is_posed: false,
            controls: Arc::default(),
            panel: Arc::default(),
            script_drawing: Arc::default(),
        }
    }

    /// Whether a path is taken for a model or a rig.
    pub(crate) fn is_character(path: &Path) -> bool {
        gltf::is_model(path) || file::has_extension(path, "toml")
    }

    /// Loads several paths into one scene, in which each object is labelled with its path.
    pub(crate) fn open_all(
        first: &Path,
        others: &[PathBuf],
        settings: &Settings,
        options: &AirportOptions,
    ) -> Result<Self, Error> {
        let mut scene = Self::open_with(first, settings, options)?;
        for path in others {
            scene.join(path, settings)?;
        }
        if !others.is_empty() {
            for member in &mut scene.members {
                let path = member.path().display().to_string();
                member.label.get_or_insert(path);
            }
        }
        Ok(scene)
    }

    /// Adds what another path names. There is room for one character.
    pub(crate) fn join(&mut self, path: &Path, settings: &Settings) -> Result<(), Error> {
        if self.airport.is_some() || file::has_extension(path, "dsf") {
            return Err(Error::usage(
                "an airport is shown by itself, with the aircraft that are parked in it",
            )
            .in_file(path));
        } else if file::has_extension(path, "acf") {
            self.add_aircraft(path, settings)?;
        } else if !Self::is_character(path) {
            self.add(path, Arc::new(crate::project::load_object(path, settings)?), None);
        } else if self.rig.is_some() {
            return Err(
                Error::invalid("only one model or rig can be shown at a time").in_file(path)
            );
        } else {
            let rig = Rig::open(path, settings, &mut self.registry)?;
            self.add_rig(rig);
        }
        Ok(())
    }

    fn add(&mut self, path: &Path, object: Arc<Object>, attachment: Option<Attachment>) {
        let placement = attachment.as_ref().map_or(Mat4::IDENTITY, Attachment::placement);
        let prop = Prop {
            path: path.into(),
            label: attachment.as_ref().map(|attachment| attachment.file.clone()),
            object,
            placement,
            joint: None,
        };
        self.members.push(Member::new(prop, attachment, &mut self.registry));
    }

    fn add_rig(&mut self, rig: Rig) {
        let props = rig.props.iter().cloned();
        // They come first, so that a model that is an object is member 0.
        self.members.splice(..0, props.map(|prop| Member::new(prop, None, &mut self.registry)));
        for error in rig.skeletons().filter_map(|(_, rig)| rig.model()?.warning()) {
            self.problems.push(Problem { severity: Severity::Warning, error });
        }
        self.rig = Some(rig);
        self.update_members();
    }

    /// What could not be loaded, or only roughly. The faults of each object are in that object.
    pub fn problems(&self) -> &[Problem] {
        &self.problems
    }

    /// The file that it was opened from.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// That of its aircraft or its pack.
    pub(crate) fn folder(&self) -> Option<PathBuf> {
        let pack = self.airport.as_ref().map(|airport| airport.root.as_path());
        pack.or(self.aircraft.as_ref().map(Aircraft::folder)).map(PathBuf::from)
    }

    /// The `.acf` that plugins take for the user's.
    pub(crate) fn users_aircraft(&self) -> Option<&Path> {
        let parked = self.airport.as_ref().and_then(|airport| airport.users_aircraft.as_ref());
        parked
            .map(|(path, _)| path)
            .or(self.aircraft.as_ref().map(|aircraft| &aircraft.path))
            .map(PathBuf::as_path)
    }

    /// Every file that it was loaded from.
    pub(crate) fn paths(&self) -> impl Iterator<Item = &Path> {
        let model = self.models().flat_map(|model| &model.paths);
        let airport = self.airport.iter().flat_map(|airport| &airport.paths).map(PathBuf::as_path);
        let others = model.map(|path| &**path).chain(airport).chain([&*self.path]);
        self.members.iter().map(Member::path).chain(others)
    }

    /// The values that drive it.
    pub fn registry(&self) -> &Registry {
        &self.registry
    }

    /// The values that drive it, to change before an [`update`](Self::update).
    pub fn registry_mut(&mut self) -> &mut Registry {
        &mut self.registry
    }

    /// Holds a dataref, or every element of `name[*]`, at a value, whoever owns it. It shows at the
    /// next [`update`](Self::update).
    pub fn set(&mut self, name: &str, value: f64) {
        self.registry.hold(name, Some(value));
    }

    /// Evaluates everything at the registry's present values. No time passes; a playback lets it.
    pub fn update(&mut self) {
        self.begin_frame();
        self.advance(self.rig.as_ref().and_then(Rig::time).unwrap_or(0.0));
    }

    pub(crate) fn begin_frame(&mut self) {
        if let Some(rig) = &mut self.rig {
            rig.begin_frame();
        }
    }

    /// Objects come after the character, so that they show what it publishes in the same frame.
    pub(crate) fn advance(&mut self, time: f64) {
        if let Some(rig) = &mut self.rig {
            rig.advance(&mut self.registry, time);
        }
        self.is_posed = true;
        self.update_members();
    }

    fn update_members(&mut self) {
        for member in &mut self.members {
            member.update(&self.registry);
        }
        let Some(rig) = &self.rig else { return };
        for (member, prop) in self.members.iter_mut().zip(&rig.props) {
            member.placement = rig.place(prop);
        }
        if let Some(matrices) = rig.draw_matrices() {
            self.members[0].rigged.clear();
            self.members[0].rigged.extend(matrices);
        }
    }

    /// Finds a part among its objects, and binds it to the scene's registry.
    pub fn part(&mut self, selector: &Selector) -> Result<Part, Error> {
        let found = selector.find(self.members.iter().map(Member::placed_object))?;
        Ok(self.members[found.member].follow(&found, &self.registry))
    }

    /// What its objects and its rig say about the values of each dataref.
    pub(crate) fn spans(&self) -> crate::anim::analysis::span::Spans {
        let mut spans = crate::anim::analysis::span::Spans::default();
        for file in self.files() {
            spans.add_object(file.object(), &self.registry);
        }
        for &(slot, span) in self.rig.iter().flat_map(|rig| &rig.spans) {
            spans.add_keys(slot, span);
        }
        spans
    }

    /// Its character, to change before an [`update`](Self::update).
    pub(crate) fn rig_mut(&mut self) -> Option<&mut Rig> {
        self.rig.as_mut()
    }

    /// Plays a clip of its model over all layers, and returns the clip's length.
    pub(crate) fn play_clip(&mut self, clip: &str, cycle: Cycle) -> Result<f64, Error> {
        let rig =
            self.rig.as_mut().ok_or_else(|| Error::usage("only a model or a rig has clips"))?;
        rig.play(clip, cycle).map_err(Error::into_usage)
    }

    pub(crate) fn aircraft(&self) -> Option<&Aircraft> {
        self.aircraft.as_ref()
    }

    /// Its character, if it was opened from a model or a rig.
    pub fn rig(&self) -> Option<&Rig> {
        self.rig.as_ref()
    }

    /// The model of each of its character's skeletons.
    pub(crate) fn models(&self) -> impl Iterator<Item = &gltf::Model> {
        self.rig.iter().flat_map(Rig::skeletons).filter_map(|(_, rig)| rig.model())
    }

    /// A warning for each thing of its models' looks that a picture does not show.
    pub(crate) fn simplifications(&self) -> impl Iterator<Item = String> {
        let simplifications = self.models().flat_map(|model| &model.simplifications);
        simplifications.map(|what| format!("not drawn as the model has it: {what}"))
    }

    /// The joint that carries one of its objects, if any does.
    pub(crate) fn carrier(&self, member: usize) -> Option<usize> {
        self.rig.as_ref()?.props.get(member)?.joint
    }

    /// Its objects.
    pub fn members(&self) -> &[Member] {
        &self.members
    }

    /// Each file among its objects, once.
    pub(crate) fn files(&self) -> impl Iterator<Item = &Member> {
        let mut seen = std::collections::HashSet::new();
        self.members.iter().filter(move |member| !member.is_missing() && seen.insert(member.path()))
    }

    /// Each draw with its object and its present place, of the LODs that are drawn at `distance`
    /// metres, or else of all.
    pub fn draws(
        &self,
        distance: Option<f64>,
    ) -> impl Iterator<Item = (&Member, Draw<'_>, PosedDraw)> {
        let members = self.members.iter();
        let draws = members
            .flat_map(|member| member.draws().map(move |(draw, posed)| (member, draw, posed)));
        draws.filter(move |(_, draw, _)| distance.is_none_or(|distance| draw.is_drawn_at(distance)))
    }

    /// The box around what can be seen now of its character, and of the LODs that are drawn at
    /// `distance` metres, or else of all.
    pub fn bounds(&self, distance: Option<f64>) -> Option<Bounds> {
        let shown = self.rig.iter().map(|rig| rig.seen_in(rig.view()));
        let meshes = shown
            .flat_map(|rig| rig.meshes().filter_map(|mesh| Bounds::around(rig.positions(mesh))));
        let objects = self.members.iter().filter_map(|member| member.bounds(distance));
        objects.chain(meshes).reduce(Bounds::union)
    }
}
