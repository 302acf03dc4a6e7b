//! Pictures that surfaces wear. They are read only when they are needed.

use std::borrow::Cow;
use std::fs::File;
use std::io::{BufReader, Cursor};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use glam::UVec2;
use image::codecs::png::PngEncoder;
use image::{ImageFormat, RgbaImage};

use crate::Error;
use crate::base::file;
use crate::formats::picture::{self, RowSink, SeekableRead};

const LARGEST_FILE: u64 = 1 << 30;

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) enum Texture {
    File(PathBuf),
    /// With what to call it.
    Embedded(String, Arc<[u8]>),
    Missing(PathBuf),
    /// The panel, or a region of it.
    Painted(Arc<RgbaImage>),
}

impl Texture {
    pub(crate) fn name(&self) -> &Path {
        match self {
            Self::File(path) | Self::Missing(path) => path,
            Self::Embedded(label, _) => Path::new(label),
            Self::Painted(_) => Path::new("the panel"),
        }
    }

    fn bytes(&self) -> Result<Cow<'_, [u8]>, Error> {
        match self {
            Self::File(path) => file::read_up_to(path, LARGEST_FILE).map(Cow::Owned),
            Self::Embedded(_, bytes) => Ok(Cow::Borrowed(bytes)),
            Self::Painted(image) => Ok(self.encode(image)?.0.into()),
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

    /// In pixels. It reads only the header.
    pub(crate) fn size(&self) -> Result<UVec2, Error> {
        if let Self::Painted(image) = self {
            return Ok(image.dimensions().into());
        }
        picture::size(self.open()?).map_err(|cause| self.fault(cause))
    }

    /// Decodes as little as it can to give `rows` what that wants.
    pub(crate) fn read_rows(&self, rows: &mut impl RowSink) -> Result<(), Error> {
        if let Self::Painted(image) = self {
            picture::add_rows(image, rows);
            return Ok(());
        }
        picture::read_rows(self.open()?, rows).map_err(|cause| self.fault(cause))
    }

    fn open(&self) -> Result<Box<dyn SeekableRead + '_>, Error> {
        let Self::File(path) = self else { return Ok(Box::new(Cursor::new(self.bytes()?))) };
        file::size_up_to(path, LARGEST_FILE)?;
        let file = File::open(path).map_err(|error| Error::from(error).in_file(path))?;
        Ok(Box::new(BufReader::with_capacity(64 << 10, file)))
    }

    /// As [`portable`](Self::portable), but a DDS that a graphics card can take stays as it is.
    pub(crate) fn compressed(&self) -> Result<Portable, Error> {
        if picture::is_s3tc_with_mipmaps(self.open()?) {
            return Ok((self.bytes()?.into_owned(), "image/vnd-ms.dds"));
        }
        self.portable()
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
        Ok((portable, image.pixels().any(|pixel| pixel[3] < u8::MAX)))
    }

    fn pixels(&self, bytes: &[u8]) -> Result<RgbaImage, Error> {
        picture::decode(Cursor::new(bytes)).map_err(|cause| self.fault(cause))
    }

    fn encode(&self, image: &RgbaImage) -> Result<Portable, Error> {
        let mut png = Vec::new();
        image.write_with_encoder(PngEncoder::new(&mut png)).map_err(|cause| self.fault(cause))?;
        Ok((png, "image/png"))
    }
}

/// The bytes of a picture, with its media type.
type Portable = (Vec<u8>, &'static str);

fn media_type(bytes: &[u8]) -> Option<&'static str> {
    let format = image::guess_format(bytes).ok()?;
    matches!(format, ImageFormat::Png | ImageFormat::Jpeg).then(|| format.to_mime_type())
}
