//! The built-in checks of the AI layer.

mod budget;
mod check;
mod contradiction;
mod dead;
mod duplicate;
mod front_matter;
mod regression_case;
mod search;
mod secret;
mod tag;
mod unloaded;
mod vague;

use crate::matcher::Builtins;

#[rustfmt::skip]
pub(crate) const CHECKS: &Builtins = &[
    ("budget", budget::compile),
    ("contradiction", contradiction::compile),
    ("dead-command", dead::compile),
    ("dead-link", dead::compile),
    ("dead-path", dead::compile),
    ("dead-reference", dead::compile),
    ("dead-globs", dead::compile),
    ("dead-symbol", dead::compile),
    ("duplicate", duplicate::compile),
    ("front-matter", front_matter::compile),
    ("regression-case", regression_case::compile),
    ("secret", secret::compile),
    ("unloaded", unloaded::compile),
    ("vague", vague::compile),
];
