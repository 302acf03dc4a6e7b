//! One test as it runs: its scene, and the expectations that have failed.

use std::sync::OnceLock;

use super::file::Test;
use crate::anim::{Candidate, PartIndex};
use crate::base::{spelling, text};
use crate::dataref::Slot;
use crate::formats::toml_file::{PartName, Spanned};
use crate::obj8::Draw;
use crate::scene::{Member, Scene};
use crate::sim::step::Failure;

pub(super) struct TestRun<'a, 'subject> {
    pub(super) test: &'a Test,
    pub(super) scene: &'a Scene,
    pub(super) subject: &'a TestedObjects<'subject>,
    pub(super) failures: Vec<Failure>,
}

impl<'a, 'subject> TestRun<'a, 'subject> {
    /// Adds the test's expectations of parts that fail. An error stops the test.
    pub(super) fn expect(
        test: &'a Test,
        scene: &'a Scene,
        subject: &'a TestedObjects<'subject>,
        failures: &mut Vec<Failure>,
    ) -> Result<(), Failure> {
        let mut run = Self { test, scene, subject, failures: Vec::new() };
        let result = run.expect_pose().and_then(|()| run.expect_sweep());
        failures.append(&mut run.failures);
        result
    }
}

/// What all the tests of a file look up in its objects. Each list is made on first need.
pub(super) struct TestedObjects<'a> {
    pub(super) scene: &'a Scene,
    parts: OnceLock<PartIndex<'a>>,
    draws: OnceLock<Vec<Vec<Draw<'a>>>>,
}

impl<'a> TestedObjects<'a> {
    pub(super) fn new(scene: &'a Scene) -> Self {
        Self { scene, parts: OnceLock::new(), draws: OnceLock::new() }
    }

    /// The blocks that a selector means.
    pub(super) fn find_part(
        &self,
        name: &Spanned<PartName>,
    ) -> Result<Vec<Candidate<'a>>, Failure> {
        let index = || PartIndex::new(self.scene.members().iter().map(Member::placed_object));
        let found = self.parts.get_or_init(index).find(&name.get_ref().selector());
        found.map_err(|error| Failure::new(name, "one part", error.message()))
    }

    /// The draws that move with a part, each with its number. They follow its line without a gap.
    pub(super) fn draws_of(
        &self,
        part: &Candidate<'_>,
    ) -> impl Iterator<Item = (usize, &Draw<'a>)> + Clone {
        let members = self.scene.members().iter();
        let all = self
            .draws
            .get_or_init(|| members.map(|member| member.object().draws().collect()).collect());
        let draws = &all[part.member];
        let line = part.animation.statement().line();
        let first = draws.partition_point(|draw| draw.statement().line() < line);
        (first..).zip(&draws[first..]).take_while(|(_, draw)| part.carries(draw))
    }
}

/// The slot of a name, or those of `name[*]`. A name that nothing reads is a failure, since it would
/// make a test pass for no reason.
pub(super) fn find_slots<T>(
    scene: &Scene,
    at: &Spanned<T>,
    name: &str,
) -> Result<Vec<Slot>, Failure> {
    let registry = scene.registry();
    let slots = registry.slots_of(name);
    if slots
        .iter()
        .any(|&slot| slot != Slot::NONE && (registry.is_wanted(slot) || registry.is_plugins(slot)))
    {
        return Ok(slots);
    }
    let names: Vec<_> = registry.wanted().map(|slot| registry.name(slot)).collect();
    let error = spelling::find("dataref", name, names.iter().map(String::as_str)).err();
    Err(Failure::new(
        at,
        "a dataref that the object reads",
        error.map(|error| error.to_string()).unwrap_or_default(),
    ))
}

/// As a test file writes a point.
pub(super) fn triple(vector: glam::Vec3) -> String {
    format!("[{}]", vector.to_array().map(|number| text::rounded(number.into(), 4)).join(", "))
}
