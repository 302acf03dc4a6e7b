//! Looks up the datarefs and commands that an object names.

use std::collections::HashMap;

use super::finding::{Finding, Findings, LineColumn};
use crate::Object;
use crate::base::text::quote;
use crate::dataref::{Catalogue, CatalogueEntry, is_stock, split_index};
use crate::obj8::Reference;
use crate::project::{Declarations, XPlane};

/// Everything that is known to be published.
#[derive(Clone, Copy)]
pub(super) struct PublishedNames<'a> {
    pub(super) xplane: &'a XPlane,
    /// What running scripts created, what the package's text declares, and what the user gave.
    pub(super) declared: [&'a Declarations; 3],
}

/// One use of a name, looked up.
pub(super) struct LookedUpName<'a> {
    pub(super) at: Reference<'a>,
    pub(super) standing: Standing<'a>,
    pub(super) is_first: bool,
}

#[derive(Clone, Copy)]
pub(super) enum Standing<'a> {
    /// In the simulator's catalogue, with the index that the use adds.
    Stock(&'a CatalogueEntry, Option<u32>),
    /// A plugin declares it.
    Declared(&'a CatalogueEntry, Option<u32>),
    /// It has brackets that are not an index.
    Malformed,
    /// It looks like the simulator's, but the catalogue does not list it or is absent.
    Unlisted,
    /// Undeclared, and very like this declared name.
    Misspelt(&'a str),
    /// Undeclared, and in a plugin's namespace.
    Undeclared,
    /// Nothing can be said: the simulator lists no private names, and scripts build others.
    Unknowable,
}

impl<'a> LookedUpName<'a> {
    pub(super) fn entry(&self) -> Option<(&'a CatalogueEntry, Option<u32>)> {
        match self.standing {
            Standing::Stock(entry, index) | Standing::Declared(entry, index) => {
                Some((entry, index))
            }
            _ => None,
        }
    }

    pub(super) fn quoted(&self) -> String {
        quote(self.at.name)
    }
}

impl<'a> PublishedNames<'a> {
    pub(super) fn uses(self, object: &'a Object) -> Vec<LookedUpName<'a>> {
        let mut seen = HashMap::new();
        let uses = object.references().map(|at| {
            let known = seen.len();
            let standing = *seen
                .entry((at.name, at.is_command))
                .or_insert_with(|| self.look_up(at.name, at.is_command));
            LookedUpName { at, standing, is_first: seen.len() > known }
        });
        uses.collect()
    }

    pub(super) fn stock(self, is_command: bool) -> Option<&'a Catalogue> {
        if is_command { self.xplane.commands.as_ref() } else { self.xplane.datarefs.as_ref() }
    }

    pub(super) fn look_up(self, name: &str, is_command: bool) -> Standing<'a> {
        let declared = self.declared.map(|declared| declared.catalogue(is_command));
        let resolve = |catalogue: &'a Catalogue| match is_command {
            true => catalogue.get(name).map(|entry| (entry, None)),
            false => catalogue.resolve(name),
        };
        let (base, _) = split_index(name);
        if let Some((entry, index)) = self.stock(is_command).and_then(resolve) {
            Standing::Stock(entry, index)
        } else if let Some((entry, index)) = declared.into_iter().find_map(resolve) {
            Standing::Declared(entry, index)
        } else if !is_command && base.contains(['[', ']']) {
            Standing::Malformed
        } else if name.starts_with("sim/private/")
            || self.declared.iter().any(|declared| declared.may_build(name))
        {
            Standing::Unknowable
        } else if let Some(meant) = declared.into_iter().find_map(|declared| slip(declared, base)) {
            Standing::Misspelt(meant)
        } else if is_stock(name)
            || self.stock(is_command).is_some_and(|list| has_lost_its_start(list, base))
        {
            Standing::Unlisted
        } else {
            Standing::Undeclared
        }
    }

    /// Whether the user has said that a plugin outside the aircraft supplies a name.
    pub(super) fn is_vouched_for(self, name: &str) -> bool {
        let [.., given] = self.declared;
        given.datarefs.resolve(name).is_some() || given.commands.get(name).is_some()
    }

    /// Whether no script or list declares a dataref or a command of this name.
    pub(super) fn is_unheard_of(self, name: &str) -> bool {
        self.declared.iter().all(|declared| {
            declared.datarefs.resolve(name).is_none() && declared.commands.get(name).is_none()
        })
    }

    /// The name in the simulator's catalogue that an unlisted one was probably meant to be.
    pub(super) fn nearest_listed(self, name: &str, is_command: bool) -> Option<String> {
        let ((base, index), catalogue) = (split_index(name), self.stock(is_command)?);
        let in_other = self.stock(!is_command).is_some_and(|other| other.get(base).is_some());
        let nearest = catalogue.speller().suggest(base).or_else(|| same_leaf(catalogue, base));
        nearest.filter(|_| !in_other).map(|nearest| format!("{nearest}{index}"))
    }

    pub(super) fn report_unlisted<'f>(
        self,
        name: &str,
        is_command: bool,
        place: LineColumn,
        findings: &'f mut Findings<'_>,
    ) -> &'f mut Finding {
        let message = self.xplane.lacks(if is_command { "command" } else { "dataref" }, name);
        findings.add(place, message).help(self.help_for_unlisted(name, is_command))
    }

    /// Reports a name that the simulator does not list, or that is very like a declared one, with a guess as its fix.
    pub(super) fn report_slip<'f>(
        self,
        name: &str,
        is_command: bool,
        place: LineColumn,
        findings: &'f mut Findings<'_>,
    ) -> Option<&'f mut Finding> {
        match self.look_up(name, is_command) {
            Standing::Unlisted if self.stock(is_command).is_some() => {
                let finding = self.report_unlisted(name, is_command, place, findings);
                Some(finding.guess(name, self.nearest_listed(name, is_command)))
            }
            Standing::Misspelt(meant) => {
                let meant = format!("{meant}{}", split_index(name).1);
                Some(findings.add(place, misspelt(name)).guess(name, Some(meant)))
            }
            _ => None,
        }
    }

    /// What to say of a name that the simulator's catalogue does not list.
    pub(super) fn help_for_unlisted(self, name: &str, is_command: bool) -> String {
        let (base, _) = split_index(name);
        let in_other = self.stock(!is_command).is_some_and(|other| other.get(base).is_some());
        match (in_other, is_command, self.nearest_listed(name, is_command)) {
            (true, false, _) => format!("it is a command: to follow it, write `CMND={base}`"),
            (true, true, _) => "it is a dataref, and this line needs a command".into(),
            (_, _, Some(nearest)) => format!("did you mean `{nearest}`?"),
            _ if self.xplane.doubt(name).is_some() => {
                "the copy has only the names that the project used when it was saved".into()
            }
            _ => "only a newer X-Plane or a plugin can supply it".into(),
        }
    }
}

pub(super) fn misspelt(name: &str) -> String {
    format!("no plugin declares {}, but one declares a name very like it", quote(name))
}

/// The declared name that `name` is a slip for. Siblings such as `door_1` and `door_2`, or `flap_L`
/// and `flap_R`, are not slips: a compiled plugin or a loop may publish the other.
fn slip<'a>(declared: &'a Catalogue, name: &str) -> Option<&'a str> {
    let near = declared.speller().within(name, if name.len() < 16 { 1 } else { 2 })?;
    let words = |name: &str| {
        let words = name.split(|c: char| !c.is_alphabetic()).filter(|word| word.len() > 2);
        words.map(str::to_lowercase).collect::<Vec<_>>()
    };
    let letters = |name: &str| name.to_lowercase().replace(['_', '-', '/'], "");
    (words(near) != words(name) || letters(near) == letters(name)).then_some(near)
}

/// Whether a name is a stock one with a slip in `sim/` itself, as in `Sim/` or `/sim/`.
fn has_lost_its_start(stock: &Catalogue, name: &str) -> bool {
    let rest = name.trim_start_matches('/').split_once('/');
    rest.is_some_and(|(first, rest)| {
        strsim::osa_distance(&first.to_lowercase(), "sim") <= 1
            && stock.get(&format!("sim/{rest}")).is_some()
    })
}

/// The only name that ends as this one does: the right dataref, in the wrong folder.
fn same_leaf<'a>(stock: &'a Catalogue, name: &str) -> Option<&'a str> {
    let mut alike = stock.with_leaf_of(name);
    alike.next().filter(|_| alike.next().is_none())
}
