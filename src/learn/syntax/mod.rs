//! Source files as trees without their formatting, and the edits between two of them.

mod code;
mod diff;
pub(super) mod fragment;
pub(super) mod imports;
mod roles;

pub(super) use code::{Code, is_learnable};
pub(super) use diff::{Diff, Edit};

/// A node's place in source order. The root is 0.
pub(crate) type Id = usize;
