//! Models and rigs, through the public API.

mod drive;
mod errors;
mod models;
mod objs;
mod runtime;
mod stage;
mod states;
mod walking;
