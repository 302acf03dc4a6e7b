//! A glTF file as a modeller sees it: nodes with their `extras`, and the keys of each animation.

use std::path::Path;

use gltf::json::Extras;
use serde_json::Value;

use super::data::Data;
use super::lookup::{LARGEST_FILE, within};
use super::{Image, SurfaceLook, animation, document, material, mesh, node};
use crate::Error;
use crate::base::file;
use crate::skeleton::{Channel, Mesh, Skeleton};

pub(crate) struct Tree {
    pub(crate) skeleton: Skeleton,
    /// Of each node.
    pub(crate) extras: Vec<Value>,
    pub(crate) meshes: Vec<Mesh>,
    /// Of each material.
    pub(crate) looks: Vec<SurfaceLook>,
    pub(crate) animations: Vec<GltfAnimation>,
    pub(crate) extensions: Vec<String>,
}

pub(crate) struct GltfAnimation {
    pub(crate) name: String,
    pub(crate) extras: Value,
    pub(crate) channels: Vec<Channel>,
}

fn value(extras: &Extras) -> Value {
    extras.as_ref().and_then(|raw| serde_json::from_str(raw.get()).ok()).unwrap_or_default()
}

fn checksum(image: &Image) -> u32 {
    match image {
        Image::Bytes(bytes) => crc32fast::hash(bytes),
        Image::File(path) => crc32fast::hash(&file::read(path).unwrap_or_default()),
        Image::Broken => 0,
    }
}

impl Tree {
    /// Reads the rest only if `is_wanted` accepts the nodes' `extras`.
    pub(crate) fn open(
        path: &Path,
        is_wanted: impl Fn(&[Value]) -> bool,
    ) -> Result<Option<Self>, Error> {
        let bytes = file::read_up_to(path, LARGEST_FILE)?;
        let read = || {
            let (root, chunk) = document::parse(&bytes)?;
            let extras: Vec<_> = root.nodes.iter().map(|node| value(&node.extras)).collect();
            if !root.skins.is_empty() || !is_wanted(&extras) {
                return Ok(None);
            }
            let mut data = Data::new(&root, chunk, path)?;
            let skeleton = node::skeleton(&root)?;
            let mut animations = Vec::new();
            for (index, json) in root.animations.iter().enumerate() {
                let channels = animation::channels(&mut data, json, &skeleton)
                    .map_err(within("animation", index))?;
                if let Some(flaw) = channels.iter().find_map(Channel::flaw) {
                    return Err(Error::invalid(format!("animation {index}: a channel {flaw}")));
                }
                let name = json.name.clone().unwrap_or_default();
                animations.push(GltfAnimation { name, extras: value(&json.extras), channels });
            }
            let meshes = mesh::meshes(&mut data, &skeleton)?.0;
            let checksums = Vec::from_iter(material::images(&data, path).iter().map(checksum));
            let looks =
                root.materials.iter().map(|material| SurfaceLook::of(material, &root, &checksums));
            let looks = looks.collect();
            let extensions = root.extensions_used.clone();
            Ok(Some(Self { skeleton, extras, meshes, looks, animations, extensions }))
        };
        read().map_err(|error: Error| error.in_file(path))
    }
}
