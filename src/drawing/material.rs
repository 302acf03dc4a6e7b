//! How a batch looks: as much of attributes and materials as a preview shows.

use std::path::Path;

use indexmap::IndexSet;
use serde::Serialize;

use super::Texture;
use crate::base::file;
use crate::base::finder::Finder;
use crate::formats::gltf::{Image, Model};
use crate::obj8::{Directive, Draw, Group, Statement};
use crate::scene::Member;
use crate::skeleton::Mesh;

#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub(crate) struct Material {
    /// A factor on the texture: sRGB, and alpha.
    pub(crate) color: [f32; 4],
    /// Places among the drawing's textures. Without one, or if it is missing, the surface is grey.
    pub(crate) texture: Option<usize>,
    pub(crate) lit: Option<usize>,
    /// The part of its textures that UVs span: its top left corner and its size, from 0 to 1.
    pub(crate) region: [[f32; 2]; 2],
    /// It is its colour alone, with no texture by design.
    pub(crate) is_plain: bool,
    pub(crate) alpha: Alpha,
    pub(crate) is_two_sided: bool,
    /// It lies on another surface, and must win over it.
    pub(crate) is_decal: bool,
    /// It is paint on an airport's ground: it covers what was draped before it, and hides nothing else.
    pub(crate) is_draped: bool,
    pub(crate) finish: Finish,
}

/// How a surface reflects light. Only the viewer shows this.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize)]
pub(crate) struct Finish {
    /// Red and green are the normal. Unless there is a gloss map, alpha is the gloss.
    normal_map: Option<usize>,
    /// With `has_metalness`, red is the metalness and green the gloss. Otherwise red is the gloss.
    gloss_map: Option<usize>,
    /// Without a gloss map, the metalness is the normal map's blue.
    has_metalness: bool,
    /// A factor on the gloss, from 0 to 1.
    shininess: f32,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Alpha {
    Blend,
    /// Drawn whole from this alpha up, and not at all below it.
    Cutoff(f32),
}

impl Default for Material {
    fn default() -> Self {
        Self {
            color: [1.0; 4],
            texture: None,
            lit: None,
            region: [[0.0; 2], [1.0; 2]],
            is_plain: true,
            alpha: Alpha::Cutoff(0.0),
            is_two_sided: false,
            is_decal: false,
            is_draped: false,
            finish: Finish::default(),
        }
    }
}

/// What an object's header says of all its draws.
pub(super) struct ObjectMaterials {
    day: Option<usize>,
    lit: Option<usize>,
    draped: Option<usize>,
    is_placed: bool,
    lacks_draped: bool,
    alpha: Alpha,
    finish: Finish,
}

fn cutoff(statement: Statement<'_>) -> Alpha {
    Alpha::Cutoff(
        statement.argument("cutoff").and_then(|cutoff| cutoff.value.number()).unwrap_or(0.5) as f32,
    )
}

impl ObjectMaterials {
    pub(super) fn new(member: &Member, finder: &Finder, textures: &mut IndexSet<Texture>) -> Self {
        let object = member.object();
        let folder = member.path().parent().unwrap_or(Path::new(""));
        let mut find = |written: &str| {
            if matches!(written, "" | "none") {
                return None;
            }
            let found = finder.texture(folder, written).map(|found| Texture::File(found.path));
            Some(
                textures
                    .insert_full(
                        found.unwrap_or_else(|| Texture::Missing(file::below(folder, written))),
                    )
                    .0,
            )
        };
        let [day, lit, draped, normal_map] = [
            Directive::Texture,
            Directive::TextureLit,
            Directive::TextureDraped,
            Directive::TextureNormal,
        ]
        .map(|directive| find(object.global(directive)?.text(0)));
        let specular = object.global(Directive::GlobalSpecular).map(|line| {
            line.argument("ratio").and_then(|ratio| ratio.value.number()).unwrap_or(1.0)
        });
        let mut finish = Finish {
            normal_map,
            gloss_map: None,
            has_metalness: object.global(Directive::NormalMetalness).is_some(),
            shininess: specular.unwrap_or(0.0).clamp(0.0, 1.0) as f32,
        };
        for line in object.globals().filter(|line| line.directive() == Directive::TextureMap) {
            match line.text(0) {
                "normal" => finish.normal_map = find(line.text(1)),
                usage @ ("gloss" | "material_gloss") => {
                    finish.gloss_map = find(line.text(1));
                    finish.has_metalness = usage == "material_gloss";
                }
                _ => {}
            }
        }
        Self {
            day,
            lit,
            draped,
            is_placed: member.is_placed(),
            lacks_draped: draped
                .is_some_and(|draped| matches!(textures[draped], Texture::Missing(_))),
            alpha: object.global(Directive::GlobalNoBlend).map_or(Alpha::Blend, cutoff),
            finish,
        }
    }

    pub(super) fn material(&self, draw: &Draw<'_>) -> Material {
        let get = |group| draw.attributes().get(group);
        let [r, g, b] = get(Group::Diffuse).map_or([1.0; 3], |diffuse| {
            diffuse.numbers(0).map(|channel| channel.clamp(0.0, 1.0) as f32)
        });
        let is_draped = get(Group::Draping).is_some();
        let no_blend =
            get(Group::Blending).filter(|blending| blending.directive() == Directive::NoBlend);
        let shininess = get(Group::Shininess)
            .map_or(self.finish.shininess, |line| line.number(0).clamp(0.0, 1.0) as f32);
        // Paint is mostly clear, so a grey square in its place must not hide the ground.
        let opacity = if is_draped && self.is_placed && self.lacks_draped { 0.2 } else { 1.0 };
        let material = Material {
            color: [r, g, b, opacity],
            texture: self.draped.filter(|_| is_draped).or(self.day),
            lit: self.lit.filter(|_| !is_draped),
            is_plain: false,
            alpha: no_blend.map_or(self.alpha, cutoff),
            is_two_sided: get(Group::Culling).is_some(),
            is_draped: is_draped && self.is_placed,
            is_decal: is_draped || get(Group::PolygonOffset).is_some(),
            finish: if is_draped { Finish::default() } else { Finish { shininess, ..self.finish } },
            ..Material::default()
        };
        // Dark glass stands for a screen of X-Plane's, and for the panel until the drawing is given that.
        let screen = Material {
            color: [0.1, 0.13, 0.16, 0.7],
            alpha: Alpha::Blend,
            texture: None,
            lit: None,
            is_plain: true,
            finish: Finish::default(),
            ..material
        };
        if get(Group::Panel).is_some_and(|line| line.directive() != Directive::CockpitLitOnly) {
            screen
        } else {
            material
        }
    }
}

impl Material {
    /// What marks a click spot in a picture.
    pub(crate) fn click_spot() -> Self {
        Self {
            color: [0.1, 0.6, 1.0, 0.45],
            alpha: Alpha::Blend,
            is_decal: true,
            ..Self::default()
        }
    }

    pub(super) fn of_mesh(mesh: &Mesh, model: &Model, textures: &mut IndexSet<Texture>) -> Self {
        let tinted = |color: [f32; 4]| {
            let color = glam::Vec4::from(color) * mesh.geometry.tint.unwrap_or(glam::Vec4::ONE);
            let linear = color.clamp(glam::Vec4::ZERO, glam::Vec4::ONE);
            linear.truncate().powf(1.0 / 2.2).extend(linear.w).to_array()
        };
        let Some(material) = mesh.geometry.material.map(|material| &model.materials[material])
        else {
            return Self {
                color: tinted([1.0; 4]),
                is_plain: mesh.geometry.tint.is_some(),
                ..Self::default()
            };
        };
        let texture = material.image.map(|index| {
            let label = || format!("{}, image {index}", model.paths[0].display());
            match &model.images[index] {
                Image::Bytes(bytes) => Texture::Embedded(label(), bytes.clone()),
                Image::File(path) => Texture::File(path.clone()),
                Image::Broken => Texture::Missing(label().into()),
            }
        });
        Self {
            color: tinted(material.color),
            is_plain: texture.is_none(),
            texture: texture.map(|texture| textures.insert_full(texture).0),
            alpha: material
                .cutoff
                .or(material.is_opaque.then_some(0.0))
                .map_or(Alpha::Blend, Alpha::Cutoff),
            is_two_sided: material.is_two_sided,
            ..Self::default()
        }
    }
}
