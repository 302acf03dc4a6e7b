//! A weight that rises, holds and falls.

/// A trapezoid over time.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Envelope {
    pub(super) duration: f64,
    rise: f64,
    fall: f64,
}

impl Envelope {
    /// All in seconds. `duration` includes both fades, which shrink alike if they do not fit. A
    /// duration of 0 does nothing, and one below 0 rises and then holds for ever.
    pub fn new(duration: f64, rise: f64, fall: f64) -> Self {
        let duration = if duration < 0.0 { f64::INFINITY } else { duration.max(0.0) };
        let rise = rise.max(0.0);
        let fall = fall.max(0.0);
        let shrink = (duration / (rise + fall)).min(1.0);
        Self { duration, rise: rise * shrink, fall: fall * shrink }
    }

    /// The weight after so many seconds, from 0 to 1.
    pub fn at(self, age: f64) -> f32 {
        let is_within = age >= 0.0 && !self.is_over(age);
        // A fade of no length gives infinity or no number, and `min` passes over both.
        if is_within {
            (age / self.rise).min((self.duration - age) / self.fall).min(1.0) as f32
        } else {
            0.0
        }
    }

    pub(super) fn is_over(self, age: f64) -> bool {
        age + 1e-9 >= self.duration
    }
}
