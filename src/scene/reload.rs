//! Carrying on after files have changed.

use super::{Member, Scene};
use crate::obj8::Object;

impl Scene {
    /// Whether it can [take the objects](Self::take_objects_of) of the same files as they are now.
    /// A rig is built on the animations of its own objects, so those must be as they were. An airport starts afresh.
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
        self.airport.is_none() && props(self) == props(newer)
    }

    /// Binds the objects of `newer` to its own registry, so that all that feeds it runs on.
    pub(crate) fn take_objects_of(&mut self, newer: &Self) {
        let instances = self.members.split_off(self.own_members().len());
        self.members.clear();
        for member in &newer.members {
            self.members.push(Member::new(
                member.prop(),
                member.attachment().cloned(),
                &mut self.registry,
            ));
        }
        self.members.extend(instances);
        self.aircraft.clone_from(&newer.aircraft);
        self.problems.clone_from(&newer.problems);
        self.lost_cockpit.clone_from(&newer.lost_cockpit);
        self.controls = newer.controls.clone();
        self.panel = newer.panel.clone();
        self.update_members();
    }
}
