//! Proves that one rule reports wherever another does, in any file that could ever exist.

mod automaton;
mod expression;
mod pattern;
mod profile;
mod proof;
mod scope;
mod shape;
mod syntax;
mod text;

pub(crate) use self::expression::sample_of;
pub(crate) use self::profile::{Index, Profile};
pub(crate) use self::proof::Gap;
