//! The names and the conditions in an aircraft's `fmod/NAME.snd`.

use super::threshold::Threshold;
use super::word_file::{self, Word};

#[derive(Debug, Clone)]
pub(crate) struct SoundName {
    pub(crate) word: Word,
    pub(crate) is_command: bool,
}

pub(crate) fn names(file: &str) -> Vec<SoundName> {
    let mut names = Vec::new();
    for line in word_file::lines(file) {
        let [keyword, argument, ..] = &line[..] else { continue };
        let is_command = keyword.text.starts_with("EVENT_CMND_");
        let has_dataref = keyword.text.ends_with("_COND") || keyword.text == "BLEND_DATAREF";
        if !is_command && !has_dataref {
            continue;
        }
        let rate = argument.after("DELTA=").or_else(|| argument.after("ABS_DELTA="));
        let mut word = rate.unwrap_or_else(|| argument.clone());
        // A comparison may follow without a blank.
        if let Some(end) = word.text.find(['<', '>', '=', '!']).filter(|_| word.text.is_ascii()) {
            word.text.truncate(end);
            word.range.end = word.range.start + end;
        }
        // The index may be left to `PARAM_DREF_IDX`.
        if word.text.ends_with("[*]") || word.text.ends_with("[#]") {
            word.text.truncate(word.text.len() - 3);
            word.range.end -= 3;
        }
        if word.text.contains('/') {
            names.push(SoundName { word, is_command });
        }
    }
    names
}

/// An `EVENT_START_COND` or an `EVENT_END_COND`.
#[derive(Debug)]
pub(crate) struct SoundCondition {
    pub(crate) is_end: bool,
    pub(crate) line: u32,
    /// With its index, and with `DELTA=` if it has that.
    pub(crate) dataref: String,
    pub(crate) threshold: Threshold,
}

/// Those of each attachment.
pub(crate) fn conditions(file: &str) -> Vec<Vec<SoundCondition>> {
    let mut attachments = Vec::new();
    let mut open = Vec::new();
    for line in word_file::lines(file) {
        let Some((keyword, words)) = line.split_first() else { continue };
        let read = || {
            let text = String::from_iter(words.iter().map(|word| word.text.as_str()));
            let (before, number) = text.split_at(text.rfind(['<', '>', '='])? + 1);
            let dataref = before.trim_end_matches(['<', '>', '=', '!']);
            let threshold = Threshold::new(&before[dataref.len()..], number.parse().ok()?)?;
            let is_end = keyword.text == "EVENT_END_COND";
            Some(SoundCondition {
                is_end,
                line: keyword.position.0,
                dataref: dataref.into(),
                threshold,
            })
        };
        match keyword.text.as_str() {
            "END_SOUND_ATTACHMENT" => attachments.push(std::mem::take(&mut open)),
            "EVENT_START_COND" | "EVENT_END_COND" => open.extend(read()),
            _ => {}
        }
    }
    attachments
}
