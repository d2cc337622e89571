//! What the repository has: paths, scripts, symbols and imports.

pub(crate) mod ignored;
pub(crate) mod imports;
pub(crate) mod paths;
