//! The several names of a radio's frequency, its channels, and the transponder's lamps.
//!
//! No station is ever received, so needles, flags and distances stay as they are given.

use super::AircraftSystem;
use crate::formats::acf::Specification;
use crate::sim::World;
use crate::sim::simulator::aliases::Conversion::{self, With};
use crate::sim::simulator::frame::{Consumer, SystemFrame};
use crate::sim::simulator::names::{datarefs, expanded, slot};

datarefs! {
    struct TransponderNames {
        avionics: "cockpit2/switches/avionics_power_on",
        /// 0 is off, 1 standby, 2 on, 3 altitude and 4 test.
        mode: "cockpit2/radios/actuators/transponder_mode",
        ident: "cockpit2/radios/indicators/transponder_id",
        reply_lamp: "cockpit/radios/transponder_light",
        brightness: "cockpit2/radios/indicators/transponder_brightness",
        failure: "rel_xpndr",
    }
}

/// The parts of a COM channel in kHz: its tens of kHz, its MHz and the rest. A frequency that is written
/// in tens of kHz snaps to the nearest 25 kHz, so 11802 is 118.025.
const COM_PARTS: [(&str, [Conversion; 2]); 3] = [
    ("hz", [With(|khz, _| (khz / 10.0).floor()), With(|tens, _| (tens / 2.5).round() * 25.0)]),
    ("Mhz", [With(|khz, _| (khz / 1000.0).floor()), With(|mhz, khz| 1000.0 * mhz + khz % 1000.0)]),
    ("khz", [With(|khz, _| khz % 1000.0), With(|rest, khz| khz - khz % 1000.0 + rest)]),
];

/// The parts of a NAV frequency in tens of kHz.
const NAV_PARTS: [(&str, [Conversion; 2]); 2] = [
    ("Mhz", [With(|tens, _| (tens / 100.0).floor()), With(|mhz, tens| 100.0 * mhz + tens % 100.0)]),
    ("khz", [With(|tens, _| tens % 100.0), With(|rest, tens| tens - tens % 100.0 + rest)]),
];

pub(in crate::sim::simulator) fn link_frequencies(world: &mut World) {
    for (kind, whole, parts) in [("com", "hz_833", &COM_PARTS[..]), ("nav", "hz", &NAV_PARTS[..])] {
        for start in
            expanded(&format!("cockpit2/radios/actuators/{kind}{{1,2}}_{{,standby_}}frequency_"))
        {
            let whole = slot(world, &format!("{start}{whole}"), 0);
            for (unit, conversions) in parts {
                let part = slot(world, &format!("{start}{unit}"), 0);
                world.simulator.ledger.aliases.join(whole, part, *conversions);
            }
        }
    }
}

/// The next COM channel up or down, in kHz, within its MHz. With a `step` of 5 these are the channels of
/// 8.33 kHz, of which none ends in 20, 45, 70 or 95.
pub(in crate::sim::simulator) fn next_channel(khz: f64, step: f64) -> f64 {
    let mut next = ((khz % 1000.0 / step).floor() + 1.0) * step;
    if next.rem_euclid(25.0) == 20.0 {
        next += step;
    }
    khz - khz % 1000.0 + next.rem_euclid(1000.0)
}

#[derive(Debug, Clone)]
pub(super) struct Transponder {
    names: TransponderNames,
    consumer: Consumer,
}

impl Transponder {
    pub(super) fn new(world: &mut World, aircraft: &Specification) -> Self {
        Self { names: TransponderNames::bind(world, 0), consumer: Consumer::new(aircraft, "xpndr") }
    }
}

impl AircraftSystem for Transponder {
    fn update(&mut self, frame: &mut SystemFrame<'_>) {
        let names = &self.names;
        let mode = frame.get(self.names.mode);
        let is_on = mode > 0.0 && frame.is_on(names.avionics) && !frame.has_failed(names.failure);
        let is_lit = frame.powers(self.consumer, is_on)
            && (mode == 4.0 || mode > 1.0 && frame.is_on(names.ident));
        frame.show(names.reply_lamp, is_lit);
        frame.show(names.brightness, is_lit);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::project::State;
    use crate::sim::fixture::assert_steps;

    #[test]
    fn channels_skip_the_unused_endings_and_wrap_within_their_megahertz() {
        let steps = [
            (118_015, 5),
            (118_025, -5),
            (118_990, 5),
            (118_000, -5),
            (118_010, 25),
            (118_010, -25),
            (118_000, -25),
        ];
        let channels = steps.map(|(khz, step)| next_channel(khz.into(), step.into()) as i32);
        assert_eq!(channels, [118_025, 118_015, 118_000, 118_990, 118_025, 118_000, 118_975]);
    }

    #[test]
    fn a_frequency_is_one_value_in_all_its_forms() {
        assert_steps("", State::Parked,
            "{ write = { 'c2/radios/actuators/com1_standby_frequency_hz_833' = 119980 } }, { press = 'sim/radios/stby_com1_fine_up_833' },
             { press = 'sim/radios/com1_standy_flip' },
             { expect = { 'c/radios/com1_freq_hz' = 11998, 'c2/radios/actuators/com1_frequency_khz' = 985 } },
             { write = { 'c/radios/com1_freq_hz' = 12192, 'c2/radios/actuators/com1_frequency_Mhz' = 130 } },
             { expect = { 'c2/radios/actuators/com1_frequency_hz_833' = { near = 130925, within = 0 } } }");
    }

    #[test]
    fn the_transponder_takes_digits_and_needs_the_avionics() {
        assert_steps("", State::Parked,
            "{ press = 'sim/transponder/transponder_digit_7' }, { press = 'sim/transponder/transponder_digit_6' },
             { press = 'sim/transponder/transponder_test' }, { frames = 1 },
             { expect = { 'c/radios/transponder_code' = 7600, 'c/radios/transponder_light' = 1 } },
             { press = 'sim/systems/avionics_off' }, { frames = 1 }, { expect = { 'c/radios/transponder_light' = 0 } }");
    }
}
