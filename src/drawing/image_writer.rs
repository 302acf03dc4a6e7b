//! Pictures into a PNG or a GIF file, one or many.

use std::io::Write;
use std::path::Path;
use std::time::Duration;

use image::codecs::gif::{GifEncoder, Repeat};
use image::{Delay, Frame, RgbaImage};

use crate::base::file;
use crate::{Error, ErrorKind};

pub(crate) struct ImageWriter {
    pub(crate) size: [u32; 2],
    pub(crate) frames: usize,
    pub(crate) fps: f64,
}

type Fallible = Result<(), Box<dyn std::error::Error>>;

impl ImageWriter {
    /// The content of a file at `path`. An animation loops for ever.
    pub(crate) fn encode(
        &self,
        pictures: impl Iterator<Item = RgbaImage>,
        path: &Path,
    ) -> Result<Vec<u8>, Error> {
        let mut output = Vec::new();
        let written = if file::has_extension(path, "gif") {
            self.gif(pictures, &mut output)
        } else {
            self.png(pictures, &mut output)
        };
        written.map_err(|error| Error::new(ErrorKind::Io, error.to_string()).in_file(path))?;
        Ok(output)
    }

    fn gif(&self, pictures: impl Iterator<Item = RgbaImage>, out: impl Write) -> Fallible {
        let mut encoder = GifEncoder::new_with_speed(out, 20);
        encoder.set_repeat(Repeat::Infinite)?;
        // A GIF counts in hundredths of a second. Rounding each frame's end keeps the whole in time.
        let end = |frame: usize| {
            Duration::from_millis(10 * (frame as f64 * 100.0 / self.fps).round() as u64)
        };
        let frames = pictures.enumerate().map(|(frame, picture)| {
            Frame::from_parts(
                picture,
                0,
                0,
                Delay::from_saturating_duration(end(frame + 1) - end(frame)),
            )
        });
        Ok(encoder.encode_frames(frames)?)
    }

    fn png(&self, mut pictures: impl Iterator<Item = RgbaImage>, out: impl Write) -> Fallible {
        let mut encoder = png::Encoder::new(out, self.size[0], self.size[1]);
        encoder.set_color(png::ColorType::Rgba);
        if self.frames > 1 {
            encoder.set_animated(self.frames as u32, 0)?;
            encoder.set_frame_delay(1000, (self.fps * 1000.0).round() as u16)?;
        }
        let mut writer = encoder.write_header()?;
        pictures.try_for_each(|picture| writer.write_image_data(&picture))?;
        Ok(writer.finish()?)
    }
}
