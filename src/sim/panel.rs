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

/// What the scripts have made of an event of the mouse.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
#[cfg_attr(not(feature = "scripts"), allow(dead_code))]
pub(super) enum MouseAnswer {
    #[default]
    Unheard,
    /// A handler was called, and has let the event go on.
    Heard,
    Consumed,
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
    /// Has the aircraft's scripts draw now, for a picture of the [scene](Self::scene). As in X-Plane,
    /// they do not draw before their first update, so time must have passed.
    pub fn draw_panel(&mut self) {
        if self.has_scripts() && self.time() > 0.0 {
            self.world.scripts.renew_time();
            self.world.scene.script_drawing = Arc::new(script::draw_displays(&mut self.world));
        }
    }

    /// Somebody wants to see or touch a display, which scripts fill in their first frame.
    pub(super) fn wake_displays(&mut self) {
        if self.has_scripts()
            && self.time() == 0.0
            && let Err(error) = self.next_frame()
        {
            self.news.push(error.to_string());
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

    /// A window is opened for the event.
    fn offer_to_scripts(&mut self, event: &str, spot: &PanelSpot, notches: i16) -> MouseAnswer {
        let pixel = Vec2::from(spot.pixel);
        self.wake_displays();
        if let Some(window) = &spot.window {
            self.show_window(window, true);
        } else {
            let part = pixel / self.scene().panel().size().as_vec2();
            for (name, part) in
                [("sim/graphics/view/click_3d_x", part.x), ("sim/graphics/view/click_3d_y", part.y)]
            {
                // Otherwise each click would seem to have an effect.
                if self.world.scripts.has_found(name) {
                    self.simulate(name, f64::from(part));
                }
            }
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
        let answer = self.offer_to_scripts("press", spot, 0);
        if let Some((control, half)) =
            self.instrument_at(spot).filter(|_| answer < MouseAnswer::Consumed)
        {
            self.press(&control, half);
            self.panel_grip = Some(PanelGrip::Instrument(control));
        } else if answer > MouseAnswer::Unheard {
            self.panel_grip = Some(PanelGrip::Component);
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
        let answer = self.offer_to_scripts("wheel", spot, notches);
        if answer == MouseAnswer::Consumed {
            return true;
        }
        let knob =
            self.instrument_at(spot).filter(|(control, _)| control.manipulator().has_halves());
        let Some((control, _)) = knob else { return answer == MouseAnswer::Heard };
        for _ in 0..notches.unsigned_abs() {
            self.press(&control, if notches > 0 { Half::Positive } else { Half::Negative });
            self.release();
        }
        true
    }
}

#[cfg(all(test, feature = "scripts"))]
mod tests {
    use crate::sim::fixture::{first_failure, with_panel, with_scripts};

    const MAIN: &str = "plugins/sasl/data/modules/main.lua";

    #[track_caller]
    fn assert_passes(instruments: &[&str], files: &[(&str, &str)], steps: &str) {
        let files = Vec::from_iter(files.iter().map(|&(name, text)| (name, text.as_bytes())));
        let (_folder, scene) = with_panel(instruments, &files);
        let mut playback = with_scripts(scene);
        assert_eq!(first_failure(&mut playback, steps), None);
        assert_eq!(playback.startup.log.errors(), []);
    }

    #[test]
    fn instruments_take_clicks_drags_and_the_wheel() {
        let keys = "DATAREF a/n; KEY_FRAME 0 0; KEY_FRAME 10 100";
        assert_passes(
            &[
                &format!("gen_rheostat Knob; POS 100 -156; STEP1 20; STEP2 0; {keys}"),
                &format!("gen_handle Lever; POS 300 -156; {keys}"),
                &format!("gen_needle Bug; POS 500 -156; IS_DRAGGABLE 1; {keys}"),
                "gen_rotary Four; POS 700 -156; ROTARY_TYPE RADIO; DATAREF a/n; KEY_FRAME 3 0; KEY_FRAME 4 1; SHOW_GREATER 5 a/n",
                &format!("gen_LED Value; POS 900 0; DIGITS 3; {keys}"),
            ],
            &[(MAIN, "createGlobalPropertyf('a/n', 0)")],
            "{ click_panel = [105, 100] }, { wheel_panel = [100, 100], by = 2 }, { click_panel = [95, 100] }, { shows = '40' },
             { click = 'Knob' }, { expect = { 'a/n' = 6 } },
             { drag_panel = [300, 100], by = [0, 30] }, { expect = { 'a/n' = 3 } },
             { drag_panel = [500, 100], by = [50, 0] }, { expect = { 'a/n' = 9 } },
             { click_panel = [700, 100] }, { expect = { 'a/n' = 4 } }",
        );
    }

    #[test]
    fn a_component_gets_the_mouse_in_its_own_units_until_the_release() {
        let pad = "size = { 10, 10 } local log, font = '', loadFont('none.ttf')
            for _, name in ipairs({ 'Down', 'Move', 'Up', 'Wheel' }) do
                getfenv()['onMouse' .. name] = function(_, x, y, _, _, _, notches)
                    log = log .. ('%s %g %g %s;'):format(name, x, y, notches or '') return true
                end
            end
            function draw() drawText(font, 0, 0, log, 1, false, false, 0, { 1, 1, 1 }) end";
        let main = "size = { 1024, 1024 } components = { pad { position = { 100, 100, 200, 200 } } }
            contextWindow { name = 'Keys', position = { 500, 500, 40, 40 }, components = { pad { position = { 0, 0, 40, 40 } } } }";
        assert_passes(
            &[],
            &[(MAIN, main), ("plugins/sasl/data/modules/pad.lua", pad)],
            "{ drag_panel = [120, 140], by = [400, 0] }, { wheel_panel = [200, 200], by = -2 },
             { shows = 'Down 1 2 ;Move 21 2 ;Up 21 2 ;Wheel 5 5 -2;' },
             { click_panel = [4, 36], window = 'Keys' }, { shows = 'Down 1 9 ;Up 1 9 ;' }",
        );
    }

    #[test]
    fn letters_side_by_side_are_one_text_and_what_is_off_the_panel_is_none() {
        let main = "size = { 1024, 1024 } local font = loadFont('none.ttf') local page
            function update() page = page or 'CO RTE' end
            function onMouseDown() page = 'INIT' end
            function draw()
                for at = 1, #page do drawText(font, 12 * at, 50, page:sub(at, at), 20) end
                drawText(font, 5000, 50, 'LOST', 20)
            end";
        assert_passes(
            &[],
            &[(MAIN, main)],
            "{ shows = 'CO RTE' }, { click_panel = [1, 1] }, { shows = 'INIT' }",
        );
        let (_folder, scene) = with_panel(
            &["gen_LED N; IMAGE lost; DIGITS 2; DATAREF a/n"],
            &[(MAIN, main.as_bytes())],
        );
        let failure = first_failure(&mut with_scripts(scene), "{ shows = 'LOST' }").unwrap();
        assert!(failure.ends_with("found \"CO RTE\""), "{failure}");
    }

    #[test]
    fn a_held_click_repeats_in_sasl_2() {
        let avionics = "size = { 1024, 1024 } createGlobalPropertyi('a/n', 0)
            components = { rotary { position = { 0, 0, 100, 100 }, value = globalPropertyi('a/n') } }";
        assert_passes(
            &[],
            &[("avionics.lua", avionics)],
            "{ click_panel = [10, 50] }, { expect = { 'a/n' = -1 } },
             { click_panel = [90, 50], hold = 1.02 }, { expect = { 'a/n' = { min = 13, max = 18 } } }",
        );
    }

    #[test]
    fn a_miss_and_a_text_that_is_not_shown_say_what_is_there() {
        let (_folder, scene) = with_panel(
            &["gen_LED N; DIGITS 2; DATAREF a/n"],
            &[(MAIN, b"subpanel { name = 'Map' }")],
        );
        let mut playback = with_scripts(scene);
        for (step, found) in [
            ("{ shows = '7' }", "found \"0\""),
            ("{ click_panel = [5, 5] }", "none there, on a display of 1024 by 1024 pixels"),
            ("{ click_panel = [5, 5], window = 'map' }", "only the windows `Map`"),
        ] {
            let failure = first_failure(&mut playback, step).unwrap();
            assert!(failure.ends_with(found), "{failure}");
        }
    }

    #[test]
    fn drawing_without_end_is_an_error_of_that_component() {
        for (body, cause) in [
            ("while true do drawRectangle(0, 0, 1, 1) end", "at most 200000 drawing commands"),
            ("while true do drawMaskStart() end", "nest at most 64 deep"),
            (
                "drawRectangle(0, 0, width, 5)",
                "main.lua:1: argument 3 of `drawRectangle` must be a number, not nil",
            ),
            ("drawRectangle(0, 0, 5, 5, 'red')", "a colour must be"),
        ] {
            let (_folder, scene) =
                with_panel(&[], &[(MAIN, format!("function draw() {body} end").as_bytes())]);
            let mut playback = with_scripts(scene);
            playback.next_frame().unwrap();
            let errors = playback.startup.log.errors();
            assert!(errors[0].error.to_string().contains(cause), "{errors:?}");
        }
    }
}
