//! The lines that draw or place something, and the LODs that they belong to.

use std::ops::Range;

use glam::Vec3;
use serde::Serialize;

use super::{Animation, Attributes, Directive, Instruction, Object, Statement};

/// A line that draws or places something, with the state that is in force there.
#[derive(Clone)]
pub struct Draw<'a> {
    object: &'a Object,
    statement: Statement<'a>,
    range: Range<usize>,
    lod: usize,
    animation: Option<u32>,
    attributes: Attributes<'a>,
}

/// What a [`Draw`] puts in the scene.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize)]
#[serde(into = "&'static str")]
#[non_exhaustive]
pub enum DrawKind {
    /// `TRIS`
    Tris,
    /// `LINES`
    Lines,
    /// `LIGHTS`: a run of old-style lights
    Lights,
    /// `LIGHT_NAMED`, `LIGHT_PARAM`, `LIGHT_CUSTOM` or `LIGHT_SPILL_CUSTOM`
    Light,
    /// `EMITTER`
    Emitter,
    /// `MAGNET`
    Magnet,
    /// `ATTR_landing_gear`
    LandingGear,
    /// `smoke_black` or `smoke_white`
    Smoke,
}

impl From<DrawKind> for &'static str {
    fn from(kind: DrawKind) -> Self {
        match kind {
            DrawKind::Tris => "tris",
            DrawKind::Lines => "lines",
            DrawKind::Lights => "lights",
            DrawKind::Light => "light",
            DrawKind::Emitter => "emitter",
            DrawKind::Magnet => "magnet",
            DrawKind::LandingGear => "landing_gear",
            DrawKind::Smoke => "smoke",
        }
    }
}

impl Object {
    /// Every draw, light, emitter and marker in force, in file order over all LODs. A
    /// [`Pose`](crate::Pose) numbers them in the same order.
    pub fn draws(&self) -> impl Iterator<Item = Draw<'_>> + Clone {
        let defaults = Attributes::new(&self.piece.statements);
        let mut attributes = defaults;
        let mut lod = 0;
        self.steps().iter().filter_map(move |step| {
            match *step {
                Instruction::State(index) => attributes.apply(self.statement(index)),
                Instruction::Lod(index) => (attributes, lod) = (defaults, index as usize),
                Instruction::Draw(index) => {
                    let link = &self.links.draws[index as usize];
                    let range = link.range.start as usize..link.range.end as usize;
                    let statement = self.statement(link.statement);
                    let animation = link.animation;
                    return Some(Draw {
                        object: self,
                        statement,
                        range,
                        lod,
                        animation,
                        attributes,
                    });
                }
                _ => {}
            }
            None
        })
    }
}

impl<'a> Draw<'a> {
    /// Its line, with the arguments as written.
    pub fn statement(&self) -> Statement<'a> {
        self.statement
    }

    /// What it puts in the scene.
    pub fn kind(&self) -> DrawKind {
        match self.statement.directive() {
            Directive::Tris => DrawKind::Tris,
            Directive::Lines => DrawKind::Lines,
            Directive::Lights => DrawKind::Lights,
            Directive::Emitter => DrawKind::Emitter,
            Directive::Magnet => DrawKind::Magnet,
            Directive::LandingGear => DrawKind::LandingGear,
            Directive::SmokeBlack | Directive::SmokeWhite => DrawKind::Smoke,
            _ => DrawKind::Light,
        }
    }

    /// Its place in [`Object::lods`]. It is 0 without LODs, and before the first.
    pub fn lod(&self) -> usize {
        self.lod
    }

    /// Whether its LOD is drawn at `distance` metres.
    pub fn is_drawn_at(&self, distance: f64) -> bool {
        self.object.lods().get(self.lod).is_none_or(|lod| (lod.near..lod.far).contains(&distance))
    }

    /// The transforms, shows and hides that act on it, the nearest first.
    pub fn animations(&self) -> impl Iterator<Item = Animation<'a>> + Clone + use<'a> {
        let nearest = self.animation.map(|index| self.object.animation(index));
        nearest.into_iter().flat_map(Animation::chain)
    }

    /// The attributes in force.
    pub fn attributes(&self) -> &Attributes<'a> {
        &self.attributes
    }

    /// For `TRIS`, indices into [`Object::vertices`], in threes that wind clockwise. For `LINES`,
    /// indices into [`Object::line_vertices`], in pairs. Otherwise none. All are in range.
    pub fn indices(&self) -> &'a [u32] {
        match self.kind() {
            DrawKind::Tris | DrawKind::Lines => &self.object.indices()[self.range.clone()],
            _ => &[],
        }
    }

    /// Those of the index table that [`indices`](Self::indices) gives.
    pub(crate) fn rows(&self) -> Range<usize> {
        if self.indices().is_empty() { 0..0 } else { self.range.clone() }
    }

    /// For `LIGHTS`, its rows of [`Object::light_vertices`]. Otherwise none.
    pub fn light_vertices(&self) -> &'a [super::ColoredVertex] {
        if self.kind() == DrawKind::Lights {
            &self.object.light_vertices()[self.range.clone()]
        } else {
            &[]
        }
    }

    /// Where a light, emitter or marker stands, before animation.
    pub fn position(&self) -> Option<Vec3> {
        let coordinate = |name| Some(self.statement.argument(name)?.value.number()? as f32);
        Some(Vec3::new(coordinate("x")?, coordinate("y")?, coordinate("z")?))
    }

    /// Every point that it touches, before animation. A shared vertex comes once for each use.
    pub fn points(&self) -> impl Iterator<Item = Vec3> + Clone + use<'a> {
        let object = self.object;
        let kind = self.kind();
        let rows = self.range.clone().map(move |row| match kind {
            DrawKind::Tris => object.vertices()[object.indices()[row] as usize].position,
            DrawKind::Lines => object.line_vertices()[object.indices()[row] as usize].position,
            _ => object.light_vertices()[row].position,
        });
        rows.chain(self.position())
    }
}

impl std::fmt::Debug for Draw<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.statement.fmt(f)
    }
}
