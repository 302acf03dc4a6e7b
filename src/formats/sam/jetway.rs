//! A jetway in a `sam.xml`. Lengths are in metres, and angles in degrees.

use super::xml::Element;
use crate::formats::scenery::LonLat;

#[derive(Debug, Clone)]
pub(crate) struct SamJetway {
    pub(crate) name: String,
    pub(crate) line: u32,
    /// Of its rotunda.
    pub(crate) place: LonLat,
    pub(crate) heading: f64,
    /// It has none of its own if it is a library's.
    pub(crate) model: Option<JetwayModel>,
    /// Where each of its [joints](JetwayModel::JOINTS) rests.
    pub(crate) rest: [f64; 4],
    /// 0 is the aircraft's first door.
    pub(crate) door: usize,
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct JetwayModel {
    /// Of the floor at the rotunda.
    pub(crate) height: f64,
    /// How far the wheels and the cabin's pivot are from the rotunda, while the tunnel is drawn in.
    pub(crate) wheels_at: f64,
    pub(crate) cabin_at: f64,
    /// From its pivot to its edge.
    pub(crate) cabin_length: f64,
    pub(crate) wheel_diameter: f64,
    /// The least and the most of each joint.
    pub(crate) limits: [[f64; 2]; 4],
}

impl JetwayModel {
    /// The turn of the tunnel, the turn of the cabin, the tilt of the tunnel, and how far that is drawn out.
    pub(crate) const JOINTS: [&str; 4] = ["Rot1", "Rot2", "Rot3", "Extent"];
    /// What the names of its datarefs start with, and then their ends. The first four are the joints.
    pub(crate) const PREFIX: &str = "sam/jetway/";
    pub(crate) const DATAREFS: [&str; 10] = [
        "rotate1",
        "rotate2",
        "rotate3",
        "extent",
        "wheels",
        "wheelrotatec",
        "wheelrotatel",
        "wheelrotater",
        "warnlight",
        "canopy",
    ];

    pub(super) fn read(element: &Element) -> Self {
        let limits = |joint| ["min", "max"].map(|end| element.number(&format!("{end}{joint}")));
        Self {
            height: element.number("height"),
            wheels_at: element.number("wheelPos"),
            cabin_at: element.number("cabinPos"),
            cabin_length: element.number("cabinLength"),
            wheel_diameter: element.number("wheelDiameter"),
            limits: Self::JOINTS.map(limits),
        }
    }
}

impl SamJetway {
    pub(super) fn read(element: &Element) -> Self {
        Self {
            name: element.get("name").unwrap_or_default().into(),
            line: element.line,
            place: LonLat::new(element.number("longitude"), element.number("latitude")),
            heading: element.number("heading"),
            model: (!element.flag("libraryInstance")).then(|| JetwayModel::read(element)),
            rest: JetwayModel::JOINTS.map(|joint| element.number(&format!("initial{joint}"))),
            door: match element.get("forDoorLocation") {
                Some("LF2") => 1,
                Some("LU1") => 2,
                _ => 0,
            },
        }
    }
}
