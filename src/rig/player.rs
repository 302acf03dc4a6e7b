//! Lets datarefs and commands pick the sequence that a mixer's player plays.

use serde::Deserialize;

use super::clips::{self, ClipRange};
use super::value::{DrivenNumber, KeyedValue, TriggerWatch};
use super::{RigReader, SpannedName};
use crate::formats::toml_file::Spanned;
use crate::formats::toml_file::{Amount, Finite};
use crate::formats::trigger::Trigger;
use crate::skeleton::{Cycle, MixError, Mixer, Sequence};
use crate::{Error, Registry};

/// `[player]`
#[derive(Deserialize, Default)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub(super) struct PlayerTable {
    sequence: Option<Spanned<DrivenNumber>>,
    pause: Option<Trigger>,
    mode: Option<DrivenNumber>,
}

/// `[[sequence]]`
#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub(super) struct SequenceTable {
    clip: SpannedName,
    range: Option<ClipRange>,
    speed: Option<Finite>,
    cycle: Option<Cycle>,
    transition: Option<Amount>,
    start: Option<Trigger>,
}

#[derive(Debug, Clone, Default)]
pub(super) struct Sequencer {
    /// Each with the seconds of its transition.
    sequences: Vec<(Cycle, f64, Option<TriggerWatch>)>,
    choice: Option<KeyedValue>,
    chosen: Option<usize>,
    /// 0 stops, and 1 to 3 take the place of each sequence's cycle.
    mode: Option<KeyedValue>,
    last_mode: Option<usize>,
    /// The number that was asked for last, which a change of mode plays again.
    current: Option<usize>,
    pause: Option<TriggerWatch>,
    is_paused: bool,
}

impl Sequencer {
    pub(super) fn read(
        player: PlayerTable,
        tables: Vec<SequenceTable>,
        mixer: &mut Mixer,
        reader: &mut RigReader<'_>,
    ) -> Result<Self, Error> {
        let mut sequences = Vec::new();
        let count = tables.len();
        for table in tables {
            let clip = reader.clip(&table.clip)?.clone();
            let range = clips::range(table.range.as_ref(), &clip, reader.toml)?;
            mixer.player().define(Sequence::new(
                &clip,
                range,
                table.speed.map_or(1.0, |speed| speed.0),
            )?)?;
            let start = table.start.map(|trigger| TriggerWatch::new(trigger, &mut reader.inputs));
            sequences.push((
                table.cycle.unwrap_or(Cycle::Loop),
                Amount::or(table.transition, 0.0),
                start,
            ));
        }
        let is_missing = |choice: &DrivenNumber| match choice.track.varies() {
            true => count == 0,
            false => !(0.0..=count as f64).contains(&choice.track.sample(0.0)),
        };
        if let Some(choice) = player.sequence.as_ref().filter(|choice| is_missing(choice.get_ref()))
        {
            return Err(reader.toml.blame(choice, MixError::NoSuchSequence));
        }
        // Without a choice, the first that waits for no trigger plays.
        let first = sequences
            .iter()
            .position(|sequence| sequence.2.is_none())
            .map(|index| DrivenNumber::constant((index + 1) as f64));
        Ok(Self {
            choice: player
                .sequence
                .map(Spanned::into_inner)
                .or(first)
                .map(|choice| choice.resolve_over([0.0, count as f64], &mut reader.inputs)),
            mode: player.mode.map(|mode| mode.resolve_over([0.0, 3.0], &mut reader.inputs)),
            pause: player.pause.map(|trigger| TriggerWatch::new(trigger, &mut reader.inputs)),
            sequences,
            ..Self::default()
        })
    }

    pub(super) fn look(&mut self, registry: &Registry) {
        let watches = self.sequences.iter_mut().filter_map(|sequence| sequence.2.as_mut());
        watches.chain(&mut self.pause).for_each(|watch| watch.look(registry));
    }

    /// Returns whether a sequence was started. A number that no sequence has stops the player.
    pub(super) fn cue(
        &mut self,
        mixer: &mut Mixer,
        registry: &Registry,
        is_first: bool,
    ) -> Result<bool, MixError> {
        let chosen = self.choice.as_ref().map(|choice| choice.get(registry).round() as usize);
        let mut number = chosen.filter(|_| std::mem::replace(&mut self.chosen, chosen) != chosen);
        for (index, (.., start)) in self.sequences.iter_mut().enumerate() {
            number = start.as_mut().is_some_and(TriggerWatch::take).then_some(index + 1).or(number);
        }
        let mode = self.mode.as_ref().map(|mode| mode.get(registry).round() as usize);
        self.current = number.or(self.current);
        if std::mem::replace(&mut self.last_mode, mode) != mode {
            number = self.current;
        }
        let mut player = mixer.player();
        if let Some(number) = number {
            let sequence = self.sequences.get(number.wrapping_sub(1));
            let cycle = match mode {
                Some(mode) => {
                    [Cycle::Loop, Cycle::PingPong, Cycle::Once].get(mode.wrapping_sub(1)).copied()
                }
                None => sequence.map(|&(cycle, ..)| cycle),
            };
            match sequence.zip(cycle) {
                Some((&(_, transition, _), cycle)) => {
                    player.play(number, cycle, if is_first { 0.0 } else { transition })?
                }
                None => player.stop(),
            }
            self.is_paused = false;
        }
        let pauses = self.pause.as_ref().is_some_and(|pause| pause.holds);
        if pauses && player.is_playing() {
            player.pause();
            self.is_paused = true;
        } else if !pauses && std::mem::take(&mut self.is_paused) {
            player.resume();
        }
        Ok(number.is_some())
    }
}
