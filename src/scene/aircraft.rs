//! A whole aircraft as a scene.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use rayon::prelude::*;
use serde::Serialize;

use super::{Problem, Scene};
use crate::obj8::Settings;
use crate::project::{Aircraft, Finder};
use crate::text::quote;
use crate::{Error, Object, Severity};

/// How an aircraft holds one of its objects.
#[derive(Debug, Serialize)]
pub(crate) struct Placed<'a> {
    pub(crate) slot: u32,
    /// As the `.acf` names it.
    pub(crate) object: &'a str,
    pub(crate) path: String,
    /// In the `.acf`.
    pub(crate) line: u32,
    pub(crate) cockpit: bool,
    /// In metres.
    pub(crate) offset: [f64; 3],
    /// Heading, pitch and roll in degrees.
    pub(crate) angles: [f64; 3],
    pub(crate) hidden_by: Option<&'a str>,
}

impl Placed<'_> {
    pub(crate) fn role(&self) -> &'static str {
        if self.cockpit { "cockpit" } else { "" }
    }
}

impl Scene {
    /// An object that is missing or unreadable is a problem, and the others are still loaded.
    pub(super) fn add_aircraft(&mut self, path: &Path, settings: &Settings) -> Result<(), Error> {
        let (aircraft, finder) = (Aircraft::open(path)?, Finder::default());
        let locate =
            |it| aircraft.locate(it, &finder).map(|found| found.path).filter(|path| path.is_file());
        let paths: Vec<_> = aircraft.attachments.iter().map(locate).collect();
        let distinct: indexmap::IndexSet<_> = paths.iter().flatten().collect();
        let distinct: Vec<_> = distinct.into_iter().collect();
        let objects: HashMap<_, _> = distinct
            .into_par_iter()
            .map(|path| (path, Object::load(path, settings).map(Arc::new)))
            .collect();
        for (attachment, found) in aircraft.attachments.iter().zip(&paths) {
            let name = quote(&attachment.file);
            let problem = |severity, message: String| Problem {
                severity,
                error: Error::invalid(message).at_line(attachment.position.0).in_file(path),
            };
            let Some(found) = found else {
                self.problems.push(problem(
                    Severity::Error,
                    format!("cannot find the attached object {name}"),
                ));
                continue;
            };
            if attachment.has_parent {
                let message = format!(
                    "{name} rides on a wing, body or gear, so its place is only approximate"
                );
                self.problems.push(problem(Severity::Warning, message));
            }
            match objects[found].clone() {
                Ok(object) => self.add(found, object, Some(attachment.clone())),
                Err(error) => self.problems.push(Problem { severity: Severity::Error, error }),
            }
        }
        Ok(())
    }

    pub(crate) fn attachments(&self) -> Vec<Placed<'_>> {
        let attached =
            self.members.iter().filter_map(|member| Some((member, member.attachment()?)));
        let placed = attached.map(|(member, it)| Placed {
            slot: it.slot,
            object: &it.file,
            path: member.path().display().to_string(),
            line: it.position.0,
            cockpit: it.is_cockpit,
            offset: it.offset.into(),
            angles: it.angles.into(),
            hidden_by: it.hidden_by.as_ref().map(|(name, _)| &**name),
        });
        placed.collect()
    }
}
