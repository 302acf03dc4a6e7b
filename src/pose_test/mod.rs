//! Pose tests: what an author expects of an object, written in TOML beside it.

mod pose;
mod sweep;

use std::path::Path;

use indexmap::IndexMap;
use serde::Deserialize;
use serde::Serialize;
use toml::Spanned;

use crate::Error;
use crate::anim::Candidate;
use crate::dataref::Slot;
use crate::scene::{Member, Scene};
use crate::spelling;
use crate::text::{self, LineCursor};
use crate::toml_file::{Amount, DatarefName, Finite, PartName, Point, Toml};

/// What the names of test files end in.
pub(crate) const SUFFIX: &str = ".test.toml";

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    object: Spanned<String>,
    test: Vec<Spanned<Table>>,
}

#[derive(Deserialize, Default)]
#[serde(deny_unknown_fields, default)]
struct Table {
    name: Option<String>,
    set: IndexMap<Spanned<String>, Finite>,
    part: Option<Spanned<PartName>>,
    turned: Option<Spanned<Finite>>,
    axis: Option<Point>,
    moved: Option<Spanned<Point>>,
    hidden: Option<Spanned<bool>>,
    sweep: Option<Spanned<DatarefName>>,
    range: Option<[Finite; 2]>,
    only: Option<Vec<Spanned<PartName>>>,
    within: Option<Spanned<sweep::Corners>>,
    tolerance_mm: Option<Amount>,
    tolerance_deg: Option<Amount>,
}

/// One test, or a file that could not be run.
#[derive(Debug, Serialize)]
pub(crate) struct Outcome {
    pub(crate) path: String,
    pub(crate) line: u32,
    pub(crate) name: String,
    pub(crate) failures: Vec<Miss>,
}

/// An expectation that was not met.
#[derive(Debug, Serialize)]
pub(crate) struct Miss {
    /// In the test's file, with its text.
    pub(crate) line: u32,
    pub(crate) source: String,
    pub(crate) expected: String,
    pub(crate) actual: String,
    /// The line of the object that it is about, as `file:line: text`.
    pub(crate) see: Option<String>,
}

/// One test as it runs.
struct Trial<'a> {
    table: &'a Table,
    scene: Scene,
    /// Each with its offset in the file in place of its line.
    misses: Vec<Miss>,
}

pub(crate) fn is_test(path: &Path) -> bool {
    path.to_string_lossy().to_lowercase().ends_with(SUFFIX)
}

/// Never empty: a file that cannot be run is a test that fails.
pub(crate) fn run(path: &Path) -> Vec<Outcome> {
    run_file(path).unwrap_or_else(|error| {
        let line = error.line().unwrap_or(1);
        let source = crate::file::read_text(path)
            .ok()
            .and_then(|it| Some(text::lines(&it).nth(line as usize - 1)?.into()));
        let miss = Miss {
            line,
            source: source.unwrap_or_default(),
            expected: "a file that can be run".into(),
            actual: error.message().into(),
            see: None,
        };
        vec![Outcome {
            path: path.display().to_string(),
            line,
            name: "the file".into(),
            failures: vec![miss],
        }]
    })
}

fn run_file(path: &Path) -> Result<Vec<Outcome>, Error> {
    let toml = Toml::read(path)?;
    let File { object, test } = toml.parse()?;
    let subject = toml.locate(&object);
    let scene = crate::file::size(&subject)
        .and_then(|_| Scene::open(&subject, &Default::default()))
        .map_err(|error| toml.blame(&object, error))?;
    let refusal = scene
        .error()
        .or(scene.rig().map(|_| "pose tests are for objects and aircraft".into()))
        .or(test.is_empty().then(|| "there is no [[test]]".into()));
    refusal.map_or(Ok(()), |cause| Err(toml.blame(&object, cause)))?;

    let mut cursor = LineCursor::new(toml.text.as_bytes());
    let outcomes = test.iter().enumerate().map(|(index, table)| {
        table.get_ref().conflict().map_or(Ok(()), |cause| Err(toml.blame(table, cause)))?;
        let mut trial = Trial { table: table.get_ref(), scene: scene.clone(), misses: Vec::new() };
        trial.run();
        for miss in &mut trial.misses {
            miss.line = toml.line(miss.line as usize);
            miss.source = text::lines(&toml.text)
                .nth(miss.line as usize - 1)
                .unwrap_or_default()
                .trim()
                .into();
        }
        let name = table.get_ref().name.clone().unwrap_or_else(|| format!("test {}", index + 1));
        Ok(Outcome {
            path: path.display().to_string(),
            line: cursor.line_at(table.span().start),
            name,
            failures: trial.misses,
        })
    });
    outcomes.collect()
}

impl Table {
    fn conflict(&self) -> Option<&'static str> {
        let is_pose = self.turned.is_some() || self.moved.is_some() || self.hidden.is_some();
        let conflicts = [
            (
                !is_pose && self.only.is_none() && self.within.is_none(),
                "a test needs one of `turned`, `moved`, `hidden`, `only` and `within`",
            ),
            (is_pose && self.part.is_none(), "`turned`, `moved` and `hidden` need a `part`"),
            (
                is_pose && self.sweep.is_some(),
                "`sweep` goes with `only` and `within`; give other values with `set`",
            ),
            (
                self.sweep.is_none() && (self.only.is_some() || self.range.is_some()),
                "`only` and `range` need a `sweep`",
            ),
            (
                self.axis.is_some_and(|it| self.turned.is_none() || it.0 == glam::Vec3::ZERO),
                "`axis` needs `turned`, and must not be zero",
            ),
        ];
        conflicts.into_iter().find_map(|(is_met, cause)| is_met.then_some(cause))
    }

    /// In metres.
    fn tolerance(&self) -> f32 {
        self.tolerance_mm.map_or(1.0, |it| it.0 as f32) / 1000.0
    }
}

fn miss<T>(
    at: &Spanned<T>,
    expected: impl Into<String>,
    actual: impl Into<String>,
    see: Option<String>,
) -> Miss {
    Miss {
        line: at.span().start as u32,
        source: String::new(),
        expected: expected.into(),
        actual: actual.into(),
        see,
    }
}

fn cite(member: &Member, statement: crate::obj8::Statement<'_>) -> String {
    format!("{}:{}: {statement}", member.path().display(), statement.line())
}

fn triple(vector: glam::Vec3) -> String {
    format!("[{}]", vector.to_array().map(|it| text::rounded(it.into(), 4)).join(", "))
}

/// The blocks that a selector means, each with its object's place among the members.
fn find<'a>(
    scene: &'a Scene,
    name: &Spanned<PartName>,
) -> Result<Vec<(usize, Candidate<'a>)>, Miss> {
    let found =
        name.get_ref().selector().find_all(scene.members().iter().map(Member::placed_object));
    let found = found.map_err(|error| miss(name, "one part", error.message(), None))?;
    let member = |it: &Candidate<'_>| {
        scene.members().iter().position(|member| {
            std::ptr::eq(member.object(), it.object) && member.placement == it.placement
        })
    };
    Ok(found.into_iter().filter_map(|it| Some((member(&it)?, it))).collect())
}

impl Trial<'_> {
    fn run(&mut self) {
        let mut run = || {
            for (name, value) in &self.table.set {
                let slot = self.slot(name, name.get_ref())?;
                self.scene.registry_mut().set(slot, value.0);
            }
            self.scene.update();
            self.pose().and_then(|()| self.sweep())
        };
        let stopped = run().err();
        self.misses.extend(stopped);
    }

    /// A name that nothing reads would make a test pass for no reason.
    fn slot<T>(&self, at: &Spanned<T>, name: &str) -> Result<Slot, Miss> {
        let registry = self.scene.registry();
        registry.find(name).filter(|it| *it != Slot::NONE).ok_or_else(|| {
            let names: Vec<_> = registry.names().collect();
            let error = spelling::find("dataref", name, names.iter().map(String::as_str)).err();
            miss(
                at,
                "a dataref that the object reads",
                error.map(|it| it.to_string()).unwrap_or_default(),
                None,
            )
        })
    }
}
