//! The built-in checks of the AI layer.

mod check;
mod dead;
mod front_matter;

use crate::matcher::Builtins;

#[rustfmt::skip]
pub(crate) const CHECKS: &Builtins = &[
    ("dead-command", dead::compile),
    ("dead-link", dead::compile),
    ("dead-path", dead::compile),
    ("dead-reference", dead::compile),
    ("dead-scope", dead::compile),
    ("dead-symbol", dead::compile),
    ("front-matter", front_matter::compile),
];
