//! Expectations that must hold all over a dataref's span.

use glam::Vec3;

use super::file::AxisBox;
use super::trial::{TestRun, find_slots, triple};
use crate::anim::analysis::sweep::samples;
use crate::anim::fold::Folded;
use crate::anim::{Bounds, Candidate, PosedDraw};
use crate::base::text::rounded;
use crate::dataref::Slot;
use crate::formats::toml_file::{DatarefName, PartName, Spanned};
use crate::obj8::Draw;
use crate::scene::{PoseDiff, Scene};
use crate::sim::step::Failure;

/// The greatest distance over the sweep, and the dataref's value there.
#[derive(Clone, Copy, Default)]
struct Worst {
    metres: f32,
    value: f64,
}

impl Worst {
    fn raise(&mut self, metres: f32, value: f64) {
        if metres > self.metres {
            *self = Self { metres, value };
        }
    }

    fn millimetres(self) -> String {
        rounded((1000.0 * self.metres).into(), 1)
    }
}

/// What one draw of the scene does over the sweep.
struct SweptDraw<'a> {
    member: usize,
    index: usize,
    draw: Draw<'a>,
    first: Option<PosedDraw>,
    last: Option<PosedDraw>,
    /// How far it goes from where it starts.
    travel: Worst,
    /// How far it leaves the limits, while it can be seen.
    excess: Worst,
}

impl SweptDraw<'_> {
    fn is_in(&self, part: &[Candidate<'_>]) -> bool {
        part.iter().any(|block| block.member == self.member && block.carries(&self.draw))
    }

    fn add(&mut self, now: PosedDraw, value: f64, limits: Option<&AxisBox>) {
        if self.last.replace(now) == Some(now) {
            return;
        }
        let first = self.first.get_or_insert(now);
        self.travel
            .raise(PoseDiff::between([first, &now], self.draw.points()).metres as f32, value);
        if let Some(AxisBox { min, max }) = limits
            && let Some(bounds) = Bounds::seen(&self.draw, &now)
        {
            let outside = (min.0 - bounds.min).max(bounds.max - max.0).max(Vec3::ZERO);
            self.excess.raise(outside.max_element(), value);
        }
    }
}

impl TestRun<'_, '_> {
    /// An error stops the test.
    pub(super) fn expect_sweep(&mut self) -> Result<(), Failure> {
        let test = self.test;
        if test.only.is_none() && test.within.is_none() {
            return Ok(());
        }
        let (slot, [from, to]) = match &test.sweep {
            Some(name) => {
                let slot = find_slots(self.scene, name, &name.get_ref().0)?[0];
                let range = test.range.map(|ends| ends.map(|end| end.0));
                (slot, range.unwrap_or_else(|| self.scene.spans().get(slot)))
            }
            None => (Slot::NONE, [0.0; 2]),
        };
        let limits = test.within.as_ref().map(Spanned::get_ref);
        let draws = sweep(self.scene, slot, [from.min(to), from.max(to)], limits);
        if let Some((names, sweep)) = test.only.as_ref().zip(test.sweep.as_ref()) {
            self.expect_only(names, sweep, &draws, slot)?;
        }
        if let Some(within) = &test.within {
            self.expect_within(within, &draws, slot)?;
        }
        Ok(())
    }

    fn expect_only(
        &mut self,
        names: &[Spanned<PartName>],
        sweep: &Spanned<DatarefName>,
        draws: &[SweptDraw<'_>],
        slot: Slot,
    ) -> Result<(), Failure> {
        let mut moving: Vec<_> = draws
            .iter()
            .filter(|draw| draw.travel.metres > self.test.tolerance_in_metres())
            .collect();
        let parts = names.iter().map(|name| self.subject.find_part(name));
        let parts = parts.collect::<Result<Vec<_>, _>>()?;
        for (name, part) in names.iter().zip(&parts) {
            if !moving.iter().any(|draw| draw.is_in(part)) {
                let failure = Failure::new(name, "this part moves", "it stays still");
                self.failures.push(
                    failure
                        .see(&self.scene.members()[part[0].member], part[0].animation.statement()),
                );
            }
        }

        moving.retain(|draw| !parts.iter().any(|part| draw.is_in(part)));
        let Some((first, others)) = moving.split_first() else { return Ok(()) };
        let line = first.draw.statement().line();
        let millimetres = first.travel.millimetres();
        let at = self.at(first.travel);
        let mut actual = format!("the draw on line {line} moves {millimetres} mm{at}");
        if !others.is_empty() {
            actual += &format!(", and {} more move", others.len());
        }
        self.blame(Failure::new(sweep, "no other part moves", actual), first, slot);
        Ok(())
    }

    fn expect_within(
        &mut self,
        within: &Spanned<AxisBox>,
        draws: &[SweptDraw<'_>],
        slot: Slot,
    ) -> Result<(), Failure> {
        let part = self.test.part.as_ref().map(|name| self.subject.find_part(name)).transpose()?;
        let watched = draws.iter().filter(|draw| part.as_ref().is_none_or(|part| draw.is_in(part)));
        let worst = watched.max_by(|a, b| a.excess.metres.total_cmp(&b.excess.metres));
        let Some(worst) =
            worst.filter(|worst| worst.excess.metres > self.test.tolerance_in_metres())
        else {
            return Ok(());
        };
        let AxisBox { min, max } = within.get_ref();
        let expected = format!("all is within {} to {}", triple(min.0), triple(max.0));
        let line = worst.draw.statement().line();
        let millimetres = worst.excess.millimetres();
        let at = self.at(worst.excess);
        let actual = format!("the draw on line {line} is {millimetres} mm outside{at}");
        self.blame(Failure::new(within, expected, actual), worst, slot);
        Ok(())
    }

    fn at(&self, worst: Worst) -> String {
        if self.test.sweep.is_some() {
            format!(" at {}", rounded(worst.value, 4))
        } else {
            String::new()
        }
    }

    /// Adds a failure that points at the nearest animation on the swept dataref, or else at the draw.
    fn blame(&mut self, failure: Failure, swept: &SweptDraw<'_>, slot: Slot) {
        let registry = self.scene.registry();
        let reads_slot = |name: &str| registry.find(name) == Some(slot);
        let cause =
            swept.draw.animations().find(|animation| animation.dataref().is_some_and(reads_slot));
        let statement = cause.map_or(swept.draw.statement(), |animation| animation.statement());
        self.failures.push(failure.see(&self.scene.members()[swept.member], statement));
    }
}

fn sweep<'a>(
    scene: &'a Scene,
    slot: Slot,
    span: [f64; 2],
    limits: Option<&AxisBox>,
) -> Vec<SweptDraw<'a>> {
    let folded: Vec<_> =
        scene.files().map(|file| Folded::bound_to(file.object(), scene.registry())).collect();
    let mut movers = Vec::new();
    let mut switches = Vec::new();
    for file in &folded {
        movers.extend(file.movers.iter().filter(|mover| mover.input().slot == slot));
        switches.extend(file.switches.iter().filter(|switch| switch.input.slot == slot));
    }

    let mut draws = Vec::new();
    for (member, placed) in scene.members().iter().enumerate() {
        for (index, draw) in placed.object().draws().enumerate() {
            let [travel, excess] = [Worst::default(); 2];
            draws.push(SweptDraw { member, index, draw, first: None, last: None, travel, excess });
        }
    }
    let mut moved = scene.clone();
    for value in samples(&movers, &switches, span) {
        moved.registry_mut().set(slot, value);
        moved.update();
        for swept in &mut draws {
            if let Some(now) = moved.members()[swept.member].posed_draw(swept.index) {
                swept.add(now, value, limits);
            }
        }
    }
    draws
}
