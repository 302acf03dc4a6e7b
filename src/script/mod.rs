//! An aircraft's Lua scripts, run in a sandbox.
//!
//! `sandbox` makes an interpreter that can reach nothing, and `host` joins such interpreters to the
//! registry and to each other. `runtime` puts XLua's and SASL's interfaces on top of those.

#[cfg(feature = "scripts")]
mod deadline;
#[cfg(feature = "scripts")]
mod dialect;
#[cfg(feature = "scripts")]
mod files;
#[cfg(feature = "scripts")]
mod goto;
#[cfg(feature = "scripts")]
mod host;
mod log;
#[cfg(feature = "scripts")]
mod mirror;
#[cfg(feature = "scripts")]
mod report;
#[cfg(feature = "scripts")]
mod runtime;
#[cfg(feature = "scripts")]
mod sandbox;
#[cfg(feature = "scripts")]
mod scripts;
mod trace;
#[cfg(feature = "scripts")]
mod tracer;
#[cfg(feature = "scripts")]
mod world;

#[cfg(feature = "scripts")]
pub(crate) use files::FileCache;
pub use log::ScriptLog;
#[cfg(feature = "scripts")]
pub(crate) use scripts::{Running, Scripts};
pub(crate) use trace::{SourceLine, Trace, Tracing, Usage};
