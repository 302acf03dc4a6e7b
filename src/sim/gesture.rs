//! One whole movement of the hand on a control.

use super::{Half, Playback};
use crate::obj8::Action;
use crate::scene::Control;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Gesture {
    Click(Half),
    /// By these parts of the whole travel, as in [`Playback::drag`].
    Drag([f64; 2]),
    Wheel(i16),
}

impl Playback {
    /// Leaves the control pressed, if the gesture presses it.
    pub(crate) fn begin_gesture(&mut self, control: &Control, gesture: Gesture) {
        match gesture {
            Gesture::Click(half) => self.press(control, half),
            Gesture::Drag(parts) => {
                self.press(control, Half::Positive);
                self.drag(parts);
            }
            Gesture::Wheel(notches) => self.wheel(control, notches),
        }
    }

    pub(crate) fn is_pressed(&self) -> bool {
        self.grip.is_some()
    }

    /// The gestures that take a control each way that it can go, the most promising first.
    pub(crate) fn gestures(&self, control: &Control) -> Vec<Gesture> {
        let manipulator = control.manipulator();
        let is_near_end = manipulator.targets().first().is_some_and(|target| {
            let value = super::grip::read(self.scene().registry(), *target);
            (value - target.range[1]).abs() < (value - target.range[0]).abs()
        });
        let mut gestures = match &manipulator.action {
            _ if !control.takes_clicks() => return Vec::new(),
            Action::Panel | Action::Absorb => return Vec::new(),
            _ if manipulator.has_halves() => {
                vec![Gesture::Click(Half::Positive), Gesture::Click(Half::Negative)]
            }
            Action::DragAxis { lever, .. } | Action::DragRotate { lever, .. } => {
                let lift = f64::from(!lever.detents.is_empty());
                vec![Gesture::Drag([1.0, lift]), Gesture::Drag([-1.0, lift])]
            }
            Action::DragXy { .. } => vec![Gesture::Drag([1.0, 1.0]), Gesture::Drag([-1.0, -1.0])],
            Action::CommandAxis { .. } | Action::DragPixels { .. } => {
                vec![Gesture::Drag([1.0, 0.0]), Gesture::Drag([-1.0, 0.0])]
            }
            _ => vec![Gesture::Click(Half::Positive)],
        };
        if is_near_end {
            gestures.reverse();
        }
        // A knob that goes round may be at its start again at both ends, and its script may ignore a jump.
        if let (
            Gesture::Drag([along, lift]),
            Action::DragAxis { .. } | Action::DragRotate { .. },
            Some(target),
        ) = (gestures[0], &manipulator.action, manipulator.targets().first())
        {
            let a_little = (1.2 / (target.range[1] - target.range[0]).abs()).clamp(0.001, 0.125);
            gestures.push(Gesture::Drag([along * (a_little * 1e3).ceil() / 1e3, lift]));
        }
        gestures
    }
}

impl Control {
    pub(crate) fn is_dragged(&self) -> bool {
        self.kind().starts_with("drag") || self.kind() == "command_axis"
    }

    /// Whether it matters how long the control is pressed.
    pub(crate) fn acts_while_held(&self) -> bool {
        match self.manipulator().action {
            Action::Command(_)
            | Action::CommandPair(_)
            | Action::CommandAxis { .. }
            | Action::Push(_) => true,
            Action::Step { hold, .. } => hold != 0.0,
            _ => false,
        }
    }
}
