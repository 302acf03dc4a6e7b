//! Decodes a picture whole, or row by row so that it is never in memory all at once.

use std::io::{BufRead, Seek, SeekFrom};
use std::ops::Range;

use glam::UVec2;
use image::{ImageReader, Limits, RgbaImage};

use super::texture_header::LARGEST_SIDE;

/// How many rows of a DDS are decoded at once.
const STRIP: u32 = 32;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

pub(crate) trait SeekableRead: BufRead + Seek {}

impl<T: BufRead + Seek> SeekableRead for T {}

/// Takes the rows of a picture's mipmap levels, from the top down. `is_last` says that the file
/// has no smaller level.
pub(crate) trait RowSink {
    fn wants(&self, level: usize, rows: Range<usize>, is_last: bool) -> bool;

    fn add(&mut self, level: usize, y: usize, row: &[[u8; 4]], is_last: bool);
}

pub(crate) fn size(mut source: impl SeekableRead) -> Result<UVec2> {
    if source.fill_buf()?.starts_with(b"DDS ") {
        let size = Dds::open(source)?.decoder.main_size();
        return Ok(UVec2::new(size.width, size.height));
    }
    checked(image_reader(source)?.into_dimensions()?.into())
}

/// The first level.
pub(crate) fn decode(mut source: impl SeekableRead) -> Result<RgbaImage> {
    if !source.fill_buf()?.starts_with(b"DDS ") {
        let image = image_reader(source)?.decode()?.into_rgba8();
        return checked(image.dimensions().into()).map(|_| image);
    }
    let mut decoder = Dds::open(source)?.decoder;
    let size = decoder.main_size();
    let mut image = RgbaImage::new(size.width, size.height);
    decoder.read_surface(view(&mut image, size)?)?;
    Ok(image)
}

pub(crate) fn read_rows(mut source: impl SeekableRead, rows: &mut impl RowSink) -> Result<()> {
    if source.fill_buf()?.starts_with(b"DDS ") {
        return Dds::open(source)?.read_rows(rows);
    }
    if source.fill_buf()?.starts_with(b"\x89PNG") {
        let mut decoder = png::Decoder::new(&mut source);
        decoder.set_transformations(png::Transformations::ALPHA | png::Transformations::STRIP_16);
        let mut reader = decoder.read_info()?;
        if !reader.info().interlaced && reader.output_color_type().0 == png::ColorType::Rgba {
            for y in 0..reader.info().height as usize {
                let row = reader.next_row()?.ok_or("the file is cut short")?;
                rows.add(0, y, row.data().as_chunks().0, true);
            }
            return Ok(());
        }
        source.rewind()?;
    }
    add_rows(&decode(source)?, rows);
    Ok(())
}

pub(crate) fn add_rows(image: &RgbaImage, rows: &mut impl RowSink) {
    for (y, row) in image.as_chunks().0.chunks(image.width() as usize).enumerate() {
        rows.add(0, y, row, true);
    }
}

/// Whether it is a DXT1, DXT3 or DXT5 with all its levels, which WebGL takes as it is.
pub(crate) fn is_s3tc_with_mipmaps(source: impl SeekableRead) -> bool {
    use dds::Format::{BC1_UNORM, BC2_UNORM, BC3_UNORM};

    let Ok(Dds { decoder, levels }) = Dds::open(source) else { return false };
    let (header, dds::Size { width, height }) = (decoder.header(), decoder.main_size());
    let four_cc = match header.dx9().map(|header| &header.pixel_format) {
        Some(dds::header::Dx9PixelFormat::FourCC(code)) => code.0.to_le_bytes(),
        _ => return false,
    };
    matches!(decoder.format(), BC1_UNORM | BC2_UNORM | BC3_UNORM)
        && four_cc.starts_with(b"DXT")
        && decoder.layout().texture().is_some()
        && [width, height].iter().all(|side| side.is_power_of_two() && *side >= 4)
        && levels > width.max(height).ilog2() as usize
}

fn checked(size: UVec2) -> Result<UVec2> {
    match size.min_element() >= 1 && size.max_element() <= LARGEST_SIDE {
        true => Ok(size),
        false => Err(format!("a side must have 1 to {LARGEST_SIDE} pixels").into()),
    }
}

fn image_reader<R: SeekableRead>(source: R) -> Result<ImageReader<R>> {
    let mut reader = ImageReader::new(source).with_guessed_format()?;
    let mut limits = Limits::default();
    (limits.max_image_width, limits.max_image_height) = (Some(LARGEST_SIDE), Some(LARGEST_SIDE));
    limits.max_alloc = Some(5 * u64::from(LARGEST_SIDE).pow(2));
    reader.limits(limits);
    Ok(reader)
}

fn view(pixels: &mut [u8], size: dds::Size) -> Result<dds::ImageViewMut<'_>> {
    Ok(dds::ImageViewMut::new(pixels, size, dds::ColorFormat::RGBA_U8).ok_or("it has no pixels")?)
}

struct Dds<R> {
    decoder: dds::Decoder<R>,
    /// How many of its levels are whole in the file.
    levels: usize,
}

impl<R: SeekableRead> Dds<R> {
    fn open(mut source: R) -> Result<Self> {
        let length = source.seek(SeekFrom::End(0))?;
        source.rewind()?;
        let decoder = dds::Decoder::new(source)?;
        let size = decoder.main_size();
        let layout = decoder.layout();
        checked(UVec2::new(size.width, size.height))?;
        let room = length.saturating_sub(4 + decoder.header().byte_len() as u64);
        let levels = match layout.texture() {
            Some(texture) => {
                use dds::DataRegion;
                texture.iter_mips().take_while(|level| level.data_end() <= room).count()
            }
            None => {
                usize::from(decoder.surface_info().is_some_and(|first| first.data_len() <= room))
            }
        };
        if levels == 0 {
            return Err("the file is cut short".into());
        }
        Ok(Self { decoder, levels })
    }

    fn read_rows(mut self, rows: &mut impl RowSink) -> Result<()> {
        let mut strip = Vec::new();
        for level in 0..self.levels {
            let size = self.decoder.surface_info().ok_or("the file is cut short")?.size();
            let is_last = level + 1 == self.levels;
            for top in (0..size.height).step_by(STRIP as usize) {
                let height = STRIP.min(size.height - top);
                if !rows.wants(level, top as usize..(top + height) as usize, is_last) {
                    continue;
                }
                strip.resize((size.width * height) as usize, [0; 4]);
                let pixels = view(strip.as_flattened_mut(), dds::Size::new(size.width, height))?;
                self.decoder.read_surface_rect(pixels, dds::Offset::new(0, top))?;
                self.decoder.rewind_to_previous_surface()?;
                for (y, row) in (top as usize..).zip(strip.chunks(size.width as usize)) {
                    rows.add(level, y, row, is_last);
                }
            }
            self.decoder.skip_surface()?;
        }
        Ok(())
    }
}
