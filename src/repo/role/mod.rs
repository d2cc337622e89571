//! What each file is for. What the repository says comes first, and the names of folders last.
//!
//! Being generated is a question of its own, since a test or a fixture may be generated too.

mod attributes;
mod file_role;
mod folders;
mod headers;
mod kin;
mod names;
mod questions;
#[cfg(test)]
mod tests;

pub(crate) use self::file_role::{FileRole, RoleKind};
pub(crate) use self::headers::marks_generated;
pub(crate) use self::kin::glob_of_tooling;
pub(super) use self::names::{is_product_by_name, may_hold_own_names};
pub(crate) use self::names::{is_source_code, suggests_build_output};
