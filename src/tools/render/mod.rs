//! Pictures of a scene, drawn on the CPU.

mod camera;
mod close_up;
mod face;
mod job;
mod mipmap;
mod options;
mod panel;
mod raster;
mod renderer;
mod thumbnails;
pub(crate) mod viewpoint;

use self::camera::Camera;
pub(crate) use self::close_up::close_ups;
pub use self::job::picture;
pub(crate) use self::job::picture_with_progress;
pub(crate) use self::options::{LARGEST_SIDE, angles};
pub use self::options::{Options, View};
use self::renderer::{RenderStyle, Renderer};

pub use self::thumbnails::thumbnails;
pub(crate) use self::thumbnails::{thumbnail_name, thumbnails_with_progress};
