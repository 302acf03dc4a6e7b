//! The instruments that take clicks. Each is put as the manipulator that does the same.

use glam::Vec2;

use super::instrument::{PanelState, axis};
use super::{Area, Panel};
use crate::Object;
use crate::anim::Track;
use crate::formats::acf::PanelItem;
use crate::obj8::range_of;
use crate::obj8::{Directive, Draw, Group};
use crate::scene::{Control, Scene};

/// The pixels of the panel that a draw wears, if it wears only a region of it.
pub(crate) fn panel_region(object: &Object, draw: &Draw<'_>) -> Option<Area> {
    let used = draw
        .attributes()
        .get(Group::Panel)
        .filter(|line| line.directive() == Directive::UseCockpitRegion)?;
    let mut regions = object.globals().filter(|line| line.directive() == Directive::CockpitRegion);
    let [left, bottom, right, top] =
        regions.nth(used.number(0) as usize)?.numbers(0).map(|edge| edge as f32);
    Some(Area::new([left, bottom, right - left, top - bottom]))
}

/// In pixels from its centre.
fn hot_spot(item: &PanelItem) -> Area {
    let number = |key| item.number(key, 0.0) as f32;
    let radius = item.number("CLICK_RADIUS", 10.0) as f32;
    let half = Vec2::new(radius, radius + number("CLICK_RADIUS_DY"));
    Area::centred(Vec2::new(number("CLICK_DX"), number("CLICK_DY")), 2.0 * half)
}

/// From an instrument's output to its dataref's value.
fn inverse(item: &PanelItem) -> Track {
    Track::new(item.key_frames().map(|[input, output, _]| (output, input)))
}

/// The least and the greatest of the key frames' inputs, which are column 0, or of their outputs.
fn key_range(item: &PanelItem, column: usize) -> Option<[f64; 2]> {
    range_of(item.key_frames().map(|frame| frame[column]))
}

/// What follows `ATTR_manip_`, up to the tooltip.
fn manipulator_line(item: &PanelItem) -> Option<String> {
    let kind = item.generic()?;
    if kind == "trigger" {
        return Some(format!("command button {}", item.command()?));
    }
    let dataref = item.dataref()?.split_whitespace().next()?;
    let (inverse, [least, most]) = (inverse(item), key_range(item, 0)?);
    // A step is in the units of the output, such as degrees.
    let [lowest, highest] = key_range(item, 1)?;
    let unit = if lowest < highest { (most - least) / (highest - lowest) } else { 1.0 };
    let [click, hold] = ["STEP1", "STEP2"].map(|key| item.number(key, 1.0) * unit);
    let [first, second, last] =
        [0.0, 1.0, item.number("DIGITS", 2.0).max(2.0) - 1.0].map(|cell| inverse.sample(cell));
    let step = second - first;
    let action = match (kind, item.text("ROTARY_TYPE")) {
        ("rotary", "MOMENTARY") => format!("push button {last} {first}"),
        ("rotary", "RADIO") => format!("radio button {second}"),
        ("rotary", "PUSH") if last == second => format!("toggle button {last} {first}"),
        ("rotary", "PUSH") => format!("wrap button {step} 0 {first} {}", last + step),
        ("rotary", "ROTARY" | "LEFT_RIGHT") if item.number("DIGITS", 1.0) > 1.0 => {
            format!(
                "axis_switch_left_right left_right {} {} {step} 0",
                first.min(last),
                first.max(last)
            )
        }
        ("rotary", "RHEOSTAT") | ("rheostat", _) => {
            format!("axis_knob rotate_medium {least} {most} {click} {hold}")
        }
        ("handle" | "needle" | "pointer", _)
            if kind == "handle" || item.number("IS_DRAGGABLE", 0.0) != 0.0 =>
        {
            format!("drag_axis hand 0 1 0 {least} {most}")
        }
        _ => return None,
    };
    Some(format!("{action} {dataref}"))
}

impl Panel {
    pub(crate) fn takes_clicks(item: &PanelItem) -> bool {
        manipulator_line(item).is_some()
    }

    /// An object with one manipulator, if the instrument takes clicks.
    fn as_object(item: &PanelItem) -> Option<Object> {
        let label =
            Some(item.text("TOOLTIP")).filter(|tooltip| !tooltip.is_empty()).unwrap_or(&item.label);
        Self::object_with(&format!("{} {label}", manipulator_line(item)?))
    }

    pub(crate) fn object_with(manipulator: &str) -> Option<Object> {
        let table = "I\n800\nOBJ\nVT 0 0 0 0 0 1 0 0\nIDX 0\nIDX 0\nIDX 0";
        Object::parse(format!("{table}\nATTR_manip_{manipulator}\nTRIS 0 3\n")).ok()
    }
}

impl Scene {
    /// The triangles of the panel that its cockpit passes clicks to, in pixels.
    fn clickable_triangles(&self) -> Vec<[Vec2; 3]> {
        let whole = Area { corner: Vec2::ZERO, size: self.panel().size().as_vec2() };
        let mut triangles = Vec::new();
        for object in self
            .members()
            .iter()
            .filter(|member| member.takes_clicks())
            .map(|member| member.object())
        {
            for draw in object.draws() {
                let taker = draw.attributes().get(Group::Manipulator).map(|line| line.directive());
                if matches!(taker, Some(Directive::Cockpit | Directive::UseCockpitRegion)) {
                    let to_pixels = panel_region(object, &draw).unwrap_or(whole).transform();
                    let pixel = |index: u32| {
                        to_pixels.transform_point2(
                            object
                                .vertices()
                                .get(index as usize)
                                .map_or(Vec2::ZERO, |vertex| vertex.uv),
                        )
                    };
                    triangles.extend(
                        draw.indices()
                            .as_chunks()
                            .0
                            .iter()
                            .map(|corners: &[u32; 3]| corners.map(pixel)),
                    );
                }
            }
        }
        triangles
    }

    /// Each instrument that a click can reach, with its line. In the 2-D cockpit it reaches all.
    pub(crate) fn instrument_objects(&self) -> Vec<(u32, Object)> {
        let panel = self.panel();
        let is_flat = panel.sections.solid.children.is_empty();
        let triangles = std::cell::LazyCell::new(|| self.clickable_triangles());
        let is_reached = |item: &&PanelItem| {
            let spot = hot_spot(item);
            let centre = panel.place(item) + spot.corner + spot.size / 2.0;
            let covers = |&[a, b, c]: &[Vec2; 3]| {
                let sides =
                    [(a, b), (b, c), (c, a)].map(|(from, to)| (to - from).perp_dot(centre - from));
                (b - a).perp_dot(c - a) != 0.0
                    && (sides.iter().all(|&side| side >= 0.0)
                        || sides.iter().all(|&side| side <= 0.0))
            };
            is_flat || triangles.iter().any(covers)
        };
        let clickable = panel.items().into_iter().filter(|item| Panel::takes_clicks(item));
        clickable
            .filter(is_reached)
            .filter_map(|item| Some((item.line, Panel::as_object(item)?)))
            .collect()
    }

    /// The topmost instrument that takes a click at a pixel, and whether that is on its right half.
    pub(crate) fn instrument_at(&self, pixel: Vec2) -> Option<(Control, bool)> {
        let state = PanelState::new(self.panel(), &self.registry);
        state.placed().into_iter().rev().find_map(|(item, transform)| {
            let from_centre = pixel - transform.translation;
            let spot = hot_spot(item);
            let control = self
                .instrument_control(item.line)
                .filter(|_| spot.contains(from_centre) && state.is_shown(item))?;
            Some((control.clone(), from_centre.x >= spot.corner.x + spot.size.x / 2.0))
        })
    }

    /// The value at which the instrument on this line points at a pixel.
    pub(crate) fn dragged_value(&self, line: u32, pixel: Vec2) -> Option<f64> {
        let placed = PanelState::new(self.panel(), &self.registry).placed();
        let (item, transform) = placed.into_iter().find(|(item, _)| item.line == line)?;
        let (pointer, [least, most]) =
            (transform.inverse().transform_point2(pixel), key_range(item, 1)?);
        let output = if item.kind == "gen_needle" {
            let first = least.midpoint(most) - 180.0;
            first + (f64::from(pointer.x.atan2(pointer.y).to_degrees()) - first).rem_euclid(360.0)
        } else {
            pointer.dot(axis(item)).into()
        };
        output.is_finite().then(|| inverse(item).sample(output.clamp(least, most)))
    }
}
