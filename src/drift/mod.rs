//! The built-in checks of the AI layer.

mod check;
mod front_matter;

use crate::matcher::Builtins;

#[rustfmt::skip]
pub(crate) const CHECKS: &Builtins = &[
    ("front-matter", front_matter::compile),
];
