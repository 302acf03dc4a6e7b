//! A clip for each dataref, in which that runs over its span while the others rest.

use indexmap::{IndexMap, IndexSet};
use serde_json::json;

use super::channel::{self, Channel, Path};
use super::document::Document;
use super::nodes::{Leaf, Mover, Tree, rigid};
use crate::Registry;
use crate::dataref::Slot;
use crate::export::between;
use crate::scene::Scene;
use crate::text::quote;

/// The length of every clip.
const SECONDS: f64 = 4.0;
/// How long before and after its moment a show or hide of no width acts.
const HOLD: f64 = 0.025;
/// In one channel.
const MOST_KEYS: usize = 1 << 16;
/// In all channels. Once they are spent, each still gets a few.
const SPARE_KEYS: usize = 1 << 23;

struct Sweep {
    slot: Slot,
    span: [f64; 2],
    /// How many keys loops and turns may give one channel.
    most_keys: usize,
}

pub(super) fn add_clips(
    scene: &Scene,
    tree: &Tree,
    document: &mut Document,
    left_out: &mut Vec<String>,
) {
    let (registry, mut driven) = (scene.registry(), IndexMap::<Slot, (Vec<_>, Vec<_>)>::new());
    tree.movers.iter().for_each(|it| driven.entry(it.slot).or_default().0.push(it));
    for leaf in &tree.leaves {
        let slots: IndexSet<_> =
            leaf.switches.iter().map(|it| it.slot).chain(leaf.hidden_by).collect();
        slots.into_iter().for_each(|slot| driven.entry(slot).or_default().1.push(leaf));
    }
    let mut room = SPARE_KEYS;
    for (slot, span) in scene.spans() {
        let (Some((movers, leaves)), name) = (driven.get(&slot), registry.name(slot)) else {
            continue;
        };
        let most_keys = (room / (movers.len() + leaves.len())).clamp(256, MOST_KEYS);
        let clip = |span| {
            let sweep = Sweep { slot, span, most_keys };
            let channels = movers
                .iter()
                .map(|it| sweep.motion(it))
                .chain(leaves.iter().map(|it| sweep.visibility(it, registry)));
            Some((span, channels.collect::<Option<Vec<_>>>()?))
        };
        let shorter = |halvings: i32| [span[0], between(span, 0.25f64.powi(halvings))];
        let Some((kept, channels)) =
            (0..24).map(shorter).take_while(|it| it[0] < it[1]).find_map(clip)
        else {
            left_out.push(format!("The clip of {}, which would need too many keys", quote(&name)));
            continue;
        };
        if kept != shorter(0) {
            left_out.push(format!(
                "Values of {} over {}, which would need too many keys",
                quote(&name),
                kept[1]
            ));
        }
        room = room.saturating_sub(channels.iter().map(Channel::len).sum());
        let extras = json!({ "dataref": name, "from": kept[0], "to": kept[1], "seconds": SECONDS, "rest": registry.get(slot) });
        channel::add_clip(&name, &channels, extras, document);
    }
}

impl Sweep {
    fn time(&self, value: f64) -> f64 {
        ((value - self.span[0]) / (self.span[1] - self.span[0]) * SECONDS).clamp(0.0, SECONDS)
    }

    /// The values in the span at which an input is at one of `marks` or wraps, and the span's ends.
    fn stops(&self, marks: &[f64], period: Option<f64>) -> Option<Vec<f64>> {
        let ([low, high], mut stops) = (self.span, self.span.to_vec());
        match period {
            None => stops.extend(marks),
            Some(period)
                if (high - low) / period * (marks.len() + 1) as f64 > self.most_keys as f64 =>
            {
                return None;
            }
            Some(period) => {
                for start in ((low / period) as i64..=(high / period) as i64)
                    .take(self.most_keys)
                    .map(|it| it as f64 * period)
                {
                    // A remainder keeps the sign of its input.
                    let within = marks.iter().filter(|it| it.abs() < period && *it * start >= 0.0);
                    stops.extend(within.map(|it| start + it).chain([start]));
                }
            }
        }
        stops.retain(|it| (low..=high).contains(it));
        stops.sort_by(f64::total_cmp);
        stops.dedup();
        Some(stops)
    }

    /// `None` if it takes too many keys.
    fn motion(&self, mover: &Mover) -> Option<Channel> {
        let path = mover.path();
        let stops = self
            .stops(&Vec::from_iter(mover.tracks[0].keys().iter().map(|it| it.0)), mover.period)?;
        let stretches = stops.windows(2).map(|pair| {
            let wrapped =
                mover.period.map_or(0.0, |it| (pair[0].midpoint(pair[1]) / it).trunc() * it);
            let [from, to] = [pair[0], pair[1]].map(|it| mover.tracks[0].sample(it - wrapped));
            (
                [pair[0], pair[1]],
                wrapped,
                if path == Path::Rotation { (to - from).abs() } else { 0.0 },
            )
        });
        // Not every reader turns at a steady speed between keys, so they are close unless too many.
        let degrees: f64 = stretches.clone().map(|it| it.2).sum();
        let stride = Some((degrees / self.most_keys.min(2000) as f64).clamp(15.0, 120.0))
            .filter(|it| degrees / it <= self.most_keys as f64)?;
        let mut channel = Channel::new(mover.node, path);
        for (ends, wrapped, degrees) in stretches {
            let steps = (degrees / stride).ceil().max(1.0);
            for step in 0..=steps as u32 {
                let value = between(ends, f64::from(step) / steps);
                let value = if step == steps as u32 { ends[1] } else { value };
                channel.push(self.time(value) as f32, path.of(rigid(mover.at(value - wrapped))));
            }
        }
        Some(channel)
    }

    fn visibility(&self, leaf: &Leaf, registry: &Registry) -> Option<Channel> {
        let mut stops =
            self.stops(if leaf.hidden_by == Some(self.slot) { &[0.0] } else { &[] }, None)?;
        for switch in leaf.switches.iter().filter(|it| it.slot == self.slot) {
            stops.extend(self.stops(&switch.bounds, switch.period)?);
        }
        stops.sort_by(f64::total_cmp);
        stops.dedup();
        let at = |value| {
            leaf.is_visible(|slot| if slot == self.slot { value } else { registry.get(slot) })
        };
        let mut channel = Channel::new(leaf.node, Path::Visibility);
        for (index, &stop) in stops.iter().enumerate() {
            let [before, after] = [index.wrapping_sub(1), index + 1]
                .map(|it| stops.get(it).map(|it| it.midpoint(stop)));
            let (time, is_alone) =
                (self.time(stop), [before, after].iter().flatten().all(|&it| at(it) != at(stop)));
            let reach = |middle: f64| {
                time + if is_alone {
                    ((self.time(middle) - time) / 2.0).clamp(-HOLD, HOLD)
                } else {
                    0.0
                }
            };
            channel.show(before.map_or(0.0, reach) as f32, at(stop));
            channel.show(after.map_or(SECONDS, reach) as f32, at(after.unwrap_or(stop)));
        }
        Some(channel)
    }
}
