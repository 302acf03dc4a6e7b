//! A whole aircraft as a scene.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use rayon::prelude::*;

use super::{Problem, Scene};
use crate::base::finder::Finder;
use crate::base::text::quote;
use crate::formats::acf::{Aircraft, Specification};
use crate::obj8::Settings;
use crate::{Error, Severity};

impl Scene {
    /// An object that is missing or unreadable is a problem, and the others are still loaded.
    pub(super) fn add_aircraft(&mut self, path: &Path, settings: &Settings) -> Result<(), Error> {
        let aircraft = Aircraft::open(path)?;
        let finder = Finder::default();
        let locate = |attachment| {
            aircraft
                .locate(attachment, &finder)
                .map(|found| found.path)
                .filter(|path| path.is_file())
        };
        let paths: Vec<_> = aircraft.attachments.iter().map(locate).collect();
        let distinct: indexmap::IndexSet<_> = paths.iter().flatten().collect();
        let distinct: Vec<_> = distinct.into_iter().collect();
        let objects: HashMap<_, _> = distinct
            .into_par_iter()
            .map(|path| (path, crate::project::load_object(path, settings).map(Arc::new)))
            .collect();
        for (attachment, found) in aircraft.attachments.iter().zip(&paths) {
            let error = match found.as_ref().map(|found| (found, objects[found].clone())) {
                Some((found, Ok(object))) => {
                    self.add(found, object, Some(attachment.clone()));
                    continue;
                }
                Some((_, Err(error))) => error,
                None => {
                    let message =
                        format!("cannot find the attached object {}", quote(&attachment.file));
                    Error::invalid(message).at_line(attachment.position.0).in_file(path)
                }
            };
            if attachment.is_cockpit {
                self.lost_cockpit = Some(error.clone());
            }
            self.problems.push(Problem { severity: Severity::Error, error });
        }
        let cut_short = aircraft.cut_short.clone();
        self.problems.extend(cut_short.map(|error| Problem { severity: Severity::Error, error }));
        if self.aircraft.is_none() {
            self.specification = Arc::new(Specification::open(path)?);
            self.aircraft = Some(aircraft);
        }
        Ok(())
    }
}
