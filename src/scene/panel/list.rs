//! A panel as plain data: what is drawn, in order. Making pixels of it is the job of `drawing`.
//!
//! Positions are in pixels from the bottom left.

use std::path::Path;
use std::sync::Arc;

use glam::{Affine2, UVec2, Vec2};
use indexmap::IndexMap;

use crate::formats::font::OutlineFont;

/// The panel's name among the [`Displays`].
pub(crate) const PANEL: &str = "panel";

/// The panel and each pop-up window, by name. A window that is closed has no size.
pub(crate) type Displays = IndexMap<String, DisplayList>;

#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct DisplayList {
    pub(crate) size: UVec2,
    pub(crate) commands: Vec<DrawCommand>,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct DrawCommand {
    pub(crate) figure: Figure,
    /// From the figure's own units to the list's.
    pub(crate) transform: Affine2,
    /// sRGB and alpha. For a picture it is a factor.
    pub(crate) colour: [u8; 4],
    pub(crate) glow: Glow,
}

/// When a command gives light of its own.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Glow {
    Never,
    Always,
    /// It is a back light, which the day does not show.
    AtNight,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Figure {
    /// A part of a picture, which fills the square from 0 to 1.
    Picture(PanelPicture, Area),
    Polygon(Vec<Vec2>),
    /// With its width.
    Line(Vec<Vec2>, f32),
    /// It starts on the baseline at the origin, and an em is 1.
    Text(Arc<OutlineFont>, String),
    /// What some pictures spell, with its place as for a text. It draws nothing.
    Caption(String),
    /// The content shows only where the mask is drawn, or if it is inverted only elsewhere.
    Masked {
        mask: Vec<DrawCommand>,
        is_inverted: bool,
        content: Vec<DrawCommand>,
    },
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum PanelPicture {
    File(Arc<Path>),
    /// A script has drawn it.
    Drawn(Arc<DisplayList>),
}

/// A rectangle, from its bottom left corner.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(crate) struct Area {
    pub(crate) corner: Vec2,
    pub(crate) size: Vec2,
}

impl Area {
    pub(crate) fn new([x, y, width, height]: [f32; 4]) -> Self {
        Self { corner: Vec2::new(x, y), size: Vec2::new(width, height) }
    }

    pub(crate) fn centred(centre: Vec2, size: Vec2) -> Self {
        Self { corner: centre - size / 2.0, size }
    }

    /// It takes the square from 0 to 1 to the area.
    pub(crate) fn transform(self) -> Affine2 {
        Affine2::from_scale_angle_translation(self.size, 0.0, self.corner)
    }

    /// One cell of a grid, whose rows count upwards.
    pub(crate) fn cell(self, [columns, rows]: [f32; 2], [column, row]: [f32; 2]) -> Self {
        let size = self.size / Vec2::new(columns, rows);
        Self { corner: self.corner + size * Vec2::new(column, row), size }
    }

    pub(crate) fn corners(self) -> Vec<Vec2> {
        [Vec2::ZERO, Vec2::X, Vec2::ONE, Vec2::Y]
            .map(|corner| self.corner + corner * self.size)
            .into()
    }

    pub(crate) fn contains(self, point: Vec2) -> bool {
        (point - self.corner - self.size / 2.0).abs().cmple(self.size.abs() / 2.0).all()
    }
}

impl DrawCommand {
    pub(crate) fn plain(figure: Figure, transform: Affine2) -> Self {
        Self { figure, transform, colour: [255; 4], glow: Glow::Never }
    }

    /// What is drawn only inside a mask.
    pub(crate) fn masked(mask: Vec<Self>, is_inverted: bool, content: Vec<Self>) -> Self {
        Self::plain(Figure::Masked { mask, is_inverted, content }, Affine2::IDENTITY)
    }

    /// The least and the greatest corner of all that it can touch, after `view`.
    pub(crate) fn bounds(&self, view: Affine2) -> [Vec2; 2] {
        const NOTHING: [Vec2; 2] = [Vec2::INFINITY, Vec2::NEG_INFINITY];
        let around = |points: &[Vec2], margin: f32| {
            let transform = view * self.transform;
            let stretch = transform.matrix2.x_axis.length().max(transform.matrix2.y_axis.length());
            let margin = margin * stretch + 1.0;
            let points = points.iter().map(|&point| transform.transform_point2(point));
            points.fold(NOTHING, |[min, max], point| {
                [min.min(point - margin), max.max(point + margin)]
            })
        };
        match &self.figure {
            Figure::Picture(..) => around(&[Vec2::ZERO, Vec2::X, Vec2::ONE, Vec2::Y], 0.0),
            Figure::Polygon(points) => around(points, 0.0),
            Figure::Line(points, width) => around(points, 2.0 * width),
            Figure::Text(font, text) => around(&[Vec2::ZERO, Vec2::X * font.width(text)], 1.5),
            Figure::Caption(_) => around(&[Vec2::ZERO], 0.0),
            Figure::Masked { mask, is_inverted, content } => {
                let shown = if *is_inverted { content } else { mask };
                let all = shown.iter().map(|command| command.bounds(view));
                all.fold(NOTHING, |[min, max], [low, high]| [min.min(low), max.max(high)])
            }
        }
    }

    /// Adds each text that touches `clip`, with the transform from its ems to the display.
    fn add_texts<'a>(
        &'a self,
        view: Affine2,
        clip: [Vec2; 2],
        texts: &mut Vec<(&'a str, Affine2)>,
    ) {
        let [min, max] = self.bounds(view);
        let clip = [min.max(clip[0]), max.min(clip[1])];
        let (inner, view) = match &self.figure {
            _ if self.colour[3] == 0 || !clip[0].cmplt(clip[1]).all() => return,
            Figure::Text(_, text) | Figure::Caption(text) => {
                return texts.push((text, view * self.transform));
            }
            Figure::Masked { content, .. } => (content, view),
            Figure::Picture(PanelPicture::Drawn(list), part) => {
                (&list.commands, view * self.transform * part.transform().inverse())
            }
            _ => return,
        };
        for command in inner {
            command.add_texts(view, clip, texts);
        }
    }
}

impl DisplayList {
    /// Each text that it shows, in the order of drawing. Screens with a grid draw letter by letter, so a
    /// letter that follows another on its line joins it, with a space if a cell lies between them.
    pub(crate) fn texts(&self) -> Vec<String> {
        let mut pieces = Vec::new();
        for command in &self.commands {
            command.add_texts(Affine2::IDENTITY, [Vec2::ZERO, self.size.as_vec2()], &mut pieces);
        }
        let mut texts = Vec::<String>::new();
        let mut last_letter = None::<Affine2>;
        for (piece, place) in pieces {
            let is_letter = piece.chars().count() == 1;
            let step = last_letter
                .filter(|_| is_letter)
                .map(|last| last.inverse().transform_point2(place.translation));
            match (
                step.filter(|step| step.y.abs() < 0.1 && step.x > 0.0 && step.x < 2.0),
                texts.last_mut(),
            ) {
                (Some(step), Some(text)) => {
                    text.extend([if step.x > 1.0 { " " } else { "" }, piece])
                }
                _ => texts.push(piece.into()),
            }
            last_letter = is_letter.then_some(place);
        }
        texts.iter().map(|text| text.trim().to_owned()).filter(|text| !text.is_empty()).collect()
    }
}

/// From a colour whose parts go from 0 to 1.
pub(crate) fn colour_bytes(colour: [f32; 4]) -> [u8; 4] {
    colour.map(|part| (255.0 * part).round() as u8)
}
