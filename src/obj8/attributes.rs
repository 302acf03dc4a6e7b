//! The attribute state machine.

use super::Group;
use super::statement::Statements;
use super::{Directive, Section, Statement};

/// The attributes in force at one draw: for each [`Group`], the line that set it.
#[derive(Clone, Copy)]
pub struct Attributes<'a> {
    statements: &'a Statements,
    latest: [Option<u32>; Group::Manipulator as usize + 1],
}

impl<'a> Attributes<'a> {
    pub(super) fn new(statements: &'a Statements) -> Self {
        Self { statements, latest: Default::default() }
    }

    /// The line that set a group, or `None` while it has its default.
    pub fn get(&self, group: Group) -> Option<Statement<'a>> {
        self.latest[group as usize].map(|index| self.statements.get(index))
    }

    /// The line of each group that is not at its default.
    pub fn iter(&self) -> impl Iterator<Item = Statement<'a>> + use<'a> {
        let statements = self.statements;
        let mut latest = self.latest;
        if latest[Group::Manipulator as usize] == latest[Group::Panel as usize] {
            latest[Group::Manipulator as usize] = None;
        }
        latest.into_iter().flatten().map(|index| statements.get(index))
    }

    pub(super) fn apply(&mut self, statement: Statement<'_>) {
        use Group::*;
        let directive = statement.directive();
        let mut put = |group: Group, is_set: bool| {
            self.latest[group as usize] = is_set.then_some(statement.index);
        };
        match directive.section() {
            // These two have no reset of their own, but 0 is their default.
            Section::Sets(group @ (Shininess | PolygonOffset)) => {
                put(group, statement.number(0) != 0.0)
            }
            Section::Sets(group) => put(group, true),
            Section::Resets(group) => put(group, false),
            _ => {}
        }
        match directive {
            Directive::Cockpit | Directive::UseCockpitRegion => put(Manipulator, true),
            Directive::NoCockpit => put(Manipulator, false),
            Directive::Reset => {
                for group in [Ambient, Diffuse, Specular, Emission, Shininess] {
                    put(group, false);
                }
            }
            _ => {}
        }
    }
}

impl std::fmt::Debug for Attributes<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_list().entries(self.iter()).finish()
    }
}
