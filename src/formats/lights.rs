//! The simulator's `lights.txt`.

use std::path::Path;

use indexmap::IndexMap;

use crate::Error;
use crate::base::spelling::Speller;
use crate::base::{file, text};

#[derive(Debug, Clone, Default)]
pub(crate) struct Lights {
    lights: IndexMap<String, Light>,
    pub(crate) speller: Speller,
}

#[derive(Debug, Clone, Default)]
pub(crate) struct Light {
    /// The names of the values that `LIGHT_PARAM` gives after the position. None for a named light.
    pub(crate) parameters: Vec<String>,
    /// The processor works on it each frame.
    pub(crate) is_software: bool,
}

impl Lights {
    pub(crate) fn open(path: &Path) -> Result<Self, Error> {
        let text = file::read_text(path)?;
        let mut lights = IndexMap::<String, Light>::new();
        for line in text::lines(&text) {
            let mut words = line.split('#').next().unwrap_or_default().split_ascii_whitespace();
            let (Some(record), Some(name)) = (words.next(), words.next()) else { continue };
            if record == "LIGHT_PARAM_DEF" {
                let count = words.next().and_then(|count| count.parse().ok()).unwrap_or(0);
                lights.entry(name.into()).or_default().parameters =
                    words.take(count).map(String::from).collect();
            } else if record.starts_with("BILLBOARD_") || record.starts_with("SPILL_") {
                lights.entry(name.into()).or_default().is_software |= record.ends_with("_SW");
            }
        }
        Ok(Self { speller: lights.keys().collect(), lights })
    }

    /// The lines from which [`open`](Self::open) would learn all that is known here of one light.
    pub(crate) fn lines_of(&self, name: &str) -> Option<String> {
        let Light { parameters, is_software } = self.get(name)?;
        let kind = if *is_software { "SW" } else { "HW" };
        let count = parameters.len();
        let parameters = parameters.join(" ");
        Some(format!("LIGHT_PARAM_DEF {name} {count} {parameters}\nBILLBOARD_{kind} {name}\n"))
    }

    pub(crate) fn get(&self, name: &str) -> Option<&Light> {
        self.lights.get(name)
    }
}
