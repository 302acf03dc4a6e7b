//! The other way round: who publishes, writes and reads a dataref.

use serde::Serialize;

use super::report::{Place, Report};
use crate::Error;
use crate::base::spelling::Speller;
use crate::base::text;
use crate::base::text::did_you_mean;
use crate::dataref::{Access, split_index};
use crate::obj8::Role;
use crate::sim::{Endpoint, NameUsage};

/// The fields are those of the command's JSON.
#[derive(Debug, Serialize)]
#[allow(missing_docs, reason = "the manual describes each field")]
#[non_exhaustive]
pub struct DatarefReport {
    /// Without an index.
    pub name: String,
    /// A module such as `xlua/lights`, or `X-Plane`.
    pub owner: Option<String>,
    /// Why a name without an owner may have one in X-Plane.
    pub excuse: Option<String>,
    #[serde(rename = "type")]
    pub ty: Option<String>,
    pub writable: Option<bool>,
    pub published_at: Option<Place>,
    /// Lines of scripts, and manipulators.
    pub written_by: Vec<Place>,
    /// Lines of scripts and of objects.
    pub read_by: Vec<Place>,
    /// The lines of scripts that ask for it, whether or not they were seen to use it.
    pub named_by: Vec<Place>,
    /// The controls that changed it, by any way.
    pub changed_by: Vec<Place>,
}

impl Report {
    pub(super) fn custom_datarefs(&self) -> Vec<DatarefReport> {
        let names = self.connections.object_uses.keys();
        names
            .filter(|name| self.connections.endpoint(name) != Endpoint::Simulator)
            .map(|name| self.describe(name))
            .collect()
    }

    /// Tells of any dataref. It is an error if nothing knows the name.
    pub fn dataref(&self, name: &str) -> Result<DatarefReport, Error> {
        let connections = &self.connections;
        let name = split_index(name).0;
        let in_use = connections.object_uses.keys().chain(connections.trace.names.keys());
        if connections.endpoint(name) != Endpoint::Missing
            || in_use.clone().any(|known| known == name)
        {
            return Ok(self.describe(name));
        }
        let speller: Speller = in_use.map(String::as_str).collect();
        let help = did_you_mean(speller.suggest(name));
        Err(Error::usage(format!(
            "no object or script names the dataref {}{help}",
            text::quote(name)
        )))
    }

    fn describe(&self, name: &str) -> DatarefReport {
        let connections = &self.connections;
        let mut written_by = self.places(name, NameUsage::Write);
        let mut read_by = self.places(name, NameUsage::Read);
        for (role, at) in connections.object_uses.get(name).into_iter().flatten() {
            if *role == Role::Manipulator { &mut written_by } else { &mut read_by }
                .push(self.place(at));
        }
        let mut changed_by = Vec::new();
        for control in &self.controls {
            if control.changes.iter().any(|changed| split_index(changed).0 == name) {
                changed_by.push(Place { path: control.object.clone(), line: control.line });
            }
        }
        let publication = connections.describe(name).filter(|owned| owned.is_plugins());
        let stock = (connections.endpoint(name) == Endpoint::Simulator).then_some("X-Plane");
        let owner = publication.map(|description| description.owner).or(stock);
        DatarefReport {
            name: name.into(),
            owner: owner.map(String::from),
            excuse: owner.is_none().then(|| connections.excuse(name)).flatten(),
            ty: publication.map(|description| description.ty.to_string()),
            writable: publication.map(|description| description.access == Access::Writable),
            published_at: self.places(name, NameUsage::Create).pop(),
            written_by,
            read_by,
            named_by: self.places(name, NameUsage::Find),
            changed_by,
        }
    }
}
