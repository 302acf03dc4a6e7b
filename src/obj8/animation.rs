//! Transforms, shows and hides, whichever way they were written.

use glam::DVec3;

use super::link::AnimationLink;
use super::{Directive, Object, Statement};
use crate::dataref::NameParts;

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
        (NameParts::parse(word) != NameParts::Absent).then_some(word)
    }

    /// Its keys in file order: two for the one-line forms, and none for a show or hide.
    pub fn keys(self) -> impl ExactSizeIterator<Item = Key> + Clone + 'a {
        let head = self.statement();
        let keys = &self.object.links.keys;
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

    /// The inputs of its keys, or its bounds.
    pub(crate) fn inputs(self) -> impl Iterator<Item = f64> + 'a {
        let bounds = self.is_switch().then(|| self.statement().numbers::<2>(0));
        self.keys().map(|key| key.input).chain(bounds.into_iter().flatten())
    }

    /// The line that starts it, its keys and its loop.
    pub(crate) fn statements(self) -> impl Iterator<Item = Statement<'a>> {
        let keys =
            &self.object.links.keys[self.link.keys.start as usize..self.link.keys.end as usize];
        [&self.link.statement]
            .into_iter()
            .chain(keys)
            .chain(&self.link.looped_by)
            .map(|&index| self.object.statement(index))
    }

    /// Its place in [`Object::animations`].
    pub(crate) fn index(self) -> usize {
        self.index as usize
    }

    /// The animation that is in force just before it, in its own block or an enclosing one.
    pub(crate) fn outer(self) -> Option<Self> {
        self.link.outer.map(|index| self.object.animation(index))
    }

    /// Itself, and then each animation above it.
    pub(crate) fn chain(self) -> impl Iterator<Item = Self> + Clone {
        std::iter::successors(Some(self), |animation| animation.outer())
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
