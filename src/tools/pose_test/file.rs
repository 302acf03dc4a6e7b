//! The TOML form of a test file.

use indexmap::IndexMap;
use serde::Deserialize;

use super::steps::{PlannedStep, Sequences};
use crate::formats::toml_file::{
    Amount, DatarefName, Finite, PartName, Positive, Spanned, Toml, Xyz,
};
use crate::project::{Parking, State};
use crate::sim::step::{NamedValues, Step};

#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub(super) struct TestFile {
    pub(super) object: Spanned<String>,
    pub(super) scripts: Option<bool>,
    pub(super) state: Option<State>,
    pub(super) fps: Option<Positive>,
    #[serde(default)]
    pub(super) script_errors: ScriptErrors,
    #[serde(default)]
    pub(super) plugins: Vec<Spanned<String>>,
    #[serde(default)]
    pub(super) timelines: Vec<Spanned<String>>,
    #[serde(default)]
    pub(super) park: Vec<Parking>,
    #[serde(default)]
    pub(super) sequence: Sequences,
    pub(super) test: Vec<Spanned<Test>>,
}

#[derive(Clone, Copy, Deserialize, Default, PartialEq)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub(super) enum ScriptErrors {
    #[default]
    Fail,
    Allow,
}

/// `[[test]]`
#[derive(Deserialize, Default)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields, default)]
pub(super) struct Test {
    pub(super) name: Option<String>,
    pub(super) set: IndexMap<Spanned<String>, Finite>,
    /// These three take the place of the file's.
    pub(super) state: Option<State>,
    pub(super) fps: Option<Positive>,
    pub(super) script_errors: Option<ScriptErrors>,
    /// These two are added to the file's.
    pub(super) plugins: Vec<Spanned<String>>,
    pub(super) timelines: Vec<Spanned<String>>,
    pub(super) start: NamedValues,
    pub(super) steps: Vec<Spanned<Step>>,
    /// In an airport: the placement whose values and parts are meant, and a longitude and a latitude near it.
    pub(super) placement: Option<Spanned<String>>,
    pub(super) near: Option<[Finite; 2]>,
    pub(super) part: Option<Spanned<PartName>>,
    pub(super) turned: Option<Spanned<Finite>>,
    pub(super) axis: Option<Xyz>,
    pub(super) moved: Option<Spanned<Xyz>>,
    pub(super) hidden: Option<Spanned<bool>>,
    pub(super) sweep: Option<Spanned<DatarefName>>,
    pub(super) range: Option<[Finite; 2]>,
    pub(super) only: Option<Vec<Spanned<PartName>>>,
    pub(super) within: Option<Spanned<AxisBox>>,
    tolerance_mm: Option<Amount>,
    tolerance_deg: Option<Amount>,
}

/// A box along the axes.
#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub(super) struct AxisBox {
    pub(super) min: Xyz,
    pub(super) max: Xyz,
}

impl TestFile {
    pub(super) fn validate(&self, toml: &Toml<'_>) -> Result<(), crate::Error> {
        for test in &self.test {
            let steps = super::steps::plan(toml, &self.sequence, &test.get_ref().steps)?;
            if let Some(cause) = test.get_ref().conflict(&steps) {
                return Err(toml.blame(test, cause));
            }
        }
        Ok(())
    }
}

impl Test {
    /// Why its keys do not make a test, if they do not.
    fn conflict(&self, steps: &[PlannedStep<'_>]) -> Option<&'static str> {
        let expects_pose = self.turned.is_some() || self.moved.is_some() || self.hidden.is_some();
        let expects_values = steps.iter().any(|(step, _)| step.get_ref().expects())
            || !steps.is_empty() && self.script_errors == Some(ScriptErrors::Fail);
        if !expects_pose && !expects_values && self.only.is_none() && self.within.is_none() {
            return Some(
                "a test needs one of `turned`, `moved`, `hidden`, `only` and `within`, or a step with `expect`, `until`, `fired` or `shows`",
            );
        }
        if expects_pose && self.part.is_none() {
            return Some("`turned`, `moved` and `hidden` need a `part`");
        }
        if self.near.is_some() && self.placement.is_none() {
            return Some("`near` needs a `placement`");
        }
        if expects_pose && self.sweep.is_some() {
            return Some("`sweep` goes with `only` and `within`; give other values with `set`");
        }
        if self.sweep.is_none() && (self.only.is_some() || self.range.is_some()) {
            return Some("`only` and `range` need a `sweep`");
        }
        if self.axis.is_some_and(|axis| self.turned.is_none() || axis.0 == glam::Vec3::ZERO) {
            return Some("`axis` needs `turned`, and must not be zero");
        }
        None
    }

    pub(super) fn tolerance_in_metres(&self) -> f32 {
        Amount::or(self.tolerance_mm, 1.0) as f32 / 1000.0
    }

    pub(super) fn tolerance_in_degrees(&self) -> f32 {
        Amount::or(self.tolerance_deg, 0.1) as f32
    }
}

#[test]
fn the_schema_is_current() {
    crate::formats::schema::assert_current::<TestFile>("test");
}
