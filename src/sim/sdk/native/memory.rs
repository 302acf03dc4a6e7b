//! The SDK's values as they lie in the memory and the registers of a compiled plugin.

use std::collections::HashMap;
use std::io;

use super::process::PluginProcess;
use super::wire::{self, Prototype};
use crate::base::text;
use crate::formats::sdk::{CType, SdkParameter, Signature};
use crate::sim::sdk::{LONGEST_ARRAY, SdkValue};

/// The room for a string that a plugin gives. The SDK promises 256 bytes.
const TEXT_ROOM: usize = 1024;
/// The SDK asks for 512 bytes for a path, and for 256 for any other string.
const PATH_ROOM: usize = 512;
const NAME_ROOM: usize = 256;

pub(super) struct PluginMemory {
    pub(super) process: PluginProcess,
    /// The addresses of the strings that the plugin has been given to keep.
    pub(super) kept: HashMap<String, u64>,
}

/// In bytes, which is also how it is aligned.
fn size_of(ty: &CType) -> usize {
    match ty {
        CType::Byte => 1,
        CType::Int | CType::Flag | CType::Float => 4,
        _ => 8,
    }
}

/// Each field with its offset.
fn laid_out(fields: &[SdkParameter]) -> impl Iterator<Item = (&SdkParameter, usize)> {
    let mut end: usize = 0;
    fields.iter().map(move |field| {
        let offset = end.next_multiple_of(size_of(&field.ty));
        end = offset + size_of(&field.ty);
        (field, offset)
    })
}

pub(super) fn from_word(ty: &CType, word: u64) -> SdkValue {
    match ty {
        CType::Byte => f64::from(word as u8).into(),
        CType::Int | CType::Flag => f64::from(word as i32).into(),
        CType::Float => f64::from(f32::from_bits(word as u32)).into(),
        CType::Double => f64::from_bits(word).into(),
        _ => SdkValue::Word(word),
    }
}

fn to_word(ty: &CType, value: &SdkValue) -> u64 {
    match ty {
        CType::Byte | CType::Int | CType::Flag => value.int() as u64,
        CType::Float => (value.number() as f32).to_bits().into(),
        CType::Double => value.number().to_bits(),
        _ => value.word(),
    }
}

fn from_bytes(ty: &CType, bytes: &[u8]) -> SdkValue {
    let little_endian = bytes.iter().take(size_of(ty)).rev();
    from_word(ty, little_endian.fold(0, |word, &byte| word << 8 | u64::from(byte)))
}

fn array_from_bytes(element: &CType, bytes: &[u8]) -> SdkValue {
    SdkValue::List(bytes.chunks(size_of(element)).map(|bytes| from_bytes(element, bytes)).collect())
}

fn to_bytes(ty: &CType, values: &[SdkValue]) -> Vec<u8> {
    values
        .iter()
        .flat_map(|value| to_word(ty, value).to_le_bytes().into_iter().take(size_of(ty)))
        .collect()
}

impl PluginMemory {
    pub(super) fn ask(&mut self, parts: &[&[u8]]) -> io::Result<Vec<u8>> {
        self.process.send(parts)?;
        self.process.receive()?.into_iter().nth(1).ok_or(io::ErrorKind::InvalidData.into())
    }

    pub(super) fn ask_address(&mut self, order: &[u8], bytes: &[u8]) -> io::Result<u64> {
        Ok(from_bytes(&CType::Handle, &self.ask(&[order, bytes])?).word())
    }

    pub(super) fn bytes_of_text(&mut self, address: u64) -> io::Result<Vec<u8>> {
        if address == 0 { Ok(Vec::new()) } else { self.ask(&[b"text", &address.to_le_bytes()]) }
    }

    fn read(&mut self, address: u64, length: usize) -> io::Result<Vec<u8>> {
        if address == 0 || length == 0 {
            return Ok(Vec::new());
        }
        self.ask(&[b"read", &wire::to_bytes(&[address, length as u64])])
    }

    /// NULL is how a plugin says that it does not want an output.
    pub(super) fn write(&mut self, address: u64, bytes: &[u8]) -> io::Result<()> {
        if address == 0 {
            Ok(())
        } else {
            self.process.send(&[b"write", &address.to_le_bytes(), bytes])
        }
    }

    /// An argument of a function of the SDK. An output is only its address. `length` is that of an array.
    pub(super) fn argument(
        &mut self,
        parameter: &SdkParameter,
        word: u64,
        length: usize,
    ) -> io::Result<SdkValue> {
        Ok(match &parameter.ty {
            _ if parameter.is_output => SdkValue::Word(word),
            CType::Text => SdkValue::Text(text::decode(&self.bytes_of_text(word)?).into()),
            CType::Array(element, _) => {
                array_from_bytes(element, &self.read(word, length * size_of(element))?)
            }
            CType::Struct(fields) => {
                let size =
                    laid_out(fields).last().map_or(0, |(last, offset)| offset + size_of(&last.ty));
                let bytes = self.read(word, size)?;
                let field = |(field, offset): (&SdkParameter, _)| {
                    from_bytes(&field.ty, bytes.get(offset..).unwrap_or_default())
                };
                SdkValue::List(laid_out(fields).map(field).collect())
            }
            CType::Texts => {
                let mut texts = Vec::new();
                while word != 0 && texts.len() < LONGEST_ARRAY {
                    let entry = self.read(word.wrapping_add(8 * texts.len() as u64), 8)?;
                    let address @ 1.. = from_bytes(&CType::Handle, &entry).word() else { break };
                    texts.push(SdkValue::Text(text::decode(&self.bytes_of_text(address)?).into()));
                }
                SdkValue::List(texts)
            }
            ty => from_word(ty, word),
        })
    }

    /// A result, or a field of a struct. A string is a pointer to one that stays.
    pub(super) fn word_of(&mut self, ty: &CType, value: &SdkValue) -> io::Result<u64> {
        let (CType::Text, text) = (ty, value.text()) else { return Ok(to_word(ty, value)) };
        if let Some(&address) = self.kept.get(text) {
            return Ok(address);
        }
        let address = self.ask_address(b"keep", &[text.as_bytes(), &[0]].concat())?;
        self.kept.insert(text.into(), address);
        Ok(address)
    }

    pub(super) fn write_output(
        &mut self,
        parameter: &SdkParameter,
        address: u64,
        value: &SdkValue,
    ) -> io::Result<()> {
        match &parameter.ty {
            CType::Text => {
                let room = if parameter.name.ends_with("Path") { PATH_ROOM } else { NAME_ROOM };
                let text = value.text().as_bytes();
                self.write(address, &[&text[..text.len().min(room - 1)], &[0]].concat())
            }
            CType::Array(element, _) => self.write(address, &to_bytes(element, value.list())),
            CType::Struct(fields) if address != 0 => {
                for ((field, offset), value) in laid_out(fields).zip(value.list()) {
                    let word = self.word_of(&field.ty, value)?.to_le_bytes();
                    if field.name != "structSize" {
                        self.write(
                            address.wrapping_add(offset as u64),
                            &word[..size_of(&field.ty)],
                        )?;
                    }
                }
                Ok(())
            }
            ty => self.write(address, &to_bytes(ty, std::slice::from_ref(value))),
        }
    }
}

/// A callback's arguments as the process takes them. Strings and arrays lie in one buffer, which comes back.
pub(super) struct PackedCall {
    pub(super) words: Vec<u8>,
    pub(super) buffer: Vec<u8>,
    /// Where each output lies in that.
    outputs: Vec<std::ops::Range<usize>>,
}

impl PackedCall {
    pub(super) fn new(address: u64, signature: &Signature, arguments: &[SdkValue]) -> Self {
        let types = Vec::from_iter(
            signature.parameters.iter().chain(&signature.result).map(|parameter| &parameter.ty),
        );
        let prototype = match (&types[..], signature.result.is_some()) {
            ([CType::Float, ..], _) => Prototype::FlightLoop,
            ([_, CType::Float], true) => Prototype::GetFloat,
            ([_, CType::Double], true) => Prototype::GetDouble,
            ([_, CType::Float], false) => Prototype::SetFloat,
            ([_, CType::Double], false) => Prototype::SetDouble,
            _ => Prototype::Words,
        };
        let mut words = vec![address, prototype as u64, 0];
        let mut buffer = Vec::new();
        let mut outputs = Vec::new();
        for (place, (parameter, value)) in signature.parameters.iter().zip(arguments).enumerate() {
            let bytes = match (&parameter.ty, value) {
                (CType::Text, _) if parameter.is_output => vec![0; TEXT_ROOM],
                (CType::Text, _) => [value.text().as_bytes(), &[0]].concat(),
                (CType::Array(element, _), SdkValue::List(values)) => to_bytes(element, values),
                (ty, _) => {
                    words.push(to_word(ty, value));
                    continue;
                }
            };
            words[2] |= 1 << place;
            words.push(buffer.len() as u64);
            outputs.extend(parameter.is_output.then_some(buffer.len()..buffer.len() + bytes.len()));
            buffer.extend(bytes);
        }
        Self { words: wire::to_bytes(&words), buffer, outputs }
    }

    /// The result, and then the outputs.
    pub(super) fn unpack(
        &self,
        signature: &Signature,
        result: &[u8],
        buffer: &[u8],
    ) -> Vec<SdkValue> {
        let mut values = Vec::from_iter(
            signature.result.iter().map(|parameter| from_bytes(&parameter.ty, result)),
        );
        for (parameter, range) in signature.outputs().zip(&self.outputs) {
            let bytes = buffer.get(range.clone()).unwrap_or_default();
            values.push(match &parameter.ty {
                CType::Array(element, _) => array_from_bytes(element, bytes),
                _ => SdkValue::Text(
                    text::decode(bytes.split(|&byte| byte == 0).next().unwrap_or_default()).into(),
                ),
            });
        }
        values
    }
}
