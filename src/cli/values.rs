//! The arguments that give datarefs values.

use std::path::{Path, PathBuf};

use indexmap::IndexMap;

use super::{Failure, output};
use crate::dataref::{Name, Slot};
use crate::spelling::Speller;
use crate::{Error, Registry, Severity, file, text};

#[derive(clap::Args)]
pub(super) struct Values {
    /// Give a dataref a value, or hold a command with CMND=NAME=1
    #[arg(long, value_name = "NAME=VALUE", value_parser = assignment)]
    set: Vec<(String, f64)>,

    /// Take values from a JSON object of names and numbers; --set outranks it
    #[arg(long, value_name = "FILE.json")]
    values: Option<PathBuf>,
}

fn assignment(text: &str) -> Result<(String, f64), String> {
    let split = text.rsplit_once('=').filter(|(name, _)| !name.trim().is_empty());
    let (name, value) = split.ok_or("write NAME=VALUE")?;
    match value.trim().parse() {
        Ok(value) => Ok((name.trim().into(), value)),
        Err(_) if name == "CMND" => Err(format!("write {text}=1 to hold the command")),
        Err(_) if value.contains(',') => Err("write the number with a point, not a comma".into()),
        Err(_) => Err(format!("{} is not a number", text::quote(value))),
    }
}

/// Reads `NAME` or `NAME=FROM..TO`.
pub(super) fn name_and_range(text: &str) -> Result<(&str, Option<[f64; 2]>), &'static str> {
    let Some((name, range)) = text.rsplit_once('=').filter(|it| it.0 != "CMND") else {
        return Ok((text, None));
    };
    let number = |text: &str| text.trim().parse().ok().filter(|it: &f64| it.abs() < 1e15);
    let range = range.split_once("..").and_then(|it| Some([number(it.0)?, number(it.1)?]));
    Ok((name, Some(range.ok_or("write a range as in NAME=0..1")?)))
}

/// The slot of a name that something reads or supplies.
pub(super) fn known_slot(name: &str, registry: &Registry) -> Result<Slot, Failure> {
    registry.find(name).ok_or_else(|| {
        let help = nearest(name, registry, &registry.names().collect());
        Failure::Usage(format!("nothing reads or supplies {}{help}", text::quote(name)))
    })
}

impl Values {
    /// Those of the file, and then those of `--set`.
    pub(super) fn read(&self) -> Result<Vec<(String, f64)>, Error> {
        let from_file = self.values.as_deref().map(read).transpose()?.unwrap_or_default();
        Ok(from_file.into_iter().chain(self.set.iter().cloned()).collect())
    }

    pub(super) fn file(&self) -> Option<&Path> {
        self.values.as_deref()
    }

    pub(super) fn is_empty(&self) -> bool {
        self.set.is_empty() && self.values.is_none()
    }

    /// Supplies the values as the host, and warns of names that nothing in `registry` reads.
    pub(super) fn apply(&self, registry: &mut Registry) -> Result<(), Failure> {
        let values = self.read()?;
        let speller: Speller = read_names(registry).collect();
        for (name, _) in &self.set {
            warn_if_unread(name, registry, &speller);
        }
        // A file of values often serves several objects, so only what looks like a slip is told.
        let slips = values[..values.len() - self.set.len()]
            .iter()
            .map(|it| &it.0)
            .filter(|name| speller.within(name, 1).is_some());
        slips.take(10).for_each(|name| warn_if_unread(name, registry, &speller));
        values.iter().for_each(|(name, value)| registry.set_by_name(name, *value));
        Ok(())
    }
}

pub(super) fn read_names(registry: &Registry) -> impl Iterator<Item = String> {
    registry.wanted().map(|slot| registry.name(slot))
}

pub(super) fn warn_if_unread(name: &str, registry: &Registry, read: &Speller) {
    if Name::parse(name) == Name::Absent {
        output::tell(
            Severity::Warning,
            &format!("`{name}` means \"no dataref\", and always reads 0"),
        );
    } else if !registry.find(name).is_some_and(|slot| registry.is_wanted(slot)) {
        let help = nearest(name, registry, read);
        output::tell(Severity::Warning, &format!("no animation reads `{name}`{help}"));
    }
}

/// Words that offer the name that was meant, if any is near.
fn nearest(name: &str, registry: &Registry, known: &Speller) -> String {
    let ends_alike = || read_names(registry).find(|known| known.contains(name));
    let nearest = known.suggest(name).map(String::from).or_else(ends_alike);
    let nearest = nearest.or_else(|| known.within(name, name.len() / 2).map(String::from));
    nearest.map(|nearest| format!("; did you mean `{nearest}`?")).unwrap_or_default()
}

fn read(path: &Path) -> Result<IndexMap<String, f64>, Error> {
    file::parse_json(path, &file::read_text(path)?, "one object of names and numbers")
}
