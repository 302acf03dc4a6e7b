//! What scripts are drawing: the panel, a window, a texture, or a mask in one of these.
//!
//! These nest, and each is an open *sheet* of commands. A sheet that is closed goes into the one
//! around it, or into its texture.

use std::path::Path;
use std::sync::Arc;

use glam::{Affine2, UVec2};
use mlua::{Error, Result};

use crate::formats::font::{BitmapFont, OutlineFont};
use crate::scene::panel::{Area, DisplayList, DrawCommand, Figure, Glow, PANEL, PanelPicture};

/// In pixels.
pub(super) const LARGEST_TARGET: UVec2 = UVec2::splat(8192);
/// The most weight that all sheets and textures hold together. A command weighs 1, and 1 more for each
/// 16 points or letters. One that draws a texture weighs what that does, too.
const MOST_WEIGHT: usize = 200_000;
const MOST_WINDOWS: usize = 64;
/// How deeply sheets, textures that are drawn in textures, and saved transforms may nest.
const DEEPEST: usize = 64;

#[derive(Clone)]
pub(super) enum CanvasFont {
    Outline(Arc<OutlineFont>),
    /// With its picture, and the height of that.
    Bitmap(Arc<BitmapFont>, Arc<Path>, f32),
}

/// How much some commands hold, and how deeply.
#[derive(Clone, Copy, Default)]
struct Bulk {
    weight: usize,
    depth: usize,
}

#[derive(Clone)]
pub(super) struct CanvasTexture {
    picture: PanelPicture,
    bulk: Bulk,
}

#[derive(Clone)]
enum SheetKind {
    Display,
    /// With the transform to go back to.
    Target(usize, Affine2),
    Mask,
    UnderMask(Vec<DrawCommand>, bool),
}

#[derive(Clone)]
struct Sheet {
    kind: SheetKind,
    commands: Vec<DrawCommand>,
    bulk: Bulk,
}

#[derive(Clone, Default)]
pub(super) struct Canvas {
    pub(super) textures: Vec<CanvasTexture>,
    pub(super) fonts: Vec<CanvasFont>,
    /// The names of the pop-up windows.
    pub(super) windows: Vec<String>,
    /// Of the display that is being drawn, as a script has declared it.
    pub(super) size: UVec2,
    pub(super) transform: Affine2,
    /// Each saved transform, with the number of sheets that were open.
    saved: Vec<(Affine2, usize)>,
    sheets: Vec<Sheet>,
    weight: usize,
}

impl CanvasFont {
    /// The width and the height of one line.
    pub(super) fn measure(&self, text: &str, size: f32) -> (f32, f32) {
        match self {
            Self::Outline(font) => (size * font.width(text), size),
            Self::Bitmap(font, ..) => {
                (font.glyphs_of(text).map(|glyph| glyph.advance).sum(), font.line_height)
            }
        }
    }
}

impl CanvasTexture {
    pub(super) fn new(picture: PanelPicture) -> Self {
        Self { picture, bulk: Bulk::default() }
    }
}

fn too_deep() -> Error {
    Error::runtime(format!("transforms, clip areas, masks and targets nest at most {DEEPEST} deep"))
}

impl Canvas {
    /// Returns a name that no other display has, unless there are too many.
    pub(super) fn add_window(&mut self, title: &str) -> Option<String> {
        let numbered = (2..).map(|number| format!("{title} {number}"));
        let mut names = [title.to_owned()].into_iter().chain(numbered);
        let name = names.find(|name| name != PANEL && !self.windows.contains(name));
        let name = name.filter(|_| self.windows.len() < MOST_WINDOWS)?;
        self.windows.push(name.clone());
        Some(name)
    }

    pub(super) fn begin_display(&mut self) {
        self.close_sheets(0);
        (self.transform, self.saved, self.size) = Default::default();
        self.sheets.push(Sheet {
            kind: SheetKind::Display,
            commands: Vec::new(),
            bulk: Bulk::default(),
        });
    }

    pub(super) fn end_display(&mut self) -> DisplayList {
        self.close_sheets(1);
        let Some(panel) = self.sheets.pop() else { return DisplayList::default() };
        self.weight -= panel.bulk.weight;
        DisplayList { size: self.size, commands: panel.commands }
    }

    /// Returns how many were saved before.
    pub(super) fn save(&mut self) -> Result<usize> {
        if self.saved.len() == 4 * DEEPEST {
            return Err(too_deep());
        }
        self.saved.push((self.transform, self.sheets.len()));
        Ok(self.saved.len() - 1)
    }

    /// Goes back to the last saved transform. With a `depth` it goes back to that one, and closes all
    /// that has been left open since.
    pub(super) fn restore(&mut self, depth: Option<usize>) {
        let Some(&(transform, sheets)) =
            depth.map_or(self.saved.last(), |depth| self.saved.get(depth))
        else {
            return;
        };
        if depth.is_some() {
            self.close_sheets(sheets);
        }
        self.saved.truncate(depth.unwrap_or(self.saved.len() - 1));
        self.transform = transform;
    }

    fn open(&mut self, kind: SheetKind) -> Result<()> {
        if self.sheets.len() == DEEPEST {
            return Err(too_deep());
        }
        self.sheets.push(Sheet { kind, commands: Vec::new(), bulk: Bulk::default() });
        Ok(())
    }

    fn close_sheets(&mut self, remaining: usize) {
        while self.sheets.len() > remaining
            && let Some(Sheet { kind, commands, bulk }) = self.sheets.pop()
        {
            match (kind, self.sheets.last_mut()) {
                (SheetKind::UnderMask(mask, is_inverted), Some(outer)) => {
                    outer.commands.push(DrawCommand::masked(mask, is_inverted, commands));
                    outer.bulk = Bulk {
                        weight: outer.bulk.weight + bulk.weight + 1,
                        depth: outer.bulk.depth.max(bulk.depth + 1),
                    };
                    self.weight += 1;
                }
                (SheetKind::Target(texture, transform), _) => {
                    let texture = &mut self.textures[texture];
                    if let PanelPicture::Drawn(list) = &mut texture.picture {
                        *list = Arc::new(DisplayList { size: list.size, commands });
                    }
                    self.weight -= std::mem::replace(&mut texture.bulk, bulk).weight;
                    self.transform = transform;
                }
                _ => self.weight -= bulk.weight,
            }
        }
    }

    pub(super) fn begin_mask(&mut self) -> Result<()> {
        self.charge(0)?;
        self.open(SheetKind::Mask)
    }

    pub(super) fn draw_under_mask(&mut self, is_inverted: bool) {
        if let Some(sheet @ Sheet { kind: SheetKind::Mask, .. }) = self.sheets.last_mut() {
            sheet.kind = SheetKind::UnderMask(std::mem::take(&mut sheet.commands), is_inverted);
        }
    }

    pub(super) fn end_mask(&mut self) {
        if let Some(Sheet { kind: SheetKind::Mask | SheetKind::UnderMask(..), .. }) =
            self.sheets.last()
        {
            self.close_sheets(self.sheets.len() - 1);
        }
    }

    /// A texture that is not cleared keeps what it has, until that is a tenth of all that may be held.
    pub(super) fn begin_target(&mut self, texture: usize, clears: bool) -> Result<()> {
        let CanvasTexture { picture, bulk } =
            self.textures.get(texture).ok_or_else(|| Error::runtime("this is not a texture"))?;
        let kept = match picture {
            PanelPicture::Drawn(list) if !clears && bulk.weight < MOST_WEIGHT / 10 => {
                Some((list.commands.clone(), *bulk))
            }
            _ => None,
        };
        self.open(SheetKind::Target(texture, self.transform))?;
        self.transform = Affine2::IDENTITY;
        if let (Some((commands, bulk)), Some(sheet)) = (kept, self.sheets.last_mut()) {
            (sheet.commands, sheet.bulk) = (commands, bulk);
            self.weight += bulk.weight;
        }
        Ok(())
    }

    pub(super) fn end_target(&mut self) {
        if let Some(place) =
            self.sheets.iter().rposition(|sheet| matches!(sheet.kind, SheetKind::Target(..)))
        {
            self.close_sheets(place);
        }
    }

    fn charge(&self, weight: usize) -> Result<()> {
        if self.weight + weight > MOST_WEIGHT {
            return Err(Error::runtime(format!(
                "scripts may hold at most {MOST_WEIGHT} drawing commands"
            )));
        }
        Ok(())
    }

    /// Outside `draw` and without a target, nothing is drawn.
    pub(super) fn add(
        &mut self,
        figure: Figure,
        place: Affine2,
        ink: ([u8; 4], Glow),
    ) -> Result<()> {
        let parts = match &figure {
            Figure::Polygon(points) | Figure::Line(points, _) => points.len(),
            Figure::Text(_, text) | Figure::Caption(text) => text.len(),
            _ => 0,
        };
        self.push(figure, place, ink, Bulk { weight: 1 + parts / 16, depth: 0 })
    }

    pub(super) fn add_picture(
        &mut self,
        texture: usize,
        part: Area,
        place: Area,
        ink: ([u8; 4], Glow),
    ) -> Result<()> {
        let Some(CanvasTexture { picture, bulk }) =
            self.textures.get(texture).filter(|texture| texture.bulk.depth < DEEPEST)
        else {
            return Ok(());
        };
        let bulk = Bulk { weight: bulk.weight + 1, depth: bulk.depth + 1 };
        self.push(Figure::Picture(picture.clone(), part), place.transform(), ink, bulk)
    }

    fn push(
        &mut self,
        figure: Figure,
        place: Affine2,
        (colour, glow): ([u8; 4], Glow),
        bulk: Bulk,
    ) -> Result<()> {
        self.charge(bulk.weight)?;
        let transform = self.transform * place;
        if let Some(sheet) = self.sheets.last_mut().filter(|_| transform.is_finite()) {
            sheet.commands.push(DrawCommand { figure, transform, colour, glow });
            sheet.bulk = Bulk {
                weight: sheet.bulk.weight + bulk.weight,
                depth: sheet.bulk.depth.max(bulk.depth),
            };
            self.weight += bulk.weight;
        }
        Ok(())
    }
}
