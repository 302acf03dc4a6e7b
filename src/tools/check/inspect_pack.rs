//! Runs the rules over the files that hold a pack together, and over the pack as a whole.

use std::cell::LazyCell;
use std::path::PathBuf;

use super::context::LinkContext;
use super::inspect::{quote_sources, silence};
use super::names::PublishedNames;
use super::rule::Logic;
use super::summary::FileOutcome;
use super::suppressions::Suppressions;
use super::walk::QueuedFile;
use super::{Checker, Finding};
use crate::base::file;
use crate::formats::link::{PackFormat, Reading};
use crate::formats::sam;
use crate::formats::scenery::dsf::Tile;
use crate::obj8::SourceText;
use crate::project::Package;
use crate::project::assets::tiles_in;
use crate::scene::{AirportOptions, Scene};
use crate::{Error, Severity};

impl Checker {
    pub(super) fn pack_file(
        &self,
        job: &QueuedFile,
        package: &Package,
        names: PublishedNames<'_>,
        outcome: &mut FileOutcome,
    ) -> Result<(), Error> {
        let format = PackFormat::of(&job.real);
        if format == Some(PackFormat::Dsf) {
            return self.tile(job, package, names, outcome);
        }
        let bytes = file::read(&job.real)?;
        let source = SourceText::new(&bytes);
        let (reading, sam) = match format {
            Some(format) => (format.parse(&job.real, source.text())?, None),
            // A `sam.xml` that cannot be read is reported with the package's scripts.
            None => (Reading::default(), sam::read(&job.real).ok()),
        };
        if sam.is_none() {
            self.warn_of_utf16(source.is_utf16(), &job.shown, &mut outcome.findings);
        }
        let context = LinkContext::new(self, &job.real, package, names, reading);
        self.each_logic(&job.shown, &mut outcome.findings, |logic, findings| match (logic, &sam) {
            (Logic::Links(check), _) => check(&context, findings),
            (Logic::Sam(check), Some(sam)) => check(sam, findings),
            _ => {}
        });
        outcome.summary.pack_files = 1;
        outcome.summary.silenced = silence(&Suppressions::find(&source), &mut outcome.findings);
        quote_sources(&source, &mut outcome.findings);
        Ok(())
    }

    fn tile(
        &self,
        job: &QueuedFile,
        package: &Package,
        names: PublishedNames<'_>,
        outcome: &mut FileOutcome,
    ) -> Result<(), Error> {
        let tile = Tile::open_if(&job.real, Tile::is_overlay)?;
        let context = LinkContext::new(self, &job.real, package, names, Reading::of_tile(&tile));
        self.each_logic(&job.shown, &mut outcome.findings, |logic, findings| match logic {
            Logic::Links(check) => check(&context, findings),
            Logic::Tile(check) => check(&job.real, &tile, findings),
            _ => {}
        });
        outcome.summary.pack_files = 1;
        // It has no lines, so each finding shows the entry that it is about.
        for finding in &mut outcome.findings {
            (finding.end_column, finding.fix) = (finding.source.chars().count() as u32 + 1, None);
        }
        Ok(())
    }

    /// The package as a scene, if it has anything for the rules about jetways. Its files' faults are told elsewhere.
    fn airport(&self, package: &Package) -> Result<Option<Scene>, Error> {
        let park = self.config.park.clone();
        let sam = package
            .finder
            .find(&package.root, "sam.xml")
            .and_then(|found| sam::read(&found.path).ok());
        if park.is_empty() && sam.is_none_or(|sam| sam.jetways.is_empty())
            || tiles_in(&package.root).is_empty()
        {
            return Ok(None);
        }
        let options = AirportOptions { xplane: self.config.xplane.clone(), park, origin: None };
        match Scene::open_with(&package.root, &Default::default(), &options) {
            Err(_) if options.park.is_empty() => Ok(None),
            opened => opened.map(Some),
        }
    }

    /// The package lies in the folder that was given as `shown`.
    pub(super) fn inspect_package(
        &self,
        package: &Package,
        [shown, real]: &[PathBuf; 2],
    ) -> Vec<Finding> {
        let mut list = Vec::new();
        let scene = LazyCell::new(|| self.airport(package));
        self.each_logic(&package.root, &mut list, |logic, findings| match logic {
            Logic::Package(check) if !self.config.only_loaded => check(package, findings),
            Logic::Airport(check) => {
                if let Some(airport) = scene.iter().flatten().find_map(Scene::airport) {
                    check(airport, findings);
                }
            }
            _ => {}
        });
        if !self.config.park.is_empty()
            && let Err(error) = &*scene
        {
            list.push(Finding::new(
                package.root.clone(),
                (1, 1),
                "unreadable-file",
                Severity::Error,
                format!("no aircraft can be parked: {error}"),
            ));
        }
        list.retain(|finding| {
            !finding.path.ancestors().any(|path| self.config.excludes.contains(path))
        });
        for finding in &mut list {
            let path = shown.join(finding.path.strip_prefix(real).unwrap_or(&finding.path));
            finding.path = path.strip_prefix(".").unwrap_or(&path).into();
        }
        list
    }
}
