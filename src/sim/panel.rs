//! Drawing an aircraft's panel and its windows, and using the mouse on them.

use std::sync::Arc;

use glam::Vec2;

use super::{Half, Playback, script};
use crate::scene::Control;
use crate::scene::panel::PANEL;

/// Scripts draw in one of so many frames. Drawing takes about as long as all else in a frame.
const FRAMES_A_DRAWING: usize = 5;

/// A place on the panel, or in one of SASL's pop-up windows.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct PanelSpot {
    /// In pixels from the bottom left.
    pub pixel: [f32; 2],
    /// The window's name. Without one it is on the panel.
    pub window: Option<String>,
}

/// What a press on a display holds.
pub(super) enum PanelGrip {
    Component,
    Instrument(Control),
}

impl PanelSpot {
    pub(crate) fn display(&self) -> &str {
        self.window.as_deref().unwrap_or(PANEL)
    }
}

impl Playback {
    /// Has the aircraft's scripts draw now, for a picture of the [scene](Self::scene).
    pub fn draw_panel(&mut self) {
        if self.has_scripts() {
            self.world.scripts.renew_time();
            self.world.scene.script_drawing = Arc::new(script::draw_displays(&mut self.world));
        }
    }

    /// Whether scripts draw after the latest frame.
    pub(crate) fn is_drawing_frame(&self) -> bool {
        self.frame() % FRAMES_A_DRAWING == 1
    }

    /// Opens or closes one of SASL's windows.
    pub(crate) fn show_window(&mut self, name: &str, is_open: bool) {
        script::use_mouse(
            self.operated(),
            if is_open { "open" } else { "close" },
            name,
            Vec2::ZERO,
            0,
        );
    }

    /// Returns whether a script's component has taken the event. A window is opened for it.
    fn offer_to_scripts(&mut self, event: &str, spot: &PanelSpot, notches: i16) -> bool {
        let pixel = Vec2::from(spot.pixel);
        if let Some(window) = &spot.window {
            self.show_window(window, true);
        } else {
            let part = pixel / self.scene().panel().size().as_vec2();
            self.simulate("sim/graphics/view/click_3d_x", f64::from(part.x));
            self.simulate("sim/graphics/view/click_3d_y", f64::from(part.y));
        }
        script::use_mouse(self.operated(), event, spot.display(), pixel, notches)
    }

    /// The instrument that takes a click at a spot, and the half of it.
    pub(crate) fn instrument_at(&self, spot: &PanelSpot) -> Option<(Control, Half)> {
        let found = self.scene().instrument_at(spot.pixel.into()).filter(|_| spot.window.is_none());
        found.map(|(control, is_right)| {
            (control, if is_right { Half::Positive } else { Half::Negative })
        })
    }

    /// Presses at a spot, until [`release`](Self::release). A script's component comes before an
    /// instrument. Returns whether anything has taken the click.
    pub fn press_panel(&mut self, spot: &PanelSpot) -> bool {
        self.release();
        if self.offer_to_scripts("press", spot, 0) {
            self.panel_grip = Some(PanelGrip::Component);
        } else if let Some((control, half)) = self.instrument_at(spot) {
            self.press(&control, half);
            self.panel_grip = Some(PanelGrip::Instrument(control));
        }
        self.panel_grip.is_some()
    }

    /// Moves the pointer that is pressed on a display to another pixel of it.
    pub fn drag_panel(&mut self, pixel: [f32; 2]) {
        match &self.panel_grip {
            Some(PanelGrip::Component) => {
                _ = script::use_mouse(self.operated(), "move", "", pixel.into(), 0)
            }
            Some(PanelGrip::Instrument(control)) if control.is_dragged() => {
                let name = control.names()[0].clone();
                if let Some(value) = self.scene().dragged_value(control.line(), pixel.into()) {
                    _ = self.write(&name, value);
                }
            }
            _ => {}
        }
    }

    pub(super) fn release_panel(&mut self) {
        if let Some(PanelGrip::Component) = self.panel_grip.take() {
            script::use_mouse(self.operated(), "release", "", Vec2::ZERO, 0);
        }
    }

    /// Turns the wheel at a spot, forwards if `notches` is positive. Returns whether anything has taken that.
    pub fn wheel_panel(&mut self, spot: &PanelSpot, notches: i16) -> bool {
        if self.offer_to_scripts("wheel", spot, notches) {
            return true;
        }
        let knob =
            self.instrument_at(spot).filter(|(control, _)| control.manipulator().has_halves());
        let Some((control, _)) = knob else { return false };
        for _ in 0..notches.unsigned_abs() {
            self.press(&control, if notches > 0 { Half::Positive } else { Half::Negative });
            self.release();
        }
        true
    }
}
