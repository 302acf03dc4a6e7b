//! Which parts of a scene differ between two sets of dataref values.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use glam::DVec3;

use super::{Control, Member, PoseDiff, Scene};
use crate::anim::fold::{Folded, Mover, StepTransform};
use crate::anim::{light_level, wrap};
use crate::base::text::SourceLine;
use crate::dataref::Slot;
use crate::obj8::{Group, Role};

/// Every line that moves, shows or lights something that is drawn, by the dataref that drives it.
/// Lines that follow `CMND=` are left out, since they move whether or not a command does anything.
#[derive(Debug, Default)]
pub(crate) struct Parts {
    lines: Vec<(SourceLine, DatarefReader)>,
    by_slot: HashMap<Slot, Vec<usize>>,
    /// For each object, its animation, and the switches that have a draw directly under them.
    objects: Vec<(Folded, Vec<usize>)>,
    /// By the line of a manipulator, the lines of the animations that carry its click spots.
    carriers: HashMap<SourceLine, HashSet<u32>>,
}

#[derive(Debug, Clone, Copy)]
enum DatarefReader {
    /// The number of its object, and its own index there.
    Mover(usize, usize),
    Switch(usize, usize),
    LightLevel([f64; 2]),
    /// The hide dataref of a whole object, in the `.acf`.
    Attachment,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct MovedPart {
    /// The same for one line in every comparison.
    pub(crate) id: usize,
    pub(crate) at: SourceLine,
    pub(crate) role: Role,
    /// In metres, in degrees, or as a part of the full light level. For a show or a hide it is 1.
    pub(crate) amount: f64,
}

/// A part that is plainly not meant to go far past its keys.
#[derive(Debug, Clone)]
pub(crate) struct KeyedPart {
    pub(crate) slot: Slot,
    pub(crate) at: SourceLine,
    /// The values of its first and its last key.
    pub(crate) keys: [f64; 2],
    /// The values beyond which it is far past them. One is infinite where the part stops at its key.
    pub(crate) bounds: [f64; 2],
}

impl Parts {
    pub(crate) fn new(scene: &Scene) -> Self {
        let mut parts = Self::default();
        let mut seen = HashSet::new();
        for member in scene.members().iter().filter(|member| !member.is_never_drawn) {
            if seen.insert(member.path()) {
                parts.add_object(scene, member);
            }
            let named = member.attachment().and_then(|attachment| attachment.hidden_by.as_ref());
            if let Some((slot, (_, (line, _)))) = member.hidden_by.zip(named) {
                let at = SourceLine { path: scene.path().into(), line: *line };
                parts.add(scene, slot, at, DatarefReader::Attachment);
            }
        }
        parts
    }

    fn add(&mut self, scene: &Scene, slot: Slot, at: SourceLine, reader: DatarefReader) {
        if !scene.registry().is_command(slot) {
            self.by_slot.entry(slot).or_default().push(self.lines.len());
            self.lines.push((at, reader));
        }
    }

    fn add_object(&mut self, scene: &Scene, member: &Member) {
        let path = Arc::from(member.path());
        let number = self.objects.len();
        let at = |line| SourceLine { path: Arc::clone(&path), line };
        let object = member.object();
        let registry = scene.registry();
        let folded = Folded::bound_to(object, registry);
        let mut carries_draw = vec![false; folded.movers.len() + 1];
        let mut switches_of_draws = HashSet::new();
        let mut light_levels = HashSet::new();
        let manipulators = object.manipulators();
        for draw in object.draws() {
            if let Some(manipulator) = manipulators.of(&draw) {
                let carriers = self.carriers.entry(at(manipulator.statement.line())).or_default();
                carriers.extend(draw.animations().map(|animation| animation.statement().line()));
            }
            let frame = folded.frame_of(&draw);
            carries_draw[frame.mover] = true;
            switches_of_draws.insert(frame.switch);
            if let Some(line) = draw.attributes().get(Group::LightLevel)
                && light_levels.insert(line.line())
                && let Some(slot) = registry.find(line.text(2))
            {
                self.add(scene, slot, at(line.line()), DatarefReader::LightLevel(line.numbers(0)));
            }
        }
        for (index, mover) in folded.movers.iter().enumerate().rev() {
            carries_draw[mover.from.mover] |= carries_draw[index + 1];
        }
        let line_of = |animation: u32| at(object.animation(animation).statement().line());
        for (index, mover) in folded.movers.iter().enumerate() {
            if carries_draw[index + 1] {
                let reader = DatarefReader::Mover(number, index);
                self.add(scene, mover.input().slot, line_of(mover.animation), reader);
            }
        }
        for (index, switch) in folded.switches.iter().enumerate() {
            let reader = DatarefReader::Switch(number, index);
            self.add(scene, switch.input.slot, line_of(switch.animation), reader);
        }
        self.objects.push((folded, switches_of_draws.into_iter().collect()));
    }

    /// Whether a part that has moved is the control itself: the line carries its click spot, or follows
    /// the very dataref that it writes. What is shown, hidden or lit is something else.
    pub(crate) fn is_own(
        &self,
        control: &Control,
        part: &MovedPart,
        follows_its_dataref: bool,
    ) -> bool {
        let place = SourceLine { path: control.path().into(), line: control.line() };
        let is_carrier = part.at.path == place.path
            && self.carriers.get(&place).is_some_and(|lines| lines.contains(&part.at.line));
        matches!(part.role, Role::Rotate | Role::Translate) && (follows_its_dataref || is_carrier)
    }

    pub(crate) fn keyed(&self) -> Vec<KeyedPart> {
        let mut keyed = Vec::new();
        for (at, reader) in &self.lines {
            let DatarefReader::Mover(object, index) = *reader else { continue };
            let mover = &self.objects[object].0.movers[index];
            if let Some([keys, bounds]) = key_bounds(mover) {
                keyed.push(KeyedPart { slot: mover.input().slot, at: at.clone(), keys, bounds });
            }
        }
        keyed
    }

    pub(crate) fn reads(&self, slot: Slot) -> bool {
        self.by_slot.contains_key(&slot)
    }

    /// The parts that `slot` drives, and that look different at the `new` values than at the `old`.
    pub(crate) fn moved(
        &self,
        slot: Slot,
        [old, new]: [&dyn Fn(Slot) -> f64; 2],
    ) -> Vec<MovedPart> {
        let values = [old(slot), new(slot)];
        let shown_or_hidden = |is_visible| if is_visible { Role::Show } else { Role::Hide };
        let switched = |is_switched| PoseDiff { is_switched, ..PoseDiff::default() };
        let mut moved = Vec::new();
        for &id in self.by_slot.get(&slot).into_iter().flatten() {
            let (role, diff) = match self.lines[id].1 {
                DatarefReader::Mover(object, index) => {
                    travel(&self.objects[object].0.movers[index], values)
                }
                DatarefReader::Switch(object, index) => {
                    let (folded, switches_of_draws) = &self.objects[object];
                    let switch = &folded.switches[index];
                    if switch.acts(values[0]) == switch.acts(values[1]) {
                        continue;
                    }
                    let is_under_it = under(folded, index);
                    let [before, after] = [old, new].map(|value| visibility(folded, value));
                    let differs =
                        |&number: &usize| is_under_it[number] && before[number] != after[number];
                    let role = shown_or_hidden(switch.acts(values[1]) == switch.shows);
                    (role, switched(switches_of_draws.iter().any(differs)))
                }
                DatarefReader::LightLevel(bounds) => {
                    let [from, to] = values.map(|value| light_level(value, bounds));
                    let light_level = (to - from).abs().into();
                    (Role::LightLevel, PoseDiff { light_level, ..PoseDiff::default() })
                }
                DatarefReader::Attachment => {
                    let [was_shown, is_shown] = values.map(|value| value == 0.0);
                    (shown_or_hidden(is_shown), switched(was_shown != is_shown))
                }
            };
            if diff.can_be_seen() {
                let size = diff.metres + diff.degrees + diff.light_level;
                let amount = if diff.is_switched { 1.0 } else { size };
                moved.push(MovedPart { id, at: self.lines[id].0.clone(), role, amount });
            }
        }
        moved
    }
}

fn travel(mover: &Mover, values: [f64; 2]) -> (Role, PoseDiff) {
    let inputs = values.map(|value| wrap(value, mover.input().period));
    match &mover.transform {
        StepTransform::Rotation(rotation) => {
            let [from, to] = inputs.map(|input| rotation.track.sample(input));
            (Role::Rotate, PoseDiff { degrees: (to - from).abs() * 360.0, ..PoseDiff::default() })
        }
        StepTransform::Translation(translation) => {
            let position =
                |input| DVec3::from(translation.tracks.each_ref().map(|track| track.sample(input)));
            let metres = position(inputs[0]).distance(position(inputs[1]));
            (Role::Translate, PoseDiff { metres, ..PoseDiff::default() })
        }
    }
}

/// A part is far past its keys once it has gone as far again as they reach. There are no bounds for what
/// turns without end, nor for two keys close together, which only give a rate.
fn key_bounds(mover: &Mover) -> Option<[[f64; 2]; 2]> {
    let track = match &mover.transform {
        StepTransform::Rotation(rotation) => &rotation.track,
        StepTransform::Translation(translation) => {
            translation.tracks.iter().find(|track| track.varies())?
        }
    };
    let first = track.keys().first()?.0;
    let last = track.keys().last()?.0;
    let (span, (_, whole)) = (last - first, travel(mover, [first, last]));
    let has_ends = match track.keys().len() {
        2 => (45.0..=180.0).contains(&whole.degrees) || whole.metres >= 0.05,
        _ => whole.degrees < 350.0,
    };
    let bound = |key: f64, beyond: f64| match travel(mover, [key, key + beyond]).1 {
        further if further.degrees >= 30.0 || further.metres >= 0.05 => key + beyond,
        _ => beyond * f64::INFINITY,
    };
    (has_ends && span > 0.0 && mover.input().period.is_none())
        .then(|| [[first, last], [bound(first, -span), bound(last, span)]])
}

/// Whether what follows each switch is visible. Switches are numbered from 1, as in a frame.
fn visibility(folded: &Folded, value: &dyn Fn(Slot) -> f64) -> Vec<bool> {
    let mut visible = vec![true];
    for switch in &folded.switches {
        visible.push(switch.is_visible(value(switch.input.slot), visible[switch.parent]));
    }
    visible
}

/// Whether each switch, numbered from 1, is the one at `index` or lies under it.
fn under(folded: &Folded, index: usize) -> Vec<bool> {
    let mut is_under = vec![false];
    for (other, switch) in folded.switches.iter().enumerate() {
        is_under.push(other == index || is_under[switch.parent]);
    }
    is_under
}

impl MovedPart {
    /// Such as `turns 40°`.
    pub(crate) fn describe(&self) -> String {
        match self.role {
            Role::Rotate => format!("turns {}°", significant(self.amount)),
            Role::Translate => format!("moves {} mm", significant(self.amount * 1000.0)),
            Role::Show => "appears".into(),
            Role::Hide => "disappears".into(),
            _ => "changes its light level".into(),
        }
    }
}

fn significant(amount: f64) -> String {
    crate::base::text::rounded(amount, (1.0 - amount.log10().floor()).clamp(0.0, 6.0) as usize)
}
