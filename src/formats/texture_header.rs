//! What the first bytes of a texture say of it, and whether the rest is there.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;

/// The bytes of a DDS file before its pixels.
const DDS_HEADER: usize = 128;

/// In pixels, each way.
pub(crate) const LARGEST_SIDE: u32 = 16_384;

/// In pixels. There is none if the file is no picture, or too large a one.
pub(crate) fn picture_size(path: &Path) -> Option<glam::UVec2> {
    crate::base::file::size(path).ok()?;
    let size = imagesize::size(path).ok()?;
    let side =
        |pixels: usize| u32::try_from(pixels).ok().filter(|side| (1..=LARGEST_SIDE).contains(side));
    Some(glam::uvec2(side(size.width)?, side(size.height)?))
}

#[derive(Debug, Default)]
pub(crate) struct TextureHeader {
    /// The extension that suits its content, if that is a picture.
    pub(crate) format: Option<&'static str>,
    /// The bytes that it takes on the graphics card, with its mipmaps.
    pub(crate) memory: u64,
    /// It is a DDS with the extended header of DirectX 10.
    pub(crate) is_dx10: bool,
    pub(crate) is_cut_short: bool,
}

impl TextureHeader {
    /// A file that cannot be read has no format.
    pub(crate) fn read(path: &Path) -> Self {
        let read = || -> io::Result<Self> {
            let length = crate::base::file::size(path).map_err(io::Error::other)?;
            let mut head = Vec::new();
            let mut file = File::open(path)?;
            file.by_ref().take(DDS_HEADER as u64).read_to_end(&mut head)?;
            let word =
                |at: usize| head.get(at..).and_then(<[u8]>::first_chunk).copied().unwrap_or([0; 4]);
            let little = |at| u64::from(u32::from_le_bytes(word(at)));
            let unpacked =
                |width: u64, height: u64| width.saturating_mul(height).saturating_mul(16) / 3;
            Ok(match word(0) {
                [0x89, b'P', b'N', b'G'] => {
                    let [width, height] = [16, 20].map(|at| u32::from_be_bytes(word(at)).into());
                    let is_cut_short = !has_last_chunk(&mut file, length)?;
                    Self {
                        format: Some("png"),
                        memory: unpacked(width, height),
                        is_dx10: false,
                        is_cut_short,
                    }
                }
                [b'D', b'D', b'S', _] => {
                    let has_mipmaps = little(8) & 0x2_0000 != 0;
                    let levels = if has_mipmaps { little(28).clamp(1, 32) } else { 1 };
                    let pixels =
                        dds_pixels(&word(84), little(88), [little(16), little(12)], levels);
                    Self {
                        format: Some("dds"),
                        memory: pixels.unwrap_or(length),
                        is_dx10: word(84) == *b"DX10",
                        is_cut_short: length
                            < pixels.unwrap_or(0).saturating_add(DDS_HEADER as u64),
                    }
                }
                [b'B', b'M', ..] => {
                    let [width, height] =
                        [18, 22].map(|at| i32::from_le_bytes(word(at)).unsigned_abs().into());
                    // Writers disagree on whether the stated size counts a few bytes of padding.
                    let is_cut_short = length + 4 < little(2);
                    Self {
                        format: Some("bmp"),
                        memory: unpacked(width, height),
                        is_dx10: false,
                        is_cut_short,
                    }
                }
                [0xFF, 0xD8, ..] => Self { format: Some("jpeg"), ..Self::default() },
                _ => Self::default(),
            })
        };
        read().unwrap_or_default()
    }
}

/// The bytes of all mipmap levels, if the format is known.
fn dds_pixels(four_cc: &[u8; 4], bits_per_pixel: u64, size: [u64; 2], levels: u64) -> Option<u64> {
    let (block_side, block_bytes) = match four_cc {
        b"DXT1" | b"ATI1" | b"BC4U" | b"BC4S" => (4, 8),
        b"DXT2" | b"DXT3" | b"DXT4" | b"DXT5" | b"ATI2" | b"BC5U" | b"BC5S" => (4, 16),
        [0, 0, 0, 0] => (1, bits_per_pixel / 8),
        _ => return None,
    };
    let level_bytes = |level: u64| {
        let [columns, rows] = size.map(|side: u64| (side >> level).max(1).div_ceil(block_side));
        columns.saturating_mul(rows).saturating_mul(block_bytes)
    };
    Some((0..levels).map(level_bytes).fold(0, u64::saturating_add))
}

/// Whether a PNG's chunks lead to `IEND`. That is nearly always its last 12 bytes, but some editors
/// put data of their own after it.
fn has_last_chunk(file: &mut File, length: u64) -> io::Result<bool> {
    let mut chunk_at = |offset: u64| -> io::Result<(u64, bool)> {
        let mut header = [[0u8; 4]; 2];
        file.seek(SeekFrom::Start(offset))?;
        file.read_exact(header.as_flattened_mut())?;
        Ok((u32::from_be_bytes(header[0]).into(), header[1] == *b"IEND"))
    };
    if length >= 20 && chunk_at(length - 12)?.1 {
        return Ok(true);
    }
    let mut offset = 8;
    while offset + 12 <= length {
        match chunk_at(offset)? {
            (_, true) => return Ok(true),
            // A download that stopped may leave the rest of the file as zeros.
            (0, false) if chunk_at(offset + 4)?.0 == 0 => break,
            (content, false) => offset += 12 + content,
        }
    }
    Ok(false)
}
