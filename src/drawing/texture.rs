//! Pictures that surfaces wear. They are read only when they are needed.

use std::borrow::Cow;
use std::io::Cursor;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use image::codecs::png::PngEncoder;
use image::{ImageFormat, ImageReader, Limits, RgbaImage};

use crate::{Error, file};

/// In pixels, each way.
const LARGEST_SIDE: u32 = 16_384;
const LARGEST_FILE: u64 = 1 << 30;

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) enum Texture {
    File(PathBuf),
    /// With what to call it.
    Embedded(String, Arc<[u8]>),
    Missing(PathBuf),
}

impl Texture {
    pub(crate) fn name(&self) -> &Path {
        match self {
            Self::File(path) | Self::Missing(path) => path,
            Self::Embedded(label, _) => Path::new(label),
        }
    }

    fn bytes(&self) -> Result<Cow<'_, [u8]>, Error> {
        match self {
            Self::File(path) => file::read_up_to(path, LARGEST_FILE).map(Cow::Owned),
            Self::Embedded(_, bytes) => Ok(Cow::Borrowed(bytes)),
            Self::Missing(path) => Err(Error::invalid("cannot find this texture").in_file(path)),
        }
    }

    fn fault(&self, cause: impl std::fmt::Display) -> Error {
        Error::invalid(format!("cannot read this texture: {cause}")).in_file(self.name())
    }

    /// Its content decides its format, whatever its name.
    pub(crate) fn decode(&self) -> Result<RgbaImage, Error> {
        self.pixels(&self.bytes()?)
    }

    /// One that is a PNG or a JPEG already is not checked.
    pub(crate) fn portable(&self) -> Result<Portable, Error> {
        let bytes = self.bytes()?;
        match media_type(&bytes) {
            Some(kind) => Ok((bytes.into_owned(), kind)),
            None => self.encode(&self.pixels(&bytes)?),
        }
    }

    /// As [`portable`](Self::portable), but always checked, and with whether it has any alpha.
    pub(crate) fn portable_with_alpha(&self) -> Result<(Portable, bool), Error> {
        let bytes = self.bytes()?;
        let image = self.pixels(&bytes)?;
        let portable = match media_type(&bytes) {
            Some(kind) => (bytes.into_owned(), kind),
            None => self.encode(&image)?,
        };
        Ok((portable, image.pixels().any(|it| it[3] < u8::MAX)))
    }

    fn pixels(&self, bytes: &[u8]) -> Result<RgbaImage, Error> {
        decode(bytes).map_err(|cause| self.fault(cause))
    }

    fn encode(&self, image: &RgbaImage) -> Result<Portable, Error> {
        let mut png = Vec::new();
        image.write_with_encoder(PngEncoder::new(&mut png)).map_err(|cause| self.fault(cause))?;
        Ok((png, "image/png"))
    }
}

/// A PNG or a JPEG, with its media type.
type Portable = (Vec<u8>, &'static str);

fn media_type(bytes: &[u8]) -> Option<&'static str> {
    let format = image::guess_format(bytes).ok()?;
    matches!(format, ImageFormat::Png | ImageFormat::Jpeg).then(|| format.to_mime_type())
}

fn decode(bytes: &[u8]) -> Result<RgbaImage, Box<dyn std::error::Error>> {
    if !bytes.starts_with(b"DDS ") {
        let (mut reader, mut limits) =
            (ImageReader::new(Cursor::new(bytes)).with_guessed_format()?, Limits::default());
        (limits.max_image_width, limits.max_image_height) =
            (Some(LARGEST_SIDE), Some(LARGEST_SIDE));
        limits.max_alloc = Some(5 * u64::from(LARGEST_SIDE).pow(2));
        reader.limits(limits);
        let image = reader.decode()?.into_rgba8();
        return if image.is_empty() { Err("it has no pixels".into()) } else { Ok(image) };
    }
    let mut decoder = dds::Decoder::new(Cursor::new(bytes))?;
    let size = decoder.main_size();
    if !(1..=LARGEST_SIDE).contains(&size.width) || !(1..=LARGEST_SIDE).contains(&size.height) {
        return Err(format!("a side must have 1 to {LARGEST_SIDE} pixels").into());
    }
    // No common format has under half a byte a pixel, so a header cannot ask for much by itself.
    if size.pixels() / 2 > bytes.len() as u64 {
        return Err("the file is cut short".into());
    }
    let mut image = RgbaImage::new(size.width, size.height);
    decoder.read_surface(
        dds::ImageViewMut::new(&mut image, size, dds::ColorFormat::RGBA_U8)
            .ok_or("it has no pixels")?,
    )?;
    Ok(image)
}
