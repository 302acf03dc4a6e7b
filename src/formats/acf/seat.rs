//! Where the crew sits: the pilot's eye in the `.acf`, and the seats in `NAME_vrconfig.txt`.

use glam::DVec3;
use serde::Serialize;

use super::{Aircraft, FOOT, Specification};
use crate::base::file;
use crate::base::finder::Finder;
use crate::formats::word_file::{self, Word};

/// In degrees. The pilot's view starts a little downwards, so that it has the panel in it.
const PILOTS_PITCH: f64 = -10.0;

#[derive(Debug, Clone, PartialEq, Serialize)]
pub(crate) struct Seat {
    pub(crate) name: String,
    /// Of the eye, in metres from the aircraft's reference point.
    pub(crate) position: [f64; 3],
    /// In degrees clockwise from the nose.
    pub(crate) heading: f64,
    /// In degrees upwards.
    pub(crate) pitch: f64,
}

impl Aircraft {
    /// The pilot's eye comes first. A file that cannot be read gives no seats.
    pub(crate) fn seats(&self) -> Vec<Seat> {
        let Ok(general) = Specification::open(&self.path) else { return Vec::new() };
        let metres = |key: &str| general.number(key).unwrap_or(0.0) * FOOT;
        let mut seats = vec![Seat {
            name: "pilot".into(),
            position: [0, 1, 2].map(|axis| metres(&format!("acf/_pe_xyz/{axis}"))),
            heading: 0.0,
            pitch: PILOTS_PITCH,
        }];
        let config =
            self.vr_config(&Finder::default()).and_then(|path| file::read_text(&path).ok());
        if let Some(config) = config {
            seats.extend(hotspots(&config, general.centre_of_gravity()));
        }
        seats
    }
}

/// A hotspot is measured from the centre of gravity, unless `REF_POINT_ACF` gives another origin.
fn hotspots(file: &str, mut origin: DVec3) -> Vec<Seat> {
    let mut seats = Vec::new();
    let mut open = None::<Seat>;
    for line in word_file::lines(file) {
        let number = |index: usize| {
            let parsed = line.get(index).and_then(|word: &Word| word.text.parse().ok());
            parsed.filter(|number: &f64| number.abs() < 1e6).unwrap_or(0.0)
        };
        match (line[0].text.as_str(), &mut open) {
            ("REF_POINT_ACF", _) => origin = DVec3::new(0.0, number(1), number(2)),
            ("BEGIN_TELEPORT_HOTSPOT", _) => {
                let words: Vec<_> = line.iter().skip(2).map(|word| word.text.as_str()).collect();
                let name = match words.is_empty() {
                    true => format!("seat {}", seats.len() + 1),
                    false => words.join(" "),
                };
                open = Some(Seat { name, position: [0.0; 3], heading: 0.0, pitch: 0.0 });
            }
            ("PRESET_XYZ", Some(seat)) => seat.position = [1, 2, 3].map(number),
            ("PRESET_PSI", Some(seat)) => seat.heading = number(1),
            ("PRESET_THE", Some(seat)) => seat.pitch = number(1),
            ("END_TELEPORT_HOTSPOT", _) => seats.extend(open.take()),
            _ => {}
        }
    }
    for seat in &mut seats {
        seat.position = (origin + DVec3::from(seat.position)).into();
    }
    seats
}
