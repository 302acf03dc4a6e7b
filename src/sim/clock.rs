//! The one clock of a playback, and the ways to let it run.

use super::Playback;
use crate::Error;

/// Frames a second, unless the user says otherwise.
pub(crate) const USUAL_FPS: f64 = 60.0;
/// Scripts get so long before a still picture is taken.
const SETTLING_SECONDS: f64 = 1.0;
/// A longer way to a still picture is played in longer frames.
const MOST_FRAMES_TO_A_STILL: f64 = 36_000.0;

#[derive(Debug, Clone)]
pub(super) struct FrameClock {
    pub(super) fps: f64,
    /// The time of the latest frame, once there has been one.
    pub(super) now: Option<f64>,
    /// The seconds for which the simulator has been paused. Simulated time lags by them.
    pub(super) paused: f64,
}

impl FrameClock {
    /// Returns the simulated time, and the simulated length of the frame.
    pub(super) fn advance(&mut self, time: f64, is_paused: bool) -> (f64, f64) {
        let passed = self.now.replace(time).map_or(0.0, |last| (time - last).max(0.0));
        if is_paused {
            self.paused += passed;
        }
        (time - self.paused, if is_paused { 0.0 } else { passed })
    }
}

impl Playback {
    /// The time of the latest frame, in seconds.
    pub fn time(&self) -> f64 {
        self.clock.now.unwrap_or(0.0)
    }

    /// Sets how many times a second [`next_frame`](Self::next_frame) comes. The default is 60.
    pub fn set_fps(&mut self, fps: f64) {
        self.clock.fps = fps;
    }

    pub(crate) fn fps(&self) -> f64 {
        self.clock.fps
    }

    /// The number of the latest frame.
    pub(crate) fn frame(&self) -> usize {
        (self.time() * self.clock.fps).round() as usize
    }

    /// How many frames so many seconds are. A part of a frame counts as a whole one.
    pub fn frames_in(&self, seconds: f64) -> usize {
        (seconds * self.clock.fps - 1e-6).ceil() as usize
    }

    /// Runs the frame after the latest, as [`step`](Self::step) does. After every fifth, scripts
    /// also [draw](Self::draw_panel).
    pub fn next_frame(&mut self) -> Result<(), Error> {
        self.step((self.frame() + 1) as f64 / self.clock.fps)?;
        if self.is_drawing_frame() {
            self.draw_panel();
        }
        Ok(())
    }

    pub(crate) fn pass(&mut self, frames: usize) -> Result<(), Error> {
        (0..frames).try_for_each(|_| self.next_frame())
    }

    /// When a still picture is taken unless the user says.
    pub(crate) fn still_time(&self) -> f64 {
        let settling = if self.has_scripts() { SETTLING_SECONDS } else { 0.0 };
        self.world.airport.as_ref().map_or(settling, |airport| airport.docking_time().max(settling))
    }

    /// Plays from 0 to `end` seconds.
    pub(crate) fn play_to(&mut self, end: f64) -> Result<(), Error> {
        let fps = self.clock.fps.min(MOST_FRAMES_TO_A_STILL / end);
        frame_times(end, fps).try_for_each(|time| self.step(time))
    }
}

/// The time of each frame from 0 to `end`, which is the last even if it falls between two.
pub(crate) fn frame_times(end: f64, fps: f64) -> impl Iterator<Item = f64> {
    let whole = (0u64..).map(move |frame| frame as f64 / fps);
    whole.take_while(move |time| (end - time) * fps > 1e-6).chain([end])
}
