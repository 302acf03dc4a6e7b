//! A whole aircraft as a scene.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use rayon::prelude::*;

use super::{Problem, Scene};
use crate::obj8::Settings;
use crate::project::{Aircraft, Finder};
use crate::text::quote;
use crate::{Error, Severity};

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
            .map(|path| (path, crate::project::load_object(path, settings).map(Arc::new)))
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
}
