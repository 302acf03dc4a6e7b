//! Carrying on after files have changed.

use super::{Member, Playback, Scene};
use crate::dataref::Source;
use crate::obj8::Object;
use crate::rig::Prop;

impl Scene {
    /// Whether it can [take the objects](Self::take_objects_of) of the same files as they are now.
    /// A rig is built on the animations of its own objects, so those must be as they were.
    pub(crate) fn can_take_objects_of(&self, newer: &Self) -> bool {
        let structure = |object: &Object| {
            let lines = object.animations().flat_map(|animation| animation.statements());
            let nesting = object
                .draws()
                .map(|draw| draw.animations().next().map(|animation| animation.index()));
            (Vec::from_iter(lines.map(|line| line.to_string())), Vec::from_iter(nesting))
        };
        let props = |scene: &Self| {
            let props = scene.rig.iter().flat_map(|rig| &rig.props);
            Vec::from_iter(props.map(|prop| structure(&prop.object)))
        };
        props(self) == props(newer)
    }

    /// Binds the objects of `newer` to its own registry, so that all that feeds it runs on.
    pub(crate) fn take_objects_of(&mut self, newer: &Self) {
        self.members.clear();
        for member in &newer.members {
            let prop = Prop {
                path: member.path().into(),
                label: member.label.clone(),
                object: member.object.clone(),
                placement: member.placement,
                joint: None,
            };
            self.members.push(Member::new(prop, member.attachment().cloned(), &mut self.registry));
        }
        self.aircraft.clone_from(&newer.aircraft);
        self.problems.clone_from(&newer.problems);
        self.update_members();
    }
}

impl Playback {
    /// As [`Scene::take_objects_of`]. A simulator that it follows is asked for the new names.
    pub(crate) fn take_objects_of(&mut self, newer: &Scene) {
        self.scene.take_objects_of(newer);
        if let Some(client) = &mut self.client {
            client.rebind(&mut self.scene.registry);
        }
    }

    /// Takes over the sockets of an earlier playback, with their subscriptions and their values.
    pub(crate) fn take_links_of(&mut self, earlier: &mut Self) {
        let old = &earlier.scene.registry;
        for slot in old.slots_after(0) {
            if let Some(value) = old.supplied_by(Source::Link, slot) {
                let slot = self.scene.registry.supplied_slot(&old.name(slot));
                self.scene.registry.supply(Source::Link, slot, value);
            }
        }
        for (&slot, &value) in &earlier.received {
            let slot = self.scene.registry.supplied_slot(&old.name(slot));
            self.receive(slot, value);
        }
        (self.client, self.server) = (earlier.client.take(), earlier.server.take());
        if let Some(client) = &mut self.client {
            client.rebind(&mut self.scene.registry);
        }
        if let Some(server) = &mut self.server {
            server.rebind(old, &mut self.scene.registry);
        }
    }
}
