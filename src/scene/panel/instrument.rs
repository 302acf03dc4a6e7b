//! What all instruments and groups have in common: an output, conditions, a place, power and light.

use glam::{Affine2, Mat2, Vec2};

use super::Panel;
use super::generics::Painter;
use super::list::{DrawCommand, Glow, colour_bytes};
use crate::Registry;
use crate::anim::Track;
use crate::dataref::split_index;
use crate::formats::acf::PanelItem;

/// A panel at one moment.
#[derive(Clone, Copy)]
pub(super) struct PanelState<'a> {
    pub(super) panel: &'a Panel,
    pub(super) registry: &'a Registry,
}

impl<'a> PanelState<'a> {
    pub(super) fn new(panel: &'a Panel, registry: &'a Registry) -> Self {
        Self { panel, registry }
    }

    /// Plane Maker leaves a stray index on many scalars, which is ignored.
    pub(super) fn read(self, name: &str) -> f64 {
        let supplied =
            |name| self.registry.find(name).filter(|&slot| self.registry.is_supplied(slot));
        let is_scalar = |slot: &_| {
            self.registry
                .describe(*slot)
                .is_none_or(|owned| !owned.ty.is_array() && !owned.name.ends_with(']'))
        };
        let slot = supplied(name).or_else(|| supplied(split_index(name).0).filter(is_scalar));
        slot.map_or(0.0, |slot| self.registry.get(slot))
    }

    /// Its dataref's value, mapped through its key frames.
    pub(super) fn output(self, item: &PanelItem) -> f64 {
        let input = item.dataref().map_or(0.0, |name| self.read(name));
        let frames = Vec::from_iter(item.key_frames());
        for pair in frames.windows(2) {
            let ([from, low, exponent], [to, high, _]) = (pair[0], pair[1]);
            let along = (input - from) / (to - from);
            if exponent != 1.0 && exponent > 0.0 && (0.0..1.0).contains(&along) {
                return low + (high - low) * along.powf(exponent);
            }
        }
        if frames.is_empty() {
            input
        } else {
            Track::new(frames.iter().map(|frame| (frame[0], frame[1]))).sample(input)
        }
    }

    /// Whether all its own conditions hold. Their bounds count as inside.
    pub(super) fn is_shown(self, item: &PanelItem) -> bool {
        item.keys.iter().all(|key| {
            let (Some(name), Some(&bound)) = (key.dataref(), key.numbers.first()) else {
                return true;
            };
            let [value, bound] = [self.read(name) as f32, bound as f32];
            match &*key.name {
                "SHOW_LESS" => value <= bound,
                "SHOW_GREATER" => value >= bound,
                _ => value == bound,
            }
        })
    }

    /// From 0 without power to 1. A rheostat that nobody has ever set is fully up.
    fn brightness(self, item: &PanelItem) -> f32 {
        let buses = item.number("BUS_SRC", 0.0) as u32 & 0x3f;
        let is_live = |bus: u32| {
            buses >> bus & 1 == 1
                && self.read(&format!("sim/cockpit2/electrical/bus_volts[{bus}]")) > 0.0
        };
        if buses != 0 && !(0..6).any(is_live) {
            return 0.0;
        }
        let rheostat = format!(
            "sim/cockpit2/switches/instrument_brightness_ratio[{}]",
            item.number("LIGHT_RHEOSTAT", 0.0)
        );
        let rheostat =
            self.registry.find(&rheostat).filter(|&slot| self.registry.is_supplied(slot));
        rheostat.map_or(1.0, |slot| self.registry.get(slot).clamp(0.0, 1.0) as f32)
    }

    /// How a group moves what it holds.
    fn motion(self, group: &PanelItem) -> Affine2 {
        match group.text("GROUP_ANIMATE_MODE") {
            "TRANSLATE" => Affine2::from_translation(axis(group) * self.output(group) as f32),
            "ROTATE" => {
                let pivot = self.panel.place(group) + pair(group, "ROTATE_OFFSET");
                Affine2::from_translation(pivot)
                    * clockwise(self.output(group))
                    * Affine2::from_translation(-pivot)
            }
            _ => Affine2::IDENTITY,
        }
    }

    /// Each instrument that is not in a hidden group, with the transform from its centre to the panel.
    pub(super) fn placed(self) -> Vec<(&'a PanelItem, Affine2)> {
        let mut placed = Vec::new();
        self.add_placed(self.panel.sections.in_use(), Affine2::IDENTITY, &mut placed);
        placed
    }

    fn add_placed(
        self,
        group: &'a PanelItem,
        outer: Affine2,
        placed: &mut Vec<(&'a PanelItem, Affine2)>,
    ) {
        for item in &group.children {
            if !item.is_group() {
                placed.push((item, outer * self.own_transform(item)));
            } else if self.is_shown(item) {
                self.add_placed(item, outer * self.motion(item), placed);
            }
        }
    }

    /// `CORNERS` warps with perspective in X-Plane. Here the nearest parallelogram stands for that.
    fn own_transform(self, item: &PanelItem) -> Affine2 {
        let scale = item.number("SIZE", 1.0) as f32;
        let plain =
            Affine2::from_scale_angle_translation(Vec2::splat(scale), 0.0, self.panel.place(item));
        let moves = item.key("CORNERS").and_then(|key| key.numbers.first_chunk::<8>());
        let Some((moves, (_, base))) =
            moves.and_then(|moves| Some((moves, self.panel.picture(item, "")?)))
        else {
            return plain;
        };
        let [a, b, c, d] = [0, 2, 4, 6].map(|at| Vec2::new(moves[at] as f32, moves[at + 1] as f32));
        let shear = Mat2::from_cols(
            (c + d - a - b) / (2.0 * base.size.x),
            (b + c - a - d) / (2.0 * base.size.y),
        );
        Affine2::from_mat2_translation(
            plain.matrix2 + shear,
            plain.translation + (a + b + c + d) / 4.0,
        )
    }

    /// The pictures without a number are merged into the background, so they come first, whatever
    /// the conditions.
    pub(super) fn draw(self, commands: &mut Vec<DrawCommand>) {
        for item in self.panel.items().into_iter().filter(|item| item.generic().is_some()) {
            let mut painter =
                Painter::new(self, item, self.own_transform(item), [255; 4], Glow::Never);
            painter.whole("", Affine2::IDENTITY);
            commands.append(&mut painter.commands);
        }
        for (item, transform) in self.placed() {
            // The conditions of an annunciator choose its cell.
            if item.generic().is_none_or(|kind| kind != "annun" && !self.is_shown(item)) {
                continue;
            }
            let mode = item.text("LIGHT_MODE");
            let level = || self.brightness(item);
            let mut paint = |colour, glow| {
                if colour_bytes(colour)[3] > 0 {
                    commands.append(
                        &mut Painter::new(self, item, transform, colour_bytes(colour), glow)
                            .paint(),
                    );
                }
            };
            if mode.starts_with("GLASS_TRANS") {
                paint([1.0, 1.0, 1.0, level()], Glow::Always);
            } else if mode.starts_with("GLASS") {
                let level = level();
                paint([level, level, level, level.ceil()], Glow::Always);
            } else {
                paint([1.0; 4], Glow::Never);
            }
            if mode.starts_with("BACK_LIT") {
                paint([1.0, 1.0, 1.0, level()], Glow::AtNight);
            }
        }
    }
}

pub(super) fn clockwise(degrees: f64) -> Affine2 {
    Affine2::from_angle(-(degrees % 360.0).to_radians() as f32)
}

/// The way in which it slides.
pub(super) fn axis(item: &PanelItem) -> Vec2 {
    if item.number("IS_VERTICAL", 0.0) != 0.0 || item.kind == "gen_handle" {
        Vec2::Y
    } else {
        Vec2::X
    }
}

/// The keys `NAME_X` and `NAME_Y`.
pub(super) fn pair(item: &PanelItem, name: &str) -> Vec2 {
    Vec2::from(["X", "Y"].map(|axis| item.number(&format!("{name}_{axis}"), 0.0) as f32))
}
