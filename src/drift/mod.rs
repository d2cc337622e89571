//! The built-in checks of the AI layer.

mod check;
mod dead;
mod front_matter;

use crate::matcher::Builtins;

#[rustfmt::skip]
pub(crate) const CHECKS: &Builtins = &[
    ("dead-link", dead::link),
    ("front-matter", front_matter::compile),
];
