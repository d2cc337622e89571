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
    ("dead-command", |field| dead::compile(field, dead::command::run)),
    ("dead-link", |field| dead::compile(field, dead::link::run)),
    ("dead-path", |field| dead::compile(field, dead::path::run)),
    ("dead-reference", |field| dead::compile(field, dead::reference::run)),
    ("dead-globs", |field| dead::compile(field, dead::scope::run)),
    ("dead-symbol", |field| dead::compile(field, dead::symbol::run)),
    ("duplicate", duplicate::compile),
    ("front-matter", front_matter::compile),
    ("regression-case", regression_case::compile),
    ("secret", secret::compile),
    ("unloaded", unloaded::compile),
    ("vague", vague::compile),
];
