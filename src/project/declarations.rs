//! The names that plugins are known to publish.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::scripts::ScriptFile;
use crate::Error;
use crate::base::file;
use crate::dataref::{Access, Catalogue, CatalogueEntry, Type};
use crate::formats::lua::declarations::{self, Call, Claim, Declares};
use crate::formats::sam::{self, JetwayModel};
use crate::formats::scenery::ground_traffic::{self, GroundTraffic, PREFIX};

#[derive(Debug, Clone, Default)]
pub(crate) struct Declarations {
    pub(crate) datarefs: Catalogue,
    pub(crate) commands: Catalogue,
    /// How names start that a script builds at run time.
    prefixes: Vec<(String, DeclaredAt)>,
    /// Where a script first declares each command, and each dataref that it may share.
    others: HashMap<String, DeclaredAt>,
    /// The plugin that first claimed each dataref, and where.
    owners: HashMap<String, (PathBuf, DeclaredAt)>,
    /// Each dataref that a second plugin claims, with the first claim and the second.
    pub(crate) clashes: Vec<(String, DeclaredAt, DeclaredAt)>,
}

#[derive(Debug, Clone)]
pub(crate) struct DeclaredAt {
    pub(crate) path: PathBuf,
    pub(crate) line: u32,
}

impl Declarations {
    /// A compiled script tells nothing.
    pub(super) fn add_script(&mut self, script: &ScriptFile) -> Result<(), Error> {
        let path = &*script.path;
        if script.script().source.is_empty() {
            // That is also how a file that cannot be read looks.
            return file::read(path).map(drop);
        }
        for Call { name, line, declares } in declarations::declarations(script.script()) {
            let origin = DeclaredAt { path: path.into(), line };
            match declares {
                Declares::Command => {
                    self.commands.insert(name, CatalogueEntry::default());
                    self.others.entry(name.into()).or_insert(origin);
                }
                // It would excuse every name, or all of the simulator's.
                Declares::Prefix if "sim/".starts_with(name) => {}
                Declares::Prefix => self.prefixes.push((name.into(), origin)),
                Declares::Dataref(entry, Claim::Shared) => {
                    self.datarefs.insert(name, entry);
                    self.others.entry(name.into()).or_insert(origin);
                }
                Declares::Dataref(entry, claim) => {
                    let owner = if claim == Claim::Plugin { sasl_plugin(path) } else { path };
                    self.claim(name, entry, owner, origin);
                }
            }
        }
        Ok(())
    }

    /// Reads a `sam.xml`. All such files share one owner.
    pub(crate) fn add_sam(&mut self, path: &Path) -> Result<(), Error> {
        let sam = sam::read(path)?;
        if !sam.jetways.is_empty() {
            for name in JetwayModel::DATAREFS {
                self.add_supplied(&format!("{}{name}", JetwayModel::PREFIX), Type::Float);
            }
        }
        for dataref in sam.datarefs {
            let access =
                if dataref.period().is_some() { Access::ReadOnly } else { Access::Writable };
            let entry = CatalogueEntry {
                ty: Some(Type::Float),
                access: Some(access),
                ..CatalogueEntry::default()
            };
            let origin = DeclaredAt { path: path.into(), line: dataref.line };
            self.claim(&dataref.name, entry, Path::new("sam.xml"), origin);
        }
        Ok(())
    }

    /// Reads a `GroundTraffic.txt`.
    pub(super) fn add_traffic(&mut self, path: &Path) -> Result<(), Error> {
        let traffic = GroundTraffic::read(&file::read_text(path)?);
        self.add_supplied(&format!("{PREFIX}var"), Type::FloatArray(ground_traffic::VARIABLES));
        for name in ground_traffic::DATAREFS {
            self.add_supplied(&format!("{PREFIX}{name}"), Type::Float);
        }
        let waypoints = traffic.routes.iter().flat_map(|route| &route.waypoints);
        for ramp in waypoints.flat_map(|waypoint| &waypoint.ramps) {
            if !ramp.name.starts_with(PREFIX) {
                self.add_supplied(&ramp.name, Type::Float);
            }
        }
        Ok(())
    }

    /// Adds a dataref that a plugin for scenery gives to objects.
    fn add_supplied(&mut self, name: &str, ty: Type) {
        let ty = Some(ty);
        let access = Some(Access::ReadOnly);
        self.datarefs.insert(name, CatalogueEntry { ty, access, ..CatalogueEntry::default() });
    }

    /// Adds a dataref that the plugin in the file `path` publishes.
    pub(crate) fn add_dataref(
        &mut self,
        name: &str,
        entry: CatalogueEntry,
        path: &Path,
        line: u32,
    ) {
        self.claim(name, entry, path, DeclaredAt { path: path.into(), line });
    }

    /// Reads a list of names. One without a type may be a dataref or a command.
    pub(crate) fn add_list(&mut self, path: &Path) -> Result<(), Error> {
        let list = Catalogue::open(path)?;
        if list.iter().len() == 0 {
            return Err(Error::invalid(
                "no line starts with a name such as `acme/door`; put the names in the first column",
            )
            .in_file(path));
        }
        for (name, entry) in list.iter() {
            self.datarefs.insert(name, entry.clone());
            if entry.ty.is_none() {
                self.commands.insert(name, CatalogueEntry::default());
            }
        }
        Ok(())
    }

    fn claim(&mut self, name: &str, entry: CatalogueEntry, owner: &Path, origin: DeclaredAt) {
        self.datarefs.insert(name, entry);
        let (first_owner, first) =
            self.owners.entry(name.into()).or_insert((owner.into(), origin.clone()));
        if first_owner != owner {
            self.clashes.push((name.into(), first.clone(), origin));
        }
    }

    pub(crate) fn catalogue(&self, is_command: bool) -> &Catalogue {
        if is_command { &self.commands } else { &self.datarefs }
    }

    /// Whether a script builds names that start as this one does.
    pub(crate) fn may_build(&self, name: &str) -> bool {
        self.prefixes.iter().any(|(prefix, _)| name.starts_with(prefix))
    }

    /// The line that publishes a name, or else one that may build it.
    pub(crate) fn origin(&self, name: &str) -> Option<&DeclaredAt> {
        let declared = self.owners.get(name).map(|(_, origin)| origin).or(self.others.get(name));
        let built = self.prefixes.iter().filter(|(prefix, _)| name.starts_with(prefix));
        declared.or(built.max_by_key(|(prefix, _)| prefix.len()).map(|(_, origin)| origin))
    }
}

/// The folder of the SASL plugin that a module belongs to.
fn sasl_plugin(module: &Path) -> &Path {
    let is_plugin = |folder: &&Path| {
        folder
            .parent()
            .and_then(Path::file_name)
            .is_some_and(|name| name.eq_ignore_ascii_case("plugins"))
    };
    module.ancestors().find(is_plugin).unwrap_or(Path::new("SASL"))
}
