//! How the instruments of two aircraft differ.
//!
//! Instruments have no identity but their label, which need not be unique. So those that are equal are
//! paired off first, wherever they stand, and then those with the same type and label.

use indexmap::{IndexMap, IndexSet};

use super::difference::{Difference, Grouping, Kind};
use super::options::Options;
use crate::Error;
use crate::base::text::{listed, quote};
use crate::formats::acf::{Aircraft, PanelItem, PanelSections};

/// The values of each key, as text.
type KeyValues = IndexMap<String, Vec<String>>;

struct ComparedInstrument<'a> {
    item: &'a PanelItem,
    panel: &'static str,
    keys: KeyValues,
    /// The conditions and the motions of the groups around it.
    inherited: String,
    group: &'a str,
}

impl ComparedInstrument<'_> {
    fn contents(&self) -> String {
        format!("{} {} {:?} {}", self.panel, self.item.kind, self.keys, self.inherited)
    }

    fn title(&self) -> String {
        format!("the {} {} of the {} panel", self.item.kind, quote(&self.item.label), self.panel)
    }
}

/// `options` are there for the old side, whose names are mapped.
fn key_values(item: &PanelItem, options: Option<&Options>) -> Result<KeyValues, Error> {
    let is_still_group =
        item.is_group() && !matches!(item.text("GROUP_ANIMATE_MODE"), "TRANSLATE" | "ROTATE");
    let mut values = KeyValues::new();
    for key in &item.keys {
        let is_condition = key.name.starts_with("SHOW_");
        if key.is_editor_state()
            || is_still_group && !is_condition
            || is_condition && key.dataref().is_none()
        {
            continue;
        }
        let renamed = match (
            options.and_then(|options| options.map.as_ref()),
            key.dataref().or(key.command()),
        ) {
            (Some(map), Some(name)) => map.apply(name).map_err(Error::invalid)?,
            _ => None,
        };
        let value = format!("{:?} {}", key.numbers, renamed.as_ref().unwrap_or(&key.text));
        values.entry(key.name.clone()).or_default().push(value);
    }
    values.sort_keys();
    Ok(values)
}

fn add_instruments<'a>(
    group: &'a PanelItem,
    (panel, inherited): (&'static str, &str),
    options: Option<&Options>,
    all: &mut Vec<ComparedInstrument<'a>>,
) -> Result<(), Error> {
    for item in &group.children {
        let keys = key_values(item, options)?;
        if !item.is_group() {
            all.push(ComparedInstrument {
                item,
                panel,
                keys,
                inherited: inherited.into(),
                group: &group.label,
            });
        } else if keys.is_empty() {
            add_instruments(item, (panel, inherited), options, all)?;
        } else {
            add_instruments(item, (panel, &format!("{inherited}{keys:?}")), options, all)?;
        }
    }
    Ok(())
}

/// Takes from both sides the pairs with the same `identity`.
fn pair_off<'a>(
    [old, new]: &mut [Vec<ComparedInstrument<'a>>; 2],
    identity: impl Fn(&ComparedInstrument<'a>) -> String,
) -> Vec<[ComparedInstrument<'a>; 2]> {
    let mut candidates = IndexMap::<_, Vec<_>>::new();
    for instrument in new.drain(..).rev() {
        candidates.entry(identity(&instrument)).or_default().push(instrument);
    }
    let mut pairs = Vec::new();
    for instrument in std::mem::take(old) {
        match candidates.get_mut(&identity(&instrument)).and_then(Vec::pop) {
            Some(partner) => pairs.push([instrument, partner]),
            None => old.push(instrument),
        }
    }
    new.extend(candidates.into_values().flatten());
    new.sort_by_key(|instrument| instrument.item.line);
    pairs
}

pub(super) fn compare(
    aircraft: &[Aircraft; 2],
    options: &Options,
) -> Result<Vec<Difference>, Error> {
    let sections =
        [PanelSections::open(&aircraft[0].path)?, PanelSections::open(&aircraft[1].path)?];
    let mut sides = [Vec::new(), Vec::new()];
    for (side, mapping) in [(0, Some(options)), (1, None)] {
        add_instruments(&sections[side].flat, ("2-D", ""), mapping, &mut sides[side])?;
        add_instruments(&sections[side].solid, ("3-D", ""), mapping, &mut sides[side])?;
    }
    pair_off(&mut sides, ComparedInstrument::contents);

    let mut differences = Vec::new();
    for [old, new] in pair_off(&mut sides, ComparedInstrument::title) {
        let mut names = IndexSet::<_>::from_iter(old.keys.keys().chain(new.keys.keys()));
        names.retain(|&name| old.keys.get(name) != new.keys.get(name));
        let message = match names.is_empty() {
            true => format!(
                "the instruments in the group {} are shown or moved differently",
                quote(new.group)
            ),
            false => format!(
                "{} differs in {}",
                new.title(),
                listed(names.into_iter().map(|name| quote(name)))
            ),
        };
        differences.push(Difference::new(
            Kind::Instrument,
            [vec![old.item.line], vec![new.item.line]],
            message,
        ));
    }
    for (side, fate) in [(0, "is gone"), (1, "is new")] {
        for instrument in &sides[side] {
            let message = format!("{} {fate}", instrument.title());
            differences.push(Difference::on_one_side(
                Kind::Instrument,
                side,
                instrument.item.line,
                message,
            ));
        }
    }
    for difference in &mut differences {
        difference.grouping = Grouping::Message;
    }
    Ok(super::difference::grouped(differences, options.tolerance))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::sim::fixture::with_panel;

    fn differences(old: &[&str], new: &[&str]) -> Vec<String> {
        let sides = [with_panel(old, &[]), with_panel(new, &[])];
        let aircraft = sides.each_ref().map(|(_, scene)| scene.aircraft().unwrap().clone());
        compare(&aircraft, &Options::default())
            .unwrap()
            .into_iter()
            .map(|difference| difference.message)
            .collect()
    }

    #[test]
    fn only_what_counts_in_flight_differs() {
        let [speed, lamp] = ["gen_needle Speed; POS 1 2; DATAREF a/b", "gen_annun Lamp; POS 5 5"];
        let tidied = [
            "GROUP New; LOCKED",
            lamp,
            "END_GROUP",
            "gen_needle ASI; DATAREF a/b; POS 1.00 2.00; HIDE",
        ];
        assert_eq!(differences(&[speed, lamp], &tidied), [""; 0]);
        assert_eq!(
            differences(&[speed, lamp], &["gen_needle Speed; POS 1 2; DATAREF a/c"]),
            [
                "the gen_needle `Speed` of the 3-D panel differs in `DATAREF`",
                "the gen_annun `Lamp` of the 3-D panel is gone"
            ]
        );
        assert_eq!(
            differences(
                &[speed, lamp],
                &["GROUP Page; SHOW_EQUAL 1 a/on", speed, lamp, "END_GROUP"]
            ),
            ["the instruments in the group `Page` are shown or moved differently"]
        );
    }
}
