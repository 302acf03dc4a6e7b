//! An aircraft's panel: the texture on which its `.acf` and its scripts draw their instruments.
//!
//! It is read when somebody first needs it. `instrument` draws what the `.acf` has, `clicks` makes
//! controls of that, and scripts leave their own drawing on the [`Scene`]. All of it becomes one `list`.

mod clicks;
mod generics;
mod instrument;
mod list;
mod tiles;

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use glam::{Affine2, UVec2, Vec2};
use indexmap::IndexSet;

pub(crate) use self::clicks::panel_region;
use self::instrument::PanelState;
pub(crate) use self::list::{
    Area, DisplayList, Displays, DrawCommand, Figure, Glow, PANEL, PanelPicture, colour_bytes,
};
pub(crate) use self::tiles::TileHashes;
use super::Scene;
use crate::base::file;
use crate::base::finder::Finder;
use crate::base::lock;
use crate::base::text::{listed, quote};
use crate::dataref::split_index;
use crate::formats::acf::{PanelItem, PanelSections, Specification};
use crate::formats::texture_header::picture_size;
use crate::obj8::Directive;

/// Of a panel that has no background, in pixels.
const USUAL_SIZE: UVec2 = UVec2::splat(1024);

/// What follows an instrument's `IMAGE` in the names of its pictures.
const LAYERS: [&str; 5] = ["", "-1", "-2", "-3", "-4"];

/// What stands for all that only X-Plane can draw.
const DARK_GLASS: [u8; 4] = [26, 33, 41, 255];

/// Parts of the names of X-Plane's own instruments that are screens.
const SCREENS: [&str; 5] = ["EFIS_", "g1000", "CDU", "GPS", "scope"];

/// The backgrounds of X-Plane's kinds of cockpit, by `acf/_cockpit_type`.
const COCKPIT_TYPES: [&str; 9] = [
    "General",
    "Airliner",
    "Fighter",
    "Glider",
    "Helo",
    "Autogyro",
    "General_IFR",
    "Autogyro_Twin",
    "Fighter_IFR",
];

/// A picture on disk, with the area of all its pixels.
pub(crate) type FoundPicture = (Arc<Path>, Area);

#[derive(Debug, Default)]
pub(crate) struct Panel {
    pub(crate) sections: PanelSections,
    pub(crate) background: Option<FoundPicture>,
    folder: PathBuf,
    finder: Finder,
    /// By their names under `generic`.
    pictures: Mutex<HashMap<String, Option<FoundPicture>>>,
    /// The datarefs that it reads, without their indices.
    datarefs: HashSet<String>,
}

impl Panel {
    /// `acf` may be an object instead. That has only the background of the aircraft that it lies in.
    pub(crate) fn open(acf: &Path, aircraft: &Specification) -> Self {
        let mut panel =
            Self { folder: acf.parent().unwrap_or(Path::new("")).into(), ..Self::default() };
        let is_aircraft = file::has_extension(acf, "acf");
        if is_aircraft {
            panel.sections = PanelSections::open(acf).unwrap_or_default();
        }
        let keys = panel.sections.in_use().descendants().into_iter().flat_map(|item| &item.keys);
        panel.datarefs =
            keys.filter_map(|key| Some(split_index(key.dataref()?).0.into())).collect();
        let kind = COCKPIT_TYPES
            .get(aircraft.size("acf/_cockpit_type", 0.0) as usize)
            .unwrap_or(&"General");
        let folders = ["cockpit_3d", "cockpit", "../cockpit_3d", "../cockpit"]
            .into_iter()
            .take(if is_aircraft { 2 } else { 4 });
        let mut places = folders.flat_map(|folder| {
            [format!("{folder}/-PANELS-/Panel.png"), format!("{folder}/-PANELS-/Panel_{kind}.png")]
        });
        panel.background = places.find_map(|place| panel.find(&place));
        panel
    }

    fn find(&self, place: &str) -> Option<FoundPicture> {
        let path = self.finder.find(&self.folder, place)?.path;
        let size = picture_size(&path)?.as_vec2();
        Some((path.into(), Area { corner: Vec2::ZERO, size }))
    }

    /// One of an instrument's pictures. `layer` is what follows its name, such as `-1`.
    pub(crate) fn picture(&self, item: &PanelItem, layer: &str) -> Option<FoundPicture> {
        let name = format!("{}{layer}", item.text("IMAGE").trim_end_matches(".png"));
        let find = |name: &String| {
            ["cockpit_3d", "cockpit"]
                .iter()
                .find_map(|folder| self.find(&format!("{folder}/generic/{name}.png")))
        };
        lock(&self.pictures).entry(name).or_insert_with_key(find).clone()
    }

    /// Whether an instrument names pictures, of which the aircraft has none that it could be seen with.
    pub(crate) fn lacks_pictures(&self, item: &PanelItem) -> bool {
        let layers =
            if matches!(item.generic(), Some("LED" | "text")) { &["-4"][..] } else { &LAYERS };
        !item.text("IMAGE").is_empty()
            && layers.iter().all(|layer| self.picture(item, layer).is_none())
    }

    /// The files of its background and of its instruments' pictures by day.
    pub(crate) fn paths(&self) -> Vec<Arc<Path>> {
        let pictures =
            self.items().into_iter().flat_map(|item| LAYERS.map(|layer| self.picture(item, layer)));
        pictures.flatten().chain(self.background.clone()).map(|(path, _)| path).collect()
    }

    pub(crate) fn reads(&self, dataref: &str) -> bool {
        self.datarefs.contains(split_index(dataref).0)
    }

    /// Its instruments and groups, in the order of the file.
    pub(crate) fn items(&self) -> Vec<&PanelItem> {
        self.sections.in_use().descendants()
    }

    /// In pixels, unless it has no background and a script says otherwise.
    pub(crate) fn size(&self) -> UVec2 {
        self.background.as_ref().map_or(USUAL_SIZE, |(_, area)| area.size.as_uvec2())
    }

    /// The background. Where that is clear, dark glass fills the holes that are left for X-Plane's own
    /// instruments. Their sizes are not known, so a screen gets a large square and all else a small one.
    fn backdrop(&self, size: UVec2) -> Vec<DrawCommand> {
        let glass = |area: Area| DrawCommand {
            colour: DARK_GLASS,
            ..DrawCommand::plain(Figure::Polygon(area.corners()), Affine2::IDENTITY)
        };
        let Some((path, area)) = &self.background else {
            return vec![glass(Area { corner: Vec2::ZERO, size: size.as_vec2() })];
        };
        let mut commands = Vec::new();
        for item in self.items() {
            if !item.is_group() && item.generic().is_none() && !item.kind.starts_with("HUD") {
                let side =
                    if SCREENS.iter().any(|part| item.kind.contains(part)) { 400.0 } else { 64.0 };
                let size = Vec2::splat(side * item.number("SIZE", 1.0) as f32);
                commands.push(glass(Area::centred(self.place(item), size)));
            }
        }
        let picture = Figure::Picture(PanelPicture::File(Arc::clone(path)), *area);
        commands.push(DrawCommand::plain(picture, area.transform()));
        commands
    }

    /// Where an instrument's centre lies, from the bottom left. Plane Maker counts from 768 pixels
    /// below the top of a panel of 1,024, and the same offset holds for taller ones.
    pub(crate) fn place(&self, item: &PanelItem) -> Vec2 {
        let [x, y] =
            item.key("POS").and_then(|key| key.numbers.first_chunk().copied()).unwrap_or([0.0; 2]);
        Vec2::new(x as f32, y as f32 + self.size().y.min(1024) as f32 - 768.0)
    }
}

impl Scene {
    pub(crate) fn panel(&self) -> &Panel {
        let path = || self.aircraft().map_or(self.path(), |aircraft| &aircraft.path);
        self.panel.get_or_init(|| Panel::open(path(), &self.specification))
    }

    /// The panel at the present values, with what the scripts last drew on it.
    pub(crate) fn display_list(&self) -> DisplayList {
        let panel = self.panel();
        let scripted = self.script_drawing.get(PANEL);
        let declared = scripted.map(|list| list.size).filter(|size| size.min_element() > 0);
        let size = declared.filter(|_| panel.background.is_none()).unwrap_or(panel.size());
        let mut commands = panel.backdrop(size);
        PanelState::new(panel, &self.registry).draw(&mut commands);
        commands.extend(scripted.into_iter().flat_map(|list| list.commands.clone()));
        DisplayList { size, commands }
    }

    /// The panel, unless the aircraft has nothing on it, and then the scripts' windows.
    pub(crate) fn displays(&self) -> Displays {
        let mut displays = Displays::new();
        let panel = self.panel();
        let is_drawn_on =
            self.script_drawing.get(PANEL).is_some_and(|list| !list.commands.is_empty());
        let has_own = panel.background.is_some() || !panel.sections.in_use().children.is_empty();
        if self.aircraft().is_some() && (has_own || is_drawn_on) {
            displays.insert(PANEL.into(), self.display_list());
        }
        let windows = self.script_drawing.iter().filter(|(name, _)| *name != PANEL);
        displays.extend(windows.map(|(name, list)| (name.clone(), list.clone())));
        displays
    }

    /// A sentence on what only X-Plane can draw, and one on the instruments that lack their pictures.
    pub(crate) fn undrawn_instruments(&self) -> Vec<String> {
        let panel = self.panel();
        let mut built_in = IndexSet::new();
        let mut missing = IndexSet::new();
        for item in panel.items().into_iter().filter(|item| !item.is_group()) {
            if item.generic().is_none() {
                built_in.insert(quote(&item.kind));
            } else if panel.lacks_pictures(item) {
                missing.insert(quote(item.text("IMAGE")));
            }
        }
        let statements = self.files().flat_map(|member| member.object().statements());
        let devices = statements.filter(|line| line.directive() == Directive::CockpitDevice);
        built_in.extend(devices.map(|line| quote(line.text(0))));
        let mut notes = Vec::new();
        if !built_in.is_empty() {
            notes.push(format!(
                "only X-Plane can draw {}, so dark glass stands in",
                listed(built_in.into_iter())
            ));
        }
        if !missing.is_empty() {
            notes.push(format!("the panel lacks the pictures {}", listed(missing.into_iter())));
        }
        notes
    }
}
