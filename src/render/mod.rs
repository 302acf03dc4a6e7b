//! Pictures of a scene, drawn on the CPU.

mod camera;
mod face;
mod job;
mod mipmap;
mod options;
mod raster;
mod renderer;
mod thumbnails;
pub(crate) mod viewpoint;

use self::camera::Camera;
pub(crate) use self::job::Job;
pub use self::job::picture;
pub(crate) use self::options::{LARGEST_SIDE, angles};
pub use self::options::{Options, View};
use self::renderer::{Look, Renderer};
pub(crate) use self::thumbnails::thumbnail_name;
