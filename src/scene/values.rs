//! The names of datarefs that a user types.

use crate::base::spelling::Speller;
use crate::base::text;
use crate::base::text::did_you_mean;
use crate::dataref::{NameParts, Slot};
use crate::{Error, Registry};

/// The names that something in a registry reads, for telling the user of a mistyped one.
pub(crate) struct ReadNames<'a> {
    registry: &'a Registry,
    speller: Speller,
}

impl<'a> ReadNames<'a> {
    pub(crate) fn new(registry: &'a Registry) -> Self {
        Self { registry, speller: registry.wanted().map(|slot| registry.name(slot)).collect() }
    }

    pub(crate) fn contains(&self, name: &str) -> bool {
        self.registry.slots_of(name).into_iter().any(|slot| self.registry.is_wanted(slot))
    }

    /// Whether nothing reads the name, but something reads one that is at most `edits` away.
    pub(crate) fn is_slip(&self, name: &str, edits: usize) -> bool {
        !self.contains(name) && self.speller.within(name, edits).is_some()
    }

    /// What to tell of a name that nothing reads.
    pub(crate) fn warning(&self, name: &str) -> Option<String> {
        if NameParts::parse(name) == NameParts::Absent {
            return Some(format!("`{name}` means \"no dataref\", and always reads 0"));
        }
        let help = || suggestion(name, self.registry, &self.speller);
        (!self.contains(name)).then(|| format!("no animation reads `{name}`{}", help()))
    }
}

/// Words that offer the name that was meant, if any is near.
fn suggestion(name: &str, registry: &Registry, known: &Speller) -> String {
    let longer =
        || registry.wanted().map(|slot| registry.name(slot)).find(|read| read.contains(name));
    let nearest = known.suggest(name).map(String::from).or_else(longer);
    let nearest = nearest.or_else(|| known.within(name, name.len() / 2).map(String::from));
    did_you_mean(nearest)
}

/// The slot of a name that something reads or supplies.
pub(crate) fn known_slot(name: &str, registry: &Registry) -> Result<Slot, Error> {
    registry.find(name).ok_or_else(|| {
        let help = suggestion(name, registry, &registry.names().collect());
        Error::usage(format!("nothing reads or supplies {}{help}", text::quote(name)))
    })
}

/// Reads `NAME` or `NAME=FROM..TO`, which was given to `flag`.
pub(crate) fn name_and_range<'a>(
    written: &'a str,
    flag: &str,
) -> Result<(&'a str, Option<[f64; 2]>), Error> {
    let Some((name, range)) = written.rsplit_once('=').filter(|(name, _)| *name != "CMND") else {
        return Ok((written, None));
    };
    let number = |text: &str| text.trim().parse().ok().filter(|number: &f64| number.abs() < 1e15);
    match range.split_once("..").map(|(from, to)| (number(from), number(to))) {
        Some((Some(from), Some(to))) => Ok((name, Some([from, to]))),
        _ => Err(Error::usage(format!("{flag}: write a range as in NAME=0..1"))),
    }
}

/// The same, if a clip is named after a dataref.
pub(crate) fn dataref_of_clip(clip: &str) -> Option<(&str, Option<[f64; 2]>)> {
    let (dataref, range) = name_and_range(clip, "a clip").ok()?;
    let flaw = crate::dataref::NameParts::flaw(dataref.trim_start_matches("CMND="));
    (dataref.contains('/') && flaw.is_none()).then_some((dataref, range))
}

/// As [`known_slot`], but `name[*]` is every element of that array.
pub(crate) fn known_slots(name: &str, registry: &Registry) -> Result<Vec<Slot>, Error> {
    let slots = registry.slots_of(name);
    if slots.is_empty() {
        Ok(vec![known_slot(name.trim_end_matches("[*]"), registry)?])
    } else {
        Ok(slots)
    }
}
