//! How one pair of draws differs, in words and lines.

use std::collections::{BTreeSet, HashMap};

use indexmap::IndexMap;

use super::motion::{Gap, Prober};
use super::side::Drawn;
use super::{Difference, Kind, Values, state};
use crate::anim::Switch;
use crate::obj8::{Animation, DrawKind, Group, Statement};
use crate::text::{listed, rounded};

/// The nearest dataref that acts on it.
pub(super) fn name(drawn: &Drawn<'_>) -> Option<String> {
    drawn.draw.animations().find_map(Animation::dataref).map(String::from)
}

pub(super) struct Wording<'a> {
    pub(super) prober: &'a Prober<'a>,
    pub(super) drawn: [&'a Drawn<'a>; 2],
}

impl Wording<'_> {
    /// `gap` is given if it is over the tolerance.
    pub(super) fn all(&self, gap: Option<&Gap>) -> impl Iterator<Item = Difference> + use<> {
        [
            self.datarefs(),
            gap.map(|it| self.motion(it)),
            self.visibility(),
            self.manipulator(),
            self.light_level(),
        ]
        .into_iter()
        .flatten()
    }

    fn difference(&self, kind: Kind, message: String, causes: [Vec<u32>; 2]) -> Difference {
        let ([old_causes, new_causes], lines) =
            (causes, self.drawn.map(|it| vec![it.draw.statement().line()]));
        Difference {
            part: name(self.drawn[1]).or(name(self.drawn[0])),
            old_causes,
            new_causes,
            ..Difference::new(kind, lines, message)
        }
    }

    /// On each side, the lines of the chosen animations that the other side does not have.
    fn causes(&self, is_chosen: impl Fn(Animation<'_>) -> bool) -> [Vec<u32>; 2] {
        let chosen = |side: usize| {
            let (all, fingerprints) =
                (self.drawn[side].draw.animations(), &self.prober.sides[side].fingerprints);
            all.filter(|it| is_chosen(*it))
                .map(|it| (fingerprints[it.index()], it.statement().line()))
        };
        let mut others = HashMap::<_, Vec<_>>::new();
        chosen(1).for_each(|(fingerprint, line)| others.entry(fingerprint).or_default().push(line));
        let lost = chosen(0)
            .filter(|it| others.get_mut(&it.0).and_then(Vec::pop).is_none())
            .map(|it| it.1)
            .collect();
        [lost, BTreeSet::from_iter(others.into_values().flatten())].map(Vec::from_iter)
    }

    fn at(&self, values: &Values) -> (IndexMap<String, f64>, String) {
        let named: IndexMap<_, _> =
            values.iter().map(|&(slot, value)| (self.prober.registry.name(slot), value)).collect();
        let words =
            listed(named.iter().map(|(name, value)| format!("{name} = {}", rounded(*value, 4))));
        (named, if values.is_empty() { "at rest".into() } else { format!("at {words}") })
    }

    fn motion(&self, gap: &Gap) -> Difference {
        let ((at, words), millimetres) =
            (self.at(&gap.at), (f64::from(gap.metres) * 1e5).round() / 100.0);
        let difference = self.difference(
            Kind::Motion,
            format!("it is {millimetres} mm from where it was, {words}"),
            self.causes(|it| !it.is_switch()),
        );
        Difference { distance_mm: Some(millimetres), at: Some(at), ..difference }
    }

    fn datarefs(&self) -> Option<Difference> {
        let [old, new] = self.drawn.map(|it| &it.slots);
        let [lost, gained] = [old - new, new - old]
            .map(|slots| Vec::from_iter(slots.iter().map(|&it| self.prober.registry.name(it))));
        let message = match [&lost, &gained].map(|it| listed(it.iter())) {
            _ if old == new => return None,
            [lost, gained] if gained.is_empty() => format!("it no longer follows {lost}"),
            [lost, gained] if lost.is_empty() => format!("it now also follows {gained}"),
            [lost, gained] => format!("it follows {gained} in place of {lost}"),
        };
        Some(self.difference(Kind::Datarefs, message, self.causes(|it| it.dataref().is_some())))
    }

    fn visibility(&self) -> Option<Difference> {
        let disabled = self.drawn.map(|it| {
            it.draw.attributes().get(Group::Drawing).filter(|_| !it.draw.indices().is_empty())
        });
        if disabled[0].is_some() != disabled[1].is_some() {
            let message = if disabled[0].is_some() { "it is no longer" } else { "it is now" }
                .to_owned()
                + " under `ATTR_draw_disable`";
            return Some(self.difference(
                Kind::Visibility,
                message,
                disabled.map(|it| it.iter().map(|it| it.line()).collect()),
            ));
        }
        let values = state::visibility(self.drawn.map(|it| &it.switches[..]))?;
        let (_, is_seen) = Switch::decide(&self.drawn[1].switches, |slot| {
            values.iter().find(|it| it.0 == slot).map_or(0.0, |it| it.1)
        });
        let ((at, words), [was, is]) =
            (self.at(&values), if is_seen { ["hidden", "shown"] } else { ["shown", "hidden"] });
        Some(Difference {
            at: Some(at),
            ..self.difference(
                Kind::Visibility,
                format!("it was {was} and is {is}, {words}"),
                self.causes(|it| it.is_switch()),
            )
        })
    }

    fn lines(&self, kind: Kind, [old, new]: [Vec<Statement<'_>>; 2]) -> Option<Difference> {
        let is_same = old.len() == new.len()
            && old.iter().zip(&new).all(|(&a, &b)| {
                state::is_same_line((a, self.drawn[0].rest), (b, self.drawn[1].rest))
            });
        let words = |lines: &[Statement<'_>]| {
            if lines.is_empty() {
                "none".into()
            } else {
                listed(lines.iter().map(|it| format!("`{it}`")))
            }
        };
        (!is_same).then(|| {
            self.difference(
                kind,
                format!("it had {}, and has {}", words(&old), words(&new)),
                [old, new].map(|all| all.iter().map(|it| it.line()).collect()),
            )
        })
    }

    fn manipulator(&self) -> Option<Difference> {
        self.lines(
            Kind::Manipulator,
            [0, 1].map(|side| self.prober.sides[side].manipulator(&self.drawn[side].draw)),
        )
    }

    fn light_level(&self) -> Option<Difference> {
        self.lines(
            Kind::LightLevel,
            self.drawn.map(|it| {
                it.draw
                    .attributes()
                    .get(Group::LightLevel)
                    .filter(|_| it.draw.kind() == DrawKind::Tris)
                    .into_iter()
                    .collect()
            }),
        )
    }
}
