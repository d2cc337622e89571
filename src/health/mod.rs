//! The checks of the rules themselves that need no tool: scopes, overfit, overlap and restatement.

pub(crate) mod advice;
mod context;
mod files;
pub(crate) mod globs;
pub(crate) mod inclusion;
pub(crate) mod overfit;
pub(crate) mod redundant;
pub(crate) mod restated;
mod review;
pub(crate) mod signs;
pub(crate) mod unenforced;

pub(crate) use self::context::Context;
pub(crate) use self::files::{files_of, watched};
pub(crate) use self::review::{Review, RuleHit, Subject, line_of};
