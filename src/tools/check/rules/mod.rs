//! The rules, one to a file. To add one, write its file and name it in its group's list.
//!
//! Each file takes its imports from here, so that it holds only the rule.

use std::collections::HashSet;
use std::path::Path;

use glam::Vec3;
use indexmap::IndexMap;

use super::context::{AircraftContext, CharacterContext, Context, LinkContext, differ};
use super::finding::{Finding, Findings, LineColumn};
use super::fix::Fix;
use super::names::{LookedUpName, PublishedNames, Standing};
use super::rule::{Logic, Needs, Rule, rule};
use crate::Severity;
use crate::anim::analysis::chain::fold_chains;
use crate::anim::analysis::movement::{Movement, movement};
use crate::anim::{Bounds, Track};
use crate::base::file;
use crate::base::finder::{FoundFile, is_absolute};
use crate::base::spelling::Speller;
use crate::base::text::{plural, quote, rounded};
use crate::dataref::{Access, CatalogueEntry, NameParts, Type, split_index};
use crate::formats::link::{FileLink, LinkKind, is_picture};
use crate::obj8::*;
use crate::project::Resolved;

mod animation;
mod characters;
pub(super) mod datarefs;
pub(super) mod files;
mod instruments;
mod lights;
mod lods;
pub(super) mod lua;
mod manipulators;
mod packs;
mod scripts;
pub(super) mod syntax;

pub(super) static GROUPS: [(&str, &[&Rule]); 12] = [
    ("syntax", syntax::RULES),
    ("animation", animation::RULES),
    ("datarefs", datarefs::RULES),
    ("manipulators", manipulators::RULES),
    ("instruments", instruments::RULES),
    ("lua", lua::RULES),
    ("scripts", scripts::RULES),
    ("lods", lods::RULES),
    ("lights", lights::RULES),
    ("files", files::RULES),
    ("packs", packs::RULES),
    ("characters", characters::RULES),
];
