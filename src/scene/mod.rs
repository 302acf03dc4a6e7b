//! Whatever a path names, loaded and evaluated alike for every command.

mod aircraft;
pub(crate) mod arrays;
mod change;
mod character;
mod connections;
mod control;
mod diagnostics;
mod feeds;
mod gesture;
mod grip;
mod member;
mod motion;
mod operate;
mod parts;
mod playback;
mod pointer;
mod published;
mod reload;
mod summary;
mod systems;
pub(crate) mod values;

use std::path::{Path, PathBuf};
use std::sync::Arc;

pub(crate) use connections::{Connections, Link};
pub use control::Control;
pub(crate) use gesture::Gesture;
use glam::Mat4;
pub use grip::Half;
pub use member::Member;
pub(crate) use parts::{MovedPart, Parts};
pub use playback::Playback;
pub(crate) use pointer::{Drag, Pointer};
pub use systems::{Startup, Value};

pub(crate) use self::{
    change::Change,
    character::{CharacterSummary, LayerState, Node, Share, Skinned},
    diagnostics::Diagnostic,
    diagnostics::Warn,
    feeds::Feeds,
    motion::{Motion, Travel},
    playback::frame_times,
    published::Published,
    summary::{Corners, Named, PartSummary, Placed, Summary},
};
use crate::anim::{Bounds, Part, PosedDraw, Selector};
use crate::obj8::{Draw, Settings};
pub use crate::plugin::simulator::State;
use crate::project::{Aircraft, Attachment, ProjectSettings, XPlane};
use crate::rig::{Prop, Rig};
pub use crate::script::ScriptLog;

use crate::{Error, Object, Registry, Severity, file, gltf};

/// The objects and the character that a path names, with the registry that drives them.
#[derive(Debug, Clone)]
pub struct Scene {
    path: PathBuf,
    registry: Registry,
    members: Vec<Member>,
    rig: Option<Rig>,
    /// The first, if several were joined.
    aircraft: Option<Aircraft>,
    problems: Vec<Problem>,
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
    /// Loads an object, an aircraft's `.acf` with every object that it attaches, a glTF model or a
    /// rig. Objects are evaluated with every dataref at 0, and a character is in its rest pose.
    pub fn open(path: impl AsRef<Path>, settings: &Settings) -> Result<Self, Error> {
        let path = path.as_ref();
        let mut scene = Self {
            path: path.into(),
            registry: Registry::new(),
            members: Vec::new(),
            rig: None,
            aircraft: None,
            problems: Vec::new(),
        };
        scene.join(path, settings).map(|()| scene)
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
    ) -> Result<Self, Error> {
        let mut scene = Self::open(first, settings)?;
        for path in others {
            scene.join(path, settings)?;
        }
        for member in scene.members.iter_mut().filter(|_| !others.is_empty()) {
            let path = member.path().display().to_string();
            member.label.get_or_insert(path);
        }
        Ok(scene)
    }

    /// Adds what another path names. There is room for one character.
    pub(crate) fn join(&mut self, path: &Path, settings: &Settings) -> Result<(), Error> {
        if file::has_extension(path, "acf") {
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
            label: attachment.as_ref().map(|it| it.file.clone()),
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

    /// Every file that it was loaded from.
    pub(crate) fn paths(&self) -> impl Iterator<Item = &Path> {
        let model = self.models().flat_map(|model| &model.paths);
        self.members.iter().map(Member::path).chain(model.map(|it| &**it)).chain([&*self.path])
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
        arrays::set(&mut self.registry, name, value);
    }

    /// Evaluates everything at the registry's present values. No time passes; a [`Playback`] lets it.
    pub fn update(&mut self) {
        self.rig.iter_mut().for_each(Rig::begin_frame);
        self.advance(self.rig.as_ref().and_then(Rig::time).unwrap_or(0.0));
    }

    /// Objects come after the character, so that they show what it publishes in the same frame.
    fn advance(&mut self, time: f64) {
        self.rig.iter_mut().for_each(|rig| rig.advance(&mut self.registry, time));
        self.update_members();
    }

    fn update_members(&mut self) {
        self.members.iter_mut().for_each(|member| member.update(&self.registry));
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

    /// Whether it is an aircraft whose project says `scripts = true`.
    pub(crate) fn runs_scripts_by_default(&self) -> bool {
        self.aircraft.is_some()
            && ProjectSettings::discover(&self.path).is_ok_and(|settings| settings.scripts)
    }

    /// The catalogues of the X-Plane folder that was given, or else of the scene's project.
    fn xplane(&self, given: Option<&Path>) -> Result<XPlane, Error> {
        let folder = match given {
            Some(folder) => Some(folder.into()),
            None => ProjectSettings::discover(&self.path).map_err(Error::into_usage)?.xplane,
        };
        XPlane::open_if_named(folder.as_deref())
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

    /// Tells what of its models' looks a picture does not show.
    pub(crate) fn warn_of_simplifications(&self, warn: Warn<'_>) {
        for simplification in self.models().flat_map(|model| &model.simplifications) {
            warn(&format!("not drawn as the model has it: {simplification}"));
        }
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
        self.members.iter().filter(move |member| seen.insert(member.path()))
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
        let draws = self.draws(distance).filter_map(|(_, draw, posed)| Bounds::seen(&draw, &posed));
        draws.chain(meshes).reduce(Bounds::union)
    }
}
