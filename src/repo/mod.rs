//! What the repository has: paths, scripts, symbols and imports.

pub(crate) mod history;
pub(crate) mod ignored;
pub(crate) mod imports;
pub(crate) mod paths;
pub(crate) mod scripts;
pub(crate) mod symbols;
pub(crate) mod toolchain;
