//! Linters and compilers as owners of a rule: what they are, and what they answer when asked.

mod ask;
mod build;
mod catalogue;
mod ci;
mod doubt;
mod ignored;
mod output;
mod probe;
mod relevance;
mod runner;
mod settings;
mod setup;
mod snippet;
mod tool;
mod tools;
mod trial;
mod variant;

pub(super) use self::ask::{ask, uncovered};
pub(super) use self::build::definition_of;
pub(crate) use self::catalogue::{Catalogue, KnownCheck};
pub(super) use self::setup::Setup;
pub(crate) use self::tool::BannedName;
pub(super) use self::tool::Tool;
pub(super) use self::tools::Tools;
pub(super) use self::trial::{Answer, REFUSES_ALLOWS};
