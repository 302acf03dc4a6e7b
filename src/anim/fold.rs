//! Folds an object's static transforms away, leaving a tree of what can move and a tree of shows
//! and hides. The evaluator, the analyses and the glTF export all start from these two trees.

use glam::{DAffine3, DVec3};

use super::analysis::chain::fold_chains;
use super::analysis::movement::{Movement, movement};
use super::track::{Track, in_range};
use crate::dataref::{Registry, Slot};
use crate::obj8::{Animation, Draw, Motion, Object};

/// A dataref as one animation reads it.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct LoopedInput {
    pub(crate) slot: Slot,
    /// Of its `ANIM_keyframe_loop`.
    pub(crate) period: Option<f64>,
}

/// A rotation that moves. Its track gives turns, not degrees.
#[derive(Debug, Clone)]
pub(crate) struct Rotation {
    pub(crate) input: LoopedInput,
    /// Of unit length.
    pub(crate) axis: DVec3,
    pub(crate) track: Track,
}

/// A translation that moves, along the axes of the mover above it.
#[derive(Debug, Clone)]
pub(crate) struct Translation {
    pub(crate) input: LoopedInput,
    pub(crate) tracks: [Track; 3],
}

#[derive(Debug, Clone)]
pub(crate) enum StepTransform {
    Rotation(Rotation),
    Translation(Translation),
}

/// A transform that a dataref moves.
#[derive(Debug, Clone)]
pub(crate) struct Mover {
    /// The frame that it starts from.
    pub(crate) from: FoldedFrame,
    pub(crate) transform: StepTransform,
    /// Its place in [`Object::animations`].
    pub(crate) animation: u32,
}

/// A show or a hide.
#[derive(Debug, Clone, Copy)]
pub(crate) struct ShowHide {
    /// The switch before it, numbered as in a [`FoldedFrame`].
    pub(crate) parent: usize,
    pub(crate) input: LoopedInput,
    pub(crate) bounds: [f64; 2],
    pub(crate) shows: bool,
    /// Its place in [`Object::animations`].
    pub(crate) animation: u32,
}

/// The matrix and the visibility at one point of an object's command stream.
#[derive(Debug, Clone, Copy)]
pub(crate) struct FoldedFrame {
    /// The nearest mover above, counted from 1. It is 0 if there is none.
    pub(crate) mover: usize,
    /// The product of the static transforms since that mover.
    pub(crate) offset: DAffine3,
    /// The nearest show or hide above, counted from 1. It is 0 if there is none.
    pub(crate) switch: usize,
}

/// An object's animation with its static transforms folded. Parents come before their children.
#[derive(Debug, Clone, Default)]
pub(crate) struct Folded {
    pub(crate) movers: Vec<Mover>,
    pub(crate) switches: Vec<ShowHide>,
    /// The frame just after each of the object's animations.
    pub(crate) frames: Vec<FoldedFrame>,
}

impl FoldedFrame {
    pub(crate) const ROOT: Self = Self { mover: 0, offset: DAffine3::IDENTITY, switch: 0 };
}

impl ShowHide {
    /// Whether its dataref's `value` is within its range, so that it shows or hides.
    #[inline(always)]
    pub(crate) fn acts(&self, value: f64) -> bool {
        in_range(value, self.input.period, self.bounds)
    }

    #[inline(always)]
    pub(crate) fn is_visible(&self, value: f64, was_visible: bool) -> bool {
        if self.acts(value) { self.shows } else { was_visible }
    }
}

impl StepTransform {
    /// Its matrix relative to the mover above, after the static transforms in `offset`. `input`
    /// has been wrapped by the loop already.
    pub(crate) fn matrix(&self, offset: DAffine3, input: f64) -> DAffine3 {
        match self {
            Self::Rotation(Rotation { axis, track, .. }) => {
                let radians = track.sample(input).fract() * std::f64::consts::TAU;
                offset * DAffine3::from_axis_angle(*axis, radians)
            }
            Self::Translation(Translation { tracks, .. }) => {
                let translation = tracks.each_ref().map(|track| track.sample(input));
                DAffine3::from_translation(translation.into()) * offset
            }
        }
    }
}

impl Folded {
    /// `resolve` gives the slot of each dataref's name.
    pub(crate) fn new(object: &Object, resolve: impl FnMut(&str) -> Slot) -> Self {
        Self::of_chosen(object, resolve, |_| true)
    }

    fn of_chosen<'a>(
        object: &'a Object,
        mut resolve: impl FnMut(&str) -> Slot,
        is_chosen: impl Fn(Animation<'a>) -> bool,
    ) -> Self {
        let mut folded = Self::default();
        let frames = fold_chains(object, FoldedFrame::ROOT, |frame, animation| {
            if !is_chosen(animation) {
                return *frame;
            }
            let slot = animation.dataref().map_or(Slot::NONE, &mut resolve);
            folded.add(*frame, animation, LoopedInput { slot, period: animation.period() })
        });
        Self { frames, ..folded }
    }

    /// One animation and those in force above it, with the frame after it. It has no `frames`.
    pub(crate) fn of_chain(animation: Animation<'_>, registry: &Registry) -> (Self, FoldedFrame) {
        let mut folded = Self::default();
        let mut frame = FoldedFrame::ROOT;
        for animation in Vec::from_iter(animation.chain()).into_iter().rev() {
            let slot = animation.dataref().and_then(|name| registry.find(name)).unwrap_or_default();
            frame = folded.add(frame, animation, LoopedInput { slot, period: animation.period() });
        }
        (folded, frame)
    }

    /// The frame that a draw of the same object is drawn in.
    pub(crate) fn frame_of(&self, draw: &Draw<'_>) -> FoldedFrame {
        draw.animations().next().map_or(FoldedFrame::ROOT, |nearest| self.frames[nearest.index()])
    }

    /// Returns the frame after `animation`.
    fn add(
        &mut self,
        from: FoldedFrame,
        animation: Animation<'_>,
        input: LoopedInput,
    ) -> FoldedFrame {
        let index = animation.index() as u32;
        let track = |output: &dyn Fn(DVec3) -> f64| {
            Track::new(animation.keys().map(|key| (key.input, output(key.output))))
        };
        let transform = match animation.motion() {
            Motion::Translate => {
                let along = |axis| track(&|output| from.offset.transform_vector3(output)[axis]);
                StepTransform::Translation(Translation { input, tracks: [0, 1, 2].map(along) })
            }
            Motion::Rotate { axis } => {
                let Some(axis) = axis.try_normalize() else { return from };
                let track = track(&|degrees| degrees.x / 360.0);
                StepTransform::Rotation(Rotation { input, axis, track })
            }
            motion @ (Motion::Show(bounds) | Motion::Hide(bounds)) => {
                let shows = matches!(motion, Motion::Show(_));
                let parent = from.switch;
                self.switches.push(ShowHide { parent, input, bounds, shows, animation: index });
                return FoldedFrame { switch: self.switches.len(), ..from };
            }
        };
        if movement(animation) != Movement::Moves {
            return FoldedFrame { offset: transform.matrix(from.offset, 0.0), ..from };
        }
        self.movers.push(Mover { from, transform, animation: index });
        FoldedFrame { mover: self.movers.len(), offset: DAffine3::IDENTITY, ..from }
    }
}

impl Folded {
    /// As [`new`](Self::new), but it leaves out every transform, which is much quicker.
    pub(crate) fn switches_only(object: &Object, resolve: impl FnMut(&str) -> Slot) -> Self {
        Self::of_chosen(object, resolve, Animation::is_switch)
    }

    /// The shows and hides above a frame, the nearest first.
    pub(crate) fn switches_above(
        &self,
        frame: FoldedFrame,
    ) -> impl Iterator<Item = &ShowHide> + Clone {
        let numbered = |number: usize| self.switches.get(number.checked_sub(1)?);
        std::iter::successors(numbered(frame.switch), move |switch| numbered(switch.parent))
    }
}

impl Folded {
    /// Of an object whose names `registry` has resolved already.
    pub(crate) fn bound_to(object: &Object, registry: &Registry) -> Self {
        Self::new(object, |name| registry.find(name).unwrap_or_default())
    }

    /// The movers above a frame, the nearest first.
    pub(crate) fn movers_above(&self, frame: FoldedFrame) -> impl Iterator<Item = &Mover> + Clone {
        let numbered = |number: usize| self.movers.get(number.checked_sub(1)?);
        std::iter::successors(numbered(frame.mover), move |mover| numbered(mover.from.mover))
    }
}

impl Mover {
    pub(crate) fn input(&self) -> LoopedInput {
        match &self.transform {
            StepTransform::Rotation(rotation) => rotation.input,
            StepTransform::Translation(translation) => translation.input,
        }
    }

    /// A track that has all of its keys' inputs: the angle, or the translation along X.
    pub(crate) fn first_track(&self) -> &Track {
        match &self.transform {
            StepTransform::Rotation(rotation) => &rotation.track,
            StepTransform::Translation(translation) => &translation.tracks[0],
        }
    }

    /// Its matrix relative to the mover above, at an input that the loop has wrapped already.
    pub(crate) fn matrix(&self, input: f64) -> DAffine3 {
        self.transform.matrix(self.from.offset, input)
    }
}
