//! Everything that runs: the [`World`], the frame, the stand-in simulator, the hand that operates
//! controls, plugins, scripts and links.

mod airport;
mod bus;
mod checkpoint;
mod clock;
mod connections;
mod dependence;
mod displays;
mod excuse;
mod feeds;
#[cfg(test)]
pub(crate) mod fixture;
mod gesture;
mod grip;
mod links;
mod log;
mod measure;
mod observer;
mod operate;
mod panel;
mod playback;
pub mod plugin;
mod pointer;
mod published;
mod recorded_run;
mod recorder;
mod replay;
#[cfg_attr(not(feature = "scripts"), path = "no_script.rs")]
mod script;
mod sdk;
mod shared_wind;
pub(crate) mod simulator;
mod snapshot;
mod startup;
pub(crate) mod step;
mod survey;
mod trace;
mod udp;
mod world;

pub(crate) use self::checkpoint::StartedPlaybacks;
pub(crate) use self::clock::{USUAL_FPS, frame_times};
pub(crate) use self::connections::{Connections, Endpoint};
pub(crate) use self::displays::{DisplaySnapshot, DisplayTile};
pub use self::feeds::Feeds;
pub(crate) use self::gesture::Gesture;
pub use self::grip::Half;
pub use self::log::ScriptLog;
pub(crate) use self::log::{Cause, ScriptFault};
pub(crate) use self::measure::{FunctionCost, LineCounts};
pub(crate) use self::observer::{Activity, Observation, Observer};
pub use self::panel::PanelSpot;
pub use self::playback::Playback;
pub(crate) use self::pointer::{Drag, Pointer};
pub(crate) use self::published::Published;
pub(crate) use self::recorded_run::{RecordedRun, RunDifferences};
pub(crate) use self::snapshot::{SlotChanges, Snapshot};
pub use self::startup::Startup;
pub(crate) use self::trace::{NameUsage, Suspicion, Trace, Tracing};
pub use self::world::Value;
use self::world::World;
use crate::base::lock;
