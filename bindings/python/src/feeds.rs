//! The arguments that say what plays a scene.

use std::path::PathBuf;

use objanim::scene::{AirportOptions, Feeds, Parking, State, Value};
use pyo3::prelude::*;

use crate::error::{Failure, Result};

#[derive(FromPyObject, IntoPyObject)]
pub(crate) enum DatarefValue {
    Number(f64),
    Text(String),
}

impl From<DatarefValue> for Value {
    fn from(value: DatarefValue) -> Self {
        match value {
            DatarefValue::Number(number) => Self::Number(number),
            DatarefValue::Text(text) => Self::Text(text),
        }
    }
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub(crate) struct FeedArguments {
    scripts: Option<bool>,
    native: bool,
    state: Option<String>,
    start: Vec<(String, DatarefValue)>,
    values: Vec<(String, f64)>,
    clip: Option<String>,
    plugins: Vec<PathBuf>,
    timelines: Vec<PathBuf>,
    xplane: Option<PathBuf>,
    datarefs: Vec<PathBuf>,
}

impl TryFrom<FeedArguments> for Feeds {
    type Error = Failure;

    fn try_from(given: FeedArguments) -> Result<Self> {
        let mut feeds = Self::default();
        feeds.scripts = given.scripts;
        feeds.native = given.native;
        feeds.state = given.state.as_deref().map(state_named).transpose()?;
        feeds.start = given.start.into_iter().map(|(name, value)| (name, value.into())).collect();
        feeds.values = given.values;
        feeds.clip = given.clip;
        feeds.plugins = given.plugins;
        feeds.timelines = given.timelines;
        feeds.xplane = given.xplane;
        feeds.datarefs = given.datarefs;
        Ok(feeds)
    }
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub(crate) struct AirportArguments {
    origin: Option<[f64; 2]>,
    park: Vec<String>,
}

impl AirportArguments {
    pub(crate) fn into_options(self, feeds: &Feeds) -> AirportOptions {
        let mut options = AirportOptions::default();
        options.origin = self.origin;
        options.xplane.clone_from(&feeds.xplane);
        options.park = self.park.into_iter().map(Parking::from).collect();
        options
    }
}

pub(crate) fn state_named(name: &str) -> Result<State> {
    match name {
        "zero" => Ok(State::Zero),
        "cold" => Ok(State::Cold),
        "parked" => Ok(State::Parked),
        "flying" => Ok(State::Flying),
        _ => Err(Failure::new("`state` must be `zero`, `cold`, `parked` or `flying`")),
    }
}
