//! Rules about lights and emitters.

mod emitter_without_particles;
mod light_parameters;
mod unknown_light;

use super::*;

pub(super) static RULES: &[&Rule] =
    &[&unknown_light::RULE, &light_parameters::RULE, &emitter_without_particles::RULE];

/// The lines that take a light from `lights.txt`.
fn named_lights<'a>(cx: &Context<'a>) -> impl Iterator<Item = Statement<'a>> {
    cx.object.statements().filter(|statement| {
        matches!(statement.directive(), Directive::LightNamed | Directive::LightParam)
    })
}
