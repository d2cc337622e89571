//! Whether a replacement fits its place in the code, and the brackets that make it fit.
//!
//! The scan settles each replacement, so that every report offers the same text. `fix` proves them
//! again in the combination that it writes.

mod brackets;
mod captures;
mod chains;
mod change;
mod evaluation;
mod kinds;
mod languages;
mod nodes;
mod proof;
mod site;
mod surroundings;

pub(crate) use self::brackets::settle;
pub(crate) use self::change::{Change, Misfit};
pub(crate) use self::proof::prove;
