//! The parser, the registry and the evaluator, through the public API.

mod allocation;
mod animation;
mod fixture;
mod instances;
mod layers;
mod objs;
mod parser;
mod parts;
mod plugins;
mod properties;
#[path = "../reference/mod.rs"]
mod reference;
mod registry;
