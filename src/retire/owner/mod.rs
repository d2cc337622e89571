//! Linters and compilers as owners of a rule: what they are, and what they answer when asked.

mod answer;
mod ask;
mod build;
mod catalogue;
mod ci;
mod context;
mod doubt;
mod ignored;
mod mentions;
mod named;
mod new_files;
mod output;
mod pattern;
mod probe;
mod relevance;
mod remedy;
mod runner;
mod settings;
mod setup;
mod snippet;
mod step;
mod suppression;
mod surrounding;
mod tool;
mod tools;
mod trial;
mod variant;

pub(super) use self::answer::{Answer, REFUSES_ALLOWS};
pub(super) use self::ask::{ask, uncovered};
pub(super) use self::build::definition_of;
pub(crate) use self::catalogue::{Catalogue, KnownCheck};
pub(super) use self::setup::Setup;
pub(crate) use self::tool::BannedName;
pub(super) use self::tool::Tool;
pub(super) use self::tools::Tools;
