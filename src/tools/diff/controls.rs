//! How the verdicts on controls, and their effects, differ between two versions of an aircraft.

use indexmap::{IndexMap, IndexSet};

use super::behaviour::{are_alike, of_aircraft, shown};
use super::{Difference, Kind};
use crate::base::text::{listed, quote};
use crate::tools::wiring::{ControlReport, Report};

/// A control is known by its title and its names, or failing that by either. Its object or its panel tells that one is new
/// or gone, so a new one is told here only if something is wrong with it.
pub(super) fn compare(
    [old, new]: [&Report; 2],
    renamed: &dyn Fn(&str) -> String,
) -> Vec<Difference> {
    let mut olds = Vec::from_iter(&old.controls);
    let mut news = Vec::from_iter(&new.controls);
    let mut pairs = Vec::new();
    let has_title = |old: &ControlReport, new: &ControlReport| old.title() == new.title();
    let has_names = |old: &ControlReport, new: &ControlReport| {
        old.names.iter().map(|name| renamed(name)).eq(new.names.iter().cloned())
    };
    let mut pair_off = |is_it: &dyn Fn(&ControlReport, &ControlReport) -> bool| {
        olds.retain(|&old| {
            let found = news.iter().position(|new| is_it(old, new)).map(|place| news.remove(place));
            pairs.extend(found.map(|new| (Some(old), new)));
            found.is_none()
        });
    };
    pair_off(&|old, new| has_title(old, new) && has_names(old, new));
    pair_off(&has_names);
    pair_off(&has_title);
    pairs.extend(news.into_iter().map(|new| (None, new)));
    pairs.sort_by_key(|(_, new)| new.verdict);

    let mut differences = Vec::new();
    for (old, new) in pairs {
        let mut clauses = Vec::new();
        let reason =
            new.reason.as_ref().map(|reason| format!(", since {reason}")).unwrap_or_default();
        match old {
            Some(old) if old.verdict != new.verdict => clauses.push(format!(
                "its verdict was {}, and is now {}{reason}",
                verdict(old),
                verdict(new)
            )),
            None if new.reason.is_some() => {
                clauses.push(format!("it is new, and its verdict is {}{reason}", verdict(new)))
            }
            _ => {}
        }
        clauses.extend(old.map(|old| effects(old, new, renamed)).unwrap_or_default());
        if !clauses.is_empty() {
            differences.push(of_aircraft(
                Kind::Control,
                format!("{}: {}", quote(new.title()), clauses.join("; ")),
            ));
        }
    }
    differences
}

fn verdict(control: &ControlReport) -> String {
    quote(serde_json::json!(control.verdict).as_str().unwrap_or_default())
}

/// What parts do follows from the datarefs and from the objects, which are both compared, so only whether any moves counts.
fn effects(
    old: &ControlReport,
    new: &ControlReport,
    renamed: &dyn Fn(&str) -> String,
) -> Vec<String> {
    let mut clauses = Vec::new();
    if old.verdict == new.verdict && (old.state, &old.after) != (new.state, &new.after) {
        let condition = |control: &ControlReport| match &control.after[..] {
            [] => control.state.name().into(),
            steps => format!("{} after {}", control.state.name(), steps.join(", ")),
        };
        clauses.push(format!("it acted {}, and now acts {}", condition(old), condition(new)));
    }
    let was = IndexMap::<_, _>::from_iter(
        old.values.iter().map(|change| (renamed(&change.name), &change.to)),
    );
    let is = IndexMap::<_, _>::from_iter(
        new.values.iter().map(|change| (change.name.clone(), &change.to)),
    );
    let mut add = |what: &str, items: Vec<String>| {
        if !items.is_empty() {
            clauses.push(format!("it {what} {}", listed(items.iter())));
        }
    };
    for (own, other, what) in [(&was, &is, "no longer changes"), (&is, &was, "now changes")] {
        add(
            what,
            own.keys().filter(|&name| !other.contains_key(name)).map(|name| quote(name)).collect(),
        );
    }
    let changed = was.iter().filter_map(|(name, was)| {
        let is = is.get(name).filter(|is| !are_alike(was, is))?;
        Some(format!("{} to {} in place of {}", quote(name), shown(is), shown(was)))
    });
    add("takes", changed.collect());
    let seen = [old, new].map(|control| {
        let displays = control.displays.iter().map(ToString::to_string);
        IndexSet::<_>::from_iter(displays.chain(control.moves.then(|| "a part".into())))
    });
    add("no longer affects", seen[0].difference(&seen[1]).cloned().collect());
    add("now affects", seen[1].difference(&seen[0]).cloned().collect());
    clauses
}
