//! What an aircraft's scripts have published, and what its objects still lack.

use indexmap::IndexSet;
use serde::Serialize;

use super::{Playback, Value};
use crate::dataref::{Access, NameParts, Ownership};

#[derive(Debug, Default, Serialize)]
pub(crate) struct Published {
    pub(crate) datarefs: Vec<PublishedDataref>,
    pub(crate) commands: Vec<PublishedCommand>,
    /// The datarefs that objects name, and that neither the simulator nor a script has.
    pub(crate) unpublished: IndexSet<String>,
}

#[derive(Debug, Serialize)]
pub(crate) struct PublishedDataref {
    pub(crate) name: String,
    #[serde(rename = "type")]
    pub(crate) ty: String,
    pub(crate) writable: bool,
    /// Of an array, element 0.
    pub(crate) value: Value,
    pub(crate) owner: String,
}

#[derive(Debug, Serialize)]
pub(crate) struct PublishedCommand {
    pub(crate) name: String,
    pub(crate) owner: String,
}

impl Playback {
    /// `None` without scripts.
    pub(crate) fn published(&self) -> Option<Published> {
        if !self.has_scripts() {
            return None;
        }
        let registry = self.scene().registry();
        let mut published = Published::default();
        for description in registry.published() {
            let name = description.name;
            let owner = description.owner.into();
            match name.strip_prefix("CMND=") {
                Some(command) => {
                    published.commands.push(PublishedCommand { name: command.into(), owner })
                }
                None => published.datarefs.push(PublishedDataref {
                    name: name.into(),
                    ty: description.ty.to_string(),
                    writable: description.access == Access::Writable,
                    value: self.read(name),
                    owner,
                }),
            }
        }
        for reference in self.scene().files().flat_map(|file| file.object().references()) {
            if let NameParts::Dataref { base, .. } = NameParts::parse(reference.name)
                && !reference.is_command
                && matches!(self.world.ownership(base), None | Some(Ownership::Nobody))
            {
                published.unpublished.insert(base.into());
            }
        }
        Some(published)
    }
}
