//! Whatever a path names, loaded and evaluated alike for every command.

mod aircraft;
mod change;
mod motion;
mod playback;
mod summary;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use glam::Mat4;

use crate::anim::{Bounds, Candidate, Part, PosedDraw, Selector};
use crate::dataref::Slot;
use crate::obj8::{Draw, Settings};
use crate::package::Attachment;
use crate::{Animator, Error, Object, Pose, Registry, Severity, file};

pub(crate) use aircraft::Placed;
pub(crate) use change::{Change, angle_between};
pub(crate) use motion::{Motion, Travel};
pub use playback::Playback;
pub(crate) use summary::{Corners, Named, Summary};

/// The objects that a path names, with the registry that drives them.
#[derive(Debug)]
pub struct Scene {
    path: PathBuf,
    registry: Registry,
    members: Vec<Member>,
    problems: Vec<(Severity, Error)>,
}

/// One object in a [`Scene`].
#[derive(Debug, Clone)]
pub struct Member {
    path: PathBuf,
    object: Arc<Object>,
    pose: Pose,
    /// How an aircraft holds it.
    attachment: Option<Attachment>,
    placement: Mat4,
    /// While this reads other than 0, the whole object is hidden.
    hidden_by: Option<Slot>,
    is_hidden: bool,
}

impl Scene {
    /// Loads an object, or an aircraft's `.acf` with every object that it attaches, and evaluates
    /// it with every dataref at 0.
    pub fn open(path: impl AsRef<Path>, settings: &Settings) -> Result<Self, Error> {
        let path = path.as_ref();
        let mut scene = Self {
            path: path.into(),
            registry: Registry::new(),
            members: Vec::new(),
            problems: Vec::new(),
        };
        if file::has_extension(path, "acf") {
            scene.add_aircraft(path, settings)?;
        } else {
            scene.add(path, load(path, settings)?, None);
        }
        Ok(scene)
    }

    fn add(&mut self, path: &Path, object: Arc<Object>, attachment: Option<Attachment>) {
        let pose = Animator::new(&object, &mut self.registry).pose(&self.registry);
        let placement = attachment.as_ref().map_or(Mat4::IDENTITY, Attachment::placement);
        // X-Plane offers no hide dataref for the cockpit object.
        let hidden_by =
            attachment.iter().filter(|it| !it.is_cockpit).find_map(|it| it.hidden_by.as_ref());
        let hidden_by = hidden_by.map(|(name, _)| self.registry.slot(name));
        self.members.push(Member {
            path: path.into(),
            object,
            pose,
            attachment,
            placement,
            hidden_by,
            is_hidden: false,
        });
    }

    /// What could not be loaded, or only roughly. The faults of each object are in that object.
    pub fn problems(&self) -> &[(Severity, Error)] {
        &self.problems
    }

    /// The file that it was opened from.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Every file that it was loaded from.
    pub(crate) fn paths(&self) -> impl Iterator<Item = &Path> {
        self.members.iter().map(Member::path).chain([&*self.path])
    }

    /// The values that drive it.
    pub fn registry(&self) -> &Registry {
        &self.registry
    }

    /// The values that drive it, to change before an [`update`](Self::update).
    pub fn registry_mut(&mut self) -> &mut Registry {
        &mut self.registry
    }

    /// Evaluates everything at the registry's present values.
    pub fn update(&mut self) {
        self.members.iter_mut().for_each(|member| member.update(&self.registry));
    }

    /// Finds a part among its objects.
    pub fn part(&mut self, selector: &Selector) -> Result<Part, Error> {
        find_part(&self.members, selector, &mut self.registry)
    }

    /// Its objects.
    pub fn members(&self) -> &[Member] {
        &self.members
    }

    /// Each file among its objects, once.
    pub(crate) fn files(&self) -> impl Iterator<Item = &Member> {
        let mut seen = std::collections::HashSet::new();
        self.members.iter().filter(move |member| seen.insert(&member.path))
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

    /// The box around what can be seen now of those [draws](Self::draws).
    pub fn bounds(&self, distance: Option<f64>) -> Option<Bounds> {
        self.draws(distance)
            .filter_map(|(_, draw, posed)| Bounds::seen(&draw, &posed))
            .reduce(Bounds::union)
    }
}

fn find_part(
    members: &[Member],
    selector: &Selector,
    registry: &mut Registry,
) -> Result<Part, Error> {
    let candidates: Vec<Candidate<'_>> =
        members.iter().flat_map(|it| selector.candidates(&it.object, it.placement)).collect();
    let names = members.iter().flat_map(|it| it.object.animations()).filter_map(|it| it.dataref());
    Ok(selector.choose(candidates, names)?.follow(registry))
}

fn load(path: &Path, settings: &Settings) -> Result<Arc<Object>, Error> {
    let object = Object::open(path)?;
    Ok(Arc::new(if *settings == Settings::default() {
        object
    } else {
        object.with_settings(settings)
    }))
}

impl Member {
    fn update(&mut self, registry: &Registry) {
        self.pose.update(registry);
        self.is_hidden = self.hidden_by.is_some_and(|slot| registry.get(slot) != 0.0);
    }

    /// Its file.
    pub fn path(&self) -> &Path {
        &self.path
    }

    pub(crate) fn attachment(&self) -> Option<&Attachment> {
        self.attachment.as_ref()
    }

    /// Whether its aircraft hides all of it now.
    pub(crate) fn is_hidden(&self) -> bool {
        self.is_hidden
    }

    /// What its file holds.
    pub fn object(&self) -> &Object {
        &self.object
    }

    /// Each draw, and where it is in the scene now.
    pub fn draws(&self) -> impl Iterator<Item = (Draw<'_>, PosedDraw)> + Clone {
        self.object.draws().zip(self.posed())
    }

    fn posed(&self) -> impl Iterator<Item = PosedDraw> + Clone {
        self.pose.draws().map(|posed| self.placed(posed))
    }

    fn posed_draw(&self, index: usize) -> Option<PosedDraw> {
        self.pose.draw(index).map(|posed| self.placed(posed))
    }

    fn placed(&self, posed: PosedDraw) -> PosedDraw {
        let visible = posed.visible && !self.is_hidden;
        PosedDraw { matrix: self.placement * posed.matrix, visible, ..posed }
    }

    fn bounds(&self) -> Option<Bounds> {
        Bounds::posed(&self.object, self.posed())
    }
}
