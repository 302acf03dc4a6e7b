//! Passing factors on the settings of one chain.

use arrayvec::ArrayVec;

use super::{Envelope, Settings};

const MOST_ENTRIES: usize = 8;
/// Orders that wait for the next step. Beyond this the oldest is dropped.
const MOST_ORDERS: usize = 32;

/// Names a multiplier or a gust, to stop it, or to push the multiplier. Once that has gone, the handle is harmless.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Handle(pub(super) u64);

#[derive(Debug, Clone, Default)]
pub(super) struct Multipliers {
    /// Oldest first.
    entries: ArrayVec<DrivenScales, { MOST_ENTRIES + MOST_ORDERS }>,
    orders: ArrayVec<(Handle, ScaleRequest), MOST_ORDERS>,
}

#[derive(Debug, Clone, Copy)]
pub(super) enum ScaleRequest {
    Push(Settings, Lease),
    Start(Settings, Envelope),
    /// With the seconds of its fade.
    Stop(f64),
}

/// A weight that is driven from outside.
#[derive(Debug, Clone, Copy)]
pub(super) struct Lease {
    pub(super) weight: f32,
    /// It starts to fade at this many steps without a push. 0 is never.
    pub(super) steps: u32,
    pub(super) fade: f64,
}

#[derive(Debug, Clone, Copy)]
struct DrivenScales {
    handle: Handle,
    scales: Settings,
    drive: Drive,
    /// Since the drive was set, in seconds and in steps.
    age: f64,
    steps: u32,
}

#[derive(Debug, Clone, Copy)]
enum Drive {
    Timed(Envelope),
    Pushed(Lease),
    /// From this weight, over so many seconds.
    Fading(f32, f64),
}

impl DrivenScales {
    fn new(handle: Handle, scales: Settings, drive: Drive) -> Self {
        Self { handle, scales, drive, age: 0.0, steps: 0 }
    }

    fn weight(&self) -> f32 {
        match self.drive {
            Drive::Timed(envelope) => envelope.at(self.age),
            Drive::Pushed(lease) => lease.weight,
            Drive::Fading(from, seconds) => from * (1.0 - self.age / seconds).max(0.0) as f32,
        }
    }

    fn fade(&mut self, seconds: f64) {
        *self = Self::new(self.handle, self.scales, Drive::Fading(self.weight(), seconds.max(0.0)));
    }

    fn is_over(&self) -> bool {
        match self.drive {
            Drive::Timed(envelope) => envelope.is_over(self.age),
            Drive::Pushed(_) => false,
            Drive::Fading(_, seconds) => self.age + 1e-9 >= seconds,
        }
    }
}

impl Multipliers {
    /// A push cancels all that waits for its handle.
    pub(super) fn order(&mut self, handle: Handle, order: ScaleRequest) {
        if matches!(order, ScaleRequest::Push(..)) {
            self.orders.retain(|queued| queued.0 != handle);
        }
        if self.orders.is_full() {
            self.orders.remove(0);
        }
        self.orders.push((handle, order));
    }

    /// Ages the entries, then carries out pushes, starts and stops, in that order.
    pub(super) fn step(&mut self, seconds: f64) {
        for entry in &mut self.entries {
            (entry.age, entry.steps) = (entry.age + seconds, entry.steps.saturating_add(1));
        }
        for turn in 0..3 {
            for &(handle, order) in &self.orders {
                let known = self.entries.iter_mut().find(|entry| entry.handle == handle);
                let entry = match (turn, order) {
                    (0, ScaleRequest::Push(scales, lease)) => {
                        DrivenScales::new(handle, scales, Drive::Pushed(lease))
                    }
                    (1, ScaleRequest::Start(scales, envelope)) => {
                        DrivenScales::new(handle, scales, Drive::Timed(envelope))
                    }
                    (2, ScaleRequest::Stop(fade)) => {
                        known.into_iter().for_each(|entry| entry.fade(fade));
                        continue;
                    }
                    _ => continue,
                };
                match known {
                    Some(known) => *known = entry,
                    None => self.entries.push(entry),
                }
            }
        }
        self.orders.clear();
        self.entries.retain(|entry| {
            match entry.drive {
                Drive::Pushed(Lease { steps, fade, .. }) if (1..=entry.steps).contains(&steps) => {
                    entry.fade(fade)
                }
                _ => {}
            }
            !entry.is_over()
        });
        self.entries.drain(..self.entries.len().saturating_sub(MOST_ENTRIES));
    }

    pub(super) fn product(&self) -> Settings {
        self.entries
            .iter()
            .fold(Settings::ONE, |product, entry| product.scaled(entry.scales, entry.weight()))
    }
}
