//! Sums up what moved over a run, in memory that does not grow with its length.

use glam::Vec3;

use super::airport::CopyId;
use super::{Member, PoseDiff, Scene};
use crate::anim::PosedDraw;
use crate::anim::analysis::travel::outermost;
use crate::dataref::Slot;
use crate::obj8::{Animation, Draw};

pub(crate) struct MotionLog {
    /// Each dataref in use, with its least and its greatest value.
    pub(crate) ranges: Vec<(Slot, [f64; 2])>,
    pub(crate) travels: Vec<PartTravel>,
    /// How many it has seen, since plugins add instances.
    members: usize,
}

/// What one part did. A part is a run of draws under one animation.
pub(crate) struct PartTravel {
    pub(crate) placement: CopyId,
    first_draw: usize,
    /// The lines of its first and last draw.
    pub(crate) lines: [u32; 2],
    /// Its outermost points, which stand for all of it in each frame.
    extremes: Vec<Vec3>,
    first: PosedDraw,
    last: PosedDraw,
    /// Where it was when it last moved far enough to be seen.
    rested: PosedDraw,
    /// The farthest from its start that it has been, in metres.
    pub(crate) distance: f64,
    /// In degrees: the sum over all frames, and the most in one.
    pub(crate) turned: f64,
    pub(crate) sharpest_turn: f64,
    /// The times of the first and the last frame in which it moved.
    pub(crate) moving: Option<[f64; 2]>,
    /// How often it was shown or hidden.
    pub(crate) switches: u64,
}

impl MotionLog {
    /// Starts from the scene as it is.
    pub(crate) fn new(scene: &Scene) -> Self {
        let registry = scene.registry();
        let ranges = registry.wanted().map(|slot| (slot, [f64::MAX, f64::MIN])).collect();
        Self { ranges, travels: Vec::new(), members: 0 }
    }

    pub(crate) fn add(&mut self, scene: &Scene, time: f64) {
        let registry = scene.registry();
        for (index, member) in scene.members().iter().enumerate().skip(self.members) {
            self.travels.extend(parts(index, member));
        }
        self.members = scene.members().len();
        let widen =
            |[min, max]: &mut [f64; 2], value: f64| (*min, *max) = (min.min(value), max.max(value));
        for (slot, range) in &mut self.ranges {
            widen(range, registry.get(*slot));
        }
        for travel in &mut self.travels {
            let member = &scene.members()[travel.placement.member];
            let copy = travel.placement.copy;
            for (slot, value) in member.own_values(copy, registry) {
                if let Ok(at) = self.ranges.binary_search_by_key(&slot, |range| range.0) {
                    widen(&mut self.ranges[at].1, value);
                }
            }
            if let Some(now) = member.draw_of(copy, travel.first_draw) {
                travel.add(now, time);
            }
        }
    }

    /// The innermost dataref of a part that changed during the run.
    pub(crate) fn cause<'a>(&self, travel: &PartTravel, scene: &'a Scene) -> Option<&'a str> {
        let draw =
            scene.members()[travel.placement.member].object().draws().nth(travel.first_draw)?;
        let is_relevant =
            |animation: &Animation<'_>| animation.is_switch() == travel.moving.is_none();
        draw.animations().filter(is_relevant).filter_map(Animation::dataref).find(|name| {
            let at = self
                .ranges
                .binary_search_by_key(&scene.registry().find(name), |range| Some(range.0));
            at.is_ok_and(|at| self.ranges[at].1[0] != self.ranges[at].1[1])
        })
    }
}

fn parts(index: usize, member: &Member) -> Vec<PartTravel> {
    let draws = Vec::from_iter(
        member.object().draws().enumerate().filter(|(_, draw)| !member.is_still(draw)),
    );
    let owner = |draw: &Draw<'_>| draw.animations().next().map(Animation::index);
    let mut parts = Vec::new();
    for run in draws.chunk_by(|a, b| owner(&a.1) == owner(&b.1)) {
        let ((start, first), (_, last)) = (&run[0], &run[run.len() - 1]);
        let extremes = outermost(run.iter().flat_map(|(_, draw)| draw.points()), |point| *point);
        for copy in 0..member.copy_count() {
            let Some(posed) = member.draw_of(copy, *start) else { continue };
            parts.push(PartTravel {
                placement: CopyId { member: index, copy },
                first_draw: *start,
                lines: [first, last].map(|draw| draw.statement().line()),
                extremes: extremes.clone(),
                first: posed,
                rested: posed,
                last: posed,
                distance: 0.0,
                turned: 0.0,
                sharpest_turn: 0.0,
                moving: None,
                switches: 0,
            });
        }
    }
    parts
}

impl PartTravel {
    fn add(&mut self, now: PosedDraw, time: f64) {
        let last = std::mem::replace(&mut self.last, now);
        self.switches += u64::from(now.visible != last.visible);
        if now.matrix == last.matrix {
            return;
        }
        let since = |earlier| PoseDiff::between([earlier, &now], self.extremes.iter().copied());
        let turn = PoseDiff::between([&last, &now], []).degrees;
        self.turned += turn;
        self.sharpest_turn = self.sharpest_turn.max(turn);
        self.distance = self.distance.max(since(&self.first).metres);
        if since(&self.rested).has_moved() {
            self.rested = now;
            self.moving.get_or_insert([time; 2])[1] = time;
        }
    }
}
