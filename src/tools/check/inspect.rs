//! Runs the rules over one file.

use std::collections::HashSet;
use std::path::Path;

use super::context::{AircraftContext, CharacterContext, Context, LinkContext};
use super::finding::{Findings, LineColumn};
use super::names::PublishedNames;
use super::rule::Logic;
use super::rules::{datarefs, files, syntax};
use super::scripted::ScriptedPackage;
use super::summary::FileOutcome;
use super::suppressions::Suppressions;
use super::walk::QueuedFile;
use super::{Checker, Finding, Rule};
use crate::base::file;
use crate::formats::acf::Aircraft;
use crate::formats::link::{FileLink, PackFormat, Reading, is_picture};
use crate::formats::toml_file::Toml;
use crate::formats::toml_file::is_test_file;
use crate::formats::{gltf, sam};
use crate::obj8::{FaultKind, Settings, SourceText};
use crate::project::{Declarations, Package, Resolved};
use crate::rig::{self, Rig};
use crate::{Error, ErrorKind, Object, Registry};

impl Checker {
    /// `buffer` is the thread's own, so that reading a file touches no fresh memory.
    pub(super) fn inspect(
        &self,
        job: &QueuedFile,
        surroundings: &ScriptedPackage,
        buffer: &mut Vec<u8>,
    ) -> FileOutcome {
        let mut outcome = FileOutcome::default();
        let names = self.names(surroundings);
        let is_metadata = file::is_macos_metadata(&job.real);
        if self.is_passed_over(job, &surroundings.package) {
            outcome.summary.unloaded = 1;
            return outcome;
        }
        let result = match &job.error {
            Some(error) => Err(error.clone()),
            None if is_metadata => Err(Error::new(ErrorKind::Foreign, "")),
            None if file::has_extension(&job.real, "acf") => {
                self.aircraft(job, surroundings, names, false, &mut outcome)
            }
            None if PackFormat::of(&job.real).is_some() || sam::is_sam(&job.real) => {
                self.pack_file(job, &surroundings.package, names, &mut outcome)
            }
            None if file::has_extension(&job.real, "lua") => {
                self.script(job, surroundings, names, &mut outcome)
            }
            None if is_test_file(&job.real) => self.test_file(job, names, &mut outcome),
            None if gltf::is_model(&job.real) || rig::is_rig(&job.real) => {
                self.character(job, names, &mut outcome)
            }
            None if file::has_extension(&job.real, "toml") => {
                Err(Error::new(ErrorKind::Foreign, ""))
            }
            None => job.read(buffer).and_then(|()| {
                self.object(job, &SourceText::new(buffer), surroundings, names, &mut outcome)
            }),
        };
        match result {
            Err(error) if error.kind() == ErrorKind::Foreign => outcome.summary.skipped = 1,
            Err(error) => self.refusal(&job.shown, &error, &mut outcome.findings),
            Ok(()) => self.fix(job, surroundings, names, &mut outcome),
        }
        outcome
    }

    pub(super) fn names<'a>(&'a self, surroundings: &'a ScriptedPackage) -> PublishedNames<'a> {
        let declared =
            [&surroundings.created, &surroundings.package.declarations, &self.declarations];
        PublishedNames { xplane: &self.xplane, declared }
    }

    fn is_passed_over(&self, job: &QueuedFile, package: &Package) -> bool {
        let is_asset = || {
            file::has_extension(&job.real, "obj")
                || PackFormat::of(&job.real) == Some(PackFormat::Art)
        };
        self.config.only_loaded
            && is_asset()
            && package.usage().is_known
            && !package.usage().loads(&job.real)
    }

    fn fix(
        &self,
        job: &QueuedFile,
        surroundings: &ScriptedPackage,
        names: PublishedNames<'_>,
        outcome: &mut FileOutcome,
    ) {
        let has_fixes = outcome.findings.iter().any(|finding| finding.fix.is_some());
        let is_outside =
            has_fixes && self.config.fixing.is_some() && !job.fence.contains(&job.real);
        // An aircraft also has findings in its scripts and sounds, and a rig's names may be in strings.
        for finding in &mut outcome.findings {
            finding.fix.take_if(|_| {
                finding.path != job.shown || is_outside || outcome.summary.characters > 0
            });
        }
        let Some(fixing) = self.config.fixing else { return };
        let is_object = outcome.summary.files > 0;
        let check = |bytes: &[u8]| {
            let mut again = FileOutcome::default();
            is_object
                .then(|| {
                    self.object(job, &SourceText::new(bytes), surroundings, names, &mut again)
                })?
                .ok()?;
            Some(again.findings)
        };
        match fixing.mend(job, &mut outcome.findings, check) {
            Ok(mended) => outcome.summary.mended.extend(mended),
            Err(error) => outcome
                .summary
                .unwritten
                .push(Error::new(error.kind(), error.message()).in_file(&job.shown)),
        }
    }

    /// Lets `report` add findings of one rule, if that is on.
    pub(super) fn raise(
        &self,
        rule: &Rule,
        path: &Path,
        list: &mut Vec<Finding>,
        report: impl FnOnce(&mut Findings<'_>),
    ) {
        if let Some(&(rule, severity)) =
            self.rules.iter().find(|(enabled, _)| enabled.name() == rule.name())
        {
            report(&mut Findings { rule, severity, path, list });
        }
    }

    pub(super) fn each_logic(
        &self,
        path: &Path,
        list: &mut Vec<Finding>,
        mut run: impl FnMut(Logic, &mut Findings<'_>),
    ) {
        for &(rule, severity) in &self.rules {
            rule.logic
                .iter()
                .for_each(|&logic| run(logic, &mut Findings { rule, severity, path, list }));
        }
    }

    /// The last steps for an object or a script. It obeys the comments, and gives each finding its line.
    pub(super) fn conclude(&self, source: &SourceText<'_>, path: &Path, outcome: &mut FileOutcome) {
        self.warn_of_utf16(source.is_utf16(), path, &mut outcome.findings);
        let suppressions = Suppressions::find(source);
        self.raise(&syntax::bad_ignore::RULE, path, &mut outcome.findings, |findings| {
            for (line, mistake) in &suppressions.mistakes {
                findings.add(LineColumn(*line, 0), "this comment silences nothing").help(mistake);
            }
        });
        outcome.summary.silenced = silence(&suppressions, &mut outcome.findings);
        quote_sources(source, &mut outcome.findings);
    }

    pub(super) fn warn_of_utf16(&self, is_utf16: bool, path: &Path, list: &mut Vec<Finding>) {
        if is_utf16 {
            self.raise(&files::utf16_file::RULE, path, list, files::utf16_file::report);
        }
    }

    /// Reports a file that could not be checked at all.
    fn refusal(&self, path: &Path, error: &Error, list: &mut Vec<Finding>) {
        let rule = match error.kind() {
            ErrorKind::Unsupported => &files::old_format::RULE,
            _ => &files::unreadable_file::RULE,
        };
        self.raise(rule, path, list, |findings| {
            findings.add(LineColumn(error.line().unwrap_or(1), 1), error.message());
        });
    }

    fn object(
        &self,
        job: &QueuedFile,
        source: &SourceText<'_>,
        surroundings: &ScriptedPackage,
        names: PublishedNames<'_>,
        outcome: &mut FileOutcome,
    ) -> Result<(), Error> {
        let mut object = Object::parse_text(source.text())?;
        outcome.findings = self.object_findings(&object, job, surroundings, names);

        // Each other choice of settings adds the findings that are new under it.
        let alternatives = Settings::alternatives(&object.settings_tested());
        let place = |finding: &Finding| (finding.rule, finding.line, finding.column);
        let mut known: HashSet<_> =
            outcome.findings.iter().filter(|_| !alternatives.is_empty()).map(place).collect();
        for settings in &alternatives {
            object = object.with_settings(settings);
            for mut finding in self.object_findings(&object, job, surroundings, names) {
                if known.insert(place(&finding)) {
                    if finding.topic.is_none() {
                        finding.message = settings.qualify(&finding.message);
                    }
                    outcome.findings.push(finding);
                }
            }
        }

        outcome.summary.files = 1;
        self.conclude(source, &job.shown, outcome);
        for finding in &mut outcome.findings {
            let rule = self.rules.iter().find(|(rule, _)| rule.name() == finding.rule);
            for logic in rule.iter().flat_map(|(rule, _)| rule.logic) {
                if let Logic::Mend(mend) = logic {
                    finding.fix = mend(&object, finding);
                }
            }
        }
        Ok(())
    }

    /// What the rules and the parser find in the lines that are in force.
    fn object_findings(
        &self,
        object: &Object,
        job: &QueuedFile,
        surroundings: &ScriptedPackage,
        names: PublishedNames<'_>,
    ) -> Vec<Finding> {
        let mut list = Vec::new();
        let context = Context::new(object, &job.real, surroundings, names);
        // What comes through a pipe has no folder in which to look for its textures.
        let links = FileLink::in_statements(object.globals().filter(|_| !job.is_piped));
        let links = LinkContext::new(
            self,
            &job.real,
            &surroundings.package,
            names,
            Reading::of_links(links),
        );
        for (_, target) in &links.links {
            if let Resolved::File(found) = target {
                surroundings.package.add_link(&job.real, &found.path);
            }
        }
        self.each_logic(&job.shown, &mut list, |logic, findings| match logic {
            Logic::Object(check) => check(&context, findings),
            Logic::Links(check) => check(&links, findings),
            _ => {}
        });

        // What other rules say of a line that was misread is only an echo.
        let misreadings =
            [FaultKind::MissingArgument, FaultKind::SurplusArgument, FaultKind::BadNumber];
        let misread = object.faults().iter().filter(|fault| misreadings.contains(&fault.kind));
        let misread_lines: HashSet<_> = misread.map(|fault| fault.line).collect();
        list.retain(|finding| !misread_lines.contains(&finding.line));

        self.each_logic(&job.shown, &mut list, |logic, findings| {
            if let Logic::Fault(kind) = logic {
                report_faults(object, kind, findings);
            }
        });
        list
    }

    pub(super) fn aircraft(
        &self,
        job: &QueuedFile,
        surroundings: &ScriptedPackage,
        names: PublishedNames<'_>,
        is_sounds_only: bool,
        outcome: &mut FileOutcome,
    ) -> Result<(), Error> {
        let package = &surroundings.package;
        let run = surroundings.runs.iter().find(|run| run.aircraft == job.real);
        let loaded = package.aircraft.iter().find(|(path, _)| *path == job.real);
        let aircraft =
            &loaded.map_or_else(|| Aircraft::open(&job.real), |(_, loaded)| loaded.clone())?;
        let context = AircraftContext::new(aircraft, package, names, run);
        let mut list = Vec::new();
        self.each_logic(&job.real, &mut list, |logic, findings| match logic {
            Logic::Aircraft(check) if !is_sounds_only => check(&context, findings),
            Logic::Sounds(check) => check(&context, findings),
            _ => {}
        });
        outcome.summary.aircraft = 1;

        // Its scripts, sounds and liveries have findings too.
        list.retain(|finding| !self.config.excludes.contains(&finding.path));
        list.sort_by_cached_key(|finding| (finding.path != job.real, finding.path.clone()));
        for findings in list.chunk_by(|a, b| a.path == b.path) {
            let real = &findings[0].path;
            let inside = real.strip_prefix(aircraft.folder());
            let shown = inside.map_or(real.clone(), |inside| job.shown.with_file_name(inside));
            let is_text = !is_picture(real);
            let bytes = is_text.then(|| file::read(real).ok()).flatten().unwrap_or_default();
            let source = SourceText::new(&bytes);
            let mut findings = findings.to_vec();
            outcome.summary.silenced += silence(&Suppressions::find(&source), &mut findings);
            quote_sources(&source, &mut findings);
            outcome.findings.extend(
                findings.into_iter().map(|finding| Finding { path: shown.clone(), ..finding }),
            );
        }
        Ok(())
    }

    fn character(
        &self,
        job: &QueuedFile,
        names: PublishedNames<'_>,
        outcome: &mut FileOutcome,
    ) -> Result<(), Error> {
        let mut registry = Registry::new();
        let rig = Rig::open(&job.shown, &Settings::default(), &mut registry);
        let toml = if gltf::is_model(&job.real) { None } else { Some(Toml::read(&job.real)?) };
        let context =
            CharacterContext { rig: &rig, registry: &registry, toml: toml.as_ref(), names };
        self.each_logic(&job.shown, &mut outcome.findings, |logic, findings| {
            if let Logic::Character(check) = logic {
                check(&context, findings);
            }
        });
        outcome.summary.characters = 1;
        let source = SourceText::new(toml.as_ref().map_or(b"", |toml| toml.text.as_bytes()));
        outcome.summary.silenced = silence(&Suppressions::find(&source), &mut outcome.findings);
        quote_sources(&source, &mut outcome.findings);
        Ok(())
    }

    fn test_file(
        &self,
        job: &QueuedFile,
        names: PublishedNames<'_>,
        outcome: &mut FileOutcome,
    ) -> Result<(), Error> {
        let toml = Toml::read(&job.real)?;
        self.raise(&files::broken_test::RULE, &job.shown, &mut outcome.findings, |findings| {
            files::broken_test::report(&toml, names, findings)
        });
        outcome.summary.pack_files = 1;
        self.conclude(&SourceText::new(toml.text.as_bytes()), &job.shown, outcome);
        Ok(())
    }

    /// What is wrong among scripts rather than in any object.
    pub(super) fn inspect_scripts(
        &self,
        declarations: &Declarations,
        errors: &[Error],
    ) -> Vec<Finding> {
        let here =
            std::env::current_dir().and_then(|folder| folder.canonicalize()).unwrap_or_default();
        let shown = |path: &'_ Path| path.strip_prefix(&here).unwrap_or(path).to_owned();
        let mut list = Vec::new();
        for error in errors {
            self.refusal(&shown(error.path().unwrap_or(&here)), error, &mut list);
        }
        let known = list.len();
        for (name, first, second) in &declarations.clashes {
            let rule = &datarefs::declared_twice::RULE;
            let first_path = shown(&first.path);
            self.raise(rule, &shown(&second.path), &mut list, |findings| {
                datarefs::declared_twice::report(
                    findings,
                    name,
                    second.line,
                    &first_path,
                    first.line,
                );
            });
        }
        for findings in list[known..].chunk_by_mut(|a, b| a.path == b.path) {
            quote_sources_in(&findings[0].path.clone(), findings);
        }
        list
    }
}

/// Returns how many findings the file's comments silence.
pub(super) fn silence(suppressions: &Suppressions, findings: &mut Vec<Finding>) -> usize {
    findings.extract_if(.., |finding| suppressions.cover(finding)).count()
}

fn report_faults(object: &Object, kind: FaultKind, findings: &mut Findings<'_>) {
    // A rule may cover a harmless kind of fault beside its main one.
    let is_lesser = kind.severity() < findings.rule.severity();
    let mut faults = object.faults().iter().filter(|fault| fault.kind == kind).peekable();
    while let Some(fault) = faults.next() {
        let finding = findings.add(LineColumn(fault.line, fault.column), &fault.message);
        finding.help.clone_from(&fault.help);
        if is_lesser {
            finding.severity = finding.severity.min(kind.severity());
        }
        if faults.peek().is_none() {
            finding.unlisted = object.unlisted_faults_of(kind);
        }
    }
}

fn quote_sources_in(path: &Path, findings: &mut [Finding]) {
    if !findings.is_empty() {
        quote_sources(&SourceText::new(&file::read(path).unwrap_or_default()), findings);
    }
}

/// Puts the findings of one file in order, and gives each the text of its line.
pub(super) fn quote_sources(source: &SourceText<'_>, findings: &mut [Finding]) {
    const LONGEST: usize = 1000;
    findings.sort_by_key(|finding| (finding.line, finding.column));
    let mut lines = source.lines();
    for finding in findings {
        let line = lines.get(finding.line);
        let columns = line.columns_of_word(finding.column);
        (finding.column, finding.end_column) = (columns.start, columns.end);
        finding.source = line.text().trim_end().chars().take(LONGEST).collect();
    }
}
