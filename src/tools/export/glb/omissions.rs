//! What a GLB cannot hold of a scene.

use indexmap::IndexSet;

use crate::base::text::{listed, plural};
use crate::obj8::{ArgumentKind, Directive, Draw, DrawKind, Group};
use crate::scene::Scene;

/// A sentence for each kind of thing that is lost or changed.
pub(super) fn omissions(scene: &Scene, distance: f64) -> Vec<String> {
    let count = |is_counted: fn(&Draw<'_>) -> bool| {
        scene.draws(Some(distance)).filter(|(_, draw, _)| is_counted(draw)).count()
    };
    let other_lods = scene.draws(None).count() - count(|_| true);
    let markers = count(|draw| !matches!(draw.kind(), DrawKind::Tris | DrawKind::Lines));
    let light_levels = count(|draw| draw.attributes().get(Group::LightLevel).is_some());
    let panels = count(|draw| draw.attributes().get(Group::Panel).is_some());
    let with_attributes =
        count(|draw| draw.attributes().iter().any(|line| line.directive() != Directive::NoCull));

    let mut omissions = Vec::new();
    let is_airport = scene.airport().is_some();
    for (count, noun, fate) in [
        (other_lods, "draw", "in other LODs; --distance picks"),
        (
            markers,
            "line",
            if is_airport {
                "of lights, emitters or markers"
            } else {
                "of lights, emitters or markers, kept as empty nodes"
            },
        ),
        (light_levels, "light level", "held at the rest value"),
        (panels, "panel texture", "shown as dark glass"),
        (
            with_attributes,
            "draw",
            if is_airport {
                "with attributes"
            } else {
                "whose attributes and manipulators are text in `extras`"
            },
        ),
    ] {
        if count > 0 {
            omissions.push(format!("{} {fate}", plural(count, noun)));
        }
    }

    let mut keywords = IndexSet::new();
    for line in scene.files().flat_map(|file| file.object().globals()) {
        let is_embedded = matches!(
            line.directive(),
            Directive::Texture | Directive::TextureLit | Directive::TextureDraped
        );
        if !is_embedded && line.arguments().any(|argument| argument.kind == ArgumentKind::Path) {
            keywords.insert(line.directive().keyword());
        }
    }
    if !keywords.is_empty() {
        omissions.push(format!("The files of {}", listed(keywords.iter())));
    }
    if let Some(model) = scene.rig().and_then(|rig| rig.model()) {
        omissions.extend(model.simplifications.iter().map(|&text| text.into()));
        omissions
            .push("The model's own clips, and all of its materials but their base colour".into());
    }
    omissions
}
