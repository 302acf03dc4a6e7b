//! As much of materials as a preview needs: a colour and a picture.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use glam::Affine2;
use gltf::json::Root;
use gltf::json::material::AlphaMode;
use gltf::json::mesh::Semantic;
use gltf::json::texture::{Info, WrappingMode};
use gltf::json::validation::Checked::Valid;

use super::data::{Data, UriTarget, resolve};

#[derive(Debug, Clone)]
pub(crate) struct GltfMaterial {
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

/// Its factor and its texture. The diffuse colour of a specular-glossiness material stands for them.
fn base_color(material: &gltf::json::Material) -> ([f32; 4], Option<&Info>) {
    let metallic = &material.pbr_metallic_roughness;
    match material
        .extensions
        .as_ref()
        .and_then(|extensions| extensions.pbr_specular_glossiness.as_ref())
    {
        Some(glossy) if metallic.base_color_texture.is_none() => {
            (glossy.diffuse_factor.0, glossy.diffuse_texture.as_ref())
        }
        _ => (metallic.base_color_factor.0, metallic.base_color_texture.as_ref()),
    }
}

/// The set of UVs that a material's base colour texture uses, and how it transforms them.
pub(super) fn uv_mapping(material: Option<&gltf::json::Material>) -> (u32, Affine2) {
    let Some(info) = material.and_then(|material| base_color(material).1) else {
        return (0, Affine2::IDENTITY);
    };
    let Some(transform) =
        info.extensions.as_ref().and_then(|extensions| extensions.texture_transform.as_ref())
    else {
        return (info.tex_coord, Affine2::IDENTITY);
    };
    // V runs downward, so the extension's counter-clockwise angle is a negative one.
    let scale = transform.scale.0.into();
    let offset = transform.offset.0.into();
    (
        transform.tex_coord.unwrap_or(info.tex_coord),
        Affine2::from_scale_angle_translation(scale, -transform.rotation.0, offset),
    )
}

/// What of the model's looks is not shown or exported, each as the start of a sentence.
pub(super) fn simplifications(root: &Root) -> Vec<&'static str> {
    let mut primitives = root.meshes.iter().flat_map(|mesh| &mesh.primitives);
    let has_colors =
        primitives.any(|primitive| primitive.attributes.contains_key(&Valid(Semantic::Colors(0))));
    let infos = root.materials.iter().filter_map(|material| base_color(material).1);
    let textures: Vec<_> = infos.filter_map(|info| root.textures.get(info.index.value())).collect();
    let mut samplers =
        textures.iter().filter_map(|texture| root.samplers.get(texture.sampler?.value()));
    let is_clamped = samplers
        .any(|sampler| [sampler.wrap_s, sampler.wrap_t] != [Valid(WrappingMode::Repeat); 2]);
    let lacks_image = textures.iter().any(|texture| texture.source.value() >= root.images.len());
    let all = [
        (has_colors, "Vertex colours, of which each mesh keeps the mean"),
        (is_clamped, "The clamping or mirroring of textures, which repeat instead"),
        (lacks_image, "Textures that are only in WebP or KTX; export them as PNG or JPEG"),
    ];
    all.into_iter().filter_map(|(is_so, text)| is_so.then_some(text)).collect()
}

pub(super) fn materials(root: &Root) -> Vec<GltfMaterial> {
    let materials = root.materials.iter().map(|material| {
        let (color, texture) = base_color(material);
        let texture = texture.and_then(|info| root.textures.get(info.index.value()));
        GltfMaterial {
            color,
            image: texture
                .map(|texture| texture.source.value())
                .filter(|&image| image < root.images.len()),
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
    let mut copies = std::collections::HashMap::new();
    let mut room = data.size;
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
            UriTarget::Bytes(bytes) => Image::Bytes(bytes.into()),
            UriTarget::File(path) => Image::File(path),
        }),
        _ => Image::Broken,
    });
    images.collect()
}
