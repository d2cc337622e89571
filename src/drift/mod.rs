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

pub(crate) use self::dead::proved_dead;
use crate::matcher::Builtins;

#[rustfmt::skip]
pub(crate) const CHECKS: &Builtins = &[
    ("budget", budget::compile),
    ("contradiction", contradiction::compile),
    ("dead-command", |field| dead::in_guidance(field, dead::command::run)),
    ("dead-link", |field| dead::in_guidance(field, dead::link::run)),
    ("dead-path", |field| dead::in_guidance(field, dead::path::run)),
    ("dead-reference", |field| dead::in_guidance(field, dead::reference::run)),
    ("dead-globs", |field| dead::in_guidance(field, dead::scope::run)),
    ("dead-symbol", |field| dead::in_guidance(field, dead::symbol::run)),
    ("docs-dead-command", |field| dead::in_docs(field, dead::command::run)),
    ("docs-dead-link", |field| dead::in_docs(field, dead::link::run)),
    ("docs-dead-path", |field| dead::in_docs(field, dead::path::run)),
    ("docs-dead-symbol", |field| dead::in_docs(field, dead::symbol::run)),
    ("docs-stale-version", |field| dead::in_docs(field, dead::version::run)),
    ("duplicate", duplicate::compile),
    ("front-matter", front_matter::compile),
    ("regression-case", regression_case::compile),
    ("secret", secret::compile),
    ("stale-version", |field| dead::in_guidance(field, dead::version::run)),
    ("unloaded", unloaded::compile),
    ("vague", vague::compile),
];
