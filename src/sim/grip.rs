//! What pressing, dragging, wheeling and releasing do, for each type of manipulator.

use crate::Registry;
use crate::anim::Track;
use crate::obj8::{Action, Lever, WrittenDataref};
use crate::scene::Control;

/// The part of a `command_axis` travel after which its command is held.
const COMMAND_THRESHOLD: f64 = 0.1;

/// The half of a knob or a switch that is pressed. Other manipulators ignore it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub enum Half {
    /// The right or the top, which fires the positive command or adds.
    #[default]
    Positive,
    /// The left or the bottom.
    Negative,
}

#[derive(Debug, Clone, PartialEq)]
pub(super) enum GripEffect {
    Write(String, f64),
    Begin(String),
    End(String),
}

/// A control, from its press to its release.
#[derive(Debug)]
pub(super) struct Grip {
    control: Control,
    /// The values of its datarefs when it was pressed. A drag counts from them.
    starts: [f64; 2],
    /// Where a lever has got to, which decides the detents that are in its way.
    position: f64,
    held_command: Option<String>,
    /// What is added each second, for a type that steps while it is held.
    hold_rate: f64,
}

pub(super) fn read(registry: &Registry, target: WrittenDataref<'_>) -> f64 {
    registry.find(target.dataref).map_or(0.0, |slot| registry.get(slot))
}

fn write(target: WrittenDataref<'_>, value: f64) -> GripEffect {
    GripEffect::Write(target.dataref.into(), value)
}

/// The range may run backwards.
fn clamp(value: f64, [from, to]: [f64; 2]) -> f64 {
    value.max(from.min(to)).min(from.max(to))
}

/// `start`, moved by a part of the target's range.
fn slide(target: WrittenDataref<'_>, start: f64, part: f64) -> f64 {
    clamp(start + part * (target.range[1] - target.range[0]), target.range)
}

/// Adds to the present value. One that wraps and passes an end comes in at the other.
fn step(registry: &Registry, target: WrittenDataref<'_>, by: f64, wraps: bool) -> GripEffect {
    let value = read(registry, target) + by;
    let [first, last] = target.range;
    let min = first.min(last);
    let width = (last - first).abs();
    let clamped = clamp(value, target.range);
    let comes_round = wraps && clamped != value && width > 0.0;
    write(target, if comes_round { min + (value - min).rem_euclid(width) } else { clamped })
}

/// The value that a lever goes to when it is dragged from `start` by a part of its whole travel,
/// if no detent stops it.
pub(super) fn lever_goal(action: &Action<'_>, start: f64, along: f64) -> f64 {
    match action {
        Action::DragAxis { lever, .. } => slide(lever.target, start, along),
        Action::DragRotate { lever, keys, .. } => {
            let angles = [keys[0].1, keys[keys.len() - 1].1];
            let angle =
                Track::new(keys.iter().copied()).sample(start) + along * (angles[1] - angles[0]);
            let values = Track::new(keys.iter().map(|&(value, angle)| (angle, value)));
            clamp(values.sample(clamp(angle, angles)), lever.target.range)
        }
        _ => start,
    }
}

impl Grip {
    pub(super) fn press(
        control: &Control,
        half: Half,
        registry: &Registry,
    ) -> (Self, Vec<GripEffect>) {
        let manipulator = control.manipulator();
        let starts = match &manipulator.action {
            Action::DragXy { targets, .. } => targets.map(|target| read(registry, target)),
            Action::DragPixels { target, .. } => [read(registry, *target), 0.0],
            Action::DragAxis { lever, .. } | Action::DragRotate { lever, .. } => [
                read(registry, lever.target),
                lever.lift.map_or(0.0, |(lift, _)| read(registry, lift)),
            ],
            _ => [0.0; 2],
        };
        let mut grip = Self {
            control: control.clone(),
            starts,
            position: starts[0],
            held_command: None,
            hold_rate: 0.0,
        };
        let effects = match manipulator.action {
            Action::Command(command) => grip.hold_command(Some(command)),
            Action::CommandPair(commands) => grip.hold_command(Some(commands[half as usize])),
            Action::Push(target) | Action::Radio(target) => vec![write(target, target.range[0])],
            Action::Toggle(target) => {
                let ([on, off], value) = (target.range, read(registry, target));
                vec![write(target, if (value - on).abs() < (value - off).abs() { off } else { on })]
            }
            Action::Step { target, click, hold, wraps, has_halves } => {
                let sign = if has_halves && half == Half::Negative { -1.0 } else { 1.0 };
                grip.hold_rate = sign * hold;
                vec![step(registry, target, sign * click, wraps)]
            }
            _ => Vec::new(),
        };
        (grip, effects)
    }

    /// Changes which command it holds.
    fn hold_command(&mut self, command: Option<&str>) -> Vec<GripEffect> {
        if self.held_command.as_deref() == command {
            return Vec::new();
        }
        let ended = std::mem::replace(&mut self.held_command, command.map(String::from));
        let mut effects = Vec::from_iter(ended.map(GripEffect::End));
        effects.extend(self.held_command.clone().map(GripEffect::Begin));
        effects
    }

    /// A frame of `elapsed` seconds passes while it is pressed.
    pub(super) fn hold(&self, elapsed: f64, registry: &Registry) -> Option<GripEffect> {
        if self.hold_rate * elapsed == 0.0 {
            return None;
        }
        let Action::Step { target, wraps, .. } = self.control.manipulator().action else {
            return None;
        };
        Some(step(registry, target, self.hold_rate * elapsed, wraps))
    }

    /// The pointer has moved since the press by these parts of the whole travel.
    pub(super) fn drag(&mut self, [along, across]: [f64; 2]) -> Vec<GripEffect> {
        let control = self.control.clone();
        let start = self.starts[0];
        let action = control.manipulator().action;
        match action {
            Action::CommandAxis { commands, .. } => self.hold_command(
                (along.abs() >= COMMAND_THRESHOLD).then(|| commands[usize::from(along < 0.0)]),
            ),
            Action::DragAxis { ref lever, .. } | Action::DragRotate { ref lever, .. } => {
                self.move_lever(lever, lever_goal(&action, start, along), across)
            }
            Action::DragXy { targets: [x, y], .. } => {
                vec![write(x, slide(x, start, along)), write(y, slide(y, self.starts[1], across))]
            }
            Action::DragPixels { target, step, exponent, .. } => {
                let part =
                    along.abs().powf(if exponent > 0.0 { exponent } else { 1.0 }).copysign(along);
                let change = part * (target.range[1] - target.range[0]);
                let change = if step > 0.0 { (change / step).round() * step } else { change };
                vec![write(target, clamp(start + change, target.range))]
            }
            _ => Vec::new(),
        }
    }

    /// Moves a lever towards `goal` as far as its detents allow, lifted by a part of its whole lift.
    fn move_lever(&mut self, lever: &Lever<'_>, goal: f64, lifted_by: f64) -> Vec<GripEffect> {
        let Some((lift, _)) =
            lever.lift.filter(|(lift, metres)| *metres != 0.0 && lift.range[0] != lift.range[1])
        else {
            return vec![write(lever.target, goal)];
        };
        let [rest, top] = lift.range;
        let pulled = (slide(lift, self.starts[1], lifted_by) - rest).abs();
        self.position = lever.stop(self.position, goal, pulled);
        let height = pulled.max(lever.floor(self.position));
        vec![
            write(lift, clamp(rest + height.copysign(top - rest), lift.range)),
            write(lever.target, self.position),
        ]
    }

    pub(super) fn release(mut self) -> Vec<GripEffect> {
        let mut effects = self.hold_command(None);
        if let Action::Push(target) = self.control.manipulator().action {
            effects.push(write(target, target.range[1]));
        }
        effects
    }

    /// One notch of the wheel over a control.
    pub(super) fn wheel(control: &Control, half: Half, registry: &Registry) -> Vec<GripEffect> {
        let manipulator = control.manipulator();
        if let Action::CommandPair(commands) = manipulator.action {
            return vec![
                GripEffect::Begin(commands[half as usize].into()),
                GripEffect::End(commands[half as usize].into()),
            ];
        }
        let (Some(by), Some(&target)) = (manipulator.wheel(), manipulator.targets().first()) else {
            return Vec::new();
        };
        let wraps = matches!(manipulator.action, Action::Step { wraps: true, .. });
        vec![step(registry, target, if half == Half::Positive { by } else { -by }, wraps)]
    }
}

impl Lever<'_> {
    /// The height that it rests on at a position. Where detents meet, the lowest counts.
    fn floor(&self, position: f64) -> f64 {
        // The position may have been through a 32-bit dataref.
        let under = self
            .detents
            .iter()
            .filter(|detent| crate::anim::in_range(position, None, [detent.start, detent.end]));
        under.map(|detent| detent.height).reduce(f64::min).unwrap_or(0.0)
    }

    /// Where it stops on its way from `from` to `goal`, while it is pulled up by `pulled`: at
    /// the edge of the first detent that is higher than both that and the floor at the edge.
    fn stop(&self, from: f64, goal: f64, pulled: f64) -> f64 {
        let mut stop = goal;
        for detent in &self.detents {
            let edge = if goal > from { detent.start } else { detent.end };
            let is_on_the_way = crate::anim::in_range(edge, None, [from.min(stop), from.max(stop)]);
            if is_on_the_way && detent.height > pulled.max(self.floor(edge)) + 1e-6 {
                stop = edge;
            }
        }
        stop
    }
}
