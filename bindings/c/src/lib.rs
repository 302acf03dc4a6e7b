//! objanim's per-frame core as a C library. `include/objanim.h` is generated from this source.

mod handle;
mod instances;
mod object;
mod pointer;
mod pose;
mod registry;
mod rig;
mod status;
