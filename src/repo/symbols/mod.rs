//! What the code defines, and which names it uses.
//!
//! TypeScript, JavaScript, Python, Go and Rust are read by their syntax, and other languages by
//! their words.

mod again;
mod census;
mod constructs;
mod definition;
mod search;
mod spelt;
mod standing;
mod syntax;
#[cfg(test)]
mod tests;
mod usage;
mod words;

pub(super) use self::again::finds_the_same;
pub(crate) use self::census::Census;
pub(super) use self::census::groups;
pub(super) use self::constructs::Construct;
pub(crate) use self::constructs::text_of;
pub(crate) use self::definition::{Definition, DefinitionKind, Scope};
pub(crate) use self::standing::Standing;
pub(crate) use self::syntax::{Enclosing, enclosing, of_syntax};
pub(super) use self::usage::{Sieve, Usage};
pub(crate) use self::usage::{is_used_in, lines_using};
pub(crate) use self::words::MIN_LEN;
