//! What a plugin declares as it starts.

use super::job::{PluginStep, Work};
use super::{Command, Frame, Input, Sender};
use crate::Registry;
use crate::dataref::{Access, Dataref, PublishError, Publisher, Slot, Type, is_under};

/// Takes a plugin's declarations, from which the order of each frame is worked out.
pub struct Setup<'a> {
    pub(super) registry: &'a mut Registry,
    pub(super) publisher: Publisher,
    pub(super) namespace: String,
    pub(super) reads: Vec<Slot>,
    pub(super) writes: Vec<Slot>,
    pub(super) commands: Vec<Command>,
    pub(super) writable: Vec<Dataref>,
    pub(super) sender: Sender,
    /// Its computed datarefs, each of which takes its own place in the order.
    pub(super) jobs: Vec<PluginStep>,
}

impl Setup<'_> {
    /// Publishes a dataref whose values the plugin [stores](Frame::store).
    pub fn publish(
        &mut self,
        name: &str,
        ty: Type,
        access: Access,
    ) -> Result<Dataref, PublishError> {
        let dataref = self.registry.publish(self.publisher, name, ty, access)?;
        self.writes.extend(self.registry.slots(dataref));
        if access == Access::Writable {
            self.writable.push(dataref);
        }
        Ok(dataref)
    }

    /// Publishes a read-only scalar that is computed from the values of `inputs`, on demand: once
    /// a frame, and only after an object, a plugin or the host has asked for its slot.
    pub fn compute<const N: usize>(
        &mut self,
        name: &str,
        ty: Type,
        inputs: [&str; N],
        mut compute: impl FnMut([f64; N]) -> f64 + Send + 'static,
    ) -> Result<(), PublishError> {
        let inputs = inputs.map(|name| Input(self.registry.slot(name)));
        let value = move |frame: &Frame<'_>| compute(inputs.map(|input| frame.get(input)));
        self.derive(name, ty, &inputs, true, value).map(drop)
    }

    /// Publishes a scalar that is a job of its own.
    pub(super) fn derive(
        &mut self,
        name: &str,
        ty: Type,
        inputs: &[Input],
        is_on_demand: bool,
        value: impl FnMut(&Frame<'_>) -> f64 + Send + 'static,
    ) -> Result<&mut PluginStep, PublishError> {
        let dataref = self.registry.publish(self.publisher, name, ty, Access::ReadOnly)?;
        let index = self.jobs.len();
        self.jobs.push(PluginStep {
            owner: self.publisher,
            name: format!("`{name}`"),
            origin: None,
            reads: inputs.iter().map(|input| input.0).collect(),
            writes: self.registry.slots(dataref).collect(),
            work: Work::Value { dataref, is_on_demand, value: Box::new(value), driven: Slot::NONE },
        });
        Ok(&mut self.jobs[index])
    }

    /// Declares that the plugin reads or [writes](Frame::write) a dataref, which need not be published yet.
    pub fn input(&mut self, name: &str) -> Input {
        let slot = self.registry.slot(name);
        self.reads.push(slot);
        Input(slot)
    }

    /// Declares that the plugin [handles](super::Plugin::command) or [fires](Frame::begin) a
    /// command. One in its own namespace is published too, unless it is already.
    pub fn command(&mut self, name: &str) -> Result<Command, PublishError> {
        let command = Command(self.registry.command(name));
        if is_under(name, &self.namespace) && !self.registry.is_plugins(command.0) {
            self.registry.publish_command(self.publisher, name)?;
        }
        if !self.commands.contains(&command) {
            self.commands.push(command);
        }
        Ok(command)
    }

    /// A handle through which other threads can store the plugin's datarefs.
    pub fn sender(&self) -> Sender {
        self.sender.clone()
    }
}

impl std::fmt::Debug for Setup<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Setup").field("namespace", &self.namespace).finish_non_exhaustive()
    }
}
