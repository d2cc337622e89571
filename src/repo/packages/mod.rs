//! Packages and what they declare: names, workspaces, dependencies, commands and pinned tools.
//!
//! This is the one reader of a tree's manifests; `parse::manifest` knows their formats. A question
//! about one folder reads only the manifests in it and above it.

mod file;
mod listing;
mod pins;
mod settings;
#[cfg(test)]
mod tests;
pub(crate) mod toolchain;
pub(crate) mod versions;
mod workspace;

pub(crate) use self::file::ManifestFile;
pub(crate) use self::pins::Pins;
pub(super) use self::settings::read_json;
pub(super) use self::workspace::Members;
pub(crate) use crate::parse::manifest::Runner;
