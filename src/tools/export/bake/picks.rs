//! Datarefs that pick among several bakes, such as the number of a sequence.

use super::plan::FAR;
use crate::base::text::quote;
use crate::dataref::Slot;
use crate::scene::Scene;
use crate::scene::values::known_slot;
use crate::tools::export::Report;
use crate::tools::export::draft::{Draft, POINT_COUNTS};
use crate::{Error, Object};

const MOST_VARIANTS: usize = 64;

pub(super) struct Pick {
    pub(super) name: String,
    pub(super) slot: Slot,
    /// Rising.
    pub(super) values: Vec<f64>,
}

impl Pick {
    /// Reads `NAME=1,2,5`, or `NAME` for each whole number of its span.
    pub(super) fn parse(written: &str, scene: &Scene) -> Result<Self, Error> {
        let listed = written.rsplit_once('=').filter(|(name, _)| *name != "CMND");
        let name = listed.map_or(written, |(name, _)| name);
        let slot = known_slot(name, scene.registry())?;
        let mut values = Vec::new();
        if let Some((_, list)) = listed {
            for word in list.split(',') {
                let value = word.trim().parse().ok().filter(|value: &f64| value.abs() < 1e6);
                values.push(value.ok_or_else(|| {
                    Error::usage(format!("--pick: {} is no value; write NAME=1,2,3", quote(word)))
                })?);
            }
        } else {
            let [low, high] = scene.spans().get(slot);
            let whole = low.round() as i64..=high.round() as i64;
            values.extend(whole.take(MOST_VARIANTS + 1).map(|value| value as f64));
        }
        values.sort_by(f64::total_cmp);
        values.dedup();
        Ok(Self { name: name.into(), slot, values })
    }

    /// Hides a block unless the dataref is nearer to this value than to the others.
    fn hides(&self, value: f64) -> Vec<String> {
        let below = self
            .values
            .iter()
            .rfind(|&&other| other < value)
            .map(|other| [-FAR, other.midpoint(value) - 1e-5]);
        let above = self
            .values
            .iter()
            .find(|&&other| other > value)
            .map(|other| [other.midpoint(value), FAR]);
        below
            .into_iter()
            .chain(above)
            .map(|[from, to]| format!("ANIM_hide {from} {to} {}", self.name))
            .collect()
    }
}

/// Every combination of values, with one for each pick.
pub(super) fn variants(picks: &[Pick]) -> Result<Vec<Vec<f64>>, Error> {
    let mut variants = vec![Vec::new()];
    for pick in picks {
        let longer = variants.iter().flat_map(|start| {
            pick.values.iter().map(move |&value| [&start[..], &[value]].concat())
        });
        variants = longer.take(MOST_VARIANTS + 1).collect();
    }
    if variants.is_empty() || variants.len() > MOST_VARIANTS {
        return Err(Error::usage(format!(
            "--pick: the values must make 1 to {MOST_VARIANTS} combinations"
        )));
    }
    Ok(variants)
}

/// One object in which each variant is seen at its own values.
pub(super) fn merge(
    picks: &[Pick],
    variants: &[Vec<f64>],
    objects: &[Object],
) -> Result<Object, Error> {
    let mut draft = Draft::default();
    for (values, object) in variants.iter().zip(objects) {
        let hides =
            Vec::from_iter(picks.iter().zip(values).flat_map(|(pick, &value)| pick.hides(value)));
        let mut head = draft.copy(object);
        let body = head
            .split_off(head.iter().take_while(|line| !line.starts_with(POINT_COUNTS)).count() + 1);
        // Each variant expects the attributes that an object starts with.
        let start = if draft.lines.is_empty() {
            head
        } else {
            vec!["ATTR_cull".into(), "ATTR_blend".into()]
        };
        draft.lines.extend(start);
        draft.lines.push("ANIM_begin".into());
        draft.lines.extend_from_slice(&hides);
        let mut is_shown_again = false;
        for line in body {
            // A show overrides the hides above it.
            is_shown_again |= line.starts_with("ANIM_show");
            if (line.starts_with("TRIS") || line.starts_with("LIGHT"))
                && std::mem::take(&mut is_shown_again)
            {
                draft.lines.extend_from_slice(&hides);
            }
            draft.lines.push(line);
        }
        draft.lines.push("ANIM_end".into());
    }
    Object::parse(draft.text())
}

/// Counts add up, and the largest of each error stays.
pub(super) fn add_report(total: &mut Report, report: Report) {
    for (name, count) in report.counts {
        *total.counts.entry(name).or_default() += count;
    }
    for (name, error) in report.errors_mm {
        let largest = total.errors_mm.entry(name).or_default();
        *largest = error.max(*largest);
    }
    for loss in report.left_out {
        if !total.left_out.contains(&loss) {
            total.left_out.push(loss);
        }
    }
    // One variant of a flipbook is enough to make the file large.
    total.method = total.method.max(report.method);
}
