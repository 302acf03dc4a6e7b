//! A character with a skeleton for each point of view.

use serde::Serialize;

use super::{Activation, LayerId, MixError, Mixer};

/// Whose eyes a character is seen with.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum View {
    /// Its own.
    FirstPerson,
    /// Anybody else's.
    #[default]
    ThirdPerson,
}

/// A third-person skeleton and perhaps a first-person one, each with a mixer of its own.
#[derive(Debug, Clone)]
pub struct Character {
    third_person: Mixer,
    first_person: Option<Mixer>,
    view: View,
}

impl Character {
    /// It starts in the third person.
    pub fn new(third_person: Mixer, first_person: Option<Mixer>) -> Self {
        Self { third_person, first_person, view: View::ThirdPerson }
    }

    /// The current view.
    pub fn view(&self) -> View {
        self.view
    }

    /// Changes the current view.
    pub fn set_view(&mut self, view: View) -> Result<(), MixError> {
        self.mixer(Some(view))?;
        self.view = view;
        Ok(())
    }

    /// The mixer of a view, by default the current one.
    pub fn mixer(&self, view: Option<View>) -> Result<&Mixer, MixError> {
        match view.unwrap_or(self.view) {
            View::ThirdPerson => Ok(&self.third_person),
            View::FirstPerson => self.first_person.as_ref().ok_or(MixError::NoSuchView),
        }
    }

    /// The mixer of a view, by default the current one, to change.
    pub fn mixer_mut(&mut self, view: Option<View>) -> Result<&mut Mixer, MixError> {
        match view.unwrap_or(self.view) {
            View::ThirdPerson => Ok(&mut self.third_person),
            View::FirstPerson => self.first_person.as_mut().ok_or(MixError::NoSuchView),
        }
    }

    /// Activates the first layer that plays the clip with this name, in the mixer of a view, by
    /// default the current one.
    pub fn activate(
        &mut self,
        clip: &str,
        view: Option<View>,
        activation: Activation,
    ) -> Result<LayerId, MixError> {
        let mixer = self.mixer_mut(view)?;
        let plays = |id: &LayerId| {
            mixer.layers[id.0].clip().is_some_and(|playing| playing.name() == clip)
                && !mixer.player_state.owns(*id)
        };
        let id = (0..mixer.layers.len()).map(LayerId).find(plays).ok_or(MixError::NoSuchLayer)?;
        mixer.activate(id, activation).map(|()| id)
    }

    /// Lets `seconds` pass for both skeletons, so that a change of view finds the other in time.
    pub fn update(&mut self, seconds: f64) {
        self.first_person
            .iter_mut()
            .chain([&mut self.third_person])
            .for_each(|mixer| mixer.update(seconds));
    }
}
