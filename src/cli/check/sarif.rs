//! Findings as SARIF 2.1.0. The fields are those that the standard and GitHub name.

use std::io::{self, Write};
use std::path::Path;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::Serialize;

use super::Printer;
use super::json::Items;
use crate::Severity;
use crate::check::{Finding, Rule, Summary};
use crate::cli::output::Output;

#[derive(Serialize)]
struct Tool {
    driver: Driver,
}

#[derive(Serialize)]
struct Driver {
    name: &'static str,
    version: &'static str,
    rules: Vec<ReportingDescriptor>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct ReportingDescriptor {
    id: &'static str,
    short_description: Message,
    full_description: Message,
    help: Message,
    default_configuration: Configuration,
    properties: Tags,
}

#[derive(Serialize)]
struct Configuration {
    level: Severity,
}

#[derive(Serialize)]
struct Tags {
    tags: [&'static str; 1],
}

#[derive(Serialize)]
struct Message {
    text: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    markdown: Option<String>,
}

impl From<String> for Message {
    fn from(text: String) -> Self {
        Self { text, markdown: None }
    }
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct SarifResult<'a> {
    rule_id: &'static str,
    level: Severity,
    message: Message,
    locations: [Location; 1],
    #[serde(skip_serializing_if = "Option::is_none")]
    properties: Option<Names<'a>>,
}

#[derive(Serialize)]
struct Names<'a> {
    names: &'a [String],
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Location {
    physical_location: PhysicalLocation,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct PhysicalLocation {
    artifact_location: ArtifactLocation,
    region: Region,
}

#[derive(Serialize)]
struct ArtifactLocation {
    uri: String,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Region {
    start_line: u32,
    start_column: u32,
    end_column: u32,
}

impl From<&Rule> for ReportingDescriptor {
    fn from(rule: &Rule) -> Self {
        Self {
            id: rule.name(),
            short_description: rule.summary().to_owned().into(),
            full_description: rule.description().into(),
            help: Message { text: rule.explanation(), markdown: Some(rule.explanation()) },
            default_configuration: Configuration { level: rule.severity() },
            properties: Tags { tags: [rule.group()] },
        }
    }
}

impl<'a> From<&'a Finding> for SarifResult<'a> {
    fn from(finding: &'a Finding) -> Self {
        let Finding { message, help, names, .. } = finding;
        let text = help.as_ref().map_or(message.clone(), |help| format!("{message}; {help}"));
        let physical_location = PhysicalLocation {
            artifact_location: ArtifactLocation { uri: uri(&finding.path) },
            region: Region {
                start_line: finding.line,
                start_column: finding.column,
                end_column: finding.end_column,
            },
        };
        Self {
            rule_id: finding.rule,
            level: finding.severity,
            // Brackets would make a link of what a file says.
            message: text.replace("](", "\\](").into(),
            locations: [Location { physical_location }],
            properties: (!names.is_empty()).then_some(Names { names }),
        }
    }
}

/// The results are written as they come, so the frame around them is written by hand.
#[derive(Default)]
pub(super) struct Sarif(Items);

impl Printer for Sarif {
    fn start(&mut self, out: &mut Output) -> io::Result<()> {
        let rules = Rule::all().map(ReportingDescriptor::from).collect();
        write!(out, r#"{{"$schema":"https://json.schemastore.org/sarif-2.1.0.json","#)?;
        write!(out, r#""version":"2.1.0","runs":[{{"tool":"#)?;
        out.value(&Tool {
            driver: Driver { name: "objanim", version: env!("CARGO_PKG_VERSION"), rules },
        })?;
        write!(out, r#","columnKind":"unicodeCodePoints","results":["#)
    }

    fn file(&mut self, findings: &[Finding], out: &mut Output) -> io::Result<()> {
        findings.iter().try_for_each(|finding| self.0.push(&SarifResult::from(finding), out))
    }

    fn finish(&mut self, _: &Summary, out: &mut Output) -> io::Result<()> {
        writeln!(out, "\n]}}]}}")
    }
}

fn uri(path: &Path) -> String {
    const RELATIVE: &AsciiSet =
        &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');
    const ABSOLUTE: &AsciiSet = &RELATIVE.remove(b':');
    let text = path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
    if path.is_absolute() {
        return format!("file:///{}", utf8_percent_encode(text.trim_start_matches('/'), ABSOLUTE));
    }
    utf8_percent_encode(&text, RELATIVE).to_string()
}
