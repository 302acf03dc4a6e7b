//! Every place where an object names a dataref or a command.

use serde::Serialize;

use super::statement::NameUse;
use super::{Argument, Directive, Group, Instruction, Motion, Object, Section, Statement};

/// One use of a dataref or a command.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct Reference<'a> {
    /// The name, with its index if it has one, and without `CMND=`.
    pub name: &'a str,
    /// Whether it is a command, in a manipulator or after `CMND=`.
    pub is_command: bool,
    /// What the line does with it.
    pub role: Role,
    /// The lowest and highest value that the line's keys or bounds mention.
    pub range: Option<[f64; 2]>,
    /// The line.
    pub statement: Statement<'a>,
    /// The name's column in characters, counted from 1.
    pub column: u32,
}

/// What a line does with a dataref or a command.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(into = "&'static str")]
#[non_exhaustive]
pub enum Role {
    /// Reads it to move a part.
    Translate,
    /// Reads it to turn a part.
    Rotate,
    /// Reads it to show a part.
    Show,
    /// Reads it to hide a part.
    Hide,
    /// Reads it for the brightness of the lit texture.
    LightLevel,
    /// Hands it a custom light's parameters to change.
    Light,
    /// Writes or runs it on a click or a drag.
    Manipulator,
    /// Reads it for opacity, rain, wipers, defrosting or particles.
    Effect,
    /// Reads it for an instrument of an `.acf`.
    Instrument,
}

impl From<Role> for &'static str {
    fn from(role: Role) -> Self {
        match role {
            Role::Translate => "translate",
            Role::Rotate => "rotate",
            Role::Show => "show",
            Role::Hide => "hide",
            Role::LightLevel => "light_level",
            Role::Light => "light",
            Role::Instrument => "instrument",
            Role::Manipulator => "manipulator",
            Role::Effect => "effect",
        }
    }
}

/// The lowest and the highest of some values.
pub(crate) fn range_of(values: impl IntoIterator<Item = f64>) -> Option<[f64; 2]> {
    values.into_iter().map(|v| [v, v]).reduce(|[low, high], [v, _]| [low.min(v), high.max(v)])
}

/// The values that a one-line directive pairs with a dataref argument.
fn bounds(statement: Statement<'_>, argument: &Argument<'_>) -> Option<[f64; 2]> {
    let names = match (statement.directive(), argument.name) {
        (Directive::WiperParam, _) => ["start", "end"],
        (_, "dataref2") => ["w1", "w2"],
        _ => ["v1", "v2"],
    };
    range_of(names.into_iter().filter_map(|name| statement.argument(name)?.value.number()))
}

impl Object {
    /// Every use of a dataref or a command in the lines that are in force, in file order.
    pub fn references(&self) -> impl Iterator<Item = Reference<'_>> {
        let lines = self.steps().iter().filter_map(|step| match *step {
            Instruction::Animate(index) => Some((self.animation(index).statement(), Some(index))),
            Instruction::Draw(index) => {
                Some((self.statement(self.links.draws[index as usize].statement), None))
            }
            Instruction::State(index) => Some((self.statement(index), None)),
            _ => None,
        });
        lines.flat_map(move |(statement, animation)| {
            let arguments = statement.arguments();
            arguments.filter_map(move |argument| self.reference(statement, animation, argument))
        })
    }

    /// The same object with other names. `rename` gives the new name of each one that changes.
    pub(crate) fn with_names(
        mut self,
        rename: impl Fn(&str) -> Result<Option<String>, String>,
    ) -> Result<Self, crate::Error> {
        let mut changes = Vec::new();
        for statement in self.statements() {
            for NameUse { position, prefix, name, .. } in statement.names() {
                let new = rename(name)
                    .map_err(|cause| crate::Error::invalid(cause).at_line(statement.line()))?;
                changes
                    .extend(new.map(|new| (statement.index, position, format!("{prefix}{new}"))));
            }
        }
        for (statement, position, text) in changes {
            self.piece.statements.set_text(statement, position, &text);
        }
        Ok(self)
    }

    fn reference<'a>(
        &'a self,
        statement: Statement<'a>,
        animation: Option<u32>,
        argument: Argument<'a>,
    ) -> Option<Reference<'a>> {
        let NameUse { prefix, name, is_command, .. } = NameUse::of(0, &argument)?;
        let animation = animation.map(|index| self.animation(index));
        let role = match (
            animation.map(|animation| animation.motion()),
            statement.directive().section(),
        ) {
            (Some(Motion::Translate), _) => Role::Translate,
            (Some(Motion::Rotate { .. }), _) => Role::Rotate,
            (Some(Motion::Show(_)), _) => Role::Show,
            (Some(Motion::Hide(_)), _) => Role::Hide,
            (_, Section::Sets(Group::LightLevel)) => Role::LightLevel,
            (_, Section::Sets(Group::Manipulator) | Section::Modifier) => Role::Manipulator,
            (_, Section::Draw) if statement.directive() != Directive::Emitter => Role::Light,
            _ => Role::Effect,
        };
        let keys = animation.and_then(|animation| range_of(animation.keys().map(|key| key.input)));
        let range = keys.or_else(|| bounds(statement, &argument));
        let column = argument.column + prefix.len() as u32;
        Some(Reference { name, is_command, role, range, statement, column })
    }
}
