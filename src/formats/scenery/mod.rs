//! The files that make up an airport: tiles, `apt.dat`, pieces of scenery and `GroundTraffic.txt`.

pub(crate) mod apt;
pub(crate) mod art;
mod art_grammar;
pub(crate) mod dsf;
mod dsf_commands;
pub(crate) mod ground_traffic;

pub(crate) use art_grammar::mistakes as art_mistakes;

use super::word_file::Word;

/// A longitude and a latitude, in degrees.
pub(crate) type LonLat = glam::DVec2;

/// A point of an outline. A curve leaves it towards its handle, and arrives from the opposite side.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct OutlineNode {
    pub(crate) place: LonLat,
    /// The same as `place` at a corner.
    pub(crate) handle: LonLat,
    /// The texture coordinates of both, if it has any.
    pub(crate) uvs: [glam::DVec2; 2],
}

impl OutlineNode {
    fn new(place: LonLat, handle: LonLat) -> Self {
        Self { place, handle, uvs: Default::default() }
    }
}

/// The first words as numbers, if there are so many and all are numbers.
fn numbers<const N: usize>(words: &[Word]) -> Option<[f64; N]> {
    let mut numbers = [0.0; N];
    for (number, word) in numbers.iter_mut().zip(words.get(..N)?) {
        *number = word.text.parse().ok().filter(|number: &f64| number.abs() < 1e9)?;
    }
    Some(numbers)
}

/// Text files give the latitude first.
fn lat_lon(words: &[Word]) -> Option<LonLat> {
    let [latitude, longitude] = numbers(words)?;
    (latitude.abs() <= 90.0 && longitude.abs() <= 180.0).then_some(LonLat::new(longitude, latitude))
}
