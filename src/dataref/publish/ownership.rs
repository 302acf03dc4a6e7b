//! Whose a name is: the simulator's, a plugin's, or nobody's.

use crate::dataref::{Access, Type};

/// What is known of a published name.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Description<'a> {
    /// The name as it was published. A command's starts with `CMND=`.
    pub name: &'a str,
    /// The owner's name, as given to [`Registry::claim`](super::Registry::claim).
    pub owner: &'a str,
    /// What it holds.
    pub ty: Type,
    /// Whether others may write it.
    pub access: Access,
    pub(crate) ownership: Ownership,
}

/// What kind of owner a name has. Every other kind gives way to a plugin that publishes the name.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Ownership {
    Simulator,
    /// It looks like the simulator's, but no catalogue tells whether that has it, or as what.
    Presumed,
    /// A plugin that is not there, whose names the user has listed or given values to.
    AbsentPlugin,
    /// It was created at 0, so that a script can go on.
    Nobody,
    Plugin,
}

impl Ownership {
    /// In the order of the variants.
    pub(super) const STAND_INS: [&str; 4] =
        ["the simulator", "the simulator", "a plugin that is not there", "nobody"];

    pub(super) fn of(owner: u32) -> Self {
        let stand_ins = [Self::Simulator, Self::Presumed, Self::AbsentPlugin, Self::Nobody];
        stand_ins.get(owner as usize).copied().unwrap_or(Self::Plugin)
    }

    /// A name that this kind of owner would publish when it is needed.
    pub(crate) fn describe(self, name: &str, ty: Type, access: Access) -> Description<'_> {
        Description { name, owner: Self::STAND_INS[self as usize], ty, access, ownership: self }
    }
}

impl Description<'_> {
    pub(crate) fn is_plugins(&self) -> bool {
        self.ownership == Ownership::Plugin
    }
}

pub(crate) fn is_under(name: &str, namespace: &str) -> bool {
    name.strip_prefix(namespace).is_some_and(|rest| rest.len() > 1 && rest.starts_with('/'))
}

/// Whether a name lies where only the simulator should publish.
pub(crate) fn is_stock(name: &str) -> bool {
    is_under(name, "sim") && !is_under(name, "sim/custom")
}
