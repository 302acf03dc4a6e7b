//! A manipulator together with the lines that modify it.

use glam::DVec3;

use super::{
    ArgumentKind, Directive, Draw, DrawKind, Group, Instruction, Object, Section, Statement,
};
use crate::dataref::NameParts;

/// One `ATTR_manip_` line, or an `ATTR_cockpit` line that sends clicks to the panel.
#[derive(Debug, Clone)]
pub(crate) struct Manipulator<'a> {
    pub(crate) statement: Statement<'a>,
    pub(crate) action: Action<'a>,
    /// The wheel, keyframe and detent lines that belong to it, in file order.
    pub(crate) modifiers: Vec<Statement<'a>>,
    /// The attribute that ends it. There is none at the end of a LOD or of the file.
    pub(crate) replaced_by: Option<Statement<'a>>,
}

/// What a manipulator does. A name that the line lacks is empty.
#[derive(Debug, Clone)]
pub(crate) enum Action<'a> {
    /// Passes the click to the 2-D panel.
    Panel,
    /// `noop` and `device` take the click, and change nothing that an object can see.
    Absorb,
    /// Holds a command while it is pressed.
    Command(&'a str),
    /// A knob or a switch with two halves, which hold the positive and the negative command.
    CommandPair([&'a str; 2]),
    /// A drag along `travel` holds the positive command, and a drag against it the negative.
    CommandAxis { commands: [&'a str; 2], travel: DVec3 },
    /// Writes the first value of the range when pressed, and the second when released.
    Push(WrittenDataref<'a>),
    /// Writes the first value of the range when pressed.
    Radio(WrittenDataref<'a>),
    /// Changes between on, the first value of the range, and off, the second.
    Toggle(WrittenDataref<'a>),
    /// Adds `click` when pressed and `hold` while held. With halves, the negative half subtracts.
    Step { target: WrittenDataref<'a>, click: f64, hold: f64, wraps: bool, has_halves: bool },
    /// A lever that slides. `travel` is its whole way, in metres.
    DragAxis { lever: Lever<'a>, travel: DVec3 },
    /// A lever that turns. Each key is a value of the dataref and its angle in degrees.
    DragRotate { lever: Lever<'a>, pivot: DVec3, axis: DVec3, keys: Vec<(f64, f64)> },
    /// The pointer's x and y each drive a dataref. `pixels` is the whole way of each.
    DragXy { targets: [WrittenDataref<'a>; 2], pixels: [f64; 2] },
    /// A sideways drag over `pixels` covers the range, in multiples of `step`.
    DragPixels { target: WrittenDataref<'a>, pixels: f64, step: f64, exponent: f64 },
}

/// A dataref that a manipulator writes, with the line's two values for it. They may run backwards.
#[derive(Debug, Clone, Copy)]
pub(crate) struct WrittenDataref<'a> {
    pub(crate) dataref: &'a str,
    pub(crate) range: [f64; 2],
}

#[derive(Debug, Clone)]
pub(crate) struct Lever<'a> {
    pub(crate) target: WrittenDataref<'a>,
    /// The second dataref, and the distance in metres that the lever lifts over its range.
    pub(crate) lift: Option<(WrittenDataref<'a>, f64)>,
    pub(crate) detents: Vec<Detent<'a>>,
}

/// An `ATTR_axis_detent_range`: from `start` to `end` the lever must be lifted by `height`, which
/// is in the units of the lift's dataref.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Detent<'a> {
    pub(crate) statement: Statement<'a>,
    pub(crate) start: f64,
    pub(crate) end: f64,
    pub(crate) height: f64,
}

/// All the manipulators of an object.
#[derive(Debug, Clone, Default)]
pub(crate) struct Manipulators<'a> {
    /// In file order.
    pub(crate) all: Vec<Manipulator<'a>>,
    /// The modifiers that belong to no manipulator. Each comes with the manipulator that was in
    /// force, if there was one of a type that it cannot modify.
    pub(crate) strays: Vec<(Statement<'a>, Option<Directive>)>,
}

impl Object {
    /// A modifier belongs to the manipulator that is in force where it stands.
    pub(crate) fn manipulators(&self) -> Manipulators<'_> {
        use Directive::{Cockpit, ManipNone, NoCockpit, UseCockpitRegion};
        let mut manipulators = Manipulators::default();
        let mut in_force = None;
        let mut modifiers = Vec::new();
        for step in self.steps() {
            let statement = match *step {
                Instruction::State(index) => self.statement(index),
                Instruction::Lod(_) => {
                    manipulators.add(in_force.take(), std::mem::take(&mut modifiers), None);
                    continue;
                }
                _ => continue,
            };
            let next = match (statement.directive(), statement.directive().section()) {
                (_, Section::Modifier) => {
                    modifiers.push(statement);
                    continue;
                }
                (Cockpit | UseCockpitRegion, _) | (_, Section::Sets(Group::Manipulator)) => {
                    Some(statement)
                }
                (ManipNone | NoCockpit, _) => None,
                _ => continue,
            };
            manipulators.add(in_force, std::mem::take(&mut modifiers), Some(statement));
            in_force = next;
        }
        manipulators.add(in_force, modifiers, None);
        manipulators
    }
}

impl Object {
    /// The manipulator whose lines have these [places](Manipulator::places).
    pub(crate) fn manipulator(&self, places: &[u32]) -> Manipulator<'_> {
        let statement = self.statement(places[0]);
        let modifiers = Vec::from_iter(places[1..].iter().map(|&place| self.statement(place)));
        Manipulator {
            statement,
            action: action(statement, &modifiers),
            modifiers,
            replaced_by: None,
        }
    }
}

impl<'a> Manipulators<'a> {
    /// The manipulator that a click on a draw operates.
    pub(crate) fn of(&self, draw: &Draw<'_>) -> Option<&Manipulator<'a>> {
        if draw.kind() != DrawKind::Tris {
            return None;
        }
        let line = draw.attributes().get(Group::Manipulator)?.line();
        let found =
            self.all.binary_search_by_key(&line, |manipulator| manipulator.statement.line());
        Some(&self.all[found.ok()?])
    }

    /// Those that are `ATTR_manip_` lines.
    pub(crate) fn without_panels(&self) -> impl Iterator<Item = &Manipulator<'a>> {
        self.all.iter().filter(|manipulator| !manipulator.is_panel())
    }

    fn add(
        &mut self,
        statement: Option<Statement<'a>>,
        mut modifiers: Vec<Statement<'a>>,
        replaced_by: Option<Statement<'a>>,
    ) {
        use Directive::*;
        let directive = statement.map(Statement::directive);
        let has_lift_axis = modifiers.iter().any(|line| line.directive() == AxisDetented);
        let fits = |modifier: &Statement<'_>| match (modifier.directive(), directive) {
            (ManipKeyframe | AxisDetentRange, Some(ManipDragRotate)) => true,
            (AxisDetented | AxisDetentRange, Some(ManipDragAxis)) => has_lift_axis,
            (ManipWheel, Some(directive)) => directive
                .parameters()
                .iter()
                .any(|parameter| parameter.kind == ArgumentKind::Dataref),
            _ => false,
        };
        // Shipped cockpits follow plain handles with `ATTR_axis_detent_range 0 0 0`, which does nothing.
        modifiers.retain(|line| {
            line.directive() != AxisDetentRange || line.numbers(0) != [0.0; 3] || fits(line)
        });
        let (modifiers, strays): (Vec<_>, Vec<_>) = modifiers.into_iter().partition(fits);
        self.strays.extend(strays.into_iter().map(|stray| (stray, directive)));
        if let Some(statement) = statement {
            let action = action(statement, &modifiers);
            self.all.push(Manipulator { statement, action, modifiers, replaced_by });
        }
    }
}

impl<'a> Manipulator<'a> {
    /// The keyword without `ATTR_manip_`, such as `drag_axis`.
    pub(crate) fn type_name(&self) -> &'static str {
        let keyword = self.statement.directive().keyword();
        keyword.trim_start_matches("ATTR_").trim_start_matches("manip_")
    }

    /// Those of its line and its modifiers among the object's statements.
    pub(crate) fn places(&self) -> Vec<u32> {
        [&self.statement].into_iter().chain(&self.modifiers).map(|line| line.index).collect()
    }

    /// Whether its two sides act differently.
    pub(crate) fn has_halves(&self) -> bool {
        matches!(self.action, Action::CommandPair(_) | Action::Step { has_halves: true, .. })
    }

    pub(crate) fn cursor(&self) -> &'a str {
        text(self.statement, "cursor")
    }

    pub(crate) fn is_panel(&self) -> bool {
        matches!(self.action, Action::Panel)
    }

    /// What a notch of the wheel adds, if it has an `ATTR_manip_wheel`.
    pub(crate) fn wheel(&self) -> Option<f64> {
        self.modifiers
            .iter()
            .rfind(|line| line.directive() == Directive::ManipWheel)
            .map(|line| line.number(0))
    }

    /// The vector of its `ATTR_axis_detented`, in metres.
    pub(crate) fn lift_axis(&self) -> Option<DVec3> {
        let line =
            self.modifiers.iter().rfind(|line| line.directive() == Directive::AxisDetented)?;
        Some(vector(*line, ["dx", "dy", "dz"]))
    }

    pub(crate) fn tooltip(&self) -> &'a str {
        text(self.statement, "tooltip")
    }

    /// The datarefs that it writes, the main one first.
    pub(crate) fn targets(&self) -> Vec<WrittenDataref<'a>> {
        let mut targets = match &self.action {
            Action::Push(target) | Action::Radio(target) | Action::Toggle(target) => vec![*target],
            Action::Step { target, .. } | Action::DragPixels { target, .. } => vec![*target],
            Action::DragAxis { lever, .. } | Action::DragRotate { lever, .. } => {
                [lever.target].into_iter().chain(lever.lift.map(|(lift, _)| lift)).collect()
            }
            Action::DragXy { targets, .. } => targets.to_vec(),
            _ => Vec::new(),
        };
        targets.retain(|target| NameParts::parse(target.dataref) != NameParts::Absent);
        targets
    }

    /// Its datarefs, and then its commands.
    pub(crate) fn names(&self) -> Vec<String> {
        let datarefs = self.targets().into_iter().map(|target| target.dataref);
        datarefs.chain(self.commands()).map(String::from).collect()
    }

    /// The commands that it fires, the positive one first.
    pub(crate) fn commands(&self) -> Vec<&'a str> {
        let mut commands = match &self.action {
            Action::Command(command) => vec![*command],
            Action::CommandPair(commands) | Action::CommandAxis { commands, .. } => {
                commands.to_vec()
            }
            _ => Vec::new(),
        };
        commands.retain(|command| NameParts::parse(command) != NameParts::Absent);
        commands
    }
}

fn text<'a>(line: Statement<'a>, name: &str) -> &'a str {
    line.argument(name).and_then(|argument| argument.value.text()).unwrap_or_default()
}

fn number(line: Statement<'_>, name: &str) -> f64 {
    line.argument(name).and_then(|argument| argument.value.number()).unwrap_or(0.0)
}

fn vector(line: Statement<'_>, names: [&str; 3]) -> DVec3 {
    names.map(|name| number(line, name)).into()
}

fn first_target(line: Statement<'_>) -> WrittenDataref<'_> {
    WrittenDataref {
        dataref: text(line, "dataref"),
        range: [number(line, "v1"), number(line, "v2")],
    }
}

fn second_target(line: Statement<'_>) -> WrittenDataref<'_> {
    WrittenDataref {
        dataref: text(line, "dataref2"),
        range: [number(line, "w1"), number(line, "w2")],
    }
}

fn action<'a>(line: Statement<'a>, modifiers: &[Statement<'a>]) -> Action<'a> {
    use Directive::*;
    const TRAVEL: [&str; 3] = ["dx", "dy", "dz"];
    let directive = line.directive();
    let target = first_target(line);
    let commands = || [text(line, "positive"), text(line, "negative")];
    let lines_of =
        |wanted| modifiers.iter().copied().filter(move |line| line.directive() == wanted);
    let lever = |lift| {
        let detents = lines_of(AxisDetentRange).map(|statement| {
            let [start, end, height] = statement.numbers(0);
            Detent { statement, start, end, height }
        });
        Lever { target, lift, detents: detents.collect() }
    };
    match directive {
        Cockpit | UseCockpitRegion => Action::Panel,
        ManipCommand
        | ManipCommandKnob2
        | ManipCommandSwitchUpDown2
        | ManipCommandSwitchLeftRight2 => Action::Command(text(line, "command")),
        ManipCommandKnob | ManipCommandSwitchUpDown | ManipCommandSwitchLeftRight => {
            Action::CommandPair(commands())
        }
        ManipCommandAxis => {
            Action::CommandAxis { commands: commands(), travel: vector(line, TRAVEL) }
        }
        ManipPush => Action::Push(target),
        ManipRadio => Action::Radio(WrittenDataref { range: [target.range[0]; 2], ..target }),
        ManipToggle => Action::Toggle(target),
        ManipDelta
        | ManipWrap
        | ManipAxisKnob
        | ManipAxisSwitchUpDown
        | ManipAxisSwitchLeftRight => Action::Step {
            target,
            click: number(line, "click"),
            hold: number(line, "hold"),
            wraps: directive == ManipWrap,
            has_halves: !matches!(directive, ManipDelta | ManipWrap),
        },
        ManipDragAxis => {
            let lift_axis = lines_of(AxisDetented).next_back();
            let lift = lift_axis.map(|axis| (first_target(axis), vector(axis, TRAVEL).length()));
            Action::DragAxis { lever: lever(lift), travel: vector(line, TRAVEL) }
        }
        ManipDragRotate => {
            let mut keys = vec![(target.range[0], number(line, "angle1"))];
            keys.extend(lines_of(ManipKeyframe).map(|key| (key.number(0), key.number(1))));
            keys.push((target.range[1], number(line, "angle2")));
            Action::DragRotate {
                lever: lever(Some((second_target(line), number(line, "lift")))),
                pivot: vector(line, ["x", "y", "z"]),
                axis: vector(line, ["ax", "ay", "az"]),
                keys,
            }
        }
        ManipDragXy => Action::DragXy {
            targets: [target, second_target(line)],
            pixels: [number(line, "dx"), number(line, "dy")],
        },
        ManipDragAxisPix => Action::DragPixels {
            target,
            pixels: number(line, "pixels"),
            step: number(line, "step"),
            exponent: number(line, "exponent"),
        },
        _ => Action::Absorb,
    }
}
