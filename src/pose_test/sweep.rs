//! Expectations that must hold all over a dataref's range.

use glam::{Mat4, Vec3};
use serde::Deserialize;
use toml::Spanned;

use super::{Miss, Trial, cite, find, miss, triple};
use crate::anim::{Bounds, Candidate, slot_of};
use crate::dataref::Slot;
use crate::diff::samples::samples;
use crate::obj8::Draw;
use crate::scene::Scene;
use crate::text::rounded;
use crate::toml_file::{PartName, Point};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Corners {
    min: Point,
    max: Point,
}

/// The worst that a draw does over the sweep: how many metres, and at what value.
#[derive(Clone, Copy, Default)]
struct Worst(f32, f64);

/// One draw of the scene.
struct Followed<'a> {
    member: usize,
    index: usize,
    draw: Draw<'a>,
    travel: Worst,
    excess: Worst,
}

impl Followed<'_> {
    fn is_in(&self, part: &[(usize, Candidate<'_>)]) -> bool {
        self.draw.animations().any(|outer| {
            part.iter()
                .any(|(member, it)| *member == self.member && it.animation.index() == outer.index())
        })
    }
}

impl Trial<'_> {
    pub(super) fn sweep(&mut self) -> Result<(), Miss> {
        let (table, scene) = (self.table, &self.scene);
        if table.only.is_none() && table.within.is_none() {
            return Ok(());
        }
        let slot = table
            .sweep
            .as_ref()
            .map(|it| self.slot(it, &it.get_ref().0))
            .transpose()?
            .unwrap_or_default();
        let [from, to] = table
            .range
            .map(|it| it.map(|it| it.0))
            .or(scene.spans().get(&slot).copied())
            .unwrap_or_default();
        let draws = follow(
            scene,
            slot,
            [from.min(to), from.max(to)],
            table.within.as_ref().map(Spanned::get_ref),
        );
        let at = |worst: Worst| {
            table.sweep.as_ref().map(|_| format!(" at {}", rounded(worst.1, 4))).unwrap_or_default()
        };
        let millimetres = |worst: Worst| format!("{} mm", rounded((1000.0 * worst.0).into(), 1));
        let line = |it: &Followed<'_>| {
            let cause = it
                .draw
                .animations()
                .find(|it| slot != Slot::NONE && slot_of(*it, scene.registry()) == slot);
            Some(cite(
                &scene.members()[it.member],
                cause.map_or(it.draw.statement(), |it| it.statement()),
            ))
        };

        if let Some((names, sweep)) = table.only.as_ref().zip(table.sweep.as_ref()) {
            let parts = names
                .iter()
                .map(|name: &Spanned<PartName>| find(scene, name))
                .collect::<Result<Vec<_>, _>>()?;
            let moving = || draws.iter().filter(|it| it.travel.0 > table.tolerance());
            for (name, part) in
                names.iter().zip(&parts).filter(|(_, part)| !moving().any(|it| it.is_in(part)))
            {
                let line = cite(&scene.members()[part[0].0], part[0].1.animation.statement());
                self.misses.push(miss(name, "this part moves", "it stays still", Some(line)));
            }
            let strays: Vec<_> =
                moving().filter(|it| !parts.iter().any(|part| it.is_in(part))).collect();
            if let Some(first) = strays.first() {
                let more = if strays.len() > 1 {
                    format!(", and {} more move", strays.len() - 1)
                } else {
                    String::new()
                };
                let actual = format!(
                    "the draw on line {} moves {}{}{more}",
                    first.draw.statement().line(),
                    millimetres(first.travel),
                    at(first.travel)
                );
                self.misses.push(miss(sweep, "no other part moves", actual, line(first)));
            }
        }
        if let Some(within) = &table.within {
            let part = table.part.as_ref().map(|name| find(scene, name)).transpose()?;
            let own = draws.iter().filter(|it| part.as_ref().is_none_or(|part| it.is_in(part)));
            if let Some(worst) = own
                .max_by(|a, b| a.excess.0.total_cmp(&b.excess.0))
                .filter(|it| it.excess.0 > table.tolerance())
            {
                let expected = format!(
                    "all is within {} to {}",
                    triple(within.get_ref().min.0),
                    triple(within.get_ref().max.0)
                );
                let actual = format!(
                    "the draw on line {} is {} outside{}",
                    worst.draw.statement().line(),
                    millimetres(worst.excess),
                    at(worst.excess)
                );
                self.misses.push(miss(within, expected, actual, line(worst)));
            }
        }
        Ok(())
    }
}

/// How far each draw goes from where it starts, and how far what can be seen of it leaves `room`.
fn follow<'a>(
    scene: &'a Scene,
    slot: Slot,
    span: [f64; 2],
    room: Option<&Corners>,
) -> Vec<Followed<'a>> {
    let animations = scene.files().flat_map(|it| it.object().animations());
    let animations: Vec<_> = animations
        .filter(|it| slot != Slot::NONE && slot_of(*it, scene.registry()) == slot)
        .collect();
    let draws = scene.members().iter().enumerate().flat_map(|(member, it)| {
        it.object().draws().enumerate().map(move |(index, draw)| Followed {
            member,
            index,
            draw,
            travel: Worst::default(),
            excess: Worst::default(),
        })
    });
    let (mut draws, mut moved): (Vec<_>, _) = (draws.collect(), scene.clone());
    let mut seen = vec![None; draws.len()];
    for value in samples(&animations, span) {
        moved.registry_mut().set(slot, value);
        moved.update();
        for (it, seen) in draws.iter_mut().zip(&mut seen) {
            let Some(now) = moved.members()[it.member].posed_draw(it.index) else { continue };
            if seen.is_some_and(|(_, last)| last == now) {
                continue;
            }
            let (first, _): (Mat4, _) = *seen.insert((seen.map_or(now.matrix, |it| it.0), now));
            let change = now.matrix - first;
            let travel = it
                .draw
                .points()
                .map(|point| (change * point.extend(1.0)).length())
                .fold(0.0, f32::max);
            let outside = |(room, bounds): (&Corners, Bounds)| {
                (room.min.0 - bounds.min).max(bounds.max - room.max.0).max(Vec3::ZERO).max_element()
            };
            let excess = room
                .and_then(|room| Some((room, Bounds::seen(&it.draw, &now)?)))
                .map_or(0.0, outside);
            for (worst, metres) in [(&mut it.travel, travel), (&mut it.excess, excess)] {
                *worst = if metres > worst.0 { Worst(metres, value) } else { *worst };
            }
        }
    }
    draws
}
