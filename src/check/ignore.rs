//! The comments that silence findings: `# objanim: ignore RULE` and `# objanim: ignore-file RULE`.

use std::collections::HashSet;

use super::{Finding, Rule};
use crate::text::{self, LineCursor};

const MARK: &str = "objanim:";

#[derive(Debug, Default)]
pub(super) struct Ignores {
    /// A rule, and the line on which it is silenced, or none for every line.
    silenced: HashSet<(&'static str, Option<u32>)>,
    /// The line of each comment that cannot be obeyed, and why.
    pub(super) mistakes: Vec<(u32, String)>,
}

impl Ignores {
    pub(super) fn find(file: &[u8]) -> Self {
        let (mut ignores, mut cursor) = (Self::default(), LineCursor::new(file));
        let mut done = 0;
        for at in memchr::memmem::find_iter(file, MARK) {
            let Some(before) =
                file[..at].trim_ascii_end().strip_suffix(b"#").filter(|_| at >= done)
            else {
                continue;
            };
            let (comment, mut rest) = text::split_line(&file[at + MARK.len()..]);
            done = file.len() - rest.len();
            let line = cursor.line_at(at);
            let mut target = line;
            // On a line of its own it speaks of the next line that is not a comment or blank.
            let mut is_alone = before
                .iter()
                .rev()
                .take_while(|byte| !b"\r\n".contains(byte))
                .all(u8::is_ascii_whitespace);
            while is_alone && !rest.is_empty() && target < line + 100 {
                let next;
                (next, rest) = text::split_line(rest);
                (target, is_alone) = (target + 1, matches!(next.trim_ascii(), [] | [b'#', ..]));
            }
            if let Err(mistake) = ignores.handle(&text::string(comment), target) {
                ignores.mistakes.push((line, mistake));
            }
        }
        ignores
    }

    fn handle(&mut self, comment: &str, target: u32) -> Result<(), String> {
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
