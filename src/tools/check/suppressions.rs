//! The comments that silence findings: `# objanim: ignore RULE` and `# objanim: ignore-file RULE`.

use std::collections::HashSet;

use super::finding::Finding;
use super::rule::Rule;
use crate::obj8::SourceText;

#[derive(Debug, Default)]
pub(super) struct Suppressions {
    /// A rule, and the line on which it is silenced, or none for every line.
    silenced: HashSet<(&'static str, Option<u32>)>,
    /// The line of each comment that cannot be obeyed, and why.
    pub(super) mistakes: Vec<(u32, String)>,
}

impl Suppressions {
    pub(super) fn find(source: &SourceText<'_>) -> Self {
        let mut suppressions = Self::default();
        let mut lines = source.lines();
        for comment in source.comments("objanim:") {
            let words = lines.get(comment.line).words();
            let kind = words.first().and_then(|keyword| keyword.strip_prefix("ATTR_manip_"));
            if kind.is_some_and(|kind| !["none", "wheel", "keyframe"].contains(&kind)) {
                let mistake =
                    "here it is a part of the tooltip, so put it on a line of its own above";
                suppressions.mistakes.push((comment.line, mistake.into()));
            } else if let Err(mistake) = suppressions.add(&comment.text, comment.subject) {
                suppressions.mistakes.push((comment.line, mistake));
            }
        }
        suppressions
    }

    fn add(&mut self, comment: &str, target: u32) -> Result<(), String> {
        let request = comment.split_once("--").map_or(comment, |(request, _reason)| request);
        let words: Vec<_> =
            request.split([' ', '\t', ',']).filter(|word| !word.is_empty()).collect();
        let (line, names) = match words[..] {
            ["ignore", _, ..] => (Some(target), &words[1..]),
            ["ignore-file", _, ..] => (None, &words[1..]),
            _ => return Err("write `ignore` or `ignore-file`, and then a rule".into()),
        };
        for name in names {
            let rules = Rule::named(name).map_err(|error| error.to_string())?;
            self.silenced.extend(rules.iter().map(|rule| (rule.name(), line)));
        }
        Ok(())
    }

    pub(super) fn cover(&self, finding: &Finding) -> bool {
        [None, Some(finding.line)].iter().any(|&line| self.silenced.contains(&(finding.rule, line)))
    }
}
