//! Runs the rules over one file.

use std::collections::HashSet;
use std::path::Path;

use super::context::{AircraftContext, CharacterContext, Context};
use super::finding::{Findings, Place};
use super::ignore::Ignores;
use super::names::Names;
use super::rule::Logic;
use super::rules::{datarefs, files, syntax};
use super::walk::Job;
use super::{Checker, Finding, Rule, Summary};
use crate::obj8::{Fault, FaultKind, LARGEST_FILE, Settings};
use crate::project::{Aircraft, Declarations, Package};
use crate::rig::{self, Rig};
use crate::text::{self, LineCursor};
use crate::{Error, ErrorKind, Object, Registry, file, gltf};

/// What one file gave. Only the counts of files and of silenced findings are set in its summary.
#[derive(Default)]
pub(super) struct Outcome {
    pub(super) findings: Vec<Finding>,
    pub(super) summary: Summary,
}

impl Checker {
    /// `buffer` is the thread's own, so that reading a file touches no fresh memory.
    pub(super) fn inspect(&self, job: &Job, package: &Package, buffer: &mut Vec<u8>) -> Outcome {
        let mut outcome = Outcome::default();
        let names =
            Names { xplane: &self.xplane, declared: [&package.declarations, &self.declarations] };
        let is_metadata =
            job.real.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"._"));
        let result = match &job.error {
            Some(error) => Err(error.clone()),
            None if is_metadata => Err(Error::new(ErrorKind::Foreign, "")),
            None if file::has_extension(&job.real, "acf") => {
                self.aircraft(job, package, names, &mut outcome)
            }
            None if gltf::is_model(&job.real) || rig::is_rig(&job.real) => {
                self.character(job, names, &mut outcome)
            }
            None if file::has_extension(&job.real, "toml") => {
                Err(Error::new(ErrorKind::Foreign, ""))
            }
            None => file::read_into(&job.real, LARGEST_FILE, buffer).and_then(|()| {
                self.object(job, &text::to_utf8(buffer), package, names, &mut outcome)
            }),
        };
        match result {
            Err(error) if error.kind() == ErrorKind::Foreign => outcome.summary.skipped = 1,
            Err(error) => self.refusal(&job.shown, &error, &mut outcome.findings),
            Ok(()) => {}
        }
        outcome
    }

    /// Lets `report` add findings of one rule, if that is on.
    fn raise(
        &self,
        rule: &Rule,
        path: &Path,
        list: &mut Vec<Finding>,
        report: impl FnOnce(&mut Findings<'_>),
    ) {
        if let Some(&(rule, severity)) = self.rules.iter().find(|(it, _)| it.name() == rule.name())
        {
            report(&mut Findings { rule, severity, path, list });
        }
    }

    fn each_logic(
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

    /// Reports a file that could not be checked at all.
    fn refusal(&self, path: &Path, error: &Error, list: &mut Vec<Finding>) {
        let rule = match error.kind() {
            ErrorKind::Unsupported => &files::old_format::RULE,
            _ => &files::unreadable_file::RULE,
        };
        self.raise(rule, path, list, |findings| {
            findings.add(Place(error.line().unwrap_or(1), 1), error.message());
        });
    }

    fn object(
        &self,
        job: &Job,
        bytes: &[u8],
        package: &Package,
        names: Names<'_>,
        outcome: &mut Outcome,
    ) -> Result<(), Error> {
        let (object, list) = (Object::parse(bytes)?, &mut outcome.findings);
        let context = Context::new(&object, &job.real, package, names);
        self.each_logic(&job.shown, list, |logic, findings| {
            if let Logic::Object(check) = logic {
                check(&context, findings);
            }
        });
        // What other rules say of a line that was misread is only an echo.
        let is_misread = |it: &&Fault| {
            matches!(
                it.kind,
                FaultKind::MissingArgument | FaultKind::SurplusArgument | FaultKind::BadNumber
            )
        };
        let misread: HashSet<_> =
            object.faults().iter().filter(is_misread).map(|it| it.line).collect();
        list.retain(|finding| !misread.contains(&finding.line));

        let faults = faults(object);
        self.each_logic(&job.shown, list, |logic, findings| {
            let Logic::Fault(kind) = logic else { return };
            for fault in faults.iter().filter(|fault| fault.kind == kind) {
                findings
                    .add(Place(fault.line, fault.column), &fault.message)
                    .help
                    .clone_from(&fault.help);
            }
        });
        let ignores = Ignores::find(bytes);
        self.raise(&syntax::bad_ignore::RULE, &job.shown, list, |findings| {
            for (line, mistake) in &ignores.mistakes {
                findings.add(Place(*line, 0), "this comment silences nothing").help(mistake);
            }
        });
        outcome.summary.files = 1;
        silence(&ignores, outcome);
        quote_sources(bytes, &mut outcome.findings);
        Ok(())
    }

    fn aircraft(
        &self,
        job: &Job,
        package: &Package,
        names: Names<'_>,
        outcome: &mut Outcome,
    ) -> Result<(), Error> {
        let loaded = package.aircraft.iter().find(|(path, _)| *path == job.real);
        let aircraft =
            &loaded.map_or_else(|| Aircraft::open(&job.real), |(_, loaded)| loaded.clone())?;
        self.each_logic(&job.shown, &mut outcome.findings, |logic, findings| {
            if let Logic::Aircraft(check) = logic {
                check(&AircraftContext { aircraft, package, names }, findings);
            }
        });
        outcome.summary.aircraft = 1;
        quote_sources_in(&job.real, &mut outcome.findings);
        Ok(())
    }

    fn character(&self, job: &Job, names: Names<'_>, outcome: &mut Outcome) -> Result<(), Error> {
        let mut registry = Registry::new();
        let rig = Rig::open(&job.shown, &Settings::default(), &mut registry);
        let text =
            if gltf::is_model(&job.real) { String::new() } else { file::read_text(&job.real)? };
        let context = CharacterContext { rig: &rig, registry: &registry, text: &text, names };
        self.each_logic(&job.shown, &mut outcome.findings, |logic, findings| {
            if let Logic::Character(check) = logic {
                check(&context, findings);
            }
        });
        outcome.summary.characters = 1;
        silence(&Ignores::find(text.as_bytes()), outcome);
        quote_sources(text.as_bytes(), &mut outcome.findings);
        Ok(())
    }

    /// What is wrong among scripts rather than in any object.
    pub(super) fn inspect_scripts(
        &self,
        declarations: &Declarations,
        errors: &[Error],
    ) -> Vec<Finding> {
        let here = std::env::current_dir().and_then(|it| it.canonicalize()).unwrap_or_default();
        let shown = |path: &'_ Path| path.strip_prefix(&here).unwrap_or(path).to_owned();
        let mut list = Vec::new();
        for error in errors {
            self.refusal(&shown(error.path().unwrap_or(&here)), error, &mut list);
        }
        let known = list.len();
        for (name, first, second) in &declarations.clashes {
            self.raise(
                &datarefs::declared_twice::RULE,
                &shown(&second.path),
                &mut list,
                |findings| {
                    datarefs::declared_twice::report(
                        findings,
                        name,
                        second.line,
                        &shown(&first.path),
                        first.line,
                    );
                },
            );
        }
        for findings in list[known..].chunk_by_mut(|a, b| a.path == b.path) {
            quote_sources_in(&findings[0].path.clone(), findings);
        }
        list
    }
}

fn silence(ignores: &Ignores, outcome: &mut Outcome) {
    let found = outcome.findings.len();
    outcome.findings.retain(|finding| !ignores.cover(finding));
    outcome.summary.silenced = found - outcome.findings.len();
}

/// The object's faults, and those that appear only when one of its `IF` settings is off.
fn faults(mut object: Object) -> Vec<Fault> {
    const MOST_SETTINGS: usize = 8;
    let mut faults = object.faults().to_vec();
    let settings: Vec<String> =
        object.settings_tested().into_iter().take(MOST_SETTINGS).map(String::from).collect();
    if settings.is_empty() {
        return faults;
    }
    let mut known: HashSet<_> = faults.iter().map(|it| (it.kind, it.line, it.column)).collect();
    for setting in settings {
        object = object.with_settings(&Settings::default().without(&setting));
        let new = object.faults().iter().filter(|it| known.insert((it.kind, it.line, it.column)));
        faults.extend(new.map(|it| Fault {
            message: format!("with `{setting}` off, {}", it.message),
            ..it.clone()
        }));
    }
    faults
}

fn quote_sources_in(path: &Path, findings: &mut [Finding]) {
    if !findings.is_empty() {
        quote_sources(&text::to_utf8(&file::read(path).unwrap_or_default()), findings);
    }
}

/// Puts the findings of one file in order, and gives each the text of its line.
fn quote_sources(file: &[u8], findings: &mut [Finding]) {
    const LONGEST: usize = 1000;
    findings.sort_by_key(|finding| (finding.line, finding.column));
    let mut cursor = LineCursor::new(file);
    for finding in findings {
        finding.source =
            text::string(cursor.text_of(finding.line)).trim_end().chars().take(LONGEST).collect();
        if finding.column == 0 {
            finding.column =
                1 + finding.source.chars().take_while(|c| c.is_whitespace()).count() as u32;
        }
    }
}
