//! What manifests declare, in one shape for all formats.
//!
//! A new format is a file with a [`ManifestFormat`], and its line in `FORMATS`.

mod cargo;
mod commands;
mod dependency;
mod format;
mod go;
mod just;
mod make;
mod model;
mod npm;
pub(crate) mod npm_exports;
mod pep508;
mod pyproject;
mod requirements;
mod setuptools;
#[cfg(test)]
mod tests;

pub(crate) use self::commands::Runner;
pub(crate) use self::dependency::{Dependency, Ecosystem, Origin, Purpose, Supply};
pub(crate) use self::format::{ManifestFormat, Subject};
pub(crate) use self::model::Manifest;

/// Where two files of one folder say the same thing, the earlier format decides.
const FORMATS: &[ManifestFormat] = &[
    npm::PNPM_OR_YARN,
    npm::PACKAGE_JSON,
    npm::LERNA,
    cargo::CARGO_TOML,
    pyproject::PYPROJECT,
    requirements::REQUIREMENTS,
    setuptools::SETUP_CFG,
    setuptools::SETUP_PY,
    go::GO_MOD,
    go::GO_WORK,
    make::MAKEFILE,
    just::JUSTFILE,
];

impl ManifestFormat {
    pub(crate) fn of(file: &str) -> Option<&'static Self> {
        FORMATS.iter().find(|format| format.is_format_of(file))
    }

    /// The names under which to look for the `wanted` formats in a folder.
    pub(crate) fn file_names(wanted: impl Fn(&Self) -> bool) -> impl Iterator<Item = &'static str> {
        FORMATS.iter().filter(move |format| wanted(format)).flat_map(Self::exact_names).copied()
    }
}
