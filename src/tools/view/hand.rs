//! Operating a flight from the page, and explaining what came of it.

use serde::Serialize;

use super::flight::Flight;
use super::recording::frames;
use super::trace::StandingErrors;
use crate::base::{file, text};
use crate::dataref::PublishError;
use crate::drawing::PanelPlane;
use crate::scene::Control;
use crate::sim::step::Step;
use crate::sim::{Drag, Gesture, Half, PanelSpot, Playback, Pointer, Value};
use crate::tools::wiring::ControlReport;

/// How many of a control's handlers are shown with the text of their lines.
const MOST_SOURCE_LINES: usize = 4;

enum HandTarget {
    Control(Control, Drag),
    /// With the surface that was pressed, unless the display was shown flat.
    Display(PanelSpot, Option<PanelPlane>),
}

pub(super) struct Hand {
    target: HandTarget,
    /// What it has done so far.
    gesture: Gesture,
    pressed_at: f64,
}

#[derive(Serialize)]
pub(super) struct Explanation {
    #[serde(flatten)]
    report: ControlReport,
    /// The text of the first handlers' lines.
    source: Vec<String>,
    errors: StandingErrors,
    /// More effects may still come.
    is_watching: bool,
}

impl Flight {
    pub(super) fn press(&mut self, control: &Control, half: Half, drag: Drag) {
        self.release();
        self.begin(control, false);
        let half = if control.manipulator().has_halves() { half } else { Half::Positive };
        self.touch(|playback| playback.press(control, half));
        let gesture = Gesture::Click(half);
        self.hand = Some(Hand {
            target: HandTarget::Control(control.clone(), drag),
            gesture,
            pressed_at: self.time(),
        });
    }

    /// Presses or turns the wheel on a display. Returns whether anything has taken that.
    pub(super) fn use_display(
        &mut self,
        mut spot: PanelSpot,
        plane: Option<PanelPlane>,
        notches: Option<i16>,
    ) -> bool {
        self.release();
        spot.pixel = spot.pixel.map(f32::round);
        let description = format!("{} at {}, {}", spot.display(), spot.pixel[0], spot.pixel[1]);
        let instrument = self.playback.instrument_at(&spot).map(|(control, _)| control);
        let Some(control) =
            instrument.or_else(|| Control::on_display(self.scene().path(), description))
        else {
            return false;
        };
        self.begin(&control, notches.is_some());
        let mut is_taken = false;
        self.touch(|playback| {
            is_taken = match notches {
                Some(notches) => playback.wheel_panel(&spot, notches),
                None => playback.press_panel(&spot),
            }
        });
        if !is_taken {
            self.trace.forget();
        } else if let Some(notches) = notches {
            self.record(Step::operate_panel(spot, Gesture::Wheel(notches), 0.0));
        } else {
            let target = HandTarget::Display(spot, plane);
            let gesture = Gesture::Click(Half::Positive);
            self.hand = Some(Hand { target, gesture, pressed_at: self.time() });
        }
        is_taken
    }

    pub(super) fn drag(&mut self, pointer: &Pointer) {
        let Some(hand) = &mut self.hand else { return };
        match &mut hand.target {
            HandTarget::Control(control, drag) if control.is_dragged() => {
                // With four decimals, a test can repeat it exactly.
                let parts = drag.follow(pointer).map(|part| (part * 1e4).round() / 1e4);
                hand.gesture = Gesture::Drag(parts);
                self.touch(|playback| playback.drag(parts));
            }
            HandTarget::Display(_, Some(plane)) => {
                let pixel = plane.pixel_on_ray(pointer.eye.into(), pointer.direction.into());
                self.drag_on_display(pixel.into());
            }
            _ => {}
        }
    }

    pub(super) fn drag_on_display(&mut self, pixel: [f32; 2]) {
        let pixel = pixel.map(f32::round);
        if let Some(Hand { target: HandTarget::Display(spot, _), gesture, .. }) = &mut self.hand
            && pixel.iter().all(|part| part.is_finite())
            && (pixel != spot.pixel || matches!(gesture, Gesture::Drag(_)))
        {
            *gesture = Gesture::Drag([0, 1].map(|axis| f64::from(pixel[axis] - spot.pixel[axis])));
            self.touch(|playback| playback.drag_panel(pixel));
        }
    }

    pub(super) fn release(&mut self) {
        let Some(Hand { target, gesture, pressed_at }) = self.hand.take() else { return };
        // A script that looks at a button in each frame must see even the shortest click.
        if self.time() == pressed_at {
            self.next_frame();
        }
        self.touch(Playback::release);
        let held = frames(self.time() - pressed_at) as f64 / self.playback.fps();
        let step = match target {
            HandTarget::Control(control, _) if control.names().is_empty() => return,
            HandTarget::Control(control, _) => {
                let hold = if control.acts_while_held() { held } else { 0.0 };
                Step::operate(self.scene().label(&control), gesture, hold)
            }
            HandTarget::Display(spot, _) => Step::operate_panel(spot, gesture, held),
        };
        self.recording.add(step, [pressed_at, self.time()]);
    }

    pub(super) fn wheel(&mut self, control: &Control, notches: i16) {
        self.release();
        self.begin(control, true);
        self.touch(|playback| playback.wheel(control, notches));
        self.record(Step::operate(self.scene().label(control), Gesture::Wheel(notches), 0.0));
    }

    fn record(&mut self, step: Step) {
        self.recording.add(step, [self.time(); 2]);
    }

    fn begin(&mut self, control: &Control, is_continued: bool) {
        if !control.fires_commands() {
            for name in control.names() {
                self.adopt(name);
            }
        }
        self.trace.begin(&mut self.playback, control, is_continued);
    }

    /// Without scripts, the stand-in simulator owns whatever nobody else does, so that the switches
    /// of an object can be tried before they have a script.
    fn adopt(&mut self, name: &str) {
        if !self.playback.has_scripts() {
            self.playback.simulate(name, self.playback.read(name));
        }
    }

    /// What a script makes of a control is the script's to do again, so it does not count as written.
    fn touch(&mut self, act: impl FnOnce(&mut Playback)) {
        self.written.extend(self.trace.act(&mut self.playback, act));
    }

    pub(super) fn write(&mut self, name: &str, value: Value) -> Result<(), PublishError> {
        self.trace.stop();
        self.adopt(name);
        self.playback.write(name, value.clone())?;
        self.written.insert(name.into());
        self.record(Step::Write([(name, value)].into_iter().collect()));
        Ok(())
    }

    pub(super) fn begin_command(&mut self, name: &str) {
        if self.held.insert(name.into()) {
            self.trace.stop();
            self.playback.begin_command(name);
            self.record(Step::Begin(name.into()));
            self.step();
        }
    }

    pub(super) fn end_command(&mut self, name: &str) {
        if self.held.shift_remove(name) {
            self.playback.end_command(name);
            self.record(Step::End(name.into()));
            self.step();
        }
    }

    pub(super) fn explain(&mut self) -> Option<Explanation> {
        let report = self.trace.report(&self.playback)?;
        let mut source = Vec::new();
        for place in report.handlers.iter().take(MOST_SOURCE_LINES) {
            let text = self.source_lines.entry(place.clone()).or_insert_with(|| {
                let path = self.playback.scene().path().with_file_name(&place.path);
                let script = file::read_text(&path).unwrap_or_default();
                let line = text::lines(&script).nth(place.line.saturating_sub(1) as usize);
                line.unwrap_or_default().trim().chars().take(200).collect()
            });
            source.push(text.clone());
        }
        let errors = self.trace.standing_errors(&self.playback);
        Some(Explanation {
            report,
            source,
            errors,
            is_watching: self.trace.is_watching(&self.playback),
        })
    }
}
