//! Plugins that are files rather than programs.

mod read;
mod signal;
mod xlua;

use std::path::{Path, PathBuf};

use self::signal::Signal;
use super::{CommandWatch, Input, Phase, Plugin, Setup, StartError};
use crate::Error;
use crate::base::file;
use crate::dataref::{Access, CatalogueEntry, PublishError, Scope, Type};
use crate::formats::sam;
use crate::formats::toml_file::Toml;
use crate::project::Declarations;

/// Datarefs that a TOML file invents, or those of a `sam.xml`.
///
/// Each dataref takes its own place in the order of a frame, so two files may read each other.
#[derive(Debug, Clone)]
pub struct TextPlugin {
    path: PathBuf,
    name: String,
    namespace: String,
    pub(crate) definitions: Vec<Definition>,
    /// A name that another `sam.xml` has published is left to it.
    is_sam: bool,
}

#[derive(Debug, Clone)]
pub(crate) struct Definition {
    pub(crate) name: String,
    pub(crate) line: u32,
    pub(crate) ty: Type,
    inputs: Vec<String>,
    body: DatarefSource,
    /// The simulator's dataref that gets its value too.
    pub(crate) drives: Option<String>,
}

#[derive(Debug, Clone)]
enum DatarefSource {
    Constant(Vec<f64>),
    Signal(Signal),
}

/// The owner of what every `sam.xml` declares.
const SAM: &str = "sam.xml";

impl TextPlugin {
    /// Reads a plugin: a `sam.xml` if the path ends in `.xml`, and otherwise TOML.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        if !file::has_extension(path, "xml") {
            return Self::from_toml(&Toml::read(path)?);
        }
        Ok(Self {
            path: path.into(),
            name: SAM.into(),
            namespace: "sam".into(),
            definitions: read_sam(path)?,
            is_sam: true,
        })
    }

    pub(crate) fn from_toml(toml: &Toml<'_>) -> Result<Self, Error> {
        let (namespace, definitions) = read::read(toml)?;
        Ok(Self {
            path: toml.path.into(),
            name: toml.path.display().to_string(),
            namespace,
            definitions,
            is_sam: false,
        })
    }

    /// Adds what it publishes to the names that `check` knows.
    pub(crate) fn declare(&self, declarations: &mut Declarations) -> Result<(), Error> {
        if self.is_sam {
            return declarations.add_sam(&self.path);
        }
        for definition in &self.definitions {
            let entry = CatalogueEntry {
                ty: Some(definition.ty),
                access: Some(definition.access()),
                ..CatalogueEntry::default()
            };
            declarations.add_dataref(&definition.name, entry, &self.path, definition.line);
        }
        for command in self.commands() {
            declarations.commands.insert(command, CatalogueEntry::default());
        }
        Ok(())
    }

    /// The commands in its own namespace that it handles.
    fn commands(&self) -> impl Iterator<Item = &str> {
        let inputs = self.definitions.iter().flat_map(|definition| &definition.inputs);
        let commands = inputs.filter_map(|name| name.strip_prefix("CMND="));
        commands.filter(|name| crate::dataref::is_under(name, &self.namespace))
    }

    fn publish(&self, definition: &Definition, setup: &mut Setup<'_>) -> Result<(), PublishError> {
        let Definition { name, line, ty, inputs, body, drives } = definition;
        match body.clone() {
            DatarefSource::Constant(values) => {
                let dataref = setup.publish(name, *ty, Access::Writable)?;
                setup.registry.store_array(dataref, 0, &values);
            }
            DatarefSource::Signal(mut signal) => {
                let mut resolved = [Input::default(); 2];
                for (input, name) in resolved.iter_mut().zip(inputs) {
                    name.strip_prefix("CMND=").map(|command| setup.command(command)).transpose()?;
                    *input = Input(setup.registry.slot(name));
                }
                let mut watches = resolved.map(|input| CommandWatch::new(input.0));
                let driven = drives.as_ref().map(|name| setup.registry.supplied_slot(name));
                let job = setup.derive(name, *ty, &resolved, false, move |frame| {
                    let presses = watches.each_mut().map(|watch| {
                        watch.phases(frame.registry).filter(|&phase| phase == Phase::Begin).count()
                    });
                    signal.next(frame.get(resolved[0]), presses, frame.time(), frame.elapsed())
                })?;
                job.origin = Some((self.path.clone(), *line));
                if let Some(driven) = driven {
                    job.drive(driven);
                }
            }
        }
        Ok(())
    }
}

impl Definition {
    pub(crate) fn access(&self) -> Access {
        match self.body {
            DatarefSource::Constant(_) => Access::Writable,
            DatarefSource::Signal(_) => Access::ReadOnly,
        }
    }
}

impl Plugin for TextPlugin {
    fn namespace(&self) -> &str {
        &self.namespace
    }

    fn name(&self) -> &str {
        &self.name
    }

    fn start(&mut self, setup: &mut Setup<'_>) -> Result<(), StartError> {
        if self.is_sam {
            setup.registry.widen(setup.publisher, Scope::AllButSimulator);
        }
        for definition in &self.definitions {
            match self.publish(definition, setup) {
                Err(PublishError::Clash { first, .. }) if self.is_sam && first == SAM => {}
                result => result.map_err(|error| {
                    Error::invalid(error.to_string()).at_line(definition.line).in_file(&self.path)
                })?,
            }
        }
        Ok(())
    }
}

fn read_sam(path: &Path) -> Result<Vec<Definition>, Error> {
    let mut definitions = Vec::new();
    for dataref in sam::read(path)?.datarefs {
        let body = match dataref.period() {
            Some(_) => DatarefSource::Signal(Signal::Cycle(dataref.track())),
            None => DatarefSource::Constant(vec![dataref.track().sample(0.0)]),
        };
        let sam::SamDataref { name, line, .. } = dataref;
        definitions.push(Definition {
            name,
            line,
            ty: Type::Float,
            inputs: Vec::new(),
            body,
            drives: None,
        });
    }
    Ok(definitions)
}
