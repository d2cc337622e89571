//! Grammars, Markdown, and data with spans.

pub(crate) mod anchors;
pub(crate) mod data;
pub(crate) mod directive;
pub(crate) mod fields;
pub(crate) mod grammar;
pub(crate) mod manifest;
pub(crate) mod markdown;
pub(crate) mod outline;
pub(crate) mod regions;
pub(crate) mod shell;
