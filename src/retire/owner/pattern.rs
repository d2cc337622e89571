//! A regex of an owner file.

use regex::Regex;

use crate::parse::fields::{Field, Table};

/// A regex that may be left out, and then matches nothing.
#[derive(Default)]
pub(super) struct Pattern(pub(super) Option<Regex>);

impl Pattern {
    pub(super) fn is_match(&self, text: &str) -> bool {
        self.0.as_ref().is_some_and(|regex| regex.is_match(text))
    }

    pub(super) fn read(table: Table<'_>, key: &str) -> Self {
        Self(table.read(key, Field::regex))
    }
}
