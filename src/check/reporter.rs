//! Passes the findings on in order, with those that have one cause joined.

use std::collections::HashSet;
use std::path::PathBuf;

use indexmap::IndexMap;

use super::summary::Outcome;
use super::{Baseline, Checker, Finding, Summary};
use crate::Severity;
use crate::project::Package;
use crate::text::{listed, plural};

pub(super) struct Reporter<'a, F> {
    checker: &'a Checker,
    /// The folders that were given: each as it was spelt, and as it really is.
    folders: Vec<[PathBuf; 2]>,
    baseline: Option<Baseline>,
    /// The findings that stand for the whole of the present package, by rule and topic.
    topics: IndexMap<(&'static str, String), Finding>,
    /// The first finding of each cause in the present package.
    causes: IndexMap<(&'static str, Severity, String), Finding>,
    /// What the present package's aircraft have found in the files that they share.
    told: HashSet<(PathBuf, u32, u32, String)>,
    pub(super) summary: Summary,
    report: F,
}

impl<'a, F: FnMut(Vec<Finding>)> Reporter<'a, F> {
    pub(super) fn new(
        checker: &'a Checker,
        folders: Vec<[PathBuf; 2]>,
        summary: Summary,
        report: F,
    ) -> Self {
        let (topics, causes, told) = Default::default();
        Self {
            checker,
            folders,
            baseline: checker.baseline.clone(),
            topics,
            causes,
            told,
            summary,
            report,
        }
    }

    pub(super) fn file(&mut self, Outcome { mut findings, summary }: Outcome) {
        if summary.aircraft > 0 {
            let key = |finding: &Finding| {
                (finding.path.clone(), finding.line, finding.column, finding.message.clone())
            };
            findings.retain(|finding| finding.topic.is_some() || self.told.insert(key(finding)));
        }
        self.summary.add_file(summary);
        for finding in findings.extract_if(.., |finding| finding.topic.is_some()) {
            let Some(topic) = finding.topic.clone() else { continue };
            let first = self.topics.entry((finding.rule, topic.key)).or_insert(finding);
            if let Some(first) = &mut first.topic {
                first.names.extend(topic.names);
            }
        }
        for findings in findings.chunk_by(|a, b| a.path == b.path) {
            self.emit(findings.into());
        }
    }

    /// The last of a package's files has been reported.
    pub(super) fn package(&mut self, package: &Package) {
        self.told.clear();
        // What is unused shows only when the whole package is checked.
        if let Some(folder) = self.folders.iter().find(|[_, real]| package.root.starts_with(real)) {
            for finding in self.checker.inspect_package(package, folder) {
                self.emit(vec![finding]);
            }
        }
        for finding in std::mem::take(&mut self.causes).into_values() {
            self.pass_on(vec![finding]);
        }
        let scripts = self.checker.inspect_scripts(&package.declarations, &package.errors);
        for mut finding in std::mem::take(&mut self.topics).into_values().chain(scripts) {
            if let Some(topic) = &finding.topic {
                let count = plural(topic.names.len(), "name");
                finding.message +=
                    &format!(" ({count} in this package: {})", listed(topic.names.iter()));
                finding.names = topic.names.iter().cloned().collect();
            }
            self.emit(vec![finding]);
        }
    }

    /// A baseline accepts each place of a cause by itself, so that a new place is still reported.
    pub(super) fn emit(&mut self, mut findings: Vec<Finding>) {
        let found = findings.len();
        if let Some(baseline) = &mut self.baseline {
            findings
                .retain(|finding| finding.severity == Severity::Note || !baseline.take(finding));
        }
        self.summary.accepted += found - findings.len();
        for finding in findings.extract_if(.., |finding| finding.cause.is_some()) {
            let key = (finding.rule, finding.severity, finding.cause.clone().unwrap_or_default());
            match self.causes.get_mut(&key) {
                Some(first) => first.others.push(finding),
                None => _ = self.causes.insert(key, finding),
            }
        }
        self.pass_on(findings);
    }

    fn pass_on(&mut self, findings: Vec<Finding>) {
        for finding in &findings {
            self.summary.add(finding, self.checker.config.strict);
        }
        if !findings.is_empty() {
            (self.report)(findings);
        }
    }
}
