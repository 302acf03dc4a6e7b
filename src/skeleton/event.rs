//! Turns the notifies that a layer's clock passes into events.

use std::sync::Arc;

use serde::Serialize;

use super::clock::{ClipClock, Leg, TOLERANCE};
use super::{Clip, LayerId, Notify};

/// What a [`Notify`] did.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum EventKind {
    /// An instant was passed.
    Instant,
    /// A state was entered.
    Begin,
    /// A state still lasts at the end of the frame.
    Tick,
    /// A state was left, or its clip was stopped or faded out.
    End,
}

/// One thing that a [`Notify`] did in a frame.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Event {
    /// What happened.
    pub kind: EventKind,
    /// The layer that plays it.
    pub layer: LayerId,
    /// The clip that it belongs to.
    pub clip: Clip,
    /// The clip's time, in seconds.
    pub time: f64,
    /// For a state, the seconds of frame time since it began.
    pub elapsed: f64,
    /// The same from a state's begin to its end, and different for every other play of it.
    pub play: u64,
    /// Its place among the clip's notifies.
    pub(crate) index: usize,
}

impl Event {
    /// The notify itself.
    pub fn notify(&self) -> &Notify {
        &self.clip.metadata.notifies[self.index]
    }
}

/// The events of a mixer's frame.
#[derive(Debug, Default)]
pub(super) struct Log {
    pub(super) events: Vec<Event>,
    plays: u64,
}

/// The states of one layer's clip that are open, by their place among its notifies.
#[derive(Debug, Clone, Default)]
pub(super) struct Tracker(Vec<Option<Open>>);

#[derive(Debug, Clone, Copy)]
struct Open {
    play: u64,
    elapsed: f64,
}

/// Turns the time that one layer plays into events.
pub(super) struct EventEmitter<'a> {
    pub(super) tracker: &'a mut Tracker,
    pub(super) log: &'a mut Log,
    pub(super) clip: &'a Clip,
    pub(super) layer: LayerId,
}

impl Tracker {
    pub(super) fn make_room(&mut self, clip: &Clip) {
        self.0.resize(self.0.len().max(clip.metadata.notifies.len()), None);
    }
}

impl EventEmitter<'_> {
    fn tell(&mut self, kind: EventKind, index: usize, time: f64, Open { play, elapsed }: Open) {
        let layer = self.layer;
        let clip = self.clip.clone();
        self.log.events.push(Event { kind, layer, clip, time, elapsed, play, index });
    }

    /// Advances `clock` by `distance` of the clip's time, in `seconds` of frame time.
    pub(super) fn play(&mut self, clock: &mut ClipClock, distance: f64, seconds: f64) {
        self.tracker.0.iter_mut().flatten().for_each(|open| open.elapsed += seconds);
        let range = [clock.start, clock.end];
        let pace = if distance == 0.0 { 0.0 } else { seconds / distance.abs() };
        clock.advance(distance, |leg| self.walk(leg, range, pace));
        self.tell_open(EventKind::Tick, clock.time);
    }

    /// Ends every state that is open.
    pub(super) fn close(&mut self, time: f64) {
        self.tell_open(EventKind::End, time);
        self.tracker.0.fill(None);
    }

    fn tell_open(&mut self, kind: EventKind, time: f64) {
        for index in 0..self.tracker.0.len() {
            if let Some(open) = self.tracker.0[index] {
                self.tell(kind, index, time, open);
            }
        }
    }

    /// `pace` is the frame time that a second of the clip takes.
    fn walk(&mut self, leg: Leg, [start, end]: [f64; 2], pace: f64) {
        let first = self.log.events.len();
        let ahead = |time: f64| (time - leg.from) * leg.sense;
        let is_reached = |time| ahead(time) <= ahead(leg.to) + TOLERANCE;
        let is_to_come =
            |time| ahead(time) > if leg.includes_from { -TOLERANCE } else { TOLERANCE };
        let time_since = |time| (leg.left - ahead(time).max(0.0)).max(0.0) * pace;
        let notifies: &[Arc<Notify>] = &self.clip.metadata.notifies;
        for (index, notify) in notifies.iter().enumerate() {
            let low = notify.time.max(start);
            let high = (notify.time + notify.length()).min(end);
            let [entry, exit] = if leg.sense < 0.0 { [high, low] } else { [low, high] };
            let is_point = notify.length() <= TOLERANCE;
            let is_met = match is_point {
                true => low <= high + TOLERANCE && is_to_come(entry),
                false => high - low > TOLERANCE && ahead(exit) > TOLERANCE,
            };
            if self.tracker.0[index].is_none() && is_met && is_reached(entry) {
                self.log.plays += 1;
                let play = self.log.plays;
                let kind = notify.end.map_or(EventKind::Instant, |_| EventKind::Begin);
                self.tell(kind, index, entry, Open { play, elapsed: 0.0 });
                self.tracker.0[index] =
                    notify.end.map(|_| Open { play, elapsed: time_since(entry) });
            }
            if let Some(open) = self.tracker.0[index].take_if(|_| is_reached(exit)) {
                let elapsed = (open.elapsed - time_since(exit)).max(0.0);
                self.tell(EventKind::End, index, exit, Open { elapsed, ..open });
            }
        }
        // At one time, a state that was entered earlier ends before the next begins.
        let order = |event: &Event| (event.play, event.kind == EventKind::End);
        self.log.events[first..].sort_unstable_by(|a, b| {
            ahead(a.time).total_cmp(&ahead(b.time)).then(order(a).cmp(&order(b)))
        });
    }
}

/// A clone keeps the room for events, so that its frames allocate nothing either.
impl Clone for Log {
    fn clone(&self) -> Self {
        let mut events = Vec::with_capacity(self.events.capacity());
        events.extend_from_slice(&self.events);
        Self { events, plays: self.plays }
    }
}
