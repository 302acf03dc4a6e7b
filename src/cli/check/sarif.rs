//! Findings as SARIF 2.1.0.

use std::io::{self, Write};
use std::path::Path;

use serde_json::json;

use super::json::Items;
use super::{Printer, width};
use crate::check::{Finding, Rule, Summary};
use crate::cli::output::Output;

#[derive(Default)]
pub(super) struct Sarif(Items);

impl Printer for Sarif {
    fn start(&mut self, out: &mut Output) -> io::Result<()> {
        let rules = Rule::all().map(|rule| {
            json!({
                "id": rule.name(),
                "shortDescription": {"text": rule.summary()},
                "help": {"text": rule.explanation(), "markdown": rule.explanation()},
                "defaultConfiguration": {"level": rule.severity()},
                "properties": {"tags": [rule.group()]},
            })
        });
        let rules: Vec<_> = rules.collect();
        let tool = json!({"driver": {"name": "objanim", "version": env!("CARGO_PKG_VERSION"), "rules": rules}});
        write!(
            out,
            r#"{{"$schema":"https://json.schemastore.org/sarif-2.1.0.json","version":"2.1.0","#
        )?;
        write!(out, r#""runs":[{{"tool":{tool},"columnKind":"unicodeCodePoints","results":["#)
    }

    fn file(&mut self, findings: &[Finding], out: &mut Output) -> io::Result<()> {
        findings.iter().try_for_each(|finding| {
            let Finding { line, column, message, help, .. } = finding;
            let text = help.as_ref().map_or(message.clone(), |help| format!("{message}; {help}"));
            let region = json!({"startLine": line, "startColumn": column, "endColumn": *column as usize + width(finding)});
            let result = json!({
                "ruleId": finding.rule,
                "level": finding.severity,
                // Brackets would make a link of what a file says.
                "message": {"text": text.replace("](", "\\](")},
                "locations": [{"physicalLocation": {"artifactLocation": {"uri": uri(&finding.path)}, "region": region}}],
            });
            self.0.push(&result, out)
        })
    }

    fn finish(&mut self, _: &Summary, out: &mut Output) -> io::Result<()> {
        writeln!(out, "\n]}}]}}")
    }
}

fn uri(path: &Path) -> String {
    let text = path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
    let encoded = text.bytes().map(|byte| match byte {
        b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'/' | b'.' | b'-' | b'_' | b'~' => {
            char::from(byte).to_string()
        }
        b':' if path.is_absolute() => ":".into(),
        _ => format!("%{byte:02X}"),
    });
    let encoded: String = encoded.collect();
    if path.is_absolute() {
        format!("file:///{}", encoded.trim_start_matches('/'))
    } else {
        encoded
    }
}
