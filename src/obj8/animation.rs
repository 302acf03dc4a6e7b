//! Transforms, shows and hides, whichever way they were written.

use std::hash::{DefaultHasher, Hash, Hasher};

use glam::DVec3;

use super::link::AnimationLink;
use super::{Directive, Object, Statement};
use crate::dataref::Name;

/// One transform with its keys, or one show or hide.
#[derive(Clone, Copy)]
pub struct Animation<'a> {
    object: &'a Object,
    link: &'a AnimationLink,
    index: u32,
}

/// What an [`Animation`] does.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub enum Motion {
    /// Moves by its keys' outputs, in metres.
    Translate,
    /// Turns by its keys' outputs, in degrees by the right-hand rule.
    Rotate {
        /// As written, so not always of unit length.
        axis: DVec3,
    },
    /// Shows what follows while the input is within these bounds, both included.
    Show([f64; 2]),
    /// Hides what follows while the input is within these bounds, both included.
    Hide([f64; 2]),
}

/// One key of a transform.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Key {
    /// The dataref's value.
    pub input: f64,
    /// A translation's offset. A rotation's angle is in `x`, and `y` and `z` are 0.
    pub output: DVec3,
    /// Where it was written.
    pub line: u32,
}

impl Object {
    /// Every transform, show and hide in force, in file order.
    pub fn animations(&self) -> impl ExactSizeIterator<Item = Animation<'_>> + Clone {
        (0..self.links.animations.len() as u32).map(|index| self.animation(index))
    }

    /// For each animation, what `step` makes of it and of the result for the one just outside it.
    pub(crate) fn fold_animations<'a, T: Clone>(
        &'a self,
        root: T,
        mut step: impl FnMut(&T, Animation<'a>) -> T,
    ) -> Vec<T> {
        let mut results = Vec::with_capacity(self.animations().len());
        for animation in self.animations() {
            results
                .push(step(animation.outer().map_or(&root, |it| &results[it.index()]), animation));
        }
        results
    }

    /// For each animation, a number that is equal for two if they and all outside them are alike.
    pub(crate) fn chain_fingerprints(&self) -> Vec<u64> {
        self.fold_animations(0, |outer: &u64, it| {
            outer.wrapping_mul(0x9E37_79B9_7F4A_7C15).rotate_left(29) ^ it.fingerprint()
        })
    }

    pub(crate) fn animation(&self, index: u32) -> Animation<'_> {
        Animation { object: self, link: &self.links.animations[index as usize], index }
    }
}

impl<'a> Animation<'a> {
    /// The line that starts it.
    pub fn statement(self) -> Statement<'a> {
        self.object.statement(self.link.statement)
    }

    /// What it does.
    pub fn motion(self) -> Motion {
        let statement = self.statement();
        match statement.directive() {
            Directive::Trans | Directive::TransBegin => Motion::Translate,
            Directive::Show => Motion::Show(statement.numbers(0)),
            Directive::Hide => Motion::Hide(statement.numbers(0)),
            _ => Motion::Rotate { axis: statement.numbers(0).into() },
        }
    }

    /// The name that drives it, as written. `none`, `no_ref` and `NULL` are no name.
    pub fn dataref(self) -> Option<&'a str> {
        let statement = self.statement();
        let word = statement.text(statement.directive().parameters().len() - 1);
        (Name::parse(word) != Name::Absent).then_some(word)
    }

    /// Its keys in file order: two for the one-line forms, and none for a show or hide.
    pub fn keys(self) -> impl ExactSizeIterator<Item = Key> + Clone + 'a {
        let (head, keys) = (self.statement(), &self.object.links.keys);
        let table = &keys[self.link.keys.start as usize..self.link.keys.end as usize];
        let directive = head.directive();
        let is_one_line = matches!(directive, Directive::Trans | Directive::Rotate);
        (0..if is_one_line { 2 } else { table.len() }).map(move |i| {
            let line = if is_one_line { head } else { self.object.statement(table[i]) };
            let angle = |position| DVec3::new(line.number(position), 0.0, 0.0);
            let (input, output) = match directive {
                Directive::Trans => (6 + i, line.numbers(3 * i).into()),
                Directive::Rotate => (5 + i, angle(3 + i)),
                Directive::TransBegin => (0, line.numbers(1).into()),
                _ => (0, angle(1)),
            };
            Key { input: line.number(input), output, line: line.line() }
        })
    }

    /// The period of its `ANIM_keyframe_loop`, if it has one that is above 0.
    pub fn period(self) -> Option<f64> {
        self.looped_by().map(|statement| statement.number(0)).filter(|&period| period > 0.0)
    }

    /// Equal for two that are written alike, but for the order of their keys.
    pub(crate) fn fingerprint(self) -> u64 {
        let mut keys: Vec<_> = self.keys().map(|key| (key.input + 0.0, key.output)).collect();
        keys.sort_by(|a, b| a.0.total_cmp(&b.0));
        let (motion, mut hasher) = (self.motion(), DefaultHasher::new());
        let head = match motion {
            Motion::Translate => [0.0; 3],
            Motion::Rotate { axis } => axis.into(),
            Motion::Show([from, to]) | Motion::Hide([from, to]) => [from, to, 0.0],
        };
        let keys = keys.iter().flat_map(|(input, it)| [*input, it.x, it.y, it.z]);
        (std::mem::discriminant(&motion), self.dataref().map(|it| Name::parse(it).plain()))
            .hash(&mut hasher);
        keys.chain(head).chain(self.period()).for_each(|it| hasher.write_u64((it + 0.0).to_bits()));
        hasher.finish()
    }

    /// Its first key and then its last, each with the side that it is on (-1 or 1), if the
    /// transform goes on moving beyond that key.
    pub(crate) fn open_ends(self) -> impl Iterator<Item = (Key, f64)> {
        let mut keys: Vec<_> = self.keys().collect();
        keys.sort_by(|a, b| a.input.total_cmp(&b.input));
        let ends = [
            (keys.first_chunk().map(|&[end, inner]| [end, inner]), -1.0),
            (keys.last_chunk().map(|&[inner, end]| [end, inner]), 1.0),
        ];
        ends.into_iter().filter_map(|(pair, side)| {
            pair.filter(|[end, inner]| end.input != inner.input && end.output != inner.output)
                .map(|[end, _]| (end, side))
        })
    }

    /// The inputs of its keys, or its bounds.
    pub(crate) fn inputs(self) -> impl Iterator<Item = f64> + 'a {
        let bounds = self.is_switch().then(|| self.statement().numbers::<2>(0));
        self.keys().map(|key| key.input).chain(bounds.into_iter().flatten())
    }

    /// One period of its loop, or else from its lowest input to its highest.
    pub(crate) fn span(self) -> Option<[f64; 2]> {
        self.period().map(|period| [0.0, period]).or_else(|| super::reference::span(self.inputs()))
    }

    /// The line that starts it, its keys and its loop.
    pub(crate) fn statements(self) -> impl Iterator<Item = Statement<'a>> {
        let keys =
            &self.object.links.keys[self.link.keys.start as usize..self.link.keys.end as usize];
        [&self.link.statement]
            .into_iter()
            .chain(keys)
            .chain(&self.link.looped_by)
            .map(|&it| self.object.statement(it))
    }

    /// Its place in [`Object::animations`].
    pub(crate) fn index(self) -> usize {
        self.index as usize
    }

    /// The animation that is in force just before it, in its own block or an enclosing one.
    pub(crate) fn outer(self) -> Option<Self> {
        self.link.outer.map(|index| self.object.animation(index))
    }

    /// Whether it is a show or a hide.
    pub(crate) fn is_switch(self) -> bool {
        matches!(self.statement().directive(), Directive::Show | Directive::Hide)
    }

    pub(crate) fn looped_by(self) -> Option<Statement<'a>> {
        self.link.looped_by.map(|index| self.object.statement(index))
    }
}

impl std::fmt::Debug for Animation<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.statement().fmt(f)
    }
}
