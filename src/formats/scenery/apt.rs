//! As much of an `apt.dat` as it takes to find one's way. A row that cannot be read is passed over.

use super::{LonLat, OutlineNode, lat_lon, numbers};
use crate::formats::acf::FOOT;
use crate::formats::word_file::{self, Word};

#[derive(Debug, Clone, Default)]
pub(crate) struct AptAirport {
    /// Above the sea, in metres.
    pub(crate) elevation: f64,
    pub(crate) runways: Vec<Runway>,
    /// The first lies on top.
    pub(crate) pavements: Vec<Pavement>,
    pub(crate) stands: Vec<Stand>,
    /// The windsocks and beacons that X-Plane takes from its library, by their names there.
    pub(crate) fixtures: Vec<(&'static str, LonLat)>,
}

/// A helipad is one too.
#[derive(Debug, Clone)]
pub(crate) struct Runway {
    pub(crate) ends: [LonLat; 2],
    /// In metres.
    pub(crate) width: f64,
    pub(crate) surface: u32,
}

#[derive(Debug, Clone)]
pub(crate) struct Pavement {
    /// It has none if it is only a line.
    pub(crate) surface: Option<u32>,
    pub(crate) windings: Vec<AptWinding>,
}

#[derive(Debug, Clone, Default)]
pub(crate) struct AptWinding {
    pub(crate) nodes: Vec<OutlineNode>,
    /// For each node, the code of the line that is painted from there to the next, or 0.
    pub(crate) paints: Vec<u32>,
    pub(crate) is_closed: bool,
}

/// Where an aircraft parks, with its nose wheel on the spot.
#[derive(Debug, Clone)]
pub(crate) struct Stand {
    pub(crate) name: String,
    pub(crate) place: LonLat,
    /// In degrees clockwise from north.
    pub(crate) heading: f64,
}

impl AptAirport {
    /// Those of its runways' ends, its stands and its pavement.
    pub(crate) fn places(&self) -> impl Iterator<Item = LonLat> {
        let windings = self.pavements.iter().flat_map(|pavement| &pavement.windings);
        let nodes = windings.flat_map(|winding| &winding.nodes).map(|node| node.place);
        let stands = self.stands.iter().map(|stand| stand.place);
        self.runways.iter().flat_map(|runway| runway.ends).chain(stands).chain(nodes)
    }

    fn add_row(&mut self, code: u32, file: &str, row: &[Word]) -> Option<()> {
        match code {
            100 => {
                let [width, surface] = numbers(row)?;
                let ends = [lat_lon(row.get(8..)?)?, lat_lon(row.get(17..)?)?];
                self.runways.push(Runway { ends, width, surface: surface as u32 });
            }
            102 => {
                let (centre, [heading, length, width, surface]) =
                    (lat_lon(row.get(1..)?)?, numbers(row.get(3..)?)?);
                let (east, north) = heading.to_radians().sin_cos();
                let degrees = LonLat::new(east / centre.y.to_radians().cos(), north) / 111_120.0;
                let ends = [-0.5, 0.5].map(|half| centre + degrees * half * length);
                self.runways.push(Runway { ends, width, surface: surface as u32 });
            }
            15 | 1300 => {
                let name = word_file::rest(file, row.get(if code == 15 { 3 } else { 5 }..)?);
                let (place, [heading]) = (lat_lon(row)?, numbers(&row[2..])?);
                let name = name.map(|name| name.text).unwrap_or_default();
                self.stands.push(Stand { name, place, heading });
            }
            18 => self.fixtures.push(("lib/airport/beacons/beacon_airport_big.obj", lat_lon(row)?)),
            19 => self.fixtures.push(("lib/airport/landscape/windsock.obj", lat_lon(row)?)),
            _ => {}
        }
        Some(())
    }
}

impl AptWinding {
    /// The rows with even codes have a handle.
    fn add_node(&mut self, code: u32, row: &[Word]) -> Option<()> {
        let place = lat_lon(row)?;
        let handle_at = if code.is_multiple_of(2) { 2 } else { 0 };
        self.nodes.push(OutlineNode::new(place, lat_lon(row.get(handle_at..)?)?));
        // The codes from 100 up are lights.
        let mut codes = row[handle_at + 2..].iter().filter_map(|word| word.text.parse().ok());
        self.paints.push(codes.find(|&code| code < 100).unwrap_or(0));
        Some(())
    }
}

pub(crate) fn read(file: &str) -> Vec<AptAirport> {
    let mut airports = Vec::<AptAirport>::new();
    let mut winding = AptWinding::default();
    for line in word_file::lines_with_comments(file) {
        let (Ok(code), row) = (line[0].text.parse(), &line[1..]) else { continue };
        if let (1 | 16 | 17, Some([feet])) = (code, numbers(row)) {
            airports.push(AptAirport { elevation: feet * FOOT, ..AptAirport::default() });
        }
        let Some(airport) = airports.last_mut() else { continue };
        match code {
            110 | 120 | 130 => {
                let surface = numbers(row).filter(|_| code == 110).map(|[surface]| surface as u32);
                airport.pavements.push(Pavement { surface, windings: Vec::new() });
            }
            111 | 112 => _ = winding.add_node(code, row),
            113..=116 => {
                winding.add_node(code, row);
                winding.is_closed = code < 115;
                let whole = std::mem::take(&mut winding);
                if let Some(pavement) = airport.pavements.last_mut() {
                    pavement.windings.push(whole);
                }
            }
            _ => _ = airport.add_row(code, file, row),
        }
    }
    airports
}
