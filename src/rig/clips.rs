//! What a rig adds to a model's clips: text keys, ranges, curves and notifies.

use std::ops::RangeInclusive;

use indexmap::IndexMap;
use serde::Deserialize;

use super::published::PublishedDatarefs;
use super::swing::{self, Scales};
use super::wind::WindTables;
use super::{RigReader, RiggedBody, SpannedName};
use crate::Error;
use crate::base::text::{quote, rounded};
use crate::formats::gltf::Model;
use crate::formats::toml_file::{Amount, Finite, Fraction, KeyPairs, PlainOr, Spanned, Toml, Xyz};
use crate::skeleton::spring::{Gust, GustEffect, PulseEffect, StateEffect};
use crate::skeleton::{Clip, Cycle, Notify};

/// `[clip.NAME]`
#[derive(Deserialize, Default)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields, default)]
pub(super) struct ClipTable {
    file: Option<SpannedName>,
    from: Option<SpannedName>,
    joints: IndexMap<SpannedName, SpannedName>,
    root_motion: Option<SpannedName>,
    weight: Option<Fraction>,
    cycle: Option<Cycle>,
    #[serde(deserialize_with = "super::reader::limited")]
    text_keys: Vec<(Spanned<Amount>, String)>,
    ranges: IndexMap<String, Spanned<Seconds>>,
    curves: IndexMap<String, KeyPairs>,
}

/// `[start, end]`
#[derive(Deserialize, Clone, Copy)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(with = "Vec<Amount>"))]
#[serde(try_from = "Vec<Amount>")]
pub(super) struct Seconds([f64; 2]);

impl TryFrom<Vec<Amount>> for Seconds {
    type Error = &'static str;

    fn try_from(ends: Vec<Amount>) -> Result<Self, Self::Error> {
        match ends[..] {
            [start, end] if start.0 <= end.0 => Ok(Self([start.0, end.0])),
            _ => Err("a range is a start and an end in seconds, as in [0.5, 1]"),
        }
    }
}

/// The name of a range, or its seconds.
pub(super) type ClipRange = Spanned<PlainOr<String, Seconds>>;

/// Refuses a time after the clip's end, which is most often a frame number.
fn within<T>(time: f64, clip: &Clip, at: &Spanned<T>, toml: &Toml<'_>) -> Result<f64, Error> {
    // People round the length of a clip up.
    (time <= clip.duration() + 0.01).then_some(time.min(clip.duration())).ok_or_else(|| {
        let name = quote(clip.name());
        let end = rounded(clip.duration(), 3);
        toml.blame(at, format!("{time} is past the end of {name}, at {end} seconds"))
    })
}

impl Seconds {
    fn of<T>(
        self,
        clip: &Clip,
        at: &Spanned<T>,
        toml: &Toml<'_>,
    ) -> Result<RangeInclusive<f64>, Error> {
        Ok(within(self.0[0], clip, at, toml)?..=within(self.0[1], clip, at, toml)?)
    }
}

pub(super) fn range(
    written: Option<&ClipRange>,
    clip: &Clip,
    toml: &Toml<'_>,
) -> Result<RangeInclusive<f64>, Error> {
    let Some(written) = written else { return Ok(clip.span()) };
    match written.get_ref() {
        PlainOr::Plain(name) => clip.range(name).map_err(|error| toml.blame(written, error)),
        PlainOr::Other(seconds) => seconds.of(clip, written, toml),
    }
}

/// Gives the model a clip of another file, or a copy of one of its own. `files` are those read so far.
fn import(
    name: &SpannedName,
    table: &ClipTable,
    files: &mut Vec<Model>,
    reader: &mut RigReader<'_>,
) -> Result<(), Error> {
    let toml = reader.toml;
    let RiggedBody::Model(model) = &mut reader.body else {
        return Err(toml.blame(name, "the model is an object, which has no clips"));
    };
    let from = table.from.as_ref().unwrap_or(name);
    let clip = if let Some(file) = &table.file {
        let path = toml.locate(file);
        let known = files.iter().position(|other| other.paths[0] == path);
        if known.is_none() {
            files.push(Model::open(&path).map_err(|error| toml.blame(file, error))?);
            model.paths.extend_from_slice(&files[files.len() - 1].paths);
        }
        let source = &files[known.unwrap_or(files.len() - 1)];
        // A file of one clip often calls it "mixamo.com" or "Take 001".
        let clip = match source.clips() {
            [only] if table.from.is_none() => only,
            _ => source.clip(from.get_ref()).map_err(|error| {
                toml.blame(
                    from,
                    format!("in {}, {error}; `from` names the clip there", quote(file.get_ref())),
                )
            })?,
        };
        let find = |model: &Model, name: &SpannedName| {
            model.skeleton().find(name.get_ref()).map_err(|error| toml.blame(name, error))
        };
        let mut pairs = Vec::new();
        for (own, followed) in &table.joints {
            pairs.push((find(model, own)?, find(source, followed)?));
        }
        let advice = |error| toml.blame(file, format!("{error}; `joints` can pair them"));
        clip.retarget_with(model.skeleton(), &pairs).map_err(advice)?
    } else {
        model.clip(from.get_ref()).map_err(|error| toml.blame(from, error))?.clone()
    };
    let clip = clip.with_name(name.get_ref());
    match model.clips.iter_mut().find(|own| own.name() == clip.name()) {
        Some(own) => *own = clip,
        None => model.clips.push(clip),
    }
    Ok(())
}

pub(super) fn annotate(
    tables: IndexMap<SpannedName, ClipTable>,
    reader: &mut RigReader<'_>,
) -> Result<(), Error> {
    let toml = reader.toml;
    let mut files = Vec::new();
    for (name, table) in tables {
        if table.file.is_none() && !table.joints.is_empty() {
            return Err(
                toml.blame(&name, "`joints` needs a `file`, whose joints the model's follow")
            );
        } else if table.file.is_some() || table.from.is_some() {
            import(&name, &table, &mut files, reader)?;
        }
        let mut clip = reader.clip(&name)?.clone();
        if let Some(joint) = &table.root_motion {
            clip = clip.with_root_motion(reader.joint(joint)?);
        }
        clip =
            table.weight.into_iter().fold(clip, |clip, weight| clip.with_weight(weight.0 as f32));
        clip = table.cycle.into_iter().fold(clip, Clip::with_cycle);
        clip =
            table.curves.into_iter().fold(clip, |clip, (name, keys)| clip.with_curve(name, keys.0));
        for (time, text) in table.text_keys {
            let time = within(time.get_ref().0, &clip, &time, toml)?;
            clip = clip.with_text_key(time, text);
        }
        for (name, seconds) in table.ranges {
            let range = seconds.get_ref().of(&clip, &seconds, toml)?;
            clip = clip.with_range(name, range);
        }
        *reader.clip(&name)? = clip;
    }
    Ok(())
}

/// `[[notify]]`
#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub(super) struct NotifyTable {
    clip: SpannedName,
    name: SpannedName,
    time: Spanned<Amount>,
    end: Option<Spanned<Amount>>,
    dataref: Option<SpannedName>,
    hold: Option<Amount>,
    pulse: Option<PulseTable>,
    state: Option<StateTable>,
    gust: Option<GustTable>,
}

#[derive(Deserialize, Default)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields, default)]
struct PulseTable {
    scales: Scales,
    duration: Option<Finite>,
    ease_in: Option<Amount>,
    ease_out: Option<Amount>,
    tags: Vec<SpannedName>,
    exact: bool,
}

#[derive(Deserialize, Default)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields, default)]
struct StateTable {
    scales: Scales,
    ease_in: Option<Amount>,
    ease_out: Option<Amount>,
    curve: Option<SpannedName>,
    fallback: Option<Fraction>,
    tags: Vec<SpannedName>,
    exact: bool,
}

#[derive(Deserialize, Default)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields, default)]
struct GustTable {
    strength: Option<Amount>,
    rise: Option<Amount>,
    hold: Option<Amount>,
    decay: Option<Amount>,
    direction: Xyz,
    tags: Vec<SpannedName>,
    exact: bool,
    shared: bool,
    wind: Option<SpannedName>,
}

impl NotifyTable {
    pub(super) fn add(
        self,
        wind: &WindTables,
        published: &mut PublishedDatarefs,
        reader: &mut RigReader<'_>,
    ) -> Result<(), Error> {
        let toml = reader.toml;
        let clip = reader.clip(&self.clip)?.clone();
        let name = self.name.get_ref();
        let time = within(self.time.get_ref().0, &clip, &self.time, toml)?;
        let notify = match &self.end {
            None => Notify::instant(name, time),
            Some(end) if end.get_ref().0 < time => {
                return Err(toml.blame(end, "`end` is before `time`"));
            }
            Some(end) => Notify::state(name, time, within(end.get_ref().0, &clip, end, toml)?),
        };
        let refuse = |cause| Err(toml.blame(&self.name, cause));
        let mut notify = match (self.pulse, self.state, self.gust) {
            (None, None, None) => notify,
            (Some(pulse), None, None) => notify.with_pulse(pulse.read(reader)?),
            (None, Some(_), None) if self.end.is_none() => {
                return refuse("a `state` needs an `end`");
            }
            (None, Some(state), None) => notify.with_state(state.read(&clip, reader)?),
            (None, None, Some(gust)) if gust.shared && gust.wind.is_none() && !wind.is_shared() => {
                return refuse("a shared gust needs a [wind] with a `namespace`");
            }
            (None, None, Some(gust)) => notify.with_gust(gust.read(wind, reader)?),
            _ => return refuse("a notify takes one of `pulse`, `state` and `gust`"),
        };
        if let Some(dataref) = &self.dataref {
            let hold = Amount::or(self.hold, if self.end.is_some() { 0.0 } else { 0.1 });
            notify.signal = Some((published.signal(dataref, reader)?, hold));
        }
        *reader.clip(&self.clip)? = clip.with_notify(notify);
        Ok(())
    }
}

impl PulseTable {
    fn read(self, reader: &RigReader<'_>) -> Result<PulseEffect, Error> {
        let default = PulseEffect::default();
        Ok(PulseEffect {
            scales: self.scales.0,
            duration: self.duration.map_or(default.duration, |duration| duration.0),
            ease_in: Amount::or(self.ease_in, default.ease_in),
            ease_out: Amount::or(self.ease_out, default.ease_out),
            filter: swing::filter(&self.tags, self.exact, reader)?,
        })
    }
}

impl StateTable {
    fn read(self, clip: &Clip, reader: &RigReader<'_>) -> Result<StateEffect, Error> {
        // A fallback says that the curve may be missing.
        if let Some(name) = self.curve.as_ref().filter(|_| self.fallback.is_none()) {
            clip.curve(name.get_ref()).map_err(|error| reader.toml.blame(name, error))?;
        }
        let default = StateEffect::default();
        Ok(StateEffect {
            scales: self.scales.0,
            ease_in: Amount::or(self.ease_in, default.ease_in),
            ease_out: Amount::or(self.ease_out, default.ease_out),
            curve: self.curve.map(Spanned::into_inner),
            fallback: self.fallback.map_or(default.fallback, |fallback| fallback.0 as f32),
            filter: swing::filter(&self.tags, self.exact, reader)?,
        })
    }
}

impl GustTable {
    fn read(self, wind: &WindTables, reader: &RigReader<'_>) -> Result<GustEffect, Error> {
        if let Some(name) = &self.wind {
            wind.find(name.get_ref()).map_err(|error| reader.toml.blame(name, error))?;
        }
        let [strength, rise, hold, decay] =
            [self.strength, self.rise, self.hold, self.decay].map(|amount| Amount::or(amount, 0.0));
        Ok(GustEffect {
            gust: Gust { strength: strength as f32, rise, hold, decay },
            direction: self.direction.0,
            filter: swing::filter(&self.tags, self.exact, reader)?,
            is_shared: self.shared,
            wind: self.wind.map(Spanned::into_inner),
        })
    }
}
