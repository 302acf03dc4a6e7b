//! A glTF file as it is being put together.

use std::collections::HashMap;
use std::io::Write;

use indexmap::IndexMap;
use serde_json::{Value, json};

use crate::Error;

#[derive(Default)]
pub(super) struct Document {
    /// The top-level arrays, by name. Items are kept as text, which takes a tenth of the memory.
    lists: IndexMap<&'static str, Vec<String>>,
    /// The children of each node, and under `None` the top of the scene.
    children: HashMap<Option<usize>, Vec<usize>>,
    buffer: Vec<u8>,
}

/// What a buffer view is bound as.
#[derive(Clone, Copy)]
pub(super) enum Target {
    Vertices = 34962,
    Indices = 34963,
}

/// The type of an accessor's elements, by how many numbers they have.
fn shape(width: usize) -> String {
    match width {
        1 => "SCALAR".into(),
        16 => "MAT4".into(),
        _ => format!("VEC{width}"),
    }
}

impl Document {
    /// Returns its index. Members that are null are left out.
    pub(super) fn add(&mut self, list: &'static str, mut item: Value) -> usize {
        prune(&mut item);
        let list = self.lists.entry(list).or_default();
        list.push(item.to_string());
        list.len() - 1
    }

    pub(super) fn count(&self, list: &str) -> usize {
        self.lists.get(list).map_or(0, Vec::len)
    }

    /// Adds a node below another, or else at the top of the scene.
    pub(super) fn node(&mut self, parent: Option<usize>, node: Value) -> usize {
        let index = self.add("nodes", node);
        self.adopt(parent, index);
        index
    }

    pub(super) fn adopt(&mut self, parent: Option<usize>, child: usize) {
        self.children.entry(parent).or_default().push(child);
    }

    pub(super) fn view(
        &mut self,
        bytes: impl IntoIterator<Item = u8>,
        target: Option<Target>,
    ) -> usize {
        let start = self.buffer.len();
        self.buffer.extend(bytes);
        let view = json!({ "buffer": 0, "byteOffset": start, "byteLength": self.buffer.len() - start, "target": target.map(|it| it as u32) });
        self.buffer.resize(self.buffer.len().next_multiple_of(4), 0);
        self.add("bufferViews", view)
    }

    /// An accessor of `width` numbers an element, with its least and greatest.
    pub(super) fn floats(
        &mut self,
        numbers: &[f32],
        width: usize,
        target: Option<Target>,
    ) -> usize {
        let extreme = |pick: fn(f32, f32) -> f32| {
            (0..width)
                .map(|it| numbers.iter().copied().skip(it).step_by(width).reduce(pick))
                .collect::<Vec<_>>()
        };
        let view = self.view(numbers.iter().flat_map(|it| it.to_le_bytes()), target);
        let (count, min, max) = (numbers.len() / width, extreme(f32::min), extreme(f32::max));
        self.add("accessors", json!({ "bufferView": view, "componentType": 5126, "type": shape(width), "count": count, "min": min, "max": max }))
    }

    pub(super) fn indices(&mut self, indices: &[u32]) -> usize {
        let view = self.view(indices.iter().flat_map(|it| it.to_le_bytes()), Some(Target::Indices));
        self.add("accessors", json!({ "bufferView": view, "componentType": 5125, "type": "SCALAR", "count": indices.len() }))
    }

    pub(super) fn joints(&mut self, joints: &[u16]) -> usize {
        let view = self.view(joints.iter().flat_map(|it| it.to_le_bytes()), Some(Target::Vertices));
        self.add("accessors", json!({ "bufferView": view, "componentType": 5123, "type": "VEC4", "count": joints.len() / 4 }))
    }

    pub(super) fn write(mut self, out: impl Write) -> Result<(), Error> {
        if !self.buffer.is_empty() {
            self.add("buffers", json!({ "byteLength": self.buffer.len() }));
        }
        for (parent, children) in std::mem::take(&mut self.children) {
            match parent {
                Some(parent) => self.lists["nodes"][parent]
                    .insert_str(1, &format!(r#""children":{},"#, json!(children))),
                None => _ = self.add("scenes", json!({ "nodes": children })),
            }
        }
        let mut json = br#"{"asset":{"version":"2.0","generator":"objanim"},"scene":0"#.to_vec();
        for (name, list) in self.lists {
            write!(json, r#","{name}":[{}]"#, list.join(","))?;
        }
        json.push(b'}');
        let length = u32::try_from(json.len() + self.buffer.len() + 32)
            .map_err(|_| Error::invalid("a GLB cannot hold 4 GB"))?;
        let header = gltf::binary::Header { magic: *b"glTF", version: 2, length };
        let glb = gltf::Glb {
            header,
            json: json.into(),
            bin: (!self.buffer.is_empty()).then(|| self.buffer.into()),
        };
        Ok(glb.to_writer(out).map_err(std::io::Error::other)?)
    }
}

fn prune(value: &mut Value) {
    match value {
        Value::Object(members) => members.retain(|_, it| {
            prune(it);
            !it.is_null()
        }),
        Value::Array(items) => items.iter_mut().for_each(prune),
        _ => {}
    }
}
