//! As much of materials as a preview needs: a colour and a picture.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use gltf::json::Root;
use gltf::json::material::AlphaMode;
use gltf::json::validation::Checked::Valid;

use super::data::{Data, Source, resolve};

#[derive(Debug, Clone)]
pub(crate) struct Material {
    /// Linear red, green, blue and alpha.
    pub(crate) color: [f32; 4],
    /// A place among the model's images.
    pub(crate) image: Option<usize>,
    pub(crate) is_two_sided: bool,
    pub(crate) is_opaque: bool,
    /// The alpha below which it is not drawn, if it is not blended.
    pub(crate) cutoff: Option<f32>,
}

/// A picture as it is stored. It is decoded only by those who draw it.
#[derive(Debug, Clone)]
pub(crate) enum Image {
    Bytes(Arc<[u8]>),
    File(PathBuf),
    Broken,
}

pub(super) fn materials(root: &Root) -> Vec<Material> {
    let materials = root.materials.iter().map(|material| {
        let surface = &material.pbr_metallic_roughness;
        let texture =
            surface.base_color_texture.as_ref().and_then(|it| root.textures.get(it.index.value()));
        Material {
            color: surface.base_color_factor.0,
            image: texture.map(|it| it.source.value()).filter(|&it| it < root.images.len()),
            is_two_sided: material.double_sided,
            is_opaque: material.alpha_mode == Valid(AlphaMode::Opaque),
            cutoff: (material.alpha_mode == Valid(AlphaMode::Mask))
                .then(|| material.alpha_cutoff.unwrap_or_default().0),
        }
    });
    materials.collect()
}

pub(super) fn images(data: &Data<'_>, model: &Path) -> Vec<Image> {
    // Views may overlap, so the copies are held to the size of what they are copied from.
    let (mut copies, mut room) = (std::collections::HashMap::new(), data.size);
    let images = data.root.images.iter().map(|image| match (image.buffer_view, &image.uri) {
        (Some(view), _) => {
            let copy = || match data.view(view) {
                Ok((bytes, _)) if bytes.len() <= room => {
                    room -= bytes.len();
                    Image::Bytes(bytes.into())
                }
                _ => Image::Broken,
            };
            copies.entry(view.value()).or_insert_with(copy).clone()
        }
        (_, Some(uri)) => resolve(uri, model).map_or(Image::Broken, |source| match source {
            Source::Bytes(bytes) => Image::Bytes(bytes.into()),
            Source::File(path) => Image::File(path),
        }),
        _ => Image::Broken,
    });
    images.collect()
}
