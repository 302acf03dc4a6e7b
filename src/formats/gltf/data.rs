//! Buffers, and the numbers that accessors pick from them.

use std::borrow::Cow;
use std::collections::HashMap;
use std::path::{Path, PathBuf};

use base64::Engine;
use gltf::json::accessor::{Accessor, ComponentType, GenericComponentType, IndexComponentType};
use gltf::json::buffer::View;
use gltf::json::validation::Checked::Valid;
use gltf::json::{Index, Root};

use super::{LARGEST_FILE, item, within};
use crate::Error;
use crate::base::{file, text};

/// How many numbers a file may give beyond sixteen for each byte of its buffers. Accessors can be
/// read many times over or have no bytes at all, so their counts alone prove nothing.
const SPARE_NUMBERS: usize = 1 << 25;

pub(super) struct Data<'a> {
    pub(super) root: &'a Root,
    /// Each file once, however many buffers name it.
    contents: Vec<Cow<'a, [u8]>>,
    /// Each buffer's place among those.
    buffers: Vec<usize>,
    /// Of all the contents, in bytes.
    pub(super) size: usize,
    pub(super) paths: Vec<PathBuf>,
    room: usize,
}

/// What a URI leads to.
pub(super) enum UriTarget {
    Bytes(Vec<u8>),
    File(PathBuf),
}

/// `model` is the file that holds the URI.
pub(super) fn resolve(uri: &str, model: &Path) -> Result<UriTarget, Error> {
    if let Some(data) = uri.strip_prefix("data:") {
        let digits = data.split_once(";base64,").map(|halves| halves.1.trim_end_matches('='));
        let bytes = digits.and_then(|digits| {
            base64::engine::general_purpose::STANDARD_NO_PAD.decode(digits).ok()
        });
        return bytes
            .map(UriTarget::Bytes)
            .ok_or_else(|| Error::invalid("its data URI is not valid base64"));
    }
    let name = percent_encoding::percent_decode_str(uri).decode_utf8_lossy().replace('\\', "/");
    if name.starts_with('/') || name.contains(':') {
        return Err(Error::invalid(format!(
            "{} is not a path from the model's folder",
            text::quote(uri)
        )));
    }
    Ok(UriTarget::File(model.with_file_name("").join(name)))
}

impl<'a> Data<'a> {
    pub(super) fn new(
        root: &'a Root,
        mut chunk: Option<Cow<'a, [u8]>>,
        model: &Path,
    ) -> Result<Self, Error> {
        let mut paths = vec![model.to_owned()];
        let mut contents = Vec::new();
        let mut known = HashMap::new();
        let mut load = |uri: Option<&str>| {
            contents.push(match uri.map(|uri| resolve(uri, model)).transpose()? {
                None => chunk.take().unwrap_or_default(),
                Some(UriTarget::Bytes(bytes)) => bytes.into(),
                Some(UriTarget::File(path)) => {
                    let real = path.canonicalize().unwrap_or(path.clone());
                    let place = *known.entry(real).or_insert(contents.len());
                    if place < contents.len() {
                        return Ok(place);
                    }
                    let bytes = file::read_up_to(&path, LARGEST_FILE)
                        .map_err(|error| Error::invalid(error.to_string()))?;
                    paths.push(path);
                    bytes.into()
                }
            });
            Ok(contents.len() - 1)
        };
        let buffers = root.buffers.iter().enumerate();
        let buffers = buffers
            .map(|(index, buffer)| load(buffer.uri.as_deref()).map_err(within("buffer", index)));
        let buffers = buffers.collect::<Result<_, Error>>()?;
        let size = contents.iter().map(|bytes| bytes.len()).sum::<usize>();
        Ok(Self {
            root,
            contents,
            buffers,
            size,
            paths,
            room: size.saturating_mul(16).saturating_add(SPARE_NUMBERS),
        })
    }

    /// The bytes of a view, and its stride if it has one.
    pub(super) fn view(&self, index: Index<View>) -> Result<(&[u8], Option<usize>), Error> {
        let view = item(&self.root.buffer_views, index, "buffer view")?;
        let buffer = self.buffers.get(view.buffer.value()).map(|&content| &self.contents[content]);
        let start = view.byte_offset.map_or(0, |offset| offset.0) as usize;
        let bytes =
            buffer.and_then(|buffer| buffer.get(start..)?.get(..view.byte_length.0 as usize));
        let bytes = bytes.ok_or_else(|| {
            Error::invalid(format!("buffer view {index} lies outside its buffer"))
        })?;
        Ok((bytes, view.byte_stride.map(|stride| stride.0).filter(|&stride| stride > 0)))
    }

    /// Counts so many numbers against what the file may give.
    pub(super) fn spend(&mut self, numbers: usize) -> Result<(), Error> {
        let room = self.room.checked_sub(numbers);
        self.room =
            room.ok_or_else(|| Error::invalid("it asks for far more numbers than the file holds"))?;
        Ok(())
    }

    /// All the numbers of an accessor that has `width` in each element.
    pub(super) fn floats(
        &mut self,
        index: Index<Accessor>,
        width: usize,
    ) -> Result<Vec<f32>, Error> {
        let numbers = self.read(index, width, |number| number as f32)?;
        let is_finite = numbers.iter().all(|number| number.is_finite());
        is_finite.then_some(numbers).ok_or_else(|| {
            Error::invalid(format!("accessor {index} holds a number that is not finite"))
        })
    }

    pub(super) fn vectors<const N: usize, T: From<[f32; N]>>(
        &mut self,
        index: Index<Accessor>,
    ) -> Result<Vec<T>, Error> {
        Ok(self.floats(index, N)?.as_chunks().0.iter().map(|&chunk| T::from(chunk)).collect())
    }

    pub(super) fn integers(
        &mut self,
        index: Index<Accessor>,
        width: usize,
    ) -> Result<Vec<u32>, Error> {
        self.read(index, width, |number| number as u32)
    }

    fn read<T: Copy + Default>(
        &mut self,
        index: Index<Accessor>,
        width: usize,
        convert: fn(f64) -> T,
    ) -> Result<Vec<T>, Error> {
        let accessor = item(&self.root.accessors, index, "accessor")?;
        self.decode(accessor, width, convert).map_err(within("accessor", index.value()))
    }

    fn decode<T: Copy + Default>(
        &mut self,
        accessor: &Accessor,
        width: usize,
        convert: fn(f64) -> T,
    ) -> Result<Vec<T>, Error> {
        let ty = match (accessor.component_type, accessor.type_) {
            (Valid(GenericComponentType(ty)), Valid(shape)) if shape.multiplicity() == width => ty,
            _ => {
                return Err(Error::invalid(format!(
                    "here it must have {} an element",
                    text::plural(width, "number")
                )));
            }
        };
        let count = accessor.count.0 as usize;
        self.spend(count.saturating_mul(width))?;
        let layout = AccessorLayout { ty, width, is_normalized: accessor.normalized };
        let mut numbers = vec![T::default(); count * width];
        if let Some(view) = accessor.buffer_view {
            let found = layout.numbers(
                self.view(view)?,
                accessor.byte_offset.map_or(0, |offset| offset.0),
                count,
            )?;
            numbers.iter_mut().zip(found).for_each(|(number, found)| *number = convert(found));
        }
        let Some(sparse) = &accessor.sparse else { return Ok(numbers) };
        let places = &sparse.indices;
        let values = &sparse.values;
        let count = sparse.count.0 as usize;
        let Valid(IndexComponentType(ty)) = places.component_type else {
            return Err(Error::invalid("its sparse indices have no valid type"));
        };
        self.spend(count.saturating_mul(width))?;
        let mut values =
            layout.numbers(self.view(values.buffer_view)?, values.byte_offset.0, count)?;
        let layout = AccessorLayout { ty, width: 1, is_normalized: false };
        for place in layout.numbers(self.view(places.buffer_view)?, places.byte_offset.0, count)? {
            let element = numbers.chunks_mut(width).nth(place as usize);
            let element =
                element.ok_or_else(|| Error::invalid("a sparse index is past its end"))?;
            element
                .iter_mut()
                .zip(&mut values)
                .for_each(|(number, value)| *number = convert(value));
        }
        Ok(numbers)
    }
}

#[derive(Clone, Copy)]
struct AccessorLayout {
    ty: ComponentType,
    width: usize,
    is_normalized: bool,
}

impl AccessorLayout {
    fn numbers(
        self,
        (bytes, stride): (&[u8], Option<usize>),
        offset: u64,
        count: usize,
    ) -> Result<impl Iterator<Item = f64>, Error> {
        let size = self.ty.size() * self.width;
        let stride = stride.unwrap_or(size);
        let length =
            count.checked_sub(1).map_or(0, |last| last.saturating_mul(stride).saturating_add(size));
        let bytes = bytes.get(offset as usize..).and_then(|rest| rest.get(..length));
        let bytes =
            bytes.ok_or_else(|| Error::invalid("it runs past the end of its buffer view"))?;
        let elements = (0..count).map(move |element| &bytes[element * stride..][..size]);
        Ok(elements
            .flat_map(move |element| element.chunks(self.ty.size()))
            .map(move |bytes| self.number(bytes)))
    }

    fn number(self, bytes: &[u8]) -> f64 {
        let bits = bytes.iter().rfold(0, |bits, &byte| bits << 8 | u32::from(byte));
        let (value, most): (f64, f64) = match self.ty {
            ComponentType::I8 => ((bits as i8).into(), 127.0),
            ComponentType::U8 => (bits.into(), 255.0),
            ComponentType::I16 => ((bits as i16).into(), 32_767.0),
            ComponentType::U16 => (bits.into(), 65_535.0),
            ComponentType::U32 => return bits.into(),
            ComponentType::F32 => return f32::from_bits(bits).into(),
        };
        if self.is_normalized { (value / most).max(-1.0) } else { value }
    }
}
