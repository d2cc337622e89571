//! Tries repairs on an overlay, and keeps those that prove themselves there.

mod complete;
mod draft;
pub(crate) mod environment;
mod example;
mod exposure;
mod gaps;
mod imports;
mod job;
mod patch;
mod proof;
mod rewrite;
mod rounds;
pub(crate) mod sandbox;
mod syntax;
#[cfg(test)]
mod tests;
mod unit;

pub(crate) use self::complete::complete;
pub(crate) use self::example::run_example;
pub(crate) use self::exposure::shows_credential;
pub(crate) use self::patch::{patch, patch_adding};
pub(crate) use self::rewrite::{Rewrite, overlay};
pub(crate) use self::rounds::{Repaired, Repairer};
pub(crate) use self::syntax::has_parser;
