//! What feeds the registry over time.
//!
//! An object has no clock, so whatever takes time comes from here: a [`Plugin`] written in Rust
//! and, with the `tools` feature, text plugins, timelines and X-Plane's UDP protocol.

mod command;
mod frame;
mod host;
mod job;
mod order;
mod sender;
mod setup;
#[cfg(feature = "scenes")]
mod text;

pub(crate) use command::CommandWatch;
pub use command::Phase;
pub use frame::{Command, Frame, Input};
pub use host::{PluginId, Plugins};
pub use sender::Sender;
pub use setup::Setup;
#[cfg(feature = "scenes")]
pub use {crate::formats::timeline::Timeline, text::TextPlugin};

use crate::dataref::Dataref;

/// Why a plugin could not start: any error at all.
pub type StartError = Box<dyn std::error::Error + Send + Sync>;

/// Publishes datarefs under one namespace, and keeps them up to date.
///
/// ```
/// use objanim::Registry;
/// use objanim::dataref::{Access, Dataref, Type};
/// use objanim::plugin::{Frame, Input, Plugin, Plugins, Setup, StartError};
///
/// #[derive(Default)]
/// struct Odometer {
///     speed: Input,
///     distance: Dataref,
///     metres: f64,
/// }
///
/// impl Plugin for Odometer {
///     fn namespace(&self) -> &str {
///         "acme"
///     }
///
///     fn start(&mut self, setup: &mut Setup<'_>) -> Result<(), StartError> {
///         self.speed = setup.input("sim/flightmodel/position/groundspeed");
///         self.distance = setup.publish("acme/distance", Type::Double, Access::ReadOnly)?;
///         Ok(())
///     }
///
///     fn update(&mut self, frame: &mut Frame<'_>) {
///         self.metres += frame.get(self.speed) * frame.elapsed();
///         frame.store(self.distance, self.metres);
///     }
/// }
///
/// let (mut registry, mut plugins) = (Registry::new(), Plugins::new());
/// plugins.load(Odometer::default(), &mut registry)?;
/// let speed = registry.slot("sim/flightmodel/position/groundspeed");
/// let distance = registry.slot("acme/distance");
/// registry.set(speed, 5.0);
/// plugins.update(&mut registry, 0.0);
/// plugins.update(&mut registry, 2.0);
/// assert_eq!(registry.get(distance), 10.0);
/// # Ok::<(), objanim::Error>(())
/// ```
pub trait Plugin: Send + 'static {
    /// What its names start with, such as `acme`.
    fn namespace(&self) -> &str;

    /// What errors call it.
    fn name(&self) -> &str {
        std::any::type_name::<Self>()
    }

    /// Publishes its names, and says which others it reads.
    fn start(&mut self, setup: &mut Setup<'_>) -> Result<(), StartError>;

    /// Runs once a frame, after every plugin that it reads.
    fn update(&mut self, _frame: &mut Frame<'_>) {}

    /// Runs just before [`update`](Self::update), for each of its [commands](Setup::command) that
    /// is held or was just let go.
    fn command(&mut self, _command: Command, _phase: Phase, _frame: &mut Frame<'_>) {}

    /// Runs before [`update`](Self::update), for each of its writable datarefs that somebody else
    /// has changed since the last frame. [`Frame::stored`] gives the new value.
    fn written(&mut self, _dataref: Dataref, _frame: &mut Frame<'_>) {}
}
