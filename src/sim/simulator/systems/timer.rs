//! The stopwatch in the panel's clock, and the hour meter.

use super::AircraftSystem;
use crate::sim::World;
use crate::sim::simulator::frame::SystemFrame;
use crate::sim::simulator::names::datarefs;

datarefs! {
    struct TimerNames {
        is_running: "time/timer_is_running_sec",
        time: "time/timer_elapsed_time_sec",
        hours: "cockpit2/clock_timer/elapsed_time_hours",
        minutes: "cockpit2/clock_timer/elapsed_time_minutes",
        seconds: "cockpit2/clock_timer/elapsed_time_seconds",
        is_engine_running: "flightmodel/engine/ENGN_running[0]",
        hobbs_time: "time/hobbs_time",
        hobbs_hours: "cockpit2/clock_timer/hobbs_time_hours",
        hobbs_minutes: "cockpit2/clock_timer/hobbs_time_minutes",
        hobbs_seconds: "cockpit2/clock_timer/hobbs_time_seconds",
    }
}

#[derive(Debug, Clone)]
pub(super) struct PanelTimer(TimerNames);

impl PanelTimer {
    pub(super) fn new(world: &mut World) -> Self {
        Self(TimerNames::bind(world, 0))
    }
}

impl AircraftSystem for PanelTimer {
    fn update(&mut self, frame: &mut SystemFrame<'_>) {
        let names = &self.0;
        for [is_running, time, hours, minutes, seconds] in [
            [names.is_running, names.time, names.hours, names.minutes, names.seconds],
            [
                names.is_engine_running,
                names.hobbs_time,
                names.hobbs_hours,
                names.hobbs_minutes,
                names.hobbs_seconds,
            ],
        ] {
            frame.accumulate(time, frame.elapsed * f64::from(frame.is_on(is_running)));
            let whole = frame.get(time) as u32;
            frame.show(hours, whole / 3600);
            frame.show(minutes, whole / 60 % 60);
            frame.show(seconds, whole % 60);
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::project::State;
    use crate::sim::fixture::assert_steps;

    #[test]
    fn one_button_starts_stops_and_resets_the_stopwatch() {
        assert_steps("", State::Parked,
            "{ press = 'sim/instruments/timer_cycle' }, { seconds = 61.5 }, { press = 'sim/instruments/timer_cycle' }, { seconds = 5 },
             { expect = { 'c2/clock_timer/elapsed_time_minutes' = 1, 'c2/clock_timer/elapsed_time_seconds' = 1 } },
             { press = 'sim/instruments/timer_cycle' }, { expect = { 'sim/time/timer_elapsed_time_sec' = 0 } }");
    }
}
