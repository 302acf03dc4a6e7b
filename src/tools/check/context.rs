//! What a rule may look at.

use std::cell::OnceCell;
use std::collections::{HashMap, HashSet};
use std::path::Path;

use indexmap::IndexMap;

use super::Checker;
use super::fix::Fix;
use super::names::{LookedUpName, PublishedNames, Standing};
use super::scripted::{ScriptRun, ScriptedPackage};
use crate::dataref::without_cmnd;
use crate::formats::acf::Aircraft;
use crate::formats::link::{FileLink, Reading};
use crate::formats::toml_file::Toml;
use crate::obj8::mend::Respelling;
use crate::obj8::{Animation, Draw, Key, Manipulators};
use crate::project::libraries::InstalledLibraries;
use crate::project::{Package, Resolved};
use crate::rig::Rig;
use crate::scene::Scene;
use crate::scene::panel::Panel;
use crate::{Error, Object, Registry};

/// One object, and what surrounds it.
pub(super) struct Context<'a> {
    pub(super) object: &'a Object,
    /// Its real path, for finding the files that it names.
    pub(super) path: &'a Path,
    pub(super) package: &'a Package,
    pub(super) names: PublishedNames<'a>,
    pub(super) draws: Vec<Draw<'a>>,
    /// Each transform with its keys in file order.
    pub(super) tracks: Vec<(Animation<'a>, Vec<Key>)>,
    pub(super) uses: Vec<LookedUpName<'a>>,
    /// For each name and whether it is a command, its places among the uses.
    uses_by_name: OnceCell<HashMap<(&'a str, bool), Vec<usize>>>,
    pub(super) manipulators: Manipulators<'a>,
    /// Of each aircraft that attaches it, if scripts were run.
    pub(super) runs: Vec<&'a ScriptRun>,
}

/// The files that one file names.
pub(super) struct LinkContext<'a> {
    checker: &'a Checker,
    /// The real path of the file that names them.
    pub(super) path: &'a Path,
    pub(super) package: &'a Package,
    pub(super) links: Vec<(FileLink, Resolved)>,
    pub(super) names: PublishedNames<'a>,
    /// The rest of what the file holds.
    pub(super) reading: Reading,
}

impl<'a> LinkContext<'a> {
    pub(super) fn new(
        checker: &'a Checker,
        path: &'a Path,
        package: &'a Package,
        names: PublishedNames<'a>,
        mut reading: Reading,
    ) -> Self {
        let resolved = std::mem::take(&mut reading.links).into_iter().map(|link| {
            let target = package.resolve(path, &link);
            (link, target)
        });
        Self { checker, path, package, links: resolved.collect(), names, reading }
    }

    /// There are none without an X-Plane folder.
    pub(super) fn installed(&self) -> Option<&'a InstalledLibraries> {
        let xplane = self.checker.config.xplane.as_ref()?;
        Some(self.checker.libraries.get_or_init(|| InstalledLibraries::open(xplane)))
    }
}

/// One `.acf` file, and what surrounds it.
pub(super) struct AircraftContext<'a> {
    pub(super) aircraft: &'a Aircraft,
    pub(super) package: &'a Package,
    pub(super) names: PublishedNames<'a>,
    /// There if scripts were run.
    pub(super) run: Option<&'a ScriptRun>,
    scene: OnceCell<Option<Scene>>,
    panel: OnceCell<Panel>,
}

/// The first use in an `.acf` of a dataref or a command.
pub(super) struct AircraftName<'a> {
    pub(super) name: &'a str,
    pub(super) is_command: bool,
    pub(super) position: (u32, u32),
    pub(super) standing: Standing<'a>,
}

impl<'a> AircraftContext<'a> {
    pub(super) fn new(
        aircraft: &'a Aircraft,
        package: &'a Package,
        names: PublishedNames<'a>,
        run: Option<&'a ScriptRun>,
    ) -> Self {
        Self { aircraft, package, names, run, scene: OnceCell::new(), panel: OnceCell::new() }
    }

    pub(super) fn panel(&self) -> &Panel {
        self.panel.get_or_init(|| Panel::open(&self.aircraft.path, &Default::default()))
    }

    /// The hide datarefs of its objects, and what its instruments name.
    pub(super) fn first_uses(&self) -> Vec<AircraftName<'_>> {
        let mut uses = IndexMap::new();
        for (name, position) in
            self.aircraft.attachments.iter().flat_map(|attachment| &attachment.hidden_by)
        {
            uses.entry((name.as_str(), false)).or_insert(*position);
        }
        for key in self.panel().sections.items().into_iter().flat_map(|item| &item.keys) {
            if let Some(name) = key.dataref().or(key.command()) {
                uses.entry((name, key.command().is_some())).or_insert(key.position);
            }
        }
        let look_up = |((name, is_command), position)| AircraftName {
            name,
            is_command,
            position,
            standing: self.names.look_up(name, is_command),
        };
        uses.into_iter().map(look_up).collect()
    }

    /// The aircraft with its objects, which are loaded only when a rule first asks.
    pub(super) fn scene(&self) -> Option<&Scene> {
        self.scene
            .get_or_init(|| Scene::open(&self.aircraft.path, &Default::default()).ok())
            .as_ref()
    }
}

/// One model or rig.
pub(super) struct CharacterContext<'a> {
    pub(super) rig: &'a Result<Rig, Error>,
    /// What a rig reads. It is empty for a model.
    pub(super) registry: &'a Registry,
    /// A rig's file. A model has none.
    pub(super) toml: Option<&'a Toml<'a>>,
    pub(super) names: PublishedNames<'a>,
}

impl CharacterContext<'_> {
    /// Each name in the rig's own text that the simulator does not list, with its first place.
    pub(super) fn unlisted(&self, is_command: bool) -> Vec<(String, (u32, u32))> {
        let Some(toml) = self.toml else { return Vec::new() };
        let mut seen = HashSet::new();
        let mut unlisted = Vec::new();
        for (written, offset) in toml.strings() {
            let name = without_cmnd(&written);
            let key = if is_command { format!("CMND={name}") } else { written.clone() };
            let slot = self.registry.find(&key).filter(|&slot| self.registry.is_wanted(slot));
            if (is_command || name == written)
                && slot.is_some_and(|slot| seen.insert(slot))
                && matches!(self.names.look_up(name, is_command), Standing::Unlisted)
            {
                unlisted.push((name.into(), toml.position(offset)));
            }
        }
        unlisted
    }
}

impl<'a> Context<'a> {
    pub(super) fn new(
        object: &'a Object,
        path: &'a Path,
        surroundings: &'a ScriptedPackage,
        names: PublishedNames<'a>,
    ) -> Self {
        let transforms = object.animations().filter(|animation| !animation.is_switch());
        Self {
            uses_by_name: OnceCell::new(),
            object,
            path,
            package: &surroundings.package,
            runs: surroundings.runs.iter().filter(|run| run.objects.contains(path)).collect(),
            names,
            draws: object.draws().collect(),
            tracks: transforms.map(|animation| (animation, animation.keys().collect())).collect(),
            uses: names.uses(object),
            manipulators: object.manipulators(),
        }
    }

    /// An unsafe fix that changes every use of a name.
    pub(super) fn renaming(&self, first: &LookedUpName<'a>, new: Option<String>) -> Option<Fix> {
        let old = first.at.name;
        let new = new?;
        let mut edits = Vec::new();
        let by_name = self.uses_by_name.get_or_init(|| {
            let mut by_name = HashMap::<_, Vec<_>>::new();
            for (place, LookedUpName { at, .. }) in self.uses.iter().enumerate() {
                by_name.entry((at.name, at.is_command)).or_default().push(place);
            }
            by_name
        });
        for &place in by_name.get(&(old, first.at.is_command))? {
            let at = &self.uses[place].at;
            let Some(argument) =
                at.statement.arguments().filter(|argument| argument.column <= at.column).last()
            else {
                continue;
            };
            let Some(written) = argument.value.text() else { continue };
            let word = Respelling {
                column: argument.column,
                old: written.into(),
                new: written.replacen(old, &new, 1),
                is_certain: false,
            };
            edits.push((at.statement.line(), word));
        }
        Fix::new(edits)
    }

    /// The first use of each name. One finding is enough for a name that is wrong everywhere.
    pub(super) fn first_uses(&self) -> impl Iterator<Item = &LookedUpName<'a>> {
        self.uses.iter().filter(|used| used.is_first)
    }
}

/// Whether two keys differ in their outputs by more than an exporter's rounding.
pub(super) fn differ(a: &Key, b: &Key) -> bool {
    !a.output.abs_diff_eq(b.output, 1e-4 * a.output.abs().max_element().max(1.0))
}
