//! How a picture looks.

use std::str::FromStr;

use crate::Error;
use crate::sim::Feeds;

/// The widest and highest picture, in pixels.
pub(crate) const LARGEST_SIDE: u32 = 8192;

/// Where a picture is taken from. It parses as the command's `--view` does.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub enum View {
    /// From a bearing, clockwise from the front, and an elevation, both in degrees.
    Outside([f32; 2]),
    /// From the side that shows the most.
    Best,
    /// From the aircraft's seat of this name, such as `pilot`. In an airport it is a stand, or `LON,LAT,HEIGHT`.
    Seat(String),
}

/// How [`picture`](super::picture) draws. Each field is a flag of the command.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Options {
    /// The width and the height in pixels, each from 1 to 8192. The default is 1280 by 720.
    pub size: Option<[u32; 2]>,
    /// The default is from the front left.
    pub view: View,
    /// From a seat, how far the head is turned to the right and up, in degrees.
    pub look: Option<[f32; 2]>,
    /// A folder in the aircraft's `liveries`.
    pub livery: Option<String>,
    /// The names of the aircraft's objects to leave out.
    pub hidden: Vec<String>,
    /// Whether to mark the click spots in blue.
    pub shows_click_spots: bool,
    /// sRGB and alpha. The default is light grey, or dark at night.
    pub background: Option<[u8; 4]>,
    /// Whether to dim the daylight and show the lit textures.
    pub is_night: bool,
    /// The LODs of this distance are drawn, in metres. The default is the nearest.
    pub distance: Option<f64>,
    /// Whether to draw an aircraft's panel texture itself, at its own size.
    pub is_panel: bool,
    /// A dataref to move there and back, as `NAME`, `NAME[*]` or `NAME=FROM..TO`.
    pub sweep: Option<String>,
    /// The length of an animation.
    pub seconds: Option<f64>,
    /// When a still is taken, or an animation starts.
    pub time: Option<f64>,
    /// The frames a second of an animation. The default is 25.
    pub fps: Option<f64>,
    /// The values that datarefs are held at, and what plays the scene.
    pub feeds: Feeds,
    /// Whether to replace a file that is not an unchanged picture from an earlier call.
    pub force: bool,
}

impl Default for View {
    fn default() -> Self {
        Self::Outside([315.0, 20.0])
    }
}

/// Reads `front`, `top`, `back-left` and the like, `BEARING,ELEVATION`, `auto`, or a seat's name.
impl FromStr for View {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        const AROUND: [&str; 8] = [
            "front",
            "front-right",
            "right",
            "back-right",
            "back",
            "back-left",
            "left",
            "front-left",
        ];
        if let Some(eighths) = AROUND.iter().position(|side| *side == text) {
            return Ok(Self::Outside([45.0 * eighths as f32, 20.0 * (eighths % 2) as f32]));
        }
        Ok(match text {
            "top" => Self::Outside([180.0, 90.0]),
            "bottom" => Self::Outside([0.0, -90.0]),
            "auto" => Self::Best,
            _ => angles(text).map_or_else(|_| Self::Seat(text.into()), Self::Outside),
        })
    }
}

pub(crate) fn angles(text: &str) -> Result<[f32; 2], &'static str> {
    let both = crate::base::text::numbers(text).and_then(|numbers| numbers.try_into().ok());
    let both = both.map(|both: [f64; 2]| both.map(|angle| angle as f32));
    both.ok_or("write two angles, as in 30,15")
}
