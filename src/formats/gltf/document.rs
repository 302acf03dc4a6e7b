//! From a file's bytes to its JSON.
//!
//! The `gltf` crate gives the types. Its validation and its accessor readers panic on some broken
//! files, so the modules here check each index as they follow it.

use std::borrow::Cow;

use gltf::json::Root;
use serde_json::Value;

use crate::base::text;
use crate::{Error, ErrorKind};

/// Required extensions that start so change only how a model looks, or are understood.
const HARMLESS: [&str; 6] = [
    "KHR_materials_",
    "KHR_texture_",
    "EXT_texture_",
    "KHR_lights_",
    "EXT_lights_",
    "KHR_mesh_quantization",
];

type GlbChunk<'a> = Option<Cow<'a, [u8]>>;

/// The JSON, and a GLB's binary chunk.
pub(super) fn parse(bytes: &[u8]) -> Result<(Root, GlbChunk<'_>), Error> {
    let (json, chunk) =
        if bytes.starts_with(b"glTF") { split(bytes)? } else { (bytes.into(), None) };
    let json = text::decode(&json);
    if !json.trim_start().starts_with('{') {
        let is_pointer = json.starts_with("version https://git-lfs");
        return Err(Error::invalid(match is_pointer {
            true => "this is a Git LFS pointer, not the model; run `git lfs pull`",
            false if json.trim().is_empty() => "the file is empty",
            false => "this is neither glTF nor GLB",
        }));
    }
    let mut json: Value = serde_json::from_str(json.trim_end_matches('\0')).map_err(|error| {
        Error::invalid(format!("the JSON is broken: {error}")).at_line(error.line().max(1) as u32)
    })?;
    admit(&json)?;
    relax(&mut json);
    let root = serde_path_to_error::deserialize(json)
        .map_err(|error| Error::invalid(error.to_string()))?;
    Ok((root, chunk))
}

fn split(bytes: &[u8]) -> Result<(Cow<'_, [u8]>, GlbChunk<'_>), Error> {
    let length = bytes
        .get(8..)
        .and_then(<[u8]>::first_chunk)
        .map(|bytes| u32::from_le_bytes(*bytes) as usize);
    let whole = length.filter(|&length| length >= 20).and_then(|length| bytes.get(..length));
    let glb = gltf::Glb::from_slice(whole.ok_or_else(|| Error::invalid("the file is cut short"))?);
    glb.map(|glb| (glb.json, glb.bin))
        .map_err(|error| Error::invalid(format!("the GLB is broken: {error}")))
}

fn admit(json: &Value) -> Result<(), Error> {
    let unsupported = |message| Err(Error::new(ErrorKind::Unsupported, message));
    if let Some(version) =
        json["asset"]["version"].as_str().filter(|version| !version.starts_with('2'))
    {
        return unsupported(format!(
            "this is glTF {}; only version 2 is read",
            text::quote(version)
        ));
    }
    let mut required =
        json["extensionsRequired"].as_array().into_iter().flatten().filter_map(Value::as_str);
    match required.find(|name| !HARMLESS.iter().any(|harmless| name.starts_with(harmless))) {
        Some(name) => unsupported(format!(
            "it needs the extension {}, which is not supported; export without it",
            text::quote(name)
        )),
        None => Ok(()),
    }
}

/// Takes out or fills in what the specification allows and the crate's types do not.
fn relax(json: &mut Value) {
    fn list<'a>(value: &'a mut Value, key: &str) -> Option<&'a mut Vec<Value>> {
        value.get_mut(key)?.as_array_mut()
    }
    for animation in list(json, "animations").into_iter().flatten() {
        list(animation, "channels")
            .into_iter()
            .for_each(|channels| channels.retain(|channel| !channel["target"]["node"].is_null()));
    }
    for scene in list(json, "scenes").into_iter().flatten().filter_map(Value::as_object_mut) {
        scene.entry("nodes").or_insert(Value::Array(Vec::new()));
    }
}
