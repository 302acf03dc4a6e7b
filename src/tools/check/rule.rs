//! What a rule is: its name, its explanation, its examples and its logic, together.

use std::path::Path;

use super::context::{AircraftContext, CharacterContext, Context, LinkContext};
use super::finding::{Finding, Findings};
use super::fix::Fix;
use super::inspect_script::ScriptContext;
use super::rules::GROUPS;
use crate::base::spelling::Speller;
use crate::base::text;
use crate::formats::sam::Sam;
use crate::formats::scenery::dsf::Tile;
use crate::obj8::FaultKind;
use crate::project::{Package, XPlane};
use crate::scene::airport::Airport;
use crate::{Error, Object, Severity};

/// One kind of mistake that [`Checker`](super::Checker) looks for.
#[derive(Debug)]
pub struct Rule {
    pub(super) name: &'static str,
    pub(super) severity: Severity,
    /// The lines of its doc comment.
    pub(super) doc: &'static [&'static str],
    pub(super) examples: [&'static str; 2],
    pub(super) needs: Option<Needs>,
    pub(super) logic: &'static [Logic],
}

/// The catalogue without which a rule is off.
#[derive(Debug, Clone, Copy)]
pub(super) enum Needs {
    Datarefs,
    Commands,
    Lights,
}

#[derive(Debug, Clone, Copy)]
pub(super) enum Logic {
    /// It reports what the parser found.
    Fault(FaultKind),
    Object(fn(&Context<'_>, &mut Findings<'_>)),
    /// It gives the fix for one of the rule's findings in an object, from the text of its line.
    Mend(fn(&Object, &Finding) -> Option<Fix>),
    /// It looks at the files that an object, or one of a pack's other files, names.
    Links(fn(&LinkContext<'_>, &mut Findings<'_>)),
    Sam(fn(&Sam, &mut Findings<'_>)),
    /// It gets the path of a `.dsf`. Of a terrain mesh, only the properties and the names are read.
    Tile(fn(&Path, &Tile, &mut Findings<'_>)),
    /// It looks at a pack that has jetways in its `sam.xml`, or in which aircraft are to be parked.
    Airport(fn(&Airport, &mut Findings<'_>)),
    Package(fn(&Package, &mut Findings<'_>)),
    Aircraft(fn(&AircraftContext<'_>, &mut Findings<'_>)),
    /// It looks only at an aircraft's `.snd` file, and so is quick.
    Sounds(fn(&AircraftContext<'_>, &mut Findings<'_>)),
    /// It looks at a script that is loaded, and has no syntax error.
    Script(fn(&ScriptContext<'_>, &mut Findings<'_>)),
    Character(fn(&CharacterContext<'_>, &mut Findings<'_>)),
}

/// Defines `RULE` from a doc comment, a name, a severity, two examples and the logic. A rule
/// without logic is raised by the checker itself.
macro_rules! rule {
    (
        $(#[doc = $doc:literal])+
        $name:literal, $severity:ident, $(needs: $needs:ident,)?
        bad: $bad:literal,
        good: $good:literal,
        $($kind:ident($logic:expr)),* $(,)?
    ) => {
        $(#[doc = $doc])+
        pub(in crate::tools::check) static RULE: Rule = Rule {
            name: $name,
            severity: Severity::$severity,
            doc: &[$($doc),+],
            examples: [$bad, $good],
            needs: [$(Some(Needs::$needs),)? None][0],
            logic: &[$(Logic::$kind($logic)),*],
        };
    };
}
pub(super) use rule;

impl Rule {
    /// Every rule, group by group.
    pub fn all() -> impl Iterator<Item = &'static Self> {
        GROUPS.iter().flat_map(|(_, rules)| rules.iter().copied())
    }

    /// The rule with this name, or the rules of the group with this name.
    pub fn named(name: &str) -> Result<Vec<&'static Self>, Error> {
        let rules: Vec<_> =
            Self::all().filter(|rule| rule.name == name || rule.group() == name).collect();
        if rules.is_empty() {
            let names = Self::all().map(Self::name).chain(GROUPS.iter().map(|group| group.0));
            let speller: Speller = names.collect();
            let help = speller
                .suggest(&name.replace('_', "-"))
                .map(|near| format!("did you mean `{near}`?"));
            let help = help.unwrap_or("`objanim explain` lists them".into());
            return Err(Error::invalid(format!("there is no rule {}; {help}", text::quote(name))));
        }
        Ok(rules)
    }

    /// Its stable name, such as `unknown-dataref`.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// The name of its group, such as `datarefs`.
    pub fn group(&self) -> &'static str {
        let group =
            GROUPS.iter().find(|(_, rules)| rules.iter().any(|rule| rule.name == self.name));
        group.map_or("", |group| group.0)
    }

    /// Its severity by default. It may report a harmless case as a note.
    pub fn severity(&self) -> Severity {
        self.severity
    }

    /// What it finds, in one sentence.
    pub fn summary(&self) -> &'static str {
        self.doc[0].trim()
    }

    /// What it finds and why that matters, in one paragraph.
    pub(crate) fn description(&self) -> String {
        self.doc.iter().flat_map(|line| line.split_whitespace()).collect::<Vec<_>>().join(" ")
    }

    /// An object's lines that it objects to, and the same mended. A line `--- path` starts another
    /// file. The second example has only the files that change.
    pub fn examples(&self) -> [String; 2] {
        self.examples.map(|example| {
            example.trim().lines().map(|line| line.trim().to_owned() + "\n").collect()
        })
    }

    /// What it finds and why that matters, with its examples, as Markdown.
    pub fn explanation(&self) -> String {
        let doc: String = self.doc.iter().map(|line| line.trim().to_owned() + "\n").collect();
        let needs =
            self.needs.map(|needs| format!(" Needs `{}`.", needs.file())).unwrap_or_default();
        let [bad, good] = self.examples();
        format!(
            "{doc}\nSeverity: {}.{needs}\n\nBad:\n\n```\n{bad}```\n\nGood:\n\n```\n{good}```\n",
            self.severity
        )
    }
}

impl Needs {
    pub(super) fn file(self) -> &'static str {
        match self {
            Self::Datarefs => "DataRefs.txt",
            Self::Commands => "Commands.txt",
            Self::Lights => "lights.txt",
        }
    }

    pub(super) fn is_met(self, xplane: &XPlane) -> bool {
        match self {
            Self::Datarefs => xplane.datarefs.is_some(),
            Self::Commands => xplane.commands.is_some(),
            Self::Lights => xplane.lights.is_some(),
        }
    }
}
